//! `bytes`, and what it has in common with `bytearray` alone.

use std::cmp::Ordering;

use super::buffer::{self, BytesLike};
use super::string::shared::{self, Sought, Stringy};
use super::string::table::shared_methods;
use super::string::{Given, iterator};
use super::{bytes, codec};
use crate::object::exceptions::TypeError;
use crate::ops::native::prelude::*;
use crate::text::{quote, scan, search};

impl Stringy for Gc<Bytes> {
    type Like<'a> = &'a [u8];
    type Operand = BytesLike;
    const NAME: &'static str = "bytes";

    #[inline(always)]
    fn contents<'a>(self, _: &Thread) -> &'a [u8] {
        self.as_slice()
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.as_slice().len()
    }

    #[inline(always)]
    fn operand(t: &Thread, value: Value) -> Result<Option<BytesLike>> {
        BytesLike::of(t, value)
    }

    #[inline(always)]
    fn operand_bytes<'a>(operand: BytesLike) -> &'a [u8] {
        operand.as_slice()
    }

    #[inline(always)]
    fn filled(t: &Thread, len: usize, _: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        if len == 0 { Bytes::new(t, b"") } else { Bytes::filled(t, len, fill) }
    }

    #[inline(always)]
    fn cut(self, t: &Thread, part: &[u8]) -> Self {
        self.excerpt(t, part)
    }

    #[inline(always)]
    fn is_reusable(self) -> bool {
        self.value().exact::<Bytes>().is_some()
    }

    fn order(self, _: &Thread, other: Value) -> Result<Option<Ordering>> {
        Ok(other.cast::<Bytes>().map(|other| self.as_slice().cmp(other.as_slice())))
    }
}

/// An integer from 0 to 255.
#[derive(Clone, Copy)]
pub struct Byte(pub u8);

impl FromValue for Byte {
    #[inline(always)]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Byte>> {
        let byte = u8::try_from(ops::to_clamped(t, value)?);
        byte.map(|byte| Some(Byte(byte))).map_err(|_| error!(ValueError, "byte must be in range(0, 256)"))
    }
}

/// What a search of bytes looks for.
pub enum Needle {
    One(u8),
    Many(BytesLike),
}

impl FromValue for Needle {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Needle>> {
        if value.as_small().is_none() {
            if let Some(bytes) = BytesLike::of(t, value)? {
                return Ok(Some(Needle::Many(bytes)));
            } else if !ops::has_special(t, value, name!(t, "__index__")) {
                raise!(TypeError, "argument should be integer or bytes-like object, not '{}'", value.type_name());
            }
        }
        Ok(Some(Needle::One(Byte::require(t, value)?.0)))
    }
}

impl Sought for Needle {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Needle::One(byte) => std::slice::from_ref(byte),
            Needle::Many(bytes) => bytes,
        }
    }
}

