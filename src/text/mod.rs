//! The algorithms under `str`, `bytes`, numbers as text and `re`. Safe Rust that knows nothing of the heap.
//!
//! A Python string is a [`Text`]: UTF-8 in which every surrogate is encoded on its own, paired or not, so that byte
//! order is code point order. Positions are byte offsets unless their name says otherwise.

#![forbid(unsafe_code)]

mod string;

pub use string::{CodePoints, Text, TextBuf, encode_code_point};
