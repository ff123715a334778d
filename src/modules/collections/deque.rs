//! `collections.deque`.

use super::ring::Deque;
use crate::builtins::container::*;
use crate::bytecode::CompareOp;
use crate::object::exceptions::{IndexError, RuntimeError};
use crate::ops::native::prelude::*;

class! {
    /// A sequence that grows and shrinks quickly at both ends. Past `maxlen`, adding at one end drops from the other.
    pub static DEQUE = "collections.deque" for Deque, members [METHODS, ORDER, GENERIC], flags [BASE, WEAK, SEQUENCE],
        snapshot snapshot, length |deque| Some(deque.cast::<Deque>()?.len());
    pub static ITERATOR = "collections._deque_iterator" for DequeIterator, members [ITERATOR_METHODS];
    pub static REVERSE_ITERATOR = "collections._deque_reverse_iterator", like DequeIterator, members [ITERATOR_METHODS];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Deque>> { t.new_as(class, Deque::empty(t, usize::MAX)) }

    fn __init__(t, this: Gc<Deque>, iterable: Option<Value> = None, maxlen: Option<i64> = None) -> Result<()> {
        let limit = maxlen.map_or(Ok(usize::MAX), usize::try_from);
        let limit = limit.map_err(|_| error!(ValueError, "maxlen must be non-negative"))?;
        let mut ring = this.write(t);
        ring.clear();
        ring.limit.set(limit);
        drop(ring);
        iterable.map_or(Ok(()), |iterable| extend(t, this, End::Right, iterable))
    }

    /// The most items that it keeps, or None.
    get fn maxlen(t, this: Gc<Deque>) -> Option<usize> { max_len(this) }

    fn __len__(t, this: Gc<Deque>) -> usize { this.len() }
    fn __iter__(t, this: Gc<Deque>) -> Gc<DequeIterator> { DequeIterator::new(t, this, &ITERATOR, 0) }
    fn __reversed__(t, this: Gc<Deque>) -> Gc<DequeIterator> { DequeIterator::new(t, this, &REVERSE_ITERATOR, 0) }
    fn __sizeof__(t, this: Gc<Deque>) -> usize { Gc::<Deque>::END + this.capacity() * size_of::<Value>() }
    fn __copy__(t, this: Gc<Deque>) -> Result<Gc<Deque>> { copy(t, this) }

    fn __contains__(t, this: Gc<Deque>, item: Value, /) -> Result<bool> {
        Ok(find(t, this, 0..usize::MAX, item, &RuntimeError)?.is_some())
    }

    fn __repr__(t, this: Gc<Deque>) -> Result<Gc<Str>> {
        let open = format!("{}([", this.class().name());
        let close = max_len(this).map_or_else(|| "])".to_owned(), |limit| format!("], maxlen={limit})"));
        repr_items(t, this.into(), [&open, &close, "[...]"], ops::collect(t, this.into())?.iter().copied())
    }

    fn __reduce__(t, this: Gc<Deque>) -> Result<Value> {
        let empty = Tuple::empty(t);
        let arguments = max_len(this).map_or(Ok(empty.into()), |limit| (empty, limit).into_value(t))?;
        (this.class(), arguments, state_of(t, this.into())?, ops::iter(t, this.into())?).into_value(t)
    }

    fn __getitem__(t, this: Gc<Deque>, key: Value, /) -> Result<Value> {
        let index = to_index(t, key)?;
        this.read(t, |deque| deque.peek(position_in(index, deque.len())?)).0.ok_or_else(out_of_range)
    }

    fn __setitem__(t, this: Gc<Deque>, key: Value, value: Value, /) -> Result<()> {
        let (index, mut ring) = (to_index(t, key)?, this.write(t));
        position_in(index, ring.len()).map(|position| ring.set(position, value)).ok_or_else(out_of_range)
    }

    fn __delitem__(t, this: Gc<Deque>, key: Value, /) -> Result<()> {
        let (index, mut ring) = (to_index(t, key)?, this.write(t));
        position_in(index, ring.len()).map(|position| ring.remove(position)).ok_or_else(out_of_range)
    }

    fn __add__(t, this: Gc<Deque>, other: Value, /) -> Result<Value> {
        if other.cast::<Deque>().is_none() {
            return Ok(Value::NOT_IMPLEMENTED);
        }
        copy(t, this).and_then(|sum| extend(t, sum, End::Right, other).map(|()| sum.into()))
    }

    fn __iadd__(t, this: Gc<Deque>, other: Value, /) -> Result<Gc<Deque>> {
        extend(t, this, End::Right, other).map(|()| this)
    }

    fn __mul__(t, this: Gc<Deque>, times: Value, /) -> Result<Value> { multiply(t, || copy(t, this), times) }
    fn __rmul__(t, this: Gc<Deque>, times: Value, /) -> Result<Value> { multiply(t, || copy(t, this), times) }
    fn __imul__(t, this: Gc<Deque>, times: Value, /) -> Result<Value> { multiply(t, || Ok(this), times) }

