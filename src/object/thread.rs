//! One thread's state in one runtime. Having a `&Thread` is being inside that runtime.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::ptr::NonNull;
use std::thread::ThreadId;
use std::time::Instant;

use super::budget::Budget;
use super::class::LookupCache;
use super::collect::Newborn;
use super::handles::Handles;
use super::kind::Kind;
use super::runtime::Roots;
use super::statics::THREAD_SLOTS;
use super::watchdog::Timer;
use super::*;
use crate::heap::{Depth, Marker, Mutator, Stopped};
use crate::os::stack;
use crate::scratch::OutOfMemory;
use crate::sync::Arc;

/// What can be asked of a thread, for its next safepoint.
pub mod requests {
    use crate::heap::FIRST_CLIENT_REQUEST;

    /// Call the `interrupt` hook.
    pub const INTERRUPT: u32 = FIRST_CLIENT_REQUEST;
    /// Run queued finalizers. Only the dispatch loop does.
    pub const FINALIZE: u32 = FIRST_CLIENT_REQUEST << 1;
    /// Collect everything and run the finalizers found. Only the dispatch loop does, so that its frames pin nothing.
    pub const FULL_COLLECTION: u32 = FIRST_CLIENT_REQUEST << 2;
}

/// Native stack kept back for the deepest stretch between two checks.
const STACK_MARGIN: usize = 192 << 10;
/// `reserve` lets anything smaller through.
const LARGE_REQUEST: usize = 1 << 20;
/// No single object is larger, so sizes can be added and scaled without overflow.
const MAX_REQUEST: usize = 1 << 40;

#[repr(C)]
pub struct Thread {
    /// First, so that a pointer to it is a pointer to the thread.
    pub mutator: Mutator,
    pub stack: CallStack,
    pub opcodes: OpcodeFunctions,
    roots: Roots,
    pub(super) statics: Gc<Array>,
    pub(super) own_statics: [Cell<u64>; THREAD_SLOTS],
    pub lookups: LookupCache,
    pub(super) newborn: RefCell<Newborn>,
    pub(super) handles: Handles,
    pub(super) budget: Budget,
    pub(super) timer: Timer,
    native_stack_limit: usize,
    system: std::thread::Thread,
    /// `threading.get_ident()`
    pub ident: u64,
    runtime: Arc<Runtime>,
}

/// Owns a [`Thread`], which stays on the system thread that made it.
pub struct ThreadHandle(NonNull<Thread>);

impl ThreadHandle {
    pub fn new(runtime: Arc<Runtime>) -> ThreadHandle {
        let thread = Box::into_raw(Box::<Thread>::new_uninit()).cast::<Thread>();
        let remaining = stacker::remaining_stack().unwrap_or(1 << 20);
        // SAFETY: the thread holds the runtime, and so the heap. Every field is written before the thread is used, and
        // the mutator joins at its final address. No collection can run before the roots exist, since that takes a thread.
        unsafe {
            let mutator = &raw mut (*thread).mutator;
            mutator.write(Mutator::new(&runtime.heap));
            let write_rest = |roots: Roots| {
                (&raw mut (*thread).stack).write(CallStack::new());
                (&raw mut (*thread).opcodes).write(runtime.hooks.opcodes);
                (&raw mut (*thread).roots).write(roots);
                (&raw mut (*thread).statics).write(roots.statics);
                (&raw mut (*thread).own_statics).write([const { Cell::new(0) }; THREAD_SLOTS]);
                (&raw mut (*thread).lookups).write(LookupCache::new());
                (&raw mut (*thread).newborn).write(RefCell::default());
                (&raw mut (*thread).handles).write(Handles::default());
                (&raw mut (*thread).budget).write(Budget::new());
                (&raw mut (*thread).timer).write(Timer::default());
                (&raw mut (*thread).native_stack_limit).write(stack::pointer() - remaining + STACK_MARGIN);
                (&raw mut (*thread).system).write(std::thread::current());
                (&raw mut (*thread).ident).write(crate::os::thread::ident());
                (&raw mut (*thread).runtime).write(runtime.clone());
            };
            let mut is_first = false;
            let roots = runtime.roots.get_or_init(|| {
                is_first = true;
                let mut roots = Roots::new(&*mutator);
                class::allocate_core_classes(&*mutator, runtime.hooks, &mut roots);
                write_rest(roots);
                (*mutator).join();
                (*thread).inside(class::build_core_classes);
                roots
            });
            if !is_first {
                write_rest(*roots);
                (*mutator).join();
            }
            ThreadHandle(NonNull::new_unchecked(thread))
        }
    }

    /// Runs `body` inside the runtime. The system thread must be outside of every runtime.
    #[inline]
    pub fn inside<R>(&self, body: impl FnOnce(&Thread) -> R) -> R {
        self.door().inside(body)
    }

    #[inline]
    pub(super) fn door(&self) -> Door<'_> {
        // SAFETY: the handle owns the thread.
        Door(unsafe { self.0.as_ref() })
    }
}

impl Drop for ThreadHandle {
    fn drop(&mut self) {
        // SAFETY: the handle owns the thread.
        let t = unsafe { self.0.as_ref() };
        t.stop_being_watched();
        t.mutator.quit(|| t.runtime.mortals.adopt(&mut t.newborn.borrow_mut()));
        // SAFETY: `new` boxed it, and no other thread can reach it any more.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Runtime {
    /// Has the chosen threads call the `interrupt` hook at their next safepoint, waking any that `wait`.
    pub fn interrupt(&self, is_chosen: impl Fn(ThreadId) -> bool) {
        self.heap.for_each_mutator(|mutator| {
            let t = Thread::of(mutator);
            if is_chosen(t.system.id()) {
                t.post_interrupt();
            }
        });
    }
}

impl Deref for Thread {
    type Target = Runtime;

