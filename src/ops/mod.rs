//! Python's generic protocols. Builtin kinds are handled by kind, and the rest through the versioned lookup of a special
//! method. Any function here may run Python code, and so be a safepoint.

mod attribute;
mod call;
mod compare;
mod descriptor;
mod hash;
mod integer;
mod item;
mod iterate;
mod limbs;
pub mod native;
mod number;
mod subtype;
mod text;

pub use attribute::*;
pub use call::*;
pub use compare::*;
pub use descriptor::*;
pub use hash::*;
pub use integer::*;
pub use item::*;
pub use iterate::*;
pub use number::*;
pub use subtype::*;
pub use text::*;

use crate::object::*;

/// Imports a module by its absolute name, and returns that very module.
pub fn import(t: &Thread, module: &str) -> Result<Value> {
    let loaded =
        t.sys().get_name(name!(t, "modules")).and_then(Value::cast::<Dict>).and_then(|all| all.get_str(t, module));
    loaded
        .filter(|module| !module.is_none() && !is_initializing(t, *module))
        .map_or_else(|| (t.hooks.import)(t, module), Ok)
}

/// Whether a module's body may still be running.
pub fn is_initializing(t: &Thread, module: Value) -> bool {
    let spec = module.cast::<Module>().and_then(|module| module.dict.get_name(name!(t, "__spec__")));
    spec.is_some_and(|spec| matches!(spec.own_attr(t, spec.class(t), name!(t, "_initializing")), Ok(Some(Value::TRUE))))
}

/// `from module import name`
pub fn import_from(t: &Thread, module: &str, name: &str) -> Result<Value> {
    get_attr(t, import(t, module)?, Name::new(t, name))
}

/// `warnings.warn`, blamed on the running Python frame.
pub fn warn(t: &Thread, category: &'static ClassDef, message: &str) -> Result<()> {
    call(t, import_from(t, "warnings", "warn")?, &[Str::new(t, message).into(), category.get(t).into()]).map(drop)
}

/// Hands an error that has no caller to `sys.unraisablehook`. `message` says where it arose.
pub fn report_unraisable(t: &Thread, error: Error, message: &str, object: Option<Value>) {
    let arguments = [error.value(), Str::new(t, message).into(), object.unwrap_or(Value::NONE)];
    // If reporting fails too, there is nobody left to tell.
    let _ = t.sys().get_name(name!(t, "_report_unraisable")).map(|report| call(t, report, &arguments));
}
