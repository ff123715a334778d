//! `Pattern.sub`, and the templates that it fills in.

use super::pattern::Pattern;
use super::search::{self, Search};
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;
use crate::text::regex::Mode;

const KEPT_TEMPLATES: usize = 32;

traced! {
    pub struct Template {
        /// Literal texts, with the number of a group between each two.
        parts: Gc<Tuple>,
    }
}

class! {
    static TEMPLATE = "_sre.SRE_Template" for Template;
}

impl Template {
    pub fn new(t: &Thread, items: Gc<List>) -> Result<Gc<Template>> {
        let parts = items.to_values(t).into_tuple();
        let mut is_valid = parts.len() % 2 == 1;
        for group in parts.iter().skip(1).step_by(2) {
            if !group.is_int() {
                raise!(TypeError, "an integer is required");
            }
            is_valid &= ops::to_i64(t, group)? >= 0;
        }
        if is_valid { Ok(t.new(Template { parts })) } else { raise!(TypeError, "invalid template") }
    }

    /// Has `re` parse `source`. Its own cache is written by every hit, so the pattern keeps the result.
    pub fn compile(t: &Thread, pattern: Gc<Pattern>, source: Value) -> Result<Gc<Template>> {
        let hashable = search::contents(t, source).map_or(source, |(bytes, _)| search::excerpt(t, source, bytes));
        let is_text = matches!(hashable.exact_kind(), Kind::Str | Kind::Bytes);
        let kept = is_text.then(|| pattern.templates.get_or_init(|| Dict::new(t)));
        if let Some(template) = kept.map(|kept| kept.get(t, hashable)).transpose()?.flatten() {
            return FromValue::require(t, template);
        }
        let compiled = ops::call(t, ops::import_from(t, "re", "_compile_template")?, &[pattern.into(), hashable])?;
        if let Some(kept) = kept.filter(|kept| kept.len() < KEPT_TEMPLATES) {
            kept.set(t, hashable, compiled)?;
        }
        FromValue::require(t, compiled)
    }

    pub fn expand<'a>(
        &self,
        t: &Thread,
        out: &mut ByteBuf,
        is_text: bool,
        pattern: Gc<Pattern>,
        group: impl Fn(usize) -> Option<&'a [u8]>,
    ) -> Result<()> {
        for (at, part) in self.parts.iter().enumerate() {
            match part.as_i64().map(|number| number as usize).filter(|_| at % 2 == 1) {
                Some(number) if number > pattern.groups => raise!(IndexError, "no such group"),
                Some(number) => out.extend_from_slice(group(number).unwrap_or_default()),
                None => out.extend_from_slice(piece(t, part, is_text, at)?),
            }
        }
        Ok(())
    }
}

/// The bytes of the `nth` piece of a result.
#[inline]
fn piece<'a>(t: &Thread, value: Value, is_text: bool, nth: usize) -> Result<&'a [u8]> {
    let (bytes, expected) = match is_text {
        true => (value.cast::<Str>().map(|text| text.as_bytes()), "str instance"),
        false => (BytesLike::of(t, value)?.map(BytesLike::as_slice), "a bytes-like object"),
    };
    bytes.ok_or_else(|| error!(TypeError, "sequence item {nth}: expected {expected}, {} found", value.type_name()))
}

#[derive(Clone, Copy)]
enum Replacement {
    Literal(Value),
    Template(Gc<Template>),
    Function(Value),
}

/// The new string, and how many matches were replaced.
pub fn substitute(t: &Thread, pattern: Gc<Pattern>, with: Value, string: Value, max: i64) -> Result<(Value, i64)> {
    let replacement = match with {
        _ if with.exact::<Str>().is_none() && ops::is_callable(t, with) => Replacement::Function(with),
        _ if search::contents(t, with).is_ok_and(|(bytes, _)| !bytes.contains(&b'\\')) => Replacement::Literal(with),
        _ => Replacement::Template(Template::compile(t, pattern, with)?),
    };
    let (mut search, is_text) = (Search::new(t, pattern, string, 0, i64::MAX)?, string.kind() == Kind::Str);
    let (bytes, mut out, mut count, mut pieces, mut from) = (search.bytes, ByteBuf::up_to(Str::MAX_BYTES), 0, 0, 0);
    while (max == 0 || count < max)
        && let Some(whole) = search.advance(Mode::Search)?
    {
        if count == 0 {
            out.reserve(bytes.len() + 32);
        }
        out.extend_from_slice(&bytes[from..whole.start]);
        pieces += usize::from(from < whole.start);
        match replacement {
            Replacement::Literal(literal) => out.extend_from_slice(piece(t, literal, is_text, pieces)?),
            Replacement::Template(template) => {
                template.expand(t, &mut out, is_text, pattern, |group| bytes.get(search.span(group)?))?;
            }
            Replacement::Function(function) => {
                if let Some(given) = ops::call(t, function, &[search.to_match().into()])?.not_none() {
                    out.extend_from_slice(piece(t, given, is_text, pieces)?);
                }
            }
        }
        (count, pieces, from) = (count + 1, pieces + 1, whole.end);
    }
    if count == 0 {
        return Ok((search.excerpt(0..bytes.len()), 0));
    }
    out.extend_from_slice(&bytes[from..]);
    Ok((if is_text { Text::from_encoded(&out).into_value(t)? } else { out.into_value(t)? }, count))
}
