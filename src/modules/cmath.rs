//! The `cmath` module. The formulas are Kahan's ("Branch Cuts for Complex Elementary Functions"), and the results at
//! infinities and NaNs are those of annex G of the C standard.

use std::f64::consts::{self, E, FRAC_PI_2, LN_2, LN_10};

use super::math::{domain_error, is_close, out_of_range};
use crate::builtins::complex::Parts;
use crate::ops::native::prelude::*;
use crate::os::math as system;

pub static MODULE: ModuleDef = ModuleDef {
    name: "cmath",
    doc: "Mathematical functions of complex numbers.",
    members: &[FUNCTIONS],
    ..ModuleDef::EMPTY
};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
/// Past this, a sum of two parts may overflow.
const LARGE: f64 = f64::MAX / 4.0;
/// `LARGE.ln()`
const LARGE_EXPONENT: f64 = 1022.0 * LN_2;

fn is_large(z: Parts) -> bool {
    z.re.abs() > LARGE || z.im.abs() > LARGE
}

/// `ln(2 * abs(z))`, which the inverse functions tend to far from the origin.
fn far_logarithm(z: Parts) -> f64 {
    (z.re / 2.0).hypot(z.im / 2.0).ln() + 2.0 * LN_2
}

fn is_far(z: Parts) -> bool {
    is_large(z) || !z.is_finite()
}

/// `-i * function(i * z)`, which turns a hyperbolic function into its circular one.
fn rotated(z: Parts, function: impl FnOnce(Parts) -> Result<Parts>) -> Result<Parts> {
    function(Parts::new(-z.im, z.re)).map(|result| Parts::new(result.im, -result.re))
}

fn sqrt(z: Parts) -> Parts {
    let (x, y) = (z.re.abs(), z.im.abs());
    let larger = match () {
        _ if y == INF => return Parts::new(INF, z.im),
        _ if z.is_zero() => return Parts::new(0.0, z.im),
        _ if x < f64::MIN_POSITIVE && y < f64::MIN_POSITIVE => {
            let (x, y) = (libm::ldexp(x, 53), libm::ldexp(y, 53));
            libm::ldexp((x + x.hypot(y)).sqrt(), -27)
        }
        _ => 2.0 * (x / 8.0 + (x / 8.0).hypot(y / 8.0)).sqrt(),
    };
    let smaller = y / (2.0 * larger);
    if z.re >= 0.0 { Parts::new(larger, smaller.copysign(z.im)) } else { Parts::new(smaller, larger.copysign(z.im)) }
}

fn log(z: Parts) -> Result<Parts> {
    let (larger, smaller) = (z.re.abs().max(z.im.abs()), z.re.abs().min(z.im.abs()));
    let real = match z.re.hypot(z.im) {
        0.0 => return Err(domain_error()),
        _ if is_far(z) => (z.re / 2.0).hypot(z.im / 2.0).ln() + LN_2,
        _ if larger < f64::MIN_POSITIVE => libm::ldexp(larger, 53).hypot(libm::ldexp(smaller, 53)).ln() - 53.0 * LN_2,
        0.71..=1.73 => ((larger - 1.0) * (larger + 1.0) + smaller * smaller).ln_1p() / 2.0,
        radius => radius.ln(),
    };
    Ok(Parts::new(real, z.im.atan2(z.re)))
}

/// The angle that `acos` and `acosh` have far from the origin.
fn far_angle(z: Parts) -> f64 {
    if z.re == 0.0 { FRAC_PI_2.copysign(z.im) } else { z.im.atan2(z.re) }
}

fn acos(z: Parts) -> Parts {
    if is_far(z) {
        return Parts::new(far_angle(z).abs(), far_logarithm(z).copysign(-z.im));
    }
    let (below, above) = (sqrt(Parts::new(1.0 - z.re, -z.im)), sqrt(Parts::new(1.0 + z.re, z.im)));
    Parts::new(2.0 * below.re.atan2(above.re), system::asinh(above.re * below.im - above.im * below.re))
}

fn acosh(z: Parts) -> Parts {
    if is_far(z) {
        return Parts::new(far_logarithm(z), far_angle(z));
    }
    let (below, above) = (sqrt(Parts::new(z.re - 1.0, z.im)), sqrt(Parts::new(z.re + 1.0, z.im)));
    Parts::new(system::asinh(below.re * above.re + below.im * above.im), 2.0 * below.im.atan2(above.re))
}

