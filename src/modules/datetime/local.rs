//! Between timestamps and the local time of the system, both in microseconds.

use super::clock::Time;
use super::date::Date;
use super::delta::{DAY, SECOND};
use super::moment::DateTime;
use crate::ops::native::prelude::*;

/// The start of 1970, on the scale of `DateTime::micros`.
pub const EPOCH: i128 = 719_163 * DAY;

static CLOCK: PerRuntime<Value> = PerRuntime::new();
static LOCAL_TIME: PerRuntime<Value> = PerRuntime::new();

pub fn now(t: &Thread) -> Result<i128> {
    let clock = CLOCK.get_or_try_init(t, || ops::import_from(t, "time", "time_ns"))?;
    Ok(EPOCH + i128::from(ops::to_i64(t, ops::call(t, clock, &[])?)? / 1000))
}

pub fn instant(t: &Thread, timestamp: Value) -> Result<i128> {
    let Some(float) = timestamp.as_float() else { return Ok(EPOCH + i128::from(ops::to_i64(t, timestamp)?) * SECOND) };
    if float.is_nan() {
        raise!(ValueError, "Invalid value NaN (not a number)");
    }
    if float.abs() >= i64::MAX as f64 {
        raise!(OverflowError, "timestamp out of range for platform time_t");
    }
    Ok(EPOCH + float as i128 * SECOND + (float.fract() * 1e6).round_ties_even() as i128)
}

/// What local clocks show at an instant.
fn wall(t: &Thread, instant: i128) -> Result<i128> {
    let local_time = LOCAL_TIME.get_or_try_init(t, || ops::import_from(t, "time", "localtime"))?;
    let seconds = Value::from_i128(t, (instant - EPOCH).div_euclid(SECOND));
    let fields = ops::to_tuple(t, ops::call(t, local_time, &[seconds])?)?;
    let field = |index| i32::require(t, fields.get_signed(index).unwrap_or(Value::NONE));
    let date = Date::new(field(0)?, field(1)?, field(2)?)?;
    let time = Time::new([field(3)?, field(4)?, field(5)?.min(59), instant.rem_euclid(SECOND) as i32, 0], None)?;
    Ok(DateTime { date, time }.micros())
}

pub fn to_local(t: &Thread, instant: i128) -> Result<DateTime> {
    let shown = wall(t, instant)?;
    let mut moment = DateTime::at(shown, None)?;
    // If clocks went back in the last day, they may have shown the same before.
    let change = shown - wall(t, instant - DAY)? - DAY;
    moment.time.fold = u8::from(change < 0 && wall(t, instant + change)? == shown);
    Ok(moment)
}

/// The instant at which local clocks show `shown`. `is_later` chooses when they repeat or skip it.
pub fn from_local(t: &Thread, shown: i128, is_later: bool) -> Result<i128> {
    let by_offset_at = |probe| -> Result<i128> { Ok(shown - (wall(t, probe)? - probe)) };
    let first = by_offset_at(shown)?;
    let mut second = by_offset_at(first)?;
    let is_first_right = second == first;
    if is_first_right {
        second = by_offset_at(if is_later { first + DAY } else { first - DAY })?;
    }
    Ok(if second == first || wall(t, second)? == shown {
        second
    } else if is_first_right {
        first
    } else if is_later {
        first.min(second)
    } else {
        first.max(second)
    })
}
