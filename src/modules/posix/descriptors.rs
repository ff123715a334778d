//! Reading, writing and copying file descriptors.

use std::os::fd::IntoRawFd;

use rustix::fs::{self, OFlags};
use rustix::io::{self as raw, FdFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::termios;

use super::on_files;
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::builtins::record::record;
use crate::modules::host::Capability;
use crate::modules::system::{self, Fd, Outcome};
use crate::modules::{io, path, stoppable};
use crate::ops::native::prelude::*;
use crate::os::{descriptor, terminal};

record! {
    /// The size of a terminal, in characters.
    pub static TERMINAL_SIZE = "os.terminal_size" [columns, lines];
}

functions! { pub FUNCTIONS:
    /// Close a descriptor.
    fn close(t, fd: Fd) -> Result<()> { call(t, || descriptor::close(fd.0)) }

    /// Close the descriptors from `fd_low` up to `fd_high`, whether or not they are open.
    fn closerange(t, fd_low: i32, fd_high: i32, /) -> Result<()> {
        call(t, || Ok(descriptor::close_range(fd_low.max(0)..fd_high)))
    }

    /// Read at most `length` bytes.
    fn read(t, fd: Fd, length: i64, /) -> Result<Vec<u8>> { read(t, fd, length) }

    /// Read into a buffer, and return the number of bytes.
    fn readinto(t, fd: Fd, buffer: WritableBuffer, /) -> Result<usize> {
        let bytes = read(t, fd, buffer.len() as i64)?;
        buffer.write(t, 0, &bytes).map(|()| bytes.len())
    }

    /// Read at most `length` bytes from `offset`, and stay in place.
    fn pread(t, fd: Fd, length: i64, offset: i64, /) -> Result<Vec<u8>> {
        let mut bytes = vec![0; checked_length(t, length)?];
        let count = on_files(t, &[], || raw::pread(fd, &mut bytes[..], offset as u64))?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// Write bytes, and return how many were taken.
    fn write(t, fd: Fd, data: BytesLike, /) -> Result<usize> {
        Capability::Files.require(t)?;
        Ok(stoppable::write(t, fd, &data)??)
    }

    /// Write bytes at `offset`, stay in place, and return how many were taken.
    fn pwrite(t, fd: Fd, data: BytesLike, offset: i64, /) -> Result<usize> {
        call(t, || raw::pwrite(fd, &data, offset as u64))
    }

    /// Copy at most `count` bytes from one descriptor to another, inside the system.
    fn sendfile(t, out_fd: Fd, in_fd: Fd, offset: Option<i64>, count: usize) -> Result<usize> {
        on_files(t, &[], || fs::sendfile(out_fd, in_fd, offset.map(|offset| offset as u64).as_mut(), count))
    }

    /// Move to `position` from the start, the current place or the end, and return the new place.
    fn lseek(t, fd: Fd, position: i64, whence: i32, /) -> Result<u64> {
        Capability::Files.require(t).and_then(|()| io::seek(fd, position, whence))
    }

    /// Make an open file `length` bytes long.
    fn ftruncate(t, fd: Fd, length: i64, /) -> Result<()> { on_files(t, &[], || fs::ftruncate(fd, length as u64)) }
    /// Wait until a file is on the disk.
    fn fsync(t, fd: Value) -> Result<()> { Fd::of_file(t, fd).and_then(|fd| on_files(t, &[], || fs::fsync(fd))) }
    /// Wait until the contents of a file are on the disk.
    fn fdatasync(t, fd: Value) -> Result<()> {
        Fd::of_file(t, fd).and_then(|fd| on_files(t, &[], || fs::fdatasync(fd)))
    }
    /// Return another descriptor for the same file.
    fn dup(t, fd: Fd, /) -> Result<i32> { Ok(call(t, || raw::fcntl_dupfd_cloexec(fd, 0))?.into_raw_fd()) }

    /// Make `fd2` a descriptor for the file of `fd`.
    fn dup2(t, fd: Fd, fd2: Fd, inheritable: bool = true) -> Result<i32> {
        call(t, || descriptor::duplicate_onto(fd.0, fd2.0, inheritable))
    }

    /// Return the reading end and the writing end of a new pipe.
    fn pipe(t) -> Result<(i32, i32)> { pipe(t, PipeFlags::CLOEXEC) }
    /// As pipe, with O_NONBLOCK or O_CLOEXEC as the flags say.
    fn pipe2(t, flags: u32, /) -> Result<(i32, i32)> { pipe(t, PipeFlags::from_bits_retain(flags)) }

    /// Tell whether child processes inherit a descriptor.
    fn get_inheritable(t, fd: Fd, /) -> Result<bool> {
        Ok(!call(t, || raw::fcntl_getfd(fd))?.contains(FdFlags::CLOEXEC))
    }
    /// Choose whether child processes inherit a descriptor.
    fn set_inheritable(t, fd: Fd, inheritable: bool, /) -> Result<()> {
        call(t, || raw::fcntl_setfd(fd, if inheritable { FdFlags::empty() } else { FdFlags::CLOEXEC }))
    }

    /// Tell whether reads and writes of a descriptor wait.
    fn get_blocking(t, fd: Fd, /) -> Result<bool> { Ok(!call(t, || fs::fcntl_getfl(fd))?.contains(OFlags::NONBLOCK)) }
    /// Choose whether reads and writes of a descriptor wait.
    fn set_blocking(t, fd: Fd, blocking: bool, /) -> Result<()> { call(t, || raw::ioctl_fionbio(fd, !blocking)) }
    /// Tell whether a descriptor is a terminal.
    fn isatty(t, fd: Fd, /) -> bool { is_terminal(t, fd) }
    /// Return the encoding of a terminal, or None for any other descriptor.
    fn device_encoding(t, fd: Fd) -> Option<&'static str> { is_terminal(t, fd).then_some("utf-8") }

    /// Return the controlling end and the device of a new pseudo-terminal.
    fn openpty(t) -> Result<(i32, i32)> { call(t, terminal::open_pair) }
    /// Return the path of a terminal.
    fn ttyname(t, fd: Fd, /) -> Result<Value> { path::decode(t, call(t, || termios::ttyname(fd, Vec::new()))?.as_bytes()) }

    /// Return the size of a terminal.
    fn get_terminal_size(t, fd: Fd = Fd(1), /) -> Result<Value> {
        let size = call(t, || termios::tcgetwinsize(fd))?;
        Ok(TERMINAL_SIZE.make(t, &[size.ws_col, size.ws_row].map(|count| Value::small(count.into()))))
    }
}

fn call<R>(t: &Thread, call: impl FnMut() -> Outcome<R> + Send) -> Result<R> {
    Capability::Files.require(t)?;
    system::call(t, call)
}

/// A runtime without files sees no terminal.
fn is_terminal(t: &Thread, fd: Fd) -> bool {
    Capability::Files.is_granted(t) && termios::isatty(fd)
}

fn checked_length(t: &Thread, length: i64) -> Result<usize> {
    let length = usize::try_from(length).map_err(|_| raw::Errno::INVAL)?;
    t.reserve(length, 1).map(|()| length)
}

fn read(t: &Thread, Fd(fd): Fd, length: i64) -> Result<Vec<u8>> {
    let (mut bytes, length) = (Vec::new(), checked_length(t, length)?);
    Capability::Files.require(t)?;
    io::settle(t)?;
    stoppable::await_input(t, Fd(fd))?;
    system::call(t, || descriptor::read_appending(fd, &mut bytes, length)).map(|_| bytes)
}

fn pipe(t: &Thread, flags: PipeFlags) -> Result<(i32, i32)> {
    call(t, || pipe_with(flags)).map(|(reader, writer)| (reader.into_raw_fd(), writer.into_raw_fd()))
}
