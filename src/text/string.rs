//! Borrowed Python strings, and their encoding.

use std::fmt::{self, Write};
use std::iter::FusedIterator;
use std::ops::{Bound, RangeBounds};

use super::scan::{self, TOPS, first_word, splat};
use crate::scratch::{self, ByteBuf};

/// A borrowed Python string: UTF-8 that may also hold surrogates, three bytes each.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<'a>(&'a [u8]);

impl<'a> Text<'a> {
    /// The most bytes in a string.
    pub const MAX_LEN: usize = u32::MAX as usize;

    /// Takes the encoding on trust. Malformed bytes give meaningless answers, never undefined behaviour.
    #[inline]
    pub const fn from_encoded(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    #[inline]
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The same text, unless it holds a surrogate.
    #[inline]
    pub fn to_str(self) -> Option<&'a str> {
        simdutf8::basic::from_utf8(self.0).ok()
    }

    #[inline]
    pub fn has_surrogates(self) -> bool {
        let is_surrogate = |at: usize| self.0.get(at + 1).is_some_and(|&second| second >= 0xA0);
        scan::find_byte(self.0, 0xED).is_some() && memchr::memchr_iter(0xED, self.0).any(is_surrogate)
    }

    /// The length in bytes.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        scan::is_ascii(self.0)
    }

    #[inline]
    pub fn code_points(self) -> CodePoints<'a> {
        CodePoints(self.0)
    }

    /// Python's `len`.
    #[inline]
    pub fn count_code_points(self) -> usize {
        if self.len() <= 32 && self.is_ascii() { self.len() } else { self.len() - count_continuations(self.0) }
    }

    /// The byte offset at which a code point starts, or `len()` if there are too few.
    #[inline]
    pub fn offset_of(self, code_point_index: usize) -> usize {
        let (mut offset, mut remaining) = (0, code_point_index);
        while offset < self.len() {
            // Each byte of it counts the code points that start up to there.
            let counts = (continuations(first_word(&self.0[offset..])) ^ splat(1)).wrapping_mul(splat(1));
            let Some(left) = remaining.checked_sub((counts >> 56) as usize) else {
                let passed = counts.wrapping_add(splat(127 - remaining as u8)) & TOPS;
                return self.len().min(offset + passed.trailing_zeros() as usize / 8);
            };
            (offset, remaining) = (offset + 8, left);
        }
        self.len()
    }

    /// The byte offset at which the last `count` code points start.
    #[inline]
    pub fn offset_from_end(self, mut count: usize) -> usize {
        let mut offset = self.len();
        while count > 0 && offset > 0 {
            offset -= 1;
            count -= usize::from(!is_continuation(self.0[offset]));
        }
        offset
    }

    /// The text between two byte offsets, each of which is the edge of a code point. Panics if out of bounds.
    #[inline(always)]
    pub fn slice(self, bytes: impl RangeBounds<usize>) -> Text<'a> {
        Text(between(self.0, bytes))
    }

    /// Appends the first code point and every `step`th after it, `count` in all.
    pub fn push_every(self, out: &mut ByteBuf, step: usize, count: usize) {
        let Some(span) = count.checked_sub(1).map(|gaps| gaps * step + 1) else { return };
        if step > 8 {
            let rests = std::iter::successors(Some(self), |rest| Some(rest.slice(rest.offset_of(step)..)));
            return rests.take(count).for_each(|rest| out.extend_from_slice(&rest.0[..rest.offset_of(1)]));
        }
        // Every byte is written, and those of the code points that are passed over are then written over.
        let bytes = &self.0[..self.offset_of(span)];
        let (room, mut used, mut phase) = (out.spare(bytes.len()), 0, step - 1);
        for &byte in bytes {
            phase += usize::from(!is_continuation(byte));
            phase = if phase == step { 0 } else { phase };
            room[used] = byte;
            used += usize::from(phase == 0);
        }
        out.advance(used);
    }

    /// Fills `room`, which is as long, with the code points in reverse order.
    pub fn write_reversed(self, room: &mut [u8]) {
        room.iter_mut().zip(self.0.iter().rev()).for_each(|(to, &byte)| *to = byte);
        let mut rest = room;
        loop {
            let ascii = scan::until(rest, |word| word);
            rest = match &mut rest[ascii..] {
                [a, b @ 0xC0..=0xFF, after @ ..] | [a, _, b @ 0xC0..=0xFF, after @ ..] => {
                    std::mem::swap(a, b);
                    after
                }
                [a, b, c, d, after @ ..] => {
                    (*a, *b, *c, *d) = (*d, *c, *b, *a);
                    after
                }
                _ => return,
            };
        }
    }

    /// Appends what `put` makes of each code point, and gives the text from the first that it declines. It is lent room
    /// for `MOST` bytes, and tells how many it used.
    #[inline(always)]
    pub fn transcode<const MOST: usize>(
        self,
        out: &mut ByteBuf,
        mut put: impl FnMut(u32, &mut [u8; MOST]) -> Option<usize>,
    ) -> Text<'a> {
        const BATCH: usize = 512;
        let mut rest = self.0;
        loop {
            let count = rest.len().min(BATCH);
            let (room, mut used) = (out.spare(count * MOST), 0);
            let is_stuck = loop {
                let Some((c, len)) = decode_first(rest) else { break true };
                let Some(room) = room[used..].first_chunk_mut() else { break false };
                let Some(written) = put(c, room) else { break true };
                (rest, used) = (&rest[len..], used + written);
            };
            out.advance(used);
            if is_stuck {
                return Text(rest);
            }
        }
    }
}

