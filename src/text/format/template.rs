//! Parsing `str.format` templates and their field names.

use super::spec::{Cursor, show_code};
use crate::text::{Error, Result, StrLike, Text, scan};

/// Literal text and the field after it: one item of `_string.formatter_parser`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    pub literal: Text<'a>,
    pub field: Option<Field<'a>>,
}

/// `{name!conversion:spec}`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field<'a> {
    pub name: Text<'a>,
    /// Any character. See [`unknown_conversion`].
    pub conversion: Option<u32>,
    pub spec: Text<'a>,
    /// Whether `spec` is itself a template.
    pub spec_has_fields: bool,
}

/// The error for a conversion other than `r`, `s` and `a`.
#[cold]
pub fn unknown_conversion(conversion: u32) -> Error {
    Error::value(format!("Unknown conversion specifier {}", show_code(conversion)))
}

/// The pieces of a template. It ends after an error.
#[derive(Clone)]
pub struct Pieces<'a>(Text<'a>);

impl<'a> Pieces<'a> {
    pub fn new(template: Text<'a>) -> Self {
        Self(template)
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Result<Piece<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        advance(&mut self.0, read_piece)
    }
}

/// Reads an item from the front of `rest`, which an error empties.
#[inline(always)]
fn advance<'a, T>(rest: &mut Text<'a>, read: impl Fn(Text<'a>) -> Result<(T, Text<'a>)>) -> Option<Result<T>> {
    let text = std::mem::take(rest);
    if text.is_empty() {
        return None;
    }
    Some(read(text).map(|(item, after)| {
        *rest = after;
        item
    }))
}

#[inline(always)]
fn read_piece(text: Text<'_>) -> Result<(Piece<'_>, Text<'_>)> {
    let plain = |end, rest| Ok((Piece { literal: text.slice(..end), field: None }, text.slice(rest..)));
    let at = scan::until(text.as_bytes(), |word| scan::equal(word, b'{') | scan::equal(word, b'}'));
    match text.as_bytes()[at..] {
        [] => plain(at, at),
        [b'{', b'}', ..] => {
            Ok((Piece { literal: text.slice(..at), field: Some(Field::default()) }, text.slice(at + 2..)))
        }
        [b'{', b'{', ..] | [b'}', b'}', ..] => plain(at + 1, at + 2),
        [b'}', ..] => Err(Error::value("Single '}' encountered in format string")),
        [_] => Err(Error::value("Single '{' encountered in format string")),
        _ => {
            let (field, rest) = read_field(text.slice(at + 1..))?;
            Ok((Piece { literal: text.slice(..at), field: Some(field) }, rest))
        }
    }
}

/// Reads from just after the opening brace.
#[inline(always)]
fn read_field(text: Text<'_>) -> Result<(Field<'_>, Text<'_>)> {
    let bytes = text.as_bytes();
    let mut at = name_len(bytes)?;
    let mut field = Field { name: text.slice(..at), ..Field::default() };
    if bytes[at] == b'!' {
        let missing = || Error::value("end of string while looking for conversion specifier");
        let (conversion, len) = text.char_at(at + 1).ok_or_else(missing)?;
        field.conversion = Some(conversion).filter(|&conversion| conversion != 0);
        at += 1 + len;
        if bytes.get(at).is_some_and(|byte| !b":}".contains(byte)) {
            return Err(Error::value("expected ':' after conversion specifier"));
        }
    }
    let mut depth = 0usize;
    for (end, &byte) in bytes.iter().enumerate().skip(at) {
        match byte {
            b'{' => (depth, field.spec_has_fields) = (depth + 1, true),
            b'}' if depth > 0 => depth -= 1,
            b'}' => return Ok((Field { spec: text.slice(end.min(at + 1)..end), ..field }, text.slice(end + 1..))),
            _ => {}
        }
    }
    Err(Error::value("unmatched '{' in format spec"))
}

#[inline(always)]
fn name_len(bytes: &[u8]) -> Result<usize> {
    let mut in_brackets = false;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'[' | b']' => in_brackets = byte == b'[',
            _ if in_brackets => {}
            b'{' => return Err(Error::value("unexpected '{' in field name")),
            b'}' | b':' | b'!' => return Ok(at),
            _ => {}
        }
    }
    Err(Error::value("expected '}' before end of string"))
}

/// Which argument or item is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    Index(usize),
    /// Empty for a field that is numbered automatically.
    Name(Text<'a>),
}

