//! Biased locks and generator entry: `protocol::bias` and `protocol::run_state`.

use std::cell::RefCell;

use super::Plain;
use super::world::{Handle, Mutator};
use crate::check::{checks, ensure, race, takes};
use crate::protocol::bias::{LockWord, Owner, Seats, Ticket};
use crate::protocol::run_state::{Phase, RunState};
use crate::protocol::safepoint::{FIRST_REQUEST, World};
use crate::protocol::word::Word;

checks! {
    an_owner_and_another_writer, 2 preemptions, never "an append was lost" {
        fails_without_a_handshake: Without("revoking"),
        fails_if_the_owner_keeps_its_token: Without("retiring"),
        fails_with_a_relaxed_lock: Weakened("bias.rs", "pair B"),
        fails_with_a_torn_lock: Torn("bias.rs", "pair B"),
    }

    an_owner_and_two_other_writers, 2 preemptions, never "an append was lost" {
        fails_with_a_relaxed_seat: Weakened("bias.rs", "pair A"),
    }

    an_owner_that_takes_its_object_back, 3 preemptions, never "an append was lost" {
        fails_with_a_relaxed_token: Weakened("bias.rs", "pair C"),
    }

    an_owner_that_ends, 2 preemptions, never "an append was lost" {
        fails_with_a_relaxed_seat: Weakened("bias.rs", "pair A"),
    }

    a_reader_that_takes_no_lock, 3 preemptions, never "a copy mixed two states" {
        fails_without_a_second_look: Without("checking"),
        fails_with_a_relaxed_version: Weakened("bias.rs", "pair D"),
    }

    two_threads_in_one_generator, 3 preemptions, never "a generator yielded one item twice" {
        fails_with_a_torn_entry: Torn("run_state.rs", "pair A"),
        fails_with_a_relaxed_entry: Weakened("run_state.rs", "pair A"),
    }

    a_generator_and_its_owner, 2 preemptions, never "a generator yielded one item twice" {
        fails_without_a_handshake: Without("revoking"),
    }
}

const RETIRE: u32 = FIRST_REQUEST;

struct Heap {
    world: World<Handle>,
    seats: Seats,
    tickets: RefCell<Vec<Ticket>>,
}

impl Heap {
    fn new() -> Heap {
        let (seats, tickets) = Seats::new(3);
        Heap { world: World::default(), seats, tickets: RefCell::new(tickets) }
    }

    fn thread(&self) -> Thread<'_> {
        let owner = Owner::new(&self.seats, self.tickets.borrow_mut().pop());
        Thread { mutator: Mutator::join_at(&self.world, owner.seat()), owner, seats: &self.seats }
    }
}

struct Thread<'a> {
    mutator: Mutator<'a>,
    owner: Owner,
    seats: &'a Seats,
}

/// A list, of which only the length matters.
struct List {
    lock: LockWord,
    len: Plain,
}

impl Thread<'_> {
    fn enter(&self) {
        self.mutator.enter();
        if self.mutator.status.take(RETIRE) && takes("retiring") {
            self.owner.retire(self.seats);
        }
    }

    fn inside(&self, body: impl FnOnce()) {
        self.enter();
        body();
        self.mutator.leave();
    }

    fn claim(&self, lock: &LockWord) {
        if lock.is_claimed_by(&self.owner) {
            return;
        }
        lock.claim(&self.owner, self.seats, |seat| {
            if takes("revoking") {
                self.mutator.leave();
                self.mutator.world.handshake(RETIRE, |member| member.seat == Some(seat));
                self.enter();
            }
        });
    }

    fn new_list(&self) -> List {
        List { lock: LockWord::new(self.owner.stamp()), len: Plain::default() }
    }

    fn append(&self, list: &List) {
        self.claim(&list.lock);
        let needs_unlock = list.lock.lock(&self.owner);
        list.len.increment();
        if needs_unlock {
            list.lock.unlock();
        }
    }

    fn enter_and_append(&self, list: &List) {
        self.inside(|| self.append(list));
    }
}

