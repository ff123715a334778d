//! Cutting a `str` or `bytes` into slices. A `max_splits` of `usize::MAX` means no limit.

use std::iter::from_fn;

use super::scan::{below, equal, splat};
use super::search::{find, find_all, first_where, lstrip, rfind, rstrip, suffix_start};
use super::{Error, Result, StrLike, unicode};

fn separator_len<'a>(separator: impl StrLike<'a>) -> Result<usize> {
    match separator.raw().len() {
        0 => Err(Error::value("empty separator")),
        len => Ok(len),
    }
}

#[inline(always)]
pub fn split<'a, S: StrLike<'a>>(s: S, separator: S, max_splits: usize) -> Result<impl Iterator<Item = S>> {
    let len = separator_len(separator)?;
    let mut ends = find_all(s, separator).take(max_splits);
    let mut next_start = Some(0);
    Ok(from_fn(move || {
        let start = next_start?;
        let end = ends.next();
        next_start = end.map(|end| end + len);
        Some(s.part(start..end.unwrap_or(s.raw().len())))
    }))
}

/// Yields the last piece first.
#[inline(always)]
pub fn rsplit<'a, S: StrLike<'a>>(s: S, separator: S, mut max_splits: usize) -> Result<impl Iterator<Item = S>> {
    let len = separator_len(separator)?;
    let mut remaining = Some(s);
    Ok(from_fn(move || {
        let rest = remaining.take()?;
        let Some(at) = take_split(&mut max_splits).then(|| rfind(rest, separator)).flatten() else { return Some(rest) };
        remaining = Some(rest.part(..at));
        Some(rest.part(at + len..))
    }))
}

/// Outside ASCII, a space starts with C2, or with E1 to E3.
#[inline(always)]
fn may_be_space<'a, S: StrLike<'a>>(word: u64) -> u64 {
    below(word, b'!') | if S::IS_TEXT { equal(word, 0xC2) | equal(word & splat(0xFC), 0xE0) } else { 0 }
}

#[inline(always)]
pub fn split_whitespace<'a, S: StrLike<'a>>(mut s: S, mut max_splits: usize) -> impl Iterator<Item = S> {
    from_fn(move || {
        let rest = lstrip(s, None);
        let end = if take_split(&mut max_splits) {
            first_where(rest, may_be_space::<S>, S::is_space)
        } else {
            rest.raw().len()
        };
        s = rest.part(end..);
        (end > 0).then(|| rest.part(..end))
    })
}

/// Yields the last word first.
#[inline(always)]
pub fn rsplit_whitespace<'a, S: StrLike<'a>>(mut s: S, mut max_splits: usize) -> impl Iterator<Item = S> {
    from_fn(move || {
        let rest = rstrip(s, None);
        let start = if take_split(&mut max_splits) { suffix_start(rest, |c| !S::is_space(c)) } else { 0 };
        s = rest.part(..start);
        (start < rest.raw().len()).then(|| rest.part(start..))
    })
}

#[inline]
fn take_split(remaining: &mut usize) -> bool {
    remaining.checked_sub(1).map(|fewer| *remaining = fewer).is_some()
}

#[inline(always)]
pub fn split_lines<'a, S: StrLike<'a>>(mut s: S, keep_ends: bool) -> impl Iterator<Item = S> {
    from_fn(move || {
        let (rest, bytes) = (s, s.raw());
        let end = match S::IS_TEXT {
            true => first_where(
                rest,
                |word| below(word, 0x1F) | equal(word, 0xC2) | equal(word, 0xE2),
                unicode::is_line_break,
            ),
            false => memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()),
        };
        let next =
            end + if bytes[end..].starts_with(b"\r\n") { 2 } else { rest.char_at(end).map_or(0, |(_, len)| len) };
        s = rest.part(next..);
        (next > 0).then(|| rest.part(..if keep_ends { next } else { end }))
    })
}

/// What is before the first `separator`, the separator, and what is after it.
#[inline(always)]
pub fn partition<'a, S: StrLike<'a>>(s: S, separator: S) -> Result<[S; 3]> {
    let len = separator_len(separator)?;
    Ok(find(s, separator).map_or([s, s.part(..0), s.part(..0)], |at| [s.part(..at), separator, s.part(at + len..)]))
}

/// What is before the last `separator`, the separator, and what is after it.
#[inline(always)]
pub fn rpartition<'a, S: StrLike<'a>>(s: S, separator: S) -> Result<[S; 3]> {
    let len = separator_len(separator)?;
    Ok(rfind(s, separator).map_or([s.part(..0), s.part(..0), s], |at| [s.part(..at), separator, s.part(at + len..)]))
}

#[cfg(test)]
mod tests {
    use super::super::Text;
    use super::*;

    fn joined<'a>(pieces: impl IntoIterator<Item = Text<'a>>) -> String {
        pieces.into_iter().map(|piece| format!("[{piece}]")).collect()
    }

    #[test]
    fn separators_split() {
        let (s, comma) = (Text::from(",a,,b"), Text::from(","));
        assert_eq!(joined(split(s, comma, usize::MAX).unwrap()), "[][a][][b]");
        assert_eq!(joined(split(s, comma, 1).unwrap()), "[][a,,b]");
        assert_eq!(joined(rsplit(s, comma, 2).unwrap()), "[b][][,a]");
        assert_eq!(joined(partition(s, ",,".into()).unwrap()), "[,a][,,][b]");
        assert_eq!(joined(rpartition(s, "x".into()).unwrap()), "[][][,a,,b]");
        assert_eq!(split(s, "".into(), 1).err(), Some(Error::value("empty separator")));
    }

    #[test]
    fn whitespace_and_lines_split() {
        let s = Text::from(" a\u{a0}b  c ");
        assert_eq!(joined(split_whitespace(s, usize::MAX)), "[a][b][c]");
        assert_eq!(joined(split_whitespace(s, 1)), "[a][b  c ]");
        assert_eq!(joined(rsplit_whitespace(s, 2)), "[c][b][ a]");
        assert_eq!(joined(split_lines(Text::from("a\r\n\nb\u{2028}c\n"), false)), "[a][][b][c]");
        assert!(split_lines(&b"a\x0cb\r\nc"[..], true).eq([&b"a\x0cb\r\n"[..], b"c"]));
    }
}
