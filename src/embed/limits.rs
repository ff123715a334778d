//! The limits of a call.

use std::time::Duration;

use super::prelude::*;
use crate::object::{Allowance, Nesting, interrupt_watched};
use crate::sync::{Acquire, AtomicBool, Release};

/// What one call may spend. Make them once and share them: using them writes nothing.
///
/// Python cannot catch a limit. `finally` and `__exit__` get about 2 ms, and the call then returns an error whose
/// [`limit`](Error::limit) says which one it passed. Threads that the call starts inherit what is left.
#[derive(Clone, Debug, Default)]
pub struct Limits(pub(super) Allowance);

impl Limits {
    /// No limits.
    pub const fn new() -> Limits {
        Limits(Allowance {
            microseconds: None,
            inherited_deadline: None,
            bytes: None,
            depth: None,
            cancellations: Vec::new(),
        })
    }

    /// Limits the time on the clock, waits and host functions included. It is checked about every millisecond.
    #[must_use]
    pub fn time(self, time: Duration) -> Limits {
        Limits(Allowance { microseconds: Some(time.as_micros().try_into().unwrap_or(u64::MAX)), ..self.0 })
    }

    /// Limits the bytes allocated, garbage included. A large request is refused before any of it is allocated.
    #[must_use]
    pub fn allocate(self, bytes: usize) -> Limits {
        Limits(Allowance { bytes: Some(bytes as u64), ..self.0 })
    }

    /// Limits how deeply Python calls nest. Python's own recursion limit still applies.
    #[must_use]
    pub fn depth(self, frames: usize) -> Limits {
        Limits(Allowance { depth: Some(frames), ..self.0 })
    }

    /// Lets `cancellation` stop the call. There may be several.
    #[must_use]
    pub fn cancel(mut self, cancellation: &Cancellation) -> Limits {
        self.0.cancellations.push(cancellation.0.clone());
        self
    }

    #[inline(always)]
    pub(super) fn enforce<R>(&self, py: Python, nesting: Nesting, body: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.0.is_cancelled() {
            return Err(Error::stopped(crate::object::Limit::Cancelled));
        }
        py.0.limited(
            &self.0,
            nesting,
            #[inline(always)]
            || {
                // Taken apart at once, since a copy of a whole result that was just written stalls the processor.
                let value = body().map_err(|error| match py.0.exceeded() {
                    Some(limit) if error.limit() != Some(limit) => Error::stopped(limit),
                    _ => error,
                })?;
                py.0.exceeded().map_or(Ok(value), |limit| Err(Error::stopped(limit)))
            },
        )
    }
}

/// Stops calls from another thread. Its clones are the same switch, and it cannot be switched back.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// One that has not been cancelled.
    pub fn new() -> Cancellation {
        Cancellation::default()
    }

    /// Stops the calls whose [`Limits`] have it, now and from now on. It does not wait for them.
    pub fn cancel(&self) {
        self.0.store(true, Release);
        interrupt_watched();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Acquire)
    }
}
