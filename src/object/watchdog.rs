//! The one thread of the process that watches deadlines, so that a call need not read the clock.
//!
//! State:     each thread has a word: 0, a deadline, or a length of time that the watchdog turns into a deadline when it
//!            first sees it. So a limit is never early, and is late by at most two ticks.
//! Pair A:    a thread stores its word and then loads `IS_AWAKE`. The watchdog clears `IS_AWAKE` and then reads every word.
//!            With a fence between on each side, one sees the other, so it never sleeps through a deadline.

use std::cell::Cell;
use std::ptr::NonNull;
use std::time::{Duration, Instant};

use super::Thread;
use crate::sync::{AtomicBool, AtomicU64, Mutex, OnceLock, Relaxed, heavy_fence, light_fence};

const TICK: Duration = Duration::from_millis(1);
/// It sleeps after so many ticks that found nothing armed.
const IDLE_TICKS: u32 = 100;
/// Marks a length of time. Between the two is a serial number, which tells one call from the next.
const UNSTAMPED: u64 = 1 << 63;
const LENGTH_BITS: u32 = 40;
/// In microseconds: about twelve days.
pub(super) const MAX_LENGTH: u64 = (1 << LENGTH_BITS) - 1;
pub(super) const NEVER: u64 = UNSTAMPED - 1;

struct Watched(NonNull<Thread>);

// SAFETY: other threads use only its word, its status and its system thread.
unsafe impl Send for Watched {}

impl Watched {
    fn get(&self) -> &Thread {
        // SAFETY: a thread takes itself off the list before it is dropped.
        unsafe { self.0.as_ref() }
    }
}

static WATCHED: Mutex<Vec<Watched>> = Mutex::new(Vec::new());
static IS_AWAKE: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub(super) struct Timer {
    word: AtomicU64,
    serial: Cell<u16>,
    is_watched: Cell<bool>,
}

/// Microseconds since the first use, and never 0.
pub(super) fn now() -> u64 {
    static EPOCH: OnceLock<Instant> = OnceLock::new();
    EPOCH.get_or_init(Instant::now).elapsed().as_micros() as u64 + 1
}

impl Timer {
    /// The deadline, or 0 if there is none or it has been announced.
    pub fn deadline(&self) -> u64 {
        let stamp = |word| (word & UNSTAMPED != 0).then(|| now() + (word & MAX_LENGTH));
        let _ = self.word.try_update(Relaxed, Relaxed, stamp);
        self.word.load(Relaxed)
    }
}

impl Thread {
    /// Has `interrupt_watched` reach this thread.
    #[inline]
    pub(super) fn be_watched(&self) {
        #[cold]
        fn enlist(t: &Thread) {
            t.timer.is_watched.set(true);
            WATCHED.lock().push(Watched(t.into()));
        }
        if !self.timer.is_watched.get() {
            enlist(self);
        }
    }

    pub(super) fn stop_being_watched(&self) {
        if self.timer.is_watched.get() {
            WATCHED.lock().retain(|watched| watched.0 != self.into());
        }
    }

    #[inline]
    pub(super) fn interrupt_after(&self, microseconds: u64) {
        self.timer.serial.update(|serial| serial.wrapping_add(1));
        self.arm(UNSTAMPED | u64::from(self.timer.serial.get()) << LENGTH_BITS | microseconds);
    }

    #[inline]
    pub(super) fn interrupt_at(&self, deadline: u64) {
        if deadline == NEVER { self.timer.word.store(0, Relaxed) } else { self.arm(deadline) }
    }

    #[inline]
    fn arm(&self, word: u64) {
        self.be_watched();
        self.timer.word.store(word, Relaxed);
        light_fence(); // pair A
        if !IS_AWAKE.load(Relaxed) {
            wake();
        }
    }
}

/// Has every thread that was ever limited look at its limits.
pub fn interrupt_watched() {
    WATCHED.lock().iter().for_each(|watched| watched.get().post_interrupt());
}

#[cold]
fn wake() {
    static WATCHDOG: OnceLock<std::thread::Thread> = OnceLock::new();
    let start = || std::thread::Builder::new().name("ophion-watchdog".into()).spawn(watch);
    WATCHDOG.get_or_init(|| start().expect("time limits need a thread").thread().clone()).unpark();
}

fn watch() {
    loop {
        IS_AWAKE.store(true, Relaxed);
        let mut idle = 0;
        while idle < IDLE_TICKS {
            idle = if tick() { 0 } else { idle + 1 };
            std::thread::sleep(TICK);
        }
        IS_AWAKE.store(false, Relaxed);
        heavy_fence(); // pair A
        if !tick() {
            std::thread::park();
        }
    }
}

/// Tells whether anything was armed.
fn tick() -> bool {
    let (now, mut is_armed) = (now(), false);
    for t in WATCHED.lock().iter().map(Watched::get) {
        let deadline = t.timer.deadline();
        is_armed |= deadline != 0;
        if (1..=now).contains(&deadline) && t.timer.word.compare_exchange(deadline, 0, Relaxed, Relaxed).is_ok() {
            t.post_interrupt();
        }
    }
    is_armed
}
