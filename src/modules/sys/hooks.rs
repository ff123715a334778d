//! The hooks of `sys`, other than those for exceptions.

use super::{namespace, require, submodule, write};
use crate::modules::host::{Capability, Host};
use crate::ops::native::prelude::*;

fn audit_hooks(t: &Thread) -> Gc<List> {
    static HOOKS: PerRuntime<Gc<List>> = PerRuntime::new();
    HOOKS.get_or_init(t, || List::new(t))
}

functions! { pub FUNCTIONS:
    /// Print the repr of an object other than None, and keep the object in builtins._
    fn displayhook(t, object: Value, /) -> Result<()> { object.not_none().map_or(Ok(()), |object| display(t, object)) }

    /// Call the function that PYTHONBREAKPOINT names, or pdb.set_trace.
    fn breakpointhook(t, ..arguments) -> Result<Value> {
        debugger(t)?.map_or(Ok(Value::NONE), |debugger| ops::call_with(t, debugger, arguments))
    }

    /// Have sys.audit() call the hook. The runtime raises no events of its own.
    fn addaudithook(t, hook: Value) -> () { audit_hooks(t).push(t, hook) }

    /// Pass an event to the hooks from addaudithook().
    fn audit(t, event: Gc<Str>, /, *args) -> Result<()> {
        let notify = |hook| ops::call(t, hook, &[event.into(), Tuple::new(t, args).into()]).map(drop);
        audit_hooks(t).iter().try_for_each(notify)
    }

    /// None, since tracing is not supported.
    fn gettrace(t) -> () {}
    /// None, since profiling is not supported.
    fn getprofile(t) -> () {}
    /// Accepts only None, since tracing is not supported.
    fn settrace(t, function: Value, /) -> Result<()> { refuse_tracing(function) }
    /// Accepts only None, since profiling is not supported.
    fn setprofile(t, function: Value, /) -> Result<()> { refuse_tracing(function) }
    /// As settrace().
    fn _settraceallthreads(t, function: Value, /) -> Result<()> { refuse_tracing(function) }
    /// As setprofile().
    fn _setprofileallthreads(t, function: Value, /) -> Result<()> { refuse_tracing(function) }
    const fn monitoring(t) -> Result<Value> { submodule(t, &MONITORING) }
    /// func(*args)
    fn call_tracing(t, func: Value, args: Gc<Tuple>, /) -> Result<Value> { ops::call(t, func, args.items()) }
}

/// Enough for `bdb`, and so `doctest`, to be imported.
static MONITORING: ModuleDef = ModuleDef {
    name: "sys.monitoring",
    doc: "The names of the monitoring events. No tool can receive them.",
    members: &[MONITORING_MEMBERS],
    ..ModuleDef::EMPTY
};

const EVENTS: &str = "PY_START PY_RESUME PY_RETURN PY_YIELD CALL LINE INSTRUCTION JUMP BRANCH_LEFT BRANCH_RIGHT \
    STOP_ITERATION RAISE EXCEPTION_HANDLED PY_UNWIND PY_THROW RERAISE C_RETURN C_RAISE BRANCH";

functions! { MONITORING_MEMBERS:
    const fn DEBUGGER_ID(t) -> i64 { 0 }
    const fn COVERAGE_ID(t) -> i64 { 1 }
    const fn PROFILER_ID(t) -> i64 { 2 }
    const fn OPTIMIZER_ID(t) -> i64 { 5 }

    const fn events(t) -> Result<Value> {
        let bits = EVENTS.split(' ').zip(0..).map(|(name, bit)| (name, Value::small(1 << bit)));
        namespace(t, bits.chain([("NO_EVENTS", Value::small(0))]))
    }

    /// None, since no tool can register.
    fn get_tool(t, tool_id: i32, /) -> () {}
    /// Raise NotImplementedError.
    fn use_tool_id(t, tool_id: i32, name: Gc<Str>, /) -> Result<()> { refuse_tracing(name.into()) }
}

fn refuse_tracing(function: Value) -> Result<()> {
    if !function.is_none() {
        raise!(NotImplementedError, "ophion does not support trace or profile functions");
    }
    Ok(())
}

fn display(t: &Thread, object: Value) -> Result<()> {
    t.builtins().set_name(t, name!(t, "_"), Value::NONE)?;
    let stdout = require(t, name!(t, "stdout"))?;
    match write(t, stdout, ops::repr(t, object)?) {
        Err(error) if error.is(&exceptions::UnicodeEncodeError) => write(t, stdout, ops::ascii(t, object)?)?,
        written => written?,
    }
    write(t, stdout, name!(t, "\n").string())?;
    t.builtins().set_name(t, name!(t, "_"), object)
}

fn debugger(t: &Thread) -> Result<Option<Value>> {
    let reads_environment = Capability::Environment.is_granted(t) && !Host::of(t).settings.ignore_environment;
    let variable = || ops::call(t, ops::import_from(t, "os", "getenv")?, &[name!(t, "PYTHONBREAKPOINT").into()]);
    let chosen = if reads_environment { Option::<&str>::require(t, variable()?)? } else { None };
    let (module, function) = match chosen {
        Some("0") => return Ok(None),
        None | Some("") => ("pdb", "set_trace"),
        Some(path) => path.rsplit_once('.').unwrap_or(("builtins", path)),
    };
    match (!module.is_empty()).then(|| ops::import_from(t, module, function)).transpose() {
        Ok(Some(debugger)) => Ok(Some(debugger)),
        Err(error) if !error.is(&exceptions::ImportError) && !error.is(&exceptions::AttributeError) => Err(error),
        _ => {
            let message = format!("Ignoring unimportable $PYTHONBREAKPOINT: \"{}\"", chosen.unwrap_or_default());
            ops::warn(t, &exceptions::RuntimeWarning, &message).map(|()| None)
        }
    }
}
