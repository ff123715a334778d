//! Changing the case of a `str` or `bytes`. The result is at most three times as long.

use super::unicode::{self, Mapped};
use super::{Buffer, StrLike, Text, TextBuf, encode_code_point};

#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
    Title,
    Folded,
    Same,
}

pub fn lower<'a, S: StrLike<'a>>(s: S) -> S::Buf {
    convert(s, |_, _| Case::Lower)
}

pub fn upper<'a, S: StrLike<'a>>(s: S) -> S::Buf {
    convert(s, |_, _| Case::Upper)
}

pub fn casefold(text: Text<'_>) -> TextBuf {
    convert(text, |_, _| Case::Folded)
}

pub fn capitalize<'a, S: StrLike<'a>>(s: S) -> S::Buf {
    convert(s, |previous, _| if previous.is_none() { Case::Title } else { Case::Lower })
}

pub fn title<'a, S: StrLike<'a>>(s: S) -> S::Buf {
    let is_cased = |c| (S::IS_TEXT || c < 0x80) && unicode::is_cased(c);
    convert(s, |previous, _| if previous.is_some_and(is_cased) { Case::Lower } else { Case::Title })
}

pub fn swapcase<'a, S: StrLike<'a>>(s: S) -> S::Buf {
    convert(s, |_, c| match c {
        _ if unicode::is_upper(c) => Case::Lower,
        _ if unicode::is_lower(c) => Case::Upper,
        _ => Case::Same,
    })
}

/// Gives each character the case that `choose` picks from the one before it and itself.
#[inline]
fn convert<'a, S: StrLike<'a>>(s: S, choose: impl Fn(Option<u32>, u32) -> Case) -> S::Buf {
    let mut buffer = S::Buf::default();
    let out = buffer.raw_mut();
    out.reserve(s.raw().len());
    let mut previous = None;
    if !S::IS_TEXT || s.raw().is_ascii() {
        out.extend(s.raw().iter().map(|&byte| convert_byte(byte, choose(previous.replace(byte.into()), byte.into()))));
        return buffer;
    }
    let mut offset = 0;
    while let Some((c, len)) = s.char_at(offset) {
        match choose(previous.replace(c), c) {
            case if c < 0x80 => out.push(convert_byte(c as u8, case)),
            Case::Lower if c == u32::from('Σ') && ends_word(s.raw(), offset, len) => out.extend("ς".bytes()),
            case => convert_code_point(c, case)
                .code_points()
                .for_each(|c| out.extend(encode_code_point(c, &mut [0; 4]).as_bytes().iter().copied())),
        }
        offset += len;
    }
    buffer
}

#[inline]
fn convert_byte(byte: u8, case: Case) -> u8 {
    match case {
        Case::Lower | Case::Folded => byte.to_ascii_lowercase(),
        Case::Upper | Case::Title => byte.to_ascii_uppercase(),
        Case::Same => byte,
    }
}

#[inline]
fn convert_code_point(c: u32, case: Case) -> Mapped {
    match case {
        Case::Lower => unicode::to_lower(c),
        Case::Upper => unicode::to_upper(c),
        Case::Title => unicode::to_title(c),
        Case::Folded => unicode::to_folded(c),
        Case::Same => Mapped::one(c),
    }
}

/// Whether the letter at `offset` follows a cased letter and is followed by none.
fn ends_word(text: &[u8], offset: usize, len: usize) -> bool {
    let text = Text::from_encoded(text);
    let counts = |c: &u32| !unicode::is_case_ignorable(*c);
    text.slice(..offset).code_points().rfind(counts).is_some_and(unicode::is_cased)
        && !text.slice(offset + len..).code_points().find(counts).is_some_and(unicode::is_cased)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_casing_applies() {
        assert_eq!(lower(Text::from("ΑΣ Σ ΑΣ'Α İ")).as_text(), "ας σ ασ'α i\u{307}");
        assert_eq!(upper(Text::from("straße ŉ")).as_text(), "STRASSE ʼN");
        assert_eq!(title(Text::from("ﬁsh ǆEM ᾳ it's")).as_text(), "Fish ǅem ᾼ It'S");
        assert_eq!(casefold("ẞςıꭰ".into()).as_text(), "ssσıᎠ");
        assert_eq!(swapcase(Text::from("aΣǅ")).as_text(), "Aσǅ");
        assert_eq!(capitalize(Text::from("ßAB")).as_text(), "Ssab");
    }

    #[test]
    fn bytes_change_only_ascii() {
        assert_eq!(*title(&b"aB\xe9cd"[..]), *b"Ab\xe9Cd");
        assert_eq!(*swapcase(&b"aB\xe9"[..]), *b"Ab\xe9");
    }
}
