//! `listdir` and `scandir`. Both read a directory whole, so an iterator that is dropped holds no descriptor.

use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{self, Dir, FileType, Mode, OFlags};

use super::{Base, CWD, Target, status};
use crate::modules::path::{self, FsPath};
use crate::modules::system::{Fd, Outcome};
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// Return the names in a directory, in no order.
    fn listdir(t, path: Option<Target> = None) -> Result<Gc<List>> {
        let (directory, mut names) = (or_current(t, path), Values::new(t));
        for entry in read(t, directory)? {
            names.push(spell(t, directory, entry.file_name().to_bytes())?);
        }
        Ok(names.into_list())
    }

    /// Return an iterator over the entries of a directory.
    fn scandir(t, path: Option<Target> = None) -> Result<Gc<Scan>> {
        let (directory, mut entries) = (or_current(t, path), Values::new(t));
        for entry in read(t, directory)?.iter().rev() {
            entries.push(t.new(Entry::new(t, directory, entry)?).into());
        }
        Ok(t.new(Scan { rest: entries.into_list() }))
    }
}

fn or_current(t: &Thread, directory: Option<Target>) -> Target {
    directory.unwrap_or_else(|| Target::Path(FsPath { name: OsStr::new("."), object: Str::new(t, ".").into() }))
}

fn spell(t: &Thread, directory: Target, name: &[u8]) -> Result<Value> {
    match directory {
        Target::Path(path) => path.answer(t, name),
        Target::Open(_) => path::decode(t, name),
    }
}

fn read(t: &Thread, directory: Target) -> Result<Vec<fs::DirEntry>> {
    fn entries(base: impl AsFd, name: &OsStr) -> Outcome<Vec<fs::DirEntry>> {
        let opened = fs::openat(base, name, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        let is_dots = |entry: &fs::DirEntry| matches!(entry.file_name().to_bytes(), b"." | b"..");
        Dir::new(opened)?.filter(|entry| !entry.as_ref().is_ok_and(is_dots)).collect()
    }
    directory.call(t, |name| entries(Fd::CWD, name), |fd| entries(fd, OsStr::new(".")))
}

traced! {
    pub struct Scan {
        /// The next entry is the last.
        rest: Gc<List>,
    }

    pub struct Entry {
        name: Value,
        path: Value,
        base: i32,
        inode: u64,
        /// The type bits of its mode, as the directory has them.
        format: u32,
        /// Without following a link, and with.
        statuses: [Field<Option<Value>>; 2],
    }
}

class! {
    static SCAN = "posix.ScandirIterator" for Scan, members [SCAN_METHODS];
    /// One name in a directory. It remembers what it learns of the file.
    pub static ENTRY = "posix.DirEntry" for Entry, members [ENTRY_METHODS];
}

methods! { SCAN_METHODS:
    next fn __next__(t, this: Gc<Scan>) -> Result<Option<Value>> { Ok(this.rest.write(t).pop()) }
    fn close(t, this: Gc<Scan>) -> () { this.rest.write(t).replace_all(Values::new(t)) }
    fn __enter__(t, this: Value) -> Value { this }
    fn __exit__(t, this: Gc<Scan>, *exception) -> () { this.rest.write(t).replace_all(Values::new(t)) }
}

methods! { ENTRY_METHODS:
    get fn name(t, this: Gc<Entry>) -> Value { this.name }
    get fn path(t, this: Gc<Entry>) -> Value { this.path }
    fn __fspath__(t, this: Gc<Entry>) -> Value { this.path }
    fn __repr__(t, this: Gc<Entry>) -> Result<String> { Ok(format!("<DirEntry {}>", ops::repr(t, this.name)?)) }
    class fn __class_getitem__(t, class: Gc<Type>, key: Value, /) -> Result<Value> {
        crate::builtins::generic_alias::new(t, class.into(), key)
    }

    fn inode(t, this: Gc<Entry>) -> u64 { this.inode }
    fn stat(t, this: Gc<Entry>, *, follow_symlinks: bool = true) -> Result<Value> { this.status(t, follow_symlinks) }
    fn is_symlink(t, this: Gc<Entry>) -> Result<bool> { this.is(t, libc::S_IFLNK, false) }
    fn is_junction(t, this: Gc<Entry>) -> bool { false }
    fn is_dir(t, this: Gc<Entry>, *, follow_symlinks: bool = true) -> Result<bool> {
        this.is(t, libc::S_IFDIR, follow_symlinks)
    }
    fn is_file(t, this: Gc<Entry>, *, follow_symlinks: bool = true) -> Result<bool> {
        this.is(t, libc::S_IFREG, follow_symlinks)
    }
}

impl Entry {
    fn new(t: &Thread, directory: Target, entry: &fs::DirEntry) -> Result<Entry> {
        let bare = entry.file_name().to_bytes();
        let name = spell(t, directory, bare)?;
        let (path, Base(Fd(base))) = match directory {
            Target::Path(path) => {
                (path.answer(t, Path::new(path.name).join(OsStr::from_bytes(bare)).as_os_str().as_bytes())?, CWD)
            }
            Target::Open(fd) => (name, Base(fd)),
        };
        Ok(Entry {
            name,
            path,
            base,
            inode: entry.ino(),
            format: entry.file_type().as_raw_mode(),
            statuses: Default::default(),
        })
    }

    /// Whether only the system can say what the file is.
    fn is_uncertain(&self, follows: bool) -> bool {
        self.format == FileType::Unknown.as_raw_mode() || follows && self.format == libc::S_IFLNK
    }

    fn status(&self, t: &Thread, follows: bool) -> Result<Value> {
        let follows = follows && self.is_uncertain(true);
        let known = &self.statuses[usize::from(follows)];
        if let Some(status) = known.get() {
            return Ok(status);
        }
        let found = status::status(t, Target::require(t, self.path)?, Base(Fd(self.base)), follows)?;
        status::describe(t, &found).map(|status| known.get_or_init(|| status))
    }

    fn is(&self, t: &Thread, format: u32, follows: bool) -> Result<bool> {
        if !self.is_uncertain(follows) {
            return Ok(self.format == format);
        }
        match self.status(t, follows) {
            Err(error) if error.is(&exceptions::FileNotFoundError) => Ok(false),
            status => Ok(u32::require(t, ops::get_attr(t, status?, name!(t, "st_mode"))?)? & libc::S_IFMT == format),
        }
    }
}
