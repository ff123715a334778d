//! `bytearray`.

use std::cmp::Ordering;

use super::buffer::{self, BytesLike};
use super::bytes::{self, Byte, Needle, binary_methods};
use super::codec;
use super::string::shared::{self, Stringy};
use super::string::table::shared_methods;
use super::string::{Given, iterator};
use crate::ops::native::prelude::*;
use crate::text::{quote, search};

class! {
    /// bytearray(source=b'') -> bytearray
    /// bytearray(string, encoding, errors='strict') -> bytearray
    ///
    /// A mutable sequence of bytes: so many zeros, a copy of a buffer or iterable, or a string encoded.
    pub static BYTEARRAY = "bytearray" for ByteArray, members [METHODS, BINARY, SHARED], flags [BASE, MATCHES_SELF];
}

impl ByteArray {
    pub fn new(t: &Thread, bytes: &[u8]) -> Gc<ByteArray> {
        Stringy::make(t, bytes, bytes.len())
    }
}

impl Gc<ByteArray> {
    #[inline]
    pub fn to_bytes(self, t: &Thread) -> Gc<Bytes> {
        let bytes = self.bytes(t);
        bytes.to_bytes(0..bytes.len())
    }
}

impl Stringy for Gc<ByteArray> {
    type Like<'a> = &'a [u8];
    type Operand = BytesLike;
    const NAME: &'static str = "bytearray";

    fn contents<'a>(self, t: &Thread) -> &'a [u8] {
        let bytes = self.bytes(t);
        bytes.snapshot(0..bytes.len())
    }

    #[inline(always)]
    fn peek<R>(self, t: &Thread, body: impl FnOnce(&[u8]) -> R) -> R {
        body(&self.bytes(t))
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.len()
    }

    fn operand(t: &Thread, value: Value) -> Result<Option<BytesLike>> {
        BytesLike::of(t, value)
    }

    fn operand_bytes<'a>(operand: BytesLike) -> &'a [u8] {
        operand.as_slice()
    }

    fn filled(t: &Thread, len: usize, _: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        t.new(ByteArray::filled(t, len, fill))
    }

    fn cut(self, t: &Thread, part: &[u8]) -> Self {
        ByteArray::new(t, part)
    }

    fn is_reusable(self) -> bool {
        false
    }

    fn order(self, t: &Thread, other: Value) -> Result<Option<Ordering>> {
        let other = if other.cast::<buffer::View>().is_some() {
            BytesLike::of(t, other).ok().flatten()
        } else {
            BytesLike::of(t, other)?
        };
        Ok(other.map(|other| self.peek(t, |bytes| bytes.cmp(&other))))
    }
}

