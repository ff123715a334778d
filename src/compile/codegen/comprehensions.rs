//! Comprehensions, which run in the frame around them, and generator expressions, which have their own.

use ruff_python_ast::{self as ast, Comprehension, Expr};
use ruff_text_size::TextSize;

use super::displays::Sequence;
use super::functions::Header;
use super::{Generator, Register};
use crate::bytecode::{ComprehensionLocal, Intrinsic, Local};
use crate::compile::recurse;
use crate::compile::symbols::{ITERATOR, Kind, Symbol};

/// What the innermost loop does.
#[derive(Clone, Copy)]
enum Element<'a> {
    Item(Sequence, Register, &'a Expr),
    Entry(Register, &'a Expr, &'a Expr),
    Yield(&'a Expr),
}

impl<'a> Generator<'a> {
    pub(super) fn comprehension(&mut self, dst: Register, node: &'a Expr) {
        let result = self.top;
        let (clauses, element) = match node {
            Expr::ListComp(list) => (&list.generators[..], Element::Item(Sequence::List, result, &list.elt)),
            Expr::SetComp(set) => (&set.generators[..], Element::Item(Sequence::Set, result, &set.elt)),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                (&generators[..], Element::Entry(result, key, value))
            }
            _ => return self.source.error(node, "dict unpacking cannot be used in dict comprehension"),
        };
        self.push_with(|this, dst| match element {
            Element::Item(kind, ..) => this.build(kind, dst, dst),
            _ => this.build_dict(dst, 0, |_, _| {}),
        });

        let scope = self.scopes().of(node, Kind::Comprehension);
        for symbol in self.scopes().variables(scope) {
            let local = self.allocate_variable(symbol);
            if symbol.is_cell || symbol.is_used_before_bound() {
                emit!(self, Unbind { local });
            }
            if symbol.is_cell {
                emit!(self, MakeCell { local });
            }
        }
        let iterable = self.loop_source(&clauses[0].iter, clauses[0].is_async);
        let outer = std::mem::replace(&mut self.scope, scope);
        self.clauses(iterable, clauses, element);
        self.scope = outer;
        self.top = result;
        self.copy(dst, result);
    }

    pub(super) fn generator_expression(&mut self, dst: Register, node: &'a ast::ExprGenerator) {
        let (scope, outermost) = (self.scopes().of(node, Kind::GeneratorExpression), &node.generators[0]);
        // As the only argument of a call, it starts at the parenthesis of the call.
        let before = &self.source.text[..node.range.start().into()];
        let opening = if node.parenthesized { None } else { before.rfind('(') };
        let start = opening.map_or(node.range.start(), |at| TextSize::new(at as u32));
        let code = self.nested(scope, Header { start, positional: 1, ..Header::default() }, |this| {
            let iterator = this.unit().symbol(ITERATOR).map_or(0, |symbol| symbol.register.get());
            this.clauses(iterator, &node.generators, Element::Yield(&node.elt));
            this.return_none();
        });
        let window = self.open_window(|this, dst| this.make_closure(dst, scope, code));
        self.push_with(|this, dst| {
            let iterable = this.collection(&outermost.iter);
            let intrinsic = if outermost.is_async { Intrinsic::AsyncIter } else { Intrinsic::Iter };
            this.within(&outermost.iter, |this| this.apply(dst, intrinsic, iterable));
        });
        self.close_window(dst, window);
    }

    /// `source` is what `loop_source` gave for the first of `clauses`.
    fn clauses(&mut self, source: Register, clauses: &'a [Comprehension], element: Element<'a>) {
        let (clause, inner) = (&clauses[0], &clauses[1..]);
        self.iterate(source, &clause.iter, &clause.target, clause.is_async, |this, next| {
            let start = this.draft.steps.len() as u32;
            clause.ifs.iter().for_each(|condition| this.jump_if(condition, false, next));
            match inner.first() {
                Some(following) => {
                    let source = this.loop_source(&following.iter, following.is_async);
                    recurse(|| this.clauses(source, inner, element));
                }
                None => this.produce(element),
            }
            if this.scopes()[this.scope].kind == Kind::Comprehension {
                this.show_variables(&clause.target, start);
            }
        });
    }

    fn produce(&mut self, element: Element<'a>) {
        match element {
            Element::Item(kind, collection, item) => self.within(item, |this| this.add(kind, collection, item)),
            Element::Entry(dict, key, value) => self.within(key, |this| this.add_entry(dict, key, value)),
            Element::Yield(item) => {
                self.within(item, |this| emit!(this, Yield { dst: this.top, src: this.operand(item) }))
            }
        }
    }

    /// Lists the variables in `target` as visible from the step `start` to here.
    fn show_variables(&mut self, target: &Expr, start: u32) {
        match target {
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().for_each(|item| self.show_variables(item, start));
            }
            Expr::Starred(starred) => self.show_variables(&starred.value, start),
            Expr::Name(name) => {
                let scope = &self.scopes()[self.scope];
                let Some(Symbol { name, is_cell, register, .. }) = scope.symbol(&scope.mangle(&name.id)) else {
                    return;
                };
                self.draft.comprehension_locals.push(ComprehensionLocal {
                    local: Local { name: (**name).into(), is_cell: *is_cell },
                    register: register.get(),
                    instructions: start..self.draft.steps.len() as u32,
                });
            }
            _ => {}
        }
    }
}
