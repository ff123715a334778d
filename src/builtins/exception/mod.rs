//! `BaseException`, and what the methods of its subclasses share.

pub mod group;
pub mod os;
pub mod simple;
pub mod syntax;
pub mod unicode;

use crate::ops::native::prelude::*;

/// A slot that `owner` declares. One that is unset is `None`.
fn slot(t: &Thread, owner: &'static ClassDef, this: Gc<Exception>, name: &str) -> Option<Value> {
    owner.slot(t, this.into(), name)?.get()
}

/// Sets or unsets slots that `owner` declares.
fn set_slots<const N: usize>(
    t: &Thread,
    owner: &'static ClassDef,
    this: Gc<Exception>,
    slots: [(&str, Option<Value>); N],
) {
    for (name, value) in slots {
        match (owner.slot(t, this.into(), name), value) {
            (Some(slot), Some(value)) => slot.set(value),
            (Some(slot), None) => _ = slot.delete(),
            (None, _) => {}
        }
    }
}

/// Usually `__new__` has stored these very arguments, and no second tuple is needed.
fn set_args(t: &Thread, this: Gc<Exception>, args: &[Value]) {
    if this.args.get().items() != args {
        this.args.set(Tuple::new(t, args));
    }
}

/// `BaseException.__init__`, which gives back the positional arguments.
fn init<'a>(t: &Thread, this: Gc<Exception>, arguments: Arguments<'a>) -> Result<&'a [Value]> {
    refuse_keywords(this.class(), arguments)?;
    set_args(t, this, arguments.values);
    Ok(arguments.values)
}

fn refuse_keywords(class: Gc<Type>, arguments: Arguments) -> Result<()> {
    if !arguments.names.is_empty() {
        raise!(TypeError, "{}() takes no keyword arguments", class.display_name());
    }
    Ok(())
}

fn has_plain_init(t: &Thread, class: Gc<Type>) -> bool {
    class.lookup(t, name!(t, "__init__")).is_some_and(|init| ops::is_native_of(t, init, Kind::Exception))
}

/// `BaseException.__str__`
fn message(t: &Thread, this: Gc<Exception>) -> Result<Gc<Str>> {
    let args = this.args.get();
    match *args.items() {
        [] => Ok(Str::new(t, "")),
        [only] => ops::str(t, only),
        _ => ops::str(t, args.into()),
    }
}

/// What `__reduce__` gives.
fn reduction(t: &Thread, this: Gc<Exception>, args: Gc<Tuple>, state: Option<Gc<Dict>>) -> Gc<Tuple> {
    match state {
        Some(state) => Tuple::new(t, &[this.class().into(), args.into(), state.into()]),
        None => Tuple::new(t, &[this.class().into(), args.into()]),
    }
}

/// The instance dict, with those of the named slots that are set.
fn state_with(t: &Thread, owner: &'static ClassDef, this: Gc<Exception>, names: &[&str]) -> Result<Gc<Dict>> {
    let state = this.dict.get().map_or_else(|| Dict::new(t), |dict| dict.copy(t));
    for name in names {
        slot(t, owner, this, name).map_or(Ok(()), |value| state.set_str(t, name, value))?;
    }
    Ok(state)
}

fn assigned(value: Option<Value>, attribute: &str) -> Result<Value> {
    value.ok_or_else(|| error!(TypeError, "{attribute} may not be deleted"))
}

fn linked_exception(value: Option<Value>, role: &str) -> Result<Option<Gc<Exception>>> {
    let wrong = || error!(TypeError, "exception {role} must be None or derive from BaseException");
    assigned(value, &format!("__{role}__"))?.not_none().map(|value| value.cast().ok_or_else(wrong)).transpose()
}

fn set_traceback(this: Gc<Exception>, value: Value) -> Result<()> {
    let wrong = || error!(TypeError, "__traceback__ must be a traceback or None");
    this.traceback.set(value.not_none().map(|value| value.cast().ok_or_else(wrong)).transpose()?);
    Ok(())
}

