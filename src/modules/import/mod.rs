//! `__import__`. A module that is loaded already is found here; all the rest is left to CPython's `importlib`.

mod imp;
mod lock;
mod setup;

pub use imp::MODULE;
pub use setup::{LIBRARY_PATH, PREFIX, load_native};

use crate::ops::native::prelude::*;

/// `sys.modules` as it was at the start, which imports keep to even if that name is rebound.
pub fn modules(t: &Thread) -> Gc<Dict> {
    static MODULES: PerRuntime<Gc<Dict>> = PerRuntime::new();
    MODULES.get_or_init(t, || Dict::new(t))
}

/// The `import` hook. The runtime's own need for a native module does not start `importlib`.
pub fn by_name(t: &Thread, name: &str) -> Result<Value> {
    if !setup::is_done(t) && setup::find_native(name).is_some() {
        return load_native(t, name);
    }
    absolute(t, Str::new(t, name)).map_err(without_machinery)
}

functions! { pub FUNCTIONS:
    /// Import a module as the import statement does. Programs are better served by importlib.import_module().
    fn __import__(
        t, name: Value, globals: Option<Value> = None, locals: Option<Value> = None, fromlist: Option<Value> = None,
        level: i32 = 0
    ) -> Result<Value> {
        let name = name.cast().ok_or_else(|| error!(TypeError, "module name must be a string"))?;
        import(t, name, globals, fromlist.and_then(Value::not_none), level).map_err(without_machinery)
    }
}

fn import(t: &Thread, name: Gc<Str>, globals: Option<Value>, fromlist: Option<Value>, level: i32) -> Result<Value> {
    let full_name = match usize::try_from(level) {
        Err(_) => raise!(ValueError, "level must be >= 0"),
        Ok(0) if name.is_empty() => raise!(ValueError, "Empty module name"),
        Ok(0) => name,
        Ok(level) => resolve(t, name, package_of(t, globals)?, level)?,
    };
    let module = absolute(t, full_name)?;
    if let Some(fromlist) = fromlist
        && ops::is_true(t, fromlist)?
    {
        return with_submodules(t, module, fromlist);
    }
    let Some(dot) = memchr::memchr(b'.', name.as_bytes()) else { return Ok(module) };
    let top_len = full_name.byte_len() - (name.byte_len() - dot);
    absolute(t, Str::new(t, full_name.text().slice(..top_len)))
}

fn absolute(t: &Thread, name: Gc<Str>) -> Result<Value> {
    let Some(importlib) = setup::importlib(t)? else { return load_native(t, ops::utf8(t, name)?) };
    let call = |function, arguments: &[Value]| ops::call_method(t, importlib.into(), function, arguments);
    match modules(t).get(t, name.into())?.and_then(Value::not_none) {
        Some(module) if !ops::is_initializing(t, module) => Ok(module),
        // Another thread may be running its body, and may yet fail and remove it.
        Some(module) => {
            call(name!(t, "_lock_unlock_module"), &[name.into()])?;
            if modules(t).get(t, name.into())? == Some(module) { Ok(module) } else { absolute(t, name) }
        }
        None => call(name!(t, "_find_and_load"), &[name.into(), import_function(t)?]),
    }
}

/// What `importlib` calls for the parents and the submodules that an import needs.
fn import_function(t: &Thread) -> Result<Value> {
    ops::import_from(t, setup::BOOTSTRAP, "_gcd_import")
}

/// Imports what `from module import ...` names and the package lacks.
fn with_submodules(t: &Thread, module: Value, fromlist: Value) -> Result<Value> {
    let has_all = |module: Gc<Module>, names: Gc<Tuple>| {
        names.iter().all(|name| name.kind() == Kind::Str && module.dict.get_simple(name).is_some())
    };
    if module.exact().zip(fromlist.exact()).is_some_and(|(module, names)| has_all(module, names))
        || ops::get_optional_attr(t, module, name!(t, "__path__"))?.is_none()
    {
        return Ok(module);
    }
    ops::call(t, ops::import_from(t, setup::BOOTSTRAP, "_handle_fromlist")?, &[module, fromlist, import_function(t)?])
}

/// The package that a relative import starts from.
fn package_of(t: &Thread, globals: Option<Value>) -> Result<Gc<Str>> {
    let globals = globals.ok_or_else(|| error!(KeyError, "'__name__' not in globals"))?;
    let dict = globals.cast::<Dict>().ok_or_else(|| error!(TypeError, "globals must be a dict"))?;
    let entry = |name| dict.get_name(name).and_then(Value::not_none);
    let parent = entry(name!(t, "__spec__")).map(|spec| ops::get_attr(t, spec, name!(t, "parent"))).transpose()?;
    if let Some(package) = entry(name!(t, "__package__")) {
        let package: Gc<Str> = package.cast().ok_or_else(|| error!(TypeError, "package must be a string"))?;
        if !parent.map_or(Ok(true), |parent| ops::equal(t, package.into(), parent))? {
            ops::warn(t, &exceptions::DeprecationWarning, "__package__ != __spec__.parent")?;
        }
        return Ok(package);
    } else if let Some(parent) = parent {
        return parent.cast().ok_or_else(|| error!(TypeError, "__spec__.parent must be a string"));
    }
    let fallback = "can't resolve package from __spec__ or __package__, falling back on __name__ and __path__";
    ops::warn(t, &exceptions::ImportWarning, fallback)?;
    let name = entry(name!(t, "__name__")).ok_or_else(|| error!(KeyError, "'__name__' not in globals"))?;
    let name: Gc<Str> = name.cast().ok_or_else(|| error!(TypeError, "__name__ must be a string"))?;
    let parent_len = memchr::memrchr(b'.', name.as_bytes()).unwrap_or(0);
    Ok(if dict.get_name(name!(t, "__path__")).is_some() { name } else { Str::new(t, name.text().slice(..parent_len)) })
}

fn resolve(t: &Thread, name: Gc<Str>, package: Gc<Str>, level: usize) -> Result<Gc<Str>> {
    if package.is_empty() {
        raise!(ImportError, "attempted relative import with no known parent package");
    }
    let mut ends = std::iter::once(package.byte_len()).chain(memchr::memrchr_iter(b'.', package.as_bytes()));
    let end =
        ends.nth(level - 1).ok_or_else(|| error!(ImportError, "attempted relative import beyond top-level package"))?;
    let mut full_name = TextBuf::from(package.text().slice(..end));
    if !name.is_empty() {
        full_name.push(".");
        full_name.push(name.text());
    }
    Ok(Str::new(t, &full_name))
}

/// Drops `importlib`'s frames from the traceback: all of them for an `ImportError`, and otherwise each run of them that
/// only led to a module's body.
#[cold]
fn without_machinery(error: Error) -> Error {
    const MACHINERY: [&[u8]; 2] = [b"<frozen importlib.", b"<frozen _library_importer>"];
    let drops_all = error.is(&exceptions::ImportError);
    let (mut link, mut run_start) = (&error.0.get_ref().traceback, None);
    while let Some(entry) = link.get() {
        let code = entry.frame.code;
        let is_machinery = MACHINERY.iter().any(|file| code.filename.as_bytes().starts_with(file));
        run_start = is_machinery.then(|| run_start.unwrap_or(link));
        link = match run_start.filter(|_| drops_all || code.name.text() == "_call_with_frames_removed") {
            Some(start) => {
                start.set(entry.next.get());
                start
            }
            None => &entry.get_ref().next,
        };
    }
    error
}