fn an_owner_and_another_writer() {
    let heap = Heap::new();
    let (owner, other) = (heap.thread(), heap.thread());
    let list = owner.new_list();
    race(&[&|| (0..2).for_each(|_| owner.enter_and_append(&list)), &|| other.enter_and_append(&list)]);
    ensure(list.len.get() == 3);
}

/// The owner has two lists. One handshake revokes both, and the second writer learns of it only from the seat.
fn an_owner_and_two_other_writers() {
    let heap = Heap::new();
    let [owner, first, second] = [(); 3].map(|()| heap.thread());
    let lists = [owner.new_list(), owner.new_list()];
    let append = |thread: &Thread, list: usize| thread.enter_and_append(&lists[list]);
    race(&[&|| append(&owner, 1), &|| append(&first, 0), &|| append(&second, 1)]);
    ensure(lists.each_ref().map(|list| list.len.get()) == [1, 2]);
}

/// The owner has lost its token over some other object.
fn an_owner_that_takes_its_object_back() {
    let heap = Heap::new();
    let (owner, other) = (heap.thread(), heap.thread());
    let list = owner.new_list();
    owner.mutator.status.request(RETIRE);
    race(&[&|| owner.enter_and_append(&list), &|| other.enter_and_append(&list)]);
    ensure(list.len.get() == 2);
}

/// Its seat goes to a successor, who inherits the list.
fn an_owner_that_ends() {
    let heap = Heap::new();
    let (owner, other) = (heap.thread(), heap.thread());
    let list = owner.new_list();
    let end_and_succeed = || {
        owner.enter();
        owner.append(&list);
        let ticket = owner.owner.vacate(&heap.seats);
        heap.world.quit(&owner.mutator.status);
        heap.tickets.borrow_mut().extend(ticket);
        heap.thread().enter_and_append(&list);
    };
    race(&[&end_and_succeed, &|| other.enter_and_append(&list)]);
    ensure(list.len.get() == 3);
}

/// The writer keeps two items equal.
fn a_reader_that_takes_no_lock() {
    let (seats, _) = Seats::new(0);
    let writer = Owner::new(&seats, None);
    let (lock, items) = (LockWord::new(writer.stamp()), [Word::new(0), Word::new(0)]);
    let write = || {
        lock.lock(&writer);
        items.iter().for_each(|item| item.store(1));
        lock.unlock();
    };
    let copy = || {
        let before = lock.version();
        let [first, second] = items.each_ref().map(Word::load);
        ensure(first == second || before.is_none() || takes("checking") && lock.version() != before);
    };
    race(&[&write, &copy]);
}

/// It yields 1, 2 and so on.
#[derive(Default)]
struct Generator {
    state: RunState,
    saved: Plain,
    yielded: RefCell<Vec<u64>>,
}

impl Generator {
    /// A thread that finds it running gets an error, and no item.
    fn resume(&self, entered: Result<Phase, Phase>) {
        if entered.is_ok() {
            let item = self.saved.increment();
            ensure(!self.yielded.borrow().contains(&item));
            self.yielded.borrow_mut().push(item);
            self.state.leave(Phase::Suspended);
        }
    }
}

fn two_threads_in_one_generator() {
    let generator = Generator::default();
    let next = || generator.resume(generator.state.enter());
    race(&[&|| (0..2).for_each(|_| next()), &next]);
}

/// The thread that made it enters with no atomic operation, until another claims it.
fn a_generator_and_its_owner() {
    let (heap, generator) = (Heap::new(), Generator::default());
    let (owner, other) = (heap.thread(), heap.thread());
    let lock = LockWord::new(owner.owner.stamp());
    let next = |thread: &Thread| {
        thread.inside(|| {
            thread.claim(&lock);
            let state = &generator.state;
            generator.resume(if lock.is_biased_to(&thread.owner) { state.enter_alone() } else { state.enter() });
        });
    };
    race(&[&|| (0..2).for_each(|_| next(&owner)), &|| next(&other)]);
}
