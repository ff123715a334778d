//! The codecs of backslash escapes, as in Python's literals.

use super::Decoded;
use crate::builtins::bytes::hex_digit;
use crate::builtins::codec::driver::{Stop, decode_with, put_byte};
use crate::object::exceptions::DeprecationWarning;
use crate::ops::native::prelude::*;
use crate::text::{quote, unicode};

/// Writes `c`, escaped unless it is printable ASCII other than those `quoted`.
#[inline(always)]
fn put_escaped(c: u32, quoted: &[u8], room: &mut [u8; quote::MAX_ESCAPE]) -> usize {
    match u8::try_from(c) {
        Ok(byte @ b' '..=b'~') if !quoted.contains(&byte) => put_byte(byte, room),
        _ => quote::write_escape(c, room),
    }
}

pub fn encode_text(text: Text) -> ByteBuf {
    let mut out = ByteBuf::new();
    text.transcode(&mut out, |c, room| Some(put_escaped(c, b"\\", room)));
    out
}

pub fn encode_bytes(bytes: &[u8]) -> ByteBuf {
    let (mut out, mut room) = (ByteBuf::new(), [0; quote::MAX_ESCAPE]);
    for &byte in bytes {
        let len = put_escaped(byte.into(), b"\\'", &mut room);
        out.extend_from_slice(&room[..len]);
    }
    out
}

pub fn encode_raw(text: Text) -> ByteBuf {
    let mut out = ByteBuf::new();
    text.transcode(&mut out, |c, room| {
        Some(if c < 256 { put_byte(c as u8, room) } else { quote::write_hex_escape(c, room) })
    });
    out
}

/// The value of up to `max` leading digits, and how many there are.
fn leading_number(bytes: &[u8], radix: u8, max: usize) -> (u32, usize) {
    let digits = bytes.iter().take(max).map_while(|&byte| hex_digit(byte).filter(|&digit| digit < radix));
    digits.fold((0, 0), |(value, count), digit| (value * u32::from(radix) + u32::from(digit), count + 1))
}

/// Reads the escapes that text and bytes have in common, and remembers the first that is deprecated.
#[derive(Default)]
struct Common {
    deprecated: Option<(String, &'static str)>,
}

impl Common {
    /// What the escape at the start of `rest`, which is just after its backslash, stands for, and its length.
    fn read(&mut self, rest: &[u8]) -> (Option<u32>, usize) {
        if let Some(at) = b"\\'\"abfnrtv".iter().position(|&letter| letter == rest[0]) {
            return (Some(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[at].into()), 1);
        }
        match (rest[0], leading_number(rest, 8, 3)) {
            (b'\n', _) => (None, 1),
            (other, (_, 0)) => {
                self.deprecated.get_or_insert_with(|| (char::from(other).to_string(), ""));
                (Some(b'\\'.into()), 0)
            }
            (_, (value, len)) => {
                if value > 0xff {
                    self.deprecated.get_or_insert_with(|| (format!("{value:o}"), "octal "));
                }
                (Some(value), len)
            }
        }
    }

