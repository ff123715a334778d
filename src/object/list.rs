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

/// # Safety
/// The caller holds the lock of the list that `storage` belongs to.
#[inline(always)]
unsafe fn values_in<'a>(storage: Gc<Array>) -> &'a [Value] {
    let filled = storage.filled();
    // SAFETY: the cells in use hold values, and the lock keeps other writers out.
    unsafe { std::slice::from_raw_parts(filled.as_ptr().cast(), filled.len()) }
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
    pub fn slice_to_values(self, t: &Thread, choose: impl Fn(usize) -> Range<usize>) -> Values<'_> {
        match self.unshared(t) {
            Some(items) => Values::from_slice(t, &items[choose(items.len())]),
            None => self.pick_to_values(t, choose),
        }
    }

    /// The items, at one instant, at the positions that `choose` picks for the length.
    #[inline(never)]
    pub fn pick_to_values<P: ExactSizeIterator<Item = usize>>(
        self,
        t: &Thread,
        choose: impl Fn(usize) -> P,
    ) -> Values<'_> {
        t.mutator.read(self.raw(), || {
            let cells = self.storage.get().filled();
            let positions = choose(cells.len());
            Values::from_exact(t, positions.len(), positions.map(|at| item(&cells[at])))
        })
    }

    /// Lends `look` the items at one instant. It must reach no safepoint.
    #[inline(always)]
    pub fn with_items<R>(self, t: &Thread, look: impl FnOnce(&[Value]) -> R) -> R {
        match self.unshared(t) {
            Some(items) => look(&items),
            None => look(&self.pick_to_values(t, |len| 0..len)),
        }
    }

    /// As `write`, if no other thread can write the list and so locking costs nothing. Never a safepoint.
    #[inline(always)]
    pub fn unshared(self, t: &Thread) -> Option<ListGuard<'_>> {
        if t.mutator.owns(self.raw()) { self.try_write(t) } else { None }
    }

    /// The first position from `start` on where the two do not hold the very same item.
    #[inline]
    pub fn mismatch(self, other: Gc<List>, start: usize) -> usize {
        let [own, theirs] = [self, other].map(|list| list.storage.get().filled().get(start..).unwrap_or_default());
        start + own.iter().zip(theirs).take_while(|(left, right)| left.load() == right.load()).count()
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
        // SAFETY: the guard holds the lock.
        unsafe { values_in(self.storage()) }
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

    /// As `set`, and returns the item that was there.
    #[inline(always)]
    pub fn replace(&mut self, index: usize, value: Value) -> Value {
        let before = self[index];
        self.set(index, value);
        before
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

    /// Sees to it that `extra` more items fit.
    #[inline]
    pub fn make_room(&mut self, extra: usize) {
        if self.len() + extra > self.list.capacity() {
            self.set_storage(Array::joining(self.t, self.len() + extra.max(self.len()), &[self]));
        }
    }

    pub fn extend(&mut self, values: &[Value]) {
        self.splice(self.len()..self.len(), values);
    }

    /// Replaces the items in `range` by `new`.
    pub fn splice(&mut self, range: Range<usize>, new: &[Value]) {
        let (storage, len) = (self.storage(), self.len() - range.len() + new.len());
        if len > storage.cells().len() {
            let parts = [&self[..range.start], new, &self[range.end..]];
            let capacity = if new.len() > self.len() { len } else { roomy(len) };
            self.set_storage(Array::joining(self.t, capacity, &parts));
        } else if !(range.is_empty() && new.is_empty()) {
            let written = range.start..if range.len() == new.len() { range.end } else { len };
            storage.items().splice(range, new.iter().map(|value| value.bits()));
            barrier_for_range(storage.raw(), &storage.cells()[written]);
            self.shrink_if_sparse();
        }
    }

    /// Publishes `values` as the whole list in one step.
    pub fn replace_all(&mut self, values: Values<'_>) {
        self.set_storage(values.into_array());
    }

    #[inline(always)]
    fn set_storage(&mut self, storage: Gc<Array>) {
        self.list.storage.set_in(self.list, storage);
    }

    pub fn reverse(&mut self) {
        let (storage, cells) = (self.storage(), self.storage().filled());
        for (low, high) in cells[..cells.len() / 2].iter().zip(cells.iter().rev()) {
            let held = low.load();
            low.store(high.load());
            high.store(held);
        }
        barrier_for_range(storage.raw(), cells);
    }

    #[inline]
    fn shrink_if_sparse(&mut self) {
        let (storage, len) = (self.storage(), self.len());
        if storage.cells().len() / 8 > len + 8 {
            self.set_storage(Array::grown(self.t, storage, roomy(len)));
        }
    }
}

#[cold]
fn grow_and_push(t: &Thread, list: Gc<List>, value: Value) {
    // SAFETY: the list is locked.
    let items = unsafe { values_in(list.storage.get()) };
    list.storage.set_in(list, Array::joining(t, roomy(items.len() + 1), &[items, &[value]]));
}
