//! `strftime`. The directives for numbers and zones are expanded here, and any others by `time.strftime`.

use super::clock::{self, Time};
use super::date::Date;
use super::text::{self, push_digits};
use super::{week, zone};
use crate::modules::time::STRUCT_TIME;
use crate::ops::native::prelude::*;

methods! { pub FORMATTING:
    /// The fields as `format` lays them out.
    fn strftime(t, this: Value, /, format: Gc<Str>) -> Result<Value> { lay_out(t, this, format.text()) }

    fn __format__(t, this: Value, format: Gc<Str>, /) -> Result<Value> {
        if format.is_empty() {
            return ops::str(t, this).map(Gc::value);
        }
        ops::call_method(t, this, name!(t, "strftime"), &[format.into()])
    }
}

/// A date, a time or a datetime, with the fields that it lacks filled in.
#[derive(Clone, Copy)]
struct Subject {
    object: Value,
    date: Date,
    time: Time,
}

fn lay_out(t: &Thread, object: Value, pattern: Text) -> Result<Value> {
    let date = Date::from_value(t, object)?;
    let time = Time::from_value(t, object)?.unwrap_or(Time::at(0, None));
    let subject = Subject { object, date: date.unwrap_or(Date { year: 1900, month: 1, day: 1 }), time };
    let (bytes, mut out, mut field) = (pattern.as_bytes(), TextBuf::with_capacity(64), String::new());
    let (mut copied, mut searched, mut is_finished) = (0, 0, true);
    while let Some(at) = bytes.iter().skip(searched).position(|&byte| byte == b'%').map(|found| searched + found) {
        searched = bytes.len().min(at + if bytes[at + 1..].starts_with(b":z") { 3 } else { 2 });
        field.clear();
        let name = (&bytes[at..searched] == b"%Z").then(|| subject.escaped_zone_name(t)).transpose()?;
        if name.is_none() && !subject.expand(t, &bytes[at + 1..searched], &mut field)? {
            is_finished = false;
            continue;
        }
        is_finished &= name.is_none_or(|name| !name.as_bytes().contains(&b'%'));
        out.push(pattern.slice(copied..at));
        out.push(name.map_or(field.as_str().into(), |name| name.text()));
        copied = searched;
    }
    out.push(pattern.slice(copied..bytes.len()));
    let expanded = Str::new(t, &out).into();
    if is_finished {
        return Ok(expanded);
    }
    let fields = match date {
        Some(_) => ops::call_method(t, object, name!(t, "timetuple"), &[])?,
        None => time_tuple(t, subject.date, time, -1),
    };
    ops::call(t, ops::import_from(t, "time", "strftime")?, &[expanded, fields])
}

/// A `time.struct_time`.
pub fn time_tuple(t: &Thread, date: Date, time: Time, is_dst: i32) -> Value {
    let [month, day, hour, minute, second] = [date.month, date.day, time.hour, time.minute, time.second].map(i32::from);
    let fields = [date.year.into(), month, day, hour, minute, second, date.weekday(), date.day_of_year(), is_dst];
    let fields = fields.map(|field| Value::small(field.into()));
    Tuple::with_hidden(t, &STRUCT_TIME.class, &fields, &[Value::NONE; 2]).into()
}

impl Subject {
    /// Writes what a directive stands for, and tells whether it could.
    fn expand(self, t: &Thread, directive: &[u8], out: &mut String) -> Result<bool> {
        let Subject { object, date, time } = self;
        match directive {
            b"Y" => push_digits(out, date.year, 4),
            b"G" => push_digits(out, week::fields(date)?[0], 4),
            b"C" => push_digits(out, date.year / 100, 2),
            b"y" => push_digits(out, date.year, 2),
            b"m" => push_digits(out, date.month, 2),
            b"d" => push_digits(out, date.day, 2),
            b"j" => push_digits(out, date.day_of_year(), 3),
            b"H" => push_digits(out, time.hour, 2),
            b"M" => push_digits(out, time.minute, 2),
            b"S" => push_digits(out, time.second, 2),
            b"f" => push_digits(out, time.microsecond, 6),
            b"F" => text::push_date(out, date),
            b"T" => text::push_clock(out, time, 8),
            b"z" | b":z" => {
                let offset = zone::offset(t, time.zone, clock::subject(object))?.map(text::offset).unwrap_or_default();
                out.extend(offset.chars().filter(|&letter| letter != ':' || directive == b":z"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn escaped_zone_name(self, t: &Thread) -> Result<Gc<Str>> {
        let Some(name) = zone::ask_name(t, self.time.zone, clock::subject(self.object))?.not_none() else {
            return Ok(Str::new(t, ""));
        };
        let escaped = ops::call_method(t, name, name!(t, "replace"), &[name!(t, "%").into(), name!(t, "%%").into()])?;
        escaped.cast().ok_or_else(|| error!(TypeError, "tzname.replace() did not return a string"))
    }
}
