//! The unsigned integers that arithmetic runs on. Each operation is written once, over `Coefficient`. It is tried on
//! `u128`, which gives up when a number outgrows it, and then on `Wide`.

use std::cmp::Ordering;
use std::sync::LazyLock;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem, Gcd, SquareRootRem};

use super::signals::Signals;
use crate::builtins::int::Cost;
use crate::ops::native::prelude::*;

/// Why a calculation has no finite result.
#[derive(Clone, Copy)]
pub enum Halt {
    /// It needs `Wide`.
    TooWide,
    /// It is a case for the pure module, such as an operand that is not finite.
    Rare,
    /// The result is an infinity, negative if this is true.
    Infinite(bool),
    /// The result is a NaN, for this reason.
    Invalid(Signals),
    Raised(Error),
}

pub type Step<T> = std::result::Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Raised(error)
    }
}

/// What was cut off a number, as a part of one unit of what is left.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rest {
    Nothing,
    UnderHalf,
    Half,
    OverHalf,
}

impl Rest {
    #[inline(always)]
    fn of(is_zero: bool, from_half: Ordering) -> Rest {
        match from_half {
            _ if is_zero => Rest::Nothing,
            Ordering::Less => Rest::UnderHalf,
            Ordering::Equal => Rest::Half,
            Ordering::Greater => Rest::OverHalf,
        }
    }
}

pub trait Coefficient: Clone + Ord {
    fn of(small: u128) -> Self;
    fn of_limbs(limbs: &[u64]) -> Step<Self>;
    fn to_small(&self) -> Option<u128>;
    fn into_int(self, t: &Thread, is_negative: bool) -> Value;
    /// 1 for zero.
    fn digits(&self) -> i64;
    /// The zeros at the end of its binary form.
    fn twos(&self) -> i64;
    fn is_multiple_of_five(&self) -> bool;
    fn plus(&self, other: &Self) -> Step<Self>;
    /// `other` is no larger.
    fn minus(&self, other: &Self) -> Step<Self>;
    /// The product and 0, or else at least `keep` of its first digits, `marked`, and the count of the others.
    fn times(&self, other: &Self, keep: i64) -> Step<(Self, i64)>;
    fn div_rem(&self, divisor: &Self) -> Step<(Self, Self)>;
    /// The square root, and whether it is exact.
    fn root(&self) -> Step<(Self, bool)>;
    /// With `zeros` more digits.
    fn scaled(&self, zeros: i64) -> Step<Self>;
    /// `self.scaled(zeros) / divisor`, and whether that is exact.
    fn scaled_over(&self, zeros: i64, divisor: &Self) -> Step<(Self, bool)>;
    /// Without its last `count` digits, of which there is at least one.
    fn cut(&self, count: i64) -> Step<(Self, Rest)>;

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.to_small() == Some(0)
    }

    /// Makes the last digit of a truncated number neither 0 nor 5. It then rounds as the true one would.
    #[inline(always)]
    fn marked(self, is_exact: bool) -> Step<Self> {
        if !is_exact && self.is_multiple_of_five() { self.plus(&Self::of(1)) } else { Ok(self) }
    }
}

