//! `time`: the clocks, and sleeping.

mod calendar;

use std::time::{Duration, Instant};

pub use calendar::STRUCT_TIME;
use rustix::fs::Timespec;

use super::system::{self, constants};
use crate::ops::native::prelude::*;
use crate::os::clock;

pub static MODULE: ModuleDef = ModuleDef {
    name: "time",
    doc: "Clocks, sleeping, and conversions between timestamps and the calendar.",
    members: &[FUNCTIONS, calendar::FUNCTIONS],
    classes: &[&calendar::STRUCT_TIME.class],
    init: Some(|t, module| calendar::describe_zone(t, module).and(system::add_constants(t, module, CLOCKS))),
};

const CLOCKS: &[(&str, i64)] = constants! {
    CLOCK_BOOTTIME CLOCK_MONOTONIC CLOCK_MONOTONIC_RAW CLOCK_PROCESS_CPUTIME_ID CLOCK_REALTIME CLOCK_TAI
    CLOCK_THREAD_CPUTIME_ID
};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

functions! { FUNCTIONS:
    /// Return the seconds since the epoch.
    fn time(t) -> Result<f64> { seconds(libc::CLOCK_REALTIME) }
    /// Return the nanoseconds since the epoch.
    fn time_ns(t) -> Result<i64> { nanoseconds(libc::CLOCK_REALTIME) }
    /// Return the seconds on a clock that never goes back.
    fn monotonic(t) -> Result<f64> { seconds(libc::CLOCK_MONOTONIC) }
    /// As monotonic, in nanoseconds.
    fn monotonic_ns(t) -> Result<i64> { nanoseconds(libc::CLOCK_MONOTONIC) }
    /// Return the seconds on the best clock for measuring short times.
    fn perf_counter(t) -> Result<f64> { seconds(libc::CLOCK_MONOTONIC) }
    /// As perf_counter, in nanoseconds.
    fn perf_counter_ns(t) -> Result<i64> { nanoseconds(libc::CLOCK_MONOTONIC) }
    /// Return the seconds of processor time that the process has used.
    fn process_time(t) -> Result<f64> { seconds(libc::CLOCK_PROCESS_CPUTIME_ID) }
    /// As process_time, in nanoseconds.
    fn process_time_ns(t) -> Result<i64> { nanoseconds(libc::CLOCK_PROCESS_CPUTIME_ID) }
    /// Return the seconds of processor time that this thread has used.
    fn thread_time(t) -> Result<f64> { seconds(libc::CLOCK_THREAD_CPUTIME_ID) }
    /// As thread_time, in nanoseconds.
    fn thread_time_ns(t) -> Result<i64> { nanoseconds(libc::CLOCK_THREAD_CPUTIME_ID) }
    /// Return the seconds on a clock.
    fn clock_gettime(t, clk_id: i32, /) -> Result<f64> { seconds(clk_id) }
    /// Return the nanoseconds on a clock.
    fn clock_gettime_ns(t, clk_id: i32, /) -> Result<i64> { nanoseconds(clk_id) }
    /// Return the resolution of a clock, in seconds.
    fn clock_getres(t, clk_id: i32, /) -> Result<f64> { Ok(in_seconds(clock::resolution(clk_id)?)) }
    /// Return what is known of the clock behind one of this module's functions.
    fn get_clock_info(t, name: &str, /) -> Result<Value> { describe_clock(t, name) }

    /// Wait for that many seconds.
    fn sleep(t, seconds: Value, /) -> Result<()> {
        let duration = duration(t, seconds)?.ok_or_else(|| error!(ValueError, "sleep length must be non-negative"))?;
        if duration.is_zero() {
            t.outside(std::thread::yield_now);
        }
        t.wait(Instant::now().checked_add(duration), || false).map(drop)
    }
}

#[inline]
fn in_seconds(time: Timespec) -> f64 {
    (time.tv_sec * NANOS_PER_SECOND + time.tv_nsec) as f64 / NANOS_PER_SECOND as f64
}

#[inline]
fn seconds(clock: i32) -> Result<f64> {
    Ok(in_seconds(clock::now(clock)?))
}

#[inline]
fn nanoseconds(clock: i32) -> Result<i64> {
    Ok(clock::now(clock).map(|time| time.tv_sec * NANOS_PER_SECOND + time.tv_nsec)?)
}

fn describe_clock(t: &Thread, name: &str) -> Result<Value> {
    let (clock, label) = match name {
        "time" => (libc::CLOCK_REALTIME, "REALTIME"),
        "monotonic" | "perf_counter" => (libc::CLOCK_MONOTONIC, "MONOTONIC"),
        "process_time" => (libc::CLOCK_PROCESS_CPUTIME_ID, "PROCESS_CPUTIME_ID"),
        "thread_time" => (libc::CLOCK_THREAD_CPUTIME_ID, "THREAD_CPUTIME_ID"),
        _ => raise!(ValueError, "unknown clock"),
    };
    let facts = Dict::new(t);
    facts.set_str(t, "adjustable", Value::bool(clock == libc::CLOCK_REALTIME))?;
    facts.set_str(t, "implementation", format!("clock_gettime(CLOCK_{label})").into_value(t)?)?;
    facts.set_str(t, "monotonic", Value::bool(clock != libc::CLOCK_REALTIME))?;
    facts.set_str(t, "resolution", Value::float(in_seconds(clock::resolution(clock)?)))?;
    ops::call_with_dict(t, ops::import_from(t, "types", "SimpleNamespace")?, &[], Some(facts))
}

/// A float or an int of seconds, with its fraction rounded to nanoseconds by `round`.
fn split_seconds(t: &Thread, seconds: Value, round: fn(f64) -> f64) -> Result<Timespec> {
    let too_large = || error!(OverflowError, "timestamp out of range for platform time_t");
    let Some(float) = seconds.as_float() else {
        let refuse =
            || error!(TypeError, "'{}' object cannot be interpreted as an integer or float", seconds.type_name());
        let whole = ops::optional_index(t, seconds)?.ok_or_else(refuse)?;
        return Ok(Timespec { tv_sec: whole.as_i64().ok_or_else(too_large)?, tv_nsec: 0 });
    };
    if float.is_nan() {
        raise!(ValueError, "Invalid value NaN (not a number)");
    } else if float.abs() >= i64::MAX as f64 {
        return Err(too_large());
    }
    let nanos = round(float.fract() * NANOS_PER_SECOND as f64) as i64;
    Ok(Timespec {
        tv_sec: float as i64 + nanos.div_euclid(NANOS_PER_SECOND),
        tv_nsec: nanos.rem_euclid(NANOS_PER_SECOND),
    })
}

pub fn timestamp(t: &Thread, seconds: Value) -> Result<Timespec> {
    split_seconds(t, seconds, f64::floor)
}

/// A timeout in seconds, or `None` if it is negative.
pub fn duration(t: &Thread, seconds: Value) -> Result<Option<Duration>> {
    let time = split_seconds(t, seconds, |nanos| nanos.abs().ceil().copysign(nanos))?;
    if time.tv_sec >= i64::MAX / NANOS_PER_SECOND {
        raise!(OverflowError, "timestamp out of range for platform time_t");
    }
    Ok(time.try_into().ok())
}
