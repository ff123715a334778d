//! `_multiprocessing`: the locks and semaphores that processes share.

use std::time::{Duration, Instant};

use super::host::Capability;
use super::path::FsPath;
use super::system;
use crate::heap::Marker;
use crate::ops::native::prelude::*;
use crate::os::semaphore::Semaphore;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_multiprocessing",
    doc: "The locks and semaphores of the multiprocessing package.",
    members: &[FUNCTIONS],
    classes: &[&SEM_LOCK],
    init: None,
};

/// The `kind` of a lock that its holder may take again.
const RECURSIVE: i32 = 0;
/// How often a waiting thread looks for an interrupt.
const PATIENCE: Duration = Duration::from_millis(50);

impl Trace for Semaphore {
    fn trace(&self, _: &mut Marker) {}
}

traced! {
    struct SemLock {
        semaphore: Semaphore,
        kind: i32,
        limit: i32,
        /// Absent if it was unlinked at once.
        name: Option<Value>,
        /// How often this process has taken it, less how often it has given it back.
        count: Scalar<i64>,
        last_taker: Scalar<i64>,
    }
}

class! {
    /// A named semaphore, which may also serve as a lock.
    static SEM_LOCK = "_multiprocessing.SemLock" for SemLock, members [METHODS], flags [BASE];
}

functions! { FUNCTIONS:
    /// Remove the name of a semaphore.
    fn sem_unlink(t, name: FsPath, /) -> Result<()> {
        Capability::Processes.require(t)?;
        Ok(Semaphore::unlink(&name.to_c_string())?)
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, kind: i32, value: u32, maxvalue: i32, name: FsPath, unlink: bool) -> Result<Value> {
        let mut lock = SemLock::open(t, kind, Some(value), maxvalue, name)?;
        if unlink {
            Semaphore::unlink(&name.to_c_string())?;
            lock.name = None;
        }
        t.new_as(class, lock).into_value(t)
    }

    /// Open the semaphore that another process made.
    class fn _rebuild(t, class: Gc<Type>, handle: Value, kind: i32, maxvalue: i32, name: FsPath, /) -> Result<Value> {
        t.new_as(class, SemLock::open(t, kind, None, maxvalue, name)?).into_value(t)
    }

    /// Take it, and tell whether that could be done in time.
    fn acquire(t, this: Gc<SemLock>, block: bool = true, timeout: Option<f64> = None) -> Result<bool> {
        this.acquire(t, if block { timeout } else { Some(0.0) })
    }

    /// Give it back.
    fn release(t, this: Gc<SemLock>) -> Result<()> { this.release(t) }
    fn __enter__(t, this: Gc<SemLock>) -> Result<bool> { this.acquire(t, None) }
    fn __exit__(t, this: Gc<SemLock>, *exception) -> Result<()> { this.release(t) }
    fn _count(t, this: Gc<SemLock>) -> i64 { this.count.get() }
    fn _is_mine(t, this: Gc<SemLock>) -> bool { this.is_held_by(t) }
    fn _get_value(t, this: Gc<SemLock>) -> Result<i32> { Ok(this.semaphore.value()?) }
    fn _is_zero(t, this: Gc<SemLock>) -> Result<bool> { Ok(this.semaphore.value()? == 0) }
    fn _after_fork(t, this: Gc<SemLock>) -> () { this.count.set(0) }

    field fn handle(t, this: Gc<SemLock>) -> u64 { this.bits() }
    field fn kind(t, this: Gc<SemLock>) -> i32 { this.kind }
    field fn maxvalue(t, this: Gc<SemLock>) -> i32 { this.limit }
    field fn name(t, this: Gc<SemLock>) -> Option<Value> { this.name }
    const fn SEM_VALUE_MAX(t) -> i32 { i32::MAX }
}

impl SemLock {
    fn open(t: &Thread, kind: i32, value: Option<u32>, limit: i32, name: FsPath) -> Result<SemLock> {
        Capability::Processes.require(t)?;
        let semaphore = Semaphore::open(&name.to_c_string(), value)?;
        Ok(SemLock { semaphore, kind, limit, name: Some(name.object), count: 0.into(), last_taker: 0.into() })
    }

    fn is_held_by(&self, t: &Thread) -> bool {
        self.count.get() > 0 && self.last_taker.get() == t.ident as i64
    }

    fn wait(&self, t: &Thread, seconds: Option<f64>) -> Result<bool> {
        let allowed = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let (allowed, start, semaphore) = (allowed.unwrap_or(Duration::MAX), Instant::now(), &self.semaphore);
        while !system::call(t, || semaphore.take(allowed.saturating_sub(start.elapsed()).min(PATIENCE)))? {
            if start.elapsed() >= allowed {
                return Ok(false);
            }
            t.poll()?;
        }
        Ok(true)
    }
}

impl Gc<SemLock> {
    fn add(self, t: &Thread, change: i64) {
        let _lock = self.lock(t);
        self.count.set(self.count.get() + change);
    }

    fn acquire(self, t: &Thread, seconds: Option<f64>) -> Result<bool> {
        let is_taken = self.kind == RECURSIVE && self.is_held_by(t) || self.wait(t, seconds)?;
        if is_taken {
            self.last_taker.set(t.ident as i64);
            self.add(t, 1);
        }
        Ok(is_taken)
    }

    fn release(self, t: &Thread) -> Result<()> {
        if self.kind == RECURSIVE && !self.is_held_by(t) {
            raise!(AssertionError, "attempt to release recursive lock not owned by thread");
        } else if self.kind != RECURSIVE && self.semaphore.value()? >= self.limit {
            raise!(ValueError, "semaphore or lock released too many times");
        }
        self.add(t, -1);
        if self.kind == RECURSIVE && self.count.get() > 0 { Ok(()) } else { Ok(self.semaphore.give()?) }
    }
}
