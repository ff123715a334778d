//! `struct_time`, and the conversions to and from it.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use super::timestamp;
use crate::builtins::record::record;
use crate::modules::host::Capability;
use crate::modules::path;
use crate::modules::posix::environment;
use crate::ops::native::prelude::*;
use crate::os::clock::{self, Civil};

record! {
    /// A moment in the calendar.
    pub static STRUCT_TIME = "time.struct_time"
        [tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, tm_wday, tm_yday, tm_isdst], hidden [tm_zone, tm_gmtoff];
}

functions! { pub FUNCTIONS:
    const fn _STRUCT_TM_ITEMS(t) -> i32 { 11 }

    /// Return the calendar time in UTC at a timestamp, or now.
    fn gmtime(t, seconds: Value = Value::NONE, /) -> Result<Value> { pack(t, &civil_at(t, seconds, false)?) }
    /// Return the local calendar time at a timestamp, or now.
    fn localtime(t, seconds: Value = Value::NONE, /) -> Result<Value> { pack(t, &civil_at(t, seconds, true)?) }

    /// Return the timestamp of a local calendar time.
    fn mktime(t, tuple: Value, /) -> Result<f64> {
        let seconds = unpack(t, tuple)?.to_seconds();
        seconds.map(|seconds| seconds as f64).ok_or_else(|| error!(OverflowError, "mktime argument out of range"))
    }

    /// Return a calendar time in the form 'Sat Jun  6 16:26:11 1998'.
    fn asctime(t, tuple: Option<Value> = None, /) -> Result<Value> { spell_out(t, &given_or_now(t, tuple)?) }
    /// As asctime, for the local time at a timestamp.
    fn ctime(t, seconds: Value = Value::NONE, /) -> Result<Value> { spell_out(t, &civil_at(t, seconds, true)?) }

    /// Return a calendar time as `format` lays it out.
    fn strftime(t, format: Gc<Str>, tuple: Option<Value> = None, /) -> Result<Gc<Str>> {
        t.reserve(format.byte_len(), 256)?;
        Ok(lay_out(t, &given_or_now(t, tuple)?, format.text()))
    }

    /// Return the calendar time that a string spells in a format.
    fn strptime(t, *arguments) -> Result<Value> {
        ops::call(t, ops::import_from(t, "_strptime", "_strptime_time")?, arguments)
    }

    /// Take the local time zone from the environment variable TZ.
    fn tzset(t) -> Result<()> {
        Capability::Environment.require(t).and(Capability::Processes.require(t))?;
        let name = environment::get(t, "TZ")?.map(OsStr::from_bytes);
        t.outside(|| clock::set_zone(name));
        describe_zone(t, Gc::require(t, ops::import(t, "time")?)?)
    }
}

fn civil_at(t: &Thread, seconds: Value, is_local: bool) -> Result<Civil> {
    let time = if seconds.is_none() { clock::now(libc::CLOCK_REALTIME)? } else { timestamp(t, seconds)? };
    Ok(Civil::at(time.tv_sec, is_local)?)
}

fn zone_name(t: &Thread, time: &Civil) -> Result<Value> {
    path::decode(t, time.zone.as_deref().unwrap_or_default().to_bytes())
}

fn pack(t: &Thread, time: &Civil) -> Result<Value> {
    let [year, month, day, hour, minute, second, weekday, yearday, is_summer] = time.fields.map(i64::from);
    let numbers = [year + 1900, month + 1, day, hour, minute, second, (weekday + 6) % 7, yearday + 1, is_summer];
    let mut fields = Values::from_slice(t, &numbers.map(Value::small));
    fields.extend_from_slice(&[zone_name(t, time)?, Value::small(time.offset)]);
    Ok(STRUCT_TIME.make(t, &fields))
}

fn unpack(t: &Thread, given: Value) -> Result<Civil> {
    let tuple = given.cast::<Tuple>().ok_or_else(|| error!(TypeError, "Tuple or struct_time argument required"))?;
    let mut time = Civil::default();
    if tuple.len() != time.fields.len() {
        raise!(TypeError, "illegal time tuple argument");
    }
    for ((field, item), origin) in time.fields.iter_mut().zip(tuple.iter()).zip([1900, 1, 0, 0, 0, 0, -1, 1, 0]) {
        *field =
            i32::require(t, item)?.checked_sub(origin).ok_or_else(|| error!(OverflowError, "year out of range"))?;
    }
    time.fields[6] %= 7;
    if tuple.class() == STRUCT_TIME.class.get(t) {
        let hidden = |place| STRUCT_TIME.field(tuple, place).unwrap_or(Value::NONE);
        time.zone = Option::<&str>::require(t, hidden(9))?.and_then(|zone| CString::new(zone).ok());
        time.offset = Option::<i32>::require(t, hidden(10))?.unwrap_or(0).into();
    }
    Ok(time)
}

/// A time whose fields are fit to be spelled. A month or a day of 0 stands for the first.
fn given_or_now(t: &Thread, given: Option<Value>) -> Result<Civil> {
    const BOUNDS: [(&str, i32, i32); 7] = [
        ("month", -1, 11),
        ("day of month", 0, 31),
        ("hour", 0, 23),
        ("minute", 0, 59),
        ("seconds", 0, 61),
        ("day of week", 0, 6),
        ("day of year", -1, 365),
    ];
    let mut time = given.map_or_else(|| civil_at(t, Value::NONE, true), |given| unpack(t, given))?;
    for (field, (name, lowest, highest)) in time.fields[1..].iter_mut().zip(BOUNDS) {
        if !(lowest..=highest).contains(field) {
            raise!(ValueError, "{name} out of range");
        }
        *field = (*field).max(0);
    }
    time.fields[2] = time.fields[2].max(1);
    time.fields[8] = time.fields[8].signum();
    Ok(time)
}

fn spell_out(t: &Thread, time: &Civil) -> Result<Value> {
    let year = i64::from(time.fields[0]) + 1900;
    path::decode(t, &[time.format(c"%a %b %e %H:%M:%S "), year.to_string().into_bytes()].concat())
}

/// Only the ASCII stretches of the pattern go to the C library.
fn lay_out(t: &Thread, time: &Civil, pattern: Text) -> Gc<Str> {
    let is_plain = |byte: &u8| (1..0x80).contains(byte);
    let mut output = TextBuf::default();
    for stretch in pattern.as_bytes().chunk_by(|a, b| is_plain(a) == is_plain(b)) {
        match CString::new(stretch) {
            Ok(directives) if stretch.is_ascii() => output.push(&*String::from_utf8_lossy(&time.format(&directives))),
            _ => output.push(Text::from_encoded(stretch)),
        }
    }
    Str::new(t, &output)
}

/// Sets `timezone`, `altzone`, `daylight` and `tzname` from this year's January and July.
pub fn describe_zone(t: &Thread, module: Gc<Module>) -> Result<()> {
    const YEAR: i64 = (365 * 24 + 6) * 3600;
    let new_year = clock::now(libc::CLOCK_REALTIME)?.tv_sec / YEAR * YEAR;
    let mut seasons = [Civil::at(new_year, true)?, Civil::at(new_year + YEAR / 2, true)?];
    seasons.sort_by_key(|season| season.offset);
    let [standard, summer] = &seasons;
    module.dict.set_str(t, "timezone", Value::small(-standard.offset))?;
    module.dict.set_str(t, "altzone", Value::small(-summer.offset))?;
    module.dict.set_str(t, "daylight", Value::small((standard.offset != summer.offset).into()))?;
    module.dict.set_str(t, "tzname", (zone_name(t, standard), zone_name(t, summer)).into_value(t)?)
}
