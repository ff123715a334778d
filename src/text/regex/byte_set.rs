//! What may come next in the subject.

use std::ops::BitOr;

/// Some of the 256 bytes, and perhaps the end of the subject.
///
/// For text it never holds a continuation byte, so scanning for a member stops only where a character starts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ByteSet {
    bits: [u64; 4],
    has_end: bool,
}

impl ByteSet {
    pub fn anything(is_text: bool) -> Self {
        Self { bits: [!0, !0, if is_text { 0 } else { !0 }, !0], has_end: true }
    }

    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut set = Self::default();
        bytes.into_iter().for_each(|byte| set.bits[usize::from(byte >> 6)] |= 1 << (byte & 63));
        set
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.bits[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    #[inline]
    pub fn allows(&self, subject: &[u8], at: usize) -> bool {
        subject.get(at).map_or(self.has_end, |&byte| self.contains(byte))
    }

    pub fn has_end(&self) -> bool {
        self.has_end
    }

    pub fn shares_a_byte(&self, other: &Self) -> bool {
        self.bits.iter().zip(other.bits).any(|(ours, theirs)| ours & theirs != 0)
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { bits: std::array::from_fn(|at| self.bits[at] | other.bits[at]), has_end: self.has_end || other.has_end }
    }
}
