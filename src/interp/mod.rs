//! Dispatch, and the handler of each instruction, a file to a family. `attr` holds the specialization of attributes.
//!
//! The handlers trust the bytecode: only the compiler makes it, and its verifier runs over the whole library in the tests.

mod arithmetic;
mod attr;
mod binding;
mod branches;
mod calls;
mod constructor;
mod cursor;
mod dispatch;
mod displays;
mod exceptions;
mod generators;
mod globals;
mod intrinsics;
mod items;
mod loops;
mod returns;
mod run;
pub mod stats;
mod variables;

pub use dispatch::OPCODES;
pub use generators::{drain, resume};
pub use run::{call_function, run_finalizers};

/// What a file of handlers starts with.
mod prelude {
    pub(super) use super::cursor::{Cursor, Flow, Source, Step};
    pub(super) use crate::bytecode::op;
    pub(super) use crate::object::*;
    pub(super) use crate::ops;
}
