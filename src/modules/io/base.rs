//! The abstract streams, whose methods are written in terms of each other.

use super::buffered::Buffered;
use super::text::Wrapper;
use super::{DEFAULT_BUFFER_SIZE, Limit, ask, call_patiently, closed_file, says_closed, unsupported};
use crate::builtins::buffer::{BytesLike, WritableBuffer};
use crate::ops::native::prelude::*;

class! {
    /// The base of every stream.
    pub static IO_BASE = "_io._IOBase", members [IO, ITERATION, DICT], flags [BASE, WEAK, DICT];
    /// The base of unbuffered binary streams.
    pub static RAW_BASE = "_io._RawIOBase", bases [IO_BASE], members [RAW], flags [BASE];
    /// The base of buffered binary streams.
    pub static BUFFERED_BASE = "_io._BufferedIOBase", bases [IO_BASE], members [BUFFERED], flags [BASE];
    /// The base of text streams.
    pub static TEXT_BASE = "_io._TextIOBase", bases [IO_BASE], members [TEXT], flags [BASE];
}

methods! { IO:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Instance>> { Instance::new(t, class) }

    /// Move to `offset` from the start (0), the current position (1) or the end (2), and return the new position.
    fn seek(t, this: Value, offset: Value, whence: i32 = 0, /) -> Result<()> { unsupported("seek") }
    /// Return the current position.
    fn tell(t, this: Value) -> Result<Value> {
        ops::call_method(t, this, name!(t, "seek"), &[Value::small(0), Value::small(1)])
    }
    /// Make the file `size` bytes long, or end it at the current position.
    fn truncate(t, this: Value, size: Option<Value> = None, /) -> Result<()> { unsupported("truncate") }
    /// Return the file descriptor beneath the stream.
    fn fileno(t, this: Value) -> Result<()> { unsupported("fileno") }
    /// Tell whether the stream is a terminal.
    fn isatty(t, this: Value) -> Result<bool> { check_open(t, this).map(|()| false) }
    /// Tell whether the stream has random access.
    fn seekable(t, this: Value) -> bool { false }
    /// Tell whether the stream can be read.
    fn readable(t, this: Value) -> bool { false }
    /// Tell whether the stream can be written.
    fn writable(t, this: Value) -> bool { false }
    /// Write out whatever is held back.
    fn flush(t, this: Value) -> Result<()> { if is_marked_closed(t, this)? { closed_file() } else { Ok(()) } }
    /// Flush the stream and close it. Closing it again does nothing.
    fn close(t, this: Value) -> Result<()> { close(t, this) }
    get fn closed(t, this: Value) -> Result<bool> { is_marked_closed(t, this) }

    fn _checkClosed(t, this: Value, *message) -> Result<()> { check_open(t, this) }
    fn _checkSeekable(t, this: Value, *message) -> Result<bool> { check_can(t, this, name!(t, "seekable")) }
    fn _checkReadable(t, this: Value, *message) -> Result<bool> { check_can(t, this, name!(t, "readable")) }
    fn _checkWritable(t, this: Value, *message) -> Result<bool> { check_can(t, this, name!(t, "writable")) }

    fn __enter__(t, this: Value) -> Result<Value> { check_open(t, this).map(|()| this) }
    fn __exit__(t, this: Value, *exception) -> Result<Value> { ops::call_method(t, this, name!(t, "close"), &[]) }
    fn __del__(t, this: Value) -> Result<()> { finalize(t, this) }
    fn __next__(t, this: Value) -> Result<Value> {
        next_line(t, this)?.ok_or_else(|| Error::stop_iteration(t, Value::NONE))
    }

    /// Read to the end of a line, but at most `size` bytes.
    fn readline(t, this: Value, size: Limit = Limit::NONE, /) -> Result<Vec<u8>> { read_line(t, this, size) }
    /// Return a list of lines: all of them, or the first that add up to more than `hint`.
    fn readlines(t, this: Value, hint: Limit = Limit::NONE, /) -> Result<Gc<List>> { read_lines(t, this, hint) }
    /// Write each item, and add nothing between them.
    fn writelines(t, this: Value, lines: Value, /) -> Result<()> {
        check_open(t, this)?;
        ops::for_each(t, lines, |line| call_patiently(t, this, name!(t, "write"), &[line]).map(drop))
    }
}

methods! { pub ITERATION:
    fn __iter__(t, this: Value) -> Result<Value> { check_open(t, this).map(|()| this) }
}

methods! { DICT:
    get fn __dict__(t, this: Value) -> Option<Gc<Dict>> { this.own_dict(t, this.class(t)) }
}

