//! `atexit`

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "atexit",
    doc: "Functions to call when the program ends.",
    members: &[FUNCTIONS],
    ..ModuleDef::EMPTY
};

traced! {
    /// A call to be made later.
    pub struct DeferredCall {
        function: Value,
        arguments: Gc<Tuple>,
        keywords: Option<Gc<Dict>>,
    }
}

class! {
    static DEFERRED_CALL = "deferred_call" for DeferredCall;
}

impl DeferredCall {
    pub fn new(t: &Thread, function: Value, arguments: Gc<Tuple>, keywords: Option<Gc<Dict>>) -> Gc<DeferredCall> {
        t.new(DeferredCall { function, arguments, keywords })
    }

    pub fn make(&self, t: &Thread) -> Result<Value> {
        ops::call_with_dict(t, self.function, self.arguments.items(), self.keywords)
    }

    /// Reports an error of the call, with the function after `heading`.
    pub fn report(&self, t: &Thread, error: Error, heading: &str) {
        let function = ops::repr(t, self.function).map_or_else(|_| self.function.type_name(), |text| format!("{text}"));
        ops::report_unraisable(t, error, &format!("{heading} {function}"), None);
    }
}

/// Its keys are the calls, oldest first.
fn registered(t: &Thread) -> Gc<Dict> {
    static REGISTERED: PerRuntime<Gc<Dict>> = PerRuntime::new();
    REGISTERED.get_or_init(t, || Dict::new(t))
}

/// Makes the registered calls, newest first, and forgets them.
pub fn run(t: &Thread) {
    for call in registered(t).to_values(t, |call, _| call).iter().rev().filter_map(|call| call.cast::<DeferredCall>()) {
        if let Err(error) = call.make(t) {
            call.report(t, error, "Exception ignored in atexit callback");
        }
    }
    registered(t).clear(t);
}

fn add(t: &Thread, arguments: Arguments) -> Result<Value> {
    let Some((function, arguments)) = arguments.split_first() else {
        raise!(TypeError, "register() takes at least 1 argument (0 given)");
    };
    if !ops::is_callable(t, function) {
        raise!(TypeError, "the first argument must be callable");
    }
    let keywords = Dict::new(t);
    arguments.keywords().try_for_each(|(name, value)| keywords.set(t, name.into(), value))?;
    let call = DeferredCall::new(t, function, Tuple::new(t, arguments.positional()), Some(keywords));
    registered(t).set(t, call.into(), Value::NONE).map(|()| function)
}

fn remove(t: &Thread, function: Value) -> Result<()> {
    for call in registered(t).to_values(t, |call, _| call).iter().filter_map(|call| call.cast::<DeferredCall>()) {
        if ops::equal(t, function, call.function)? {
            registered(t).remove(t, call.into())?;
        }
    }
    Ok(())
}

functions! { FUNCTIONS:
    /// Have a function called with the other arguments when the program ends, and return the function.
    fn register(t, ..arguments) -> Result<Value> { add(t, arguments) }

    /// Cancel every call of a function.
    fn unregister(t, func: Value, /) -> Result<()> { remove(t, func) }

    fn _run_exitfuncs(t) -> () { run(t) }
    fn _clear(t) -> () { registered(t).clear(t) }
    fn _ncallbacks(t) -> usize { registered(t).len() }
}
