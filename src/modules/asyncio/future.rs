//! `asyncio.Future`, and the iterator that awaits one.

use super::task::Work;
use super::{assigned, call_library, callbacks, cancelled_error_class, event_loop, invalid_state, running};
use crate::builtins::{generator, generic_alias};
use crate::modules::contextvars;
use crate::object::exceptions::StopIteration;
use crate::ops::native::prelude::*;

const UNINITIALIZED: &str = "Future object is not initialized.";

const PENDING: usize = 0;
const CANCELLED: usize = 1;
const RETURNED: usize = 2;
const RAISED: usize = 3;

traced! {
    /// The body of a future and of a task.
    #[derive(Default)]
    pub struct Future {
        /// `None` until `__init__` has run.
        event_loop: Field<Option<Value>>,
        /// Written under the lock, after `outcome`, so that a reader needs no lock.
        state: Scalar<usize>,
        /// The result or the exception. For a cancelled task, the `CancelledError` that ended it, until that is raised.
        outcome: Field<Option<Value>>,
        /// What the exception had when it was set, so that raising it many times does not lengthen it.
        traceback: Field<Option<Gc<Traceback>>>,
        callbacks: callbacks::Link,
        /// One future, or a set of them.
        awaited_by: Field<Option<Value>>,
        source_traceback: Field<Option<Value>>,
        pub cancel_message: Field<Option<Value>>,
        /// An `await` has yielded it, and no task has yet taken it.
        pub is_blocking: Scalar<bool>,
        /// It has an exception that nobody has looked at.
        pub is_unretrieved: Scalar<bool>,
        /// What a task has besides.
        pub work: Option<Gc<Work>>,
    }

    struct Awaiter {
        /// `None` once it is closed.
        future: Field<Option<Gc<Future>>>,
    }
}

class! {
    /// The result of an operation that may not have finished. Its callbacks are run by its event loop.
    pub static FUTURE = "_asyncio.Future" for Future, members [METHODS, ATTRIBUTES], flags [BASE, WEAK, DICT],
        finalizes_if has_complaint;
    static AWAITER = "_asyncio.FutureIter" for Awaiter, members [AWAITER_METHODS], resume resume_awaiter;
}

fn has_complaint(future: Value) -> bool {
    future.cast::<Future>().is_some_and(|future| future.is_unretrieved.get() || future.is_abandoned())
}

impl Future {
    pub fn of_task(work: Gc<Work>) -> Future {
        Future { work: Some(work), ..Future::default() }
    }

    #[inline]
    pub fn event_loop(&self) -> Result<Value> {
        self.event_loop.get().ok_or_else(|| error!(RuntimeError, "{UNINITIALIZED}"))
    }

    #[inline]
    pub fn belongs_to(&self, event_loop: Value) -> bool {
        self.event_loop.get() == Some(event_loop)
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.state.get() != PENDING
    }

    /// Whether it is a task whose death now would be worth a message.
    pub fn is_abandoned(&self) -> bool {
        !self.is_done() && self.work.is_some_and(|work| work.logs_if_pending.get())
    }

    fn outcome_if(&self, state: usize) -> Option<Value> {
        if self.state.get() == state { self.outcome.get() } else { None }
    }

    fn shown_outcome(&self, state: usize) -> Result<Option<Value>> {
        self.event_loop().map(|_| self.outcome_if(state))
    }

    /// The error that stands for its cancellation.
    pub fn cancelled_error(&self, t: &Thread) -> Result<Gc<Exception>> {
        let kept = if self.state.get() == CANCELLED { self.outcome.swap(None) } else { None };
        let message = self.cancel_message.get().and_then(Value::not_none);
        Gc::require(t, kept.map_or_else(|| ops::call(t, cancelled_error_class(t)?.into(), message.as_slice()), Ok)?)
    }

