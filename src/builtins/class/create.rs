//! `type.__new__`.

use super::{attributes, classes_among, hierarchy, instance_dict, linearize};
use crate::builtins::mapping_proxy;
use crate::object::exceptions::RuntimeWarning;
use crate::ops::native::prelude::*;
use crate::text::predicate;

pub(super) fn new(t: &Thread, metaclass: Gc<Type>, arguments: Arguments) -> Result<Value> {
    let &[name, bases, namespace] = arguments.positional() else {
        if metaclass != t.class_of::<Type>() {
            raise!(TypeError, "type.__new__() takes exactly 3 arguments ({} given)", arguments.positional().len());
        } else if arguments.positional().len() == 1 && !arguments.names.is_empty() {
            raise!(TypeError, "type() takes no keyword arguments");
        }
        raise!(TypeError, "type() takes 1 or 3 arguments");
    };
    let (name, bases, namespace) = (argument(1, name)?, argument::<Tuple>(2, bases)?, argument(3, namespace)?);
    for base in bases.iter().filter(|base| base.kind() != Kind::Type) {
        if ops::get_optional_attr(t, base, name!(t, "__mro_entries__"))?.is_some() {
            raise!(TypeError, "type() doesn't support MRO entry resolution; use types.new_class()");
        }
    }
    let winner = linearize::winning_metaclass(t, metaclass, bases)?;
    if winner != metaclass
        && let Some(maker) = winner.lookup(t, name!(t, "__new__")).filter(|&it| !ops::is_native_of(t, it, Kind::Type))
    {
        return ops::call_on(t, ops::bind(t, maker, None, winner)?, winner.into(), arguments);
    }
    let bases = if bases.is_empty() { Tuple::new(t, &[t.class_of::<Instance>().into()]) } else { bases };
    let class = build(t, winner, attributes::check_name(t, name)?, bases, namespace)?;
    set_names(t, class)?;
    let keywords = Arguments { values: &arguments.values[3..], names: arguments.names };
    let parent = t.new(Super {
        skipped: Field::new(Some(class)),
        object: Field::new(Some(class.into())),
        start: Field::new(Some(class)),
    });
    ops::call_with(t, ops::get_attr(t, parent.into(), name!(t, "__init_subclass__"))?, keywords)?;
    Ok(class.into())
}

fn argument<T: Object>(position: usize, value: Value) -> Result<Gc<T>> {
    value.cast().ok_or_else(|| {
        error!(TypeError, "type.__new__() argument {position} must be {}, not {}", T::def().name, value.type_name())
    })
}

fn build(t: &Thread, metaclass: Gc<Type>, name: Gc<Str>, bases: Gc<Tuple>, namespace: Gc<Dict>) -> Result<Gc<Type>> {
    let base = linearize::best_base(t, bases)?;
    let namespace = Namespace::copy(t, name, namespace)?;
    let dict = namespace.dict;
    let additions = Additions::new(t, name, base, bases, dict)?;
    let static_attributes = dict.get_name(name!(t, "__static_attributes__")).and_then(Value::cast::<Tuple>);
    let parts = ClassParts {
        name,
        qualified_name: namespace.qualified_name,
        dict,
        base,
        bases,
        slots: &additions.slots,
        adds_dict: additions.dict,
        adds_weak_references: additions.weak_references,
        expected_keys: static_attributes.map_or(0, |names| names.len()),
    };
    let class = Type::incomplete(t, metaclass, parts)?;

    let has = |key| dict.get_name(key).is_some();
    let defaults = [
        (name!(t, "__dict__"), additions.dict.then(|| instance_dict::dict_accessor(t, class))),
        (name!(t, "__weakref__"), additions.weak_references.then(|| instance_dict::weak_reference_accessor(t, class))),
        (name!(t, "__doc__"), Some(Value::NONE)),
        (name!(t, "__hash__"), has(name!(t, "__eq__")).then_some(Value::NONE)),
    ];
    for (key, value) in defaults {
        value.filter(|_| !has(key)).inspect(|&value| class.set_own(t, key, value));
    }
    class.set_flag(ClassFlags::FINALIZES, has(name!(t, "__del__")));
    namespace.class_cell.inspect(|cell| cell.contents.set(Some(class.into())));
    namespace.dict_cell.inspect(|cell| cell.contents.set(Some(mapping_proxy::new(t, dict.into()))));
    hierarchy::place_new(t, class)?;
    Ok(class)
}

/// A class's own dict, and the entries of its namespace that do not go there.
struct Namespace {
    dict: Gc<Dict>,
    qualified_name: Gc<Str>,
    class_cell: Option<Gc<Cell>>,
    dict_cell: Option<Gc<Cell>>,
}

impl Namespace {
    /// Room for what `build` adds.
    const DEFAULT_ENTRIES: usize = 4;

    fn copy(t: &Thread, name: Gc<Str>, given: Gc<Dict>) -> Result<Namespace> {
        let dict = Dict::with_capacity(t, given.len() + Namespace::DEFAULT_ENTRIES);
        let mut namespace = Namespace { dict, qualified_name: name, class_cell: None, dict_cell: None };
        let mut has_odd_key = false;
        ops::for_each_mapped(t, given.into(), |key, value| match key.cast::<Str>() {
            Some(key) => namespace.add(t, t.intern(key), value),
            None => {
                has_odd_key = true;
                dict.set(t, key, value)
            }
        })?;
        if has_odd_key {
            ops::warn(t, &RuntimeWarning, &format!("non-string key in the __dict__ of class {name}"))?;
        }
        let caller = t.stack.frames().last().and_then(|frame| frame.function.globals.get_name(name!(t, "__name__")));
        if let Some(module) = caller {
            dict.set_default(t, name!(t, "__module__").into(), module)?;
        }
        Ok(namespace)
    }

