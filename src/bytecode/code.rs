//! A compiled function, class body or module.

use std::sync::Arc;

use super::{Instruction, LazyBody};

/// The bits of `co_flags`.
pub mod flags {
    pub const OPTIMIZED: u32 = 0x1;
    pub const NEWLOCALS: u32 = 0x2;
    pub const VARARGS: u32 = 0x4;
    pub const VARKEYWORDS: u32 = 0x8;
    pub const NESTED: u32 = 0x10;
    pub const GENERATOR: u32 = 0x20;
    pub const COROUTINE: u32 = 0x80;
    pub const ITERABLE_COROUTINE: u32 = 0x100;
    pub const ASYNC_GENERATOR: u32 = 0x200;
    pub const FUTURE_ANNOTATIONS: u32 = 0x100_0000;
    /// The first constant is the docstring.
    pub const HAS_DOCSTRING: u32 = 0x400_0000;
    pub const METHOD: u32 = 0x800_0000;
}

/// What defining a function needs. The rest is in its [`Body`], which only a call needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub name: Box<str>,
    pub qualified_name: Box<str>,
    pub first_line: u32,
    pub flags: u32,
    /// Positional parameters, the positional-only ones included.
    pub positional_count: u16,
    pub positional_only_count: u16,
    pub keyword_only_count: u16,
    /// The variables of the closure, in its order.
    pub free_names: Box<[Box<str>]>,
    /// The docstring as WTF-8, if `flags` has `HAS_DOCSTRING`.
    pub doc: Option<Box<[u8]>>,
    pub body: LazyBody,
}

impl Unit {
    pub fn body(&self) -> &Body {
        self.body.get()
    }
}

/// Registers hold the locals first, then temporaries.
///
/// The locals of a function start with its parameters: positional, keyword-only, `*args`, `**kwargs`. The others start
/// unbound. Code without `OPTIMIZED` (a module, a class body, `eval`) is passed its namespace as local 0, named
/// `.namespace`. Temporaries start with arbitrary contents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub locals: Vec<Local>,
    pub comprehension_locals: Vec<ComprehensionLocal>,
    pub register_count: u16,
    pub instructions: Vec<Instruction>,
    /// One for each instruction.
    pub notes: Vec<Note>,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Box<str>,
    /// The register holds a cell, once `MakeCell` has run.
    pub is_cell: bool,
}

/// A variable of an inlined comprehension: a temporary that `locals()` shows while `instructions` run.
#[derive(Clone, Debug, PartialEq)]
pub struct ComprehensionLocal {
    pub local: Local,
    pub register: u16,
    pub instructions: std::ops::Range<u32>,
}

/// What the slow paths know about an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Note {
    pub span: Span,
    /// Registers from this one up hold nothing that this instruction or a later one reads before writing it. The
    /// collector clears them, and a suspended generator does not keep them. Never below the count of locals.
    pub live_registers: u16,
    pub handler: Option<Handler>,
    /// The register with the exception that the innermost enclosing `except`, `finally` or `__exit__` call is handling.
    /// `sys.exception()` and `__context__` are read from it, so entering and leaving a handler costs nothing.
    pub handling: Option<u16>,
}

/// Where an exception goes: into `register`, and on to the instruction `target`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub target: u32,
    pub register: u16,
}

/// Lines count from 1, and columns in UTF-8 bytes from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub line: u32,
    pub end_line: u32,
    pub column: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// Past `i64`: a sign, and 64-bit limbs from the least significant.
    BigInt {
        negative: bool,
        limbs: Box<[u64]>,
    },
    Float(f64),
    Complex {
        real: f64,
        imaginary: f64,
    },
    /// UTF-8 in which each surrogate is encoded on its own, paired or not.
    Str(Box<[u8]>),
    /// A string that may name a variable or an attribute, though it is no identifier. Only a syntax tree can give one.
    OddName(Box<[u8]>),
    Bytes(Box<[u8]>),
    Tuple(Box<[Constant]>),
    FrozenSet(Box<[Constant]>),
    Slice(Box<[Constant; 3]>),
    Code(Arc<Unit>),
}
