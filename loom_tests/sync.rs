//! `src/sync.rs` over loom. Each operation knows the line that called it, and so whether a twin's fault applies.

use std::cell::{RefCell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::atomic::Ordering;
pub use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use loom::sync::atomic;

use crate::check::Fault;

thread_local! {
    static COMMON_WORD: RefCell<Option<Rc<atomic::AtomicU32>>> = const { RefCell::new(None) };
}

pub fn begin_execution() {
    COMMON_WORD.set(Some(Rc::default()));
}

/// Loom prunes schedules by the last access to each location, and so can pass a racy protocol. Touching one common word
/// first makes every access depend on every other.
fn allow_preemption() {
    COMMON_WORD.with_borrow(Clone::clone).expect("a model is running").fetch_add(1, Relaxed);
}

#[track_caller]
fn effective(order: Ordering) -> Ordering {
    if matches!(Fault::here(), Some(Fault::Weakened(..))) { Relaxed } else { order }
}

#[track_caller]
fn is_dropped() -> bool {
    matches!(Fault::here(), Some(Fault::Dropped(..)))
}

#[track_caller]
pub fn fence(order: Ordering) {
    if effective(order) != Relaxed {
        atomic::fence(order);
    }
}

/// The model gives both the strength that they have as a pair.
pub use {full_fence as heavy_fence, full_fence as light_fence};

#[track_caller]
pub fn full_fence() {
    fence(Ordering::SeqCst);
}

/// Loom keeps every atomic as 64 bits, so one type serves for all widths.
pub struct Atomic<T>(atomic::AtomicU64, std::marker::PhantomData<T>);

pub type AtomicU8 = Atomic<u8>;
pub type AtomicU32 = Atomic<u32>;
pub type AtomicU64 = Atomic<u64>;
pub type AtomicUsize = Atomic<usize>;

pub trait Number: Copy + PartialEq + Default + TryFrom<u64> + TryInto<u64> {
    fn widen(self) -> u64 {
        self.try_into().ok().unwrap()
    }

    fn narrow(bits: u64) -> Self {
        bits.try_into().ok().unwrap()
    }
}

impl<T: Copy + PartialEq + Default + TryFrom<u64> + TryInto<u64>> Number for T {}

impl<T: Number> Default for Atomic<T> {
    fn default() -> Self {
        Atomic::new(T::default())
    }
}

impl<T: Number> Atomic<T> {
    pub fn new(value: T) -> Self {
        Atomic(atomic::AtomicU64::new(value.widen()), std::marker::PhantomData)
    }

    #[track_caller]
    pub fn load(&self, order: Ordering) -> T {
        allow_preemption();
        T::narrow(self.0.load(effective(order)))
    }

    /// A swap, because loom leaves a store unordered with a racing read-modify-write, and so lets a later load see the
    /// result of the one that certainly came first.
    #[track_caller]
    pub fn store(&self, value: T, order: Ordering) {
        self.swap(value, order);
    }

    #[track_caller]
    fn modify(&self, order: Ordering, apply: impl FnOnce(&atomic::AtomicU64, Ordering) -> u64) -> T {
        allow_preemption();
        T::narrow(if is_dropped() { self.0.load(Relaxed) } else { apply(&self.0, effective(order)) })
    }

    #[track_caller]
    pub fn swap(&self, value: T, order: Ordering) -> T {
        self.modify(order, |word, order| word.swap(value.widen(), order))
    }

    #[track_caller]
    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        self.modify(order, |word, order| word.fetch_add(value.widen(), order))
    }

    #[track_caller]
    pub fn fetch_or(&self, value: T, order: Ordering) -> T {
        self.modify(order, |word, order| word.fetch_or(value.widen(), order))
    }

    #[track_caller]
    pub fn fetch_and(&self, value: T, order: Ordering) -> T {
        self.modify(order, |word, order| word.fetch_and(value.widen(), order))
    }

    #[track_caller]
    pub fn compare_exchange(&self, expected: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
        if let Some(fault @ (Fault::Torn(..) | Fault::Dropped(..))) = Fault::here() {
            let current = self.load(Acquire);
            if current == expected && matches!(fault, Fault::Torn(..)) {
                self.store(new, success);
            }
            return if current == expected { Ok(current) } else { Err(current) };
        }
        allow_preemption();
        let result = self.0.compare_exchange(expected.widen(), new.widen(), effective(success), effective(failure));
        result.map(T::narrow).map_err(T::narrow)
    }
}

#[derive(Default)]
pub struct Mutex<T> {
    lock: loom::sync::Mutex<()>,
    data: UnsafeCell<T>,
}

pub struct MutexGuard<'a, T> {
    /// `None` if a twin has dropped the lock.
    held: Option<loom::sync::MutexGuard<'a, ()>>,
    mutex: &'a Mutex<T>,
}

impl<T> Mutex<T> {
    pub fn new(data: T) -> Mutex<T> {
        Mutex { lock: loom::sync::Mutex::new(()), data: UnsafeCell::new(data) }
    }

    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        allow_preemption();
        MutexGuard { held: (!is_dropped()).then(|| self.lock.lock().unwrap()), mutex: self }
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the lock is held. A twin drops a lock only in a model whose threads just read the data under it.
        unsafe { &*self.mutex.data.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.mutex.data.get() }
    }
}

#[derive(Default)]
pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub fn new() -> Condvar {
        Condvar::default()
    }

    pub fn wait<T>(&self, guard: &mut MutexGuard<'_, T>) {
        allow_preemption();
        guard.held = guard.held.take().map(|held| {
            if !Fault::loses_wake_ups() {
                return self.0.wait(held).unwrap();
            }
            // Loom would abort on the deadlock before the twin has shown what it is for.
            drop(held);
            loom::thread::yield_now();
            guard.mutex.lock.lock().unwrap()
        });
    }

    pub fn notify_all(&self) {
        allow_preemption();
        self.0.notify_all();
    }
}

#[derive(Default)]
pub struct Backoff;

impl Backoff {
    pub fn new() -> Backoff {
        Backoff
    }

    pub fn snooze(&self) {
        loom::thread::yield_now();
    }
}

/// One try, so that a model reaches both the path that spins and the one that sleeps.
pub fn spin_briefly(mut ready: impl FnMut() -> bool) -> bool {
    ready()
}