methods! { pub UNPICKLABLE:
    fn __getstate__(t, this: Value) -> Result<()> {
        let class = ops::str(t, ops::get_attr(t, this.class(t).into(), name!(t, "__name__"))?)?;
        raise!(TypeError, "cannot pickle '{class}' instances")
    }
}

methods! { RAW:
    /// Read at most `size` bytes with one call of `readinto`, or everything.
    fn read(t, this: Value, size: Limit = Limit::NONE, /) -> Result<Value> {
        if size == Limit::NONE {
            return ops::call_method(t, this, name!(t, "readall"), &[]);
        }
        let room = new_bytearray(t, size.0)?;
        let Some(count) = ops::call_method(t, this, name!(t, "readinto"), &[room])?.not_none() else {
            return Ok(Value::NONE);
        };
        let count = ops::to_i64(t, count)?;
        match BytesLike::require(t, room)?.get(..count as usize) {
            Some(filled) => filled.into_value(t),
            None => raise!(ValueError, "readinto returned {count} outside buffer size {}", size.0),
        }
    }

    /// Read to the end of the stream.
    fn readall(t, this: Value) -> Result<Option<Vec<u8>>> { read_all(t, this) }
    fn readinto(t, this: Value, *arguments) -> Result<()> { raise!(NotImplementedError, "readinto") }
    fn write(t, this: Value, *arguments) -> Result<()> { raise!(NotImplementedError, "write") }
}

methods! { BUFFERED:
    /// Separate the raw stream from this one, and return it.
    fn detach(t, this: Value) -> Result<()> { unsupported("detach") }
    /// Read `size` bytes, unless the stream ends first, or everything.
    fn read(t, this: Value, size: Limit = Limit::NONE, /) -> Result<()> { unsupported("read") }
    /// Read at most `size` bytes, with at most one read of the raw stream.
    fn read1(t, this: Value, size: Limit = Limit::NONE, /) -> Result<()> { unsupported("read1") }
    /// Write all the bytes, and return their number.
    fn write(t, this: Value, b: BytesLike, /) -> Result<()> { unsupported("write") }
    fn readinto(t, this: Value, buffer: WritableBuffer, /) -> Result<usize> {
        read_into(t, this, name!(t, "read"), buffer)
    }
    fn readinto1(t, this: Value, buffer: WritableBuffer, /) -> Result<usize> {
        read_into(t, this, name!(t, "read1"), buffer)
    }
}

methods! { TEXT:
    /// Separate the binary stream from this one, and return it.
    fn detach(t, this: Value) -> Result<()> { unsupported("detach") }
    /// Read `size` characters, unless the stream ends first, or everything.
    fn read(t, this: Value, size: Limit = Limit::NONE, /) -> Result<()> { unsupported("read") }
    /// Read to the end of a line, but at most `size` characters.
    fn readline(t, this: Value, size: Limit = Limit::NONE, /) -> Result<()> { unsupported("readline") }
    /// Write a string, and return its length.
    fn write(t, this: Value, s: Gc<Str>, /) -> Result<()> { unsupported("write") }
    get fn encoding(t, this: Value) -> () {}
    get fn errors(t, this: Value) -> () {}
    get fn newlines(t, this: Value) -> () {}
}

fn is_marked_closed(t: &Thread, stream: Value) -> Result<bool> {
    Ok(stream.own_attr(t, stream.class(t), name!(t, "__IOBase_closed"))?.is_some())
}

fn close(t: &Thread, stream: Value) -> Result<()> {
    if is_marked_closed(t, stream)? {
        return Ok(());
    }
    let flushed = ops::call_method(t, stream, name!(t, "flush"), &[]);
    super::finally(flushed, stream.set_own_attr(t, stream.class(t), name!(t, "__IOBase_closed"), Value::TRUE))
}

fn check_open(t: &Thread, stream: Value) -> Result<()> {
    match ops::get_optional_attr(t, stream, name!(t, "closed"))? {
        Some(closed) if ops::is_true(t, closed)? => closed_file(),
        _ => Ok(()),
    }
}

/// `ability` is `readable`, `writable` or `seekable`.
pub fn check_can(t: &Thread, stream: Value, ability: Name) -> Result<bool> {
    if ask(t, stream, ability)? { Ok(true) } else { unsupported(&format!("File or stream is not {ability}.")) }
}

/// Closes a stream that nothing refers to. One that cannot say whether it is closed was never set up, or is detached.
fn finalize(t: &Thread, stream: Value) -> Result<()> {
    if is_in_use(stream) || says_closed(t, stream).unwrap_or(true) {
        return Ok(());
    }
    warn_of_leak(t, stream, stream);
    ops::call_method(t, stream, name!(t, "close"), &[]).map(drop)
}

