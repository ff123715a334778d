//! Finding, counting, replacing, stripping and expanding tabs, for `str` and `bytes` alike.
//!
//! UTF-8 never matches in the middle of a character, so only an empty needle needs to know the encoding.

use memchr::memmem;

use super::{Buffer, StrLike, same_bytes, scan};

/// Below this many bytes, preparing a vectorized search costs more than it saves.
const SHORT: usize = 64;

/// The byte offset of the first `needle`.
#[inline(always)]
pub fn find<'a, S: StrLike<'a>>(haystack: S, needle: S) -> Option<usize> {
    match *needle.raw() {
        [] => Some(0),
        [byte] => scan::find_byte(haystack.raw(), byte),
        _ => find_several(haystack.raw(), needle.raw()),
    }
}

fn find_several(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let [first, .., last] = *needle else { return None };
    let lasts = haystack.get(needle.len() - 1..)?;
    let places = lasts.len().min(SHORT);
    let (mut firsts, mut ends) = (&haystack[..places], &lasts[..places]);
    // Eight places at a time are tried for the needle's first and last bytes.
    while !firsts.is_empty() {
        let differences = scan::first_word(firsts) ^ scan::splat(first) | scan::first_word(ends) ^ scan::splat(last);
        let mut candidates = scan::below(differences, 1) & scan::TOPS;
        while candidates != 0 {
            let at = places - firsts.len() + candidates.trailing_zeros() as usize / 8;
            if at < places && starts_with(&haystack[at..], needle) {
                return Some(at);
            }
            candidates &= candidates - 1;
        }
        let passed = firsts.len().min(8);
        (firsts, ends) = (&firsts[passed..], &ends[passed..]);
    }
    if lasts.len() > SHORT { find_far(haystack, needle) } else { None }
}

#[inline(never)]
fn find_far(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    memmem::find(&haystack[SHORT..], needle).map(|at| SHORT + at)
}

/// `bytes.starts_with(prefix)`, with no call for a short one.
#[inline(always)]
pub fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| same_bytes(start, prefix))
}

#[inline(always)]
pub fn ends_with(bytes: &[u8], suffix: &[u8]) -> bool {
    bytes.len().checked_sub(suffix.len()).is_some_and(|start| starts_with(&bytes[start..], suffix))
}

/// The byte offset of the last `needle`.
#[inline]
pub fn rfind<'a, S: StrLike<'a>>(haystack: S, needle: S) -> Option<usize> {
    match *needle.raw() {
        [byte] => memchr::memrchr(byte, haystack.raw()),
        [] => Some(haystack.raw().len()),
        [first, ..] => rfind_several(haystack.raw(), first, needle.raw()),
    }
}

fn rfind_several(haystack: &[u8], first: u8, needle: &[u8]) -> Option<usize> {
    let places = &haystack[..(haystack.len() + 1).checked_sub(needle.len())?];
    // Skipping to the first byte is quickest, unless that is common: then the search must not become quadratic.
    for (misses, at) in memchr::memrchr_iter(first, places).enumerate() {
        if starts_with(&haystack[at..], needle) {
            return Some(at);
        } else if misses * needle.len().max(32) > places.len() - at + 4 * SHORT {
            return memmem::rfind(&haystack[..at + needle.len()], needle);
        }
    }
    None
}

/// The byte offsets of every `needle`, left to right and without overlap.
#[inline(always)]
pub fn find_all<'a, S: StrLike<'a>>(haystack: S, needle: S) -> impl Iterator<Item = usize> {
    let len = needle.raw().len();
    let finder = (len > 1 && haystack.raw().len() >= SHORT).then(|| finder_for(needle.raw()));
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = haystack.raw().get(from..)?;
        let found = from + finder.as_ref().map_or_else(|| find(rest, needle.raw()), |finder| finder.find(rest))?;
        from = found + if len > 0 { len } else { haystack.char_at(found).map_or(1, |(_, len)| len) };
        Some(found)
    })
}

#[inline(never)]
fn finder_for(needle: &[u8]) -> Box<memmem::Finder<'_>> {
    Box::new(memmem::Finder::new(needle))
}

