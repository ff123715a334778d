//! `_struct`: values to and from the bytes of C structs.

mod format;
pub mod number;

use format::Format;

use crate::builtins::buffer::{self, BytesLike, View, WritableBuffer};
use crate::ops::native::prelude::*;

/// Returns a `struct.error`.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err(Error::new(&$crate::modules::packing::ERROR, format_args!($($message)+)))
    };
}
use refuse;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_struct",
    doc: "Converts between Python values and the bytes of C structs, as format strings describe them.",
    members: &[FUNCTIONS],
    classes: &[&ERROR, &STRUCT],
    init: None,
};

const MAX_CACHED_FORMATS: usize = 256;

static FORMATS: PerRuntime<Gc<Dict>> = PerRuntime::new();

traced! {
    pub struct Struct {
        format: Field<Option<Gc<Format>>>,
    }

    pub struct UnpackIterator {
        format: Gc<Format>,
        view: Gc<View>,
        offset: Scalar<usize>,
    }
}

class! {
    /// A format is malformed, or does not fit the data.
    static ERROR = "struct.error", bases [exceptions::Exception], flags [BASE];
    /// A compiled format.
    static STRUCT = "_struct.Struct" for Struct, members [METHODS], flags [BASE, WEAK];
    static UNPACK_ITERATOR = "_struct.unpack_iterator" for UnpackIterator, members [ITERATOR_METHODS];
}

#[inline]
fn cached(t: &Thread, source: Value) -> Result<Gc<Format>> {
    if !matches!(source.exact_kind(), Kind::Str | Kind::Bytes) {
        return Format::compile(t, source);
    }
    let formats = FORMATS.get_or_init(t, || Dict::new(t));
    if let Some(format) = formats.get(t, source)?.and_then(Value::cast) {
        return Ok(format);
    } else if formats.len() >= MAX_CACHED_FORMATS {
        formats.clear(t);
    }
    let format = Format::compile(t, source)?;
    formats.set(t, source, format.into()).map(|()| format)
}

impl Struct {
    fn format(&self) -> Result<Gc<Format>> {
        self.format.get().ok_or_else(|| error!(RuntimeError, "Struct object is not initialized"))
    }
}

fn pack(t: &Thread, format: Gc<Format>, items: &[Value]) -> Result<Gc<Bytes>> {
    format.pack(t, "pack", items, |bytes| Bytes::new(t, bytes))
}

/// Where `size` bytes start in a buffer of `len`. A negative offset counts from the end.
fn place(is_packing: bool, size: usize, offset: i64, len: usize) -> Result<usize> {
    let (function, verb, lack) =
        if is_packing { ("pack_into", "pack", "no space") } else { ("unpack_from", "unpack", "not enough data") };
    match usize::try_from(offset) {
        Ok(offset) if offset + size <= len => Ok(offset),
        Ok(offset) => refuse!(
            "{function} requires a buffer of at least {} bytes for {verb}ing {size} bytes at offset {offset} \
             (actual buffer size is {len})",
            offset + size
        ),
        Err(_) if offset + size as i64 > 0 => refuse!("{lack} to {verb} {size} bytes at offset {offset}"),
        Err(_) if offset + (len as i64) < 0 => refuse!("offset {offset} out of range for {len}-byte buffer"),
        Err(_) => Ok((offset + len as i64) as usize),
    }
}

fn pack_into(t: &Thread, format: Gc<Format>, arguments: &[Value]) -> Result<()> {
    let &[buffer, offset, ref items @ ..] = arguments else {
        refuse!("pack_into expected {} argument", if arguments.is_empty() { "buffer" } else { "offset" });
    };
    let buffer = WritableBuffer::require(t, buffer)?;
    let Some(offset) = ops::index(t, offset)?.as_i64() else {
        raise!(IndexError, "cannot fit '{}' into an index-sized integer", offset.type_name());
    };
    let start = place(true, format.size, offset, buffer.len())?;
    format.pack(t, "pack_into", items, |bytes| buffer.write(t, start, bytes))?
}

fn unpack(t: &Thread, format: Gc<Format>, buffer: Value) -> Result<Gc<Tuple>> {
    BytesLike::peek(t, buffer, |bytes| {
        if bytes.len() != format.size {
            refuse!("unpack requires a buffer of {} bytes", format.size);
        }
        format.unpack(t, bytes)
    })?
}

fn unpack_from(t: &Thread, format: Gc<Format>, buffer: Value, offset: i64) -> Result<Gc<Tuple>> {
    BytesLike::peek(t, buffer, |bytes| format.unpack(t, &bytes[place(false, format.size, offset, bytes.len())?..]))?
}

