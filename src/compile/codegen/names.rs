//! Reading, writing and deleting names.

use std::ops::Bound::{Excluded, Included};

use ruff_python_ast::{Expr, ExprName};
use ruff_text_size::TextSize;

use super::{Generator, Register};
use crate::bytecode::Constant;
use crate::compile::symbols::{Binding, CLASS_DICT, Kind, Symbol, Variable};

/// The register with the namespace of a module or a class body.
pub const NAMESPACE: Register = 0;

/// Where a variable is, as the current function sees it.
enum Location {
    Local(Register),
    Cell(Register),
    Free(u16),
}

impl<'a> Generator<'a> {
    pub(super) fn binding(&self, name: &str) -> Binding {
        let scope = &self.scopes()[self.scope];
        scope.symbol(&scope.mangle(name)).map_or(Binding::Name, |symbol| symbol.binding)
    }

    fn locate(&self, variable: Variable) -> Location {
        let symbol = &self.scopes()[variable];
        match self.unit().free_index.get(&variable) {
            Some(&index) => Location::Free(index as u16),
            None if symbol.is_cell => Location::Cell(symbol.register.get()),
            None => Location::Local(symbol.register.get()),
        }
    }

    /// The variable `name`, if its value is directly in a register.
    fn local(&self, name: &str) -> Option<(Register, Variable)> {
        let Binding::Variable(variable) = self.binding(name) else { return None };
        let Location::Local(register) = self.locate(variable) else { return None };
        Some((register, variable))
    }

    pub(super) fn local_register(&self, target: &Expr) -> Option<Register> {
        Some(self.local(&target.as_name_expr()?.id)?.0)
    }

    /// The register of a local, if no `:=` between `from` and the horizon can change it while it serves as an operand.
    pub(super) fn stable_register(&self, name: &ExprName, from: TextSize) -> Option<Register> {
        let (register, variable) = self.local(&name.id)?;
        let mut rebindings =
            self.scopes()[variable].rebound_at.range((Excluded(from), Included(self.horizon.max(from))));
        rebindings.next().is_none().then_some(register)
    }

    /// The assembler drops the checks that cannot fail, but it does not follow the variables of comprehensions.
    pub(super) fn check_bound(&mut self, name: &str) {
        let Some((local, variable)) = self.local(name) else { return };
        if self.scopes()[variable.scope].kind != Kind::Comprehension || self.scopes()[variable].is_used_before_bound() {
            emit!(self, CheckBound { local, name: self.name(name) });
        }
    }

    pub(super) fn load_name(&mut self, dst: Register, name: &str) {
        let top = self.top;
        match self.binding(name) {
            Binding::Global => emit!(self, LoadGlobal { dst, site: self.name(name) }),
            Binding::Name => emit!(self, LoadName { dst, namespace: self.visible_namespace(), site: self.name(name) }),
            Binding::NameOrVariable(variable) => {
                let (namespace, cell) = (self.visible_namespace(), self.cell(variable));
                emit!(self, LoadNameOrCell { dst, namespace, cell, name: self.name(name) });
            }
            Binding::Variable(variable) => match self.locate(variable) {
                Location::Local(src) => {
                    self.check_bound(name);
                    self.copy(dst, src);
                }
                Location::Cell(cell) => emit!(self, LoadCell { dst, cell, name: self.name(name) }),
                Location::Free(index) => emit!(self, LoadFree { dst, index }),
            },
        }
        self.top = top;
    }

    pub(super) fn push_name(&mut self, name: &str) -> Register {
        self.push_with(|this, dst| this.load_name(dst, name))
    }

    fn visible_namespace(&mut self) -> Register {
        if self.unit().kind.has_namespace() { NAMESPACE } else { self.push_name(CLASS_DICT) }
    }

    /// A register with the cell of `variable`, which may be a new temporary.
    pub(super) fn cell(&mut self, variable: Variable) -> Register {
        match self.locate(variable) {
            Location::Local(register) | Location::Cell(register) => register,
            Location::Free(index) => self.push_with(|this, dst| emit!(this, LoadFreeCell { dst, index })),
        }
    }

    pub(super) fn store_name(&mut self, name: &str, src: Register) {
        let top = self.top;
        match self.binding(name) {
            Binding::Global => emit!(self, StoreGlobal { src, site: self.name(name) }),
            Binding::Name => self.store_in_namespace(name, src),
            Binding::Variable(variable) | Binding::NameOrVariable(variable) => match self.locate(variable) {
                Location::Local(dst) => self.copy(dst, src),
                _ => emit!(self, StoreCell { cell: self.cell(variable), src }),
            },
        }
        self.top = top;
    }

    /// Gives `name` the value that `write` puts in a register: its own, if it has one.
    pub(super) fn define(&mut self, name: &str, write: impl FnOnce(&mut Self, Register)) {
        let top = self.top;
        match self.local(name) {
            Some((dst, _)) => write(self, dst),
            None => {
                let src = self.push_with(write);
                self.store_name(name, src);
            }
        }
        self.top = top;
    }

    pub(super) fn store_in_namespace(&mut self, name: &str, src: Register) {
        emit!(self, StoreName { namespace: NAMESPACE, src, site: self.name(name) });
    }

    /// Stores what `write` gives under a name that the source does not mention, such as `__doc__`.
    pub(super) fn define_in_namespace(&mut self, name: &str, write: impl FnOnce(&mut Self, Register)) {
        let src = self.push_with(write);
        self.store_in_namespace(name, src);
        self.top = src;
    }

    pub(super) fn delete_name(&mut self, name: &str) {
        let top = self.top;
        match self.binding(name) {
            Binding::Global => emit!(self, DeleteGlobal { name: self.name(name) }),
            Binding::Name => emit!(self, DeleteName { namespace: NAMESPACE, name: self.name(name) }),
            Binding::Variable(variable) | Binding::NameOrVariable(variable) => match self.locate(variable) {
                Location::Local(local) => {
                    self.check_bound(name);
                    emit!(self, Unbind { local });
                }
                location => {
                    let is_free = matches!(location, Location::Free(_));
                    emit!(self, DeleteCell { cell: self.cell(variable), is_free, name: self.name(name) });
                }
            },
        }
        self.top = top;
    }

    /// Deletes `name` whether or not it is bound.
    pub(super) fn clear_name(&mut self, name: &str) {
        match self.local(name) {
            Some((local, _)) => emit!(self, Unbind { local }),
            None => {
                self.define(name, |this, dst| this.load_constant(dst, Constant::None));
                self.delete_name(name);
            }
        }
    }

    /// Gives `symbol` the next register.
    pub(super) fn allocate_variable(&mut self, symbol: &Symbol) -> Register {
        symbol.register.set(self.allocate(1));
        symbol.register.get()
    }
}