/// Declares the table of methods that `bytes` and `bytearray` share, for one of them.
macro_rules! binary_methods {
    ($vis:vis $table:ident for $S:ty, as bytes by $freeze:expr) => {
        methods! { $vis $table:
            fn __getitem__(t, this: $S, key: Value, /) -> Result<Value> { bytes::subscript(t, this, key) }
            fn __contains__(t, this: $S, key: Value, /) -> Result<bool> { bytes::contains(t, this, key) }
            fn __add__(t, this: $S, other: Value, /) -> Result<Value> { bytes::concatenate(t, this, other) }
            fn __buffer__(t, this: $S, flags: i32, /) -> Result<Gc<buffer::View>> {
                buffer::export(t, this.into(), this.into(), "B", 1).granting(flags.into())
            }

            /// The bytes as text. `errors` names the handler for those that the encoding does not allow.
            fn decode(t, this: $S, encoding: &str = "utf-8", errors: &str = "strict") -> Result<Gc<Str>> {
                codec::decode_object(t, $freeze(t, this), encoding, errors)
            }
            /// The bytes-like objects of an iterable, with these bytes between them.
            fn join(t, this: $S, iterable_of_bytes: Value, /) -> Result<$S> { bytes::join(t, this, iterable_of_bytes) }
            /// A copy with `new` for the first `count` of `old`, or for all.
            fn replace(t, this: $S, old: BytesLike, new: BytesLike, count: i64 = -1, /) -> Result<$S> {
                shared::replace(t, this, old, new, count)
            }
            /// A copy without the bytes in `delete`, and with each other one replaced by its item in `table`.
            fn translate(
                t, this: $S, table: Option<bytes::ByteMap>, /, delete: BytesLike = BytesLike::default()
            ) -> Result<$S> {
                bytes::translate(t, this, table, &delete)
            }
            /// A table for `translate` that replaces each byte of `frm` by its fellow in `to`.
            static fn maketrans(t, frm: BytesLike, to: BytesLike, /) -> Result<ByteBuf> { bytes::make_table(&frm, &to) }
            /// Two hexadecimal digits for each byte, with `sep` between groups counted from the right.
            ///
            /// >>> b'abc'.hex(':', 2), bytearray(b'abc').hex(':', -2)
            /// ('61:6263', '6162:63')
            fn hex(t, this: $S, sep: Option<Value> = None, bytes_per_sep: i32 = 1) -> Result<Gc<Str>> {
                bytes::to_hex(t, this.contents(t), sep, bytes_per_sep)
            }
            /// The bytes that pairs of hexadecimal digits stand for. Whitespace may lie between the pairs.
            class fn fromhex(t, class: Gc<Type>, string: Value, /) -> Result<Value> {
                let made = bytes::from_hex::<$S>(t, string)?;
                if class == made.class() { Ok(made.into()) } else { ops::call(t, class.into(), &[made.into()]) }
            }
        }
    };
}
pub(super) use binary_methods;

shared_methods!(pub SHARED for Gc<Bytes>, sought Needle);
binary_methods!(pub BINARY for Gc<Bytes>, as bytes by |_, bytes| bytes);

const DOC: &str = "bytes(source=b'') -> bytes\nbytes(string, encoding, errors='strict') -> bytes\n\n\
                   An immutable sequence of bytes: so many zeros, a copy of a buffer or iterable, or a string encoded.";

methods! { pub BYTES:
    const fn __doc__(t) -> &'static str { DOC }

    fn __new__(
        t, class: Gc<Type>, source: Option<Value> = None, encoding: Given<&str> = Given(None),
        errors: Given<&str> = Given(None)
    ) -> Result<Gc<Bytes>> {
        let bytes = construct(t, source, encoding.0, errors.0)?;
        if class == t.class_of::<Bytes>() { Ok(bytes) } else { Bytes::new_as(t, class, bytes.as_slice()) }
    }

    fn __repr__(t, this: Gc<Bytes>) -> TextBuf { quote::repr(this.as_slice()) }
    fn __str__(t, this: Gc<Bytes>) -> TextBuf { quote::repr(this.as_slice()) }
    fn __hash__(t, this: Gc<Bytes>) -> i64 { this.hash() }
    fn __iter__(t, this: Gc<Bytes>) -> Value { iterator::over(t, &iterator::BYTES_ITERATOR, this.into()) }
    fn __bytes__(t, this: Gc<Bytes>) -> Gc<Bytes> { this.part(t, this.as_slice()) }
    fn __getnewargs__(t, this: Gc<Bytes>) -> (Gc<Bytes>,) { (Bytes::new(t, this.as_slice()),) }
    fn __sizeof__(t, this: Gc<Bytes>) -> usize { Gc::<Bytes>::END + this.count() }
}

/// What `__bytes__` gives, if there is one.
pub fn by_special_method(t: &Thread, value: Value) -> Result<Option<Gc<Bytes>>> {
    let check = |result: Value| {
        result.cast().ok_or_else(|| error!(TypeError, "__bytes__ returned non-bytes (type {})", result.type_name()))
    };
    ops::call_special(t, value, name!(t, "__bytes__"), &[])?.map(check).transpose()
}

/// The bytes of a buffer, contiguous or not.
pub fn buffer_contents<'a>(t: &Thread, value: Value) -> Result<Option<&'a [u8]>> {
    if let Some(view) = value.cast::<buffer::View>() {
        return view.contents(t).map(Some);
    }
    Ok(BytesLike::of(t, value)?.map(BytesLike::as_slice))
}

