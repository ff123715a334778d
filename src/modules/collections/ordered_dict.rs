//! `collections.OrderedDict`. Its order is that of the dict itself, so it costs no more than one.

use crate::builtins::class::INSTANCE_DICT;
use crate::builtins::container::*;
use crate::builtins::dict::{self, DictIterator, Part, View};
use crate::ops::native::prelude::*;

traced! {
    /// Stricter than the iterator of a dict: any change to the keys or their order ends it.
    struct OrderedIterator {
        inner: Gc<DictIterator>,
        dict: Gc<Dict>,
        table: Gc<Table>,
        changes: usize,
    }
}

class! {
    /// A dict whose order can be changed, and counts in comparisons.
    pub static ORDERED_DICT = "collections.OrderedDict", bases [classes::DICT], members [METHODS, INSTANCE_DICT],
        flags [BASE, DICT, WEAK, MAPPING];
    static KEYS = "odict_keys", bases [dict::KEYS], members [VIEW], snapshot dict::snapshot;
    static VALUES = "odict_values", bases [dict::VALUES], members [VIEW], snapshot dict::snapshot;
    static ITEMS = "odict_items", bases [dict::ITEMS], members [VIEW], snapshot dict::snapshot;
    static ITERATOR = "odict_iterator" for OrderedIterator, members [ITERATOR_METHODS];
}

methods! { METHODS:
    fn __init__(t, this: Value, other: Option<Value> = None, /, **keywords) -> Result<()> {
        fill(t, this, other, keywords)
    }

    fn __iter__(t, this: Gc<Dict>) -> Value { iterate(t, this, Part::Keys, End::Left).into() }
    fn __reversed__(t, this: Gc<Dict>) -> Value { iterate(t, this, Part::Keys, End::Right).into() }
    fn __eq__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { compare(t, this, other, true) }
    fn __ne__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { compare(t, this, other, false) }
    fn __or__(t, this: Value, other: Value, /) -> Result<Value> { union(t, this.class(t), this, other) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Value> { union(t, this.class(t), other, this) }
    fn __ior__(t, this: Value, other: Value, /) -> Result<Value> { update(t, this, other).map(|()| this) }

    fn __repr__(t, this: Value) -> Result<Gc<Str>> {
        repr_once(t, this, "...", |text| {
            text.push(&format!("{}(", this.class(t).name()));
            if ops::len(t, this)? > 0 {
                let plain = Dict::new(t);
                dict::update(t, plain, this)?;
                push_repr(t, text, plain.into())?;
            }
            text.push(")");
            Ok(())
        })
    }

    fn __reduce__(t, this: Value) -> Result<Value> {
        (this.class(t), Tuple::empty(t), state_of(t, this)?, (), super::item_iterator(t, this)?).into_value(t)
    }

    /// A live, set-like view of the keys.
    fn keys(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &KEYS, this, Part::Keys) }

    /// A live view of the values.
    fn values(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &VALUES, this, Part::Values) }

    /// A live, set-like view of the (key, value) pairs.
    fn items(t, this: Gc<Dict>) -> Gc<View> { View::new(t, &ITEMS, this, Part::Items) }

    /// Set the items of a mapping or an iterable of pairs, and then the keywords.
    fn update(t, this: Value, other: Option<Value> = None, /, **keywords) -> Result<()> {
        fill(t, this, other, keywords)
    }

    /// Move a key to the end, or to the start if `last` is false. Raise KeyError if it is absent.
    fn move_to_end(t, this: Gc<Dict>, key: Value, last: bool = true) -> Result<()> {
        let moved = this.move_to(t, if last { End::Right } else { End::Left }, Hashed::for_dict(t, key)?)?;
        moved.map(drop).ok_or_else(|| Error::key(t, key))
    }

    /// Take out the last pair, or the first if `last` is false. Raise KeyError if there is none.
    fn popitem(t, this: Gc<Dict>, last: bool = true) -> Result<(Value, Value)> {
        if last { this.pop_last(t)? } else { this.pop_first(t)? }.ok_or_else(|| error!(KeyError, "dictionary is empty"))
    }

    /// Take out `key` and return its value. If it is absent, return `default` or raise KeyError.
    fn pop(t, this: Gc<Dict>, key: Value, default: Option<Value> = None) -> Result<Value> {
        this.remove(t, key)?.or(default).ok_or_else(|| Error::key(t, key))
    }

    /// The value for `key`, which is first set to `default` if it is absent.
    fn setdefault(t, this: Gc<Dict>, key: Value, default: Value = Value::NONE) -> Result<Value> {
        match this.value() {
            _ if is_exact(t, this.into()) => this.set_default(t, key, default),
            this if ops::contains(t, this, key)? => ops::get_item(t, this, key),
            this => ops::set_item(t, this, key, default).map(|()| default),
        }
    }

    /// A new ordered dict with the same items.
    fn copy(t, this: Gc<Dict>) -> Result<Value> { copy(t, this) }

    /// A new ordered dict that maps each item of `iterable` to `value`.
    class fn fromkeys(t, class: Value, iterable: Value, value: Value = Value::NONE) -> Result<Value> {
        dict::from_keys(t, class, iterable, value)
    }
}