    /// Add an item at the right.
    fn append(t, this: Gc<Deque>, item: Value, /) -> () { this.write(t).push(End::Right, item) }

    /// Add an item at the left.
    fn appendleft(t, this: Gc<Deque>, item: Value, /) -> () { this.write(t).push(End::Left, item) }

    /// Take out the rightmost item and return it.
    fn pop(t, this: Gc<Deque>) -> Result<Value> { this.write(t).pop(End::Right).ok_or_else(nothing_to_pop) }

    /// Take out the leftmost item and return it.
    fn popleft(t, this: Gc<Deque>) -> Result<Value> { this.write(t).pop(End::Left).ok_or_else(nothing_to_pop) }

    /// Add each item of an iterable at the right.
    fn extend(t, this: Gc<Deque>, iterable: Value, /) -> Result<()> { extend(t, this, End::Right, iterable) }

    /// Add each item of an iterable at the left, which reverses them.
    fn extendleft(t, this: Gc<Deque>, iterable: Value, /) -> Result<()> { extend(t, this, End::Left, iterable) }

    /// Take out every item.
    fn clear(t, this: Gc<Deque>) -> () { this.write(t).clear() }

    /// A new deque with the same items and `maxlen`.
    fn copy(t, this: Gc<Deque>) -> Result<Gc<Deque>> { copy(t, this) }

    /// Reverse the deque in place.
    fn reverse(t, this: Gc<Deque>) -> () { this.write(t).reverse() }

    /// Move each item `n` places to the right, wrapping round.
    fn rotate(t, this: Gc<Deque>, n: i64 = 1, /) -> () { this.write(t).rotate(n) }

    /// Put an item before the one at `index`.
    fn insert(t, this: Gc<Deque>, index: i64, value: Value, /) -> Result<()> {
        let mut ring = this.write(t);
        if ring.len() >= ring.limit.get() {
            raise!(IndexError, "deque already at its maximum size");
        }
        Ok(ring.insert(bound_in(index, ring.len()).min(ring.len()), value))
    }

    /// How many items equal `value`.
    fn count(t, this: Gc<Deque>, value: Value, /) -> Result<usize> {
        let (mut count, mut from) = (0, 0);
        while let Some((position, _)) = find(t, this, from..usize::MAX, value, &RuntimeError)? {
            (count, from) = (count + 1, position + 1);
        }
        Ok(count)
    }

    /// Where the first item that equals `value` is. Raise ValueError if there is none.
    fn index(
        t, this: Gc<Deque>, value: Value, start: SearchBound = SearchBound(0),
        stop: SearchBound = SearchBound(i64::MAX), /
    ) -> Result<usize> {
        let found = find(t, this, start.until(stop, this.len()), value, &RuntimeError)?;
        found.map(|(position, _)| position).ok_or_else(|| error!(ValueError, "deque.index(x): x not in deque"))
    }

    /// Take out the first item that equals `value`. Raise ValueError if there is none.
    fn remove(t, this: Gc<Deque>, value: Value, /) -> Result<()> {
        while let Some((position, version)) = find(t, this, 0..usize::MAX, value, &IndexError)? {
            let mut ring = this.write(t);
            if ring.version() == version {
                return Ok(ring.remove(position));
            }
        }
        raise!(ValueError, "deque.remove(x): x not in deque")
    }
}

comparison_methods!(ORDER by compare);

fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let (Some(left), Some(right)) = (this.cast::<Deque>(), other.cast::<Deque>()) else { return Ok(None) };
    if matches!(operator, CompareOp::Eq | CompareOp::Ne) && (left == right || left.len() != right.len()) {
        return Ok(Some(Value::bool((left == right) == (operator == CompareOp::Eq))));
    }
    let (left, right) = (ops::collect(t, this)?, ops::collect(t, other)?);
    ops::compare_sequences(t, operator, left.iter().copied(), right.iter().copied()).map(Some)
}

fn snapshot(t: &Thread, deque: Value) -> Result<Values<'_>> {
    Ok(Gc::<Deque>::require(t, deque)?.to_values(t))
}

fn max_len(deque: Gc<Deque>) -> Option<usize> {
    Some(deque.limit.get()).filter(|&limit| limit != usize::MAX)
}

#[cold]
fn out_of_range() -> Error {
    error!(IndexError, "deque index out of range")
}

#[cold]
fn nothing_to_pop() -> Error {
    error!(IndexError, "pop from an empty deque")
}

#[cold]
fn mutated(class: &'static ClassDef) -> Error {
    Error::new(class, format_args!("deque mutated during iteration"))
}

#[inline]
fn to_index(t: &Thread, key: Value) -> Result<i64> {
    let wrong = || error!(TypeError, "sequence index must be integer, not '{}'", key.type_name());
    index_sized(t, key, &IndexError)?.ok_or_else(wrong)
}

