//! The `math` module.

mod integer;
mod real;
mod sums;

pub use real::{domain_error, is_close, out_of_range};

use crate::ops::native::ModuleDef;

pub static MODULE: ModuleDef = ModuleDef {
    name: "math",
    doc: "Mathematical functions of real numbers and of integers.",
    members: &[real::OF_ONE_FLOAT, real::FUNCTIONS, integer::FUNCTIONS, sums::FUNCTIONS],
    ..ModuleDef::EMPTY
};
