//! Functions of floats. An argument outside the domain shows as a NaN or an infinity that it did not bring itself.

use std::f64::consts;

use crate::builtins::{int, numeric};
use crate::ops::native::prelude::*;
use crate::os::math as system;
use crate::text::number::float_repr;

const FINITE: &str = "a finite input";
const POSITIVE: &str = "a positive input";
const UNIT_RANGE: &str = "a number in range from -1 up to 1";
const NOT_A_POLE: &str = "a noninteger or positive integer";

#[cold]
fn outside_domain(expected: &str, given: f64) -> Error {
    error!(ValueError, "expected {expected}, got {}", float_repr(given).as_text())
}

#[cold]
pub fn domain_error() -> Error {
    error!(ValueError, "math domain error")
}

#[cold]
pub fn out_of_range() -> Error {
    error!(OverflowError, "math range error")
}

/// For a function whose only infinities at finite arguments are poles.
#[inline(always)]
fn within(expected: &str, x: f64, function: impl FnOnce(f64) -> f64) -> Result<f64> {
    let result = function(x);
    let is_valid = result.is_finite() || x.is_nan() || x.is_infinite() && result.is_infinite();
    if is_valid { Ok(result) } else { Err(outside_domain(expected, x)) }
}

/// For a function that is defined everywhere, but may be too large.
#[inline(always)]
fn bounded(x: f64, function: impl FnOnce(f64) -> f64) -> Result<f64> {
    let result = function(x);
    if result.is_infinite() && x.is_finite() { Err(out_of_range()) } else { Ok(result) }
}

fn away_from_poles(x: f64, function: fn(f64) -> f64) -> Result<f64> {
    if x <= 0.0 && x.fract() == 0.0 { Err(outside_domain(NOT_A_POLE, x)) } else { bounded(x, function) }
}

#[inline(always)]
fn of_pair(x: f64, y: f64, function: impl FnOnce(f64, f64) -> f64) -> Result<f64> {
    match function(x, y) {
        result if result.is_finite() => Ok(result),
        result if result.is_nan() && !x.is_nan() && !y.is_nan() => Err(domain_error()),
        _ if x.is_finite() && y.is_finite() && x == 0.0 => Err(domain_error()),
        _ if x.is_finite() && y.is_finite() => Err(out_of_range()),
        result => Ok(result),
    }
}

/// Takes ints of any size.
#[inline(always)]
fn logarithm(t: &Thread, number: Value, function: impl Fn(f64) -> f64) -> Result<f64> {
    if !number.is_int() {
        return within(POSITIVE, ops::to_f64(t, number)?, function);
    } else if int::is_negative(number) || number.as_i64() == Some(0) {
        raise!(ValueError, "expected {POSITIVE}");
    }
    if let Ok(float) = ops::int_to_f64(number) {
        return Ok(function(float));
    }
    let bits = int::bit_length(number);
    let fraction = (int::to_big(number) >> (bits - 128)).to_f64().value() / 2f64.powi(128);
    let (fraction, carry) = libm::frexp(fraction);
    Ok(function(fraction) + function(2.0) * (bits as f64 + f64::from(carry)))
}

/// `floor` or `ceil`
#[inline(always)]
fn to_whole(t: &Thread, number: Value, method: Name, function: impl Fn(f64) -> f64) -> Result<Value> {
    if let Some(float) = number.as_unboxed_float() {
        return int::from_f64(t, function(float));
    }
    ops::call_special(t, number, method, &[])?.map_or_else(|| int::from_f64(t, function(ops::to_f64(t, number)?)), Ok)
}

fn fused_multiply_add(x: f64, y: f64, z: f64) -> Result<f64> {
    match x.mul_add(y, z) {
        result if result.is_nan() && ![x, y, z].into_iter().any(f64::is_nan) => {
            raise!(ValueError, "invalid operation in fma")
        }
        result if result.is_infinite() && [x, y, z].into_iter().all(f64::is_finite) => {
            raise!(OverflowError, "overflow in fma")
        }
        result => Ok(result),
    }
}

