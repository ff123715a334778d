//! `datetime`

use super::clock::{FIELDS, Given, Time};
use super::date::{DATE, Date};
use super::delta::{self, DAY, SECOND};
use super::pattern::time_tuple;
use super::{call_rare, hash_micros, is_equality, local, order, pickled_state, required, text, zone};
use crate::builtins::numeric::comparison_methods;
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;

traced! {
    #[derive(Clone, Copy)]
    pub struct DateTime {
        pub date: Date,
        pub time: Time,
    }
}

class! {
    /// A date and a time of day, perhaps in a time zone.
    pub static DATETIME = "datetime.datetime" for DateTime, bases [DATE],
        members [METHODS, FIELDS, COMPARISONS, RARE], flags [BASE];
}

impl DateTime {
    #[inline(always)]
    pub fn at(micros: i128, zone: Option<Value>) -> Result<DateTime> {
        // What overflows is out of range either way, and dividing 64 bits is much faster.
        let (micros, day) = (i64::try_from(micros).unwrap_or(0), DAY as i64);
        Ok(DateTime { date: Date::from_ordinal((micros / day).into())?, time: Time::at((micros % day).into(), zone) })
    }

    /// The fields in one word that orders them.
    #[inline(always)]
    fn rank(&self) -> u64 {
        let DateTime { date, time } = self;
        let fields = [date.month, date.day, time.hour, time.minute, time.second];
        fields.iter().fold(date.year.into(), |high: u64, &field| high << 6 | u64::from(field)) << 20
            | time.microsecond as u64
    }

    /// Since the start of ordinal 0, with no regard to the zone.
    #[inline(always)]
    pub fn micros(self) -> i128 {
        i128::from(self.date.ordinal()) * DAY + self.time.micros()
    }

    #[inline(always)]
    pub fn make(self, t: &Thread, class: Gc<Type>) -> Result<Value> {
        if class == DATETIME.get(t) {
            Ok(t.new(self).into())
        } else {
            self.time.construct(t, class, &self.date.fields())
        }
    }
}

#[inline(always)]
fn offset(t: &Thread, this: Gc<DateTime>) -> Result<Option<i128>> {
    this.time.zone.map_or(Ok(None), |zone| zone::offset(t, Some(zone), this.into()))
}

#[inline]
fn offset_with_fold(t: &Thread, this: Gc<DateTime>, fold: u8) -> Result<Option<i128>> {
    if this.time.fold == fold || this.time.zone.is_none() {
        return offset(t, this);
    }
    offset(t, t.new_as(this.class(), DateTime { date: this.date, time: Time { fold, ..this.time } })?)
}

/// The time in UTC. A naive datetime is taken to be local.
fn instant(t: &Thread, this: Gc<DateTime>) -> Result<i128> {
    match offset(t, this)? {
        Some(offset) => Ok(this.micros() - offset),
        None => local::from_local(this.micros(), this.time.fold == 1),
    }
}

fn from_instant(t: &Thread, class: Gc<Type>, instant: i128, zone: Value) -> Result<Value> {
    let Some(zone) = zone::checked(t, zone)? else { return local::to_local(instant)?.make(t, class) };
    let moment = DateTime::at(instant, Some(zone)).map_err(|_| error!(ValueError, "year must be in 1..9999"))?;
    ops::call_method(t, zone, name!(t, "fromutc"), &[moment.make(t, class)?])
}

fn to_zone(t: &Thread, this: Gc<DateTime>, zone: Value) -> Result<Value> {
    let zone = zone::checked(t, zone)?;
    if zone.is_some() && zone == this.time.zone {
        return Ok(this.into());
    }
    let instant = instant(t, this)?;
    let seconds = Value::int(t, local::seconds(instant));
    let zone = zone.map_or_else(|| call_rare(t, "local_zone", seconds, Arguments::default()), Ok)?;
    ops::call_method(t, zone, name!(t, "fromutc"), &[DateTime::at(instant, Some(zone))?.make(t, this.class())?])
}