    #[inline(always)]
    fn deref(&self) -> &Runtime {
        &self.runtime
    }
}

impl Thread {
    #[inline]
    fn inside<R>(&self, body: impl FnOnce(&Thread) -> R) -> R {
        self.mutator.inside(|| body(self))
    }

    /// For cold paths that are not worth passing a thread to.
    #[inline]
    pub fn current<'a>() -> &'a Thread {
        Thread::of(Mutator::current())
    }

    fn of(mutator: &Mutator) -> &Thread {
        // SAFETY: every mutator is the first field of a thread.
        unsafe { &*(std::ptr::from_ref(mutator) as usize as *const Thread) }
    }

    /// Callable from any thread.
    pub(super) fn post_interrupt(&self) {
        self.mutator.status.request(requests::INTERRUPT);
        self.system.unpark();
    }

    pub fn all<'a>(stopped: &'a Stopped) -> impl Iterator<Item = &'a Thread> {
        stopped.mutators().map(Thread::of)
    }

    pub fn runtime(&self) -> &Arc<Runtime> {
        &self.runtime
    }

    #[inline(always)]
    pub(super) fn roots(&self) -> &Roots {
        &self.roots
    }

    #[inline(always)]
    pub fn core_class(&self, kind: Kind) -> Gc<Type> {
        debug_assert!(self.roots.classes[kind as usize].is_some());
        // SAFETY: callers pass the kinds of values, and each has its class before the first value exists.
        unsafe { self.roots.classes[kind as usize].unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn class_of<T: Object>(&self) -> Gc<Type> {
        if T::KIND == Kind::Native { T::def().get(self) } else { self.core_class(T::KIND) }
    }

    /// A safepoint for a long native loop. Fails if the thread has been interrupted.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        if self.mutator.status.needs_attention() { self.attend(None) } else { Ok(()) }
    }

    /// The slow half of a poll. See `Mutator::poll` for `scan_from`.
    #[cold]
    pub fn attend(&self, scan_from: Option<usize>) -> Result<()> {
        if self.mutator.poll(scan_from) {
            self.collect(Depth::AsNeeded, scan_from);
            self.check_heap(scan_from)?;
        }
        if self.mutator.status.take(requests::INTERRUPT) {
            (self.hooks.interrupt)(self)?;
            self.check_budget()?;
        }
        Ok(())
    }

    /// Runs `body`, which may block or take long, counted as stopped. Being `Send`, it can capture no value. A safepoint.
    #[inline]
    pub fn outside<R>(&self, body: impl FnOnce() -> R + Send) -> R {
        self.mutator.outside(body)
    }

    /// Sleeps until `is_ready`, and tells whether that came before the deadline. Whoever makes it ready unparks this
    /// system thread. An interrupt wakes it too, and may end the wait with an error.
    pub fn wait(&self, deadline: Option<Instant>, mut is_ready: impl FnMut() -> bool) -> Result<bool> {
        loop {
            // Before the check, since a signal handler that sleeps may use up the unpark.
            self.poll()?;
            if is_ready() {
                return Ok(true);
            }
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_some_and(|left| left.is_zero()) {
                return Ok(false);
            }
            match left.into_iter().chain(self.grace_left()?).min() {
                Some(left) => self.outside(|| std::thread::park_timeout(left)),
                None => self.outside(std::thread::park),
            }
        }
    }

    /// Asks for leave to allocate `count` elements of `size` bytes, when the program chose the count. A safepoint.
    #[inline]
    pub fn reserve(&self, count: usize, size: usize) -> Result<()> {
        match count.saturating_mul(size) {
            ..LARGE_REQUEST => Ok(()),
            bytes => self.reserve_large(bytes),
        }
    }

    #[cold]
    fn reserve_large(&self, bytes: usize) -> Result<()> {
        self.poll()?;
        self.afford_bytes(bytes)?;
        let is_granted = bytes < MAX_REQUEST && crate::os::memory::Mapping::new(bytes, 1).is_some();
        if is_granted { Ok(()) } else { Err(Error::out_of_memory()) }
    }

    /// Before a string or bytes is allocated: one that is large may be refused, by unwinding. No safepoint.
    #[inline(always)]
    pub(super) fn admit(&self, bytes: usize, max: usize) {
        if bytes >= LARGE_REQUEST {
            self.judge_request(bytes, max);
        }
    }

    #[cold]
    fn judge_request(&self, bytes: usize, max: usize) {
        if self.afford_bytes(bytes).is_err() || bytes > max.min(MAX_REQUEST) {
            OutOfMemory::raise();
        }
    }

    /// Charges the running call, if there is one, for memory outside the heap. See `scratch::set_meter`.
    pub(super) fn meter(bytes: usize) {
        if Mutator::is_inside() {
            let t = Thread::current();
            t.judge_request(bytes, usize::MAX);
            t.mutator.charge(bytes);
        }
    }

    /// The bytes of `count` elements of `size`, for the allocator.
    #[inline(always)]
    pub(super) fn checked_size(count: usize, size: usize) -> usize {
        if count < MAX_REQUEST { count * size } else { OutOfMemory::raise() }
    }

    /// Guards native recursion. `activity` completes the message: " while getting the repr of an object".
    #[inline(always)]
    pub fn check_stack(&self, activity: &'static str) -> Result<()> {
        if stack::pointer() < self.native_stack_limit { Err(Error::recursion(activity)) } else { Ok(()) }
    }

    pub(super) fn trace_roots(&self, marker: &mut Marker) {
        self.stack.trace_and_clear(marker);
        self.handles.trace(marker);
        self.own_statics.iter().for_each(|slot| marker.visit(slot.get()));
    }
}
