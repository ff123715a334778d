//! How `pickle` and `copy` take apart an object whose class says nothing about it.

use crate::ops::native::prelude::*;

methods! { pub PICKLING:
    /// Describe how to rebuild the object, for the oldest pickle protocols.
    fn __reduce__(t, this: Value) -> Result<Value> { reduce(t, this, 0) }

    /// Describe how to rebuild the object under a pickle protocol.
    fn __reduce_ex__(t, this: Value, protocol: i32, /) -> Result<Value> {
        let name = name!(t, "__reduce__");
        if let Some(method) = ops::get_optional_attr(t, this, name)?
            && !ops::is_native_of(t, ops::get_attr(t, this.class(t).into(), name)?, Kind::Instance)
        {
            return ops::call(t, method, &[]);
        }
        reduce(t, this, protocol)
    }

    /// The object's attributes, for pickling: those of its __dict__, and those in slots.
    fn __getstate__(t, this: Value) -> Result<Value> { default_state(t, this) }
}

fn reduce(t: &Thread, object: Value, protocol: i32) -> Result<Value> {
    let helper = |name| ops::import_from(t, "copyreg", name);
    if protocol < 2 {
        return ops::call(t, helper("_reduce_ex")?, &[object, Value::small(protocol.into())]);
    }
    let class = object.class(t);
    let given = new_arguments(t, object)?;
    let (positional, keywords) = given.unwrap_or((Tuple::empty(t), None));
    let (maker, arguments) = match keywords.filter(|keywords| !keywords.is_empty()) {
        Some(keywords) => {
            (helper("__newobj_ex__")?, Tuple::new(t, &[class.into(), positional.into(), keywords.into()]))
        }
        None => {
            let arguments =
                Arguments::new(positional.items()).prepend(t, class.into(), |all| Tuple::new(t, all.values));
            (helper("__newobj__")?, arguments)
        }
    };
    let (is_list, is_dict) = (object.kind() == Kind::List, object.kind() == Kind::Dict);
    let get_state = ops::get_attr(t, object, name!(t, "__getstate__"))?;
    let is_default = get_state.exact::<Builtin>().is_some_and(|method| method.owner == t.class_of::<Instance>().into());
    // What a native body holds would be lost.
    if is_default && given.is_none() && !is_list && !is_dict && !class.has_layout::<Instance>() {
        raise!(TypeError, "cannot pickle '{}' object", class.display_name());
    }
    let state = ops::call(t, get_state, &[])?;
    let elements = is_list.then(|| ops::iter(t, object)).transpose()?;
    let items = is_dict.then(|| ops::iter(t, ops::call_method(t, object, name!(t, "items"), &[])?)).transpose()?;
    (maker, arguments, state, elements, items).into_value(t)
}

type NewArguments = (Gc<Tuple>, Option<Gc<Dict>>);

/// What the object wants passed to `__new__`.
fn new_arguments(t: &Thread, object: Value) -> Result<Option<NewArguments>> {
    fn expect<T: Object>(value: Value, demand: &str) -> Result<Gc<T>> {
        value.cast().ok_or_else(|| error!(TypeError, "{demand}, not '{}'", value.type_name()))
    }
    if let Some(pair) = ops::call_special(t, object, name!(t, "__getnewargs_ex__"), &[])? {
        let pair = expect::<Tuple>(pair, "__getnewargs_ex__ should return a tuple")?;
        let &[positional, keywords] = pair.items() else {
            raise!(ValueError, "__getnewargs_ex__ should return a tuple of len 2, not {}", pair.len());
        };
        let positional = expect(positional, "first item of the tuple returned by __getnewargs_ex__ must be a tuple")?;
        let keywords = expect(keywords, "second item of the tuple returned by __getnewargs_ex__ must be a dict")?;
        return Ok(Some((positional, Some(keywords))));
    }
    let positional = ops::call_special(t, object, name!(t, "__getnewargs__"), &[])?;
    positional.map(|positional| Ok((expect(positional, "__getnewargs__ should return a tuple")?, None))).transpose()
}

fn default_state(t: &Thread, object: Value) -> Result<Value> {
    let class = object.class(t);
    let attributes = object.own_dict(t, class).filter(|dict| !dict.is_empty());
    let attributes = attributes.map_or(Value::NONE, |dict| dict.copy(t).into());
    let Some(names) = slot_names(t, class)?.filter(|names| !names.is_empty()) else { return Ok(attributes) };
    let (slots, count) = (Dict::new(t), names.len());
    for name in names.iter() {
        if let Some(value) = ops::get_optional_attr(t, object, Name::require(t, name)?)? {
            slots.set(t, name, value)?;
        }
        if names.len() != count {
            raise!(RuntimeError, "__slotnames__ changed size during iteration");
        }
    }
    if slots.is_empty() { Ok(attributes) } else { (attributes, slots).into_value(t) }
}

fn slot_names(t: &Thread, class: Gc<Type>) -> Result<Option<Gc<List>>> {
    let names = match class.dict().get_name(name!(t, "__slotnames__")) {
        Some(cached) => cached,
        None if !class.is_mutable() => return Ok(None),
        None => ops::call(t, ops::import_from(t, "copyreg", "_slotnames")?, &[class.into()])?,
    };
    if !names.is_none() && names.kind() != Kind::List {
        raise!(TypeError, "{}.__slotnames__ should be a list or None, not {}", class.display_name(), names.type_name());
    }
    Ok(names.cast())
}