fn create(t: &Thread, year: Value, month: Option<Value>, day: Option<Value>, given: Given) -> Result<DateTime> {
    if day.is_none()
        && let Some(state) = pickled_state(t, year, 10)?.filter(|state| (1..=12).contains(&(state[2] & 0x7f)))
    {
        return Ok(DateTime {
            time: Time::from_state(t, &state[4..], state[2] >> 7, month)?,
            date: Date::from_state(state)?,
        });
    }
    let date = Date::new(i32::require(t, year)?, required(t, month, "month", 2)?, required(t, day, "day", 3)?)?;
    Ok(DateTime { date, time: Time::at(0, None).replaced(t, given)? })
}

#[inline(always)]
fn sides(t: &Thread, this: Gc<DateTime>, other: Gc<DateTime>) -> Result<[(i128, Option<i128>); 2]> {
    let offset = |side| if this.time.zone == other.time.zone { Ok(None) } else { offset(t, side) };
    Ok([(this.micros(), offset(this)?), (other.micros(), offset(other)?)])
}

#[inline(always)]
fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let Some((this, other)) = this.cast::<DateTime>().zip(other.cast::<DateTime>()) else { return Ok(None) };
    if this.time.zone == other.time.zone {
        return Ok(Some(Value::bool(operator.holds(Some(this.rank().cmp(&other.rank()))))));
    }
    compare_across_zones(t, operator, this, other).map(Some)
}

#[inline(never)]
fn compare_across_zones(t: &Thread, operator: CompareOp, this: Gc<DateTime>, other: Gc<DateTime>) -> Result<Value> {
    let sides = sides(t, this, other)?;
    let mut order = order(operator, sides, "datetimes")?;
    // A time whose offset depends on its fold equals none in another zone, or hashes could not agree.
    if is_equality(operator) && order.is_some_and(|order| order.is_eq()) {
        for (side, (_, offset)) in [this, other].into_iter().zip(sides) {
            if offset_with_fold(t, side, 1 - side.time.fold)? != offset {
                order = None;
            }
        }
    }
    Ok(Value::bool(operator.holds(order)))
}

fn shift(t: &Thread, this: Gc<DateTime>, by: Value, sign: i128) -> Result<Value> {
    let Some(micros) = delta::micros_of(by) else { return Ok(Value::NOT_IMPLEMENTED) };
    DateTime::at(this.micros() + sign * micros, this.time.zone)?.make(t, this.class())
}

fn subtract(t: &Thread, this: Gc<DateTime>, other: Value) -> Result<Value> {
    let Some(other) = other.cast() else { return shift(t, this, other, -1) };
    let [(left, left_offset), (right, right_offset)] = sides(t, this, other)?;
    if left_offset.is_some() != right_offset.is_some() {
        raise!(TypeError, "can't subtract offset-naive and offset-aware datetimes");
    }
    delta::new(t, left - left_offset.unwrap_or(0) - right + right_offset.unwrap_or(0))
}

fn iso_format(t: &Thread, this: Gc<DateTime>, separator: Option<Value>, precision: &str) -> Result<Gc<Str>> {
    let wrong = |given: Value| {
        error!(TypeError, "isoformat() argument 1 must be a unicode character, not {}", given.type_name())
    };
    let separator =
        separator.map(|given| given.cast::<Str>().filter(|text| text.len() == 1).ok_or_else(|| wrong(given)));
    let (separator, mut text) = (separator.transpose()?, text::date(this.date));
    let middle = text.len();
    text.push('T');
    text::push_time(&mut text, this.time, precision, offset(t, this)?)?;
    let Some(separator) = separator else { return Ok(Str::new(t, &text)) };
    Ok(Str::join(t, [Str::new(t, &text[..middle]), separator, Str::new(t, &text[middle + 1..])].into_iter()))
}