fn asinh(z: Parts) -> Parts {
    if is_far(z) {
        return Parts::new(far_logarithm(z).copysign(z.re), if z.im == 0.0 { z.im } else { z.im.atan2(z.re.abs()) });
    }
    let (above, below) = (sqrt(Parts::new(1.0 + z.im, -z.re)), sqrt(Parts::new(1.0 - z.im, z.re)));
    let real = system::asinh(above.re * below.im - below.re * above.im);
    Parts::new(real, z.im.atan2(above.re * below.re - above.im * below.im))
}

fn atanh(z: Parts) -> Result<Parts> {
    let (Parts { re: x, im: y }, height) = (z, z.im.abs());
    Ok(match () {
        _ if z.is_infinite() => Parts::new(0f64.copysign(x), if y.is_nan() { y } else { FRAC_PI_2.copysign(y) }),
        _ if !z.is_finite() => Parts::new(if x == 0.0 { x } else { NAN }, NAN),
        _ if x < 0.0 => -atanh(-z)?,
        _ if x.max(height) > LARGE.sqrt() => {
            let half_radius = (x / 2.0).hypot(y / 2.0);
            Parts::new(x / 4.0 / half_radius / half_radius, FRAC_PI_2.copysign(y))
        }
        _ if x == 1.0 && y == 0.0 => return Err(domain_error()),
        _ if x == 1.0 && height < f64::MIN_POSITIVE.sqrt() => {
            let real = -(height.sqrt() / height.hypot(2.0).sqrt()).ln();
            Parts::new(real, (2f64.atan2(-height) / 2.0).copysign(y))
        }
        _ => {
            let real = (4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)).ln_1p() / 4.0;
            Parts::new(real, -(-2.0 * y).atan2((1.0 - x) * (1.0 + x) - y * y) / 2.0)
        }
    })
}

/// `along(x) * cos(y) + i * across(x) * sin(y)`, for two functions that grow as `exp` does.
fn spiral(z: Parts, along: fn(f64) -> f64, across: fn(f64) -> f64) -> Result<Parts> {
    let Parts { re: x, im: y } = z;
    if z.is_finite() {
        // A factor of e is applied last, as the sine or cosine may bring the result back into range.
        let is_steep = x.abs() > LARGE_EXPONENT && along(x).abs() > 1.0;
        let (x, rest) = if is_steep { (x - x.signum(), E) } else { (x, 1.0) };
        let result = Parts::new(y.cos() * along(x) * rest, y.sin() * across(x) * rest);
        return if result.is_infinite() { Err(out_of_range()) } else { Ok(result) };
    }
    let sizes = Parts::new(along(x), across(x));
    if y.is_infinite() && !x.is_nan() && !(x.is_infinite() && sizes.is_zero()) {
        return Err(domain_error());
    }
    Ok(scale_direction(sizes, y))
}

/// `sizes.re * cos(angle) + i * sizes.im * sin(angle)`, where a zero factor wins over one that is not finite.
fn scale_direction(sizes: Parts, angle: f64) -> Parts {
    let times = |size: f64, factor: f64| match (size, factor) {
        (0.0, _) | (_, 0.0) if (size * factor).is_nan() => 0f64.copysign(sign_of(size) * sign_of(factor)),
        _ => size * factor,
    };
    let real = if sizes.re.is_infinite() && !angle.is_finite() { INF } else { times(sizes.re, angle.cos()) };
    Parts::new(real, times(sizes.im, angle.sin()))
}

fn sign_of(float: f64) -> f64 {
    if float.is_nan() { 1.0 } else { float.signum() }
}

fn sinh(z: Parts) -> Result<Parts> {
    spiral(z, f64::sinh, f64::cosh)
}

fn cosh(z: Parts) -> Result<Parts> {
    spiral(z, f64::cosh, f64::sinh)
}

fn tanh(z: Parts) -> Result<Parts> {
    let Parts { re: x, im: y } = z;
    Ok(match () {
        _ if x.is_finite() && y.is_infinite() => return Err(domain_error()),
        _ if x.is_infinite() && !y.is_finite() => Parts::new(x.signum(), 0.0),
        _ if x.is_nan() || y.is_nan() => z.map(|part| if part == 0.0 { part } else { NAN }),
        _ if x.abs() > LARGE_EXPONENT => Parts::new(x.signum(), 4.0 * y.sin() * y.cos() * (-2.0 * x.abs()).exp()),
        _ => {
            let (hyperbolic, circular, secant) = (x.tanh(), y.tan(), 1.0 / x.cosh());
            let divisor = 1.0 + (hyperbolic * circular).powi(2);
            Parts::new(hyperbolic * (1.0 + circular * circular) / divisor, circular / divisor * secant * secant)
        }
    })
}

