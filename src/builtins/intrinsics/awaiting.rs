//! Finding the iterator behind `yield from`, `await` and `async for`.

use super::running_function;
use crate::builtins::generator::asynchronous::next_awaitable;
use crate::bytecode::flags;
use crate::ops::native::prelude::*;

const AWAITS: u32 = flags::COROUTINE | flags::ITERABLE_COROUTINE;

#[inline]
fn of_flavour(value: Value, flavour: Flavour) -> Option<Gc<Generator>> {
    value.cast::<Generator>().filter(|generator| generator.flavour == flavour)
}

/// A coroutine, or a generator that `types.coroutine` has made one.
#[inline]
fn is_coroutine(value: Value) -> bool {
    value.cast::<Generator>().is_some_and(|generator| generator.code.has(AWAITS))
}

pub fn yield_from_iter(t: &Thread, value: Value) -> Result<Value> {
    match value.cast::<Generator>().map(|generator| generator.flavour) {
        Some(Flavour::Coroutine) if !running_function(t)?.code().has(AWAITS) => {
            raise!(TypeError, "cannot 'yield from' a coroutine object in a non-coroutine generator")
        }
        Some(Flavour::Generator | Flavour::Coroutine) => Ok(value),
        _ => ops::iter(t, value),
    }
}

/// The coroutine or iterator that awaiting `value` runs.
#[inline]
pub fn awaitable(t: &Thread, value: Value) -> Result<Value> {
    if is_coroutine(value) {
        return Ok(value);
    }
    match ops::call_special(t, value, name!(t, "__await__"), &[])? {
        None => raise!(TypeError, "'{}' object can't be awaited", value.type_name()),
        Some(result) if is_coroutine(result) => raise!(TypeError, "__await__() returned a coroutine"),
        Some(result) if ops::is_iterator(t, result) => Ok(result),
        Some(result) => raise!(TypeError, "__await__() returned non-iterator of type '{}'", result.type_name()),
    }
}

/// As `awaitable`, for `await`, or for the result of the `method` that `async with` called.
#[inline]
pub fn awaited(t: &Thread, value: Value, method: Option<&str>) -> Result<Value> {
    if of_flavour(value, Flavour::Coroutine).is_some_and(|coroutine| coroutine.is_delegating()) {
        raise!(RuntimeError, "coroutine is being awaited already");
    }
    awaitable(t, value).map_err(|error| match method.filter(|_| !ops::has_special(t, value, name!(t, "__await__"))) {
        Some(method) => error!(
            TypeError,
            "'async with' received an object from {method} that does not implement __await__: {}",
            value.type_name()
        ),
        None => error,
    })
}

pub fn async_iter(t: &Thread, value: Value) -> Result<Value> {
    match ops::call_special(t, value, name!(t, "__aiter__"), &[])? {
        None => raise!(TypeError, "'async for' requires an object with __aiter__ method, got {}", value.type_name()),
        Some(iterator) if ops::has_special(t, iterator, name!(t, "__anext__")) => Ok(iterator),
        Some(other) => raise!(
            TypeError,
            "'async for' received an object from __aiter__ that does not implement __anext__: {}",
            other.type_name()
        ),
    }
}

pub fn async_next(t: &Thread, iterator: Value) -> Result<Value> {
    if let Some(generator) = of_flavour(iterator, Flavour::AsyncGenerator) {
        return next_awaitable(t, generator);
    }
    let Some(next) = ops::call_special(t, iterator, name!(t, "__anext__"), &[])? else {
        raise!(TypeError, "'async for' requires an iterator with __anext__ method, got {}", iterator.type_name());
    };
    awaitable(t, next).map_err(|cause| {
        error!(TypeError, "'async for' received an invalid object from __anext__: {}", next.type_name())
            .caused_by(cause)
    })
}
