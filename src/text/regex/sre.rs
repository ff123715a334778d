//! The format of `re._compiler`'s output, and a reader that trusts none of it.

use std::fmt;

/// `_sre.MAGIC`: the version of the format.
pub const MAGIC: u32 = 20230612;
/// `_sre.CODESIZE`
pub const CODE_SIZE: usize = size_of::<u32>();
/// `_sre.MAXREPEAT`: as an upper bound, none.
pub const MAX_REPEAT: u32 = u32::MAX;
/// `_sre.MAXGROUPS`
pub const MAX_GROUPS: u32 = i32::MAX as u32 / 2;

/// Declares constants that count up from 0.
macro_rules! numbered {
    ($number:expr;) => {};
    ($number:expr; _ $($rest:tt)*) => { numbered!($number + 1; $($rest)*); };
    ($number:expr; $name:ident $($rest:tt)*) => {
        pub(super) const $name: u32 = $number;
        numbered!($number + 1; $($rest)*);
    };
}

numbered! { 0;
    FAILURE SUCCESS ANY ANY_ALL ASSERT ASSERT_NOT AT BRANCH CATEGORY CHARSET BIGCHARSET GROUPREF GROUPREF_EXISTS IN INFO
    JUMP LITERAL MARK MAX_UNTIL MIN_UNTIL NOT_LITERAL NEGATE RANGE REPEAT REPEAT_ONE _ MIN_REPEAT_ONE ATOMIC_GROUP
    POSSESSIVE_REPEAT POSSESSIVE_REPEAT_ONE GROUPREF_IGNORE IN_IGNORE LITERAL_IGNORE NOT_LITERAL_IGNORE
    GROUPREF_LOC_IGNORE IN_LOC_IGNORE LITERAL_LOC_IGNORE NOT_LITERAL_LOC_IGNORE GROUPREF_UNI_IGNORE IN_UNI_IGNORE
    LITERAL_UNI_IGNORE NOT_LITERAL_UNI_IGNORE RANGE_UNI_IGNORE
}

/// Code that `re._compiler` would not have written. Python raises `RuntimeError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidCode;

impl fmt::Display for InvalidCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("invalid SRE code")
    }
}

impl std::error::Error for InvalidCode {}

pub(super) type Result<T> = std::result::Result<T, InvalidCode>;

pub(super) fn require(condition: bool) -> Result<()> {
    condition.then_some(()).ok_or(InvalidCode)
}

/// The words that are left of a block of code.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u32]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u32]> {
        self.0.split_off(..count).ok_or(InvalidCode)
    }

    pub fn word(&mut self) -> Result<u32> {
        Ok(self.take(1)?[0])
    }

    pub fn eat(&mut self, word: u32) -> bool {
        self.0.first() == Some(&word) && self.word().is_ok()
    }

    /// Two words in rising order.
    pub fn range(&mut self) -> Result<(u32, u32)> {
        let (low, high) = (self.word()?, self.word()?);
        require(low <= high).map(|()| (low, high))
    }

    /// A length, which counts itself and `overhead - 1` words before it, and the words that it covers.
    pub fn block_with(&mut self, overhead: u32) -> Result<Self> {
        let len = self.word()?.checked_sub(overhead).ok_or(InvalidCode)?;
        self.take(len as usize).map(Self)
    }

    pub fn block(&mut self) -> Result<Self> {
        self.block_with(1)
    }

    /// Checks that exactly these words are left.
    pub fn finish(self, words: &[u32]) -> Result<()> {
        require(self.0 == words)
    }
}
