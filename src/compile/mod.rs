//! Python source to register bytecode. Like `bytecode`, this is plain data: the build script runs it too.
//!
//! `parse` gives a tree of bounded depth, `symbols` decides where each name lives, `codegen` writes a draft of each
//! function, and `assemble` tidies the draft into a body.

mod assemble;
mod codegen;
mod fold;
mod future;
mod lints;
mod literals;
mod parse;
mod source;
mod symbols;
#[cfg(test)]
mod tests;
pub mod tree;
mod unparse;

use std::sync::Arc;

pub use parse::parse;

use crate::bytecode::Unit;
use source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Exec,
    Eval,
    /// One interactive statement, whose expressions are displayed.
    Single,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub mode: Mode,
    /// From 1, assertions are dropped and `__debug__` is false. From 2, docstrings are dropped too.
    pub optimize: u8,
    /// As if the source began with `from __future__ import annotations`.
    pub future_annotations: bool,
    pub top_level_await: bool,
}

impl Options {
    pub fn new(mode: Mode) -> Options {
        Options { mode, optimize: 0, future_annotations: false, top_level_await: false }
    }
}

#[derive(Debug)]
pub struct Compiled {
    pub unit: Arc<Unit>,
    pub warnings: Vec<Warning>,
}

/// A `SyntaxWarning`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub message: String,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

impl Warning {
    /// The message of the `SyntaxError` that it becomes if warnings are errors.
    pub fn as_error(&self) -> String {
        self.message.replace(lints::DEPRECATION, "")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    Indentation,
    Tab,
    /// The source is valid, but too deeply nested or too large to compile.
    TooDeep,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub kind: ErrorKind,
    pub message: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The source line.
    pub text: String,
    /// The first line of the statement that has the error.
    pub statement_line: u32,
    /// More input could fix the error.
    pub incomplete: bool,
    /// Those about the source before the error.
    pub warnings: Vec<Warning>,
}

pub fn compile(source: &str, mut options: Options) -> Result<Compiled, CompileError> {
    let parsed = parse(source, options.mode)?;
    let source = Source::new(&parsed.source);
    options.future_annotations |= future::imports_annotations(&source, &parsed.tree);
    lints::check(&source, &parsed.tree);
    let scopes = symbols::analyze(&source, &parsed.tree, options);
    source.check()?;
    let unit = codegen::generate(&source, &scopes, &parsed.tree, options);
    source.check()?;
    Ok(Compiled { unit, warnings: source.take_warnings() })
}

/// Runs one level of a recursive walk, on a new stack segment if this one is nearly full.
fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}
