//! `time`

use super::delta::SECOND;
use super::pattern::FORMATTING;
use super::{hash_micros, or, order, pickled_state, text, within, zone};
use crate::builtins::numeric::comparison_methods;
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

traced! {
    #[derive(Clone, Copy)]
    pub struct Time {
        pub zone: Option<Value>,
        pub microsecond: i32,
        pub hour: u8,
        pub minute: u8,
        pub second: u8,
        /// 1 for the second time that a clock which was set back shows this.
        pub fold: u8,
    }
}

class! {
    /// A time of day, perhaps in a time zone.
    pub static TIME = "datetime.time" for Time, members [METHODS, FIELDS, COMPARISONS, FORMATTING, RARE], flags [BASE];
}

/// The hour, minute, second, microsecond, tzinfo and fold that a caller gave.
pub type Given = [Option<Value>; 6];

impl Time {
    /// `micros` is less than a day.
    #[inline]
    pub fn at(micros: i128, zone: Option<Value>) -> Time {
        let (seconds, microsecond) = (micros as i64 / 1_000_000, (micros as i64 % 1_000_000) as i32);
        let [hour, minute, second] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|part| part as u8);
        Time { zone, microsecond, hour, minute, second, fold: 0 }
    }

    pub fn new([hour, minute, second, microsecond, fold]: [i32; 5], zone: Option<Value>) -> Result<Time> {
        Ok(Time {
            hour: within("hour", hour, 0..=23)? as u8,
            minute: within("minute", minute, 0..=59)? as u8,
            second: within("second", second, 0..=59)? as u8,
            microsecond: within("microsecond", microsecond, 0..=999_999)?,
            fold: match fold {
                0 | 1 => fold as u8,
                _ => raise!(ValueError, "fold must be either 0 or 1, not {fold}"),
            },
            zone,
        })
    }

    pub fn replaced(self, t: &Thread, [hour, minute, second, microsecond, zone, fold]: Given) -> Result<Time> {
        let fields = [
            or(t, hour, self.hour)?,
            or(t, minute, self.minute)?,
            or(t, second, self.second)?,
            or(t, microsecond, self.microsecond)?,
            or(t, fold, self.fold)?,
        ];
        Time::new(fields, zone.map_or(Ok(self.zone), |zone| zone::checked(t, zone))?)
    }

    #[inline]
    pub fn micros(self) -> i128 {
        let seconds = i32::from(self.hour) * 3600 + i32::from(self.minute) * 60 + i32::from(self.second);
        i128::from(seconds) * SECOND + i128::from(self.microsecond)
    }

    pub fn state(self) -> [u8; 6] {
        let [_, high, middle, low] = self.microsecond.to_be_bytes();
        [self.hour, self.minute, self.second, high, middle, low]
    }

    pub fn from_state(t: &Thread, state: &[u8], fold: u8, zone: Option<Value>) -> Result<Time> {
        let zone =
            zone::checked(t, zone.unwrap_or(Value::NONE)).map_err(|_| error!(TypeError, "bad tzinfo state arg"))?;
        let microsecond = i32::from_be_bytes([0, state[3], state[4], state[5]]);
        Time::new([(state[0] & 0x7f).into(), state[1].into(), state[2].into(), microsecond, fold.into()], zone)
    }

    /// What `__reduce_ex__` returns. From protocol 4, the top bit of `state[fold_at]` is the fold.
    pub fn reduce(self, t: &Thread, class: Gc<Type>, state: &mut [u8], fold_at: usize, protocol: i32) -> Result<Value> {
        state[fold_at] |= if protocol > 3 { self.fold << 7 } else { 0 };
        let arguments = [Bytes::new(t, state).into(), self.zone.unwrap_or(Value::NONE)];
        (class, Tuple::new(t, &arguments[..1 + usize::from(self.zone.is_some())])).into_value(t)
    }

    /// Calls a subclass with `leading` and then these fields.
    pub fn construct(self, t: &Thread, class: Gc<Type>, leading: &[Value]) -> Result<Value> {
        let mut values = Values::from_slice(t, leading);
        let fields = [self.hour.into(), self.minute.into(), self.second.into(), self.microsecond.into()];
        values.extend_from_slice(&fields.map(Value::small));
        values.push(self.zone.unwrap_or(Value::NONE));
        if self.fold == 0 {
            return ops::call(t, class.into(), &values);
        }
        values.push(Value::small(1));
        ops::call_with(t, class.into(), Arguments { values: &values, names: &[name!(t, "fold").into()] })
    }

    fn offset(self, t: &Thread) -> Result<Option<i128>> {
        zone::offset(t, self.zone, Value::NONE)
    }
}

