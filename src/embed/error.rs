//! Errors as the host sees them: owned data, made from an exception and turned back into one.

use std::fmt;

use super::Root;
use super::prelude::*;
use crate::object::{Exception, LIMIT_EXCEEDED, Limit, exceptions};

/// A chain of causes is cut here, since it may be a cycle.
const MAX_CAUSES: usize = 16;

/// The result of anything that runs Python.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Python code raised an exception, or a value could not be converted.
    Exception,
    /// The call was stopped.
    Limit(Limit),
    /// A handle was used with a runtime other than its own, which may have been dropped.
    WrongRuntime,
}

/// One call that an exception passed through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TracebackEntry {
    /// The file name that the code was loaded under.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The name of the function, or `<module>`.
    pub function: String,
}

/// A Python exception or an exceeded limit. It is `Send + Sync`, and may outlive its runtime.
///
/// `{}` shows the type and the message. `{:#}` and `{:?}` show the tracebacks and causes too, as Python does.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    type_name: String,
    message: String,
    path: String,
    traceback: Vec<TracebackEntry>,
    cause: Option<Error>,
    exception: Option<Root>,
}

impl Error {
    /// An error that Python sees as the builtin exception `type_name`, or as a `RuntimeError` if there is no such one.
    pub fn new(type_name: &str, message: impl fmt::Display) -> Error {
        Error(Box::new(Details {
            kind: ErrorKind::Exception,
            type_name: type_name.to_owned(),
            message: message.to_string(),
            path: String::new(),
            traceback: Vec::new(),
            cause: None,
            exception: None,
        }))
    }

