//! The exceptions that add only an attribute or two.

use super::{init, message, reduction, set_args, set_slots, slot, state_with};
use crate::object::exceptions::{AttributeError, ImportError, NameError, StopIteration, SystemExit};
use crate::ops::native::prelude::*;

/// `__init__` of a class whose keyword arguments are its slots of those names.
fn init_with_keywords(
    t: &Thread,
    owner: &'static ClassDef,
    this: Gc<Exception>,
    arguments: Arguments,
    names: &[&str],
) -> Result<()> {
    if let Some((unknown, _)) = arguments.keywords().find(|(given, _)| !names.iter().any(|&name| given.text() == name))
    {
        raise!(TypeError, "{}() got an unexpected keyword argument '{unknown}'", owner.name);
    }
    set_args(t, this, arguments.positional());
    for &name in names {
        let value = arguments.keywords().find(|(given, _)| given.text() == name).map(|(_, value)| value);
        set_slots(t, owner, this, [(name, value)]);
    }
    Ok(())
}

fn attribute_error_state(t: &Thread, this: Gc<Exception>) -> Result<Gc<Dict>> {
    // `obj` is left out, since it often cannot be pickled.
    let state = state_with(t, &AttributeError, this, &["name"])?;
    state.set_str(t, "args", this.args.get().into()).map(|()| state)
}

const IMPORT_DETAILS: &[&str] = &["name", "path", "name_from"];

methods! { pub STOP_ITERATION:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        init(t, this, arguments).map(|args| set_slots(t, &StopIteration, this, [("value", args.first().copied())]))
    }
}

methods! { pub SYSTEM_EXIT:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        let code = match *init(t, this, arguments)? {
            [] => return Ok(()),
            [only] => only,
            _ => this.args.get().into(),
        };
        set_slots(t, &SystemExit, this, [("code", Some(code))]);
        Ok(())
    }
}

methods! { pub KEY_ERROR:
    fn __str__(t, this: Gc<Exception>) -> Result<Gc<Str>> {
        if let [key] = *this.args.get().items() { ops::repr(t, key) } else { message(t, this) }
    }
}

methods! { pub NAME_ERROR:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        init_with_keywords(t, &NameError, this, arguments, &["name"])
    }
}

methods! { pub ATTRIBUTE_ERROR:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        init_with_keywords(t, &AttributeError, this, arguments, &["name", "obj"])
    }

    fn __getstate__(t, this: Gc<Exception>) -> Result<Gc<Dict>> { attribute_error_state(t, this) }

    fn __reduce__(t, this: Gc<Exception>) -> Result<Gc<Tuple>> {
        Ok(reduction(t, this, this.args.get(), Some(attribute_error_state(t, this)?)))
    }
}

methods! { pub IMPORT_ERROR:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        init_with_keywords(t, &ImportError, this, arguments, IMPORT_DETAILS)?;
        let only = if let [only] = *arguments.positional() { Some(only) } else { None };
        set_slots(t, &ImportError, this, [("msg", only)]);
        Ok(())
    }

    fn __str__(t, this: Gc<Exception>) -> Result<Gc<Str>> {
        slot(t, &ImportError, this, "msg").and_then(Value::exact).map_or_else(|| message(t, this), Ok)
    }

    fn __reduce__(t, this: Gc<Exception>) -> Result<Gc<Tuple>> {
        let state = state_with(t, &ImportError, this, IMPORT_DETAILS)?;
        Ok(reduction(t, this, this.args.get(), Some(state).filter(|state| !state.is_empty())))
    }
}
