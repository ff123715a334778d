//! The `is...` methods of `str` and `bytes`. For `bytes`, only ASCII has any property.

use super::{StrLike, Text, unicode};

/// Stands for every byte outside ASCII: a control character, which is no letter, digit or space.
const NO_PROPERTY: u32 = 0;

#[inline]
fn chars<'a, S: StrLike<'a>>(s: S) -> impl Iterator<Item = u32> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (c, len) = s.char_at(offset)?;
        offset += len;
        Some(if S::IS_TEXT || c < 0x80 { c } else { NO_PROPERTY })
    })
}

#[inline]
fn all<'a>(s: impl StrLike<'a>, property: impl Fn(u32) -> bool) -> bool {
    !s.raw().is_empty() && chars(s).all(property)
}

pub fn is_alpha<'a>(s: impl StrLike<'a>) -> bool {
    all(s, unicode::is_alpha)
}

pub fn is_alnum<'a>(s: impl StrLike<'a>) -> bool {
    all(s, unicode::is_alnum)
}

pub fn is_digit<'a>(s: impl StrLike<'a>) -> bool {
    all(s, unicode::is_digit)
}

pub fn is_space<'a, S: StrLike<'a>>(s: S) -> bool {
    all(s, S::is_space)
}

pub fn is_decimal(text: Text<'_>) -> bool {
    all(text, unicode::is_decimal)
}

pub fn is_numeric(text: Text<'_>) -> bool {
    all(text, unicode::is_numeric)
}

pub fn is_printable(text: Text<'_>) -> bool {
    text.code_points().all(unicode::is_printable)
}

pub fn is_identifier(text: Text<'_>) -> bool {
    let mut chars = text.code_points();
    chars.next().is_some_and(unicode::is_identifier_start) && chars.all(unicode::is_identifier_continue)
}

pub fn is_lower<'a>(s: impl StrLike<'a>) -> bool {
    !chars(s).any(starts_word) && chars(s).any(unicode::is_lower)
}

pub fn is_upper<'a>(s: impl StrLike<'a>) -> bool {
    !chars(s).any(|c| unicode::is_lower(c) || unicode::is_title(c)) && chars(s).any(unicode::is_upper)
}

pub fn is_title<'a>(s: impl StrLike<'a>) -> bool {
    let (mut in_word, mut has_word) = (false, false);
    for c in chars(s) {
        let (starts, continues) = (starts_word(c), unicode::is_lower(c));
        if if in_word { starts } else { continues } {
            return false;
        }
        in_word = starts || continues;
        has_word |= in_word;
    }
    has_word
}

#[inline]
fn starts_word(c: u32) -> bool {
    unicode::is_upper(c) || unicode::is_title(c)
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