fn construct(t: &Thread, source: Option<Value>, encoding: Option<&str>, errors: Option<&str>) -> Result<Gc<Bytes>> {
    match source.filter(|_| encoding.or(errors).is_none()).map(|source| by_special_method(t, source)).transpose()? {
        Some(Some(bytes)) => Ok(bytes),
        _ => from_source(t, source, encoding, errors, "bytes"),
    }
}

/// What the arguments of `bytes()` or `bytearray()` stand for. `class` says which.
pub fn from_source(
    t: &Thread,
    source: Option<Value>,
    encoding: Option<&str>,
    errors: Option<&str>,
    class: &str,
) -> Result<Gc<Bytes>> {
    let copy = |bytes: &[u8]| Ok(Bytes::new(t, bytes));
    let source = match (source.and_then(Value::cast::<Str>), encoding, source) {
        (Some(text), Some(name), _) => {
            return codec::encode(t, text, name, errors.unwrap_or("strict"));
        }
        (Some(_), None, _) => raise!(TypeError, "string argument without an encoding"),
        (None, Some(_), _) => raise!(TypeError, "encoding without a string argument"),
        _ if errors.is_some() => raise!(TypeError, "errors without a string argument"),
        (.., None) => return copy(b""),
        (.., Some(source)) => source,
    };
    if let Some(bytes) = source.exact::<Bytes>() {
        return Ok(bytes);
    } else if let Some(array) = source.exact::<ByteArray>() {
        return Ok(array.to_bytes(t));
    } else if let Some(view) = source.cast::<buffer::View>() {
        return view.to_bytes(t);
    } else if matches!(source.exact_kind(), Kind::List | Kind::Tuple) {
        return copy(&from_integers(t, source, class)?);
    }
    match ops::optional_index(t, source) {
        Ok(Some(count)) => {
            let count = usize::try_from(ops::to_i64(t, count)?).map_err(|_| error!(ValueError, "negative count"))?;
            return shared::sized(t, count, count, |_| {});
        }
        Err(error) if !error.is(&TypeError) => return Err(error),
        _ => {}
    }
    match buffer_contents(t, source)? {
        Some(bytes) => copy(bytes),
        None if ops::is_iterable(t, source) => copy(&from_integers(t, source, class)?),
        None => raise!(TypeError, "cannot convert '{}' object to {class}", source.type_name()),
    }
}

/// The items of an iterable, each of which must be a byte. `class` is the type that they are for.
pub fn from_integers(t: &Thread, iterable: Value, class: &str) -> Result<ByteBuf> {
    let mut bytes = ByteBuf::with_capacity(ops::simple_len(iterable).unwrap_or(0));
    ops::for_each(t, iterable, |item| {
        match u8::try_from(ops::to_clamped(t, item)?) {
            Ok(byte) => bytes.push(byte),
            Err(_) => raise!(ValueError, "{} must be in range(0, 256)", if class == "bytes" { class } else { "byte" }),
        }
        Ok(())
    })?;
    Ok(bytes)
}

/// A subscript that is not a slice. `kind` names the container in the error.
#[inline]
pub fn index_of(t: &Thread, key: Value, kind: &str) -> Result<i64> {
    match key.as_small() {
        Some(index) => Ok(index),
        None => match ops::optional_index(t, key)? {
            Some(index) => ops::to_clamped(t, index),
            None => raise!(TypeError, "{kind} indices must be integers or slices, not {}", key.type_name()),
        },
    }
}

/// Where an index, which if negative counts from the end, falls among `len` items.
#[inline]
pub fn position(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok().filter(|&at| at < len)
}

#[inline]
pub fn subscript<S: Stringy>(t: &Thread, this: S, key: Value) -> Result<Value> {
    if let Some(slice) = key.cast::<Slice>() {
        let bounds = ops::SliceBounds::of(t, slice)?;
        return Ok(this.peek(t, |bytes| match bounds.fit(bytes.len()) {
            picked if picked.contiguous() == Some(0..bytes.len()) && this.is_reusable() => this.into(),
            picked => shared::pick::<S>(t, bytes, picked).into(),
        }));
    }
    let is_array = S::NAME == "bytearray";
    let index = index_of(t, key, if is_array { S::NAME } else { "byte" })?;
    let byte = this.peek(t, |bytes| position(index, bytes.len()).map(|at| Value::small(bytes[at].into())));
    byte.ok_or_else(|| error!(IndexError, "{}index out of range", if is_array { "bytearray " } else { "" }))
}

