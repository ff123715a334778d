//! `_functools`: the native parts of `functools`.

mod cache;
mod partial;

use crate::builtins::container::{comparison_methods, push_repr, push_separated, repr_once};
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_functools",
    doc: "The native parts of functools.",
    members: &[FUNCTIONS],
    classes: &[&cache::CACHE, &partial::PARTIAL, &partial::PLACEHOLDER],
    ..ModuleDef::EMPTY
};

functions! { FUNCTIONS:
    const fn Placeholder(t) -> Value { partial::placeholder(t) }

    /// Combine the items from the left with a function of two arguments, starting from `initial` if it is given.
    fn reduce(t, function: Value, iterable: Value, /, initial: Option<Value> = None) -> Result<Value> {
        if !ops::is_iterable(t, iterable) {
            raise!(TypeError, "reduce() arg 2 must support iteration");
        }
        let mut total = initial;
        ops::for_each(t, iterable, |item| {
            total = Some(total.map_or(Ok(item), |total| ops::call(t, function, &[total, item]))?);
            Ok(())
        })?;
        total.ok_or_else(|| error!(TypeError, "reduce() of empty iterable with no initial value"))
    }

    /// A key function from a function that compares two items and returns a negative, zero or positive number.
    fn cmp_to_key(t, mycmp: Value) -> Value { t.new(Key { compare: mycmp, object: Field::default() }).into() }
}

traced! {
    /// With no object, it is the key function.
    struct Key {
        compare: Value,
        object: Field<Option<Value>>,
    }
}

class! {
    static KEY = "functools.KeyWrapper" for Key, members [KEY_METHODS, KEY_ORDER];
}

methods! { KEY_METHODS:
    fn __call__(t, this: Gc<Key>, obj: Value) -> Value {
        t.new(Key { compare: this.compare, object: Field::new(Some(obj)) }).into()
    }

    get fn obj(t, this: Gc<Key>) -> Option<Value> { this.object.get() }
    set fn obj(t, this: Gc<Key>, object: Option<Value> = None) -> () { this.object.set(object) }
    get fn __text_signature__(t, this: Value) -> &'static str { "(obj)" }
}

comparison_methods!(KEY_ORDER by compare_keys);

fn compare_keys(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let (Some(this), Some(other)) = (this.cast::<Key>(), other.cast::<Key>()) else {
        raise!(TypeError, "other argument must be K instance");
    };
    let (Some(left), Some(right)) = (this.object.get(), other.object.get()) else { raise!(AttributeError, "object") };
    ops::compare(t, operator, ops::call(t, this.compare, &[left, right])?, Value::small(0)).map(Some)
}

/// The `repr` of an object that stands for a call: `name(positional, keyword=value)`.
pub fn call_repr(
    t: &Thread,
    object: Value,
    [name, ellipsis]: [&str; 2],
    positional: impl Iterator<Item = Value>,
    keywords: impl Iterator<Item = (Value, Value)>,
) -> Result<Gc<Str>> {
    let arguments =
        positional.map(|value| (None, value)).chain(keywords.map(|(keyword, value)| (Some(keyword), value)));
    repr_once(t, object, ellipsis, |text| {
        text.push(&format!("{name}("));
        push_separated(text, arguments, |text, (keyword, value)| {
            if let Some(keyword) = keyword {
                text.push(&format!("{}=", ops::str(t, keyword)?));
            }
            push_repr(t, text, value)
        })?;
        text.push(")");
        Ok(())
    })
}

methods! { BINDS_AS_METHOD:
    fn __get__(t, this: Value, instance: Value, owner: Value = Value::NONE, /) -> Value {
        instance.not_none().map_or(this, |receiver| t.new(Method { function: this, receiver }).into())
    }
}
