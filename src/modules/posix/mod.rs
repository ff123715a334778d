//! `posix`: the system calls behind `os`. There is no `fork`, which would copy the heap without its threads.

mod descriptors;
mod directory;
pub mod environment;
pub mod files;
pub mod process;
mod spelling;
mod status;

use std::ffi::OsStr;

use super::host::Capability;
use super::path::{self, FsPath};
use super::system::{self, Fd, Outcome, constants};
use super::{io, os_error};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "posix",
    doc: "The system calls behind the os module.",
    members: &[
        FUNCTIONS,
        descriptors::FUNCTIONS,
        directory::FUNCTIONS,
        environment::FUNCTIONS,
        files::FUNCTIONS,
        process::FUNCTIONS,
        spelling::FUNCTIONS,
        status::FUNCTIONS,
    ],
    classes: &[
        &descriptors::TERMINAL_SIZE.class,
        &directory::ENTRY,
        &process::TIMES.class,
        &process::UNAME.class,
        &status::STAT.class,
        &status::STATVFS.class,
    ],
    init: Some(|t, module| system::add_constants(t, module, &[CONSTANTS, EXIT_CODES].concat())),
};

const CONSTANTS: &[(&str, i64)] = constants! {
    F_OK R_OK W_OK X_OK SEEK_DATA SEEK_HOLE ST_RDONLY ST_NOSUID PRIO_PROCESS PRIO_PGRP PRIO_USER
    O_RDONLY O_WRONLY O_RDWR O_ACCMODE O_APPEND O_ASYNC O_CLOEXEC O_CREAT O_DIRECT O_DIRECTORY O_DSYNC O_EXCL O_NDELAY
    O_NOATIME O_NOCTTY O_NOFOLLOW O_NONBLOCK O_PATH O_RSYNC O_SYNC O_TMPFILE O_TRUNC WCONTINUED WNOHANG WUNTRACED
    SCHED_OTHER SCHED_BATCH SCHED_IDLE SCHED_FIFO SCHED_RR SCHED_DEADLINE
};

#[rustfmt::skip]
const EXIT_CODES: &[(&str, i64)] = &[
    ("EX_OK", 0), ("EX_USAGE", 64), ("EX_DATAERR", 65), ("EX_NOINPUT", 66), ("EX_NOUSER", 67), ("EX_NOHOST", 68),
    ("EX_UNAVAILABLE", 69), ("EX_SOFTWARE", 70), ("EX_OSERR", 71), ("EX_OSFILE", 72), ("EX_CANTCREAT", 73),
    ("EX_IOERR", 74), ("EX_TEMPFAIL", 75), ("EX_PROTOCOL", 76), ("EX_NOPERM", 77), ("EX_CONFIG", 78),
];

/// From which `os` learns what takes a descriptor, a `dir_fd` or `follow_symlinks`.
const FEATURES: &str = "FACCESSAT FCHDIR FCHMOD FCHMODAT FCHOWN FCHOWNAT FDOPENDIR FSTATAT FSTATVFS FTRUNCATE FUTIMENS \
    LCHOWN LINKAT LSTAT MKDIRAT MKFIFOAT OPENAT READLINKAT RENAMEAT SYMLINKAT UNLINKAT UTIMENSAT";

functions! { FUNCTIONS:
    const fn error(t) -> Gc<Type> { exceptions::OSError.get(t) }
    const fn _have_functions(t) -> Gc<List> {
        Values::collect(t, FEATURES.split(' ').map(|name| Str::new(t, &format!("HAVE_{name}")).into())).into_list()
    }

    /// Return the str or bytes that a path stands for.
    fn fspath(t, path: Value) -> Result<Value> { path::fspath(t, path) }
    /// Return the message for an error number.
    fn strerror(t, code: i32, /) -> String { os_error::describe(code) }
    /// Return the number of processors in the machine.
    fn cpu_count(t) -> Option<usize> { crate::os::process::processor_count() }

    /// Return random bytes that are fit for cryptography.
    fn urandom(t, size: i64, /) -> Result<Vec<u8>> {
        let size = usize::try_from(size).map_err(|_| error!(ValueError, "negative argument not allowed"))?;
        t.reserve(size, 2)?;
        let mut bytes = vec![0; size];
        t.outside(|| getrandom::fill(&mut bytes)).map_err(|error| error!(OSError, "{error}")).map(|()| bytes)
    }
}

/// The directory that a relative path starts from. `None` is the working one.
#[derive(Clone, Copy)]
struct Base(Fd);

const CWD: Base = Base(Fd::CWD);

impl FromValue for Base {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Base>> {
        Ok(Option::<Fd>::from_value(t, value)?.map(|fd| fd.map_or(CWD, Base)))
    }
}

/// A file, by its path or by a descriptor.
#[derive(Clone, Copy)]
enum Target {
    Path(FsPath),
    Open(Fd),
}

impl FromValue for Target {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Target>> {
        Ok(Some(if value.kind() != Kind::Str && ops::has_special(t, value, name!(t, "__index__")) {
            Target::Open(Fd::require(t, value)?)
        } else {
            Target::Path(FsPath::require(t, value)?)
        }))
    }
}

impl Target {
    /// Makes whichever call suits.
    fn call<R>(
        self,
        t: &Thread,
        by_path: impl Fn(&OsStr) -> Outcome<R> + Sync,
        by_descriptor: impl Fn(Fd) -> Outcome<R> + Sync,
    ) -> Result<R> {
        match self {
            Target::Path(path) => on_path(t, path, by_path),
            Target::Open(fd) => on_files(t, &[Value::small(fd.0.into())], || by_descriptor(fd)),
        }
    }

    /// Refuses the options that make sense only for a path.
    fn check(self, function: &str, base: Base, follows: bool) -> Result<Target> {
        match self {
            Target::Open(_) if base.0 != Fd::CWD => raise!(ValueError, "{function}: can't specify both dir_fd and fd"),
            Target::Open(_) if !follows => raise!(ValueError, "{function}: cannot use fd and follow_symlinks together"),
            _ => Ok(self),
        }
    }
}

/// Makes a call that opens, moves or inspects files, which an error names.
fn on_files<R>(t: &Thread, names: &[Value], call: impl FnMut() -> Outcome<R> + Send) -> Result<R> {
    Capability::Files.require(t)?;
    io::settle(t)?;
    system::attempt(t, call)?.map_err(|errno| os_error::with_filenames(t, errno, names))
}

fn on_path<R>(t: &Thread, FsPath { name, object }: FsPath, call: impl Fn(&OsStr) -> Outcome<R> + Sync) -> Result<R> {
    on_files(t, &[object], || call(name))
}

fn link_flags(follows: bool) -> rustix::fs::AtFlags {
    if follows { rustix::fs::AtFlags::empty() } else { rustix::fs::AtFlags::SYMLINK_NOFOLLOW }
}
