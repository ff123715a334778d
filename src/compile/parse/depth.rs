//! Limits on nesting, so that neither parsing a tree nor dropping it overflows the stack.

use std::cell::{Cell, RefCell};

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::transformer::{self, Transformer};
use ruff_python_ast::{Expr, ExprNoneLiteral, Mod};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::compile::{CompileError, ErrorKind, Source, recurse};

const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 99;
const MAX_EXPRESSION_DEPTH: usize = 6000;
/// Lambdas in the defaults of lambdas. The parser does not grow its stack between them.
const MAX_LAMBDA_DEFAULTS: usize = 16;
/// More than the stack that dropping one level of a tree takes.
const DROP_FRAME_BYTES: usize = 256;

pub const TOO_DEEP: &str = "maximum recursion depth exceeded during compilation";

/// Refuses, before the parser sees it, nesting that the tokens alone reveal.
pub fn check_tokens(source: &Source) -> Result<(), CompileError> {
    let Some((kind, message)) = excess(source.text) else { return Ok(()) };
    // The lexer tells no positions, so search for the shortest text that has the excess.
    let (mut fine, mut excessive) = (0, source.text.len());
    while excessive - fine > 1 {
        let middle = fine.midpoint(excessive);
        match excess(&source.text[..source.text.floor_char_boundary(middle)]) {
            Some(_) => excessive = middle,
            None => fine = middle,
        }
    }
    let at = TextSize::new(source.text.floor_char_boundary(fine) as u32);
    Err(source.describe(kind, TextRange::empty(at), message))
}

fn excess(text: &str) -> Option<(ErrorKind, &'static str)> {
    use TokenKind as T;
    let mut lexer = ruff_python_parser::lexer::lex(text, ruff_python_parser::Mode::Module);
    let (mut brackets, mut indents, mut prefixes) = (0usize, 0usize, 0);
    // For each lambda whose parameters are being read, the brackets around it.
    let mut lambdas = Vec::new();
    loop {
        let token = lexer.next_token();
        match token {
            T::EndOfFile => return None,
            T::Lpar | T::Lsqb | T::Lbrace => brackets += 1,
            T::Rpar | T::Rsqb | T::Rbrace => brackets = brackets.saturating_sub(1),
            T::Indent => indents += 1,
            T::Dedent => indents = indents.saturating_sub(1),
            T::Lambda => lambdas.push(brackets),
            T::Colon => _ = lambdas.pop_if(|around| *around >= brackets),
            T::Newline => lambdas.clear(),
            _ => {}
        }
        let is_prefix = matches!(token, T::Minus | T::Plus | T::Tilde | T::Not | T::Await | T::Star);
        prefixes = if is_prefix { prefixes + 1 } else { 0 };
        if brackets > MAX_BRACKETS {
            return Some((ErrorKind::Syntax, "too many nested parentheses"));
        } else if indents > MAX_INDENTS {
            return Some((ErrorKind::Indentation, "too many levels of indentation"));
        } else if prefixes > MAX_EXPRESSION_DEPTH || lambdas.len() > MAX_LAMBDA_DEFAULTS {
            return Some((ErrorKind::TooDeep, TOO_DEEP));
        }
    }
}

/// Cuts off and drops whatever lies too deep in `tree`. Returns where, if anything did.
pub fn prune(tree: &mut Mod) -> Option<TextRange> {
    let pruner = Pruner::default();
    match tree {
        Mod::Module(module) => pruner.visit_body(&mut module.body),
        Mod::Expression(expression) => pruner.visit_expr(&mut expression.body),
    }
    let range = pruner.cuttings.borrow().first().map(Ranged::range);
    let next = || pruner.cuttings.borrow_mut().pop();
    while let Some(mut cutting) = next() {
        pruner.visit_expr(&mut cutting);
        drop_deep(cutting, MAX_EXPRESSION_DEPTH);
    }
    range
}

/// Empties a pruned tree.
pub fn dispose(tree: &mut Mod) {
    // Each level takes at least a byte of source.
    let depth = MAX_EXPRESSION_DEPTH.min(tree.range().len().into());
    match tree {
        Mod::Module(module) => drop_deep(std::mem::take(&mut module.body), depth),
        Mod::Expression(expression) => drop_deep(detach(&mut expression.body), depth),
    }
}

fn drop_deep<T>(tree: T, depth: usize) {
    let needed = (depth + MAX_INDENTS) * DROP_FRAME_BYTES;
    stacker::maybe_grow(needed, 2 * needed, || drop(tree));
}

fn detach(expression: &mut Expr) -> Expr {
    std::mem::replace(expression, ExprNoneLiteral::default().into())
}

#[derive(Default)]
struct Pruner {
    depth: Cell<usize>,
    cuttings: RefCell<Vec<Expr>>,
}

impl Transformer for Pruner {
    fn visit_stmt(&self, statement: &mut ruff_python_ast::Stmt) {
        recurse(|| transformer::walk_stmt(self, statement));
    }

    fn visit_expr(&self, expression: &mut Expr) {
        let depth = self.depth.get();
        if depth == MAX_EXPRESSION_DEPTH {
            return self.cuttings.borrow_mut().push(detach(expression));
        }
        self.depth.set(depth + 1);
        recurse(|| transformer::walk_expr(self, expression));
        self.depth.set(depth);
    }
}
