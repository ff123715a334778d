//! `TypeAliasType`, which the `type` statement makes.

use super::lazy::Lazy;
use super::{TypeParameter, calling_module, no_default, unpacked, with_stars};
use crate::builtins::{generic_alias, union};
use crate::ops::native::prelude::*;

traced! {
    pub struct TypeAlias {
        name: Gc<Str>,
        parameters: Gc<Tuple>,
        value: Lazy,
        module: Value,
    }
}

class! {
    /// Type alias.
    pub static TYPE_ALIAS = "typing.TypeAliasType" for TypeAlias, members [METHODS, union::OPERATORS];
}

impl TypeAlias {
    pub fn declared(t: &Thread, name: Gc<Str>, parameters: Option<Gc<Tuple>>, evaluate: Gc<Function>) -> Value {
        let (parameters, value) =
            (parameters.unwrap_or_else(|| Tuple::empty(t)), Lazy::deferred(Some(evaluate.into())));
        t.new(TypeAlias { name, parameters, value, module: evaluate.module.get() }).into()
    }
}

fn checked_parameters(t: &Thread, given: Value) -> Result<Gc<Tuple>> {
    let parameters = given.cast::<Tuple>().ok_or_else(|| error!(TypeError, "type_params must be a tuple"))?;
    let mut follows_default = false;
    for parameter in parameters.iter() {
        if parameter.cast::<TypeParameter>().is_none() {
            raise!(TypeError, "Expected a type param, got {}", ops::repr(t, parameter)?);
        }
        let has_default = ops::get_attr(t, parameter, name!(t, "__default__"))? != no_default(t);
        if follows_default && !has_default {
            let parameter = ops::repr(t, parameter)?;
            raise!(TypeError, "non-default type parameter '{parameter}' follows default type parameter");
        }
        follows_default = has_default;
    }
    Ok(parameters)
}

methods! { METHODS:
    fn __new__(t, class: Value, name: Gc<Str>, value: Value, *, type_params: Option<Value> = None) -> Result<Value> {
        let parameters = type_params.map_or_else(|| Ok(Tuple::empty(t)), |given| checked_parameters(t, given))?;
        Ok(t.new(TypeAlias { name, parameters, value: Lazy::known(Some(value)), module: calling_module(t) }).into())
    }

    get fn __name__(t, this: Gc<TypeAlias>) -> Gc<Str> { this.name }
    get fn __module__(t, this: Gc<TypeAlias>) -> Value { this.module }
    get fn __value__(t, this: Gc<TypeAlias>) -> Result<Option<Value>> { this.value.get(t) }
    get fn evaluate_value(t, this: Gc<TypeAlias>) -> Option<Value> { this.value.evaluator(t) }
    get fn __type_params__(t, this: Gc<TypeAlias>) -> Gc<Tuple> { this.parameters }
    get fn __parameters__(t, this: Gc<TypeAlias>) -> Result<Gc<Tuple>> { with_stars(t, this.parameters) }
    fn __repr__(t, this: Gc<TypeAlias>) -> Gc<Str> { this.name }
    fn __reduce__(t, this: Gc<TypeAlias>) -> Gc<Str> { this.name }
    fn __iter__(t, this: Value) -> Result<Value> { ops::iter(t, (unpacked(t, this)?,).into_value(t)?) }

    fn __getitem__(t, this: Gc<TypeAlias>, key: Value, /) -> Result<Value> {
        if this.parameters.is_empty() {
            raise!(TypeError, "Only generic type aliases are subscriptable");
        }
        generic_alias::new(t, this.into(), key)
    }
}
