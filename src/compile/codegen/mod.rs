//! Writes the draft of each function from its syntax tree.
//!
//! Temporaries form a stack: the registers below `top` are in use, and `top` becomes each note's `live_registers`.
//! An expression writes its destination last of all, so the destination can be a variable that the expression reads,
//! or the free register at `top`, which its own temporaries use first.

/// `emit!(self, Move { dst, src })` appends that instruction, converting each operand from a plain register or index.
macro_rules! emit {
    ($generator:expr, $name:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let operands = crate::bytecode::op::$name { $($field: Into::into(emit!(@value $field $($value)?))),* };
        $generator.append(operands.into())
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}

mod annotations;
mod assignment;
mod calls;
mod classes;
mod comprehensions;
mod conditions;
mod displays;
mod exceptions;
mod expression;
mod functions;
mod imports;
mod loops;
mod names;
mod patterns;
mod statement;
mod strings;
mod type_parameters;
mod unwinding;
mod with;

use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;
use ruff_python_ast::{Expr, Mod};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::assemble::{Draft, Step};
use super::fold::Folder;
use super::symbols::{MODULE, Scope, ScopeId, Scopes, Symbol};
use super::{Options, Source, literals};
use crate::bytecode::{Const, Constant, Handler, Instruction, Intrinsic, Jump, Unit};
use unwinding::Block;

type Register = u16;
type Label = Jump;

/// Leaves room for the windows that reach a little above `top`.
const MAX_REGISTERS: usize = u16::MAX as usize - 16;
/// Only `finally` blocks, which are copied to each of their exits, can make code outgrow its source like this.
const MAX_STEPS_PER_BYTE: usize = 16;
const SPARE_STEPS: usize = 1 << 18;

/// What all the functions of one source share.
struct Context<'a> {
    source: &'a Source<'a>,
    scopes: &'a Scopes<'a>,
    options: Options,
    folder: Folder<'a>,
    steps_left: Cell<usize>,
}

/// How the instructions being written relate to exceptions.
#[derive(Clone, Copy, Default)]
struct Protection {
    /// Its target is a label.
    handler: Option<Handler>,
    handling: Option<Register>,
}

struct Generator<'a> {
    context: &'a Context<'a>,
    source: &'a Source<'a>,
    /// The innermost scope: the function's own, or that of a comprehension in it.
    scope: ScopeId,
    /// The first positional parameter, which `super()` takes as its object.
    receiver: Option<&'a Symbol>,
    draft: Draft,
    constant_indexes: HashMap<Vec<u8>, Const>,
    top: Register,
    /// The source of the instructions being written.
    at: TextRange,
    /// No operand is held past here, so a later `:=` cannot disturb one.
    horizon: TextSize,
    protection: Protection,
    is_cold: bool,
    blocks: Vec<Block<'a>>,
}

pub fn generate<'a>(source: &'a Source<'a>, scopes: &'a Scopes<'a>, tree: &'a Mod, options: Options) -> Arc<Unit> {
    let folder = Folder::new(source, options.optimize == 0);
    let steps_left = Cell::new(SPARE_STEPS + source.text.len() * MAX_STEPS_PER_BYTE);
    let context = Context { source, scopes, options, folder, steps_left };
    let mut generator = Generator::new(&context, MODULE, TextRange::default());
    generator.prologue();
    match tree {
        Mod::Module(module) => generator.module(&module.body),
        Mod::Expression(expression) => generator.return_expression(&expression.body),
    }
    generator.finish(functions::Header::default())
}