methods! { pub BASE_EXCEPTION:
    const fn __doc__(t) -> &'static str { "Common base class for all exceptions" }

    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Exception>> {
        // A call to such a class skips `__init__`, which would have nothing else to do.
        if !arguments.names.is_empty() && has_plain_init(t, class) {
            refuse_keywords(class, arguments)?;
        }
        t.new_as(class, Exception::with_args(Tuple::new(t, arguments.positional())))
    }

    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> { init(t, this, arguments).map(drop) }
    fn __str__(t, this: Gc<Exception>) -> Result<Gc<Str>> { message(t, this) }

    fn __repr__(t, this: Gc<Exception>) -> Result<String> {
        let (name, args) = (this.class().name(), this.args.get());
        Ok(match *args.items() {
            [only] => format!("{name}({})", ops::repr(t, only)?),
            _ => format!("{name}{}", ops::repr(t, args.into())?),
        })
    }

    fn __reduce__(t, this: Gc<Exception>) -> Gc<Tuple> { reduction(t, this, this.args.get(), this.dict.get()) }

    fn __setstate__(t, this: Value, state: Value, /) -> Result<()> {
        let Some(state) = state.not_none() else { return Ok(()) };
        let state = state.cast::<Dict>().ok_or_else(|| error!(TypeError, "state is not a dictionary"))?;
        state.copy(t).iter().try_for_each(|(name, value)| ops::set_attr(t, this, Name::require(t, name)?, value))
    }

    /// Set self.__traceback__ to tb and return self.
    fn with_traceback(t, this: Gc<Exception>, tb: Value, /) -> Result<Gc<Exception>> {
        set_traceback(this, tb).map(|()| this)
    }

    /// Add a note to the exception
    fn add_note(t, this: Value, note: Gc<Str>, /) -> Result<()> {
        let Some(notes) = ops::get_optional_attr(t, this, name!(t, "__notes__"))? else {
            return ops::set_attr(t, this, name!(t, "__notes__"), List::from_slice(t, &[note.into()]).into());
        };
        let notes = notes.cast::<List>().ok_or_else(|| error!(TypeError, "Cannot add note: __notes__ is not a list"))?;
        notes.push(t, note.into());
        Ok(())
    }

    get fn __dict__(t, this: Gc<Exception>) -> Option<Gc<Dict>> { this.value().own_dict(t, this.class()) }
    set fn __dict__(t, this: Value, value: Option<Value> = None) -> Result<()> {
        let value = value.ok_or_else(|| error!(TypeError, "cannot delete __dict__"))?;
        let wrong = || error!(TypeError, "__dict__ must be set to a dictionary, not a '{}'", value.type_name());
        value.cast().map(|dict| this.replace_dict(t, dict)).ok_or_else(wrong)
    }

    get fn args(t, this: Gc<Exception>) -> Gc<Tuple> { this.args.get() }
    set fn args(t, this: Gc<Exception>, value: Option<Value> = None) -> Result<()> {
        ops::to_tuple(t, assigned(value, "args")?).map(|args| this.args.set(args))
    }

    get fn __traceback__(t, this: Gc<Exception>) -> Option<Gc<Traceback>> { this.traceback.get() }
    set fn __traceback__(t, this: Gc<Exception>, value: Option<Value> = None) -> Result<()> {
        set_traceback(this, assigned(value, "__traceback__")?)
    }

    get fn __context__(t, this: Gc<Exception>) -> Option<Gc<Exception>> { this.context.get() }
    set fn __context__(t, this: Gc<Exception>, value: Option<Value> = None) -> Result<()> {
        linked_exception(value, "context").map(|context| this.context.set(context))
    }

    get fn __cause__(t, this: Gc<Exception>) -> Option<Gc<Exception>> { this.cause.get() }
    set fn __cause__(t, this: Gc<Exception>, value: Option<Value> = None) -> Result<()> {
        linked_exception(value, "cause").map(|cause| this.set_cause(cause))
    }

    get fn __suppress_context__(t, this: Gc<Exception>) -> bool { this.suppress_context.get() }
    set fn __suppress_context__(t, this: Gc<Exception>, value: Option<Value> = None) -> Result<()> {
        let flag = value.ok_or_else(|| error!(TypeError, "can't delete numeric/char attribute"))?.as_bool();
        this.suppress_context.set(flag.ok_or_else(|| error!(TypeError, "attribute value type must be bool"))?);
        Ok(())
    }
}