    fn add(&mut self, t: &Thread, key: Name, mut value: Value) -> Result<()> {
        let cell = || match value.cast() {
            Some(cell) => Ok(Some(cell)),
            None => raise!(TypeError, "{key} must be a nonlocal cell, not {}", ops::repr(t, value.class(t).into())?),
        };
        let function = || (Field::new(Some(value)), Field::default());
        match (key.as_bytes(), value.kind()) {
            (b"__classcell__", _) => return cell().map(|cell| self.class_cell = cell),
            (b"__classdictcell__", _) => return cell().map(|cell| self.dict_cell = cell),
            (b"__qualname__", _) => {
                let wrong = || error!(TypeError, "type __qualname__ must be a str, not {}", value.type_name());
                return value.cast().map(|name| self.qualified_name = name).ok_or_else(wrong);
            }
            (b"__doc__", Kind::Str) => <&str>::require(t, value).map(drop)?,
            (b"__new__", Kind::Function) => {
                let (function, dict) = function();
                value = t.new(StaticMethod { function, dict }).into();
            }
            (b"__init_subclass__" | b"__class_getitem__", Kind::Function) => {
                let (function, dict) = function();
                value = t.new(ClassMethod { function, dict }).into();
            }
            _ => {}
        }
        self.dict.set_name(t, key, value)
    }
}

/// What the instances of a class have that those of its base have not.
struct Additions<'t> {
    /// Mangled and sorted.
    slots: Values<'t>,
    dict: bool,
    weak_references: bool,
}

impl<'t> Additions<'t> {
    fn new(t: &'t Thread, name: Gc<Str>, base: Gc<Type>, bases: Gc<Tuple>, dict: Gc<Dict>) -> Result<Additions<'t>> {
        let has_fixed_size = attributes::item_size(base) == 0;
        let (may_add_dict, may_add_weak) = (!base.has_dict(), !base.has(ClassFlags::WEAK) && has_fixed_size);
        let Some(declared) = dict.get_name(name!(t, "__slots__")) else {
            return Ok(Additions { slots: Values::new(t), dict: may_add_dict, weak_references: may_add_weak });
        };
        let declared =
            if declared.kind() == Kind::Str { Values::from_slice(t, &[declared]) } else { ops::collect(t, declared)? };
        if !declared.is_empty() && !has_fixed_size {
            raise!(TypeError, "nonempty __slots__ not supported for subtype of '{}'", base.display_name());
        }
        let mut added = Additions { slots: Values::new(t), dict: false, weak_references: false };
        for &slot in declared.iter() {
            let Some(slot) = slot.cast::<Str>() else {
                raise!(TypeError, "__slots__ items must be strings, not '{}'", slot.type_name());
            };
            match slot.as_bytes() {
                _ if !predicate::is_identifier(slot.text()) => raise!(TypeError, "__slots__ must be identifiers"),
                b"__dict__" if may_add_dict && !added.dict => added.dict = true,
                b"__weakref__" if may_add_weak && !added.weak_references => added.weak_references = true,
                b"__dict__" | b"__weakref__" => raise!(TypeError, "{slot} slot disallowed: we already got one"),
                _ => {
                    let slot = mangle(t, name, slot);
                    if dict.get_name(slot).is_some() {
                        raise!(ValueError, "'{slot}' in __slots__ conflicts with class variable");
                    }
                    added.slots.push(slot.into());
                }
            }
        }
        added.slots.sort_by_key(|slot| slot.cast::<Str>().map(|slot| slot.as_bytes()));
        let mut others = classes_among(bases.items());
        added.dict |= may_add_dict && others.clone().any(|other| other.has_dict());
        added.weak_references |= may_add_weak && others.any(|other| other.has(ClassFlags::WEAK));
        Ok(added)
    }
}

/// The name that the methods of `class` mean by `name`.
fn mangle(t: &Thread, class: Gc<Str>, name: Gc<Str>) -> Name {
    let is_private = name.as_bytes().starts_with(b"__") && !name.as_bytes().ends_with(b"__");
    match class.to_str().unwrap_or_default().trim_start_matches('_') {
        class if is_private && !class.is_empty() => Name::new(t, &format!("_{class}{name}")),
        _ => t.intern(name),
    }
}

/// Tells each attribute that has a `__set_name__` where it has been put.
fn set_names(t: &Thread, class: Gc<Type>) -> Result<()> {
    let hook = name!(t, "__set_name__");
    let mut entries = Values::new(t);
    for (key, value) in class.dict().iter().filter(|&(_, value)| ops::has_special(t, value, hook)) {
        entries.extend_from_slice(&[key, value]);
    }
    for &[key, value] in entries.as_chunks().0 {
        if let Err(error) = ops::call_special(t, value, hook, &[class.into(), key]) {
            let (kind, key, class) = (value.type_name(), ops::repr(t, key)?, class.display_name());
            let note = Str::new(t, &format!("Error calling __set_name__ on '{kind}' instance {key} in '{class}'"));
            ops::call_method(t, error.value(), name!(t, "add_note"), &[note.into()])?;
            return Err(error);
        }
    }
    Ok(())
}
