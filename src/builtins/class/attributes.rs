//! The attributes that `type` gives every class.

use super::{check_mutable, hierarchy};
use crate::builtins::function::text_signature;
use crate::builtins::mapping_proxy;
use crate::ops::native::prelude::*;

methods! { pub ATTRIBUTES:
    get fn __name__(t, this: Gc<Type>) -> Gc<Str> { this.name() }
    set fn __name__(t, this: Gc<Type>, name: Option<Value> = None) -> Result<()> {
        this.set_name(check_name(t, assigned_string(this, "__name__", name)?)?);
        Ok(())
    }

    get fn __qualname__(t, this: Gc<Type>) -> Gc<Str> { this.qualified_name() }
    set fn __qualname__(t, this: Gc<Type>, name: Option<Value> = None) -> Result<()> {
        assigned_string(this, "__qualname__", name).map(|name| this.set_qualified_name(name))
    }

    get fn __module__(t, this: Gc<Type>) -> Result<Value> {
        module_of(t, this).ok_or_else(|| error!(AttributeError, "__module__"))
    }
    set fn __module__(t, this: Gc<Type>, module: Option<Value> = None) -> Result<()> {
        assign(t, this, name!(t, "__module__"), module)?;
        // The line was one of the former module.
        this.delete_own(t, name!(t, "__firstlineno__"));
        Ok(())
    }

    get fn __doc__(t, this: Gc<Type>) -> Result<Value> {
        match (this.native, this.dict().get_name(name!(t, "__doc__"))) {
            (Some(def), Some(doc)) if !doc.is_plain() => Ok(docstring(t, def.doc)),
            (_, doc) => ops::bind(t, doc.unwrap_or(Value::NONE), None, this),
        }
    }
    set fn __doc__(t, this: Gc<Type>, doc: Option<Value> = None) -> Result<()> {
        assign(t, this, name!(t, "__doc__"), doc)
    }

    get fn __type_params__(t, this: Gc<Type>) -> Value {
        written(this, name!(t, "__type_params__")).unwrap_or_else(|| Tuple::empty(t).into())
    }
    set fn __type_params__(t, this: Gc<Type>, parameters: Option<Value> = None) -> Result<()> {
        assign(t, this, name!(t, "__type_params__"), parameters)
    }

    get fn __abstractmethods__(t, this: Gc<Type>) -> Result<Value> {
        written(this, name!(t, "__abstractmethods__")).ok_or_else(|| error!(AttributeError, "__abstractmethods__"))
    }
    set fn __abstractmethods__(t, this: Gc<Type>, names: Option<Value> = None) -> Result<()> {
        set_abstract_methods(t, this, names)
    }

    get fn __bases__(t, this: Gc<Type>) -> Gc<Tuple> { hierarchy::bases_of(t, this) }
    set fn __bases__(t, this: Gc<Type>, bases: Option<Value> = None) -> Result<()> {
        hierarchy::assign_bases(t, this, assigned(this, "__bases__", bases)?)
    }

    field fn __base__(t, this: Gc<Type>) -> Option<Gc<Type>> { hierarchy::base_of(t, this) }
    get fn __mro__(t, this: Gc<Type>) -> Option<Gc<Tuple>> { hierarchy::mro_of(t, this) }
    get fn __dict__(t, this: Gc<Type>) -> Value { mapping_proxy::new(t, this.dict().into()) }
    field fn __flags__(t, this: Gc<Type>) -> u32 { flags_of(this) }
    field fn __basicsize__(t, this: Gc<Type>) -> usize { this.layout.fixed_words * size_of::<Value>() }
    field fn __itemsize__(t, this: Gc<Type>) -> usize { item_size(this) }

    field fn __dictoffset__(t, this: Gc<Type>) -> i64 {
        match this.layout.dict_word {
            word if word != 0 && word < this.layout.body_words => (word * size_of::<Value>()) as i64,
            _ => -i64::from(this.has_dict()),
        }
    }

    field fn __weakrefoffset__(t, this: Gc<Type>) -> i64 { -i64::from(this.has(ClassFlags::WEAK)) }
    get fn __text_signature__(t, this: Gc<Type>) -> Option<String> { text_signature::of_class(t, this) }
}

