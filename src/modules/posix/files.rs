//! Making, changing, moving and removing files.

use std::ffi::OsStr;
use std::os::fd::IntoRawFd;

use rustix::fs::{self, Access, AtFlags, FileType, Gid, Mode, OFlags, Timespec, Timestamps, Uid};
use rustix::process;

use super::{Base, CWD, Target, link_flags, on_files, on_path};
use crate::bytecode::BinaryOp;
use crate::modules::host::Capability;
use crate::modules::path::{self, FsPath};
use crate::modules::system::{Fd, Outcome};
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// Open a file, and return a descriptor that child processes do not inherit.
    fn open(t, path: FsPath, flags: i32, mode: u32 = 0o777, *, dir_fd: Base = CWD) -> Result<i32> {
        let flags = OFlags::from_bits_retain(flags as u32) | OFlags::CLOEXEC;
        on_path(t, path, |name| fs::openat(dir_fd.0, name, flags, permissions(mode))).map(IntoRawFd::into_raw_fd)
    }

    /// Tell whether the user may use a file in the ways that `mode` names.
    fn access(
        t, path: FsPath, mode: u32, *, dir_fd: Base = CWD, effective_ids: bool = false, follow_symlinks: bool = true
    ) -> Result<bool> {
        let flags = link_flags(follow_symlinks) | if effective_ids { AtFlags::EACCESS } else { AtFlags::empty() };
        on_path(t, path, |name| Ok(fs::accessat(dir_fd.0, name, Access::from_bits_retain(mode), flags).is_ok()))
    }

    /// Make a directory.
    fn mkdir(t, path: FsPath, mode: u32 = 0o777, *, dir_fd: Base = CWD) -> Result<()> {
        on_path(t, path, |name| fs::mkdirat(dir_fd.0, name, permissions(mode)))
    }

    /// Make a named pipe.
    fn mkfifo(t, path: FsPath, mode: u32 = 0o666, *, dir_fd: Base = CWD) -> Result<()> {
        on_path(t, path, |name| fs::mknodat(dir_fd.0, name, FileType::Fifo, permissions(mode), 0))
    }

    /// Remove an empty directory.
    fn rmdir(t, path: FsPath, *, dir_fd: Base = CWD) -> Result<()> { remove(t, path, dir_fd, AtFlags::REMOVEDIR) }
    /// Remove a file.
    fn unlink(t, path: FsPath, *, dir_fd: Base = CWD) -> Result<()> { remove(t, path, dir_fd, AtFlags::empty()) }
    /// Remove a file.
    fn remove(t, path: FsPath, *, dir_fd: Base = CWD) -> Result<()> { remove(t, path, dir_fd, AtFlags::empty()) }

    /// Give a file or a directory another name.
    fn rename(t, src: FsPath, dst: FsPath, *, src_dir_fd: Base = CWD, dst_dir_fd: Base = CWD) -> Result<()> {
        on_pair(t, src, dst, |from, to| fs::renameat(src_dir_fd.0, from, dst_dir_fd.0, to))
    }

    /// Give a file or a directory another name, in place of whatever has it.
    fn replace(t, src: FsPath, dst: FsPath, *, src_dir_fd: Base = CWD, dst_dir_fd: Base = CWD) -> Result<()> {
        on_pair(t, src, dst, |from, to| fs::renameat(src_dir_fd.0, from, dst_dir_fd.0, to))
    }

    /// Give a file one more name.
    fn link(
        t, src: FsPath, dst: FsPath, *, src_dir_fd: Base = CWD, dst_dir_fd: Base = CWD, follow_symlinks: bool = true
    ) -> Result<()> {
        let flags = if follow_symlinks { AtFlags::SYMLINK_FOLLOW } else { AtFlags::empty() };
        on_pair(t, src, dst, |from, to| fs::linkat(src_dir_fd.0, from, dst_dir_fd.0, to, flags))
    }

    /// Make `dst` a symbolic link to `src`.
    fn symlink(t, src: FsPath, dst: FsPath, target_is_directory: bool = false, *, dir_fd: Base = CWD) -> Result<()> {
        on_pair(t, src, dst, |from, to| fs::symlinkat(from, dir_fd.0, to))
    }

    /// Return the path that a symbolic link holds.
    fn readlink(t, path: FsPath, *, dir_fd: Base = CWD) -> Result<Value> {
        path.answer(t, on_path(t, path, |name| fs::readlinkat(dir_fd.0, name, Vec::new()))?.as_bytes())
    }

    /// Change the permissions of a file.
    fn chmod(t, path: Target, mode: u32, *, dir_fd: Base = CWD, follow_symlinks: bool = true) -> Result<()> {
        if !follow_symlinks && super::status::status(t, path, dir_fd, false)?.st_mode & libc::S_IFMT == libc::S_IFLNK {
            raise!(NotImplementedError, "chmod: follow_symlinks unavailable on this platform");
        }
        let mode = permissions(mode);
        path.call(t, |name| fs::chmodat(dir_fd.0, name, mode, AtFlags::empty()), |fd| fs::fchmod(fd, mode))
    }

    /// Change the permissions of an open file.
    fn fchmod(t, fd: Fd, mode: u32) -> Result<()> { on_files(t, &[], || fs::fchmod(fd, permissions(mode))) }

    /// Change the owner and the group of a file. -1 leaves either as it is.
    fn chown(t, path: Target, uid: Id, gid: Id, *, dir_fd: Base = CWD, follow_symlinks: bool = true) -> Result<()> {
        change_owner(t, path.check("chown", dir_fd, follow_symlinks)?, (uid, gid), dir_fd, follow_symlinks)
    }

    /// As chown, for an open file.
    fn fchown(t, fd: Fd, uid: Id, gid: Id) -> Result<()> { change_owner(t, Target::Open(fd), (uid, gid), CWD, true) }
    /// As chown, for a symbolic link itself.
    fn lchown(t, path: FsPath, uid: Id, gid: Id) -> Result<()> {
        change_owner(t, Target::Path(path), (uid, gid), CWD, false)
    }

    /// Make a file `length` bytes long.
    fn truncate(t, path: Target, length: i64) -> Result<()> {
        let open = |name: &OsStr| fs::open(name, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
        path.call(t, |name| fs::ftruncate(open(name)?, length as u64), |fd| fs::ftruncate(fd, length as u64))
    }

    /// Set when a file was last read and last changed: in seconds, in nanoseconds, or to now.
    fn utime(
        t, path: Target, times: Value = Value::NONE, *, ns: Option<Value> = None, dir_fd: Base = CWD,
        follow_symlinks: bool = true
    ) -> Result<()> {
        let (stamps, flags) = (timestamps(t, times.not_none(), ns)?, link_flags(follow_symlinks));
        let target = path.check("utime", dir_fd, follow_symlinks)?;
        target.call(t, |name| fs::utimensat(dir_fd.0, name, &stamps, flags), |fd| fs::futimens(fd, &stamps))
    }

    /// Return the working directory.
    fn getcwd(t) -> Result<Value> { path::decode(t, &working_directory(t)?) }
    /// Return the working directory, as bytes.
    fn getcwdb(t) -> Result<Vec<u8>> { working_directory(t) }
    /// Change the working directory.
    fn chdir(t, path: Target) -> Result<()> { change_directory(t, path) }
    /// Change the working directory to an open one.
    fn fchdir(t, fd: Value) -> Result<()> { change_directory(t, Target::Open(Fd::of_file(t, fd)?)) }

    /// Set the permissions that new files are denied, and return the old ones.
    fn umask(t, mask: u32, /) -> Result<u32> {
        Capability::Processes.require(t).map(|()| process::umask(permissions(mask)).bits())
    }
}

