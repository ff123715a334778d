//! Iteration.

use super::native::methods;
use super::*;
use crate::object::exceptions::{IndexError, StopIteration};

/// `iter(iterable)`
pub fn iter(t: &Thread, iterable: Value) -> Result<Value> {
    if iterable.as_plain_generator().is_some() {
        return Ok(iterable);
    }
    let iterator = match iterable.class(t).lookup(t, name!(t, "__iter__")) {
        Some(method) if !method.is_none() => call_on_operands(t, method, [iterable])?,
        None if has_special(t, iterable, name!(t, "__getitem__")) => {
            return Ok(t
                .new(SequenceIterator { sequence: Field::new(Some(iterable)), index: Scalar::default() })
                .into());
        }
        _ => raise!(TypeError, "'{}' object is not iterable", iterable.type_name()),
    };
    if is_iterator(t, iterator) {
        Ok(iterator)
    } else {
        raise!(TypeError, "iter() returned non-iterator of type '{}'", iterator.type_name())
    }
}

#[inline]
pub fn is_iterator(t: &Thread, value: Value) -> bool {
    value.class(t).next.is_some() || has_special(t, value, name!(t, "__next__"))
}

/// Whether `iter` has anything to try.
pub fn is_iterable(t: &Thread, value: Value) -> bool {
    has_special(t, value, name!(t, "__iter__")) || has_special(t, value, name!(t, "__getitem__"))
}

/// The next item, or `None` at the end. A safepoint, so a native loop over it can be interrupted.
#[inline]
pub fn next(t: &Thread, iterator: Value) -> Result<Option<Value>> {
    t.poll()?;
    t.check_stack(" while iterating")?;
    if let Some(step) = iterator.class(t).next {
        return step(t, iterator);
    }
    next_of_other(t, iterator)
}

fn next_of_other(t: &Thread, iterator: Value) -> Result<Option<Value>> {
    if let Some(generator) = iterator.as_plain_generator() {
        return (t.hooks.resume)(t, generator, Ok(Value::NONE)).map(Resumed::yielded);
    }
    match call_special(t, iterator, name!(t, "__next__"), &[]) {
        Ok(None) => raise!(TypeError, "'{}' object is not an iterator", iterator.type_name()),
        Err(error) if error.is(&StopIteration) => Ok(None),
        result => result,
    }
}

/// The items of an iterable, for a native loop. A list or a tuple is read in place.
#[derive(Clone, Copy)]
pub enum Items {
    List(Gc<List>, usize),
    Tuple(Gc<Tuple>, usize),
    Iterator(Value),
}

impl Items {
    #[inline]
    pub fn new(t: &Thread, iterable: Value) -> Result<Items> {
        Ok(match (iterable.cast_if(t, Trait::CoreIter), iterable.cast_if(t, Trait::CoreIter)) {
            (Some(list), _) => Items::List(list, 0),
            (_, Some(tuple)) => Items::Tuple(tuple, 0),
            _ => Items::Iterator(iter(t, iterable)?),
        })
    }

    /// A safepoint.
    #[inline(always)]
    pub fn next(&mut self, t: &Thread) -> Result<Option<Value>> {
        let (item, index) = match self {
            Items::Iterator(iterator) => return next(t, *iterator),
            Items::List(list, index) => (list.get(*index), index),
            Items::Tuple(tuple, index) => (tuple.items().get(*index).copied(), index),
        };
        *index += 1;
        t.poll().map(|()| item)
    }

    /// The next item that `absorb`, which must reach no safepoint, has not taken. A generator runs on for as long as its
    /// items are taken, and an item that it passes on from a `yield from` may come back without having been offered.
    #[inline(always)]
    pub fn next_unless(&mut self, t: &Thread, mut absorb: impl FnMut(Value) -> bool) -> Result<Option<Value>> {
        if let Items::Iterator(iterator) = self
            && let Some(generator) = iterator.as_plain_generator()
        {
            return (t.hooks.drain)(t, generator, &mut absorb).map(Resumed::yielded);
        }
        loop {
            match self.next(t)? {
                Some(item) if absorb(item) => {}
                item => return Ok(item),
            }
        }
    }
}

/// `for item in iterable: body(item)`
#[inline]
pub fn for_each(t: &Thread, iterable: Value, mut body: impl FnMut(Value) -> Result<()>) -> Result<()> {
    let mut items = Items::new(t, iterable)?;
    while let Some(item) = items.next(t)? {
        body(item)?;
    }
    Ok(())
}

