//! `sys`

mod facts;
mod hooks;
mod report;
mod state;

use std::ffi::{OsStr, OsString};

pub use facts::COPYRIGHT;
#[cfg(feature = "cli")]
pub use report::{complain, print_uncaught};
pub use state::is_finalizing;

use super::host::Host;
use super::import;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "sys",
    doc: "The state and the settings of the runtime.",
    members: &[
        crate::builtins::generator::SYS_FUNCTIONS,
        facts::CONSTANTS,
        hooks::FUNCTIONS,
        report::FUNCTIONS,
        state::FUNCTIONS,
    ],
    classes: &[],
    init: Some(init),
};

fn init(t: &Thread, module: Gc<Module>) -> Result<()> {
    let (sys, settings) = (module.dict, &Host::of(t).settings);
    let list = |texts: &[OsString]| Values::collect(t, texts.iter().map(|text| os_text(t, text).into())).into_list();
    let (arguments, path) = (list(&settings.arguments), list(&settings.search_path));
    if arguments.is_empty() {
        arguments.push(t, name!(t, "").into());
    }
    path.push(t, Str::new(t, import::LIBRARY_PATH).into());
    let warning_options = Values::collect(t, settings.warning_options.iter().map(|it| Str::new(t, it).into()));
    let implementation_options = Dict::new(t);
    for option in &settings.implementation_options {
        let (key, value) =
            option.split_once('=').map_or((&**option, Value::TRUE), |(key, value)| (key, Str::new(t, value).into()));
        implementation_options.set_str(t, key, value)?;
    }
    let variables: [(&str, Value); _] = [
        ("argv", arguments.into()),
        ("orig_argv", list(&settings.original_arguments).into()),
        ("executable", os_text(t, &settings.executable).into()),
        ("_base_executable", os_text(t, &settings.executable).into()),
        ("path", path.into()),
        ("modules", import::modules(t).into()),
        ("meta_path", List::new(t).into()),
        ("path_hooks", List::new(t).into()),
        ("path_importer_cache", Dict::new(t).into()),
        ("warnoptions", warning_options.into_list().into()),
        ("_xoptions", implementation_options.into()),
    ];
    variables.into_iter().try_for_each(|(name, value)| sys.set_str(t, name, value))?;
    ["displayhook", "excepthook", "breakpointhook", "unraisablehook"]
        .into_iter()
        .try_for_each(|hook| set_with_original(t, hook, sys.get_str(t, hook).unwrap_or(Value::NONE)))
}

/// Sets `sys.name` and `sys.__name__`.
pub fn set_with_original(t: &Thread, name: &str, value: Value) -> Result<()> {
    t.sys().set_str(t, name, value)?;
    t.sys().set_str(t, &format!("__{name}__"), value)
}

/// `os.fsdecode`
pub fn os_text(t: &Thread, text: &OsStr) -> Gc<Str> {
    let mut decoded = TextBuf::new();
    for chunk in text.as_encoded_bytes().utf8_chunks() {
        decoded.push(chunk.valid());
        chunk.invalid().iter().for_each(|&byte| decoded.push_code_point(0xdc00 + u32::from(byte)));
    }
    Str::new(t, &decoded)
}

/// `sys.name`, unless it is missing or `None`.
pub fn get(t: &Thread, name: Name) -> Option<Value> {
    t.sys().get_name(name)?.not_none()
}

pub fn require(t: &Thread, name: Name) -> Result<Value> {
    t.sys().get_name(name).ok_or_else(|| error!(RuntimeError, "lost sys.{name}"))
}

pub fn write(t: &Thread, stream: Value, text: Gc<Str>) -> Result<()> {
    ops::call_method(t, stream, name!(t, "write"), &[text.into()]).map(drop)
}

pub fn flush(t: &Thread, stream: Value) -> Result<()> {
    ops::call_method(t, stream, name!(t, "flush"), &[]).map(drop)
}

fn submodule(t: &Thread, def: &ModuleDef) -> Result<Value> {
    let module = Module::new(t, def.name)?;
    def.execute(t, module).map(|()| module.into())
}

/// `types.SimpleNamespace(**attributes)`
fn namespace(t: &Thread, attributes: impl IntoIterator<Item = (&'static str, Value)>) -> Result<Value> {
    let namespace = ops::call(t, crate::builtins::namespace::SIMPLE_NAMESPACE.get(t).into(), &[])?;
    attributes.into_iter().try_for_each(|(name, value)| ops::set_attr(t, namespace, Name::new(t, name), value))?;
    Ok(namespace)
}
