//! Running a task's coroutine up to its next `await`, and arranging for the step after that.

use super::future::{Future, loop_of};
use super::running::Running;
use super::task::{TASK, Task};
use super::{call_with_context, cancelled_error_class, event_loop, invalid_state};
use crate::object::exceptions::{KeyboardInterrupt, SystemExit};
use crate::ops::native::prelude::*;

methods! { STEP:
    fn task_step(t, this: Task, error: Option<Gc<Exception>> = None, /) -> Result<()> { this.step(t, error.map(Error)) }
}

methods! { WAKEUP:
    fn task_wakeup(t, this: Task, future: Value, /) -> Result<()> { this.wake(t, future) }
}

methods! { EAGER_STEP:
    fn task_eager_step(t, this: Task) -> Result<()> { this.advance(t, None) }
}

fn resume(t: &Thread, coroutine: Value, thrown: Option<Error>) -> Result<Resumed> {
    if let Some(generator) = coroutine.exact::<Generator>().filter(|it| it.flavour != Flavour::AsyncGenerator) {
        return (t.hooks.resume)(t, generator, thrown.map_or(Ok(Value::NONE), Err));
    }
    let yielded = match thrown {
        Some(error) => ops::call_method(t, coroutine, name!(t, "throw"), &[error.value()]),
        None => ops::call_method(t, coroutine, name!(t, "send"), &[Value::NONE]),
    };
    yielded.map(Resumed::Yielded).or_else(|error| error.into_returned(t).map(Resumed::Returned))
}

fn is_cancellation(t: &Thread, error: Error) -> Result<bool> {
    Ok(error.value().is_a(t, cancelled_error_class(t)?))
}

/// The ways in which what a coroutine yields can be wrong.
#[derive(Clone, Copy)]
enum Misuse {
    AwaitsItself,
    OtherLoop,
    NotAwaited,
    NoFuture,
}

impl Task {
    fn bound(self, t: &Thread, method: &'static [Member]) -> Value {
        t.new(Builtin { member: &method[0], receiver: Some(self.value()), owner: TASK.get(t).into() }).into()
    }

    /// As `bound`, made once. Racing makers may each use their own.
    #[inline]
    fn callback(self, t: &Thread, kept: &Field<Option<Value>>, method: &'static [Member]) -> Value {
        kept.get().unwrap_or_else(|| {
            let made = self.bound(t, method);
            kept.set(Some(made));
            made
        })
    }

    fn context(self) -> Result<Value> {
        self.context.get().ok_or_else(uninitialized)
    }

    /// Has its loop run a step soon, which throws `thrown` into the coroutine.
    pub fn schedule(self, t: &Thread, thrown: Option<Error>) -> Result<()> {
        let step = self.callback(t, &self.step, STEP);
        event_loop::call_soon(t, self.future.event_loop()?, step, thrown.map(Error::value), self.context()?)
    }

    /// Runs the first step now, inside the step of whichever task is making this one.
    pub fn start_eagerly(self, t: &Thread, event_loop: Value) -> Result<()> {
        let running = Running::of(t);
        let outer = running.swap_task(t, event_loop, Some(self.value()))?;
        let run = || ops::call_method(t, self.context()?, name!(t, "run"), &[self.bound(t, EAGER_STEP)]);
        let stepped = Error::catch_refusal(run);
        running.swap_task(t, event_loop, outer)?;
        if self.future.is_done() {
            self.coroutine.set(None);
        }
        stepped.map(drop)
    }

    fn wake(self, t: &Thread, awaited: Value) -> Result<()> {
        if let Some(future) = awaited.cast::<Future>() {
            future.discard_waiter(t, self.future)?;
        }
        // The coroutine fetches a result itself, as it resumes.
        let outcome = match awaited.exact::<Future>() {
            Some(future) => future.retrieve(t),
            None => ops::call_method(t, awaited, name!(t, "result"), &[]),
        };
        self.step(t, outcome.err())
    }

    fn step(self, t: &Thread, thrown: Option<Error>) -> Result<()> {
        let (running, event_loop) = (Running::of(t), self.future.event_loop()?);
        running.enter_task(t, event_loop, self.value())?;
        let stepped = Error::catch_refusal(|| self.advance(t, thrown));
        running.leave_task(t, event_loop, self.value()).and(stepped)
    }

