//! Functions written in Python.

use crate::builtins::class::{check_annotate, evaluate_annotations};
use crate::bytecode::flags;
use crate::object::exceptions::DeprecationWarning;
use crate::ops::native::prelude::*;

methods! { pub FUNCTION:
    fn __new__(
        t,
        class: Gc<Type>,
        code: Gc<Code>,
        globals: Gc<Dict>,
        name: Value = Value::NONE,
        argdefs: Value = Value::NONE,
        closure: Value = Value::NONE,
        kwdefaults: Value = Value::NONE
    ) -> Result<Gc<Function>> {
        let name = optional(Some(name), "arg 3 (name) must be None or string")?;
        let defaults = optional(Some(argdefs), "arg 4 (defaults) must be None or tuple")?;
        let closure = optional(Some(closure), "arg 5 (closure) must be None or tuple")?;
        let keyword_defaults = optional(Some(kwdefaults), "arg 6 (kwdefaults) must be None or dict")?;
        if closure.is_none() && !code.unit.free_names.is_empty() {
            raise!(TypeError, "arg 5 (closure) must be tuple");
        }
        let function = Function::new(t, code, globals, builtins_under(t, globals)?, closure)?;
        function.name.set(name.unwrap_or(code.name));
        function.defaults.set(defaults);
        function.keyword_defaults.set(keyword_defaults);
        Ok(function)
    }

    fn __call__(t, this: Value, /, ..arguments) -> Result<Value> { ops::call_with(t, this, arguments) }

    fn __repr__(t, this: Gc<Function>) -> String {
        format!("<function {} at {:#x}>", this.qualified_name.get(), this.bits())
    }

    field fn __globals__(t, this: Gc<Function>) -> Gc<Dict> { this.globals }
    field fn __builtins__(t, this: Gc<Function>) -> Gc<Dict> { this.builtins }
    field fn __closure__(t, this: Gc<Function>) -> Option<Gc<Tuple>> { this.closure() }

    get fn __code__(t, this: Gc<Function>) -> Gc<Code> { this.code() }
    set fn __code__(t, this: Gc<Function>, code: Option<Value> = None) -> Result<()> {
        set_code(t, this, required(code, "__code__ must be set to a code object")?)
    }

    get fn __name__(t, this: Gc<Function>) -> Gc<Str> { this.name.get() }
    set fn __name__(t, this: Gc<Function>, name: Option<Value> = None) -> Result<()> {
        required(name, "__name__ must be set to a string object").map(|name| this.name.set(name))
    }

    get fn __qualname__(t, this: Gc<Function>) -> Gc<Str> { this.qualified_name.get() }
    set fn __qualname__(t, this: Gc<Function>, name: Option<Value> = None) -> Result<()> {
        required(name, "__qualname__ must be set to a string object").map(|name| this.qualified_name.set(name))
    }

    get fn __doc__(t, this: Gc<Function>) -> Value { this.doc.get() }
    set fn __doc__(t, this: Gc<Function>, doc: Value = Value::NONE) -> () { this.doc.set(doc) }

    get fn __module__(t, this: Gc<Function>) -> Value { this.module.get() }
    set fn __module__(t, this: Gc<Function>, module: Value = Value::NONE) -> () { this.module.set(module) }

    get fn __defaults__(t, this: Gc<Function>) -> Option<Gc<Tuple>> { this.defaults.get() }
    set fn __defaults__(t, this: Gc<Function>, defaults: Option<Value> = None) -> Result<()> {
        optional(defaults, "__defaults__ must be set to a tuple object").map(|defaults| this.defaults.set(defaults))
    }

    get fn __kwdefaults__(t, this: Gc<Function>) -> Option<Gc<Dict>> { this.keyword_defaults.get() }
    set fn __kwdefaults__(t, this: Gc<Function>, defaults: Option<Value> = None) -> Result<()> {
        optional(defaults, "__kwdefaults__ must be set to a dict object").map(|dict| this.keyword_defaults.set(dict))
    }

    get fn __type_params__(t, this: Gc<Function>) -> Gc<Tuple> {
        this.type_parameters.get().unwrap_or_else(|| Tuple::empty(t))
    }
    set fn __type_params__(t, this: Gc<Function>, parameters: Option<Value> = None) -> Result<()> {
        this.type_parameters.set(Some(required(parameters, "__type_params__ must be set to a tuple")?));
        Ok(())
    }

    get fn __annotate__(t, this: Gc<Function>) -> Option<Value> { this.annotate.get() }
    set fn __annotate__(t, this: Gc<Function>, annotate: Option<Value> = None) -> Result<()> {
        if annotate.is_none() {
            raise!(TypeError, "__annotate__ cannot be deleted");
        }
        let annotate = check_annotate(t, annotate)?.not_none();
        this.annotate.set(annotate);
        annotate.inspect(|_| this.annotations.set(None));
        Ok(())
    }

    get fn __annotations__(t, this: Gc<Function>) -> Result<Value> {
        let annotations = this.annotations.get().map_or_else(|| evaluate_annotations(t, this.annotate.get()), Ok)?;
        Ok(this.annotations.get_or_init(|| annotations))
    }
    set fn __annotations__(t, this: Gc<Function>, annotations: Option<Value> = None) -> Result<()> {
        let annotations = optional::<Dict>(annotations, "__annotations__ must be set to a dict object")?;
        this.annotate.set(None);
        this.annotations.set(annotations.map(Gc::value));
        Ok(())
    }
}

fn required<T: Object>(value: Option<Value>, complaint: &str) -> Result<Gc<T>> {
    value.and_then(Value::cast).ok_or_else(|| error!(TypeError, "{complaint}"))
}

fn optional<T: Object>(value: Option<Value>, complaint: &str) -> Result<Option<Gc<T>>> {
    value.and_then(Value::not_none).map(|value| required(Some(value), complaint)).transpose()
}

/// Globals that name no builtins get those of the running code.
fn builtins_under(t: &Thread, globals: Gc<Dict>) -> Result<Gc<Dict>> {
    match t.stack.frames().last() {
        Some(frame) if globals.get_name(name!(t, "__builtins__")).is_none() => Ok(frame.function.builtins),
        _ => t.builtins_for(globals),
    }
}

fn set_code(t: &Thread, function: Gc<Function>, code: Gc<Code>) -> Result<()> {
    let flavour = |code: Gc<Code>| code.unit.flags & (flags::GENERATOR | flags::COROUTINE | flags::ASYNC_GENERATOR);
    if flavour(code) != flavour(function.code()) && code.unit.free_names.len() == function.cells().len() {
        let message =
            "Assigning a code object of non-matching type is deprecated (e.g., from a generator to a plain function)";
        ops::warn(t, &DeprecationWarning, message)?;
    }
    function.set_code(code)
}
