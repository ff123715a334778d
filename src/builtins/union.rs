//! `typing.Union`, which `int | str` makes.

use super::generic_alias::GenericAlias;
use super::type_arguments::{as_tuple, cached_parameters, substitute, write_joined, write_type};
use super::typing::TypeAlias;
use crate::ops::native::prelude::*;

traced! {
    pub struct Union {
        arguments: Gc<Tuple>,
        /// The arguments that can be hashed, as keys.
        hashable: Gc<Dict>,
        unhashable: Gc<Tuple>,
        parameters: Field<Option<Gc<Tuple>>>,
    }
}

class! {
    /// Represent a union type
    ///
    /// E.g. for int | str
    pub static UNION = "typing.Union" for Union, members [METHODS, CHECKED_OPERATORS], flags [WEAK];
}

fn is_operand(value: Value) -> bool {
    matches!(value.kind(), Kind::None | Kind::Type)
        || value.cast::<GenericAlias>().is_some()
        || value.cast::<Union>().is_some()
        || value.cast::<TypeAlias>().is_some()
}

/// `lhs | rhs`, or `NotImplemented` unless both are types.
pub fn new(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    if is_operand(lhs) && is_operand(rhs) { of(t, &[lhs, rhs]) } else { Ok(Value::NOT_IMPLEMENTED) }
}

/// `Union[*choices]`
pub fn of(t: &Thread, choices: &[Value]) -> Result<Value> {
    let (mut arguments, hashable, mut unhashable) = (Values::new(t), Dict::new(t), Values::new(t));
    for choice in choices {
        let members = choice.cast::<Union>().map_or(std::slice::from_ref(choice), |union| union.arguments.items());
        for &member in members {
            let member = checked(t, member)?;
            let is_new = if ops::hash(t, member).is_ok() {
                let before = hashable.len();
                hashable.set(t, member, Value::NONE)?;
                hashable.len() > before
            } else {
                let is_new = ops::position_of(t, unhashable.iter().copied(), member)?.is_none();
                unhashable.extend_from_slice(is_new.then_some(member).as_slice());
                is_new
            };
            arguments.extend_from_slice(is_new.then_some(member).as_slice());
        }
    }
    match *arguments {
        [] => raise!(TypeError, "Cannot take a Union of no types."),
        [only] => Ok(only),
        _ => {
            let (arguments, unhashable) = (arguments.into_tuple(), unhashable.into_tuple());
            Ok(t.new(Union { arguments, hashable, unhashable, parameters: Field::default() }).into())
        }
    }
}

fn checked(t: &Thread, member: Value) -> Result<Value> {
    if is_operand(member) {
        return Ok(member.not_none().unwrap_or_else(|| member.class(t).into()));
    }
    let message = Str::new(t, "Union[arg, ...]: each arg must be a type.");
    ops::call(t, ops::import_from(t, "typing", "_type_check")?, &[member, message.into()])
}

impl Union {
    fn includes(&self, t: &Thread, other: &Union) -> Result<bool> {
        for (member, _) in other.hashable.iter() {
            if !self.hashable.contains(t, member)? {
                return Ok(false);
            }
        }
        for member in other.unhashable.iter() {
            if ops::position_of(t, self.unhashable.iter(), member)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

methods! { pub OPERATORS:
    fn __or__(t, this: Value, other: Value, /) -> Result<Value> { new(t, this, other) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Value> { new(t, other, this) }
}

// These take anything that `Union[...]` does, such as a string.
methods! { pub CHECKED_OPERATORS:
    fn __or__(t, this: Value, other: Value, /) -> Result<Value> { of(t, &[this, other]) }
    fn __ror__(t, this: Value, other: Value, /) -> Result<Value> { of(t, &[other, this]) }
}

methods! { METHODS:
    const fn __module__(t) -> &'static str { "typing" }
    const fn __iter__(t) -> () {}
    get fn __name__(t, this: Value) -> &'static str { "Union" }
    get fn __qualname__(t, this: Value) -> &'static str { "Union" }
    get fn __origin__(t, this: Gc<Union>) -> Gc<Type> { this.class() }
    get fn __args__(t, this: Gc<Union>) -> Gc<Tuple> { this.arguments }

    /// Type variables in the types.UnionType.
    get fn __parameters__(t, this: Gc<Union>) -> Result<Gc<Tuple>> {
        cached_parameters(t, &this.parameters, this.arguments)
    }

    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { of(t, as_tuple(t, key).items()) }

    fn __getitem__(t, this: Gc<Union>, key: Value, /) -> Result<Value> {
        let parameters = cached_parameters(t, &this.parameters, this.arguments)?;
        of(t, substitute(t, this.into(), this.arguments, parameters, key)?.items())
    }

    fn __repr__(t, this: Gc<Union>) -> Result<TextBuf> {
        let mut out = TextBuf::new();
        write_joined(t, &mut out, this.arguments.items(), " | ", write_type).map(|()| out)
    }

    fn __hash__(t, this: Gc<Union>) -> Result<i64> {
        if !this.unhashable.is_empty() {
            ops::hash(t, this.unhashable.into())?;
            raise!(TypeError, "union contains {} unhashable elements", this.unhashable.len());
        }
        ops::hash(t, ops::call(t, classes::FROZEN_SET.get(t).into(), &[this.hashable.into()])?)
    }

    fn __eq__(t, this: Gc<Union>, other: Value, /) -> Result<Value> {
        let Some(other) = other.cast::<Union>() else { return Ok(Value::NOT_IMPLEMENTED) };
        Ok(Value::bool(this.includes(t, &other)? && other.includes(t, &this)?))
    }

    fn __instancecheck__(t, this: Gc<Union>, instance: Value, /) -> Result<bool> {
        ops::is_instance(t, instance, this.arguments.into())
    }

    fn __subclasscheck__(t, this: Gc<Union>, class: Value, /) -> Result<bool> {
        ops::is_subclass(t, class, this.arguments.into())
    }

    fn __mro_entries__(t, this: Value, bases: Value, /) -> Result<()> {
        raise!(TypeError, "Cannot subclass {}", ops::repr(t, this)?)
    }
}
