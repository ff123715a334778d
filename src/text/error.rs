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
    /// A `MemoryError`: the work needs more bytes than the caller's limit.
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
