//! A thread as the heap sees it: its status, its allocator and its native stack.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;
use std::time::Instant;

use super::Heap;
use super::allocator::{Allocator, NURSERY_BYTES};
use crate::os::stack;
use crate::protocol::bias::Owner;
use crate::protocol::safepoint::{FIRST_REQUEST, Member, Status};

/// Another thread wants this one's lock bias.
pub(super) const RETIRE: u32 = FIRST_REQUEST;
/// This thread's nursery is full.
pub(super) const COLLECT: u32 = FIRST_REQUEST << 1;
/// Never withdrawn: it sends a stressed heap's threads to every safepoint.
const STRESS: u32 = FIRST_REQUEST << 2;
pub const FIRST_CLIENT_REQUEST: u32 = FIRST_REQUEST << 3;
/// A collection visits every thread, so ended threads may leave this much garbage for each living one before it is due.
const ORPHAN_BYTES_PER_THREAD: usize = 128 << 10;

thread_local! {
    static CURRENT: Cell<*const Mutator> = const { Cell::new(std::ptr::null()) };
}

/// Its cells are touched by its own thread while that runs, and by a stopper while it does not.
#[repr(C)]
pub struct Mutator {
    pub status: Status,
    pub(super) owner: Owner,
    pub(super) allocator: Allocator,
    heap: NonNull<Heap>,
    pub(super) seat: Option<usize>,
    /// The runtime's frames lie below this address; 0 while the thread has none.
    stack_base: Cell<usize>,
    /// And, while the thread is not running, from this one up.
    stack_top: Cell<usize>,
    /// Collections that had happened when this thread last looked.
    collections_seen: Cell<u64>,
    stress_countdown: Cell<u32>,
}

#[derive(Clone)]
pub(super) struct Handle(NonNull<Mutator>);

// SAFETY: other threads use only the status and the seat, unless the world is stopped.
unsafe impl Send for Handle {}

impl Handle {
    pub fn get(&self) -> &Mutator {
        // SAFETY: a mutator leaves the world before it is dropped, and cannot while the world is stopped.
        unsafe { self.0.as_ref() }
    }
}

impl Member for Handle {
    fn status(&self) -> &Status {
        &self.get().status
    }
}

/// Proof that no other thread is running. Dropping it resumes them.
pub struct Stopped<'a> {
    heap: &'a Heap,
    members: Vec<Handle>,
    /// When the threads were asked to stop.
    pub(super) since: Instant,
}

impl Stopped<'_> {
    pub fn heap(&self) -> &Heap {
        self.heap
    }

    pub fn mutators(&self) -> impl Iterator<Item = &Mutator> {
        self.members.iter().map(Handle::get)
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        self.heap.world.resume();
    }
}

