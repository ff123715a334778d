//! `BufferedReader`, `BufferedWriter` and `BufferedRandom`, which share one body.

use super::base::{self, BUFFERED_BASE, ITERATION, UNPICKLABLE, check_can};
use super::buffering::Buffers;
use super::file::traits;
use super::guarded::{Guard, Guarded};
use super::raw::Raw;
use super::{DEFAULT_BUFFER_SIZE, Limit, finally, unaltered, unflushed, unsupported};
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::ops::native::prelude::*;

traced! {
    #[derive(Default)]
    pub struct Buffered {
        raw: Field<Option<Value>>,
        /// `READS` and `WRITES`. Neither, until `__init__` has run.
        access: Scalar<usize>,
        pub buffers: Guarded<Buffers>,
    }
}

class! {
    /// A buffer for reading a raw stream.
    pub static READER = "_io.BufferedReader" for Buffered, bases [BUFFERED_BASE],
        members [READER_ONLY, READING, COMMON, ITERATION, UNPICKLABLE], flags [BASE, DICT, FINALIZES_LAST];
    /// A buffer for writing a raw stream.
    pub static WRITER = "_io.BufferedWriter", like Buffered, bases [BUFFERED_BASE],
        members [WRITER_ONLY, WRITING, COMMON, UNPICKLABLE], flags [BASE, DICT, FINALIZES_LAST];
    /// A buffer for reading and writing a raw stream that has random access.
    pub static RANDOM = "_io.BufferedRandom", like Buffered, bases [BUFFERED_BASE],
        members [RANDOM_ONLY, READING, WRITING, COMMON, ITERATION, UNPICKLABLE], flags [BASE, DICT, FINALIZES_LAST];
}

const USUAL_SIZE: i64 = DEFAULT_BUFFER_SIZE as i64;

methods! { READER_ONLY:
    fn __init__(t, this: Gc<Buffered>, raw: Value, buffer_size: i64 = USUAL_SIZE) -> Result<()> {
        this.attach_checked(t, raw, traits::READS, buffer_size)
    }

    fn flush(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "flush")) }
}

methods! { WRITER_ONLY:
    fn __init__(t, this: Gc<Buffered>, raw: Value, buffer_size: i64 = USUAL_SIZE) -> Result<()> {
        this.attach_checked(t, raw, traits::WRITES, buffer_size)
    }
}

methods! { RANDOM_ONLY:
    fn __init__(t, this: Gc<Buffered>, raw: Value, buffer_size: i64 = USUAL_SIZE) -> Result<()> {
        this.attach_checked(t, raw, traits::READS | traits::WRITES, buffer_size)
    }
}

methods! { READING:
    fn read(t, this: Gc<Buffered>, size: Option<i64> = None, /) -> Result<Value> {
        let limit = match size {
            None | Some(-1) => Limit::NONE,
            Some(..0) => raise!(ValueError, "read length must be non-negative or -1"),
            Some(size) => Limit(size as usize),
        };
        if let Some(bytes) = this.at_hand(t, |_| Some(limit.0)) {
            return Ok(bytes.into());
        }
        let (mut buffers, raw) = this.enter(t, "read")?;
        buffers.read_bytes(t, raw, limit).into_value(t)
    }

    fn read1(t, this: Gc<Buffered>, size: Limit = Limit::NONE, /) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        this.read_once(t, &mut bytes, size).map(|_| bytes)
    }

    /// Return bytes that lie ahead, without moving past them.
    fn peek(t, this: Gc<Buffered>, size: i64 = 0, /) -> Result<Gc<Bytes>> {
        let (mut buffers, raw) = this.enter(t, "peek")?;
        buffers.fill(t, raw).map(|_| Bytes::new(t, buffers.unread()))
    }

    fn readinto(t, this: Gc<Buffered>, buffer: WritableBuffer, /) -> Result<Option<usize>> {
        this.read_into(t, buffer)
    }

    fn readinto1(t, this: Gc<Buffered>, buffer: WritableBuffer, /) -> Result<Option<usize>> {
        let mut bytes = Vec::new();
        this.read_once(t, &mut bytes, Limit(buffer.len()))?.map(|_| base::fill(t, buffer, &bytes)).transpose()
    }

    fn readline(t, this: Gc<Buffered>, size: Limit = Limit::NONE, /) -> Result<Gc<Bytes>> { this.read_line(t, size) }
    fn readable(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "readable")) }

    next fn __next__(t, this: Gc<Buffered>) -> Result<Option<Value>> {
        if this.value().exact::<Buffered>().is_none() {
            return base::next_line(t, this.into());
        }
        this.read_line(t, Limit::NONE).map(|line| (!line.as_slice().is_empty()).then_some(line.into()))
    }
}

