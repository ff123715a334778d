//! `str`, and all that it has in common with `bytes` and `bytearray`.

pub mod format;
pub mod iterator;
pub mod percent;
pub mod shared;
pub mod table;
pub mod translate;

use std::cmp::Ordering;

use self::shared::Stringy;
use self::table::shared_methods;
use super::buffer::BytesLike;
use super::codec;
use crate::ops::native::prelude::*;
use crate::text::case::Change;
use crate::text::format::Spec;
use crate::text::{predicate, search};

/// An optional argument for which `None` is as wrong as any other type.
pub struct Given<T>(pub Option<T>);

impl<T: FromValue> FromValue for Given<T> {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Self>> {
        Ok(T::from_value(t, value)?.map(|given| Given(Some(given))))
    }

    fn expected() -> &'static str {
        T::expected()
    }
}

impl Stringy for Gc<Str> {
    type Like<'a> = Text<'a>;
    type Operand = Gc<Str>;
    const NAME: &'static str = "str";

    #[inline(always)]
    fn contents<'a>(self, _: &Thread) -> &'a [u8] {
        self.as_bytes()
    }

    #[inline(always)]
    fn is_narrow(self) -> bool {
        self.is_ascii()
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn offset(self, t: &Thread, index: usize) -> usize {
        self.offset_of(t, index)
    }

    #[inline(always)]
    fn index(self, t: &Thread, offset: usize) -> usize {
        self.index_at(t, offset)
    }

    #[inline(always)]
    fn operand_bytes<'a>(operand: Gc<Str>) -> &'a [u8] {
        operand.as_bytes()
    }

    #[inline(always)]
    fn operand(_: &Thread, value: Value) -> Result<Option<Gc<Str>>> {
        Ok(value.cast())
    }

    #[inline(always)]
    fn make(t: &Thread, bytes: &[u8], count: usize) -> Self {
        Str::with_len(t, Text::from_encoded(bytes), count)
    }

    #[inline(always)]
    fn filled(t: &Thread, len: usize, count: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        Str::filled(t, len, count, fill)
    }

    #[inline(always)]
    fn cut(self, t: &Thread, part: &[u8]) -> Self {
        self.excerpt(t, part)
    }

    #[inline(always)]
    fn is_reusable(self) -> bool {
        self.value().exact::<Str>().is_some()
    }

    fn order(self, _: &Thread, other: Value) -> Result<Option<Ordering>> {
        Ok(other.cast::<Str>().map(|other| self.as_bytes().cmp(other.as_bytes())))
    }
}

shared_methods!(pub SHARED for Gc<Str>, sought Gc<Str>);

const DOC: &str = "str(object='') -> str\nstr(buffer, encoding='utf-8', errors='strict') -> str\n\n\
                   The text of an object, or the bytes of a buffer decoded.";

methods! { pub STR:
    const fn __doc__(t) -> &'static str { DOC }

    fn __new__(
        t, class: Gc<Type>, object: Option<Value> = None, encoding: Given<&str> = Given(None),
        errors: Given<&str> = Given(None)
    ) -> Result<Gc<Str>> {
        let string = convert(t, object, encoding.0, errors.0)?;
        if class == t.class_of::<Str>() { Ok(string) } else { Str::new_as(t, class, string) }
    }

    fn __repr__(t, this: Gc<Str>) -> Gc<Str> { ops::quoted(t, this) }
    fn __str__(t, this: Gc<Str>) -> Gc<Str> { this.to_exact(t) }
    fn __hash__(t, this: Gc<Str>) -> i64 { this.hash() }
    fn __iter__(t, this: Gc<Str>) -> Value { iterator::over_str(t, this) }
    fn __getnewargs__(t, this: Gc<Str>) -> (Gc<Str>,) { (Str::with_len(t, this.text(), this.len()),) }
    fn __sizeof__(t, this: Gc<Str>) -> usize { Gc::<Str>::END + this.byte_len() }
    fn __getitem__(t, this: Gc<Str>, key: Value, /) -> Result<Gc<Str>> { subscript(t, this, key) }
    fn __add__(t, this: Gc<Str>, other: Value, /) -> Value {
        other.cast().map_or(Value::NOT_IMPLEMENTED, |other| this.concat(t, other).into())
    }

    fn __contains__(t, this: Gc<Str>, key: Value, /) -> Result<bool> {
        match key.cast::<Str>() {
            Some(key) => Ok(search::find(this.text(), key.text()).is_some()),
            None => raise!(TypeError, "'in <string>' requires string as left operand, not {}", key.type_name()),
        }
    }

    /// The string, laid out as the format spec says.
    fn __format__(t, this: Gc<Str>, format_spec: Text, /) -> Result<Gc<Str>> {
        if format_spec.is_empty() {
            return ops::str(t, this.into());
        }
        let (mut out, name) = (TextBuf::new(), this.class().name().to_str().unwrap_or("str"));
        Spec::parse(format_spec, name)?.format_str(&mut out, this.text(), name)?;
        Ok(Str::new(t, &out))
    }

    /// The string with each field in braces replaced by the argument that it names.
    fn format(t, this: Gc<Str>, ..arguments) -> Result<Gc<Str>> {
        format::render(t, this, format::Source::Arguments(arguments))
    }

    /// The string with each field in braces replaced by the item of `mapping` that it names.
    fn format_map(t, this: Gc<Str>, mapping: Value, /) -> Result<Gc<Str>> {
        format::render(t, this, format::Source::Mapping(mapping))
    }

    /// The string as bytes. `errors` names the handler for characters that the encoding lacks.
    fn encode(t, this: Gc<Str>, encoding: &str = "utf-8", errors: &str = "strict") -> Result<Gc<Bytes>> {
        codec::encode(t, this, encoding, errors)
    }

    /// The strings of an iterable, with this one between them.
    fn join(t, this: Gc<Str>, iterable: Value, /) -> Result<Gc<Str>> { join(t, this, iterable) }

    /// A copy with `new` for the first `count` of `old`, or for all.
    fn replace(t, this: Gc<Str>, old: Gc<Str>, new: Gc<Str>, /, count: i64 = -1) -> Result<Gc<Str>> {
        shared::replace(t, this, old, new, count)
    }

    /// A copy with each character replaced by its item in `table`: a code point, a string, or `None` to drop it.
    fn translate(t, this: Gc<Str>, table: Value, /) -> Result<TextBuf> { translate::apply(t, this, table) }

    /// A table for `translate`: from a dict, or from two strings of one length and the characters to drop.
    static fn maketrans(
        t, x: Value, y: Given<Gc<Str>> = Given(None), z: Text = Text::default(), /
    ) -> Result<Gc<Dict>> {
        y.0.map_or_else(|| translate::table_from_dict(t, x), |y| translate::table_from_strings(t, x, y, z))
    }

    /// A copy for comparing without regard to case.
    fn casefold(t, this: Gc<Str>) -> Gc<Str> { shared::change_case(t, this, Change::Fold) }
    /// Whether it is not empty and has only decimal digits.
    fn isdecimal(t, this: Text) -> bool { predicate::is_decimal(this) }
    /// Whether it is not empty and every character has a numeric value.
    fn isnumeric(t, this: Text) -> bool { predicate::is_numeric(this) }
    /// Whether `repr` would escape none of it for being unprintable.
    fn isprintable(t, this: Text) -> bool { predicate::is_printable(this) }
    /// Whether it is spelled as a Python identifier or keyword.
    fn isidentifier(t, this: Text) -> bool { predicate::is_identifier(this) }
}

/// `str(object, encoding, errors)`
#[inline]
fn convert(t: &Thread, object: Option<Value>, encoding: Option<&str>, errors: Option<&str>) -> Result<Gc<Str>> {
    let Some(object) = object else { return Ok(Str::new(t, "")) };
    if encoding.is_none() && errors.is_none() {
        return ops::str(t, object);
    }
    match BytesLike::of(t, object)? {
        Some(bytes) => codec::decode(t, &bytes, encoding.unwrap_or("utf-8"), errors.unwrap_or("strict")),
        None if object.kind() == Kind::Str => raise!(TypeError, "decoding str is not supported"),
        None => raise!(TypeError, "decoding to str: need a bytes-like object, {} found", object.type_name()),
    }
}

fn subscript(t: &Thread, string: Gc<Str>, key: Value) -> Result<Gc<Str>> {
    let Some(slice) = key.cast::<Slice>() else {
        let index = ops::optional_index(t, key)?;
        let index =
            index.ok_or_else(|| error!(TypeError, "string indices must be integers, not '{}'", key.type_name()));
        let character = string.get_signed(t, ops::to_clamped(t, index?)?);
        return character.ok_or_else(|| error!(IndexError, "string index out of range"));
    };
    let picked = ops::SliceBounds::of(t, slice)?.fit(string.len());
    Ok(match picked.contiguous() {
        Some(range) if range.len() == string.len() => string.to_exact(t),
        Some(range) => string.slice(t, range.start, range.end),
        None if string.is_ascii() => shared::pick(t, string.as_bytes(), picked),
        None => pick_code_points(t, string, picked),
    })
}

fn pick_code_points(t: &Thread, string: Gc<Str>, picked: ops::Picked) -> Gc<Str> {
    let (Some(lowest), step) =
        (picked.positions().take(1).chain(picked.positions().next_back()).min(), picked.step.unsigned_abs())
    else {
        return Str::new(t, "");
    };
    let (text, mut forward) = (string.text().slice(string.offset_of(t, lowest)..), ByteBuf::new());
    let bytes = if step == 1 {
        &text.as_bytes()[..text.offset_of(picked.count)]
    } else {
        text.push_every(&mut forward, step as usize, picked.count);
        &forward
    };
    match Text::from_encoded(bytes) {
        text if picked.step > 0 || picked.count == 1 => Str::with_len(t, text, picked.count),
        text => Str::filled(t, text.len(), picked.count, |room| text.write_reversed(room)),
    }
}

fn join(t: &Thread, separator: Gc<Str>, iterable: Value) -> Result<Gc<Str>> {
    let items = shared::items_to_join(t, iterable)?;
    if let [only] = *items
        && let Some(only) = only.exact()
    {
        return Ok(only);
    }
    let gaps = items.len().saturating_sub(1);
    let (mut len, mut count) = (gaps * separator.byte_len(), gaps * separator.len());
    for (at, item) in items.iter().enumerate() {
        let Some(item) = item.cast::<Str>() else {
            raise!(TypeError, "sequence item {at}: expected str instance, {} found", item.type_name());
        };
        (len, count) = (len + item.byte_len(), count + item.len());
    }
    let parts = items.iter().filter_map(|item| item.cast::<Str>()).map(|item| item.as_bytes());
    shared::sized(t, len, count, |room| shared::write_joined(room, separator.as_bytes(), parts))
}