fn step_towards(from: f64, to: f64, steps: Integer) -> Result<f64> {
    // Floats in order of size, numbered so that both zeros are 0.
    let rank = |float: f64| i128::from(float.abs().to_bits()) * if float.is_sign_negative() { -1 } else { 1 };
    let steps = steps.into_big();
    if steps < 0.into() {
        raise!(ValueError, "steps must be a non-negative integer");
    }
    let (steps, distance) = (i128::try_from(steps).unwrap_or(i128::MAX), rank(to) - rank(from));
    Ok(match () {
        _ if steps == 0 || from.is_nan() => from,
        _ if to.is_nan() || steps >= distance.abs() => to,
        _ => match rank(from) + steps * distance.signum() {
            0 => 0f64.copysign(from),
            reached => f64::from_bits(reached.unsigned_abs() as u64).copysign(reached as f64),
        },
    })
}

/// The rule of `isclose`, given the sizes of two unequal finite numbers and of their difference.
pub fn is_close(sizes: Option<[f64; 3]>, relative: f64, absolute: f64) -> Result<bool> {
    if relative < 0.0 || absolute < 0.0 {
        raise!(ValueError, "tolerances must be non-negative");
    }
    Ok(sizes.is_some_and(|[a, b, gap]| gap <= relative * a || gap <= relative * b || gap <= absolute))
}

