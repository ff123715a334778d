//! `repr` and `ascii` of `str` and `bytes`.

use super::scan::{self, below, equal};
use super::search::first_where;
use super::{Buffer, StrLike, Text, TextBuf, traits};
use crate::scratch::ByteBuf;

/// Passes the bytes that may start a character which `repr` escapes between these quotes.
#[inline(always)]
fn may_be_escaped(word: u64, quote: u8) -> u64 {
    word | below(word, b' ') | equal(word, 0x7F) | equal(word, b'\\') | equal(word, quote)
}

/// Whether the `repr` is just the bytes between single quotes.
#[inline]
pub fn is_plain(bytes: &[u8]) -> bool {
    scan::until(bytes, |word| may_be_escaped(word, b'\'')) == bytes.len()
}

/// Appends Python's `repr` of a `str` or `bytes`.
#[inline]
pub fn push_repr<'a, S: StrLike<'a>>(out: &mut impl Buffer, s: S) {
    let out = out.raw_mut();
    let (bytes, opening): (_, &[u8]) = (s.raw(), if S::IS_TEXT { b"" } else { b"b" });
    out.extend_from_slice(opening);
    if is_plain(bytes) {
        out.push(b'\'');
        out.extend_from_slice(bytes);
        return out.push(b'\'');
    }
    let has = |byte| scan::find_byte(bytes, byte).is_some();
    let quote = if has(b'\'') && !has(b'"') { b'"' } else { b'\'' };
    let is_escaped = |c| c < 0x80 || !S::IS_TEXT || !traits::has(c, traits::PRINTABLE);
    out.push(quote);
    push_escaped(out, s, |rest| first_where(rest, |word| may_be_escaped(word, quote), is_escaped));
    out.push(quote);
}

/// Python's `repr` of a `str` or `bytes`.
#[inline]
pub fn repr<'a>(s: impl StrLike<'a>) -> TextBuf {
    let mut out = TextBuf::with_capacity(s.raw().len() + 3);
    push_repr(&mut out, s);
    out
}

/// Escapes whatever is not ASCII. Given the `repr` of an object, this is its `ascii`.
pub fn escape_non_ascii(text: Text<'_>) -> TextBuf {
    let mut out = TextBuf::with_capacity(text.len());
    push_escaped(&mut out.0, text, |rest| ascii_len(rest.as_bytes()));
    out
}

#[inline(always)]
fn ascii_len(bytes: &[u8]) -> usize {
    if bytes.first() >= Some(&0x80) { 0 } else { scan::until(bytes, |word| word) }
}

#[inline(always)]
fn push_escaped<'a, S: StrLike<'a>>(out: &mut ByteBuf, mut rest: S, plain_len: impl Fn(S) -> usize) {
    loop {
        let plain = plain_len(rest);
        out.extend_from_slice(&rest.raw()[..plain]);
        let Some((c, len)) = rest.char_at(plain) else { return };
        let written = out.spare(MAX_ESCAPE).first_chunk_mut().map_or(0, |room| write_escape(c, room));
        out.advance(written);
        rest = rest.part(plain + len..);
    }
}

pub const MAX_ESCAPE: usize = 10;

/// Writes `c` as it follows a backslash in a literal, and tells how long that is.
#[inline(always)]
pub fn write_escape(c: u32, room: &mut [u8; MAX_ESCAPE]) -> usize {
    let letter = match c {
        0x09 => b't',
        0x0A => b'n',
        0x0D => b'r',
        0x20..0x7F => c as u8,
        _ => return write_hex_escape(c, room),
    };
    (room[0], room[1]) = (b'\\', letter);
    2
}

/// Writes `\xhh`, `\uhhhh` or `\Uhhhhhhhh`, and tells how long that is.
#[inline(always)]
pub fn write_hex_escape(c: u32, room: &mut [u8; MAX_ESCAPE]) -> usize {
    let (letter, len) = match c {
        ..0x100 => (b'x', 2),
        0x100..0x1_0000 => (b'u', 4),
        _ => (b'U', 8),
    };
    (room[0], room[1]) = (b'\\', letter);
    room[2..].copy_from_slice(&hex_digits(c << (32 - 4 * len)));
    2 + len
}

/// Eight digits in lower case, the most significant first.
#[inline(always)]
pub fn hex_digits(number: u32) -> [u8; 8] {
    static PAIRS: [[u8; 2]; 256] = {
        let (mut pairs, mut byte) = ([[0; 2]; 256], 0);
        while byte < 256 {
            pairs[byte] = [b"0123456789abcdef"[byte >> 4], b"0123456789abcdef"[byte & 15]];
            byte += 1;
        }
        pairs
    };
    let pair = |shift: u32| u64::from(u16::from_le_bytes(PAIRS[usize::from((number >> shift) as u8)]));
    (pair(24) | pair(16) << 16 | pair(8) << 32 | pair(0) << 48).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_escapes_are_cpythons() {
        assert_eq!(repr(Text::from("it's")).as_text(), r#""it's""#);
        assert_eq!(repr(Text::from("'\"\\\n\x7fé\u{a0}\u{2028}")).as_text(), r#"'\'"\\\n\x7fé\xa0\u2028'"#);
        assert_eq!(repr(Text::from_encoded(b"\xed\xa0\x80")).as_text(), r"'\ud800'");
        assert_eq!(repr(&b"a\t\xe9"[..]).as_text(), r"b'a\t\xe9'");
        assert_eq!(escape_non_ascii("'é€😀'".into()).as_text(), r"'\xe9\u20ac\U0001f600'");
    }
}
