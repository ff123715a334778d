//! Entry to a generator, which one thread at a time may run.
//!
//! Pair A: Release store in `leave`, Acquire in `enter`: the next runner sees the frame that the last one saved.

use crate::sync::{Acquire, AtomicU8, Release};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Phase {
    Created,
    Suspended,
    Running,
    Finished,
}

pub struct RunState(AtomicU8);

impl Default for RunState {
    fn default() -> RunState {
        RunState(AtomicU8::new(Phase::Created as u8))
    }
}

impl RunState {
    #[inline]
    pub fn phase(&self) -> Phase {
        match self.0.load(Acquire) & 3 {
            0 => Phase::Created,
            1 => Phase::Suspended,
            2 => Phase::Running,
            _ => Phase::Finished,
        }
    }

    /// Becomes the only runner and returns the phase it found, or fails with `Running` or `Finished`.
    #[inline]
    pub fn enter(&self) -> Result<Phase, Phase> {
        loop {
            let phase = self.phase();
            if matches!(phase, Phase::Running | Phase::Finished) {
                return Err(phase);
            }
            let claim = self.0.compare_exchange(phase as u8, Phase::Running as u8, Acquire, Acquire); // pair A
            if claim.is_ok() {
                return Ok(phase);
            }
        }
    }

    /// As `enter`, for a caller whom no other thread can race: one that the generator's lock is biased to.
    #[inline(always)]
    pub fn enter_alone(&self) -> Result<Phase, Phase> {
        let phase = self.phase();
        if matches!(phase, Phase::Running | Phase::Finished) {
            return Err(phase);
        }
        self.leave(Phase::Running);
        Ok(phase)
    }

    /// The runner saves the frame and runs the write barrier first.
    #[inline(always)]
    pub fn leave(&self, phase: Phase) {
        self.0.store(phase as u8, Release); // pair A
    }
}
