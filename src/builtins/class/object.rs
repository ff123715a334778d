//! `object`.

use super::full_name;
use crate::ops::native::prelude::*;

methods! { pub OBJECT:
    const fn __doc__(t) -> &'static str { "The class from which all others derive." }

    /// Make an instance of the class, with no attributes yet.
    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<Instance>> { new(t, class, arguments) }

    /// Prepare a new instance for use.
    fn __init__(t, this: Value, /, ..arguments) -> Result<()> {
        if arguments.values.is_empty() { Ok(()) } else { excuse_init_arguments(t, this.class(t)) }
    }

    /// Called on the bases of each new class. This one does nothing.
    class fn __init_subclass__(t, class: Gc<Type>, /, ..arguments) -> Result<()> {
        match (arguments.names.len(), arguments.values.len()) {
            (0, 0) => Ok(()),
            (0, count) => {
                raise!(TypeError, "{}.__init_subclass__() takes no arguments ({count} given)", class.qualified_name())
            }
            _ => raise!(TypeError, "{}.__init_subclass__() takes no keyword arguments", class.qualified_name()),
        }
    }

    /// Lets an abstract class decide issubclass(). NotImplemented leaves it to the usual rules.
    class fn __subclasshook__(t, class: Gc<Type>, object: Value, /) -> Value { Value::NOT_IMPLEMENTED }

    fn __getattribute__(t, this: Value, name: Name, /) -> Result<Value> {
        ops::object_attr(t, this, name)?.ok_or_else(|| ops::no_attribute(t, this, name))
    }

    fn __setattr__(t, this: Value, name: Name, value: Value, /) -> Result<()> {
        ops::store_object_attr(t, this, name, Some(value))
    }

    fn __delattr__(t, this: Value, name: Name, /) -> Result<()> { ops::store_object_attr(t, this, name, None) }

    get fn __class__(t, this: Value) -> Gc<Type> { this.class(t) }
    set fn __class__(t, this: Value, class: Option<Value> = None) -> Result<()> { set_class(t, this, class) }

    fn __eq__(t, this: Value, value: Value, /) -> Value {
        if this == value { Value::TRUE } else { Value::NOT_IMPLEMENTED }
    }

    fn __ne__(t, this: Value, value: Value, /) -> Result<Value> {
        match ops::call_special(t, this, name!(t, "__eq__"), &[value])? {
            None | Some(Value::NOT_IMPLEMENTED) => Ok(Value::NOT_IMPLEMENTED),
            Some(equal) => Ok(Value::bool(!ops::is_true(t, equal)?)),
        }
    }

    fn __lt__(t, this: Value, value: Value, /) -> Value { Value::NOT_IMPLEMENTED }
    fn __le__(t, this: Value, value: Value, /) -> Value { Value::NOT_IMPLEMENTED }
    fn __gt__(t, this: Value, value: Value, /) -> Value { Value::NOT_IMPLEMENTED }
    fn __ge__(t, this: Value, value: Value, /) -> Value { Value::NOT_IMPLEMENTED }
    fn __hash__(t, this: Value) -> i64 { ops::hash_identity(this) }

    fn __repr__(t, this: Value) -> String { format!("<{} object at {:#x}>", full_name(t, this.class(t)), this.bits()) }
    fn __str__(t, this: Value) -> Result<Gc<Str>> { ops::repr(t, this) }

    /// Give str(self). Only the empty specification is accepted.
    fn __format__(t, this: Value, format_spec: Gc<Str>, /) -> Result<Gc<Str>> {
        if !format_spec.is_empty() {
            raise!(TypeError, "unsupported format string passed to {}.__format__", this.type_name());
        }
        ops::str(t, this)
    }

    /// List the attributes of the object and of its class.
    fn __dir__(t, this: Value) -> Result<Gc<List>> {
        let own = ops::get_optional_attr(t, this, name!(t, "__dict__"))?.and_then(Value::cast::<Dict>);
        let names = own.map_or_else(|| Dict::new(t), |own| own.copy(t));
        if let Some(class) = ops::get_optional_attr(t, this, name!(t, "__class__"))? {
            gather_names(t, class, names)?;
        }
        Ok(names.to_values(t, |name, _| name).into_list())
    }

    /// The bytes that the object takes, without those of the objects that it refers to.
    fn __sizeof__(t, this: Value) -> usize { this.class(t).layout.fixed_words * size_of::<Value>() }
}

