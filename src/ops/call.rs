//! Calling, from Rust. The interpreter keeps Python-to-Python calls to itself.

use super::bind;
use crate::object::*;

const CALLING: &str = " while calling a Python object";
/// A call with more arguments than this polls.
const FEW_ARGUMENTS: usize = 64;

#[inline]
pub fn call(t: &Thread, callable: Value, arguments: &[Value]) -> Result<Value> {
    call_with(t, callable, Arguments::new(arguments))
}

#[inline(always)]
pub fn call_with(t: &Thread, callable: Value, arguments: Arguments) -> Result<Value> {
    match callable.exact::<Function>() {
        Some(function) => (t.hooks.call_function)(t, function, None, arguments.values, arguments.names),
        None => call_other(t, callable, arguments.values, arguments.names),
    }
}

fn call_other(t: &Thread, callable: Value, values: &[Value], names: &[Value]) -> Result<Value> {
    let arguments = Arguments { values, names };
    t.check_stack(CALLING)?;
    if values.len() > FEW_ARGUMENTS {
        // A cycle that adds an argument at each turn copies gigabytes before it reaches the end of the stack.
        std::hint::cold_path();
        t.poll()?;
    }
    if let Some(builtin) = callable.exact::<Builtin>() {
        call_builtin(t, builtin, arguments)
    } else if let Some(method) = callable.exact::<Method>() {
        call_on(t, method.function, method.receiver, arguments)
    } else if let Some(class) = callable.exact::<Type>() {
        construct(t, class, arguments)
    } else if let Some(method) = callable.class(t).lookup(t, name!(t, "__call__")) {
        // Not a tail call, or an object that is its own `__call__` would never reach the end of the stack.
        std::hint::black_box(call_bound(t, method, callable, arguments))
    } else {
        raise!(TypeError, "'{}' object is not callable", callable.type_name())
    }
}

/// `callable(first, *arguments)`
#[inline(always)]
pub fn call_on(t: &Thread, callable: Value, first: Value, arguments: Arguments) -> Result<Value> {
    match callable.exact::<Function>() {
        Some(function) => (t.hooks.call_function)(t, function, Some(first), arguments.values, arguments.names),
        None => call_other_on(t, callable, first, arguments.values, arguments.names),
    }
}

fn call_other_on(t: &Thread, callable: Value, first: Value, values: &[Value], names: &[Value]) -> Result<Value> {
    Arguments { values, names }.prepend(t, first, |arguments| match callable.exact::<Builtin>() {
        Some(builtin) => t.check_stack(CALLING).and_then(|()| call_builtin(t, builtin, arguments)),
        None => call_other(t, callable, arguments.values, arguments.names),
    })
}

/// `callable(*positional, **keywords)`
pub fn call_with_dict(t: &Thread, callable: Value, positional: &[Value], keywords: Option<Gc<Dict>>) -> Result<Value> {
    with_keywords(t, positional, keywords, |arguments| call_with(t, callable, arguments))
}

/// Runs `body` on the arguments `*positional, **keywords`.
pub fn with_keywords<R>(
    t: &Thread,
    positional: &[Value],
    keywords: Option<Gc<Dict>>,
    body: impl FnOnce(Arguments) -> Result<R>,
) -> Result<R> {
    let Some(keywords) = keywords.filter(|keywords| !keywords.is_empty()) else {
        return body(Arguments::new(positional));
    };
    let mut values = Values::with_capacity(t, positional.len() + keywords.len());
    values.extend_from_slice(positional);
    let names = keywords.to_values(t, |name, value| (values.push(value), name).1);
    if names.iter().any(|name| name.kind() != Kind::Str) {
        raise!(TypeError, "keywords must be strings");
    }
    body(Arguments { values: &values, names: &names })
}

