//! `list`.

mod merge;
mod sort;

pub use sort::sorted;

use super::container::*;
use super::iteration::{LIST_ITERATOR, LIST_REVERSE_ITERATOR, Walk};
use crate::bytecode::CompareOp;
use crate::ops::SliceBounds;
use crate::ops::native::prelude::*;

methods! { pub LIST:
    const fn __doc__(t) -> &'static str { "A mutable sequence: empty, or with the items of an iterable." }

    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<List>> { t.new_as(class, List::empty(t)) }

    fn __init__(t, this: Gc<List>, iterable: Option<Value> = None, /, **keywords) -> Result<()> {
        let is_own = |new| ops::is_native_of(t, new, Kind::List);
        if !keywords.is_empty() && this.class().lookup(t, name!(t, "__new__")).is_some_and(is_own) {
            raise!(TypeError, "list() takes no keyword arguments");
        }
        if this.capacity() > 0 {
            clear(t, this);
        }
        iterable.map_or(Ok(()), |iterable| extend(t, this, iterable))
    }

    fn __len__(t, this: Gc<List>) -> usize { this.len() }
    fn __iter__(t, this: Gc<List>) -> Gc<Walk> { Walk::new(t, &LIST_ITERATOR, this.into(), 0) }

    fn __reversed__(t, this: Gc<List>) -> Gc<Walk> {
        Walk::new(t, &LIST_REVERSE_ITERATOR, this.into(), this.len() as i64 - 1)
    }

    fn __repr__(t, this: Gc<List>) -> Result<Gc<Str>> { repr_items(t, this.into(), ["[", "]", "[...]"], this.iter()) }

    fn __sizeof__(t, this: Gc<List>) -> usize {
        Gc::<List>::END + Gc::<Array>::END + this.capacity() * size_of::<Value>()
    }

    fn __contains__(t, this: Gc<List>, item: Value, /) -> Result<bool> {
        Ok(ops::position_of(t, this.iter(), item)?.is_some())
    }

    fn __getitem__(t, this: Gc<List>, key: Value, /) -> Result<Value> {
        match Subscript::new(t, key, "list")? {
            Subscript::Index(index) => {
                this.get_signed(index).ok_or_else(|| error!(IndexError, "list index out of range"))
            }
            Subscript::Slice(bounds) => Ok(slice(t, this, bounds).into_list().into()),
        }
    }

    fn __setitem__(t, this: Gc<List>, key: Value, value: Value, /) -> Result<()> {
        match Subscript::new(t, key, "list")? {
            Subscript::Index(index) => this.write(t).set_signed(index, value).then_some(()).ok_or_else(no_such_target),
            Subscript::Slice(bounds) => set_slice(t, this, bounds, value),
        }
    }

    fn __delitem__(t, this: Gc<List>, key: Value, /) -> Result<()> {
        match Subscript::new(t, key, "list")? {
            Subscript::Index(index) => remove_at(&mut this.write(t), index).map(drop).ok_or_else(no_such_target),
            Subscript::Slice(bounds) => Ok(delete_slice(t, this, bounds)),
        }
    }

    fn __add__(t, this: Gc<List>, other: Value, /) -> Result<Value> {
        let Some(other) = other.cast::<List>() else { return Ok(Value::NOT_IMPLEMENTED) };
        t.reserve(this.len() + other.len(), size_of::<Value>())?;
        Ok(joined(t, this, other).into_list().into())
    }

    fn __iadd__(t, this: Gc<List>, other: Value, /) -> Result<Gc<List>> { extend(t, this, other).map(|()| this) }
    fn __mul__(t, this: Gc<List>, times: Value, /) -> Result<Value> { multiply(t, this, times) }
    fn __rmul__(t, this: Gc<List>, times: Value, /) -> Result<Value> { multiply(t, this, times) }

    fn __imul__(t, this: Gc<List>, times: Value, /) -> Result<Value> {
        let Some(product) = product(t, this, times)? else { return Ok(Value::NOT_IMPLEMENTED) };
        this.write(t).replace_all(product);
        Ok(this.into())
    }

    /// Add an item at the end.
    fn append(t, this: Gc<List>, object: Value, /) -> () { this.push(t, object) }

    /// Add the items of an iterable at the end.
    fn extend(t, this: Gc<List>, iterable: Value, /) -> Result<()> { extend(t, this, iterable) }

    /// Put an item before the one at `index`.
    fn insert(t, this: Gc<List>, index: i64, object: Value, /) -> () {
        let mut items = this.write(t);
        let at = bound_in(index, items.len()).min(items.len());
        items.splice(at..at, &[object]);
    }

    /// Take the item at `index` out of the list; the last one by default.
    fn pop(t, this: Gc<List>, index: i64 = -1, /) -> Result<Value> {
        let mut items = this.write(t);
        let popped = if index == -1 { items.pop() } else { remove_at(&mut items, index) };
        let problem = if items.is_empty() { "from empty list" } else { "index out of range" };
        popped.ok_or_else(|| error!(IndexError, "pop {problem}"))
    }

    /// Take out the first item that equals `value`. Raise ValueError if there is none.
    fn remove(t, this: Gc<List>, value: Value, /) -> Result<()> { remove(t, this, value) }

    /// Take out every item.
    fn clear(t, this: Gc<List>) -> () { clear(t, this) }

    /// A new list with the same items.
    fn copy(t, this: Gc<List>) -> Gc<List> { this.to_values(t).into_list() }

    /// How many items equal `value`.
    fn count(t, this: Gc<List>, value: Value, /) -> Result<usize> { count_in(t, this.iter(), value) }

    /// Where the first item that equals `value` is. Raise ValueError if there is none.
    fn index(
        t, this: Gc<List>, value: Value, start: SearchBound = SearchBound(0), stop: SearchBound = SearchBound(i64::MAX),
        /
    ) -> Result<usize> {
        let found = find_in(t, start.until(stop, this.len()), |at| this.get(at), value)?;
        found.ok_or_else(|| error!(ValueError, "list.index(x): x not in list"))
    }

    /// Reverse the list in place.
    fn reverse(t, this: Gc<List>) -> () { this.write(t).reverse() }

    /// Sort the list in place, by what `key` gives for each item if there is one. Equal items keep their order.
    fn sort(t, this: Gc<List>, *, key: Value = Value::NONE, reverse: bool = false) -> Result<()> {
        sort::sort(t, this, key.not_none(), reverse)
    }
}

