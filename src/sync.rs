//! The only source of atomics, fences and locks. The model checks compile `protocol` against their own copy of it.

pub use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence};
pub use std::sync::{Arc, OnceLock};

pub use parking_lot::{Condvar, Mutex, MutexGuard, RwLock};

/// Paces a wait for a thread that is certain to finish: spins at first, then yields.
pub use crossbeam::utils::Backoff;

/// Tries `ready` for about as long as sleeping and waking would take.
pub fn spin_briefly(mut ready: impl FnMut() -> bool) -> bool {
    let backoff = Backoff::new();
    (0..120).any(|_| {
        ready() || {
            backoff.snooze();
            false
        }
    })
}
