//! Sleeping until another thread acts: a queue of sleepers, and a lock built on it. Any sleep can be interrupted.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Threads;
use crate::ops::native::prelude::*;
use crate::sync::{Acquire, AtomicU32, AtomicUsize, Backoff, Mutex, Relaxed, Release};

/// How long a call may wait.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    None,
    For(Duration),
    Endless,
}

impl Patience {
    /// The longest timeout, in seconds.
    pub const MAX_SECONDS: f64 = (i64::MAX / 1_000_000_000) as f64;

    /// `None` if `seconds` is negative.
    pub fn of_seconds(seconds: f64) -> Result<Option<Patience>> {
        if seconds.is_nan() {
            raise!(ValueError, "Invalid value NaN (not a number)");
        }
        if seconds.abs() > Patience::MAX_SECONDS {
            raise!(OverflowError, "timestamp out of range for platform time_t");
        }
        Ok(Duration::try_from_secs_f64(seconds)
            .ok()
            .map(|time| if time.is_zero() { Patience::None } else { Patience::For(time) }))
    }

    fn deadline(self) -> Option<Instant> {
        match self {
            Patience::None => Some(Instant::now()),
            Patience::For(time) => Instant::now().checked_add(time),
            Patience::Endless => None,
        }
    }
}

/// Tries for a few microseconds, within which a thread on another core often delivers.
fn spin(mut is_ready: impl FnMut() -> bool) -> bool {
    let backoff = Backoff::new();
    while !backoff.is_completed() {
        backoff.snooze();
        if is_ready() {
            return true;
        }
    }
    false
}

struct Sleeper {
    ticket: u64,
    thread: std::thread::Thread,
    /// It has the lock that it waited for.
    is_served: bool,
}

#[derive(Default)]
struct Line {
    /// In the order of their tickets.
    sleepers: VecDeque<Sleeper>,
    tickets_issued: u64,
    last_served: Option<Instant>,
}

impl Line {
    fn position(&self, ticket: u64) -> usize {
        self.sleepers.partition_point(|sleeper| sleeper.ticket < ticket)
    }
}

traced! {
    /// The threads that wait for one thing, oldest first. Only the first is woken, and it wakes the next as it leaves.
    #[derive(Default)]
    pub struct Sleepers {
        line: Mutex<Line>,
        count: AtomicUsize,
    }
}

impl Sleepers {
    fn join(&self) -> u64 {
        let mut line = self.line.lock();
        line.tickets_issued += 1;
        let ticket = line.tickets_issued;
        line.sleepers.push_back(Sleeper { ticket, thread: std::thread::current(), is_served: false });
        self.count.store(line.sleepers.len(), Relaxed);
        ticket
    }

    /// Tells whether the sleeper had been served.
    fn leave(&self, ticket: u64) -> bool {
        let mut line = self.line.lock();
        let position = line.position(ticket);
        self.count.store(line.sleepers.len() - 1, Relaxed);
        line.sleepers.remove(position).is_some_and(|sleeper| sleeper.is_served)
    }

    /// Reliable under a lock that sleepers take to see whether they are ready.
    pub fn is_empty(&self) -> bool {
        self.count.load(Relaxed) == 0
    }

    pub fn wake_first(&self) {
        let first =
            self.line.lock().sleepers.iter().find(|sleeper| !sleeper.is_served).map(|first| first.thread.clone());
        first.inspect(|thread| thread.unpark());
    }

    /// Waits until `take` succeeds, and tells whether it did in time. `is_available` says cheaply whether it may.
    pub fn wait(
        &self,
        t: &Thread,
        patience: Patience,
        is_available: impl Fn() -> bool,
        mut take: impl FnMut() -> bool,
    ) -> Result<bool> {
        if patience == Patience::None {
            return Ok(false);
        }
        if spin(|| is_available() && take()) {
            return Ok(true);
        }
        let ticket = self.join();
        let outcome = t.wait(patience.deadline(), take);
        self.leave(ticket);
        if is_available() {
            self.wake_first();
        }
        outcome
    }
}

const FREE: u32 = 0;
const HELD: u32 = 1;
/// Held, and its release must wake a sleeper.
const CONTENDED: u32 = 2;

/// A running thread may take the lock ahead of the sleepers, which saves a switch of threads for each use. This often,
/// the first sleeper is handed it instead, so that none starves.
const FAIRNESS_PERIOD: Duration = Duration::from_millis(1);

traced! {
    /// A lock that may be held across Python code, and released by any thread.
    #[derive(Default)]
    pub struct SleepLock {
        state: AtomicU32,
        sleepers: Sleepers,
    }
}

impl SleepLock {
    pub fn is_held(&self) -> bool {
        self.state.load(Acquire) != FREE
    }

    #[inline(always)]
    fn try_take(&self, state: u32) -> bool {
        self.state.compare_exchange(FREE, state, Acquire, Relaxed).is_ok()
    }

    /// Tells whether it came in time.
    #[inline(always)]
    pub fn acquire(&self, t: &Thread, patience: Patience) -> Result<bool> {
        if self.try_take(HELD) { Ok(true) } else { self.wait(t, patience) }
    }

    #[cold]
    fn wait(&self, t: &Thread, patience: Patience) -> Result<bool> {
        if patience == Patience::None {
            return Ok(false);
        }
        if spin(|| !self.is_held() && self.try_take(HELD)) {
            return Ok(true);
        }
        let threads = Threads::of(t);
        threads.halt_if_closed();
        if patience == Patience::Endless && threads.is_closed() {
            // Its holder may have been halted.
            raise!(PythonFinalizationError, "cannot acquire lock at interpreter shutdown");
        }
        let ticket = self.sleepers.join();
        let outcome = t.wait(patience.deadline(), || {
            let mut line = self.sleepers.line.lock();
            let position = line.position(ticket);
            let me = &mut line.sleepers[position];
            me.is_served = me.is_served || self.state.swap(CONTENDED, Acquire) == FREE;
            me.is_served
        });
        let is_served = self.sleepers.leave(ticket);
        match outcome {
            Ok(_) if is_served => return Ok(true),
            Err(_) if is_served => _ = self.release(),
            // The last release may have woken only this thread.
            _ => self.sleepers.wake_first(),
        }
        outcome
    }

    /// Tells whether it was held.
    #[inline(always)]
    pub fn release(&self) -> bool {
        let before = self.state.swap(FREE, Release);
        if before == CONTENDED {
            self.pass_on();
        }
        before != FREE
    }

    #[cold]
    fn pass_on(&self) {
        let mut guard = self.sleepers.line.lock();
        let line = &mut *guard;
        let Some(first) = line.sleepers.iter_mut().find(|sleeper| !sleeper.is_served) else { return };
        let now = Instant::now();
        if line.last_served.is_none_or(|last| now - last >= FAIRNESS_PERIOD) && self.try_take(CONTENDED) {
            (first.is_served, line.last_served) = (true, Some(now));
        }
        let thread = first.thread.clone();
        drop(guard);
        thread.unpark();
    }
}