methods! { WRITING:
    fn write(t, this: Gc<Buffered>, buffer: BytesLike, /) -> Result<usize> {
        this.write(t, &buffer, false).map(|()| buffer.len())
    }

    fn flush(t, this: Gc<Buffered>) -> Result<()> { this.flush(t) }
    fn writable(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "writable")) }
}

methods! { COMMON:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Buffered>> { t.new_as(class, Buffered::default()) }

    fn seek(t, this: Gc<Buffered>, target: i64, whence: i32 = 0, /) -> Result<i64> {
        if !(libc::SEEK_SET..=libc::SEEK_HOLE.max(libc::SEEK_DATA)).contains(&whence) {
            raise!(ValueError, "whence value {whence} unsupported");
        }
        let (mut buffers, raw) = this.enter(t, "seek")?;
        check_can(t, this.stream()?, name!(t, "seekable"))?;
        buffers.seek(t, raw, target, whence)
    }

    fn tell(t, this: Gc<Buffered>) -> Result<i64> { this.buffers.lock(t)?.tell(t, Raw::of(this.stream()?)) }

    fn truncate(t, this: Gc<Buffered>, pos: Value = Value::NONE, /) -> Result<Value> {
        drop(this.enter(t, "truncate")?);
        if !this.can(traits::WRITES) {
            return unsupported("truncate");
        }
        this.flush(t)?;
        ops::call_method(t, this.stream()?, name!(t, "truncate"), &[pos])
    }

    fn close(t, this: Gc<Buffered>) -> Result<()> { this.close(t) }

    fn detach(t, this: Gc<Buffered>) -> Result<Value> {
        let raw = this.stream()?;
        ops::call_method(t, this.into(), name!(t, "flush"), &[])?;
        this.raw.set(None);
        Ok(raw)
    }

    fn seekable(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "seekable")) }
    fn fileno(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "fileno")) }
    fn isatty(t, this: Gc<Buffered>) -> Result<Value> { this.delegate(t, name!(t, "isatty")) }
    fn _dealloc_warn(t, this: Gc<Buffered>, leaked: Value, /) -> Result<()> {
        this.stream().map(|raw| base::warn_of_leak(t, raw, leaked))
    }

    get fn raw(t, this: Gc<Buffered>) -> Option<Value> { this.raw.get() }
    get fn closed(t, this: Gc<Buffered>) -> Result<bool> { this.is_closed(t) }
    get fn name(t, this: Gc<Buffered>) -> Result<Value> { ops::get_attr(t, this.stream()?, name!(t, "name")) }
    get fn mode(t, this: Gc<Buffered>) -> Result<Value> { ops::get_attr(t, this.stream()?, name!(t, "mode")) }

    fn __repr__(t, this: Value) -> Result<String> {
        Ok(format!("<{}{}>", this.type_name(), super::describe_attribute(t, this, name!(t, "name"))?))
    }
}

