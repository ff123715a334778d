//! The builtin descriptors. What they do is in `ops`, which knows them by kind.

mod member;
mod property;
mod wrapper;

pub(super) use member::{ACCESSOR, SLOT};
pub(super) use property::PROPERTY;
pub(super) use wrapper::{CLASS_METHOD, STATIC_METHOD, WRAPPER};

use crate::ops::native::prelude::*;

methods! { pub GET:
    /// What the attribute gives when it is read through an instance, or through the class if that is None.
    fn __get__(t, this: Value, instance: Value, owner: Value = Value::NONE, /) -> Result<Value> {
        let instance = instance.not_none();
        let Some(owner) = owner.not_none().or_else(|| instance.map(|instance| instance.class(t).into())) else {
            raise!(TypeError, "__get__(None, None) is invalid");
        };
        ops::bind_builtin(t, this, instance, owner)
    }
}

methods! { pub SET:
    /// Assign the attribute of an instance.
    fn __set__(t, this: Value, instance: Value, value: Value, /) -> Result<()> {
        ops::store_through_builtin(t, this, instance, Some(value))
    }

    /// Delete the attribute of an instance.
    fn __delete__(t, this: Value, instance: Value, /) -> Result<()> {
        ops::store_through_builtin(t, this, instance, None)
    }
}

/// Whether `abc.abstractmethod` has marked the object.
pub(crate) fn is_abstract(t: &Thread, object: Value) -> Result<bool> {
    ops::get_optional_attr(t, object, name!(t, "__isabstractmethod__"))?.map_or(Ok(false), |mark| ops::is_true(t, mark))
}

/// The `__reduce__` of an object that is found again as an attribute of `owner`.
pub(super) fn reduce_to_attribute(t: &Thread, owner: Value, name: impl IntoValue) -> Result<Value> {
    (ops::import_from(t, "builtins", "getattr")?, (owner, name)).into_value(t)
}