const POWERS: [u128; 39] = {
    let (mut powers, mut at) = ([1; 39], 1);
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// Any number of this many digits fits a `u128`.
pub const SMALL_DIGITS: i64 = POWERS.len() as i64 - 1;

#[inline(always)]
fn small_power(zeros: i64) -> Step<u128> {
    POWERS.get(zeros as usize).copied().ok_or(Halt::TooWide)
}

#[inline(always)]
fn divide(dividend: u128, divisor: u128) -> (u128, u128) {
    let fits_word = (dividend | divisor) >> 64 == 0;
    let quotient = if fits_word { (dividend as u64 / divisor as u64).into() } else { dividend / divisor };
    (quotient, dividend - quotient * divisor)
}

/// `lhs * rhs / divisor` by way of 256 bits, and whether it is exact.
#[inline(always)]
fn product_over(lhs: u128, rhs: u128, divisor: u128) -> Step<(u128, bool)> {
    let (low, high) = lhs.carrying_mul(rhs, 0);
    if high == 0 {
        let (quotient, remainder) = divide(low, divisor);
        return Ok((quotient, remainder == 0));
    } else if high >= divisor {
        return Err(Halt::TooWide);
    }
    Ok(divide_double(high, low, divisor))
}

/// Long division with digits of 64 bits. `high` is less than the divisor.
#[inline(always)]
fn divide_double(high: u128, low: u128, divisor: u128) -> (u128, bool) {
    let shift = divisor.leading_zeros();
    let (divisor, mut remainder, low) =
        (divisor << shift, high << shift | low.unbounded_shr(128 - shift), low << shift);
    let mut quotient = 0;
    for next in [(low >> 64) as u64, low as u64] {
        let dividend = (remainder >> 64, remainder << 64 | u128::from(next));
        // With the divisor's top bit set, this guess is at most 2 too large.
        let mut digit = (remainder / (divisor >> 64)).min(u64::MAX.into());
        let (mut low, mut high) = digit.carrying_mul(divisor, 0);
        while (high, low) > dividend {
            digit -= 1;
            (low, high) = digit.carrying_mul(divisor, 0);
        }
        (quotient, remainder) = (quotient << 64 | digit, dividend.1.wrapping_sub(low));
    }
    (quotient, remainder == 0)
}

impl Coefficient for u128 {
    #[inline(always)]
    fn of(small: u128) -> u128 {
        small
    }

    #[inline(always)]
    fn of_limbs(limbs: &[u64]) -> Step<u128> {
        if limbs.len() > 2 {
            return Err(Halt::TooWide);
        }
        Ok(limbs.iter().rev().fold(0, |high, &limb| high << 64 | u128::from(limb)))
    }

    #[inline(always)]
    fn to_small(&self) -> Option<u128> {
        Some(*self)
    }

    #[inline(always)]
    fn into_int(self, t: &Thread, is_negative: bool) -> Value {
        let sign = if is_negative { -1 } else { 1 };
        match (i64::try_from(self), i128::try_from(self)) {
            (Ok(word), _) => Value::int(t, sign * word),
            (_, Ok(wide)) => Value::from_i128(t, i128::from(sign) * wide),
            _ => Wide::of(self).into_int(t, is_negative),
        }
    }

    #[inline(always)]
    fn digits(&self) -> i64 {
        // A bit is worth just over 1233/4096 of a digit.
        let at_least = ((128 - (self | 1).leading_zeros()) * 1233) >> 12;
        i64::from(at_least) + i64::from(self | 1 >= POWERS[at_least as usize])
    }

    #[inline(always)]
    fn twos(&self) -> i64 {
        self.trailing_zeros().into()
    }

    #[inline(always)]
    fn is_multiple_of_five(&self) -> bool {
        // 2^64 is 1 modulo 5.
        ((self >> 64) as u64 % 5 + *self as u64 % 5).is_multiple_of(5)
    }

    #[inline(always)]
    fn plus(&self, other: &u128) -> Step<u128> {
        self.checked_add(*other).ok_or(Halt::TooWide)
    }

    #[inline(always)]
    fn minus(&self, other: &u128) -> Step<u128> {
        Ok(self - other)
    }

    #[inline(always)]
    fn times(&self, other: &u128, keep: i64) -> Step<(u128, i64)> {
        match self.checked_mul(*other) {
            Some(product) => Ok((product, 0)),
            None if keep < SMALL_DIGITS => {
                let excess = self.digits() + other.digits() - SMALL_DIGITS;
                let (first, is_exact) = product_over(*self, *other, small_power(excess)?)?;
                Ok((first.marked(is_exact)?, excess))
            }
            None => Err(Halt::TooWide),
        }
    }

    #[inline(always)]
    fn div_rem(&self, divisor: &u128) -> Step<(u128, u128)> {
        Ok(divide(*self, *divisor))
    }

    fn root(&self) -> Step<(u128, bool)> {
        let root = self.isqrt();
        Ok((root, root * root == *self))
    }

    #[inline(always)]
    fn scaled(&self, zeros: i64) -> Step<u128> {
        self.checked_mul(small_power(zeros)?).ok_or(Halt::TooWide)
    }

    #[inline(always)]
    fn scaled_over(&self, zeros: i64, divisor: &u128) -> Step<(u128, bool)> {
        let last = zeros.min(SMALL_DIGITS);
        product_over(self.scaled(zeros - last)?, small_power(last)?, *divisor)
    }

    #[inline(always)]
    fn cut(&self, count: i64) -> Step<(u128, Rest)> {
        let unit = small_power(count)?;
        let (kept, rest) = divide(*self, unit);
        Ok((kept, Rest::of(rest == 0, rest.cmp(&(unit / 2)))))
    }
}

/// A coefficient of any size. Long work on one passes the gate that `int` has, so any operation may be a safepoint.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wide {
    digits: i64,
    value: UBig,
}

