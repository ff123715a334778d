//! Ruff's syntax errors in CPython's words, for the common ones.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::{InterpolatedStringErrorType, LexicalErrorType, ParseError, ParseErrorType};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::compile::{CompileError, ErrorKind, Mode, Source};

const INVALID: &str = "invalid syntax";

/// The starts of Ruff's free-form messages, and what CPython says instead.
const REWORDINGS: [(&str, &str); 16] = [
    ("Bytes literal cannot be mixed", "cannot mix bytes and nonbytes literals"),
    ("Cannot mix t-string", "cannot mix t-string literals with string or bytes literals"),
    ("Expected `except` or `finally`", "expected 'except' or 'finally' block"),
    ("Cannot have both", "cannot have both 'except' and 'except*' on the same 'try'"),
    ("Multiple exception types", "multiple exception types must be parenthesized when using 'as'"),
    ("Expected one or more exception types", "expected one or more exception types"),
    ("Only single target (not list)", "only single target (not list) can be annotated"),
    ("Only single target (not tuple)", "only single target (not tuple) can be annotated"),
    ("Positional patterns", "positional patterns follow keyword patterns"),
    ("Trailing comma", "trailing comma not allowed without surrounding parentheses"),
    ("'/' parameter must", "/ must be ahead of *"),
    ("Only one '/'", "/ may appear only once"),
    ("Only one '*'", "* argument may appear only once"),
    ("Position-only parameter separator", "at least one argument must precede /"),
    ("Invalid decimal integer", LEADING_ZEROS),
    ("Invalid mapping pattern key", "mapping pattern keys may only match literals and attribute lookups"),
];
/// Targets for which `==` is not suggested.
const NEVER_COMPARED: [&str; 7] =
    ["None", "True", "False", "comparison", "generator expression", "lambda", "conditional expression"];
const LEADING_ZEROS: &str =
    "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers";

/// The first error. If that is only "invalid syntax" and a guess, a later token that is malformed says more.
pub fn explain(source: &Source, errors: &[ParseError], tokens: &[Token], mode: Mode) -> Option<CompileError> {
    let first = translate(source, most_telling(source, errors)?, tokens, mode);
    let is_malformed = |error: &&ParseError| match error.error {
        ParseErrorType::Lexical(LexicalErrorType::UnrecognizedToken { tok }) => !tok.is_ascii_graphic(),
        ref other => *other == ParseErrorType::Lexical(LexicalErrorType::UnclosedStringError),
    };
    let malformed = errors.iter().find(is_malformed).filter(|_| first.message.starts_with(INVALID));
    Some(malformed.map_or(first, |error| CompileError { incomplete: false, ..translate(source, error, tokens, mode) }))
}

/// Whether `verdict` is on a node that is as it is only because the parser recovered from `cause` in it.
fn follows_from(source: &Source, verdict: &ParseError, cause: &ParseError) -> bool {
    use ParseErrorType as P;
    let reach = TextSize::of(source.text) - TextSize::of(source.text[verdict.end().into()..].trim_start_matches(' '));
    match &verdict.error {
        P::InvalidAssignmentTarget | P::InvalidStarredExpressionUsage | P::NonDefaultParamAfterDefaultParam => {
            cause.error == P::ExpectedExpression && cause.start() <= reach
        }
        P::InvalidAnnotatedAssignmentTarget => cause.start() < verdict.end(),
        P::OtherError(text) => text.starts_with("Only single target") && cause.start() < verdict.end(),
        _ => false,
    }
}

/// The first error, unless it follows from the second, or is about `print x` and the `x` is broken too.
fn most_telling<'a>(source: &Source, errors: &'a [ParseError]) -> Option<&'a ParseError> {
    match errors {
        [first, second, ..] if follows_from(source, first, second) => Some(second),
        [first, second, ..] if old_keyword(source, first).is_some() && second.error != first.error => {
            Some(if source.line(first.start()) == source.line(second.start()) { second } else { first })
        }
        _ => errors.first(),
    }
}

