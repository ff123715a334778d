//! `_heapq`. An operation holds the list's lock throughout, except while a comparison runs Python code. An item moves
//! in one step, once its place is known, so that no other code sees the list without it.

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_heapq",
    doc: "Binary heaps in lists.",
    members: &[SMALLEST_FIRST, LARGEST_FIRST],
    ..ModuleDef::EMPTY
};

macro_rules! heap_functions {
    ($($table:ident $is_max:literal: $push:ident $pop:ident $replace:ident $push_pop:ident $heapify:ident;)*) => {$(
        functions! { $table:
            /// Add an item to the heap.
            fn $push(t, heap: Gc<List>, item: Value, /) -> Result<()> { Heap::<$is_max>::lock(t, heap).push(item) }

            /// Take out the top item and return it.
            fn $pop(t, heap: Gc<List>, /) -> Result<Value> { Heap::<$is_max>::lock(t, heap).pop() }

            /// Take out the top item, then add `item`.
            fn $replace(t, heap: Gc<List>, item: Value, /) -> Result<Value> {
                Heap::<$is_max>::lock(t, heap).replace(item)
            }

            /// Add `item`, then take out the top item.
            fn $push_pop(t, heap: Gc<List>, item: Value, /) -> Result<Value> {
                Heap::<$is_max>::lock(t, heap).push_pop(item)
            }

            /// Arrange a list as a heap, in linear time.
            fn $heapify(t, heap: Gc<List>, /) -> Result<()> { Heap::<$is_max>::lock(t, heap).arrange() }
        }
    )*};
}

heap_functions! {
    SMALLEST_FIRST false: heappush heappop heapreplace heappushpop heapify;
    LARGEST_FIRST true: heappush_max heappop_max heapreplace_max heappushpop_max heapify_max;
}

struct Heap<'t, const IS_MAX: bool> {
    t: &'t Thread,
    list: Gc<List>,
    /// `None` while Python code runs.
    guard: Option<ListGuard<'t>>,
}

impl<'t, const IS_MAX: bool> Heap<'t, IS_MAX> {
    #[inline(always)]
    fn lock(t: &'t Thread, list: Gc<List>) -> Self {
        Heap { t, list, guard: Some(list.write(t)) }
    }

    #[inline(always)]
    fn items(&mut self) -> &mut ListGuard<'t> {
        self.guard.get_or_insert_with(|| self.list.write(self.t))
    }

    #[inline(always)]
    fn get(&self, at: usize) -> Result<Value> {
        self.list.get(at).ok_or_else(empty)
    }

    /// Whether `first` belongs above `second`. Afterwards the list has the length that it had.
    #[inline(always)]
    fn outranks(&mut self, first: Value, second: Value) -> Result<bool> {
        let (lhs, rhs) = if IS_MAX { (second, first) } else { (first, second) };
        ops::simple_less(lhs, rhs).map_or_else(|| self.compare_unlocked(lhs, rhs), Ok)
    }

    #[inline(never)]
    fn compare_unlocked(&mut self, lhs: Value, rhs: Value) -> Result<bool> {
        let len = self.list.len();
        self.guard = None;
        let is_less = ops::less(self.t, lhs, rhs)?;
        match self.items().len() {
            same if same == len => Ok(is_less),
            0 => Err(empty()),
            _ => raise!(RuntimeError, "list changed size during iteration"),
        }
    }

    /// Moves the item at `top` to its place. It mostly belongs low, so going down to a leaf and back compares least.
    fn sink(&mut self, top: usize) -> Result<()> {
        let (item, len, mut at) = (self.get(top)?, self.list.len(), top);
        while at * 2 + 2 < len {
            at = at * 2 + 2 - usize::from(self.outranks(self.get(at * 2 + 1)?, self.get(at * 2 + 2)?)?);
        }
        if at * 2 + 2 == len {
            at = len - 1;
        }
        while at > top && self.outranks(item, self.get(at)?)? {
            at = parent(at);
        }
        let items = self.items();
        let mut carried = items[top];
        while at > top {
            (carried, at) = (items.replace(at, carried), parent(at));
        }
        Ok(items.set(top, carried))
    }

    #[inline(always)]
    fn push(&mut self, item: Value) -> Result<()> {
        let mut at = self.list.len();
        let mut place = at;
        self.items().push(item);
        while place > 0 && self.outranks(item, self.get(parent(place))?)? {
            place = parent(place);
        }
        let items = self.items();
        let item = items[at];
        while at > place {
            items.set(at, items[parent(at)]);
            at = parent(at);
        }
        Ok(items.set(place, item))
    }

    #[inline(always)]
    fn pop(&mut self) -> Result<Value> {
        let last = self.items().pop().ok_or_else(empty)?;
        if self.list.is_empty() { Ok(last) } else { self.replace(last) }
    }

    #[inline(always)]
    fn replace(&mut self, item: Value) -> Result<Value> {
        let top = self.get(0)?;
        self.items().set(0, item);
        self.sink(0).map(|()| top)
    }

    fn push_pop(&mut self, item: Value) -> Result<Value> {
        match self.list.get(0) {
            Some(top) if self.outranks(top, item)? => self.replace(item),
            _ => Ok(item),
        }
    }

    fn arrange(&mut self) -> Result<()> {
        (0..self.list.len() / 2).rev().try_for_each(|top| self.sink(top))
    }
}

#[inline(always)]
fn parent(at: usize) -> usize {
    (at - 1) / 2
}

#[cold]
fn empty() -> Error {
    error!(IndexError, "index out of range")
}
