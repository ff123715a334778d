//! `slice`

use super::int;
use super::numeric::comparison_methods;
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;

fn parts(slice: Gc<Slice>) -> [Value; 3] {
    [slice.start, slice.stop, slice.step]
}

/// The start, stop and step that a slice has in a sequence of `len` items. All are ints of any size.
pub fn indices(t: &Thread, slice: Gc<Slice>, len: Value) -> Result<[Value; 3]> {
    let index = |bound: Value| match ops::optional_index(t, bound)? {
        Some(index) => Ok(int::exact(t, index)),
        None => raise!(TypeError, "slice indices must be integers or None or have an __index__ method"),
    };
    let step = slice.step.not_none().map_or(Ok(Value::small(1)), index)?;
    if step == Value::small(0) {
        raise!(ValueError, "slice step cannot be zero");
    }
    let is_backward = int::is_negative(step);
    let lowest = Value::small(-i64::from(is_backward));
    let highest = ops::binary(t, BinaryOp::Add, len, lowest)?;
    let fit = |bound: Value, default: Value| -> Result<Value> {
        let Some(bound) = bound.not_none().map(index).transpose()? else { return Ok(default) };
        let bound = if int::is_negative(bound) { ops::binary(t, BinaryOp::Add, bound, len)? } else { bound };
        let order = |lhs: &Value, rhs: &Value| int::order(*lhs, *rhs);
        Ok(std::cmp::min_by(std::cmp::max_by(bound, lowest, order), highest, order))
    };
    let (first, last) = if is_backward { (highest, lowest) } else { (lowest, highest) };
    Ok([fit(slice.start, first)?, fit(slice.stop, last)?, step])
}

fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let (Some(lhs), Some(rhs)) = (lhs.cast(), rhs.cast()) else { return Ok(None) };
    ops::compare_sequences(t, operator, parts(lhs).into_iter(), parts(rhs).into_iter()).map(Some)
}

/// The arguments of `range` or `slice`, where a lone one is the stop.
#[inline(always)]
pub fn bounds(name: &str, arguments: Arguments, start: Value, step: Value) -> Result<[Value; 3]> {
    match *arguments.values {
        _ if !arguments.names.is_empty() => raise!(TypeError, "{name}() takes no keyword arguments"),
        [stop] => Ok([start, stop, step]),
        [start, stop] => Ok([start, stop, step]),
        [start, stop, step] => Ok([start, stop, step]),
        [] => raise!(TypeError, "{name} expected at least 1 argument, got 0"),
        _ => raise!(TypeError, "{name} expected at most 3 arguments, got {}", arguments.values.len()),
    }
}

comparison_methods!(COMPARISONS by compare);

methods! { pub SLICE:
    fn __new__(t, class: Value, ..arguments) -> Result<Gc<Slice>> {
        let [start, stop, step] = bounds("slice", arguments, Value::NONE, Value::NONE)?;
        Ok(t.new(Slice { start, stop, step }))
    }

    fn __repr__(t, this: Gc<Slice>) -> Result<Gc<Str>> {
        Ok(Str::new(t, "slice").concat(t, ops::repr(t, Tuple::new(t, &parts(this)).into())?))
    }

    fn __hash__(t, this: Gc<Slice>) -> Result<i64> { ops::hash_items(t, &parts(this)) }
    fn __reduce__(t, this: Gc<Slice>) -> (Gc<Type>, Gc<Tuple>) { (this.class(), Tuple::new(t, &parts(this))) }

    get fn start(t, this: Gc<Slice>) -> Value { this.start }
    get fn stop(t, this: Gc<Slice>) -> Value { this.stop }
    get fn step(t, this: Gc<Slice>) -> Value { this.step }

    /// The start, stop and step that the slice has in a sequence of that length.
    fn indices(t, this: Gc<Slice>, length: Value, /) -> Result<Gc<Tuple>> {
        let length = int::exact_index(t, length)?;
        if int::is_negative(length) {
            raise!(ValueError, "length should not be negative");
        }
        Ok(Tuple::new(t, &indices(t, this, length)?))
    }
}
