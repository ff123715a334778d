//! `_warnings`, which the import system loads before it can load anything else. The work is done by `warnings`.

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_warnings", doc: "Basic warning support.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

functions! { FUNCTIONS:
    /// Issue a warning, or maybe ignore it or raise an exception.
    fn warn(t, ..arguments) -> Result<Value> { ops::call_with(t, ops::import_from(t, "warnings", "warn")?, arguments) }

    /// Issue a warning that is blamed on the given place.
    fn warn_explicit(t, ..arguments) -> Result<Value> {
        ops::call_with(t, ops::import_from(t, "warnings", "warn_explicit")?, arguments)
    }
}
