//! One entry of an inline cache, read without a write while another thread may refill it.
//!
//! State:     a guard word (version, kind, index), a payload, and a sequence that is odd during a write. The sequence has
//!            a word to itself, so it cannot wrap under a reader.
//! Readers:   an entry that needs only its guard is read with one load. Others check the sequence on both sides.
//! Writers:   claim the sequence by compare-and-swap, and give up rather than wait.
//! Pair A:    Release store of the even sequence, Acquire load before a read: the entry is no older than its sequence.
//! Pair B:    Release fence after the claim, Acquire fence after a read: whoever saw part of a write sees the claim.
//! Pair C:    Release store of the guard, Acquire load in `guard`: a reader sees all that the writer knew, such as the key
//!            that the index stands for.

use crate::sync::{Acquire, AtomicU64, Relaxed, Release, fence};

pub const PAYLOAD_WORDS: usize = 3;
pub type Payload = [u64; PAYLOAD_WORDS];

#[repr(C)]
pub struct Entry {
    guard: AtomicU64,
    sequence: AtomicU64,
    payload: [AtomicU64; PAYLOAD_WORDS],
}

impl Default for Entry {
    fn default() -> Entry {
        let zero = |_| AtomicU64::new(0);
        Entry { guard: zero(0), sequence: zero(0), payload: std::array::from_fn(zero) }
    }
}

impl Entry {
    #[inline(always)]
    pub fn guard(&self) -> u64 {
        self.guard.load(Acquire) // pair C
    }

    /// The guard and the first `N` payload words of one and the same write.
    #[inline(always)]
    pub fn read<const N: usize>(&self) -> Option<(u64, [u64; N])> {
        let before = self.sequence.load(Acquire); // pair A
        let guard = self.guard.load(Relaxed);
        let mut payload = [0; N];
        for (bits, word) in payload.iter_mut().zip(&self.payload) {
            *bits = word.load(Relaxed);
        }
        fence(Acquire); // pair B
        let after = self.sequence.load(Relaxed);
        (before & !1 == after).then_some((guard, payload))
    }

    /// Replaces the entry, unless another writer is at it.
    pub fn write(&self, guard: u64, payload: Payload) {
        let idle = self.sequence.load(Relaxed) & !1;
        let claim = self.sequence.compare_exchange(idle, idle + 1, Acquire, Relaxed); // claim
        if claim.is_err() {
            return;
        }
        fence(Release); // pair B
        for (word, bits) in self.payload.iter().zip(payload) {
            word.store(bits, Relaxed);
        }
        self.guard.store(guard, Release); // pair C
        self.sequence.store(idle + 2, Release); // pair A
    }
}
