//! Generators and coroutines, and what async generators share with them.

pub mod asynchronous;

pub(crate) use asynchronous::SYS_FUNCTIONS;

use super::generic_alias;
use crate::object::exceptions::{BaseException, DeprecationWarning, GeneratorExit, RuntimeWarning};
use crate::ops::native::prelude::*;
use crate::protocol::run_state::Phase;

/// Resumes a generator. Its return is a `StopIteration`.
#[inline]
pub fn step(t: &Thread, generator: Gc<Generator>, input: Result<Value>) -> Result<Value> {
    match (t.hooks.resume)(t, generator, input)? {
        Resumed::Yielded(item) => Ok(item),
        Resumed::Returned(result) => Err(Error::stop_iteration(t, result)),
    }
}

fn warn_of_long_form(t: &Thread, method: &str, arguments: &[Value]) -> Result<()> {
    match arguments.len() {
        0 => raise!(TypeError, "{method} expected at least 1 argument, got 0"),
        1 => Ok(()),
        2 | 3 => {
            let advice = "is deprecated, use the single-arg signature instead.";
            ops::warn(t, &DeprecationWarning, &format!("the (type, exc, tb) signature of {method}() {advice}"))
        }
        count => raise!(TypeError, "{method} expected at most 3 arguments, got {count}"),
    }
}

/// The exception that the arguments of `throw` describe.
fn exception_from(t: &Thread, arguments: &[Value]) -> Result<Error> {
    let [first, value, traceback] = [0, 1, 2].map(|at| arguments.get(at).copied().unwrap_or(Value::NONE));
    if !matches!(traceback.kind(), Kind::None | Kind::Traceback) {
        raise!(TypeError, "throw() third argument must be a traceback object");
    }
    let exception = match (first.cast::<Exception>(), first.cast::<Type>()) {
        (Some(exception), _) if value.is_none() => exception,
        (Some(_), _) => raise!(TypeError, "instance exception may not have a separate value"),
        // A failure to make the exception is thrown in its place.
        (_, Some(class)) if class.derives_from(&BaseException) => instantiate(t, class, value).unwrap_or_else(|e| e.0),
        _ => raise!(
            TypeError,
            "exceptions must be classes or instances deriving from BaseException, not {}",
            first.type_name()
        ),
    };
    traceback.cast().inspect(|&traceback| exception.traceback.set(Some(traceback)));
    Ok(Error(exception))
}

fn instantiate(t: &Thread, class: Gc<Type>, value: Value) -> Result<Gc<Exception>> {
    let made = match value.cast::<Tuple>() {
        _ if value.is_a(t, class) => value,
        Some(args) => ops::call(t, class.into(), args.items())?,
        None => ops::call(t, class.into(), value.not_none().as_slice())?,
    };
    let Some(exception) = made.cast() else {
        let (class, got) = (ops::repr(t, class.into())?, made.type_name());
        raise!(TypeError, "calling {class} should have returned an instance of BaseException, not {got}");
    };
    Ok(exception)
}

pub fn thrown(t: &Thread, arguments: &[Value]) -> Result<Error> {
    warn_of_long_form(t, "throw", arguments)?;
    exception_from(t, arguments)
}

fn exit_request(t: &Thread) -> Error {
    Error::with_args(t, &GeneratorExit, &[])
}

fn close(t: &Thread, generator: Gc<Generator>) -> Result<Value> {
    if generator.phase() == Phase::Finished {
        return Ok(Value::NONE);
    }
    match (t.hooks.resume)(t, generator, Err(exit_request(t))) {
        Ok(Resumed::Yielded(_)) => raise!(RuntimeError, "{} ignored GeneratorExit", generator.flavour.noun()),
        Ok(Resumed::Returned(result)) => Ok(result),
        Err(error) if error.is(&GeneratorExit) => Ok(Value::NONE),
        Err(error) => Err(error),
    }
}

/// Closes a generator that will not be run again, or warns of a coroutine that never was.
pub fn finalize(t: &Thread, generator: Gc<Generator>) {
    let finalizer = asynchronous::finalizer_of(generator);
    let (activity, outcome) = match (generator.phase(), generator.flavour, finalizer) {
        (Phase::Finished, ..) => return,
        (_, _, Some(finalizer)) => ("finalizing generator", ops::call(t, finalizer, &[generator.into()])),
        (Phase::Created, Flavour::Coroutine, _) => ("finalizing coroutine", warn_of_unawaited(t, generator)),
        _ => ("closing generator", close(t, generator)),
    };
    if let Err(error) = outcome {
        ops::report_unraisable(t, error, &format!("Exception ignored while {activity} {}", describe(generator)), None);
    }
}

/// The `warnings` module adds where the coroutine was made. If it cannot, the bare warning is still given.
fn warn_of_unawaited(t: &Thread, coroutine: Gc<Generator>) -> Result<Value> {
    let warn = ops::import_from(t, "warnings", "_warn_unawaited_coroutine").ok();
    let outcome = warn.map(|warn| ops::call(t, warn, &[coroutine.into()]));
    if outcome.is_none_or(|outcome| outcome.is_err_and(|error| !error.is(&RuntimeWarning))) {
        ops::warn(t, &RuntimeWarning, &format!("coroutine '{}' was never awaited", coroutine.qualified_name.get()))?;
    }
    outcome.unwrap_or(Ok(Value::NONE))
}

