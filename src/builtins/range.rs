//! `range` and its iterators.

use super::numeric::comparison_methods;
use super::{int, slice};
use crate::bytecode::BinaryOp::{Add, FloorDivide, Multiply, Remainder, Subtract};
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

const ZERO: Value = Value::small(0);
const ONE: Value = Value::small(1);

/// A range of exact ints, whose step is not zero.
#[inline]
fn new(t: &Thread, start: Value, stop: Value, step: Value) -> Result<Gc<Range>> {
    let len = match (start.as_small(), stop.as_small(), step.as_small()) {
        (Some(start), Some(stop), Some(1)) => Value::int(t, (stop - start).max(0)),
        (Some(start), Some(stop), Some(step)) => {
            let distance = ((stop - start) * step.signum()).max(0) as u64;
            Value::int(t, distance.div_ceil(step.unsigned_abs()) as i64)
        }
        _ => {
            let negated = ops::binary(t, FloorDivide, ops::binary(t, Subtract, start, stop)?, step)?;
            if int::is_negative(negated) { ops::binary(t, Subtract, ZERO, negated)? } else { ZERO }
        }
    };
    Ok(t.new(Range { start, stop, step, len }))
}

/// The item that `index` would have if the range had no ends.
#[inline]
fn nth(t: &Thread, range: Gc<Range>, index: Value) -> Result<Value> {
    ops::binary(t, Add, range.start, ops::binary(t, Multiply, index, range.step)?)
}

fn has_index(range: Gc<Range>, index: Value) -> bool {
    !int::is_negative(index) && int::order(index, range.len).is_lt()
}

/// The items from `start` to `stop` by `step`, which are indices.
fn part(t: &Thread, range: Gc<Range>, [start, stop, step]: [Value; 3]) -> Result<Gc<Range>> {
    new(t, nth(t, range, start)?, nth(t, range, stop)?, ops::binary(t, Multiply, range.step, step)?)
}

fn get_item(t: &Thread, range: Gc<Range>, key: Value) -> Result<Value> {
    if let Some(slice) = key.cast() {
        return part(t, range, slice::indices(t, slice, range.len)?).map(Value::from);
    }
    let Some(index) = ops::optional_index(t, key)?.map(|index| int::exact(t, index)) else {
        raise!(TypeError, "range indices must be integers or slices, not {}", key.type_name());
    };
    let index = if int::is_negative(index) { ops::binary(t, Add, index, range.len)? } else { index };
    if has_index(range, index) { nth(t, range, index) } else { raise!(IndexError, "range object index out of range") }
}

fn find(t: &Thread, range: Gc<Range>, value: Value) -> Result<Option<Value>> {
    if int::is_builtin(value) {
        let offset = ops::binary(t, Subtract, value, range.start)?;
        let index = ops::binary(t, FloorDivide, offset, range.step)?;
        return Ok((has_index(range, index) && ops::binary(t, Remainder, offset, range.step)? == ZERO).then_some(index));
    }
    let (mut items, mut index) = (ops::Items::new(t, range.into())?, 0);
    while let Some(item) = items.next(t)? {
        if ops::equal(t, item, value)? {
            return Ok(Some(Value::int(t, index)));
        }
        index += 1;
    }
    Ok(None)
}

fn count(t: &Thread, range: Gc<Range>, value: Value) -> Result<usize> {
    if int::is_builtin(value) {
        return Ok(find(t, range, value)?.iter().len());
    }
    let mut count = 0;
    ops::for_each(t, range.into(), |item| ops::equal(t, item, value).map(|is_equal| count += usize::from(is_equal)))?;
    Ok(count)
}

/// What decides the items, so that equal ranges have equal keys.
fn key(range: Gc<Range>) -> [Value; 3] {
    match range.len {
        ZERO => [ZERO, Value::NONE, Value::NONE],
        ONE => [ONE, range.start, Value::NONE],
        len => [len, range.start, range.step],
    }
}

fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let (Some(lhs), Some(rhs), CompareOp::Eq | CompareOp::Ne) = (lhs.cast(), rhs.cast(), operator) else {
        return Ok(None);
    };
    ops::compare_sequences(t, operator, key(lhs).into_iter(), key(rhs).into_iter()).map(Some)
}

#[inline]
fn iterate(t: &Thread, range: Gc<Range>) -> Value {
    match [range.start, range.step, range.len, range.stop].map(Value::as_i64) {
        [Some(start), Some(step), Some(len), Some(_)] => {
            t.new(RangeIterator { start, step, len, index: Scalar::default(), range }).into()
        }
        _ => t.new(LongRangeIterator { range, index: Field::new(ZERO) }).into(),
    }
}

/// How to pickle an iterator that has got to `index`.
fn reduce_iterator(t: &Thread, range: Gc<Range>, index: Value) -> Result<Value> {
    let rest = new(t, nth(t, range, index)?, range.stop, range.step)?;
    (ops::import_from(t, "builtins", "iter")?, (rest,), ()).into_value(t)
}

/// Where an iterator at `index` is after skipping `count` items.
fn skip(t: &Thread, range: Gc<Range>, index: Value, count: Value) -> Result<Value> {
    if count.exact_kind() != Kind::Int {
        raise!(TypeError, "state must be an int, not {}", count.type_name());
    }
    let index = if int::is_negative(count) { index } else { ops::binary(t, Add, index, count)? };
    Ok(if has_index(range, index) { index } else { range.len })
}

comparison_methods!(COMPARISONS by compare);

