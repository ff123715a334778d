//! The `%` operator of `str`, `bytes` and `bytearray`.

use super::shared::Stringy;
use crate::builtins::buffer::BytesLike;
use crate::builtins::{bytes, int};
use crate::object::exceptions::TypeError;
use crate::ops::native::prelude::*;
use crate::text::format::percent::{Conversion, Cursor, Kind as Wanted};
use crate::text::number::{self, IntRef};
use crate::text::{Buffer, StrLike, quote};

/// `template % values`
pub fn format<S: Stringy>(t: &Thread, template: S, values: Value) -> Result<Value> {
    let whole = template.like(t);
    let mut keyed;
    let mut rest = values.cast::<Tuple>().map_or(std::slice::from_ref(&values), |values| values.items());
    let is_mapping = || {
        let is_bytes = values.kind() == Kind::Bytes || values.cast::<ByteArray>().is_some();
        let is_excluded = matches!(values.kind(), Kind::Tuple | Kind::Str) || is_bytes && !S::IS_TEXT;
        !is_excluded && ops::has_special(t, values, name!(t, "__getitem__"))
    };
    let mut out = <S::Like<'static> as StrLike>::Buf::default();
    out.raw_mut().reserve(whole.raw().len() + 64);
    let mut cursor = Cursor::<S::Like<'static>>::new(whole);
    while let Some(after) = cursor.copy_literal(&mut out) {
        if let ([code, ..], [value, later @ ..]) = (after, rest)
            && push_bare::<S>(&mut out, (*code).into(), *value)
        {
            cursor.skip_code();
            rest = later;
            continue;
        }
        let mut conversion = cursor.read_conversion()?;
        if let Some(key) = conversion.key.map(StrLike::raw) {
            if values.kind() != Kind::Dict && !is_mapping() {
                raise!(TypeError, "format requires a mapping");
            }
            let key = if S::IS_TEXT { Name::new(t, Text::from_encoded(key)).into() } else { key.into_value(t)? };
            keyed = ops::get_item(t, values, key)?;
            rest = std::slice::from_ref(&keyed);
        }
        let mut take = || {
            rest.split_off_first().copied().ok_or_else(|| error!(TypeError, "not enough arguments for format string"))
        };
        let star = |value: Value| if value.is_int() { Ok(value) } else { Err(error!(TypeError, "* wants int")) };
        if conversion.takes_width {
            conversion.set_width(ops::to_i64(t, star(take()?)?)? as isize);
        }
        if conversion.takes_precision {
            conversion.set_precision(i32::require(t, star(take()?)?)?);
        }
        let value = take()?;
        if !(conversion.is_bare() && push_bare::<S>(&mut out, conversion.code, value)) {
            convert(t, &conversion, value, &mut out)?;
        }
    }
    if !rest.is_empty() && !is_mapping() {
        raise!(
            TypeError,
            "not all arguments converted during {} formatting",
            if S::IS_TEXT { "string" } else { "bytes" }
        );
    }
    Ok(S::from_buffer(t, &mut out).into())
}

/// Appends the commonest conversions that have only a `code`, and tells whether this was one.
#[inline(always)]
fn push_bare<S: Stringy>(out: &mut impl Buffer, code: u32, value: Value) -> bool {
    let text = || {
        if S::IS_TEXT { value.exact::<Str>().map(|it| it.as_bytes()) } else { value.exact().map(Gc::<Bytes>::as_slice) }
    };
    match (u8::try_from(code), value.as_small()) {
        (Ok(b'd' | b'i' | b'r'), Some(int)) => number::push_decimal(out, int),
        (Ok(b's'), Some(int)) if S::IS_TEXT => number::push_decimal(out, int),
        (Ok(b's'), None) if let Some(text) = text() => out.raw_mut().extend_from_slice(text),
        (Ok(b'r'), None)
            if S::IS_TEXT
                && let Some(text) = text() =>
        {
            quote::push_repr(out, Text::from_encoded(text))
        }
        _ => return false,
    }
    true
}

