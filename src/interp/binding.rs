//! Binding the arguments of a call to the parameters of a Python function.

use super::prelude::*;
use crate::bytecode::flags;

/// Binds the arguments and pushes the callee's frame above the top one.
#[inline(always)]
pub fn push_call<'t>(
    t: &'t Thread,
    function: Gc<Function>,
    receiver: Option<Value>,
    arguments: Arguments,
    frame_flags: u32,
) -> Result<&'t Frame> {
    let code = function.code();
    let registers = t.stack.free_registers();
    let skipped = usize::from(receiver.is_some());
    if arguments.names.is_empty() && code.register_count_if(skipped + arguments.values.len()).is_some() {
        t.room_for_frame(registers, code.register_count())?;
        // SAFETY: there is room, above every frame.
        let locals = unsafe { registers.slots(code.local_count()) };
        let mut given = receiver.iter().chain(arguments.values);
        locals.iter_mut().for_each(|local| *local = given.next().copied());
    } else {
        bind(t, function, code, receiver, (arguments.values, arguments.names), registers)?;
    }
    // SAFETY: there is room, the code is the function's and is linked, and its locals are set or unbound.
    let frame = unsafe { t.stack.push(function, code, registers, frame_flags) };
    frame.pc.set(code.entry());
    Ok(frame)
}

/// Completes `count` arguments that are in place with default values, and returns how many there are then.
#[inline(never)]
pub fn fill_defaults(t: &Thread, function: Gc<Function>, registers: Registers, count: usize) -> Option<usize> {
    let code = function.code();
    let wanted = usize::from(code.unit.positional_count);
    let defaults = function.defaults.get()?.items();
    let missing = &defaults[defaults.len().checked_sub(wanted.checked_sub(count)?)?..];
    if !t.stack.has_room(registers, code.register_count_if(wanted)?) {
        return None;
    }
    for (index, &default) in (count..).zip(missing) {
        // SAFETY: there is room, and nothing above a call's arguments is live.
        unsafe { registers.set(index, Some(default)) };
    }
    Some(wanted)
}

