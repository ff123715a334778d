//! A block of traced words, and the growable vector of values that native code uses instead of a `Vec`.

use std::ops::{Deref, DerefMut};

use super::*;
use crate::heap::{Marker, Mutator, barrier, barrier_for_range, cell_size_for};
use crate::protocol::{items::Items, word::Word};
use crate::sync::AtomicUsize;

/// The storage of lists and sets. Only the cells below `len` are traced.
#[repr(C)]
pub struct Array {
    len: AtomicUsize,
    capacity: usize,
}

impl Array {
    /// Room for at least `capacity` words, none in use.
    #[inline(always)]
    pub(super) fn allocate(mutator: &Mutator, capacity: usize) -> Gc<Array> {
        let size = cell_size_for(Gc::<Array>::END + Thread::checked_size(capacity, 8));
        let body = Array { len: AtomicUsize::new(0), capacity: (size - Gc::<Array>::END) / 8 };
        // SAFETY: the cell has that kind and size.
        unsafe { Gc::init(mutator.allocate(size, 0, Kind::Array as u8, 0), body) }
    }

    /// A new array that holds `words`.
    #[inline(always)]
    pub(super) fn of(t: &Thread, capacity: usize, words: impl Iterator<Item = u64>) -> Gc<Array> {
        if capacity == 0 {
            return t.roots().empty_array;
        }
        let array = Array::allocate(&t.mutator, capacity);
        // SAFETY: the cells are zeroed, and no other thread has the array yet.
        let cells = unsafe { array.tail_mut::<u64>(array.capacity) };
        let len = cells.iter_mut().zip(words).map(|(cell, bits)| *cell = bits).count();
        array.items().set_len(len);
        array
    }

    /// A new array that holds the values of each of `parts`.
    #[inline(always)]
    pub(super) fn joining(t: &Thread, capacity: usize, parts: &[&[Value]]) -> Gc<Array> {
        if capacity == 0 {
            return t.roots().empty_array;
        }
        let array = Array::allocate(&t.mutator, capacity);
        // SAFETY: no other thread has the array yet.
        array.items().set_len(copy_parts(unsafe { array.tail_mut(array.capacity) }, parts));
        array
    }

    /// A copy of the words in use, with room for `capacity`.
    pub(super) fn grown(t: &Thread, from: Gc<Array>, capacity: usize) -> Gc<Array> {
        Array::of(t, capacity, from.filled().iter().map(Word::load))
    }

    #[inline(always)]
    pub(super) fn cells<'a>(&self) -> &'a [Word] {
        // SAFETY: an `Array` is only ever the body of a cell with `capacity` words after it.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).add(1).cast(), self.capacity) }
    }

    #[inline(always)]
    pub(super) fn filled<'a>(&self) -> &'a [Word] {
        Items { len: self.len_word(), cells: self.cells() }.filled()
    }

    #[inline(always)]
    fn len_word<'a>(&self) -> &'a AtomicUsize {
        // SAFETY: the reference keeps the cell alive.
        unsafe { &*std::ptr::from_ref(&self.len) }
    }

    #[inline(always)]
    pub(super) fn items<'a>(&self) -> Items<'a> {
        Items { len: self.len_word(), cells: self.cells() }
    }
}

impl Gc<Array> {
    #[inline(always)]
    pub(super) fn store(self, index: usize, bits: u64) {
        let cell = &self.filled()[index];
        cell.store(bits);
        barrier(self.raw(), cell, bits);
    }

    pub(super) fn fill(self, index: usize, bits: u64) -> u64 {
        let cell = &self.filled()[index];
        let winner = cell.fill(bits);
        barrier(self.raw(), cell, winner);
        winner
    }

    /// Fails if the array is full.
    #[inline(always)]
    pub(super) fn push(self, bits: u64) -> bool {
        self.items().push(bits).map(|cell| barrier(self.raw(), cell, bits)).is_some()
    }
}

impl Trace for Array {
    #[inline]
    fn trace(&self, marker: &mut Marker) {
        marker.visit_all(self.filled());
    }
}

/// Writes `parts` one after another, and returns how many words they take.
#[inline(always)]
pub(super) fn copy_parts(cells: &mut [u64], parts: &[&[Value]]) -> usize {
    parts.iter().fold(0, |done, part| {
        let pairs = cells[done..done + part.len()].iter_mut().zip(*part);
        if part.len() > 8 {
            pairs.for_each(|(cell, value)| *cell = value.bits());
        } else {
            // SAFETY: each is a valid place. Volatile, or a few words become a call to `memcpy`.
            pairs.for_each(|(cell, value)| unsafe { std::ptr::write_volatile(cell, value.bits()) });
        }
        done + part.len()
    })
}

