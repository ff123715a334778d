//! Running Python inside a Rust program.

pub mod boot;
