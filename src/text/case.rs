//! Changing the case of a `str` or `bytes`. The result is at most three times as long.

use super::traits::{self, CASED, Case, LOWER, UPPER};
use super::{StrLike, Text, TextBuf, encode_code_point, unicode};

/// The string method that is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Lower,
    Upper,
    Fold,
    Capitalize,
    Title,
    Swap,
}

impl Change {
    /// The case for a character with those `flags`, after one with the `previous` flags.
    #[inline(always)]
    fn choose(self, previous: Option<u16>, flags: u16) -> Option<Case> {
        Some(match self {
            Change::Lower => Case::Lower,
            Change::Upper => Case::Upper,
            Change::Fold => Case::Folded,
            Change::Capitalize if previous.is_some() => Case::Lower,
            Change::Title if previous.is_some_and(|flags| flags & CASED != 0) => Case::Lower,
            Change::Capitalize | Change::Title => Case::Title,
            Change::Swap if flags & UPPER != 0 => Case::Lower,
            Change::Swap => (flags & LOWER != 0).then_some(Case::Upper)?,
        })
    }

    /// Fills `room` with `bytes`, of which it changes those in ASCII. Each loop is one that vectorizes.
    pub fn write_bytes(self, bytes: &[u8], room: &mut [u8]) {
        match self {
            Change::Upper => room.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte.to_ascii_uppercase()),
            Change::Swap => {
                room.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte ^ u8::from(is_letter(*byte)) << 5)
            }
            Change::Title if !bytes.is_empty() => {
                room[1..].iter_mut().zip(&bytes[1..]).zip(bytes).for_each(|((to, &byte), &previous)| {
                    let case_bit = u8::from(is_letter(byte)) << 5;
                    *to = byte & !case_bit | case_bit & u8::from(is_letter(previous)) << 5;
                })
            }
            _ => room.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte.to_ascii_lowercase()),
        }
        if let (Change::Capitalize | Change::Title, [to, ..], [first, ..]) = (self, room, bytes) {
            *to = first.to_ascii_uppercase();
        }
    }

    #[inline(always)]
    pub fn of_text(self, text: Text<'_>) -> TextBuf {
        let (mut out, mut rest, mut previous) = (TextBuf::with_capacity(text.len()), text, None);
        loop {
            rest = rest.transcode(
                &mut out.0,
                #[inline(always)]
                |c, room| {
                    let flags = traits::flags(c);
                    let changed = match self.choose(previous, flags) {
                        Some(Case::Lower | Case::Folded) if c < 0x80 => (c as u8).to_ascii_lowercase().into(),
                        Some(_) if c < 0x80 => (c as u8).to_ascii_uppercase().into(),
                        _ if flags & CASED == 0 => c,
                        Some(Case::Lower) if c == u32::from('Σ') => return None,
                        case => case.map_or(Some(c), |case| case.single(c))?,
                    };
                    previous = Some(flags);
                    Some(encode_code_point(changed, room).len())
                },
            );
            let Some((c, len)) = rest.char_at(0) else { return out };
            match self.choose(previous.replace(traits::flags(c)), traits::flags(c)) {
                _ if c == u32::from('Σ') && ends_word(text.as_bytes(), text.len() - rest.len(), len) => out.push("ς"),
                case => case.into_iter().flat_map(|case| case.of(c).code_points()).for_each(|c| out.push_code_point(c)),
            }
            rest = rest.slice(len..);
        }
    }
}

#[inline(always)]
fn is_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26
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
        assert_eq!(Change::Lower.of_text("ΑΣ Σ ΑΣ'Α İ".into()).as_text(), "ας σ ασ'α i\u{307}");
        assert_eq!(Change::Upper.of_text("straße ŉ".into()).as_text(), "STRASSE ʼN");
        assert_eq!(Change::Title.of_text("ﬁsh ǆEM ᾳ it's".into()).as_text(), "Fish ǅem ᾼ It'S");
        assert_eq!(Change::Fold.of_text("ẞςıꭰ".into()).as_text(), "ssσıᎠ");
        assert_eq!(Change::Swap.of_text("aΣǅ".into()).as_text(), "Aσǅ");
        assert_eq!(Change::Capitalize.of_text("ßAB".into()).as_text(), "Ssab");
    }

    #[test]
    fn bytes_change_only_ascii() {
        let mut room = [0; 5];
        Change::Title.write_bytes(b"aB\xe9cd", &mut room);
        assert_eq!(room, *b"Ab\xe9Cd");
        Change::Swap.write_bytes(b"aB\xe9@[", &mut room);
        assert_eq!(room, *b"Ab\xe9@[");
    }
}
