//! A free-threaded Python 3.14 runtime.

pub mod bytecode;
pub mod compile;
pub mod library;
pub mod text;
