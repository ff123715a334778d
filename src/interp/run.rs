//! Entering the dispatch loop from Rust, and what happens between its runs: safepoints, finalizers and unwinding.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

use super::dispatch::{Exit, dispatch};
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
    super::binding::push_call(t, function, receiver, Arguments { values, names }, frame_flags::ENTRY)?;
    // SAFETY: just pushed.
    let (Resumed::Returned(value) | Resumed::Yielded(value)) = unsafe { run(t, None) }?;
    Ok(value)
}

/// Runs the top frame, after raising `thrown` in it, until it has been popped.
///
/// # Safety
/// The top frame is an `ENTRY`, whose `pc` is saved.
#[inline(always)]
pub(super) unsafe fn run(t: &Thread, thrown: Option<Error>) -> Result<Resumed> {
    // SAFETY: the caller's.
    with_registers_spilled(|boundary| unsafe { run_below(t, thrown, boundary) })
}

/// The native frames below `boundary` hold nothing at a safepoint of the loop. They are not scanned, so that
/// `del x; gc.collect()` is not undone by a stale copy of `x`.
#[inline(never)]
unsafe fn run_below(t: &Thread, thrown: Option<Error>, boundary: usize) -> Result<Resumed> {
    let raising = |error: Error| Exit::Raise.with(t, error.value());
    let mut exit = thrown.map_or(Exit::Safepoint, raising);
    loop {
        let attempt = AssertUnwindSafe(|| {
            loop {
                let outcome = t.stack.outcome.get();
                let error = || Error(outcome.cast().expect("only exceptions are raised"));
                match exit {
                    Exit::Yielded => return Ok(Resumed::Yielded(outcome)),
                    Exit::Returned => return Ok(Resumed::Returned(outcome)),
                    Exit::Raise => unwind(t, error(), true)?,
                    Exit::Reraise => unwind(t, error(), false)?,
                    Exit::Safepoint if t.mutator.status.needs_attention() => {
                        if let Err(error) = attend(t, boundary) {
                            unwind(t, error, true)?;
                        }
                    }
                    Exit::Safepoint | Exit::Continue => {}
                }
                // SAFETY: the entry frame has not been popped, and every exit saves `pc`.
                exit = unsafe { dispatch(t) };
            }
        });
        match catch_unwind(attempt) {
            Ok(outcome) => return outcome,
            Err(payload) if payload.is::<OutOfMemory>() => exit = raising(Error::out_of_memory()),
            Err(payload) => {
                abandon_frames(t);
                resume_unwind(payload)
            }
        }
    }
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
    let limited = |call: &dyn Fn() -> Result<Value>| t.limited(allowance, Nesting::Apart, call).0;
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
            let shown = ops::repr(t, callable).map(|shown| shown.to_string()).unwrap_or_default();
            ops::report_unraisable(t, error, &format!("Exception ignored while calling {role} {shown}"), None);
        });
    }
}
