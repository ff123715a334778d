//! Calls and returns. A call to Python code pushes a frame and stays in the loop.

use super::binding::{fill_defaults, push_call};
use super::constructor::{self, construct_natively};
use super::prelude::*;
use crate::bytecode::{FunctionParts, Out, Window};

/// The offset in a call window of the receiver slot. The arguments follow it.
const RECEIVER: usize = 1;

#[inline(always)]
pub fn call_fast(c: &mut Cursor, op: &op::Call) -> Option<Flow> {
    // What an earlier statement left there must not outlive it.
    c.window_set(op.window, RECEIVER, None);
    call_in_place(c, op.dst, op.window, op.count.into(), false)
}

#[inline(always)]
pub fn call_method_fast(c: &mut Cursor, op: &op::CallMethod) -> Option<Flow> {
    call_in_place(c, op.dst, op.window, op.count.into(), c.window_peek(op.window, RECEIVER).is_some())
}

#[inline(always)]
fn call_in_place(c: &mut Cursor, dst: Out, window: Window, count: usize, has_receiver: bool) -> Option<Flow> {
    let callable = c.window_get(window, 0);
    let (first, count) = (RECEIVER + usize::from(!has_receiver), count + usize::from(has_receiver));
    if let Some(function) = callable.exact::<Function>() {
        return enter(c, function, c.within(window, first), count, 0);
    }
    c.save();
    if let Some(builtin) = callable.exact::<Builtin>() {
        return Some(c.finish_call(dst, call_builtin(c.t, builtin, c.window(window, first, count))));
    } else if has_receiver {
        return None;
    }
    // The receiver slot is free, for the object that the callee gets first.
    let (function, receiver, flags) = match callable.cast::<Type>() {
        Some(class) => match constructor::cached(class)? {
            constructor::Plan::Python { init, words } => {
                (init, constructor::allocate(c.t, class, words), frame_flags::CONSTRUCTOR)
            }
            constructor::Plan::Native { new, init } => {
                c.window_set(window, RECEIVER, Some(callable));
                return Some(
                    c.finish_call(dst, construct_natively(c.t, new, init, c.window(window, RECEIVER, count + 1))),
                );
            }
            constructor::Plan::Bare { words } if count == 0 => {
                return c.put(dst, constructor::allocate(c.t, class, words));
            }
            constructor::Plan::TypeOf if count == 1 => {
                return c.put(dst, c.window_get(window, first).class(c.t).into());
            }
            _ => return None,
        },
        None => callable.exact::<Method>().and_then(|method| Some((method.function.exact()?, method.receiver, 0)))?,
    };
    let registers = c.within(window, RECEIVER);
    c.window_set(window, RECEIVER, Some(receiver));
    let Some(flow) = enter(c, function, registers, count + 1, flags) else {
        std::hint::cold_path();
        if let Err(error) = enter_slowly(c.t, function, c.window(window, RECEIVER, count + 1), flags) {
            return Some(Flow::Raised(error));
        }
        // SAFETY: just pushed.
        *c = unsafe { Cursor::at_top(c.t) };
        return Some(Flow::Entered);
    };
    c.frame().subject.set(Some(receiver));
    Some(flow)
}

#[inline(always)]
fn enter(c: &mut Cursor, function: Gc<Function>, registers: Registers, count: usize, flags: u32) -> Option<Flow> {
    if let Some(flow) = c.enter(function, registers, count, flags) {
        return Some(flow);
    }
    std::hint::cold_path();
    let count = fill_defaults(c.t, function, registers, count)?;
    c.enter(function, registers, count, flags)
}

#[inline(never)]
fn call_builtin(t: &Thread, builtin: Gc<Builtin>, arguments: &[Value]) -> Result<Value> {
    ops::call_builtin(t, builtin, Arguments::new(arguments))
}

/// The first of `arguments` is the frame's subject.
#[inline(never)]
fn enter_slowly(t: &Thread, function: Gc<Function>, arguments: &[Value], flags: u32) -> Result<()> {
    push_call(t, function, None, Arguments::new(arguments), flags)
        .map(|frame| frame.subject.set(arguments.first().copied()))
}

pub fn call(c: Cursor, op: &op::Call) -> Result<Step> {
    call_window(c, op.dst, op.window, op.count, &[])
}

pub fn call_method(c: Cursor, op: &op::CallMethod) -> Result<Step> {
    call_window(c, op.dst, op.window, op.count, &[])
}

pub fn call_keywords(c: Cursor, op: &op::CallKeywords) -> Result<Step> {
    if !op.method {
        c.window_set(op.window, RECEIVER, None);
    }
    call_window(c, op.dst, op.window, op.count, c.constant(op.names).cast::<Tuple>().map_or(&[], |names| names.items()))
}

fn call_window(c: Cursor, dst: Out, window: Window, count: u16, names: &[Value]) -> Result<Step> {
    let receivers = usize::from(c.window_peek(window, RECEIVER).is_some());
    let values = c.window(window, RECEIVER + 1 - receivers, usize::from(count) + receivers);
    invoke(c, dst, c.window_get(window, 0), Arguments { values, names })
}

pub fn call_unpacked(c: Cursor, op: &op::CallUnpacked) -> Result<Step> {
    let (t, callable, iterable) = (c.t, c.get(op.callable), c.get(op.args));
    if iterable.kind() != Kind::Tuple && !ops::is_iterable(t, iterable) {
        raise!(
            TypeError,
            "{} argument after * must be an iterable, not {}",
            describe(t, callable),
            iterable.type_name()
        );
    }
    let positional = ops::to_tuple(t, iterable)?;
    ops::with_keywords(t, positional.items(), c.get(op.keywords).cast(), |arguments| {
        invoke(c, op.dst, callable, arguments)
    })
}

