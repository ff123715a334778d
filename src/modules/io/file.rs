//! `FileIO`: a file descriptor as a raw stream.

use std::os::fd::IntoRawFd;

use rustix::fs::{FileType, Mode, OFlags, SeekFrom};
use rustix::io::{Errno, FdFlags};

use super::base::{self, RAW_BASE, UNPICKLABLE};
use super::{Limit, finally, settle, unsupported};
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::modules::host::{Capability, Host, Sink};
use crate::modules::os_error;
use crate::modules::path::FsPath;
use crate::modules::stoppable;
use crate::modules::system::{self, Descriptor, Fd};
use crate::ops::native::prelude::*;
use crate::os::descriptor;

/// What is known of a file.
pub mod traits {
    pub const READS: usize = 1;
    pub const WRITES: usize = 1 << 1;
    pub const APPENDS: usize = 1 << 2;
    pub const CREATES: usize = 1 << 3;
    pub const TRUNCATES: usize = 1 << 4;
    /// Closing the stream closes the descriptor.
    pub const OWNED: usize = 1 << 5;
    /// It is a regular file.
    pub const STORED: usize = 1 << 6;
    /// The host stands in for the descriptor: a sink takes what is written, and there is nothing to read.
    pub const HOSTED: usize = 1 << 7;
    /// Its leak has been reported.
    pub const WARNED: usize = 1 << 8;
}
use traits::*;

/// From this many bytes on, a copy costs more than asking the system where the file stands.
const LONG_STRETCH: usize = 32 << 10;

traced! {
    pub struct FileIo {
        descriptor: Descriptor,
        traits: Scalar<usize>,
        /// Zero unless it is a regular file.
        size_when_opened: Scalar<usize>,
        name: Field<Option<Value>>,
    }
}

class! {
    /// A file of the system, read and written without a buffer.
    pub static FILE_IO = "_io.FileIO" for FileIo, bases [RAW_BASE], members [METHODS, UNPICKLABLE],
        flags [BASE, DICT, FINALIZES_LAST];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<FileIo>> { t.new_as(class, FileIo::unopened()) }

    fn __init__(t, this: Gc<FileIo>, file: Value, mode: &str = "r", closefd: bool = true, opener: Value = Value::NONE)
    -> Result<()> {
        this.open(t, file, parse_mode(mode)?, closefd, opener.not_none())
    }

