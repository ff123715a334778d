//! F-strings and t-strings.

use ruff_python_ast::{self as ast, ConversionFlag, FStringPartRef, InterpolatedElement, InterpolatedStringElement};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{ABSENT, Step, Write, Writer, with};
use crate::bytecode::Constant;
use crate::compile::literals;

/// The `values` of a string under way. Neighbouring texts become one constant.
#[derive(Default)]
struct Parts {
    is_template: bool,
    count: usize,
    text: Vec<u8>,
    text_range: Option<TextRange>,
}

pub(super) fn f_string(out: &mut Writer, string: &ast::ExprFString) {
    let mut parts = Parts::default();
    for part in &string.value {
        match part {
            FStringPartRef::Literal(text) => literals::append_part(parts.text_at(text.range), &out.source, text),
            FStringPartRef::FString(part) => parts.extend(out, &part.elements, part.flags.prefix().is_raw()),
        }
    }
    parts.finish(out, string.range);
}

pub(super) fn t_string(out: &mut Writer, string: &ast::ExprTString) {
    let mut parts = Parts { is_template: true, ..Parts::default() };
    string.value.iter().for_each(|part| parts.extend(out, &part.elements, part.flags.prefix().is_raw()));
    parts.finish(out, string.range);
}

impl Parts {
    fn text_at(&mut self, range: TextRange) -> &mut Vec<u8> {
        self.text_range = Some(self.text_range.map_or(range, |so_far| so_far.cover(range)));
        &mut self.text
    }

    fn end_text(&mut self, out: &mut Writer) {
        if let Some(range) = self.text_range.take().filter(|_| !self.text.is_empty()) {
            node!(out, "Constant", range, Constant::Str(std::mem::take(&mut self.text).into()), ABSENT);
            self.count += 1;
        }
    }

    fn extend(&mut self, out: &mut Writer, elements: &ast::InterpolatedStringElements, is_raw: bool) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(text) => {
                    literals::append_text(
                        self.text_at(text.range),
                        &text.value,
                        (!is_raw).then(|| out.source.slice(text)),
                    );
                }
                InterpolatedStringElement::Interpolation(field) => self.field(out, field, is_raw),
            }
        }
    }

    fn field(&mut self, out: &mut Writer, field: &InterpolatedElement, is_raw: bool) {
        let mark = TextSize::new(1);
        if let Some(text) = field.debug_text.as_ref().map(ast::DebugText::as_str) {
            self.text_at(TextRange::at(field.start() + mark, TextSize::of(text))).extend(text.bytes());
        }
        self.end_text(out);
        let implies_repr = field.conversion.is_none() && field.debug_text.is_some() && field.format_spec.is_none();
        let conversion = if implies_repr { ConversionFlag::Repr } else { field.conversion } as i64;
        let spec = field.format_spec.as_deref().map(|spec| {
            with(move |out| {
                let mut parts = Parts::default();
                parts.extend(out, &spec.elements, is_raw);
                parts.finish(out, spec.range.sub_start(mark));
            })
        });
        if self.is_template {
            node!(
                out,
                "Interpolation",
                field.range,
                field.expression,
                literals::field_text(&out.source, field),
                conversion,
                spec
            );
        } else {
            node!(out, "FormattedValue", field.range, field.expression, conversion, spec);
        }
        self.count += 1;
    }

    fn finish(mut self, out: &mut Writer, range: TextRange) {
        self.end_text(out);
        node!(out, if self.is_template { "TemplateStr" } else { "JoinedStr" }, range, Step::List(self.count));
    }
}
