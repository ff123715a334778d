//! `_heapq`. An operation holds the list's lock throughout, except while a comparison runs Python code.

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

/// A locked list. A step that may unlock it takes it and gives it back, with the length that it had.
struct Heap<'t, const IS_MAX: bool> {
    t: &'t Thread,
    list: Gc<List>,
    items: ListGuard<'t>,
}

impl<'t, const IS_MAX: bool> Heap<'t, IS_MAX> {
    #[inline(always)]
    fn lock(t: &'t Thread, list: Gc<List>) -> Self {
        Heap { t, list, items: list.write(t) }
    }

    /// Whether `first` belongs above `second`.
    #[inline(always)]
    fn outranks(self, first: Value, second: Value) -> Result<(Self, bool)> {
        let (lhs, rhs) = if IS_MAX { (second, first) } else { (first, second) };
        match ops::simple_less(lhs, rhs) {
            Some(is_less) => Ok((self, is_less)),
            None => self.compare_unlocked(lhs, rhs),
        }
    }

    #[inline(never)]
    fn compare_unlocked(self, lhs: Value, rhs: Value) -> Result<(Self, bool)> {
        let (t, list, len) = (self.t, self.list, self.items.len());
        drop(self);
        let is_less = ops::less(t, lhs, rhs)?;
        let heap = Heap::lock(t, list);
        match heap.items.len() {
            same if same == len => Ok((heap, is_less)),
            0 => Err(empty()),
            _ => raise!(RuntimeError, "list changed size during iteration"),
        }
    }

    #[inline(always)]
    fn swap(&mut self, first: usize, second: usize) {
        let held = self.items[first];
        self.items.set(first, self.items[second]);
        self.items.set(second, held);
    }

    /// Moves the item at `at` up, no higher than `top`.
    #[inline]
    fn rise(mut self, mut at: usize, top: usize) -> Result<Self> {
        while at > top {
            let parent = (at - 1) / 2;
            let rises;
            let (item, above) = (self.items[at], self.items[parent]);
            (self, rises) = self.outranks(item, above)?;
            if !rises {
                break;
            }
            self.swap(at, parent);
            at = parent;
        }
        Ok(self)
    }

    /// Moves the item at `top` to its place. It mostly belongs low, so going down to a leaf and back compares least.
    fn sink(mut self, top: usize) -> Result<Self> {
        let mut at = top;
        while let Some(&left) = self.items.get(at * 2 + 1) {
            let mut goes_left = true;
            if let Some(&right) = self.items.get(at * 2 + 2) {
                (self, goes_left) = self.outranks(left, right)?;
            }
            let child = at * 2 + 2 - usize::from(goes_left);
            self.swap(at, child);
            at = child;
        }
        self.rise(at, top)
    }

    fn push(mut self, item: Value) -> Result<()> {
        let at = self.items.len();
        self.items.push(item);
        self.rise(at, 0).map(drop)
    }

    fn pop(mut self) -> Result<Value> {
        let last = self.items.pop().ok_or_else(empty)?;
        if self.items.is_empty() { Ok(last) } else { self.replace(last) }
    }

    fn replace(mut self, item: Value) -> Result<Value> {
        let top = *self.items.first().ok_or_else(empty)?;
        self.items.set(0, item);
        self.sink(0).map(|_| top)
    }

    fn push_pop(self, item: Value) -> Result<Value> {
        let Some(&top) = self.items.first() else { return Ok(item) };
        let (heap, stays) = self.outranks(top, item)?;
        if stays { heap.replace(item) } else { Ok(item) }
    }

    fn arrange(self) -> Result<()> {
        (0..self.items.len() / 2).rev().try_fold(self, Heap::sink).map(drop)
    }
}

#[cold]
fn empty() -> Error {
    error!(IndexError, "index out of range")
}
