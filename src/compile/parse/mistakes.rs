//! Common mistakes that the tokens around a syntax error give away, though the parser has no name for them.

use ruff_python_ast::token::{Token, TokenKind as T};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::wording::describe_target;
use crate::compile::Source;

const INVALID_START: &str = "expecting a valid expression after '{'";

type Mistake = Option<(TextRange, String)>;

/// A logical line, cut where the parser gave up.
struct Line<'a> {
    source: &'a Source<'a>,
    error: TextRange,
    before: &'a [Token],
    after: &'a [Token],
    /// What `before` leaves open, outermost first, each with its position there.
    open: Vec<(usize, Opening)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Call,
    Parenthesis,
    Square,
    Brace,
    /// An f-string or a t-string, by its letter.
    Text(char),
    /// A replacement field of one.
    Field(char),
    /// A field, from its colon on.
    Spec(char),
}

pub fn recognize(source: &Source, error: TextRange, tokens: &[Token]) -> Mistake {
    let is_trivia = |token: &Token| matches!(token.kind(), T::Comment | T::NonLogicalNewline | T::Indent | T::Dedent);
    let tokens: Vec<_> = tokens.iter().copied().filter(|token| !is_trivia(token)).collect();
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start() < error.start()));
    // As it recovers, the parser ends a line even inside a replacement field.
    let in_field = |it: &(usize, Opening)| matches!(it.1, Opening::Field(_));
    let outermost_text = Some(openings(before)).filter(|open| open.iter().any(in_field)).map(|open| open[0].0);
    let newline = before[..outermost_text.unwrap_or(before.len())].iter().rposition(|token| token.kind() == T::Newline);
    let before: Vec<_> = before[newline.map_or(0, |at| at + 1)..]
        .iter()
        .copied()
        .filter(|token| !source.slice(token).starts_with('\n'))
        .collect();
    let before = &before[..];
    let line = Line { source, error, before, after, open: openings(before) };
    let checks = [
        Line::number,
        Line::prefix,
        Line::field,
        Line::alias,
        Line::variadic_bound,
        Line::assignment,
        Line::by_neighbours,
    ];
    checks.iter().find_map(|check| check(&line))
}

fn openings(tokens: &[Token]) -> Vec<(usize, Opening)> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let opening = match (token.kind(), open.last().map(|&(_, opening)| opening)) {
            (T::Lpar, _) if at > 0 && matches!(tokens[at - 1].kind(), T::Identifier | T::Rpar | T::Rsqb) => {
                Opening::Call
            }
            (T::Lpar, _) => Opening::Parenthesis,
            (T::Lsqb, _) => Opening::Square,
            (T::Lbrace, Some(Opening::Text(letter) | Opening::Spec(letter))) => Opening::Field(letter),
            (T::Lbrace, _) => Opening::Brace,
            (T::FStringStart, _) => Opening::Text('f'),
            (T::TStringStart, _) => Opening::Text('t'),
            (T::Colon, Some(Opening::Field(letter))) => {
                open.last_mut().into_iter().for_each(|field| field.1 = Opening::Spec(letter));
                continue;
            }
            (T::Rpar | T::Rsqb | T::Rbrace | T::FStringEnd | T::TStringEnd, _) => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        open.push((at, opening));
    }
    open
}

/// The radix of a number, and its name.
pub fn radix_of(literal: &str) -> (u32, &'static str) {
    match literal.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, "hexadecimal"),
        [b'0', b'o' | b'O', ..] => (8, "octal"),
        [b'0', b'b' | b'B', ..] => (2, "binary"),
        _ => (10, "decimal"),
    }
}

