//! Module objects.

use super::class::{check_annotate, evaluate_annotations};
use crate::ops::native::prelude::*;

methods! { pub MODULE:
    const fn __doc__(t) -> &'static str { "A namespace with a name, as import makes them." }

    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<Module>> {
        t.new_as(class, Module { dict: Dict::new(t) })
    }

    fn __init__(t, this: Gc<Module>, name: Gc<Str>, doc: Value = Value::NONE) -> Result<()> {
        this.dict.set_name(t, name!(t, "__name__"), name.into())?;
        this.dict.set_name(t, name!(t, "__doc__"), doc)?;
        ["__package__", "__loader__", "__spec__"].iter().try_for_each(|key| this.dict.set_str(t, key, Value::NONE))
    }

    fn __getattribute__(t, this: Gc<Module>, name: Name, /) -> Result<Value> {
        ops::module_attr(t, this, name)?.ok_or_else(|| ops::no_attribute(t, this.into(), name))
    }

    fn __repr__(t, this: Value) -> Result<Value> {
        ops::call(t, ops::import_from(t, "importlib._bootstrap", "_module_repr")?, &[this])
    }

    /// List the module's attributes, or give what its own __dir__ function does.
    fn __dir__(t, this: Value) -> Result<Value> {
        let dict = claimed_dict(t, this)?;
        match dict.get_name(name!(t, "__dir__")) {
            Some(function) => ops::call(t, function, &[]),
            None => Ok(dict.to_values(t, |name, _| name).into_list().into()),
        }
    }

    field fn __dict__(t, this: Gc<Module>) -> Gc<Dict> { this.dict }

    get fn __annotate__(t, this: Value) -> Result<Value> {
        claimed_dict(t, this)?.set_default(t, name!(t, "__annotate__").into(), Value::NONE)
    }
    set fn __annotate__(t, this: Value, annotate: Option<Value> = None) -> Result<()> {
        let (annotate, dict) = (check_annotate(t, annotate)?, claimed_dict(t, this)?);
        dict.set_name(t, name!(t, "__annotate__"), annotate)?;
        if annotate.is_none() { Ok(()) } else { dict.remove(t, name!(t, "__annotations__").into()).map(drop) }
    }

    get fn __annotations__(t, this: Value) -> Result<Value> {
        let (dict, key) = (claimed_dict(t, this)?, name!(t, "__annotations__"));
        if let Some(annotations) = dict.get_name(key) {
            return Ok(annotations);
        }
        // A module that is still running may have more annotations to come.
        let is_final = !ops::is_initializing(t, this);
        let annotations = evaluate_annotations(t, dict.get_name(name!(t, "__annotate__")))?;
        if is_final { dict.set_default(t, key.into(), annotations) } else { Ok(annotations) }
    }
    set fn __annotations__(t, this: Value, annotations: Option<Value> = None) -> Result<()> {
        let (dict, key) = (claimed_dict(t, this)?, name!(t, "__annotations__"));
        match annotations {
            Some(annotations) => dict.set_name(t, key, annotations)?,
            None if dict.remove(t, key.into())?.is_some() => {}
            None => raise!(AttributeError, "{key}"),
        }
        dict.remove(t, name!(t, "__annotate__").into()).map(drop)
    }
}

/// `module.__dict__`, which a subclass may override, as lazy modules do to load themselves.
fn claimed_dict(t: &Thread, module: Value) -> Result<Gc<Dict>> {
    let dict = ops::get_attr(t, module, name!(t, "__dict__"))?;
    dict.cast().ok_or_else(|| error!(TypeError, "<module>.__dict__ is not a dictionary"))
}
