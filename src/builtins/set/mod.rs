//! `set` and `frozenset`.

mod algebra;

pub use algebra::*;

use super::container::*;
use crate::bytecode::CompareOp;
use crate::object::exceptions::TypeError;
use crate::ops::native::prelude::*;

type Combine = fn(&Thread, Gc<Set>, Value) -> Result<Gc<Set>>;
type Modify = fn(&Thread, Gc<Set>, Value) -> Result<()>;

methods! { pub ANY_SET:
    fn __len__(t, this: Gc<Set>) -> usize { this.len() }
    fn __repr__(t, this: Gc<Set>) -> Result<Gc<Str>> { repr(t, this) }
    fn __sizeof__(t, this: Gc<Set>) -> usize { Gc::<Set>::END + this.table_size() }
    fn __contains__(t, this: Gc<Set>, key: Value, /) -> Result<bool> { this.contains_hashed(t, searchable(t, key)?) }

    fn __iter__(t, this: Gc<Set>) -> Gc<SetIterator> {
        let (len, remaining) = (this.len().into(), this.len().into());
        t.new(SetIterator { set: Field::new(Some(this)), position: Scalar::default(), len, remaining })
    }

    fn __reduce__(t, this: Value) -> Result<Value> {
        (this.class(t), (ops::collect(t, this)?.into_list(),), state_of(t, this)?).into_value(t)
    }

    fn __or__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, this, other, union) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, other, this, union) }
    fn __and__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, this, other, intersection) }
    fn __rand__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, other, this, intersection) }
    fn __sub__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, this, other, difference) }
    fn __rsub__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, other, this, difference) }
    fn __xor__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, this, other, symmetric_difference) }
    fn __rxor__(t, this: Value, other: Value, /) -> Result<Value> { operate(t, other, this, symmetric_difference) }

    /// A set with the same members.
    fn copy(t, this: Gc<Set>) -> Gc<Set> { if is_exact_frozen(this) { this } else { copy(t, this) } }

    /// A new set of what is in this one or in any of the others.
    fn union(t, this: Gc<Set>, /, *others) -> Result<Gc<Set>> { fold(t, this, others, union, update) }

    /// A new set of what is in this one and in all of the others.
    fn intersection(t, this: Gc<Set>, /, *others) -> Result<Gc<Set>> { fold(t, this, others, intersection, retain) }

    /// A new set of what is in this one and in none of the others.
    fn difference(t, this: Gc<Set>, /, *others) -> Result<Gc<Set>> { fold(t, this, others, difference, subtract) }

    /// A new set of what is in this one or in the other, but not in both.
    fn symmetric_difference(t, this: Gc<Set>, other: Value, /) -> Result<Gc<Set>> {
        symmetric_difference(t, this, other)
    }

    /// Whether the two have no member in common.
    fn isdisjoint(t, this: Gc<Set>, other: Value, /) -> Result<bool> { is_disjoint(t, this, other) }

    /// Whether every member of this set is in the other.
    fn issubset(t, this: Gc<Set>, other: Value, /) -> Result<bool> { is_subset(t, this, other) }

    /// Whether every item of the other is in this set.
    fn issuperset(t, this: Gc<Set>, other: Value, /) -> Result<bool> { is_superset(t, this, other) }
}

methods! { pub SET:
    const fn __doc__(t) -> &'static str { "A mutable collection of distinct, hashable objects, in no order." }

    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Set>> { t.new_as(class, Set::empty(t, false)) }

    fn __init__(t, this: Gc<Set>, iterable: Option<Value> = None, /) -> Result<()> {
        if this.table_size() > 0 {
            this.clear(t);
        }
        iterable.map_or(Ok(()), |iterable| update(t, this, iterable))
    }

    fn __ior__(t, this: Gc<Set>, other: Value, /) -> Result<Value> { operate_in_place(t, this, other, update) }
    fn __iand__(t, this: Gc<Set>, other: Value, /) -> Result<Value> { operate_in_place(t, this, other, retain) }
    fn __isub__(t, this: Gc<Set>, other: Value, /) -> Result<Value> { operate_in_place(t, this, other, subtract) }
    fn __ixor__(t, this: Gc<Set>, other: Value, /) -> Result<Value> { operate_in_place(t, this, other, toggle) }

    /// Add a member, unless it is one already.
    fn add(t, this: Gc<Set>, object: Value, /) -> Result<()> { this.add(t, object).map(drop) }

    /// Take out a member, if it is one.
    fn discard(t, this: Gc<Set>, object: Value, /) -> Result<()> {
        this.discard_hashed(t, searchable(t, object)?).map(drop)
    }

    /// Take out a member. Raise KeyError if it is not one.
    fn remove(t, this: Gc<Set>, object: Value, /) -> Result<()> {
        if this.discard_hashed(t, searchable(t, object)?)? { Ok(()) } else { Err(Error::key(t, object)) }
    }

    /// Take out some member and return it. Raise KeyError if there is none.
    fn pop(t, this: Gc<Set>) -> Result<Value> { this.pop(t).ok_or_else(|| error!(KeyError, "pop from an empty set")) }

    /// Take out every member.
    fn clear(t, this: Gc<Set>) -> () { this.clear(t) }

    /// Add the items of the others.
    fn update(t, this: Gc<Set>, /, *others) -> Result<()> { modify(t, this, others, update) }

    /// Keep only what is in all of the others.
    fn intersection_update(t, this: Gc<Set>, /, *others) -> Result<()> {
        fold(t, this, others, intersection, retain).map(|kept| this.assign(t, kept))
    }

    /// Take out the items of the others.
    fn difference_update(t, this: Gc<Set>, /, *others) -> Result<()> { modify(t, this, others, subtract) }

    /// Keep what is in this set or in the other, but not in both.
    fn symmetric_difference_update(t, this: Gc<Set>, other: Value, /) -> Result<()> { toggle(t, this, other) }
}

