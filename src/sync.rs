//! The only source of atomics, fences and locks. The model checks compile `protocol` against their own copy of it.

pub use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
pub use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence};
pub use std::sync::{Arc, OnceLock};

use std::time::{Duration, Instant};

use rustix::thread::{MembarrierCommand, membarrier};

pub use parking_lot::{Condvar, Mutex, MutexGuard, RwLock};

/// Paces a wait for a thread that is certain to finish: spins at first, then yields.
pub use crossbeam::utils::Backoff;

/// Whether `heavy_fence` has the kernel put a fence in every thread, so that `light_fence` need not be one.
static ARE_FENCES_LOPSIDED: AtomicBool = AtomicBool::new(false);

/// As a `SeqCst` fence, but only towards a `heavy_fence`.
#[inline(always)]
pub fn light_fence() {
    std::sync::atomic::compiler_fence(SeqCst);
    if !ARE_FENCES_LOPSIDED.load(SeqCst) {
        std::hint::cold_path();
        fence(SeqCst);
    }
}

pub fn heavy_fence() {
    fence(SeqCst);
    if ARE_FENCES_LOPSIDED.load(SeqCst) {
        membarrier(MembarrierCommand::PrivateExpedited).expect("the process is registered for it");
    }
}

/// Soon makes light fences free, at some microseconds for each heavy one, if the kernel allows it.
pub fn favour_light_fences() {
    static ASKED: std::sync::Once = std::sync::Once::new();
    let register =
        || ARE_FENCES_LOPSIDED.store(membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok(), SeqCst);
    // In a process that has threads, registering takes many milliseconds.
    ASKED.call_once(|| drop(std::thread::Builder::new().spawn(register)));
}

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
