//! A free-threaded Python 3.14 runtime.

pub mod builtins;
pub mod bytecode;
#[cfg(feature = "cli")]
pub mod command;
pub mod compile;
pub mod embed;
pub mod heap;
pub mod interp;
pub mod library;
pub mod modules;
pub mod object;
pub mod ops;
pub mod os;
pub mod protocol;
pub mod sync;
pub mod text;

pub use embed::{
    Args, Binary, Builder, Cancellation, Class, DictEvent, Error, ErrorKind, FromPython, HostFunction, HostMethod,
    HostResult, Iter, Limits, Local, Module, Python, Result, Root, RootCell, Rooted, Runtime, Serde, ToPython,
    TracebackEntry, Watch,
};
pub use heap::HeapStats;
pub use interp::stats::SiteStats;
pub use modules::host::Capability;
pub use object::{Limit, MissReason};
