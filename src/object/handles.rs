//! Precise roots, for host code: it counts as stopped, and its stack is not scanned.
//!
//! State:     a thread's `Handles` are words that hold a value or a link of the free list. Only that thread writes them,
//!            and it adds words only while it is inside.
//! Pair A:    a thread that is outside copies a `Persistent` to a handle, and then may drop it (Release). The collector
//!            visits the persistent roots first (Acquire), so it finds the value in one place or the other.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::Weak;

use super::*;
use crate::heap::{Marker, is_pointer};
use crate::protocol::word::Word;
use crate::sync::{Acquire, Arc, Mutex, fence};

const SLOTS_AT_A_TIME: usize = 64;

#[derive(Default)]
pub struct Handles {
    /// Boxed, so that a slot never moves.
    chunks: RefCell<Vec<Box<[Word]>>>,
    /// The address of a slot, or 0.
    first_free: Cell<usize>,
}

impl Handles {
    /// A link is stored as an int, which the collector passes over.
    #[inline(always)]
    fn free(&self, slot: &Word) {
        slot.store(Value::small(self.first_free.replace(ptr::from_ref(slot) as usize) as i64).bits());
    }

    #[inline(always)]
    fn take(&self) -> Option<&Word> {
        // SAFETY: the free list holds the addresses of slots, which last as long as `self`.
        let slot = unsafe { (self.first_free.get() as *const Word).as_ref() }?;
        self.first_free.set((slot.load() ^ Value::small(0).bits()) as usize);
        Some(slot)
    }

    /// The thread is inside, so no collector is reading the chunks.
    #[cold]
    fn grow(&self) {
        let mut chunks = self.chunks.borrow_mut();
        chunks.push((0..SLOTS_AT_A_TIME).map(|_| Word::new(0)).collect());
        chunks.last().into_iter().flatten().for_each(|slot| self.free(slot));
    }
}

impl Trace for Handles {
    fn trace(&self, marker: &mut Marker) {
        self.chunks.borrow().iter().flatten().for_each(|slot| marker.visit(slot.load()));
    }
}

/// A value that stays alive while its thread is outside. It is two words, so that it travels in registers.
pub struct Held<'t> {
    t: &'t Thread,
    /// An unboxed value, or the address of the slot that holds a boxed one.
    word: *const Word,
}

impl<'t> Held<'t> {
    #[inline(always)]
    fn slot(&self) -> Option<&'t Word> {
        // SAFETY: an address here is that of one of the thread's slots.
        is_pointer(self.word as u64).then(|| unsafe { &*self.word })
    }

    #[inline(always)]
    pub fn value(&self) -> Value {
        // SAFETY: it is unboxed, or its slot keeps it alive.
        unsafe { Value::from_bits(self.slot().map_or(self.word as u64, Word::load)) }
    }

    #[inline(always)]
    pub fn door(&self) -> Door<'t> {
        Door(self.t)
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.slot().inspect(|slot| self.t.handles.free(slot));
    }
}

impl Thread {
    #[inline(always)]
    pub fn hold(&self, value: Value) -> Held<'_> {
        self.hold_after(value, Handles::grow)
    }

    /// `grow` runs if there is no free slot.
    #[inline(always)]
    fn hold_after(&self, value: Value, grow: impl Fn(&Handles)) -> Held<'_> {
        if let Some(unboxed) = Door(self).hold_unboxed(value) {
            return unboxed;
        }
        loop {
            if let Some(slot) = self.handles.take() {
                slot.store(value.bits());
                return Held { t: self, word: slot };
            }
            std::hint::cold_path();
            grow(&self.handles);
        }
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
        value.as_raw().is_none().then(|| Held { t: self.0, word: value.bits() as *const Word })
    }

    /// `None` if the root is another runtime's.
    #[inline(always)]
    pub fn hold_persistent(self, root: &Persistent) -> Option<Held<'t>> {
        let value = root.get(self.0)?;
        Some(self.0.hold_after(value, |handles| self.inside(|_| handles.grow()))) // pair A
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
