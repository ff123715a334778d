//! What lists, tuples, dicts, sets and their kin have in common.

use std::ops::Range;

pub(crate) use super::numeric::comparison_methods;
use crate::ops::SliceBounds;
use crate::ops::native::prelude::*;
use crate::text::{number, quote};

methods! { pub GENERIC:
    /// The class with type arguments, for annotations.
    class fn __class_getitem__(t, class: Gc<Type>, key: Value, /) -> Result<Value> {
        super::generic_alias::new(t, class.into(), key)
    }
}

/// The result of a binary operator, which has none for an operand that it does not handle.
#[inline(always)]
pub fn or_not_implemented(result: Option<impl Into<Value>>) -> Value {
    result.map_or(Value::NOT_IMPLEMENTED, Into::into)
}

/// For a `__new__` that takes no keywords, but lets those through that a subclass's `__init__` may want.
#[inline]
pub fn refuse_keywords(t: &Thread, class: Gc<Type>, name: &str, keywords: Keywords) -> Result<()> {
    let is_default = |init| ops::is_native_of(t, init, Kind::Instance);
    if !keywords.is_empty() && class.lookup(t, name!(t, "__init__")).is_none_or(is_default) {
        raise!(TypeError, "{name}() takes no keyword arguments");
    }
    Ok(())
}

/// What is between the brackets after a sequence.
pub enum Subscript {
    Index(i64),
    Slice(SliceBounds),
}

impl Subscript {
    #[inline(always)]
    pub fn new(t: &Thread, key: Value, sequence: &str) -> Result<Subscript> {
        if let Some(slice) = key.cast::<Slice>() {
            return SliceBounds::of(t, slice).map(Subscript::Slice);
        }
        let wrong = || error!(TypeError, "{sequence} indices must be integers or slices, not {}", key.type_name());
        index_sized(t, key, &exceptions::IndexError)?.map(Subscript::Index).ok_or_else(wrong)
    }
}

/// `None` if the value has no `__index__`, and the error `overflow` if it is too large.
#[inline]
pub fn index_sized(t: &Thread, value: Value, overflow: &'static ClassDef) -> Result<Option<i64>> {
    let too_large = || Error::new(overflow, format_args!("cannot fit 'int' into an index-sized integer"));
    ops::optional_index(t, value)?.map(|int| int.as_i64().ok_or_else(too_large)).transpose()
}

/// The right operand of `sequence * times`.
pub fn repeat_count(t: &Thread, times: Value) -> Result<Option<usize>> {
    Ok(index_sized(t, times, &exceptions::OverflowError)?.map(|times| times.max(0) as usize))
}

pub fn repeated<'t>(t: &'t Thread, items: &[Value], times: usize) -> Result<Values<'t>> {
    let len = items.len().saturating_mul(times);
    t.reserve(len, size_of::<Value>())?;
    Ok(Values::cycling(t, items, len))
}

pub fn concatenated<'t>(t: &'t Thread, first: &[Value], second: &[Value]) -> Result<Values<'t>> {
    let len = first.len() + second.len();
    t.reserve(len, size_of::<Value>())?;
    Ok(Values::joining(t, &[first, second]))
}

/// The position that `index` names among `len` items. A negative one counts from the end.
#[inline]
pub fn position_in(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok().filter(|&position| position < len)
}

/// As `position_in`, but 0 for one before the start, and with no upper limit.
#[inline]
pub fn bound_in(index: i64, len: usize) -> usize {
    if index < 0 { (index + len as i64).max(0) as usize } else { index as usize }
}

/// The `start` or `stop` of an `index` method.
#[derive(Clone, Copy)]
pub struct SearchBound(pub i64);

impl SearchBound {
    pub fn until(self, stop: SearchBound, len: usize) -> Range<usize> {
        bound_in(self.0, len)..bound_in(stop.0, len)
    }
}

impl FromValue for SearchBound {
    fn from_value(t: &Thread, value: Value) -> Result<Option<SearchBound>> {
        match ops::optional_index(t, value)? {
            Some(int) => Ok(Some(SearchBound(ops::to_clamped(t, int)?))),
            None => raise!(TypeError, "slice indices must be integers or have an __index__ method"),
        }
    }
}

/// The first position in `range` whose item equals `wanted`.
#[inline]
pub fn find_in(
    t: &Thread,
    range: Range<usize>,
    item_at: impl Fn(usize) -> Option<Value>,
    wanted: Value,
) -> Result<Option<usize>> {
    Ok(ops::position_of(t, range.clone().map_while(item_at), wanted)?.map(|found| range.start + found))
}

pub fn count_in(t: &Thread, mut items: impl Iterator<Item = Value>, wanted: Value) -> Result<usize> {
    let mut count = 0;
    while ops::position_of(t, &mut items, wanted)?.is_some() {
        count += 1;
    }
    Ok(count)
}

/// Appends what `push` writes for each of `items`, with commas between.
pub fn push_separated<T>(
    text: &mut TextBuf,
    items: impl Iterator<Item = T>,
    mut push: impl FnMut(&mut TextBuf, T) -> Result<()>,
) -> Result<()> {
    for (position, item) in items.enumerate() {
        if position > 0 {
            text.push(", ");
        }
        push(text, item)?;
    }
    Ok(())
}

pub fn push_repr(t: &Thread, text: &mut TextBuf, value: Value) -> Result<()> {
    t.poll()?;
    match (value.as_small(), value.as_unboxed_float(), value.exact::<Str>()) {
        (Some(int), ..) => number::push_decimal(text, int),
        (_, Some(float), _) => number::push_float_repr(text, float),
        (.., Some(string)) => quote::push_repr(text, string.text()),
        _ => text.push(ops::repr(t, value)?.text()),
    }
    Ok(())
}

/// The text that `write` builds, or `ellipsis` if the container is met within itself.
pub fn repr_once(
    t: &Thread,
    container: Value,
    ellipsis: &str,
    write: impl FnOnce(&mut TextBuf) -> Result<()>,
) -> Result<Gc<Str>> {
    let mut text = TextBuf::with_capacity(128);
    let written = ops::unless_recursive(t, container, || write(&mut text))?;
    Ok(if written.is_some() { Str::new(t, &text) } else { Str::new(t, ellipsis) })
}

/// The `repr` of each item, between `open` and `close`.
pub fn repr_items(
    t: &Thread,
    container: Value,
    [open, close, ellipsis]: [&str; 3],
    items: impl Iterator<Item = Value>,
) -> Result<Gc<Str>> {
    repr_once(t, container, ellipsis, |text| {
        text.push(open);
        push_separated(text, items, |text, item| push_repr(t, text, item))?;
        text.push(close);
        Ok(())
    })
}

/// Whether `ops::collect` takes the items in one step, running no Python code.
#[inline]
pub fn has_snapshot(t: &Thread, iterable: Value) -> bool {
    matches!(
        iterable.exact_kind(),
        Kind::List | Kind::Tuple | Kind::Set | Kind::Dict | Kind::Range | Kind::Str | Kind::Bytes
    ) || iterable.class(t).native.is_some_and(|def| def.snapshot.is_some())
}

/// The `__reduce__` of an iterator that has `rest` still to give.
pub fn reduce_to_list(t: &Thread, rest: Value) -> Result<Value> {
    (ops::import_from(t, "builtins", "iter")?, (ops::collect(t, rest)?.into_list(),)).into_value(t)
}

pub fn state_of(t: &Thread, object: Value) -> Result<Value> {
    ops::call_method(t, object, name!(t, "__getstate__"), &[])
}
