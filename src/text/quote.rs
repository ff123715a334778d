//! `repr` and `ascii` of `str` and `bytes`.

use super::{StrLike, Text, TextBuf, unicode};

/// Appends Python's `repr` of a `str` or `bytes`.
pub fn push_repr<'a, S: StrLike<'a>>(out: &mut TextBuf, s: S) {
    let bytes = s.raw();
    let has = |byte| memchr::memchr(byte, bytes).is_some();
    let quote = if has(b'\'') && !has(b'"') { b'"' } else { b'\'' };
    out.0.reserve(bytes.len() + 3);
    if !S::IS_TEXT {
        out.0.push(b'b');
    }
    out.0.push(quote);
    push_escaped(out, s, |c| match c {
        ..0x80 => matches!(c, 0x20..0x7F) && c != quote.into() && c != u32::from('\\'),
        _ => S::IS_TEXT && unicode::is_printable(c),
    });
    out.0.push(quote);
}

/// Python's `repr` of a `str` or `bytes`.
pub fn repr<'a>(s: impl StrLike<'a>) -> TextBuf {
    let mut out = TextBuf::new();
    push_repr(&mut out, s);
    out
}

/// Escapes whatever is not ASCII. Given the `repr` of an object, this is its `ascii`.
pub fn escape_non_ascii(text: Text<'_>) -> TextBuf {
    let mut out = TextBuf::with_capacity(text.len());
    push_escaped(&mut out, text, |c| c < 0x80);
    out
}

#[inline]
fn push_escaped<'a>(out: &mut TextBuf, s: impl StrLike<'a>, is_plain: impl Fn(u32) -> bool) {
    let (mut copied, mut offset) = (0, 0);
    while let Some((c, len)) = s.char_at(offset) {
        if !is_plain(c) {
            out.0.extend_from_slice(&s.raw()[copied..offset]);
            push_escape(out, c);
            copied = offset + len;
        }
        offset += len;
    }
    out.0.extend_from_slice(&s.raw()[copied..]);
}

fn push_escape(out: &mut TextBuf, c: u32) {
    let (letter, digits) = match c {
        0x09 => (b't', 0),
        0x0A => (b'n', 0),
        0x0D => (b'r', 0),
        0x20..0x7F => (c as u8, 0),
        0x100..0x1_0000 => (b'u', 4),
        0x1_0000.. => (b'U', 8),
        _ => (b'x', 2),
    };
    out.0.extend([b'\\', letter]);
    out.0.extend((0..digits).rev().map(|digit| b"0123456789abcdef"[(c >> (4 * digit)) as usize & 0xF]));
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