    /// Its result, or an error that is not yet chained to the one being handled.
    #[inline]
    pub fn retrieve(&self, t: &Thread) -> Result<Value> {
        self.outcome_if(RETURNED).ok_or_else(|| match self.exception(t, "Result is not set.") {
            Ok(Some(exception)) => {
                exception.traceback.set(self.traceback.get());
                Error(exception)
            }
            // Another thread has finished it, or initialized it anew, since its state was read.
            Ok(None) => invalid_state(t, "Result is not set."),
            Err(error) => error,
        })
    }

    #[inline]
    fn result(&self, t: &Thread) -> Result<Value> {
        self.retrieve(t).map_err(|error| Error::raise(t, error.0))
    }

    fn exception(&self, t: &Thread, if_pending: &str) -> Result<Option<Gc<Exception>>> {
        match self.state.get() {
            PENDING => Err(invalid_state(t, if self.event_loop.get().is_some() { if_pending } else { UNINITIALIZED })),
            CANCELLED => Err(Error(self.cancelled_error(t)?)),
            _ => {
                self.is_unretrieved.set(false);
                Ok(self.outcome_if(RAISED).and_then(Value::cast))
            }
        }
    }

    /// Passes a message and some objects to the exception handler of its loop.
    pub fn complain(&self, t: &Thread, message: &str, subjects: &[(&str, Value)]) -> Result<()> {
        let context = Dict::new(t);
        context.set_str(t, "message", Str::new(t, message).into())?;
        let origin = self.source_traceback.get().map(|stack| ("source_traceback", stack));
        subjects.iter().chain(&origin).try_for_each(|&(key, value)| context.set_str(t, key, value))?;
        ops::call_method(t, self.event_loop()?, name!(t, "call_exception_handler"), &[context.into()]).map(drop)
    }
}

impl Gc<Future> {
    /// `Future.__init__`. Returns the loop.
    pub fn initialize(self, t: &Thread, event_loop: Option<Value>) -> Result<Value> {
        let event_loop = event_loop.and_then(Value::not_none).map_or_else(|| running::event_loop(t), Ok)?;
        if self.event_loop.get().is_some() {
            self.reset(t);
        }
        self.event_loop.set(Some(event_loop));
        if event_loop::is_debugging(t, event_loop)? {
            self.source_traceback.set(Some(call_library(t, "traceback", "extract_stack", &[])?));
        }
        Ok(event_loop)
    }

    #[cold]
    fn reset(self, t: &Thread) {
        let _locked = self.lock(t);
        self.state.set(PENDING);
        self.callbacks.set(None);
        self.traceback.set(None);
        for field in [&self.outcome, &self.awaited_by, &self.source_traceback, &self.cancel_message] {
            field.set(None);
        }
        self.is_blocking.set(false);
        self.is_unretrieved.set(false);
    }

    /// Runs `record` under the lock, enters `state` and schedules the callbacks. False if it was already done.
    #[inline]
    fn settle(self, t: &Thread, state: usize, outcome: Option<Value>, record: impl FnOnce()) -> Result<bool> {
        let event_loop = self.event_loop()?;
        let locked = self.lock(t);
        if self.is_done() {
            return Ok(false);
        }
        record();
        self.outcome.set(outcome);
        self.state.set(state);
        let waiting = self.callbacks.get();
        self.callbacks.set(None);
        drop(locked);
        let this = Some(self.into());
        callbacks::for_each(t, waiting, |it| event_loop::call_soon(t, event_loop, it.function, this, it.context))?;
        Ok(true)
    }

    pub fn set_result(self, t: &Thread, result: Value) -> Result<()> {
        expect_pending(t, self.settle(t, RETURNED, Some(result), || ())?)
    }

    pub fn set_exception(self, t: &Thread, given: Value) -> Result<()> {
        self.event_loop()?;
        expect_pending(t, !self.is_done())?;
        let exception = storable_exception(t, given)?;
        t.finalize_when_dead(self.into());
        let record = || {
            self.traceback.set(exception.traceback.get());
            self.is_unretrieved.set(true);
        };
        expect_pending(t, self.settle(t, RAISED, Some(exception.into()), record)?)
    }

