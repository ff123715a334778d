//! Ruff's parser, with the checks and limits that it lacks.

mod depth;
mod indentation;
mod mistakes;
mod wording;

pub(super) use mistakes::radix_of;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{self as ast, Mod, PythonVersion};
use ruff_python_parser::ParseOptions;
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{CompileError, ErrorKind, Mode, Source, lints};

/// A syntax tree that is shallow enough to drop, and the text that its ranges index.
#[derive(Debug)]
pub struct Parsed {
    /// The source with `\n` for every line ending, and no byte order mark.
    pub source: String,
    pub tree: Mod,
}

impl Parsed {
    /// Whether a further line, typed at a prompt, could belong to the last statement.
    pub fn ends_inside_block(&self) -> bool {
        use ruff_python_ast::Stmt::{ClassDef, For, FunctionDef, If, Match, Try, While, With};
        let last = self.tree.as_module().and_then(|module| module.body.last());
        matches!(last, Some(ClassDef(_) | For(_) | FunctionDef(_) | If(_) | Match(_) | Try(_) | While(_) | With(_)))
            && !self.source.ends_with('\n')
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        depth::dispose(&mut self.tree);
    }
}

pub fn parse(text: &str, mode: Mode) -> Result<Parsed, CompileError> {
    if u32::try_from(text.len()).is_err() {
        return Err(Source::new("").describe(ErrorKind::TooDeep, TextRange::default(), "source code is too long"));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
    let source = Source::new(&text);
    if let Some(at) = text.find('\0') {
        let range = TextRange::empty(TextSize::new(at as u32));
        return Err(source.describe(ErrorKind::Syntax, range, "source code string cannot contain null bytes"));
    }
    depth::check_tokens(&source)?;

    let grammar =
        if mode == Mode::Eval { ruff_python_parser::Mode::Expression } else { ruff_python_parser::Mode::Module };
    let options = ParseOptions::from(grammar).with_target_version(PythonVersion::PY314);
    let parsed = ruff_python_parser::parse_unchecked(&text, options);
    let error = first_error(&source, &parsed, mode).map(|error| {
        let read = parsed.tokens().iter().copied().take_while(|token| source.line(token.start()) <= error.line);
        lints::check_tokens(&source, read);
        let statement_line = statement_line(&source, parsed.tokens(), error.line);
        CompileError { statement_line, warnings: source.take_warnings(), ..error }
    });
    let mut tree = parsed.into_syntax();
    let too_deep = depth::prune(&mut tree).map(|range| source.describe(ErrorKind::TooDeep, range, depth::TOO_DEEP));
    let parsed = Parsed { source: text, tree };
    error.or(too_deep).map_or(Ok(parsed), Err)
}

/// Where the statement that covers `line` starts. What looks like a further clause counts as part of the one above it.
fn statement_line(source: &Source, tokens: &[Token], line: u32) -> u32 {
    let column = |token: &Token| source.span(token.range()).column;
    let logical_lines = tokens.split(|token| token.kind() == TokenKind::Newline);
    let firsts = logical_lines.filter_map(|tokens| tokens.iter().find(|token| !wording::is_blank(token)));
    let firsts: Vec<_> = firsts.take_while(|token| source.line(token.start()) <= line).collect();
    let is_clause = |token: &Token| ["el", "ex", "fin"].iter().any(|start| source.slice(token).starts_with(start));
    let indentation = firsts.last().map_or(0, |token| column(token));
    let head = firsts.into_iter().rfind(|token| column(token) <= indentation && !is_clause(token));
    head.map_or(line, |token| source.line(token.start()))
}

fn first_error(source: &Source, parsed: &ruff_python_parser::Parsed<Mod>, mode: Mode) -> Option<CompileError> {
    let tokens = &parsed.tokens()[..];
    let invalid = wording::explain(source, parsed.errors(), tokens, mode);
    let unsupported = || {
        let error = parsed.unsupported_syntax_errors().first()?;
        let message = match source.slice(error.range) {
            text if text.starts_with("**") => "dict unpacking cannot be used in dict comprehension",
            text if text.starts_with('*') => "iterable unpacking cannot be used in comprehension",
            _ => "invalid syntax",
        };
        Some(source.describe(ErrorKind::Syntax, error.range, message))
    };
    let second_statement = || {
        let body = &parsed.syntax().as_module().filter(|_| mode == Mode::Single)?.body;
        let first_end = body.first()?.end();
        let newline = tokens.iter().find(|token| token.kind() == TokenKind::Newline && token.start() >= first_end)?;
        let message = "multiple statements found while compiling a single statement";
        (body.last()?.start() > newline.start()).then(|| source.describe(ErrorKind::Syntax, newline.range(), message))
    };
    let error = invalid.or_else(unsupported).or_else(second_statement);
    indentation::check(source, tokens).into_iter().chain(error).min_by_key(|error| error.line)
}

/// The positional patterns, and those with a keyword.
pub fn class_pattern_parts(node: &ast::PatternMatchClass) -> (Vec<&ast::Pattern>, Vec<&ast::PatternKeyword>) {
    let keywords = node.arguments.items.iter().filter_map(|item| match item {
        ast::PatternOrKeyword::Keyword(keyword) => Some(keyword),
        ast::PatternOrKeyword::Pattern(_) => None,
    });
    (node.arguments.iter_positionals().collect(), keywords.collect())
}
