//! `BytesIO`: a binary stream in memory.

use super::base::{self, BUFFERED_BASE, ITERATION};
use super::{Limit, closed_file};
use crate::builtins::buffer::{self, BytesLike, View, WritableBuffer};
use crate::ops::native::prelude::*;

traced! {
    /// The lock of `data` covers the other fields too.
    pub struct BytesIo {
        data: Gc<ByteArray>,
        /// May lie past the end.
        position: Scalar<usize>,
        is_closed: Scalar<bool>,
    }
}

class! {
    /// A binary stream that keeps its contents in memory.
    pub static BYTES_IO = "_io.BytesIO" for BytesIo, bases [BUFFERED_BASE], members [METHODS, ITERATION],
        flags [BASE, DICT];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<BytesIo>> {
        let data = t.new(ByteArray::filled(t, 0, |_| ()));
        new_in_memory(t, class, BytesIo { data, position: 0.into(), is_closed: false.into() })
    }

    fn __init__(t, this: Gc<BytesIo>, initial_bytes: Value = Value::NONE) -> Result<()> {
        this.replace(t, initial_bytes.not_none().unwrap_or_else(|| Bytes::new(t, b"").into()), 0)
    }

    /// Return all the contents.
    fn getvalue(t, this: Gc<BytesIo>) -> Result<Gc<Bytes>> { this.open(t).map(|data| data.to_bytes(0..data.len())) }

    /// Return a writable view of the contents.
    fn getbuffer(t, this: Gc<BytesIo>) -> Result<Gc<View>> {
        drop(this.open(t)?);
        Ok(buffer::export(t, this.data.into(), this.data.into(), "B", 1))
    }

