//! The scope that attaching lends.

use super::prelude::*;
use super::{Limits, Rooted, module};
use crate::compile::{Mode, Options};
use crate::modules::builtins::{Source, compile_source, run_code};
use crate::modules::import;
use crate::object::{Door, List, Module, Nesting};
use crate::ops::native::FromValue;

/// This thread's access to a runtime, for the length of an [`attach`](super::Runtime::attach) or a host function.
#[derive(Clone, Copy)]
pub struct Python<'py>(pub(super) Door<'py>);

impl<'py> Python<'py> {
    /// Runs `source` as a new module, named after the file: `rules` for `rules.py`. It takes the place of any other of
    /// that name in `sys.modules`, unless it fails. Objects of the old one keep working.
    pub fn load(self, filename: &str, source: &str) -> Result<Local<'py>> {
        self.make(|t| {
            let name = filename.strip_suffix(".py").unwrap_or(filename).replace('/', ".");
            let (modules, key) = (import::modules(t), Name::new(t, &name).into());
            let before = modules.get(t, key)?;
            let module = module::register(t, &name)?;
            module.dict.set_str(t, "__file__", Str::new(t, filename).into())?;
            if let Err(error) = execute(t, filename, source, Mode::Exec, module) {
                match before {
                    Some(before) => modules.set(t, key, before)?,
                    None => drop(modules.remove(t, key)?),
                }
                return Err(error);
            }
            Ok(module.into())
        })
    }

    /// Imports a module by its full name.
    pub fn import(self, name: &str) -> Result<Local<'py>> {
        self.make(|t| ops::import(t, name))
    }

    /// The value of an expression, in the namespace of `__main__`.
    pub fn eval(self, expression: &str) -> Result<Local<'py>> {
        self.in_main(expression.trim_start(), Mode::Eval)
    }

    /// Runs statements in the namespace of `__main__`.
    pub fn run(self, statements: &str) -> Result<()> {
        self.in_main(statements, Mode::Exec).map(drop)
    }

    fn in_main(self, source: &str, mode: Mode) -> Result<Local<'py>> {
        self.make(|t| execute(t, "<string>", source, mode, FromValue::require(t, ops::import(t, "__main__")?)?))
    }

    /// The object that a root holds now. Fails if that belongs to another runtime.
    #[inline]
    pub fn local(self, root: &impl Rooted) -> Result<Local<'py>> {
        root.with_root(|root| self.0.hold_persistent(root)).map(Local).ok_or_else(Error::wrong_runtime)
    }

    /// A Rust value as a Python object.
    #[inline]
    pub fn value(self, value: impl ToPython) -> Result<Local<'py>> {
        value.to_python(self)
    }

    /// Python's `None`.
    pub fn none(self) -> Local<'py> {
        self.unboxed(Value::NONE).expect("None is not in the heap")
    }

    /// A new, empty `list`.
    pub fn list(self) -> Result<Local<'py>> {
        self.make(|t| Ok(List::new(t).into()))
    }

    /// A new, empty `dict`.
    pub fn dict(self) -> Result<Local<'py>> {
        self.make(|t| Ok(Dict::new(t).into()))
    }

    /// Runs `body` under `limits` as well as those that the scope already has, so it can only tighten them.
    pub fn with_limits<R>(self, limits: &Limits, body: impl FnOnce() -> Result<R>) -> Result<R> {
        limits.enforce(self, Nesting::Within, body)
    }

    /// Fails if the call has passed a limit. Nothing interrupts host code, so a long host function calls this now and then.
    pub fn check_limits(self) -> Result<()> {
        self.enter(|t| Ok(t.exceeded()))?.map_or(Ok(()), |limit| Err(Error::stopped(limit)))
    }

    #[inline]
    pub(super) fn unboxed(self, value: Value) -> Option<Local<'py>> {
        self.0.hold_unboxed(value).map(Local)
    }

    /// As `enter`, for an object.
    #[inline]
    pub(super) fn make(self, body: impl FnOnce(&'py Thread) -> Fallible<Value>) -> Result<Local<'py>> {
        self.enter(|t| body(t).map(|value| Local::new(t, value)))
    }

    /// Runs `body` inside the runtime. What it returns must hold no value that is not rooted.
    #[inline]
    pub(super) fn enter<R>(self, body: impl FnOnce(&'py Thread) -> Fallible<R>) -> Result<R> {
        self.0.inside(|t| {
            let outcome = Raised::catch_refusal(|| {
                t.check_stack(" in host code")?;
                t.poll()?;
                body(t)
            });
            outcome.map_err(|raised| Error::caught(t, raised))
        })
    }

    /// The other way from `enter`: runs host code for a thread that is inside.
    #[inline]
    pub(super) fn leave<R>(t: &'py Thread, body: impl FnOnce(Python<'py>) -> Result<R>) -> Fallible<R> {
        t.in_host(|door| body(Python(door))).map_err(|error| error.raise(t))
    }
}

fn execute(t: &Thread, filename: &str, source: &str, mode: Mode, module: Gc<Module>) -> Fallible<Value> {
    let code = compile_source(t, Source::Text(source), Str::new(t, filename), Options::new(mode))?;
    run_code(t, code, module.dict, module.dict.into(), None)
}
