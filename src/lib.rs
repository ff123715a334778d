//! A free-threaded Python 3.14 runtime, for hosts that run Python on many threads over shared objects.
//!
//! Start at [`Runtime`].

mod builtins;
mod bytecode;
#[cfg(feature = "cli")]
pub mod command;
mod compile;
mod embed;
mod heap;
mod interp;
mod library;
mod modules;
mod object;
mod ops;
mod os;
mod protocol;
mod scratch;
mod sync;
mod text;

pub use embed::{
    Args, Binary, Builder, Cancellation, Class, DictEvent, Error, ErrorKind, FromPython, HostFunction, HostMethod,
    HostResult, Iter, Limits, Local, Module, Python, Result, Root, RootCell, Rooted, Runtime, Serde, ToPython,
    TracebackEntry, Watch,
};
pub use heap::HeapStats;
pub use interp::stats::SiteStats;
pub use modules::host::Capability;
pub use object::{Limit, MissReason};

/// Runs the README's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
