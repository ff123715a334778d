//! Formatting: format specs, `str.format` templates and `%` templates.

mod layout;
pub mod percent;
mod spec;
pub mod template;
mod value;

pub use spec::Spec;

/// What formatting may spend.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most bytes that the output may hold, what is already there included. Past it comes `Error::Memory`.
    pub max_len: usize,
    /// `sys.get_int_max_str_digits()`: 0 means no limit.
    pub max_digits: usize,
}

#[cfg(test)]
impl Limits {
    pub const NONE: Self = Self { max_len: usize::MAX, max_digits: 0 };
}
