//! What expressions do to scopes: names, comprehensions, `:=`, `yield` and `await`.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext};
use ruff_text_size::Ranged;

use super::collect::Collector;
use super::usage::*;
use super::{CLASS, ITERATOR, Kind, MODULE};

const ASYNC_COMPREHENSION: &str = "asynchronous comprehension outside of an asynchronous function";

impl<'a> Collector<'a> {
    pub fn expression(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) => return self.name(name),
            Expr::Named(named) => return self.named(named),
            Expr::Lambda(lambda) => return self.lambda(lambda),
            Expr::ListComp(it) => {
                return self.comprehension(expression, &it.generators, [&*it.elt], "list comprehension");
            }
            Expr::SetComp(it) => {
                return self.comprehension(expression, &it.generators, [&*it.elt], "set comprehension");
            }
            Expr::Generator(it) => {
                return self.comprehension(expression, &it.generators, [&*it.elt], "generator expression");
            }
            Expr::DictComp(it) => {
                let elements = it.key.as_deref().into_iter().chain([&*it.value]);
                return self.comprehension(expression, &it.generators, elements, "dict comprehension");
            }
            Expr::Attribute(attribute) if attribute.ctx == ExprContext::Store => self.attribute_store(attribute),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yields(expression),
            Expr::Await(_) => self.awaits(expression),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn name(&mut self, name: &ast::ExprName) {
        if name.ctx == ExprContext::Load {
            self.record(&name.id, name.range, USED);
            if name.id.as_str() == "super" && !self.scope().kind.has_namespace() {
                self.record(CLASS, name.range, USED);
            }
        } else if name.ctx == ExprContext::Del && name.id.as_str() == "__debug__" {
            self.source.error(name, "cannot delete __debug__");
        } else if self.record(&name.id, name.range, BOUND) & BOUND_OUTSIDE != 0 {
            let message = format!("comprehension inner loop cannot rebind assignment expression target '{}'", name.id);
            self.source.error(name, message);
        }
    }

    fn attribute_store(&mut self, attribute: &'a ast::ExprAttribute) {
        if attribute.attr.as_str() == "__debug__" {
            self.source.error(attribute, "cannot assign to __debug__");
        }
        if attribute.value.as_name_expr().is_some_and(|name| name.id.as_str() == "self") {
            let unit = self.scope().unit;
            let mut outer = self.scopes[unit].parent;
            while !self.scopes[outer].kind.has_namespace() {
                outer = self.scopes[outer].parent;
            }
            self.scopes.all[outer].static_attributes.insert(attribute.attr.as_str());
        }
    }

    /// Reports `what` if the current scope is one of the annotation scopes, where it has no meaning.
    fn refuse_in_annotation(&mut self, node: impl Ranged, what: &str) {
        if self.scope().kind.is_annotation() {
            self.source.error(node, format!("{what} expression cannot be used within {}", self.here.description));
        }
    }

    fn yields(&mut self, expression: &Expr) {
        self.refuse_in_annotation(expression, "yield");
        let kind = self.scope().kind;
        let keyword = if expression.is_yield_expr() { "yield" } else { "yield from" };
        if kind.is_comprehension() {
            self.source.error(expression, format!("'yield' inside {}", self.here.description));
        } else if kind.has_namespace() {
            self.source.error(expression, format!("'{keyword}' outside function"));
        } else if self.scope().is_async && !expression.is_yield_expr() {
            self.source.error(expression, "'yield from' inside async function");
        }
        self.scope().is_generator = true;
    }

    fn awaits(&mut self, expression: &Expr) {
        self.refuse_in_annotation(expression, "await");
        if !self.permit_waiting() {
            let problem = match self.scope().kind {
                Kind::Comprehension => ASYNC_COMPREHENSION,
                Kind::Module | Kind::Class => "'await' outside function",
                _ => "'await' outside async function",
            };
            self.source.error(expression, problem);
        }
    }

    fn named(&mut self, named: &'a ast::ExprNamed) {
        self.refuse_in_annotation(named, "named");
        if self.here.in_comprehension_iterable {
            self.source.error(named, "assignment expression cannot be used in a comprehension iterable expression");
        }
        self.visit_expr(&named.value);
        let Expr::Name(target) = &*named.target else { return };
        let name = self.scope().mangle(&target.id);

        let mut owner = self.here.scope;
        while self.scopes[owner].kind.is_comprehension() {
            if self.scopes[owner].symbol(&name).is_some_and(|symbol| symbol.has(BOUND)) {
                let message =
                    format!("assignment expression cannot rebind comprehension iteration variable '{}'", target.id);
                self.source.error(target, message);
            }
            owner = self.scopes[owner].parent;
        }
        if owner != self.here.scope {
            let place = match self.scopes[owner].kind {
                Kind::Class => Some("in a class body"),
                Kind::TypeParameters => Some("within the definition of a generic"),
                Kind::TypeValue => Some("in a type alias"),
                Kind::Annotations => Some("in an annotation"),
                _ => None,
            };
            if let Some(place) = place {
                self.source
                    .error(target, format!("assignment expression within a comprehension cannot be used {place}"));
            }
            self.record(&target.id, target.range, BOUND_OUTSIDE);
            if owner == MODULE {
                self.scopes.all[MODULE].symbol_mut(&name, target.range).usage |= GLOBAL_INSIDE;
            }
        }
        self.inside(owner, "", |this| {
            this.record(&target.id, target.range, BOUND);
            this.scope().symbol_mut(&name, target.range).rebound_at.insert(named.end());
        });
    }

    fn comprehension(
        &mut self,
        node: &Expr,
        clauses: &'a [ast::Comprehension],
        elements: impl IntoIterator<Item = &'a Expr>,
        description: &'static str,
    ) {
        self.iterable(&clauses[0].iter);
        let kind = if node.is_generator_expr() { Kind::GeneratorExpression } else { Kind::Comprehension };
        let scope = self.open(node, kind, "<genexpr>");
        self.inside(scope, description, |this| {
            if kind == Kind::GeneratorExpression {
                this.scope().is_generator = true;
                this.record(ITERATOR, node.range(), BOUND | PARAMETER);
            }
            for (index, clause) in clauses.iter().enumerate() {
                if index > 0 {
                    this.iterable(&clause.iter);
                }
                if clause.is_async && !this.permit_waiting() {
                    this.source.error(node, ASYNC_COMPREHENSION);
                }
                this.visit_expr(&clause.target);
                clause.ifs.iter().for_each(|condition| this.visit_expr(condition));
            }
            elements.into_iter().for_each(|element| this.visit_expr(element));
        });
    }

    fn iterable(&mut self, iterable: &'a Expr) {
        let outer = std::mem::replace(&mut self.here.in_comprehension_iterable, true);
        self.visit_expr(iterable);
        self.here.in_comprehension_iterable = outer;
    }
}