/// The caller has checked the stack. A refusal of memory comes back as an error, as it does from a Python function, so
/// whoever calls can report it or clean up.
#[inline(always)]
fn call_builtin(t: &Thread, builtin: Gc<Builtin>, arguments: Arguments) -> Result<Value> {
    let member = builtin.member;
    if let Some(receiver) = builtin.receiver {
        return Error::catch_refusal(|| call_bound_builtin(t, member, receiver, arguments.values, arguments.names));
    }
    if !builtin.accepts(t, arguments.positional()) {
        check_receiver(t, builtin, arguments.positional().first().copied())?;
    }
    Error::catch_refusal(|| member.invoke(t, arguments))
}

#[inline(never)]
fn call_bound_builtin(
    t: &Thread,
    member: &Member,
    receiver: Value,
    values: &[Value],
    names: &[Value],
) -> Result<Value> {
    Arguments { values, names }.prepend(t, receiver, |arguments| member.invoke(t, arguments))
}

/// Checks what an unbound native method is called on, or bound to.
pub fn check_receiver(t: &Thread, builtin: Gc<Builtin>, receiver: Option<Value>) -> Result<()> {
    let Some(owner) = builtin.owner.cast::<Type>() else { return Ok(()) };
    let kind = builtin.member.kind;
    let is_accepted = |receiver: Value| match kind {
        MemberKind::Method => receiver.is_a(t, owner),
        _ => receiver.cast::<Type>().is_some_and(|class| class.inherits(owner)),
    };
    if let Some(receiver) = receiver.filter(|&receiver| is_accepted(receiver)) {
        return if kind == MemberKind::New && receiver != owner.into() {
            check_maker(t, builtin, receiver)
        } else {
            Ok(())
        };
    }
    let (name, owner) = (builtin.member.python_name(), owner.display_name());
    let Some(receiver) = receiver else { raise!(TypeError, "unbound method {owner}.{name}() needs an argument") };
    let given = receiver.cast::<Type>().filter(|_| kind != MemberKind::Method).map(|class| class.display_name());
    Err(match (kind, given, receiver.type_name()) {
        (MemberKind::Method, _, given) => {
            error!(TypeError, "descriptor '{name}' for '{owner}' objects doesn't apply to a '{given}' object")
        }
        (MemberKind::New, Some(class), _) => {
            error!(TypeError, "{owner}.__new__({class}): {class} is not a subtype of {owner}")
        }
        (MemberKind::New, None, given) => error!(TypeError, "{owner}.__new__(X): X is not a type object ({given})"),
        (_, Some(class), _) => {
            error!(TypeError, "descriptor '{name}' requires a subtype of '{owner}' but received '{class}'")
        }
        (_, None, given) => {
            error!(TypeError, "descriptor '{name}' for type '{owner}' needs a type, not a '{given}' as arg 2")
        }
    })
}

/// One native `__new__` may not stand in for another, which has invariants of its own.
fn check_maker(t: &Thread, maker: Gc<Builtin>, class: Value) -> Result<()> {
    let Some(class) = class.cast::<Type>() else { return Ok(()) };
    let native = class.layout_chain().find(|base| !base.is_mutable()).unwrap_or(class);
    let uses_maker = |base: Gc<Type>| base.lookup(t, name!(t, "__new__")) == Some(maker.into());
    // A native class with no body need not be in the chain.
    let nearest = || class.mro().iter().copied().find(|base| !base.is_mutable());
    if maker.owner == native.into() || uses_maker(native) || nearest().is_some_and(uses_maker) {
        return Ok(());
    }
    let owner = maker.owner.cast::<Type>().map(|owner| owner.display_name()).unwrap_or_default();
    raise!(TypeError, "{owner}.__new__({}) is not safe, use {}.__new__()", class.display_name(), native.display_name())
}

/// `type.__call__`
pub fn construct(t: &Thread, class: Gc<Type>, arguments: Arguments) -> Result<Value> {
    if let (true, &[object], []) = (class == t.class_of::<Type>(), arguments.values, arguments.names) {
        return Ok(object.class(t).into());
    }
    let Some(new) = class.lookup(t, name!(t, "__new__")) else {
        raise!(TypeError, "cannot create '{}' instances", class.display_name());
    };
    let object = call_on(t, bind(t, new, None, class)?, class.into(), arguments)?;
    initialize(t, class, object, new, arguments).map(|()| object)
}

