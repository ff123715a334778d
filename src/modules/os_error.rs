//! The system's failures, as `OSError`s.

use std::io;

use rustix::io::Errno;

use crate::ops::native::prelude::*;

/// The subclass of `OSError` that stands for `error`.
#[cold]
pub fn from_io(t: &Thread, error: io::Error) -> Error {
    with_filenames(t, error, &[])
}

#[cold]
pub fn with_filename(t: &Thread, error: impl Into<io::Error>, filename: Value) -> Error {
    with_filenames(t, error, &[filename])
}

/// `filenames` holds at most a source and a destination.
#[cold]
pub fn with_filenames(t: &Thread, error: impl Into<io::Error>, filenames: &[Value]) -> Error {
    let error = error.into();
    let Some(code) = error.raw_os_error() else { return error!(OSError, "{error}") };
    let mut arguments = Values::from_slice(t, &[Value::small(code.into()), Str::new(t, &describe(code)).into()]);
    match *filenames {
        [source, destination] => arguments.extend_from_slice(&[source, Value::NONE, destination]),
        _ => arguments.extend_from_slice(filenames),
    }
    ops::instantiate_error(t, &exceptions::OSError, &arguments)
}

/// The system's wording of an error number.
pub fn describe(code: i32) -> String {
    let mut message = io::Error::from_raw_os_error(code).to_string();
    message.truncate(message.rfind(" (os error").unwrap_or(message.len()));
    message
}

impl From<Errno> for Error {
    #[cold]
    fn from(errno: Errno) -> Error {
        from_io(Thread::current(), errno.into())
    }
}
