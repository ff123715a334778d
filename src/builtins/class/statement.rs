//! The `class` statement.

use super::linearize;
use crate::bytecode::flags;
use crate::ops::native::prelude::*;

functions! { pub BUILD_CLASS:
    /// Run the body of a class statement, and hand its namespace to the metaclass.
    fn __build_class__(t, func: Value, name: Value, /, *bases, metaclass: Option<Value> = None, **keywords)
        -> Result<Value>
    {
        let Some(body) = func.cast() else { raise!(TypeError, "__build_class__: func must be a function") };
        if name.kind() != Kind::Str {
            raise!(TypeError, "__build_class__: name is not a string");
        }
        let keywords = (!keywords.is_empty()).then(|| keywords.to_dict(t)).transpose()?;
        build_class(t, body, name, bases, metaclass, keywords)
    }
}

fn build_class(
    t: &Thread,
    body: Gc<Function>,
    name: Value,
    written_bases: &[Value],
    metaclass: Option<Value>,
    keywords: Option<Gc<Dict>>,
) -> Result<Value> {
    let written_bases = Tuple::new(t, written_bases);
    let bases = resolve_bases(t, written_bases)?;
    let implied = || bases.iter().next().map_or_else(|| t.class_of::<Type>(), |base| base.class(t)).into();
    let mut metaclass = metaclass.unwrap_or_else(implied);
    if let Some(class) = metaclass.cast() {
        metaclass = linearize::winning_metaclass(t, class, bases)?.into();
    }
    let namespace = prepare(t, metaclass, &[name, bases.into()], keywords)?;
    let takes_namespace = !body.code().has(flags::OPTIMIZED);
    let cell = ops::call(t, body.into(), takes_namespace.then_some(namespace).as_slice())?;
    if bases != written_bases {
        ops::set_item(t, namespace, name!(t, "__orig_bases__").into(), written_bases.into())?;
    }
    let class = ops::call_with_dict(t, metaclass, &[name, bases.into(), namespace], keywords)?;
    match cell.cast::<Cell>().map(|cell| cell.contents.get()) {
        Some(seen) if class.kind() == Kind::Type && seen != Some(class) => misplaced_cell(t, seen, name, class),
        _ => Ok(class),
    }
}

/// Replaces each base that has `__mro_entries__` by what that gives. If there is none, returns the same tuple.
fn resolve_bases(t: &Thread, written: Gc<Tuple>) -> Result<Gc<Tuple>> {
    let (mut resolved, mut has_changed) = (Values::with_capacity(t, written.len()), false);
    for base in written.iter() {
        if base.kind() != Kind::Type
            && let Some(method) = ops::get_optional_attr(t, base, name!(t, "__mro_entries__"))?
        {
            let Some(entries) = ops::call(t, method, &[written.into()])?.cast::<Tuple>() else {
                raise!(TypeError, "__mro_entries__ must return a tuple");
            };
            resolved.extend_from_slice(entries.items());
            has_changed = true;
        } else {
            resolved.push(base);
        }
    }
    Ok(if has_changed { resolved.into_tuple() } else { written })
}

fn prepare(t: &Thread, metaclass: Value, arguments: &[Value], keywords: Option<Gc<Dict>>) -> Result<Value> {
    let Some(prepare) = ops::get_optional_attr(t, metaclass, name!(t, "__prepare__"))? else {
        return Ok(Dict::new(t).into());
    };
    let namespace = ops::call_with_dict(t, prepare, arguments, keywords)?;
    if !ops::has_special(t, namespace, name!(t, "__getitem__")) {
        let owner = metaclass.cast::<Type>().map_or_else(|| "<metaclass>".to_owned(), |class| class.display_name());
        raise!(TypeError, "{owner}.__prepare__() must return a mapping, not {}", namespace.type_name());
    }
    Ok(namespace)
}

#[cold]
fn misplaced_cell(t: &Thread, seen: Option<Value>, name: Value, class: Value) -> Result<Value> {
    let (name, class) = (ops::repr(t, name)?, ops::repr(t, class)?);
    match seen {
        Some(seen) => raise!(TypeError, "__class__ set to {} defining {name} as {class}", ops::repr(t, seen)?),
        None => raise!(
            RuntimeError,
            "__class__ not set defining {name} as {class}. Was __classcell__ propagated to type.__new__?"
        ),
    }
}
