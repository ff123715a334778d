//! The `is...` methods of `str` and `bytes`. For `bytes`, only ASCII has any property.

use super::traits::{self, ALNUM, ALPHA, DECIMAL, DIGIT, IDENTIFIER, LOWER, NUMERIC, PRINTABLE, TITLE, UPPER};
use super::{StrLike, Text, scan, search, unicode};

#[inline(always)]
fn flags<'a, S: StrLike<'a>>(s: S) -> impl Iterator<Item = u16> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (c, len) = s.char_at(offset)?;
        offset += len;
        Some(if S::IS_TEXT || c < 0x80 { traits::flags(c) } else { 0 })
    })
}

/// Whether there are characters, and each has one of the `wanted` flags. `in_ascii` tells the same of a byte.
#[inline(always)]
fn all<'a, S: StrLike<'a>>(s: S, wanted: u16, in_ascii: impl Fn(&u8) -> bool) -> bool {
    let rest = s.part(if s.raw().len() < 32 { 0 } else { scan::run(s.raw(), |byte| in_ascii(&byte)) }..);
    let is_wanted = |c| (S::IS_TEXT || c < 0x80) && traits::has(c, wanted);
    !s.raw().is_empty() && search::prefix_len(rest, is_wanted) == rest.raw().len()
}

pub fn is_alpha<'a>(s: impl StrLike<'a>) -> bool {
    all(s, ALPHA, u8::is_ascii_alphabetic)
}

pub fn is_alnum<'a>(s: impl StrLike<'a>) -> bool {
    all(s, ALNUM, u8::is_ascii_alphanumeric)
}

pub fn is_digit<'a>(s: impl StrLike<'a>) -> bool {
    all(s, DIGIT, u8::is_ascii_digit)
}

pub fn is_space<'a, S: StrLike<'a>>(s: S) -> bool {
    !s.raw().is_empty() && search::lstrip(s, None).raw().is_empty()
}

pub fn is_decimal(text: Text<'_>) -> bool {
    all(text, DECIMAL, u8::is_ascii_digit)
}

pub fn is_numeric(text: Text<'_>) -> bool {
    all(text, NUMERIC, u8::is_ascii_digit)
}

pub fn is_printable(text: Text<'_>) -> bool {
    text.is_empty() || all(text, PRINTABLE, |byte| matches!(byte, b' '..=b'~'))
}

pub fn is_identifier(text: Text<'_>) -> bool {
    let may_start = |(c, _)| if c < 0x80 { !traits::has(c, DECIMAL) } else { unicode::is_identifier_start(c) };
    text.char_at(0).is_some_and(may_start)
        && all(text, IDENTIFIER, |&byte| byte.is_ascii_alphanumeric() | (byte == b'_'))
}

/// Whether some character has the `wanted` case, and none has another.
#[inline(always)]
fn has_only<'a>(s: impl StrLike<'a>, wanted: u16) -> bool {
    let others = traits::CASED & !wanted;
    let seen = flags(s).try_fold(0, |seen, flags| (flags & others == 0).then_some(seen | flags));
    seen.is_some_and(|seen| seen & wanted != 0)
}

pub fn is_lower<'a>(s: impl StrLike<'a>) -> bool {
    has_only(s, LOWER)
}

pub fn is_upper<'a>(s: impl StrLike<'a>) -> bool {
    has_only(s, UPPER)
}

pub fn is_title<'a>(s: impl StrLike<'a>) -> bool {
    let (mut in_word, mut has_word) = (false, false);
    for flags in flags(s) {
        if flags & if in_word { UPPER | TITLE } else { LOWER } != 0 {
            return false;
        }
        in_word = flags & traits::CASED != 0;
        has_word |= in_word;
    }
    has_word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_knows_unicode_and_bytes_only_ascii() {
        assert!(is_alpha(Text::from("é")) && !is_alpha(&b"\xe9"[..]) && !is_alpha(Text::from("")));
        assert!(is_space(Text::from("\x1c")) && !is_space(&b"\x1c"[..]));
        assert!(is_lower(&b"a\xc9 1"[..]) && !is_lower(Text::from("aÉ")) && !is_upper(Text::from("1")));
        assert_eq!(["ǅa B", "Ab cd", "AB", ""].map(|s| is_title(Text::from(s))), [true, false, false, false]);
        assert_eq!(["_é1", "1a", ""].map(|s| is_identifier(s.into())), [true, false, false]);
    }
}
