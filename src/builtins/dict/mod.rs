//! `dict`.

mod iterator;
mod view;

pub use iterator::{DictIterator, Part};
pub use view::{ITEMS, KEYS, VALUES, View, keys_of, snapshot};

use super::container::*;
use super::iteration::Zip;
use crate::object::exceptions::TypeError;
use crate::ops::native::prelude::*;

methods! { pub DICT:
    const fn __doc__(t) -> &'static str {
        "A mutable mapping, filled from a mapping or from pairs, and then from keywords."
    }

    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Dict>> { t.new_as(class, Dict::empty(t)) }

    fn __init__(t, this: Gc<Dict>, other: Option<Value> = None, /, **keywords) -> Result<()> {
        fill(t, this, other, keywords)
    }

    fn __len__(t, this: Gc<Dict>) -> usize { this.len() }
    fn __iter__(t, this: Gc<Dict>) -> Gc<DictIterator> { DictIterator::forward(t, this, Part::Keys) }
    fn __reversed__(t, this: Gc<Dict>) -> Gc<DictIterator> { DictIterator::backward(t, this, Part::Keys) }
    fn __repr__(t, this: Gc<Dict>) -> Result<Gc<Str>> { repr(t, this) }
    fn __sizeof__(t, this: Gc<Dict>) -> usize { Gc::<Dict>::END + this.table().size() }
    fn __contains__(t, this: Gc<Dict>, key: Value, /) -> Result<bool> { this.contains(t, key) }
    fn __setitem__(t, this: Gc<Dict>, key: Value, value: Value, /) -> Result<()> { this.set(t, key, value) }
    fn __getitem__(t, this: Gc<Dict>, key: Value, /) -> Result<Value> { ops::get_dict_item(t, this, key) }

    fn __delitem__(t, this: Gc<Dict>, key: Value, /) -> Result<()> {
        this.remove(t, key)?.map(drop).ok_or_else(|| Error::key(t, key))
    }

    fn __eq__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { compare(t, this, other, true) }
    fn __ne__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { compare(t, this, other, false) }
    fn __or__(t, this: Value, other: Value, /) -> Result<Value> { union(t, this, other) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Value> { union(t, other, this) }
    fn __ior__(t, this: Gc<Dict>, other: Value, /) -> Result<Gc<Dict>> { update(t, this, other).map(|()| this) }

    /// The value for `key`, or `default` if it is absent.
    fn get(t, this: Gc<Dict>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        Ok(this.get(t, key)?.unwrap_or(default))
    }

    /// The value for `key`, which is first set to `default` if it is absent.
    fn setdefault(t, this: Gc<Dict>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        this.set_default(t, key, default)
    }

    /// Take out `key` and return its value. If it is absent, return `default` or raise KeyError.
    fn pop(t, this: Gc<Dict>, key: Value, default: Option<Value> = None, /) -> Result<Value> {
        let popped = if this.is_empty() { None } else { this.remove(t, key)? };
        popped.or(default).ok_or_else(|| Error::key(t, key))
    }

    /// Take out the pair that was added last. Raise KeyError if there is none.
    fn popitem(t, this: Gc<Dict>) -> Result<(Value, Value)> {
        this.pop_last(t)?.ok_or_else(|| error!(KeyError, "popitem(): dictionary is empty"))
    }

    /// Set the items of a mapping or an iterable of pairs, and then the keywords.
    fn update(t, this: Gc<Dict>, other: Option<Value> = None, /, **keywords) -> Result<()> {
        fill(t, this, other, keywords)
    }

    /// Take out every item.
    fn clear(t, this: Gc<Dict>) -> () { this.clear(t) }

    /// A new dict with the same items.
    fn copy(t, this: Gc<Dict>) -> Result<Gc<Dict>> { copy(t, this) }

    /// A live, set-like view of the keys.
    fn keys(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &KEYS, this, Part::Keys) }

    /// A live view of the values.
    fn values(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &VALUES, this, Part::Values) }

    /// A live, set-like view of the (key, value) pairs.
    fn items(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &ITEMS, this, Part::Items) }

    /// A new dict that maps each item of `iterable` to `value`.
    class fn fromkeys(t, class: Value, iterable: Value, value: Value = Value::NONE, /) -> Result<Value> {
        from_keys(t, class, iterable, value)
    }
}

