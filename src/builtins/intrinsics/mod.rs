//! The operations that `CallIntrinsic` stands for. `Intrinsic` lists the arguments of each.

mod awaiting;
mod imports;
mod patterns;

pub use awaiting::awaitable;

use super::exception::group;
use super::template::{Interpolation, Template};
use super::typing::{self, TypeAlias, TypeParameter};
use crate::bytecode::Intrinsic;
use crate::object::exceptions::{AssertionError, NotImplementedError, StopAsyncIteration};
use crate::ops::native::prelude::*;

pub fn call(t: &Thread, intrinsic: Intrinsic, arguments: &[Value]) -> Result<Value> {
    use Intrinsic as I;
    let tuple = |value| Gc::<Tuple>::require(t, value);
    let text = |value| Gc::<Str>::require(t, value);
    match (intrinsic, arguments) {
        (I::Iter, &[value]) => ops::iter(t, value),
        (I::ListToTuple, &[list]) => ops::to_tuple(t, list).map(Value::from),
        (I::Display, &[value]) => {
            let hook = t.sys().get_name(name!(t, "displayhook"));
            ops::call(t, hook.ok_or_else(|| error!(RuntimeError, "lost sys.displayhook"))?, &[value])
        }
        (I::BuildClass, []) => {
            builtin(t, name!(t, "__build_class__"))?.ok_or_else(|| error!(NameError, "__build_class__ not found"))
        }
        (I::AssertionError, _) => new_exception(t, &AssertionError, arguments),
        (I::NotImplementedError, _) => new_exception(t, &NotImplementedError, arguments),
        (I::SetUpAnnotations, &[namespace]) => set_up_annotations(t, namespace).into_value(t),

        (I::Import, &[name, from_list, level, namespace]) => imports::import(t, name, from_list, level, namespace),
        (I::ImportFrom, &[module, name]) => imports::import_from(t, module, Name::require(t, name)?),
        (I::ImportStar, &[module, namespace]) => imports::import_star(t, module, namespace).into_value(t),

        (I::YieldFromIter, &[value]) => awaiting::yield_from_iter(t, value),
        (I::Awaitable, &[value]) => awaiting::awaited(t, value, None),
        (I::AwaitableEnter, &[value]) => awaiting::awaited(t, value, Some("__aenter__")),
        (I::AwaitableExit, &[value]) => awaiting::awaited(t, value, Some("__aexit__")),
        (I::AsyncIter, &[value]) => awaiting::async_iter(t, value),
        (I::AsyncNext, &[iterator]) => awaiting::async_next(t, iterator),
        (I::EndsAsyncLoop, &[exception]) => Ok(Value::bool(exception.class(t).derives_from(&StopAsyncIteration))),

        (I::ExceptionInfo, &[exception]) => {
            let traceback = exception.cast::<Exception>().and_then(|exception| exception.traceback.get());
            (exception.class(t), exception, traceback).into_value(t)
        }
        (I::SplitGroup, &[pending, classes]) => group::split_for_clause(t, pending, classes),
        (I::MergeGroups, &[original, list]) => group::merge(t, Gc::require(t, original)?, &ops::collect(t, list)?),

        (I::MatchSequence, &[subject, length, at_least]) => {
            patterns::is_sequence(t, subject, count(length), at_least == Value::TRUE).map(Value::bool)
        }
        (I::MatchMapping, &[subject, keys]) => patterns::mapping_values(t, subject, tuple(keys)?.items()).into_value(t),
        (I::MappingRest, &[subject, keys]) => patterns::mapping_rest(t, subject, tuple(keys)?.items()).into_value(t),
        (I::MatchClass, &[subject, class, positional, names]) => {
            patterns::class_attributes(t, subject, class, count(positional), tuple(names)?.items()).into_value(t)
        }

        (I::Interpolation, &[value, expression, conversion, format_spec]) => {
            let (expression, format_spec) = (text(expression)?, text(format_spec)?);
            Ok(t.new(Interpolation { value, expression, conversion, format_spec }).into())
        }
        (I::Template, &[strings, interpolations]) => {
            Ok(t.new(Template { strings: tuple(strings)?, interpolations: tuple(interpolations)? }).into())
        }

        (I::TypeVar, &[name, bound, constraints]) => {
            Ok(TypeParameter::declared(t, &typing::TYPE_VAR, text(name)?, bound.not_none(), constraints.not_none()))
        }
        (I::ParamSpec, &[name]) => Ok(TypeParameter::declared(t, &typing::PARAM_SPEC, text(name)?, None, None)),
        (I::TypeVarTuple, &[name]) => Ok(TypeParameter::declared(t, &typing::TYPE_VAR_TUPLE, text(name)?, None, None)),
        (I::SetTypeDefault, &[parameter, evaluate]) => {
            Gc::<TypeParameter>::require(t, parameter)?.set_default(evaluate);
            Ok(parameter)
        }
        (I::GenericBase, &[parameters]) => typing::generic_base(t, tuple(parameters)?),
        (I::TypeAlias, &[name, parameters, evaluate]) => {
            Ok(TypeAlias::declared(t, text(name)?, parameters.cast(), Gc::require(t, evaluate)?))
        }
        (I::SetTypeParameters, &[function, parameters]) => {
            Gc::<Function>::require(t, function)?.type_parameters.set(Some(tuple(parameters)?));
            Ok(function)
        }
        _ => raise!(SystemError, "wrong number of arguments for the intrinsic {intrinsic:?}"),
    }
}

#[inline]
fn count(constant: Value) -> usize {
    constant.as_small().unwrap_or(0) as usize
}

fn running_function(t: &Thread) -> Result<Gc<Function>> {
    t.stack.frames().last().map(|frame| frame.function).ok_or_else(|| error!(SystemError, "no frame is running"))
}

/// One of the builtins that the running frame sees.
fn builtin(t: &Thread, name: Name) -> Result<Option<Value>> {
    let builtins = running_function(t)?.builtins;
    match builtins.value().exact::<Dict>() {
        Some(builtins) => Ok(builtins.get_name(name)),
        None => ops::get_optional_item(t, builtins.into(), name.into()),
    }
}

fn new_exception(t: &Thread, class: &'static ClassDef, args: &[Value]) -> Result<Value> {
    Ok(t.new_of(class, Exception::with_args(Tuple::new(t, args))).into())
}

fn set_up_annotations(t: &Thread, namespace: Value) -> Result<()> {
    let key = name!(t, "__annotations__").into();
    match ops::get_optional_item(t, namespace, key)? {
        Some(_) => Ok(()),
        None => ops::set_item(t, namespace, key, Dict::new(t).into()),
    }
}
