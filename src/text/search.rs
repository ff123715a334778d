//! Finding, counting, replacing, stripping and expanding tabs, for `str` and `bytes` alike.
//!
//! UTF-8 never matches in the middle of a character, so only an empty needle needs to know the encoding.

use memchr::memmem;

use super::{Buffer, StrLike};

/// Below this many bytes, preparing a vectorized search costs more than it saves.
const SHORT: usize = 64;

/// The byte offset of the first `needle`.
#[inline]
pub fn find<'a, S: StrLike<'a>>(haystack: S, needle: S) -> Option<usize> {
    let (haystack, needle) = (haystack.raw(), needle.raw());
    match *needle {
        [] => Some(0),
        [byte] => memchr::memchr(byte, haystack),
        [first, .., last] if haystack.len() < SHORT => haystack
            .windows(needle.len())
            .position(|window| window[0] == first && window[needle.len() - 1] == last && window == needle),
        _ => memmem::find(haystack, needle),
    }
}

/// The byte offset of the last `needle`.
#[inline]
pub fn rfind<'a, S: StrLike<'a>>(haystack: S, needle: S) -> Option<usize> {
    match *needle.raw() {
        [byte] => memchr::memrchr(byte, haystack.raw()),
        _ => memmem::rfind(haystack.raw(), needle.raw()),
    }
}

/// The byte offsets of every `needle`, left to right and without overlap.
pub fn find_all<'a, S: StrLike<'a>>(haystack: S, needle: S) -> impl Iterator<Item = usize> {
    let len = needle.raw().len();
    let finder = (len > 1 && haystack.raw().len() >= SHORT).then(|| memmem::Finder::new(needle.raw()));
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = haystack.raw().get(from..)?;
        let found = from + finder.as_ref().map_or_else(|| find(rest, needle.raw()), |finder| finder.find(rest))?;
        from = found + if len > 0 { len } else { haystack.char_at(found).map_or(1, |(_, len)| len) };
        Some(found)
    })
}

pub fn count<'a, S: StrLike<'a>>(haystack: S, needle: S) -> usize {
    match *needle.raw() {
        [] => haystack.char_count() + 1,
        [byte] => memchr::memchr_iter(byte, haystack.raw()).count(),
        _ => find_all(haystack, needle).count(),
    }
}

/// Replaces the first `max_count` of `old`. `None` means that there was none to replace.
pub fn replace<'a, S: StrLike<'a>>(s: S, old: S, new: S, max_count: usize) -> Option<S::Buf> {
    let mut found = find_all(s, old).take(max_count).peekable();
    found.peek()?;
    let (bytes, mut buffer) = (s.raw(), S::Buf::default());
    let out = buffer.raw_mut();
    if let (&[old], &[new], true) = (old.raw(), new.raw(), max_count >= bytes.len()) {
        out.extend(bytes.iter().map(|&byte| if byte == old { new } else { byte }));
        return Some(buffer);
    }
    let growth = match new.raw().len().saturating_sub(old.raw().len()) {
        0 => 0,
        each => each.saturating_mul(count(s, old).min(max_count)),
    };
    out.reserve(bytes.len().saturating_add(growth));
    let mut copied = 0;
    for offset in found {
        out.extend_from_slice(&bytes[copied..offset]);
        out.extend_from_slice(new.raw());
        copied = offset + old.raw().len();
    }
    out.extend_from_slice(&bytes[copied..]);
    Some(buffer)
}

/// The length in bytes of the leading characters that pass `test`.
#[inline]
pub(super) fn prefix_len<'a>(s: impl StrLike<'a>, test: impl Fn(u32) -> bool) -> usize {
    let mut offset = 0;
    while let Some((_, len)) = s.char_at(offset).filter(|&(c, _)| test(c)) {
        offset += len;
    }
    offset
}