pub fn repr(t: &Thread, dict: Gc<Dict>) -> Result<Gc<Str>> {
    repr_once(t, dict.into(), "{...}", |text| {
        text.push("{");
        push_separated(text, dict.iter(), |text, (key, value)| {
            push_repr(t, text, key)?;
            text.push(": ");
            push_repr(t, text, value)
        })?;
        text.push("}");
        Ok(())
    })
}

pub fn equal(t: &Thread, dict: Gc<Dict>, other: Gc<Dict>) -> Result<bool> {
    if dict.len() != other.len() {
        return Ok(false);
    }
    for (key, value) in dict.hashed_items(t) {
        match other.get_hashed(t, key)? {
            Some(theirs) if ops::equal(t, value, theirs)? => t.poll()?,
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn compare(t: &Thread, dict: Gc<Dict>, other: Value, wants_equal: bool) -> Result<Value> {
    let Some(other) = other.cast() else { return Ok(Value::NOT_IMPLEMENTED) };
    Ok(Value::bool(equal(t, dict, other)? == wants_equal))
}

fn copy(t: &Thread, dict: Gc<Dict>) -> Result<Gc<Dict>> {
    if dict.is_empty() || ops::plain_dict(t, dict.into()).is_some() {
        return Ok(dict.copy(t));
    }
    let copy = Dict::new(t);
    update(t, copy, dict.into()).map(|()| copy)
}

fn union(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    let (Some(lhs), Some(_)) = (lhs.cast::<Dict>(), rhs.cast::<Dict>()) else { return Ok(Value::NOT_IMPLEMENTED) };
    let union = copy(t, lhs)?;
    update(t, union, rhs).map(|()| union.into())
}

pub fn fill(t: &Thread, dict: Gc<Dict>, source: Option<Value>, keywords: Keywords) -> Result<()> {
    source.map_or(Ok(()), |source| update(t, dict, source))?;
    keywords.iter().try_for_each(|(name, value)| dict.set(t, name.into(), value))
}

/// `dict.update(source)`
pub fn update(t: &Thread, dict: Gc<Dict>, source: Value) -> Result<()> {
    match ops::plain_dict(t, source) {
        Some(source) => dict.update(t, source),
        None => for_each_item(t, source, |key, value| dict.set(t, key, value)),
    }
}

/// Calls `add` on each item of a mapping, or each pair of an iterable.
pub fn for_each_item(t: &Thread, source: Value, mut add: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    if let Some(zip) = source.exact::<Zip>().filter(|zip| zip.makes_pairs()) {
        while let Some([key, value]) = zip.next_pair(t)? {
            add(key, value)?;
        }
        return Ok(());
    } else if source.exact::<List>().is_none() && ops::get_optional_attr(t, source, name!(t, "keys"))?.is_some() {
        return ops::for_each_mapped(t, source, add);
    }
    let mut position = 0;
    ops::for_each(t, source, |element| {
        let pair = element
            .exact()
            .map_or_else(|| ops::to_tuple(t, element), Ok)
            .map_err(|error| not_a_pair(t, error, element, position))?;
        let &[key, value] = pair.items() else {
            raise!(
                ValueError,
                "dictionary update sequence element #{position} has length {}; 2 is required",
                pair.len()
            );
        };
        position += 1;
        add(key, value)
    })
}

#[cold]
fn not_a_pair(t: &Thread, error: Error, element: Value, position: usize) -> Error {
    let error = if ops::is_iterable(t, element) { error } else { error!(TypeError, "object is not iterable") };
    if !error.is(&TypeError) {
        return error;
    }
    let note = Str::new(t, &format!("Cannot convert dictionary update sequence element #{position} to a sequence"));
    ops::call_method(t, error.value(), name!(t, "add_note"), &[note.into()]).err().unwrap_or(error)
}

pub fn from_keys(t: &Thread, class: Value, keys: Value, value: Value) -> Result<Value> {
    let made = ops::call(t, class, &[])?;
    match (made.exact::<Dict>(), keys.exact::<Dict>(), keys.exact::<Set>()) {
        (Some(dict), Some(keys), _) => keys.hashed_items(t).try_for_each(|(key, _)| dict.set_hashed(t, key, value))?,
        (Some(dict), _, Some(keys)) => keys.iter().try_for_each(|key| dict.set_hashed(t, key, value))?,
        (Some(dict), ..) => ops::for_each(t, keys, |key| dict.set(t, key, value))?,
        _ => ops::for_each(t, keys, |key| ops::set_item(t, made, key, value))?,
    }
    Ok(made)
}