impl FromValue for Time {
    fn from_value(_: &Thread, value: Value) -> Result<Option<Time>> {
        Ok(value.cast::<Time>().map(|time| *time).or_else(|| Some(value.cast::<super::moment::DateTime>()?.time)))
    }
}

fn create(t: &Thread, given: Given) -> Result<Time> {
    if let [Some(first), zone, None, None, None, None] = given
        && let Some(state) = pickled_state(t, first, 6)?.filter(|state| state[0] & 0x7f < 24)
    {
        return Time::from_state(t, state, state[0] >> 7, zone);
    }
    Time::at(0, None).replaced(t, given)
}

fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let Some((this, other)) = this.cast::<Time>().zip(other.cast::<Time>()) else { return Ok(None) };
    let side = |time: Gc<Time>| -> Result<_> {
        Ok((time.micros(), if this.zone == other.zone { None } else { time.offset(t)? }))
    };
    Ok(Some(Value::bool(operator.holds(order(operator, [side(this)?, side(other)?], "times")?))))
}

/// What the methods of a time zone are asked about: a datetime, or `None` for a time.
pub fn subject(this: Value) -> Value {
    if this.cast::<Time>().is_some() { Value::NONE } else { this }
}

comparison_methods!(COMPARISONS by compare);
super::rare_methods!(RARE "time_": __replace__; class: fromisoformat strptime);

methods! { pub FIELDS:
    get fn hour(t, this: Time) -> u8 { this.hour }
    get fn minute(t, this: Time) -> u8 { this.minute }
    get fn second(t, this: Time) -> u8 { this.second }
    get fn microsecond(t, this: Time) -> i32 { this.microsecond }
    get fn tzinfo(t, this: Time) -> Option<Value> { this.zone }
    get fn fold(t, this: Time) -> u8 { this.fold }

    /// How far ahead of UTC the time zone is, or None.
    fn utcoffset(t, this: Value) -> Result<Value> {
        zone::ask_offset(t, Time::require(t, this)?.zone, name!(t, "utcoffset"), subject(this))
    }

    /// How much of the offset is daylight saving time, or None.
    fn dst(t, this: Value) -> Result<Value> {
        zone::ask_offset(t, Time::require(t, this)?.zone, name!(t, "dst"), subject(this))
    }

    /// The name of the time zone, or None.
    fn tzname(t, this: Value) -> Result<Value> { zone::ask_name(t, Time::require(t, this)?.zone, subject(this)) }

    fn __reduce__(t, this: Value) -> Result<Value> { reduce(t, this, 2) }
    fn __reduce_ex__(t, this: Value, protocol: i32, /) -> Result<Value> { reduce(t, this, protocol) }
}

fn reduce(t: &Thread, this: Value, protocol: i32) -> Result<Value> {
    let time = Time::require(t, this)?;
    match super::date::Date::from_value(t, this)? {
        Some(date) => time.reduce(t, this.class(t), &mut [&date.state()[..], &time.state()].concat(), 2, protocol),
        None => time.reduce(t, this.class(t), &mut time.state(), 0, protocol),
    }
}

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, hour: Option<Value> = None, minute: Option<Value> = None, second: Option<Value> = None,
        microsecond: Option<Value> = None, tzinfo: Option<Value> = None, *, fold: Option<Value> = None
    ) -> Result<Gc<Time>> {
        t.new_as(class, create(t, [hour, minute, second, microsecond, tzinfo, fold])?)
    }

    /// A copy with some fields changed.
    fn replace(
        t, this: Gc<Time>, /, hour: Option<Value> = None, minute: Option<Value> = None, second: Option<Value> = None,
        microsecond: Option<Value> = None, tzinfo: Option<Value> = None, *, fold: Option<Value> = None
    ) -> Result<Value> {
        this.replaced(t, [hour, minute, second, microsecond, tzinfo, fold])?.construct(t, this.class(), &[])
    }

    /// The time in the ISO 8601 form, to the precision that `timespec` names.
    fn isoformat(t, this: Gc<Time>, /, timespec: &str = "auto") -> Result<String> {
        let mut text = String::with_capacity(32);
        text::push_time(&mut text, *this, timespec, this.offset(t)?).map(|()| text)
    }

    fn __repr__(t, this: Gc<Time>) -> Result<String> { text::repr(t, this.class(), None, Some(*this)) }
    fn __str__(t, this: Value) -> Result<Value> { ops::call_method(t, this, name!(t, "isoformat"), &[]) }
    fn __hash__(t, this: Gc<Time>) -> Result<i64> { Ok(hash_micros(this.micros() - this.offset(t)?.unwrap_or(0))) }
}