/// A callable as error messages name it: `module.function()`.
#[cold]
pub fn describe(t: &Thread, callable: Value) -> String {
    let attribute = |name| ops::get_optional_attr(t, callable, name).ok().flatten().and_then(Value::cast::<Str>);
    match (attribute(name!(t, "__module__")), attribute(name!(t, "__qualname__"))) {
        (Some(module), Some(name)) if module.text() != "builtins" => format!("{module}.{name}()"),
        (_, Some(name)) => format!("{name}()"),
        _ => ops::str(t, callable).map(|text| text.to_string()).unwrap_or_default(),
    }
}

/// Calls anything, in the loop if it comes down to a Python function.
fn invoke(c: Cursor, dst: Out, callable: Value, arguments: Arguments) -> Result<Step> {
    let t = c.t;
    let (function, receiver, flags) = if let Some(method) = callable.exact::<Method>() {
        (method.function.exact(), Some(method.receiver), 0)
    } else if let Some(class) = callable.cast::<Type>() {
        match constructor::plan(t, class) {
            constructor::Plan::Python { init, words } => {
                (Some(init), Some(constructor::allocate(t, class, words)), frame_flags::CONSTRUCTOR)
            }
            _ => (None, None, 0),
        }
    } else if callable.exact_kind() == Kind::Instance {
        (callable.class(t).lookup(t, name!(t, "__call__")).and_then(Value::exact), Some(callable), 0)
    } else {
        (callable.exact(), None, 0)
    };
    let Some(function) = function else { return c.settle(c.finish_call(dst, ops::call_with(t, callable, arguments))) };
    push_call(t, function, receiver, arguments, flags)?.subject.set(receiver);
    Ok(Step::Moved)
}

pub fn make_function(c: Cursor, op: &op::MakeFunction) -> Result<Step> {
    let mut given = c.window(op.first, 0, op.parts.0.count_ones() as usize).iter().copied();
    let mut part = |flag: u8| (op.parts.0 & flag != 0).then(|| given.next()).flatten();
    let (defaults, keyword_defaults) = (part(FunctionParts::DEFAULTS), part(FunctionParts::KEYWORD_DEFAULTS));
    let (annotate, closure) = (part(FunctionParts::ANNOTATE), part(FunctionParts::CLOSURE));
    let (code, maker) = (c.constant(op.code).cast().expect("the constant is code"), c.frame().function);
    let function = Function::new(c.t, code, maker.globals, maker.builtins, closure.and_then(Value::cast))?;
    function.defaults.set(defaults.and_then(Value::cast));
    function.keyword_defaults.set(keyword_defaults.and_then(Value::cast));
    function.annotate.set(annotate);
    c.give(op.dst, function)
}

#[inline(always)]
pub fn return_fast(c: &mut Cursor, op: &op::Return) -> Option<Flow> {
    return_plainly(c, c.get(op.src))
}

#[inline(always)]
pub fn return_const_fast(c: &mut Cursor, op: &op::ReturnConst) -> Option<Flow> {
    return_plainly(c, c.constant(op.value))
}

#[inline(always)]
fn return_plainly(c: &mut Cursor, mut value: Value) -> Option<Flow> {
    let frame = c.frame();
    match frame.flags.get() {
        flags if flags & !frame_flags::GETTER == 0 => {}
        frame_flags::CONSTRUCTOR if value.is_none() => value = frame.subject.get()?,
        frame_flags::ENTRY => {
            // SAFETY: there is a frame, with no object.
            unsafe { c.t.stack.pop() };
            return Some(Flow::Done(Resumed::Returned(value)));
        }
        frame_flags::DISCARD => {
            // SAFETY: the flags say so.
            unsafe { c.leave() };
            return Some(Flow::Next);
        }
        _ => return None,
    }
    // SAFETY: the flags say so.
    unsafe { c.leave() };
    c.put(c.destination(), value)
}

pub fn return_value(c: Cursor, op: &op::Return) -> Result<Step> {
    finish_frame(c, c.get(op.src))
}

pub fn return_const(c: Cursor, op: &op::ReturnConst) -> Result<Step> {
    finish_frame(c, c.constant(op.value))
}

/// Ends the frame and gives `value` to whoever called it.
pub fn finish_frame(c: Cursor, mut value: Value) -> Result<Step> {
    let (flags, subject) = (c.frame().flags.get(), c.frame().subject.get());
    pop_frame(c.t);
    if flags & frame_flags::ENTRY != 0 {
        return Ok(Step::Done(Resumed::Returned(value)));
    } else if flags & frame_flags::CONSTRUCTOR != 0 {
        ops::check_init_result(value)?;
        value = subject.unwrap_or(value);
    }
    // SAFETY: a frame that is no entry has a caller, whose `pc` is saved.
    let mut caller = unsafe { Cursor::at_top(c.t) };
    let ends_loop = flags & frame_flags::GENERATOR != 0 && caller.op().opcode() == crate::bytecode::Opcode::ForIter;
    if flags & frame_flags::DISCARD == 0 && !ends_loop {
        caller.set(caller.destination(), value);
    }
    caller.advance();
    caller.settle(Flow::Moved)
}

/// Pops the top frame for good, with its frame object and its generator.
pub fn pop_frame(t: &Thread) {
    let frame = t.stack.frames().last().expect("there is a frame to end");
    if let Some(object) = frame.existing_object() {
        object.take_over(t, frame);
    }
    if let Some(generator) = frame.generator() {
        generator.finish(t);
    }
    // SAFETY: there is a frame, and its object has let go of it.
    unsafe { t.stack.pop() };
}