/// All the items of an iterable. Those of an exact builtin container are those of one instant.
pub fn collect(t: &Thread, iterable: Value) -> Result<Values<'_>> {
    if let Some(list) = iterable.exact::<List>() {
        return Ok(list.to_values(t));
    } else if let Some(tuple) = iterable.exact::<Tuple>() {
        return Ok(Values::from_slice(t, tuple.items()));
    } else if let Some(set) = iterable.exact::<Set>() {
        return Ok(set.to_values(t));
    } else if let Some(dict) = iterable.exact::<Dict>() {
        return Ok(dict.to_values(t, |key, _| key));
    } else if let Some(string) = iterable.exact::<Str>() {
        t.reserve(string.len(), size_of::<Value>())?;
        let characters = string.text().code_points().map(|c| Str::from_code_point(t, c).into());
        return Ok(Values::from_exact(t, string.len(), characters));
    } else if let Some(bytes) = iterable.exact::<Bytes>().map(|bytes| bytes.as_slice()) {
        t.reserve(bytes.len(), size_of::<Value>())?;
        return Ok(Values::from_exact(t, bytes.len(), bytes.iter().map(|&byte| Value::small(byte.into()))));
    }
    if let Some(range) = iterable.exact::<Range>().filter(|range| range.stop.as_small().is_some())
        && let [Some(start), Some(step), Some(len)] = [range.start, range.step, range.len].map(Value::as_small)
    {
        t.reserve(len as usize, size_of::<Value>())?;
        return Ok(Values::from_fn(t, len as usize, |nth| Value::small(start + nth as i64 * step)));
    }
    let snapshot = iterable.class(t).native.and_then(|def| def.snapshot);
    if let Some(snapshot) = snapshot {
        return snapshot(t, iterable);
    }
    let (mut items, mut values) = (Items::new(t, iterable)?, Values::with_capacity(t, 4));
    while let Some(item) = items.next_unless(t, |item| (values.push(item), true).1)? {
        values.push(item);
    }
    Ok(values)
}

/// `tuple(iterable)`
pub fn to_tuple(t: &Thread, iterable: Value) -> Result<Gc<Tuple>> {
    match iterable.exact::<List>() {
        Some(list) => Ok(list.with_items(t, |items| Tuple::new(t, items))),
        None => iterable.exact().map_or_else(|| Ok(collect(t, iterable)?.into_tuple()), Ok),
    }
}

/// Exactly `count` items, with the errors of an unpacking assignment.
pub fn unpack(t: &Thread, iterable: Value, count: usize) -> Result<Values<'_>> {
    let (mut items, mut values) = (items_to_unpack(t, iterable)?, Values::with_capacity(t, count));
    while let Some(item) = items.next(t)? {
        if values.len() == count {
            let is_sized = matches!(iterable.exact_kind(), Kind::List | Kind::Tuple | Kind::Dict);
            let got = simple_len(iterable).filter(|_| is_sized).map(|len| format!(", got {len}")).unwrap_or_default();
            raise!(ValueError, "too many values to unpack (expected {count}{got})");
        }
        values.push(item);
    }
    if values.len() < count {
        raise!(ValueError, "not enough values to unpack (expected {count}, got {})", values.len());
    }
    Ok(values)
}

pub fn items_to_unpack(t: &Thread, iterable: Value) -> Result<Items> {
    let explain = |error| {
        if is_iterable(t, iterable) {
            error
        } else {
            error!(TypeError, "cannot unpack non-iterable {} object", iterable.type_name())
        }
    };
    Items::new(t, iterable).map_err(explain)
}

traced! {
    /// Iterates by `__getitem__`.
    pub struct SequenceIterator {
        sequence: Field<Option<Value>>,
        index: Scalar<i64>,
    }
}

class! {
    static SEQUENCE_ITERATOR = "iterator" for SequenceIterator, members [METHODS];
}

methods! { METHODS:
    next fn __next__(t, this: Gc<SequenceIterator>) -> Result<Option<Value>> {
        let (Some(sequence), index) = (this.sequence.get(), this.index.get()) else { return Ok(None) };
        let after = index.checked_add(1).ok_or_else(|| error!(OverflowError, "iter index too large"))?;
        match get_item(t, sequence, Value::int(t, index)) {
            Ok(item) => {
                this.index.set(after);
                Ok(Some(item))
            }
            Err(error) if error.is(&IndexError) || error.is(&StopIteration) => {
                this.sequence.set(None);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn __length_hint__(t, this: Gc<SequenceIterator>) -> Result<Value> {
        let len = this.sequence.get().map_or(Ok(Some(0)), |sequence| optional_len(t, sequence))?;
        Ok(len.map_or(Value::NOT_IMPLEMENTED, |len| Value::int(t, (len as i64 - this.index.get()).max(0))))
    }

    fn __reduce__(t, this: Gc<SequenceIterator>) -> Result<Value> {
        let iter = import_from(t, "builtins", "iter")?;
        match this.sequence.get() {
            Some(sequence) => native::IntoValue::into_value((iter, (sequence,), this.index.get()), t),
            None => native::IntoValue::into_value((iter, (Tuple::empty(t),)), t),
        }
    }

    fn __setstate__(t, this: Gc<SequenceIterator>, index: i64, /) -> () {
        this.index.set(index.max(0));
    }
}
