//! Bound methods.

use crate::builtins::descriptor::reduce_to_attribute;
use crate::ops::native::prelude::*;

methods! { pub METHOD:
    fn __new__(t, class: Gc<Type>, function: Value, instance: Value, /) -> Result<Gc<Method>> {
        if !ops::is_callable(t, function) {
            raise!(TypeError, "first argument must be callable");
        } else if instance.is_none() {
            raise!(TypeError, "instance must not be None");
        }
        Ok(t.new(Method { function, receiver: instance }))
    }

    fn __call__(t, this: Gc<Method>, /, ..arguments) -> Result<Value> {
        ops::call_on(t, this.function, this.receiver, arguments)
    }

    fn __getattribute__(t, this: Gc<Method>, name: Name, /) -> Result<Value> {
        ops::object_attr(t, this.into(), name)?.map_or_else(|| ops::get_attr(t, this.function, name), Ok)
    }

    /// The function that the method calls.
    field fn __func__(t, this: Gc<Method>) -> Value { this.function }
    /// The object that the method is bound to.
    field fn __self__(t, this: Gc<Method>) -> Value { this.receiver }
    get fn __doc__(t, this: Gc<Method>) -> Result<Value> { ops::get_attr(t, this.function, name!(t, "__doc__")) }

    fn __eq__(t, this: Gc<Method>, value: Value, /) -> Result<Value> {
        let Some(other) = value.cast::<Method>() else { return Ok(Value::NOT_IMPLEMENTED) };
        Ok(Value::bool(ops::equal(t, this.function, other.function)? && this.receiver == other.receiver))
    }

    fn __hash__(t, this: Gc<Method>) -> Result<i64> {
        Ok(ops::hash_identity(this.receiver) ^ ops::hash(t, this.function)?)
    }

    fn __repr__(t, this: Gc<Method>) -> Result<String> {
        let name = match ops::get_optional_attr(t, this.function, name!(t, "__qualname__"))? {
            None => ops::get_optional_attr(t, this.function, name!(t, "__name__"))?,
            qualified => qualified,
        };
        let name = name.and_then(Value::cast::<Str>).unwrap_or_else(|| Str::new(t, "?"));
        Ok(format!("<bound method {name} of {}>", ops::repr(t, this.receiver)?))
    }

    fn __reduce__(t, this: Gc<Method>) -> Result<Value> {
        reduce_to_attribute(t, this.receiver, ops::get_attr(t, this.function, name!(t, "__name__"))?)
    }
}
