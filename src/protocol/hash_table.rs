//! A dict's table, read without a lock while another thread changes it.
//!
//! State:     entries in insertion order, an open-addressed index of them, and `used`, the count of entries ever written.
//!            A dict points to its table by a `Word`, and grows by publishing another.
//! Invariant: an entry is never reused, so in one table a position means one key for good. Its value is 0 once deleted.
//! Commit:    an entry exists once `used` covers it. So a key that was absent stays absent while `used` is unchanged, which
//!            is all that a cached builtin needs to know about the globals.
//! Writers:   only the holder of the dict's lock.
//! Pair A:    Release store of `used`, Acquire load in `used`: no half-written entry, and no index that lacks it.

use super::word::Word;
use crate::sync::{Acquire, AtomicU32, AtomicU64, AtomicUsize, Relaxed, Release};

#[repr(C)]
pub struct Entry {
    pub hash: Word,
    pub key: Word,
    pub value: Word,
}

#[repr(C)]
#[derive(Default)]
pub struct Counts {
    used: AtomicUsize,
    live: AtomicUsize,
    /// Names this table in inline caches; 0 until one asks.
    keys_version: AtomicU64,
}

#[derive(Clone, Copy)]
pub struct HashTable<'a> {
    pub counts: &'a Counts,
    /// Each is 0, or a position plus one. Their count is a power of two above that of the entries.
    pub index: &'a [AtomicU32],
    pub entries: &'a [Entry],
}

impl Counts {
    #[inline(always)]
    pub fn used(&self) -> usize {
        self.used.load(Acquire) // pair A
    }

    #[inline(always)]
    pub fn live(&self) -> usize {
        self.live.load(Acquire)
    }

    #[inline(always)]
    pub fn keys_version(&self) -> u64 {
        self.keys_version.load(Relaxed)
    }

    pub fn ensure_keys_version(&self, issue: impl FnOnce() -> u64) -> u64 {
        if self.keys_version() == 0 {
            let _ = self.keys_version.compare_exchange(0, issue(), Relaxed, Relaxed);
        }
        self.keys_version()
    }
}

/// The places in the index where a hash may be.
struct Probe {
    at: usize,
    unmixed: u64,
}

impl Probe {
    #[inline(always)]
    fn new(hash: u64) -> Probe {
        Probe { at: hash as usize, unmixed: hash }
    }

    #[inline(always)]
    fn next<'a>(&mut self, index: &'a [AtomicU32]) -> &'a AtomicU32 {
        // SAFETY: the index is never empty, and masking by its length less one stays inside it.
        let place = unsafe { index.get_unchecked(self.at & (index.len() - 1)) };
        self.unmixed >>= 5;
        self.at = self.at.wrapping_mul(5).wrapping_add(self.unmixed as usize).wrapping_add(1);
        place
    }
}

impl<'a> HashTable<'a> {
    /// The entries written so far, deleted ones included.
    #[inline(always)]
    pub fn written(self) -> &'a [Entry] {
        let used = self.counts.used();
        // SAFETY: `push` counts only entries that the table has.
        unsafe { self.entries.get_unchecked(..used) }
    }

    /// The positions and entries that may hold `hash`.
    #[inline(always)]
    pub fn candidates(self, hash: u64) -> impl Iterator<Item = (usize, &'a Entry)> {
        let (written, mut probe) = (self.written(), Probe::new(hash));
        std::iter::from_fn(move || {
            // A place that is empty, or was when `used` was loaded, ends the chain.
            let position = (probe.next(self.index).load(Relaxed) as usize).wrapping_sub(1);
            Some((position, written.get(position)?))
        })
    }

    /// Appends an entry whose key is absent, unless the table is full.
    #[inline]
    pub fn push(self, hash: u64, key: u64, value: u64) -> Option<&'a Entry> {
        let position = self.counts.used();
        let entry = self.entries.get(position)?;
        entry.hash.prepare(hash);
        entry.key.prepare(key);
        entry.value.prepare(value);
        let mut probe = Probe::new(hash);
        let mut place = probe.next(self.index);
        while place.load(Relaxed) != 0 {
            place = probe.next(self.index);
        }
        place.store(position as u32 + 1, Relaxed);
        self.counts.used.store(position + 1, Release); // pair A
        self.counts.live.store(self.counts.live() + 1, Release);
        Some(entry)
    }

    #[inline]
    pub fn delete(self, entry: &Entry) {
        entry.value.store(0);
        entry.key.store(0);
        self.counts.live.store(self.counts.live() - 1, Release);
    }
}
