//! What can go wrong with text, sorted by the exception that Python raises for it.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with CPython's message for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A `ValueError`.
    Value(String),
    /// An `OverflowError`.
    Overflow(String),
    /// A `MemoryError`: the work needs more bytes than the caller's limit or than the allocator has.
    Memory,
}

impl Error {
    #[cold]
    pub(super) fn value(message: impl Into<String>) -> Self {
        Self::Value(message.into())
    }

    #[cold]
    pub(super) fn overflow(message: impl Into<String>) -> Self {
        Self::Overflow(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(message) | Self::Overflow(message) => f.write_str(message),
            Self::Memory => f.write_str("out of memory"),
        }
    }
}

impl std::error::Error for Error {}

/// Makes room for `extra` bytes, unless `out` would outgrow `max_len`.
#[inline]
pub(super) fn reserve(out: &mut Vec<u8>, extra: usize, max_len: usize) -> Result<()> {
    if out.len().saturating_add(extra) > max_len {
        return Err(Error::Memory);
    }
    // Otherwise the few bytes that follow a huge piece would double the buffer, and abort if the system refused.
    out.try_reserve(extra.saturating_add(extra >> 10)).map_err(|_| Error::Memory)
}