comparison_methods!(COMPARISONS by compare);
super::rare_methods!(RARE "moment_": utctimetuple; class: utcnow utcfromtimestamp strptime);

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, year: Value, month: Option<Value> = None, day: Option<Value> = None,
        hour: Option<Value> = None, minute: Option<Value> = None, second: Option<Value> = None,
        microsecond: Option<Value> = None, tzinfo: Option<Value> = None, *, fold: Option<Value> = None
    ) -> Result<Gc<DateTime>> {
        t.new_as(class, create(t, year, month, day, [hour, minute, second, microsecond, tzinfo, fold])?)
    }

    /// A copy with some fields changed.
    fn replace(
        t, this: Gc<DateTime>, /, year: Option<Value> = None, month: Option<Value> = None, day: Option<Value> = None,
        hour: Option<Value> = None, minute: Option<Value> = None, second: Option<Value> = None,
        microsecond: Option<Value> = None, tzinfo: Option<Value> = None, *, fold: Option<Value> = None
    ) -> Result<Value> {
        let time = this.time.replaced(t, [hour, minute, second, microsecond, tzinfo, fold])?;
        DateTime { date: this.date.replaced(t, [year, month, day])?, time }.make(t, this.class())
    }

    /// The present moment, in `tz` or else in local time.
    class fn now(t, class: Gc<Type>, /, tz: Value = Value::NONE) -> Result<Value> {
        from_instant(t, class, local::now()?, tz)
    }

    /// The moment of a POSIX timestamp, in `tz` or else in local time.
    class fn fromtimestamp(t, class: Gc<Type>, /, timestamp: Value, tz: Value = Value::NONE) -> Result<Value> {
        from_instant(t, class, local::instant(t, timestamp)?, tz)
    }

    /// Join a date and a time.
    class fn combine(t, class: Gc<Type>, /, date: Date, time: Gc<Time>, tzinfo: Option<Value> = None) -> Result<Value> {
        DateTime { date, time: time.replaced(t, [None, None, None, None, tzinfo, None])? }.make(t, class)
    }

    /// Read a datetime in an ISO 8601 form.
    class fn fromisoformat(t, class: Gc<Type>, string: Value, /) -> Result<Value> {
        match string.cast::<Str>().and_then(|string| text::parse_moment(t, string.as_bytes())) {
            Some(moment) => moment.make(t, class),
            None => call_rare(t, "moment_fromisoformat", class.into(), Arguments::new(&[string])),
        }
    }

    /// The date alone.
    fn date(t, this: Gc<DateTime>) -> Gc<Date> { t.new(this.date) }

    /// The time of day, without the zone.
    fn time(t, this: Gc<DateTime>) -> Gc<Time> { t.new(Time { zone: None, ..this.time }) }

    /// The time of day, with the zone.
    fn timetz(t, this: Gc<DateTime>) -> Gc<Time> { t.new(this.time) }

    /// The fields as a `time.struct_time`.
    fn timetuple(t, this: Gc<DateTime>) -> Result<Value> {
        let saving = delta::micros_of(zone::ask_offset(t, this.time.zone, name!(t, "dst"), this.into())?);
        Ok(time_tuple(t, this.date, this.time, saving.map_or(-1, |saving| (saving != 0).into())))
    }

    /// The POSIX timestamp.
    fn timestamp(t, this: Gc<DateTime>) -> Result<Value> {
        let micros = Value::from_i128(t, instant(t, this)? - local::EPOCH);
        ops::binary(t, BinaryOp::Divide, micros, Value::from_i128(t, SECOND))
    }

    /// The same moment in `tz`, or else in the local zone.
    fn astimezone(t, this: Gc<DateTime>, /, tz: Value = Value::NONE) -> Result<Value> { to_zone(t, this, tz) }

    /// The ISO 8601 form, to the precision that `timespec` names.
    fn isoformat(t, this: Gc<DateTime>, /, sep: Option<Value> = None, timespec: &str = "auto") -> Result<Gc<Str>> {
        iso_format(t, this, sep, timespec)
    }

    fn __repr__(t, this: Gc<DateTime>) -> Result<String> { text::repr(t, this.class(), Some(this.date), Some(this.time)) }

    fn __str__(t, this: Value) -> Result<Value> {
        ops::call_method(t, this, name!(t, "isoformat"), &[name!(t, " ").into()])
    }
    fn __hash__(t, this: Gc<DateTime>) -> Result<i64> {
        Ok(hash_micros(this.micros() - offset_with_fold(t, this, 0)?.unwrap_or(0)))
    }
    fn __add__(t, this: Gc<DateTime>, value: Value, /) -> Result<Value> { shift(t, this, value, 1) }
    fn __radd__(t, this: Gc<DateTime>, value: Value, /) -> Result<Value> { shift(t, this, value, 1) }
    fn __sub__(t, this: Gc<DateTime>, value: Value, /) -> Result<Value> { subtract(t, this, value) }
}
