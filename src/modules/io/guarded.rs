//! The lock of a stream, which unlike an object's may be held across system calls and Python code.

use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use crate::heap::Marker;
use crate::modules::sys;
use crate::ops::native::prelude::*;
use crate::sync::{AtomicUsize, Mutex, MutexGuard, Relaxed, spin_briefly};

/// How often a waiting thread looks for an interrupt.
const PATIENCE: Duration = Duration::from_millis(50);
/// How long shutting down waits for a stream.
const LAST_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Guarded<T> {
    state: Mutex<T>,
    /// The address of the holding thread, or 0. Only the holder can find itself here, so it needs no ordering.
    holder: AtomicUsize,
}

pub struct Guard<'a, T> {
    state: MutexGuard<'a, T>,
    holder: &'a AtomicUsize,
}

impl<T: Send> Trace for Guarded<T> {
    fn trace(&self, _: &mut Marker) {}
}

impl<T> From<T> for Guarded<T> {
    fn from(state: T) -> Guarded<T> {
        Guarded { state: Mutex::new(state), holder: AtomicUsize::new(0) }
    }
}

fn address_of(t: &Thread) -> usize {
    std::ptr::from_ref(t) as usize
}

impl<T: Send> Guarded<T> {
    /// A safepoint. Fails if a signal handler or a finalizer comes back to a stream that this thread is using.
    #[inline]
    pub fn lock(&self, t: &Thread) -> Result<Guard<'_, T>> {
        let state = match self.state.try_lock() {
            Some(state) => state,
            None => self.wait(t)?,
        };
        self.holder.store(address_of(t), Relaxed);
        Ok(Guard { state, holder: &self.holder })
    }

    /// Runs `body`, which must reach no safepoint, unless the stream is in use.
    #[inline(always)]
    pub fn briefly<R>(&self, body: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        body(&mut *self.state.try_lock()?)
    }

    pub fn is_held(&self) -> bool {
        self.state.is_locked()
    }

    pub fn is_held_by(&self, t: &Thread) -> bool {
        self.holder.load(Relaxed) == address_of(t)
    }

    #[cold]
    fn wait(&self, t: &Thread) -> Result<MutexGuard<'_, T>> {
        if self.is_held_by(t) {
            raise!(RuntimeError, "reentrant call inside a stream");
        }
        let start = Instant::now();
        loop {
            let taken = t.outside(|| {
                spin_briefly(|| !self.state.is_locked());
                self.state.try_lock_for(PATIENCE)
            });
            match taken {
                Some(state) => return Ok(state),
                None if sys::is_finalizing(t) && start.elapsed() > LAST_WAIT => {
                    raise!(PythonFinalizationError, "a daemon thread is still using the stream at shutdown")
                }
                None => t.poll()?,
            }
        }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.holder.store(0, Relaxed);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.state
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.state
    }
}