fn is_exact(t: &Thread, value: Value) -> bool {
    value.class(t) == ORDERED_DICT.get(t)
}

fn fill(t: &Thread, target: Value, source: Option<Value>, keywords: Keywords) -> Result<()> {
    source.map_or(Ok(()), |source| update(t, target, source))?;
    keywords.iter().try_for_each(|(name, value)| ops::set_item(t, target, name.into(), value))
}

/// Unlike `dict.update`, it stores through a subclass's `__setitem__`, and takes anything that has `items()`.
fn update(t: &Thread, target: Value, mut source: Value) -> Result<()> {
    let has = |name| ops::get_optional_attr(t, source, name).map(|found| found.is_some());
    if !has(name!(t, "keys"))? && has(name!(t, "items"))? {
        source = super::item_iterator(t, source)?;
    }
    match target.cast().filter(|_| is_exact(t, target)) {
        Some(target) => dict::update(t, target, source),
        None => dict::for_each_item(t, source, |key, value| ops::set_item(t, target, key, value)),
    }
}

fn copy(t: &Thread, source: Gc<Dict>) -> Result<Value> {
    let copy = ops::call(t, source.class().into(), &[])?;
    if let Some(copy) = copy.cast::<Dict>().filter(|_| is_exact(t, source.into())) {
        return copy.update(t, source).map(|()| copy.into());
    }
    let keys = iterate(t, source, Part::Keys, End::Left);
    while let Some(key) = ops::next(t, keys.into())? {
        ops::set_item(t, copy, key, ops::get_item(t, source.into(), key)?)?;
    }
    Ok(copy)
}

fn union(t: &Thread, class: Gc<Type>, lhs: Value, rhs: Value) -> Result<Value> {
    if lhs.kind() != Kind::Dict || rhs.kind() != Kind::Dict {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let union = ops::call(t, class.into(), &[lhs])?;
    update(t, union, rhs).map(|()| union)
}

fn compare(t: &Thread, this: Gc<Dict>, other: Value, wants_equal: bool) -> Result<Value> {
    let Some(other) = other.cast::<Dict>() else { return Ok(Value::NOT_IMPLEMENTED) };
    if is_plainly_same(this, other) {
        return Ok(Value::bool(wants_equal));
    }
    let is_equal =
        dict::equal(t, this, other)? && (!other.class().derives_from(&ORDERED_DICT) || same_order(t, [this, other])?);
    Ok(Value::bool(is_equal == wants_equal))
}

/// Whether the two have equal items in one order, as far as that takes no Python code.
fn is_plainly_same(dict: Gc<Dict>, other: Gc<Dict>) -> bool {
    let is_same = |lhs: Value, rhs| lhs.equals_if_alike(rhs) == Some(true);
    let mut pairs = dict.iter().zip(other.iter());
    dict.len() == other.len() && pairs.all(|(own, theirs)| is_same(own.0, theirs.0) && is_same(own.1, theirs.1))
}

fn same_order(t: &Thread, dicts: [Gc<Dict>; 2]) -> Result<bool> {
    let [left, right] = dicts.map(|dict| iterate(t, dict, Part::Keys, End::Left));
    while let (Some((first, _)), Some((second, _))) = (left.inner.next_item()?, right.inner.next_item()?) {
        let is_equal = ops::equal(t, first, second)?;
        left.check().and(right.check())?;
        if !is_equal {
            return Ok(false);
        }
    }
    Ok(dicts[0].len() == dicts[1].len())
}

fn iterate(t: &Thread, dict: Gc<Dict>, part: Part, from: End) -> Gc<OrderedIterator> {
    let inner =
        if from == End::Left { DictIterator::forward(t, dict, part) } else { DictIterator::backward(t, dict, part) };
    t.new(OrderedIterator { inner, dict, table: dict.table(), changes: dict.table().changes() })
}

impl OrderedIterator {
    #[inline]
    fn check(&self) -> Result<()> {
        if self.dict.table() != self.table || self.table.changes() != self.changes {
            raise!(RuntimeError, "OrderedDict mutated during iteration");
        }
        Ok(())
    }
}

methods! { VIEW:
    fn __iter__(t, this: Gc<View>) -> Value { iterate(t, this.dict, this.part, End::Left).into() }
    fn __reversed__(t, this: Gc<View>) -> Value { iterate(t, this.dict, this.part, End::Right).into() }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<OrderedIterator>) -> Result<Option<Value>> {
        if this.inner.remaining() == 0 {
            return Ok(None);
        }
        this.check()?;
        Ok(this.inner.next_item()?.map(|(key, value)| this.inner.part.of(t, key, value)))
    }

    fn __reduce__(t, this: Gc<OrderedIterator>) -> Result<Value> {
        reduce_to_list(t, t.new(OrderedIterator { inner: t.new(this.inner.copy()), ..*this }).into())
    }
}