    /// A `RuntimeError`, for `map_err(Error::other)`.
    pub fn other(message: impl fmt::Display) -> Error {
        Error::new("RuntimeError", message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The limit that stopped the call, if one did.
    pub fn limit(&self) -> Option<Limit> {
        if let ErrorKind::Limit(limit) = self.kind() { Some(limit) } else { None }
    }

    /// The qualified name of the exception's class, such as `ValueError`.
    pub fn type_name(&self) -> &str {
        &self.0.type_name
    }

    /// `str(exception)`
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in a [`Serde`](super::Serde) value the fault lies, such as `items[2].price`. Otherwise it is empty.
    pub fn path(&self) -> &str {
        self.0.path.trim_start_matches('.')
    }

    /// The calls that the exception passed through, outermost first.
    pub fn traceback(&self) -> &[TracebackEntry] {
        &self.0.traceback
    }

    /// The exception's `__cause__`, or else the one that was being handled when it was raised.
    pub fn cause(&self) -> Option<&Error> {
        self.0.cause.as_ref()
    }

    /// The exception object, if Python raised one.
    pub fn exception(&self) -> Option<&Root> {
        self.0.exception.as_ref()
    }

    fn of_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    #[cold]
    pub(super) fn stopped(limit: Limit) -> Error {
        Error::new(LIMIT_EXCEEDED.split_name().1, limit).of_kind(ErrorKind::Limit(limit))
    }

    #[cold]
    pub(super) fn wrong_runtime() -> Error {
        Error::other(WRONG_RUNTIME).of_kind(ErrorKind::WrongRuntime)
    }

    /// Puts a step, such as `.price` or `[2]`, at the front of the path.
    #[cold]
    pub(super) fn within(mut self, step: impl fmt::Display) -> Error {
        self.0.path.insert_str(0, &step.to_string());
        self
    }

    #[cold]
    #[inline(never)]
    pub(super) fn caught(t: &Thread, raised: Raised) -> Error {
        let description = || Raised::catch_refusal(|| Ok(describe(t, raised.0, MAX_CAUSES)));
        let described = t.exceeded().is_none().then(|| description().unwrap_or_else(|_| Error::new("MemoryError", "")));
        // Describing it may run Python code, and so pass a limit too.
        match (described, t.exceeded()) {
            (_, Some(limit)) => {
                // Long names are charged to the call, which may have nothing left.
                let traceback = Raised::catch_refusal(|| Ok(entries(raised.0))).unwrap_or_default();
                Error(Box::new(Details { traceback, ..*Error::stopped(limit).0 }))
            }
            (Some(error), None) if raised.is(&WRONG_RUNTIME_ERROR) => error.of_kind(ErrorKind::WrongRuntime),
            (described, None) => described.expect("a limit that was passed stays passed"),
        }
    }

    /// The exception that this error came from, or a new one like it.
    #[cold]
    pub(super) fn raise(self, t: &Thread) -> Raised {
        let original = self.exception().filter(|_| self.path().is_empty()).and_then(|root| root.value(t)?.cast());
        if let Some(exception) = original {
            return Raised(exception);
        }
        let class = match self.kind() {
            ErrorKind::Limit(_) => &LIMIT_EXCEEDED,
            ErrorKind::WrongRuntime => &WRONG_RUNTIME_ERROR,
            ErrorKind::Exception => {
                let builtin = exceptions::ALL.iter().find(|class| class.name == self.type_name());
                builtin.copied().unwrap_or(&exceptions::RuntimeError)
            }
        };
        Raised::new(class, format_args!("{}", self.located_message()))
    }

    fn located_message(&self) -> String {
        if self.path().is_empty() { self.message().to_owned() } else { format!("{}: {}", self.path(), self.message()) }
    }
}

const WRONG_RUNTIME: &str = "the handle belongs to another runtime, or to one that has been dropped";

crate::object::class! {
    static WRONG_RUNTIME_ERROR = "ophion.WrongRuntimeError", bases [exceptions::RuntimeError];
}

fn describe(t: &Thread, exception: Gc<Exception>, causes: usize) -> Error {
    let traceback = entries(exception);
    let message = ops::str(t, exception.into()).map_or("<exception str() failed>".into(), |text| text.to_string());
    let context = exception.context.get().filter(|_| !exception.suppress_context.get());
    let cause = exception.cause.get().or(context).filter(|_| causes > 0).map(|cause| describe(t, cause, causes - 1));
    let plain = Error::new(&exception.class().qualified_name().to_string(), message);
    Error(Box::new(Details { traceback, cause, exception: Some(Root::new(t, exception.into())), ..*plain.0 }))
}

fn entries(exception: Gc<Exception>) -> Vec<TracebackEntry> {
    let links = std::iter::successors(exception.traceback.get(), |link| link.next.get());
    let entry = |link: Gc<crate::object::Traceback>| TracebackEntry {
        file: link.frame.code.filename.to_string(),
        line: link.line as u32,
        function: link.frame.code.name.to_string(),
    };
    links.map(entry).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if formatter.alternate() {
            if let Some(cause) = self.cause() {
                write!(formatter, "{cause:#}\n\nThe exception above led to this one:\n\n")?;
            }
            if !self.traceback().is_empty() {
                writeln!(formatter, "Traceback (most recent call last):")?;
            }
            for TracebackEntry { file, line, function } in self.traceback() {
                writeln!(formatter, "  File \"{file}\", line {line}, in {function}")?;
            }
        }
        let message = self.located_message();
        write!(formatter, "{}{}{message}", self.type_name(), if message.is_empty() { "" } else { ": " })
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{self:#}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause().map(|cause| cause as _)
    }
}

macro_rules! from_errors {
    ($($source:ty => $class:literal),*) => {$(
        #[doc = concat!("Becomes a Python `", $class, "`.")]
        impl From<$source> for Error {
            fn from(error: $source) -> Error {
                Error::new($class, error)
            }
        }
    )*};
}

from_errors! {
    std::io::Error => "OSError",
    std::num::ParseIntError => "ValueError",
    std::num::ParseFloatError => "ValueError",
    Box<dyn std::error::Error + Send + Sync> => "RuntimeError",
    String => "RuntimeError",
    &str => "RuntimeError"
}