/// `&bytes[range]`, which for a generic range is otherwise a call.
#[inline(always)]
pub(super) fn between(bytes: &[u8], range: impl RangeBounds<usize>) -> &[u8] {
    let place = |bound: Bound<&usize>, past: usize, open: usize| match bound {
        Bound::Included(&at) => at + past,
        Bound::Excluded(&at) => at + 1 - past,
        Bound::Unbounded => open,
    };
    &bytes[place(range.start_bound(), 0, 0)..place(range.end_bound(), 1, bytes.len())]
}

/// 1 in each byte that continues a code point.
#[inline(always)]
fn continuations(word: u64) -> u64 {
    (word & !(word << 1) & TOPS) >> 7
}

fn count_continuations(bytes: &[u8]) -> usize {
    // Few enough bytes to be counted in a `u8`, which lets the count vectorize.
    let (blocks, rest) = bytes.as_chunks::<128>();
    let in_block = |block: &[u8; 128]| block.iter().fold(0u8, |count, &byte| count + u8::from(is_continuation(byte)));
    let (mut rest, mut lanes) = (rest, 0);
    while !rest.is_empty() {
        lanes += continuations(first_word(rest));
        rest = rest.get(8..).unwrap_or_default();
    }
    blocks.iter().map(|block| usize::from(in_block(block))).sum::<usize>()
        + (lanes.wrapping_mul(splat(1)) >> 56) as usize
}

#[inline]
pub(super) const fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The first code point of `bytes` and its length.
#[inline(always)]
pub(super) fn decode_first(bytes: &[u8]) -> Option<(u32, usize)> {
    let low = |byte: u8| u32::from(byte & 0x3F);
    Some(match *bytes {
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ ..0xE0, b, ..] => (u32::from(a & 0x1F) << 6 | low(b), 2),
        [a @ ..0xF0, b, c, ..] => (u32::from(a & 0x0F) << 12 | low(b) << 6 | low(c), 3),
        [a, b, c, d, ..] => (u32::from(a & 0x07) << 18 | low(b) << 12 | low(c) << 6 | low(d), 4),
        _ => return None,
    })
}

/// The last code point of `bytes` and its length.
#[inline]
pub(super) fn decode_last(bytes: &[u8]) -> Option<(u32, usize)> {
    let start = bytes.iter().rposition(|&byte| !is_continuation(byte))?;
    decode_first(&bytes[start..])
}

/// One code point, at most U+10FFFF, as a string that lives in `buffer`.
#[inline(always)]
pub const fn encode_code_point(code_point: u32, buffer: &mut [u8; 4]) -> Text<'_> {
    const fn tail(bits: u32) -> u8 {
        0x80 | bits as u8 & 0x3F
    }
    let len;
    (*buffer, len) = match code_point {
        ..0x80 => ([code_point as u8, 0, 0, 0], 1),
        0x80..0x800 => ([0xC0 | (code_point >> 6) as u8, tail(code_point), 0, 0], 2),
        0x800..0x1_0000 => ([0xE0 | (code_point >> 12) as u8, tail(code_point >> 6), tail(code_point), 0], 3),
        _ => ([0xF0 | (code_point >> 18) as u8, tail(code_point >> 12), tail(code_point >> 6), tail(code_point)], 4),
    };
    Text(buffer.split_at(len).0)
}

impl<'a> From<&'a str> for Text<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(text.as_bytes())
    }
}

impl<'a> From<&'a String> for Text<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self(text.as_bytes())
    }
}

impl PartialEq<&str> for Text<'_> {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.0 == other.as_bytes()
    }
}

/// Shows a surrogate as `\udXXX`.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        scratch::admit(self.len());
        if let Some(text) = self.to_str() {
            return f.pad(text);
        }
        self.code_points().try_for_each(|code_point| match char::from_u32(code_point) {
            Some(c) => f.write_char(c),
            None => write!(f, "\\u{code_point:04x}"),
        })
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

/// The code points of a [`Text`].
#[derive(Clone)]
pub struct CodePoints<'a>(&'a [u8]);

impl<'a> CodePoints<'a> {
    /// What has not been yielded yet.
    #[inline]
    pub fn as_text(&self) -> Text<'a> {
        Text(self.0)
    }
}

impl Iterator for CodePoints<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let (code_point, len) = decode_first(self.0)?;
        self.0 = &self.0[len..];
        Some(code_point)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len().div_ceil(4), Some(self.0.len()))
    }
}

impl DoubleEndedIterator for CodePoints<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let (code_point, len) = decode_last(self.0)?;
        self.0 = &self.0[..self.0.len() - len];
        Some(code_point)
    }
}

impl FusedIterator for CodePoints<'_> {}

#[cfg(test)]
mod tests {
    use crate::text::TextBuf;

    #[test]
    fn every_code_point_survives_encoding_in_order() {
        let all: TextBuf = (0..=0x10_FFFF).collect();
        let all = all.as_text();
        assert!(all.code_points().eq(0..=0x10_FFFF));
        assert!(all.code_points().rev().eq((0..=0x10_FFFF).rev()));
        assert_eq!(all.count_code_points(), 0x11_0000);
        for index in [0, 127, 128, 129, 0x800, 0xD800, 0x1_0001, 0x10_FFFF] {
            assert_eq!(all.slice(all.offset_of(index)..).code_points().next(), Some(index as u32));
        }
        assert_eq!(all.offset_of(0x11_0000), all.len());
    }

    #[test]
    fn a_surrogate_pair_stays_two_code_points() {
        let pair: TextBuf = [0x61, 0xD83D, 0xDE00].into_iter().collect();
        assert_eq!(pair.as_text().to_str(), None);
        assert_eq!(pair.to_string(), r"a\ud83d\ude00");
    }
}
