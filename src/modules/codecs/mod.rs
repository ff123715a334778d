//! `_codecs`: the registry, and the codecs that the `encodings` package is built on.

mod charmap;
mod escape;
mod utf7;
mod wide;

use self::wide::{BIG, LITTLE, UNKNOWN, UTF_16, UTF_32};
use crate::builtins::buffer::BytesLike;
use crate::builtins::codec::basic;
use crate::builtins::codec::handlers::Standard;
use crate::builtins::codec::registry::{self, Direction};
use crate::builtins::string::Given;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_codecs",
    doc: "The codec registry and the builtin codecs.",
    members: &[REGISTRY, ENCODERS, DECODERS],
    ..ModuleDef::EMPTY
};

/// The name of an error handler, for which `None` means "strict".
#[derive(Clone, Copy)]
struct Errors(&'static str);

const STRICT: Errors = Errors("strict");

impl FromValue for Errors {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Errors>> {
        Ok(Option::<&str>::from_value(t, value)?.map(|name| name.map_or(STRICT, Errors)))
    }

    fn expected() -> &'static str {
        "str or None"
    }
}

/// A bytes-like object, or a string as UTF-8.
struct Data(&'static [u8]);

impl FromValue for Data {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Data>> {
        Ok(Some(Data(match <&str>::from_value(t, value)? {
            Some(text) => text.as_bytes(),
            None => BytesLike::require(t, value)?.as_slice(),
        })))
    }
}

/// The result, and how much of the input it stands for.
type Encoded = Result<(Gc<Bytes>, usize)>;
type Decoded = Result<(Gc<Str>, usize)>;

functions! { REGISTRY:
    /// Adds a function that gives the codec for an encoding's name, or `None`.
    fn register(t, search_function: Value, /) -> Result<()> { registry::register(t, search_function) }
    /// Takes away a search function, and forgets every codec found so far.
    fn unregister(t, search_function: Value, /) -> () { registry::unregister(t, search_function) }
    /// The `CodecInfo` of an encoding.
    fn lookup(t, encoding: &str, /) -> Result<Gc<Tuple>> { registry::lookup(t, encoding) }
    /// The error handler of that name.
    fn lookup_error(t, name: &str, /) -> Result<Value> { registry::lookup_error(t, name) }

    /// Names a function that is given a `UnicodeError` and returns a replacement and the position to go on from.
    fn register_error(t, errors: &str, handler: Value, /) -> Result<()> {
        if !ops::is_callable(t, handler) {
            raise!(TypeError, "handler must be callable");
        }
        registry::handlers(t)?.set_str(t, errors, handler)
    }

    fn _unregister_error(t, errors: &str, /) -> Result<bool> {
        if Standard::named(errors).is_some() {
            raise!(ValueError, "cannot un-register built-in error handler '{errors}'");
        }
        Ok(registry::handlers(t)?.remove(t, Str::new(t, errors).into())?.is_some())
    }

    /// Encodes an object with any codec.
    fn encode(t, obj: Value, encoding: &str = "utf-8", errors: Given<&str> = Given(None)) -> Result<Value> {
        Direction::Encode.apply(t, registry::lookup(t, encoding)?, obj, encoding, errors.0)
    }
    /// Decodes an object with any codec.
    fn decode(t, obj: Value, encoding: &str = "utf-8", errors: Given<&str> = Given(None)) -> Result<Value> {
        Direction::Decode.apply(t, registry::lookup(t, encoding)?, obj, encoding, errors.0)
    }
}

functions! { ENCODERS:
    fn utf_8_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded {
        Ok((basic::encode_utf8(t, str, errors.0)?, str.len()))
    }
    fn ascii_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded {
        Ok((basic::encode_ascii(t, str, errors.0)?, str.len()))
    }
    fn latin_1_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded {
        Ok((basic::encode_latin1(t, str, errors.0)?, str.len()))
    }
    fn utf_7_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> (ByteBuf, usize) {
        (utf7::encode(str.text()), str.len())
    }

    fn utf_16_encode(t, str: Gc<Str>, errors: Errors = STRICT, byteorder: i32 = 0, /) -> Encoded {
        UTF_16.encode(t, str, errors, byteorder)
    }
    fn utf_16_le_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded {
        UTF_16.encode(t, str, errors, LITTLE)
    }
    fn utf_16_be_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded { UTF_16.encode(t, str, errors, BIG) }
    fn utf_32_encode(t, str: Gc<Str>, errors: Errors = STRICT, byteorder: i32 = 0, /) -> Encoded {
        UTF_32.encode(t, str, errors, byteorder)
    }
    fn utf_32_le_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded {
        UTF_32.encode(t, str, errors, LITTLE)
    }
    fn utf_32_be_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> Encoded { UTF_32.encode(t, str, errors, BIG) }

    fn charmap_encode(t, str: Gc<Str>, errors: Errors = STRICT, mapping: Value = Value::NONE, /) -> Encoded {
        Ok((charmap::encode(t, str, errors.0, mapping)?, str.len()))
    }
    /// The mapping for `charmap_encode` that undoes a decoding table.
    fn charmap_build(t, map: Text, /) -> Result<Gc<Dict>> { charmap::invert(t, map) }

    fn unicode_escape_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> (ByteBuf, usize) {
        (escape::encode_text(str.text()), str.len())
    }
    fn raw_unicode_escape_encode(t, str: Gc<Str>, errors: Errors = STRICT, /) -> (ByteBuf, usize) {
        (escape::encode_raw(str.text()), str.len())
    }
    fn escape_encode(t, data: Gc<Bytes>, errors: Errors = STRICT, /) -> (ByteBuf, usize) {
        (escape::encode_bytes(data.as_slice()), data.as_slice().len())
    }
    fn readbuffer_encode(t, data: Data, errors: Errors = STRICT, /) -> Encoded {
        Ok((Bytes::new(t, data.0), data.0.len()))
    }
}

functions! { DECODERS:
    fn utf_8_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        basic::decode_utf8(t, &data, errors.0, r#final)
    }
    fn ascii_decode(t, data: BytesLike, errors: Errors = STRICT, /) -> Decoded {
        Ok((basic::decode_ascii(t, &data, errors.0)?, data.len()))
    }
    fn latin_1_decode(t, data: BytesLike, errors: Errors = STRICT, /) -> Decoded {
        Ok((basic::decode_latin1(t, &data), data.len()))
    }
    fn utf_7_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        utf7::decode(t, &data, errors.0, r#final)
    }

    fn utf_16_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_16.decode(t, &data, errors, UNKNOWN, r#final)
    }
    fn utf_16_le_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_16.decode(t, &data, errors, LITTLE, r#final)
    }
    fn utf_16_be_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_16.decode(t, &data, errors, BIG, r#final)
    }
    fn utf_16_ex_decode(
        t, data: BytesLike, errors: Errors = STRICT, byteorder: i32 = 0, r#final: bool = false, /
    ) -> Result<Value> {
        UTF_16.decode_telling_order(t, &data, errors, byteorder, r#final)
    }
    fn utf_32_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_32.decode(t, &data, errors, UNKNOWN, r#final)
    }
    fn utf_32_le_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_32.decode(t, &data, errors, LITTLE, r#final)
    }
    fn utf_32_be_decode(t, data: BytesLike, errors: Errors = STRICT, r#final: bool = false, /) -> Decoded {
        UTF_32.decode(t, &data, errors, BIG, r#final)
    }
    fn utf_32_ex_decode(
        t, data: BytesLike, errors: Errors = STRICT, byteorder: i32 = 0, r#final: bool = false, /
    ) -> Result<Value> {
        UTF_32.decode_telling_order(t, &data, errors, byteorder, r#final)
    }

    fn charmap_decode(t, data: BytesLike, errors: Errors = STRICT, mapping: Value = Value::NONE, /) -> Decoded {
        Ok((charmap::decode(t, &data, errors.0, mapping)?, data.len()))
    }
    fn unicode_escape_decode(t, data: Data, errors: Errors = STRICT, r#final: bool = true, /) -> Decoded {
        escape::decode_text(t, data.0, errors.0, r#final, false)
    }
    fn raw_unicode_escape_decode(t, data: Data, errors: Errors = STRICT, r#final: bool = true, /) -> Decoded {
        escape::decode_text(t, data.0, errors.0, r#final, true)
    }
    fn escape_decode(t, data: Data, errors: Errors = STRICT, /) -> Result<(ByteBuf, usize)> {
        Ok((escape::decode_bytes(t, data.0, errors.0)?, data.0.len()))
    }
}