fn describe(generator: Gc<Generator>) -> String {
    format!("<{} object {} at {:#x}>", generator.class().name(), generator.qualified_name.get(), generator.bits())
}

fn rename(field: &Field<Gc<Str>>, attribute: &str, value: Option<Value>) -> Result<()> {
    let name = value.and_then(Value::cast);
    field.set(name.ok_or_else(|| error!(TypeError, "{attribute} must be set to a string object"))?);
    Ok(())
}

fn frame_of(t: &Thread, generator: Gc<Generator>) -> Option<Gc<FrameObject>> {
    (generator.phase() != Phase::Finished).then(|| generator.frame_object(t))
}

methods! { pub COMMON:
    fn __repr__(t, this: Gc<Generator>) -> String { describe(this) }
    fn __del__(t, this: Gc<Generator>) -> () { finalize(t, this) }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }

    /// The name of the coroutine or generator.
    get fn __name__(t, this: Gc<Generator>) -> Gc<Str> { this.name.get() }
    set fn __name__(t, this: Gc<Generator>, value: Option<Value> = None) -> Result<()> {
        rename(&this.name, "__name__", value)
    }

    /// The qualified name of the coroutine or generator.
    get fn __qualname__(t, this: Gc<Generator>) -> Gc<Str> { this.qualified_name.get() }
    set fn __qualname__(t, this: Gc<Generator>, value: Option<Value> = None) -> Result<()> {
        rename(&this.qualified_name, "__qualname__", value)
    }
}

methods! { pub RESUMING:
    /// Send a value into coroutine or generator code, and return the next one yielded or raise StopIteration.
    fn send(t, this: Gc<Generator>, value: Value, /) -> Result<Value> { step(t, this, Ok(value)) }

    /// Raise an exception in coroutine or generator code, and return the next value yielded or raise StopIteration.
    fn throw(t, this: Gc<Generator>, *exception) -> Result<Value> { step(t, this, Err(thrown(t, exception)?)) }

    /// Raise GeneratorExit inside coroutine or generator code.
    fn close(t, this: Gc<Generator>) -> Result<Value> { close(t, this) }
}

methods! { pub GENERATOR:
    fn __iter__(t, this: Value) -> Value { this }
    /// Implement next(self).
    fn __next__(t, this: Gc<Generator>) -> Result<Value> { step(t, this, Ok(Value::NONE)) }
    get fn gi_code(t, this: Gc<Generator>) -> Gc<Code> { this.code }
    get fn gi_frame(t, this: Gc<Generator>) -> Option<Gc<FrameObject>> { frame_of(t, this) }
    get fn gi_running(t, this: Gc<Generator>) -> bool { this.phase() == Phase::Running }
    get fn gi_suspended(t, this: Gc<Generator>) -> bool { this.phase() == Phase::Suspended }
    get fn gi_yieldfrom(t, this: Gc<Generator>) -> Option<Value> { this.delegate() }
}

methods! { pub COROUTINE:
    fn __await__(t, this: Gc<Generator>) -> Gc<CoroutineWrapper> { t.new(CoroutineWrapper { coroutine: this }) }
    get fn cr_code(t, this: Gc<Generator>) -> Gc<Code> { this.code }
    get fn cr_frame(t, this: Gc<Generator>) -> Option<Gc<FrameObject>> { frame_of(t, this) }
    get fn cr_running(t, this: Gc<Generator>) -> bool { this.phase() == Phase::Running }
    get fn cr_suspended(t, this: Gc<Generator>) -> bool { this.phase() == Phase::Suspended }
    get fn cr_await(t, this: Gc<Generator>) -> Option<Value> { this.delegate() }
    get fn cr_origin(t, this: Gc<Generator>) -> Option<Value> { this.attachment.get() }
}

traced! {
    /// A coroutine as an iterator.
    struct CoroutineWrapper {
        coroutine: Gc<Generator>,
    }
}

class! {
    static COROUTINE_WRAPPER = "coroutine_wrapper" for CoroutineWrapper, members [WRAPPER_METHODS];
}

methods! { WRAPPER_METHODS:
    fn __iter__(t, this: Value) -> Value { this }
    fn __next__(t, this: Gc<CoroutineWrapper>) -> Result<Value> { step(t, this.coroutine, Ok(Value::NONE)) }
    fn send(t, this: Gc<CoroutineWrapper>, value: Value, /) -> Result<Value> { step(t, this.coroutine, Ok(value)) }
    fn close(t, this: Gc<CoroutineWrapper>) -> Result<Value> { close(t, this.coroutine) }

    fn throw(t, this: Gc<CoroutineWrapper>, *exception) -> Result<Value> {
        step(t, this.coroutine, Err(thrown(t, exception)?))
    }
}
