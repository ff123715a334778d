//! `_datetime`. What is seldom used is in `lib/_datetime_rare.py`.

mod clock;
mod date;
mod delta;
mod local;
mod moment;
mod pattern;
mod text;
mod week;
mod zone;

use std::cmp::Ordering;

use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;
use crate::sync::OnceLock;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_datetime",
    doc: "The native part of the datetime module.",
    members: &[CONSTANTS],
    classes: &[&date::DATE, &clock::TIME, &moment::DATETIME, &delta::TIMEDELTA, &zone::TZINFO, &zone::TIMEZONE],
    init: Some(add_extremes),
};

functions! { CONSTANTS:
    const fn MINYEAR(t) -> i64 { 1 }
    const fn MAXYEAR(t) -> i64 { 9999 }
    const fn UTC(t) -> Value { zone::utc(t) }
}

/// These attributes are instances of their own classes, so they wait until the classes exist.
fn add_extremes(t: &Thread, _: Gc<Module>) -> Result<()> {
    use {clock::Time, date::Date, delta::DAY, moment::DateTime};
    let delta = |micros| delta::new(t, micros);
    let (first, last) = (Date::new(1, 1, 1)?, Date::new(9999, 12, 31)?);
    let (early, late) = (Time::at(0, None), Time::at(DAY - 1, None));
    let moment = |date, time| t.new(DateTime { date, time }).into();
    let zone = |minutes: i128| zone::fixed(t, minutes * 60_000_000);
    let rows: [(&'static ClassDef, [Value; 3], &str); 5] = [
        (&date::DATE, [t.new(first).into(), t.new(last).into(), delta(DAY)?], "resolution"),
        (&clock::TIME, [t.new(early).into(), t.new(late).into(), delta(1)?], "resolution"),
        (&moment::DATETIME, [moment(first, early), moment(last, late), delta(1)?], "resolution"),
        (&delta::TIMEDELTA, [delta(-999_999_999 * DAY)?, delta(1_000_000_000 * DAY - 1)?, delta(1)?], "resolution"),
        (&zone::TIMEZONE, [zone(-1439)?, zone(1439)?, zone::utc(t)], "utc"),
    ];
    for (def, values, third) in rows {
        for (name, value) in ["min", "max", third].into_iter().zip(values) {
            let name = Name::require(t, Str::new(t, name).into())?;
            def.get(t).set_own(t, name, value);
        }
    }
    Ok(())
}

fn call_rare(t: &Thread, name: &str, first: Value, arguments: Arguments) -> Result<Value> {
    ops::call_on(t, ops::import_from(t, "_datetime_rare", name)?, first, arguments)
}

/// Declares methods that are the functions of the same names, after a prefix, in `lib/_datetime_rare.py`.
macro_rules! rare_methods {
    ($table:ident $prefix:literal: $($name:ident)*; class: $($of_class:ident)*) => {
        methods! { pub $table:
            $(fn $name(t, this: Value, ..arguments) -> Result<Value> {
                super::call_rare(t, concat!($prefix, stringify!($name)), this, arguments)
            })*
            $(class fn $of_class(t, class: Value, ..arguments) -> Result<Value> {
                super::call_rare(t, concat!($prefix, stringify!($of_class)), class, arguments)
            })*
        }
    };
}
use rare_methods;

fn is_equality(operator: CompareOp) -> bool {
    matches!(operator, CompareOp::Eq | CompareOp::Ne)
}

/// Orders two times or datetimes, each given as its microseconds and its offset from UTC.
#[inline(always)]
fn order(operator: CompareOp, sides: [(i128, Option<i128>); 2], noun: &str) -> Result<Option<Ordering>> {
    let [(left, left_offset), (right, right_offset)] = sides;
    if left_offset.is_some() == right_offset.is_some() {
        Ok(Some((left - left_offset.unwrap_or(0)).cmp(&(right - right_offset.unwrap_or(0)))))
    } else if is_equality(operator) {
        Ok(None)
    } else {
        Err(error!(TypeError, "can't compare offset-naive and offset-aware {noun}"))
    }
}

fn hash_micros(micros: i128) -> i64 {
    static SEED: OnceLock<u64> = OnceLock::new();
    let seed = SEED.get_or_init(|| hash_bytes(b"datetime") as u64);
    // The top of the product is well mixed, and few enough bits to need no cell.
    ((seed ^ micros as u64 ^ (micros >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16) as i64
}

#[inline(always)]
fn within(name: &str, value: i32, range: std::ops::RangeInclusive<i32>) -> Result<i32> {
    if !range.contains(&value) {
        raise!(ValueError, "{name} must be in {}..{}, not {value}", range.start(), range.end());
    }
    Ok(value)
}

/// The fields of a pickle, if `first` is `len` bytes of them. Python 2 wrote them as a string.
fn pickled_state<'a>(t: &Thread, first: Value, len: usize) -> Result<Option<&'a [u8]>> {
    let Some(text) = first.cast::<Str>().filter(|text| text.len() == len) else {
        return Ok(first.cast::<Bytes>().map(|bytes| bytes.as_slice()).filter(|bytes| bytes.len() == len));
    };
    Ok(Some(crate::builtins::codec::encode(t, text, "latin-1", "strict")?.as_slice()))
}

fn required(t: &Thread, value: Option<Value>, name: &str, position: usize) -> Result<i32> {
    i32::require(
        t,
        value.ok_or_else(|| error!(TypeError, "function missing required argument '{name}' (pos {position})"))?,
    )
}

/// An optional field, for which `None` is an error and not a default.
fn or(t: &Thread, value: Option<Value>, default: impl Into<i32>) -> Result<i32> {
    value.map_or(Ok(default.into()), |value| i32::require(t, value))
}
