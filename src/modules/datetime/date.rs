//! `date`, and the proleptic Gregorian calendar.

use super::clock::Time;
use super::delta::{self, DAY};
use super::moment::DateTime;
use super::pattern::{FORMATTING, time_tuple};
use super::{call_rare, hash_micros, local, or, pickled_state, required, text, week, within};
use crate::builtins::numeric::comparison_methods;
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

pub const LAST_ORDINAL: i128 = 3_652_059;
/// Counting years from March puts the leap day last. This many days of year 0 come before ordinal 0.
const MARCH_SHIFT: i32 = 305;

traced! {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Date {
        pub year: u16,
        pub month: u8,
        pub day: u8,
    }
}

class! {
    /// A year, a month and a day.
    pub static DATE = "datetime.date" for Date, members [METHODS, COMPARISONS, FORMATTING, RARE], flags [BASE];
}

impl Date {
    #[inline]
    pub fn new(year: i32, month: i32, day: i32) -> Result<Date> {
        within("year", year, 1..=9999)?;
        let last = match within("month", month, 1..=12)? {
            2 => 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if !(1..=last).contains(&day) {
            raise!(ValueError, "day {day} must be in range 1..{last} for month {month} in year {year}");
        }
        Ok(Date { year: year as u16, month: month as u8, day: day as u8 })
    }

    #[inline]
    pub fn ordinal(self) -> i32 {
        let year = u32::from(self.year) - u32::from(self.month < 3);
        let month = u32::from(self.month) + if self.month < 3 { 12 } else { 0 } - 3;
        (year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5) as i32 + i32::from(self.day)
            - 1
            - MARCH_SHIFT
    }

    /// From 0 for Monday.
    pub fn weekday(self) -> i32 {
        (self.ordinal() + 6) % 7
    }

    /// From 1.
    pub fn day_of_year(self) -> i32 {
        self.ordinal() - Date { month: 1, day: 1, ..self }.ordinal() + 1
    }

    #[inline]
    pub fn from_ordinal(ordinal: i128) -> Result<Date> {
        if !(1..=LAST_ORDINAL).contains(&ordinal) {
            raise!(OverflowError, "date value out of range");
        }
        let quarters = 4 * (ordinal as i32 + MARCH_SHIFT) as u32 + 3;
        let (century, quarters) = (quarters / 146_097, (quarters % 146_097) | 3);
        let (year, day) = (100 * century + quarters / 1461, quarters % 1461 / 4);
        let month = (5 * day + 2) / 153;
        let day = (day - (153 * month + 2) / 5 + 1) as u8;
        Ok(Date { year: (year + u32::from(month >= 10)) as u16, month: ((month + 2) % 12 + 1) as u8, day })
    }

    pub fn replaced(self, t: &Thread, [year, month, day]: [Option<Value>; 3]) -> Result<Date> {
        Date::new(or(t, year, self.year)?, or(t, month, self.month)?, or(t, day, self.day)?)
    }

    pub fn state(self) -> [u8; 4] {
        let [high, low] = self.year.to_be_bytes();
        [high, low, self.month, self.day]
    }

    pub fn from_state(state: &[u8]) -> Result<Date> {
        Date::new(u16::from_be_bytes([state[0], state[1]]).into(), (state[2] & 0x7f).into(), state[3].into())
    }

    pub fn fields(self) -> [Value; 3] {
        [self.year.into(), self.month.into(), self.day.into()].map(Value::small)
    }

    /// A subclass is called, since it may have a constructor of its own.
    fn make(self, t: &Thread, class: Gc<Type>) -> Result<Value> {
        if class == DATE.get(t) { Ok(t.new(self).into()) } else { ops::call(t, class.into(), &self.fields()) }
    }
}

impl FromValue for Date {
    fn from_value(_: &Thread, value: Value) -> Result<Option<Date>> {
        Ok(value.cast::<Date>().map(|date| *date).or_else(|| Some(value.cast::<DateTime>()?.date)))
    }

    fn expected() -> &'static str {
        "datetime.date"
    }
}

fn create(t: &Thread, year: Value, month: Option<Value>, day: Option<Value>) -> Result<Date> {
    if month.is_none()
        && let Some(state) = pickled_state(t, year, 4)?.filter(|state| (1..=12).contains(&state[2]))
    {
        return Date::from_state(state);
    }
    Date::new(i32::require(t, year)?, required(t, month, "month", 2)?, required(t, day, "day", 3)?)
}

fn shift(t: &Thread, this: Value, by: Value, sign: i128) -> Result<Value> {
    let Some((date, micros)) = this.cast::<Date>().zip(delta::micros_of(by)) else { return Ok(Value::NOT_IMPLEMENTED) };
    Date::from_ordinal(i128::from(date.ordinal()) + sign * delta::whole_days(micros))?.make(t, date.class())
}

