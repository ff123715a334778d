//! What `str` and `bytes` have in common, so that each algorithm is written once for both.

use std::ops::RangeBounds;

use super::string::{between, decode_first, decode_last};
use super::{Text, TextBuf, unicode};
use crate::scratch::ByteBuf;

/// A [`Text`], whose characters are code points, or a `&[u8]`, whose characters are bytes.
pub trait StrLike<'a>: Copy {
    /// What a new string of this kind is built in.
    type Buf: Buffer;
    const IS_TEXT: bool;

    fn raw(self) -> &'a [u8];
    fn from_raw(bytes: &'a [u8]) -> Self;

    /// The part between two byte offsets.
    #[inline(always)]
    fn part(self, bytes: impl RangeBounds<usize>) -> Self {
        Self::from_raw(between(self.raw(), bytes))
    }

    /// The character that starts at a byte offset, and its length.
    #[inline(always)]
    fn char_at(self, offset: usize) -> Option<(u32, usize)> {
        let byte = *self.raw().get(offset)?;
        if Self::IS_TEXT && !byte.is_ascii() { decode_first(&self.raw()[offset..]) } else { Some((byte.into(), 1)) }
    }

    /// The character that ends at a byte offset, and its length.
    #[inline(always)]
    fn char_before(self, offset: usize) -> Option<(u32, usize)> {
        let byte = *self.raw().get(offset.checked_sub(1)?)?;
        if Self::IS_TEXT && !byte.is_ascii() { decode_last(&self.raw()[..offset]) } else { Some((byte.into(), 1)) }
    }

    /// Python's `len`.
    #[inline(always)]
    fn char_count(self) -> usize {
        if Self::IS_TEXT { Text::from_encoded(self.raw()).count_code_points() } else { self.raw().len() }
    }

    /// Python's `[:count]`.
    #[inline(always)]
    fn take_chars(self, count: usize) -> Self {
        match count < self.raw().len() {
            true if Self::IS_TEXT => self.part(..Text::from_encoded(self.raw()).offset_of(count)),
            true => self.part(..count),
            false => self,
        }
    }

    #[inline(always)]
    fn is_space(c: u32) -> bool {
        if Self::IS_TEXT { unicode::is_space(c) } else { matches!(c, 0x09..=0x0D | 0x20) }
    }
}

impl<'a> StrLike<'a> for Text<'a> {
    type Buf = TextBuf;
    const IS_TEXT: bool = true;

    #[inline(always)]
    fn raw(self) -> &'a [u8] {
        self.as_bytes()
    }

    #[inline(always)]
    fn from_raw(bytes: &'a [u8]) -> Self {
        Text::from_encoded(bytes)
    }
}

impl<'a> StrLike<'a> for &'a [u8] {
    type Buf = ByteBuf;
    const IS_TEXT: bool = false;

    #[inline(always)]
    fn raw(self) -> &'a [u8] {
        self
    }

    #[inline(always)]
    fn from_raw(bytes: &'a [u8]) -> Self {
        bytes
    }
}

/// A [`TextBuf`] or a `ByteBuf`.
pub trait Buffer: Default {
    /// The bytes, which the caller keeps well encoded.
    fn raw_mut(&mut self) -> &mut ByteBuf;
}

impl Buffer for TextBuf {
    #[inline(always)]
    fn raw_mut(&mut self) -> &mut ByteBuf {
        &mut self.0
    }
}

impl Buffer for ByteBuf {
    #[inline(always)]
    fn raw_mut(&mut self) -> &mut ByteBuf {
        self
    }
}
