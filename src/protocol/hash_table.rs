//! A dict's table, read without a lock while another thread changes it.
//!
//! State:     entries in insertion order, an open-addressed index of them, and `used`, the count of entries ever written.
//!            A dict points to its table by a `Word`, and grows by publishing another.
//! Invariant: an entry is never reused, so in one table a position means one key for good. Its value is 0 once deleted.
//! Commit:    an entry exists once `used` covers it. So a key that was absent stays absent while `used` is unchanged, which
//!            is all that a cached builtin needs to know about the globals.
//! Moves:     a key moves to a new entry, at the end or in a gap kept at the start, before its old one is deleted. So a
//!            reader who misses it finds the `extent` changed, and looks again.
//! Writers:   only the holder of the dict's lock.
//! Pair A:    Release store of `used`, Acquire load in `used`: no half-written entry, and no index that lacks it.
//! Pair B:    Release store of a place in the index, Acquire load in `candidates`: a reader who finds that a moved key's
//!            place has been taken over also finds the `extent` changed.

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
    /// The entries before this one have never been written, though `used` covers them.
    gap: AtomicU32,
    /// The first live entry, or `used` if there is none.
    first: AtomicU32,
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

    /// Where the entries that have been written start and end. It only widens.
    #[inline(always)]
    pub fn extent(&self) -> (usize, usize) {
        (self.gap.load(Acquire) as usize, self.used())
    }

    #[inline(always)]
    pub fn first(&self) -> usize {
        self.first.load(Relaxed) as usize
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

    /// The entries that lie outside an earlier `extent`.
    pub fn added_since(self, (start, end): (usize, usize)) -> impl Iterator<Item = &'a Entry> {
        self.entries[self.counts.extent().0..start].iter().chain(&self.written()[end..])
    }

    /// The positions and entries that may hold `hash`.
    #[inline(always)]
    pub fn candidates(self, hash: u64) -> impl Iterator<Item = (usize, &'a Entry)> {
        let (written, mut probe) = (self.written(), Probe::new(hash));
        std::iter::from_fn(move || {
            loop {
                // An empty place ends the chain. One that was filled since `used` was loaded may be in the middle of it.
                let position = (probe.next(self.index).load(Acquire) as usize).checked_sub(1)?; // pair B
                if let Some(entry) = written.get(position) {
                    return Some((position, entry));
                }
            }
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
        self.free_place(hash).store(position as u32 + 1, Release); // pair B
        self.counts.used.store(position + 1, Release); // pair A
        self.counts.live.store(self.counts.live() + 1, Release);
        Some(entry)
    }

    /// Takes over the place of a deleted entry if it meets one, or a key that comes and goes would lengthen its chain.
    #[inline(always)]
    fn free_place(self, hash: u64) -> &'a AtomicU32 {
        let (mut probe, has_deleted) = (Probe::new(hash), self.counts.live() != self.counts.used());
        loop {
            let place = probe.next(self.index);
            let position = (place.load(Relaxed) as usize).checked_sub(1);
            if position.is_none_or(|position| has_deleted && self.entries[position].key.load() == 0) {
                return place;
            }
        }
    }

    /// Fills a new table from one of the same size that has no deleted entries, without probing.
    pub fn copy_from(self, source: HashTable) {
        assert_eq!(self.index.len(), source.index.len());
        self.index.iter().zip(source.index).for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
        for (to, from) in self.entries.iter().zip(source.written()) {
            to.hash.prepare(from.hash.load());
            to.key.prepare(from.key.load());
            to.value.prepare(from.value.load());
        }
        self.count_copied(source.counts.used());
    }

    /// Takes the first `len` entries of a new table to be live.
    pub fn count_copied(self, len: usize) {
        assert!(len <= self.entries.len());
        self.counts.used.store(len, Relaxed);
        self.counts.live.store(len, Relaxed);
    }

    /// Keeps the first `len` entries of a new table for `move_to_start`.
    pub fn leave_gap(self, len: usize) {
        assert!(self.counts.used() == 0 && len <= self.entries.len());
        self.counts.used.store(len, Relaxed);
        self.counts.gap.store(len as u32, Relaxed);
        self.counts.first.store(len as u32, Relaxed);
    }

    /// Returns the item's new entry, unless the table is full.
    #[inline]
    pub fn move_to_end(self, old: &Entry) -> Option<&'a Entry> {
        let position = self.counts.used();
        let new = self.copy_to(position, old)?;
        self.counts.used.store(position + 1, Release); // pair A
        self.erase(old);
        Some(new)
    }

    /// Returns the item's new entry, unless there is no gap left.
    pub fn move_to_start(self, old: &Entry) -> Option<&'a Entry> {
        let position = self.counts.gap.load(Relaxed).checked_sub(1)?;
        let new = self.copy_to(position as usize, old)?;
        self.counts.first.store(position, Relaxed);
        self.counts.gap.store(position, Release);
        self.erase(old);
        Some(new)
    }

    #[inline]
    fn copy_to(self, position: usize, old: &Entry) -> Option<&'a Entry> {
        let new = self.entries.get(position)?;
        new.hash.store(old.hash.load());
        new.value.store(old.value.load());
        new.key.store(old.key.load());
        self.free_place(old.hash.load()).store(position as u32 + 1, Release); // pair B
        Some(new)
    }

    #[inline]
    pub fn delete(self, entry: &Entry) {
        self.erase(entry);
        self.counts.live.store(self.counts.live() - 1, Release);
    }

    #[inline]
    fn erase(self, entry: &Entry) {
        entry.value.store(0);
        entry.key.store(0);
        let rest = &self.written()[self.counts.first()..];
        if rest.first().is_some_and(|first| std::ptr::eq(first, entry)) {
            let deleted = rest.iter().take_while(|entry| entry.key.load() == 0).count();
            self.counts.first.store((self.counts.first() + deleted) as u32, Relaxed);
        }
    }
}
