//! Strings and bytes that borrow the bytes of another, so that a long slice, `encode` or `decode` copies nothing.
//!
//! A part borrows only if it is at least half of what its holder has, so it keeps at most twice its size alive.

use super::string::Buffer;
use super::*;
use crate::heap::Raw;
use crate::text::Text;

/// Anything shorter is copied, which costs no more than borrowing.
pub const MIN_BORROWED: usize = 256;

/// Bytes that never change, and the `Str`, `Bytes` or `Buffer` that they lie in.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub bytes: &'a [u8],
    pub holder: Raw,
}

impl<'a> Span<'a> {
    /// The span of `part`, if that lies within this one and is worth borrowing.
    #[inline]
    pub fn lend(self, part: &[u8]) -> Option<Span<'a>> {
        let start = (part.as_ptr() as usize).checked_sub(self.bytes.as_ptr() as usize)?;
        let bytes = self.bytes.get(start..start + part.len())?;
        (bytes.len() * 2 >= self.held()).then_some(Span { bytes, ..self })
    }

    fn held(self) -> usize {
        // SAFETY: the kind says which of the three the holder is.
        unsafe {
            match Kind::of(self.holder) {
                Kind::Str => Gc::<Str>::from_raw(self.holder).byte_len(),
                Kind::Bytes => Gc::<Bytes>::from_raw(self.holder).as_slice().len(),
                _ => Gc::<Buffer>::from_raw(self.holder).used.get(),
            }
        }
    }
}

impl Gc<Str> {
    /// `part` of the text, which has `len` code points, as an exact `str`.
    #[inline(always)]
    pub fn excerpt_of_len(self, t: &Thread, part: &[u8], len: usize) -> Gc<Str> {
        if part.len() < MIN_BORROWED {
            return Str::with_len(t, Text::from_encoded(part), len);
        }
        Str::borrowing(t, self.span().lend(part), part, len)
    }

    /// `part` of the text, as an exact `str`.
    #[inline(always)]
    pub fn excerpt(self, t: &Thread, part: &[u8]) -> Gc<Str> {
        self.excerpt_of_len(t, part, if self.is_ascii() { part.len() } else { self.count_in(part) })
    }

    /// Of a long part, it is quicker to count what is left out.
    fn count_in(self, part: &[u8]) -> usize {
        let (whole, count) = (self.as_bytes(), |bytes| Text::from_encoded(bytes).count_code_points());
        let start = (part.as_ptr() as usize).wrapping_sub(whole.as_ptr() as usize);
        match whole.split_at_checked(start).filter(|_| part.len() >= MIN_BORROWED.max(whole.len() / 2)) {
            Some((before, rest)) if rest.len() >= part.len() => self.len() - count(before) - count(&rest[part.len()..]),
            _ => count(part),
        }
    }

    /// The text as it is stored.
    #[inline]
    pub fn to_bytes(self, t: &Thread) -> Gc<Bytes> {
        Bytes::borrowing(t, || Some(self.span()), self.as_bytes())
    }
}

impl Gc<Bytes> {
    /// `part` of the bytes, as an exact `bytes`.
    #[inline]
    pub fn excerpt(self, t: &Thread, part: &[u8]) -> Gc<Bytes> {
        Bytes::borrowing(t, || self.span(), part)
    }

    /// The bytes, which encode `len` code points, as a `str`.
    #[inline]
    pub fn to_text(self, t: &Thread, len: usize) -> Gc<Str> {
        match self.as_slice() {
            bytes if bytes.len() < MIN_BORROWED => Str::with_len(t, Text::from_encoded(bytes), len),
            bytes => Str::borrowing(t, self.span(), bytes, len),
        }
    }
}
