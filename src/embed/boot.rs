//! Starting a runtime and shutting it down. Starting runs no Python code.

use crate::modules::host::Host;
use crate::modules::thread::Threads;
use crate::modules::{self, import, sys};
use crate::ops::native::prelude::*;
use crate::sync::Arc;
use crate::{builtins, interp};

static HOOKS: Hooks = Hooks {
    call_function: interp::call_function,
    opcodes: interp::OPCODES,
    resume: interp::resume,
    drain: interp::drain,
    hash: ops::hash,
    equal: ops::equal,
    members_of: builtins::members_of,
    intrinsic: builtins::intrinsics::call,
    import: import::by_name,
    interrupt: modules::thread::answer_interrupt,
};

/// A runtime whose first thread has yet to `start` it.
pub fn new_runtime(config: Config, host: Host) -> Arc<Runtime> {
    Runtime::new(&HOOKS, config, Box::new(host))
}

/// Fills `builtins` and `sys`, and opens the standard streams.
pub fn start(t: &Thread) -> Result<()> {
    // This makes it the main thread.
    Threads::of(t);
    for (def, dict) in [(&modules::builtins::MODULE, t.builtins()), (&sys::MODULE, t.sys())] {
        dict.update(t, Module::new(t, def.name)?.dict)?;
        let module = t.new(Module { dict });
        import::modules(t).set_str(t, def.name, module.into())?;
        def.execute(t, module)?;
    }
    t.builtins().set_str(t, "open", ops::import_from(t, "_io", "open")?)?;
    for (descriptor, name) in (0..).zip(["stdin", "stdout", "stderr"]) {
        let stream = modules::io::standard_stream(t, descriptor, Host::of(t).settings.unbuffered)?;
        sys::set_with_original(t, name, stream)?;
    }
    Ok(())
}

/// Waits for the threads that are not daemons, runs the exit handlers and the finalizers, and flushes every file. Tells
/// whether all of the standard output was written.
#[cfg(feature = "cli")]
pub fn shut_down(t: &Thread) -> bool {
    if let Some(threading) = import::modules(t).get_str(t, "threading").and_then(Value::not_none)
        && let Err(error) = ops::call_method(t, threading, name!(t, "_shutdown"), &[])
    {
        ops::report_unraisable(t, error, "Exception ignored on threading shutdown", None);
    }
    close(t)
}

/// As `shut_down`, but halts every thread rather than wait for any.
pub fn close(t: &Thread) -> bool {
    modules::atexit::run(t);
    Threads::of(t).close(t);
    let is_written = flush_streams(t);
    t.finalize_all();
    interp::run_finalizers(t);
    let is_written = is_written && flush_streams(t);
    modules::io::flush_all(t);
    is_written
}

fn flush_streams(t: &Thread) -> bool {
    let flush = |name| {
        let is_closed = |stream| matches!(ops::get_attr(t, stream, name!(t, "closed")), Ok(Value::TRUE));
        sys::get(t, name).filter(|&stream| !is_closed(stream)).map_or(Ok(()), |stream| sys::flush(t, stream))
    };
    let report = |error| ops::report_unraisable(t, error, "Exception ignored while flushing sys.stdout", None);
    flush(name!(t, "stdout")).map_err(report).is_ok() & flush(name!(t, "stderr")).is_ok()
}
