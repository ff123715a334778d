//! State that a `static` names, but that each runtime or thread has its own of.

use std::marker::PhantomData;

use super::gc::Pointer;
use super::{Result, Thread};
use crate::sync::{AtomicU32, Relaxed};

/// Statics that the whole program may declare: names, native classes and module state.
pub(super) const RUNTIME_SLOTS: usize = 4000;
pub(super) const THREAD_SLOTS: usize = 32;

/// A slot number, the same in every runtime, given out on first use. Slot 0 is never filled.
pub struct StaticId(AtomicU32);

impl StaticId {
    pub const fn unassigned() -> StaticId {
        StaticId(AtomicU32::new(0))
    }

    #[inline(always)]
    fn peek(&self) -> usize {
        self.0.load(Relaxed) as usize
    }

    fn assign(&self, counter: &AtomicU32) -> usize {
        if self.peek() == 0 {
            let _ = self.0.compare_exchange(0, counter.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        self.peek()
    }
}

/// A value that each runtime makes once and keeps: `static CACHE: PerRuntime<Gc<Dict>> = PerRuntime::new();`
pub struct PerRuntime<T>(StaticId, PhantomData<fn() -> T>);

impl<T: Pointer> PerRuntime<T> {
    pub const fn new() -> Self {
        PerRuntime(StaticId::unassigned(), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self, t: &Thread) -> Option<T> {
        let bits = t.statics.cells()[self.0.peek()].load();
        // SAFETY: only this static writes its slot.
        (bits != 0).then(|| unsafe { T::of_word(bits) })
    }

    pub fn set(&self, t: &Thread, value: T) {
        t.statics.store(self.slot(), value.to_word());
    }

    /// Racing callers may each run `make`, and all get the one winner.
    #[inline(always)]
    pub fn get_or_init(&self, t: &Thread, make: impl FnOnce() -> T) -> T {
        self.get(t).unwrap_or_else(|| self.fill(t, make))
    }

    pub fn get_or_try_init(&self, t: &Thread, make: impl FnOnce() -> Result<T>) -> Result<T> {
        self.get(t).map_or_else(|| make().map(|made| self.fill(t, || made)), Ok)
    }

    #[cold]
    fn fill(&self, t: &Thread, make: impl FnOnce() -> T) -> T {
        // SAFETY: as in `get`.
        unsafe { T::of_word(t.statics.fill(self.slot(), make().to_word())) }
    }

    fn slot(&self) -> usize {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        self.0.assign(&NEXT)
    }
}

/// A value that each thread of a runtime has its own of, until the thread ends.
pub struct PerThread<T>(StaticId, PhantomData<fn() -> T>);

impl<T: Pointer> PerThread<T> {
    pub const fn new() -> Self {
        PerThread(StaticId::unassigned(), PhantomData)
    }

    #[inline]
    pub fn get(&self, t: &Thread) -> Option<T> {
        let bits = t.own_statics[self.0.peek()].get();
        // SAFETY: only this static writes its slot.
        (bits != 0).then(|| unsafe { T::of_word(bits) })
    }

    /// Returns what was there.
    pub fn replace(&self, t: &Thread, value: Option<T>) -> Option<T> {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let before = self.get(t);
        t.own_statics[self.0.assign(&NEXT)].set(value.map_or(0, T::to_word));
        before
    }

    #[inline]
    pub fn get_or_init(&self, t: &Thread, make: impl FnOnce() -> T) -> T {
        self.get(t).unwrap_or_else(|| {
            let made = make();
            self.replace(t, Some(made));
            made
        })
    }
}