fn subtract(t: &Thread, this: Value, other: Value) -> Result<Value> {
    match this.cast::<Date>().zip(other.cast::<Date>()) {
        Some((this, other)) => delta::new(t, i128::from(this.ordinal() - other.ordinal()) * DAY),
        None => shift(t, this, other, -1),
    }
}

fn compare(_: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let dates = this.cast::<Date>().zip(other.cast::<Date>());
    Ok(dates.map(|(this, other)| Value::bool(operator.holds(Some(Date::cmp(&this, &other))))))
}

fn replace(t: &Thread, this: Value, fields: [Option<Value>; 3]) -> Result<Value> {
    Date::require(t, this)?.replaced(t, fields)?.make(t, this.class(t))
}

comparison_methods!(COMPARISONS by compare);
super::rare_methods!(RARE "date_": __replace__ ctime; class: fromisocalendar strptime);

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, year: Value, month: Option<Value> = None, day: Option<Value> = None
    ) -> Result<Gc<Date>> {
        t.new_as(class, create(t, year, month, day)?)
    }

    get fn year(t, this: Date) -> u16 { this.year }
    get fn month(t, this: Date) -> u8 { this.month }
    get fn day(t, this: Date) -> u8 { this.day }

    /// The date with this number, where 1 is the first day of year 1.
    class fn fromordinal(t, class: Gc<Type>, ordinal: i32, /) -> Result<Value> {
        Date::from_ordinal(within("ordinal", ordinal, 1..=LAST_ORDINAL as i32)?.into())?.make(t, class)
    }

    /// The local date now.
    class fn today(t, class: Gc<Type>) -> Result<Value> {
        if class == DATE.get(t) {
            return local::date_at(local::now()?)?.make(t, class);
        }
        let now = ops::call(t, ops::import_from(t, "time", "time")?, &[])?;
        ops::call_method(t, class.into(), name!(t, "fromtimestamp"), &[now])
    }

    /// The local date at a POSIX timestamp.
    class fn fromtimestamp(t, class: Gc<Type>, timestamp: Value, /) -> Result<Value> {
        let whole = timestamp.as_float().map_or(timestamp, |float| Value::float(float.floor()));
        local::date_at(local::instant(t, whole)?)?.make(t, class)
    }

    /// Read a date in an ISO 8601 form.
    class fn fromisoformat(t, class: Gc<Type>, string: Value, /) -> Result<Value> {
        match string.cast::<Str>().and_then(|string| text::parse_date(string.as_bytes())) {
            Some(date) => date.make(t, class),
            None => call_rare(t, "date_fromisoformat", class.into(), Arguments::new(&[string])),
        }
    }

    /// The number of the day, where 1 is the first day of year 1.
    fn toordinal(t, this: Date) -> i32 { this.ordinal() }

    /// The day of the week, from 0 for Monday.
    fn weekday(t, this: Date) -> i32 { this.weekday() }

    /// The day of the week, from 1 for Monday.
    fn isoweekday(t, this: Date) -> i32 { this.weekday() + 1 }

    /// The year, week and weekday in the ISO calendar.
    fn isocalendar(t, this: Date) -> Result<Gc<Tuple>> { week::new(t, week::fields(this)?) }

    /// The date as a `time.struct_time`.
    fn timetuple(t, this: Date) -> Value { time_tuple(t, this, Time::at(0, None), -1) }

    /// The date as YYYY-MM-DD.
    fn isoformat(t, this: Date) -> String { text::date(this) }

    /// A copy with some fields changed.
    fn replace(
        t, this: Value, /, year: Option<Value> = None, month: Option<Value> = None, day: Option<Value> = None
    ) -> Result<Value> {
        replace(t, this, [year, month, day])
    }

    fn __repr__(t, this: Value) -> Result<String> { text::repr(t, this.class(t), Date::from_value(t, this)?, None) }
    fn __str__(t, this: Value) -> Result<Value> { ops::call_method(t, this, name!(t, "isoformat"), &[]) }
    fn __hash__(t, this: Date) -> i64 { hash_micros(this.ordinal().into()) }
    fn __add__(t, this: Value, value: Value, /) -> Result<Value> { shift(t, this, value, 1) }
    fn __radd__(t, this: Value, value: Value, /) -> Result<Value> { shift(t, this, value, 1) }
    fn __sub__(t, this: Value, value: Value, /) -> Result<Value> { subtract(t, this, value) }
    fn __reduce__(t, this: Value) -> Result<Value> {
        (this.class(t), (Bytes::new(t, &Date::require(t, this)?.state()),)).into_value(t)
    }
}
