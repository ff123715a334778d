//! Exception groups, and the two steps of `except*`.

use std::collections::HashSet;

use super::{set_slots, slot};
use crate::builtins::generic_alias;
use crate::object::exceptions::{BaseException, BaseExceptionGroup, ExceptionGroup};
use crate::ops::native::prelude::*;

/// The exceptions in a group, or `None` for any other exception.
fn members(t: &Thread, exception: Gc<Exception>) -> Option<Gc<Tuple>> {
    slot(t, &BaseExceptionGroup, exception, "exceptions")?.cast()
}

fn message(t: &Thread, group: Gc<Exception>) -> Value {
    slot(t, &BaseExceptionGroup, group, "message").unwrap_or(Value::NONE)
}

fn is_sequence(t: &Thread, value: Value) -> bool {
    value.kind() != Kind::Dict && ops::has_special(t, value, name!(t, "__getitem__"))
}

fn new(t: &Thread, class: Gc<Type>, args: &[Value]) -> Result<Gc<Exception>> {
    let &[message, given] = args else {
        raise!(TypeError, "BaseExceptionGroup.__new__() takes exactly 2 arguments ({} given)", args.len());
    };
    if message.kind() != Kind::Str {
        raise!(TypeError, "BaseExceptionGroup.__new__() argument 1 must be str, not {}", message.type_name());
    } else if !is_sequence(t, given) {
        raise!(TypeError, "second argument (exceptions) must be a sequence");
    }
    let members = ops::to_tuple(t, given)?;
    if members.is_empty() {
        raise!(ValueError, "second argument (exceptions) must be a non-empty sequence");
    } else if let Some(at) = members.iter().position(|member| member.kind() != Kind::Exception) {
        raise!(ValueError, "Item {at} of second argument (exceptions) is not an exception");
    }
    let are_ordinary = members.iter().all(|member| member.class(t).derives_from(&exceptions::Exception));
    let class = if are_ordinary && class == BaseExceptionGroup.get(t) { ExceptionGroup.get(t) } else { class };
    if !are_ordinary && class == ExceptionGroup.get(t) {
        raise!(TypeError, "Cannot nest BaseExceptions in an ExceptionGroup");
    } else if !are_ordinary && class.derives_from(&exceptions::Exception) {
        raise!(TypeError, "Cannot nest BaseExceptions in '{}'", class.display_name());
    }
    // Only a list or a tuple can be shown again as it was, should it change.
    let listing = (!matches!(given.kind(), Kind::List | Kind::Tuple)).then(|| ops::repr(t, given)).transpose()?;
    let group = t.new_as(class, Exception::with_args(Tuple::new(t, args)))?;
    let slots =
        [("message", Some(message)), ("exceptions", Some(members.into())), ("_listing", listing.map(Gc::value))];
    set_slots(t, &BaseExceptionGroup, group, slots);
    Ok(group)
}

fn unnamed(t: &Thread, members: Value) -> Result<Gc<Exception>> {
    new(t, BaseExceptionGroup.get(t), &[Str::new(t, "").into(), members])
}

/// The classes of an `except` clause, or `None` if any is no exception class.
fn exception_classes(classes: &Value) -> Option<impl Iterator<Item = Gc<Type>> + Clone> {
    let all = classes.cast::<Tuple>().map_or(std::slice::from_ref(classes), |tuple| tuple.items());
    let valid = all.iter().filter_map(|class| class.cast::<Type>().filter(|class| class.derives_from(&BaseException)));
    (valid.clone().count() == all.len()).then_some(valid)
}

type Test<'a> = &'a dyn Fn(Gc<Exception>) -> Result<bool>;
type Part = Option<Gc<Exception>>;

