//! Printing the exceptions that nothing catches.

use std::io::Write;

use super::{flush, get, write};
use crate::builtins::record::record;
use crate::ops::native::prelude::*;

record! {
    /// The argument of sys.unraisablehook.
    static UNRAISABLE = "UnraisableHookArgs" [exc_type, exc_value, exc_traceback, err_msg, object];
}

functions! { pub FUNCTIONS:
    /// Print an exception and its traceback to sys.stderr.
    fn excepthook(t, exctype: Value, value: Value, traceback: Value, /) -> () {
        match value.cast::<Exception>() {
            Some(exception) => {
                exception.traceback.replace(None, traceback.cast());
                display(t, exception);
            }
            None => {
                let found = value.type_name();
                complain(t, &format!("TypeError: print_exception(): Exception expected for value, {found} found\n"));
            }
        }
    }

    /// Print an exception that had no caller to go to.
    fn unraisablehook(t, unraisable: Value, /) -> Result<()> {
        let record = unraisable.cast::<Tuple>().filter(|record| record.class() == UNRAISABLE.class.get(t));
        match record.map(|record| record.items()) {
            Some(&[_, exception, _, message, object]) => display_unraisable(t, exception, message, object),
            _ => raise!(TypeError, "sys.unraisablehook argument type must be UnraisableHookArgs"),
        }
    }

    /// Hand an exception to sys.unraisablehook.
    fn _report_unraisable(t, exception: Gc<Exception>, message: Gc<Str>, object: Value, /) -> Result<()> {
        let message = if message.is_empty() { Value::NONE } else { message.into() };
        let Some(hook) = get(t, name!(t, "unraisablehook")) else {
            return display_unraisable(t, exception.into(), message, object);
        };
        let [class, value, traceback] = triple(exception);
        let record = UNRAISABLE.make(t, &[class, value, traceback, message, object]);
        ops::call(t, hook, &[record]).map(drop).or_else(|error| {
            display_unraisable(t, error.value(), name!(t, "Exception ignored in sys.unraisablehook").into(), hook)
        })
    }
}

fn triple(exception: Gc<Exception>) -> [Value; 3] {
    [exception.class().into(), exception.into(), exception.traceback.get().map_or(Value::NONE, Gc::value)]
}

/// Passes an error that reached the top of the program to `sys.excepthook`. Fails only with the hook's `SystemExit`.
#[cfg(feature = "cli")]
pub fn print_uncaught(t: &Thread, error: Error) -> Result<()> {
    let [class, value, traceback] = triple(error.0);
    for (name, part) in
        [("last_exc", value), ("last_type", class), ("last_value", value), ("last_traceback", traceback)]
    {
        t.sys().set_str(t, name, part)?;
    }
    match get(t, name!(t, "excepthook")).map(|hook| ops::call(t, hook, &[class, value, traceback])) {
        Some(Ok(_)) => return Ok(()),
        Some(Err(exit)) if exit.is(&exceptions::SystemExit) => return Err(exit),
        Some(Err(failure)) => {
            complain(t, "Error in sys.excepthook:\n");
            display(t, failure.0);
            complain(t, "\nOriginal exception was:\n");
        }
        None => complain(t, "sys.excepthook is missing\n"),
    }
    display(t, error.0);
    Ok(())
}

fn display(t: &Thread, exception: Gc<Exception>) {
    if t.sys().get_name(name!(t, "stderr")) == Some(Value::NONE) {
        return;
    }
    let print = ops::import_from(t, "traceback", "_print_exception_bltin");
    if print.and_then(|print| ops::call(t, print, &[exception.into()])).is_err() {
        complain(t, &describe(t, exception));
    }
}

fn display_unraisable(t: &Thread, exception: Value, message: Value, object: Value) -> Result<()> {
    let Some(stderr) = get(t, name!(t, "stderr")) else { return Ok(()) };
    let message = message.not_none().map(|message| ops::str(t, message)).transpose()?;
    let object = object.not_none().map(|it| text_or(ops::repr(t, it), "<object repr() failed>"));
    let mut report = match (message, object) {
        (Some(message), Some(object)) => format!("{message}: {object}\n"),
        (None, Some(object)) => format!("Exception ignored in: {object}\n"),
        (Some(message), None) => format!("{message}:\n"),
        (None, None) => String::new(),
    };
    report.extend(exception.cast().map(|exception| describe(t, exception)));
    write(t, stderr, Str::new(t, &report))?;
    flush(t, stderr)
}

fn text_or(text: Result<Gc<Str>>, fallback: &str) -> String {
    text.map_or_else(|_| fallback.to_owned(), |text| text.to_string())
}

/// A traceback that needs no Python code, and so has no source lines.
fn describe(t: &Thread, exception: Gc<Exception>) -> String {
    let mut report = String::new();
    if exception.traceback.get().is_some() {
        report += "Traceback (most recent call last):\n";
    }
    for entry in std::iter::successors(exception.traceback.get(), |entry| entry.next.get()) {
        let code = entry.frame.code;
        report += &format!("  File \"{}\", line {}, in {}\n", code.filename, entry.line, code.name);
    }
    let class = exception.class();
    let module = ops::get_attr(t, class.into(), name!(t, "__module__")).ok().and_then(Value::cast::<Str>);
    report.extend(module.filter(|it| !matches!(it.as_bytes(), b"builtins" | b"__main__")).map(|it| format!("{it}.")));
    let message = text_or(ops::str(t, exception.into()), "<exception str() failed>");
    format!("{report}{}{}{message}\n", class.qualified_name(), if message.is_empty() { "" } else { ": " })
}

/// Writes to `sys.stderr`, or if that fails, to where it first went.
pub fn complain(t: &Thread, text: &str) {
    let write_all = |stderr| write(t, stderr, Str::new(t, text)).and_then(|()| flush(t, stderr));
    if get(t, name!(t, "stderr")).is_none_or(|stderr| write_all(stderr).is_err()) {
        let sink = &crate::modules::host::Host::of(t).stderr;
        t.outside(|| {
            sink.as_ref().map_or_else(|| drop(std::io::stderr().write_all(text.as_bytes())), |sink| sink(text))
        });
    }
}
