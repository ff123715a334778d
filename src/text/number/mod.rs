//! Numbers to and from text.

mod float;
mod hex;
mod int;
mod parse;

pub(super) use float::{Notation, Style, push_magnitude};
pub use float::{complex_repr, float_repr, push_float_repr, round};
pub use hex::{float_from_hex, float_to_hex};
pub(super) use int::radix_of;
pub use int::{
    Int, IntRef, decimal_len, parse_int, push_decimal, push_int, short_decimal, write_decimal, write_digits,
};
pub use parse::{parse_complex, parse_float};
