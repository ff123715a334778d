//! The values of number and string literals.

use dashu_int::UBig;
use ruff_python_ast::{ConversionFlag, ExprStringLiteral, Int, InterpolatedElement, Number, Stmt, StringLiteral};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::Source;
use crate::bytecode::Constant;

const MAX_DECIMAL_DIGITS: usize = 4300;

pub fn text(text: &str) -> Constant {
    Constant::Str(text.as_bytes().into())
}

pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Constant {
    Constant::Tuple(names.into_iter().map(|name| text(name.as_ref())).collect())
}

pub fn number(source: &Source, number: &Number, range: TextRange) -> Constant {
    match number {
        Number::Float(value) => Constant::Float(*value),
        Number::Complex { real, imag } => Constant::Complex { real: *real, imaginary: *imag },
        Number::Int(value) => match value.as_i64() {
            Some(small) => Constant::Int(small),
            None => {
                let bytes = big_integer(source, value, range).to_le_bytes();
                let limb = |chunk: &[u8]| chunk.iter().rfold(0, |limb, &byte| limb << 8 | u64::from(byte));
                Constant::BigInt { negative: false, limbs: bytes.chunks(8).map(limb).collect() }
            }
        },
    }
}

pub fn big_integer(source: &Source, value: &Int, range: TextRange) -> UBig {
    let digits = value.to_string().replace('_', "").to_ascii_lowercase();
    if digits.len() > MAX_DECIMAL_DIGITS && !digits.starts_with('0') {
        let message = format!(
            "Exceeds the limit ({MAX_DECIMAL_DIGITS} digits) for integer string conversion: value has {} digits; use \
             sys.set_int_max_str_digits() to increase the limit - Consider hexadecimal for huge integer literals to \
             avoid decimal conversion limits.",
            digits.len()
        );
        source.error(range, message);
        return UBig::ZERO;
    }
    UBig::from_str_with_radix_prefix(&digits).expect("the lexer has checked the digits").0
}

pub fn string(source: &Source, literal: &ExprStringLiteral) -> Vec<u8> {
    let mut value = Vec::new();
    literal.value.iter().for_each(|part| append_part(&mut value, source, part));
    value
}

pub fn append_part(out: &mut Vec<u8>, source: &Source, part: &StringLiteral) {
    append_text(out, &part.value, (!part.flags.prefix().is_raw()).then(|| source.slice(part)));
}

/// Appends `value`, which the parser decoded from `escaped` unless it is raw. The parser turns each surrogate into
/// U+FFFD, so those are read again from the source.
pub fn append_text(out: &mut Vec<u8>, value: &str, escaped: Option<&str>) {
    let mut pieces = value.split(char::REPLACEMENT_CHARACTER);
    out.extend_from_slice(pieces.next().unwrap_or_default().as_bytes());
    let mut originals = replaced_code_points(escaped.unwrap_or_default());
    for piece in pieces {
        let point = originals.next().unwrap_or(0xfffd);
        out.extend([0xe0 | (point >> 12) as u8, 0x80 | (point >> 6 & 0x3f) as u8, 0x80 | (point & 0x3f) as u8]);
        out.extend_from_slice(piece.as_bytes());
    }
}

/// The code points in `escaped` that the parser decodes as U+FFFD.
fn replaced_code_points(escaped: &str) -> impl Iterator<Item = u32> {
    const NAME: &str = "{REPLACEMENT CHARACTER}";
    let mut characters = escaped.chars();
    let points = std::iter::from_fn(move || {
        let first = characters.next()?;
        if first != '\\' {
            return Some(first.into());
        }
        let (letter, rest) = (characters.next()?, characters.as_str());
        let hexadecimal = |length| rest.get(..length).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match letter {
            'u' => hexadecimal(4),
            'U' => hexadecimal(8),
            'N' if rest.get(..NAME.len()).is_some_and(|name| name.eq_ignore_ascii_case(NAME)) => Some(0xfffd),
            _ => Some(letter.into()),
        }
    });
    points.filter(|point| matches!(point, 0xd800..=0xdfff | 0xfffd))
}

/// The expression of a replacement field as it was written, with any parentheses around it.
pub fn field_text(source: &Source, element: &InterpolatedElement) -> String {
    let brace = TextSize::new(1);
    let end = element.format_spec.as_ref().map_or(element.end(), |spec| spec.start()) - brace;
    let whole = without_comments(source.slice(TextRange::new(element.start() + brace, end)));
    let mut text = whole.as_str();
    for (is_present, mark) in [(element.conversion != ConversionFlag::None, '!'), (element.debug_text.is_some(), '=')] {
        text = text.rsplit_once(mark).filter(|_| is_present).map_or(text, |(before, _)| before);
    }
    text.trim_end().to_owned()
}

/// The source of an expression, less its comments.
pub fn without_comments(text: &str) -> String {
    let (mut kept, mut quote, mut is_escaped, mut in_comment) = (String::new(), None, false, false);
    for character in text.chars() {
        match character {
            _ if in_comment => in_comment = character != '\n',
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '#' => in_comment = quote.is_none(),
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        kept.extend((!in_comment).then_some(character));
    }
    kept
}

pub fn docstring(body: &[Stmt]) -> Option<&ExprStringLiteral> {
    body.first()?.as_expr_stmt()?.value.as_string_literal_expr()
}

/// Expands tabs, and removes the first line's indentation and the margin that the other lines share.
pub fn clean_docstring(raw: &[u8]) -> Box<[u8]> {
    let mut expanded = Vec::with_capacity(raw.len());
    let mut column = 0;
    for &byte in raw {
        if byte == b'\t' {
            expanded.resize(expanded.len() + 8 - column % 8, b' ');
        } else {
            expanded.push(byte);
        }
        let starts_character = byte & 0xc0 != 0x80;
        column = if b"\t\n\r".contains(&byte) { 0 } else { column + usize::from(starts_character) };
    }
    let indentation = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
    let lines = || expanded.split_inclusive(|&byte| byte == b'\n');
    let filled = lines().skip(1).filter(|line| line.get(indentation(line)).is_some_and(|&byte| byte != b'\n'));
    let margin = filled.map(indentation).min().unwrap_or(0);
    let mut cleaned = Vec::with_capacity(expanded.len());
    for (index, line) in lines().enumerate() {
        cleaned.extend_from_slice(&line[if index == 0 { indentation(line) } else { indentation(line).min(margin) }..]);
    }
    cleaned.into()
}
