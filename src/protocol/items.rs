//! A list's items, read without a lock while another thread changes them.
//!
//! State:     a block of cells with its own `len`. A list points to its block by a `Word`, and grows by publishing another.
//! Invariant: every cell below any `len` that a reader can have loaded holds a value. Shrinking clears nothing: the
//!            collector traces only up to `len`, and no reader is between its two loads during a collection.
//! Writers:   only the holder of the list's lock.
//! Pair A:    Release store of `len`, Acquire load in `len`: no unwritten cell.

use super::word::Word;
use crate::sync::{Acquire, AtomicUsize, Release};

#[derive(Clone, Copy)]
pub struct Items<'a> {
    pub len: &'a AtomicUsize,
    pub cells: &'a [Word],
}

impl<'a> Items<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len.load(Acquire) // pair A
    }

    /// The cells in use. Each holds a value until the reader's next safepoint.
    #[inline(always)]
    pub fn filled(self) -> &'a [Word] {
        let len = self.len();
        // SAFETY: `set_len` never stores more than the count of cells.
        unsafe { self.cells.get_unchecked(..len) }
    }

    /// Appends `bits` and returns its cell, unless the block is full.
    #[inline(always)]
    pub fn push(self, bits: u64) -> Option<&'a Word> {
        let len = self.len();
        let cell = self.cells.get(len)?;
        cell.store(bits);
        self.set_len(len + 1);
        Some(cell)
    }

    /// Replaces the cells in `range` by `new`, moving those behind it. The block must have room.
    #[inline]
    pub fn splice(self, range: std::ops::Range<usize>, new: impl ExactSizeIterator<Item = u64>) {
        let (len, new_end) = (self.len(), range.start + new.len());
        let moves = self.cells[range.end..len].iter().zip(&self.cells[new_end..new_end + len - range.end]);
        let copy = |(from, to): (&Word, &Word)| to.store(from.load());
        match new_end.cmp(&range.end) {
            std::cmp::Ordering::Less => moves.for_each(copy),
            std::cmp::Ordering::Equal => {}
            std::cmp::Ordering::Greater => moves.rev().for_each(copy),
        }
        for (cell, bits) in self.cells[range.start..].iter().zip(new) {
            cell.store(bits);
        }
        self.set_len(new_end + len - range.end);
    }

    #[inline(always)]
    pub fn set_len(self, len: usize) {
        assert!(len <= self.cells.len());
        self.len.store(len, Release); // pair A
    }
}