    /// `cause` is the `CancelledError` that ended a task.
    pub fn cancel(self, t: &Thread, message: Option<Value>, cause: Option<Value>) -> Result<bool> {
        self.is_unretrieved.set(false);
        self.settle(t, CANCELLED, cause, || self.cancel_message.set(message))
    }

    pub fn add_callback(self, t: &Thread, function: Value, context: Value) -> Result<()> {
        let event_loop = self.event_loop.get().ok_or_else(|| error!(RuntimeError, "uninitialized Future object"))?;
        let locked = self.lock(t);
        if !self.is_done() {
            callbacks::push(t, &self.callbacks, function, context);
            return Ok(());
        }
        drop(locked);
        event_loop::call_soon(t, event_loop, function, Some(self.into()), context)
    }

    fn remove_callback(self, t: &Thread, function: Value) -> Result<usize> {
        self.event_loop()?;
        let count = callbacks::mark_equal(t, &self.callbacks, function);
        let _locked = self.lock(t);
        callbacks::unlink_marked(&self.callbacks);
        count
    }

    fn list_callbacks(self, t: &Thread) -> Result<Option<Gc<List>>> {
        self.event_loop()?;
        let mut pairs = Values::new(t);
        callbacks::for_each(t, self.callbacks.get(), |callback| {
            (callback.function, callback.context).into_value(t).map(|pair| pairs.push(pair))
        })?;
        Ok((!pairs.is_empty()).then(|| pairs.into_list()))
    }

    pub fn add_waiter(self, t: &Thread, waiter: Gc<Future>) -> Result<()> {
        let locked = self.lock(t);
        let Some(known) = self.awaited_by.get() else {
            self.awaited_by.set(Some(waiter.into()));
            return Ok(());
        };
        let all = known.exact::<Set>().unwrap_or_else(|| Set::new(t));
        self.awaited_by.set(Some(all.into()));
        drop(locked);
        if known != all.into() {
            all.add(t, known)?;
        }
        all.add(t, waiter.into()).map(drop)
    }

    pub fn discard_waiter(self, t: &Thread, waiter: Gc<Future>) -> Result<()> {
        let locked = self.lock(t);
        let known = self.awaited_by.get();
        if known == Some(waiter.into()) {
            self.awaited_by.set(None);
        }
        drop(locked);
        let Some(all) = known.and_then(Value::exact::<Set>) else { return Ok(()) };
        all.discard_hashed(t, Hashed::new(t, waiter.into())?).map(drop)
    }

    fn waiters(self, t: &Thread) -> Result<Option<Gc<Set>>> {
        let Some(known) = self.awaited_by.get() else { return Ok(None) };
        let copy = Set::new_frozen(t);
        known.exact::<Set>().map_or_else(|| copy.add(t, known).map(drop), |all| copy.update(t, all))?;
        Ok(Some(copy))
    }

    pub fn report_unretrieved(self, t: &Thread) -> Result<()> {
        let Some(exception) = self.outcome_if(RAISED).filter(|_| self.is_unretrieved.get()) else { return Ok(()) };
        self.is_unretrieved.set(false);
        let message = format!("{} exception was never retrieved", self.class().name());
        self.complain(t, &message, &[("exception", exception), ("future", self.into())])
    }

    fn awaiter(self, t: &Thread) -> Result<Gc<Awaiter>> {
        self.event_loop().map(|_| t.new(Awaiter { future: Field::new(Some(self)) }))
    }
}

fn expect_pending(t: &Thread, was_pending: bool) -> Result<()> {
    if was_pending { Ok(()) } else { Err(invalid_state(t, "invalid state")) }
}

/// The exception that a future keeps when it is given an exception or a class of them.
fn storable_exception(t: &Thread, given: Value) -> Result<Gc<Exception>> {
    let is_class = given.cast::<Type>().is_some_and(|class| class.has_layout::<Exception>());
    let made = if is_class { ops::call(t, given, &[])? } else { given };
    let error = Error(made.cast().ok_or_else(|| error!(TypeError, "invalid exception object"))?);
    if !error.is(&StopIteration) {
        return Ok(error.0);
    }
    let reason = "StopIteration interacts badly with generators and cannot be raised into a Future";
    Ok(error!(RuntimeError, "{reason}").caused_by(error).0)
}