    /// Read at most `size` bytes with one system call, or everything. Return None if that would block.
    fn read(t, this: Gc<FileIo>, size: Limit = Limit::NONE, /) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let count =
            if size == Limit::NONE { this.read_to_end(t, &mut bytes) } else { this.read(t, &mut bytes, size.0) };
        Ok(count?.map(|_| bytes))
    }

    /// Read to the end of the file.
    fn readall(t, this: Gc<FileIo>) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        Ok(this.read_to_end(t, &mut bytes)?.map(|_| bytes))
    }

    /// Read into `buffer` with one system call, and return the number of bytes.
    fn readinto(t, this: Gc<FileIo>, buffer: WritableBuffer, /) -> Result<Option<usize>> {
        let mut bytes = Vec::new();
        this.read(t, &mut bytes, buffer.len())?.map(|_| base::fill(t, buffer, &bytes)).transpose()
    }

    /// Write with one system call, and return how many bytes it took, or None if it would block.
    fn write(t, this: Gc<FileIo>, b: BytesLike, /) -> Result<Option<usize>> {
        let count = this.write(t, &b)?;
        if count != Some(b.len()) {
            crate::modules::signal::poll_after_signal(t)?;
        }
        Ok(count)
    }

    fn seek(t, this: Gc<FileIo>, pos: i64, whence: i32 = 0, /) -> Result<u64> { this.seek(pos, whence) }
    fn tell(t, this: Gc<FileIo>) -> Result<u64> { this.seek(0, 1) }

    fn truncate(t, this: Gc<FileIo>, size: Option<i64> = None, /) -> Result<u64> {
        let fd = this.fd_for(WRITES, "writing")?;
        let size = size.map_or_else(|| this.seek(0, 1), |size| Ok(size as u64))?;
        if this.is(HOSTED) { unsupported("truncate") } else { system::call(t, || rustix::fs::ftruncate(fd, size)) }?;
        Ok(size)
    }

    fn close(t, this: Gc<FileIo>) -> Result<()> { this.close(t) }
    fn fileno(t, this: Gc<FileIo>) -> Result<i32> { Ok(this.fd()?.0) }
    fn isatty(t, this: Gc<FileIo>) -> Result<bool> { this.is_terminal() }
    fn _isatty_open_only(t, this: Gc<FileIo>) -> Result<bool> { this.is_terminal() }
    fn readable(t, this: Gc<FileIo>) -> Result<bool> { this.fd().map(|_| this.is(READS)) }
    fn writable(t, this: Gc<FileIo>) -> Result<bool> { this.fd().map(|_| this.is(WRITES)) }
    fn flush(t, this: Gc<FileIo>) -> Result<()> { this.fd().map(drop) }
    fn seekable(t, this: Gc<FileIo>) -> Result<bool> { this.fd().map(|_| this.is_seekable()) }

    fn _dealloc_warn(t, this: Gc<FileIo>, leaked: Value, /) -> () {
        if !this.is_closed() && this.is(OWNED) && !this.is(WARNED) {
            this.traits.set(this.traits.get() | WARNED);
            system::warn_of_leak(t, "unclosed file", leaked);
        }
    }

    /// True if the file is closed
    get fn closed(t, this: Gc<FileIo>) -> bool { this.is_closed() }
    get fn closefd(t, this: Gc<FileIo>) -> bool { this.is(OWNED) }
    get fn mode(t, this: Gc<FileIo>) -> &'static str { this.mode() }
    get fn _blksize(t, this: Gc<FileIo>) -> Result<u64> { Ok(rustix::fs::fstat(this.fd()?)?.st_blksize as u64) }
    get fn name(t, this: Gc<FileIo>) -> Result<Value> {
        this.name.get().ok_or_else(|| ops::no_attribute(t, this.into(), name!(t, "name")))
    }
    set fn name(t, this: Gc<FileIo>, name: Option<Value> = None) -> () { this.name.set(name) }

    fn __repr__(t, this: Gc<FileIo>) -> Result<String> {
        let class = this.value().type_name();
        let Ok(Fd(fd)) = this.fd() else { return Ok(format!("<{class} [closed]>")) };
        let name = super::describe_attribute(t, this.into(), name!(t, "name"))?;
        let name = if name.is_empty() { format!(" fd={fd}") } else { name };
        Ok(format!("<{class}{name} mode='{}' closefd={}>", this.mode(), if this.is(OWNED) { "True" } else { "False" }))
    }
}

/// The traits that one letter of a mode asks for.
fn traits_of(letter: char) -> Option<usize> {
    Some(match letter {
        'r' => READS,
        'w' => WRITES | TRUNCATES,
        'x' => WRITES | CREATES,
        'a' => WRITES | APPENDS,
        '+' => READS | WRITES,
        'b' => 0,
        _ => return None,
    })
}

pub fn parse_mode(mode: &str) -> Result<usize> {
    let traits = mode.chars().try_fold(0, |traits, letter| Some(traits | traits_of(letter)?));
    let traits = traits.ok_or_else(|| error!(ValueError, "invalid mode: {mode}"))?;
    if mode.matches(['r', 'w', 'x', 'a']).count() != 1 || mode.matches('+').count() > 1 {
        raise!(ValueError, "Must have exactly one of create/read/write/append mode and at most one plus");
    }
    Ok(traits)
}

fn open_flags(traits: usize) -> OFlags {
    let access = match traits & (READS | WRITES) {
        READS => OFlags::RDONLY,
        WRITES => OFlags::WRONLY,
        _ => OFlags::RDWR,
    };
    let creations = [(APPENDS, OFlags::APPEND), (CREATES, OFlags::EXCL), (TRUNCATES, OFlags::TRUNC)];
    let creation = creations.into_iter().find(|(wanted, _)| traits & wanted != 0);
    access | OFlags::CLOEXEC | creation.map_or(OFlags::empty(), |(_, flag)| flag | OFlags::CREATE)
}

