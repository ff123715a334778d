//! `types.SimpleNamespace`.

use super::class::INSTANCE_DICT;
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

traced! {
    pub struct Namespace {}
}

class! {
    /// An object that only holds attributes.
    pub static SIMPLE_NAMESPACE = "types.SimpleNamespace" for Namespace,
        members [METHODS, INSTANCE_DICT], flags [BASE, DICT];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<Namespace>> { t.new_as(class, Namespace {}) }

    fn __init__(t, this: Gc<Namespace>, mapping_or_iterable: Option<Value> = None, /, **kwargs) -> Result<()> {
        if let Some(source) = mapping_or_iterable {
            let items = Gc::<Dict>::require(t, ops::call(t, t.class_of::<Dict>().into(), &[source])?)?;
            if items.iter().any(|(name, _)| name.kind() != Kind::Str) {
                raise!(TypeError, "keywords must be strings");
            }
            dict_of(t, this).update(t, items)?;
        }
        assign(t, this, kwargs)
    }

    fn __eq__(t, this: Gc<Namespace>, value: Value, /) -> Result<Value> {
        let Some(other) = value.cast() else { return Ok(Value::NOT_IMPLEMENTED) };
        ops::compare(t, CompareOp::Eq, dict_of(t, this).into(), dict_of(t, other).into())
    }

    fn __repr__(t, this: Gc<Namespace>) -> Result<String> {
        let name = if this.class().is_mutable() { this.class().display_name() } else { "namespace".to_owned() };
        let attributes = ops::unless_recursive(t, this.into(), || describe(t, dict_of(t, this)))?;
        Ok(format!("{name}({})", attributes.as_ref().map_or("...".into(), TextBuf::as_text)))
    }

    fn __reduce__(t, this: Gc<Namespace>) -> (Gc<Type>, Gc<Tuple>, Gc<Dict>) {
        (this.class(), Tuple::empty(t), dict_of(t, this))
    }

    /// Make a copy in which the given attributes differ.
    fn __replace__(t, this: Gc<Namespace>, /, **changes) -> Result<Gc<Namespace>> {
        let made = ops::call(t, this.class().into(), &[])?;
        let Some(copy) = made.cast() else {
            let (class, made) = (super::class::full_name(t, this.class()), super::class::full_name(t, made.class(t)));
            raise!(TypeError, "expect types.SimpleNamespace type, but {class}() returned '{made}' object");
        };
        dict_of(t, copy).update(t, dict_of(t, this))?;
        assign(t, copy, changes).map(|()| copy)
    }
}

fn dict_of(t: &Thread, namespace: Gc<Namespace>) -> Gc<Dict> {
    namespace.value().own_dict(t, namespace.class()).expect("the class has the DICT flag")
}

fn assign(t: &Thread, namespace: Gc<Namespace>, attributes: Keywords) -> Result<()> {
    let dict = dict_of(t, namespace);
    attributes.iter().try_for_each(|(name, value)| dict.set(t, name.into(), value))
}

fn describe(t: &Thread, attributes: Gc<Dict>) -> Result<TextBuf> {
    let mut text = TextBuf::new();
    for (name, value) in attributes.copy(t).iter() {
        if let Some(name) = name.cast::<Str>().filter(|name| !name.is_empty()) {
            text.push(if text.is_empty() { "" } else { ", " });
            text.push(name.text());
            text.push("=");
            text.push(ops::repr(t, value)?.text());
        }
    }
    Ok(text)
}
