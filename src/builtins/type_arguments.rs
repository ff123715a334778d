//! What generic aliases and unions do with their arguments: find the type variables, replace them, and show them.

use crate::ops::native::prelude::*;

/// The key of `X[a, b]` or of `X[a]`, as a tuple.
pub fn as_tuple(t: &Thread, key: Value) -> Gc<Tuple> {
    key.cast().unwrap_or_else(|| Tuple::new(t, &[key]))
}

fn tuple_attr(t: &Thread, object: Value, name: Name) -> Result<Option<Gc<Tuple>>> {
    Ok(ops::get_optional_attr(t, object, name)?.and_then(Value::cast))
}

/// The items of an argument that is a list or a tuple, as in `Callable[[T], int]`.
fn nested(t: &Thread, argument: Value) -> Result<Option<Gc<Tuple>>> {
    t.check_stack(" in a generic alias")?;
    Ok(argument.cast().or_else(|| argument.cast::<List>().map(|list| list.to_values(t).into_tuple())))
}

/// The type variables in `arguments`, each once, in order of appearance.
pub fn parameters_of(t: &Thread, arguments: Gc<Tuple>) -> Result<Gc<Tuple>> {
    let mut found = Values::new(t);
    for argument in arguments.iter().filter(|argument| argument.kind() != Kind::Type) {
        let inner = if ops::get_optional_attr(t, argument, name!(t, "__typing_subst__"))?.is_some() {
            Some(Tuple::new(t, &[argument]))
        } else if let Some(declared) = ops::get_optional_attr(t, argument, name!(t, "__parameters__"))? {
            declared.cast()
        } else {
            nested(t, argument)?.map(|items| parameters_of(t, items)).transpose()?
        };
        for parameter in inner.into_iter().flat_map(|inner| inner.iter()) {
            if !found.contains(&parameter) {
                found.push(parameter);
            }
        }
    }
    Ok(found.into_tuple())
}

/// `parameters_of`, worked out once.
pub fn cached_parameters(t: &Thread, cache: &Field<Option<Gc<Tuple>>>, arguments: Gc<Tuple>) -> Result<Gc<Tuple>> {
    cache.get().map_or_else(|| parameters_of(t, arguments).map(|found| cache.get_or_init(|| found)), Ok)
}

/// Replaces each `*tuple[a, b]` of fixed length by its items.
fn flatten(t: &Thread, key: Value) -> Result<Gc<Tuple>> {
    let mut flat = Values::new(t);
    for item in as_tuple(t, key).iter() {
        let inner = match item.kind() {
            Kind::Type => None,
            _ => tuple_attr(t, item, name!(t, "__typing_unpacked_tuple_args__"))?,
        };
        match inner.filter(|inner| inner.items().last() != Some(&Value::ELLIPSIS)) {
            Some(inner) => flat.extend_from_slice(inner.items()),
            None => flat.push(item),
        }
    }
    Ok(flat.into_tuple())
}

/// The arguments of `alias[key]`.
pub fn substitute(
    t: &Thread,
    alias: Value,
    arguments: Gc<Tuple>,
    parameters: Gc<Tuple>,
    key: Value,
) -> Result<Gc<Tuple>> {
    if parameters.is_empty() {
        raise!(TypeError, "{} is not a generic class", ops::repr(t, alias)?);
    }
    let mut given = flatten(t, key)?;
    for parameter in parameters.iter() {
        let prepare = ops::get_optional_attr(t, parameter, name!(t, "__typing_prepare_subst__"))?;
        if let Some(prepare) = prepare.and_then(Value::not_none) {
            given = as_tuple(t, ops::call(t, prepare, &[alias, given.into()])?);
        }
    }
    let (actual, expected) = (given.len(), parameters.len());
    if actual != expected {
        let (amount, alias) = (if actual > expected { "many" } else { "few" }, ops::repr(t, alias)?);
        raise!(TypeError, "Too {amount} arguments for {alias}; actual {actual}, expected {expected}");
    }
    Ok(Substitution { parameters, given }.apply(t, arguments)?.into_tuple())
}

struct Substitution {
    parameters: Gc<Tuple>,
    given: Gc<Tuple>,
}

