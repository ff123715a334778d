//! Functions of every kind, and their parts.

mod builtin;
mod cell;
mod code;
mod method;
mod python;
pub(super) mod text_signature;

pub(super) use builtin::{BOUND, BUILTIN, BUILTIN_FUNCTION, OF_CLASS, UNBOUND};
pub(super) use cell::CELL;
pub(super) use code::{CODE, INSTRUCTION_BYTES};
pub(super) use method::METHOD;
pub(super) use python::FUNCTION;
