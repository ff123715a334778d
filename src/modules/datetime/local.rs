//! Between timestamps and the local time of the system, both in microseconds.

use super::date::{Date, LAST_ORDINAL};
use super::delta::{DAY, SECOND};
use super::moment::DateTime;
use super::within;
use crate::ops::native::prelude::*;
use crate::os::clock::{self, Civil};

/// The start of 1970, on the scale of `DateTime::micros`.
pub const EPOCH: i128 = 719_163 * DAY;

pub fn now() -> Result<i128> {
    let now = clock::now(libc::CLOCK_REALTIME)?;
    Ok(EPOCH + i128::from(now.tv_sec) * SECOND + i128::from(now.tv_nsec / 1000))
}

/// The whole seconds since 1970 of an instant.
pub fn seconds(instant: i128) -> i64 {
    let micros = instant - EPOCH;
    // Dividing 64 bits is much faster.
    i64::try_from(micros).map_or_else(|_| micros.div_euclid(SECOND) as i64, |micros| micros.div_euclid(SECOND as i64))
}

pub fn instant(t: &Thread, timestamp: Value) -> Result<i128> {
    let Some(float) = timestamp.as_float() else { return Ok(EPOCH + i128::from(ops::to_i64(t, timestamp)?) * SECOND) };
    if float.is_nan() {
        raise!(ValueError, "Invalid value NaN (not a number)");
    }
    if float.abs() >= i64::MAX as f64 {
        raise!(OverflowError, "timestamp out of range for platform time_t");
    }
    Ok(EPOCH + i128::from(float as i64) * SECOND + i128::from((float.fract() * 1e6).round_ties_even() as i64))
}

/// What local clocks show at an instant.
fn wall(instant: i128) -> Result<i128> {
    let shown = instant + i128::from(clock::local_offset(seconds(instant))?) * SECOND;
    if !(DAY..(LAST_ORDINAL + 1) * DAY).contains(&shown) {
        within("year", Civil::at(seconds(instant), true)?.fields[0].saturating_add(1900), 1..=9999)?;
    }
    Ok(shown)
}

/// The local date at an instant.
pub fn date_at(instant: i128) -> Result<Date> {
    Ok(DateTime::at(wall(instant)?, None)?.date)
}

pub fn to_local(instant: i128) -> Result<DateTime> {
    let shown = wall(instant)?;
    let mut moment = DateTime::at(shown, None)?;
    // If clocks went back in the last day, they may have shown the same before.
    let change = shown - wall(instant - DAY)? - DAY;
    moment.time.fold = u8::from(change < 0 && wall(instant + change)? == shown);
    Ok(moment)
}

/// The instant at which local clocks show `shown`. `is_later` chooses when they repeat or skip it.
pub fn from_local(shown: i128, is_later: bool) -> Result<i128> {
    let by_offset_at = |probe| -> Result<i128> { Ok(shown - (wall(probe)? - probe)) };
    let first = by_offset_at(shown)?;
    let mut second = by_offset_at(first)?;
    let is_first_right = second == first;
    if is_first_right {
        second = by_offset_at(if is_later { first + DAY } else { first - DAY })?;
    }
    Ok(if second == first || wall(second)? == shown {
        second
    } else if is_first_right {
        first
    } else if is_later {
        first.min(second)
    } else {
        first.max(second)
    })
}
