//! Statements in general, and the simpler ones in particular.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{Generator, Label};
use crate::bytecode::{Constant, Intrinsic};
use crate::compile::symbols::MODULE;
use crate::compile::{Mode, literals, recurse};

impl<'a> Generator<'a> {
    pub(super) fn module(&mut self, body: &'a [Stmt]) {
        self.at = body.first().map_or(self.at, Ranged::range);
        self.open_annotations();
        if self.context.options.mode != Mode::Single {
            self.store_docstring(body);
        }
        self.statements(body);
        self.return_none();
    }

    pub(super) fn docstring(&self, body: &[Stmt]) -> Option<Box<[u8]>> {
        let literal = literals::docstring(body).filter(|_| self.context.options.optimize < 2)?;
        Some(literals::clean_docstring(&literals::string(self.source, literal)))
    }

    pub(super) fn store_docstring(&mut self, body: &[Stmt]) {
        if let Some(text) = self.docstring(body) {
            self.define_constant("__doc__", Constant::Str(text));
        }
    }

    /// Ends the code, on the line of whatever came last.
    pub(super) fn return_none(&mut self) {
        let last = self.draft.steps.iter().rfind(|step| !step.is_cold).map_or(self.at, |step| step.range);
        self.within(last, |this| emit!(this, ReturnConst { value: this.constant(Constant::None) }));
    }

    pub(super) fn statements(&mut self, body: &'a [Stmt]) {
        let horizon = self.horizon;
        for statement in body {
            if self.source.has_failed() {
                break;
            }
            self.horizon = statement.end();
            self.within(statement, |this| recurse(|| this.statement(statement)));
        }
        self.horizon = horizon;
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(node) if self.context.options.mode == Mode::Single && self.scope == MODULE => {
                let value = self.push(&node.value);
                self.intrinsic(value, Intrinsic::Display, value);
            }
            Stmt::Expr(node) => self.discard(&node.value),
            Stmt::Assign(node) => self.assignment(&node.targets, &node.value),
            Stmt::AugAssign(node) => self.augmented_assignment(node),
            Stmt::AnnAssign(node) => self.annotated_assignment(node),
            Stmt::Delete(node) => node.targets.iter().for_each(|target| self.delete(target)),
            Stmt::If(node) => self.if_statement(node),
            Stmt::While(node) => self.while_loop(node),
            Stmt::For(node) => self.for_loop(node),
            Stmt::Break(_) | Stmt::Continue(_) => self.leave_turn(statement.is_break_stmt()),
            Stmt::Return(node) => self.return_statement(node),
            Stmt::Raise(node) => self.raise(node),
            Stmt::Assert(node) => self.assertion(node),
            Stmt::Try(node) => self.try_statement(node),
            Stmt::With(node) => self.with_items(node, &node.items),
            Stmt::Match(node) => self.match_statement(node),
            Stmt::Import(node) => node.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(node) => self.import_from(node),
            Stmt::FunctionDef(node) => self.function_definition(node),
            Stmt::ClassDef(node) => self.class_definition(node),
            Stmt::TypeAlias(node) => self.type_alias(node),
            Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    /// As `jump_if`, for the condition of a compound statement, whose operands do not outlive it.
    pub(super) fn test(&mut self, condition: &'a Expr, expected: bool, target: Label) {
        let horizon = std::mem::replace(&mut self.horizon, condition.end());
        self.jump_if(condition, expected, target);
        self.horizon = horizon;
    }

    fn if_statement(&mut self, node: &'a ast::StmtIf) {
        let end = self.label();
        let others = node.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (condition, body) in [(Some(&*node.test), &node.body)].into_iter().chain(others) {
            let next = self.label();
            condition.into_iter().for_each(|condition| self.test(condition, false, next));
            self.statements(body);
            self.goto_after(body, end);
            self.place(next);
        }
        self.place(end);
    }

    /// Jumps from the end of `body`, on its last line.
    pub(super) fn goto_after(&mut self, body: &[Stmt], target: Label) {
        self.within(body.last().map_or(self.at, Ranged::range), |this| this.goto(target));
    }

    fn raise(&mut self, node: &'a ast::StmtRaise) {
        let Some(exception) = &node.exc else { return emit!(self, RaiseHandled {}) };
        let exception = self.operand(exception);
        match &node.cause {
            Some(cause) => emit!(self, RaiseFrom { exception, cause: self.operand(cause) }),
            None => emit!(self, Raise { exception }),
        }
    }

    fn assertion(&mut self, node: &'a ast::StmtAssert) {
        if self.context.options.optimize > 0 {
            return;
        }
        let (passed, exception) = (self.label(), self.top);
        self.jump_if(&node.test, true, passed);
        node.msg.iter().for_each(|message| _ = self.push(message));
        self.at = node.test.range();
        self.reduce(Intrinsic::AssertionError, exception);
        emit!(self, Raise { exception });
        self.place(passed);
    }
}
