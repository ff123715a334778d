//! `timedelta`

use super::{call_rare, hash_micros, text};
use crate::builtins::numeric::comparison_methods;
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;

/// In microseconds.
pub const SECOND: i128 = 1_000_000;
pub const DAY: i128 = 86_400 * SECOND;

traced! {
    #[derive(Default)]
    pub struct Delta {
        days: i32,
        seconds: i32,
        microseconds: i32,
    }
}

class! {
    /// The difference between two dates or times.
    pub static TIMEDELTA = "datetime.timedelta" for Delta, members [METHODS, COMPARISONS], flags [BASE];
}

impl Delta {
    #[inline(always)]
    fn of(micros: i128) -> Result<Delta> {
        let days = whole_days(micros);
        let rest = micros.wrapping_sub(days.wrapping_mul(DAY)) as i64;
        if days.abs() > 999_999_999 {
            raise!(OverflowError, "days={days}; must have magnitude <= 999999999");
        }
        Ok(Delta { days: days as i32, seconds: (rest / 1_000_000) as i32, microseconds: (rest % 1_000_000) as i32 })
    }

    #[inline]
    pub fn micros(&self) -> i128 {
        i128::from(self.days) * DAY + i128::from(self.seconds) * SECOND + i128::from(self.microseconds)
    }
}

#[inline]
pub fn whole_days(micros: i128) -> i128 {
    // Dividing 64 bits is much faster.
    i64::try_from(micros).map_or_else(|_| micros.div_euclid(DAY), |micros| micros.div_euclid(DAY as i64).into())
}

#[inline]
pub fn new(t: &Thread, micros: i128) -> Result<Value> {
    Ok(t.new(Delta::of(micros)?).into())
}

#[inline]
pub fn micros_of(value: Value) -> Option<i128> {
    value.cast::<Delta>().map(|delta| delta.micros())
}

fn too_large() -> Error {
    error!(OverflowError, "Python int too large to convert to C int")
}

fn from_int(t: &Thread, micros: Value) -> Result<Value> {
    new(t, micros.as_i128().ok_or_else(too_large)?)
}

/// Sums whole microseconds exactly, and rounds what floats leave over once, half to even.
fn total(amounts: [Option<Value>; 7]) -> Result<i128> {
    const UNITS: [(&str, i128); 7] = [
        ("microseconds", 1),
        ("milliseconds", 1000),
        ("seconds", SECOND),
        ("minutes", 60 * SECOND),
        ("hours", 3600 * SECOND),
        ("days", DAY),
        ("weeks", 7 * DAY),
    ];
    let (mut whole, mut leftover) = (0_i128, 0.0);
    for (amount, (name, unit)) in amounts.into_iter().zip(UNITS) {
        let Some(amount) = amount else { continue };
        let count = match amount.as_float() {
            _ if amount.is_int() => amount.as_i128(),
            Some(float) if float.is_nan() => raise!(ValueError, "cannot convert float NaN to integer"),
            Some(float) => {
                let part = float.fract() * unit as f64;
                whole = whole.saturating_add(part as i128);
                leftover += part.fract();
                (float.abs() < 1e30).then_some(float as i128)
            }
            None => raise!(TypeError, "unsupported type for timedelta {name} component: {}", amount.type_name()),
        };
        whole = count.and_then(|count| count.checked_mul(unit)?.checked_add(whole)).ok_or_else(too_large)?;
    }
    let odd = whole & 1;
    if leftover != 0.0 {
        whole = whole.saturating_add((leftover + odd as f64).round_ties_even() as i128 - odd);
    }
    Ok(whole)
}

fn with_delta(other: Value, body: impl FnOnce(i128) -> Result<Value>) -> Result<Value> {
    micros_of(other).map_or(Ok(Value::NOT_IMPLEMENTED), body)
}

/// Applies an operator of `int` to the microseconds.
fn apply(t: &Thread, operator: BinaryOp, left: i128, right: i128) -> Result<Value> {
    ops::binary(t, operator, Value::from_i128(t, left), Value::from_i128(t, right))
}

fn floor_divide(t: &Thread, this: i128, other: Value) -> Result<Value> {
    if other.is_int() {
        return from_int(t, apply(t, BinaryOp::FloorDivide, this, clamped(t, other)?)?);
    }
    with_delta(other, |other| apply(t, BinaryOp::FloorDivide, this, other))
}

/// An `int` too large for `i128` has the same effect on a duration as one that just fits.
fn clamped(t: &Thread, int: Value) -> Result<i128> {
    int.as_i128().map_or_else(|| Ok(i128::from(ops::to_clamped(t, int)?.signum()) * i128::MAX), Ok)
}

