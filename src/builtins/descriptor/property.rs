//! `property`.

use super::is_abstract;
use crate::object::exceptions::AttributeError;
use crate::ops::native::prelude::*;

methods! { pub PROPERTY:
    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<Property>> { t.new_as(class, Property::default()) }

    fn __init__(
        t,
        this: Gc<Property>,
        fget: Value = Value::NONE,
        fset: Value = Value::NONE,
        fdel: Value = Value::NONE,
        doc: Value = Value::NONE
    ) -> Result<()> {
        this.getter.set(fget.not_none());
        this.setter.set(fset.not_none());
        this.deleter.set(fdel.not_none());
        this.name.set(None);
        document(t, this, doc.not_none())
    }

    field fn fget(t, this: Gc<Property>) -> Option<Value> { this.getter.get() }
    field fn fset(t, this: Gc<Property>) -> Option<Value> { this.setter.get() }
    field fn fdel(t, this: Gc<Property>) -> Option<Value> { this.deleter.get() }

    /// Make a copy of the property with another getter.
    fn getter(t, this: Gc<Property>, function: Value, /) -> Result<Value> { copy_with(t, this, 0, function) }
    /// Make a copy of the property with another setter.
    fn setter(t, this: Gc<Property>, function: Value, /) -> Result<Value> { copy_with(t, this, 1, function) }
    /// Make a copy of the property with another deleter.
    fn deleter(t, this: Gc<Property>, function: Value, /) -> Result<Value> { copy_with(t, this, 2, function) }

    get fn __doc__(t, this: Gc<Property>) -> Option<Value> { this.doc.get() }
    set fn __doc__(t, this: Gc<Property>, doc: Option<Value> = None) -> () { this.doc.set(doc) }

    get fn __name__(t, this: Gc<Property>) -> Result<Value> {
        let name = match (this.name.get(), this.getter.get()) {
            (None, Some(getter)) => ops::get_optional_attr(t, getter, name!(t, "__name__"))?,
            (name, _) => name,
        };
        name.ok_or_else(|| error!(AttributeError, "'property' object has no attribute '__name__'"))
    }
    set fn __name__(t, this: Gc<Property>, name: Option<Value> = None) -> () { this.name.set(name) }

    /// Learn the name under which a class holds the property.
    fn __set_name__(t, this: Gc<Property>, /, *arguments) -> Result<()> {
        let &[_, name] = arguments else {
            raise!(TypeError, "__set_name__() takes 2 positional arguments but {} were given", arguments.len());
        };
        this.name.set(Some(name));
        Ok(())
    }

    get fn __isabstractmethod__(t, this: Gc<Property>) -> Result<bool> {
        let mut functions = functions_of(this).into_iter().flatten();
        functions.try_fold(false, |found, function| Ok(found || is_abstract(t, function)?))
    }
}

fn functions_of(property: Gc<Property>) -> [Option<Value>; 3] {
    [property.getter.get(), property.setter.get(), property.deleter.get()]
}

fn document(t: &Thread, property: Gc<Property>, given: Option<Value>) -> Result<()> {
    let key = name!(t, "__doc__");
    let borrowed = match property.getter.get().filter(|_| given.is_none()) {
        Some(getter) => ops::get_optional_attr(t, getter, key)?.and_then(Value::not_none),
        None => None,
    };
    property.has_getter_doc.set(borrowed.is_some());
    let (doc, is_exact) = (given.or(borrowed), property.class() == t.class_of::<Property>());
    property.doc.set(doc.filter(|_| is_exact));
    if is_exact {
        return Ok(());
    }
    // The subclass's own `__doc__` hides the field. One with slots may have nowhere else to put it.
    match ops::set_attr(t, property.into(), key, doc.unwrap_or(Value::NONE)) {
        Err(error) if borrowed.is_none() && error.is(&AttributeError) => Ok(()),
        stored => stored,
    }
}

/// A property like `original`, but for the function at `position` among the arguments of `property()`.
fn copy_with(t: &Thread, original: Gc<Property>, position: usize, function: Value) -> Result<Value> {
    let mut functions = functions_of(original);
    functions[position] = function.not_none().or(functions[position]);
    let [getter, setter, deleter] = functions;
    let doc = original.doc.get().filter(|_| !original.has_getter_doc.get() || getter.is_none());
    let arguments = [getter, setter, deleter, doc].map(|argument| argument.unwrap_or(Value::NONE));
    let copy = ops::call(t, original.class().into(), &arguments)?;
    copy.cast::<Property>().inspect(|copy| copy.name.set(original.name.get()));
    Ok(copy)
}
