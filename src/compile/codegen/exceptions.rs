//! `try`, with `except`, `except*` and `finally`.

use ruff_python_ast::{self as ast, ExceptHandler};
use ruff_text_size::Ranged;

use super::displays::Sequence;
use super::unwinding::Exit;
use super::{Generator, Label, Protection, Register};
use crate::bytecode::{Constant, Intrinsic};

type Clause = ast::ExceptHandlerExceptHandler;

fn clauses(node: &ast::StmtTry) -> impl Iterator<Item = &Clause> {
    node.handlers.iter().map(|ExceptHandler::ExceptHandler(clause)| clause)
}

impl<'a> Generator<'a> {
    /// Writes the handler `label`, out of line. It gets its exception in the register at `top`, and must not fall
    /// through. The code before it goes on at `end`, which is placed after it.
    pub(super) fn handler(&mut self, label: Label, end: Label, write: impl FnOnce(&mut Self, Register)) {
        let last = self.draft.steps.last().map_or(self.at, |step| step.range);
        self.within(last, |this| this.goto(end));
        let outer = (self.protection, std::mem::replace(&mut self.is_cold, true));
        self.place(label);
        self.within(self.at, |this| {
            let exception = this.allocate(1);
            this.protection.handling = Some(exception);
            write(this, exception);
        });
        (self.protection, self.is_cold) = outer;
        self.place(end);
    }

    pub(super) fn try_statement(&mut self, node: &'a ast::StmtTry) {
        if node.finalbody.is_empty() {
            return self.try_except(node);
        }
        let (failed, end) = (self.label(), self.label());
        self.enter_block(Exit::Finally(&node.finalbody));
        self.protect(failed, self.top);
        self.try_except(node);
        self.leave_block();
        self.handler(failed, end, |this, exception| {
            this.statements(&node.finalbody);
            this.at = node.finalbody.last().map_or(this.at, Ranged::range);
            emit!(this, Reraise { exception });
        });
    }

    fn try_except(&mut self, node: &'a ast::StmtTry) {
        if node.handlers.is_empty() {
            return self.statements(&node.body);
        }
        let (failed, end, outer) = (self.label(), self.label(), self.protection);
        self.protect(failed, self.top);
        self.statements(&node.body);
        self.seal();
        self.protection = outer;
        self.statements(&node.orelse);
        self.handler(failed, end, |this, exception| {
            if node.is_star { this.except_star(node, exception, end) } else { this.except(node, exception, end) }
        });
    }

    fn except(&mut self, node: &'a ast::StmtTry, exception: Register, end: Label) {
        for (index, clause) in clauses(node).enumerate() {
            let next = self.label();
            self.at = clause.type_.as_ref().map_or(clause.range, |classes| classes.range());
            match &clause.type_ {
                Some(classes) => self.within(self.at, |this| {
                    emit!(this, JumpUnlessCaught { exception, classes: this.operand(classes), target: next });
                }),
                None if index + 1 < node.handlers.len() => self.source.error(clause, "default 'except:' must be last"),
                None => {}
            }
            self.clause_body(clause, exception, end);
            self.place(next);
        }
        emit!(self, Reraise { exception });
    }

    /// Runs the body of a clause that caught `exception`, then goes to `end`. Its name is deleted however it ends.
    fn clause_body(&mut self, clause: &'a Clause, exception: Register, end: Label) {
        let body = &clause.body;
        let Some(name) = &clause.name else {
            self.statements(body);
            return self.goto_after(body, end);
        };
        let failed = self.label();
        self.store_name(name, exception);
        self.enter_block(Exit::Caught(name));
        self.protect(failed, self.top);
        self.statements(body);
        self.leave_block();
        self.goto_after(body, end);

        self.place(failed);
        self.within(self.at, |this| {
            let exception = this.allocate(1);
            this.clear_name(name);
            emit!(this, Reraise { exception });
        });
    }

    fn except_star(&mut self, node: &'a ast::StmtTry, original: Register, end: Label) {
        let raised = self.push_with(|this, dst| this.build(Sequence::List, dst, dst));
        let matched = self.push_constant(Constant::None);
        let rest = self.push_copy(original);
        for clause in clauses(node) {
            let (failed, next, outer) = (self.label(), self.label(), self.protection);
            let Some(classes) = &clause.type_ else { continue };
            self.at = classes.range();
            self.push(classes);
            self.reduce(Intrinsic::SplitGroup, rest);
            emit!(self, Unpack { first: matched, count: 2u16, src: rest });
            emit!(self, JumpIfNone { src: matched, target: next, expected: true });

            self.enter_block(Exit::Group);
            self.protection = Protection { handling: Some(matched), ..outer };
            self.protect(failed, matched);
            self.clause_body(clause, matched, next);
            self.leave_block();
            self.protection = outer;
            self.place(failed);
            emit!(self, ListAppend { list: raised, src: matched });
            self.place(next);
        }
        emit!(self, ListAppend { list: raised, src: rest });
        emit!(self, CallIntrinsic { dst: raised, first: original, count: 2u16, intrinsic: Intrinsic::MergeGroups });
        emit!(self, JumpIfNone { src: raised, target: end, expected: true });
        emit!(self, Reraise { exception: raised });
    }
}
