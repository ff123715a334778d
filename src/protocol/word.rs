//! One attribute, item, cell or global: the unit of the memory model.
//!
//! Pair A: Release store, Acquire load. Whoever reads a pointer sees the object as its writer left it.

use crate::sync::{AcqRel, Acquire, AtomicU64, Relaxed, Release};

#[repr(transparent)]
pub struct Word(AtomicU64);

impl Word {
    #[inline]
    pub fn new(bits: u64) -> Word {
        Word(AtomicU64::new(bits))
    }

    #[inline(always)]
    pub fn load(&self) -> u64 {
        self.0.load(Acquire) // pair A
    }

    #[inline(always)]
    pub fn store(&self, bits: u64) {
        self.0.store(bits, Release); // pair A
    }

    /// Writes a word that no reader can reach until a later Release store.
    #[inline(always)]
    pub fn prepare(&self, bits: u64) {
        self.0.store(bits, Relaxed);
    }

    #[inline]
    pub fn swap(&self, bits: u64) -> u64 {
        self.0.swap(bits, AcqRel)
    }

    /// Stores `new` if the word is `expected`, else returns what it is.
    #[inline]
    pub fn replace(&self, expected: u64, new: u64) -> Result<(), u64> {
        self.0.compare_exchange(expected, new, AcqRel, Acquire).map(drop) // compare-and-swap
    }

    /// Fills an empty word. Racing callers all get the one winner.
    pub fn fill(&self, bits: u64) -> u64 {
        self.replace(0, bits).err().unwrap_or(bits)
    }
}
