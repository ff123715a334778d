//! The algorithms under `str`, `bytes`, numbers as text and `re`. Safe Rust that knows nothing of the heap.
//!
//! A Python string is a [`Text`]: UTF-8 in which every surrogate is encoded on its own, paired or not, so that byte
//! order is code point order. Positions are byte offsets unless their name says otherwise. A function that takes a
//! [`StrLike`] serves both `str` and `bytes`.

#![forbid(unsafe_code)]

mod builder;
pub mod case;
mod equal;
mod error;
pub mod format;
pub mod number;
mod numeric_table;
pub mod predicate;
pub mod quote;
pub mod regex;
pub mod scan;
pub mod search;
pub mod split;
mod str_like;
mod string;
pub mod suggest;
pub mod traits;
pub mod unicode;

pub use builder::TextBuf;
pub use equal::same_bytes;
pub use error::{Error, Result};
pub use str_like::{Buffer, StrLike};
pub use string::{Text, encode_code_point};
