//! `_typing`

use crate::builtins::{typing, union};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_typing",
    doc: "Primitives and accelerators for the typing module.",
    members: &[FUNCTIONS],
    classes: &[
        &typing::TYPE_VAR,
        &typing::TYPE_VAR_TUPLE,
        &typing::PARAM_SPEC,
        &typing::PARAM_SPEC_ARGS,
        &typing::PARAM_SPEC_KWARGS,
        &typing::TYPE_ALIAS,
        &union::UNION,
    ],
    init: None,
};

functions! { FUNCTIONS:
    const fn Generic(t) -> Result<Value> { typing::generic(t) }
    const fn NoDefault(t) -> Value { typing::no_default(t) }
    fn _idfunc(t, x: Value, /) -> Value { x }
}