impl Buffered {
    pub fn class_for(access: usize) -> &'static ClassDef {
        match access & (traits::READS | traits::WRITES) {
            traits::READS => &READER,
            traits::WRITES => &WRITER,
            _ => &RANDOM,
        }
    }

    fn attach_checked(&self, t: &Thread, raw: Value, access: usize, size: i64) -> Result<()> {
        self.access.set(0);
        self.raw.set(None);
        let needs = [
            (traits::READS | traits::WRITES, name!(t, "seekable")),
            (traits::READS, name!(t, "readable")),
            (traits::WRITES, name!(t, "writable")),
        ];
        for (_, ability) in needs.into_iter().filter(|&(user, _)| access & user == user) {
            check_can(t, raw, ability)?;
        }
        if size <= 0 {
            raise!(ValueError, "buffer size must be strictly positive");
        }
        self.attach(t, raw, access, size as usize)
    }

    /// For a raw stream that is known to allow `access`.
    pub fn attach(&self, t: &Thread, raw: Value, access: usize, size: usize) -> Result<()> {
        t.reserve(size, 1)?;
        let mut buffers = self.buffers.lock(t)?;
        buffers.capacity = size;
        buffers.discard();
        self.raw.set(Some(raw));
        self.access.set(access);
        Ok(())
    }

    #[inline]
    pub fn can(&self, access: usize) -> bool {
        self.access.get() & access != 0
    }

    #[inline]
    pub fn stream(&self) -> Result<Value> {
        match self.raw.get() {
            Some(raw) => Ok(raw),
            None if self.access.get() == 0 => raise!(ValueError, "I/O operation on uninitialized object"),
            None => raise!(ValueError, "raw stream has been detached"),
        }
    }

    #[inline]
    pub fn is_closed(&self, t: &Thread) -> Result<bool> {
        Raw::of(self.stream()?).is_closed(t)
    }

    #[inline(always)]
    pub fn is_open_file(&self) -> bool {
        matches!(self.raw.get().map(Raw::of), Some(Raw::File(file)) if !file.is_closed())
    }

    fn delegate(&self, t: &Thread, method: Name) -> Result<Value> {
        ops::call_method(t, self.stream()?, method, &[])
    }

    /// Locks a stream that is open.
    #[inline]
    pub fn enter(&self, t: &Thread, activity: &str) -> Result<(Guard<'_, Buffers>, Raw)> {
        let buffers = self.buffers.lock(t)?;
        let raw = Raw::of(self.stream()?);
        if raw.is_closed(t)? && buffers.unread().is_empty() {
            raise!(ValueError, "{activity} {} closed file", if activity == "write" { "to" } else { "of" });
        }
        Ok((buffers, raw))
    }

    /// Appends at most `limit` bytes, with at most one read of the raw stream. `None` if none are ready.
    pub fn read_once(&self, t: &Thread, bytes: &mut Vec<u8>, limit: Limit) -> Result<Option<usize>> {
        let (mut buffers, raw) = self.enter(t, "read")?;
        match if limit == Limit::NONE { buffers.capacity } else { limit.0 } {
            0 => Ok(Some(0)),
            limit => buffers.read_once(t, raw, bytes, limit),
        }
    }

    fn read_into(&self, t: &Thread, room: WritableBuffer) -> Result<Option<usize>> {
        let (mut buffers, raw) = self.enter(t, "readinto")?;
        if matches!(raw, Raw::File(file) if file.is(traits::STORED)) && room.len() <= buffers.capacity {
            buffers.fill(t, raw)?;
        }
        if let Some(bytes) = buffers.take_exactly(room.len()) {
            return base::fill(t, room, bytes).map(Some);
        }
        buffers.read(t, raw, Limit(room.len()))?.map(|bytes| base::fill(t, room, &bytes)).transpose()
    }

    /// As many bytes as `measure` wants of those that are unread, if there are that many and it wants any.
    #[inline(always)]
    fn at_hand(&self, t: &Thread, measure: impl FnOnce(&[u8]) -> Option<usize>) -> Option<Gc<Bytes>> {
        self.raw.get()?;
        self.buffers.briefly(|buffers| {
            let count = measure(buffers.unread()).filter(|&count| count > 0)?;
            Some(Bytes::new(t, buffers.take_exactly(count)?))
        })
    }

    #[inline(always)]
    fn read_line(&self, t: &Thread, limit: Limit) -> Result<Gc<Bytes>> {
        let line = self.at_hand(t, |unread| Some(limit.0.min(memchr::memchr(b'\n', unread)? + 1)));
        line.map_or_else(|| self.read_line_in_parts(t, limit), Ok)
    }

    #[inline(never)]
    fn read_line_in_parts(&self, t: &Thread, limit: Limit) -> Result<Gc<Bytes>> {
        let (mut buffers, raw) = self.enter(t, "readline")?;
        buffers.read_line(t, raw, limit)
    }

    pub fn flush(&self, t: &Thread) -> Result<()> {
        let (mut buffers, raw) = self.enter(t, "flush")?;
        buffers.flush(t, raw)?;
        buffers.rewind(t, raw)
    }
}

impl Gc<Buffered> {
    #[inline]
    pub fn write(self, t: &Thread, bytes: &[u8], then_flush: bool) -> Result<()> {
        let (mut buffers, raw) = self.enter(t, "write")?;
        buffers.write(t, raw, bytes)?;
        if then_flush {
            buffers.flush(t, raw)?;
        } else if !buffers.is_listed && matches!(raw, Raw::File(file) if file.is(traits::STORED | traits::OWNED)) {
            unflushed::list(t, self, &mut buffers);
        }
        Ok(())
    }

    fn close(self, t: &Thread) -> Result<()> {
        let stream = self.stream()?;
        let mut buffers = self.buffers.lock(t)?;
        let raw = Raw::of(stream);
        if raw.is_closed(t)? {
            return Ok(());
        }
        let flushed = if unaltered::<Buffered>(self.into()).is_some() && self.can(traits::WRITES) {
            buffers.flush(t, raw)
        } else {
            drop(buffers);
            let flushed = ops::call_method(t, self.into(), name!(t, "flush"), &[]).map(drop);
            buffers = self.buffers.lock(t)?;
            flushed
        };
        buffers.discard();
        unflushed::unlist(t, self, &mut buffers);
        finally(flushed, ops::call_method(t, stream, name!(t, "close"), &[]))
    }
}