/// The capacity for `needed` items, with room to make appending linear.
#[inline]
pub(super) fn roomy(needed: usize) -> usize {
    if needed < 4096 { needed * 2 + 2 } else { needed + needed / 2 }
}

/// A vector of values that the collector sees. It belongs to one native frame, and derefs to a slice.
pub struct Values<'t> {
    t: &'t Thread,
    array: Gc<Array>,
}

impl<'t> Values<'t> {
    #[inline]
    pub fn new(t: &'t Thread) -> Values<'t> {
        Values { t, array: t.roots().empty_array }
    }

    #[inline]
    pub fn with_capacity(t: &'t Thread, capacity: usize) -> Values<'t> {
        Values { t, array: Array::of(t, capacity, std::iter::empty()) }
    }

    #[inline]
    pub fn from_slice(t: &'t Thread, values: &[Value]) -> Values<'t> {
        Values::joining(t, &[values])
    }

    /// The values of each of `parts`.
    #[inline(always)]
    pub fn joining(t: &'t Thread, parts: &[&[Value]]) -> Values<'t> {
        Values { t, array: Array::joining(t, parts.iter().map(|part| part.len()).sum(), parts) }
    }

    /// `values` again and again, `len` in all.
    #[inline]
    pub fn cycling(t: &'t Thread, values: &[Value], len: usize) -> Values<'t> {
        let array = Array::joining(t, len, &[&values[..values.len().min(len)]]);
        // SAFETY: no other thread has the array yet, and the empty one that they share lends no cell.
        let (cells, mut done) = (unsafe { array.tail_mut::<u64>(len) }, array.filled().len());
        if let [only] = values {
            cells.fill(only.bits());
            done = len;
        }
        while 0 < done && done < len {
            let count = done.min(len - done);
            cells.copy_within(..count, done);
            done += count;
        }
        if done > 0 {
            array.items().set_len(done);
        }
        Values { t, array }
    }

    /// The first `len` of `values`, which must reach no safepoint.
    #[inline]
    pub fn from_exact(t: &'t Thread, len: usize, values: impl Iterator<Item = Value>) -> Values<'t> {
        Values { t, array: Array::of(t, len, values.take(len).map(Value::bits)) }
    }

    /// `make` reaches no safepoint.
    #[inline]
    pub fn from_fn(t: &'t Thread, len: usize, make: impl Fn(usize) -> Value) -> Values<'t> {
        Values { t, array: Array::of(t, len, (0..len).map(|index| make(index).bits())) }
    }

    /// `values` may reach safepoints.
    #[inline]
    pub fn collect(t: &'t Thread, values: impl IntoIterator<Item = Value>) -> Values<'t> {
        let values = values.into_iter();
        let mut collected = Values::with_capacity(t, values.size_hint().0);
        values.for_each(|value| collected.push(value));
        collected
    }

    pub(super) fn from_array(t: &'t Thread, array: Gc<Array>) -> Values<'t> {
        Values { t, array }
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value) {
        while !self.array.push(value.bits()) {
            self.make_room(1);
        }
    }

    pub fn extend_from_slice(&mut self, values: &[Value]) {
        let len = self.len();
        if len + values.len() > self.array.capacity {
            self.make_room(values.len());
        }
        if !values.is_empty() {
            self.array.items().splice(len..len, values.iter().map(|value| value.bits()));
            barrier_for_range(self.array.raw(), &self.array.filled()[len..]);
        }
    }

    #[cold]
    fn make_room(&mut self, extra: usize) {
        self.array = Array::joining(self.t, roomy(self.len() + extra), &[self]);
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = *self.last()?;
        self.truncate(self.len() - 1);
        Some(last)
    }

    pub fn truncate(&mut self, len: usize) {
        if len < self.len() {
            self.array.items().set_len(len);
        }
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Value) {
        self.array.store(index, value.bits());
    }

    /// The list takes over the storage.
    #[inline]
    pub fn into_list(self) -> Gc<List> {
        self.t.new(List::around(self.array))
    }

    #[inline]
    pub fn into_tuple(self) -> Gc<Tuple> {
        Tuple::new(self.t, &self)
    }

    pub(super) fn into_array(self) -> Gc<Array> {
        self.array
    }
}

impl Deref for Values<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        let filled = self.array.filled();
        // SAFETY: the cells in use hold values, and no other thread has the array.
        unsafe { std::slice::from_raw_parts(filled.as_ptr().cast(), filled.len()) }
    }
}

/// Writes through the slice have no barrier of their own, so no safepoint may pass while it is borrowed, unless the writes
/// only permute the values of a vector that has lived through one before. `set` has no such rule.
impl DerefMut for Values<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Value] {
        barrier_for_range(self.array.raw(), self.array.filled());
        // SAFETY: as in `deref`.
        unsafe { self.array.tail_mut(self.len()) }
    }
}
