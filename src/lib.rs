//! A free-threaded Python 3.14 runtime.

pub mod bytecode;
pub mod text;
