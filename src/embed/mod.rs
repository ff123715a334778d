//! Running Python inside a Rust program. The crate's root exports all that a host uses.

pub mod boot;
mod builder;
mod callback;
mod class;
mod error;
mod from_python;
mod limits;
mod local;
mod module;
mod python;
mod root;
mod runtime;
mod serde;
mod to_python;
mod watch;

pub use self::serde::Serde;
pub use builder::Builder;
pub use callback::{HostFunction, HostMethod, HostResult};
pub use class::Class;
pub use error::{Error, ErrorKind, Result, TracebackEntry};
pub use from_python::FromPython;
pub use limits::{Cancellation, Limits};
pub use local::{Iter, Local};
pub use module::Module;
pub use python::Python;
pub use root::{Root, RootCell, Rooted};
pub use runtime::Runtime;
pub use to_python::{Args, Binary, ToPython};
pub use watch::{DictEvent, Watch};

/// The names of the core, where those of the API do not take their place.
mod prelude {
    pub(super) use super::{Error, FromPython, Local, Python, Result, ToPython};
    pub(super) use crate::object::{
        Arguments, Dict, Error as Raised, Gc, Name, Result as Fallible, Str, Thread, Tuple, Type, Value, Values, error,
        name, raise,
    };
    pub(super) use crate::ops;
    pub(super) use crate::sync::Arc;
}
