//! The warnings, and the errors that need no knowledge of scopes.

use foldhash::HashSet;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, Mod, Number, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::parse::radix_of;
use super::{Source, future, recurse};

/// What the warning of an escape says, but not the error that a filter makes of it.
pub(super) const DEPRECATION: &str = "Such sequences will not work in the future. ";
const MAX_SPEC_DEPTH: usize = 2;
const MAX_STRING_DEPTH: usize = 149;

pub fn check(source: &Source, tree: &Mod) {
    let future_end = future::leading_imports(tree).last().map(Ranged::end).unwrap_or_default();
    let mut linter = Linter { source, future_end, in_finally: false, in_finally_loop: false, string_depth: 0 };
    match tree {
        Mod::Module(module) => linter.visit_body(&module.body),
        Mod::Expression(expression) => linter.visit_expr(&expression.body),
    }
}

#[derive(Clone, Copy)]
struct Linter<'a> {
    source: &'a Source<'a>,
    /// Where the future imports that open the module end.
    future_end: TextSize,
    in_finally: bool,
    /// In a loop that is itself in the innermost `finally`.
    in_finally_loop: bool,
    /// How many f-strings and t-strings enclose the node.
    string_depth: usize,
}

impl<'a> Visitor<'a> for Linter<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.check_statement(statement);
        recurse(|| match statement {
            Stmt::FunctionDef(_) => visitor::walk_stmt(&mut Linter { in_finally: false, ..*self }, statement),
            Stmt::For(_) | Stmt::While(_) => {
                visitor::walk_stmt(&mut Linter { in_finally_loop: true, ..*self }, statement)
            }
            Stmt::Try(node) => {
                self.visit_body(&node.body);
                node.handlers.iter().for_each(|handler| self.visit_except_handler(handler));
                self.visit_body(&node.orelse);
                Linter { in_finally: true, in_finally_loop: false, ..*self }.visit_body(&node.finalbody);
            }
            _ => visitor::walk_stmt(self, statement),
        });
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::NumberLiteral(literal) => self.check_end_of_number(literal),
            Expr::Compare(comparison) => self.check_identity(comparison),
            Expr::Call(call) => {
                if let Some(name) = literal_type(&call.func).filter(|&name| name != "function") {
                    self.warn_missed_comma(call, format!("'{name}' object is not callable"));
                }
            }
            Expr::Subscript(subscript) if subscript.ctx.is_load() => self.check_subscript(subscript),
            _ => {}
        }
        recurse(|| visitor::walk_expr(self, expression));
    }

    fn visit_arguments(&mut self, arguments: &'a ast::Arguments) {
        let mut seen = HashSet::default();
        for keyword in &arguments.keywords {
            match keyword.arg.as_ref().map(ast::Identifier::as_str) {
                Some("__debug__") => self.source.error(keyword, "cannot assign to __debug__"),
                Some(name) if !seen.insert(name) => {
                    self.source.error(keyword, format!("keyword argument repeated: {name}"))
                }
                _ => {}
            }
        }
        visitor::walk_arguments(self, arguments);
    }

    fn visit_string_literal(&mut self, literal: &'a ast::StringLiteral) {
        if !literal.flags.prefix().is_raw() {
            check_escapes(self.source, literal.range, "NuU");
        }
    }

    fn visit_bytes_literal(&mut self, literal: &'a ast::BytesLiteral) {
        if !literal.flags.prefix().is_raw() {
            check_escapes(self.source, literal.range, "");
        }
    }

    fn visit_f_string(&mut self, string: &'a ast::FString) {
        self.check_interpolated(&string.elements, string.flags.prefix().is_raw(), 0);
    }

    fn visit_t_string(&mut self, string: &'a ast::TString) {
        self.check_interpolated(&string.elements, string.flags.prefix().is_raw(), 0);
    }
}

