//! The default `threading.excepthook`.

use crate::builtins::record::record;
use crate::ops::native::prelude::*;

record! {
    /// What threading.excepthook is told.
    pub static HOOK_ARGUMENTS = "_thread._ExceptHookArgs" [exc_type, exc_value, exc_traceback, thread];
}

pub fn report(t: &Thread, arguments: Value) -> Result<()> {
    let fields = arguments.cast::<Tuple>().filter(|tuple| tuple.class() == HOOK_ARGUMENTS.class.get(t));
    let Some(&[class, exception, traceback, thread]) = fields.map(|fields| fields.items()) else {
        raise!(TypeError, "_thread.excepthook argument type must be ExceptHookArgs");
    };
    if class == exceptions::SystemExit.get(t).into() {
        return Ok(());
    }
    let of_thread = |name| thread.not_none().map_or(Ok(None), |thread| ops::get_optional_attr(t, thread, name));
    let stream = match t.sys().get_name(name!(t, "stderr")).and_then(Value::not_none) {
        Some(stream) => Some(stream),
        // The thread remembers what the stream was when it was made.
        None => of_thread(name!(t, "_stderr"))?.and_then(Value::not_none),
    };
    let Some(stream) = stream else { return Ok(()) };
    let name = of_thread(name!(t, "name"))?.unwrap_or_else(|| Value::int(t, crate::os::thread::ident() as i64));
    let heading = [Str::new(t, "Exception in thread "), ops::str(t, name)?, Str::new(t, ":\n")];
    ops::call_method(t, stream, name!(t, "write"), &[Str::join(t, heading.into_iter()).into()])?;
    let print = ops::import_from(t, "traceback", "print_exception")?;
    ops::call(t, print, &[class, exception, traceback, Value::NONE, stream])?;
    ops::call_method(t, stream, name!(t, "flush"), &[]).map(drop)
}
