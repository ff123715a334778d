//! The annotations of a class, which are evaluated on first use.

use super::check_mutable;
use crate::ops::native::prelude::*;

methods! { pub ANNOTATIONS:
    get fn __annotate__(t, this: Gc<Type>) -> Result<Value> {
        Ok(stored(t, this, name!(t, "__annotate__"), name!(t, "__annotate_func__"))?.unwrap_or(Value::NONE))
    }

    set fn __annotate__(t, this: Gc<Type>, annotate: Option<Value> = None) -> Result<()> {
        check_mutable(this, "__annotate__")?;
        let annotate = check_annotate(t, annotate)?;
        this.set_own(t, name!(t, "__annotate_func__"), annotate);
        if !annotate.is_none() {
            this.delete_own(t, name!(t, "__annotations_cache__"));
        }
        Ok(())
    }

    get fn __annotations__(t, this: Gc<Type>) -> Result<Value> {
        let cache = name!(t, "__annotations_cache__");
        if let Some(annotations) = stored(t, this, name!(t, "__annotations__"), cache)? {
            return Ok(annotations);
        }
        let annotations = evaluate_annotations(t, Some(ops::get_attr(t, this.into(), name!(t, "__annotate__"))?))?;
        this.set_own(t, cache, annotations);
        Ok(annotations)
    }

    set fn __annotations__(t, this: Gc<Type>, annotations: Option<Value> = None) -> Result<()> {
        set_annotations(t, this, annotations)
    }
}

/// What the class's own dict has under the attribute's name, or else under the name that stands in for it.
fn stored(t: &Thread, class: Gc<Type>, attribute: Name, stand_in: Name) -> Result<Option<Value>> {
    if !class.is_mutable() {
        return Err(ops::no_attribute(t, class.into(), attribute));
    }
    let found = class.dict().get_name(attribute).or_else(|| class.dict().get_name(stand_in));
    found.map(|found| ops::bind(t, found, None, class)).transpose()
}

fn set_annotations(t: &Thread, class: Gc<Type>, annotations: Option<Value>) -> Result<()> {
    check_mutable(class, "__annotations__")?;
    let (explicit, cache) = (name!(t, "__annotations__"), name!(t, "__annotations_cache__"));
    let key = if class.dict().get_name(explicit).is_some() { explicit } else { cache };
    match annotations {
        Some(annotations) => class.set_own(t, key, annotations),
        None if class.delete_own(t, key) => {}
        None => raise!(AttributeError, "{explicit}"),
    }
    for outdated in [cache, name!(t, "__annotate_func__"), name!(t, "__annotate__")] {
        if outdated != key {
            class.delete_own(t, outdated);
        }
    }
    Ok(())
}

/// Checks what is assigned to the `__annotate__` of a class, a function or a module.
pub fn check_annotate(t: &Thread, annotate: Option<Value>) -> Result<Value> {
    match annotate {
        Some(annotate) if annotate.is_none() || ops::is_callable(t, annotate) => Ok(annotate),
        Some(_) => raise!(TypeError, "__annotate__ must be callable or None"),
        None => raise!(TypeError, "cannot delete __annotate__ attribute"),
    }
}

/// The dict that an `__annotate__` gives, or an empty one if there is nothing to call.
pub fn evaluate_annotations(t: &Thread, annotate: Option<Value>) -> Result<Value> {
    /// `annotationlib.Format.VALUE`
    const AS_VALUES: Value = Value::small(1);
    let Some(annotate) = annotate.filter(|&annotate| ops::is_callable(t, annotate)) else {
        return Ok(Dict::new(t).into());
    };
    let annotations = ops::call(t, annotate, &[AS_VALUES])?;
    if annotations.kind() != Kind::Dict {
        raise!(TypeError, "__annotate__ returned non-dict of type '{}'", annotations.type_name());
    }
    Ok(annotations)
}
