//! The only source of atomics, fences and locks. The model checks compile `protocol` against their own copy of it.

pub use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
pub use std::sync::atomic::{
    AtomicBool, AtomicI32, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, compiler_fence, fence,
};
pub use std::sync::{Arc, OnceLock};

use std::time::{Duration, Instant};

pub use parking_lot::{Condvar, Mutex, MutexGuard, RwLock};

/// Paces a wait for a thread that is certain to finish: spins at first, then yields.
pub use crossbeam::utils::Backoff;

/// Tries `ready` for about as long as a minor collection takes. The clock bounds it, since on a busy machine a single yield
/// can give away a whole time slice.
pub fn spin_briefly(mut ready: impl FnMut() -> bool) -> bool {
    let (backoff, started) = (Backoff::new(), Instant::now());
    while !ready() {
        if started.elapsed() > Duration::from_micros(100) {
            return false;
        }
        backoff.snooze();
    }
    true
}