/// Runs a closure on the way out, even when unwinding.
pub struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Mutator {
    /// # Safety
    /// `heap` outlives the mutator.
    pub unsafe fn new(heap: &Heap) -> Mutator {
        let owner = Owner::new(&heap.seats, heap.tickets.lock().pop());
        Mutator {
            status: Status::default(),
            seat: owner.seat(),
            owner,
            allocator: Allocator::default(),
            heap: heap.into(),
            stack_base: Cell::new(0),
            stack_top: Cell::new(0),
            collections_seen: Cell::new(0),
            stress_countdown: Cell::new(heap.stress),
        }
    }

    /// # Safety
    /// The mutator stays at this address, and calls `quit` before it is dropped.
    pub unsafe fn join(&self) {
        if self.heap().stress != 0 {
            self.status.request(STRESS);
        }
        self.heap().world.join(Handle(self.into()));
    }

    /// Leaves the heap for good. `hand_over` runs first, at a time when no collection can.
    pub fn quit(&self, hand_over: impl FnOnce()) {
        let heap = self.heap();
        self.enter();
        hand_over();
        let allowance = NURSERY_BYTES.max(heap.world.with_members(<[Handle]>::len) * ORPHAN_BYTES_PER_THREAD);
        let mut space = heap.space.lock();
        space.orphans.absorb(&mut self.allocator.nursery.borrow_mut());
        space.pool.absorb(&mut self.allocator.pool.borrow_mut());
        let is_due = space.orphans.bytes >= allowance;
        drop(space);
        let ticket = self.owner.vacate(&heap.seats);
        heap.world.quit(&self.status);
        heap.tickets.lock().extend(ticket);
        if is_due {
            heap.request_of_all(COLLECT);
        }
    }

    #[inline(always)]
    pub fn heap(&self) -> &Heap {
        // SAFETY: the contract of `new`.
        unsafe { self.heap.as_ref() }
    }

    /// The mutator that is running on this thread.
    #[inline]
    pub fn current<'a>() -> &'a Mutator {
        // SAFETY: `inside` sets it for as long as it has the mutator borrowed.
        unsafe { CURRENT.get().as_ref() }.expect("the thread is inside the runtime")
    }

    /// Whether this thread is inside any runtime.
    #[inline]
    pub fn is_inside() -> bool {
        !CURRENT.get().is_null()
    }

    /// Runs `body` inside the runtime. The thread must be outside of every runtime.
    #[inline]
    pub fn inside<R>(&self, body: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn below<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        assert!(!Mutator::is_inside(), "the thread is already inside a runtime");
        self.enter();
        CURRENT.set(self);
        let (base, top) = (self.stack_base.get(), self.stack_top.get());
        let _leave = Finally(|| {
            self.stack_base.set(base);
            self.stack_top.set(top);
            CURRENT.set(std::ptr::null());
            self.heap().world.leave(&self.status);
        });
        if base == 0 {
            self.stack_base.set(stack::pointer());
        }
        below(body)
    }

    /// Runs `body`, which may block or be host code, counted as stopped. It must not touch the heap, except to read
    /// immutable data that the caller goes on using afterwards. A safepoint.
    #[inline(never)]
    pub fn outside<R>(&self, body: impl FnOnce() -> R) -> R {
        stack::with_registers_spilled(|top| {
            self.stack_top.set(top);
            CURRENT.set(std::ptr::null());
            self.heap().world.leave(&self.status);
            let _enter = Finally(|| {
                self.enter();
                CURRENT.set(self);
            });
            body()
        })
    }

    #[inline]
    fn enter(&self) {
        let heap = self.heap();
        heap.world.enter(&self.status, || heap.marking.help());
        self.after_safepoint();
    }

    #[inline]
    fn after_safepoint(&self) {
        let heap = self.heap();
        if self.status.take(RETIRE) {
            self.owner.retire(&heap.seats);
        }
        if self.collections_seen.replace(heap.collections()) != heap.collections() {
            self.owner.forgive();
        }
    }

    /// Runs `body`, which may wait for a stop. Unless `scan_from` says that the frames below it hold nothing, all are roots.
    #[inline(never)]
    fn at_safepoint<R>(&self, scan_from: Option<usize>, body: impl FnOnce() -> R) -> R {
        stack::with_registers_spilled(|top| {
            self.stack_top.set(scan_from.unwrap_or(top));
            let _after = Finally(|| self.after_safepoint());
            body()
        })
    }

    fn answer(&self) {
        let heap = self.heap();
        heap.world.poll(&self.status, || heap.marking.help());
    }

    /// Answers any stop or handshake, and tells whether this thread should start a collection.
    pub fn poll(&self, scan_from: Option<usize>) -> bool {
        self.at_safepoint(scan_from, || self.answer());
        self.status.take(COLLECT) || (self.status.has(STRESS) && self.is_stress_due())
    }

    fn is_stress_due(&self) -> bool {
        let left = self.stress_countdown.get() - 1;
        self.stress_countdown.set(if left == 0 { self.heap().stress } else { left });
        left == 0
    }

    /// Runs `body` with all other threads stopped. A safepoint.
    pub fn stop_the_world<R>(&self, scan_from: Option<usize>, body: impl FnOnce(&Stopped) -> R) -> R {
        self.at_safepoint(scan_from, || {
            let heap = self.heap();
            loop {
                let since = Instant::now();
                match heap.world.stop(&self.status) {
                    Some(members) => return body(&Stopped { heap, members, since }),
                    None => self.answer(),
                }
            }
        })
    }

    /// Waits until every other thread has passed a safepoint or is outside. A safepoint.
    pub fn handshake(&self) {
        let world = &self.heap().world;
        self.outside(|| world.handshake(0, |_| true));
    }

    pub(super) fn native_frames(&self) -> Range<usize> {
        self.stack_top.get()..self.stack_base.get()
    }
}