methods! { pub RANGE:
    fn __new__(t, class: Value, ..arguments) -> Result<Gc<Range>> {
        let [start, stop, step] = slice::bounds("range", arguments, ZERO, ONE)?;
        let (start, stop, step) = (int::exact_index(t, start)?, int::exact_index(t, stop)?, int::exact_index(t, step)?);
        if step == ZERO {
            raise!(ValueError, "range() arg 3 must not be zero");
        }
        new(t, start, stop, step)
    }

    fn __repr__(t, this: Gc<Range>) -> Result<Gc<Str>> {
        let shown = &[this.start, this.stop, this.step][..if this.step == ONE { 2 } else { 3 }];
        Ok(Str::new(t, "range").concat(t, ops::repr(t, Tuple::new(t, shown).into())?))
    }

    fn __reversed__(t, this: Gc<Range>) -> Result<Value> {
        let last = ops::binary(t, Subtract, this.len, ONE)?;
        Ok(iterate(t, part(t, this, [last, Value::small(-1), Value::small(-1)])?))
    }

    fn __iter__(t, this: Gc<Range>) -> Value { iterate(t, this) }
    fn __len__(t, this: Gc<Range>) -> Result<i64> { ops::to_i64(t, this.len) }
    fn __bool__(t, this: Gc<Range>) -> bool { this.len != ZERO }
    fn __hash__(t, this: Gc<Range>) -> Result<i64> { ops::hash_items(t, &key(this)) }
    fn __getitem__(t, this: Gc<Range>, key: Value, /) -> Result<Value> { get_item(t, this, key) }
    fn __contains__(t, this: Gc<Range>, key: Value, /) -> Result<bool> { Ok(find(t, this, key)?.is_some()) }

    fn __reduce__(t, this: Gc<Range>) -> Result<Value> {
        (this.class(), (this.start, this.stop, this.step)).into_value(t)
    }

    get fn start(t, this: Gc<Range>) -> Value { this.start }
    get fn stop(t, this: Gc<Range>) -> Value { this.stop }
    get fn step(t, this: Gc<Range>) -> Value { this.step }

    /// How many items equal the value.
    fn count(t, this: Gc<Range>, value: Value, /) -> Result<usize> { count(t, this, value) }

    /// The position of the value. Raises ValueError if it is not there.
    fn index(t, this: Gc<Range>, value: Value, /) -> Result<Value> {
        let kind = if int::is_builtin(value) { "range" } else { "sequence" };
        find(t, this, value)?.ok_or_else(|| error!(ValueError, "{kind}.index(x): x not in {kind}"))
    }
}

traced! {
    /// Its only state is one word, so threads that share it may repeat an item but never get one outside the range.
    pub struct RangeIterator {
        start: i64,
        step: i64,
        len: i64,
        index: Scalar<i64>,
        range: Gc<Range>,
    }

    pub struct LongRangeIterator {
        range: Gc<Range>,
        index: Field<Value>,
    }
}

class! {
    static ITERATOR = "range_iterator" for RangeIterator, members [ITERATOR_METHODS], snapshot rest;
    static LONG_ITERATOR = "longrange_iterator" for LongRangeIterator, members [LONG_ITERATOR_METHODS];
}

/// Ends an iterator, and returns the items that it had still to give.
fn rest(t: &Thread, iterator: Value) -> Result<Values<'_>> {
    let iterator = Gc::<RangeIterator>::require(t, iterator)?;
    let index = iterator.index.get();
    let count = (iterator.len - index) as usize;
    t.reserve(count, size_of::<Value>())?;
    iterator.index.set(iterator.len);
    Ok(Values::from_fn(t, count, |nth| iterator.item(t, index + nth as i64)))
}

impl RangeIterator {
    #[inline(always)]
    fn item(&self, t: &Thread, index: i64) -> Value {
        Value::int(t, self.start.wrapping_add(index.wrapping_mul(self.step)))
    }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<RangeIterator>) -> Result<Option<Value>> {
        let index = this.index.get();
        Ok((index < this.len).then(|| {
            this.index.set(index + 1);
            this.item(t, index)
        }))
    }

    fn __length_hint__(t, this: Gc<RangeIterator>) -> i64 { this.len - this.index.get() }

    fn __reduce__(t, this: Gc<RangeIterator>) -> Result<Value> {
        reduce_iterator(t, this.range, Value::int(t, this.index.get()))
    }

    fn __setstate__(t, this: Gc<RangeIterator>, state: i64, /) -> () {
        this.index.set(this.index.get().saturating_add(state.max(0)).min(this.len));
    }
}

methods! { LONG_ITERATOR_METHODS:
    next fn __next__(t, this: Gc<LongRangeIterator>) -> Result<Option<Value>> {
        let index = this.index.get();
        if !has_index(this.range, index) {
            return Ok(None);
        }
        this.index.set(ops::binary(t, Add, index, ONE)?);
        nth(t, this.range, index).map(Some)
    }

    fn __length_hint__(t, this: Gc<LongRangeIterator>) -> Result<Value> {
        ops::binary(t, Subtract, this.range.len, this.index.get())
    }

    fn __reduce__(t, this: Gc<LongRangeIterator>) -> Result<Value> { reduce_iterator(t, this.range, this.index.get()) }

    fn __setstate__(t, this: Gc<LongRangeIterator>, state: Value, /) -> Result<()> {
        skip(t, this.range, this.index.get(), state).map(|index| this.index.set(index))
    }
}
