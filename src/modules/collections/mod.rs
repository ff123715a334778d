//! `_collections`: the native parts of `collections`.

mod deque;
mod ordered_dict;
mod ring;

use crate::builtins::container::GENERIC;
use crate::builtins::dict;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_collections",
    doc: "The native parts of collections.",
    members: &[FUNCTIONS],
    classes: &[
        &deque::DEQUE,
        &deque::ITERATOR,
        &deque::REVERSE_ITERATOR,
        &DEFAULT_DICT,
        &ordered_dict::ORDERED_DICT,
        &TUPLE_GETTER,
    ],
    ..ModuleDef::EMPTY
};

functions! { FUNCTIONS:
    /// Add one to `mapping[item]` for each item.
    fn _count_elements(t, mapping: Value, iterable: Value, /) -> Result<()> { count_elements(t, mapping, iterable) }
}

fn count_elements(t: &Thread, mapping: Value, iterable: Value) -> Result<()> {
    let (zero, plus_one) = (Value::small(0), |count| ops::binary(t, BinaryOp::Add, count, Value::small(1)));
    let using_own = |method| ops::dict_using_own(t, mapping, || method);
    match using_own(name!(t, "get")).and(using_own(name!(t, "__setitem__"))) {
        Some(dict) => ops::for_each(t, iterable, |item| {
            let key = Hashed::for_dict(t, item)?;
            dict.set_hashed(t, key, plus_one(dict.get_hashed(t, key)?.unwrap_or(zero))?)
        }),
        None => {
            let get = ops::get_attr(t, mapping, name!(t, "get"))?;
            ops::for_each(t, iterable, |key| {
                ops::set_item(t, mapping, key, plus_one(ops::call(t, get, &[key, zero])?)?)
            })
        }
    }
}

traced! {
    /// A field of a named tuple.
    pub struct TupleGetter {
        pub index: usize,
        doc: Field<Value>,
    }
}

class! {
    pub static TUPLE_GETTER = "collections._tuplegetter" for TupleGetter, members [GETTER_METHODS],
        item_index |getter| Some(getter.cast::<TupleGetter>()?.index);
    /// A dict that calls `default_factory` for the value of a missing key. Other arguments are those of `dict`.
    static DEFAULT_DICT = "collections.defaultdict", bases [classes::DICT], slots ["default_factory"],
        members [DEFAULT_DICT_METHODS, GENERIC], flags [BASE, MAPPING];
}

impl TupleGetter {
    fn field_of(&self, instance: Value) -> Result<Value> {
        let Some(tuple) = instance.cast::<Tuple>() else {
            let (at, given) = (self.index, instance.type_name());
            raise!(TypeError, "descriptor for index '{at}' for tuple subclasses doesn't apply to a '{given}' object");
        };
        tuple.items().get(self.index).copied().ok_or_else(|| error!(IndexError, "tuple index out of range"))
    }
}

methods! { GETTER_METHODS:
    fn __new__(t, class: Gc<Type>, index: i64, doc: Value, /) -> Result<Gc<TupleGetter>> {
        t.new_as(class, TupleGetter { index: index as usize, doc: Field::new(doc) })
    }

    fn __get__(t, this: Gc<TupleGetter>, instance: Value, owner: Value = Value::NONE, /) -> Result<Value> {
        if instance.is_none() { Ok(this.into()) } else { this.field_of(instance) }
    }

    fn __set__(t, this: Value, instance: Value, value: Value, /) -> Result<()> {
        raise!(AttributeError, "can't set attribute")
    }

    fn __delete__(t, this: Value, instance: Value, /) -> Result<()> { raise!(AttributeError, "can't delete attribute") }
    get fn __doc__(t, this: Gc<TupleGetter>) -> Value { this.doc.get() }
    set fn __doc__(t, this: Gc<TupleGetter>, doc: Value = Value::NONE) -> () { this.doc.set(doc) }

    fn __reduce__(t, this: Gc<TupleGetter>) -> Result<Value> {
        (this.class(), (this.index, this.doc.get())).into_value(t)
    }

    fn __repr__(t, this: Gc<TupleGetter>) -> Result<String> {
        Ok(format!("_tuplegetter({}, {})", this.index, ops::repr(t, this.doc.get())?))
    }
}

methods! { DEFAULT_DICT_METHODS:
    fn __init__(
        t, this: Gc<Dict>, factory: Value = Value::NONE, other: Option<Value> = None, /, **keywords
    ) -> Result<()> {
        if !factory.is_none() && !ops::is_callable(t, factory) {
            raise!(TypeError, "first argument must be callable or None");
        }
        factory_slot(t, this).inspect(|slot| slot.set(factory));
        dict::fill(t, this, other, keywords)
    }

    /// Store and return what `default_factory` gives. Raise KeyError if that is None.
    fn __missing__(t, this: Gc<Dict>, key: Value, /) -> Result<Value> {
        let factory = factory_of(t, this).not_none().ok_or_else(|| Error::key(t, key))?;
        let value = ops::call(t, factory, &[])?;
        if ops::dict_using_own(t, this.into(), || name!(t, "__setitem__")).is_some() {
            // Threads that miss the same key at once must all get the one value that stays.
            return this.set_default(t, key, value);
        }
        ops::set_item(t, this.into(), key, value).map(|()| value)
    }

    /// A new defaultdict with the same items and factory.
    fn copy(t, this: Gc<Dict>) -> Result<Value> { with_same_factory(t, this, this.into()) }
    fn __copy__(t, this: Gc<Dict>) -> Result<Value> { with_same_factory(t, this, this.into()) }
    fn __or__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { union(t, this, this.into(), other) }
    fn __ror__(t, this: Gc<Dict>, other: Value, /) -> Result<Value> { union(t, this, other, this.into()) }

    fn __repr__(t, this: Gc<Dict>) -> Result<String> {
        let (items, factory) = (dict::repr(t, this)?, factory_of(t, this));
        let factory = ops::unless_recursive(t, factory, || ops::repr(t, factory))?;
        let factory = factory.unwrap_or_else(|| Str::new(t, "..."));
        Ok(format!("{}({factory}, {items})", this.class().name()))
    }

    fn __reduce__(t, this: Gc<Dict>) -> Result<Value> {
        let items = item_iterator(t, this.into())?;
        (this.class(), Tuple::new(t, factory_of(t, this).not_none().as_slice()), (), (), items).into_value(t)
    }
}

fn item_iterator(t: &Thread, mapping: Value) -> Result<Value> {
    ops::iter(t, ops::call_method(t, mapping, name!(t, "items"), &[])?)
}

fn factory_slot(t: &Thread, dict: Gc<Dict>) -> Option<Slot> {
    DEFAULT_DICT.slot(t, dict.into(), "default_factory")
}

fn factory_of(t: &Thread, dict: Gc<Dict>) -> Value {
    factory_slot(t, dict).and_then(Slot::get).unwrap_or(Value::NONE)
}

fn with_same_factory(t: &Thread, model: Gc<Dict>, items: Value) -> Result<Value> {
    ops::call(t, model.class().into(), &[factory_of(t, model), items])
}

fn union(t: &Thread, model: Gc<Dict>, lhs: Value, rhs: Value) -> Result<Value> {
    if lhs.kind() != Kind::Dict || rhs.kind() != Kind::Dict {
        return Ok(Value::NOT_IMPLEMENTED);
    }
    let union = with_same_factory(t, model, lhs)?;
    dict::update(t, Gc::require(t, union)?, rhs).map(|()| union)
}
