//! The methods of `type`.

use super::{create, full_name, linearize, object};
use crate::ops::native::prelude::*;

methods! { pub TYPE:
    /// Make a class from its name, its bases and its namespace.
    fn __new__(t, metaclass: Gc<Type>, /, ..arguments) -> Result<Value> { create::new(t, metaclass, arguments) }

    fn __init__(t, this: Gc<Type>, /, ..arguments) -> Result<()> {
        match (arguments.positional().len(), arguments.names.len()) {
            (1, 0) | (3, _) => Ok(()),
            (1, _) => raise!(TypeError, "type.__init__() takes no keyword arguments"),
            _ => raise!(TypeError, "type.__init__() takes 1 or 3 arguments"),
        }
    }

    fn __call__(t, this: Gc<Type>, /, ..arguments) -> Result<Value> { ops::construct(t, this, arguments) }

    /// Make the namespace in which the body of a class statement runs.
    class fn __prepare__(t, metaclass: Gc<Type>, /, ..arguments) -> Gc<Dict> { Dict::new(t) }

    fn __getattribute__(t, this: Gc<Type>, name: Name, /) -> Result<Value> {
        ops::class_attr(t, this, name)?.ok_or_else(|| ops::no_attribute(t, this.into(), name))
    }

    fn __setattr__(t, this: Gc<Type>, name: Name, value: Value, /) -> Result<()> {
        ops::store_class_attr(t, this, name, Some(value))
    }

    fn __delattr__(t, this: Gc<Type>, name: Name, /) -> Result<()> { ops::store_class_attr(t, this, name, None) }

    fn __repr__(t, this: Gc<Type>) -> String { format!("<class '{}'>", full_name(t, this)) }

    /// Work out the order in which the class and its ancestors are searched.
    fn mro(t, this: Gc<Type>) -> Result<Gc<List>> { Ok(linearize::c3(t, this)?.into_list()) }

    /// List the classes that have this one as a direct base.
    fn __subclasses__(t, this: Gc<Type>) -> Gc<List> { this.subclasses(t).into_list() }

    /// Tell whether an object is an instance of the class.
    fn __instancecheck__(t, this: Value, instance: Value, /) -> Result<bool> {
        ops::is_instance_by_default(t, instance, this)
    }

    /// Tell whether a class derives from this one.
    fn __subclasscheck__(t, this: Value, subclass: Value, /) -> Result<bool> {
        ops::is_subclass_by_default(t, subclass, this)
    }

    /// List the attributes of the class and of its ancestors.
    fn __dir__(t, this: Value) -> Result<Gc<List>> {
        let names = Dict::new(t);
        object::gather_names(t, this, names)?;
        Ok(names.to_values(t, |name, _| name).into_list())
    }
}