fn limbs(value: &UBig) -> usize {
    value.as_words().len()
}

#[inline(always)]
fn spend<R>(cost: Cost, work: impl FnOnce() -> R + Send) -> Result<R> {
    cost.spend(Thread::current(), work)
}

/// The cost of a power of ten, or of a conversion to or from text.
fn cost_of_digits(count: usize) -> Cost {
    Cost::growing_to(count.saturating_mul(10) / 3)
}

const KEPT_POWERS: usize = 256;

#[inline]
fn with_power<R>(zeros: i64, then: impl FnOnce(&UBig) -> Result<R>) -> Result<R> {
    static FIRST: LazyLock<Vec<UBig>> = LazyLock::new(|| {
        std::iter::successors(Some(UBig::ONE), |power| Some(power * 10_u8)).take(KEPT_POWERS).collect()
    });
    let zeros = zeros as usize;
    match FIRST.get(zeros) {
        Some(power) => then(power),
        None => then(&spend(cost_of_digits(zeros), || UBig::from(5_u8).pow(zeros) << zeros)?),
    }
}

fn big_product(lhs: &UBig, rhs: &UBig) -> Result<UBig> {
    spend(Cost::product(limbs(lhs), limbs(rhs)), || lhs * rhs)
}

fn big_div_rem(dividend: &UBig, divisor: &UBig) -> Result<(UBig, UBig)> {
    spend(Cost::quotient(limbs(dividend), limbs(divisor)), || dividend.div_rem(divisor))
}

/// From bounds on the logarithm, and one comparison if they differ. Those are close when the power is not at hand.
fn count_digits(value: &UBig) -> Result<i64> {
    let &[_, .., next, top] = value.as_words() else { return Ok(u128::try_from(value).unwrap_or(0).digits()) };
    let bits = if limbs(value) * 20 < KEPT_POWERS {
        [value.bit_len() - 1, value.bit_len()].map(|bits| bits as f64)
    } else {
        let bits = (top as f64 + next as f64 / 2_f64.powi(64)).log2() + 64.0 * (limbs(value) - 1) as f64;
        [1.0 - 1e-14, 1.0 + 1e-14].map(|error| bits * error)
    };
    let [least, most] = bits.map(|bits| (bits * std::f64::consts::LOG10_2) as i64);
    Ok(most + i64::from(least == most || with_power(most, |power| Ok(value >= power))?))
}

impl Wide {
    #[inline(always)]
    fn new(value: UBig) -> Step<Wide> {
        Ok(Wide { digits: count_digits(&value)?, value })
    }

