//! `str.format` and `str.format_map`.

use crate::ops::native::prelude::*;
use crate::text::format::template::{self, Accessor, Key, Numbering, Pieces};
use crate::text::same_bytes;

/// Where the fields of a template come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Arguments(Arguments<'a>),
    Mapping(Value),
}

pub fn render(t: &Thread, template: Gc<Str>, source: Source) -> Result<Gc<Str>> {
    let mut out = TextBuf::with_capacity(template.byte_len() + 64);
    Renderer { t, source, numbering: Numbering::default() }.expand(&mut out, template.text(), 2)?;
    Ok(Str::new(t, &out))
}

impl IntoValue for Key<'_> {
    fn into_value(self, t: &Thread) -> Result<Value> {
        match self {
            Key::Index(index) => index.into_value(t),
            Key::Name(name) => name.into_value(t),
        }
    }
}

struct Renderer<'a> {
    t: &'a Thread,
    source: Source<'a>,
    numbering: Numbering,
}

impl Renderer<'_> {
    /// `depth` is how many templates may lie one in the spec of another.
    fn expand(&mut self, out: &mut TextBuf, template: Text, depth: usize) -> Result<()> {
        let t = self.t;
        if depth == 0 {
            raise!(ValueError, "Max string recursion exceeded");
        }
        for piece in Pieces::new(template) {
            let piece = piece?;
            out.push(piece.literal);
            let Some(field) = piece.field else { continue };
            let value = self.resolve(field.name)?;
            let value = match field.conversion {
                None => value,
                Some(code) => match char::from_u32(code) {
                    Some('r') => ops::repr(t, value)?.into(),
                    Some('s') => ops::str(t, value)?.into(),
                    Some('a') => ops::ascii(t, value)?.into(),
                    _ => return Err(template::unknown_conversion(code).into()),
                },
            };
            if field.spec_has_fields {
                let mut spec = TextBuf::new();
                self.expand(&mut spec, field.spec, depth - 1)?;
                ops::push_formatted(t, out, value, spec.as_text())?;
            } else {
                ops::push_formatted(t, out, value, field.spec)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn resolve(&mut self, name: Text) -> Result<Value> {
        let (t, (first, accessors)) = (self.t, template::split_field_name(name)?);
        let mut value = match (self.numbering.resolve(first)?, self.source) {
            (Key::Index(index), Source::Arguments(arguments)) => match arguments.positional().get(index) {
                Some(&value) => value,
                None => raise!(IndexError, "Replacement index {index} out of range for positional args tuple"),
            },
            (Key::Name(name), Source::Arguments(arguments)) => {
                let found = arguments.keywords().find(|(keyword, _)| same_bytes(keyword.as_bytes(), name.as_bytes()));
                found.ok_or_else(|| Error::key(t, Str::new(t, name).into()))?.1
            }
            (Key::Index(_), Source::Mapping(_)) => raise!(ValueError, "Format string contains positional fields"),
            (Key::Name(name), Source::Mapping(mapping)) => ops::get_item(t, mapping, Name::new(t, name).into())?,
        };
        for accessor in accessors {
            value = match accessor? {
                Accessor::Attribute(name) => ops::get_attr(t, value, Name::new(t, name))?,
                Accessor::Item(key) => ops::get_item(t, value, key.into_value(t)?)?,
            };
        }
        Ok(value)
    }
}
