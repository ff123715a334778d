//! A free-threaded Python 3.14 runtime.

pub mod bytecode;
pub mod compile;
pub mod heap;
pub mod library;
pub mod os;
pub mod protocol;
pub mod sync;
pub mod text;
