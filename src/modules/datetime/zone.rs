//! `tzinfo`, `timezone`, and checking what a time zone answers.

use super::delta::{self, DAY, Delta};
use super::moment::DateTime;
use super::{hash_micros, is_equality, text};
use crate::builtins::numeric::comparison_methods;
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

traced! {
    pub struct Zone {}

    pub struct FixedZone {
        offset: Gc<Delta>,
        name: Option<Gc<Str>>,
    }
}

class! {
    /// The abstract base of time zones.
    pub static TZINFO = "datetime.tzinfo" for Zone, members [ABSTRACT, RARE], flags [BASE];

    /// A time zone at a fixed offset from UTC.
    pub static TIMEZONE = "datetime.timezone" for FixedZone, bases [TZINFO], members [FIXED, COMPARISONS];
}

static UTC: PerRuntime<Value> = PerRuntime::new();

pub fn utc(t: &Thread) -> Value {
    UTC.get_or_init(t, || t.new(FixedZone { offset: t.new(Delta::default()), name: None }).into())
}

pub fn fixed(t: &Thread, micros: i128) -> Result<Value> {
    create(t, FromValue::require(t, delta::new(t, micros)?)?, None)
}

fn create(t: &Thread, offset: Gc<Delta>, name: Option<Gc<Str>>) -> Result<Value> {
    check_range(t, offset)?;
    Ok(if name.is_none() && offset.micros() == 0 { utc(t) } else { t.new(FixedZone { offset, name }).into() })
}

fn check_range(t: &Thread, offset: Gc<Delta>) -> Result<()> {
    if offset.micros().abs() >= DAY {
        let range = "strictly between -timedelta(hours=24) and timedelta(hours=24)";
        raise!(ValueError, "offset must be a timedelta {range}, not {}", ops::repr(t, offset.into())?);
    }
    Ok(())
}

pub fn checked(t: &Thread, zone: Value) -> Result<Option<Value>> {
    if !zone.is_none() && !zone.is_a(t, TZINFO.get(t)) {
        raise!(TypeError, "tzinfo argument must be None or of a tzinfo subclass, not type '{}'", zone.type_name());
    }
    Ok(zone.not_none())
}

pub fn ask_offset(t: &Thread, zone: Option<Value>, method: Name, subject: Value) -> Result<Value> {
    let answer = zone.map_or(Ok(Value::NONE), |zone| ops::call_method(t, zone, method, &[subject]))?;
    match answer.cast() {
        Some(offset) => check_range(t, offset)?,
        None if answer.is_none() => {}
        None => {
            let method = ops::str(t, method.into())?;
            raise!(TypeError, "tzinfo.{method}() must return None or timedelta, not '{}'", answer.type_name())
        }
    }
    Ok(answer)
}

pub fn offset(t: &Thread, zone: Option<Value>, subject: Value) -> Result<Option<i128>> {
    match zone.and_then(Value::cast::<FixedZone>) {
        Some(fixed) => Ok(Some(fixed.offset.micros())),
        None => ask_offset(t, zone, name!(t, "utcoffset"), subject).map(delta::micros_of),
    }
}

pub fn ask_name(t: &Thread, zone: Option<Value>, subject: Value) -> Result<Value> {
    let name = zone.map_or(Ok(Value::NONE), |zone| ops::call_method(t, zone, name!(t, "tzname"), &[subject]))?;
    if !name.is_none() && name.cast::<Str>().is_none() {
        raise!(TypeError, "tzinfo.tzname() must return None or a string, not '{}'", name.type_name());
    }
    Ok(name)
}

fn missing(method: &str) -> Result<()> {
    Err(error!(NotImplementedError, "a tzinfo subclass must implement {method}()"))
}

fn check_subject(method: &str, subject: Value) -> Result<()> {
    if !subject.is_none() && subject.cast::<DateTime>().is_none() {
        raise!(TypeError, "{method}(dt) argument must be a datetime instance or None, not {}", subject.type_name());
    }
    Ok(())
}

