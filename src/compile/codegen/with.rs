//! `with` and `async with`.

use ruff_python_ast::{StmtWith, WithItem};
use ruff_text_size::Ranged;

use super::unwinding::Exit;
use super::{Generator, Protection, Register};
use crate::bytecode::{Constant, Intrinsic};
use crate::compile::recurse;

impl<'a> Generator<'a> {
    pub(super) fn with_items(&mut self, node: &'a StmtWith, items: &'a [WithItem]) {
        let [item, inner @ ..] = items else { return self.statements(&node.body) };
        let (failed, end, is_async) = (self.label(), self.label(), node.is_async);
        let [enter, exit] = if is_async { ["__aenter__", "__aexit__"] } else { ["__enter__", "__exit__"] };
        self.at = item.context_expr.range();

        let method = self.allocate(2);
        let (window, object) = (self.top, self.operand(&item.context_expr));
        emit!(self, LoadSpecial { window: method, object, name: self.name(exit) });
        emit!(self, LoadSpecial { window, object, name: self.name(enter) });
        self.top = window;
        let target = item.optional_vars.as_deref();
        let dst = target.filter(|_| !is_async).and_then(|target| self.local_register(target)).unwrap_or(window);
        emit!(self, CallMethod { dst, window, count: 0u16 });
        if is_async {
            self.within(self.at, |this| this.push_delegated(Intrinsic::AwaitableEnter, window));
        }

        self.enter_block(Exit::With { method, is_async, at: self.at });
        self.protect(failed, window);
        target.into_iter().for_each(|target| self.assign_fresh(target, dst));
        self.within(self.at, |this| recurse(|| this.with_items(node, inner)));
        self.leave_block();

        self.handler(failed, end, |this, exception| {
            let window = this.copy_method(method);
            this.apply(this.top, Intrinsic::ExceptionInfo, exception);
            this.push_unpacked(this.top, 3, None);
            this.call_exit(window, is_async);
            emit!(this, JumpIf { src: window, target: end, expected: true });
            emit!(this, Reraise { exception });
        });
    }

    /// Calls `__exit__(None, None, None)`. The block's protection lasts right up to the call.
    pub(super) fn exit_normally(&mut self, method: Register, is_async: bool, outside: Protection) {
        let window = if self.top == method + 2 { method } else { self.copy_method(method) };
        (0..3).for_each(|_| _ = self.push_constant(Constant::None));
        self.protection = outside;
        self.call_exit(window, is_async);
    }

    fn copy_method(&mut self, method: Register) -> Register {
        let window = self.push_copy(method);
        self.push_copy(method + 1);
        window
    }

    /// Leaves the result in the first register of `window`, which it frees.
    fn call_exit(&mut self, window: Register, is_async: bool) {
        emit!(self, CallMethod { dst: window, window, count: 3u16 });
        self.top = window;
        if is_async {
            self.within(self.at, |this| this.push_delegated(Intrinsic::AwaitableExit, window));
        }
    }
}
