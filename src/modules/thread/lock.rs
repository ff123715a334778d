//! `_thread.lock` and `_thread.RLock`

use super::sleep::{Patience, SleepLock};
use crate::ops::native::prelude::*;
use crate::os::thread::ident;

traced! {
    #[derive(Default)]
    pub struct Lock {
        lock: SleepLock,
    }

    #[derive(Default)]
    pub struct RecursiveLock {
        lock: SleepLock,
        /// An ident, or 0. Only the holder writes it and the count.
        owner: Scalar<usize>,
        count: Scalar<usize>,
    }
}

class! {
    /// A lock that any thread may release.
    pub static LOCK = "_thread.lock" for Lock, members [LOCK_METHODS], flags [WEAK];

    /// A lock that its holder may acquire again, and must release as often.
    pub static RECURSIVE_LOCK = "_thread.RLock" for RecursiveLock, members [RECURSIVE_METHODS], flags [BASE, WEAK];
}

#[inline(always)]
fn patience(blocking: bool, timeout: f64) -> Result<Patience> {
    if timeout == -1.0 {
        return Ok(if blocking { Patience::Endless } else { Patience::None });
    }
    let patience = Patience::of_seconds(timeout)?;
    if !blocking {
        raise!(ValueError, "can't specify a timeout for a non-blocking call");
    }
    patience.ok_or_else(|| error!(ValueError, "timeout value must be a non-negative number"))
}

fn describe(object: Value, lock: &SleepLock, details: &str) -> String {
    let state = if lock.is_held() { "locked" } else { "unlocked" };
    format!("<{state} {} object{details} at {:#x}>", object.type_name(), object.bits())
}

impl Lock {
    #[inline(always)]
    fn acquire(&self, t: &Thread, blocking: bool, timeout: f64) -> Result<bool> {
        self.lock.acquire(t, patience(blocking, timeout)?)
    }

    #[inline(always)]
    fn release(&self) -> Result<()> {
        if self.lock.release() { Ok(()) } else { Err(error!(RuntimeError, "release unlocked lock")) }
    }
}

methods! { LOCK_METHODS:
    fn __new__(t, class: Gc<Type>, /) -> Result<Gc<Lock>> { t.new_as(class, Lock::default()) }

    /// Wait for the lock and take it. Tell whether that came before the timeout.
    fn acquire(t, this: Gc<Lock>, /, blocking: bool = true, timeout: f64 = -1.0) -> Result<bool> {
        Lock::acquire(&this, t, blocking, timeout)
    }

    /// Release the lock, which must be held.
    fn release(t, this: Gc<Lock>) -> Result<()> { this.release() }

    /// Whether the lock is held.
    fn locked(t, this: Gc<Lock>) -> bool { this.lock.is_held() }

    fn acquire_lock(t, this: Gc<Lock>, /, blocking: bool = true, timeout: f64 = -1.0) -> Result<bool> {
        Lock::acquire(&this, t, blocking, timeout)
    }

    fn release_lock(t, this: Gc<Lock>) -> Result<()> { this.release() }
    fn locked_lock(t, this: Gc<Lock>) -> bool { this.lock.is_held() }
    fn __enter__(t, this: Gc<Lock>) -> Result<bool> { this.lock.acquire(t, Patience::Endless) }
    fn __exit__(t, this: Gc<Lock>, *details) -> Result<()> { this.release() }
    fn _at_fork_reinit(t, this: Gc<Lock>) -> () { this.lock.release(); }
    fn __repr__(t, this: Gc<Lock>) -> String { describe(this.into(), &this.lock, "") }
}

impl RecursiveLock {
    #[inline(always)]
    fn is_owned(&self) -> bool {
        self.owner.get() == ident() as usize
    }

    #[inline(always)]
    fn acquire(&self, t: &Thread, patience: Patience) -> Result<bool> {
        if self.is_owned() {
            self.count.set(self.count.get() + 1);
        } else if self.lock.acquire(t, patience)? {
            self.set_holder(1, ident() as usize);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    #[inline(always)]
    fn set_holder(&self, count: usize, owner: usize) {
        self.count.set(count);
        self.owner.set(owner);
    }

    #[inline(always)]
    fn own_count(&self) -> Result<usize> {
        if self.is_owned() {
            Ok(self.count.get())
        } else {
            Err(error!(RuntimeError, "cannot release un-acquired lock"))
        }
    }

    #[inline(always)]
    fn release(&self) -> Result<()> {
        match self.own_count()? {
            ..=1 => self.release_fully(),
            count => self.count.set(count - 1),
        }
        Ok(())
    }

    #[inline(always)]
    fn release_fully(&self) {
        self.set_holder(0, 0);
        self.lock.release();
    }

    /// A `Condition` must have its lock back before it can let an error out, so the first one waits until then.
    fn restore(&self, t: &Thread, state: Gc<Tuple>) -> Result<()> {
        let &[count, owner] = state.items() else { raise!(TypeError, "the state must be a count and an owner") };
        let (count, owner) = (usize::require(t, count)?, usize::require(t, owner)?);
        let interrupted = self.lock.acquire(t, Patience::Endless).map(drop);
        if interrupted.is_err() {
            self.lock.acquire(t, Patience::Endless)?;
        }
        self.set_holder(count, owner);
        interrupted
    }
}

methods! { RECURSIVE_METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<RecursiveLock>> { t.new_as(class, RecursiveLock::default()) }

    /// Wait for the lock, unless this thread has it, and take it. Tell whether that came before the timeout.
    fn acquire(t, this: Gc<RecursiveLock>, /, blocking: bool = true, timeout: f64 = -1.0) -> Result<bool> {
        this.acquire(t, patience(blocking, timeout)?)
    }

    /// Undo one acquire by this thread.
    fn release(t, this: Gc<RecursiveLock>) -> Result<()> { this.release() }

    /// Whether any thread holds the lock.
    fn locked(t, this: Gc<RecursiveLock>) -> bool { this.lock.is_held() }

    fn __enter__(t, this: Gc<RecursiveLock>) -> Result<bool> { this.acquire(t, Patience::Endless) }
    fn __exit__(t, this: Gc<RecursiveLock>, *details) -> Result<()> { this.release() }
    fn _is_owned(t, this: Gc<RecursiveLock>) -> bool { this.is_owned() }
    fn _recursion_count(t, this: Gc<RecursiveLock>) -> usize { if this.is_owned() { this.count.get() } else { 0 } }
    fn _acquire_restore(t, this: Gc<RecursiveLock>, state: Gc<Tuple>, /) -> Result<()> { this.restore(t, state) }
    fn _at_fork_reinit(t, this: Gc<RecursiveLock>) -> () { this.release_fully() }

    fn _release_save(t, this: Gc<RecursiveLock>) -> Result<(usize, u64)> {
        let count = this.own_count()?;
        this.release_fully();
        Ok((count, ident()))
    }

    fn __repr__(t, this: Gc<RecursiveLock>) -> String {
        describe(this.into(), &this.lock, &format!(" owner={} count={}", this.owner.get(), this.count.get()))
    }
}
