//! Async generators, the awaitables that drive them, and the hooks by which an event loop learns of them.

use super::{exception_from, exit_request, frame_of, thrown, warn_of_long_form};
use crate::builtins::record::record;
use crate::object::exceptions::{GeneratorExit, RuntimeWarning, StopAsyncIteration, StopIteration};
use crate::ops::native::prelude::*;
use crate::protocol::run_state::Phase;

static FIRST_ITERATION_HOOK: PerThread<Value> = PerThread::new();
static FINALIZER_HOOK: PerThread<Value> = PerThread::new();

traced! {
    /// The attachment of an async generator, from its first use.
    struct Progress {
        finalizer: Option<Value>,
        /// An awaitable has started to drive it, and has not finished.
        is_driven: Scalar<bool>,
        is_closed: Scalar<bool>,
    }

    /// What `asend`, `athrow` and `aclose` return.
    struct Driver {
        generator: Gc<Generator>,
        progress: Gc<Progress>,
        request: Request,
        /// The value to send, or the tuple that describes the exception.
        payload: Value,
        has_started: Scalar<bool>,
        is_spent: Scalar<bool>,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Request {
    Send,
    Throw,
    Close,
}

impl Trace for Request {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

class! {
    static PROGRESS = "async_generator_progress" for Progress;
    static ASEND = "async_generator_asend" for Driver, members [DRIVER_METHODS];
    static ATHROW = "async_generator_athrow", like Driver, members [DRIVER_METHODS];
}

fn existing_progress(generator: Gc<Generator>) -> Option<Gc<Progress>> {
    generator.attachment.get()?.cast()
}

/// The hook that is due to close the generator, should it be dropped.
pub(super) fn finalizer_of(generator: Gc<Generator>) -> Option<Value> {
    existing_progress(generator).filter(|progress| !progress.is_closed.get())?.finalizer
}

fn progress_of(t: &Thread, generator: Gc<Generator>) -> Result<Gc<Progress>> {
    if let Some(progress) = existing_progress(generator) {
        return Ok(progress);
    }
    let progress =
        t.new(Progress { finalizer: FINALIZER_HOOK.get(t), is_driven: false.into(), is_closed: false.into() });
    if generator.attachment.replace(None, Some(progress.into())) {
        FIRST_ITERATION_HOOK.get(t).map(|hook| ops::call(t, hook, &[generator.into()])).transpose()?;
    }
    Ok(existing_progress(generator).unwrap_or(progress))
}

fn driver(t: &Thread, generator: Gc<Generator>, request: Request, payload: Value) -> Result<Value> {
    let (progress, class) = (progress_of(t, generator)?, if request == Request::Send { &ASEND } else { &ATHROW });
    let (has_started, is_spent) = Default::default();
    Ok(t.new_of(class, Driver { generator, progress, request, payload, has_started, is_spent }).into())
}

/// A driver that warns if it is never awaited.
fn watched_driver(t: &Thread, generator: Gc<Generator>, request: Request, payload: Value) -> Result<Value> {
    driver(t, generator, request, payload).inspect(|&driver| t.finalize_when_dead(driver))
}

/// `generator.__anext__()`, for a caller that awaits it at once.
pub fn next_awaitable(t: &Thread, generator: Gc<Generator>) -> Result<Value> {
    driver(t, generator, Request::Send, Value::NONE)
}

impl Driver {
    fn method(&self) -> &'static str {
        ["asend", "athrow", "aclose"][self.request as usize]
    }

    /// Fails if this one has finished, or if another is driving the generator.
    fn check_turn(&self) -> Result<()> {
        let is_send = self.request == Request::Send;
        if self.is_spent.get() {
            let methods = if is_send { "__anext__()/asend()" } else { "aclose()/athrow()" };
            raise!(RuntimeError, "cannot reuse already awaited {methods}");
        } else if !self.has_started.get() && self.progress.is_driven.get() {
            self.is_spent.set(true);
            let method = if is_send { "anext" } else { self.method() };
            raise!(RuntimeError, "{method}(): asynchronous generator is already running");
        }
        Ok(())
    }

    fn send(&self, t: &Thread, value: Value) -> Result<Value> {
        let has_ended = self.request != Request::Send && self.generator.phase() == Phase::Finished;
        if has_ended && !self.is_spent.get() {
            self.is_spent.set(true);
            return Err(Error::stop_iteration(t, Value::NONE));
        }
        self.check_turn()?;
        let input = match self.request {
            _ if self.has_started.get() => Ok(value),
            Request::Send => Ok(value.not_none().unwrap_or(self.payload)),
            _ if self.progress.is_closed.get() => {
                self.is_spent.set(true);
                return Err(Error::with_args(t, &StopAsyncIteration, &[]));
            }
            _ if !value.is_none() => raise!(RuntimeError, "can't send non-None value to a just-started coroutine"),
            Request::Throw => Err(exception_from(t, Gc::<Tuple>::require(t, self.payload)?.items())?),
            Request::Close => {
                self.progress.is_closed.set(true);
                Err(exit_request(t))
            }
        };
        self.drive(t, input)
    }

    fn throw(&self, t: &Thread, error: Error) -> Result<Value> {
        self.check_turn()?;
        self.drive(t, Err(error))
    }

    /// Runs the generator. What it awaits is passed out, and anything else ends this awaitable.
    fn drive(&self, t: &Thread, input: Result<Value>) -> Result<Value> {
        self.has_started.set(true);
        self.progress.is_driven.set(true);
        let is_closing = self.request == Request::Close;
        let ending = match (t.hooks.resume)(t, self.generator, input) {
            Ok(Resumed::Yielded(awaited)) if self.generator.is_delegating() => return Ok(awaited),
            Ok(Resumed::Yielded(_)) if is_closing => error!(RuntimeError, "async generator ignored GeneratorExit"),
            Ok(Resumed::Yielded(item)) => Error::stop_iteration(t, item),
            Ok(Resumed::Returned(_)) => Error::with_args(t, &StopAsyncIteration, &[]),
            Err(error) => error,
        };
        self.progress.is_driven.set(false);
        self.is_spent.set(true);
        if !ending.is(&StopAsyncIteration) && !ending.is(&GeneratorExit) {
            return Err(ending);
        }
        self.progress.is_closed.set(true);
        Err(if is_closing { Error::stop_iteration(t, Value::NONE) } else { ending })
    }
}

methods! { DRIVER_METHODS:
    fn __iter__(t, this: Value) -> Value { this }
    fn __await__(t, this: Value) -> Value { this }
    fn __next__(t, this: Gc<Driver>) -> Result<Value> { this.send(t, Value::NONE) }
    fn send(t, this: Gc<Driver>, value: Value, /) -> Result<Value> { this.send(t, value) }
    fn throw(t, this: Gc<Driver>, *exception) -> Result<Value> { this.throw(t, thrown(t, exception)?) }

    fn close(t, this: Gc<Driver>) -> Result<()> {
        if this.is_spent.get() {
            return Ok(());
        }
        match this.throw(t, exit_request(t)) {
            Ok(_) => raise!(RuntimeError, "coroutine ignored GeneratorExit"),
            Err(error) if [&StopIteration, &StopAsyncIteration, &GeneratorExit].iter().any(|it| error.is(it)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn __del__(t, this: Gc<Driver>) -> Result<()> {
        if this.has_started.get() || this.is_spent.get() {
            return Ok(());
        }
        let (method, name) = (this.method(), this.generator.qualified_name.get());
        ops::warn(t, &RuntimeWarning, &format!("coroutine method '{method}' of '{name}' was never awaited"))
    }
}

methods! { pub ASYNC_GENERATOR:
    fn __aiter__(t, this: Value) -> Value { this }
    fn __anext__(t, this: Gc<Generator>) -> Result<Value> { watched_driver(t, this, Request::Send, Value::NONE) }

    /// Return an awaitable that sends a value into the generator.
    fn asend(t, this: Gc<Generator>, value: Value, /) -> Result<Value> { watched_driver(t, this, Request::Send, value) }

    /// Return an awaitable that raises an exception inside the generator.
    fn athrow(t, this: Gc<Generator>, *exception) -> Result<Value> {
        warn_of_long_form(t, "athrow", exception)?;
        watched_driver(t, this, Request::Throw, Tuple::new(t, exception).into())
    }

    /// Return an awaitable that raises GeneratorExit inside the generator.
    fn aclose(t, this: Gc<Generator>) -> Result<Value> { watched_driver(t, this, Request::Close, Value::NONE) }

    get fn ag_code(t, this: Gc<Generator>) -> Gc<Code> { this.code }
    get fn ag_frame(t, this: Gc<Generator>) -> Option<Gc<FrameObject>> { frame_of(t, this) }
    get fn ag_running(t, this: Gc<Generator>) -> bool { existing_progress(this).is_some_and(|it| it.is_driven.get()) }
    get fn ag_suspended(t, this: Gc<Generator>) -> bool { this.phase() == Phase::Suspended }
    get fn ag_await(t, this: Gc<Generator>) -> Option<Value> { this.delegate() }
}

record! {
    /// The hooks by which an event loop learns of async generators.
    static HOOKS = "asyncgen_hooks" [firstiter, finalizer];
}

functions! { pub(crate) SYS_FUNCTIONS:
    /// Return this thread's async generator hooks, as (firstiter, finalizer).
    fn get_asyncgen_hooks(t) -> Value {
        let hooks = [&FIRST_ITERATION_HOOK, &FINALIZER_HOOK].map(|hook| hook.get(t).unwrap_or(Value::NONE));
        HOOKS.make(t, &hooks)
    }

    /// Set this thread's async generator hooks.
    fn set_asyncgen_hooks(t, firstiter: Option<Value> = None, finalizer: Option<Value> = None) -> Result<()> {
        let hooks = [("finalizer", &FINALIZER_HOOK, finalizer), ("firstiter", &FIRST_ITERATION_HOOK, firstiter)];
        for (name, _, given) in hooks {
            if let Some(wrong) = given.and_then(Value::not_none).filter(|&given| !ops::is_callable(t, given)) {
                raise!(TypeError, "callable {name} expected, got {}", wrong.type_name());
            }
        }
        for (_, hook, given) in hooks {
            given.map(|given| hook.replace(t, given.not_none()));
        }
        Ok(())
    }

    /// Return how many frames a new coroutine of this thread records in cr_origin.
    fn get_coroutine_origin_tracking_depth(t) -> Value { Generator::origin_depth().get(t).unwrap_or(Value::small(0)) }

    /// Set how many frames a new coroutine of this thread records in cr_origin.
    fn set_coroutine_origin_tracking_depth(t, depth: i32) -> Result<()> {
        if depth < 0 {
            raise!(ValueError, "depth must be >= 0");
        }
        Generator::origin_depth().replace(t, (depth > 0).then_some(Value::small(depth.into())));
        Ok(())
    }
}
