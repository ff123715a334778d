//! `types.GenericAlias`, which `list[int]` makes.

use super::type_arguments::{as_tuple, cached_parameters, substitute, write_joined, write_type};
use super::union;
use crate::ops::native::prelude::*;

traced! {
    pub struct GenericAlias {
        origin: Value,
        arguments: Gc<Tuple>,
        parameters: Field<Option<Gc<Tuple>>>,
        /// `*tuple[int]`
        is_starred: bool,
    }

    /// Gives the starred form of an alias, once.
    struct AliasIterator {
        alias: Field<Option<Gc<GenericAlias>>>,
    }
}

class! {
    /// Represent a PEP 585 generic type
    ///
    /// E.g. for t = list[int], t.__origin__ is list and t.__args__ is (int,).
    pub static GENERIC_ALIAS = "types.GenericAlias" for GenericAlias, members [METHODS, union::OPERATORS],
        flags [BASE, WEAK];
    static ALIAS_ITERATOR = "generic_alias_iterator" for AliasIterator, members [ITERATOR_METHODS];
}

/// The attributes that are not those of the origin.
const OWN_ATTRIBUTES: [&str; 12] = [
    "__class__",
    "__origin__",
    "__args__",
    "__unpacked__",
    "__parameters__",
    "__typing_unpacked_tuple_args__",
    "__mro_entries__",
    "__reduce_ex__",
    "__reduce__",
    "__bases__",
    "__copy__",
    "__deepcopy__",
];

/// `origin[key]`
pub fn new(t: &Thread, origin: Value, key: Value) -> Result<Value> {
    Ok(t.new(GenericAlias::of(origin, as_tuple(t, key), false)).into())
}

impl GenericAlias {
    fn of(origin: Value, arguments: Gc<Tuple>, is_starred: bool) -> GenericAlias {
        GenericAlias { origin, arguments, parameters: Field::default(), is_starred }
    }

    fn equals(&self, t: &Thread, other: Value) -> Result<Option<bool>> {
        let Some(other) = other.cast::<GenericAlias>() else { return Ok(None) };
        Ok(Some(
            self.is_starred == other.is_starred
                && ops::equal(t, self.origin, other.origin)?
                && ops::equal(t, self.arguments.into(), other.arguments.into())?,
        ))
    }
}