impl FixedZone {
    fn name(&self, t: &Thread) -> Gc<Str> {
        self.name.unwrap_or_else(|| match self.offset.micros() {
            0 => Str::new(t, "UTC"),
            micros => Str::new(t, &format!("UTC{}", text::offset(micros))),
        })
    }

    fn arguments(&self, t: &Thread) -> Gc<Tuple> {
        Values::collect(t, [self.offset.value()].into_iter().chain(self.name.map(Value::from))).into_tuple()
    }
}

fn describe(t: &Thread, this: Gc<FixedZone>) -> Result<String> {
    let offset = ops::repr(t, this.offset.into())?;
    Ok(match this.name {
        _ if this.value() == utc(t) => "datetime.timezone.utc".to_owned(),
        Some(name) => format!("datetime.timezone({offset}, {})", ops::repr(t, name.into())?),
        None => format!("datetime.timezone({offset})"),
    })
}

fn from_utc(t: &Thread, this: Gc<FixedZone>, moment: Value) -> Result<Value> {
    let Some(moment) = moment.cast::<DateTime>() else { raise!(TypeError, "fromutc: argument must be a datetime") };
    if moment.time.zone != Some(this.into()) {
        raise!(ValueError, "fromutc: dt.tzinfo is not self");
    }
    DateTime::at(moment.micros() + this.offset.micros(), moment.time.zone)?.make(t, moment.class())
}

fn compare(_: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let zones = this.cast::<FixedZone>().zip(other.cast::<FixedZone>()).filter(|_| is_equality(operator));
    Ok(zones.map(|(this, other)| Value::bool(operator.holds(Some(this.offset.micros().cmp(&other.offset.micros()))))))
}

comparison_methods!(COMPARISONS by compare);
super::rare_methods!(RARE "zone_": fromutc __reduce__; class:);

methods! { ABSTRACT:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Zone>> { t.new_as(class, Zone {}) }

    /// How far ahead of UTC the zone is at a datetime.
    fn utcoffset(t, this: Value, dt: Value, /) -> Result<()> { missing("utcoffset") }

    /// How much of the offset at a datetime is daylight saving time.
    fn dst(t, this: Value, dt: Value, /) -> Result<()> { missing("dst") }

    /// The name of the zone at a datetime.
    fn tzname(t, this: Value, dt: Value, /) -> Result<()> { missing("tzname") }
}

methods! { FIXED:
    fn __new__(t, class: Gc<Type>, offset: Gc<Delta>, name: Option<Value> = None) -> Result<Value> {
        create(t, offset, name.map(|name| FromValue::require(t, name)).transpose()?)
    }

    /// The fixed offset.
    fn utcoffset(t, this: Gc<FixedZone>, dt: Value, /) -> Result<Gc<Delta>> {
        check_subject("utcoffset", dt).map(|()| this.offset)
    }

    /// Always None.
    fn dst(t, this: Value, dt: Value, /) -> Result<()> { check_subject("dst", dt) }

    /// The name that was given, or one made from the offset.
    fn tzname(t, this: Gc<FixedZone>, dt: Value, /) -> Result<Gc<Str>> {
        check_subject("tzname", dt).map(|()| this.name(t))
    }

    /// Add the offset to a datetime whose fields are in UTC.
    fn fromutc(t, this: Gc<FixedZone>, dt: Value, /) -> Result<Value> { from_utc(t, this, dt) }

    fn __getinitargs__(t, this: Gc<FixedZone>) -> Gc<Tuple> { this.arguments(t) }
    fn __reduce__(t, this: Gc<FixedZone>) -> (Gc<Type>, Gc<Tuple>, ()) { (this.class(), this.arguments(t), ()) }
    fn __repr__(t, this: Gc<FixedZone>) -> Result<String> { describe(t, this) }
    fn __str__(t, this: Gc<FixedZone>) -> Gc<Str> { this.name(t) }
    fn __hash__(t, this: Gc<FixedZone>) -> i64 { hash_micros(this.offset.micros()) }
}
