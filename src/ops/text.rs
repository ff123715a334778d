//! Turning objects into text.

use super::*;
use crate::scratch;
use crate::text::format::Spec;
use crate::text::{Text, TextBuf, number, quote};

fn text_by(t: &Thread, value: Value, method: Name, arguments: &[Value]) -> Result<Gc<Str>> {
    t.check_stack(" while getting the repr of an object")?;
    let result = call_special(t, value, method, arguments)?.unwrap_or(Value::NONE);
    result.cast().ok_or_else(|| match arguments {
        [] => error!(TypeError, "{method} returned non-string (type {})", result.type_name()),
        _ => error!(TypeError, "{method} must return a str, not {}", result.type_name()),
    })
}

/// The text of an unboxed number, a bool or `None`, which is its `repr`, its `str` and its default format.
#[inline(always)]
fn unboxed_text(t: &Thread, value: Value) -> Option<Gc<Str>> {
    #[inline(never)]
    fn of_other(t: &Thread, value: Value) -> Option<Gc<Str>> {
        Some(match value {
            Value::NONE => name!(t, "None").string(),
            Value::TRUE => name!(t, "True").string(),
            Value::FALSE => name!(t, "False").string(),
            _ => Str::new(t, &number::float_repr(value.as_unboxed_float()?)),
        })
    }
    match value.as_small() {
        Some(int) => Some(decimal(t, int)),
        None => value.as_raw().is_none().then(|| of_other(t, value))?,
    }
}

/// `str(int)`
pub fn decimal(t: &Thread, int: i64) -> Gc<Str> {
    match number::decimal_len(int) {
        1 => Str::from_code_point(t, u32::from('0') + int as u32),
        len => Str::filled(t, len, len, |room| number::write_decimal(room, int)),
    }
}

/// `str.__repr__`
pub fn quoted(t: &Thread, string: Gc<Str>) -> Gc<Str> {
    if !quote::is_plain(string.as_bytes()) {
        return Str::new(t, &quote::repr(string.text()));
    }
    let len = string.len();
    Str::filled(t, len + 2, len + 2, |room| {
        scratch::copy(&mut room[1..=len], string.as_bytes());
        (room[0], room[len + 1]) = (b'\'', b'\'');
    })
}

/// `repr(value)`
pub fn repr(t: &Thread, value: Value) -> Result<Gc<Str>> {
    let direct = value.exact().map(|string| quoted(t, string)).or_else(|| unboxed_text(t, value));
    direct.map_or_else(|| text_by(t, value, name!(t, "__repr__"), &[]), Ok)
}

/// `str(value)`
#[inline]
pub fn str(t: &Thread, value: Value) -> Result<Gc<Str>> {
    value.exact().or_else(|| unboxed_text(t, value)).map_or_else(|| text_by(t, value, name!(t, "__str__"), &[]), Ok)
}

/// `ascii(value)`
pub fn ascii(t: &Thread, value: Value) -> Result<Gc<Str>> {
    let text = repr(t, value)?;
    Ok(if text.is_ascii() { text } else { Str::new(t, &quote::escape_non_ascii(text.text())) })
}

/// `format(value, spec)`
#[inline]
pub fn format(t: &Thread, value: Value, spec: Option<Gc<Str>>) -> Result<Gc<Str>> {
    #[inline(never)]
    fn by_spec(t: &Thread, value: Value, spec: Gc<Str>) -> Result<Gc<Str>> {
        let mut out = TextBuf::with_capacity(32);
        if push_with_spec(&mut out, value, spec.text())? {
            return Ok(Str::new(t, &out));
        }
        text_by(t, value, name!(t, "__format__"), &[spec.into()])
    }
    let plain = spec.is_none_or(|spec| spec.is_empty()).then(|| value.exact().or_else(|| unboxed_text(t, value)));
    plain.flatten().map_or_else(|| by_spec(t, value, spec.unwrap_or_else(|| Str::new(t, ""))), Ok)
}

/// Appends `format(value, spec)`, with no call and no string in between for the common types.
#[inline(always)]
pub fn push_formatted(t: &Thread, out: &mut TextBuf, value: Value, spec: Text) -> Result<()> {
    match (spec.is_empty(), value.exact::<Str>(), value.as_small()) {
        (true, Some(string), _) => out.push(string.text()),
        (true, _, Some(int)) => number::push_decimal(out, int),
        _ if push_with_spec(out, value, spec)? => {}
        _ => out.push(format(t, value, Some(Str::new(t, spec)))?.text()),
    }
    Ok(())
}

/// Formats an exact `str` or an unboxed number, and tells whether the value was one.
#[inline(never)]
fn push_with_spec(out: &mut TextBuf, value: Value, spec: Text) -> Result<bool> {
    let (string, int, float) = (value.exact::<Str>(), value.as_small(), value.as_unboxed_float());
    let name = match (string, int, float) {
        (Some(_), ..) => "str",
        (_, Some(_), _) => "int",
        (.., Some(float)) if spec.is_empty() => {
            number::push_float_repr(out, float);
            return Ok(true);
        }
        (.., Some(_)) => "float",
        _ => return Ok(false),
    };
    let spec = Spec::parse(spec, name)?;
    match (string, int) {
        (Some(string), _) => spec.format_str(out, string.text(), name)?,
        (_, Some(int)) => spec.format_int(out, int.into(), name, 0)?,
        _ => spec.format_float(out, float.unwrap_or_default(), name)?,
    }
    Ok(true)
}

/// The string as Rust has it, or the `UnicodeEncodeError` of its first surrogate.
#[inline(always)]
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
    // Searching it takes no longer than each level takes to copy the text of those inside it.
    static UNDER_WAY: PerThread<Gc<List>> = PerThread::new();
    let under_way = UNDER_WAY.get_or_init(t, || List::new(t));
    if under_way.iter().any(|outer| outer == container) {
        return Ok(None);
    }
    under_way.push(t, container);
    let written = Error::catch_refusal(write);
    under_way.write(t).pop();
    written.map(Some)
}
