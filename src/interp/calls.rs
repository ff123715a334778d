//! Calls. One to Python code pushes a frame and stays in the loop.

use super::binding::{fill_defaults, push_call};
use super::constructor;
use super::displays::merge_keywords_into;
use super::prelude::*;
use crate::bytecode::{FunctionParts, Opcode, Out, Window};

/// The offset in a call window of the receiver slot. The arguments follow it.
const RECEIVER: usize = 1;

/// A call window, as a positional call finds it.
#[derive(Clone, Copy)]
pub struct Call {
    dst: Out,
    window: Window,
    /// With the receiver, if there is one.
    count: usize,
    has_receiver: bool,
}

pub trait Positional {
    const USUALLY_HAS_RECEIVER: bool;
    const FUNCTION_FORM: Opcode;
    const BUILTIN_FORM: Opcode;
    const CLASS_OR_BOUND_FORM: Opcode;
    const GENERAL_FORM: Opcode;
    fn read(&self, c: Cursor) -> Call;
}

impl Positional for op::Call {
    const USUALLY_HAS_RECEIVER: bool = false;
    const FUNCTION_FORM: Opcode = Opcode::CallFunction;
    const BUILTIN_FORM: Opcode = Opcode::CallBuiltin;
    const CLASS_OR_BOUND_FORM: Opcode = Opcode::CallClassOrBound;
    const GENERAL_FORM: Opcode = Opcode::CallGeneral;

    #[inline(always)]
    fn read(&self, c: Cursor) -> Call {
        // What an earlier statement left there must not outlive it.
        c.window_set(self.window, RECEIVER, None);
        Call::new(c, self.dst, self.window, self.count)
    }
}

impl Positional for op::CallMethod {
    const USUALLY_HAS_RECEIVER: bool = true;
    const FUNCTION_FORM: Opcode = Opcode::CallMethodFunction;
    const BUILTIN_FORM: Opcode = Opcode::CallMethodBuiltin;
    const CLASS_OR_BOUND_FORM: Opcode = Opcode::CallMethodClassOrBound;
    const GENERAL_FORM: Opcode = Opcode::CallMethodGeneral;

    #[inline(always)]
    fn read(&self, c: Cursor) -> Call {
        Call::new(c, self.dst, self.window, self.count)
    }
}

impl Call {
    #[inline(always)]
    fn new(c: Cursor, dst: Out, window: Window, count: u16) -> Call {
        let has_receiver = c.window_peek(window, RECEIVER).is_some();
        Call { dst, window, count: usize::from(count) + usize::from(has_receiver), has_receiver }
    }

    #[inline(always)]
    fn callable(self, c: Cursor) -> Value {
        c.window_get(self.window, 0)
    }

    #[inline(always)]
    fn first(self) -> usize {
        RECEIVER + usize::from(!self.has_receiver)
    }

    #[inline(always)]
    fn arguments<'t>(self, c: Cursor<'t>) -> &'t [Value] {
        c.window(self.window, self.first(), self.count)
    }

    /// Puts the object that the callee gets first in the receiver slot, which is free.
    #[inline(always)]
    fn with_receiver(self, c: Cursor, receiver: Value) -> Call {
        c.window_set(self.window, RECEIVER, Some(receiver));
        Call { count: self.count + 1, has_receiver: true, ..self }
    }
}

/// The usual call. The callee's registers are known before the receiver is, and there are no default values to add.
#[inline(always)]
pub fn to_function_plainly<P: Positional>(c: &mut Cursor, op: &P) -> Option<Flow> {
    let call = Some(op.read(*c)).filter(|call| call.has_receiver == P::USUALLY_HAS_RECEIVER)?;
    c.enter(call.callable(*c).exact()?, c.within(call.window, call.first()), call.count, 0)
}

/// Gives the instruction the form that suits its callee, and leaves the call to the next fast path.
#[inline(always)]
pub fn specialize<P: Positional>(c: &mut Cursor, op: &P) -> Option<Flow> {
    c.may_specialize(P::FUNCTION_FORM.generic()).then_some(())?;
    let callable = op.read(*c).callable(*c);
    c.rewrite(match callable.kind() {
        Kind::Function => {
            // Until its first call has linked it, a function does not say whether it could be called plainly.
            let code = Some(callable.exact::<Function>()?.code()).filter(|code| code.is_linked())?;
            if code.plain_argument_count().is_some() { P::FUNCTION_FORM } else { P::GENERAL_FORM }
        }
        Kind::Builtin => P::BUILTIN_FORM,
        Kind::Type | Kind::Method => P::CLASS_OR_BOUND_FORM,
        _ => P::GENERAL_FORM,
    });
    None
}

#[inline(always)]
pub fn to_function(c: &mut Cursor, op: &impl Positional) -> Option<Flow> {
    let call = op.read(*c);
    enter(c, call.callable(*c).exact()?, call, 0)
}

/// Enters a function whose parameters are the arguments in place, and perhaps some default values.
#[inline(always)]
fn enter(c: &mut Cursor, function: Gc<Function>, call: Call, flags: u32) -> Option<Flow> {
    let registers = c.within(call.window, call.first());
    if let Some(flow) = c.enter(function, registers, call.count, flags) {
        return Some(flow);
    }
    std::hint::cold_path();
    c.enter(function, registers, fill_defaults(c.t, function, registers, call.count)?, flags)
}

