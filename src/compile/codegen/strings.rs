//! F-strings, t-strings and `%` formats.

use ruff_python_ast::{self as ast, ConversionFlag, FStringPartRef, InterpolatedElement, InterpolatedStringElement};

use super::displays::{CHUNK, has_star};
use super::{Generator, Register};
use crate::bytecode::{Constant, Conversion, Intrinsic};
use crate::compile::{Source, literals};

/// Replacement fields, and the text before, between and after them.
struct Pieces<'a> {
    fields: Vec<(Vec<u8>, Field<'a>)>,
    /// The text after the last field so far.
    tail: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Field<'a> {
    element: &'a InterpolatedElement,
    is_raw: bool,
}

impl<'a> Pieces<'a> {
    fn new() -> Pieces<'a> {
        Pieces { fields: Vec::new(), tail: Vec::new() }
    }

    fn extend(&mut self, source: &Source, elements: &'a ast::InterpolatedStringElements, is_raw: bool) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(text) => {
                    literals::append_text(&mut self.tail, &text.value, (!is_raw).then(|| source.slice(text)));
                }
                InterpolatedStringElement::Interpolation(element) => {
                    let echo = element.debug_text.as_ref().map(|text| literals::without_comments(text.as_str()));
                    self.tail.extend(echo.unwrap_or_default().bytes());
                    self.fields.push((std::mem::take(&mut self.tail), Field { element, is_raw }));
                }
            }
        }
    }
}

impl Field<'_> {
    fn conversion(self) -> Conversion {
        match self.element.conversion {
            ConversionFlag::Str => Conversion::Str,
            ConversionFlag::Repr => Conversion::Repr,
            ConversionFlag::Ascii => Conversion::Ascii,
            ConversionFlag::None if self.element.debug_text.is_some() && self.element.format_spec.is_none() => {
                Conversion::Repr
            }
            ConversionFlag::None => Conversion::None,
        }
    }
}

impl<'a> Generator<'a> {
    pub(super) fn f_string(&mut self, dst: Register, string: &'a ast::ExprFString) {
        let mut pieces = Pieces::new();
        for part in &string.value {
            match part {
                FStringPartRef::Literal(text) => literals::append_part(&mut pieces.tail, self.source, text),
                FStringPartRef::FString(part) => {
                    pieces.extend(self.source, &part.elements, part.flags.prefix().is_raw())
                }
            }
        }
        self.join(dst, pieces);
    }

    fn join(&mut self, dst: Register, pieces: Pieces<'a>) {
        match &pieces.fields[..] {
            [] => return self.load_constant(dst, Constant::Str(pieces.tail.into())),
            [(text, field)] if text.is_empty() && pieces.tail.is_empty() => return self.format(dst, *field),
            _ => {}
        }
        let first = self.top;
        // Each full chunk is joined as it fills, and the chunks at the end.
        let mut chunk = first;
        for (text, field) in pieces.fields {
            if usize::from(self.top.saturating_sub(chunk)) >= CHUNK {
                emit!(self, BuildString { dst: chunk, first: chunk, count: self.top - chunk });
                chunk += 1;
                self.top = chunk;
            }
            self.push_text(text);
            self.push_with(|this, dst| this.format(dst, field));
        }
        self.push_text(pieces.tail);
        emit!(self, BuildString { dst, first, count: self.top - first });
    }

    /// Compiles `"%s and %r" % (a, b)` as the f-string that it amounts to, if it has only such plain fields.
    pub(super) fn simple_percent_format(&mut self, dst: Register, operation: &'a ast::ExprBinOp) -> Option<()> {
        let values = &operation.right.as_tuple_expr()?.elts;
        let template = literals::string(self.source, operation.left.as_string_literal_expr()?);
        let mut pieces = template.split(|&byte| byte == b'%');
        let leading = pieces.next()?;
        let field = |piece: &[u8]| match piece.split_first()? {
            (b's', text) => Some((Conversion::Str, text.to_vec())),
            (b'r', text) => Some((Conversion::Repr, text.to_vec())),
            (b'a', text) => Some((Conversion::Ascii, text.to_vec())),
            _ => None,
        };
        let fields: Vec<_> = pieces.map(field).collect::<Option<_>>()?;
        if fields.len() != values.len() || !(1..CHUNK).contains(&values.len()) || has_star(values) {
            return None;
        }
        let first = self.top;
        self.push_text(leading.to_vec());
        for (value, (conversion, text)) in values.iter().zip(fields) {
            self.push_with(|this, dst| emit!(this, Format { dst, src: this.operand(value), conversion }));
            self.push_text(text);
        }
        emit!(self, BuildString { dst, first, count: self.top - first });
        Some(())
    }

    fn push_text(&mut self, text: Vec<u8>) {
        if !text.is_empty() {
            self.push_constant(Constant::Str(text.into()));
        }
    }

    fn format(&mut self, dst: Register, field: Field<'a>) {
        self.within(field.element, |this| {
            let (src, conversion) = (this.operand(&field.element.expression), field.conversion());
            match field.element.format_spec {
                Some(_) => emit!(this, FormatWithSpec { dst, src, spec: this.push_format_spec(field), conversion }),
                None => emit!(this, Format { dst, src, conversion }),
            }
        });
    }

    fn push_format_spec(&mut self, field: Field<'a>) -> Register {
        let mut pieces = Pieces::new();
        if let Some(spec) = &field.element.format_spec {
            pieces.extend(self.source, &spec.elements, field.is_raw);
        }
        self.push_with(|this, dst| this.join(dst, pieces))
    }

    pub(super) fn t_string(&mut self, dst: Register, string: &'a ast::ExprTString) {
        let mut pieces = Pieces::new();
        for part in &string.value {
            pieces.extend(self.source, &part.elements, part.flags.prefix().is_raw());
        }
        let (texts, fields): (Vec<_>, Vec<_>) = pieces.fields.into_iter().unzip();
        let texts = texts.into_iter().chain([pieces.tail]).map(|text| Constant::Str(text.into()));
        let first = self.push_constant(Constant::Tuple(texts.collect()));
        self.push_with(|this, dst| {
            this.build_tuple(dst, fields.len(), |this, index| this.push_interpolation(fields[index]))
        });
        self.intrinsic(dst, Intrinsic::Template, first);
    }

    fn push_interpolation(&mut self, field: Field<'a>) {
        let first = self.push(&field.element.expression);
        self.push_constant(literals::text(&literals::field_text(self.source, field.element)));
        self.push_constant(match field.conversion() {
            Conversion::None => Constant::None,
            Conversion::Str => literals::text("s"),
            Conversion::Repr => literals::text("r"),
            Conversion::Ascii => literals::text("a"),
        });
        self.push_format_spec(field);
        self.reduce(Intrinsic::Interpolation, first);
    }
}
