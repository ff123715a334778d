//! Annotations, which an `__annotate__` function evaluates on demand, or which are kept as text.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::displays::Sequence;
use super::functions::Header;
use super::names::NAMESPACE;
use super::{Generator, Register};
use crate::bytecode::{CompareOp, Constant, Intrinsic, Test};
use crate::compile::symbols::{CONDITIONAL_ANNOTATIONS, Kind, MODULE, ScopeId};
use crate::compile::{literals, unparse};

/// `annotationlib.Format.VALUE_WITH_FAKE_GLOBALS`, the last format that compiled code supports.
const LAST_FORMAT: i64 = 2;
const FORMAT_REGISTER: Register = 0;

impl<'a> Generator<'a> {
    /// Compiles a function that takes a format, and runs `body` if it supports that one.
    pub(super) fn evaluator(&mut self, scope: ScopeId, node: impl Ranged, body: impl FnOnce(&mut Self)) -> Constant {
        let header = Header { positional_only: 1, ..Header::with_parameters(node, 1) };
        self.nested(scope, header, |this| {
            let (target, exception) = (this.label(), this.top);
            let (rhs, test) = (this.constant(Constant::Int(LAST_FORMAT)), Test::new(CompareOp::Gt, false));
            emit!(this, JumpIfCompareConst { lhs: FORMAT_REGISTER, target, rhs, test });
            this.intrinsic(exception, Intrinsic::NotImplementedError, exception);
            emit!(this, Raise { exception });
            this.place(target);
            body(this);
        })
    }

    /// The value of `*Ts` is the one item that `Ts` yields.
    pub(super) fn push_annotation(&mut self, annotation: &'a Expr) -> Register {
        let Expr::Starred(starred) = annotation else { return self.push(annotation) };
        let src = self.push(&starred.value);
        emit!(self, Unpack { first: src, count: 1u16, src });
        src
    }

    fn push_annotation_or_text(&mut self, annotation: &'a Expr) -> Register {
        if self.context.options.future_annotations {
            self.push_constant(literals::text(&unparse::unparse(self.source, annotation)))
        } else {
            self.push_annotation(annotation)
        }
    }

    /// Pushes the function's `__annotate__`, if it has annotations.
    pub(super) fn push_function_annotations(&mut self, node: &'a ast::StmtFunctionDef) -> bool {
        // CPython lists the positional-only parameters after the other positional ones.
        let mut parameters: Vec<_> = node.parameters.iter().collect();
        let (positional_only, others) = (node.parameters.posonlyargs.len(), node.parameters.args.len());
        parameters[..positional_only + others].rotate_left(positional_only);
        let parameters = parameters.into_iter().filter_map(|it| Some((it.name().as_str(), it.annotation()?)));
        let entries: Vec<_> = parameters.chain(node.returns.as_deref().map(|returns| ("return", returns))).collect();
        if entries.is_empty() {
            return false;
        }
        let scope = self.scopes().of(node, Kind::Annotations);
        let code = self.evaluator(scope, self.at, |this| {
            let src = this.top;
            this.build_dict(src, entries.len(), |this, index| {
                this.push_constant(this.mangled(entries[index].0));
                this.push_annotation_or_text(entries[index].1);
            });
            emit!(this, Return { src });
        });
        self.push_with(|this, dst| this.make_closure(dst, scope, code));
        true
    }

    /// Prepares a module or a class body for its annotated assignments.
    pub(super) fn open_annotations(&mut self) {
        let empty_set = |this: &mut Self, dst| this.build(Sequence::Set, dst, dst);
        if self.unit().annotations.is_empty() {
            return;
        }
        if self.context.options.future_annotations {
            self.apply(self.top, Intrinsic::SetUpAnnotations, NAMESPACE);
        } else if self.scope == MODULE {
            self.define_in_namespace("__annotate__", Self::make_annotate);
            empty_set(self, self.top);
            emit!(self, StoreGlobal { src: self.top, site: self.name(CONDITIONAL_ANNOTATIONS) });
        } else if let Some(variable) = self.unit().class_cell(CONDITIONAL_ANNOTATIONS) {
            empty_set(self, self.top);
            emit!(self, StoreCell { cell: self.cell(variable), src: self.top });
        }
    }

    pub(super) fn close_class_annotations(&mut self) {
        if self.unit().annotate.is_some() {
            self.define_in_namespace("__annotate_func__", Self::make_annotate);
        }
    }

    fn make_annotate(&mut self, dst: Register) {
        let (annotations, Some(scope)) = (&self.unit().annotations, self.unit().annotate) else { return };
        let code = self.evaluator(scope, TextRange::empty(self.at.start()), |this| {
            let dict = this.push_with(|this, dst| this.build_dict(dst, 0, |_, _| {}));
            for annotation in annotations {
                let (statement, skip) = (annotation.statement, this.label());
                this.within(statement, |this| {
                    if annotation.is_conditional {
                        let item = this.push_constant(identify(statement));
                        let container = this.push_name(CONDITIONAL_ANNOTATIONS);
                        emit!(this, Contains { dst: item, item, container, expected: true });
                        emit!(this, JumpIf { src: item, target: skip, expected: false });
                    }
                    this.store_annotation(dict, statement);
                });
                this.place(skip);
            }
            emit!(this, Return { src: dict });
        });
        self.make_closure(dst, scope, code);
    }

    fn store_annotation(&mut self, container: Register, statement: &'a ast::StmtAnnAssign) {
        let Expr::Name(name) = &*statement.target else { return };
        let src = self.push_annotation_or_text(&statement.annotation);
        emit!(self, SetItem { container, key: self.push_constant(self.mangled(&name.id)), src });
    }

    pub(super) fn annotated_assignment(&mut self, statement: &'a ast::StmtAnnAssign) {
        self.within(statement, |this| match (&statement.value, &*statement.target) {
            (Some(value), target) => this.assign_expression(target, value),
            (None, Expr::Attribute(attribute)) => this.discard(&attribute.value),
            (None, Expr::Subscript(item)) => [&item.value, &item.slice].into_iter().for_each(|part| this.discard(part)),
            (None, _) => {}
        });

        let annotations = &self.unit().annotations;
        let Ok(index) = annotations.binary_search_by_key(&statement.start(), |it| it.statement.start()) else { return };
        let dst = self.allocate(1);
        if self.context.options.future_annotations {
            emit!(self, LoadName { dst, namespace: NAMESPACE, site: self.name("__annotations__") });
            self.store_annotation(dst, statement);
        } else if annotations[index].is_conditional {
            let name = self.name(CONDITIONAL_ANNOTATIONS);
            match self.unit().class_cell(CONDITIONAL_ANNOTATIONS) {
                Some(variable) => emit!(self, LoadCell { dst, cell: self.cell(variable), name }),
                None => emit!(self, LoadGlobal { dst, site: name }),
            }
            // An ordinary call, since a program can rebind the global to something that is not a set.
            emit!(self, LoadMethod { window: dst, object: dst, site: self.name("add") });
            self.allocate(1);
            self.push_constant(identify(statement));
            emit!(self, CallMethod { dst, window: dst, count: 1u16 });
        }
    }
}

/// What stands for `statement` in the set of those that have run.
fn identify(statement: &ast::StmtAnnAssign) -> Constant {
    Constant::Int(statement.start().to_u32().into())
}