fn overrides(t: &Thread, class: Gc<Type>, name: Name) -> bool {
    !class.lookup(t, name).is_some_and(|method| ops::is_native_of(t, method, Kind::Instance))
}

fn new(t: &Thread, class: Gc<Type>, arguments: Arguments) -> Result<Gc<Instance>> {
    if !class.has_layout::<Instance>() && !overrides(t, class, name!(t, "__new__")) {
        raise!(TypeError, "cannot create '{}' instances", class.display_name());
    }
    if !arguments.values.is_empty() {
        if overrides(t, class, name!(t, "__new__")) {
            raise!(TypeError, "object.__new__() takes exactly one argument (the type to instantiate)");
        } else if !overrides(t, class, name!(t, "__init__")) {
            raise!(TypeError, "{}() takes no arguments", class.display_name());
        }
    }
    if class.has(ClassFlags::ABSTRACT) {
        refuse_abstract(t, class)?;
    }
    Instance::new(t, class)
}

/// Arguments are let through only if they were meant for an overridden `__new__`.
fn excuse_init_arguments(t: &Thread, class: Gc<Type>) -> Result<()> {
    let blamed = match () {
        () if overrides(t, class, name!(t, "__init__")) => "object".to_owned(),
        () if overrides(t, class, name!(t, "__new__")) => return Ok(()),
        () => class.display_name(),
    };
    raise!(TypeError, "{blamed}.__init__() takes exactly one argument (the instance to initialize)")
}

#[cold]
fn refuse_abstract(t: &Thread, class: Gc<Type>) -> Result<()> {
    let methods = ops::collect(t, ops::get_attr(t, class.into(), name!(t, "__abstractmethods__"))?)?;
    let names = methods.iter().map(|&name| Ok(format!("'{}'", Gc::<Str>::require(t, name)?)));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    let (class, plural, names) = (class.display_name(), if names.len() > 1 { "s" } else { "" }, names.join(", "));
    raise!(
        TypeError,
        "Can't instantiate abstract class {class} without an implementation for abstract method{plural} {names}"
    )
}

fn set_class(t: &Thread, object: Value, class: Option<Value>) -> Result<()> {
    let Some(class) = class else { raise!(TypeError, "can't delete __class__ attribute") };
    let Some(new) = class.cast::<Type>() else {
        raise!(TypeError, "__class__ must be set to a class, not '{}' object", class.type_name());
    };
    let both = [object.class(t), new];
    if !both.iter().all(|class| class.is_mutable()) && !both.iter().all(|class| class.has_layout::<Module>()) {
        raise!(TypeError, "__class__ assignment only supported for mutable types or ModuleType subclasses");
    }
    if !object.replace_class(t, new) {
        let [old, new] = both.map(|class| class.display_name());
        raise!(TypeError, "__class__ assignment: '{new}' object layout differs from '{old}'");
    }
    object.cast::<Type>().inspect(|class| class.touch(t));
    Ok(())
}

/// Adds to `names` the keys of the `__dict__` of `class` and of all its `__bases__`, whatever object it is.
pub(super) fn gather_names(t: &Thread, class: Value, names: Gc<Dict>) -> Result<()> {
    if let Some(class) = class.exact::<Type>() {
        return class.mro().iter().try_for_each(|ancestor| names.update(t, ancestor.dict()));
    }
    t.check_stack(" in dir()")?;
    if let Some(dict) = ops::get_optional_attr(t, class, name!(t, "__dict__"))? {
        ops::for_each_mapped(t, dict, |name, value| names.set(t, name, value))?;
    }
    let bases = ops::get_optional_attr(t, class, name!(t, "__bases__"))?;
    bases.map_or(Ok(()), |bases| ops::for_each(t, bases, |base| gather_names(t, base, names)))
}