impl Line<'_> {
    /// The kind of the token `distance` before the error. The nearest is 1.
    fn back(&self, distance: usize) -> T {
        self.before.iter().nth_back(distance - 1).map_or(T::Newline, Token::kind)
    }

    fn ahead(&self, distance: usize) -> T {
        self.after.get(distance).map_or(T::Newline, Token::kind)
    }

    fn first(&self) -> T {
        self.before.first().map_or(T::Newline, Token::kind)
    }

    fn innermost(&self) -> Option<Opening> {
        self.open.last().map(|&(_, opening)| opening)
    }

    /// The token before the error, if no space parts them.
    fn touching(&self) -> Option<&Token> {
        self.before.last().filter(|token| token.end() >= self.error.start())
    }

    /// The range of the expression that `tokens` start with.
    fn expression<'t>(tokens: impl Iterator<Item = &'t Token>) -> Option<TextRange> {
        let mut depth = 0;
        let inside = tokens.take_while(|token| {
            let kind = token.kind();
            let ends =
                depth == 0 && matches!(kind, T::Comma | T::Colon | T::If | T::Equal | T::Rpar | T::Rsqb | T::Rbrace);
            depth += i32::from(matches!(kind, T::Lpar | T::Lsqb | T::Lbrace));
            depth -= i32::from(matches!(kind, T::Rpar | T::Rsqb | T::Rbrace));
            !ends && kind != T::Newline
        });
        inside.map(Ranged::range).reduce(TextRange::cover)
    }

    fn number(&self) -> Mistake {
        let valid = self.touching().filter(|token| matches!(token.kind(), T::Int | T::Float | T::Complex));
        let start = valid.map_or(self.error.start(), Ranged::start);
        let text = &self.source.text[start.into()..];
        let (radix, name) = radix_of(text);
        let length = match valid {
            Some(token) => token.range().len().to_usize(),
            None if self.ahead(0) == T::Unknown && radix != 10 => 2,
            None => return None,
        };
        let is_imaginary = valid.is_some_and(|token| token.kind() == T::Complex);
        let (length, name) = match text.as_bytes()[length..] {
            [letter, ..] if is_imaginary && letter.is_ascii_alphanumeric() => (length, "imaginary"),
            [b'_', ..] => (length + 1, name),
            [b'e' | b'E', b'+' | b'-', ..] if radix == 10 => (length + 2, name),
            [next, ..] if next.is_ascii_alphanumeric() => (length, name),
            _ if valid.is_none() => (length, name),
            _ => return None,
        };
        let (at, message) = match text[length..].chars().next().filter(|next| next.is_ascii_digit() && radix < 10) {
            Some(digit) => (length, format!("invalid digit '{digit}' in {name} literal")),
            None => (length - 1, format!("invalid {name} literal")),
        };
        Some((TextRange::empty(start + TextSize::new(at as u32)), message))
    }

    fn prefix(&self) -> Mistake {
        let name = self.touching().filter(|token| token.kind() == T::Identifier && self.ahead(0) == T::String)?;
        let letters =
            Some(self.source.slice(name).to_lowercase()).filter(|it| it.chars().all(|c| "bfrtu".contains(c)))?;
        let clashes = [['u', 'b'], ['u', 'r'], ['u', 'f'], ['u', 't'], ['b', 'f'], ['b', 't'], ['f', 't']];
        let [one, other] = clashes.into_iter().find(|pair| pair.iter().all(|&letter| letters.contains(letter)))?;
        Some((name.range(), format!("'{one}' and '{other}' prefixes are incompatible")))
    }

    /// A mistake directly inside a replacement field.
    fn field(&self) -> Mistake {
        let &(start, opening @ (Opening::Field(letter) | Opening::Spec(letter))) = self.open.last()? else {
            return None;
        };
        let (inside, found) = (&self.before[start + 1..], self.source.slice(self.after.first()?));
        let has = |kind| inside.iter().any(|token| token.kind() == kind);
        let &(text, _) = self.open.iter().rfind(|(_, opening)| matches!(opening, Opening::Text(_)))?;
        let ends_text = found.starts_with(self.source.slice(self.before[text]).trim_start_matches(char::is_alphabetic));
        let starts_operand = self.source.text[self.error.start().into()..].starts_with(|it: char| it.is_ascii_digit());
        let is_spec = opening == Opening::Spec(letter);
        let is_operator = |token: &Token| matches!(token.kind(), T::Plus | T::Minus | T::Tilde);
        let problem = match (self.back(1), self.ahead(0)) {
            (T::Identifier | T::Int | T::Float, _) if starts_operand && !is_spec && !has(T::Exclamation) => {
                return self.missing_comma();
            }
            (_, T::Rpar | T::Rsqb) => format!("unmatched '{found}'"),
            (T::Exclamation, T::Identifier) if self.source.text[..self.after[0].start().into()].ends_with('!') => {
                format!("invalid conversion character '{found}': expected 's', 'r', or 'a'")
            }
            (T::Exclamation, T::Rbrace | T::Colon) => "missing conversion character".into(),
            (_, T::Rbrace | T::Exclamation | T::Colon | T::Equal) if inside.is_empty() => {
                format!("valid expression required before '{found}'")
            }
            _ if inside.first().is_some_and(is_operator) && has(T::Lambda) => INVALID_START.into(),
            (_, next) if (has(T::Lambda) && is_spec) || (next == T::Lambda && inside.is_empty()) => {
                "lambda expressions are not allowed without parentheses".into()
            }
            _ if ends_text && is_spec => "expecting '}', or format specs".into(),
            _ if ends_text => "expecting '}'".into(),
            _ if is_spec => return None,
            (_, T::Newline | T::Unknown) if found.is_empty() => {
                return Some((self.before[start].range(), "'{' was never closed".into()));
            }
            (T::Exclamation, _) => return None,
            _ if found.starts_with(['"', '\'', '\\']) || !found.is_ascii() => return None,
            _ if inside.iter().all(is_operator) => INVALID_START.into(),
            _ if has(T::Exclamation) => "expecting ':' or '}'".into(),
            (T::Equal, _) => "expecting '!', or ':', or '}'".into(),
            (_, T::Identifier | T::Int | T::Float) => return self.missing_comma(),
            _ => "expecting '=', or '!', or ':', or '}'".into(),
        };
        Some((self.error, format!("{letter}-string: {problem}")))
    }

    fn missing_comma(&self) -> Mistake {
        Some((self.before.last()?.range().cover(self.error), "invalid syntax. Perhaps you forgot a comma?".into()))
    }

    /// Something other than a name after `as`.
    fn alias(&self) -> Mistake {
        let distance = (1..=2).find(|&distance| self.back(distance) == T::As)?;
        let range = Line::expression(self.before[self.before.len() + 1 - distance..].iter().chain(self.after))?;
        let target = describe_target(self.source.slice(range));
        let message = match (self.first(), self.before.get(1).map(Token::kind)) {
            _ if self.source.slice(range).chars().all(char::is_alphabetic) => return None,
            (T::Except, Some(T::Star)) => format!("cannot use except* statement with {target}"),
            (T::Except, _) => format!("cannot use except statement with {target}"),
            (T::Import | T::From, _) => format!("cannot use {target} as import target"),
            (T::Case, _) => format!("cannot use {target} as pattern target"),
            _ => return None,
        };
        Some((range, message))
    }

    fn variadic_bound(&self) -> Mistake {
        let is_declaration = matches!(self.first(), T::Def | T::Async | T::Class | T::Type);
        let kind = match (self.open.as_slice(), self.back(2), self.ahead(0)) {
            ([(_, Opening::Square)], T::Star, T::Colon) if is_declaration => "TypeVarTuple",
            ([(_, Opening::Square)], T::DoubleStar, T::Colon) if is_declaration => "ParamSpec",
            _ => return None,
        };
        let bound = Line::expression(self.after.iter().skip(1))?;
        let part = if describe_target(self.source.slice(bound)) == "tuple" { "constraints" } else { "bound" };
        Some((bound.cover(self.error), format!("cannot use {part} with {kind}")))
    }

    /// An `=` after an expression, inside brackets or in a condition.
    fn assignment(&self) -> Mistake {
        if self.innermost() == Some(Opening::Call) {
            let target = Line::expression(self.after.iter()).filter(|_| !self.is_signature())?;
            let equals = self.after.iter().find(|token| token.start() >= target.end());
            let equals = equals.filter(|token| token.kind() == T::Equal)?;
            let message = match self.source.slice(target) {
                _ if !matches!(self.back(1), T::Lpar | T::Comma)
                    || (self.ahead(0), self.ahead(1)) == (T::Identifier, T::Equal) =>
                {
                    return None;
                }
                constant @ ("True" | "False" | "None") => format!("cannot assign to {constant}"),
                _ => "expression cannot contain assignment, perhaps you meant \"==\"?".into(),
            };
            return Some((target.cover(equals.range()), message));
        }
        let is_condition = matches!(self.first(), T::If | T::Elif | T::While);
        let start = self.open.last().map(|&(at, _)| at).or(is_condition.then_some(0))?;
        let mut starts =
            (start + 1..self.before.len()).filter(|&at| at == start + 1 || self.before[at - 1].kind() == T::Comma);
        let target = starts.find_map(|at| {
            Line::expression(self.before[at..].iter())
                .filter(|it| self.before.last().is_some_and(|last| it.end() == last.end()))
        });
        let target = target
            .filter(|_| self.ahead(0) == T::Equal && (self.back(1) != T::Identifier || self.back(2) == T::Dot))?;
        let kind = describe_target(self.source.slice(target));
        Some((target, format!("cannot assign to {kind} here. Maybe you meant '==' instead of '='?")))
    }

    fn is_definition(&self) -> bool {
        matches!((self.first(), self.before.get(1).map(Token::kind)), (T::Def, _) | (T::Async, Some(T::Def)))
    }

    fn is_signature(&self) -> bool {
        self.is_definition() && self.open.len() == 1
    }

    fn by_neighbours(&self) -> Mistake {
        use Opening::{Brace, Call, Parenthesis, Square};
        let (is_definition, is_signature) = (self.is_definition(), self.is_signature());
        let mut ahead_in_line = self.after.iter().map(Token::kind).take_while(|&kind| kind != T::Newline);
        let message = match (self.innermost(), self.back(1), self.ahead(0)) {
            (Some(Call), T::Equal, T::Comma | T::Rpar) if let [.., name, equal] = self.before => {
                return Some(if is_signature {
                    (equal.range(), "expected default value expression".into())
                } else {
                    (name.range().cover(equal.range()), "expected argument value expression".into())
                });
            }
            (Some(Call), T::Lpar | T::Comma, T::Lpar) if is_signature => "Function parameters cannot be parenthesized",
            (_, T::Less, T::Greater) if let Some(less) = self.touching() => {
                return Some((
                    less.range().cover(self.error),
                    "invalid syntax. Maybe you meant '!=' instead of '<>'?".into(),
                ));
            }
            (_, T::String, T::Identifier) if ahead_in_line.find(|&kind| kind != T::Identifier) == Some(T::String) => {
                "invalid syntax. Is this intended to be part of the string?"
            }
            (Some(Square), T::Star, _) if self.back(2) == T::Colon => {
                return Some((self.before.last()?.range(), "invalid syntax".into()));
            }
            (_, T::Lambda, T::Lpar) => "Lambda expression parameters cannot be parenthesized",
            (Some(Brace), T::Lbrace, _)
                if let [.., (at, Opening::Field(letter)), _] = self.open[..]
                    && at + 2 == self.before.len() =>
            {
                return Some((self.error, format!("{letter}-string: {INVALID_START}")));
            }
            (Some(Parenthesis | Square | Brace), T::Identifier, T::Equal) => {
                "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"
            }
            (Some(Square | Brace), _, T::For) => "did you forget parentheses around the comprehension target?",
            (Some(Brace), T::Colon, T::Comma | T::Rbrace) => "expression expected after dictionary key and ':'",
            (Some(_), T::Identifier | T::Int | T::Float, T::Identifier | T::Int | T::Float) if !is_signature => {
                return self.missing_comma();
            }
            (None, T::Identifier | T::Rsqb, T::Colon | T::Rarrow) if is_definition => "expected '('",
            (None, T::Identifier, T::From) if self.first() == T::Import => {
                "Did you mean to use 'from ... import ...' instead?"
            }
            (_, T::Plus | T::Minus | T::Star | T::Slash | T::Tilde, T::Not) => {
                "'not' after an operator must be parenthesized"
            }
            (
                _,
                T::Else,
                T::Pass
                | T::Return
                | T::Raise
                | T::Break
                | T::Continue
                | T::Del
                | T::Yield
                | T::Assert
                | T::Import
                | T::From,
            ) if self.before.len() > 1 => "expected expression after 'else', but statement is given",
            _ => return None,
        };
        Some((self.error, message.into()))
    }
}
