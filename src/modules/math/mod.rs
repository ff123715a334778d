//! The `math` module.

mod integer;
mod real;
mod sums;

pub use real::is_close;

use crate::ops::native::ModuleDef;

pub static MODULE: ModuleDef = ModuleDef {
    name: "math",
    doc: "Mathematical functions of real numbers and of integers.",
    members: &[real::OF_ONE_FLOAT, real::FUNCTIONS, integer::FUNCTIONS, sums::FUNCTIONS],
    ..ModuleDef::EMPTY
};