#[inline(never)]
fn bind(
    t: &Thread,
    function: Gc<Function>,
    code: Gc<Code>,
    receiver: Option<Value>,
    (values, keyword_names): (&[Value], &[Value]),
    registers: Registers,
) -> Result<()> {
    let arguments = Arguments { values, names: keyword_names };
    code.link(t);
    let unit = &*code.unit;
    let is_function = code.has(flags::OPTIMIZED);
    let positional_count = if is_function { usize::from(unit.positional_count) } else { 1 };
    let named_count = positional_count + usize::from(unit.keyword_only_count);
    let (names, first_keyword) = (&code.local_names(t)[..named_count], usize::from(unit.positional_only_count));
    let position_of = |keyword: Gc<Str>| {
        let by_text = || {
            names
                .iter()
                .skip(first_keyword)
                .position(|name| name.cast::<Str>().is_some_and(|name| name.text() == keyword.text()))
        };
        let by_identity = names.iter().skip(first_keyword).position(|&name| name == keyword.into());
        by_identity.or_else(|| Name::of(keyword).map_or_else(by_text, |_| None)).map(|at| at + first_keyword)
    };
    let positional = arguments.positional();
    let given = positional.len() + usize::from(receiver.is_some());

    // First all that may reach a safepoint, which would clear the registers.
    let rest = code.has(flags::VARARGS).then(|| match (receiver, positional_count) {
        (Some(receiver), 0) => Arguments::new(positional).prepend(t, receiver, |all| Tuple::new(t, all.values)),
        _ => Tuple::new(t, &positional[positional.len() - given.saturating_sub(positional_count)..]),
    });
    let keywords = code.has(flags::VARKEYWORDS).then(|| Dict::new(t));
    if let Some(keywords) = keywords {
        for (keyword, value) in arguments.keywords().filter(|&(keyword, _)| position_of(keyword).is_none()) {
            keywords.set(t, keyword.into(), value)?;
        }
    }

    t.room_for_frame(registers, code.register_count())?;
    // SAFETY: there is room, above every frame.
    let locals = unsafe { registers.slots(code.local_count()) };
    let mut values = receiver.iter().chain(positional).take(positional_count);
    locals.iter_mut().for_each(|local| *local = values.next().copied());
    let extras = rest.map(Gc::value).into_iter().chain(keywords.map(Gc::value));
    locals[named_count..].iter_mut().zip(extras).for_each(|(local, extra)| *local = Some(extra));
    let callee = || function.qualified_name.get();
    for (keyword, value) in arguments.keywords() {
        match position_of(keyword) {
            Some(at) if locals[at].replace(value).is_some() => {
                raise!(TypeError, "{}() got multiple values for argument '{keyword}'", callee())
            }
            None if keywords.is_none() => {
                return Err(unexpected_keyword(callee(), names, first_keyword, arguments, keyword));
            }
            _ => {}
        }
    }
    let defaults = function.defaults.get().map_or(&[][..], |defaults| defaults.items());
    let (by_position, by_keyword) = locals[..named_count].split_at_mut(positional_count);
    if given > positional_count && rest.is_none() {
        return Err(too_many(callee(), positional_count, defaults.len(), given, by_keyword.iter().flatten().count()));
    } else if !is_function {
        by_position[0].get_or_insert(function.globals.into());
    }
    by_position
        .iter_mut()
        .rev()
        .zip(defaults.iter().rev())
        .for_each(|(local, &default)| *local = local.or(Some(default)));
    check_filled(callee, "positional", by_position, names)?;
    if let Some(defaults) = function.keyword_defaults.get() {
        for (local, name) in by_keyword.iter_mut().zip(&names[positional_count..]) {
            *local = local.or_else(|| defaults.get_name(Name::of(name.cast()?)?));
        }
    }
    check_filled(callee, "keyword-only", by_keyword, &names[positional_count..])
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn strings(names: &[Value]) -> impl Iterator<Item = Gc<Str>> + Clone {
    names.iter().filter_map(|name| name.cast())
}

#[inline]
fn check_filled(callee: impl Fn() -> Gc<Str>, kind: &str, locals: &[Option<Value>], names: &[Value]) -> Result<()> {
    if locals.contains(&None) { Err(missing(callee(), kind, locals, names)) } else { Ok(()) }
}

#[cold]
fn missing(callee: Gc<Str>, kind: &str, locals: &[Option<Value>], names: &[Value]) -> Error {
    let missing: Vec<_> =
        strings(names).zip(locals).filter(|(_, local)| local.is_none()).map(|(name, _)| format!("'{name}'")).collect();
    let list = match &missing[..] {
        [others @ .., last] if others.len() > 1 => format!("{}, and {last}", others.join(", ")),
        few => few.join(" and "),
    };
    error!(TypeError, "{callee}() missing {} required {kind} argument{}: {list}", missing.len(), plural(missing.len()))
}

#[cold]
fn too_many(callee: Gc<Str>, most: usize, optional: usize, given: usize, keyword_only: usize) -> Error {
    let takes = match optional {
        0 => format!("{most} positional argument{}", plural(most)),
        _ => format!("from {} to {most} positional arguments", most as i64 - optional as i64),
    };
    let got = match keyword_only {
        0 => format!("{given} {}", if given == 1 { "was" } else { "were" }),
        count => format!(
            "{given} positional argument{} (and {count} keyword-only argument{}) were",
            plural(given),
            plural(count)
        ),
    };
    error!(TypeError, "{callee}() takes {takes} but {got} given")
}

#[cold]
fn unexpected_keyword(
    callee: Gc<Str>,
    names: &[Value],
    first_keyword: usize,
    arguments: Arguments,
    keyword: Gc<Str>,
) -> Error {
    let is_given = |name: &Gc<Str>| arguments.keywords().any(|(given, _)| given.text() == name.text());
    let misplaced: Vec<_> = strings(&names[..first_keyword]).filter(is_given).map(|name| name.to_string()).collect();
    if !misplaced.is_empty() {
        let list = misplaced.join(", ");
        return error!(
            TypeError,
            "{callee}() got some positional-only arguments passed as keyword arguments: '{list}'"
        );
    }
    let closest =
        crate::text::suggest::closest(keyword.text(), strings(&names[first_keyword..]).map(|name| name.text()));
    let hint = closest.map(|name| format!(". Did you mean '{name}'?")).unwrap_or_default();
    error!(TypeError, "{callee}() got an unexpected keyword argument '{keyword}'{hint}")
}
