//! `import` and `from ... import`.

use ruff_python_ast::{Alias, StmtImportFrom};

use super::names::NAMESPACE;
use super::{Generator, Register};
use crate::bytecode::{Constant, Intrinsic};
use crate::compile::literals;

impl Generator<'_> {
    pub(super) fn import(&mut self, alias: &Alias) {
        let mut parts = alias.name.split('.');
        let package = parts.next().unwrap_or_default();
        self.define(alias.asname.as_deref().unwrap_or(package), |this, dst| {
            let module = this.push_module(&alias.name, Constant::None, 0);
            for part in parts.filter(|_| alias.asname.is_some()) {
                this.push_constant(literals::text(part));
                this.reduce(Intrinsic::ImportFrom, module);
            }
            this.copy(dst, module);
        });
    }

    pub(super) fn import_from(&mut self, node: &StmtImportFrom) {
        let names = literals::names(node.names.iter().map(|alias| alias.name.as_str()));
        let module = self.push_module(node.module.as_deref().unwrap_or_default(), names, node.level);
        for alias in &node.names {
            if alias.name.as_str() == "*" {
                self.push_copy(NAMESPACE);
                return self.intrinsic(module, Intrinsic::ImportStar, module);
            }
            self.define(alias.asname.as_ref().unwrap_or(&alias.name), |this, dst| {
                this.push_constant(this.mangled(&alias.name));
                this.intrinsic(dst, Intrinsic::ImportFrom, module);
            });
        }
    }

    fn push_module(&mut self, name: &str, from_list: Constant, level: u32) -> Register {
        let first = self.push_constant(self.mangled(name));
        self.push_constant(from_list);
        self.push_constant(Constant::Int(level.into()));
        if self.unit().kind.has_namespace() {
            self.push_copy(NAMESPACE);
        } else {
            self.push_constant(Constant::None);
        }
        self.reduce(Intrinsic::Import, first)
    }
}
