//! UTF-8, ASCII and Latin-1.

use super::driver::{Encoder, Stop, decode_with};
use crate::ops::native::prelude::*;
use crate::text::encode_code_point;

pub fn encode_utf8(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    if string.is_ascii() || string.to_str().is_some() {
        return Ok(Bytes::new(t, string.as_bytes()));
    }
    Encoder::new("utf-8", "surrogates not allowed").run(t, string, errors, ByteBuf::new(), |c, out| {
        Ok(char::from_u32(c).map(|_| out.extend_from_slice(encode_code_point(c, &mut [0; 4]).as_bytes())).is_some())
    })
}

pub fn encode_ascii(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    encode_below(t, string, errors, 128, Encoder::new("ascii", "ordinal not in range(128)"))
}

pub fn encode_latin1(t: &Thread, string: Gc<Str>, errors: &str) -> Result<Gc<Bytes>> {
    encode_below(t, string, errors, 256, Encoder::new("latin-1", "ordinal not in range(256)"))
}

fn encode_below(t: &Thread, string: Gc<Str>, errors: &str, limit: u32, encoder: Encoder) -> Result<Gc<Bytes>> {
    if string.is_ascii() {
        return Ok(Bytes::new(t, string.as_bytes()));
    }
    encoder.run(t, string, errors, ByteBuf::new(), |c, out| Ok((c < limit).then(|| out.push(c as u8)).is_some()))
}

/// The text, and how many bytes it took. Unless `is_final`, a character that is cut short is left for later.
pub fn decode_utf8(t: &Thread, bytes: &[u8], errors: &str, is_final: bool) -> Result<(Gc<Str>, usize)> {
    if bytes.is_ascii() {
        return Ok((Str::with_len(t, Text::from_encoded(bytes), bytes.len()), bytes.len()));
    } else if let Ok(text) = str::from_utf8(bytes) {
        return Ok((Str::new(t, text), bytes.len()));
    }
    decode_with(t, bytes, "utf-8", errors, |bytes, from, out| {
        let fault = str::from_utf8(&bytes[from..]).err();
        let at = fault.map_or(bytes.len(), |fault| from + fault.valid_up_to());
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
    if bytes.is_ascii() {
        return Ok(decode_latin1(t, bytes));
    }
    let decoded = decode_with(t, bytes, "ascii", errors, |bytes, from, out| {
        let at = from + bytes[from..].iter().take_while(|byte| byte.is_ascii()).count();
        out.push(Text::from_encoded(&bytes[from..at]));
        Ok(if at == bytes.len() { Stop::Done(at) } else { Stop::fault(at..at + 1, "ordinal not in range(128)") })
    });
    Ok(decoded?.0)
}

pub fn decode_latin1(t: &Thread, bytes: &[u8]) -> Gc<Str> {
    if bytes.is_ascii() {
        return Str::with_len(t, Text::from_encoded(bytes), bytes.len());
    }
    let text: TextBuf = bytes.iter().map(|&byte| u32::from(byte)).collect();
    Str::with_len(t, text.as_text(), bytes.len())
}
