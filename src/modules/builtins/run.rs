//! `exec` and `eval`, and the namespaces that they default to.

use super::compile::{Source, compile_source, inherited_options};
use crate::bytecode::flags;
use crate::compile::Mode;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// The dict of the current module's variables.
    fn globals(t) -> Result<Gc<Dict>> { current_globals(t) }
    /// The current scope's variables. In a function, this is a copy.
    fn locals(t) -> Result<Value> { current_locals(t) }

    /// The value of an expression, given as text or code, in the given namespaces or the current ones.
    fn eval(t, source: Value, /, globals: Value = Value::NONE, locals: Value = Value::NONE) -> Result<Value> {
        if !locals.is_none() && !is_mapping(t, locals) {
            raise!(TypeError, "locals must be a mapping");
        } else if !globals.is_none() && globals.kind() != Kind::Dict {
            let advice = if is_mapping(t, globals) { "real dict; try eval(expr, {}, mapping)" } else { "dict" };
            raise!(TypeError, "globals must be a {advice}");
        }
        run(t, Mode::Eval, source, globals.cast(), locals.not_none(), None)
    }

    /// Run statements, given as text or code, in the given namespaces or the current ones.
    fn exec(
        t, source: Value, /, globals: Value = Value::NONE, locals: Value = Value::NONE, *, closure: Value = Value::NONE
    ) -> Result<()> {
        if !globals.is_none() && globals.kind() != Kind::Dict {
            raise!(TypeError, "exec() globals must be a dict, not {}", globals.type_name());
        } else if !locals.is_none() && !is_mapping(t, locals) {
            raise!(TypeError, "locals must be a mapping or None, not {}", locals.type_name());
        }
        run(t, Mode::Exec, source, globals.cast(), locals.not_none(), closure_for(source, closure)?).map(drop)
    }
}

fn is_mapping(t: &Thread, value: Value) -> bool {
    ops::has_special(t, value, name!(t, "__getitem__"))
}

fn no_frame() -> Error {
    error!(SystemError, "no Python code is running, so there is no current namespace")
}

fn current_globals(t: &Thread) -> Result<Gc<Dict>> {
    t.stack.frames().last().map(|frame| frame.function.globals).ok_or_else(no_frame)
}

pub(super) fn current_locals(t: &Thread) -> Result<Value> {
    crate::builtins::frame::locals_of(t, FrameObject::current(t, 0).ok_or_else(no_frame)?)
}

fn closure_for(source: Value, closure: Value) -> Result<Option<Gc<Tuple>>> {
    let is_cell = |item: Value| item.kind() == Kind::Cell;
    match source.cast::<Code>().map(|code| code.unit.free_names.len()) {
        None | Some(0) if closure.is_none() => Ok(None),
        None => raise!(TypeError, "closure can only be used when source is a code object"),
        Some(0) => raise!(TypeError, "cannot use a closure with this code object"),
        Some(needed) => match closure.exact::<Tuple>() {
            Some(cells) if cells.len() == needed && cells.iter().all(is_cell) => Ok(Some(cells)),
            _ => raise!(TypeError, "code object requires a closure of exactly length {needed}"),
        },
    }
}

fn run(
    t: &Thread,
    mode: Mode,
    source: Value,
    globals: Option<Gc<Dict>>,
    locals: Option<Value>,
    closure: Option<Gc<Tuple>>,
) -> Result<Value> {
    let locals = locals.or(globals.map(Gc::value)).map_or_else(|| current_locals(t), Ok)?;
    let globals = globals.map_or_else(|| current_globals(t), Ok)?;
    let function = if mode == Mode::Eval { "eval" } else { "exec" };
    let code = match source.cast::<Code>() {
        Some(code) if closure.is_none() && !code.unit.free_names.is_empty() => {
            raise!(TypeError, "code object passed to {function}() may not contain free variables")
        }
        Some(code) => code,
        None => {
            let wrong_type = || error!(TypeError, "{function}() arg 1 must be a string, bytes or code object");
            let source = Source::of(t, source)?.ok_or_else(wrong_type)?;
            let source = if mode == Mode::Eval { source.without_indentation() } else { source };
            compile_source(t, source, name!(t, "<string>").string(), inherited_options(t, mode))?
        }
    };
    run_code(t, code, globals, locals, closure)
}

class! {
    /// Stands for a `__builtins__` that is a mapping but no dict.
    static FORWARDER = "builtins_forwarder", bases [classes::DICT], slots ["mapping"], members [FORWARDING];
}

methods! { FORWARDING:
    fn __missing__(t, this: Value, key: Value, /) -> Result<Value> {
        ops::get_item(t, ops::get_attr(t, this, name!(t, "mapping"))?, key)
    }
}

fn builtins_for(t: &Thread, globals: Gc<Dict>) -> Result<Gc<Dict>> {
    let given = globals.get_name(name!(t, "__builtins__"));
    let Some(mapping) = given.filter(|&given| given.kind() != Kind::Dict && is_mapping(t, given)) else {
        return t.builtins_for(globals);
    };
    let forwarder = t.new_as(FORWARDER.get(t), Dict::empty(t))?;
    ops::set_attr(t, forwarder.into(), name!(t, "mapping"), mapping).map(|()| forwarder)
}

/// Runs `code`, first giving `globals` the running code's builtins unless it has its own.
pub fn run_code(
    t: &Thread,
    code: Gc<Code>,
    globals: Gc<Dict>,
    locals: Value,
    closure: Option<Gc<Tuple>>,
) -> Result<Value> {
    if globals.get_name(name!(t, "__builtins__")).is_none() {
        let builtins = t.stack.frames().last().map_or_else(|| t.builtins(), |frame| frame.function.builtins);
        globals.set_name(t, name!(t, "__builtins__"), builtins.into())?;
    }
    let function = Function::new(t, code, globals, builtins_for(t, globals)?, closure)?;
    ops::call(t, function.into(), (!code.has(flags::OPTIMIZED)).then_some(locals).as_slice())
}
