//! `_io`: raw files, buffers over them, text over those, and streams in memory.
//!
//! A layer over a native one calls it directly. Text holds back nothing that is written, so all unwritten bytes are in
//! the buffers, where `unflushed` can find them.

mod base;
mod buffered;
mod buffering;
mod bytes_io;
mod file;
pub(super) mod guarded;
mod newline;
mod open;
mod pair;
mod raw;
mod standard;
mod string_io;
mod text;
mod unflushed;

pub use file::seek;
pub use standard::{flush_all, standard_stream};
pub use unflushed::settle;

use crate::ops::native::prelude::*;

const DEFAULT_BUFFER_SIZE: usize = 128 << 10;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_io",
    doc: "The classes and functions behind the io module.",
    members: &[open::FUNCTIONS, CONSTANTS],
    classes: &[
        &base::IO_BASE,
        &base::RAW_BASE,
        &base::BUFFERED_BASE,
        &base::TEXT_BASE,
        &buffered::READER,
        &buffered::WRITER,
        &buffered::RANDOM,
        &bytes_io::BYTES_IO,
        &file::FILE_IO,
        &newline::DECODER,
        &pair::PAIR,
        &string_io::STRING_IO,
        &text::WRAPPER,
        &UNSUPPORTED_OPERATION,
        &exceptions::BlockingIOError,
    ],
    init: None,
};

functions! { CONSTANTS:
    const fn DEFAULT_BUFFER_SIZE(t) -> usize { DEFAULT_BUFFER_SIZE }
}

class! {
    static UNSUPPORTED_OPERATION = "io.UnsupportedOperation",
        bases [exceptions::OSError, exceptions::ValueError], flags [BASE, WEAK];
}

#[cold]
fn unsupported<T>(message: &str) -> Result<T> {
    Err(Error::new(&UNSUPPORTED_OPERATION, format_args!("{message}")))
}

#[cold]
fn closed_file<T>() -> Result<T> {
    raise!(ValueError, "I/O operation on closed file.")
}

/// The most that a read may return. `None` and negative numbers set no limit.
#[derive(Clone, Copy, PartialEq)]
pub struct Limit(usize);

impl Limit {
    const NONE: Limit = Limit(usize::MAX);
}

impl FromValue for Limit {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Limit>> {
        if value.is_none() {
            return Ok(Some(Limit::NONE));
        }
        let Some(int) = ops::optional_index(t, value)? else {
            raise!(TypeError, "argument should be integer or None, not '{}'", value.type_name());
        };
        Ok(Some(ops::to_i64(t, int)?.try_into().map_or(Limit::NONE, Limit)))
    }
}

/// The stream as a `T`, if neither a subclass nor an attribute of its own can stand in for a method.
#[inline]
fn unaltered<T: Object>(stream: Value) -> Option<Gc<T>> {
    let native = stream.exact::<T>()?;
    stream.dict_field(native.class()).and_then(Field::get).is_none_or(|dict| dict.is_empty()).then_some(native)
}

/// Whether the method, called with no arguments, returns something true.
fn ask(t: &Thread, stream: Value, method: Name) -> Result<bool> {
    ops::is_true(t, ops::call_method(t, stream, method, &[])?)
}

fn says_closed(t: &Thread, stream: Value) -> Result<bool> {
    ops::is_true(t, ops::get_attr(t, stream, name!(t, "closed"))?)
}

/// Calls a method until it ends in anything but an `InterruptedError`.
fn call_patiently(t: &Thread, stream: Value, method: Name, arguments: &[Value]) -> Result<Value> {
    loop {
        match ops::call_method(t, stream, method, arguments) {
            Err(error) if error.is(&exceptions::InterruptedError) => super::signal::poll_after_signal(t)?,
            result => return result,
        }
    }
}

/// The outcome of `try: first` `finally: last`.
fn finally<A, B>(first: Result<A>, last: Result<B>) -> Result<()> {
    match (first, last) {
        (Err(earlier), Err(later)) => Err(later.during(earlier)),
        (first, last) => first.and(last).map(drop),
    }
}

/// ` name='x'` for a `repr`, or nothing if the stream has no such attribute or is detached.
fn describe_attribute(t: &Thread, stream: Value, name: Name) -> Result<String> {
    let value = match ops::get_optional_attr(t, stream, name) {
        Err(error) if error.is(&exceptions::ValueError) => None,
        result => result?,
    };
    let Some(value) = value else { return Ok(String::new()) };
    match ops::unless_recursive(t, stream, || ops::repr(t, value))? {
        Some(shown) => Ok(format!(" {name}={shown}")),
        None => raise!(RuntimeError, "reentrant call inside {}.__repr__", stream.type_name()),
    }
}
