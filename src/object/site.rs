//! The inline cache of one attribute or global access, which all threads share. `interp::attr` gives it meaning.

use super::Name;
use crate::protocol::seqlock::Entry;
use crate::sync::{AtomicBool, AtomicU8, AtomicU32, OnceLock, Relaxed};

/// Generic runs before a site specializes.
const WARM_UP: u8 = 2;
/// The longest wait between attempts is 2 to this power.
const MAX_BACK_OFF: u8 = 7;

/// Why a site last took the generic path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissReason {
    /// It has never missed.
    None,
    /// The receiver had a type that the site had not seen, or its type had changed.
    TypeVersion,
    /// The site has seen more types than it has entries.
    TooManyTypes,
    /// The type was known, but the object lacked the value or kept it elsewhere.
    ObjectState,
    /// A dict had been rebuilt, or had gained a key.
    KeysVersion,
    /// No specialization covers this access.
    Uncacheable,
}

#[repr(C)]
pub struct Site {
    pub first: Entry,
    pub name: Name,
    countdown: AtomicU8,
    back_off: AtomicU8,
    miss: AtomicU8,
    is_megamorphic: AtomicBool,
    first_owner: AtomicU32,
    /// Made when the site sees a second type.
    more: OnceLock<Box<Polymorphic>>,
}

#[derive(Default)]
struct Polymorphic {
    entries: [Entry; 3],
    owners: [AtomicU32; 3],
}

impl Site {
    pub(super) fn new(name: Name) -> Site {
        let (countdown, back_off, miss) = (AtomicU8::new(WARM_UP), AtomicU8::new(0), AtomicU8::new(0));
        let (first, is_megamorphic, first_owner, more) = Default::default();
        Site { first, name, countdown, back_off, miss, is_megamorphic, first_owner, more }
    }

    #[inline(always)]
    pub fn others(&self) -> &[Entry] {
        self.more.get().map_or(&[], |more| &more.entries)
    }

    /// Whether it has seen more types than it has entries, and so leaves them all to each thread's own cache.
    #[inline(always)]
    pub fn is_megamorphic(&self) -> bool {
        self.is_megamorphic.load(Relaxed)
    }

    /// The entry that is kept for `owner`, and whether it has just been given out. An owner is known only by a
    /// fingerprint of its address: a mistake costs a miss, since the guard decides.
    pub fn entry_of(&self, owner: u64) -> Option<(&Entry, bool)> {
        let fingerprint = (owner >> 3) as u32 | 1;
        let claim = |slot: &AtomicU32| match slot.load(Relaxed) {
            0 => slot
                .compare_exchange(0, fingerprint, Relaxed, Relaxed)
                .map_or_else(|other| (other == fingerprint).then_some(false), |_| Some(true)),
            other => (other == fingerprint).then_some(false),
        };
        let found = claim(&self.first_owner).map(|is_new| (&self.first, is_new)).or_else(|| {
            let more = self.more.get_or_init(Box::default);
            more.entries.iter().zip(&more.owners).find_map(|(entry, slot)| Some((entry, claim(slot)?)))
        });
        if found.is_none() && !self.is_megamorphic() {
            self.is_megamorphic.store(true, Relaxed);
        }
        found
    }

    /// Counts a generic run, and tells whether to try specializing. A site that has backed off all the way counts on the
    /// thread's `tick` instead, so that misses do not write to shared memory for ever.
    #[inline]
    pub fn is_due(&self, tick: impl FnOnce() -> bool) -> bool {
        match self.countdown.load(Relaxed) {
            0 if self.back_off.load(Relaxed) == MAX_BACK_OFF => tick(),
            0 => true,
            left => {
                self.countdown.store(left - 1, Relaxed);
                false
            }
        }
    }

    /// Waits twice as long before the next attempt.
    pub fn back_off(&self) {
        let exponent = self.back_off.load(Relaxed);
        if exponent < MAX_BACK_OFF {
            self.back_off.store(exponent + 1, Relaxed);
            self.countdown.store((1 << exponent) - 1, Relaxed);
        }
    }

    pub fn miss_reason(&self) -> MissReason {
        use MissReason::*;
        [None, TypeVersion, TooManyTypes, ObjectState, KeysVersion, Uncacheable][usize::from(self.miss.load(Relaxed))]
    }

    pub fn record_miss(&self, reason: MissReason) {
        if self.miss_reason() != reason {
            self.miss.store(reason as u8, Relaxed);
        }
    }
}