/// What CPython underlines, where that is not what Ruff does.
fn range_of(source: &Source, error: &ParseError, tokens: &[Token]) -> TextRange {
    use {LexicalErrorType as L, ParseErrorType as P};
    let (range, rest) = (error.location, &source.text[error.start().into()..]);
    let leading = |is_kept: fn(char) -> bool| TextSize::of(rest.split(|it| !is_kept(it)).next().unwrap_or(rest));
    match &error.error {
        P::Lexical(L::IndentationError) => TextRange::empty(range.start() + leading(|it| it != '\n')),
        P::Lexical(L::LineContinuationError) if !rest.trim_end_matches('\n').ends_with('\\') => {
            TextRange::empty(range.end())
        }
        P::Lexical(L::InvalidByteLiteral) => {
            tokens.iter().map(Ranged::range).find(|token| token.contains_range(range)).unwrap_or(range)
        }
        other if other.to_string().starts_with("Invalid decimal integer") => {
            TextRange::at(range.start(), leading(|it| it == '0' || it == '_'))
        }
        other if other.to_string().starts_with("Cannot have both") => {
            TextRange::at(range.start(), leading(|it| it.is_alphabetic() || it == '*'))
        }
        _ => range,
    }
}

fn translate(source: &Source, error: &ParseError, tokens: &[Token], mode: Mode) -> CompileError {
    use ParseErrorType as P;
    let range = error.location;
    let at_end = tokens.iter().all(|token| token.end() <= range.start() || is_blank(token));
    let describe = |kind, message: String, incomplete| {
        // An error at the very end belongs to the last line, not to the empty one after it.
        let last = TextSize::of(source.text.strip_suffix('\n').unwrap_or(source.text));
        let range = range_of(source, error, tokens);
        let range = TextRange::new(range.start().min(last), range.end().min(last));
        CompileError { incomplete, ..source.describe(kind, range, message) }
    };
    let unbalanced = || unbalanced_bracket(source, range, tokens, at_end);
    if error.error.to_string().contains("newlines are not allowed in format specifiers") {
        return describe(ErrorKind::Syntax, message(source, error, mode), false);
    } else if let Some((range, message)) = super::mistakes::recognize(source, range, tokens) {
        // A guess at what was meant gives way to a bracket that is certainly wrong.
        let is_guess = message.starts_with(INVALID) && open_interpolated_string(tokens, range).is_none();
        let certain = is_guess.then(unbalanced).flatten();
        return certain.unwrap_or_else(|| source.describe(ErrorKind::Syntax, range, message));
    }
    if let Some((message, incomplete)) = unterminated_string(source, error) {
        let opening = open_interpolated_string(tokens, range).filter(|_| message.contains("-string"));
        let error = match opening {
            Some(opening) => CompileError { incomplete, ..source.describe(ErrorKind::Syntax, opening, message) },
            None => describe(ErrorKind::Syntax, message, incomplete),
        };
        return CompileError { text: error.text.trim_end_matches('\n').to_owned(), ..error };
    }
    if let Some(error) = unbalanced() {
        return error;
    }
    match &error.error {
        P::UnexpectedIndentation => {
            let error = describe(ErrorKind::Indentation, "unexpected indent".into(), false);
            CompileError { column: error.end_column.saturating_sub(1), ..error }
        }
        P::Lexical(inner @ LexicalErrorType::IndentationError) => {
            describe(ErrorKind::Indentation, inner.to_string(), false)
        }
        P::OtherError(text) if text.starts_with("Expected an indented block") => {
            let header = tokens.iter().rfind(|token| token.end() <= range.start() && !is_blank(token));
            let line = source.line(header.map_or(range.start(), Ranged::start));
            let message = format!("e{} on line {line}", text[1..].replace('`', "'").replace("clause", "statement"));
            let message = message.replace("'case' block", "'case' statement");
            describe(ErrorKind::Indentation, message.replace("'class'", "class"), at_end)
        }
        other => {
            let is_open = matches!(other, P::Lexical(LexicalErrorType::Eof))
                || tokens.iter().all(is_blank)
                || at_end
                    && matches!(other, P::OtherError(text) if text.contains("after `try`") || text.contains("decorator"));
            describe(ErrorKind::Syntax, message(source, error, mode), is_open)
        }
    }
}

