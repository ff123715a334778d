//! The inline cache of one attribute or global access, which all threads share. `interp::attr` gives it meaning.

use super::Name;
use crate::protocol::seqlock::Entry;
use crate::sync::{AtomicU8, OnceLock, Relaxed};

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

#[repr(C, align(64))]
pub struct Site {
    pub first: Entry,
    pub name: Name,
    countdown: AtomicU8,
    back_off: AtomicU8,
    miss: AtomicU8,
    /// Made when the site sees a second type.
    more: OnceLock<Box<Polymorphic>>,
}

#[derive(Default)]
pub struct Polymorphic {
    pub entries: [Entry; 3],
}

impl Site {
    pub(super) fn new(name: Name) -> Site {
        let (countdown, back_off, miss) = (AtomicU8::new(WARM_UP), AtomicU8::new(0), AtomicU8::new(0));
        Site { first: Entry::default(), name, countdown, back_off, miss, more: OnceLock::new() }
    }

    #[inline(always)]
    pub fn others(&self) -> &[Entry] {
        self.more.get().map_or(&[], |more| &more.entries)
    }

    pub fn make_polymorphic(&self) -> &[Entry] {
        &self.more.get_or_init(Box::default).entries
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
