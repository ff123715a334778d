//! A frame's variables, by name.

use crate::bytecode::{Local, flags};
use crate::ops::native::prelude::*;

/// Where a variable's value is.
enum Place {
    Register(usize),
    Cell(Gc<Cell>),
}

impl Place {
    fn load(&self, view: &FrameView) -> Option<Value> {
        match *self {
            Place::Register(register) => view.registers[register],
            Place::Cell(cell) => cell.contents.get(),
        }
    }
}

/// The variables that are in scope, each after any that it hides. The compiler's own start with a dot and are left out.
fn variables<'a>(frame: &'a FrameObject, view: &FrameView) -> Vec<(&'a str, Place)> {
    let unit = &frame.code.unit;
    let place = |(register, local): (usize, &'a Local)| {
        let held = view.registers.get(register)?;
        Some((&*local.name, if local.is_cell { Place::Cell((*held)?.cast()?) } else { Place::Register(register) }))
    };
    let mut found = Vec::new();
    // The variables of a class body or a module are the items of its namespace.
    if frame.code.has(flags::OPTIMIZED) && !frame.is_cleared.get() {
        found.extend(unit.body().locals.iter().enumerate().filter_map(place));
        let free = unit.free_names.iter().zip(frame.function.cells());
        found.extend(free.map(|(name, &cell)| (&**name, Place::Cell(cell))));
    }
    let mut inlined: Vec<_> =
        unit.body().comprehension_locals.iter().filter(|it| it.instructions.contains(&(view.index as u32))).collect();
    inlined.sort_by_key(|it| it.instructions.start);
    found.extend(inlined.into_iter().filter_map(|it| place((it.register.into(), &it.local))));
    found.retain(|&(name, _)| !name.starts_with('.') || name == ".0");
    found
}

/// The name and the value of each variable that has one, in turn.
pub(super) fn bound_variables(t: &Thread, frame: Gc<FrameObject>) -> Values<'_> {
    frame.inspect(t, |view| {
        let pairs = variables(&frame, &view).into_iter();
        let pairs = pairs.filter_map(|(name, place)| Some([Name::new(t, name).into(), place.load(&view)?]));
        Values::collect(t, pairs.flatten())
    })
}

/// Runs `visit` on the variable that `key` names, if there is one.
fn with_variable<R>(
    t: &Thread,
    frame: Gc<FrameObject>,
    key: Value,
    visit: impl FnOnce(Place, FrameView) -> R,
) -> Option<R> {
    let wanted = key.cast::<Str>()?;
    frame.inspect(t, |view| {
        let (_, place) = variables(&frame, &view).into_iter().rfind(|&(name, _)| wanted.text() == name)?;
        Some(visit(place, view))
    })
}

/// `None` if there is no such variable, and `Some(None)` if it is unbound.
pub(super) fn load(t: &Thread, frame: Gc<FrameObject>, key: Value) -> Option<Option<Value>> {
    with_variable(t, frame, key, |place, view| place.load(&view))
}

/// Tells whether there is such a variable.
pub(super) fn store(t: &Thread, frame: Gc<FrameObject>, key: Value, value: Value) -> bool {
    let stored = with_variable(t, frame, key, |place, view| match place {
        Place::Register(register) => view.registers[register] = Some(value),
        Place::Cell(cell) => cell.contents.set(Some(value)),
    });
    stored.is_some()
}

/// The mapping in which a class body, a module or an `eval` runs.
pub(super) fn namespace_of(t: &Thread, frame: Gc<FrameObject>) -> Option<Value> {
    let namespace = || frame.inspect(t, |view| view.registers.first().copied().flatten());
    (!frame.code.has(flags::OPTIMIZED)).then(|| namespace().unwrap_or_else(|| Dict::new(t).into()))
}

/// The variables as they are now, then what was stored under other names.
pub(super) fn snapshot(t: &Thread, frame: Gc<FrameObject>) -> Result<Gc<Dict>> {
    let pairs = bound_variables(t, frame);
    let dict = Dict::with_capacity(t, pairs.len() / 2);
    pairs.as_chunks().0.iter().try_for_each(|&[name, value]| dict.set(t, name, value))?;
    frame.extra_locals.get().map_or(Ok(()), |extra| dict.update(t, extra))?;
    Ok(dict)
}

/// `locals()`
pub(crate) fn locals_of(t: &Thread, frame: Gc<FrameObject>) -> Result<Value> {
    let variables = snapshot(t, frame)?;
    match namespace_of(t, frame) {
        None => Ok(variables.into()),
        Some(namespace) if variables.is_empty() => Ok(namespace),
        // A comprehension is running, and its variables must not end up in the namespace.
        Some(namespace) => {
            let merged = Dict::new(t);
            ops::for_each_mapped(t, namespace, |name, value| merged.set(t, name, value))?;
            merged.update(t, variables).map(|()| merged.into())
        }
    }
}
