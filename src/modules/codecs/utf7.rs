//! UTF-7 (RFC 2152): ASCII, with runs of UTF-16 in base 64 that each start with `+`.

use super::Decoded;
use crate::builtins::codec::driver::{Stop, decode_with};
use crate::modules::binascii::{BASE64_DIGITS, base64_value};
use crate::ops::native::prelude::*;
use crate::text::unicode::{join_surrogates, utf16_units};

fn as_direct(c: u32) -> Option<u8> {
    u8::try_from(c).ok().filter(|&byte| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'}') && !b"+\\".contains(&byte))
}

pub fn encode(text: Text) -> ByteBuf {
    let (mut out, mut rest) = (ByteBuf::with_capacity(text.len()), text.code_points().peekable());
    while let Some(first) = rest.next() {
        if let Some(byte) = as_direct(first) {
            out.push(byte);
            continue;
        }
        out.push(b'+');
        let (mut bits, mut count, is_plus) = (0_u32, 0, first == b'+'.into());
        let run = std::iter::once(first).chain(std::iter::from_fn(|| rest.next_if(|&c| as_direct(c).is_none())));
        for unit in run.take(if is_plus { 0 } else { usize::MAX }).flat_map(utf16_units) {
            (bits, count) = (bits << 16 | unit, count + 16);
            while count >= 6 {
                count -= 6;
                out.push(BASE64_DIGITS[(bits >> count) as usize & 63]);
            }
        }
        if count > 0 {
            out.push(BASE64_DIGITS[(bits << (6 - count)) as usize & 63]);
        }
        if is_plus || rest.peek().is_none_or(|&c| c == b'-'.into() || base64_value(c as u8).is_some()) {
            out.push(b'-');
        }
    }
    out
}

pub fn decode(t: &Thread, bytes: &[u8], errors: &str, is_final: bool) -> Decoded {
    decode_with(t, bytes, "utf7", errors, |bytes, mut at, out| {
        while let Some(&byte) = bytes.get(at) {
            at = match byte {
                b'+' => match decode_run(bytes, at, is_final, out) {
                    Ok(after) => after,
                    Err(stop) => return Ok(stop),
                },
                0x80.. => return Ok(Stop::fault(at..at + 1, "unexpected special character")),
                _ => {
                    out.push_code_point(byte.into());
                    at + 1
                }
            };
        }
        Ok(Stop::Done(at))
    })
}

/// Decodes the run whose `+` is at `start`, and tells where it ends.
fn decode_run(bytes: &[u8], start: usize, is_final: bool, out: &mut TextBuf) -> std::result::Result<usize, Stop> {
    let digits = bytes[start + 1..].iter().map_while(|&byte| base64_value(byte));
    let end = start + 1 + digits.clone().count();
    match (bytes.get(end), end == start + 1) {
        (None, _) if !is_final => return Err(Stop::Done(start)),
        (Some(b'-'), true) => out.push("+"),
        (Some(_), true) => return Err(Stop::fault(start..end + 1, "ill-formed sequence")),
        _ => {}
    }
    let (mut bits, mut count, mut high) = (0_u32, 0, None);
    for digit in digits {
        (bits, count) = (bits << 6 | u32::from(digit), count + 6);
        if count < 16 {
            continue;
        }
        count -= 16;
        let unit = bits >> count;
        bits &= (1 << count) - 1;
        match (high.take(), unit) {
            (Some(high), 0xdc00..0xe000) => out.push_code_point(join_surrogates(high, unit)),
            (unpaired, _) => {
                high = Some(unit).filter(|unit| (0xd800..0xdc00).contains(unit));
                unpaired.into_iter().chain(high.is_none().then_some(unit)).for_each(|c| out.push_code_point(c));
            }
        }
    }
    match bytes.get(end) {
        None if count >= 6 || bits != 0 || high.is_some() => {
            Err(Stop::fault(start..end, "unterminated shift sequence"))
        }
        None => Ok(end),
        Some(_) if count >= 6 => Err(Stop::fault(start..end + 1, "partial character in shift sequence")),
        Some(_) if bits != 0 => Err(Stop::fault(start..end + 1, "non-zero padding bits in shift sequence")),
        Some(&next) => {
            high.filter(|_| next.is_ascii()).inspect(|&c| out.push_code_point(c));
            Ok(end + usize::from(next == b'-'))
        }
    }
}
