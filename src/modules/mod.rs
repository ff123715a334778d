//! The native modules. Safe Rust throughout: what needs the system goes through `os`.

#![forbid(unsafe_code)]

mod abc;
mod array;
mod asyncio;
pub mod atexit;
mod binascii;
mod bisect;
pub mod builtins;
mod bz2;
mod cmath;
mod codecs;
pub mod collections;
mod contextvars;
mod csv;
mod datetime;
mod decimal;
mod digest;
mod errno;
mod fcntl;
mod functools;
mod gc;
mod heapq;
pub mod host;
pub mod import;
pub mod io;
mod itertools;
mod json;
mod math;
mod multiprocessing;
mod opcode;
mod operator;
pub mod os_error;
mod packing;
pub mod path;
mod pickle;
mod posix;
pub mod queue;
mod random;
mod resource;
mod select;
pub mod signal;
mod socket;
mod sre;
mod stoppable;
mod string;
mod subprocess;
pub mod sys;
mod system;
mod termios;
pub mod thread;
mod time;
mod types;
mod typing;
mod unicodedata;
mod users;
mod warnings;
mod weakref;
mod zlib;

use crate::ops::native::ModuleDef;

/// Every native module, by name.
pub static ALL: &[&ModuleDef] = &[
    // One to a line, in order.
    &binascii::MODULE,
    &codecs::MODULE,
    &csv::MODULE,
    &json::MODULE,
    &pickle::MODULE,
    &datetime::MODULE,
    &decimal::MODULE,
    &unicodedata::MODULE,
    &sre::MODULE,
    &string::MODULE,
    &abc::MODULE,
    &builtins::MODULE,
    &import::MODULE,
    &opcode::MODULE,
    &sys::MODULE,
    &asyncio::MODULE,
    &atexit::MODULE,
    &collections::MODULE,
    &bisect::MODULE,
    &functools::MODULE,
    &heapq::MODULE,
    &itertools::MODULE,
    &errno::MODULE,
    &operator::MODULE,
    &io::MODULE,
    &posix::MODULE,
    &fcntl::MODULE,
    &users::PWD,
    &users::GRP,
    &termios::MODULE,
    &multiprocessing::MODULE,
    &bz2::MODULE,
    &select::MODULE,
    &socket::MODULE,
    &subprocess::MODULE,
    &time::MODULE,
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
    &digest::keys::MODULE,
    &digest::standard::MD5,
    &digest::standard::SHA1,
    &digest::standard::SHA2,
    &digest::standard::SHA3,
    &math::MODULE,
    &packing::MODULE,
    &random::MODULE,
    &resource::MODULE,
    &zlib::MODULE,
];