fn open_path(t: &Thread, file: Value, flags: OFlags, opener: Option<Value>) -> Result<Fd> {
    let path = FsPath::require(t, file)?;
    let Some(opener) = opener else {
        let name = path.name;
        let opened = system::attempt(t, || rustix::fs::open(name, flags, Mode::from_raw_mode(0o666)))?;
        return Ok(Fd(opened.map_err(|errno| os_error::with_filename(t, errno, file))?.into_raw_fd()));
    };
    let opened = ops::call(t, opener, &[file, Value::small(flags.bits().into())])?;
    if !opened.is_int() {
        raise!(TypeError, "expected integer from opener");
    }
    match Fd::require(t, opened)? {
        Fd(negative @ ..0) => raise!(ValueError, "opener returned {negative}"),
        fd => Ok(rustix::io::fcntl_setfd(fd, FdFlags::CLOEXEC).map(|()| fd)?),
    }
}

/// `lseek`, with the C library's numbers for `whence`.
pub fn seek(fd: Fd, offset: i64, whence: i32) -> Result<u64> {
    let target = match whence {
        libc::SEEK_SET => SeekFrom::Start(offset as u64),
        libc::SEEK_CUR => SeekFrom::Current(offset),
        libc::SEEK_END => SeekFrom::End(offset),
        libc::SEEK_DATA => SeekFrom::Data(offset as u64),
        libc::SEEK_HOLE => SeekFrom::Hole(offset as u64),
        _ => return Err(Errno::INVAL.into()),
    };
    Ok(rustix::fs::seek(fd, target)?)
}

pub fn sink_of(t: &Thread, fd: i32) -> Option<&Sink> {
    if fd == libc::STDERR_FILENO { Host::of(t).stderr.as_ref() } else { Host::of(t).stdout.as_ref() }
}

impl FileIo {
    pub fn unopened() -> FileIo {
        FileIo {
            descriptor: Descriptor::new(None),
            traits: Scalar::default(),
            size_when_opened: 0.into(),
            name: Field::default(),
        }
    }

    /// A stream over a descriptor that is taken on trust.
    pub fn borrowing(fd: i32, traits: usize, name: Value) -> FileIo {
        FileIo {
            descriptor: Descriptor::new(Some(Fd(fd))),
            traits: traits.into(),
            name: Field::new(Some(name)),
            ..FileIo::unopened()
        }
    }

    #[inline]
    pub fn is(&self, wanted: usize) -> bool {
        self.traits.get() & wanted == wanted
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.descriptor.get().is_none()
    }

    fn fd(&self) -> Result<Fd> {
        self.descriptor.get().ok_or_else(|| error!(ValueError, "I/O operation on closed file"))
    }

    fn fd_for(&self, access: usize, activity: &str) -> Result<Fd> {
        let fd = self.fd()?;
        if self.is(access) { Ok(fd) } else { unsupported(&format!("File not open for {activity}")) }
    }