fn resume_awaiter(t: &Thread, awaiter: Value, _sent: Value) -> Result<Resumed> {
    match Gc::<Awaiter>::require(t, awaiter)?.future.get() {
        None => Ok(Resumed::Returned(Value::NONE)),
        Some(future) if future.is_done() => future.result(t).map(Resumed::Returned),
        Some(future) if future.is_blocking.get() => raise!(RuntimeError, "await wasn't used with future"),
        Some(future) => {
            future.is_blocking.set(true);
            Ok(Resumed::Yielded(future.into()))
        }
    }
}

fn send(t: &Thread, awaiter: Value) -> Result<Value> {
    match resume_awaiter(t, awaiter, Value::NONE)? {
        Resumed::Yielded(future) => Ok(future),
        Resumed::Returned(result) => Err(Error::stop_iteration(t, result)),
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Future>> { t.new_as(class, Future::default()) }

    fn __init__(t, this: Gc<Future>, *, r#loop: Option<Value> = None) -> Result<()> {
        this.initialize(t, r#loop).map(drop)
    }

    fn __del__(t, this: Gc<Future>) -> Result<()> { this.report_unretrieved(t) }
    fn __await__(t, this: Gc<Future>) -> Result<Gc<Awaiter>> { this.awaiter(t) }
    fn __iter__(t, this: Gc<Future>) -> Result<Gc<Awaiter>> { this.awaiter(t) }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }

    fn __repr__(t, this: Gc<Future>) -> Result<Value> {
        this.event_loop().and_then(|_| call_library(t, "asyncio.base_futures", "_future_repr", &[this.into()]))
    }

    /// Return the result, or raise the exception.
    ///
    /// Raise CancelledError if it was cancelled, and InvalidStateError if it is not done.
    fn result(t, this: Gc<Future>) -> Result<Value> { this.result(t) }

    /// Return the exception, or None if it has a result. Raise as result() does if it is cancelled or not done.
    fn exception(t, this: Gc<Future>) -> Result<Option<Gc<Exception>>> {
        this.exception(t, "Exception is not set.").map_err(|error| Error::raise(t, error.0))
    }

    /// Finish with a result. Raise InvalidStateError if it is already done.
    fn set_result(t, this: Gc<Future>, result: Value, /) -> Result<()> { this.set_result(t, result) }

    /// Finish with an exception. Raise InvalidStateError if it is already done.
    fn set_exception(t, this: Gc<Future>, exception: Value, /) -> Result<()> { this.set_exception(t, exception) }

    /// Have the loop call fn with this future, once it is done.
    fn add_done_callback(t, this: Gc<Future>, r#fn: Value, /, *, context: Value = Value::NONE) -> Result<()> {
        this.add_callback(t, r#fn, context.not_none().unwrap_or_else(|| contextvars::copy_current(t)))
    }

    /// Forget every callback that equals fn, and return how many there were.
    fn remove_done_callback(t, this: Gc<Future>, r#fn: Value, /) -> Result<usize> { this.remove_callback(t, r#fn) }

    /// Cancel it and schedule its callbacks. Return False if it was already done.
    fn cancel(t, this: Gc<Future>, msg: Value = Value::NONE) -> Result<bool> { this.cancel(t, Some(msg), None) }

    /// Return whether it was cancelled.
    fn cancelled(t, this: Gc<Future>) -> bool { this.state.get() == CANCELLED }

    /// Return whether it has a result, has an exception or was cancelled.
    fn done(t, this: Gc<Future>) -> bool { this.is_done() }

    /// Return the event loop that it belongs to.
    fn get_loop(t, this: Gc<Future>) -> Result<Value> { this.event_loop() }

    fn _make_cancelled_error(t, this: Gc<Future>) -> Result<Gc<Exception>> { this.cancelled_error(t) }
}

methods! { ATTRIBUTES:
    get fn _loop(t, this: Gc<Future>) -> Option<Value> { this.event_loop.get() }
    get fn _callbacks(t, this: Gc<Future>) -> Result<Option<Gc<List>>> { this.list_callbacks(t) }
    get fn _result(t, this: Gc<Future>) -> Result<Option<Value>> { this.shown_outcome(RETURNED) }
    get fn _exception(t, this: Gc<Future>) -> Result<Option<Value>> { this.shown_outcome(RAISED) }
    get fn _source_traceback(t, this: Gc<Future>) -> Option<Value> { this.source_traceback.get() }
    get fn _asyncio_awaited_by(t, this: Gc<Future>) -> Result<Option<Gc<Set>>> { this.waiters(t) }
    get fn _asyncio_future_blocking(t, this: Gc<Future>) -> bool { this.is_blocking.get() }
    get fn _log_traceback(t, this: Gc<Future>) -> Result<bool> { this.event_loop().map(|_| this.is_unretrieved.get()) }
    get fn _cancel_message(t, this: Gc<Future>) -> Option<Value> { this.cancel_message.get() }

    get fn _state(t, this: Gc<Future>) -> Result<Name> {
        this.event_loop().map(|_| match this.state.get() {
            PENDING => name!(t, "PENDING"),
            CANCELLED => name!(t, "CANCELLED"),
            _ => name!(t, "FINISHED"),
        })
    }

    set fn _asyncio_future_blocking(t, this: Gc<Future>, value: Option<Value> = None) -> Result<()> {
        this.event_loop()?;
        ops::is_true(t, assigned(value)?).map(|is_blocking| this.is_blocking.set(is_blocking))
    }

    set fn _log_traceback(t, this: Gc<Future>, value: Option<Value> = None) -> Result<()> {
        if ops::is_true(t, assigned(value)?)? {
            raise!(ValueError, "_log_traceback can only be set to False");
        }
        this.is_unretrieved.set(false);
        Ok(())
    }

    set fn _cancel_message(t, this: Gc<Future>, value: Option<Value> = None) -> Result<()> {
        assigned(value).map(|message| this.cancel_message.set(Some(message)))
    }
}

methods! { AWAITER_METHODS:
    fn __iter__(t, this: Value) -> Value { this }
    fn __next__(t, this: Value) -> Result<Value> { send(t, this) }
    fn send(t, this: Value, value: Value, /) -> Result<Value> { send(t, this) }
    fn close(t, this: Gc<Awaiter>) -> () { this.future.set(None) }

    fn throw(t, this: Gc<Awaiter>, *exception) -> Result<()> {
        let error = generator::thrown(t, exception)?;
        this.future.set(None);
        Err(error)
    }
}

functions! { pub FUNCTIONS:
    /// Record that `waiter` awaits `fut`, if both are futures of this module.
    fn future_add_to_awaited_by(t, fut: Value, waiter: Value, /) -> Result<()> {
        fut.cast::<Future>().zip(waiter.cast()).map_or(Ok(()), |(future, waiter)| future.add_waiter(t, waiter))
    }

    /// Record that `waiter` no longer awaits `fut`.
    fn future_discard_from_awaited_by(t, fut: Value, waiter: Value, /) -> Result<()> {
        fut.cast::<Future>().zip(waiter.cast()).map_or(Ok(()), |(future, waiter)| future.discard_waiter(t, waiter))
    }
}

/// The loop of anything that acts as a future.
pub fn loop_of(t: &Thread, future: Value) -> Result<Value> {
    if let Some(future) = future.exact::<Future>() {
        return future.event_loop();
    }
    match ops::get_optional_attr(t, future, name!(t, "get_loop"))? {
        Some(get_loop) => ops::call(t, get_loop, &[]),
        None => ops::get_attr(t, future, name!(t, "_loop")),
    }
}