fn remainder(t: &Thread, this: i128, other: i128) -> Result<Value> {
    from_int(t, apply(t, BinaryOp::Remainder, this, other)?)
}

fn scale(t: &Thread, this: i128, by: Value, is_division: bool) -> Result<Value> {
    if by.is_int() && !is_division {
        new(t, this.checked_mul(clamped(t, by)?).ok_or_else(too_large)?)
    } else if by.is_int() || by.as_float().is_some() {
        from_int(t, call_rare(t, "scale", Value::from_i128(t, this), Arguments::new(&[by, Value::bool(is_division)]))?)
    } else if is_division {
        with_delta(by, |other| apply(t, BinaryOp::Divide, this, other))
    } else {
        Ok(Value::NOT_IMPLEMENTED)
    }
}

fn describe(this: &Delta) -> String {
    let days = match this.days {
        0 => String::new(),
        days => format!("{days} day{}, ", if days.abs() == 1 { "" } else { "s" }),
    };
    let fraction = if this.microseconds == 0 { String::new() } else { format!(".{:06}", this.microseconds) };
    format!("{days}{}:{:02}:{:02}{fraction}", this.seconds / 3600, this.seconds / 60 % 60, this.seconds % 60)
}

fn arguments(this: &Delta) -> String {
    let fields = [("days", this.days), ("seconds", this.seconds), ("microseconds", this.microseconds)];
    let shown: Vec<_> =
        fields.iter().filter(|(_, value)| *value != 0).map(|(name, value)| format!("{name}={value}")).collect();
    if shown.is_empty() { "0".to_owned() } else { shown.join(", ") }
}

fn compare(_: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    Ok(micros_of(this).zip(micros_of(other)).map(|(this, other)| Value::bool(operator.holds(Some(this.cmp(&other))))))
}

comparison_methods!(COMPARISONS by compare);

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, days: Option<Value> = None, seconds: Option<Value> = None,
        microseconds: Option<Value> = None, milliseconds: Option<Value> = None, minutes: Option<Value> = None,
        hours: Option<Value> = None, weeks: Option<Value> = None
    ) -> Result<Gc<Delta>> {
        t.new_as(class, Delta::of(total([microseconds, milliseconds, seconds, minutes, hours, days, weeks])?)?)
    }

    field fn days(t, this: Gc<Delta>) -> i32 { this.days }
    field fn seconds(t, this: Gc<Delta>) -> i32 { this.seconds }
    field fn microseconds(t, this: Gc<Delta>) -> i32 { this.microseconds }

    /// The whole duration in seconds.
    fn total_seconds(t, this: Gc<Delta>) -> Result<Value> { apply(t, BinaryOp::Divide, this.micros(), SECOND) }

    fn __repr__(t, this: Gc<Delta>) -> String { text::call(this.class(), &arguments(&this)) }
    fn __str__(t, this: Gc<Delta>) -> String { describe(&this) }
    fn __hash__(t, this: Gc<Delta>) -> i64 { hash_micros(this.micros()) }
    fn __bool__(t, this: Gc<Delta>) -> bool { this.micros() != 0 }
    fn __pos__(t, this: Gc<Delta>) -> Result<Value> { new(t, this.micros()) }
    fn __neg__(t, this: Gc<Delta>) -> Result<Value> { new(t, -this.micros()) }
    fn __abs__(t, this: Gc<Delta>) -> Result<Value> { new(t, this.micros().abs()) }
    fn __add__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |n| new(t, this.micros() + n))
    }
    fn __radd__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |n| new(t, n + this.micros()))
    }
    fn __sub__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |n| new(t, this.micros() - n))
    }
    fn __rsub__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |n| new(t, n - this.micros()))
    }
    fn __mul__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> { scale(t, this.micros(), value, false) }
    fn __rmul__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> { scale(t, this.micros(), value, false) }
    fn __truediv__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> { scale(t, this.micros(), value, true) }
    fn __floordiv__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> { floor_divide(t, this.micros(), value) }
    fn __mod__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |other| remainder(t, this.micros(), other))
    }
    fn __divmod__(t, this: Gc<Delta>, value: Value, /) -> Result<Value> {
        with_delta(value, |n| (floor_divide(t, this.micros(), value)?, remainder(t, this.micros(), n)?).into_value(t))
    }
    fn __reduce__(t, this: Gc<Delta>) -> (Gc<Type>, (i32, i32, i32)) {
        (this.class(), (this.days, this.seconds, this.microseconds))
    }
}