comparison_methods!(ORDER by compare);

fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let (Some(this), Some(other)) = (this.cast::<List>(), other.cast::<List>()) else { return Ok(None) };
    if matches!(operator, CompareOp::Eq | CompareOp::Ne) && this.len() != other.len() {
        return Ok(Some(Value::bool(operator == CompareOp::Ne)));
    }
    let mut at = this.mismatch(other, 0);
    while let (Some(left), Some(right)) = (this.get(at), other.get(at))
        && ops::equal(t, left, right)?
    {
        at = this.mismatch(other, at + 1);
    }
    // Comparing may have changed the lists.
    Ok(Some(match (this.get(at), other.get(at), operator) {
        (Some(_), Some(_), CompareOp::Eq | CompareOp::Ne) => Value::bool(operator == CompareOp::Ne),
        (Some(left), Some(right), _) => ops::compare(t, operator, left, right)?,
        _ => Value::bool(operator.holds(Some(this.len().cmp(&other.len())))),
    }))
}

#[cold]
fn no_such_target() -> Error {
    error!(IndexError, "list assignment index out of range")
}

#[inline(always)]
fn slice(t: &Thread, list: Gc<List>, bounds: SliceBounds) -> Values<'_> {
    match bounds.step {
        1 => list.slice_to_values(t, |len| bounds.fit(len).contiguous().unwrap_or_default()),
        _ => list.pick_to_values(t, |len| bounds.fit(len).positions()),
    }
}

fn joined(t: &Thread, first: Gc<List>, second: Gc<List>) -> Values<'_> {
    match (first.unshared(t), second.unshared(t)) {
        (Some(first), Some(second)) => Values::joining(t, &[&first, &second]),
        _ => Values::joining(t, &[&first.to_values(t), &second.to_values(t)]),
    }
}

/// `list.extend`
pub fn extend(t: &Thread, list: Gc<List>, iterable: Value) -> Result<()> {
    if let Some(tuple) = iterable.exact::<Tuple>() {
        list.write(t).extend(tuple.items());
    } else if let Some(source) = iterable.exact::<List>().filter(|&source| source != list)
        && let (Some(mut items), Some(new)) = (list.unshared(t), source.unshared(t))
    {
        items.extend(&new);
    } else if iterable == list.into() || has_snapshot(t, iterable) {
        let new = if iterable == list.into() { list.to_values(t) } else { ops::collect(t, iterable)? };
        let mut items = list.write(t);
        if items.is_empty() { items.replace_all(new) } else { items.extend(&new) }
    } else {
        extend_by_iterating(t, list, iterable)?;
    }
    Ok(())
}

