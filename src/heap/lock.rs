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
        if self.owns(cell) {
            return Locked(None);
        }
        self.claim(cell);
        self.lock_claimed(cell)
    }

    /// As `lock`, but never a safepoint: `None` if another thread's bias would have to be revoked.
    #[inline(always)]
    pub fn try_lock(&self, cell: Raw) -> Option<Locked<'_>> {
        if self.owns(cell) { Some(Locked(None)) } else { self.has_claimed(cell).then(|| self.lock_claimed(cell)) }
    }

    /// What `look` sees of an object at one instant. It locks only if it meets a writer, and then looks again, so `look`
    /// must load atomically, bear a torn state and reach no safepoint. May be a safepoint, as `lock` is.
    #[inline(always)]
    pub fn read<R>(&self, cell: Raw, look: impl Fn() -> R) -> R {
        self.claim(cell);
        let word = &cell.header().lock;
        let mut version = word.version();
        loop {
            let _locked = version.is_none().then(|| self.lock_claimed(cell));
            let seen = look();
            if version.take().is_none_or(|before| word.version() == Some(before)) {
                return seen;
            }
        }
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
