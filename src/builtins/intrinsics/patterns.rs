//! The tests that the patterns of a `match` statement make.

use crate::ops::native::prelude::*;

/// A tuple of what `fetch` gives for each index, or `None` as soon as it gives nothing.
#[inline]
fn gather(
    t: &Thread,
    count: usize,
    mut fetch: impl FnMut(usize) -> Result<Option<Value>>,
) -> Result<Option<Gc<Tuple>>> {
    let (mut few, mut many) = ([Value::NONE; 8], Values::new(t));
    for index in 0..count {
        let Some(value) = fetch(index)? else { return Ok(None) };
        if count <= few.len() { few[index] = value } else { many.push(value) }
    }
    Ok(Some(Tuple::new(t, few.get(..count).unwrap_or(&many))))
}

#[inline]
pub fn is_sequence(t: &Thread, subject: Value, length: usize, at_least: bool) -> Result<bool> {
    Ok(match subject.class(t).has(ClassFlags::SEQUENCE) {
        true if at_least => length == 0 || ops::len(t, subject)? >= length,
        true => ops::len(t, subject)? == length,
        false => false,
    })
}

pub fn mapping_values(t: &Thread, subject: Value, keys: &[Value]) -> Result<Option<Gc<Tuple>>> {
    if !subject.class(t).has(ClassFlags::MAPPING) || (!keys.is_empty() && ops::len(t, subject)? < keys.len()) {
        return Ok(None);
    }
    gather(t, keys.len(), |index| {
        let key = keys[index];
        if ops::position_of(t, keys[..index].iter().copied(), key)?.is_some() {
            raise!(ValueError, "mapping pattern checks duplicate key ({})", ops::repr(t, key)?);
        }
        if let Some(dict) = subject.exact::<Dict>() {
            return dict.get(t, key);
        }
        // Subscripting would have a `defaultdict` add the key.
        let absent = t.new(Instance {}).into();
        Ok(Some(ops::call_method(t, subject, name!(t, "get"), &[key, absent])?).filter(|&value| value != absent))
    })
}

pub fn mapping_rest(t: &Thread, subject: Value, keys: &[Value]) -> Result<Gc<Dict>> {
    let rest = Dict::new(t);
    ops::for_each_mapped(t, subject, |key, value| rest.set(t, key, value))?;
    keys.iter().try_for_each(|&key| ops::delete_item(t, rest.into(), key)).map(|()| rest)
}

/// The attributes that `count` positional patterns stand for, or `None` if the one pattern is of the subject itself.
fn positional_names<'a>(t: &Thread, class: Gc<Type>, count: usize) -> Result<Option<&'a [Value]>> {
    let names = match ops::get_optional_attr(t, class.into(), name!(t, "__match_args__"))? {
        Some(declared) => Some(declared.exact::<Tuple>().map(|names| names.items()).ok_or_else(|| {
            error!(TypeError, "{}.__match_args__ must be a tuple (got {})", class.display_name(), declared.type_name())
        })?),
        None if class.has(ClassFlags::MATCHES_SELF) => None,
        None => Some(&[][..]),
    };
    let allowed = names.map_or(1, <[_]>::len);
    if count > allowed {
        let (class, plural) = (class.display_name(), if allowed == 1 { "" } else { "s" });
        raise!(TypeError, "{class}() accepts {allowed} positional sub-pattern{plural} ({count} given)");
    }
    Ok(names.map(|names| &names[..count]))
}

pub fn class_attributes(
    t: &Thread,
    subject: Value,
    class: Value,
    positional_count: usize,
    keywords: &[Value],
) -> Result<Option<Gc<Tuple>>> {
    let class = class.cast::<Type>().ok_or_else(|| error!(TypeError, "called match pattern must be a class"))?;
    if !ops::is_instance(t, subject, class.into())? {
        return Ok(None);
    }
    let positional = if positional_count == 0 { Some(&[][..]) } else { positional_names(t, class, positional_count)? };
    gather(t, positional_count + keywords.len(), |index| {
        let name = match (index.checked_sub(positional_count), positional) {
            (Some(keyword), _) => keywords[keyword],
            (None, Some(names)) => names[index],
            (None, None) => return Ok(Some(subject)),
        };
        let Some(name) = name.exact::<Str>().map(|name| t.intern(name)) else {
            raise!(TypeError, "__match_args__ elements must be strings (got {})", name.type_name());
        };
        let mut earlier = positional.unwrap_or_default().iter().take(index).filter_map(|name| name.cast());
        if earlier.any(|earlier| t.intern(earlier) == name) {
            raise!(TypeError, "{}() got multiple sub-patterns for attribute '{name}'", class.display_name());
        }
        ops::get_optional_attr(t, subject, name)
    })
}