/// The second half of `construct`, for the `object` that `new` made.
pub fn initialize(t: &Thread, class: Gc<Type>, object: Value, new: Value, arguments: Arguments) -> Result<()> {
    if object.is_a(t, class)
        && let Some(init) = object.class(t).lookup(t, name!(t, "__init__"))
        && (!is_native_of(t, init, Kind::Instance) || is_native_of(t, new, Kind::Instance))
    {
        check_init_result(call_bound(t, init, object, arguments)?)?;
    }
    Ok(())
}

pub fn check_init_result(result: Value) -> Result<()> {
    if result.is_none() {
        Ok(())
    } else {
        raise!(TypeError, "__init__() should return None, not '{}'", result.type_name())
    }
}

/// Whether `method` is a native member of the core class of `kind`. For `object`, that is `Kind::Instance`.
#[inline]
pub fn is_native_of(t: &Thread, method: Value, kind: Kind) -> bool {
    method
        .exact::<Builtin>()
        .is_some_and(|builtin| builtin.owner == t.core_class(kind).into() && builtin.receiver.is_none())
}

/// Whether binding it to an instance only puts that instance first.
#[inline(always)]
pub fn is_unbound_method(attribute: Value) -> bool {
    attribute.exact::<Function>().is_some()
        || attribute.exact::<Builtin>().is_some_and(|builtin| builtin.is_unbound_method())
}

/// Calls an `attribute` that was found on the class of `object`, making no bound method if it can.
#[inline(always)]
pub fn call_bound(t: &Thread, attribute: Value, object: Value, arguments: Arguments) -> Result<Value> {
    if is_unbound_method(attribute) {
        call_on(t, attribute, object, arguments)
    } else {
        std::hint::cold_path();
        call_with(t, bind(t, attribute, Some(object), object.class(t))?, arguments)
    }
}

/// Calls a special method, which is looked up on the class alone. `None` if there is none.
#[inline(always)]
pub fn call_special(t: &Thread, object: Value, name: Name, arguments: &[Value]) -> Result<Option<Value>> {
    let Some(method) = object.class(t).lookup(t, name) else { return Ok(None) };
    match *arguments {
        [] => call_on_operands(t, method, [object]).map(Some),
        [operand] => call_on_operands(t, method, [object, operand]).map(Some),
        _ => call_bound(t, method, object, Arguments::new(arguments)).map(Some),
    }
}

/// As `call_bound`, with the object first among the operands. That is quicker if the method is native.
#[inline]
pub fn call_on_operands<const N: usize>(t: &Thread, attribute: Value, operands: [Value; N]) -> Result<Value> {
    match attribute.exact::<Builtin>().filter(|builtin| builtin.is_unbound_method()) {
        Some(builtin) => t.check_stack(CALLING).and_then(|()| call_builtin(t, builtin, Arguments::new(&operands))),
        None => call_bound(t, attribute, operands[0], Arguments::new(&operands[1..])),
    }
}

/// `object.name(*arguments)`
pub fn call_method(t: &Thread, object: Value, name: Name, arguments: &[Value]) -> Result<Value> {
    match super::get_method(t, object, name)? {
        (method, Some(receiver)) => call_on(t, method, receiver, Arguments::new(arguments)),
        (callable, None) => call(t, callable, arguments),
    }
}

pub fn is_callable(t: &Thread, value: Value) -> bool {
    matches!(value.kind(), Kind::Function | Kind::Builtin | Kind::Method | Kind::Type)
        || has_special(t, value, name!(t, "__call__"))
}

#[inline]
pub fn has_special(t: &Thread, value: Value, name: Name) -> bool {
    value.class(t).lookup(t, name).is_some()
}