#[inline(always)]
fn convert<'a, L: StrLike<'a>>(t: &Thread, conversion: &Conversion<L>, value: Value, out: &mut L::Buf) -> Result<()> {
    let wanted = conversion.kind()?;
    let text = match wanted {
        Wanted::Str if L::IS_TEXT => ops::str(t, value)?.as_bytes(),
        Wanted::Str => bytes_of(t, value)?,
        Wanted::Repr => ops::repr(t, value)?.as_bytes(),
        Wanted::Ascii => ops::ascii(t, value)?.as_bytes(),
        Wanted::Char => match character(t, value, L::IS_TEXT)? {
            Character::Text(text) => text,
            Character::Code(code) => return Ok(conversion.format_char(out, code.into())?),
        },
        Wanted::Decimal | Wanted::Index => {
            return Ok(match integer(t, value, conversion.code, wanted == Wanted::Decimal)? {
                Integer::Word(int) => conversion.format_int(out, int.into(), 0)?,
                Integer::Big(big) => conversion.format_int(out, IntRef::Big(&big), int::max_str_digits(t))?,
            });
        }
        Wanted::Float => {
            let float = match ops::to_f64(t, value) {
                Err(_) if !L::IS_TEXT => raise!(TypeError, "float argument required, not {}", value.type_name()),
                float => float?,
            };
            return Ok(conversion.format_float(out, float)?);
        }
    };
    Ok(conversion.format_str(out, L::from_raw(text))?)
}

fn bytes_of<'a>(t: &Thread, value: Value) -> Result<&'a [u8]> {
    if let Some(bytes) = value.cast::<Bytes>().map_or_else(|| bytes::by_special_method(t, value), |b| Ok(Some(b)))? {
        return Ok(bytes.as_slice());
    }
    let demand = "%b requires a bytes-like object, or an object that implements __bytes__";
    bytes::buffer_contents(t, value)?.ok_or_else(|| error!(TypeError, "{demand}, not '{}'", value.type_name()))
}

enum Character<'a> {
    Text(&'a [u8]),
    Code(i64),
}

fn character<'a>(t: &Thread, value: Value, is_text: bool) -> Result<Character<'a>> {
    let is_bytes = value.kind() == Kind::Bytes || value.cast::<ByteArray>().is_some();
    let given = match value.cast::<Str>() {
        Some(string) if is_text && string.len() == 1 => return Ok(Character::Text(string.as_bytes())),
        Some(string) if is_text => format!("a string of length {}", string.len()),
        _ if is_bytes && !is_text => match BytesLike::require(t, value)?.as_slice() {
            bytes @ [_] => return Ok(Character::Text(bytes)),
            bytes => format!("a {} object of length {}", value.type_name(), bytes.len()),
        },
        _ => match ops::optional_index(t, value) {
            Ok(Some(code)) => return ops::to_clamped(t, code).map(Character::Code),
            Err(error) if !error.is(&TypeError) => return Err(error),
            _ => full_type_name(t, value)?,
        },
    };
    let demand = if is_text { "an int or a unicode character" } else { "an integer in range(256) or a single byte" };
    raise!(TypeError, "%c requires {demand}, not {given}")
}

/// The qualified name of the value's class, after its module unless that goes without saying.
pub fn full_type_name(t: &Thread, value: Value) -> Result<String> {
    let class = value.class(t);
    let module = ops::get_attr(t, class.into(), name!(t, "__module__"))?.cast::<Str>();
    Ok(match module.filter(|module| module.text() != "builtins" && module.text() != "__main__") {
        Some(module) => format!("{module}.{}", class.qualified_name()),
        None => class.qualified_name().to_string(),
    })
}

#[inline(always)]
fn integer(t: &Thread, value: Value, code: u32, truncates: bool) -> Result<Integer> {
    if let Some(int) = value.as_integer() {
        return Ok(int);
    }
    let converted = match truncates && ops::has_special(t, value, name!(t, "__int__")) {
        true => ops::call(t, classes::INT.get(t).into(), &[value]),
        false => ops::index(t, value),
    };
    match converted {
        Err(error) if error.is(&TypeError) => {
            let (code, demand) = (char::from(code as u8), if truncates { "a real number" } else { "an integer" });
            raise!(TypeError, "%{code} format: {demand} is required, not {}", value.type_name())
        }
        converted => ops::to_integer(t, converted?),
    }
}
