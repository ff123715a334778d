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
    let given = usize::from(receiver.is_some()) + arguments.values.len();
    if arguments.names.is_empty() && code.register_count_if(given).is_some() {
        t.room_for_frame(registers, code.register_count())?;
        // SAFETY: there is room, above every frame.
        unsafe { start_locals(registers, code, receiver, arguments.values) };
    } else {
        bind(t, function, code, receiver, arguments.values, arguments.names)?;
    }
    // SAFETY: there is room, the code is the function's and is linked, and its locals are set or unbound.
    let frame = unsafe { t.stack.push(function, code, registers, frame_flags) };
    frame.pc.set(code.entry());
    Ok(frame)
}

/// Completes `count` arguments that are in place with default values, and returns how many there are then.
#[inline(always)]
pub fn fill_defaults(t: &Thread, function: Gc<Function>, registers: Registers, count: usize) -> Option<usize> {
    let code = function.code();
    let wanted = code.plain_argument_count()?;
    let defaults = function.defaults.get()?.items();
    let missing = &defaults[defaults.len().checked_sub(wanted.checked_sub(count)?)?..];
    if !t.stack.has_room(registers, code.register_count()) {
        return None;
    }
    // SAFETY: there is room, and nothing above a call's arguments is live.
    unsafe { registers.from(count).fill(missing) };
    Some(wanted)
}

/// Sets the first locals, and unbinds the others.
///
/// # Safety
/// There is room for the code's registers above every frame, and it has that many locals.
#[inline(always)]
unsafe fn start_locals(registers: Registers, code: Gc<Code>, receiver: Option<Value>, values: &[Value]) {
    let skipped = usize::from(receiver.is_some());
    // SAFETY: the caller's.
    unsafe {
        registers.unbind_last(skipped + values.len()..code.local_count());
        receiver.inspect(|_| registers.set(0, receiver));
        registers.from(skipped).fill(values);
    }
}

/// Where the parameter that a keyword names is, among those from `first` on.
#[inline(always)]
fn position_of(names: &[Value], first: usize, keyword: Value) -> Option<usize> {
    #[cold]
    fn by_text(names: &[Value], first: usize, keyword: Gc<Str>) -> Option<usize> {
        strings(names).skip(first).position(|name| name.text() == keyword.text()).map(|at| at + first)
    }
    (first..names.len())
        .find(|&at| names[at] == keyword)
        .or_else(|| by_text(names, first, keyword.cast().filter(|&text| Name::of(text).is_none())?))
}

/// Fills the free registers with the locals of a call.
#[inline(never)]
fn bind(
    t: &Thread,
    function: Gc<Function>,
    code: Gc<Code>,
    mut receiver: Option<Value>,
    values: &[Value],
    keywords: &[Value],
) -> Result<()> {
    code.link(t);
    let unit = &*code.unit;
    let is_function = code.has(flags::OPTIMIZED);
    let positional_count = if is_function { usize::from(unit.positional_count) } else { 1 };
    let names = code.parameter_names(positional_count + usize::from(unit.keyword_only_count));
    let first_keyword = usize::from(unit.positional_only_count);
    let (positional, named) = values.split_at(values.len() - keywords.len());
    let given = positional.len() + usize::from(receiver.is_some());
    let (positional, surplus) =
        positional.split_at(positional.len().saturating_sub(given.saturating_sub(positional_count)));
    let surplus_receiver = receiver.take_if(|_| positional_count == 0);

    // First all that may reach a safepoint, which would clear the registers.
    let rest = code.has(flags::VARARGS).then(|| match surplus_receiver {
        Some(first) => Arguments::new(surplus).prepend(t, first, |all| Tuple::new(t, all.values)),
        None => Tuple::new(t, surplus),
    });
    let extra = code.has(flags::VARKEYWORDS).then(|| Dict::with_capacity(t, keywords.len()));
    if let Some(extra) = extra {
        for (&keyword, &value) in keywords.iter().zip(named) {
            if position_of(names, first_keyword, keyword).is_none() && extra.try_set(t, keyword, value).is_none() {
                extra.set(t, keyword, value)?;
            }
        }
    }

    let registers = t.stack.free_registers();
    t.room_for_frame(registers, code.register_count())?;
    // SAFETY: there is room, above every frame, and the arguments are no more than the parameters.
    let locals = unsafe {
        start_locals(registers, code, receiver, positional);
        registers.slots(code.local_count())
    };
    let (parameters, others) = locals.split_at_mut(names.len());
    rest.inspect(|&rest| others[0] = Some(rest.into()));
    extra.inspect(|&extra| others[usize::from(rest.is_some())] = Some(extra.into()));
    let callee = || function.qualified_name.get();
    for (&keyword, &value) in keywords.iter().zip(named) {
        match position_of(names, first_keyword, keyword) {
            Some(at) if parameters[at].replace(value).is_some() => return Err(repeated(callee(), keyword)),
            None if extra.is_none() => {
                return Err(unexpected_keyword(callee(), names, first_keyword, keywords, keyword));
            }
            _ => {}
        }
    }
    let defaults = function.defaults.get().map_or(&[][..], |defaults| defaults.items());
    if given > positional_count && rest.is_none() {
        let by_keyword = parameters[positional_count..].iter().flatten().count();
        return Err(too_many(callee(), positional_count, defaults.len(), given, by_keyword));
    }
    let default_at = |at: usize| match at.checked_sub(positional_count) {
        Some(_) => function.keyword_defaults.get()?.get_name(Name::of(names[at].cast()?)?),
        None if is_function => defaults.get((at + defaults.len()).wrapping_sub(positional_count)).copied(),
        None => Some(function.globals.into()),
    };
    let mut is_complete = true;
    for (at, parameter) in parameters.iter_mut().enumerate().skip(given.min(positional_count)) {
        if parameter.is_none() {
            *parameter = default_at(at);
            is_complete &= parameter.is_some();
        }
    }
    if is_complete { Ok(()) } else { Err(missing(callee(), positional_count, parameters, names)) }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn strings(names: &[Value]) -> impl Iterator<Item = Gc<Str>> + Clone {
    names.iter().filter_map(|name| name.cast())
}

#[cold]
fn repeated(callee: Gc<Str>, keyword: Value) -> Error {
    let keyword = keyword.cast::<Str>().map(|keyword| keyword.to_string()).unwrap_or_default();
    error!(TypeError, "{callee}() got multiple values for argument '{keyword}'")
}

#[cold]
fn missing(callee: Gc<Str>, positional_count: usize, parameters: &[Option<Value>], names: &[Value]) -> Error {
    let (kind, end) = match parameters[..positional_count].contains(&None) {
        true => ("positional", positional_count),
        false => ("keyword-only", names.len()),
    };
    let unfilled = strings(&names[..end]).zip(parameters).filter(|(_, parameter)| parameter.is_none());
    let missing: Vec<_> = unfilled.map(|(name, _)| format!("'{name}'")).collect();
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
    keywords: &[Value],
    keyword: Value,
) -> Error {
    let keyword = keyword.cast::<Str>().expect("keywords are strings");
    let is_given = |name: &Gc<Str>| strings(keywords).any(|given| given.text() == name.text());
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
