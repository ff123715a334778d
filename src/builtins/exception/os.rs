//! `OSError`, which picks its subclass by the error number.

use std::io::{self, ErrorKind};

use super::{message, reduction, refuse_keywords, set_args, set_slots, slot};
use crate::object::exceptions::{self as builtin, BlockingIOError, OSError};
use crate::ops::native::prelude::*;

fn subclass_for(errno: i32) -> Option<&'static ClassDef> {
    Some(match errno {
        libc::EALREADY | libc::EINPROGRESS => &BlockingIOError,
        libc::ECHILD => &builtin::ChildProcessError,
        libc::ESHUTDOWN => &builtin::BrokenPipeError,
        libc::ESRCH => &builtin::ProcessLookupError,
        _ => match io::Error::from_raw_os_error(errno).kind() {
            ErrorKind::WouldBlock => &BlockingIOError,
            ErrorKind::BrokenPipe => &builtin::BrokenPipeError,
            ErrorKind::ConnectionAborted => &builtin::ConnectionAbortedError,
            ErrorKind::ConnectionRefused => &builtin::ConnectionRefusedError,
            ErrorKind::ConnectionReset => &builtin::ConnectionResetError,
            ErrorKind::AlreadyExists => &builtin::FileExistsError,
            ErrorKind::NotFound => &builtin::FileNotFoundError,
            ErrorKind::Interrupted => &builtin::InterruptedError,
            ErrorKind::IsADirectory => &builtin::IsADirectoryError,
            ErrorKind::NotADirectory => &builtin::NotADirectoryError,
            ErrorKind::PermissionDenied => &builtin::PermissionError,
            ErrorKind::TimedOut => &builtin::TimeoutError,
            _ => return None,
        },
    })
}

/// A subclass that overrides `__init__` alone gives `__new__` arguments of its own, so they are read in `__init__`.
fn reads_arguments_in_init(t: &Thread, class: Gc<Type>) -> bool {
    let inherits = |name| class.lookup(t, name) == OSError.get(t).lookup(t, name);
    !inherits(name!(t, "__init__")) && inherits(name!(t, "__new__"))
}

fn has_errno(args: &[Value]) -> bool {
    (2..=5).contains(&args.len())
}

fn fill(t: &Thread, this: Gc<Exception>, mut args: &[Value]) -> Result<()> {
    if has_errno(args) {
        set_slots(t, &OSError, this, [("errno", Some(args[0])), ("strerror", Some(args[1]))]);
        let [filename, filename2] = [2, 4].map(|at| args.get(at).copied().and_then(Value::not_none));
        let is_number =
            |value: &Value| value.as_float().is_some() || ops::has_special(t, *value, name!(t, "__index__"));
        if let Some(count) = filename.filter(|value| this.class() == BlockingIOError.get(t) && is_number(value)) {
            set_written(t, this, count)?;
        } else if filename.is_some() {
            set_slots(t, &OSError, this, [("filename", filename), ("filename2", filename2)]);
            args = &args[..2];
        }
    }
    set_args(t, this, args);
    Ok(())
}

const WRITTEN: &str = "characters_written";

fn written(t: &Thread, this: Gc<Exception>) -> Result<Value> {
    slot(t, &OSError, this, WRITTEN).ok_or_else(|| error!(AttributeError, "{WRITTEN}"))
}

fn set_written(t: &Thread, this: Gc<Exception>, count: Value) -> Result<()> {
    let count = ops::to_i64(t, count)?;
    set_slots(t, &OSError, this, [(WRITTEN, (count != -1).then(|| Value::int(t, count)))]);
    Ok(())
}

fn details(t: &Thread, this: Gc<Exception>) -> [Option<Value>; 4] {
    ["errno", "strerror", "filename", "filename2"].map(|name| slot(t, &OSError, this, name))
}

methods! { pub OS_ERROR:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Exception>> {
        if reads_arguments_in_init(t, class) {
            return t.new_as(class, Exception::with_args(Tuple::empty(t)));
        }
        refuse_keywords(class, arguments)?;
        let args = arguments.values;
        let errno = (has_errno(args) && class == OSError.get(t)).then(|| args[0].as_i64()).flatten();
        let class = errno.and_then(|errno| subclass_for(errno.try_into().ok()?)).map_or(class, |def| def.get(t));
        let this = t.new_as(class, Exception::with_args(Tuple::empty(t)))?;
        fill(t, this, args).map(|()| this)
    }

    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        if !reads_arguments_in_init(t, this.class()) {
            return Ok(());
        }
        refuse_keywords(this.class(), arguments)?;
        fill(t, this, arguments.values)
    }

    fn __str__(t, this: Gc<Exception>) -> Result<Gc<Str>> {
        let [errno, reason, filename, filename2] = details(t, this);
        if filename.is_none() && (errno.is_none() || reason.is_none()) {
            return message(t, this);
        }
        let text = |value: Option<Value>| ops::str(t, value.unwrap_or(Value::NONE));
        let mut out = TextBuf::new();
        out.push(format!("[Errno {}] ", text(errno)?).as_str());
        out.push(text(reason)?.text());
        for (separator, name) in [(": ", filename), (" -> ", filename.and(filename2))] {
            let Some(name) = name else { break };
            out.push(separator);
            out.push(ops::repr(t, name)?.text());
        }
        Ok(Str::new(t, &out))
    }

    fn __reduce__(t, this: Gc<Exception>) -> Gc<Tuple> {
        let (args, [.., filename, filename2]) = (this.args.get(), details(t, this));
        let args = match (args.items(), filename, filename2) {
            (&[errno, reason], Some(one), Some(other)) => Tuple::new(t, &[errno, reason, one, Value::NONE, other]),
            (&[errno, reason], Some(only), None) => Tuple::new(t, &[errno, reason, only]),
            _ => args,
        };
        reduction(t, this, args, this.dict.get())
    }

    get fn characters_written(t, this: Gc<Exception>) -> Result<Value> { written(t, this) }
    set fn characters_written(t, this: Gc<Exception>, count: Option<Value> = None) -> Result<()> {
        match count {
            Some(count) => set_written(t, this, count),
            None => written(t, this).map(|_| set_slots(t, &OSError, this, [(WRITTEN, None)])),
        }
    }
}
