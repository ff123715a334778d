//! Encoding and decoding text. UTF-8, ASCII and Latin-1 need no import, with any of the standard error handlers.

pub mod basic;
pub mod driver;
pub mod handlers;
pub mod registry;

use crate::ops::native::prelude::*;
use crate::text::scan;

#[derive(Clone, Copy, PartialEq)]
pub enum Shortcut {
    Utf8,
    Ascii,
    Latin1,
}

#[inline(always)]
pub fn shortcut(encoding: &str) -> Option<Shortcut> {
    match encoding {
        "utf-8" | "UTF-8" | "utf8" => Some(Shortcut::Utf8),
        "ascii" => Some(Shortcut::Ascii),
        "latin-1" | "latin1" => Some(Shortcut::Latin1),
        _ => loosely_spelled(encoding),
    }
}

fn loosely_spelled(encoding: &str) -> Option<Shortcut> {
    let spelled = |name: &str| {
        let letters = encoding.bytes().filter(|byte| !matches!(byte, b'-' | b'_'));
        letters.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes())
    };
    match () {
        _ if spelled("utf8") => Some(Shortcut::Utf8),
        _ if spelled("ascii") || spelled("usascii") => Some(Shortcut::Ascii),
        _ if spelled("latin1") || spelled("iso88591") => Some(Shortcut::Latin1),
        _ => None,
    }
}

fn is_development_mode(t: &Thread) -> bool {
    let mode = t.sys().get_name(name!(t, "flags")).map(|flags| ops::get_attr(t, flags, name!(t, "dev_mode")));
    matches!(mode, Some(Ok(Value::TRUE)))
}

/// Development mode checks even the name of a handler that will not be needed.
#[inline(always)]
fn check_names(t: &Thread, encoding: &str, errors: &str) -> Result<()> {
    if [encoding, errors].iter().any(|name| scan::find_byte(name.as_bytes(), 0).is_some()) {
        raise!(ValueError, "embedded null character");
    } else if errors != "strict" && handlers::Standard::named(errors).is_none() && is_development_mode(t) {
        registry::lookup_error(t, errors)?;
    }
    Ok(())
}

/// `string.encode(encoding, errors)`
pub fn encode(t: &Thread, string: Gc<Str>, encoding: &str, errors: &str) -> Result<Gc<Bytes>> {
    check_names(t, encoding, errors)?;
    match shortcut(encoding) {
        Some(Shortcut::Utf8) => basic::encode_utf8(t, string, errors),
        Some(Shortcut::Ascii) => basic::encode_ascii(t, string, errors),
        Some(Shortcut::Latin1) => basic::encode_latin1(t, string, errors),
        None => {
            let codec = registry::lookup_text_encoding(t, encoding, "codecs.encode()")?;
            let encoded = registry::Direction::Encode.apply(t, codec, string.into(), encoding, Some(errors))?;
            encoded.cast().ok_or_else(|| wrong_result(encoding, "encode", "bytes", encoded))
        }
    }
}

/// As `decode`. Where the bytes are the text as it is stored, it borrows them.
#[inline]
pub fn decode_object(t: &Thread, object: Gc<Bytes>, encoding: &str, errors: &str) -> Result<Gc<Str>> {
    let bytes = object.as_slice();
    let len = match shortcut(encoding).filter(|_| errors == "strict" || handlers::Standard::named(errors).is_some()) {
        Some(Shortcut::Utf8) => basic::count_if_valid(bytes),
        Some(_) => scan::is_ascii(bytes).then_some(bytes.len()),
        None => None,
    };
    len.map_or_else(|| decode(t, bytes, encoding, errors), |len| Ok(object.to_text(t, len)))
}

/// `bytes.decode(encoding, errors)`
pub fn decode(t: &Thread, bytes: &[u8], encoding: &str, errors: &str) -> Result<Gc<Str>> {
    check_names(t, encoding, errors)?;
    match shortcut(encoding) {
        None if bytes.is_empty() && !is_development_mode(t) => Ok(Str::new(t, "")),
        Some(Shortcut::Utf8) => Ok(basic::decode_utf8(t, bytes, errors, true)?.0),
        Some(Shortcut::Ascii) => basic::decode_ascii(t, bytes, errors),
        Some(Shortcut::Latin1) => Ok(basic::decode_latin1(t, bytes)),
        None => {
            let (codec, bytes) =
                (registry::lookup_text_encoding(t, encoding, "codecs.decode()")?, Bytes::new(t, bytes));
            let decoded = registry::Direction::Decode.apply(t, codec, bytes.into(), encoding, Some(errors))?;
            decoded.cast().ok_or_else(|| wrong_result(encoding, "decode", "str", decoded))
        }
    }
}

fn wrong_result(encoding: &str, verb: &str, expected: &str, result: Value) -> Error {
    let (given, advice) = (result.type_name(), format!("use codecs.{verb}() to {verb} to arbitrary types"));
    error!(TypeError, "'{encoding}' {verb}r returned '{given}' instead of '{expected}'; {advice}")
}
