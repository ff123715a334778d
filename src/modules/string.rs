//! `_string`: the parser of `str.format`, for `string.Formatter`.

use crate::ops::native::prelude::*;
use crate::text::format::template::{self, Accessor, Piece, Pieces};

pub static MODULE: ModuleDef =
    ModuleDef { name: "_string", doc: "The parser of format strings.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

functions! { FUNCTIONS:
    /// The pieces of a format string, each as its literal text, field name, format spec and conversion.
    fn formatter_parser(t, template: Value, /) -> Result<Gc<Parsed>> {
        Parsed::new(t, Pieces::new(text_of(template)?).map(|piece| describe_piece(t, piece?)))
    }

    /// The first part of a field name, and the rest as pairs of whether it is an attribute and its name or key.
    fn formatter_field_name_split(t, name: Value, /) -> Result<Value> {
        let (first, rest) = template::split_field_name(text_of(name)?)?;
        let rest = rest.map(|accessor| match accessor? {
            Accessor::Attribute(name) => (true, name).into_value(t),
            Accessor::Item(key) => (false, key).into_value(t),
        });
        (first, Parsed::new(t, rest)).into_value(t)
    }
}

fn text_of<'a>(value: Value) -> Result<Text<'a>> {
    let text = value.cast::<Str>().map(|string| string.text());
    text.ok_or_else(|| error!(TypeError, "expected str, got {}", value.type_name()))
}

fn describe_piece(t: &Thread, Piece { literal, field }: Piece) -> Result<Value> {
    let conversion = field.and_then(|field| field.conversion).map(|code| Str::from_code_point(t, code));
    (literal, field.map(|field| field.name), field.map(|field| field.spec), conversion).into_value(t)
}

traced! {
    /// The items that a parser gave, and then any error that it ended with.
    struct Parsed {
        items: Gc<Tuple>,
        failure: Option<Gc<Exception>>,
        next: Scalar<usize>,
    }
}

class! {
    static PARSED = "formatteriterator" for Parsed, members [PARSED_METHODS];
}

impl Parsed {
    fn new(t: &Thread, mut parser: impl Iterator<Item = Result<Value>>) -> Result<Gc<Parsed>> {
        let mut items = Values::new(t);
        let failure = parser.try_for_each(|item| item.map(|item| items.push(item))).err().map(|error| error.0);
        Ok(t.new(Parsed { items: items.into_tuple(), failure, next: 0.into() }))
    }
}

methods! { PARSED_METHODS:
    next fn __next__(t, this: Gc<Parsed>) -> Result<Option<Value>> {
        let at = this.next.get();
        this.next.set(at + 1);
        match this.failure.filter(|_| at == this.items.len()) {
            Some(failure) => Err(Error::raise(t, failure)),
            None => Ok(this.items.items().get(at).copied()),
        }
    }
}