impl Substitution {
    fn given_for(&self, parameter: Value) -> Option<Value> {
        self.parameters.iter().zip(self.given.iter()).find(|&(known, _)| known == parameter).map(|(_, given)| given)
    }

    fn apply<'t>(&self, t: &'t Thread, arguments: Gc<Tuple>) -> Result<Values<'t>> {
        let mut result = Values::with_capacity(t, arguments.len());
        for argument in arguments.iter() {
            if argument.kind() == Kind::Type {
                result.push(argument);
            } else if let Some(items) = nested(t, argument)? {
                let inner = self.apply(t, items)?;
                let is_list = argument.kind() == Kind::List;
                result.push(if is_list { inner.into_list().into() } else { inner.into_tuple().into() });
            } else {
                self.push_replacement(t, argument, &mut result)?;
            }
        }
        Ok(result)
    }

    fn push_replacement(&self, t: &Thread, argument: Value, result: &mut Values) -> Result<()> {
        let spreads = ops::get_optional_attr(t, argument, name!(t, "__typing_is_unpacked_typevartuple__"))?;
        let spreads = spreads.map_or(Ok(false), |flag| ops::is_true(t, flag))?;
        let replacement = match ops::get_optional_attr(t, argument, name!(t, "__typing_subst__"))? {
            Some(replace) => {
                let Some(given) = self.given_for(argument) else {
                    raise!(TypeError, "{} not found in __parameters__", ops::repr(t, argument)?);
                };
                ops::call(t, replace, &[given])?
            }
            None => self.subscript(t, argument)?,
        };
        match replacement.cast::<Tuple>() {
            _ if !spreads => result.push(replacement),
            Some(items) => result.extend_from_slice(items.items()),
            None => {
                let (owner, got) = (argument.type_name(), replacement.type_name());
                raise!(TypeError, "expected __typing_subst__ of {owner} objects to return a tuple, not {got}");
            }
        }
        Ok(())
    }

    /// Turns `list[T]` into `list[int]`.
    fn subscript(&self, t: &Thread, generic: Value) -> Result<Value> {
        let Some(own) = tuple_attr(t, generic, name!(t, "__parameters__"))?.filter(|own| !own.is_empty()) else {
            return Ok(generic);
        };
        let mut key = Values::new(t);
        for parameter in own.iter() {
            let given = self.given_for(parameter).unwrap_or(parameter);
            match given.cast::<Tuple>().filter(|_| ops::has_special(t, parameter, name!(t, "__iter__"))) {
                Some(items) => key.extend_from_slice(items.items()),
                None => key.push(given),
            }
        }
        ops::get_item(t, generic, key.into_tuple().into())
    }
}

/// Writes a type as an annotation would spell it.
pub fn write_type(t: &Thread, out: &mut TextBuf, value: Value) -> Result<()> {
    if value == Value::ELLIPSIS {
        out.push("...");
    } else if value == Value::NONE.class(t).into() {
        out.push("None");
    } else if let Some((module, name)) = dotted_name(t, value)? {
        if module.text() != "builtins" {
            out.push(module.text());
            out.push(".");
        }
        out.push(name.text());
    } else {
        out.push(ops::repr(t, value)?.text());
    }
    Ok(())
}

fn dotted_name(t: &Thread, value: Value) -> Result<Option<(Gc<Str>, Gc<Str>)>> {
    let attr = |name| ops::get_optional_attr(t, value, name);
    if attr(name!(t, "__origin__"))?.is_some() && attr(name!(t, "__args__"))?.is_some() {
        return Ok(None);
    }
    let Some(name) = attr(name!(t, "__qualname__"))? else { return Ok(None) };
    let Some(module) = attr(name!(t, "__module__"))?.and_then(Value::not_none) else { return Ok(None) };
    Ok(Some((ops::str(t, module)?, ops::str(t, name)?)))
}

/// Writes each item by `write`, with `separator` between them.
pub fn write_joined(
    t: &Thread,
    out: &mut TextBuf,
    items: &[Value],
    separator: &str,
    write: fn(&Thread, &mut TextBuf, Value) -> Result<()>,
) -> Result<()> {
    for (index, &item) in items.iter().enumerate() {
        out.push(if index == 0 { "" } else { separator });
        write(t, out, item)?;
    }
    Ok(())
}
