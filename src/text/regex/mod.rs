//! A backtracking matcher for the code that Python's `re._compiler` emits.
//!
//! [`Regex::new`] checks that code and translates it into a program of our own, which reads bytes: a text pattern
//! decodes only what is not ASCII. Each instruction knows which bytes can come first from there on, so a choice that
//! is bound to fail is neither tried nor remembered. The locale of `re.LOCALE` is always "C".

mod byte_set;
mod class;
mod compile;
mod matcher;
mod program;
mod sre;
mod start;
#[cfg(test)]
mod tests;

pub use class::{ascii_is_cased, ascii_to_lower, unicode_is_cased, unicode_to_lower};
pub use matcher::{Matcher, Mode, Query};
pub use program::Regex;
pub use sre::{CODE_SIZE, MAGIC, MAX_GROUPS, MAX_REPEAT};