shared_methods!(SHARED for Gc<ByteArray>, sought Needle);
binary_methods!(BINARY for Gc<ByteArray>, as bytes by |t, array: Gc<ByteArray>| array.to_bytes(t));

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<ByteArray>> {
        t.new_as(class, ByteArray::filled(t, 0, |_| {}))
    }

    fn __init__(
        t, this: Gc<ByteArray>, source: Option<Value> = None, encoding: Given<&str> = Given(None),
        errors: Given<&str> = Given(None)
    ) -> Result<()> {
        if !this.is_empty() {
            this.bytes(t).resize(0)?;
        }
        if let (Some(count @ 0..), None) = (source.and_then(Value::as_small), encoding.0.or(errors.0)) {
            return this.bytes(t).reset(count as usize);
        }
        let contents = bytes::from_source(t, source, encoding.0, errors.0, "bytearray")?;
        this.bytes(t).share(contents)
    }

    fn __repr__(t, this: Gc<ByteArray>) -> TextBuf { repr(t, this) }
    fn __str__(t, this: Gc<ByteArray>) -> TextBuf { repr(t, this) }
    fn __iter__(t, this: Gc<ByteArray>) -> Value { iterator::over(t, &iterator::BYTEARRAY_ITERATOR, this.into()) }
    fn __sizeof__(t, this: Gc<ByteArray>) -> usize { Gc::<ByteArray>::END + this.bytes(t).capacity() }
    /// How many bytes it has room for.
    fn __alloc__(t, this: Gc<ByteArray>) -> usize { this.bytes(t).capacity() }
    fn __release_buffer__(t, this: Gc<ByteArray>, buffer: Gc<buffer::View>, /) -> () { buffer.release(t) }
    fn __reduce__(t, this: Gc<ByteArray>) -> Result<Value> { reduce(t, this, 2) }
    fn __reduce_ex__(t, this: Gc<ByteArray>, proto: i32 = 0, /) -> Result<Value> { reduce(t, this, proto) }

    fn __setitem__(t, this: Gc<ByteArray>, key: Value, value: Value, /) -> Result<()> {
        if let Some(slice) = key.cast() {
            return assign_slice(t, this, ops::SliceBounds::of(t, slice)?, value);
        }
        let (index, Byte(byte)) = (bytes::index_of(t, key, "bytearray")?, Byte::require(t, value)?);
        let mut bytes = this.bytes(t);
        let at = position(index, &bytes)?;
        bytes.edit(at..at + 1)[0] = byte;
        Ok(())
    }

    fn __delitem__(t, this: Gc<ByteArray>, key: Value, /) -> Result<()> {
        if let Some(slice) = key.cast() {
            return delete_slice(t, this, ops::SliceBounds::of(t, slice)?);
        }
        let (index, mut bytes) = (bytes::index_of(t, key, "bytearray")?, this.bytes(t));
        let at = position(index, &bytes)?;
        bytes.splice(at..at + 1, b"")
    }

    fn __iadd__(t, this: Gc<ByteArray>, other: Value, /) -> Result<Gc<ByteArray>> {
        let Some(tail) = BytesLike::of(t, other)? else {
            raise!(TypeError, "can't concat {} to {}", other.type_name(), this.value().type_name());
        };
        extend(t, this, &tail).map(|()| this)
    }

    fn __imul__(t, this: Gc<ByteArray>, times: Value, /) -> Result<Value> {
        let Some(repeated) = shared::repeat(t, this, times)?.cast::<ByteArray>() else {
            return Ok(Value::NOT_IMPLEMENTED);
        };
        let (repeated, mut bytes) = (repeated.contents(t), this.bytes(t));
        bytes.splice(0..bytes.len(), repeated).map(|()| this.into())
    }

    /// Adds a byte at the end.
    fn append(t, this: Gc<ByteArray>, item: Byte, /) -> Result<()> { this.bytes(t).extend(&[item.0]) }

    /// Adds the bytes of a buffer, or the integers of an iterable, at the end.
    fn extend(t, this: Gc<ByteArray>, iterable_of_ints: Value, /) -> Result<()> {
        extend(t, this, bytes_to_add(t, iterable_of_ints)?)
    }

    /// Adds a byte before `index`.
    fn insert(t, this: Gc<ByteArray>, index: i64, item: Byte, /) -> Result<()> {
        let mut bytes = this.bytes(t);
        let at = if index < 0 { index + bytes.len() as i64 } else { index }.clamp(0, bytes.len() as i64) as usize;
        bytes.splice(at..at, &[item.0])
    }

    /// Takes out the byte at `index`; the last one by default.
    fn pop(t, this: Gc<ByteArray>, index: i64 = -1, /) -> Result<u8> {
        let mut bytes = this.bytes(t);
        match bytes::position(index, bytes.len()).map(|at| (at, bytes[at])) {
            Some((at, byte)) => bytes.splice(at..at + 1, b"").map(|()| byte),
            None if bytes.is_empty() => raise!(IndexError, "pop from empty bytearray"),
            None => raise!(IndexError, "pop index out of range"),
        }
    }

    /// Takes out the first byte that equals `value`.
    fn remove(t, this: Gc<ByteArray>, value: Byte, /) -> Result<()> {
        let mut bytes = this.bytes(t);
        let at = memchr::memchr(value.0, &bytes).ok_or_else(|| error!(ValueError, "value not found in bytearray"))?;
        bytes.splice(at..at + 1, b"")
    }

    /// Cuts it to `size` bytes, or pads it with zeros.
    fn resize(t, this: Gc<ByteArray>, size: i64, /) -> Result<()> {
        let len = size.try_into().map_err(|_| error!(ValueError, "Can only resize to positive sizes, got {size}"))?;
        t.reserve(len, 1)?;
        this.bytes(t).resize(len)
    }

    /// Takes out every byte.
    fn clear(t, this: Gc<ByteArray>) -> Result<()> { this.bytes(t).resize(0) }
    /// A new `bytearray` with the same bytes.
    fn copy(t, this: Gc<ByteArray>) -> Gc<ByteArray> { ByteArray::new(t, &this.bytes(t)) }

    /// Reverses the bytes in place.
    fn reverse(t, this: Gc<ByteArray>) -> () {
        let mut bytes = this.bytes(t);
        bytes.edit(0..bytes.len()).reverse();
    }
}

