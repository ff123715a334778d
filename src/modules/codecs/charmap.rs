//! The codecs that are a table: one character for each byte.

use crate::builtins::codec::basic;
use crate::builtins::codec::driver::{Encoder, Stop, decode_with, put_byte};
use crate::builtins::string::translate::look_up;
use crate::ops::native::prelude::*;
use crate::text::{StrLike, encode_code_point};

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
    // The bytes that a dict has given for the first code points.
    let mut known = [None; 256];
    Encoder::new("charmap", REASON).run_by(t, string, errors, ByteBuf::new(), &mut |mut rest, out| {
        loop {
            rest = rest.transcode::<1>(out, |c, room| Some(put_byte((*known.get(c as usize)?)?, room)));
            let Some((c, len)) = rest.char_at(0) else { return Ok(0) };
            let Some(mapped) = look_up(t, mapping, c)?.and_then(Value::not_none) else { return Ok(rest.len()) };
            let byte = mapped.as_i64().and_then(|byte| u8::try_from(byte).ok());
            match (byte, mapped.cast::<Bytes>()) {
                (Some(byte), _) => out.push(byte),
                (_, Some(bytes)) => out.extend_from_slice(bytes.as_slice()),
                _ if mapped.is_int() => raise!(TypeError, "character mapping must be in range(256)"),
                _ => raise!(
                    TypeError,
                    "character mapping must return integer, bytes or None, not {}",
                    mapped.type_name()
                ),
            }
            if let (Some(slot), Some(_)) = (known.get_mut(c as usize), mapping.exact::<Dict>()) {
                *slot = byte;
            }
            rest = rest.slice(len..);
        }
    })
}

pub fn decode(t: &Thread, bytes: &[u8], errors: &str, mapping: Value) -> Result<Gc<Str>> {
    if mapping.is_none() {
        return Ok(basic::decode_latin1(t, bytes));
    }
    // For each byte that has been found in the table, its encoded character and the length of that.
    let (table, mut map) = (mapping.exact::<Str>(), [([0; 4], 0); 256]);
    let decoded = decode_with(t, bytes, "charmap", errors, |bytes, mut at, out| {
        loop {
            at += out.push_decoded(&bytes[at..], |byte, room| {
                let (encoded, len): &([u8; 4], u8) = &map[usize::from(byte)];
                *room = *encoded;
                (*len > 0).then_some(usize::from(*len))
            });
            let Some(&byte) = bytes.get(at) else { return Ok(Stop::Done(at)) };
            let is_defined = match table {
                Some(table) => {
                    let index = usize::from(byte).min(table.len());
                    let found = table.text().char_at(table.offset_of(t, index)).filter(|&(c, _)| c != UNDEFINED);
                    let (encoded, len) = &mut map[usize::from(byte)];
                    found.map(|(c, _)| *len = encode_code_point(c, encoded).len() as u8).is_some()
                }
                None => push_mapped(out, look_up(t, mapping, byte.into())?.unwrap_or(Value::NONE))?,
            };
            if !is_defined {
                return Ok(Stop::fault(at..at + 1, REASON));
            }
            at += usize::from(table.is_none());
        }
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
