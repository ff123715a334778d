//! UTF-8, ASCII and Latin-1.

use super::driver::{Encoder, Stop, decode_with};
use crate::ops::native::prelude::*;
use crate::text::{encode_code_point, scan};

#[inline]
pub fn encode_utf8(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    if string.is_ascii() || !string.text().has_surrogates() {
        return Ok(string.to_bytes(t));
    }
    let put = |c, room: &mut [u8; 4]| char::from_u32(c).map(|_| encode_code_point(c, room).len());
    Encoder::new("utf-8", "surrogates not allowed").run(t, string, errors, ByteBuf::new(), put)
}

pub fn encode_ascii(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    encode_below(t, string, errors, 128, Encoder::new("ascii", "ordinal not in range(128)"))
}

pub fn encode_latin1(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    encode_below(t, string, errors, 256, Encoder::new("latin-1", "ordinal not in range(256)"))
}

#[inline]
fn encode_below(t: &Thread, string: Gc<Str>, errors: &str, limit: u32, encoder: Encoder) -> Result<Gc<Bytes>> {
    if string.is_ascii() {
        return Ok(string.to_bytes(t));
    }
    encoder.run_by(t, string, errors, ByteBuf::new(), &mut |text, out| {
        let mut rest = text.as_bytes();
        loop {
            match scan::copy_ascii(rest, out) {
                [first @ 0xC2..=0xC3, second, after @ ..] if limit > 128 => {
                    out.push(first << 6 | second & 0x3F);
                    rest = after;
                }
                rest => return Ok(rest.len()),
            }
        }
    })
}

/// The count of code points, if the bytes are UTF-8.
#[inline]
pub fn count_if_valid(bytes: &[u8]) -> Option<usize> {
    let text = Text::from_encoded(bytes);
    if text.is_ascii() { Some(bytes.len()) } else { text.to_str().map(|_| text.count_code_points()) }
}

/// The text, and how many bytes it took. Unless `is_final`, a character that is cut short is left for later.
pub fn decode_utf8(t: &Thread, bytes: &[u8], errors: &str, is_final: bool) -> Result<(Gc<Str>, usize)> {
    if let Some(len) = count_if_valid(bytes) {
        return Ok((Str::with_len(t, Text::from_encoded(bytes), len), bytes.len()));
    }
    decode_with(t, bytes, "utf-8", errors, |bytes, from, out| {
        let wide = from + scan::until(&bytes[from..], |word| word);
        let fault = str::from_utf8(&bytes[wide..]).err();
        let at = fault.map_or(bytes.len(), |fault| wide + fault.valid_up_to());
        out.push(Text::from_encoded(&bytes[from..at]));
        let may_be_surrogate = matches!(bytes[at..], [0xed, 0xa0..=0xbf]);
        Ok(match fault.map(|fault| fault.error_len()) {
            None => Stop::Done(at),
            Some(len) if !is_final && (len.is_none() || may_be_surrogate) => Stop::Done(at),
            Some(None) => Stop::fault(at..bytes.len(), "unexpected end of data"),
            Some(Some(len)) if matches!(bytes[at], 0xc2..=0xf4) => {
                Stop::fault(at..at + len, "invalid continuation byte")
            }
            Some(Some(len)) => Stop::fault(at..at + len, "invalid start byte"),
        })
    })
}

pub fn decode_ascii(t: &Thread, bytes: &[u8], errors: &str) -> Result<Gc<Str>> {
    if scan::is_ascii(bytes) {
        return Ok(decode_latin1(t, bytes));
    }
    let decoded = decode_with(t, bytes, "ascii", errors, |bytes, from, out| {
        let at = from + scan::until(&bytes[from..], |word| word);
        out.push(Text::from_encoded(&bytes[from..at]));
        Ok(if at == bytes.len() { Stop::Done(at) } else { Stop::fault(at..at + 1, "ordinal not in range(128)") })
    });
    Ok(decoded?.0)
}

pub fn decode_latin1(t: &Thread, bytes: &[u8]) -> Gc<Str> {
    if scan::is_ascii(bytes) {
        return Str::with_len(t, Text::from_encoded(bytes), bytes.len());
    }
    let (mut out, mut rest) = (ByteBuf::with_capacity(bytes.len()), bytes);
    while let [byte, after @ ..] = scan::copy_ascii(rest, &mut out) {
        out.extend_from_slice(&[0xC0 | byte >> 6, byte & 0xBF]);
        rest = after;
    }
    Str::with_len(t, Text::from_encoded(&out), bytes.len())
}