impl<'a> Generator<'a> {
    fn new(context: &'a Context<'a>, scope: ScopeId, at: TextRange) -> Generator<'a> {
        Generator {
            context,
            source: context.source,
            scope,
            receiver: None,
            draft: Draft::default(),
            constant_indexes: HashMap::default(),
            top: 0,
            at,
            horizon: TextSize::new(u32::MAX),
            protection: Protection::default(),
            is_cold: false,
            blocks: Vec::new(),
        }
    }

    fn scopes(&self) -> &'a Scopes<'a> {
        self.context.scopes
    }

    /// The scope of the code being written, which is never a comprehension.
    fn unit(&self) -> &'a Scope<'a> {
        &self.scopes()[self.scopes()[self.scope].unit]
    }

    fn fold(&self, expression: &Expr) -> Option<Constant> {
        self.context.folder.fold(expression)
    }

    fn append(&mut self, instruction: Instruction) {
        match self.context.steps_left.get().checked_sub(1) {
            Some(left) => self.context.steps_left.set(left),
            None => self.source.too_large(self.at, "'finally' blocks are too complex to compile"),
        }
        let Protection { handler, handling } = self.protection;
        self.draft.steps.push(Step {
            instruction,
            range: self.at,
            top: self.top,
            handler,
            handling,
            is_cold: self.is_cold,
        });
    }

    /// Runs `write` with its instructions attributed to `node`, then frees the temporaries that it took.
    fn within<T>(&mut self, node: impl Ranged, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.at, node.range()), self.top);
        let result = write(self);
        (self.at, self.top) = outer;
        result
    }

    /// Takes `count` consecutive temporaries, and returns the first.
    fn allocate(&mut self, count: usize) -> Register {
        let first = self.top;
        if usize::from(first) + count <= MAX_REGISTERS {
            self.top += count as Register;
        } else {
            self.source.too_large(self.at, "too many variables and temporary values in one function");
        }
        first
    }

    /// Takes the next temporary, once `write` has filled it.
    fn push_with(&mut self, write: impl FnOnce(&mut Self, Register)) -> Register {
        let dst = self.top;
        write(self, dst);
        self.top = dst;
        self.allocate(1)
    }

    fn push_constant(&mut self, constant: Constant) -> Register {
        self.push_with(|this, dst| this.load_constant(dst, constant))
    }

    fn push_copy(&mut self, src: Register) -> Register {
        self.push_with(|this, dst| this.copy(dst, src))
    }

    fn load_constant(&mut self, dst: Register, constant: Constant) {
        emit!(self, LoadConst { dst, value: self.constant(constant) });
    }

    fn copy(&mut self, dst: Register, src: Register) {
        if dst != src {
            emit!(self, Move { dst, src });
        }
    }

    /// Calls `intrinsic` with the temporaries from `first` up, and frees them.
    fn intrinsic(&mut self, dst: Register, intrinsic: Intrinsic, first: Register) {
        emit!(self, CallIntrinsic { dst, first, count: self.top - first, intrinsic });
        self.top = first;
    }

    /// Replaces the temporaries from `first` up by the result of `intrinsic` on them.
    fn reduce(&mut self, intrinsic: Intrinsic, first: Register) -> Register {
        self.intrinsic(first, intrinsic, first);
        self.allocate(1)
    }

    /// Calls an intrinsic of one argument, which can be in any register.
    fn apply(&mut self, dst: Register, intrinsic: Intrinsic, argument: Register) {
        emit!(self, CallIntrinsic { dst, first: argument, count: 1u16, intrinsic });
    }

    fn constant(&mut self, constant: Constant) -> Const {
        let next = Const(self.draft.constants.len() as u64);
        let index = match constant {
            Constant::Code(_) => next,
            _ => *self.constant_indexes.entry(constant.encode()).or_insert(next),
        };
        if index == next {
            self.draft.constants.push(constant);
        }
        index
    }

    /// The constant for an identifier, mangled if it is private.
    fn name(&mut self, name: &str) -> Const {
        self.constant(self.mangled(name))
    }

    fn mangled(&self, name: &str) -> Constant {
        literals::text(&self.scopes()[self.scope].mangle(name))
    }

    fn label(&mut self) -> Label {
        self.draft.labels.push(0);
        Jump(self.draft.labels.len() as i32 - 1)
    }

    fn place(&mut self, label: Label) {
        self.draft.labels[label.0 as usize] = self.draft.steps.len();
    }

    fn goto(&mut self, target: Label) {
        emit!(self, Goto { target });
    }
}
