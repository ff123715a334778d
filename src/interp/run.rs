//! Entering the dispatch loop from Rust, and what happens between its runs: safepoints, finalizers and unwinding.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

use super::dispatch::dispatch;
use super::exceptions::{abandon_frames, unwind};
use super::prelude::*;
use crate::heap::Depth;
use crate::os::stack::with_registers_spilled;
use crate::scratch::OutOfMemory;

pub fn call_function(
    t: &Thread,
    function: Gc<Function>,
    receiver: Option<Value>,
    values: &[Value],
    names: &[Value],
) -> Result<Value> {
    t.check_stack("")?;
    let frame = super::binding::push_call(t, function, receiver, Arguments { values, names }, frame_flags::ENTRY)?;
    let (Resumed::Returned(value) | Resumed::Yielded(value)) = run(Cursor::in_frame(t, frame))?;
    Ok(value)
}

/// Runs from the cursor, which is saved, until the innermost `ENTRY` frame has been popped.
#[inline(always)]
pub(super) fn run(c: Cursor) -> Result<Resumed> {
    let t = c.t;
    let exit = if t.mutator.status.needs_attention() { Exit::Safepoint } else { guarded(t, || dispatch(c)) };
    exit.as_resumed(t).map_or_else(|| run_on(t, exit), Ok)
}

/// As `run`, raising `error` at the cursor first.
pub(super) fn run_raising(c: Cursor, error: Error) -> Result<Resumed> {
    run_on(c.t, Exit::Raise.with(c.t, error.value()))
}

/// Turns the system's refusal of memory into an exception, and gives up the frames for any other panic.
#[inline(always)]
fn guarded(t: &Thread, body: impl FnOnce() -> Exit) -> Exit {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Exit::Raise.with(t, recover(t, payload).value()))
}

/// As `guarded`, for native work between the push of an `ENTRY` frame and its run. The guard of an outer run would take
/// that frame for its own entry.
pub(super) fn before_run<R>(t: &Thread, body: impl FnOnce() -> Result<R>) -> Result<R> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(recover(t, payload)))
}

#[cold]
fn recover(t: &Thread, payload: Box<dyn Any + Send>) -> Error {
    if !payload.is::<OutOfMemory>() {
        abandon_frames(t);
        resume_unwind(payload)
    }
    Error::out_of_memory()
}

#[inline(never)]
fn run_on(t: &Thread, exit: Exit) -> Result<Resumed> {
    with_registers_spilled(|boundary| run_below(t, exit, boundary))
}

/// The native frames below `boundary` hold nothing at a safepoint of the loop. They are not scanned, so that
/// `del x; gc.collect()` is not undone by a stale copy of `x`.
#[inline(never)]
fn run_below(t: &Thread, mut exit: Exit, boundary: usize) -> Result<Resumed> {
    loop {
        match exit {
            Exit::Failed => return Err(raised(t)),
            _ if let Some(resumed) = exit.as_resumed(t) => return Ok(resumed),
            _ => exit = guarded(t, || answer(t, exit, boundary)),
        }
    }
}

/// Does what the loop stopped for, and runs it again.
#[inline(always)]
fn answer(t: &Thread, exit: Exit, boundary: usize) -> Exit {
    let answered = match exit {
        Exit::Raise => unwind(t, raised(t), true),
        Exit::Reraise => unwind(t, raised(t), false),
        Exit::Safepoint if t.mutator.status.needs_attention() => {
            attend(t, boundary).or_else(|error| unwind(t, error, true))
        }
        _ => Ok(()),
    };
    match answered {
        // SAFETY: the entry frame has not been popped, and every exit saves `pc`.
        Ok(()) => dispatch(unsafe { Cursor::at_top(t) }),
        Err(error) => Exit::Failed.with(t, error.value()),
    }
}

fn raised(t: &Thread) -> Error {
    Error(t.stack.outcome.get().cast().expect("only exceptions are raised"))
}

#[cold]
#[inline(never)]
fn attend(t: &Thread, boundary: usize) -> Result<()> {
    let status = &t.mutator.status;
    let is_explicit = status.take(requests::FULL_COLLECTION);
    if is_explicit {
        t.collect(Depth::Full, Some(boundary));
    }
    t.attend(Some(boundary))?;
    if status.take(requests::FINALIZE)
        && (is_explicit || (t.finalizers_enabled.get() && has_depth_to_spare(t) && !t.defer_finalizers()))
    {
        run_finalizers(t);
    }
    Ok(())
}

/// Close to the recursion limit, finalizers would only fail. They wait for the next collection.
fn has_depth_to_spare(t: &Thread) -> bool {
    const WANTED: usize = 50;
    let limit = t.recursion_limit.get();
    t.stack.depth() + WANTED.min(limit / 2) < limit
}

/// Runs the `__del__` methods and weak reference callbacks that collections have queued. Each has limits of its own, and
/// once they have together taken the time of one, the rest are left for later.
pub fn run_finalizers(t: &Thread) {
    static IS_FINALIZING: PerThread<Value> = PerThread::new();
    if IS_FINALIZING.replace(t, Some(Value::TRUE)).is_some() {
        return;
    }
    let (allowance, started) = (&t.config.finalizer_allowance, Instant::now());
    let run_all = AssertUnwindSafe(|| {
        while let Some(due) = t.next_finalization() {
            finalize(t, due, allowance);
            if allowance.microseconds.is_some_and(|allowed| started.elapsed().as_micros() > allowed.into()) {
                return t.mutator.status.request(requests::FINALIZE);
            }
        }
    });
    let outcome = catch_unwind(run_all);
    IS_FINALIZING.replace(t, None);
    outcome.unwrap_or_else(|payload| resume_unwind(payload));
}

fn finalize(t: &Thread, due: Finalization, allowance: &Allowance) {
    let limited = |call: &dyn Fn() -> Result<Value>| t.limited(allowance, Nesting::Apart, call);
    let (callable, role, result) = match due {
        Finalization::Callback { callback, reference } => {
            (callback, "weakref callback", limited(&|| ops::call(t, callback, &[reference])))
        }
        Finalization::Delete(object) => {
            let Some(method) = object.class(t).lookup(t, name!(t, "__del__")) else { return };
            (method, "deallocator", limited(&|| ops::call_bound(t, method, object, Arguments::default())))
        }
    };
    if let Err(error) = result {
        t.limited(allowance, Nesting::Apart, || {
            let shown = Error::catch_refusal(|| Ok(ops::repr(t, callable)?.to_string())).unwrap_or_default();
            ops::report_unraisable(t, error, &format!("Exception ignored while calling {role} {shown}"), None);
        });
    }
}
