//! The builtin functions and classes that make iterators or use them up.

mod adapters;
mod sum;
mod walk;

pub use adapters::*;
pub use walk::*;

use crate::bytecode::CompareOp;
use crate::ops::Items;
use crate::ops::native::prelude::*;

functions! { pub ITERATION_FUNCTIONS:
    /// An iterator over an object, or over what a callable returns until that equals `sentinel`.
    fn iter(t, object: Value, sentinel: Option<Value> = None, /) -> Result<Value> {
        sentinel.map_or_else(|| ops::iter(t, object), |sentinel| CallIterator::new(t, object, sentinel).map(Gc::value))
    }

    /// The next item of an iterator. At its end, return `default` or raise StopIteration.
    fn next(t, iterator: Value, default: Option<Value> = None, /) -> Result<Value> { next(t, iterator, default) }

    /// An asynchronous iterator over an asynchronous iterable.
    fn aiter(t, async_iterable: Value, /) -> Result<Value> {
        match ops::call_special(t, async_iterable, name!(t, "__aiter__"), &[])? {
            Some(iterator) if ops::has_special(t, iterator, name!(t, "__anext__")) => Ok(iterator),
            Some(other) => raise!(TypeError, "aiter() returned not an async iterator of type '{}'", other.type_name()),
            None => raise!(TypeError, "'{}' object is not an async iterable", async_iterable.type_name()),
        }
    }

    /// An awaitable for the next item of an asynchronous iterator, or for `default` at its end.
    fn anext(t, async_iterator: Value, default: Option<Value> = None, /) -> Result<Value> {
        let Some(awaitable) = ops::call_special(t, async_iterator, name!(t, "__anext__"), &[])? else {
            raise!(TypeError, "'{}' object is not an async iterator", async_iterator.type_name());
        };
        let Some(default) = default else { return Ok(awaitable) };
        Ok(t.new(NextOrDefault { awaitable, default, steps: Field::default() }).into())
    }

    /// How many items a container has.
    fn len(t, obj: Value, /) -> Result<usize> { ops::len(t, obj) }

    /// Whether every item is true.
    fn all(t, iterable: Value, /) -> Result<bool> { Ok(!has_one_that_is(t, iterable, false)?) }

    /// Whether some item is true.
    fn any(t, iterable: Value, /) -> Result<bool> { has_one_that_is(t, iterable, true) }

    /// `start` plus all the items.
    fn sum(t, iterable: Value, /, start: Value = Value::small(0)) -> Result<Value> { sum::sum(t, iterable, start) }

    /// min(iterable, *[, default=obj, key=func]) or min(first, second, *others[, key=func])
    ///
    /// The smallest item of one iterable, or the smallest of several arguments.
    fn min(t, *arguments, key: Value = Value::NONE, default: Option<Value> = None) -> Result<Value> {
        extreme(t, CompareOp::Lt, arguments, key, default)
    }

    /// max(iterable, *[, default=obj, key=func]) or max(first, second, *others[, key=func])
    ///
    /// The largest item of one iterable, or the largest of several arguments.
    fn max(t, *arguments, key: Value = Value::NONE, default: Option<Value> = None) -> Result<Value> {
        extreme(t, CompareOp::Gt, arguments, key, default)
    }

    /// A new list of the items in order, by what `key` gives for each if there is one. Equal items keep their order.
    fn sorted(t, iterable: Value, /, *, key: Value = Value::NONE, reverse: bool = false) -> Result<Gc<List>> {
        Ok(super::list::sorted(t, ops::collect(t, iterable)?, key.not_none(), reverse)?.into_list())
    }
}

fn next(t: &Thread, iterator: Value, default: Option<Value>) -> Result<Value> {
    if let Some(default) = default {
        return Ok(ops::next(t, iterator)?.unwrap_or(default));
    } else if let Some(generator) = iterator.as_plain_generator() {
        return super::generator::step(t, generator, Ok(Value::NONE));
    } else if iterator.class(t).next.is_some() {
        return ops::next(t, iterator)?.ok_or_else(|| Error::stop_iteration(t, Value::NONE));
    }
    // The `StopIteration` may carry a value.
    let item = ops::call_special(t, iterator, name!(t, "__next__"), &[])?;
    item.ok_or_else(|| error!(TypeError, "'{}' object is not an iterator", iterator.type_name()))
}

