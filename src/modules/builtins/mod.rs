//! The `builtins` module.

mod compile;
mod console;
mod inspection;
mod run;
mod site;
mod tree;

pub use compile::{Source, compile_source};
pub use run::run_code;

use super::import;
use crate::builtins;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "builtins",
    doc: "The functions, classes and constants that need no import.",
    members: &[
        builtins::class::BUILD_CLASS,
        builtins::iteration::ITERATION_FUNCTIONS,
        builtins::numeric::NUMERIC_FUNCTIONS,
        import::FUNCTIONS,
        compile::FUNCTIONS,
        console::FUNCTIONS,
        inspection::FUNCTIONS,
        run::FUNCTIONS,
    ],
    classes: &[
        &builtins::bytearray::BYTEARRAY,
        &builtins::iteration::ENUMERATE,
        &builtins::iteration::FILTER,
        &builtins::iteration::MAP,
        &builtins::iteration::REVERSED,
        &builtins::iteration::ZIP,
        &builtins::memoryview::MEMORYVIEW,
        &classes::BOOL,
        &classes::BYTES,
        &classes::CLASS_METHOD,
        &classes::COMPLEX,
        &classes::DICT,
        &classes::FLOAT,
        &classes::FROZEN_SET,
        &classes::INT,
        &classes::LIST,
        &classes::OBJECT,
        &classes::PROPERTY,
        &classes::RANGE,
        &classes::SET,
        &classes::SLICE,
        &classes::STATIC_METHOD,
        &classes::STR,
        &classes::SUPER,
        &classes::TUPLE,
        &classes::TYPE,
    ],
    init: Some(init),
};

fn init(t: &Thread, module: Gc<Module>) -> Result<()> {
    let os_error = exceptions::OSError.get(t).into();
    let constants = [
        ("None", Value::NONE),
        ("Ellipsis", Value::ELLIPSIS),
        ("NotImplemented", Value::NOT_IMPLEMENTED),
        ("False", Value::FALSE),
        ("True", Value::TRUE),
        ("__debug__", Value::bool(super::host::Host::of(t).settings.optimize == 0)),
        ("EnvironmentError", os_error),
        ("IOError", os_error),
    ];
    let errors = exceptions::ALL.iter().map(|class| (class.name, class.get(t).into()));
    let mut all = constants.into_iter().chain(errors).chain(site::objects(t));
    all.try_for_each(|(name, value)| module.dict.set_str(t, name, value))
}
