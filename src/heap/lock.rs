//! Locking objects. No lock may be held across a safepoint, and so across Python code.

use super::{Mutator, Raw, mutator::RETIRE};
use crate::protocol::bias::LockWord;

/// Proof that the thread may write an object's locked parts.
#[must_use]
pub struct Locked<'a>(Option<&'a LockWord>);

impl Drop for Locked<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(word) = self.0 {
            word.unlock();
        }
    }
}

impl Mutator {
    /// May be a safepoint, so load the object's state after it.
    #[inline(always)]
    pub fn lock(&self, cell: Raw) -> Locked<'_> {
        self.claim(cell);
        self.lock_claimed(cell)
    }

    /// As `lock`, but never a safepoint: `None` if another thread's bias would have to be revoked.
    #[inline(always)]
    pub fn try_lock(&self, cell: Raw) -> Option<Locked<'_>> {
        self.has_claimed(cell).then(|| self.lock_claimed(cell))
    }

    /// Locks two objects, which may be the same one.
    pub fn lock_both(&self, first: Raw, second: Raw) -> [Locked<'_>; 2] {
        // Claiming one may cost this thread its bias on the other.
        while !(self.has_claimed(first) && self.has_claimed(second)) {
            self.claim(first);
            self.claim(second);
        }
        let (lower, upper) = if first.address() < second.address() { (first, second) } else { (second, first) };
        [self.lock_claimed(lower), if lower == upper { Locked(None) } else { self.lock_claimed(upper) }]
    }

    /// Whether no other thread can lock the object before this one's next safepoint.
    #[inline(always)]
    pub fn owns(&self, cell: Raw) -> bool {
        cell.header().lock.is_biased_to(&self.owner)
    }

    /// Ends any other thread's bias on the object. May be a safepoint.
    #[inline(always)]
    pub fn claim(&self, cell: Raw) {
        if !self.has_claimed(cell) {
            self.revoke_bias(cell);
        }
    }

    #[inline(always)]
    fn has_claimed(&self, cell: Raw) -> bool {
        cell.header().lock.is_claimed_by(&self.owner)
    }

    #[inline(always)]
    fn lock_claimed(&self, cell: Raw) -> Locked<'_> {
        let word = &cell.header().lock;
        Locked(word.lock(&self.owner).then_some(word))
    }

    #[cold]
    #[inline(never)]
    fn revoke_bias(&self, cell: Raw) {
        let heap = self.heap();
        cell.header().lock.claim(&self.owner, &heap.seats, |seat| {
            self.outside(|| heap.world.handshake(RETIRE, |member| member.get().seat == Some(seat)));
        });
    }
}
