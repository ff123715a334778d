//! A Python string under construction.

use std::fmt::{self, Write};

use super::{Text, encode_code_point};
use crate::scratch::ByteBuf;

/// A Python string under construction.
pub struct TextBuf(pub(super) ByteBuf);

impl Default for TextBuf {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl TextBuf {
    #[inline]
    pub const fn new() -> Self {
        Self(ByteBuf::up_to(Text::MAX_LEN))
    }

    #[inline]
    pub fn with_capacity(bytes: usize) -> Self {
        let mut text = Self::new();
        text.0.reserve(bytes);
        text
    }

    #[inline(always)]
    pub fn push<'a>(&mut self, text: impl Into<Text<'a>>) {
        self.0.extend_from_slice(text.into().as_bytes());
    }

    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        let len = self.0.spare(4).first_chunk_mut().map_or(0, |room| encode_code_point(code_point, room).len());
        self.0.advance(len);
    }

    /// Appends a code point for each unit, until `put` declines one, and tells how many it took. `put` is lent room to
    /// encode it in, and tells the length.
    #[inline(always)]
    pub fn push_decoded<U: Copy>(&mut self, units: &[U], put: impl Fn(U, &mut [u8; 4]) -> Option<usize>) -> usize {
        let mut count = 0;
        for batch in units.chunks(1024) {
            let (room, mut used, start) = (self.0.spare(batch.len() * 4), 0, count);
            for &unit in batch {
                let Some(len) = room[used..].first_chunk_mut().and_then(|room| put(unit, room)) else { break };
                (used, count) = (used + len, count + 1);
            }
            self.0.advance(used);
            if count - start < batch.len() {
                break;
            }
        }
        count
    }

    #[inline]
    pub fn as_text(&self) -> Text<'_> {
        Text::from_encoded(&self.0)
    }

    /// The length in bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Write for TextBuf {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

impl<'a> From<&'a TextBuf> for Text<'a> {
    #[inline]
    fn from(text: &'a TextBuf) -> Self {
        text.as_text()
    }
}

impl From<String> for TextBuf {
    fn from(text: String) -> Self {
        Text::from(&text).into()
    }
}

impl From<Text<'_>> for TextBuf {
    fn from(text: Text<'_>) -> Self {
        let mut copy = Self::new();
        copy.push(text);
        copy
    }
}

impl Extend<char> for TextBuf {
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|c| self.push_code_point(c.into()));
    }
}

impl FromIterator<u32> for TextBuf {
    fn from_iter<I: IntoIterator<Item = u32>>(code_points: I) -> Self {
        let mut text = Self::new();
        code_points.into_iter().for_each(|code_point| text.push_code_point(code_point));
        text
    }
}

impl fmt::Display for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_text(), f)
    }
}

impl fmt::Debug for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_text(), f)
    }
}
