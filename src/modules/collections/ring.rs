//! The storage of a deque: a ring of cells in a list, whose lock guards the whole deque.
//!
//! `version` is odd during a change. Stores release and loads acquire, so a reader without the lock who finds it even
//! and the same before and after has seen no part of one.

use crate::ops::native::prelude::*;

const MIN_CELLS: usize = 8;

traced! {
    pub struct Deque {
        /// Their count is 0 or a power of two. Those not in use hold `None`.
        cells: Gc<List>,
        head: Scalar<usize>,
        len: Scalar<usize>,
        version: Scalar<usize>,
        /// `usize::MAX` for none.
        pub limit: Scalar<usize>,
    }
}

impl Deque {
    pub fn empty(t: &Thread, limit: usize) -> Deque {
        let (head, len, version) = Default::default();
        Deque { cells: List::new(t), head, len, version, limit: limit.into() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    pub fn capacity(&self) -> usize {
        self.cells.len()
    }

    /// It changes whenever an item comes, goes or moves.
    #[inline]
    pub fn version(&self) -> usize {
        self.version.get()
    }

    #[inline(always)]
    fn cell(&self, position: usize) -> usize {
        (self.head.get() + position) & self.capacity().wrapping_sub(1)
    }

    /// What `look` sees at one instant, and the version then.
    #[inline(always)]
    pub fn read<R>(&self, t: &Thread, look: impl Fn(&Deque) -> R) -> (R, usize) {
        let version = self.version();
        let seen = look(self);
        if version.is_multiple_of(2) && self.version() == version {
            return (seen, version);
        }
        let _locked = self.cells.write(t);
        (look(self), self.version())
    }

    /// Call it inside `read`, or check the version afterwards.
    #[inline(always)]
    pub fn peek(&self, position: usize) -> Option<Value> {
        if position < self.len() { self.cells.get(self.cell(position)) } else { None }
    }

    /// The items at one instant.
    pub fn to_values<'t>(&self, t: &'t Thread) -> Values<'t> {
        self.cells.pick_to_values(t, |capacity| {
            let head = self.head.get();
            (head..head + self.len().min(capacity)).map(move |cell| cell & (capacity - 1))
        })
    }

    /// Locks the deque. May be a safepoint.
    #[inline(always)]
    pub fn write<'a>(&'a self, t: &'a Thread) -> Ring<'a> {
        Ring { cells: self.cells.write(t), deque: self, t }
    }
}

/// A locked deque. Reach no safepoint while it lives.
pub struct Ring<'a> {
    cells: ListGuard<'a>,
    deque: &'a Deque,
    t: &'a Thread,
}

impl Drop for Ring<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.version.set(self.version().next_multiple_of(2));
    }
}

impl std::ops::Deref for Ring<'_> {
    type Target = Deque;

    #[inline(always)]
    fn deref(&self) -> &Deque {
        self.deque
    }
}

impl Ring<'_> {
    #[inline(always)]
    fn begin_change(&self) {
        self.version.set(self.version() | 1);
    }

    fn items(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|position| self.cells[self.cell(position)])
    }

    #[inline]
    pub fn set(&mut self, position: usize, item: Value) {
        let cell = self.cell(position);
        self.cells.set(cell, item);
    }

    /// If the deque is at its limit, an item leaves at the other end.
    #[inline(always)]
    pub fn push(&mut self, end: End, item: Value) {
        self.begin_change();
        let len = self.len();
        if len == self.capacity() {
            self.resize((len * 2).max(MIN_CELLS));
        }
        if end == End::Left {
            self.head.set(self.cell(self.capacity() - 1));
        }
        self.set(if end == End::Left { 0 } else { len }, item);
        self.len.set(len + 1);
        if len >= self.limit.get() {
            self.pop(if end == End::Left { End::Right } else { End::Left });
        }
    }

    /// As `push` for each.
    pub fn extend(&mut self, end: End, items: &[Value]) {
        let items = &items[items.len().saturating_sub(self.limit.get())..];
        if end == End::Left || self.len() > 0 || items.len() <= self.capacity() {
            return items.iter().for_each(|&item| self.push(end, item));
        }
        self.begin_change();
        let padding = items.len().next_power_of_two().max(MIN_CELLS) - items.len();
        self.cells.replace_all(Values::joining(self.t, &[items, &Values::cycling(self.t, &[Value::NONE], padding)]));
        self.head.set(0);
        self.len.set(items.len());
    }

    #[inline(always)]
    pub fn pop(&mut self, end: End) -> Option<Value> {
        let len = self.len().checked_sub(1)?;
        self.begin_change();
        let cell = self.cell(if end == End::Left { 0 } else { len });
        let item = self.cells[cell];
        self.cells.set(cell, Value::NONE);
        if end == End::Left {
            self.head.set(self.cell(1));
        }
        self.len.set(len);
        if self.capacity() / 8 > len + MIN_CELLS {
            self.resize(self.capacity() / 4);
        }
        Some(item)
    }

    #[cold]
    fn resize(&mut self, capacity: usize) {
        let cells = Values::from_exact(self.t, capacity, self.items().chain(std::iter::repeat(Value::NONE)));
        self.cells.replace_all(cells);
        self.head.set(0);
    }

    pub fn clear(&mut self) {
        if self.len() > 0 {
            self.begin_change();
            self.len.set(0);
            self.resize(0);
        }
    }

    /// Moves each item `steps` to the right, going the shorter way round.
    pub fn rotate(&mut self, steps: i64) {
        let len = self.len();
        let steps = steps.checked_rem_euclid(len as i64).unwrap_or(0) as usize;
        let (from, to, count) =
            if steps <= len / 2 { (End::Right, End::Left, steps) } else { (End::Left, End::Right, len - steps) };
        for _ in 0..count {
            self.pop(from).inspect(|&item| self.push(to, item));
        }
    }

    /// The deque must be below its limit.
    pub fn insert(&mut self, position: usize, item: Value) {
        self.rotate(-(position as i64));
        self.push(End::Left, item);
        self.rotate(position as i64);
    }

    pub fn remove(&mut self, position: usize) {
        self.rotate(-(position as i64));
        self.pop(End::Left);
        self.rotate(position as i64);
    }

    pub fn reverse(&mut self) {
        self.begin_change();
        for (low, high) in (0..self.len() / 2).zip((0..self.len()).rev()) {
            let (first, second) = (self.cells[self.cell(low)], self.cells[self.cell(high)]);
            self.set(low, second);
            self.set(high, first);
        }
    }
}
