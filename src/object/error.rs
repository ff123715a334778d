//! An exception on its way out of Rust code.

use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::exceptions::{ImportError, KeyError, MemoryError, StopIteration, SyntaxError, TypeError};
use super::*;
use crate::scratch::OutOfMemory;
use crate::text::{self, TextBuf};

#[derive(Clone, Copy)]
pub struct Error(pub Gc<Exception>);

pub type Result<T> = std::result::Result<T, Error>;

/// An [`Error`] of a builtin class with a formatted message: `error!(TypeError, "not {}", value.type_name())`.
macro_rules! error {
    ($class:ident, $($message:tt)+) => {
        $crate::object::Error::new(&$crate::object::exceptions::$class, format_args!($($message)+))
    };
}
pub(crate) use error;

/// Returns an `error!`.
macro_rules! raise {
    ($($arguments:tt)+) => {
        return Err($crate::object::error!($($arguments)+))
    };
}
pub(crate) use raise;

impl Error {
    /// `exception`, raised now: it gets the exception being handled as its context.
    pub fn raise(t: &Thread, exception: Gc<Exception>) -> Error {
        if let Some(handled) = t.stack.handled_exception() {
            exception.chain_to(handled);
        }
        Error(exception)
    }

    /// An exception of a native class with those `args`. Its `__init__` does not run: see `with_slot`.
    pub fn with_args(t: &Thread, class: &'static ClassDef, args: &[Value]) -> Error {
        let exception = t.new_of(class, Exception::with_args(Tuple::new(t, args)));
        exception.context.set(t.stack.handled_exception());
        Error(exception)
    }

    #[cold]
    #[inline(never)]
    pub fn new(class: &'static ClassDef, message: fmt::Arguments) -> Error {
        let t = Thread::current();
        let mut text = TextBuf::new();
        let _ = text.write_fmt(message);
        let message = Str::new(t, &text).value();
        let error = Error::with_args(t, class, &[message]);
        error.with_slot(&ImportError, "msg", message).with_slot(&SyntaxError, "msg", message)
    }

    /// Sets a slot that `owner` declares, if the exception is an instance of it.
    pub fn with_slot(self, owner: &'static ClassDef, name: &str, value: Value) -> Error {
        if self.is(owner) {
            owner.slot(Thread::current(), self.value(), name).inspect(|slot| slot.set(value));
        }
        self
    }

    /// `raise self from cause`
    pub fn caused_by(self, cause: Error) -> Error {
        self.0.set_cause(Some(cause.0));
        self.during(cause)
    }

    /// Makes `handled` the context, as if this were raised in its `except` clause.
    pub fn during(self, handled: Error) -> Error {
        self.0.chain_to(handled.0);
        self
    }

    pub fn value(self) -> Value {
        self.0.into()
    }

    /// Whether it is an instance of a native class.
    #[inline]
    pub fn is(self, class: &ClassDef) -> bool {
        self.0.class().derives_from(class)
    }

    pub fn key(t: &Thread, key: Value) -> Error {
        Error::with_args(t, &KeyError, &[key])
    }

    /// The `StopIteration` that carries `value`.
    pub fn stop_iteration(t: &Thread, value: Value) -> Error {
        Error::with_args(t, &StopIteration, value.not_none().as_slice()).with_slot(&StopIteration, "value", value)
    }

    /// The value of a `StopIteration`. Any other error is passed on.
    pub fn into_returned(self, t: &Thread) -> Result<Value> {
        StopIteration.slot(t, self.value(), "value").map(|slot| slot.get().unwrap_or(Value::NONE)).ok_or(self)
    }

    /// For memory that the system, or a limit of the running call, has refused.
    #[cold]
    pub fn out_of_memory() -> Error {
        let t = Thread::current();
        t.exceeded().map_or_else(|| Error::with_args(t, &MemoryError, &[]), budget::stopped_by)
    }

    /// Runs `body`, with a refusal of memory as an error, for code that has to clean up or has no dispatch loop above it.
    #[inline]
    pub fn catch_refusal<R>(body: impl FnOnce() -> Result<R>) -> Result<R> {
        #[cold]
        #[inline(never)]
        fn refusal(payload: Box<dyn std::any::Any + Send>) -> Error {
            if payload.is::<OutOfMemory>() { Error::out_of_memory() } else { resume_unwind(payload) }
        }
        catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(refusal(payload)))
    }

    #[cold]
    pub fn recursion(activity: &str) -> Error {
        error!(RecursionError, "maximum recursion depth exceeded{activity}")
    }

    /// Says, of a `TypeError` from hashing `key`, what the key was for.
    #[cold]
    pub(super) fn unhashable_as(self, key: Value, role: &str) -> Error {
        let is_exact = self.0.class().native.is_some_and(|def| def.is(&TypeError));
        match self.0.args.get().iter().next().and_then(Value::cast::<Str>).filter(|_| is_exact) {
            Some(reason) => error!(TypeError, "cannot use '{}' as a {role} ({reason})", key.type_name()),
            None => self,
        }
    }
}

impl From<text::Error> for Error {
    fn from(error: text::Error) -> Error {
        match error {
            text::Error::Value(message) => error!(ValueError, "{message}"),
            text::Error::Overflow(message) => error!(OverflowError, "{message}"),
            text::Error::Memory => Error::out_of_memory(),
        }
    }
}