/// The first position in `range` with an equal item, and the version that it is true of. A comparison that changes the
/// deque raises `mutation`.
fn find(
    t: &Thread,
    deque: Gc<Deque>,
    range: std::ops::Range<usize>,
    wanted: Value,
    mutation: &'static ClassDef,
) -> Result<Option<(usize, usize)>> {
    // Comparing numbers and strings runs no Python code, so that much of the search is one step.
    let differs = |item| {
        item != wanted && ops::simple_order(item, wanted).is_some_and(|order| order.is_none_or(|order| order.is_ne()))
    };
    let (mut rest, mut expected) = (range, None);
    loop {
        let next =
            |deque: &Deque| rest.clone().map_while(|at| Some((at, deque.peek(at)?))).find(|&(_, item)| !differs(item));
        let (candidate, version) = deque.read(t, next);
        if expected.replace(version).is_some_and(|expected| expected != version) {
            return Err(mutated(mutation));
        }
        let Some((position, item)) = candidate else { return Ok(None) };
        if item == wanted || ops::simple_order(item, wanted).is_some() {
            return Ok(Some((position, version)));
        } else if ops::equal(t, item, wanted)? {
            return if deque.version() == version { Ok(Some((position, version))) } else { Err(mutated(mutation)) };
        }
        t.poll()?;
        rest.start = position + 1;
    }
}

/// Whether it has more items than it keeps in memory.
fn is_lazy(t: &Thread, iterable: Value) -> bool {
    iterable.kind() == Kind::Range || iterable.class(t).next.is_some()
}

fn extend(t: &Thread, deque: Gc<Deque>, end: End, iterable: Value) -> Result<()> {
    if deque.limit.get() == 0 {
        return ops::for_each(t, iterable, |_| Ok(()));
    } else if iterable != deque.into()
        && (!has_snapshot(t, iterable) || is_lazy(t, iterable) && max_len(deque).is_some())
    {
        return ops::for_each(t, iterable, |item| Ok(deque.write(t).push(end, item)));
    }
    let (items, mut ring) = (ops::collect(t, iterable)?, deque.write(t));
    Ok(ring.extend(end, &items))
}

fn copy(t: &Thread, deque: Gc<Deque>) -> Result<Gc<Deque>> {
    if deque.value().exact::<Deque>().is_some() {
        let copy = t.new(Deque::empty(t, deque.limit.get()));
        return extend(t, copy, End::Right, deque.into()).map(|()| copy);
    }
    let arguments = [deque.into(), max_len(deque).into_value(t)?];
    let copy = ops::call(t, deque.class().into(), &arguments[..=usize::from(!arguments[1].is_none())])?;
    let wrong = || error!(TypeError, "{}() must return a deque, not {}", deque.value().type_name(), copy.type_name());
    copy.cast().ok_or_else(wrong)
}

fn multiply(t: &Thread, target: impl FnOnce() -> Result<Gc<Deque>>, times: Value) -> Result<Value> {
    let Some(times) = repeat_count(t, times)? else { return Ok(Value::NOT_IMPLEMENTED) };
    let deque = target()?;
    let items = snapshot(t, deque.into())?;
    let product = repeated(t, &items, times.min(deque.limit.get().div_ceil(items.len().max(1))))?;
    let mut ring = deque.write(t);
    ring.clear();
    ring.extend(End::Right, &product);
    Ok(deque.into())
}

traced! {
    pub struct DequeIterator {
        deque: Gc<Deque>,
        /// The version that the deque must keep.
        version: usize,
        len: usize,
        remaining: Scalar<usize>,
        is_backward: bool,
    }
}

impl DequeIterator {
    fn new(t: &Thread, deque: Gc<Deque>, class: &'static ClassDef, skipped: usize) -> Gc<DequeIterator> {
        let (len, version) = deque.read(t, Deque::len);
        let remaining = len.saturating_sub(skipped).into();
        t.new_of(class, DequeIterator { deque, version, len, remaining, is_backward: class.is(&REVERSE_ITERATOR) })
    }
}

methods! { ITERATOR_METHODS:
    fn __new__(t, class: Gc<Type>, deque: Gc<Deque>, index: i64 = 0, /) -> Gc<DequeIterator> {
        DequeIterator::new(t, deque, class.native.unwrap_or(&ITERATOR), index.max(0) as usize)
    }

    next fn __next__(t, this: Gc<DequeIterator>) -> Result<Option<Value>> {
        let remaining = this.remaining.get();
        let position = if this.is_backward { remaining.checked_sub(1) } else { Some(this.len - remaining) };
        let item = position.and_then(|position| this.deque.peek(position));
        if position.is_some() && this.deque.version() != this.version {
            this.remaining.set(0);
            return Err(mutated(&RuntimeError));
        }
        this.remaining.set(remaining.saturating_sub(1));
        Ok(item)
    }

    fn __length_hint__(t, this: Gc<DequeIterator>) -> usize { this.remaining.get() }

    fn __reduce__(t, this: Gc<DequeIterator>) -> Result<Value> {
        (this.class(), (this.deque, this.deque.len().saturating_sub(this.remaining.get()))).into_value(t)
    }
}
