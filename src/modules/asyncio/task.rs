//! `asyncio.Task`: a future whose outcome is that of a coroutine. `step` runs it.

use std::ops::Deref;

use super::future::{FUTURE, Future};
use super::registry::{self, Roster};
use super::{assigned, call_library, running};
use crate::modules::contextvars;
use crate::ops::native::prelude::*;

traced! {
    #[derive(Default)]
    pub struct Work {
        pub coroutine: Field<Option<Value>>,
        pub context: Field<Option<Value>>,
        /// A string, or the number in `Task-1`.
        name: Field<Option<Value>>,
        /// The future that it waits for. With none, a step is scheduled or running.
        pub awaited: Field<Option<Value>>,
        /// The callbacks that it gives to its loop and to futures, each made once.
        pub step: Field<Option<Value>>,
        pub wakeup: Field<Option<Value>>,
        /// Where it is listed, which this keeps alive.
        pub roster: Field<Option<Gc<Roster>>>,
        cancel_requests: Scalar<usize>,
        /// Its next step throws a `CancelledError`.
        pub must_cancel: Scalar<bool>,
        pub logs_if_pending: Scalar<bool>,
    }
}

class! {
    /// A coroutine wrapped in a Future.
    pub static TASK = "_asyncio.Task", like Future, bases [FUTURE], members [METHODS, ATTRIBUTES],
        flags [BASE, WEAK, DICT];
    static WORK = "_asyncio.Work" for Work;
}

/// A future that has `Work`.
#[derive(Clone, Copy)]
pub struct Task {
    pub future: Gc<Future>,
    work: Gc<Work>,
}

impl Deref for Task {
    type Target = Work;

    #[inline(always)]
    fn deref(&self) -> &Work {
        &self.work
    }
}

impl FromValue for Task {
    #[inline(always)]
    fn from_value(_: &Thread, value: Value) -> Result<Option<Task>> {
        Ok(Task::of(value))
    }

    fn expected() -> &'static str {
        TASK.name
    }
}

fn is_coroutine(t: &Thread, value: Value) -> Result<bool> {
    Ok(value.exact::<Generator>().is_some_and(|generator| generator.flavour == Flavour::Coroutine)
        || ops::is_true(t, call_library(t, "asyncio.coroutines", "iscoroutine", &[value])?)?)
}

impl Task {
    #[inline(always)]
    pub fn of(value: Value) -> Option<Task> {
        let future = value.cast::<Future>()?;
        Some(Task { future, work: future.work? })
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.future.into()
    }

    fn prepare(self, t: &Thread, coroutine: Value, name: Value, context: Value) -> Result<()> {
        self.logs_if_pending.set(false);
        if !is_coroutine(t, coroutine)? {
            raise!(TypeError, "a coroutine was expected, got {}", ops::repr(t, coroutine)?);
        }
        let name = if name.is_none() { running::next_task_number(t) } else { ops::str(t, name)?.into() };
        self.name.set(Some(name));
        self.coroutine.set(Some(coroutine));
        self.context.set(Some(context.not_none().unwrap_or_else(|| contextvars::copy_current(t))));
        self.awaited.set(None);
        self.cancel_requests.set(0);
        self.must_cancel.set(false);
        self.logs_if_pending.set(true);
        t.finalize_when_dead(self.value());
        Ok(())
    }

    fn start(self, t: &Thread, event_loop: Value, is_eager: bool) -> Result<()> {
        if is_eager && ops::is_true(t, ops::call_method(t, event_loop, name!(t, "is_running"), &[])?)? {
            registry::enrol(t, self, event_loop);
            return self.start_eagerly(t, event_loop);
        }
        self.schedule(t, None).map(|()| registry::enrol(t, self, event_loop))
    }

    fn cancel(self, t: &Thread, message: Value) -> Result<bool> {
        self.future.is_unretrieved.set(false);
        if self.future.is_done() {
            return Ok(false);
        }
        let locked = self.future.lock(t);
        self.cancel_requests.set(self.cancel_requests.get() + 1);
        drop(locked);
        // The awaited future stays, since it may be a task that ignores this and has to be cancelled again.
        if !self.cancel_awaited(t, message)? {
            self.future.cancel_message.set(Some(message));
            self.must_cancel.set(true);
        }
        Ok(true)
    }