#[inline(always)]
pub fn to_builtin(c: &mut Cursor, op: &impl Positional) -> Option<Flow> {
    let mut call = op.read(*c);
    let builtin = call.callable(*c).exact::<Builtin>()?;
    match builtin.receiver {
        Some(receiver) => call = (!call.has_receiver).then(|| call.with_receiver(*c, receiver))?,
        None => builtin.accepts(c.t, call.arguments(*c)).then_some(())?,
    }
    c.save();
    Some(c.finish_call(call.dst, builtin.member.invoke(c.t, Arguments::new(call.arguments(*c)))))
}

#[inline(always)]
pub fn to_class_or_bound(c: &mut Cursor, op: &impl Positional) -> Option<Flow> {
    let call = op.read(*c);
    let callable = call.callable(*c);
    if call.has_receiver {
        return None;
    }
    c.save();
    let (function, receiver, flags) = match callable.cast::<Type>() {
        Some(class) => match constructor::cached(class)? {
            constructor::Plan::Python { init, words } => {
                (init, constructor::allocate(c.t, class, words), frame_flags::CONSTRUCTOR)
            }
            constructor::Plan::Custom { new, init } => {
                let arguments = call.with_receiver(*c, callable).arguments(*c);
                return Some(c.finish_call(call.dst, constructor::construct(c.t, class, new, init, arguments)));
            }
            constructor::Plan::Bare { words } if call.count == 0 => {
                return c.put(call.dst, constructor::allocate(c.t, class, words));
            }
            constructor::Plan::TypeOf if let &[object] = call.arguments(*c) => {
                return c.put(call.dst, object.class(c.t).into());
            }
            _ => return None,
        },
        None => callable.exact::<Method>().and_then(|method| Some((method.function.exact()?, method.receiver, 0)))?,
    };
    let call = call.with_receiver(*c, receiver);
    if enter(c, function, call, flags).is_none() {
        match enter_slowly(c.t, function, call.arguments(*c), flags) {
            Ok(frame) => *c = Cursor::in_frame(c.t, frame),
            Err(error) => return Some(Flow::Raised(error)),
        }
    }
    c.frame().subject.set(Some(receiver));
    Some(Flow::Entered)
}

#[inline(never)]
fn enter_slowly<'t>(t: &'t Thread, function: Gc<Function>, arguments: &[Value], flags: u32) -> Result<&'t Frame> {
    push_call(t, function, None, Arguments::new(arguments), flags)
}

pub fn call(c: Cursor, op: &impl Positional) -> Result<Step> {
    let call = op.read(c);
    invoke(c, call.dst, call.callable(c), Arguments::new(call.arguments(c)))
}

pub fn call_keywords(c: Cursor, op: &op::CallKeywords) -> Result<Step> {
    if !op.method {
        c.window_set(op.window, RECEIVER, None);
    }
    let call = Call::new(c, op.dst, op.window, op.count);
    let names = c.constant(op.names).exact::<Tuple>().map_or(&[][..], |names| names.items());
    invoke(c, op.dst, call.callable(c), Arguments { values: call.arguments(c), names })
}

pub fn call_unpacked(c: Cursor, op: &op::CallUnpacked) -> Result<Step> {
    let (t, callable, iterable, mapping) = (c.t, c.get(op.callable), c.get(op.args), c.get(op.keywords));
    let is_sequence = matches!(iterable.exact_kind(), Kind::Tuple | Kind::List);
    // Any other iterable might change the mapping.
    let keywords = match mapping.exact::<Dict>().filter(|_| is_sequence) {
        _ if !op.has_keywords => None,
        None => Some(merge_keywords_into(t, Dict::new(t), mapping, callable)?),
        dict => dict,
    };
    if !is_sequence && !ops::is_iterable(t, iterable) {
        let (callee, given) = (describe(t, callable), iterable.type_name());
        raise!(TypeError, "{callee} argument after * must be an iterable, not {given}");
    }
    let positional = ops::to_tuple(t, iterable)?;
    ops::with_keywords(t, positional.items(), keywords, |arguments| invoke(c, op.dst, callable, arguments))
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
#[inline(always)]
fn invoke(c: Cursor, dst: Out, callable: Value, arguments: Arguments) -> Result<Step> {
    let t = c.t;
    let (function, receiver, flags) = if let Some(function) = callable.exact() {
        (Some(function), None, 0)
    } else if let Some(method) = callable.exact::<Method>() {
        (method.function.exact(), Some(method.receiver), 0)
    } else if let Some(class) = callable.cast::<Type>() {
        match constructor::plan(t, class) {
            constructor::Plan::Python { init, words } => {
                (Some(init), Some(constructor::allocate(t, class, words)), frame_flags::CONSTRUCTOR)
            }
            constructor::Plan::Metaclass { call } => (Some(call), Some(callable), 0),
            _ => (None, None, 0),
        }
    } else if callable.exact_kind() == Kind::Instance {
        (callable.class(t).lookup(t, name!(t, "__call__")).and_then(Value::exact), Some(callable), 0)
    } else {
        (None, None, 0)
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
