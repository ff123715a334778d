//! `repr` and `ascii` of `str` and `bytes`.

use super::scan::{self, below, equal};
use super::search::first_where;
use super::{StrLike, Text, TextBuf, traits};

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
pub fn push_repr<'a, S: StrLike<'a>>(out: &mut TextBuf, s: S) {
    let (bytes, opening): (_, &[u8]) = (s.raw(), if S::IS_TEXT { b"" } else { b"b" });
    out.0.extend_from_slice(opening);
    if is_plain(bytes) {
        out.0.push(b'\'');
        out.0.extend_from_slice(bytes);
        return out.0.push(b'\'');
    }
    let has = |byte| scan::find_byte(bytes, byte).is_some();
    let quote = if has(b'\'') && !has(b'"') { b'"' } else { b'\'' };
    let is_escaped = |c| c < 0x80 || !S::IS_TEXT || !traits::has(c, traits::PRINTABLE);
    out.0.push(quote);
    push_escaped(out, s, |rest| first_where(rest, |word| may_be_escaped(word, quote), is_escaped));
    out.0.push(quote);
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
    push_escaped(&mut out, text, |rest| scan::until(rest.as_bytes(), |word| word));
    out
}

#[inline(always)]
fn push_escaped<'a, S: StrLike<'a>>(out: &mut TextBuf, mut rest: S, plain_len: impl Fn(S) -> usize) {
    loop {
        let plain = plain_len(rest);
        out.0.extend_from_slice(&rest.raw()[..plain]);
        let Some((c, len)) = rest.char_at(plain) else { return };
        let written = out.0.spare(MAX_ESCAPE).first_chunk_mut().map_or(0, |room| write_escape(c, room));
        out.0.advance(written);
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
    let spread = |bits: u64, shift: u32, mask: u64| (bits | bits << shift) & mask;
    let halves = spread(number.into(), 16, 0x0000_FFFF_0000_FFFF);
    let nibbles = spread(spread(halves, 8, 0x00FF_00FF_00FF_00FF), 4, scan::splat(15));
    let letters = (nibbles + scan::splat(6)) >> 4 & scan::splat(1);
    (nibbles + scan::splat(b'0') + letters * u64::from(b'a' - b'0' - 10)).to_be_bytes()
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
