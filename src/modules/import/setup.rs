//! Starting `importlib`, which waits for the first import: a program with none never pays for it.

use super::lock::ImportLock;
use super::modules;
use crate::library;
use crate::modules::ALL;
use crate::modules::builtins::run_code;
use crate::modules::host::Capability;
use crate::ops::native::prelude::*;

/// `sys.prefix`. Nothing is there on disk.
pub const PREFIX: &str = "/ophion";
/// The entry of `sys.path` that stands for the embedded library.
pub const LIBRARY_PATH: &str = "/ophion/lib/python3.14t";

pub(super) const BOOTSTRAP: &str = "_frozen_importlib";

static IMPORTLIB: PerRuntime<Gc<Module>> = PerRuntime::new();

pub(super) fn is_done(t: &Thread) -> bool {
    IMPORTLIB.get(t).is_some()
}

/// `importlib._bootstrap`, or `None` for the imports that starting it makes.
#[inline]
pub(super) fn importlib(t: &Thread) -> Result<Option<Gc<Module>>> {
    IMPORTLIB.get(t).map_or_else(|| start_once(t), |importlib| Ok(Some(importlib)))
}

#[cold]
fn start_once(t: &Thread) -> Result<Option<Gc<Module>>> {
    static IS_STARTING: PerThread<Value> = PerThread::new();
    if IS_STARTING.replace(t, Some(Value::TRUE)).is_some() {
        return Ok(None);
    }
    let started = ImportLock::of(t).while_held(t, || IMPORTLIB.get_or_try_init(t, || start(t)));
    IS_STARTING.replace(t, None);
    started.map(Some)
}

fn start(t: &Thread) -> Result<Gc<Module>> {
    let bootstrap = run_embedded(t, BOOTSTRAP, "importlib._bootstrap")?;
    run_embedded(t, "marshal", "marshal")?;
    run_embedded(t, "_frozen_importlib_external", "importlib._bootstrap_external")?;
    let importer = run_embedded(t, "_library_importer", "_library_importer")?;
    ops::call_method(t, importer.into(), name!(t, "install"), &[Value::bool(Capability::Files.is_granted(t))])?;
    Ok(bootstrap)
}

/// Runs a module of the library with no help from `importlib`, and registers it as `alias`.
fn run_embedded(t: &Thread, alias: &str, name: &str) -> Result<Gc<Module>> {
    let embedded = library::find(name).expect("the library has the import machinery");
    let module = Module::new(t, alias)?;
    let code = Code::new(t, embedded.unit(), Str::new(t, &format!("<frozen {name}>")));
    run_code(t, code, module.dict, module.dict.into(), None)?;
    modules(t).set_str(t, alias, module.into())?;
    Ok(module)
}

pub(super) fn find_native(name: &str) -> Option<&'static ModuleDef> {
    ALL.iter().copied().find(|def| def.name == name)
}

/// Imports a native module with no help from `importlib`, which gives it a spec when it starts.
pub fn load_native(t: &Thread, name: &str) -> Result<Value> {
    if let Some(loaded) = modules(t).get_str(t, name) {
        return Ok(loaded);
    }
    let def = find_native(name).ok_or_else(|| error!(ModuleNotFoundError, "No module named '{name}'"))?;
    let module = Module::new(t, name)?;
    def.execute(t, module)?;
    modules(t).set_default(t, Name::new(t, name).into(), module.into())
}
