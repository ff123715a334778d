//! Class definitions.

use ruff_python_ast::StmtClassDef;
use ruff_text_size::Ranged;

use super::calls::Arguments;
use super::functions::Header;
use super::names::NAMESPACE;
use super::{Generator, Register};
use crate::bytecode::{Constant, Intrinsic};
use crate::compile::literals;
use crate::compile::symbols::{CLASS, CLASS_DICT, Kind, TYPE_PARAMS};

impl<'a> Generator<'a> {
    pub(super) fn class_definition(&mut self, node: &'a StmtClassDef) {
        self.decorated(&node.name, &node.decorator_list, |this, dst| {
            let Some(type_params) = &node.type_params else { return this.class(dst, node, None) };
            let window = this.allocate(2);
            this.generic(dst, window, type_params, |this, parameters| {
                this.store_name(TYPE_PARAMS, parameters);
                let base = this.reduce(Intrinsic::GenericBase, parameters);
                this.push_with(|this, dst| this.class(dst, node, Some(base)))
            });
        });
    }

    fn class(&mut self, dst: Register, node: &'a StmtClassDef, generic_base: Option<Register>) {
        let scope = self.scopes().of(node, Kind::Class);
        let code = self.nested(scope, Header::with_parameters(node, 0), |this| this.class_body(node));
        let window = self.open_window(|this, dst| this.intrinsic(dst, Intrinsic::BuildClass, dst));
        self.push_with(|this, dst| this.make_closure(dst, scope, code));
        self.push_constant(literals::text(&node.name));
        let arguments = node.arguments.as_deref().map(Arguments::of).unwrap_or_default();
        self.call_with(dst, window, Arguments { last_positional: generic_base, ..arguments });
    }

    fn class_body(&mut self, node: &'a StmtClassDef) {
        let scope = self.unit();
        let cell = |name| scope.class_cell(name).map(|cell| self.scopes()[cell].register.get());
        let (class_cell, dict_cell) = (cell(CLASS), cell(CLASS_DICT));

        self.define_in_namespace("__module__", |this, dst| {
            emit!(this, LoadName { dst, namespace: NAMESPACE, site: this.name("__name__") });
        });
        self.define_constant("__qualname__", literals::text(&scope.qualified_name));
        self.define_constant("__firstlineno__", Constant::Int(self.source.line(node.start()).into()));
        if node.type_params.is_some() {
            self.define_in_namespace("__type_params__", |this, dst| this.load_name(dst, TYPE_PARAMS));
        }
        if let Some(cell) = dict_cell {
            emit!(self, StoreCell { cell, src: NAMESPACE });
        }
        self.open_annotations();
        self.store_docstring(&node.body);
        self.statements(&node.body);

        self.close_class_annotations();
        self.define_constant("__static_attributes__", literals::names(&scope.static_attributes));
        if let Some(cell) = dict_cell {
            self.store_in_namespace("__classdictcell__", cell);
        }
        match class_cell {
            Some(src) => {
                self.store_in_namespace("__classcell__", src);
                emit!(self, Return { src });
            }
            None => self.return_none(),
        }
    }

    pub(super) fn define_constant(&mut self, name: &str, value: Constant) {
        self.define_in_namespace(name, |this, dst| this.load_constant(dst, value));
    }
}
