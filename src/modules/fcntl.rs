//! `fcntl`: the flags of descriptors, and locks on files. Commands that take a pointer are left out, unless what
//! it points to is known, since a program could aim them at any memory.

use rustix::fs::{self, FlockOperation};
use rustix::io::Errno;

use super::host::Capability;
use super::io;
use super::system::{self, Fd, Outcome, constants};
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::ops::native::prelude::*;
use crate::os::{descriptor, terminal};

pub static MODULE: ModuleDef = ModuleDef {
    name: "fcntl",
    doc: "Controls file descriptors, and locks files.",
    members: &[FUNCTIONS],
    init: Some(|t, module| system::add_constants(t, module, CONSTANTS)),
    ..ModuleDef::EMPTY
};

const CONSTANTS: &[(&str, i64)] = constants! {
    F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETPIPE_SZ F_SETPIPE_SZ FD_CLOEXEC
    LOCK_SH LOCK_EX LOCK_NB LOCK_UN
};

functions! { FUNCTIONS:
    /// Give a descriptor a command that takes and returns an int.
    fn fcntl(t, fd: Value, cmd: i32, arg: i32 = 0, /) -> Result<i32> {
        on_file(t, fd, |fd| descriptor::control(fd.0, cmd, arg))
    }

    /// Make a request of a terminal. A buffer that can be written gets the answer; for any other, a copy is returned.
    fn ioctl(t, fd: Value, request: u32, arg: Value, mutate_flag: bool = true, /) -> Result<Value> {
        ioctl(t, fd, request, arg, mutate_flag)
    }

    /// Lock or unlock an open file.
    fn flock(t, fd: Value, operation: i32, /) -> Result<()> {
        on_file(t, fd, |fd| fs::flock(fd, parse_operation(operation)?))
    }

    /// Lock or unlock a whole file for this process.
    fn lockf(t, fd: Value, cmd: i32, /) -> Result<()> { on_file(t, fd, |fd| fs::fcntl_lock(fd, parse_operation(cmd)?)) }
}

fn on_file<R>(t: &Thread, file: Value, mut call: impl FnMut(Fd) -> Outcome<R> + Send) -> Result<R> {
    Capability::Files.require(t)?;
    let fd = Fd::of_file(t, file)?;
    io::settle(t)?;
    system::call(t, || call(fd))
}

fn ioctl(t: &Thread, file: Value, request: u32, argument: Value, may_change: bool) -> Result<Value> {
    let text = argument.cast::<Str>().map(|text| text.as_bytes());
    let given = text.map_or_else(|| BytesLike::require(t, argument).map(BytesLike::as_slice), Ok)?;
    let mut room = [0; terminal::REQUEST_ROOM];
    room.get_mut(..given.len())
        .ok_or_else(|| error!(ValueError, "ioctl argument 3 is too long"))?
        .copy_from_slice(given);
    let returned = on_file(t, file, |fd| terminal::request(fd.0, request, &mut room))?;
    let answer = &room[..given.len()];
    match WritableBuffer::from_value(t, argument)?.filter(|_| may_change) {
        Some(buffer) => buffer.write(t, 0, answer).map(|()| Value::small(returned.into())),
        None => answer.into_value(t),
    }
}

fn parse_operation(operation: i32) -> Outcome<FlockOperation> {
    Ok(match (operation & !libc::LOCK_NB, operation & libc::LOCK_NB == 0) {
        (libc::LOCK_SH, true) => FlockOperation::LockShared,
        (libc::LOCK_SH, false) => FlockOperation::NonBlockingLockShared,
        (libc::LOCK_EX, true) => FlockOperation::LockExclusive,
        (libc::LOCK_EX, false) => FlockOperation::NonBlockingLockExclusive,
        (libc::LOCK_UN, _) => FlockOperation::Unlock,
        _ => return Err(Errno::INVAL),
    })
}
