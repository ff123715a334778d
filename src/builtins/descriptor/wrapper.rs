//! `classmethod` and `staticmethod`.

use super::is_abstract;
use crate::builtins::generic_alias;
use crate::ops::native::prelude::*;

methods! { pub CLASS_METHOD:
    const fn __doc__(t) -> &'static str { "Make a function into a method that receives the class, not an instance." }

    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<ClassMethod>> {
        t.new_as(class, ClassMethod::default())
    }
}

methods! { pub STATIC_METHOD:
    const fn __doc__(t) -> &'static str { "Make a function into a method that receives no implicit argument." }

    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<StaticMethod>> {
        t.new_as(class, StaticMethod::default())
    }

    fn __call__(t, this: Wrapper, /, ..arguments) -> Result<Value> { ops::call_with(t, this.function(), arguments) }
}

methods! { pub WRAPPER:
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }

    fn __init__(t, this: Wrapper, function: Value, /) -> Result<()> {
        this.function.set(Some(function));
        for key in [name!(t, "__module__"), name!(t, "__name__"), name!(t, "__qualname__"), name!(t, "__doc__")] {
            if let Some(value) = ops::get_optional_attr(t, function, key)? {
                ops::set_attr(t, this.object, key, value)?;
            }
        }
        Ok(())
    }

    fn __repr__(t, this: Wrapper) -> Result<String> {
        Ok(format!("<{}({})>", this.object.class(t).layout.def.name, ops::repr(t, this.function())?))
    }

    field fn __func__(t, this: Wrapper) -> Value { this.function() }
    field fn __wrapped__(t, this: Wrapper) -> Value { this.function() }
    get fn __isabstractmethod__(t, this: Wrapper) -> Result<bool> { is_abstract(t, this.function()) }

    get fn __annotations__(t, this: Wrapper) -> Result<Value> { this.borrow(t, name!(t, "__annotations__")) }
    set fn __annotations__(t, this: Wrapper, value: Option<Value> = None) -> Result<()> {
        this.store(t, name!(t, "__annotations__"), value)
    }

    get fn __annotate__(t, this: Wrapper) -> Result<Value> { this.borrow(t, name!(t, "__annotate__")) }
    set fn __annotate__(t, this: Wrapper, value: Option<Value> = None) -> Result<()> {
        this.store(t, name!(t, "__annotate__"), value)
    }
}

/// A `classmethod` or a `staticmethod`.
#[derive(Clone, Copy)]
struct Wrapper<'a> {
    object: Value,
    function: &'a Field<Option<Value>>,
}

impl FromValue for Wrapper<'_> {
    fn from_value(_: &Thread, object: Value) -> Result<Option<Self>> {
        let function = object.cast::<ClassMethod>().map(|method| &method.get_ref().function);
        let function = function.or_else(|| object.cast::<StaticMethod>().map(|method| &method.get_ref().function));
        Ok(function.map(|function| Wrapper { object, function }))
    }
}

impl Wrapper<'_> {
    fn function(self) -> Value {
        self.function.get().unwrap_or(Value::NONE)
    }

    /// An attribute that is copied from the function only on first use, since reading it may evaluate annotations.
    fn borrow(self, t: &Thread, name: Name) -> Result<Value> {
        if let Some(own) = self.object.own_attr(t, self.object.class(t), name)? {
            return Ok(own);
        }
        let value = ops::get_attr(t, self.function(), name)?;
        self.store(t, name, Some(value)).map(|()| value)
    }

    fn store(self, t: &Thread, name: Name, value: Option<Value>) -> Result<()> {
        let class = self.object.class(t);
        let is_done = match value {
            Some(value) => self.object.set_own_attr(t, class, name, value)?,
            None => self.object.delete_own_attr(t, class, name)?,
        };
        if is_done { Ok(()) } else { Err(ops::no_attribute(t, self.object, name)) }
    }
}