/// The `print` or `exec` that starts the statement, if the error comes right after one.
fn old_keyword<'a>(source: &Source<'a>, error: &ParseError) -> Option<&'a str> {
    let statement = source.text[..error.start().into()].rsplit(['\n', ':', ';']).next()?.trim();
    (error.error == ParseErrorType::SimpleStatementsOnSameLine && matches!(statement, "print" | "exec"))
        .then_some(statement)
}

pub fn is_blank(token: &Token) -> bool {
    use TokenKind as T;
    token.range().is_empty() || matches!(token.kind(), T::Newline | T::NonLogicalNewline | T::Comment | T::Indent)
}

/// The start of the innermost f-string or t-string that is open at the error.
fn open_interpolated_string(tokens: &[Token], error: TextRange) -> Option<TextRange> {
    let mut open = Vec::new();
    for token in tokens.iter().take_while(|token| token.start() < error.start()) {
        match token.kind() {
            TokenKind::FStringStart | TokenKind::TStringStart => open.push(TextRange::empty(token.start())),
            TokenKind::FStringEnd | TokenKind::TStringEnd => open.truncate(open.len().saturating_sub(1)),
            _ => {}
        }
    }
    open.pop()
}

fn unterminated_string(source: &Source, error: &ParseError) -> Option<(String, bool)> {
    use {InterpolatedStringErrorType as I, LexicalErrorType as L};
    let ParseErrorType::Lexical(lexical) = &error.error else { return None };
    let text = source.slice(error);
    let (prefix, is_triple) = match lexical {
        L::UnclosedStringError => {
            let quoted = text.trim_start_matches(char::is_alphabetic);
            ("", quoted.starts_with("'''") || quoted.starts_with("\"\"\""))
        }
        L::FStringError(I::UnterminatedString) => ("f-", false),
        L::TStringError(I::UnterminatedString) => ("t-", false),
        L::FStringError(I::UnterminatedTripleQuotedString) => ("f-", true),
        L::TStringError(I::UnterminatedTripleQuotedString) => ("t-", true),
        _ => return None,
    };
    let line = source.line(error.start() + TextSize::of(text.strip_suffix('\n').unwrap_or(text)));
    let quoting = if is_triple { "triple-quoted " } else { "" };
    let is_escaped = !is_triple && (text.contains("\\'") || text.contains("\\\""));
    let hint = if is_escaped { "; perhaps you escaped the end quote?" } else { "" };
    let message = format!("unterminated {quoting}{prefix}string literal (detected at line {line}){hint}");
    Some((message, is_triple || text.ends_with("\\\n") && error.end() == TextSize::of(source.text)))
}

/// A wrong closing bracket at or before the error, or an opening one before it that nothing closes.
fn unbalanced_bracket(source: &Source, error: TextRange, tokens: &[Token], at_end: bool) -> Option<CompileError> {
    let describe = |token: &Token, message| source.describe(ErrorKind::Syntax, token.range(), message);
    let mut open = Vec::new();
    for token in tokens {
        match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => open.push(token),
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                let closing = source.slice(token);
                let message = match open.pop().map(|opening| source.slice(opening)) {
                    Some(opening) if matches!((opening, closing), ("(", ")") | ("[", "]") | ("{", "}")) => continue,
                    Some(opening) => {
                        format!("closing parenthesis '{closing}' does not match opening parenthesis '{opening}'")
                    }
                    None => format!("unmatched '{closing}'"),
                };
                return (token.start() <= error.start()).then(|| describe(token, message));
            }
            _ => {}
        }
    }
    let opening = open.into_iter().rfind(|opening| opening.start() < error.start())?;
    let on_later_line = source.line(opening.start()) < source.line(error.start());
    let message = format!("'{}' was never closed", source.slice(opening));
    (at_end || on_later_line).then(|| CompileError { incomplete: at_end, ..describe(opening, message) })
}