    fn mode(&self) -> &'static str {
        let [plain, updating] = match () {
            () if self.is(CREATES) => ["xb", "xb+"],
            () if self.is(APPENDS) => ["ab", "ab+"],
            () if self.is(READS) => ["rb", "rb+"],
            () => ["wb", "wb"],
        };
        if self.is(READS | WRITES) { updating } else { plain }
    }

    pub fn is_seekable(&self) -> bool {
        self.is(STORED) || !self.is(HOSTED) && self.fd().is_ok_and(|fd| rustix::fs::tell(fd).is_ok())
    }

    pub fn is_terminal(&self) -> Result<bool> {
        let fd = self.fd()?;
        Ok(!self.is(STORED) && !self.is(HOSTED) && rustix::termios::isatty(fd))
    }

    /// Appends at most `limit` bytes, and returns their number, or `None` if none are ready.
    pub fn read(&self, t: &Thread, bytes: &mut Vec<u8>, limit: usize) -> Result<Option<usize>> {
        let Fd(fd) = self.fd_for(READS, "reading")?;
        if self.is(HOSTED) {
            return Ok(Some(0));
        }
        t.reserve(limit, 1)?;
        stoppable::await_input(t, Fd(fd))?;
        system::call_if_ready(t, || descriptor::read_appending(fd, bytes, limit))
    }

    /// Reads what the file's size says is left, up to the limit, unless that is too little to be worth an object of its own.
    pub fn read_stretch(&self, t: &Thread, limit: Limit) -> Result<Option<Gc<Bytes>>> {
        let size = self.size_when_opened.get();
        if limit.0.min(size) < LONG_STRETCH || !self.is(READS) {
            return Ok(None);
        }
        let (fd, mut outcome) = (self.fd()?, Ok(0));
        let len = size.saturating_sub(self.seek(0, libc::SEEK_CUR)? as usize).min(limit.0);
        t.reserve(len, 1)?;
        let bytes = Bytes::filled(t, len, |room| outcome = system::call(t, || rustix::io::read(fd, &mut *room)));
        outcome.map(|count| Some(if count == len { bytes } else { Bytes::new(t, &bytes.as_slice()[..count]) }))
    }

    pub fn read_to_end(&self, t: &Thread, bytes: &mut Vec<u8>) -> Result<Option<usize>> {
        let (fd, start) = (self.fd()?, bytes.len());
        let size = self.size_when_opened.get();
        let passed = if size >= LONG_STRETCH { seek(fd, 0, libc::SEEK_CUR)? as usize } else { 0 };
        // With one byte to spare, the read that finds the end needs no more room.
        let mut room = size.saturating_sub(passed).max(8 << 10) + 1;
        loop {
            match self.read(t, bytes, room)? {
                None if bytes.len() == start => return Ok(None),
                None | Some(0) => return Ok(Some(bytes.len() - start)),
                Some(count) if count < room => room -= count,
                Some(_) => room = bytes.len(),
            }
            t.poll()?;
        }
    }

    pub fn write(&self, t: &Thread, bytes: &[u8]) -> Result<Option<usize>> {
        let fd = self.fd_for(WRITES, "writing")?;
        if let Some(sink) = self.is(HOSTED).then(|| sink_of(t, fd.0)).flatten() {
            t.outside(|| sink(&String::from_utf8_lossy(bytes)));
            return Ok(Some(bytes.len()));
        }
        system::if_ready(stoppable::write(t, fd, bytes)?)
    }

    pub fn seek(&self, offset: i64, whence: i32) -> Result<u64> {
        let fd = self.fd()?;
        if self.is(HOSTED) { Err(Errno::SPIPE.into()) } else { seek(fd, offset, whence) }
    }
}

impl Gc<FileIo> {
    pub fn open(self, t: &Thread, file: Value, traits: usize, is_owned: bool, opener: Option<Value>) -> Result<()> {
        Capability::Files.require(t)?;
        self.release(t)?;
        settle(t)?;
        let is_number = ops::has_special(t, file, name!(t, "__index__"));
        let fd = match () {
            () if is_number => Fd::require(t, file)?,
            () if is_owned => open_path(t, file, open_flags(traits), opener)?,
            () => raise!(ValueError, "Cannot use closefd=False with file name"),
        };
        if fd.0 < 0 {
            raise!(ValueError, "negative file descriptor");
        }
        let status = rustix::fs::fstat(fd)?;
        let kind = FileType::from_raw_mode(status.st_mode);
        let named = match kind {
            FileType::Directory => Err(os_error::with_filename(t, Errno::ISDIR, file)),
            _ => ops::set_attr(t, self.into(), name!(t, "name"), file),
        };
        if named.is_err() {
            return if is_number { named } else { finally(named, descriptor::close(fd.0).map_err(Error::from)) };
        }
        if traits & APPENDS != 0 && kind == FileType::RegularFile {
            seek(fd, 0, libc::SEEK_END)?;
        }
        let stored = if kind == FileType::RegularFile { STORED } else { 0 };
        self.traits.set(traits | stored | if is_owned { OWNED } else { 0 });
        self.size_when_opened.set(if stored == 0 { 0 } else { status.st_size as usize });
        self.descriptor.replace(Some(fd));
        Ok(())
    }

    pub fn close(self, t: &Thread) -> Result<()> {
        let is_overridable = !self.is_closed() && super::unaltered::<FileIo>(self.into()).is_none();
        let flushed = is_overridable.then(|| ops::call_method(t, self.into(), name!(t, "flush"), &[])).transpose();
        finally(flushed, self.release(t))
    }

    fn release(self, t: &Thread) -> Result<()> {
        if !self.is(OWNED) {
            self.descriptor.replace(None);
        }
        self.descriptor.close(t)
    }
}