#[inline]
fn has_one_that_is(t: &Thread, iterable: Value, wanted: bool) -> Result<bool> {
    let mut items = Items::new(t, iterable)?;
    while let Some(item) = items.next_unless(t, |item| ops::simple_truth(item) == Some(!wanted))? {
        if ops::is_true(t, item)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

/// As `extreme`, with no key.
#[inline(always)]
fn plain_extreme(t: &Thread, beats: CompareOp, iterable: Value) -> Result<Option<Value>> {
    let mut items = Items::new(t, iterable)?;
    let Some(mut best) = items.next(t)? else { return Ok(None) };
    loop {
        let consider = |item| {
            let wins = if beats == CompareOp::Lt { ops::simple_less(item, best) } else { ops::simple_less(best, item) };
            wins.map(|wins| best = if wins { item } else { best }).is_some()
        };
        match items.next_unless(t, consider)? {
            Some(item) if ops::compare_bool(t, beats, item, best)? => best = item,
            Some(_) => {}
            None => return Ok(Some(best)),
        }
    }
}

/// The first item that no later one `beats`.
#[inline(always)]
fn extreme(t: &Thread, beats: CompareOp, arguments: &[Value], key: Value, default: Option<Value>) -> Result<Value> {
    let name = if beats == CompareOp::Lt { "min" } else { "max" };
    let mut best: Option<(Value, Value)> = None;
    let mut consider = |item| {
        let rank = if key.is_none() { item } else { ops::call(t, key, &[item])? };
        if best.map_or(Ok(true), |(_, best)| ops::compare_bool(t, beats, rank, best))? {
            best = Some((item, rank));
        }
        Ok(())
    };
    match *arguments {
        [first, second] if key.is_none() && default.is_none() => {
            return Ok(if ops::compare_bool(t, beats, second, first)? { second } else { first });
        }
        [] => raise!(TypeError, "{name} expected at least 1 argument, got 0"),
        [iterable] if key.is_none() => best = plain_extreme(t, beats, iterable)?.map(|item| (item, item)),
        [iterable] => ops::for_each(t, iterable, consider)?,
        _ if default.is_some() => {
            raise!(TypeError, "Cannot specify a default for {name}() with multiple positional arguments")
        }
        _ => arguments.iter().try_for_each(|&item| consider(item))?,
    }
    best.map(|(item, _)| item).or(default).ok_or_else(|| error!(ValueError, "{name}() iterable argument is empty"))
}

traced! {
    /// What `anext` returns when it has a default.
    struct NextOrDefault {
        awaitable: Value,
        default: Value,
        /// The iterator that drives `awaitable`.
        steps: Field<Option<Value>>,
    }
}

class! {
    static NEXT_OR_DEFAULT = "anext_awaitable" for NextOrDefault, members [AWAITABLE];
}

methods! { AWAITABLE:
    fn __await__(t, this: Value) -> Value { this }
    fn __iter__(t, this: Value) -> Value { this }
    fn __next__(t, this: Gc<NextOrDefault>) -> Result<Value> { this.forward(t, name!(t, "__next__"), &[]) }

    fn send(t, this: Gc<NextOrDefault>, value: Value, /) -> Result<Value> {
        this.forward(t, name!(t, "send"), &[value])
    }

    fn throw(t, this: Gc<NextOrDefault>, /, *error) -> Result<Value> { this.forward(t, name!(t, "throw"), error) }
    fn close(t, this: Gc<NextOrDefault>) -> Result<Value> { this.forward(t, name!(t, "close"), &[]) }
}

impl NextOrDefault {
    fn steps(&self, t: &Thread) -> Result<Value> {
        if let Some(steps) = self.steps.get() {
            return Ok(steps);
        }
        let steps = super::intrinsics::awaitable(t, self.awaitable)?;
        let steps =
            if ops::is_iterator(t, steps) { steps } else { ops::call_method(t, steps, name!(t, "__await__"), &[])? };
        Ok(self.steps.get_or_init(|| steps))
    }

    fn forward(&self, t: &Thread, method: Name, arguments: &[Value]) -> Result<Value> {
        let has_ended = |error: Error| error.is(&exceptions::StopAsyncIteration);
        let outcome = ops::call_method(t, self.steps(t)?, method, arguments);
        outcome.map_err(|error| if has_ended(error) { Error::stop_iteration(t, self.default) } else { error })
    }
}
