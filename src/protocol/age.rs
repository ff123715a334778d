//! The collector's byte in each object, and the decision of the write barrier.
//!
//! State:     an object is young, or has the colour of the collection that last marked it. An old one may be remembered.
//! Invariant: when the world stops, every old object that points to a young one is in some thread's remembered set.
//! Races:     the byte is written with plain stores. Two writers may both remember an object, which costs a second scan;
//!            one may skip it because the other has set the flag, and that one pushes it before its next safepoint. Two
//!            markers may both trace an object. Stopping the world orders all of it, so nothing here needs an ordering.

use crate::sync::{AtomicU8, Relaxed};

const YOUNG: u8 = 0;
const COLOUR: u8 = 3;
const REMEMBERED: u8 = 4;

/// Flipped by each full collection, which thereby unmarks everything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Colour(u8);

impl Colour {
    pub const FIRST: Colour = Colour(1);

    pub fn flipped(self) -> Colour {
        Colour(self.0 ^ COLOUR)
    }
}

#[repr(transparent)]
pub struct Age(AtomicU8);

impl Age {
    #[inline(always)]
    pub fn young() -> Age {
        Age(AtomicU8::new(YOUNG))
    }

    #[inline(always)]
    pub fn is_young(&self) -> bool {
        self.0.load(Relaxed) == YOUNG
    }

    /// Whether the object is old and not yet remembered.
    #[inline(always)]
    pub fn is_clean(&self) -> bool {
        self.0.load(Relaxed).wrapping_sub(1) < COLOUR
    }

    /// Runs `push` unless the object is young or some thread has remembered it.
    #[inline]
    pub fn remember(&self, push: impl FnOnce()) {
        if self.is_clean() {
            self.0.store(self.0.load(Relaxed) | REMEMBERED, Relaxed);
            push();
        }
    }

    #[inline(always)]
    pub fn is_marked(&self, colour: Colour) -> bool {
        self.0.load(Relaxed) & COLOUR == colour.0
    }

    /// Makes the object old and clean.
    #[inline(always)]
    pub fn mark(&self, colour: Colour) {
        self.0.store(colour.0, Relaxed);
    }
}
