//! Named semaphores, which processes share.

use std::ffi::CStr;
use std::time::{Duration, SystemTime};

use rustix::io::{Errno, Result};

use super::descriptor::checked;

/// The address of an open semaphore.
pub struct Semaphore(usize);

impl Semaphore {
    /// Makes a new one if it is given a value, and otherwise opens one that exists.
    pub fn open(name: &CStr, value: Option<u32>) -> Result<Semaphore> {
        let flags = if value.is_some() { libc::O_CREAT | libc::O_EXCL } else { 0 };
        // SAFETY: the name is a C string, and the mode and the value have the types that the call reads.
        let opened = unsafe { libc::sem_open(name.as_ptr(), flags, 0o600 as libc::c_uint, value.unwrap_or(0)) };
        checked(if opened == libc::SEM_FAILED { -1 } else { 0 }).map(|_| Semaphore(opened as usize))
    }

    pub fn unlink(name: &CStr) -> Result<()> {
        // SAFETY: the name is a C string.
        checked(unsafe { libc::sem_unlink(name.as_ptr()) }).map(drop)
    }

    fn raw(&self) -> *mut libc::sem_t {
        self.0 as *mut libc::sem_t
    }

    /// Takes one from the value, and tells whether that could be done in time.
    pub fn take(&self, patience: Duration) -> Result<bool> {
        let end = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + patience;
        let end = libc::timespec { tv_sec: end.as_secs() as _, tv_nsec: end.subsec_nanos().into() };
        // SAFETY: the semaphore is open.
        let returned = unsafe {
            if patience.is_zero() { libc::sem_trywait(self.raw()) } else { libc::sem_timedwait(self.raw(), &end) }
        };
        match checked(returned) {
            Err(Errno::AGAIN | Errno::TIMEDOUT) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    pub fn give(&self) -> Result<()> {
        // SAFETY: the semaphore is open.
        checked(unsafe { libc::sem_post(self.raw()) }).map(drop)
    }

    pub fn value(&self) -> Result<i32> {
        let mut value = 0;
        // SAFETY: the semaphore is open, and the call only fills the number.
        checked(unsafe { libc::sem_getvalue(self.raw(), &mut value) }).map(|_| value)
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { libc::sem_close(self.raw()) };
    }
}