    fn advance(self, t: &Thread, mut thrown: Option<Error>) -> Result<()> {
        let future = self.future;
        if future.is_done() {
            let (task, thrown) = (ops::repr(t, self.value())?, ops::repr(t, thrown.map_or(Value::NONE, Error::value))?);
            return Err(invalid_state(t, &format!("__step(): already done: {task} {thrown}")));
        } else if self.must_cancel.get() {
            if !thrown.map_or(Ok(false), |error| is_cancellation(t, error))? {
                thrown = Some(Error(future.cancelled_error(t)?));
            }
            self.must_cancel.set(false);
        }
        self.awaited.set(None);
        match resume(t, self.coroutine.get().ok_or_else(uninitialized)?, thrown) {
            Ok(Resumed::Yielded(Value::NONE)) => self.schedule(t, None),
            Ok(Resumed::Yielded(awaited)) => self.wait_for(t, awaited),
            Ok(Resumed::Returned(_)) if self.must_cancel.get() => {
                self.must_cancel.set(false);
                future.cancel(t, future.cancel_message.get(), None).map(drop)
            }
            Ok(Resumed::Returned(result)) => future.set_result(t, result),
            Err(error) if is_cancellation(t, error)? => future.cancel(t, None, Some(error.value())).map(drop),
            Err(error) => {
                future.set_exception(t, error.value())?;
                if error.is(&KeyboardInterrupt) || error.is(&SystemExit) { Err(error) } else { Ok(()) }
            }
        }
    }

    /// Has the future that the coroutine yielded wake this task.
    fn wait_for(self, t: &Thread, awaited: Value) -> Result<()> {
        if let Some(misuse) = self.find_misuse(t, awaited)? {
            return self.schedule(t, Some(self.describe(t, misuse, awaited)?));
        }
        let (wakeup, context) = (self.callback(t, &self.wakeup, WAKEUP), self.context()?);
        if let Some(future) = awaited.cast::<Future>() {
            future.add_waiter(t, self.future)?;
        }
        if let Some(future) = awaited.exact::<Future>() {
            future.is_blocking.set(false);
            future.add_callback(t, wakeup, context)?;
        } else {
            ops::set_attr(t, awaited, name!(t, "_asyncio_future_blocking"), Value::FALSE)?;
            call_with_context(t, awaited, name!(t, "add_done_callback"), &[wakeup, context])?;
        }
        self.awaited.set(Some(awaited));
        if self.must_cancel.get() && self.cancel_awaited(t, self.future.cancel_message.get().unwrap_or(Value::NONE))? {
            self.must_cancel.set(false);
        }
        Ok(())
    }

    #[inline]
    fn find_misuse(self, t: &Thread, awaited: Value) -> Result<Option<Misuse>> {
        let is_blocking = match awaited.exact::<Future>() {
            Some(future) => Some(Value::bool(future.is_blocking.get())),
            None => ops::get_optional_attr(t, awaited, name!(t, "_asyncio_future_blocking"))?.and_then(Value::not_none),
        };
        Ok(match is_blocking {
            _ if awaited == self.value() => Some(Misuse::AwaitsItself),
            None => Some(Misuse::NoFuture),
            Some(_) if !self.future.belongs_to(loop_of(t, awaited)?) => Some(Misuse::OtherLoop),
            Some(is_blocking) => (!ops::is_true(t, is_blocking)?).then_some(Misuse::NotAwaited),
        })
    }

    #[cold]
    fn describe(self, t: &Thread, misuse: Misuse, yielded: Value) -> Result<Error> {
        const ADVICE: &str = "yield was used instead of yield from";
        let (task, shown) = (|| ops::repr(t, self.value()), ops::repr(t, yielded)?);
        Ok(match misuse {
            Misuse::AwaitsItself => error!(RuntimeError, "Task cannot await on itself: {shown}"),
            Misuse::OtherLoop => {
                error!(RuntimeError, "Task {} got Future {shown} attached to a different loop", task()?)
            }
            Misuse::NotAwaited => error!(RuntimeError, "{ADVICE} in task {} with {shown}", task()?),
            Misuse::NoFuture if yielded.as_plain_generator().is_some() => {
                error!(RuntimeError, "{ADVICE} for generator in task {} with {shown}", task()?)
            }
            Misuse::NoFuture => error!(RuntimeError, "Task got bad yield: {shown}"),
        })
    }
}

#[cold]
fn uninitialized() -> Error {
    error!(RuntimeError, "uninitialized Task object")
}