    /// Tells whether there is an awaited future, and it took the request.
    pub fn cancel_awaited(self, t: &Thread, message: Value) -> Result<bool> {
        let Some(awaited) = self.awaited.get() else { return Ok(false) };
        ops::is_true(t, ops::call_method(t, awaited, name!(t, "cancel"), &[message])?)
    }

    fn uncancel(self, t: &Thread) -> usize {
        let _locked = self.future.lock(t);
        let before = self.cancel_requests.get();
        self.cancel_requests.set(before.saturating_sub(1));
        if before == 1 {
            self.must_cancel.set(false);
        }
        self.cancel_requests.get()
    }

    fn name(self, t: &Thread) -> Option<Value> {
        let name = self.name.get()?;
        if let Some(number) = name.as_small() {
            self.name.replace(Some(name), Some(Str::new(t, &format!("Task-{number}")).into()));
        }
        self.name.get()
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Future>> {
        t.new_as(class, Future::of_task(t.new(Work::default())))
    }

    fn __init__(
        t, this: Task, coro: Value, *, r#loop: Option<Value> = None, name: Value = Value::NONE,
        context: Value = Value::NONE, eager_start: bool = false
    ) -> Result<()> {
        let event_loop = this.future.initialize(t, r#loop)?;
        this.prepare(t, coro, name, context)?;
        this.start(t, event_loop, eager_start)
    }

    fn __del__(t, this: Task) -> Result<()> {
        if this.future.is_abandoned() {
            this.future.complain(t, "Task was destroyed but it is pending!", &[("task", this.value())])?;
        }
        this.future.report_unretrieved(t)
    }

    fn __repr__(t, this: Task) -> Result<Value> {
        this.future.event_loop().and_then(|_| call_library(t, "asyncio.base_tasks", "_task_repr", &[this.value()]))
    }

    fn set_result(t, this: Task, result: Value, /) -> Result<()> {
        raise!(RuntimeError, "Task does not support set_result operation")
    }

    fn set_exception(t, this: Task, exception: Value, /) -> Result<()> {
        raise!(RuntimeError, "Task does not support set_exception operation")
    }

    /// Have a CancelledError thrown into the coroutine, which may catch it. Return False if the task is already done.
    fn cancel(t, this: Task, msg: Value = Value::NONE) -> Result<bool> { this.cancel(t, msg) }

    /// Return how many calls of cancel() have not been undone by uncancel().
    fn cancelling(t, this: Task) -> usize { this.cancel_requests.get() }

    /// Withdraw one request to cancel, and return how many are left.
    fn uncancel(t, this: Task) -> usize { this.uncancel(t) }

    /// Return the frame where the coroutine waits, or the frames of the traceback that ended it, as a list.
    fn get_stack(t, this: Task, *, limit: Value = Value::NONE) -> Result<Value> {
        call_library(t, "asyncio.base_tasks", "_task_get_stack", &[this.value(), limit])
    }

    /// Print the frames of get_stack() as a traceback.
    fn print_stack(t, this: Task, *, limit: Value = Value::NONE, file: Value = Value::NONE) -> Result<Value> {
        call_library(t, "asyncio.base_tasks", "_task_print_stack", &[this.value(), limit, file])
    }

    fn get_coro(t, this: Task) -> Option<Value> { this.coroutine.get() }
    fn get_context(t, this: Task) -> Option<Value> { this.context.get() }
    fn get_name(t, this: Task) -> Option<Value> { this.name(t) }

    fn set_name(t, this: Task, value: Value, /) -> Result<()> {
        ops::str(t, value).map(|name| this.name.set(Some(name.into())))
    }
}

methods! { ATTRIBUTES:
    get fn _coro(t, this: Task) -> Option<Value> { this.coroutine.get() }
    get fn _fut_waiter(t, this: Task) -> Option<Value> { this.awaited.get() }
    get fn _must_cancel(t, this: Task) -> bool { this.must_cancel.get() }
    get fn _log_destroy_pending(t, this: Task) -> bool { this.logs_if_pending.get() }

    set fn _log_destroy_pending(t, this: Task, value: Option<Value> = None) -> Result<()> {
        ops::is_true(t, assigned(value)?).map(|logs| this.logs_if_pending.set(logs))
    }
}
