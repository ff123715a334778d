//! `from __future__ import ...`

use ruff_python_ast::{Mod, Stmt, StmtImportFrom};

use super::{Source, literals};

const FEATURES: [&str; 10] = [
    "nested_scopes",
    "generators",
    "division",
    "absolute_import",
    "with_statement",
    "print_function",
    "unicode_literals",
    "barry_as_FLUFL",
    "generator_stop",
    "annotations",
];

pub fn is_future(import: &StmtImportFrom) -> bool {
    import.level == 0 && import.module.as_ref().is_some_and(|module| module.as_str() == "__future__")
}

/// The future imports that open a module, where alone they may be.
pub fn leading_imports(tree: &Mod) -> impl Iterator<Item = &StmtImportFrom> {
    let body = tree.as_module().map_or(&[][..], |module| &module.body);
    let statements = body.iter().skip(literals::docstring(body).is_some().into());
    statements.map_while(|statement| Stmt::as_import_from_stmt(statement).filter(|import| is_future(import)))
}

/// Checks each feature's name on the way.
pub fn imports_annotations(source: &Source, tree: &Mod) -> bool {
    let mut found = false;
    for alias in leading_imports(tree).flat_map(|import| &import.names) {
        match alias.name.as_str() {
            "annotations" => found = true,
            "braces" => source.error(alias, "not a chance"),
            name if !FEATURES.contains(&name) => source.error(alias, format!("future feature {name} is not defined")),
            _ => {}
        }
    }
    found
}
