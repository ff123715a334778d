//! `stat` and its kin.

use rustix::fs::{self, Stat, StatVfs};

use super::{Base, CWD, Target, link_flags, on_files};
use crate::builtins::record::record;
use crate::modules::path::FsPath;
use crate::modules::system::Fd;
use crate::ops::native::prelude::*;

record! {
    /// What the system knows of a file.
    pub static STAT = "os.stat_result" [st_mode, st_ino, st_dev, st_nlink, st_uid, st_gid, st_size], unnamed 3,
        hidden [st_atime, st_mtime, st_ctime, st_atime_ns, st_mtime_ns, st_ctime_ns, st_blksize, st_blocks, st_rdev];
    /// What the system knows of a file system.
    pub static STATVFS = "os.statvfs_result"
        [f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail, f_flag, f_namemax],
        hidden [f_fsid];
}

functions! { pub FUNCTIONS:
    /// Return the status of a file.
    fn stat(t, path: Target, *, dir_fd: Base = CWD, follow_symlinks: bool = true) -> Result<Value> {
        describe(t, &status(t, path.check("stat", dir_fd, follow_symlinks)?, dir_fd, follow_symlinks)?)
    }

    /// Return the status of a file, or of a symbolic link itself.
    fn lstat(t, path: FsPath, *, dir_fd: Base = CWD) -> Result<Value> {
        describe(t, &status(t, Target::Path(path), dir_fd, false)?)
    }

    /// Return the status of an open file.
    fn fstat(t, fd: Fd) -> Result<Value> { describe(t, &on_files(t, &[], || fs::fstat(fd))?) }

    /// Return the status of the file system that holds a file.
    fn statvfs(t, path: Target) -> Result<Value> {
        describe_system(t, &path.call(t, |name| fs::statvfs(name), fs::fstatvfs)?)
    }

    /// Return the status of the file system that holds an open file.
    fn fstatvfs(t, fd: Fd, /) -> Result<Value> { describe_system(t, &on_files(t, &[], || fs::fstatvfs(fd))?) }
    /// Return the major number of a device.
    fn major(t, device: usize, /) -> u32 { fs::major(device as u64) }
    /// Return the minor number of a device.
    fn minor(t, device: usize, /) -> u32 { fs::minor(device as u64) }
    /// Return the device with these numbers.
    fn makedev(t, major: u32, minor: u32, /) -> u64 { fs::makedev(major, minor) }
}

pub(super) fn status(t: &Thread, target: Target, Base(base): Base, follows: bool) -> Result<Stat> {
    target.call(t, |name| fs::statat(base, name, link_flags(follows)), fs::fstat)
}

pub fn describe(t: &Thread, stat: &Stat) -> Result<Value> {
    let int = |number: i128| Value::from_i128(t, number);
    let times: [(i128, i128); 3] = [
        (stat.st_atime.into(), stat.st_atime_nsec.into()),
        (stat.st_mtime.into(), stat.st_mtime_nsec.into()),
        (stat.st_ctime.into(), stat.st_ctime_nsec.into()),
    ];
    let mut fields = Values::with_capacity(t, 19);
    fields.extend_from_slice(&[stat.st_mode.into(), stat.st_ino.into(), stat.st_dev.into()].map(int));
    fields.extend_from_slice(
        &[stat.st_nlink.into(), stat.st_uid.into(), stat.st_gid.into(), stat.st_size.into()].map(int),
    );
    fields.extend_from_slice(&times.map(|(seconds, _)| int(seconds)));
    fields.extend_from_slice(&times.map(|(seconds, nanos)| Value::float(seconds as f64 + nanos as f64 * 1e-9)));
    fields.extend_from_slice(&times.map(|(seconds, nanos)| int(seconds * 1_000_000_000 + nanos)));
    fields.extend_from_slice(&[stat.st_blksize.into(), stat.st_blocks.into(), stat.st_rdev.into()].map(int));
    Ok(STAT.make(t, &fields))
}

fn describe_system(t: &Thread, stat: &StatVfs) -> Result<Value> {
    let StatVfs { f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail, .. } = *stat;
    let (flags, name_limit, id) = (stat.f_flag.bits(), stat.f_namemax, stat.f_fsid);
    let fields = [f_bsize, f_frsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree, f_favail, flags, name_limit, id];
    Ok(STATVFS.make(t, &fields.map(|number| Value::from_i128(t, number.into()))))
}