/// The part of `exception` that passes `test`, and the rest if that is wanted.
fn partition(t: &Thread, exception: Gc<Exception>, test: Test, wants_rest: bool) -> Result<(Part, Part)> {
    if test(exception)? {
        return Ok((Some(exception), None));
    }
    let Some(members) = members(t, exception) else { return Ok((None, wants_rest.then_some(exception))) };
    t.check_stack(" in exceptiongroup_split_recursive")?;
    let (mut passed, mut failed) = (Values::new(t), Values::new(t));
    for member in members.iter().filter_map(Value::cast) {
        let (matched, rest) = partition(t, member, test, wants_rest)?;
        passed.extend_from_slice(matched.map(Gc::value).as_slice());
        failed.extend_from_slice(rest.map(Gc::value).as_slice());
    }
    Ok((subset(t, exception, passed)?, subset(t, exception, failed)?))
}

/// A group like `original` that holds `members`.
fn subset(t: &Thread, original: Gc<Exception>, members: Values) -> Result<Part> {
    if members.is_empty() {
        return Ok(None);
    }
    let derived = ops::call_method(t, original.into(), name!(t, "derive"), &[members.into_list().into()])?;
    let Some(group) = derived.cast::<Exception>().filter(|group| group.class().derives_from(&BaseExceptionGroup))
    else {
        raise!(TypeError, "derive must return an instance of BaseExceptionGroup");
    };
    group.traceback.set(original.traceback.get().or(group.traceback.get()));
    group.context.set(original.context.get());
    group.set_cause(original.cause.get());
    let notes = ops::get_optional_attr(t, original.into(), name!(t, "__notes__"))?;
    if let Some(notes) = notes.filter(|&notes| is_sequence(t, notes)) {
        ops::set_attr(t, derived, name!(t, "__notes__"), ops::collect(t, notes)?.into_list().into())?;
    }
    Ok(Some(group))
}

fn partition_by(t: &Thread, group: Gc<Exception>, condition: Value, wants_rest: bool) -> Result<(Part, Part)> {
    if let Some(classes) = exception_classes(&condition) {
        let test = |exception: Gc<Exception>| Ok(classes.clone().any(|class| exception.class().inherits(class)));
        partition(t, group, &test, wants_rest)
    } else if condition.kind() != Kind::Type && ops::is_callable(t, condition) {
        partition(t, group, &|exception| ops::is_true(t, ops::call(t, condition, &[exception.into()])?), wants_rest)
    } else {
        raise!(TypeError, "expected an exception type, a tuple of exception types, or a callable (other than a class)")
    }
}

/// The pair of what `except* classes` catches of `pending`, which may be `None`, and what it leaves.
pub fn split_for_clause(t: &Thread, pending: Value, classes: Value) -> Result<Value> {
    let Some(mut caught) = exception_classes(&classes) else {
        raise!(TypeError, "catching classes that do not inherit from BaseException is not allowed");
    };
    if caught.clone().any(|class| class.derives_from(&BaseExceptionGroup)) {
        raise!(TypeError, "catching ExceptionGroup with except* is not allowed. Use except instead.");
    }
    let Some(exception) = pending.cast::<Exception>() else { return (Value::NONE, Value::NONE).into_value(t) };
    match (caught.any(|class| exception.class().inherits(class)), members(t, exception).is_some()) {
        (true, true) => (pending, Value::NONE).into_value(t),
        (true, false) => (wrap(t, exception)?, Value::NONE).into_value(t),
        (false, true) => checked_split(t, pending, classes),
        (false, false) => (Value::NONE, pending).into_value(t),
    }
}

/// A group of one, which seems to have been raised by the running instruction.
fn wrap(t: &Thread, exception: Gc<Exception>) -> Result<Gc<Exception>> {
    let group = unnamed(t, Tuple::new(t, &[exception.into()]).into())?;
    if let (Some(running), Some(frame)) = (t.stack.frames().last(), FrameObject::current(t, 0)) {
        let (index, line) = (running.index() as i64, running.code.note(running.index()).span.line.into());
        group.traceback.set(Some(t.new(Traceback { next: Field::default(), frame, index, line })));
    }
    Ok(group)
}

