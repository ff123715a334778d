//! File descriptors that a Python program names by number.
//!
//! A program that was granted files may name any descriptor of the process, as in CPython. The system checks
//! each number, so a wrong one is an error or the wrong file, and never touches memory.

use std::os::fd::BorrowedFd;

use rustix::io::{Errno, Result};

/// The result of a C call that returns -1 and sets `errno` when it fails.
pub(super) fn checked<T: PartialEq + From<i8>>(returned: T) -> Result<T> {
    if returned == T::from(-1) { Err(errno_of(&std::io::Error::last_os_error())) } else { Ok(returned) }
}

pub fn errno_of(error: &std::io::Error) -> Errno {
    Errno::from_io_error(error).unwrap_or(Errno::INVAL)
}

#[inline]
pub fn borrow<'a>(number: i32) -> BorrowedFd<'a> {
    // No process has this many, so the system answers `EBADF` as it would for the negative number.
    let number = if number < 0 && number != libc::AT_FDCWD { i32::MAX } else { number };
    // SAFETY: it is not -1, and see above.
    unsafe { BorrowedFd::borrow_raw(number) }
}

/// An interrupted `close` has still closed, so it is no failure and must not be tried again.
pub fn close(number: i32) -> Result<()> {
    // SAFETY: see above.
    match checked(unsafe { libc::close(number) }) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(errno) => Err(errno),
    }
}

/// Closes whichever of the descriptors are open, and allocates nothing.
pub fn close_range(numbers: std::ops::Range<i32>) {
    // SAFETY: see above.
    if !numbers.is_empty() && unsafe { libc::syscall(libc::SYS_close_range, numbers.start, numbers.end - 1, 0) } != 0 {
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(1 << 20);
        numbers.take_while(|&number| (number as u64) < limit).for_each(|number| _ = close(number));
    }
}

pub fn duplicate_onto(source: i32, target: i32, is_inherited: bool) -> Result<i32> {
    // SAFETY: see above.
    checked(unsafe {
        if is_inherited { libc::dup2(source, target) } else { libc::dup3(source, target, libc::O_CLOEXEC) }
    })
}

/// Reads at most `limit` bytes onto the end of `bytes`, and returns how many came.
pub fn read_appending(number: i32, bytes: &mut Vec<u8>, limit: usize) -> Result<usize> {
    bytes.try_reserve(limit).map_err(|_| Errno::NOMEM)?;
    let count = rustix::io::read(borrow(number), &mut bytes.spare_capacity_mut()[..limit])?.0.len();
    // SAFETY: the system has just written that many of the spare bytes.
    unsafe { bytes.set_len(bytes.len() + count) };
    Ok(count)
}

/// `fcntl`, for the commands that take an int.
pub fn control(number: i32, command: i32, argument: i32) -> Result<i32> {
    use libc::{F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_GETFL, F_GETPIPE_SZ, F_SETFD, F_SETFL, F_SETPIPE_SZ};
    match command {
        F_DUPFD | F_DUPFD_CLOEXEC | F_GETFD | F_SETFD | F_GETFL | F_SETFL | F_GETPIPE_SZ | F_SETPIPE_SZ => {
            // SAFETY: none of these takes a pointer.
            checked(unsafe { libc::fcntl(number, command, argument) })
        }
        _ => Err(Errno::INVAL),
    }
}