fn iter_unpack(t: &Thread, format: Gc<Format>, source: Value) -> Result<Gc<UnpackIterator>> {
    if format.size == 0 {
        refuse!("cannot iteratively unpack with a struct of length 0");
    } else if BytesLike::peek(t, source, <[u8]>::len)? % format.size != 0 {
        refuse!("iterative unpacking requires a buffer of a multiple of {} bytes", format.size);
    }
    let view = Gc::require(t, buffer::view_of(t, source, 0).into_value(t)?)?;
    Ok(t.new(UnpackIterator { format, view, offset: Scalar::default() }))
}

functions! { FUNCTIONS:
    /// How many bytes the format describes.
    fn calcsize(t, format: Value, /) -> Result<usize> { Ok(cached(t, format)?.size) }

    /// The values as bytes.
    fn pack(t, format: Value, /, *values) -> Result<Gc<Bytes>> { pack(t, cached(t, format)?, values) }

    /// Takes a writable buffer, an offset and values, and packs the values at that offset.
    fn pack_into(t, format: Value, /, *arguments) -> Result<()> { pack_into(t, cached(t, format)?, arguments) }

    /// The values in a buffer of exactly the format's size.
    fn unpack(t, format: Value, buffer: Value, /) -> Result<Gc<Tuple>> { unpack(t, cached(t, format)?, buffer) }

    /// The values at an offset in a buffer.
    fn unpack_from(t, format: Value, /, buffer: Value, offset: i64 = 0) -> Result<Gc<Tuple>> {
        unpack_from(t, cached(t, format)?, buffer, offset)
    }

    /// An iterator over the records that fill a buffer.
    fn iter_unpack(t, format: Value, buffer: Value, /) -> Result<Gc<UnpackIterator>> {
        iter_unpack(t, cached(t, format)?, buffer)
    }

    /// Forgets the compiled formats.
    fn _clearcache(t) -> () { FORMATS.set(t, Dict::new(t)) }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Struct>> {
        t.new_as(class, Struct { format: Field::default() })
    }

    fn __init__(t, this: Gc<Struct>, format: Value) -> Result<()> {
        cached(t, format).map(|format| this.format.set(Some(format)))
    }

    fn __repr__(t, this: Gc<Struct>) -> Result<String> {
        Ok(format!("{}({})", this.class().name(), ops::repr(t, this.format()?.text.into())?))
    }

    fn __reduce__(t, this: Value) -> Result<()> { raise!(TypeError, "cannot pickle '{}' object", this.type_name()) }

    fn __sizeof__(t, this: Gc<Struct>) -> Result<usize> { this.format().map(|_| Gc::<Struct>::END + Gc::<Format>::END) }

    get fn format(t, this: Gc<Struct>) -> Result<Gc<Str>> { Ok(this.format()?.text) }

    get fn size(t, this: Gc<Struct>) -> i64 { this.format.get().map_or(-1, |format| format.size as i64) }

    /// The values as bytes.
    fn pack(t, this: Gc<Struct>, *values) -> Result<Gc<Bytes>> { pack(t, this.format()?, values) }

    /// Takes a writable buffer, an offset and values, and packs the values at that offset.
    fn pack_into(t, this: Gc<Struct>, *arguments) -> Result<()> { pack_into(t, this.format()?, arguments) }

    /// The values in a buffer of exactly the format's size.
    fn unpack(t, this: Gc<Struct>, buffer: Value, /) -> Result<Gc<Tuple>> { unpack(t, this.format()?, buffer) }

    /// The values at an offset in a buffer.
    fn unpack_from(t, this: Gc<Struct>, buffer: Value, offset: i64 = 0) -> Result<Gc<Tuple>> {
        unpack_from(t, this.format()?, buffer, offset)
    }

    /// An iterator over the records that fill a buffer.
    fn iter_unpack(t, this: Gc<Struct>, buffer: Value, /) -> Result<Gc<UnpackIterator>> {
        iter_unpack(t, this.format()?, buffer)
    }
}

impl UnpackIterator {
    fn remaining(&self, offset: usize) -> usize {
        self.view.extent.len().saturating_sub(offset) / self.format.size
    }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<UnpackIterator>) -> Result<Option<Value>> {
        let offset = this.offset.get();
        if offset + this.format.size > this.view.extent.len() {
            this.view.release(t);
            return Ok(None);
        }
        this.offset.set(offset + this.format.size);
        let start = this.view.extent.offset + offset;
        Ok(Some(this.view.read(t, |storage| this.format.unpack(t, &storage[start..]))??.into()))
    }

    fn __length_hint__(t, this: Gc<UnpackIterator>) -> usize { this.remaining(this.offset.get()) }
}