fn checked_split(t: &Thread, group: Value, classes: Value) -> Result<Value> {
    let (pair, class) = (ops::call_method(t, group, name!(t, "split"), &[classes])?, group.type_name());
    match pair.exact::<Tuple>().map(|pair| pair.items()) {
        Some(&[matched, rest, ..])
            if [matched, rest].iter().all(|it| matches!(it.kind(), Kind::None | Kind::Exception)) =>
        {
            (matched, rest).into_value(t)
        }
        Some([_, _, ..]) => raise!(TypeError, "{class}.split must return exceptions or None"),
        Some(items) => raise!(TypeError, "{class}.split must return a 2-tuple, got tuple of size {}", items.len()),
        None => raise!(TypeError, "{class}.split must return a tuple, not {}", pair.type_name()),
    }
}

fn add_leaves(t: &Thread, exception: Gc<Exception>, leaves: &mut HashSet<u64>) -> Result<()> {
    let Some(members) = members(t, exception) else {
        leaves.insert(exception.bits());
        return Ok(());
    };
    t.check_stack(" in collect_exception_group_leaf_ids")?;
    members.iter().filter_map(Value::cast).try_for_each(|member| add_leaves(t, member, leaves))
}

/// What a `try*` raises in the end, given what its clauses raised and what they left of `original`.
pub fn merge(t: &Thread, original: Gc<Exception>, outcomes: &[Value]) -> Result<Value> {
    if members(t, original).is_none() {
        return Ok(outcomes.first().copied().unwrap_or(Value::NONE));
    }
    // A part of the original that was raised again, or never caught, still has the original's history.
    let history = |it: Gc<Exception>| (it.traceback.get(), it.cause.get(), it.context.get());
    let (mut raised, mut kept) = (Values::new(t), HashSet::new());
    for outcome in outcomes.iter().filter_map(|outcome| outcome.cast()) {
        if history(outcome) == history(original) {
            add_leaves(t, outcome, &mut kept)?;
        } else {
            raised.push(outcome.into());
        }
    }
    let (remainder, _) = partition(t, original, &|exception| Ok(kept.contains(&exception.bits())), false)?;
    raised.extend_from_slice(remainder.map(Gc::value).as_slice());
    match *raised {
        [] => Ok(Value::NONE),
        [only] => Ok(only),
        _ => unnamed(t, raised.into_list().into()).map(Value::from),
    }
}

methods! { pub GROUP:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Exception>> { new(t, class, arguments.positional()) }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    get fn message(t, this: Gc<Exception>) -> Value { message(t, this) }
    get fn exceptions(t, this: Gc<Exception>) -> Option<Gc<Tuple>> { members(t, this) }

    fn __str__(t, this: Gc<Exception>) -> Result<Gc<Str>> {
        let count = members(t, this).map_or(0, |members| members.len());
        let suffix = format!(" ({count} sub-exception{})", if count > 1 { "s" } else { "" });
        Ok(ops::str(t, message(t, this))?.concat(t, Str::new(t, &suffix)))
    }

    fn __repr__(t, this: Gc<Exception>) -> Result<String> {
        let members = members(t, this).unwrap_or_else(|| Tuple::empty(t));
        let listing = match (slot(t, &BaseExceptionGroup, this, "_listing"), this.args.get().items()) {
            (Some(listing), _) => ops::str(t, listing)?,
            (_, [_, given]) if given.kind() == Kind::List => ops::repr(t, List::from_slice(t, members.items()).into())?,
            _ => ops::repr(t, members.into())?,
        };
        Ok(format!("{}({}, {listing})", this.class().name(), ops::repr(t, message(t, this))?))
    }

    fn derive(t, this: Gc<Exception>, excs: Value, /) -> Result<Gc<Exception>> {
        new(t, BaseExceptionGroup.get(t), &[message(t, this), excs])
    }

    fn split(t, this: Gc<Exception>, matcher_value: Value, /) -> Result<(Part, Part)> {
        partition_by(t, this, matcher_value, true)
    }

    fn subgroup(t, this: Gc<Exception>, matcher_value: Value, /) -> Result<Part> {
        Ok(partition_by(t, this, matcher_value, false)?.0)
    }
}
