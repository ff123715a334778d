//! Conversions through `serde`. Its traits are host code, so they run outside and use only handles.

mod read;
mod write;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::prelude::*;

/// Converts any `serde` type, in either direction. An error gives the [path](Error::path) of the field at fault.
///
/// Structs and maps become dicts, sequences lists, and tuples tuples. A unit variant is its name, and any other variant
/// is a dict from its name to its contents. A struct can also be read from the attributes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> ToPython for Serde<T> {
    fn to_python<'py>(&self, py: Python<'py>) -> Result<Local<'py>> {
        self.0.serialize(write::Writer(py))
    }
}

impl<T: DeserializeOwned> FromPython for Serde<T> {
    fn from_python(object: &Local<'_>) -> Result<Self> {
        T::deserialize(read::Reader(object)).map(Serde)
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::new("ValueError", message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Error {
        Error::new("ValueError", message)
    }

    fn invalid_type(given: serde::de::Unexpected, expected: &dyn serde::de::Expected) -> Error {
        Error::new("TypeError", format_args!("expected {expected}, not {given}"))
    }
}

/// The step of a path that leads to the value of `key`.
fn step_to(key: &Local) -> String {
    key.as_str().map_or_else(|_| format!("[{key:?}]"), |name| format!(".{name}"))
}
