//! Type parameters and `type` aliases.

use ruff_python_ast::{Expr, StmtTypeAlias, TypeParam, TypeParams};

use super::functions::Header;
use super::{Generator, Register};
use crate::bytecode::{Constant, FunctionParts, Intrinsic};
use crate::compile::literals;
use crate::compile::symbols::Kind;

/// `annotationlib.Format.VALUE`
const VALUE_FORMAT: i64 = 1;

impl<'a> Generator<'a> {
    /// Makes the function that is the scope of `parameters`, and calls it. `window` is open and has its arguments.
    /// Inside, `definition` is given the topmost temporary, a tuple of the parameters, and returns its own result.
    pub(super) fn generic(
        &mut self,
        dst: Register,
        window: Register,
        parameters: &'a TypeParams,
        definition: impl FnOnce(&mut Self, Register) -> Register,
    ) {
        let (scope, at) = (self.scopes().of(parameters, Kind::TypeParameters), self.at);
        let header = Header::with_parameters(at, self.top.saturating_sub(window + 2).into());
        let code = self.nested(scope, header, |this| {
            this.at = at;
            let tuple = this.push_with(|this, dst| {
                this.build_tuple(dst, parameters.len(), |this, index| this.push_type_parameter(&parameters[index]));
            });
            emit!(this, Return { src: definition(this, tuple) });
        });
        self.make_closure(window, scope, code);
        self.close_window(dst, window);
    }

    fn push_type_parameter(&mut self, parameter: &'a TypeParam) {
        let first = self.push_constant(literals::text(parameter.name()));
        let intrinsic = match parameter {
            TypeParam::TypeVar(variable) => {
                for is_constraints in [false, true] {
                    match variable.bound.as_deref().filter(|bound| bound.is_tuple_expr() == is_constraints) {
                        Some(bound) => self.push_type_value(bound),
                        None => self.push_constant(Constant::None),
                    };
                }
                Intrinsic::TypeVar
            }
            TypeParam::ParamSpec(_) => Intrinsic::ParamSpec,
            TypeParam::TypeVarTuple(_) => Intrinsic::TypeVarTuple,
        };
        self.reduce(intrinsic, first);
        if let Some(default) = parameter.default() {
            self.push_type_value(default);
            self.reduce(Intrinsic::SetTypeDefault, first);
        }
        self.store_name(parameter.name(), first);
    }

    /// Pushes the function that evaluates `value` on demand.
    fn push_type_value(&mut self, value: &'a Expr) -> Register {
        let scope = self.scopes().of(value, Kind::TypeValue);
        let code = self.evaluator(scope, value, |this| emit!(this, Return { src: this.push_annotation(value) }));
        self.push_with(|this, dst| {
            this.push_constant(Constant::Tuple([Constant::Int(VALUE_FORMAT)].into()));
            this.make_function(dst, scope, code, dst, FunctionParts::DEFAULTS);
        })
    }

    pub(super) fn type_alias(&mut self, node: &'a StmtTypeAlias) {
        let Expr::Name(name) = &*node.name else { return };
        let push_alias = |this: &mut Self, parameters: Option<Register>| {
            let first = this.push_constant(literals::text(&name.id));
            match parameters {
                Some(tuple) => this.push_copy(tuple),
                None => this.push_constant(Constant::None),
            };
            this.push_type_value(&node.value);
            this.reduce(Intrinsic::TypeAlias, first)
        };
        self.define(&name.id, |this, dst| match &node.type_params {
            Some(parameters) => {
                let window = this.allocate(2);
                this.generic(dst, window, parameters, |this, tuple| push_alias(this, Some(tuple)));
            }
            None => {
                let alias = push_alias(this, None);
                this.copy(dst, alias);
            }
        });
    }
}
