//! `_asyncio`: futures, tasks, and what each thread is running. What is cold stays in the `asyncio` package.

mod callbacks;
mod event_loop;
mod future;
mod registry;
mod running;
mod step;
mod task;

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_asyncio",
    doc: "Accelerator module for asyncio",
    members: &[future::FUNCTIONS, registry::FUNCTIONS, running::FUNCTIONS],
    classes: &[&future::FUTURE, &task::TASK],
    init: None,
};

fn cancelled_error_class(t: &Thread) -> Result<Gc<Type>> {
    static CLASS: PerRuntime<Gc<Type>> = PerRuntime::new();
    CLASS.get_or_try_init(t, || Gc::require(t, ops::import_from(t, "asyncio.exceptions", "CancelledError")?))
}

fn call_library(t: &Thread, module: &str, function: &str, arguments: &[Value]) -> Result<Value> {
    ops::call(t, ops::import_from(t, module, function)?, arguments)
}

#[cold]
fn invalid_state(t: &Thread, message: &str) -> Error {
    let made = call_library(t, "asyncio.exceptions", "InvalidStateError", &[Str::new(t, message).into()]);
    made.and_then(|made| Gc::require(t, made)).map_or_else(|error| error, |made| Error::raise(t, made))
}

/// What a setter was given, for an attribute that cannot be deleted.
fn assigned(value: Option<Value>) -> Result<Value> {
    value.ok_or_else(|| error!(AttributeError, "cannot delete attribute"))
}

/// `object.name(*arguments)`, where the last argument is passed as `context=`.
fn call_with_context(t: &Thread, object: Value, name: Name, values: &[Value]) -> Result<()> {
    let arguments = Arguments { values, names: &[name!(t, "context").into()] };
    match ops::get_method(t, object, name)? {
        (method, Some(receiver)) => ops::call_on(t, method, receiver, arguments).map(drop),
        (callable, None) => ops::call_with(t, callable, arguments).map(drop),
    }
}
