//! `TypeVar`, `ParamSpec` and `TypeVarTuple`

use super::lazy::Lazy;
use super::{call_typing, calling_module, no_default, unpacked};
use crate::builtins::union::CHECKED_OPERATORS;
use crate::ops::native::prelude::*;

traced! {
    pub struct TypeParameter {
        name: Gc<Str>,
        bound: Lazy,
        constraints: Lazy,
        default: Lazy,
        is_covariant: bool,
        is_contravariant: bool,
        infers_variance: bool,
    }

    /// `P.args` or `P.kwargs`
    struct Component {
        origin: Value,
    }
}

class! {
    /// Type variable.
    pub static TYPE_VAR = "typing.TypeVar" for TypeParameter,
        members [TYPE_VAR_METHODS, VARIANCE, COMMON, CHECKED_OPERATORS], flags [DICT, WEAK];
    /// Parameter specification variable.
    pub static PARAM_SPEC = "typing.ParamSpec", like TypeParameter,
        members [PARAM_SPEC_METHODS, VARIANCE, COMMON, CHECKED_OPERATORS], flags [DICT, WEAK];
    /// Type variable tuple. A specialized form of type variable that enables variadic generics.
    pub static TYPE_VAR_TUPLE = "typing.TypeVarTuple", like TypeParameter,
        members [TYPE_VAR_TUPLE_METHODS, COMMON], flags [DICT, WEAK];
    /// The args for a ParamSpec object.
    pub static PARAM_SPEC_ARGS = "typing.ParamSpecArgs" for Component, members [COMPONENT_METHODS], flags [WEAK];
    /// The kwargs for a ParamSpec object.
    pub static PARAM_SPEC_KWARGS = "typing.ParamSpecKwargs", like Component, members [COMPONENT_METHODS], flags [WEAK];
}

impl TypeParameter {
    fn plain(name: Gc<Str>, default: Value) -> TypeParameter {
        let (bound, constraints, is_covariant, is_contravariant, infers_variance) = Default::default();
        let default = Lazy::known(Some(default));
        TypeParameter { name, bound, constraints, default, is_covariant, is_contravariant, infers_variance }
    }

    /// One from a type parameter list, with the functions that evaluate its bound and its constraints.
    pub fn declared(
        t: &Thread,
        class: &'static ClassDef,
        name: Gc<Str>,
        bound: Option<Value>,
        constraints: Option<Value>,
    ) -> Value {
        let (bound, constraints) = (Lazy::deferred(bound), Lazy::deferred(constraints));
        let plain = TypeParameter::plain(name, no_default(t));
        t.new_of(class, TypeParameter { bound, constraints, infers_variance: true, ..plain }).into()
    }

    pub fn set_default(&self, evaluate: Value) {
        self.default.defer(evaluate);
    }

    /// Checks and adds what a call to `TypeVar` or `ParamSpec` may give.
    fn refined(self, bound: Option<Value>, variance: [bool; 3]) -> Result<TypeParameter> {
        let [is_covariant, is_contravariant, infers_variance] = variance;
        if is_covariant && is_contravariant {
            raise!(ValueError, "Bivariant types are not supported.");
        } else if infers_variance && (is_covariant || is_contravariant) {
            raise!(ValueError, "Variance cannot be specified with infer_variance.");
        }
        let bound = Lazy::known(bound);
        Ok(TypeParameter { bound, is_covariant, is_contravariant, infers_variance, ..self })
    }

    /// The object, as belonging to the module that asked for it.
    fn create(self, t: &Thread, class: Gc<Type>) -> Result<Value> {
        let parameter = t.new_as(class, self)?.into();
        ops::set_attr(t, parameter, name!(t, "__module__"), calling_module(t)).map(|()| parameter)
    }
}

/// Adds the default of `parameter` to the arguments of `alias`, if they stop just short of it.
fn fill_in_default(t: &Thread, parameter: Gc<TypeParameter>, alias: Value, args: Value) -> Result<Value> {
    let parameters = ops::get_attr(t, alias, name!(t, "__parameters__"))?;
    let position = ops::to_i64(t, ops::call_method(t, parameters, name!(t, "index"), &[parameter.into()])?)?;
    let mut given = ops::collect(t, args)?;
    let count = given.len() as i64;
    if position < count {
        return Ok(args);
    } else if position > count || parameter.default.is_just(no_default(t)) {
        let (alias, expected) = (ops::str(t, alias)?, position.saturating_add(1));
        raise!(TypeError, "Too few arguments for {alias}; actual {count}, expected at least {expected}");
    }
    given.extend_from_slice(parameter.default.get(t)?.as_slice());
    Ok(given.into_tuple().into())
}

fn refuse_as_base(t: &Thread, instance: Value) -> Result<()> {
    raise!(TypeError, "Cannot subclass an instance of {}", instance.class(t).name())
}

methods! { COMMON:
    const fn __module__(t) -> &'static str { "typing" }
    get fn __name__(t, this: Gc<TypeParameter>) -> Gc<Str> { this.name }
    get fn __default__(t, this: Gc<TypeParameter>) -> Result<Option<Value>> { this.default.get(t) }
    get fn evaluate_default(t, this: Gc<TypeParameter>) -> Option<Value> { this.default.evaluator(t) }
    fn __reduce__(t, this: Gc<TypeParameter>) -> Gc<Str> { this.name }
    fn __mro_entries__(t, this: Value, bases: Value, /) -> Result<()> { refuse_as_base(t, this) }

    /// Return whether or not this type parameter has a default value.
    fn has_default(t, this: Gc<TypeParameter>) -> bool { !this.default.is_just(no_default(t)) }
}

