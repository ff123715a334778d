//! The native modules. Safe Rust throughout: what needs the system goes through `os`.

#![forbid(unsafe_code)]

mod abc;
pub mod atexit;
mod types;
pub mod host;
pub mod io;
pub mod os_error;
pub mod path;
mod system;
pub mod builtins;
pub mod host;
pub mod import;
mod opcode;
pub mod sys;
pub mod queue;
pub mod signal;
pub mod thread;
mod array;
mod cmath;
mod contextvars;
mod digest;
mod gc;
mod math;
mod packing;
mod random;
mod typing;
mod warnings;
mod weakref;

use crate::ops::native::ModuleDef;

/// Every native module, by name.
pub static ALL: &[&ModuleDef] = &[
    // One to a line, in order.
    &abc::MODULE,
    &builtins::MODULE,
    &import::MODULE,
    &opcode::MODULE,
    &sys::MODULE,
    &atexit::MODULE,
    &io::MODULE,
    &types::MODULE,
    &contextvars::MODULE,
    &gc::MODULE,
    &typing::MODULE,
    &warnings::MODULE,
    &weakref::MODULE,
    &queue::MODULE,
    &signal::MODULE,
    &thread::MODULE,
    &array::MODULE,
    &cmath::MODULE,
    &digest::blake2::MODULE,
    &digest::standard::MD5,
    &digest::standard::SHA1,
    &digest::standard::SHA2,
    &digest::standard::SHA3,
    &math::MODULE,
    &packing::MODULE,
    &random::MODULE,
];
