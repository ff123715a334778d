//! Complex arithmetic. Infinities are recovered from NaN results as annex G of the C standard asks.

use std::ops::{Add, Mul, Neg};

use crate::builtins::numeric::division_by_zero;
use crate::object::{Result, raise};

/// Up to here, an integer power is found by multiplying, which is more accurate.
const MAX_MULTIPLIED_POWER: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Parts {
    pub re: f64,
    pub im: f64,
}

impl Parts {
    pub const fn new(re: f64, im: f64) -> Parts {
        Parts { re, im }
    }

    pub const fn real(re: f64) -> Parts {
        Parts { re, im: 0.0 }
    }

    pub fn map(self, change: impl Fn(f64) -> f64) -> Parts {
        Parts::new(change(self.re), change(self.im))
    }

    pub fn conjugate(self) -> Parts {
        Parts::new(self.re, -self.im)
    }

    pub fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    pub fn is_infinite(self) -> bool {
        self.re.is_infinite() || self.im.is_infinite()
    }

    pub fn is_zero(self) -> bool {
        self == Parts::real(0.0)
    }

    fn is_all_nan(self) -> bool {
        self.re.is_nan() && self.im.is_nan()
    }

    /// Which way an infinity points: each part becomes 1 or 0, and keeps its sign.
    fn direction(self) -> Parts {
        self.map(|part| f64::from(part.is_infinite()).copysign(part))
    }

    #[inline]
    fn plain_product(self, other: Parts) -> Parts {
        Parts::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }

    #[cold]
    fn infinite_product(self, other: Parts) -> Option<Parts> {
        let terms = [self.re * other.re, self.im * other.im, self.re * other.im, self.im * other.re];
        let is_infinite = self.is_infinite() || other.is_infinite() || terms.iter().any(|term| term.is_infinite());
        let without_nan = |part: f64| if part.is_nan() { 0f64.copysign(part) } else { part };
        let tame = |factor: Parts| if factor.is_infinite() { factor.direction() } else { factor.map(without_nan) };
        is_infinite.then(|| tame(self).plain_product(tame(other)).map(|part| part * f64::INFINITY))
    }

    /// Smith's method, which scales by the larger part of the divisor so that no square overflows.
    pub fn divide(self, divisor: Parts) -> Result<Parts> {
        let (Parts { re, im }, Parts { re: c, im: d }) = (self, divisor);
        let quotient = if divisor.is_zero() {
            return Err(division_by_zero());
        } else if c.abs() >= d.abs() {
            let ratio = d / c;
            Parts::new(re + im * ratio, im - re * ratio).map(|part| part / (c + d * ratio))
        } else {
            let ratio = c / d;
            Parts::new(re * ratio + im, im * ratio - re).map(|part| part / (c * ratio + d))
        };
        Ok(match quotient.is_all_nan() {
            true if self.is_infinite() && divisor.is_finite() => {
                self.direction().plain_product(divisor.conjugate()).map(|part| part * f64::INFINITY)
            }
            true if divisor.is_infinite() && self.is_finite() => {
                self.plain_product(divisor.direction().conjugate()).map(|part| part * 0.0)
            }
            _ => quotient,
        })
    }

    /// `dividend / self`, where the dividend has no imaginary part, not even a zero.
    pub fn divide_into(self, dividend: f64) -> Result<Parts> {
        let Parts { re, im } = self;
        let quotient = if self.is_zero() {
            return Err(division_by_zero());
        } else if re.abs() >= im.abs() {
            Parts::new(dividend, -dividend * (im / re)).map(|part| part / (re + im * (im / re)))
        } else {
            Parts::new(dividend * (re / im), -dividend).map(|part| part / (re * (re / im) + im))
        };
        let vanishes = quotient.is_all_nan() && dividend.is_finite() && self.is_infinite();
        Ok(if vanishes { self.direction().conjugate().map(|part| 0.0 * (dividend * part)) } else { quotient })
    }

    pub fn power(self, exponent: Parts) -> Result<Parts> {
        let is_small_int =
            exponent.im == 0.0 && exponent.re.fract() == 0.0 && exponent.re.abs() <= MAX_MULTIPLIED_POWER;
        let result = if is_small_int {
            let power = self.natural_power(exponent.re.abs() as u32);
            if exponent.re < 0.0 { Parts::real(1.0).divide(power).ok() } else { Some(power) }
        } else if self.is_zero() {
            (exponent.im == 0.0 && (exponent.re > 0.0 || exponent.re.is_nan())).then_some(Parts::real(0.0))
        } else {
            self.polar_power(exponent)
        };
        match result {
            None => raise!(ZeroDivisionError, "zero to a negative or complex power"),
            Some(power) if power.is_infinite() => raise!(OverflowError, "complex exponentiation"),
            Some(power) => Ok(power),
        }
    }

    fn natural_power(mut self, mut count: u32) -> Parts {
        let mut power = Parts::real(1.0);
        while count != 0 {
            if count & 1 != 0 {
                power = power * self;
            }
            (self, count) = (self * self, count >> 1);
        }
        power
    }

    /// `None` if the angle is infinite.
    fn polar_power(self, exponent: Parts) -> Option<Parts> {
        let (radius, angle) = (self.re.hypot(self.im), self.im.atan2(self.re));
        let (mut length, mut phase) = (radius.powf(exponent.re), angle * exponent.re);
        if exponent.im != 0.0 {
            length *= (-angle * exponent.im).exp();
            phase += exponent.im * radius.ln();
        }
        (!phase.is_infinite()).then(|| Parts::new(length * phase.cos(), length * phase.sin()))
    }

    pub fn magnitude(self) -> Result<f64> {
        let magnitude = self.re.hypot(self.im);
        if magnitude.is_infinite() && self.is_finite() {
            raise!(OverflowError, "absolute value too large");
        }
        Ok(magnitude)
    }
}

impl Add for Parts {
    type Output = Parts;

    fn add(self, other: Parts) -> Parts {
        Parts::new(self.re + other.re, self.im + other.im)
    }
}

impl Neg for Parts {
    type Output = Parts;

    fn neg(self) -> Parts {
        self.map(f64::neg)
    }
}

impl Mul for Parts {
    type Output = Parts;

    #[inline]
    fn mul(self, other: Parts) -> Parts {
        let product = self.plain_product(other);
        if product.is_all_nan() { self.infinite_product(other).unwrap_or(product) } else { product }
    }
}
