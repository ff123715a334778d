//! `isinstance` and `issubclass`.

use super::*;

/// How deep tuples of classes and claimed `__bases__` may nest. The native stack alone would allow millions of levels.
const MAX_NESTING: usize = 10_000;

/// `isinstance(value, classes)`
#[inline(always)]
pub fn is_instance(t: &Thread, value: Value, classes: Value) -> Result<bool> {
    if classes == value.class(t).into() {
        return Ok(true);
    } else if classes.cast_if::<Type>(t, Trait::PlainInstanceCheck).is_some() {
        return is_instance_by_default(t, value, classes);
    }
    check(t, value, classes, name!(t, "__instancecheck__"), is_instance, is_instance_by_default)
}

/// `issubclass(class, classes)`
pub fn is_subclass(t: &Thread, class: Value, classes: Value) -> Result<bool> {
    check(t, class, classes, name!(t, "__subclasscheck__"), is_subclass, is_subclass_by_default)
}

type Check = fn(&Thread, Value, Value) -> Result<bool>;

#[inline]
fn check(t: &Thread, subject: Value, classes: Value, hook: Name, recurse: Check, by_default: Check) -> Result<bool> {
    if classes.exact::<Type>().is_some() {
        return by_default(t, subject, classes);
    }
    if let Some(choices) = classes.cast() {
        return check_any(t, subject, choices, recurse, 0);
    }
    t.check_stack(" in __instancecheck__")?;
    call_special(t, classes, hook, &[subject])?
        .map_or_else(|| by_default(t, subject, classes), |result| is_true(t, result))
}

fn check_any(t: &Thread, subject: Value, choices: Gc<Tuple>, check: Check, depth: usize) -> Result<bool> {
    check_nesting(t, depth, " in __instancecheck__")?;
    for choice in choices.iter() {
        let nested = |inner| check_any(t, subject, inner, check, depth + 1);
        if choice.cast().map_or_else(|| check(t, subject, choice), nested)? {
            return Ok(true);
        }
    }
    Ok(false)
}

#[inline]
fn check_nesting(t: &Thread, depth: usize, activity: &'static str) -> Result<()> {
    if depth < MAX_NESTING { t.check_stack(activity) } else { Err(Error::recursion(activity)) }
}

/// `type.__instancecheck__`
#[inline(always)]
pub fn is_instance_by_default(t: &Thread, value: Value, class: Value) -> Result<bool> {
    let actual = value.class(t);
    match class.cast::<Type>() {
        Some(class) if actual.inherits(class) => Ok(true),
        Some(_) if actual.is(t, Trait::Honest) || value.exact_kind() == Kind::Type => Ok(false),
        _ => claims_to_be(t, value, class),
    }
}

fn claims_to_be(t: &Thread, value: Value, class: Value) -> Result<bool> {
    let Some(class) = class.cast::<Type>() else {
        require_bases(t, class, "isinstance() arg 2 must be a type, a tuple of types, or a union")?;
        return get_optional_attr(t, value, name!(t, "__class__"))?
            .map_or(Ok(false), |claimed| descends(t, claimed, class, 0));
    };
    let claimed = get_optional_attr(t, value, name!(t, "__class__"))?;
    Ok(claimed.and_then(Value::cast::<Type>).is_some_and(|claimed| claimed.inherits(class)))
}

/// `type.__subclasscheck__`
pub fn is_subclass_by_default(t: &Thread, class: Value, ancestor: Value) -> Result<bool> {
    if let (Some(class), Some(ancestor)) = (class.cast::<Type>(), ancestor.cast()) {
        return Ok(class.inherits(ancestor));
    }
    require_bases(t, class, "issubclass() arg 1 must be a class")?;
    require_bases(t, ancestor, "issubclass() arg 2 must be a class, a tuple of classes, or a union")?;
    descends(t, class, ancestor, 0)
}

/// Anything with a tuple of `__bases__` counts as a class.
fn claimed_bases(t: &Thread, class: Value) -> Result<Option<Gc<Tuple>>> {
    Ok(get_optional_attr(t, class, name!(t, "__bases__"))?.and_then(Value::cast))
}

fn require_bases(t: &Thread, class: Value, message: &str) -> Result<()> {
    claimed_bases(t, class)?.map(drop).ok_or_else(|| error!(TypeError, "{message}"))
}

fn descends(t: &Thread, class: Value, ancestor: Value, depth: usize) -> Result<bool> {
    check_nesting(t, depth, " in __issubclass__")?;
    if class == ancestor {
        return Ok(true);
    }
    for base in claimed_bases(t, class)?.into_iter().flat_map(|bases| bases.iter()) {
        if descends(t, base, ancestor, depth + 1)? {
            return Ok(true);
        }
    }
    Ok(false)
}
