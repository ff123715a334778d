//! Lists: read without a lock, and written through a guard. The protocol is `protocol::items`.

use std::ops::Range;

use super::array::roomy;
use super::*;
use crate::heap::{Locked, barrier, barrier_for_range};
use crate::protocol::word::Word;

traced! {
    pub struct List {
        storage: Field<Gc<Array>>,
    }
}

#[inline(always)]
fn item(cell: &Word) -> Value {
    // SAFETY: the cells of a list that are in use hold values.
    unsafe { Value::from_bits(cell.load()) }
}

impl List {
    #[inline]
    pub fn new(t: &Thread) -> Gc<List> {
        t.new(List::empty(t))
    }

    #[inline]
    pub fn from_slice(t: &Thread, values: &[Value]) -> Gc<List> {
        Values::from_slice(t, values).into_list()
    }

    /// The body of an empty list, for `Thread::new_as`.
    #[inline]
    pub fn empty(t: &Thread) -> List {
        List::around(t.roots().empty_array)
    }

    #[inline]
    pub(super) fn around(storage: Gc<Array>) -> List {
        List { storage: Field::new(storage) }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.storage.get().filled().len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many items fit before it has to grow.
    pub fn capacity(&self) -> usize {
        self.storage.get().cells().len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.storage.get().filled().get(index).map(item)
    }

    /// A negative index counts from the end.
    #[inline(always)]
    pub fn get_signed(&self, index: i64) -> Option<Value> {
        let cells = self.storage.get().filled();
        cells.get(from_either_end(index, cells.len())).map(item)
    }
}

/// An index past the end, unless `index` is in range.
#[inline(always)]
pub(super) fn from_either_end(index: i64, len: usize) -> usize {
    if index < 0 { len.wrapping_add_signed(index as isize) } else { index as usize }
}

impl Gc<List> {
    /// Follows the live list, as a `for` loop does, so Python code may run between items.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    /// Locks the list. May be a safepoint.
    #[inline(always)]
    pub fn write(self, t: &Thread) -> ListGuard<'_> {
        ListGuard { _locked: self.lock(t), t, list: self }
    }

    /// As `write`, but gives up rather than be a safepoint.
    #[inline(always)]
    pub fn try_write(self, t: &Thread) -> Option<ListGuard<'_>> {
        Some(ListGuard { _locked: t.mutator.try_lock(self.raw())?, t, list: self })
    }

    #[inline(always)]
    pub fn push(self, t: &Thread, value: Value) {
        self.write(t).push(value);
    }

    /// The items at one instant.
    #[inline]
    pub fn to_values(self, t: &Thread) -> Values<'_> {
        self.slice_to_values(t, |len| 0..len)
    }

    /// The items, at one instant, in the range that `choose` picks for the length.
    #[inline]
    pub fn slice_to_values(self, t: &Thread, choose: impl FnOnce(usize) -> Range<usize>) -> Values<'_> {
        let guard = self.write(t);
        Values::from_slice(t, &guard[choose(guard.len())])
    }
}

/// A locked list. It derefs to the items. Reach no safepoint while it lives.
pub struct ListGuard<'t> {
    _locked: Locked<'t>,
    t: &'t Thread,
    list: Gc<List>,
}

impl std::ops::Deref for ListGuard<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        let filled = self.storage().filled();
        // SAFETY: the cells in use hold values, and the lock keeps other writers out.
        unsafe { std::slice::from_raw_parts(filled.as_ptr().cast(), filled.len()) }
    }
}

impl<'t> ListGuard<'t> {
    #[inline(always)]
    fn storage(&self) -> Gc<Array> {
        self.list.storage.get()
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value) {
        if !self.storage().push(value.bits()) {
            grow_and_push(self.t, self.list, value);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: Value) {
        self.storage().store(index, value.bits());
    }

    /// A negative index counts from the end. Fails if it is out of range.
    #[inline(always)]
    pub fn set_signed(&mut self, index: i64, value: Value) -> bool {
        let storage = self.storage();
        let cells = storage.filled();
        let Some(cell) = cells.get(from_either_end(index, cells.len())) else { return false };
        cell.store(value.bits());
        barrier(storage.raw(), cell, value.bits());
        true
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Value> {
        let last = *self.last()?;
        self.storage().items().set_len(self.len() - 1);
        self.shrink_if_sparse();
        Some(last)
    }

    pub fn remove(&mut self, index: usize) -> Value {
        let removed = self[index];
        self.splice(index..index + 1, &[]);
        removed
    }

    pub fn extend(&mut self, values: &[Value]) {
        self.splice(self.len()..self.len(), values);
    }

    /// Replaces the items in `range` by `new`.
    pub fn splice(&mut self, range: Range<usize>, new: &[Value]) {
        let (storage, len) = (self.storage(), self.len() - range.len() + new.len());
        if len > storage.cells().len() {
            let parts = [&self[..range.start], new, &self[range.end..]];
            let capacity = if self.is_empty() { len } else { roomy(len) };
            let mut grown = Values::with_capacity(self.t, capacity);
            parts.into_iter().for_each(|part| grown.extend_from_slice(part));
            self.list.storage.set(grown.into_array());
        } else if !(range.is_empty() && new.is_empty()) {
            let written = range.start..if range.len() == new.len() { range.end } else { len };
            storage.items().splice(range, new.iter().map(|value| value.bits()));
            barrier_for_range(storage.raw(), &storage.cells()[written]);
            self.shrink_if_sparse();
        }
    }

    /// Publishes `values` as the whole list in one step.
    pub fn replace_all(&mut self, values: Values<'_>) {
        self.list.storage.set(values.into_array());
    }

    #[inline]
    fn shrink_if_sparse(&mut self) {
        let (storage, len) = (self.storage(), self.len());
        if storage.cells().len() / 8 > len + 8 {
            self.list.storage.set(Array::grown(self.t, storage, roomy(len)));
        }
    }
}

#[cold]
fn grow_and_push(t: &Thread, list: Gc<List>, value: Value) {
    let grown = Array::grown(t, list.storage.get(), roomy(list.len() + 1));
    grown.push(value.bits());
    list.storage.set(grown);
}
