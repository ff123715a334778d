//! `while`, `for` and `async for`. The test of a loop is at its bottom, so a turn takes one jump.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::unwinding::Exit;
use super::{Generator, Label, Register};
use crate::bytecode::Intrinsic;
use crate::compile::symbols::ITERATOR;

impl<'a> Generator<'a> {
    pub(super) fn while_loop(&mut self, node: &'a ast::StmtWhile) {
        let (body, next, end) = (self.label(), self.label(), self.label());
        self.goto(next);
        self.place(body);
        self.loop_body(&node.body, next, end);
        self.place(next);
        self.test(&node.test, true, body);
        self.statements(&node.orelse);
        self.place(end);
    }

    pub(super) fn for_loop(&mut self, node: &'a ast::StmtFor) {
        let end = self.label();
        self.within(&*node.iter, |this| {
            let source = this.loop_source(&node.iter, node.is_async);
            this.iterate(source, &node.iter, &node.target, node.is_async, |this, next| {
                this.loop_body(&node.body, next, end)
            });
        });
        self.statements(&node.orelse);
        self.place(end);
    }

    fn loop_body(&mut self, body: &'a [Stmt], next: Label, end: Label) {
        self.enter_block(Exit::Loop { next, end });
        self.statements(body);
        self.leave_block();
    }

    /// Evaluates what a loop runs over, for `iterate` to take at once: an iterable, in a register that may be free
    /// already, or an asynchronous iterator.
    pub(super) fn loop_source(&mut self, iterable: &'a Expr, is_async: bool) -> Register {
        let source = self.within(iterable, |this| this.collection(iterable));
        if !is_async {
            return source;
        }
        self.push_with(|this, dst| this.within(iterable, |this| this.apply(dst, Intrinsic::AsyncIter, source)))
    }

    /// Assigns each item of `source` to `target` and runs `body`, which is given the label that starts the next turn.
    pub(super) fn iterate(
        &mut self,
        source: Register,
        iterable: &Expr,
        target: &'a Expr,
        is_async: bool,
        body: impl FnOnce(&mut Self, Label),
    ) {
        self.within(iterable, |this| {
            if is_async { this.iterate_async(source, target, body) } else { this.iterate_sync(source, target, body) }
        });
    }

    fn iterate_sync(&mut self, src: Register, target: &'a Expr, write_body: impl FnOnce(&mut Self, Label)) {
        let (body, next) = (self.label(), self.label());
        let state = self.allocate(3);
        // The maker of a generator expression has called `__iter__` on its outermost iterable.
        let is_ready = self.unit().symbol(ITERATOR).is_some_and(|symbol| symbol.register.get() == src);
        emit!(self, StartLoop { state, src, is_ready });
        self.goto(next);
        self.place(body);
        let dst = self.local_register(target).unwrap_or(self.top);
        self.assign_fresh(target, dst);
        self.within(self.at, |this| write_body(this, next));
        self.place(next);
        emit!(self, ForIter { dst, state, body, is_unpacked: target.is_tuple_expr() });
    }

    fn iterate_async(&mut self, iterator: Register, target: &'a Expr, body: impl FnOnce(&mut Self, Label)) {
        let (next, failed, end) = (self.label(), self.label(), self.label());
        let (outer, item) = (self.protection, self.top);
        self.place(next);
        self.protect(failed, item);
        self.push_delegated(Intrinsic::AsyncNext, iterator);
        (self.protection, self.top) = (outer, item);
        self.assign_fresh(target, item);
        self.within(self.at, |this| body(this, next));
        self.goto(next);

        self.place(failed);
        let exception = self.allocate(1);
        self.apply(self.top, Intrinsic::EndsAsyncLoop, exception);
        emit!(self, JumpIf { src: self.top, target: end, expected: true });
        emit!(self, Reraise { exception });
        self.place(end);
    }
}
