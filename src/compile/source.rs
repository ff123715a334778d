//! The text being compiled: positions in it, and complaints about it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{CompileError, ErrorKind, Warning};
use crate::bytecode::Span;

/// A pass reports an error here and carries on, so none has to unwind. Only the first error is kept.
pub struct Source<'a> {
    pub text: &'a str,
    line_starts: Vec<u32>,
    error: OnceCell<CompileError>,
    /// A set, since a `finally` body is compiled more than once.
    warnings: RefCell<BTreeSet<(Stage, TextSize, String)>>,
}

/// Warnings about how tokens are spelled come before those about what they mean.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Spelling,
    Meaning,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Source<'a> {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let line_starts = [0].into_iter().chain(after_newlines).collect();
        Source { text, line_starts, error: OnceCell::new(), warnings: RefCell::default() }
    }

    pub fn slice(&self, node: impl Ranged) -> &'a str {
        &self.text[node.range()]
    }

    pub fn line(&self, offset: TextSize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset.to_u32()) as u32
    }

    pub fn span(&self, range: TextRange) -> Span {
        let line = self.line(range.start());
        let is_one_line = self.line_starts.get(line as usize).is_none_or(|&next| range.end().to_u32() < next);
        let end_line = if is_one_line { line } else { self.line(range.end()) };
        let column = |offset: TextSize, line: u32| offset.to_u32() - self.line_starts[line as usize - 1];
        Span { line, end_line, column: column(range.start(), line), end_column: column(range.end(), end_line) }
    }

    pub fn describe(&self, kind: ErrorKind, range: TextRange, message: impl Into<String>) -> CompileError {
        let span = self.span(range);
        let text = |line: u32| {
            let rest = &self.text[self.line_starts[line as usize - 1] as usize..];
            rest.split_inclusive('\n').next().unwrap_or_default()
        };
        let column = |line, bytes: u32| text(line).char_indices().take_while(|&(at, _)| at < bytes as usize).count();
        CompileError {
            kind,
            message: message.into(),
            line: span.line,
            column: column(span.line, span.column) as u32 + 1,
            end_line: span.end_line,
            end_column: column(span.end_line, span.end_column) as u32 + 1,
            text: text(span.line).to_owned(),
            statement_line: span.line,
            incomplete: false,
            warnings: Vec::new(),
        }
    }

    pub fn error(&self, node: impl Ranged, message: impl Into<String>) {
        self.error.get_or_init(|| self.describe(ErrorKind::Syntax, node.range(), message));
    }

    pub fn too_large(&self, node: impl Ranged, message: &str) {
        self.error.get_or_init(|| self.describe(ErrorKind::TooDeep, node.range(), message));
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    pub fn check(&self) -> Result<(), CompileError> {
        self.error.get().cloned().map_or(Ok(()), Err)
    }

    pub fn warn(&self, at: TextSize, message: impl Into<String>) {
        self.warnings.borrow_mut().insert((Stage::Meaning, at, message.into()));
    }

    pub fn warn_of_spelling(&self, at: TextSize, message: String) {
        self.warnings.borrow_mut().insert((Stage::Spelling, at, message));
    }

    pub fn take_warnings(&self) -> Vec<Warning> {
        let locate = |(_, at, message)| {
            let span = self.span(TextRange::empty(at));
            Warning { message, line: span.line, column: span.column + 1 }
        };
        self.warnings.take().into_iter().map(locate).collect()
    }
}
