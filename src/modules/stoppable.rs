//! Calls that could block for ever, in forms that a time limit or a cancellation can stop.
//!
//! Only a signal breaks a thread out of the system, and a library has none of its own. So a call that can be stopped waits
//! in short slices until the system would not block. Any other call goes straight there.

use std::time::Instant;

use rustix::event::PollFlags;
use rustix::fs::{self, FileType, OFlags};

use super::select;
use super::system::{self, Fd, Outcome};
use crate::ops::native::prelude::*;
use crate::os::process;

/// Whether a stop could come while a call on `fd` blocks. A descriptor that is bad is left for that call to report.
fn needs_care(t: &Thread, fd: Fd) -> Result<bool> {
    let is_stream = || fs::fstat(fd).is_ok_and(|it| FileType::from_raw_mode(it.st_mode) != FileType::RegularFile);
    let blocks = || fs::fcntl_getfl(fd).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK));
    Ok(t.patience()?.is_some() && is_stream() && blocks())
}

/// Precedes a call that takes something from `fd`.
#[inline]
pub fn await_input(t: &Thread, fd: Fd) -> Result<()> {
    if needs_care(t, fd)? {
        select::poll(t, &[(fd, PollFlags::IN)], None)?;
    }
    Ok(())
}

pub fn write(t: &Thread, fd: Fd, bytes: &[u8]) -> Result<Outcome<usize>> {
    if !needs_care(t, fd)? {
        return system::attempt(t, || rustix::io::write(fd, bytes));
    }
    let mut written = 0;
    while written < bytes.len() {
        select::poll(t, &[(fd, PollFlags::OUT)], None)?;
        // A pipe that is ready has room for this much.
        let piece = &bytes[written..bytes.len().min(written + libc::PIPE_BUF)];
        match system::attempt(t, || rustix::io::write(fd, piece))? {
            Ok(count) => written += count,
            Err(_) if written > 0 => break,
            failure => return Ok(failure),
        }
    }
    Ok(Ok(written))
}

/// `waitpid`
pub fn wait_for_child(t: &Thread, target: i32, options: i32) -> Result<(i32, i32)> {
    while let Some(patience) = t.patience()?.filter(|_| options & libc::WNOHANG == 0) {
        match system::call(t, || process::wait(target, options | libc::WNOHANG))? {
            (0, _) => _ = t.wait(Some(Instant::now() + patience), || false)?,
            ended => return Ok(ended),
        }
    }
    system::call(t, || process::wait(target, options))
}