fn message(source: &Source, error: &ParseError, mode: Mode) -> String {
    use ParseErrorType as P;
    let target = || describe_target(source.slice(error));
    let (before, after) = (&source.text[..error.start().into()], &source.text[error.end().into()..]);
    let line_before = before.rsplit('\n').next().unwrap_or_default().trim();
    let fixed = match &error.error {
        _ if let Some(keyword) = old_keyword(source, error) => {
            return format!("Missing parentheses in call to '{keyword}'. Did you mean {keyword}(...)?");
        }
        P::InvalidAssignmentTarget if target() == "yield expression" && after.trim_start().starts_with('=') => {
            "assignment to yield expression not possible"
        }
        P::InvalidAssignmentTarget
            if line_before.rsplit(':').next().is_some_and(|start| start.trim_matches([' ', '(']).is_empty())
                && after.trim_start_matches([' ', ')']).starts_with('=')
                && !NEVER_COMPARED.contains(&target()) =>
        {
            return format!("cannot assign to {} here. Maybe you meant '==' instead of '='?", target());
        }
        P::ExpectedToken { expected: TokenKind::Colon, found: TokenKind::Equal } => {
            "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"
        }
        P::VarParameterWithDefault if line_before.trim_end_matches(|it| it != '*').ends_with("**") => {
            "var-keyword argument cannot have default value"
        }
        P::InvalidAssignmentTarget => return format!("cannot assign to {}", target()),
        P::InvalidDeleteTarget => return format!("cannot delete {}", target()),
        P::InvalidNamedAssignmentTarget => return format!("cannot use assignment expressions with {}", target()),
        P::InvalidAugmentedAssignmentTarget => {
            return format!("'{}' is an illegal expression for augmented assignment", target());
        }
        P::Lexical(LexicalErrorType::UnrecognizedToken { tok }) if tok.is_control() || tok.is_whitespace() => {
            return format!("invalid non-printable character U+{:04X}", u32::from(*tok));
        }
        P::Lexical(LexicalErrorType::UnrecognizedToken { tok }) if !tok.is_ascii() => {
            return format!("invalid character '{tok}' (U+{:04X})", u32::from(*tok));
        }
        P::FStringError(_)
        | P::TStringError(_)
        | P::InvalidMatchPatternTarget
        | P::Lexical(
            LexicalErrorType::FStringError(_)
            | LexicalErrorType::TStringError(_)
            | LexicalErrorType::InvalidByteLiteral
            | LexicalErrorType::Eof,
        ) => {
            let text = error.error.to_string().replace('`', "'");
            return text.replace("when using single quotes", &format!("for single quoted {}-strings", &text[..1]));
        }
        P::OtherError(_) | P::Lexical(LexicalErrorType::OtherError(_)) => {
            let text = error.error.to_string();
            REWORDINGS.iter().find(|(start, _)| text.starts_with(start)).map_or(INVALID, |(_, ours)| ours)
        }
        P::Lexical(inner @ (LexicalErrorType::MissingUnicodeLbrace | LexicalErrorType::MissingUnicodeRbrace)) => {
            let literal = &source.text[before.rfind(['"', '\'']).map_or(0, |quote| quote + 1)..];
            let start = literal.find("\\N").unwrap_or(0);
            let is_open = *inner == LexicalErrorType::MissingUnicodeRbrace;
            let last = literal.find(['"', '\'']).filter(|_| is_open).unwrap_or(start + 2).saturating_sub(1);
            return format!(
                "(unicode error) 'unicodeescape' codec can't decode bytes in position {start}-{last}: \
                 malformed \\N character escape"
            );
        }
        P::Lexical(LexicalErrorType::UnicodeError) => {
            "(unicode error) 'unicodeescape' codec can't decode a malformed escape"
        }
        P::Lexical(LexicalErrorType::LineContinuationError) if source.text.ends_with('\\') && mode != Mode::Eval => {
            "unexpected EOF while parsing"
        }
        P::Lexical(LexicalErrorType::LineContinuationError) => "unexpected character after line continuation character",
        P::ExpectedToken { expected: TokenKind::Colon, found: TokenKind::Newline } => "expected ':'",
        P::ExpectedToken { expected: TokenKind::Else, .. } => "expected 'else' after 'if' expression",
        P::ExpectedToken {
            expected: TokenKind::Comma,
            found: TokenKind::Identifier | TokenKind::Int | TokenKind::Float | TokenKind::String,
        } => "invalid syntax. Perhaps you forgot a comma?",
        P::InvalidAnnotatedAssignmentTarget => "illegal target for annotation",
        P::EmptyTypeParams => "Type parameter list cannot be empty",
        P::EmptyImportNames => "Expected one or more names after 'import'",
        P::UnparenthesizedGeneratorExpression => "Generator expression must be parenthesized",
        P::InvalidStarredExpressionUsage if line_before.ends_with('(') => "cannot use starred expression here",
        P::InvalidStarredExpressionUsage => "can't use starred expression here",
        P::ParamAfterVarKeywordParam => "arguments cannot follow var-keyword argument",
        P::NonDefaultParamAfterDefaultParam => "parameter without a default follows parameter with a default",
        P::VarParameterWithDefault => "var-positional argument cannot have default value",
        P::ExpectedKeywordParam => "named arguments must follow bare *",
        P::PositionalAfterKeywordArgument => "positional argument follows keyword argument",
        P::PositionalAfterKeywordUnpacking => "positional argument follows keyword argument unpacking",
        P::InvalidArgumentUnpackingOrder => "iterable argument unpacking follows keyword argument unpacking",
        P::IterableUnpackingInComprehension => "iterable unpacking cannot be used in comprehension",
        P::ExpectedRealNumber => "real number required in complex literal",
        P::ExpectedImaginaryNumber => "imaginary number required in complex literal",
        _ => INVALID,
    };
    fixed.to_owned()
}