/// The byte offset of the trailing characters that pass `test`.
#[inline]
pub(super) fn suffix_start<'a>(s: impl StrLike<'a>, test: impl Fn(u32) -> bool) -> usize {
    let mut offset = s.raw().len();
    while let Some((_, len)) = s.char_before(offset).filter(|&(c, _)| test(c)) {
        offset -= len;
    }
    offset
}

#[inline]
fn is_stripped<'a, S: StrLike<'a>>(c: u32, chars: Option<S>) -> bool {
    match chars {
        None => S::is_space(c),
        Some(chars) if !S::IS_TEXT || c < 0x80 => chars.raw().contains(&(c as u8)),
        Some(chars) => find(chars.raw(), super::encode_code_point(c, &mut [0; 4]).as_bytes()).is_some(),
    }
}

/// Drops leading `chars`, or whitespace.
#[inline]
pub fn lstrip<'a, S: StrLike<'a>>(s: S, chars: Option<S>) -> S {
    s.part(prefix_len(s, |c| is_stripped(c, chars))..)
}

/// Drops trailing `chars`, or whitespace.
#[inline]
pub fn rstrip<'a, S: StrLike<'a>>(s: S, chars: Option<S>) -> S {
    s.part(..suffix_start(s, |c| is_stripped(c, chars)))
}

#[inline]
pub fn strip<'a, S: StrLike<'a>>(s: S, chars: Option<S>) -> S {
    rstrip(lstrip(s, chars), chars)
}

/// Python's `expandtabs`. A `tab_size` of 0 removes the tabs.
pub fn expand_tabs<'a, S: StrLike<'a>>(s: S, tab_size: usize) -> S::Buf {
    let mut buffer = S::Buf::default();
    let out = buffer.raw_mut();
    let mut copied = 0;
    for tab in memchr::memchr_iter(b'\t', s.raw()) {
        // The previous tab ended on a stop, so only what follows it counts.
        let cell = &s.raw()[copied..tab];
        let column = S::from_raw(&cell[memchr::memrchr2(b'\n', b'\r', cell).map_or(0, |at| at + 1)..]).char_count();
        let spaces = column.checked_rem(tab_size).map_or(0, |past| tab_size - past);
        out.extend_from_slice(cell);
        out.pad(b' ', spaces);
        copied = tab + 1;
    }
    out.extend_from_slice(&s.raw()[copied..]);
    buffer
}

#[cfg(test)]
mod tests {
    use super::super::Text;
    use super::*;

    fn t(text: &str) -> Text<'_> {
        text.into()
    }

    #[test]
    fn needles_are_found_in_short_and_long_text() {
        assert_eq!((find(t("éabab"), t("ab")), rfind(t("éabab"), t("ab"))), (Some(2), Some(4)));
        assert_eq!((find(t("a"), t("ab")), rfind(t("ab"), t(""))), (None, Some(2)));
        assert_eq!(count(t(&"a".repeat(101)), t("aa")), 50);
        assert_eq!((count(t("é"), t("")), count("é".as_bytes(), b"")), (2, 3));
    }

    #[test]
    fn replacing_respects_characters() {
        let replaced = |s, old, new, count| replace(t(s), t(old), t(new), count).map(|s| s.to_string());
        assert_eq!(replaced("éa", "", "-", 9), Some("-é-a-".into()));
        assert_eq!(replaced("aaa", "a", "b", 2), Some("bba".into()));
        assert_eq!(replaced("aca", "a", "b", 9), Some("bcb".into()));
        assert_eq!(replaced("aaa", "x", "b", 9), None);
    }

    #[test]
    fn stripping_and_tabs_count_characters() {
        assert_eq!(strip(t("\u{2003} a b\n"), None), "a b");
        assert_eq!(strip(t("éèxé"), Some(t("xé"))), "è");
        assert_eq!(expand_tabs(t("é\tb\nabcd\t\tc"), 4).as_text(), "é   b\nabcd        c");
    }
}