/// As the runtime shuts down, a daemon thread may be waiting inside a stream, and never leave it.
fn is_in_use(stream: Value) -> bool {
    stream.cast::<Buffered>().is_some_and(|buffered| buffered.buffers.is_held())
        || stream.cast::<Wrapper>().is_some_and(|text| text.is_in_use())
}

/// Has the file beneath `stream` warn that `leaked` was never closed.
pub fn warn_of_leak(t: &Thread, stream: Value, leaked: Value) {
    // Not every stream has a file beneath it.
    let _ = ops::call_method(t, stream, name!(t, "_dealloc_warn"), &[leaked]);
}

pub fn next_line(t: &Thread, stream: Value) -> Result<Option<Value>> {
    let line = ops::call_method(t, stream, name!(t, "readline"), &[])?;
    Ok((ops::len(t, line)? > 0).then_some(line))
}

/// `None` if the stream has nothing ready.
pub fn read_all(t: &Thread, stream: Value) -> Result<Option<Vec<u8>>> {
    let mut all = Vec::new();
    loop {
        let chunk = call_patiently(t, stream, name!(t, "read"), &[Value::small(DEFAULT_BUFFER_SIZE as i64)])?;
        if chunk.is_none() {
            return Ok((!all.is_empty()).then_some(all));
        }
        match returned_bytes(chunk, "read")? {
            [] => return Ok(Some(all)),
            bytes => append(t, &mut all, bytes)?,
        }
    }
}

fn read_line(t: &Thread, stream: Value, limit: Limit) -> Result<Vec<u8>> {
    let can_peek = ops::get_optional_attr(t, stream, name!(t, "peek"))?.is_some();
    let fetch = |method: Name, size: usize| {
        let answer = call_patiently(t, stream, method, &[Value::small(size as i64)])?;
        let wrong = || error!(OSError, "{method}() should have returned a bytes object, not '{}'", answer.type_name());
        answer.cast::<Bytes>().map(Gc::<Bytes>::as_slice).ok_or_else(wrong)
    };
    let mut line = Vec::new();
    while line.len() < limit.0 && line.last() != Some(&b'\n') {
        let ahead = if can_peek { fetch(name!(t, "peek"), 1)? } else { &[] };
        let wanted = memchr::memchr(b'\n', ahead).map_or(ahead.len().max(1), |at| at + 1);
        match fetch(name!(t, "read"), wanted.min(limit.0 - line.len()))? {
            [] => break,
            bytes => append(t, &mut line, bytes)?,
        }
    }
    Ok(line)
}

fn read_lines(t: &Thread, stream: Value, hint: Limit) -> Result<Gc<List>> {
    let (iterator, mut lines, mut total) = (ops::iter(t, stream)?, Values::new(t), 0);
    while let Some(line) = ops::next(t, iterator)? {
        lines.push(line);
        t.poll()?;
        if hint != Limit::NONE && hint.0 > 0 {
            total += ops::len(t, line)?;
            if total > hint.0 {
                break;
            }
        }
    }
    Ok(lines.into_list())
}

fn read_into(t: &Thread, stream: Value, method: Name, room: WritableBuffer) -> Result<usize> {
    let size = room.len();
    let bytes = returned_bytes(ops::call_method(t, stream, method, &[Value::small(size as i64)])?, "read")?;
    if bytes.len() > size {
        raise!(ValueError, "read() returned too much data: {size} bytes requested, {} returned", bytes.len());
    }
    fill(t, room, bytes)
}

pub fn returned_bytes<'a>(returned: Value, method: &str) -> Result<&'a [u8]> {
    let bytes = returned.cast::<Bytes>().ok_or_else(|| error!(TypeError, "{method}() should return bytes"));
    bytes.map(Gc::<Bytes>::as_slice)
}

/// Extends `all`, whose final size is up to the stream.
#[inline]
pub fn append(t: &Thread, all: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    if all.capacity() - all.len() < bytes.len() {
        t.reserve(all.len() + bytes.len(), 2)?;
    }
    all.extend_from_slice(bytes);
    Ok(())
}

/// Puts `bytes` at the start of `room`, and returns their number.
pub fn fill(t: &Thread, room: WritableBuffer, bytes: &[u8]) -> Result<usize> {
    room.write(t, 0, bytes)?;
    Ok(bytes.len())
}

pub fn new_bytearray(t: &Thread, size: usize) -> Result<Value> {
    t.reserve(size, 1).map(|()| t.new(ByteArray::filled(t, size, |_| ())).into())
}