    fn warn(self, t: &Thread, prefix: &str) -> Result<()> {
        let Some((escape, kind)) = self.deprecated else { return Ok(()) };
        let future = "Such sequences will not work in the future. ";
        ops::warn(
            t,
            &DeprecationWarning,
            &format!("{prefix}\"\\{escape}\" is an invalid {kind}escape sequence. {future}"),
        )
    }
}

pub fn decode_bytes(t: &Thread, bytes: &[u8], errors: &str) -> Result<ByteBuf> {
    let (mut out, mut common, mut at) = (ByteBuf::with_capacity(bytes.len()), Common::default(), 0);
    while let Some((&byte, rest)) = bytes[at..].split_first() {
        let (value, len) = match (byte, rest) {
            (b'\\', []) => raise!(ValueError, "Trailing \\ in string"),
            (b'\\', [b'x', digits @ ..]) => match (leading_number(digits, 16, 2), errors) {
                ((value, 2), _) => (Some(value), 3),
                (_, "strict") => raise!(ValueError, "invalid \\x escape at position {at}"),
                ((_, len), "replace") => (Some(b'?'.into()), len + 1),
                ((_, len), "ignore") => (None, len + 1),
                _ => raise!(ValueError, "decoding error; unknown error handling code: {errors}"),
            },
            (b'\\', _) => common.read(rest),
            _ => (Some(byte.into()), 0),
        };
        out.extend(value.map(|value| value as u8));
        at += 1 + len;
    }
    common.warn(t, "b").map(|()| out)
}

/// An escape that is wrong after so many bytes, or that the input ends in the middle of.
enum Flaw {
    Wrong(usize, &'static str),
    CutShort(&'static str),
}

type Escape = std::result::Result<(Option<u32>, usize), Flaw>;

fn read_hexadecimal(digits: &[u8], count: usize, truncated: &'static str, is_raw: bool) -> Escape {
    match leading_number(digits, 16, count) {
        (_, len) if len < count && len == digits.len() => Err(Flaw::CutShort(truncated)),
        (_, len) if len < count => Err(Flaw::Wrong(len + 1, truncated)),
        (0x11_0000.., _) if is_raw => Err(Flaw::Wrong(count + 1, "\\Uxxxxxxxx out of range")),
        (0x11_0000.., _) => Err(Flaw::Wrong(count + 1, "illegal Unicode character")),
        (value, _) => Ok((Some(value), count + 1)),
    }
}

fn read_name(braced: &[u8]) -> Escape {
    const MALFORMED: &str = "malformed \\N character escape";
    if braced.first().is_some_and(|&first| first != b'{') {
        return Err(Flaw::Wrong(1, MALFORMED));
    }
    match memchr::memchr(b'}', braced).ok_or(Flaw::CutShort(MALFORMED))? {
        1 => Err(Flaw::Wrong(2, MALFORMED)),
        close => match unicode::named(&braced[1..close]) {
            Some(c) => Ok((Some(c), close + 2)),
            None => Err(Flaw::Wrong(close + 2, "unknown Unicode character name")),
        },
    }
}

pub fn decode_text(t: &Thread, bytes: &[u8], errors: &str, is_final: bool, is_raw: bool) -> Decoded {
    let mut common = Common::default();
    let encoding = if is_raw { "rawunicodeescape" } else { "unicodeescape" };
    let decoded = decode_with(t, bytes, encoding, errors, |bytes, mut at, out| {
        while let Some((&byte, rest)) = bytes[at..].split_first() {
            let escape = match rest {
                _ if byte != b'\\' || is_raw && is_final && rest.is_empty() => Ok((Some(byte.into()), 0)),
                [] => Err(Flaw::CutShort("\\ at end of string")),
                [b'u', digits @ ..] => read_hexadecimal(digits, 4, "truncated \\uXXXX escape", is_raw),
                [b'U', digits @ ..] => read_hexadecimal(digits, 8, "truncated \\UXXXXXXXX escape", is_raw),
                &[other, ..] if is_raw => {
                    out.push("\\");
                    Ok((Some(other.into()), 1))
                }
                [b'x', digits @ ..] => read_hexadecimal(digits, 2, "truncated \\xXX escape", is_raw),
                [b'N', braced @ ..] => read_name(braced),
                _ => Ok(common.read(rest)),
            };
            match escape {
                Ok((c, len)) => {
                    c.inspect(|&c| out.push_code_point(c));
                    at += 1 + len;
                }
                Err(Flaw::Wrong(len, reason)) => return Ok(Stop::fault(at..at + 1 + len, reason)),
                Err(Flaw::CutShort(reason)) if is_final => return Ok(Stop::fault(at..bytes.len(), reason)),
                Err(Flaw::CutShort(_)) => break,
            }
        }
        Ok(Stop::Done(at))
    })?;
    common.warn(t, "").map(|()| decoded)
}