methods! { pub FROZEN_SET:
    const fn __doc__(t) -> &'static str { "An immutable collection of distinct, hashable objects, in no order." }

    fn __new__(t, class: Gc<Type>, iterable: Option<Value> = None, /, **keywords) -> Result<Gc<Set>> {
        refuse_keywords(t, class, "frozenset", keywords)?;
        if let Some(same) = iterable.and_then(Value::cast).filter(|&set| is_exact_frozen(set) && set.class() == class) {
            return Ok(same);
        }
        let set = t.new_as(class, Set::empty(t, true))?;
        iterable.map_or(Ok(()), |iterable| update(t, set, iterable)).map(|()| set)
    }

    fn __hash__(t, this: Gc<Set>) -> Result<Value> {
        this.hash.get().map_or_else(|| hash(t, this).map(|hash| this.hash.get_or_init(|| Value::int(t, hash))), Ok)
    }
}

comparison_methods!(ORDER by compare);

fn compare(t: &Thread, operator: CompareOp, set: Value, other: Value) -> Result<Option<Value>> {
    let (Some(set), Some(other)) = (set.cast::<Set>(), other.cast::<Set>()) else { return Ok(None) };
    let sides = [set, other].map(|side| (side, side.len()));
    compare_by_inclusion(operator, sides, |part, whole| is_superset(t, whole, part.into()))
        .map(|holds| Some(Value::bool(holds)))
}

fn is_exact_frozen(set: Gc<Set>) -> bool {
    set.is_frozen && set.value().exact::<Set>().is_some()
}

/// A mutable set is looked for as the frozenset that equals it.
#[inline]
fn searchable(t: &Thread, key: Value) -> Result<Hashed> {
    Hashed::new(t, key).or_else(|error| {
        let set = key.cast::<Set>().filter(|set| !set.is_frozen && error.is(&TypeError)).ok_or(error)?;
        let frozen = Set::new_frozen(t);
        frozen.assign(t, set);
        Hashed::new(t, frozen.into())
    })
}

fn operate(t: &Thread, lhs: Value, rhs: Value, combine: Combine) -> Result<Value> {
    let result = lhs.cast().filter(|_| rhs.kind() == Kind::Set).map(|lhs| combine(t, lhs, rhs));
    result.transpose().map(or_not_implemented)
}

fn operate_in_place(t: &Thread, set: Gc<Set>, other: Value, change: Modify) -> Result<Value> {
    if other.kind() == Kind::Set { change(t, set, other).map(|()| set.into()) } else { Ok(Value::NOT_IMPLEMENTED) }
}

fn modify(t: &Thread, set: Gc<Set>, others: &[Value], change: Modify) -> Result<()> {
    others.iter().try_for_each(|&other| change(t, set, other))
}

/// Makes a new set with the first of `others`, and changes it with each of the rest.
fn fold(t: &Thread, set: Gc<Set>, others: &[Value], combine: Combine, change: Modify) -> Result<Gc<Set>> {
    let Some((&first, rest)) = others.split_first() else { return Ok(copy(t, set)) };
    let result = combine(t, set, first)?;
    modify(t, result, rest, change).map(|()| result)
}

fn repr(t: &Thread, set: Gc<Set>) -> Result<Gc<Str>> {
    let (name, members) = (set.value().type_name(), ops::collect(t, set.into())?);
    let (named_open, ellipsis) = (format!("{name}({{"), format!("{name}(...)"));
    let marks = match () {
        _ if members.is_empty() => return Ok(Str::new(t, &format!("{name}()"))),
        _ if set.class() == t.class_of::<Set>() => ["{", "}", &ellipsis],
        _ => [&named_open, "})", &ellipsis],
    };
    repr_items(t, set.into(), marks, members.iter().copied())
}

traced! {
    pub struct SetIterator {
        /// `None` once it has ended.
        set: Field<Option<Gc<Set>>>,
        position: Scalar<usize>,
        /// The length that the set must keep.
        len: Scalar<usize>,
        remaining: Scalar<usize>,
    }
}

class! {
    static SET_ITERATOR = "set_iterator" for SetIterator, members [ITERATOR];
}

methods! { ITERATOR:
    next fn __next__(t, this: Gc<SetIterator>) -> Result<Option<Value>> {
        let Some(set) = this.set.get() else { return Ok(None) };
        if set.len() != this.len.get() {
            this.len.set(usize::MAX);
            raise!(RuntimeError, "Set changed size during iteration");
        }
        let Some((position, member)) = set.next_member(this.position.get()) else {
            this.set.set(None);
            return Ok(None);
        };
        this.position.set(position);
        this.remaining.set(this.remaining.get().saturating_sub(1));
        Ok(Some(member.key))
    }

    fn __length_hint__(t, this: Gc<SetIterator>) -> usize {
        this.set.get().filter(|set| set.len() == this.len.get()).map_or(0, |_| this.remaining.get())
    }

    fn __reduce__(t, this: Gc<SetIterator>) -> Result<Value> {
        let [position, len, remaining] = [&this.position, &this.len, &this.remaining].map(|count| count.get().into());
        reduce_to_list(t, t.new(SetIterator { set: Field::new(this.set.get()), position, len, remaining }).into())
    }
}
