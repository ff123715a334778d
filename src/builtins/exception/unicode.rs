//! `UnicodeEncodeError`, `UnicodeDecodeError` and `UnicodeTranslateError`

use super::{init, set_slots, slot};
use crate::object::exceptions::{UnicodeDecodeError, UnicodeEncodeError, UnicodeTranslateError};
use crate::ops::native::prelude::*;

const SLOTS: [&str; 5] = ["encoding", "object", "start", "end", "reason"];

/// Sets the slots `names` from the arguments.
fn fill(t: &Thread, owner: &'static ClassDef, this: Gc<Exception>, arguments: Arguments, names: &[&str]) -> Result<()> {
    let args = init(t, this, arguments)?;
    if args.len() != names.len() {
        raise!(TypeError, "function takes exactly {} arguments ({} given)", names.len(), args.len());
    }
    for (at, (&name, &given)) in names.iter().zip(args).enumerate() {
        let value = match name {
            "start" | "end" => Value::int(t, ops::to_i64(t, given)?),
            "object" if owner.is(&UnicodeDecodeError) => as_bytes(t, given)?,
            _ if given.kind() == Kind::Str => given,
            _ => raise!(TypeError, "argument {} must be str, not {}", at + 1, given.type_name()),
        };
        set_slots(t, owner, this, [(name, Some(value))]);
    }
    Ok(())
}

fn as_bytes(t: &Thread, object: Value) -> Result<Value> {
    match object.kind() {
        Kind::Bytes => Ok(object),
        _ if ops::has_special(t, object, name!(t, "__buffer__")) => {
            ops::call(t, t.class_of::<Bytes>().into(), &[object])
        }
        _ => raise!(TypeError, "a bytes-like object is required, not '{}'", object.type_name()),
    }
}

fn escape(code_point: u32) -> String {
    match code_point {
        ..0x100 => format!("\\x{code_point:02x}"),
        0x100..0x1_0000 => format!("\\u{code_point:04x}"),
        _ => format!("\\U{code_point:08x}"),
    }
}

/// Names the unit of `object` at `index`, if there is one, and says what several are called.
fn units(owner: &ClassDef, object: Option<Value>, index: usize) -> Result<(Option<String>, &'static str)> {
    let object = object.ok_or_else(|| error!(TypeError, "UnicodeError 'object' attribute is not set"))?;
    let wrong = |expected| error!(TypeError, "UnicodeError 'object' attribute must be a {expected}");
    if owner.is(&UnicodeDecodeError) {
        let bytes = object.cast::<Bytes>().ok_or_else(|| wrong("bytes"))?;
        return Ok((bytes.as_slice().get(index).map(|byte| format!("byte 0x{byte:02x}")), "bytes"));
    }
    let text = object.cast::<Str>().ok_or_else(|| wrong("string"))?.text();
    Ok((text.code_points().nth(index).map(|code_point| format!("character '{}'", escape(code_point))), "characters"))
}

fn describe(t: &Thread, owner: &'static ClassDef, this: Gc<Exception>, verb: &str) -> Result<String> {
    let get = |name| slot(t, owner, this, name);
    if get("object").is_none() {
        return Ok(String::new());
    }
    let text = |name| ops::str(t, get(name).unwrap_or(Value::NONE));
    let reason = text("reason")?;
    let codec =
        if owner.is(&UnicodeTranslateError) { String::new() } else { format!("'{}' codec ", text("encoding")?) };
    let [start, end] = ["start", "end"].map(|name| get(name).and_then(Value::as_i64).unwrap_or(0));
    let last = end.saturating_sub(1);
    Ok(match units(owner, get("object"), start.try_into().unwrap_or(usize::MAX))? {
        (Some(unit), _) if start == last => format!("{codec}can't {verb} {unit} in position {start}: {reason}"),
        (_, units) => format!("{codec}can't {verb} {units} in position {start}-{last}: {reason}"),
    })
}

macro_rules! unicode_errors {
    ($($table:ident: $class:ident, $verb:literal, $slots:expr;)*) => {$(
        methods! { pub $table:
            fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> { fill(t, &$class, this, arguments, $slots) }
            fn __str__(t, this: Gc<Exception>) -> Result<String> { describe(t, &$class, this, $verb) }
        }
    )*};
}

unicode_errors! {
    ENCODE_ERROR: UnicodeEncodeError, "encode", &SLOTS;
    DECODE_ERROR: UnicodeDecodeError, "decode", &SLOTS;
    TRANSLATE_ERROR: UnicodeTranslateError, "translate", &SLOTS[1..];
}
