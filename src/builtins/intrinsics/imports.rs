//! The `import` statement. The importing itself is up to `__import__`.

use std::path::Path;

use super::{builtin, running_function};
use crate::object::exceptions::ImportError;
use crate::ops::native::prelude::*;

pub fn import(t: &Thread, name: Value, from_list: Value, level: Value, namespace: Value) -> Result<Value> {
    let import = builtin(t, name!(t, "__import__"))?.ok_or_else(|| error!(ImportError, "__import__ not found"))?;
    ops::call(t, import, &[name, running_function(t)?.globals.into(), namespace, from_list, level])
}

fn text_attr(t: &Thread, object: Value, name: Name) -> Result<Option<Gc<Str>>> {
    Ok(ops::get_optional_attr(t, object, name)?.and_then(Value::cast))
}

pub fn import_from(t: &Thread, module: Value, name: Name) -> Result<Value> {
    if let Some(value) = ops::get_optional_attr(t, module, name)? {
        return Ok(value);
    }
    // In a circular import, a submodule is in `sys.modules` before it is an attribute of its package.
    let package = text_attr(t, module, name!(t, "__name__"))?;
    if let (Some(package), Some(modules)) = (package, t.sys().get_name(name!(t, "modules"))) {
        let full_name = Str::join(t, [package, Str::new(t, "."), name.string()].into_iter());
        if let Some(submodule) = ops::get_optional_item(t, modules, full_name.into())? {
            return Ok(submodule);
        }
    }
    Err(missing_name(t, module, package, name)?)
}

/// The file that a module came from.
fn origin_of(t: &Thread, module: Value) -> Result<Option<Gc<Str>>> {
    let spec = ops::get_optional_attr(t, module, name!(t, "__spec__"))?.unwrap_or(Value::NONE);
    if ops::get_optional_attr(t, spec, name!(t, "has_location"))? == Some(Value::TRUE) {
        return text_attr(t, spec, name!(t, "origin"));
    }
    Ok(module.cast::<Module>().and_then(|module| module.dict.get_name(name!(t, "__file__"))?.cast()))
}

/// Whether the module lies beside the script, and so hides any other of its name.
fn may_shadow(t: &Thread, origin: Gc<Str>) -> bool {
    let first = t.sys().get_name(name!(t, "path")).and_then(|path| path.cast::<List>()?.get(0)?.cast::<Str>());
    let file = origin.to_str().map(Path::new);
    let module = file.and_then(|file| if file.ends_with("__init__.py") { file.parent() } else { Some(file) });
    first.and_then(|first| first.to_str()).is_some_and(|first| module.and_then(Path::parent) == Some(Path::new(first)))
}

#[cold]
fn missing_name(t: &Thread, module: Value, package: Option<Gc<Str>>, name: Name) -> Result<Error> {
    let origin = origin_of(t, module)?;
    let title = package.unwrap_or_else(|| Str::new(t, "<unknown module name>")).to_exact(t).into();
    let (quoted, is_partial) = (ops::repr(t, title)?, ops::is_initializing(t, module));
    let standard = t.sys().get_name(name!(t, "stdlib_module_names")).filter(|names| names.kind() == Kind::Set);
    let source = match origin {
        Some(file) if may_shadow(t, file) && standard.map_or(Ok(false), |names| ops::contains(t, names, title))? => {
            format!(
                "{quoted} (consider renaming '{file}' since it has the same name as the standard library module named \
             {quoted} and prevents importing that standard library module)"
            )
        }
        Some(file) if may_shadow(t, file) && is_partial => {
            format!("{quoted} (consider renaming '{file}' if it has the same name as a library you intended to import)")
        }
        _ if is_partial => {
            let place = origin.map(|file| format!(" ({file})")).unwrap_or_default();
            format!("partially initialized module {quoted} (most likely due to a circular import){place}")
        }
        Some(file) => format!("{quoted} ({file})"),
        None => format!("{quoted} (unknown location)"),
    };
    Ok(error!(ImportError, "cannot import name '{name}' from {source}")
        .with_slot(&ImportError, "name", package.into_value(t)?)
        .with_slot(&ImportError, "path", origin.into_value(t)?)
        .with_slot(&ImportError, "name_from", name.into()))
}

pub fn import_star(t: &Thread, module: Value, namespace: Value) -> Result<()> {
    let declared = ops::get_optional_attr(t, module, name!(t, "__all__"))?;
    let names = match declared {
        Some(names) => names,
        None => {
            let dict = ops::get_optional_attr(t, module, name!(t, "__dict__"))?;
            dict.ok_or_else(|| error!(ImportError, "from-import-* object has no __dict__ and no __all__"))?
        }
    };
    for &listed in ops::collect(t, names)?.iter() {
        let Some(name) = listed.cast::<Str>() else {
            let title = ops::get_attr(t, module, name!(t, "__name__"))?;
            let Some(title) = title.cast::<Str>() else {
                raise!(TypeError, "module __name__ must be a string, not {}", title.type_name());
            };
            let (role, source) = if declared.is_some() { ("Item", "__all__") } else { ("Key", "__dict__") };
            raise!(TypeError, "{role} in {title}.{source} must be str, not {}", listed.type_name());
        };
        if declared.is_some() || !name.as_bytes().starts_with(b"_") {
            let name = t.intern(name);
            ops::set_item(t, namespace, name.into(), ops::get_attr(t, module, name)?)?;
        }
    }
    Ok(())
}