    /// `self / 10^places` in lowest terms, as a numerator and a denominator.
    pub fn ratio(&self, places: i64) -> Step<[Wide; 2]> {
        let power = Wide::of(1).scaled(places)?;
        let cost = Cost::product(limbs(&self.value), limbs(&power.value)).times(64);
        let common = spend(cost, || (&self.value).gcd(&power.value))?;
        Ok([Wide::new(big_div_rem(&self.value, &common)?.0)?, Wide::new(big_div_rem(&power.value, &common)?.0)?])
    }
}

/// The number that ASCII digits stand for.
pub fn parse_big(digits: &str) -> Result<UBig> {
    spend(cost_of_digits(digits.len()).times(2), || digits.parse().unwrap_or_default())
}

pub fn print_big(limbs: &[u64]) -> Result<String> {
    let (value, most_digits) = (UBig::from_words(limbs), limbs.len() * 20);
    Thread::current().reserve(most_digits, 2)?;
    spend(cost_of_digits(most_digits).times(4), || value.to_string())
}

impl Coefficient for Wide {
    fn of(small: u128) -> Wide {
        Wide { digits: small.digits(), value: small.into() }
    }

    fn of_limbs(limbs: &[u64]) -> Step<Wide> {
        Wide::new(UBig::from_words(limbs))
    }

    fn to_small(&self) -> Option<u128> {
        (&self.value).try_into().ok()
    }

    fn into_int(self, t: &Thread, is_negative: bool) -> Value {
        Value::from_big(t, &if is_negative { -self.value } else { self.value.into() })
    }

    fn digits(&self) -> i64 {
        self.digits
    }

    fn twos(&self) -> i64 {
        self.value.trailing_zeros().map_or(i64::MAX, |count| count as i64)
    }

    fn is_multiple_of_five(&self) -> bool {
        &self.value % 5_u8 == 0
    }

    fn plus(&self, other: &Wide) -> Step<Wide> {
        Wide::new(&self.value + &other.value)
    }

    fn minus(&self, other: &Wide) -> Step<Wide> {
        Wide::new(&self.value - &other.value)
    }

    fn times(&self, other: &Wide, _: i64) -> Step<(Wide, i64)> {
        Ok((Wide::new(big_product(&self.value, &other.value)?)?, 0))
    }

    fn div_rem(&self, divisor: &Wide) -> Step<(Wide, Wide)> {
        let (quotient, remainder) = big_div_rem(&self.value, &divisor.value)?;
        Ok((Wide::new(quotient)?, Wide::new(remainder)?))
    }

    fn root(&self) -> Step<(Wide, bool)> {
        let size = limbs(&self.value);
        let (root, remainder) = spend(Cost::quotient(size, size / 2), || self.value.sqrt_rem())?;
        Ok((Wide::new(root)?, remainder.is_zero()))
    }

    fn scaled(&self, zeros: i64) -> Step<Wide> {
        if zeros == 0 || self.is_zero() {
            return Ok(self.clone());
        }
        Ok(Wide { value: with_power(zeros, |power| big_product(&self.value, power))?, digits: self.digits + zeros })
    }

    fn scaled_over(&self, zeros: i64, divisor: &Wide) -> Step<(Wide, bool)> {
        let (quotient, remainder) = big_div_rem(&self.scaled(zeros)?.value, &divisor.value)?;
        Ok((Wide::new(quotient)?, remainder.is_zero()))
    }

    fn cut(&self, count: i64) -> Step<(Wide, Rest)> {
        if count > self.digits {
            return Ok((Wide::of(0), Rest::of(self.is_zero(), Ordering::Less)));
        }
        Ok(with_power(count, |unit| {
            let (value, rest) = big_div_rem(&self.value, unit)?;
            Ok((Wide { value, digits: (self.digits - count).max(1) }, Rest::of(rest.is_zero(), (rest << 1).cmp(unit))))
        })?)
    }
}
