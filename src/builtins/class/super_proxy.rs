//! `super`.

use crate::ops::native::prelude::*;

methods! { pub SUPER:
    const fn __doc__(t) -> &'static str { "A view of an object that finds attributes only after a class in its MRO." }

    fn __new__(t, class: Gc<Type>, /, ..arguments) -> Result<Gc<Super>> { t.new_as(class, Super::default()) }

    fn __init__(t, this: Gc<Super>, /, ..arguments) -> Result<()> {
        let (skipped, object) = explicit_or_implied(t, arguments)?;
        let object = object.not_none();
        this.start.set(object.map(|object| start_of(t, skipped, object)).transpose()?);
        this.object.set(object);
        this.skipped.set(Some(skipped));
        Ok(())
    }

    fn __getattribute__(t, this: Gc<Super>, name: Name, /) -> Result<Value> {
        ops::super_object_attr(t, this, name)?.ok_or_else(|| ops::no_attribute(t, this.into(), name))
    }

    fn __repr__(t, this: Gc<Super>) -> String {
        let skipped = this.skipped.get().map_or_else(|| "NULL".to_owned(), |class| class.display_name());
        match this.start.get() {
            Some(start) => format!("<super: <class '{skipped}'>, <{} object>>", start.display_name()),
            None => format!("<super: <class '{skipped}'>, NULL>"),
        }
    }

    field fn __thisclass__(t, this: Gc<Super>) -> Option<Gc<Type>> { this.skipped.get() }
    field fn __self__(t, this: Gc<Super>) -> Option<Value> { this.object.get() }
    field fn __self_class__(t, this: Gc<Super>) -> Option<Gc<Type>> { this.start.get() }
}

fn explicit_or_implied(t: &Thread, arguments: Arguments) -> Result<(Gc<Type>, Value)> {
    let (class, object) = match *arguments.values {
        _ if !arguments.names.is_empty() => raise!(TypeError, "super() takes no keyword arguments"),
        [] => return implied(t),
        [class] => (class, Value::NONE),
        [class, object] => (class, object),
        _ => raise!(TypeError, "super() expected at most 2 arguments, got {}", arguments.values.len()),
    };
    let wrong = || error!(TypeError, "super() argument 1 must be a type, not {}", class.type_name());
    Ok((class.cast().ok_or_else(wrong)?, object))
}

/// The `__class__` and the first argument of the running function.
fn implied(t: &Thread) -> Result<(Gc<Type>, Value)> {
    let Some(frame) = t.stack.frames().last() else { raise!(RuntimeError, "super(): no current frame") };
    let unit = &frame.code.unit;
    if unit.positional_count == 0 || !frame.code.has(crate::bytecode::flags::OPTIMIZED) {
        raise!(RuntimeError, "super(): no arguments");
    }
    let cell = frame.local(0).and_then(Value::cast::<Cell>).filter(|_| unit.body().locals[0].is_cell);
    let Some(object) = cell.map_or(frame.local(0), |cell| cell.contents.get()) else {
        raise!(RuntimeError, "super(): arg[0] deleted");
    };
    let Some((_, cell)) = unit.free_names.iter().zip(frame.function.cells()).find(|(name, _)| &***name == "__class__")
    else {
        raise!(RuntimeError, "super(): __class__ cell not found");
    };
    let Some(class) = cell.contents.get() else { raise!(RuntimeError, "super(): empty __class__ cell") };
    let wrong = || error!(RuntimeError, "super(): __class__ is not a type ({})", class.type_name());
    Ok((class.cast().ok_or_else(wrong)?, object))
}

/// The class whose MRO is searched.
fn start_of(t: &Thread, skipped: Gc<Type>, object: Value) -> Result<Gc<Type>> {
    let derived = |class: Value| class.cast::<Type>().filter(|class| class.inherits(skipped));
    if let Some(start) = derived(object).or_else(|| derived(object.class(t).into())) {
        return Ok(start);
    }
    ops::get_optional_attr(t, object, name!(t, "__class__"))?.and_then(derived).ok_or_else(|| {
        let given = match object.cast::<Type>() {
            Some(class) => format!("type {}", class.display_name()),
            None => format!("instance of {}", object.type_name()),
        };
        let skipped = skipped.display_name();
        error!(TypeError, "super(type, obj): obj ({given}) is not an instance or subtype of type ({skipped}).")
    })
}