functions! { FUNCTIONS:
    const fn pi(t) -> f64 { consts::PI }
    const fn e(t) -> f64 { E }
    const fn tau(t) -> f64 { consts::TAU }
    const fn inf(t) -> f64 { INF }
    const fn nan(t) -> f64 { NAN }
    const fn infj(t) -> Parts { Parts::new(0.0, INF) }
    const fn nanj(t) -> Parts { Parts::new(0.0, NAN) }

    /// The arc cosine.
    fn acos(t, z: Parts, /) -> Parts { acos(z) }
    /// The inverse hyperbolic cosine.
    fn acosh(t, z: Parts, /) -> Parts { acosh(z) }
    /// The arc sine.
    fn asin(t, z: Parts, /) -> Result<Parts> { rotated(z, |z| Ok(asinh(z))) }
    /// The inverse hyperbolic sine.
    fn asinh(t, z: Parts, /) -> Parts { asinh(z) }
    /// The arc tangent.
    fn atan(t, z: Parts, /) -> Result<Parts> { rotated(z, atanh) }
    /// The inverse hyperbolic tangent.
    fn atanh(t, z: Parts, /) -> Result<Parts> { atanh(z) }
    /// The cosine.
    fn cos(t, z: Parts, /) -> Result<Parts> { cosh(Parts::new(-z.im, z.re)) }
    /// The hyperbolic cosine.
    fn cosh(t, z: Parts, /) -> Result<Parts> { cosh(z) }
    /// The sine.
    fn sin(t, z: Parts, /) -> Result<Parts> { rotated(z, sinh) }
    /// The hyperbolic sine.
    fn sinh(t, z: Parts, /) -> Result<Parts> { sinh(z) }
    /// The tangent.
    fn tan(t, z: Parts, /) -> Result<Parts> { rotated(z, tanh) }
    /// The hyperbolic tangent.
    fn tanh(t, z: Parts, /) -> Result<Parts> { tanh(z) }
    /// e to the power of z.
    fn exp(t, z: Parts, /) -> Result<Parts> { spiral(z, f64::exp, f64::exp) }
    /// The square root whose real part is not negative.
    fn sqrt(t, z: Parts, /) -> Parts { sqrt(z) }
    /// The logarithm to base 10.
    fn log10(t, z: Parts, /) -> Result<Parts> { Ok(log(z)?.map(|part| part / LN_10)) }
    /// The angle from the positive real axis, from -pi to pi.
    fn phase(t, z: Parts, /) -> f64 { z.im.atan2(z.re) }
    /// Whether both parts are finite.
    fn isfinite(t, z: Parts, /) -> bool { z.is_finite() }
    /// Whether either part is an infinity.
    fn isinf(t, z: Parts, /) -> bool { z.is_infinite() }
    /// Whether either part is a NaN.
    fn isnan(t, z: Parts, /) -> bool { z.re.is_nan() || z.im.is_nan() }

    /// The logarithm of z to a base, which is e by default.
    fn log(t, z: Parts, base: Option<Value> = None, /) -> Result<Parts> {
        let Some(base) = base else { return log(z) };
        log(z)?.divide(log(Parts::require(t, base)?)?).map_err(|_| domain_error())
    }

    /// The distance from the origin, and the phase.
    fn polar(t, z: Parts, /) -> Result<(f64, f64)> {
        Ok((z.magnitude().map_err(|_| out_of_range())?, z.im.atan2(z.re)))
    }

    /// The number at distance r from the origin whose phase is phi.
    fn rect(t, r: f64, phi: f64, /) -> Result<Parts> {
        if phi.is_infinite() && r.abs() > 0.0 {
            return Err(domain_error());
        }
        Ok(scale_direction(Parts::new(r, r), phi))
    }

    /// Whether a and b differ by no more than `rel_tol` of the larger, or else by no more than `abs_tol`.
    fn isclose(t, a: Parts, b: Parts, *, rel_tol: f64 = 1e-09, abs_tol: f64 = 0.0) -> Result<bool> {
        let sizes = (a.is_finite() && b.is_finite()).then(|| [a, b, a + -b].map(|z| z.re.hypot(z.im)));
        Ok(is_close(sizes, rel_tol, abs_tol)? || a == b)
    }
}
