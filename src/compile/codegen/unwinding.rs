//! `return`, `break` and `continue`, and the blocks that they must leave in good order.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::TextRange;

use super::{Generator, Label, Protection, Register};
use crate::bytecode::{Constant, Handler, Instruction};

/// CPython's limit.
const MAX_BLOCKS: usize = 21;

/// What leaving a block takes.
#[derive(Clone, Copy)]
pub enum Exit<'a> {
    Loop {
        next: Label,
        end: Label,
    },
    Finally(&'a [Stmt]),
    /// The name of `except ... as name` is deleted.
    Caught(&'a str),
    /// `method` and the register after it hold `__exit__` or `__aexit__`.
    With {
        method: Register,
        is_async: bool,
        at: TextRange,
    },
    /// An `except*` clause cannot be left by a jump.
    Group,
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    exit: Exit<'a>,
    /// The protection around the block, under which its exit runs.
    outside: Protection,
}

impl<'a> Generator<'a> {
    /// From here on, an exception goes into `register` and on to `target`.
    pub(super) fn protect(&mut self, target: Label, register: Register) {
        self.protection.handler = Some(Handler { target: target.0 as u32, register });
    }

    pub(super) fn enter_block(&mut self, exit: Exit<'a>) {
        if self.blocks.len() == MAX_BLOCKS {
            self.source.error(self.at, "too many statically nested blocks");
        }
        self.blocks.push(Block { exit, outside: self.protection });
    }

    /// Runs the exit of the innermost block, and forgets the block.
    pub(super) fn leave_block(&mut self) {
        let Block { exit, outside } = self.blocks.pop().expect("blocks are left as they were entered");
        match exit {
            Exit::Loop { .. } | Exit::Group => {}
            Exit::Finally(body) => {
                self.seal();
                self.protection = outside;
                self.statements(body);
            }
            Exit::Caught(name) => {
                self.seal();
                self.protection = outside;
                self.clear_name(name);
            }
            Exit::With { method, is_async, at } => {
                self.within(at, |this| this.exit_normally(method, is_async, outside))
            }
        }
    }

    /// An interrupt that arrives during a call is raised by the instruction after it. So a protected range that ends
    /// with a call needs one more instruction, or the interrupt would skip its handler.
    pub(super) fn seal(&mut self) {
        let Some(last) = self.draft.steps.last().filter(|step| step.handler == self.protection.handler) else { return };
        if last.instruction.call_window().is_some() || matches!(last.instruction, Instruction::CallUnpacked(_)) {
            self.within(last.range, |this| this.load_constant(this.top, Constant::None));
        }
    }

    /// Leaves all but the outermost `depth` blocks and runs `jump`. The code that follows is inside them again.
    fn unwind(&mut self, depth: usize, jump: impl FnOnce(&mut Self)) {
        let (left, protection) = (self.blocks[depth..].to_vec(), self.protection);
        for block in left.iter().rev() {
            if matches!(block.exit, Exit::Group) {
                self.source.error(self.at, "'break', 'continue' and 'return' cannot appear in an except* block");
            }
            self.leave_block();
        }
        jump(self);
        self.blocks.extend(left);
        self.protection = protection;
    }

    pub(super) fn leave_turn(&mut self, is_break: bool) {
        let innermost = self.blocks.iter().enumerate().rev().find_map(|(depth, block)| match block.exit {
            Exit::Loop { next, end } => Some((depth, if is_break { end } else { next })),
            _ => None,
        });
        match innermost {
            Some((depth, target)) => self.unwind(depth, |this| this.goto(target)),
            None if self.blocks.iter().any(|block| matches!(block.exit, Exit::Group)) => self.unwind(0, |_| {}),
            None if is_break => self.source.error(self.at, "'break' outside loop"),
            None => self.source.error(self.at, "'continue' not properly in loop"),
        }
    }

    pub(super) fn return_statement(&mut self, node: &'a ast::StmtReturn) {
        if self.unit().kind.has_namespace() {
            self.source.error(node, "'return' outside function");
        }
        let Some(value) = &node.value else { return self.return_constant(Constant::None) };
        if self.unit().is_async && self.unit().is_generator {
            self.source.error(node, "'return' with value in async generator");
        }
        self.return_value(value);
    }

    /// The body of a lambda or of `eval`.
    pub(super) fn return_expression(&mut self, value: &'a Expr) {
        self.within(value, |this| this.return_value(value));
    }

    fn return_value(&mut self, value: &'a Expr) {
        if let Some(constant) = self.fold(value) {
            return self.return_constant(constant);
        }
        let may_rebind = self.blocks.iter().any(|block| matches!(block.exit, Exit::Finally(_) | Exit::Caught(_)));
        let src = if may_rebind { self.push(value) } else { self.operand(value) };
        self.unwind(0, |this| emit!(this, Return { src }));
    }

    fn return_constant(&mut self, constant: Constant) {
        self.unwind(0, |this| emit!(this, ReturnConst { value: this.constant(constant) }));
    }
}
