//! The loop and the task that each thread is running, and the numbers that it names tasks by.

use super::call_library;
use crate::ops::native::prelude::*;

/// A thread reserves one more task number at a time for every so many that it has used. So numbers are consecutive for
/// one thread or for few tasks, and busy threads seldom write the counter that they share.
const USES_PER_RESERVED_NUMBER: usize = 64;

traced! {
    /// Only its own thread writes it.
    #[derive(Default)]
    pub struct Running {
        event_loop: Field<Option<Value>>,
        task: Field<Option<Value>>,
        numbers_used: Scalar<usize>,
        last_number: Scalar<usize>,
        last_reserved: Scalar<usize>,
    }

    struct Shared {
        /// The `Running` of every thread.
        threads: Gc<WeakList>,
        last_reserved: crate::sync::AtomicUsize,
    }
}

class! {
    static RUNNING = "_asyncio.Running" for Running;
    static SHARED = "_asyncio.Shared" for Shared;
}

fn shared(t: &Thread) -> Gc<Shared> {
    static ONLY: PerRuntime<Gc<Shared>> = PerRuntime::new();
    ONLY.get_or_init(t, || t.new(Shared { threads: WeakList::new(t), last_reserved: Default::default() }))
}

impl Running {
    #[inline]
    pub fn of(t: &Thread) -> Gc<Running> {
        static OWN: PerThread<Gc<Running>> = PerThread::new();
        OWN.get_or_init(t, || {
            let running = t.new(Running::default());
            shared(t).threads.push(running.into());
            running
        })
    }

    #[inline]
    fn expect_loop(&self, t: &Thread, event_loop: Value) -> Result<()> {
        if self.event_loop.get() != Some(event_loop) {
            raise!(RuntimeError, "{} is not the running loop", ops::repr(t, event_loop)?);
        }
        Ok(())
    }

    #[inline]
    pub fn enter_task(&self, t: &Thread, event_loop: Value, task: Value) -> Result<()> {
        self.expect_loop(t, event_loop)?;
        if let Some(other) = self.task.get() {
            let (task, other) = (ops::repr(t, task)?, ops::repr(t, other)?);
            raise!(RuntimeError, "Cannot enter into task {task} while another task {other} is being executed.");
        }
        self.task.set(Some(task));
        Ok(())
    }

    #[inline]
    pub fn leave_task(&self, t: &Thread, event_loop: Value, task: Value) -> Result<()> {
        self.expect_loop(t, event_loop)?;
        if self.task.get() != Some(task) {
            let (task, other) = (ops::repr(t, task)?, ops::repr(t, self.task.get().unwrap_or(Value::NONE))?);
            raise!(RuntimeError, "Invalid attempt to leave task {task} while task {other} is entered.");
        }
        self.task.set(None);
        Ok(())
    }

    /// Returns the task that was current.
    pub fn swap_task(&self, t: &Thread, event_loop: Value, task: Option<Value>) -> Result<Option<Value>> {
        self.expect_loop(t, event_loop)?;
        let before = self.task.get();
        self.task.set(task);
        Ok(before)
    }
}

pub fn next_task_number(t: &Thread) -> Value {
    let own = Running::of(t);
    if own.last_number.get() == own.last_reserved.get() {
        let count = 1 + own.numbers_used.get() / USES_PER_RESERVED_NUMBER;
        own.last_number.set(shared(t).last_reserved.fetch_add(count, crate::sync::Relaxed));
        own.last_reserved.set(own.last_number.get() + count);
        own.numbers_used.set(own.numbers_used.get() + count);
    }
    own.last_number.set(own.last_number.get() + 1);
    Value::small(own.last_number.get() as i64)
}

/// The loop that is given, or else the running one.
pub fn given_or_running(t: &Thread, given: Value) -> Result<Value> {
    let found = given.not_none().or_else(|| Running::of(t).event_loop.get());
    found.ok_or_else(|| error!(RuntimeError, "no running event loop"))
}

/// The running loop, or else the one that the policy has for this thread.
pub fn event_loop(t: &Thread) -> Result<Value> {
    if let Some(running) = Running::of(t).event_loop.get() {
        return Ok(running);
    }
    let policy = call_library(t, "asyncio.events", "_get_event_loop_policy", &[])?;
    ops::call_method(t, policy, name!(t, "get_event_loop"), &[])
}

fn current_task(t: &Thread, event_loop: Value) -> Option<Value> {
    let runs_it = |thread: &Gc<Running>| thread.event_loop.get() == Some(event_loop);
    let elsewhere = || shared(t).threads.to_values(t).iter().filter_map(|thread| thread.cast()).find(runs_it);
    Some(Running::of(t)).filter(runs_it).or_else(elsewhere)?.task.get()
}

functions! { pub FUNCTIONS:
    /// Return the event loop that this thread is running, or None.
    fn _get_running_loop(t) -> Option<Value> { Running::of(t).event_loop.get() }

    /// Record the event loop that this thread is running, or None.
    fn _set_running_loop(t, r#loop: Value, /) -> () { Running::of(t).event_loop.set(r#loop.not_none()) }

    /// Return the event loop that this thread is running. Raise RuntimeError if there is none.
    fn get_running_loop(t) -> Result<Value> { given_or_running(t, Value::NONE) }

    /// Return the event loop that this thread is running, or else the one that was set for it.
    fn get_event_loop(t) -> Result<Value> { event_loop(t) }

    /// Return the task that the loop is running, or None.
    fn current_task(t, r#loop: Value = Value::NONE) -> Result<Option<Value>> {
        Ok(current_task(t, given_or_running(t, r#loop)?))
    }

    /// Make a task the current one of the running loop, which must have none.
    fn _enter_task(t, r#loop: Value, task: Value) -> Result<()> { Running::of(t).enter_task(t, r#loop, task) }

    /// Undo _enter_task().
    fn _leave_task(t, r#loop: Value, task: Value) -> Result<()> { Running::of(t).leave_task(t, r#loop, task) }

    /// Make a task, or None, the current one of the running loop, and return the one that was.
    fn _swap_current_task(t, r#loop: Value, task: Value) -> Result<Option<Value>> {
        Running::of(t).swap_task(t, r#loop, task.not_none())
    }
}
