//! Dispatch, and the handler of each instruction.

use crate::object::*;

pub fn call_function(_: &Thread, _: Gc<Function>, _: Option<Value>, _: Arguments) -> Result<Value> {
    raise!(SystemError, "this build cannot run bytecode")
}

pub fn resume(_: &Thread, _: Gc<Generator>, _: Result<Value>) -> Result<Resumed> {
    raise!(SystemError, "this build cannot run bytecode")
}

/// Runs the `__del__` methods and weak reference callbacks that collections have queued.
pub fn run_finalizers(_: &Thread) {}
