//! The codecs that are a table: one character for each byte.

use crate::builtins::codec::basic;
use crate::builtins::codec::driver::{Encoder, Stop, decode_with};
use crate::builtins::string::translate::look_up;
use crate::ops::native::prelude::*;

const REASON: &str = "character maps to <undefined>";
/// In a decoding table, marks a byte that has no character.
const UNDEFINED: u32 = 0xfffe;

pub fn invert(t: &Thread, table: Text) -> Result<Gc<Dict>> {
    if table.is_empty() {
        raise!(TypeError, "bad argument type for built-in operation");
    }
    let inverse = Dict::with_capacity(t, 256);
    let mut defined = table.code_points().zip(0..256).filter(|&(c, _)| c != UNDEFINED);
    defined.try_for_each(|(c, byte)| inverse.set(t, Value::small(c.into()), Value::small(byte)))?;
    Ok(inverse)
}

pub fn encode(t: &Thread, string: Gc<Str>, errors: &str, mapping: Value) -> Result<Gc<Bytes>> {
    if mapping.is_none() {
        return basic::encode_latin1(t, string, errors);
    }
    Encoder::new("charmap", REASON).run(t, string, errors, ByteBuf::new(), |c, out| {
        let Some(mapped) = look_up(t, mapping, c)?.and_then(Value::not_none) else { return Ok(false) };
        match (mapped.as_i64().and_then(|byte| u8::try_from(byte).ok()), mapped.cast::<Bytes>()) {
            (Some(byte), _) => out.push(byte),
            (_, Some(bytes)) => out.extend_from_slice(bytes.as_slice()),
            _ if mapped.is_int() => raise!(TypeError, "character mapping must be in range(256)"),
            _ => raise!(TypeError, "character mapping must return integer, bytes or None, not {}", mapped.type_name()),
        }
        Ok(true)
    })
}

pub fn decode(t: &Thread, bytes: &[u8], errors: &str, mapping: Value) -> Result<Gc<Str>> {
    if mapping.is_none() {
        return Ok(basic::decode_latin1(t, bytes));
    }
    let table = mapping.exact::<Str>().map(|table| {
        let mut characters = table.text().code_points();
        std::array::from_fn::<u32, 256, _>(|_| characters.next().unwrap_or(UNDEFINED))
    });
    let decoded = decode_with(t, bytes, "charmap", errors, |bytes, from, out| {
        for (at, &byte) in bytes.iter().enumerate().skip(from) {
            let is_defined = match &table {
                Some(table) => push_defined(out, table[usize::from(byte)]),
                None => push_mapped(out, look_up(t, mapping, byte.into())?.unwrap_or(Value::NONE))?,
            };
            if !is_defined {
                return Ok(Stop::fault(at..at + 1, REASON));
            }
        }
        Ok(Stop::Done(bytes.len()))
    });
    Ok(decoded?.0)
}

fn push_defined(out: &mut TextBuf, c: u32) -> bool {
    (c != UNDEFINED).then(|| out.push_code_point(c)).is_some()
}

fn push_mapped(out: &mut TextBuf, mapped: Value) -> Result<bool> {
    match (mapped.as_i64(), mapped.cast::<Str>()) {
        (Some(c @ 0..=0x10_ffff), _) => Ok(push_defined(out, c as u32)),
        (_, Some(text)) => Ok((text.text() != "\u{fffe}").then(|| out.push(text.text())).is_some()),
        _ if mapped.is_none() => Ok(false),
        _ if mapped.is_int() => raise!(TypeError, "character mapping must be in range(0x110000)"),
        _ => raise!(TypeError, "character mapping must return integer, None or str"),
    }
}