/// What CPython calls the expression `text`, which cannot be a target.
pub fn describe_target(text: &str) -> &'static str {
    use ruff_python_ast::Expr as E;
    let options = ruff_python_parser::Mode::ParenthesizedExpression.into();
    let tree = ruff_python_parser::parse_unchecked(text, options).into_syntax();
    let mut parsed = super::Parsed { source: String::new(), tree };
    super::depth::prune(&mut parsed.tree);
    match parsed.tree.as_expression().map(|expression| &*expression.body) {
        Some(E::Call(_)) => "function call",
        Some(E::Attribute(_)) => "attribute",
        Some(E::Subscript(_)) => "subscript",
        Some(E::Starred(_)) => "starred",
        Some(E::List(_)) => "list",
        Some(E::Tuple(_)) => "tuple",
        Some(E::Lambda(_)) => "lambda",
        Some(E::Generator(_)) => "generator expression",
        Some(E::Yield(_) | E::YieldFrom(_)) => "yield expression",
        Some(E::Await(_)) => "await expression",
        Some(E::ListComp(_)) => "list comprehension",
        Some(E::SetComp(_)) => "set comprehension",
        Some(E::DictComp(_)) => "dict comprehension",
        Some(E::Dict(_)) => "dict literal",
        Some(E::Set(_)) => "set display",
        Some(E::FString(_)) => "f-string expression",
        Some(E::TString(_)) => "t-string expression",
        Some(E::Compare(_)) => "comparison",
        Some(E::If(_)) => "conditional expression",
        Some(E::Named(_)) => "named expression",
        Some(E::NoneLiteral(_)) => "None",
        Some(E::BooleanLiteral(literal)) if literal.value => "True",
        Some(E::BooleanLiteral(_)) => "False",
        Some(E::EllipsisLiteral(_)) => "ellipsis",
        Some(E::StringLiteral(_) | E::BytesLiteral(_) | E::NumberLiteral(_)) => "literal",
        _ => "expression",
    }
}