    fn read(t, this: Gc<BytesIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Bytes>> { this.take(t, size, false) }
    fn read1(t, this: Gc<BytesIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Bytes>> { this.take(t, size, false) }
    fn readline(t, this: Gc<BytesIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Bytes>> { this.take(t, size, true) }

    fn readinto(t, this: Gc<BytesIo>, buffer: WritableBuffer, /) -> Result<usize> {
        base::fill(t, buffer, this.take(t, Limit(buffer.len()), false)?.as_slice())
    }

    fn readlines(t, this: Gc<BytesIo>, size: Limit = Limit::NONE, /) -> Result<Gc<List>> {
        let (mut lines, mut left) = (Values::new(t), if size.0 == 0 { usize::MAX } else { size.0 });
        while left > 0 && let Some(line) = this.next_line(t)? {
            lines.push(line.into());
            left = left.saturating_sub(line.as_slice().len());
            t.poll()?;
        }
        Ok(lines.into_list())
    }

    next fn __next__(t, this: Gc<BytesIo>) -> Result<Option<Value>> { Ok(this.next_line(t)?.map(Gc::value)) }
    fn write(t, this: Gc<BytesIo>, b: BytesLike, /) -> Result<usize> { this.write(t, &b).map(|()| b.len()) }
    fn tell(t, this: Gc<BytesIo>) -> Result<usize> { this.open(t).map(|_| this.position.get()) }

    fn seek(t, this: Gc<BytesIo>, pos: i64, whence: i32 = 0, /) -> Result<usize> {
        let data = this.open(t)?;
        let origin = match whence {
            0 if pos < 0 => raise!(ValueError, "negative seek value {pos}"),
            0 => 0,
            1 => this.position.get(),
            2 => data.len(),
            _ => raise!(ValueError, "invalid whence ({whence}, should be 0, 1 or 2)"),
        };
        let target = pos.checked_add(origin as i64).ok_or_else(|| error!(OverflowError, "new position too large"))?;
        this.position.set(target.max(0) as usize);
        Ok(this.position.get())
    }

    fn truncate(t, this: Gc<BytesIo>, size: Option<i64> = None, /) -> Result<usize> {
        let mut data = this.open(t)?;
        let len = match size {
            Some(negative @ ..0) => raise!(ValueError, "negative size value {negative}"),
            _ => size.map_or(this.position.get(), |len| len as usize),
        };
        let kept = len.min(data.len());
        data.resize(kept).map(|()| len)
    }

    fn close(t, this: Gc<BytesIo>) -> () { this.is_closed.set(true) }
    fn flush(t, this: Gc<BytesIo>) -> Result<()> { this.open(t).map(drop) }
    fn isatty(t, this: Gc<BytesIo>) -> Result<bool> { this.open(t).map(|_| false) }
    fn readable(t, this: Gc<BytesIo>) -> Result<bool> { this.open(t).map(|_| true) }
    fn writable(t, this: Gc<BytesIo>) -> Result<bool> { this.open(t).map(|_| true) }
    fn seekable(t, this: Gc<BytesIo>) -> Result<bool> { this.open(t).map(|_| true) }
    get fn closed(t, this: Gc<BytesIo>) -> bool { this.is_closed.get() }

    fn __getstate__(t, this: Gc<BytesIo>) -> Result<(Gc<Bytes>, usize, Option<Gc<Dict>>)> {
        let attributes = saved_attributes(t, this.into());
        this.open(t).map(|data| (Bytes::new(t, &data), this.position.get(), attributes))
    }

    fn __setstate__(t, this: Gc<BytesIo>, state: Value, /) -> Result<()> {
        let [value, position, attributes] = saved_state(this.into(), state)?;
        drop(this.open(t)?);
        this.replace(t, value, saved_position(t, position)?)?;
        restore_attributes(t, this.into(), attributes)
    }
}

impl BytesIo {
    #[inline]
    fn open<'t>(&self, t: &'t Thread) -> Result<ByteGuard<'t>> {
        let data = self.data.bytes(t);
        if self.is_closed.get() { closed_file() } else { Ok(data) }
    }

    fn replace(&self, t: &Thread, source: Value, position: usize) -> Result<()> {
        let bytes =
            source.exact().map_or_else(|| BytesLike::require(t, source).map(|bytes| Bytes::new(t, &bytes)), Ok)?;
        let mut data = self.data.bytes(t);
        data.share(bytes)?;
        self.position.set(position);
        self.is_closed.set(false);
        Ok(())
    }

    #[inline(always)]
    fn take(&self, t: &Thread, limit: Limit, stops_at_newline: bool) -> Result<Gc<Bytes>> {
        let data = self.open(t)?;
        let start = self.position.get().min(data.len());
        let rest = &data[start..][..limit.0.min(data.len() - start)];
        let len = stops_at_newline.then(|| memchr::memchr(b'\n', rest)).flatten().map_or(rest.len(), |at| at + 1);
        self.position.set(self.position.get() + len);
        Ok(data.to_bytes(start..start + len))
    }

    fn next_line(&self, t: &Thread) -> Result<Option<Gc<Bytes>>> {
        Ok(Some(self.take(t, Limit::NONE, true)?).filter(|line| !line.as_slice().is_empty()))
    }

    #[inline]
    pub fn write(&self, t: &Thread, bytes: &[u8]) -> Result<()> {
        let (mut data, start) = (self.open(t)?, self.position.get());
        if bytes.is_empty() {
            return Ok(());
        } else if start > data.len() {
            data.resize(start)?;
        }
        if start == data.len() {
            data.extend(bytes)?;
        } else {
            data.splice(start..data.len().min(start + bytes.len()), bytes)?;
        }
        Ok(self.position.set(start + bytes.len()))
    }
}

/// A stream in memory has nothing to release, so only a subclass is finalized.
pub fn new_in_memory<T: Object>(t: &Thread, class: Gc<Type>, body: T) -> Result<Gc<T>> {
    if class == t.class_of::<T>() { Ok(t.new(body)) } else { t.new_as(class, body) }
}

pub fn saved_attributes(t: &Thread, stream: Value) -> Option<Gc<Dict>> {
    stream.dict_field(stream.class(t)).and_then(Field::get).map(|dict| dict.copy(t))
}

/// The first items of the argument of `__setstate__`.
pub fn saved_state<const N: usize>(stream: Value, state: Value) -> Result<[Value; N]> {
    state.cast::<Tuple>().and_then(|state| state.items().first_chunk().copied()).ok_or_else(|| {
        error!(TypeError, "{}.__setstate__ argument should be {N}-tuple, got {}", stream.type_name(), state.type_name())
    })
}

pub fn saved_position(t: &Thread, position: Value) -> Result<usize> {
    ops::to_i64(t, position)?.try_into().map_err(|_| error!(ValueError, "position value cannot be negative"))
}

pub fn restore_attributes(t: &Thread, stream: Value, attributes: Value) -> Result<()> {
    match (Option::<Gc<Dict>>::require(t, attributes)?, stream.own_dict(t, stream.class(t))) {
        (Some(saved), Some(own)) => own.update(t, saved),
        _ => Ok(()),
    }
}