/// The number of a user or a group. -1 is none.
#[derive(Clone, Copy)]
pub struct Id(pub Option<u32>);

impl FromValue for Id {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Id>> {
        match ops::to_clamped(t, value)? {
            -1 => Ok(Some(Id(None))),
            number @ 0..0xFFFF_FFFF => Ok(Some(Id(Some(number as u32)))),
            _ => raise!(OverflowError, "user or group id is out of range"),
        }
    }
}

fn permissions(mode: u32) -> Mode {
    Mode::from_bits_retain(mode)
}

fn on_pair(t: &Thread, from: FsPath, to: FsPath, call: impl Fn(&OsStr, &OsStr) -> Outcome<()> + Sync) -> Result<()> {
    let names = (from.name, to.name);
    on_files(t, &[from.object, to.object], || call(names.0, names.1))
}

fn remove(t: &Thread, path: FsPath, Base(base): Base, flags: AtFlags) -> Result<()> {
    on_path(t, path, |name| fs::unlinkat(base, name, flags))
}

fn change_owner(t: &Thread, target: Target, (user, group): (Id, Id), Base(base): Base, follows: bool) -> Result<()> {
    let (user, group) = (user.0.map(Uid::from_raw), group.0.map(Gid::from_raw));
    target.call(t, |name| fs::chownat(base, name, user, group, link_flags(follows)), |fd| fs::fchown(fd, user, group))
}

fn working_directory(t: &Thread) -> Result<Vec<u8>> {
    Capability::Files.require(t)?;
    Ok(process::getcwd(Vec::new())?.into_bytes())
}

fn change_directory(t: &Thread, target: Target) -> Result<()> {
    Capability::Processes.require(t)?;
    target.call(t, |name| process::chdir(name), process::fchdir)
}

fn timestamps(t: &Thread, seconds: Option<Value>, nanoseconds: Option<Value>) -> Result<Timestamps> {
    let pair = |given: Value| given.cast::<Tuple>().and_then(|tuple| <[Value; 2]>::try_from(tuple.items()).ok());
    let [read, changed] = match (seconds, nanoseconds) {
        (None, None) => [Ok(Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW }); 2],
        (Some(given), None) => pair(given)
            .ok_or_else(|| error!(TypeError, "utime: 'times' must be either a tuple of two ints or None"))?
            .map(|time| crate::modules::time::timestamp(t, time)),
        (None, Some(given)) => pair(given)
            .ok_or_else(|| error!(TypeError, "utime: 'ns' must be a tuple of two ints"))?
            .map(|time| split_nanoseconds(t, time)),
        _ => raise!(ValueError, "utime: you may specify either 'times' or 'ns' but not both"),
    };
    Ok(Timestamps { last_access: read?, last_modification: changed? })
}

fn split_nanoseconds(t: &Thread, time: Value) -> Result<Timespec> {
    let part = |operator| ops::to_i64(t, ops::binary(t, operator, ops::index(t, time)?, Value::small(1_000_000_000))?);
    Ok(Timespec { tv_sec: part(BinaryOp::FloorDivide)?, tv_nsec: part(BinaryOp::Remainder)? })
}