fn write_argument(t: &Thread, out: &mut TextBuf, argument: Value) -> Result<()> {
    let Some(list) = argument.exact::<List>() else { return write_type(t, out, argument) };
    out.push("[");
    write_joined(t, out, &list.to_values(t), ", ", write_type)?;
    out.push("]");
    Ok(())
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, origin: Value, args: Value, /) -> Result<Gc<GenericAlias>> {
        t.new_as(class, GenericAlias::of(origin, as_tuple(t, args), false))
    }

    get fn __origin__(t, this: Gc<GenericAlias>) -> Value { this.origin }
    get fn __args__(t, this: Gc<GenericAlias>) -> Gc<Tuple> { this.arguments }
    get fn __unpacked__(t, this: Gc<GenericAlias>) -> bool { this.is_starred }

    /// Type variables in the GenericAlias.
    get fn __parameters__(t, this: Gc<GenericAlias>) -> Result<Gc<Tuple>> {
        cached_parameters(t, &this.parameters, this.arguments)
    }

    get fn __typing_unpacked_tuple_args__(t, this: Gc<GenericAlias>) -> Option<Gc<Tuple>> {
        (this.is_starred && this.origin == t.class_of::<Tuple>().into()).then_some(this.arguments)
    }

    fn __repr__(t, this: Gc<GenericAlias>) -> Result<TextBuf> {
        let mut out = TextBuf::new();
        out.push(if this.is_starred { "*" } else { "" });
        write_type(t, &mut out, this.origin)?;
        out.push(if this.arguments.is_empty() { "[()" } else { "[" });
        write_joined(t, &mut out, this.arguments.items(), ", ", write_argument)?;
        out.push("]");
        Ok(out)
    }

    fn __getitem__(t, this: Gc<GenericAlias>, key: Value, /) -> Result<Gc<GenericAlias>> {
        let parameters = cached_parameters(t, &this.parameters, this.arguments)?;
        let arguments = substitute(t, this.into(), this.arguments, parameters, key)?;
        Ok(t.new(GenericAlias::of(this.origin, arguments, this.is_starred)))
    }

    fn __hash__(t, this: Gc<GenericAlias>) -> Result<i64> {
        Ok(ops::never_minus_one(ops::hash(t, this.origin)? ^ ops::hash(t, this.arguments.into())?))
    }

    fn __eq__(t, this: Gc<GenericAlias>, other: Value, /) -> Result<Value> {
        Ok(this.equals(t, other)?.map_or(Value::NOT_IMPLEMENTED, Value::bool))
    }

    fn __call__(t, this: Gc<GenericAlias>, ..arguments) -> Result<Value> {
        let instance = ops::call_with(t, this.origin, arguments)?;
        match ops::set_attr(t, instance, name!(t, "__orig_class__"), this.into()) {
            Err(error) if !error.is(&exceptions::Exception) => Err(error),
            _ => Ok(instance),
        }
    }

    fn __getattribute__(t, this: Gc<GenericAlias>, name: Name, /) -> Result<Value> {
        if !OWN_ATTRIBUTES.iter().any(|&own| name.string().text() == own) {
            t.check_stack(" in a generic alias")?;
            return ops::get_attr(t, this.origin, name);
        }
        ops::object_attr(t, this.into(), name)?.ok_or_else(|| ops::no_attribute(t, this.into(), name))
    }

    fn __mro_entries__(t, this: Gc<GenericAlias>, bases: Value, /) -> (Value,) { (this.origin,) }

    fn __instancecheck__(t, this: Value, instance: Value, /) -> Result<()> {
        raise!(TypeError, "isinstance() argument 2 cannot be a parameterized generic")
    }

    fn __subclasscheck__(t, this: Value, class: Value, /) -> Result<()> {
        raise!(TypeError, "issubclass() argument 2 cannot be a parameterized generic")
    }

    fn __reduce__(t, this: Gc<GenericAlias>) -> Result<Value> {
        if !this.is_starred {
            return (this.class(), (this.origin, this.arguments)).into_value(t);
        }
        let iterator = ops::iter(t, new(t, this.origin, this.arguments.into())?)?;
        (ops::import_from(t, "builtins", "next")?, (iterator,)).into_value(t)
    }

    fn __dir__(t, this: Gc<GenericAlias>) -> Result<Gc<List>> {
        let mut names = ops::collect(t, ops::call(t, ops::import_from(t, "builtins", "dir")?, &[this.origin])?)?;
        for name in OWN_ATTRIBUTES.map(|own| Name::new(t, own)) {
            let is_listed = ops::position_of(t, names.iter().copied(), name.into())?.is_some();
            if ops::object_attr(t, this.into(), name)?.is_none() {
                names = Values::collect(t, names.iter().copied().filter(|&listed| listed != name.into()));
            } else if !is_listed {
                names.push(name.into());
            }
        }
        Ok(names.into_list())
    }

    fn __iter__(t, this: Gc<GenericAlias>) -> Gc<AliasIterator> {
        t.new(AliasIterator { alias: Field::new(Some(this)) })
    }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<AliasIterator>) -> Result<Option<Value>> {
        Ok(this.alias.swap(None).map(|alias| t.new(GenericAlias::of(alias.origin, alias.arguments, true)).into()))
    }

    fn __reduce__(t, this: Gc<AliasIterator>) -> Result<(Value, (Value,))> {
        let source = this.alias.get().map_or_else(|| Tuple::empty(t).into(), Value::from);
        Ok((ops::import_from(t, "builtins", "iter")?, (source,)))
    }
}