pub fn contains<S: Stringy>(t: &Thread, this: S, key: Value) -> Result<bool> {
    if let Some(byte) = key.as_small().and_then(|int| u8::try_from(int).ok()) {
        return Ok(this.peek(t, |bytes| scan::find_byte(bytes, byte).is_some()));
    }
    let is_index = key.is_int() || key.kind() != Kind::Bytes && ops::has_special(t, key, name!(t, "__index__"));
    let needle = if is_index { Needle::require(t, key)? } else { Needle::Many(BytesLike::require(t, key)?) };
    Ok(this.peek(t, |bytes| search::find(bytes, needle.bytes()).is_some()))
}

pub fn concatenate<S: Stringy>(t: &Thread, this: S, other: Value) -> Result<Value> {
    let Some(tail) = BytesLike::of(t, other)? else { return Ok(Value::NOT_IMPLEMENTED) };
    if tail.is_empty() && this.is_reusable() {
        return Ok(this.into());
    }
    let head = this.contents(t);
    let len = head.len() + tail.len();
    shared::sized::<S>(t, len, len, |room| shared::write_joined(room, b"", [head, &tail].into_iter())).map(S::into)
}

pub fn join<S: Stringy>(t: &Thread, this: S, iterable: Value) -> Result<S> {
    let (separator, mut items) = (this.contents(t), shared::items_to_join(t, iterable)?);
    let mut len = items.len().saturating_sub(1) * separator.len();
    for at in 0..items.len() {
        let item = items[at];
        let Some(bytes) = BytesLike::of(t, item)? else {
            raise!(TypeError, "sequence item {at}: expected a bytes-like object, {} found", item.type_name());
        };
        if item.exact::<Bytes>().is_none() {
            items.set(at, Bytes::new(t, &bytes).into());
        }
        len += bytes.len();
    }
    let parts = items.iter().filter_map(|item| item.cast::<Bytes>()).map(|item| item.as_slice());
    shared::sized(t, len, len, |room| shared::write_joined(room, separator, parts))
}