impl<'a> Key<'a> {
    #[inline(always)]
    fn new(text: Text<'a>) -> Result<Self> {
        let mut rest = Cursor(text);
        Ok(rest.number()?.filter(|_| rest.0.is_empty()).map_or(Self::Name(text), Self::Index))
    }
}

/// `.name` or `[key]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor<'a> {
    Attribute(Text<'a>),
    Item(Key<'a>),
}

/// The accessors of a field name. It ends after an error.
#[derive(Clone)]
pub struct Accessors<'a>(Text<'a>);

impl<'a> Iterator for Accessors<'a> {
    type Item = Result<Accessor<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        advance(&mut self.0, read_accessor)
    }
}

/// `_string.formatter_field_name_split`
#[inline(always)]
pub fn split_field_name(name: Text<'_>) -> Result<(Key<'_>, Accessors<'_>)> {
    let (first, rest) = split_name(name);
    Ok((Key::new(first)?, Accessors(rest)))
}

#[inline(always)]
fn split_name(text: Text<'_>) -> (Text<'_>, Text<'_>) {
    let end = text.as_bytes().iter().position(|byte| matches!(byte, b'.' | b'[')).unwrap_or(text.len());
    (text.slice(..end), text.slice(end..))
}

fn read_accessor(text: Text<'_>) -> Result<(Accessor<'_>, Text<'_>)> {
    let (accessor, rest) = match text.as_bytes() {
        [b'.', ..] => {
            let (name, rest) = split_name(text.slice(1..));
            (Accessor::Attribute(name), rest)
        }
        bytes @ [b'[', ..] => {
            let end = memchr::memchr(b']', bytes).ok_or_else(|| Error::value("Missing ']' in format string"))?;
            (Accessor::Item(Key::new(text.slice(1..end))?), text.slice(end + 1..))
        }
        _ => return Err(Error::value("Only '.' or '[' may follow ']' in format field specifier")),
    };
    match accessor {
        Accessor::Attribute(name) | Accessor::Item(Key::Name(name)) if name.is_empty() => {
            Err(Error::value("Empty attribute in format string"))
        }
        _ => Ok((accessor, rest)),
    }
}

/// Numbers the `{}` fields of one call of `str.format`, nested ones included.
#[derive(Default)]
pub struct Numbering {
    next: usize,
    is_manual: bool,
}

impl Numbering {
    /// The argument that the first part of a field name stands for.
    #[inline(always)]
    pub fn resolve<'a>(&mut self, key: Key<'a>) -> Result<Key<'a>> {
        const MANUAL: &str = "manual field specification";
        const AUTOMATIC: &str = "automatic field numbering";
        let switch = |from, to| Err(Error::value(format!("cannot switch from {from} to {to}")));
        match key {
            Key::Name(name) if !name.is_empty() => Ok(key),
            Key::Name(_) if self.is_manual => switch(MANUAL, AUTOMATIC),
            Key::Index(_) if self.next > 0 => switch(AUTOMATIC, MANUAL),
            Key::Name(_) => {
                self.next += 1;
                Ok(Key::Index(self.next - 1))
            }
            Key::Index(_) => {
                self.is_manual = true;
                Ok(key)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_parse() {
        let parse = |text: &'static str| Pieces::new(text.into()).collect::<Result<Vec<_>>>();
        let field = Field { name: "0[}]".into(), conversion: Some(0x72), spec: ">{w}".into(), spec_has_fields: true };
        let pieces = [("a{", None), ("b", Some(field)), ("", Some(Field::default()))];
        let pieces = pieces.map(|(literal, field)| Piece { literal: literal.into(), field });
        assert_eq!(parse("a{{b{0[}]!r:>{w}}{}"), Ok(pieces.into()));
        assert_eq!(parse("{0!r"), Err(Error::value("unmatched '{' in format spec")));
        assert_eq!(parse("a}"), Err(Error::value("Single '}' encountered in format string")));
    }

    #[test]
    fn field_names_split_and_are_numbered() {
        let (first, rest) = split_field_name(".a[1][-1].".into()).unwrap();
        let expected =
            [Accessor::Attribute("a".into()), Accessor::Item(Key::Index(1)), Accessor::Item(Key::Name("-1".into()))];
        assert!(rest.eq(expected.map(Ok).into_iter().chain([Err(Error::value("Empty attribute in format string"))])));
        let mut numbering = Numbering::default();
        assert_eq!([numbering.resolve(first), numbering.resolve(first)], [Ok(Key::Index(0)), Ok(Key::Index(1))]);
        assert!(numbering.resolve(Key::Index(0)).is_err());
    }
}
