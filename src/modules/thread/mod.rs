//! `_thread`

mod excepthook;
mod life;
mod local;
mod lock;
pub mod sleep;

use life::Handle;
pub use life::Threads;
pub use local::release_locals;
use lock::Lock;

use super::atexit::DeferredCall;
use super::signal::{self, Signal};
use super::{os_error, path};
use crate::ops::native::prelude::*;
use crate::os::thread as system;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_thread",
    doc: "The primitives that the threading module is built on.",
    members: &[FUNCTIONS],
    classes: &[&lock::LOCK, &lock::RECURSIVE_LOCK, &local::LOCAL, &life::HANDLE, &excepthook::HOOK_ARGUMENTS.class],
    init: Some(init),
};

fn init(t: &Thread, module: Gc<Module>) -> Result<()> {
    for (alias, name) in [("start_new", "start_new_thread"), ("allocate", "allocate_lock"), ("exit_thread", "exit")] {
        module.dict.set_str(t, alias, ops::get_attr(t, module.into(), Name::new(t, name))?)?;
    }
    Ok(())
}

/// Answers an interrupt: halts a daemon thread at shutdown, or runs the handlers of signals.
pub fn answer_interrupt(t: &Thread) -> Result<()> {
    Threads::of(t).halt_if_closed();
    signal::handle_pending(t)
}

fn start_detached(t: &Thread, function: Value, arguments: Value, keywords: Option<Value>) -> Result<u64> {
    if !ops::is_callable(t, function) {
        raise!(TypeError, "first arg must be callable");
    }
    let arguments = arguments.cast().ok_or_else(|| error!(TypeError, "2nd arg must be a tuple"))?;
    let as_dict = |given: Value| given.cast().ok_or_else(|| error!(TypeError, "optional 3rd arg must be a dictionary"));
    let call = DeferredCall::new(t, function, arguments, keywords.map(as_dict).transpose()?);
    Threads::of(t).start(t, call, &Handle::default(), true)
}

fn start_joinable(t: &Thread, function: Value, handle: Value, is_daemon: bool) -> Result<Gc<Handle>> {
    if !ops::is_callable(t, function) {
        raise!(TypeError, "thread function must be callable");
    }
    let handle = if handle.is_none() { Some(t.new(Handle::default())) } else { handle.cast() };
    let handle = handle.ok_or_else(|| error!(TypeError, "'handle' must be a _ThreadHandle"))?;
    Threads::of(t).start(t, DeferredCall::new(t, function, Tuple::empty(t), None), &handle, is_daemon).map(|_| handle)
}

fn replace_stack_size(t: &Thread, size: i64) -> Result<usize> {
    const LEAST: i64 = 32 << 10;
    match size {
        ..=-1 => raise!(ValueError, "size must be 0 or a positive value"),
        1..LEAST => raise!(ValueError, "size not valid: {size} bytes"),
        _ => {}
    }
    let threads = Threads::of(t);
    let before = threads.stack_size.get();
    threads.stack_size.set(size as usize);
    Ok(before)
}

fn name_thread(t: &Thread, name: Gc<Str>) -> Result<()> {
    let encoded: String =
        name.text().code_points().map(|code_point| char::from_u32(code_point).unwrap_or('?')).collect();
    system::set_name(encoded.as_bytes()).map_err(|error| os_error::from_io(t, error))
}

functions! { FUNCTIONS:
    /// Call a function in a new thread, and return the thread's ident.
    fn start_new_thread(t, function: Value, args: Value, kwargs: Option<Value> = None, /) -> Result<u64> {
        start_detached(t, function, args, kwargs)
    }

    /// Call a function in a new thread, and return a handle on the thread.
    fn start_joinable_thread(t, function: Value, handle: Value = Value::NONE, daemon: bool = true) -> Result<Gc<Handle>> {
        start_joinable(t, function, handle, daemon)
    }

    /// Make a lock.
    fn allocate_lock(t) -> Gc<Lock> { t.new(Lock::default()) }

    /// End this thread, by raising SystemExit.
    fn exit(t) -> Result<()> { Err(Error::with_args(t, &exceptions::SystemExit, &[])) }

    /// Have the main thread run the handler of a signal, as if that had arrived.
    fn interrupt_main(t, signum: Signal = Signal(libc::SIGINT), /) -> Result<()> { signal::simulate(t, signum) }

    /// A positive number that no other thread of the process has had.
    fn get_ident(t) -> u64 { system::ident() }

    /// The kernel's number for this thread.
    fn get_native_id(t) -> i32 { system::native_id() }

    /// Set the stack size of new threads, and return the size before. 0 is the default.
    fn stack_size(t, size: i64 = 0, /) -> Result<usize> { replace_stack_size(t, size) }

    /// Give this thread a name in the system.
    fn set_name(t, name: Gc<Str>) -> Result<()> { name_thread(t, name) }

    fn _get_name(t) -> Result<Value> { path::decode(t, &system::name().map_err(|error| os_error::from_io(t, error))?) }
    /// Print the exception that ended a thread.
    fn _excepthook(t, args: Value, /) -> Result<()> { excepthook::report(t, args) }

    fn _count(t) -> usize { Threads::of(t).count() }
    fn _shutdown(t) -> Result<()> { Threads::of(t).join_all(t) }
    fn _make_thread_handle(t, ident: usize, /) -> Gc<Handle> { t.new(Handle::of_running(ident as u64)) }
    fn _get_main_thread_ident(t) -> u64 { Threads::of(t).main_ident }
    fn _is_main_interpreter(t) -> bool { true }
    fn daemon_threads_allowed(t) -> bool { true }

    const fn LockType(t) -> Gc<Type> { lock::LOCK.get(t) }
    const fn error(t) -> Gc<Type> { exceptions::RuntimeError.get(t) }
    const fn TIMEOUT_MAX(t) -> f64 { sleep::Patience::MAX_SECONDS }
    const fn _NAME_MAXLEN(t) -> usize { system::MAX_NAME }
}