#[inline]
pub fn count<'a, S: StrLike<'a>>(haystack: S, needle: S) -> usize {
    match *needle.raw() {
        [] => haystack.char_count() + 1,
        [byte] => memchr::memchr_iter(byte, haystack.raw()).count(),
        _ => find_all(haystack, needle).count(),
    }
}

/// The result of replacing the first `max_count` of `old`, and how many there were.
#[inline]
pub fn replace<'a, S: StrLike<'a>>(s: S, old: S, new: S, max_count: usize) -> (S::Buf, usize) {
    let (bytes, mut buffer, mut copied, mut count) = (s.raw(), S::Buf::default(), 0, 0);
    let out = buffer.raw_mut();
    for offset in find_all(s, old).take(max_count) {
        out.extend_from_slice(&bytes[copied..offset]);
        out.extend_from_slice(new.raw());
        (copied, count) = (offset + old.raw().len(), count + 1);
    }
    if count > 0 {
        out.extend_from_slice(&bytes[copied..]);
    }
    (buffer, count)
}

/// The byte offset of the first character that passes `test`, or else the length. `suspects` is a test for
/// `scan::until` that passes the first byte of every such character, and no byte in the middle of one.
#[inline(always)]
pub(super) fn first_where<'a>(s: impl StrLike<'a>, suspects: impl Fn(u64) -> u64, test: impl Fn(u32) -> bool) -> usize {
    let mut offset = scan::until(s.raw(), &suspects);
    while let Some((_, len)) = s.char_at(offset).filter(|&(c, _)| !test(c)) {
        offset += len;
        // In most scripts, one suspect follows another.
        if s.raw().get(offset).is_some_and(|&byte| suspects(byte.into()) & 0x80 == 0) {
            offset += scan::until(&s.raw()[offset..], &suspects);
        }
    }
    offset
}

/// The length in bytes of the leading characters that pass `test`.
#[inline(always)]
pub(super) fn prefix_len<'a>(s: impl StrLike<'a>, test: impl Fn(u32) -> bool) -> usize {
    let mut offset = 0;
    while let Some((_, len)) = s.char_at(offset).filter(|&(c, _)| test(c)) {
        offset += len;
    }
    offset
}

/// The byte offset of the trailing characters that pass `test`.
#[inline(always)]
pub(super) fn suffix_start<'a>(s: impl StrLike<'a>, test: impl Fn(u32) -> bool) -> usize {
    let mut offset = s.raw().len();
    while let Some((_, len)) = s.char_before(offset).filter(|&(c, _)| test(c)) {
        offset -= len;
    }
    offset
}

#[inline(always)]
fn is_among<'a, S: StrLike<'a>>(c: u32, chars: S) -> bool {
    if !S::IS_TEXT || c < 0x80 {
        return scan::find_byte(chars.raw(), c as u8).is_some();
    }
    find_several(chars.raw(), super::encode_code_point(c, &mut [0; 4]).as_bytes()).is_some()
}

/// Drops leading `chars`, or whitespace.
#[inline(always)]
pub fn lstrip<'a, S: StrLike<'a>>(s: S, chars: Option<S>) -> S {
    if let Some(chars) = chars {
        return s.part(prefix_len(s, |c| is_among(c, chars))..);
    }
    let mut rest = s;
    while rest.raw().first_chunk() == Some(&[b' '; 8]) {
        rest = rest.part(8..);
    }
    rest.part(prefix_len(rest, S::is_space)..)
}

/// Drops trailing `chars`, or whitespace.
#[inline(always)]
pub fn rstrip<'a, S: StrLike<'a>>(s: S, chars: Option<S>) -> S {
    s.part(..chars.map_or_else(|| suffix_start(s, S::is_space), |chars| suffix_start(s, |c| is_among(c, chars))))
}

#[inline(always)]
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
        let replaced = |s, old, new, count| {
            Some(replace(t(s), t(old), t(new), count)).filter(|done| done.1 > 0).map(|done| done.0.to_string())
        };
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