methods! { VARIANCE:
    get fn __bound__(t, this: Gc<TypeParameter>) -> Result<Option<Value>> { this.bound.get(t) }
    get fn __covariant__(t, this: Gc<TypeParameter>) -> bool { this.is_covariant }
    get fn __contravariant__(t, this: Gc<TypeParameter>) -> bool { this.is_contravariant }
    get fn __infer_variance__(t, this: Gc<TypeParameter>) -> bool { this.infers_variance }

    fn __repr__(t, this: Gc<TypeParameter>) -> Gc<Str> {
        let sign = match () {
            () if this.infers_variance => "",
            () if this.is_covariant => "+",
            () if this.is_contravariant => "-",
            () => "~",
        };
        Str::new(t, sign).concat(t, this.name)
    }
}

methods! { TYPE_VAR_METHODS:
    fn __new__(
        t, class: Gc<Type>, name: Gc<Str>, *constraints, bound: Value = Value::NONE, default: Value = no_default(t),
        covariant: bool = false, contravariant: bool = false, infer_variance: bool = false
    ) -> Result<Value> {
        let check = |bound| call_typing(t, "_type_check", &[bound, Str::new(t, "Bound must be a type.").into()]);
        let (bound, variance) = (bound.not_none().map(check).transpose()?, [covariant, contravariant, infer_variance]);
        let parameter = TypeParameter::plain(name, default).refined(bound, variance)?;
        let constraints = match constraints {
            [] => Lazy::default(),
            [_] => raise!(TypeError, "A single constraint is not allowed"),
            _ if bound.is_some() => raise!(TypeError, "Constraints cannot be combined with bound=..."),
            _ => Lazy::known(Some(Tuple::new(t, constraints).into())),
        };
        TypeParameter { constraints, ..parameter }.create(t, class)
    }

    get fn evaluate_bound(t, this: Gc<TypeParameter>) -> Option<Value> { this.bound.evaluator(t) }
    get fn evaluate_constraints(t, this: Gc<TypeParameter>) -> Option<Value> { this.constraints.evaluator(t) }

    get fn __constraints__(t, this: Gc<TypeParameter>) -> Result<Value> {
        Ok(this.constraints.get(t)?.unwrap_or_else(|| Tuple::empty(t).into()))
    }

    fn __typing_subst__(t, this: Value, arg: Value, /) -> Result<Value> {
        call_typing(t, "_typevar_subst", &[this, arg])
    }

    fn __typing_prepare_subst__(t, this: Gc<TypeParameter>, alias: Value, args: Value, /) -> Result<Value> {
        fill_in_default(t, this, alias, args)
    }
}

methods! { PARAM_SPEC_METHODS:
    fn __new__(
        t, class: Gc<Type>, name: Gc<Str>, *, bound: Value = Value::NONE, default: Value = no_default(t),
        covariant: bool = false, contravariant: bool = false, infer_variance: bool = false
    ) -> Result<Value> {
        let variance = [covariant, contravariant, infer_variance];
        TypeParameter::plain(name, default).refined(bound.not_none(), variance)?.create(t, class)
    }

    /// Represents positional arguments.
    get fn args(t, this: Value) -> Gc<Component> { t.new_of(&PARAM_SPEC_ARGS, Component { origin: this }) }

    /// Represents keyword arguments.
    get fn kwargs(t, this: Value) -> Gc<Component> { t.new_of(&PARAM_SPEC_KWARGS, Component { origin: this }) }

    fn __typing_subst__(t, this: Value, arg: Value, /) -> Result<Value> {
        call_typing(t, "_paramspec_subst", &[this, arg])
    }

    fn __typing_prepare_subst__(t, this: Value, alias: Value, args: Value, /) -> Result<Value> {
        call_typing(t, "_paramspec_prepare_subst", &[this, alias, args])
    }
}

methods! { TYPE_VAR_TUPLE_METHODS:
    fn __new__(t, class: Gc<Type>, name: Gc<Str>, *, default: Value = no_default(t)) -> Result<Value> {
        TypeParameter::plain(name, default).create(t, class)
    }

    fn __repr__(t, this: Gc<TypeParameter>) -> Gc<Str> { this.name }
    fn __iter__(t, this: Value) -> Result<Value> { ops::iter(t, (unpacked(t, this)?,).into_value(t)?) }

    fn __typing_subst__(t, this: Value, arg: Value, /) -> Result<()> {
        raise!(TypeError, "Substitution of bare TypeVarTuple is not supported")
    }

    fn __typing_prepare_subst__(t, this: Value, alias: Value, args: Value, /) -> Result<Value> {
        call_typing(t, "_typevartuple_prepare_subst", &[this, alias, args])
    }
}

methods! { COMPONENT_METHODS:
    fn __new__(t, class: Gc<Type>, origin: Value) -> Result<Gc<Component>> { t.new_as(class, Component { origin }) }
    get fn __origin__(t, this: Gc<Component>) -> Value { this.origin }
    fn __mro_entries__(t, this: Value, bases: Value, /) -> Result<()> { refuse_as_base(t, this) }

    fn __repr__(t, this: Gc<Component>) -> Result<String> {
        let name = this.origin.cast::<TypeParameter>().map(|spec| spec.name);
        let origin = name.map_or_else(|| ops::repr(t, this.origin), Ok)?;
        Ok(format!("{origin}.{}", if this.class() == PARAM_SPEC_ARGS.get(t) { "args" } else { "kwargs" }))
    }

    fn __eq__(t, this: Gc<Component>, other: Value, /) -> Result<Value> {
        let other = other.cast::<Component>().filter(|other| other.class() == this.class());
        other.map_or(Ok(Value::NOT_IMPLEMENTED), |other| ops::equal(t, this.origin, other.origin).map(Value::bool))
    }
}