/// What each byte is to become.
pub struct ByteMap(&'static [u8; 256]);

impl FromValue for ByteMap {
    fn from_value(t: &Thread, value: Value) -> Result<Option<ByteMap>> {
        let table = BytesLike::require(t, value)?.as_slice().try_into();
        table
            .map(|table| Some(ByteMap(table)))
            .map_err(|_| error!(ValueError, "translation table must be 256 characters long"))
    }
}

pub fn translate<S: Stringy>(t: &Thread, this: S, table: Option<ByteMap>, deleted: &[u8]) -> Result<S> {
    let table = table.map_or_else(|| std::array::from_fn(|byte| byte as u8), |table| *table.0);
    let (bytes, map) = (this.contents(t), |&byte: &u8| table[usize::from(byte)]);
    if deleted.is_empty() {
        return shared::sized(t, bytes.len(), bytes.len(), |room| {
            room.iter_mut().zip(bytes).for_each(|(to, from)| *to = map(from));
        });
    }
    let mut is_kept = [true; 256];
    deleted.iter().for_each(|&byte| is_kept[usize::from(byte)] = false);
    let mut out = ByteBuf::new();
    let (room, mut len) = (out.spare(bytes.len()), 0);
    for byte in bytes {
        room[len] = map(byte);
        len += usize::from(is_kept[usize::from(*byte)]);
    }
    Ok(S::make(t, &room[..len], len))
}

pub fn make_table(from: &[u8], to: &[u8]) -> Result<ByteBuf> {
    if from.len() != to.len() {
        raise!(ValueError, "maketrans arguments must have same length");
    }
    let mut table: ByteBuf = (0..=255).collect();
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    Ok(table)
}

/// `bytes.hex`, in any of the three types. A negative `group` counts from the left.
pub fn to_hex<S: Stringy>(t: &Thread, bytes: &[u8], separator: Option<Value>, group: i32) -> Result<S> {
    let separator = separator.map(|separator| hex_separator(t, separator, S::IS_TEXT)).transpose()?;
    let size = if separator.is_some() && group != 0 { group.unsigned_abs() as usize } else { bytes.len().max(1) };
    let len = bytes.len() * 2 + bytes.len().saturating_sub(1) / size;
    shared::sized(t, len, len, |room| {
        if size >= bytes.len() {
            return write_hex(bytes, room);
        }
        let (mut at, mut left) = (0, if group < 0 { size } else { (bytes.len() - 1) % size + 1 });
        for &byte in bytes {
            if left == 0 {
                (room[at], at, left) = (separator.unwrap_or_default(), at + 1, size);
            }
            write_hex(&[byte], &mut room[at..at + 2]);
            (at, left) = (at + 2, left - 1);
        }
    })
}

#[inline]
fn write_hex(bytes: &[u8], room: &mut [u8]) {
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    room.as_chunks_mut().0.iter_mut().zip(bytes).for_each(|(pair, byte)| *pair = [digit(byte >> 4), digit(byte & 15)]);
}

fn hex_separator(t: &Thread, separator: Value, is_for_text: bool) -> Result<u8> {
    if ops::len(t, separator)? != 1 {
        raise!(ValueError, "sep must be length 1.");
    }
    let code = match (separator.cast::<Str>(), separator.cast::<Bytes>()) {
        (Some(string), _) => string.text().code_points().next(),
        (_, Some(bytes)) => bytes.as_slice().first().map(|&byte| byte.into()),
        _ => raise!(TypeError, "sep must be str or bytes."),
    };
    let byte = code.and_then(|code| u8::try_from(code).ok()).filter(|byte| byte.is_ascii() || !is_for_text);
    byte.ok_or_else(|| error!(ValueError, "sep must be ASCII."))
}

/// 16 or more for what is no digit.
#[inline(always)]
fn hex_value(byte: u8) -> u8 {
    let (digit, letter) = (byte.wrapping_sub(b'0'), (byte | 0x20).wrapping_sub(b'a').saturating_add(10));
    if digit < 10 { digit } else { letter }
}

#[inline]
pub fn hex_digit(byte: u8) -> Option<u8> {
    Some(hex_value(byte)).filter(|&value| value < 16)
}

/// The bytes that `digits` stand for, if they are all pairs of hexadecimal digits.
pub fn read_hex(t: &Thread, digits: &[u8]) -> Option<Gc<Bytes>> {
    let ((pairs, []), mut highest) = (digits.as_chunks(), 0) else { return None };
    let bytes = <Gc<Bytes>>::filled(t, pairs.len(), pairs.len(), |room| {
        for (byte, &[high, low]) in room.iter_mut().zip(pairs) {
            let (high, low) = (hex_value(high), hex_value(low));
            (*byte, highest) = (high << 4 | low, highest | high | low);
        }
    });
    (highest < 16).then_some(bytes)
}

pub fn from_hex<S: Stringy>(t: &Thread, source: Value) -> Result<S> {
    let wrong_at = |at| error!(ValueError, "non-hexadecimal number found in fromhex() arg at position {at}");
    let digits = match source.cast::<Str>() {
        Some(string) => match (!string.is_ascii()).then(|| scan::until(string.as_bytes(), |word| word)) {
            Some(at) => return Err(wrong_at(at)),
            None => string.as_bytes(),
        },
        None => match BytesLike::of(t, source)? {
            Some(bytes) => bytes.as_slice(),
            None => raise!(TypeError, "fromhex() argument must be str or bytes-like, not {}", source.type_name()),
        },
    };
    if let Some(bytes) = read_hex(t, digits) {
        return Ok(S::make(t, bytes.as_slice(), digits.len() / 2));
    }
    let (mut bytes, mut rest) = (ByteBuf::with_capacity(digits.len() / 2), digits.iter().enumerate());
    let value = |(at, &digit): (usize, &u8)| hex_digit(digit).ok_or_else(|| wrong_at(at));
    while let Some(high) = rest.find(|(_, byte)| !matches!(byte, 9..=13 | b' ')).map(value).transpose()? {
        let odd = || error!(ValueError, "fromhex() arg must contain an even number of hexadecimal digits");
        bytes.push(high << 4 | value(rest.next().ok_or_else(odd)?)?);
    }
    Ok(S::from_buffer(t, &mut bytes))
}