macro_rules! of_one_float {
    ($($(#[doc = $doc:literal])* $name:ident($x:ident) = $result:expr;)*) => {
        functions! { pub OF_ONE_FLOAT:
            $($(#[doc = $doc])* fn $name(t, $x: f64, /) -> Result<f64> { $result })*
        }
    };
}

of_one_float! {
    /// The arc cosine, in radians.
    acos(x) = within(UNIT_RANGE, x, f64::acos);
    /// The inverse hyperbolic cosine.
    acosh(x) = within("argument value not less than 1", x, |x| system::acosh(x));
    /// The arc sine, in radians.
    asin(x) = within(UNIT_RANGE, x, f64::asin);
    /// The inverse hyperbolic sine.
    asinh(x) = Ok(system::asinh(x));
    /// The arc tangent, in radians.
    atan(x) = Ok(x.atan());
    /// The inverse hyperbolic tangent.
    atanh(x) = within("a number between -1 and 1", x, |x| system::atanh(x));
    /// The cube root.
    cbrt(x) = Ok(x.cbrt());
    /// The cosine of an angle in radians.
    cos(x) = within(FINITE, x, f64::cos);
    /// The hyperbolic cosine.
    cosh(x) = bounded(x, f64::cosh);
    /// An angle in radians as degrees.
    degrees(x) = Ok(x * (180.0 / consts::PI));
    /// The error function.
    erf(x) = Ok(system::erf(x));
    /// The complementary error function.
    erfc(x) = Ok(system::erfc(x));
    /// e to the power of x.
    exp(x) = bounded(x, f64::exp);
    /// 2 to the power of x.
    exp2(x) = bounded(x, f64::exp2);
    /// `exp(x) - 1`, accurate for small x.
    expm1(x) = bounded(x, f64::exp_m1);
    /// The absolute value, as a float.
    fabs(x) = Ok(x.abs());
    /// The gamma function.
    gamma(x) = away_from_poles(x, libm::tgamma).and_then(|result| within(NOT_A_POLE, x, |_| result));
    /// The natural logarithm of the absolute value of the gamma function.
    lgamma(x) = away_from_poles(x, libm::lgamma);
    /// `log(1 + x)`, accurate for small x.
    log1p(x) = within("argument value > -1", x, f64::ln_1p);
    /// An angle in degrees as radians.
    radians(x) = Ok(x * (consts::PI / 180.0));
    /// The sine of an angle in radians.
    sin(x) = within(FINITE, x, f64::sin);
    /// The hyperbolic sine.
    sinh(x) = bounded(x, f64::sinh);
    /// The square root.
    sqrt(x) = within("a nonnegative input", x, f64::sqrt);
    /// The tangent of an angle in radians.
    tan(x) = within(FINITE, x, f64::tan);
    /// The hyperbolic tangent.
    tanh(x) = Ok(x.tanh());
}

functions! { pub FUNCTIONS:
    const fn pi(t) -> f64 { consts::PI }
    const fn e(t) -> f64 { consts::E }
    const fn tau(t) -> f64 { consts::TAU }
    const fn inf(t) -> f64 { f64::INFINITY }
    const fn nan(t) -> f64 { f64::NAN }

    /// The angle of the point (x, y), in radians.
    fn atan2(t, y: f64, x: f64, /) -> f64 { y.atan2(x) }

    /// x with the sign of y.
    fn copysign(t, x: f64, y: f64, /) -> f64 { x.copysign(y) }

    /// The remainder of x / y that has the sign of x.
    fn fmod(t, x: f64, y: f64, /) -> Result<f64> { of_pair(x, y, |x, y| x % y) }

    /// How far x is from the nearest multiple of y. A tie goes to the even multiple.
    fn remainder(t, x: f64, y: f64, /) -> Result<f64> { of_pair(x, y, libm::remainder) }

    /// x to the power of y, as a float.
    fn pow(t, x: f64, y: f64, /) -> Result<f64> { of_pair(x, y, f64::powf) }

    /// `x * y + z`, rounded once.
    fn fma(t, x: f64, y: f64, z: f64, /) -> Result<f64> { fused_multiply_add(x, y, z) }

    /// The least integer that is not less than x.
    fn ceil(t, x: Value, /) -> Result<Value> { to_whole(t, x, name!(t, "__ceil__"), f64::ceil) }

    /// The greatest integer that is not greater than x.
    fn floor(t, x: Value, /) -> Result<Value> { to_whole(t, x, name!(t, "__floor__"), f64::floor) }

    /// x without its fraction, as an integer.
    fn trunc(t, x: Value, /) -> Result<Value> {
        let by_method = || numeric::call_defined(t, x, name!(t, "__trunc__"), &[]);
        x.as_unboxed_float().map_or_else(by_method, |float| int::from_f64(t, float))
    }

    /// The logarithm of x to a base, which is e by default.
    fn log(t, x: Value, base: Option<Value> = None, /) -> Result<f64> {
        let natural = logarithm(t, x, f64::ln)?;
        match base.map(|base| logarithm(t, base, f64::ln)).transpose()? {
            None => Ok(natural),
            Some(0.0) => Err(numeric::division_by_zero()),
            Some(scale) => Ok(natural / scale),
        }
    }

    /// The logarithm to base 2.
    fn log2(t, x: Value, /) -> Result<f64> { logarithm(t, x, f64::log2) }

    /// The logarithm to base 10.
    fn log10(t, x: Value, /) -> Result<f64> { logarithm(t, x, f64::log10) }

    /// The pair (m, e) for which `x == m * 2**e`, with m from 0.5 up to 1 in size unless x is 0.
    fn frexp(t, x: f64, /) -> (f64, i32) { libm::frexp(x) }

    /// `x * 2**i`
    fn ldexp(t, x: f64, i: Value, /) -> Result<f64> {
        if !i.is_int() {
            raise!(TypeError, "Expected an int as second argument to ldexp.");
        }
        let exponent = ops::to_clamped(t, i)?.clamp(i16::MIN.into(), i16::MAX.into());
        bounded(x, |x| libm::ldexp(x, exponent as i32))
    }

    /// The fractional and whole parts of x, both with its sign.
    fn modf(t, x: f64, /) -> (f64, f64) { libm::modf(x) }

    /// Whether x is neither an infinity nor a NaN.
    fn isfinite(t, x: f64, /) -> bool { x.is_finite() }

    /// Whether x is an infinity.
    fn isinf(t, x: f64, /) -> bool { x.is_infinite() }

    /// Whether x is a NaN.
    fn isnan(t, x: f64, /) -> bool { x.is_nan() }

    /// Whether a and b differ by no more than `rel_tol` of the larger, or else by no more than `abs_tol`.
    fn isclose(t, a: f64, b: f64, *, rel_tol: f64 = 1e-09, abs_tol: f64 = 0.0) -> Result<bool> {
        let sizes = (a.is_finite() && b.is_finite()).then(|| [a, b, a - b].map(f64::abs));
        Ok(is_close(sizes, rel_tol, abs_tol)? || a == b)
    }

    /// The float that is so many steps from x in the direction of y; one step by default.
    fn nextafter(t, x: f64, y: f64, /, *, steps: Option<Integer> = None) -> Result<f64> {
        steps.map_or_else(|| Ok(libm::nextafter(x, y)), |steps| step_towards(x, y, steps))
    }

    /// The value of the last bit of x.
    fn ulp(t, x: f64, /) -> f64 {
        match x.abs() {
            size if !size.is_finite() => size,
            f64::MAX => f64::MAX - f64::MAX.next_down(),
            size => size.next_up() - size,
        }
    }
}
