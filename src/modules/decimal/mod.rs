//! `_decimal`. What is seldom used is lent to the library's pure module, through `lib/_decimal_rare.py`.

mod arithmetic;
mod coefficient;
mod context;
mod methods;
mod operations;
mod rounding;
mod signals;
mod text;
mod value;

use rounding::{MAX_EXPONENT, MAX_PRECISION, MIN_TINY_EXPONENT, Rounding};

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_decimal",
    doc: "The native part of the decimal module.",
    members: &[CONSTANTS, context::FUNCTIONS],
    classes: &[&methods::DECIMAL, &context::CONTEXT],
    init: Some(complete),
};

functions! { CONSTANTS:
    const fn MAX_PREC(t) -> i64 { MAX_PRECISION }
    const fn MAX_EMAX(t) -> i64 { MAX_EXPONENT }
    const fn MIN_EMIN(t) -> i64 { -MAX_EXPONENT }
    const fn MIN_ETINY(t) -> i64 { MIN_TINY_EXPONENT }
    const fn HAVE_THREADS(t) -> bool { true }
    const fn HAVE_CONTEXTVAR(t) -> bool { true }
    const fn DecimalTuple(t) -> Result<Gc<Type>> { tuple_class(t) }
    /// The version of the specification.
    const fn __version__(t) -> &'static str { "1.70" }
    /// The version whose behaviour this follows. `decimal` requires the name.
    const fn __libmpdec_version__(t) -> &'static str { "4.0.0" }
}

fn complete(t: &Thread, module: Gc<Module>) -> Result<()> {
    for class in signals::CLASSES {
        module.dict.set_str(t, class.split_name().1, class.get(t).into())?;
    }
    for (_, name) in Rounding::ALL {
        module.dict.set_str(t, name, Name::new(t, name).into())?;
    }
    let number = ops::import_from(t, "numbers", "Number")?;
    ops::call_method(t, number, name!(t, "register"), &[methods::DECIMAL.get(t).into()]).map(drop)
}

fn tuple_class(t: &Thread) -> Result<Gc<Type>> {
    static CLASS: PerRuntime<Gc<Type>> = PerRuntime::new();
    CLASS.get_or_try_init(t, || {
        let [name, fields, home] =
            ["DecimalTuple", "sign digits exponent", "decimal"].map(|text| Str::new(t, text).into());
        let class = ops::call(t, ops::import_from(t, "collections", "namedtuple")?, &[name, fields])?;
        ops::set_attr(t, class, name!(t, "__module__"), home)?;
        Gc::require(t, class)
    })
}

fn call_rare(t: &Thread, name: &str, arguments: &[Value]) -> Result<Value> {
    ops::call(t, ops::import_from(t, "_decimal_rare", name)?, arguments)
}
