//! The objects that type parameter lists and `type` statements make. What they do when subscripted is up to `typing`.

mod alias;
mod lazy;
mod parameter;

pub use alias::{TYPE_ALIAS, TypeAlias};
pub use parameter::{PARAM_SPEC, PARAM_SPEC_ARGS, PARAM_SPEC_KWARGS, TYPE_VAR, TYPE_VAR_TUPLE, TypeParameter};

use crate::ops::native::prelude::*;

fn call_typing(t: &Thread, function: &str, arguments: &[Value]) -> Result<Value> {
    ops::call(t, ops::import_from(t, "typing", function)?, arguments)
}

/// `*value`
fn unpacked(t: &Thread, value: Value) -> Result<Value> {
    ops::get_item(t, ops::import_from(t, "typing", "Unpack")?, value)
}

/// The parameters, with each `TypeVarTuple` starred.
fn with_stars(t: &Thread, parameters: Gc<Tuple>) -> Result<Gc<Tuple>> {
    let mut starred = Values::new(t);
    for parameter in parameters.iter() {
        starred.push(if parameter.is_a(t, TYPE_VAR_TUPLE.get(t)) { unpacked(t, parameter)? } else { parameter });
    }
    Ok(starred.into_tuple())
}

/// The name of the module whose code is running.
fn calling_module(t: &Thread) -> Value {
    t.stack.frames().last().map_or(Value::NONE, |frame| frame.function.module.get())
}

/// `Generic[*parameters]`
pub fn generic_base(t: &Thread, parameters: Gc<Tuple>) -> Result<Value> {
    call_typing(t, "_GenericAlias", &[generic(t)?, with_stars(t, parameters)?.into()])
}

/// `typing.Generic`. It is an ordinary class, so that its subclasses are laid out as if it were not among their bases.
pub fn generic(t: &Thread) -> Result<Value> {
    static GENERIC: PerRuntime<Value> = PerRuntime::new();
    GENERIC.get_or_try_init(t, || {
        let namespace = Dict::new(t);
        namespace.set_str(t, "__module__", Str::new(t, "typing").into())?;
        namespace.set_str(t, "__doc__", Str::new(t, "Abstract base class for generic types.").into())?;
        namespace.set_str(t, "__slots__", Tuple::empty(t).into())?;
        for member in GENERIC_CLASS_METHODS {
            let method = ops::call(t, t.class_of::<ClassMethod>().into(), &[member.unbound(t, Value::NONE)?])?;
            namespace.set_str(t, member.name, method)?;
        }
        let parts = [Str::new(t, "Generic").into(), Tuple::empty(t).into(), namespace.into()];
        let class = ops::call(t, t.class_of::<Type>().into(), &parts)?;
        ops::delete_attr(t, class, name!(t, "__slots__")).map(|()| class)
    })
}

functions! { GENERIC_CLASS_METHODS:
    /// Parameterizes a generic class.
    fn __class_getitem__(t, ..arguments) -> Result<Value> {
        ops::call_with(t, ops::import_from(t, "typing", "_generic_class_getitem")?, arguments)
    }

    /// Function to initialize subclasses.
    fn __init_subclass__(t, ..arguments) -> Result<Value> {
        ops::call_with(t, ops::import_from(t, "typing", "_generic_init_subclass")?, arguments)
    }
}

traced! {
    struct NoDefault {}
}

class! {
    /// The type of the NoDefault singleton.
    static NO_DEFAULT = "NoDefaultType" for NoDefault, members [NO_DEFAULT_METHODS];
}

/// `typing.NoDefault`
pub fn no_default(t: &Thread) -> Value {
    static ONLY: PerRuntime<Value> = PerRuntime::new();
    ONLY.get_or_init(t, || t.new(NoDefault {}).into())
}

methods! { NO_DEFAULT_METHODS:
    fn __new__(t, class: Value, /) -> Value { no_default(t) }
    fn __repr__(t, this: Value) -> &'static str { "typing.NoDefault" }
    fn __reduce__(t, this: Value) -> &'static str { "NoDefault" }
}