/// An entry of the dict of a class written in Python. A native class has descriptors under the same names.
fn written(class: Gc<Type>, name: Name) -> Option<Value> {
    class.dict().get_name(name).filter(|_| class.is_mutable())
}

pub(super) fn module_of(t: &Thread, class: Gc<Type>) -> Option<Value> {
    class.native.map(|def| Name::new(t, def.split_name().0).into()).or_else(|| written(class, name!(t, "__module__")))
}

pub(super) fn check_name(t: &Thread, name: Gc<Str>) -> Result<Gc<Str>> {
    if ops::utf8(t, name)?.contains('\0') {
        raise!(ValueError, "type name must not contain null characters");
    }
    Ok(name)
}

/// The new value of an attribute that cannot be deleted.
fn assigned(class: Gc<Type>, attribute: &str, value: Option<Value>) -> Result<Value> {
    check_mutable(class, attribute)?;
    value.ok_or_else(|| {
        error!(TypeError, "cannot delete '{attribute}' attribute of immutable type '{}'", class.display_name())
    })
}

fn assigned_string(class: Gc<Type>, attribute: &str, value: Option<Value>) -> Result<Gc<Str>> {
    let value = assigned(class, attribute, value)?;
    value.cast().ok_or_else(|| {
        error!(TypeError, "can only assign string to {}.{attribute}, not '{}'", class.display_name(), value.type_name())
    })
}

fn assign(t: &Thread, class: Gc<Type>, name: Name, value: Option<Value>) -> Result<()> {
    assigned(class, &name.to_string(), value).map(|value| class.set_own(t, name, value))
}

fn set_abstract_methods(t: &Thread, class: Gc<Type>, names: Option<Value>) -> Result<()> {
    check_mutable(class, "__abstractmethods__")?;
    let is_abstract = names.map_or(Ok(false), |names| ops::is_true(t, names))?;
    let key = name!(t, "__abstractmethods__");
    match names {
        Some(names) => class.set_own(t, key, names),
        None if class.delete_own(t, key) => {}
        None => raise!(AttributeError, "{key}"),
    }
    class.set_flag(ClassFlags::ABSTRACT, is_abstract);
    class.touch(t);
    Ok(())
}

/// The size of each item of an instance's variable part, or 0 if it has none.
pub(super) fn item_size(class: Gc<Type>) -> usize {
    match () {
        () if class.has_layout::<Tuple>() || class.has_layout::<Int>() => size_of::<Value>(),
        () => usize::from(class.has_layout::<Bytes>()),
    }
}

/// The bits that CPython documents as `Py_TPFLAGS_*`.
fn flags_of(class: Gc<Type>) -> u32 {
    // `copyreg` takes a class without this bit to have state of its own, which a native mix-in has not.
    let is_heap_type = class.is_mutable() || (class.has_layout::<Instance>() && class.base().is_some());
    let bits = [
        (2, class.layout.is_split),
        (4, class.is_mutable() && class.layout.dict_word >= class.layout.body_words),
        (5, class.has(ClassFlags::SEQUENCE)),
        (6, class.has(ClassFlags::MAPPING)),
        (8, !class.is_mutable()),
        (9, is_heap_type),
        (10, class.has(ClassFlags::BASE)),
        (12, class.mro_tuple().is_some()),
        (20, class.has(ClassFlags::ABSTRACT)),
        (22, class.has(ClassFlags::MATCHES_SELF)),
        (24, class.derives_from(&classes::INT)),
        (25, class.has_layout::<List>()),
        (26, class.has_layout::<Tuple>()),
        (27, class.has_layout::<Bytes>()),
        (28, class.has_layout::<Str>()),
        (29, class.has_layout::<Dict>()),
        (30, class.has_layout::<Exception>()),
        (31, class.has_layout::<Type>()),
    ];
    bits.into_iter().map(|(bit, is_set)| u32::from(is_set) << bit).sum()
}
