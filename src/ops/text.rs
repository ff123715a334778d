//! Turning objects into text.

use super::*;
use crate::text::{number, quote};

fn text_by(t: &Thread, value: Value, method: Name, arguments: &[Value]) -> Result<Gc<Str>> {
    t.check_stack(" while getting the repr of an object")?;
    let result = call_special(t, value, method, arguments)?.unwrap_or(Value::NONE);
    result.cast().ok_or_else(|| match arguments {
        [] => error!(TypeError, "{method} returned non-string (type {})", result.type_name()),
        _ => error!(TypeError, "{method} must return a str, not {}", result.type_name()),
    })
}

/// The text of an unboxed number, which is its `repr`, its `str` and its default format.
#[inline]
fn number_text(t: &Thread, value: Value) -> Option<Gc<Str>> {
    match value.as_small() {
        Some(int) => {
            let digits = number::SmallDigits::new(int);
            Some(Str::with_len(t, digits.as_text(), digits.as_text().len()))
        }
        None => value.as_unboxed_float().map(|float| Str::new(t, &number::float_repr(float))),
    }
}

/// `repr(value)`
pub fn repr(t: &Thread, value: Value) -> Result<Gc<Str>> {
    number_text(t, value).map_or_else(|| text_by(t, value, name!(t, "__repr__"), &[]), Ok)
}

/// `str(value)`
#[inline]
pub fn str(t: &Thread, value: Value) -> Result<Gc<Str>> {
    value.exact().or_else(|| number_text(t, value)).map_or_else(|| text_by(t, value, name!(t, "__str__"), &[]), Ok)
}

/// `ascii(value)`
pub fn ascii(t: &Thread, value: Value) -> Result<Gc<Str>> {
    let text = repr(t, value)?;
    Ok(if text.is_ascii() { text } else { Str::new(t, &quote::escape_non_ascii(text.text())) })
}

/// `format(value, spec)`
#[inline]
pub fn format(t: &Thread, value: Value, spec: Option<Gc<Str>>) -> Result<Gc<Str>> {
    let plain =
        spec.is_none_or(|spec| spec.is_empty()).then(|| value.exact().or_else(|| number_text(t, value))).flatten();
    plain.map_or_else(
        || text_by(t, value, name!(t, "__format__"), &[spec.unwrap_or_else(|| Str::new(t, "")).into()]),
        Ok,
    )
}

/// The string as Rust has it, or the `UnicodeEncodeError` of its first surrogate.
#[inline]
pub fn utf8<'a>(t: &Thread, string: Gc<Str>) -> Result<&'a str> {
    string.to_str().ok_or_else(|| {
        let at =
            string.text().code_points().position(|code_point| char::from_u32(code_point).is_none()).unwrap_or(0) as i64;
        let (encoding, reason) = (Str::new(t, "utf-8").into(), Str::new(t, "surrogates not allowed").into());
        instantiate_error(
            t,
            &exceptions::UnicodeEncodeError,
            &[encoding, string.into(), Value::small(at), Value::small(at + 1), reason],
        )
    })
}

/// `class(*arguments)`, raised. Unlike `Error::with_args`, it runs `__new__` and `__init__`.
pub fn instantiate_error(t: &Thread, class: &'static ClassDef, arguments: &[Value]) -> Error {
    let made = call(t, class.get(t).into(), arguments).and_then(|made| native::FromValue::require(t, made));
    made.map_or_else(|error| error, |exception| Error::raise(t, exception))
}

/// Runs `write` to get the `repr` of a container, unless that is already under way on this thread.
pub fn unless_recursive<R>(t: &Thread, container: Value, write: impl FnOnce() -> Result<R>) -> Result<Option<R>> {
    static UNDER_WAY: PerThread<Gc<Set>> = PerThread::new();
    let under_way = UNDER_WAY.get_or_init(t, || Set::new(t));
    let identity = Hashed::new(t, Value::small(hash_identity(container)))?;
    if !under_way.add_hashed(t, identity)? {
        return Ok(None);
    }
    let written = Error::catch_refusal(write);
    under_way.discard_hashed(t, identity)?;
    written.map(Some)
}
