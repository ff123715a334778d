//! The views of a dict's keys, values and items.

use super::{DictIterator, Part};
use crate::builtins::container::*;
use crate::builtins::{mapping_proxy, set};
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

traced! {
    pub struct View {
        pub dict: Gc<Dict>,
        pub part: Part,
    }
}

class! {
    pub static KEYS = "dict_keys" for View, members [VIEW, SET_LIKE, ORDER], snapshot snapshot, length len;
    pub static VALUES = "dict_values", like View, members [VIEW], snapshot snapshot, length len;
    pub static ITEMS = "dict_items", like View, members [VIEW, SET_LIKE, ORDER], snapshot snapshot, length len;
}

impl View {
    #[inline]
    pub fn new(t: &Thread, class: &'static ClassDef, dict: Gc<Dict>, part: Part) -> Gc<View> {
        t.new_of(class, View { dict, part })
    }

    fn contains(&self, t: &Thread, item: Value) -> Result<bool> {
        if self.part == Part::Keys {
            return self.dict.contains(t, item);
        }
        let Some(&[key, value]) = item.cast::<Tuple>().map(|pair| pair.items()) else { return Ok(false) };
        self.dict.get(t, key)?.map_or(Ok(false), |found| ops::equal(t, found, value))
    }
}

fn len(view: Value) -> Option<usize> {
    Some(view.cast::<View>()?.dict.len())
}

pub fn snapshot(t: &Thread, view: Value) -> Result<Values<'_>> {
    let view = Gc::<View>::require(t, view)?;
    Ok(view.dict.to_values(t, |key, value| view.part.of(t, key, value)))
}

methods! { VIEW:
    fn __len__(t, this: Gc<View>) -> usize { this.dict.len() }
    fn __iter__(t, this: Gc<View>) -> Gc<DictIterator> { DictIterator::forward(t, this.dict, this.part) }
    fn __reversed__(t, this: Gc<View>) -> Gc<DictIterator> { DictIterator::backward(t, this.dict, this.part) }

    fn __repr__(t, this: Value) -> Result<Gc<Str>> {
        repr_items(t, this, [&format!("{}([", this.type_name()), "])", "..."], ops::collect(t, this)?.iter().copied())
    }

    /// A read-only proxy of the dict.
    get fn mapping(t, this: Gc<View>) -> Value { mapping_proxy::new(t, this.dict.into()) }
}

methods! { SET_LIKE:
    fn __contains__(t, this: Gc<View>, item: Value, /) -> Result<bool> { this.contains(t, item) }
    fn __and__(t, this: Gc<View>, other: Value, /) -> Result<Gc<Set>> { intersection(t, this, other) }
    fn __rand__(t, this: Gc<View>, other: Value, /) -> Result<Gc<Set>> { intersection(t, this, other) }
    fn __or__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { combine(t, this, other, set::update) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { combine(t, other, this, set::update) }
    fn __sub__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { combine(t, this, other, set::subtract) }
    fn __rsub__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { combine(t, other, this, set::subtract) }
    fn __xor__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { symmetric_difference(t, this, other) }
    fn __rxor__(t, this: Value, other: Value, /) -> Result<Gc<Set>> { symmetric_difference(t, other, this) }

    /// Whether the view and an iterable have nothing in common.
    fn isdisjoint(t, this: Gc<View>, other: Value, /) -> Result<bool> {
        let is_larger = set_like_len(t, other)?.is_some_and(|len| len > this.dict.len());
        let (walked, searched) = if is_larger { (this.into(), other) } else { (other, this.into()) };
        all_are(t, walked, searched, false)
    }
}

comparison_methods!(ORDER by compare);

fn as_set_like(value: Value) -> Option<Gc<View>> {
    value.cast::<View>().filter(|view| view.part != Part::Values)
}

/// The exact dict that `value` shows the keys of.
pub fn keys_of(value: Value) -> Option<Gc<Dict>> {
    value.cast::<View>().filter(|view| view.part == Part::Keys)?.dict.value().exact()
}

fn set_like_len(t: &Thread, value: Value) -> Result<Option<usize>> {
    (value.kind() == Kind::Set || as_set_like(value).is_some()).then(|| ops::len(t, value)).transpose()
}

/// Whether each item of `walked` is in `searched`, or whether each is not.
fn all_are(t: &Thread, walked: Value, searched: Value, present: bool) -> Result<bool> {
    if let (Some(walked), Some(searched)) = (as_set_like(walked), as_set_like(searched))
        && walked.part == searched.part
    {
        for (key, value) in walked.dict.hashed_items(t) {
            let is_match = |found| if walked.part == Part::Keys { Ok(true) } else { ops::equal(t, found, value) };
            if searched.dict.get_hashed(t, key)?.map_or(Ok(false), is_match)? != present {
                return Ok(false);
            }
            t.poll()?;
        }
        return Ok(true);
    }
    let mut items = ops::Items::new(t, walked)?;
    while let Some(item) = items.next(t)? {
        if ops::contains(t, searched, item)? != present {
            return Ok(false);
        }
    }
    Ok(true)
}

fn compare(t: &Thread, operator: CompareOp, view: Value, other: Value) -> Result<Option<Value>> {
    let Some(len) = set_like_len(t, other)? else { return Ok(None) };
    let sides = [(view, ops::len(t, view)?), (other, len)];
    set::compare_by_inclusion(operator, sides, |part, whole| all_are(t, part, whole, true))
        .map(|holds| Some(Value::bool(holds)))
}

/// A set of the items of `lhs`, after `change` with `rhs`.
fn combine(t: &Thread, lhs: Value, rhs: Value, change: fn(&Thread, Gc<Set>, Value) -> Result<()>) -> Result<Gc<Set>> {
    let keys = keys_of(lhs);
    let result = set::collect(t, keys.map_or(lhs, Gc::value))?;
    change(t, result, rhs).map(|()| result)
}

fn intersection(t: &Thread, view: Gc<View>, other: Value) -> Result<Gc<Set>> {
    if let Some(other) = other.exact::<Set>().filter(|other| !other.is_frozen && other.len() >= view.dict.len()) {
        return set::intersection(t, other, view.into());
    }
    let (searched, walked) = match as_set_like(other) {
        Some(other) if other.dict.len() > view.dict.len() => (other, view.into()),
        _ => (view, other),
    };
    let result = Set::new(t);
    ops::for_each(t, walked, |item| if searched.contains(t, item)? { result.add(t, item).map(drop) } else { Ok(()) })?;
    Ok(result)
}

fn symmetric_difference(t: &Thread, lhs: Value, rhs: Value) -> Result<Gc<Set>> {
    let [Some(left), Some(right)] = [lhs, rhs].map(|side| side.cast::<View>().filter(|view| view.part == Part::Items))
    else {
        return combine(t, lhs, rhs, set::toggle);
    };
    // The pairs that both have need not be hashable.
    let result = Set::new(t);
    for (walked, searched) in [(rhs, left), (lhs, right)] {
        ops::for_each(
            t,
            walked,
            |pair| if searched.contains(t, pair)? { Ok(()) } else { result.add(t, pair).map(drop) },
        )?;
    }
    Ok(result)
}
