//! Precise roots, for host code: it counts as stopped, and its stack is not scanned.
//!
//! State:     a thread's `Handles` are words that hold a value or a link of the free list. Only that thread writes them,
//!            and it adds words only while it is inside.
//! Pair A:    a thread that is outside copies a `Persistent` to a handle, and then may drop it (Release). The collector
//!            visits the persistent roots first (Acquire), so it finds the value in one place or the other.

use std::cell::{Cell, UnsafeCell};
use std::sync::Weak;

use super::*;
use crate::heap::Marker;
use crate::protocol::word::Word;
use crate::sync::{Acquire, Arc, Mutex, fence};

/// The handle of an unboxed value, and the end of the free list.
const NO_SLOT: u32 = u32::MAX;

pub struct Handles {
    slots: UnsafeCell<Vec<Word>>,
    first_free: Cell<u32>,
}

impl Handles {
    pub(super) fn new() -> Handles {
        Handles { slots: UnsafeCell::default(), first_free: Cell::new(NO_SLOT) }
    }

    #[inline(always)]
    fn slots(&self) -> &[Word] {
        // SAFETY: only `add_slot` changes the vector, and no slice is held across it.
        unsafe { &*self.slots.get() }
    }

    #[inline(always)]
    fn free(&self, slot: u32) {
        self.slots()[slot as usize].store(Value::small(self.first_free.replace(slot).into()).bits());
    }
}

impl Trace for Handles {
    fn trace(&self, marker: &mut Marker) {
        self.slots().iter().for_each(|slot| marker.visit(slot.load()));
    }
}

/// A value that stays alive while its thread is outside.
pub struct Held<'t> {
    t: &'t Thread,
    value: Value,
    slot: u32,
}

impl<'t> Held<'t> {
    #[inline(always)]
    pub fn value(&self) -> Value {
        self.value
    }

    #[inline(always)]
    pub fn door(&self) -> Door<'t> {
        Door(self.t)
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.slot != NO_SLOT {
            self.t.handles.free(self.slot);
        }
    }
}

impl Thread {
    #[inline]
    pub fn hold(&self, value: Value) -> Held<'_> {
        if value.as_raw().is_none() {
            return Held { t: self, value, slot: NO_SLOT };
        } else if self.handles.first_free.get() == NO_SLOT {
            self.add_slot();
        }
        let slot = self.handles.first_free.get();
        let word = &self.handles.slots()[slot as usize];
        self.handles.first_free.set(word.load() as u32);
        word.store(value.bits());
        Held { t: self, value, slot }
    }

    #[cold]
    fn add_slot(&self) {
        // SAFETY: the thread is inside, so no collector is reading the vector.
        unsafe { (*self.handles.slots.get()).push(Word::new(0)) };
        self.handles.free(self.handles.slots().len() as u32 - 1);
    }

    /// As `outside`, for host code, which may come back in. A safepoint.
    #[inline]
    pub fn in_host<'t, R>(&'t self, body: impl FnOnce(Door<'t>) -> R) -> R {
        self.mutator.outside(|| body(Door(self)))
    }

    pub fn persist(&self, value: Value) -> Arc<Persistent> {
        let root = Arc::new(Persistent { runtime: self.id, bits: value.bits() });
        if value.as_raw().is_some() {
            let mut roots = self.persistent.0.lock();
            if roots.len() == roots.capacity() {
                roots.retain(|root| root.strong_count() > 0);
                let living = roots.len();
                roots.reserve(living);
            }
            roots.push(Arc::downgrade(&root));
        }
        root
    }
}

/// What a thread that is outside may do with its state.
#[derive(Clone, Copy)]
pub struct Door<'t>(pub(super) &'t Thread);

impl<'t> Door<'t> {
    /// The system thread must be outside of every runtime.
    #[inline]
    pub fn inside<R>(self, body: impl FnOnce(&'t Thread) -> R) -> R {
        self.0.mutator.inside(|| body(self.0))
    }

    #[inline]
    pub fn runtime(self) -> &'t Arc<Runtime> {
        self.0.runtime()
    }

    /// `None` for a value in the heap.
    #[inline]
    pub fn hold_unboxed(self, value: Value) -> Option<Held<'t>> {
        value.as_raw().is_none().then(|| Held { t: self.0, value, slot: NO_SLOT })
    }

    /// `None` if the root is another runtime's.
    #[inline]
    pub fn hold_persistent(self, root: &Persistent) -> Option<Held<'t>> {
        let value = root.get(self.0)?;
        if self.0.handles.first_free.get() == NO_SLOT {
            self.inside(Thread::add_slot);
        }
        Some(self.0.hold(value)) // pair A
    }
}

/// Keeps a value alive, but not its runtime. Any thread may drop it, inside or outside.
pub struct Persistent {
    runtime: u64,
    bits: u64,
}

impl Persistent {
    /// `None` if it is another runtime's.
    #[inline]
    pub fn get(&self, runtime: &Runtime) -> Option<Value> {
        // SAFETY: ids are never reused, and that runtime's collector visits this root.
        (self.runtime == runtime.id).then(|| unsafe { Value::from_bits(self.bits) })
    }
}

#[derive(Default)]
pub struct PersistentRoots(Mutex<Vec<Weak<Persistent>>>);

impl Trace for PersistentRoots {
    fn trace(&self, marker: &mut Marker) {
        self.0.lock().retain(|root| root.upgrade().inspect(|root| marker.visit(root.bits)).is_some());
        fence(Acquire); // pair A
    }
}
