//! Stops, handshakes and the write barrier: `protocol::safepoint` and `protocol::age`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Plain;
use crate::check::{checks, ensure, race, takes};
use crate::protocol::age::{Age, Colour};
use crate::protocol::safepoint::{Member, Status, World};

checks! {
    a_stop_and_a_thread_that_blocks, 3 preemptions, never "a collection freed a live object" {
        fails_if_nobody_is_told: Dropped("safepoint.rs", "stop"),
        fails_with_no_fences: Weakened("safepoint.rs", "pair C"),
        fails_with_a_relaxed_leave: Weakened("safepoint.rs", "pair A"),
    }

    a_stop_and_threads_that_start_and_end, 2 preemptions, never "a collection freed a live object" {
        fails_if_a_newcomer_is_not_told: Dropped("safepoint.rs", "request"),
    }

    threads_resumed_after_a_stop, 3 preemptions, never "a weak reference gave a freed object" {
        fails_with_a_relaxed_resume: Weakened("safepoint.rs", "pair B"),
    }

    two_stoppers_and_a_runner, 2 preemptions, never "a change made with the world stopped was lost" {
        fails_with_a_relaxed_leave: Weakened("safepoint.rs", "pair A"),
    }

    a_handshake_and_threads_that_block_start_and_end, 2 preemptions, never "a store outlived a handshake" {
        fails_with_no_fences: Weakened("safepoint.rs", "pair C"),
    }

    two_stores_to_an_old_object, 2 preemptions, never "a minor collection freed a live object" {
        fails_if_the_flag_is_never_cleared: Without("marking again"),
        fails_with_a_relaxed_resume: Weakened("safepoint.rs", "pair B"),
    }
}

#[derive(Clone, Default)]
pub struct Handle {
    pub status: Rc<Status>,
    pub seat: Option<usize>,
}

impl Member for Handle {
    fn status(&self) -> &Status {
        &self.status
    }
}

/// A thread, as `heap::Mutator` drives the protocol.
pub struct Mutator<'a> {
    pub world: &'a World<Handle>,
    pub status: Rc<Status>,
}

impl<'a> Mutator<'a> {
    pub fn join(world: &'a World<Handle>) -> Mutator<'a> {
        Mutator::join_at(world, None)
    }

    pub fn join_at(world: &'a World<Handle>, seat: Option<usize>) -> Mutator<'a> {
        let status = Rc::<Status>::default();
        world.join(Handle { status: status.clone(), seat });
        Mutator { world, status }
    }

    pub fn enter(&self) {
        self.world.enter(&self.status, || {});
    }

    pub fn leave(&self) {
        self.world.leave(&self.status);
    }

    pub fn inside(&self, body: impl FnOnce()) {
        self.enter();
        body();
        self.leave();
    }

    fn poll(&self) {
        if self.status.needs_attention() {
            self.world.poll(&self.status, || {});
        }
    }

    pub fn handshake(&self) {
        self.leave();
        self.world.handshake(0, |_| true);
        self.enter();
    }

    fn stop_the_world(&self, body: impl FnOnce()) {
        self.inside(|| {
            while self.world.stop(&self.status).is_none() {
                self.world.poll(&self.status, || {});
            }
            body();
            self.world.resume();
        });
    }
}

/// A whole life of a thread.
fn start_and_end(world: &World<Handle>, body: impl FnOnce()) {
    let me = Mutator::join(world);
    me.enter();
    body();
    world.quit(&me.status);
}

/// Two variables, of which one holds the only reference to an object, except in the middle of a move.
struct Roots([Plain; 2]);

impl Roots {
    fn new() -> Roots {
        Roots([Plain::new(0), Plain::new(1)])
    }

    fn move_to(&self, to: usize) {
        self.0[1 - to].set(0);
        self.0[to].set(1);
    }

    fn collect(&self) {
        ensure(self.0.iter().any(|root| root.get() == 1));
    }
}

fn a_stop_and_a_thread_that_blocks() {
    let (world, roots) = (World::default(), Roots::new());
    let (collector, worker) = (Mutator::join(&world), Mutator::join(&world));
    let work = || {
        worker.inside(|| {
            roots.move_to(0);
            worker.poll();
            roots.move_to(1);
        });
        worker.inside(|| roots.move_to(0));
    };
    race(&[&work, &|| collector.stop_the_world(|| roots.collect())]);
}

fn a_stop_and_threads_that_start_and_end() {
    let (world, roots) = (World::default(), [Roots::new(), Roots::new()]);
    let collector = Mutator::join(&world);
    let live = |own: usize| start_and_end(&world, || roots[own].move_to(0));
    race(&[&|| collector.stop_the_world(|| roots.iter().for_each(Roots::collect)), &|| live(0), &|| live(1)]);
}

fn threads_resumed_after_a_stop() {
    let (world, referent, is_freed) = (World::default(), Plain::new(1), Cell::new(false));
    let (collector, worker) = (Mutator::join(&world), Mutator::join(&world));
    let follow = || ensure(referent.get() == 0 || !is_freed.get());
    let work = || {
        worker.inside(|| {
            follow();
            worker.poll();
            follow();
        });
    };
    let free = || {
        referent.set(0);
        is_freed.set(true);
    };
    race(&[&work, &|| collector.stop_the_world(free)]);
}

fn two_stoppers_and_a_runner() {
    let (world, count) = (World::default(), Plain::default());
    let [first, second, runner] = [(); 3].map(|()| Mutator::join(&world));
    let add = || _ = count.increment();
    race(&[&|| first.stop_the_world(add), &|| second.stop_the_world(add), &|| runner.inside(add)]);
    ensure(count.get() == 3);
}

/// Threads store while a flag allows it. Whoever clears the flag and shakes hands has seen the last such store.
fn a_handshake_and_threads_that_block_start_and_end() {
    let (world, is_allowed, slots) = (World::default(), Plain::new(1), [Plain::default(), Plain::default()]);
    let (requester, worker) = (Mutator::join(&world), Mutator::join(&world));
    let store = |own: usize| _ = (is_allowed.get() == 1).then(|| slots[own].set(1));
    let (read, seen) = (|| slots.each_ref().map(Plain::get), Cell::new([0; 2]));
    let request = || {
        requester.inside(|| {
            is_allowed.set(0);
            requester.handshake();
            seen.set(read());
        });
    };
    race(&[&request, &|| worker.inside(|| store(0)), &|| start_and_end(&world, || store(1))]);
    ensure(seen.get() == read());
}

/// Two threads store young objects in an old one, which starts out remembered, while a third collects.
fn two_stores_to_an_old_object() {
    let (world, holder, remembered) = (World::default(), Age::young(), RefCell::new(Vec::new()));
    let [collector, first, second] = [(); 3].map(|()| Mutator::join(&world));
    let barrier = || holder.remember(|| remembered.borrow_mut().push(&holder));
    holder.mark(Colour::FIRST);
    barrier();
    let holds_young = Cell::new(false);
    let store = || {
        holds_young.set(true);
        barrier();
    };
    let collect = || {
        let scanned = remembered.take();
        ensure(!holds_young.take() || !scanned.is_empty());
        scanned.iter().filter(|_| takes("marking again")).for_each(|age| age.mark(Colour::FIRST));
    };
    race(&[&|| collector.stop_the_world(collect), &|| first.inside(store), &|| second.inside(store)]);
    collect();
}
