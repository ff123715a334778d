//! The scopes that functions, classes, type parameters and annotations open.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, TypeParam};
use ruff_text_size::Ranged;

use super::collect::Collector;
use super::usage::*;
use super::{
    Annotation, CONDITIONAL_ANNOTATIONS, DEFAULTS, FORMAT, KEYWORD_DEFAULTS, Kind, MODULE, Privacy, ScopeId,
    TYPE_PARAMS,
};

const ANNOTATION: &str = "an annotation";

impl<'a> Collector<'a> {
    pub fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        self.bind(&function.name);
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.defaults(&function.parameters);
        self.generic(function.type_params.as_deref(), &function.name, None, |this| {
            let annotations = function.parameters.iter().filter_map(|parameter| parameter.annotation());
            let mut annotations = annotations.chain(function.returns.as_deref()).peekable();
            if annotations.peek().is_some() {
                let scope = this.open_evaluator(function, Kind::Annotations, "__annotate__");
                this.scopes.all[scope].qualified_name = this.qualify(Kind::Function, &function.name) + ".__annotate__";
                let scope = if this.options.future_annotations { this.open_unevaluated(&function.name) } else { scope };
                this.inside(scope, ANNOTATION, |this| annotations.for_each(|it| this.visit_expr(it)));
            }
            let scope = this.open(function, Kind::Function, &function.name);
            this.inside(scope, "", |this| {
                this.scope().is_async = function.is_async;
                this.parameters(&function.parameters);
                this.visit_body(&function.body);
            });
        });
    }

    pub fn lambda(&mut self, lambda: &'a ast::ExprLambda) {
        lambda.parameters.iter().for_each(|parameters| self.defaults(parameters));
        let scope = self.open(lambda, Kind::Lambda, "<lambda>");
        self.inside(scope, "", |this| {
            lambda.parameters.iter().for_each(|parameters| this.parameters(parameters));
            this.visit_expr(&lambda.body);
        });
    }

    fn defaults(&mut self, parameters: &'a ast::Parameters) {
        parameters.iter_non_variadic_params().filter_map(|it| it.default()).for_each(|it| self.visit_expr(it));
    }

    fn parameters(&mut self, parameters: &'a ast::Parameters) {
        let named = parameters.iter_non_variadic_params().map(|it| &it.parameter);
        for ast::Parameter { name, .. } in named.chain(parameters.vararg.as_deref()).chain(parameters.kwarg.as_deref())
        {
            if self.record(name, name.range, BOUND | PARAMETER) & PARAMETER != 0 {
                self.source.error(name, format!("duplicate argument '{name}' in function definition"));
            }
        }
    }

    pub fn class(&mut self, class: &'a ast::StmtClassDef) {
        self.bind(&class.name);
        class.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        let type_params = class.type_params.as_deref();
        let privacy = Privacy { class: class.name.as_str(), only: type_params };
        self.generic(type_params, &class.name, Some(privacy), |this| {
            class.arguments.iter().for_each(|arguments| this.visit_arguments(arguments));
            let scope = this.open(class, Kind::Class, &class.name);
            this.inside(scope, "", |this| {
                this.scope().privacy = Some(Privacy { only: None, ..privacy });
                if type_params.is_some() {
                    this.record(TYPE_PARAMS, class.range, USED);
                }
                this.visit_body(&class.body);
            });
        });
    }

    pub fn type_alias(&mut self, alias: &'a ast::StmtTypeAlias) {
        self.visit_expr(&alias.name);
        let name = alias.name.as_name_expr().map_or("", |name| name.id.as_str());
        self.generic(alias.type_params.as_deref(), name, None, |this| {
            this.type_value(&alias.value, name, "a type alias")
        });
    }

    /// Visits a definition, inside the scope of its type parameters if it has any.
    fn generic(
        &mut self,
        parameters: Option<&'a ast::TypeParams>,
        name: &str,
        privacy: Option<Privacy<'a>>,
        definition: impl FnOnce(&mut Self),
    ) {
        let Some(parameters) = parameters else { return definition(self) };
        let scope = self.open(parameters, Kind::TypeParameters, &format!("<generic parameters of {name}>"));
        self.inside(scope, "the definition of a generic", |this| {
            this.scope().privacy = privacy.or(this.scope().privacy);
            for name in [DEFAULTS, KEYWORD_DEFAULTS, TYPE_PARAMS] {
                this.record(name, parameters.range, BOUND);
            }
            let mut after_default = false;
            for parameter in parameters.iter() {
                this.type_parameter(parameter);
                if after_default && parameter.default().is_none() {
                    let message =
                        format!("non-default type parameter '{}' follows default type parameter", parameter.name());
                    this.source.error(parameter, message);
                }
                after_default |= parameter.default().is_some();
            }
            definition(this);
        });
    }

    fn type_parameter(&mut self, parameter: &'a TypeParam) {
        let name = parameter.name();
        if self.record(name, name.range, BOUND | TYPE_PARAMETER) & TYPE_PARAMETER != 0 {
            self.source.error(parameter, format!("duplicate type parameter '{name}'"));
        } else if name.as_str() == "__classdict__" {
            self.source.error(parameter, format!("reserved name '{name}' cannot be used for type parameter"));
        }
        if let Some(bound) = parameter.as_type_var().and_then(|variable| variable.bound.as_deref()) {
            self.type_value(
                bound,
                name,
                if bound.is_tuple_expr() { "a TypeVar constraint" } else { "a TypeVar bound" },
            );
        }
        if let Some(default) = parameter.default() {
            let description = match parameter {
                TypeParam::TypeVar(_) => "a TypeVar default",
                TypeParam::TypeVarTuple(_) => "a TypeVarTuple default",
                TypeParam::ParamSpec(_) => "a ParamSpec default",
            };
            self.type_value(default, name, description);
        }
    }

    fn type_value(&mut self, value: &'a Expr, name: &str, description: &'static str) {
        let scope = self.open_evaluator(value, Kind::TypeValue, name);
        self.inside(scope, description, |this| this.visit_expr(value));
    }

    /// Opens the scope of a function that takes an annotation format.
    fn open_evaluator(&mut self, node: impl Ranged, kind: Kind, name: &str) -> ScopeId {
        let scope = self.open(node.range(), kind, name);
        self.scopes.all[scope].symbol_mut(FORMAT, node.range()).usage |= BOUND | PARAMETER;
        scope
    }

    fn open_unevaluated(&mut self, node: impl Ranged) -> ScopeId {
        let scope = self.open(node, Kind::Annotations, "");
        self.scopes.all[scope].is_unevaluated = true;
        scope
    }

    pub fn annotated_assignment(&mut self, statement: &'a ast::StmtAnnAssign) {
        match &*statement.target {
            Expr::Name(name) if statement.simple => {
                let before = self.record(&name.id, name.range, BOUND | ANNOTATED);
                if before & (GLOBAL | NONLOCAL) != 0 && self.here.scope != MODULE {
                    let keyword = if before & GLOBAL != 0 { "global" } else { "nonlocal" };
                    self.source.error(statement, format!("annotated name '{}' can't be {keyword}", name.id));
                }
            }
            Expr::Name(_) if statement.value.is_none() => {}
            target => self.visit_expr(target),
        }
        statement.value.iter().for_each(|value| self.visit_expr(value));

        let is_kept = statement.simple && self.scope().kind.has_namespace();
        // A module can be asked for its annotations while it is still running.
        let is_conditional = self.here.is_conditional || self.here.scope == MODULE;
        if is_kept {
            self.scope().annotations.push(Annotation { statement, is_conditional });
        }
        let scope = if is_kept && !self.options.future_annotations {
            let known = self.scope().annotate;
            let scope = known.unwrap_or_else(|| self.open_evaluator(statement, Kind::Annotations, "__annotate__"));
            *self.scope().annotate.insert(scope)
        } else {
            self.open_unevaluated(statement)
        };
        self.inside(scope, ANNOTATION, |this| {
            if is_conditional {
                this.record(CONDITIONAL_ANNOTATIONS, statement.range, USED);
            }
            this.visit_expr(&statement.annotation);
        });
    }
}