fn extend_by_iterating(t: &Thread, list: Gc<List>, iterable: Value) -> Result<()> {
    let iterator = ops::iter(t, iterable)?;
    let is_native = iterable.class(t).next.is_some() || iterable.as_plain_generator().is_some();
    let is_silent = is_native && !ops::has_special(t, iterable, name!(t, "__length_hint__"));
    let hint = if is_silent { 0 } else { ops::length_hint(t, iterable, 0)? };
    // As in CPython, a hint so large that the sum overflows is taken for a lie.
    if isize::try_from(list.len() + hint).is_ok() {
        t.reserve(hint, size_of::<Value>())?;
        list.write(t).make_room(if is_native { hint } else { 0 });
    }
    if iterator.as_plain_generator().is_some() {
        let (mut items, push) =
            (ops::Items::Iterator(iterator), |item| list.try_write(t).map(|mut list| list.push(item)));
        while let Some(item) = items.next_unless(t, |item| push(item).is_some())? {
            list.push(t, item);
        }
        return Ok(());
    }
    while let Some(item) = ops::next(t, iterator)? {
        list.push(t, item);
    }
    Ok(())
}

fn clear(t: &Thread, list: Gc<List>) {
    list.write(t).replace_all(Values::new(t));
}

fn remove_at(items: &mut ListGuard, index: i64) -> Option<Value> {
    position_in(index, items.len()).map(|at| items.remove(at))
}

fn remove(t: &Thread, list: Gc<List>, wanted: Value) -> Result<()> {
    let mut candidate = wanted;
    let found = ops::position_of(t, list.iter().inspect(|&item| candidate = item), wanted)?;
    // The item may have moved since it was compared, and the search may have missed one that moved down.
    let mut items = list.write(t);
    let is_match = |&item: &Value| match found {
        Some(_) => item == candidate,
        None => item == wanted || ops::simple_order(item, wanted).flatten().is_some_and(|order| order.is_eq()),
    };
    match found.filter(|&at| items.get(at).is_some_and(is_match)).or_else(|| items.iter().position(is_match)) {
        Some(at) => drop(items.remove(at)),
        None if found.is_some() => {}
        None => raise!(ValueError, "list.remove(x): x not in list"),
    }
    Ok(())
}

fn product(t: &Thread, list: Gc<List>, times: Value) -> Result<Option<Values<'_>>> {
    let Some(times) = repeat_count(t, times)? else { return Ok(None) };
    t.reserve(list.len().saturating_mul(times), size_of::<Value>())?;
    Ok(Some(list.with_items(t, |items| Values::cycling(t, items, items.len().saturating_mul(times)))))
}

fn multiply(t: &Thread, list: Gc<List>, times: Value) -> Result<Value> {
    Ok(or_not_implemented(product(t, list, times)?.map(Values::into_list)))
}

fn set_slice(t: &Thread, list: Gc<List>, bounds: SliceBounds, iterable: Value) -> Result<()> {
    if let Some(source) = iterable.exact::<List>().filter(|&source| source != list)
        && let (Some(mut items), Some(new)) = (list.unshared(t), source.unshared(t))
    {
        return assign(&mut items, bounds, &new);
    } else if !has_snapshot(t, iterable) && !ops::is_iterable(t, iterable) {
        raise!(TypeError, "must assign iterable to extended slice");
    }
    let new = if iterable == list.into() { list.to_values(t) } else { ops::collect(t, iterable)? };
    assign(&mut list.write(t), bounds, &new)
}

fn assign(items: &mut ListGuard, bounds: SliceBounds, new: &[Value]) -> Result<()> {
    let picked = bounds.fit(items.len());
    match picked.contiguous() {
        Some(range) => items.splice(range, new),
        None if picked.count == new.len() => picked.positions().zip(new).for_each(|(at, &item)| items.set(at, item)),
        None => {
            let (given, count) = (new.len(), picked.count);
            raise!(ValueError, "attempt to assign sequence of size {given} to extended slice of size {count}");
        }
    }
    Ok(())
}

fn delete_slice(t: &Thread, list: Gc<List>, bounds: SliceBounds) {
    let mut items = list.write(t);
    let picked = bounds.fit(items.len());
    let (Some(first), Some(last)) = (picked.positions().next(), picked.positions().next_back()) else { return };
    let (span, stride) = (first.min(last)..first.max(last) + 1, picked.step.unsigned_abs() as usize);
    let between = items[span.clone()].chunks(stride).flat_map(|chunk| &chunk[1..]);
    let kept = Values::from_exact(t, span.len() - picked.count, between.copied());
    items.splice(span, &kept);
}