impl Linter<'_> {
    fn check_statement(&self, statement: &Stmt) {
        let warn = |message| self.source.warn(statement.start(), message);
        let leaves_finally = self.in_finally && !self.in_finally_loop;
        match statement {
            Stmt::Return(_) if self.in_finally => warn("'return' in a 'finally' block"),
            Stmt::Break(_) if leaves_finally => warn("'break' in a 'finally' block"),
            Stmt::Continue(_) if leaves_finally => warn("'continue' in a 'finally' block"),
            Stmt::Assert(assertion) if assertion.test.as_tuple_expr().is_some_and(|tuple| !tuple.elts.is_empty()) => {
                warn("assertion is always true, perhaps remove parentheses?");
            }
            Stmt::ImportFrom(import) if future::is_future(import) && import.end() > self.future_end => {
                self.source.error(import, "from __future__ imports must occur at the beginning of the file");
            }
            _ => {}
        }
    }

    /// Warns of a keyword that runs on from a number, as in `1if x else 2`.
    fn check_end_of_number(&self, literal: &ast::ExprNumberLiteral) {
        if self.source.text[literal.end().into()..].starts_with(|next: char| next.is_ascii_alphabetic()) {
            let is_imaginary = matches!(literal.value, Number::Complex { .. });
            let name = if is_imaginary { "imaginary" } else { radix_of(self.source.slice(literal)).1 };
            self.source.warn_of_spelling(literal.start(), format!("invalid {name} literal"));
        }
    }

    fn check_identity(&self, comparison: &ast::ExprCompare) {
        for (left, operator, right) in comparison.iter() {
            let (written, meant) = match operator {
                CmpOp::Is => ("is", "=="),
                CmpOp::IsNot => ("is not", "!="),
                _ => continue,
            };
            if let Some(name) = valued_literal_type(left).or_else(|| valued_literal_type(right)) {
                let message = format!("\"{written}\" with '{name}' literal. Did you mean \"{meant}\"?");
                return self.source.warn(comparison.start(), message);
            }
        }
    }

    fn check_subscript(&self, subscript: &ast::ExprSubscript) {
        let Some(container) = literal_type(&subscript.value) else { return };
        let problem = match (container, literal_type(&subscript.slice)) {
            ("dict", _) | ("str" | "bytes" | "tuple" | "list", None | Some("int" | "bool")) => return,
            ("str" | "bytes" | "tuple" | "list", Some(index)) => {
                format!("{container} indices must be integers or slices, not {index}")
            }
            _ => format!("'{container}' object is not subscriptable"),
        };
        self.warn_missed_comma(subscript, problem);
    }

    fn warn_missed_comma(&self, node: impl Ranged, problem: String) {
        self.source.warn(node.start(), problem + "; perhaps you missed a comma?");
    }

    /// `spec_depth` is how many format specs of the same string enclose the elements.
    fn check_interpolated(&self, elements: &ast::InterpolatedStringElements, is_raw: bool, spec_depth: usize) {
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(_) if is_raw => {}
                ast::InterpolatedStringElement::Literal(literal) => check_escapes(self.source, literal.range, "NuU"),
                _ if spec_depth > MAX_SPEC_DEPTH => {
                    self.source.error(element, "f-string: expressions nested too deeply")
                }
                _ if self.string_depth >= MAX_STRING_DEPTH => {
                    self.source.error(element, "too many nested f-strings or t-strings")
                }
                ast::InterpolatedStringElement::Interpolation(field) => {
                    Linter { string_depth: self.string_depth + 1, ..*self }.visit_expr(&field.expression);
                    if let Some(spec) = &field.format_spec {
                        self.check_interpolated(&spec.elements, is_raw, spec_depth + 1);
                    }
                }
            }
        }
    }
}

/// Warns of the escapes in plain strings, for source that does not parse.
pub fn check_tokens(source: &Source, tokens: impl Iterator<Item = Token>) {
    for token in tokens.filter(|token| token.kind() == TokenKind::String) {
        match token.string_flags() {
            Some(flags) if flags.is_raw_string() => {}
            Some(flags) if flags.is_byte_string() => check_escapes(source, token.range(), ""),
            _ => check_escapes(source, token.range(), "NuU"),
        }
    }
}

/// Warns of the first escape in `range` that is neither common to strings and bytes nor one of `letters`.
fn check_escapes(source: &Source, range: TextRange, letters: &str) {
    let mut rest = &source.text[range.start().into()..];
    let beyond = rest.len() - usize::from(range.len());
    while let Some(at) = rest[..rest.len().saturating_sub(beyond)].find('\\') {
        let escape = &rest[at + 1..];
        let Some(letter) = escape.chars().next() else { return };
        let octal = escape.get(..3).filter(|digits| u32::from_str_radix(digits, 8).is_ok_and(|value| value > 0o377));
        let is_known = !letter.is_ascii() || "\n\\'\"abfnrtvx01234567".contains(letter) || letters.contains(letter);
        if octal.is_some() || !is_known {
            let (text, kind) = octal.map_or((&escape[..1], ""), |digits| (digits, "octal "));
            let message = format!(
                "\"\\{text}\" is an invalid {kind}escape sequence. {DEPRECATION}\
                     Did you mean \"\\\\{text}\"? A raw string is also an option."
            );
            return source.warn_of_spelling(TextSize::of(source.text) - TextSize::of(&rest[at..]), message);
        }
        rest = &escape[letter.len_utf8()..];
    }
}

/// The type of an expression whose syntax alone tells it.
fn literal_type(expression: &Expr) -> Option<&'static str> {
    Some(match expression {
        Expr::NumberLiteral(literal) => match literal.value {
            Number::Int(_) => "int",
            Number::Float(_) => "float",
            Number::Complex { .. } => "complex",
        },
        Expr::StringLiteral(_) | Expr::FString(_) => "str",
        Expr::TString(_) => "string.templatelib.Template",
        Expr::BytesLiteral(_) => "bytes",
        Expr::BooleanLiteral(_) => "bool",
        Expr::NoneLiteral(_) => "NoneType",
        Expr::EllipsisLiteral(_) => "ellipsis",
        Expr::Tuple(_) => "tuple",
        Expr::List(_) | Expr::ListComp(_) => "list",
        Expr::Dict(_) | Expr::DictComp(_) => "dict",
        Expr::Set(_) | Expr::SetComp(_) => "set",
        Expr::Generator(_) => "generator",
        Expr::Lambda(_) => "function",
        _ => return None,
    })
}

/// The type of a constant that is not a singleton, and so has no identity to rely on.
fn valued_literal_type(expression: &Expr) -> Option<&'static str> {
    match expression {
        Expr::NumberLiteral(_) | Expr::StringLiteral(_) | Expr::BytesLiteral(_) => literal_type(expression),
        Expr::Tuple(tuple) if tuple.elts.iter().all(Expr::is_literal_expr) => Some("tuple"),
        Expr::UnaryOp(unary) if unary.op != ast::UnaryOp::Not && unary.operand.is_number_literal_expr() => {
            literal_type(&unary.operand)
        }
        _ => None,
    }
}
