//! How native modules call the system: outside the runtime, and again when a signal or a late finalizer is at fault.

use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};

use rustix::io::Errno;

use crate::heap::Depth;
use crate::ops::native::prelude::*;
use crate::sync::{AcqRel, Acquire, AtomicU32};
use crate::{interp, os};

/// What the system answered.
pub type Outcome<R> = rustix::io::Result<R>;

/// Makes a call that may block. The outer error is Python's: a signal handler raised, or the thread was cancelled.
pub fn attempt<R>(t: &Thread, mut call: impl FnMut() -> Outcome<R> + Send) -> Result<Outcome<R>> {
    let mut has_collected = false;
    loop {
        match t.outside(&mut call) {
            Err(Errno::INTR) => super::signal::poll_after_signal(t)?,
            // Files that nothing refers to keep their descriptors until a collection finds them.
            Err(Errno::MFILE | Errno::NFILE) if !has_collected => {
                has_collected = true;
                super::io::settle(t)?;
                t.collect(Depth::Full, None);
                interp::run_finalizers(t);
            }
            outcome => return Ok(outcome),
        }
    }
}

/// As `attempt`, with a failure raised as an `OSError`.
pub fn call<R>(t: &Thread, call: impl FnMut() -> Outcome<R> + Send) -> Result<R> {
    Ok(attempt(t, call)??)
}

/// As `call`, but `None` if a non-blocking descriptor is not ready.
pub fn call_if_ready<R>(t: &Thread, call: impl FnMut() -> Outcome<R> + Send) -> Result<Option<R>> {
    if_ready(attempt(t, call)?)
}

pub fn if_ready<R>(outcome: Outcome<R>) -> Result<Option<R>> {
    match outcome {
        Err(Errno::AGAIN) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

/// A file descriptor, given as an int.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fd(pub i32);

impl Fd {
    /// For a directory: the working one.
    pub const CWD: Fd = Fd(libc::AT_FDCWD);

    /// The descriptor of an int, or of an object with a `fileno` method.
    pub fn of_file(t: &Thread, file: Value) -> Result<Fd> {
        let number = if file.is_int() {
            file
        } else if let Some(method) = ops::get_optional_attr(t, file, name!(t, "fileno"))? {
            let number = ops::call(t, method, &[])?;
            if !number.is_int() {
                raise!(TypeError, "fileno() returned a non-integer");
            }
            number
        } else {
            raise!(TypeError, "argument must be an int, or have a fileno() method.");
        };
        match Fd::require(t, number)? {
            Fd(negative @ ..0) => raise!(ValueError, "file descriptor cannot be a negative integer ({negative})"),
            fd => Ok(fd),
        }
    }
}

impl AsFd for Fd {
    #[inline]
    fn as_fd(&self) -> BorrowedFd<'_> {
        os::descriptor::borrow(self.0)
    }
}

impl From<OwnedFd> for Fd {
    fn from(owned: OwnedFd) -> Fd {
        Fd(owned.into_raw_fd())
    }
}

impl FromValue for Fd {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Fd>> {
        if value.as_bool().is_some() {
            ops::warn(t, &exceptions::RuntimeWarning, "bool is used as a file descriptor")?;
        }
        Ok(i32::from_value(t, value)?.map(Fd))
    }
}

traced! {
    /// The descriptor of an object, until it is closed. Of several threads that close it, one gets the number.
    pub struct Descriptor {
        number: AtomicU32,
    }
}

impl Descriptor {
    fn encode(fd: Option<Fd>) -> u32 {
        fd.map_or(-1, |fd| fd.0) as u32
    }

    #[inline]
    fn decode(number: u32) -> Option<Fd> {
        number.try_into().ok().map(Fd)
    }

    pub fn new(fd: Option<Fd>) -> Descriptor {
        Descriptor { number: Descriptor::encode(fd).into() }
    }

    #[inline]
    pub fn get(&self) -> Option<Fd> {
        Descriptor::decode(self.number.load(Acquire))
    }

    pub fn replace(&self, fd: Option<Fd>) -> Option<Fd> {
        Descriptor::decode(self.number.swap(Descriptor::encode(fd), AcqRel))
    }

    pub fn close(&self, t: &Thread) -> Result<()> {
        self.replace(None).map_or(Ok(()), |Fd(number)| call(t, || os::descriptor::close(number)))
    }
}

/// Issues the `ResourceWarning` for an object that was left to its finalizer, if anything could show it.
pub fn warn_of_leak(t: &Thread, description: &str, leaked: Value) {
    // The warning is ignored unless a filter asks for it, and filters are set through `warnings`.
    let modules = t.sys().get_name(name!(t, "modules")).and_then(Value::cast::<Dict>);
    if modules.is_some_and(|modules| modules.get_str(t, "warnings").is_some()) {
        let warn = |shown| ops::warn(t, &exceptions::ResourceWarning, &format!("{description} {shown}"));
        if let Err(error) = ops::repr(t, leaked).and_then(warn) {
            ops::report_unraisable(t, error, "Exception ignored while finalizing", Some(leaked));
        }
    }
}

/// Binds each name to its number in a module.
pub fn add_constants(t: &Thread, module: Gc<Module>, constants: &[(&str, i64)]) -> Result<()> {
    constants.iter().try_for_each(|&(name, number)| module.dict.set_str(t, name, Value::int(t, number)))
}

/// The names and numbers of some of the C library's constants.
macro_rules! constants {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name as i64)),*] };
}
pub(crate) use constants;
