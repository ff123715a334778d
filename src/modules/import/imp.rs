//! `_imp`: what `importlib` needs from the runtime, and access to the embedded library.

use super::lock::ImportLock;
use super::setup::find_native;
use crate::builtins::buffer::BytesLike;
use crate::library;
use crate::modules::host::Host;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_imp",
    doc: "The runtime's half of the import system.",
    members: &[IMPORTLIB, LIBRARY],
    ..ModuleDef::EMPTY
};

functions! { IMPORTLIB:
    /// Take the import lock, which one thread may hold many times over.
    fn acquire_lock(t) -> Result<()> { ImportLock::of(t).acquire(t) }
    /// Undo one acquire_lock().
    fn release_lock(t) -> Result<()> { ImportLock::of(t).release() }
    /// Whether any thread has the import lock.
    fn lock_held(t) -> bool { ImportLock::of(t).is_held() }

    /// 1 for a native module, -1 for one that cannot be made again, and otherwise 0.
    fn is_builtin(t, name: Text, /) -> i64 {
        if is_permanent(name) { -1 } else { name.to_str().and_then(find_native).is_some().into() }
    }

    /// An empty module for the spec of a native one.
    fn create_builtin(t, spec: Value, /) -> Result<Value> {
        let name = <&str>::require(t, ops::get_attr(t, spec, name!(t, "name"))?)?;
        match name {
            "sys" => t.new(Module { dict: t.sys() }).into_value(t),
            "builtins" => t.new(Module { dict: t.builtins() }).into_value(t),
            _ => find_native(name).map(|_| Module::new(t, name)).into_value(t),
        }
    }

    /// Fill a module that create_builtin() made.
    fn exec_builtin(t, module: Gc<Module>, /) -> Result<i64> {
        let name = <&str>::require(t, ops::get_attr(t, module.into(), name!(t, "__name__"))?)?;
        find_native(name).filter(|_| !is_permanent(name.into())).map_or(Ok(()), |def| def.execute(t, module))?;
        Ok(0)
    }

    /// The endings of C extensions' files. They are found only so that importing one can say why it fails.
    fn extension_suffixes(t) -> Gc<List> {
        let tagged = |abi| format!(".cpython-{abi}-{}-linux-gnu.so", std::env::consts::ARCH);
        let suffixes = [tagged("314t"), tagged("314"), ".abi3.so".into(), ".so".into()];
        List::from_slice(t, &suffixes.map(|suffix| Str::new(t, &suffix).into()))
    }

    /// Raise ImportError: there is no C API.
    fn create_dynamic(t, spec: Value, file: Option<Value> = None, /) -> Result<()> {
        let (name, path) = (ops::get_attr(t, spec, name!(t, "name"))?, ops::get_attr(t, spec, name!(t, "origin"))?);
        let quoted = ops::repr(t, name)?;
        let error = error!(ImportError, "cannot load {quoted}: it is a C extension, and ophion has no C API");
        Err(error.with_slot(&exceptions::ImportError, "name", name).with_slot(&exceptions::ImportError, "path", path))
    }

    /// No module is frozen: the embedded library has a finder of its own.
    fn is_frozen(t, name: Text, /) -> bool { false }
    /// None, since no module is frozen.
    fn find_frozen(t, name: Text, /, *, withdata: bool = false) -> () {}
    /// Has no effect, since no module is frozen.
    fn _override_frozen_modules_for_tests(t, setting: i32, /) -> () {}

    /// Eight bytes that change when the source does.
    fn source_hash(t, key: i64, source: BytesLike) -> Vec<u8> {
        sip_hash([key as u64, 0], &source).to_le_bytes().to_vec()
    }

    const fn check_hash_based_pycs(t) -> &'static str { "never" }
    const fn pyc_magic_number_token(t) -> u32 { u32::from_le_bytes(*b"op\r\n") }
}

functions! { LIBRARY:
    /// Whether the embedded module is a package, or None if there is no such module.
    fn library_is_package(t, name: Text, /) -> Option<bool> {
        name.to_str().and_then(library::find).map(|module| module.is_package)
    }

    /// The code of an embedded module.
    fn library_code(t, name: &str, filename: Gc<Str>, /) -> Result<Gc<Code>> {
        Ok(Code::new(t, embedded(name)?.unit(), filename))
    }

    /// The source of an embedded module.
    fn library_source(t, name: &str, /) -> Result<String> { Ok(embedded(name)?.source()) }

    /// The source that the host has at a path, or None.
    fn host_source(t, path: &str, /) -> Option<String> {
        let (sources, path) = (&Host::of(t).sources, path.to_owned());
        t.outside(|| sources.iter().find_map(|source| source(&path)))
    }

    const fn has_host_sources(t) -> bool { !Host::of(t).sources.is_empty() }

    /// The names of all the embedded modules.
    fn library_names(t) -> Gc<List> {
        Values::collect(t, library::modules().iter().map(|module| Str::new(t, module.name).into())).into_list()
    }
}

fn is_permanent(name: Text) -> bool {
    name == "sys" || name == "builtins"
}

fn embedded(name: &str) -> Result<&'static library::Module> {
    library::find(name).ok_or_else(|| error!(ImportError, "the embedded library has no module named '{name}'"))
}