#[inline]
fn position(index: i64, bytes: &[u8]) -> Result<usize> {
    bytes::position(index, bytes.len()).ok_or_else(|| error!(IndexError, "bytearray index out of range"))
}

fn repr(t: &Thread, this: Gc<ByteArray>) -> TextBuf {
    let (literal, mut out) = (this.peek(t, |bytes| quote::repr(bytes)), TextBuf::from(this.class().name().text()));
    let literal = literal.as_text();
    out.push("(");
    if literal.as_bytes().ends_with(b"\"") {
        // Unlike `bytes`, it escapes single quotes even between double ones.
        out.push(&search::replace(literal, "'".into(), "\\'".into(), usize::MAX).0);
    } else {
        out.push(literal);
    }
    out.push(")");
    out
}

fn reduce(t: &Thread, this: Gc<ByteArray>, protocol: i32) -> Result<Value> {
    let state = ops::call_method(t, this.into(), name!(t, "__getstate__"), &[])?;
    match this.contents(t) {
        [] => (this.class(), Tuple::empty(t), state).into_value(t),
        bytes if protocol < 3 => {
            (this.class(), (codec::basic::decode_latin1(t, bytes), "latin-1"), state).into_value(t)
        }
        bytes => (this.class(), (bytes,), state).into_value(t),
    }
}

fn bytes_to_add<'a>(t: &Thread, source: Value) -> Result<&'a [u8]> {
    match bytes::buffer_contents(t, source)? {
        Some(bytes) => Ok(bytes),
        None if source.cast::<Str>().is_some_and(|string| !string.is_empty()) => {
            raise!(TypeError, "expected iterable of integers; got: 'str'")
        }
        None if !ops::is_iterable(t, source) => raise!(TypeError, "can't extend bytearray with {}", source.type_name()),
        None => {
            ops::length_hint(t, source, 0)?;
            Ok(Bytes::new(t, &bytes::from_integers(t, source, "bytearray")?).as_slice())
        }
    }
}

#[inline]
fn extend(t: &Thread, this: Gc<ByteArray>, tail: &[u8]) -> Result<()> {
    this.bytes(t).extend(tail)
}

fn assign_slice(t: &Thread, this: Gc<ByteArray>, bounds: ops::SliceBounds, source: Value) -> Result<()> {
    if source.is_int() || matches!(source.kind(), Kind::Str | Kind::Float | Kind::Complex) {
        raise!(TypeError, "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
    }
    let new = match BytesLike::of(t, source) {
        Ok(Some(new)) => new.as_slice(),
        _ => bytes::from_source(t, Some(source), None, None, "bytearray")?.as_slice(),
    };
    if new.is_empty() {
        return delete_slice(t, this, bounds);
    }
    let mut bytes = this.bytes(t);
    let picked = bounds.fit(bytes.len());
    if let Some(range) = picked.contiguous() {
        return bytes.splice(range, new);
    } else if picked.count != new.len() {
        raise!(ValueError, "attempt to assign bytes of size {} to extended slice of size {}", new.len(), picked.count);
    }
    let all = bytes.edit(0..bytes.len());
    picked.positions().zip(new).for_each(|(at, &byte)| all[at] = byte);
    Ok(())
}

fn delete_slice(t: &Thread, this: Gc<ByteArray>, bounds: ops::SliceBounds) -> Result<()> {
    let mut bytes = this.bytes(t);
    let picked = bounds.fit(bytes.len());
    if let Some(range) = picked.contiguous() {
        return bytes.splice(range, b"");
    }
    let Some(first) = picked.positions().min() else { return Ok(()) };
    let step = picked.step.unsigned_abs() as usize;
    let is_kept = |offset: usize| !offset.is_multiple_of(step) || offset / step >= picked.count;
    let kept: ByteBuf =
        bytes[first..].iter().enumerate().filter(|&(at, _)| is_kept(at)).map(|(_, &byte)| byte).collect();
    bytes.splice(first..bytes.len(), &kept)
}
