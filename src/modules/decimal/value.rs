//! A `Decimal` in the heap, and its conversions to and from other numbers.

use std::cmp::Ordering;

use dashu_int::{IBig, UBig};

use super::coefficient::{Coefficient, Halt, Step, Wide};
use super::context::Context;
use super::rounding::{Number, Rounding};
use super::signals::{FLOAT_OPERATION, INVALID};
use super::{arithmetic, text};
use crate::builtins::{float, int};
use crate::bytecode::CompareOp;
use crate::ops::HASH_MODULUS;
use crate::ops::native::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Finite,
    Infinite,
    Quiet,
    Signaling,
}

impl Trace for Form {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

traced! {
    /// The coefficient of a NaN is its payload.
    #[derive(Clone, Copy)]
    pub struct Decimal {
        /// With `high`, a coefficient of up to 96 bits, which is more than the default precision needs.
        low: u64,
        high: u32,
        pub is_negative: bool,
        pub form: Form,
        pub exponent: i64,
        /// Its magnitude is the coefficient, which is not zero.
        big: Option<Gc<Int>>,
    }
}

impl Decimal {
    pub const NAN: Decimal = Decimal { form: Form::Quiet, ..Decimal::of_word(0) };

    #[inline(always)]
    pub const fn of_word(int: i64) -> Decimal {
        Decimal { low: int.unsigned_abs(), high: 0, is_negative: int < 0, form: Form::Finite, exponent: 0, big: None }
    }

    pub fn infinity(is_negative: bool) -> Decimal {
        Decimal { form: Form::Infinite, is_negative, ..Decimal::NAN }
    }

    /// The same coefficient, in another number.
    #[inline(always)]
    pub fn recast(self, is_negative: bool, form: Form, exponent: i64) -> Decimal {
        Decimal { is_negative, form, exponent, ..self }
    }

    #[inline(always)]
    pub fn with_sign(self, is_negative: bool) -> Decimal {
        Decimal { is_negative, ..self }
    }

    #[inline(always)]
    pub fn of<C: Coefficient>(t: &Thread, Number { coefficient, exponent, is_negative }: Number<C>) -> Decimal {
        let (small, big) = match coefficient.to_small() {
            Some(small) if small >> 96 == 0 => (small, None),
            _ => (0, coefficient.into_int(t, false).cast()),
        };
        Decimal { low: small as u64, high: (small >> 64) as u32, is_negative, form: Form::Finite, exponent, big }
    }

    /// `int` is an instance of `int`.
    #[inline(always)]
    pub fn of_int(t: &Thread, int: Value) -> Decimal {
        match int.as_i64() {
            Some(word) => Decimal::of_word(word),
            None => {
                Decimal { big: int::exact(t, int).cast(), is_negative: int::is_negative(int), ..Decimal::of_word(0) }
            }
        }
    }

    pub fn of_big(t: &Thread, magnitude: UBig) -> Decimal {
        Decimal::of_int(t, Value::from_big(t, &IBig::from(magnitude)))
    }

    /// The exact value: `m / 2^n` is `m * 5^n / 10^n`.
    pub fn of_float(t: &Thread, float: f64) -> Decimal {
        if !float.is_finite() {
            return if float.is_nan() { Decimal::NAN } else { Decimal::infinity(float < 0.0) };
        } else if float == 0.0 {
            return Decimal::of_word(0).with_sign(float.is_sign_negative());
        }
        let (mantissa, twos) = float::decompose(float.abs());
        let odd = mantissa as u128;
        let (factor, count) = (if twos < 0 { 5_u128 } else { 2 }, twos.unsigned_abs());
        let magnitude = match factor.checked_pow(count).map(|power| (power, power.checked_mul(odd))) {
            Some((_, Some(small))) => Decimal::of(t, Number::whole(small, false)),
            Some((power, None)) => Decimal::of_big(t, UBig::from(power) * odd),
            None => Decimal::of_big(t, UBig::from(factor).pow(count as usize) * odd),
        };
        magnitude.recast(float < 0.0, Form::Finite, twos.min(0).into())
    }

    /// The coefficient, or else its limbs.
    #[inline(always)]
    pub fn magnitude<'a>(&self) -> std::result::Result<u128, &'a [u64]> {
        self.big.map_or(Ok(u128::from(self.high) << 64 | u128::from(self.low)), |big| Err(big.limbs()))
    }

    #[inline(always)]
    fn coefficient<C: Coefficient>(&self) -> Step<C> {
        self.magnitude().map_or_else(C::of_limbs, |small| Ok(C::of(small)))
    }

    #[inline(always)]
    pub fn load<C: Coefficient>(&self) -> Step<Number<C>> {
        if self.form != Form::Finite {
            return Err(Halt::Rare);
        }
        Ok(Number { coefficient: self.coefficient()?, exponent: self.exponent, is_negative: self.is_negative })
    }

    pub fn is_nan(&self) -> bool {
        matches!(self.form, Form::Quiet | Form::Signaling)
    }

    pub fn is_zero(&self) -> bool {
        self.form == Form::Finite && self.magnitude() == Ok(0)
    }

    /// The length of the coefficient.
    #[inline]
    pub fn digits(&self) -> Result<i64> {
        let of_big = |limbs| if_finite(Wide::of_limbs(limbs)).map(|big| big.map_or(0, |big| big.digits()));
        self.magnitude().map_or_else(of_big, |small| Ok(small.digits()))
    }

    /// The exponent of the first digit, or 0 if it is not finite.
    #[inline]
    pub fn adjusted(&self) -> Result<i64> {
        if self.form == Form::Finite { Ok(self.exponent + self.digits()? - 1) } else { Ok(0) }
    }

    fn not_finite(&self, target: &str) -> Error {
        match self.form {
            Form::Infinite => error!(OverflowError, "cannot convert Infinity to {target}"),
            _ => error!(ValueError, "cannot convert NaN to {target}"),
        }
    }

    #[inline(always)]
    pub fn to_int(self, t: &Thread, rounding: Rounding) -> Result<Value> {
        let number = self;
        let int = at_either_width!(number => {
            number.rescaled(0, rounding).map(|(whole, _)| whole.coefficient.into_int(t, whole.is_negative))
        });
        if_finite(int)?.ok_or_else(|| self.not_finite("integer"))
    }

    pub fn to_ratio(self, t: &Thread) -> Result<(Value, Value)> {
        if self.is_zero() || self.form == Form::Finite && self.exponent >= 0 {
            return Ok((self.to_int(t, Rounding::Down)?, Value::small(1)));
        }
        let ratio = self.load::<Wide>().and_then(|number| number.coefficient.ratio(-number.exponent));
        let [numerator, denominator] = if_finite(ratio)?.ok_or_else(|| self.not_finite("integer ratio"))?;
        Ok((numerator.into_int(t, self.is_negative), denominator.into_int(t, false)))
    }

    #[inline]
    pub fn to_float(self, t: &Thread) -> Result<f64> {
        let magnitude = match (self.form, self.magnitude(), self.exponent) {
            // Both factors are exact as floats, so there is one rounding.
            (Form::Finite, Ok(small @ ..0x20_0000_0000_0000), -18..=0) => {
                small as i64 as f64 / 10_i64.pow(-self.exponent as u32) as f64
            }
            (Form::Finite, ..) => text::nearest_float(t, &self.with_sign(false))?,
            (Form::Infinite, ..) => f64::INFINITY,
            (Form::Quiet, ..) => f64::NAN,
            (Form::Signaling, ..) => raise!(ValueError, "cannot convert signaling NaN to float"),
        };
        Ok(if self.is_negative { -magnitude } else { magnitude })
    }
}

/// Modulo `HASH_MODULUS`, which is 2^61 - 1, so that the groups of 61 bits add up.
const fn reduce(wide: u128) -> u64 {
    let sum = (wide as u64 & HASH_MODULUS) + ((wide >> 61) as u64 & HASH_MODULUS) + (wide >> 122) as u64;
    let sum = (sum & HASH_MODULUS) + (sum >> 61);
    if sum >= HASH_MODULUS { sum - HASH_MODULUS } else { sum }
}

const fn hash_of_power(exponent: i64) -> u64 {
    const TENTH: u128 = 2_075_258_708_292_324_556;
    let (mut hash, mut factor, mut count) = (1, if exponent < 0 { TENTH } else { 10 }, exponent.unsigned_abs());
    while count != 0 {
        if count & 1 == 1 {
            hash = reduce(hash as u128 * factor);
        }
        (factor, count) = (reduce(factor * factor) as u128, count >> 1);
    }
    hash
}

/// By the count of places after the point.
const HASHES_OF_UNITS: [u64; 40] = {
    let (mut hashes, mut places) = ([0; 40], 0);
    while places < hashes.len() {
        hashes[places] = hash_of_power(-(places as i64));
        places += 1;
    }
    hashes
};

/// The value modulo `HASH_MODULUS`, as for every number. A signaling NaN has none.
pub fn hash(this: Value) -> Option<i64> {
    let this = this.cast::<Decimal>()?;
    let digits = match (this.form, this.magnitude()) {
        (Form::Signaling, _) => return None,
        (Form::Quiet, _) => return Some(ops::hash_identity(this.into())),
        (Form::Infinite, _) => ops::HASH_INFINITY as u64,
        (_, Ok(small)) => reduce(small),
        (_, Err(limbs)) => limbs.iter().rev().fold(0, |high, &limb| reduce(u128::from(high) << 64 | u128::from(limb))),
    };
    let unit = HASHES_OF_UNITS.get(-this.exponent as usize).copied().unwrap_or_else(|| hash_of_power(this.exponent));
    let hash = reduce(u128::from(digits) * u128::from(unit));
    Some(ops::never_minus_one(if this.is_negative { -(hash as i64) } else { hash as i64 }))
}

/// Evaluates a `Step` with the operands loaded as `u128`, and again as `Wide` if that gives up.
macro_rules! at_either_width {
    ($($operand:ident),+ => $step:expr) => {{
        use super::coefficient::{Halt, Wide};
        use super::value::{in_line, out_of_line};
        match in_line(#[inline(always)] || { $(let $operand = $operand.load::<u128>()?;)+ $step }) {
            Err(Halt::TooWide) => out_of_line(|| { $(let $operand = $operand.load::<Wide>()?;)+ $step }),
            done => done,
        }
    }};
}
pub(super) use at_either_width;

#[inline(always)]
pub fn in_line<R>(body: impl FnOnce() -> Step<R>) -> Step<R> {
    body()
}

#[cold]
#[inline(never)]
pub fn out_of_line<R>(body: impl FnOnce() -> Step<R>) -> Step<R> {
    body()
}

/// The result of a calculation that has one unless an operand is not finite.
#[inline(always)]
pub fn if_finite<R>(step: Step<R>) -> Result<Option<R>> {
    if let Err(Halt::Raised(error)) = step { Err(error) } else { Ok(step.ok()) }
}

/// A `Decimal` or an unboxed int: what arithmetic takes.
#[derive(Clone, Copy)]
pub struct Operand(Value);

impl Operand {
    pub fn new(t: &Thread, decimal: Decimal) -> Operand {
        Operand(t.new(decimal).into())
    }

    /// `None` unless it is a `Decimal` or an `int`.
    #[inline(always)]
    pub fn of(t: &Thread, value: Value) -> Option<Operand> {
        if value.cast::<Decimal>().is_some() || value.as_small().is_some() {
            Some(Operand(value))
        } else {
            value.is_int().then(|| Operand::new(t, Decimal::of_int(t, value)))
        }
    }

    #[inline(always)]
    pub fn get(self) -> Decimal {
        self.0.cast::<Decimal>().map_or_else(|| Decimal::of_word(self.0.as_small().unwrap_or(0)), |decimal| *decimal)
    }

    #[inline(always)]
    pub fn load<C: Coefficient>(self) -> Step<Number<C>> {
        match self.0.as_small() {
            Some(int) => Decimal::of_word(int).load(),
            None => self.0.cast::<Decimal>().ok_or(Halt::Rare)?.load(),
        }
    }
}

impl FromValue for Operand {
    #[inline(always)]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Operand>> {
        Operand::of(t, value).map(Some).ok_or_else(|| unsupported(value))
    }
}

pub fn unsupported(value: Value) -> Error {
    error!(TypeError, "conversion from {} to Decimal is not supported", value.type_name())
}

/// `Decimal`'s comparison operators.
#[inline(always)]
pub fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let this = Operand::require(t, this)?;
    let truth = match Operand::of(t, other) {
        Some(other) => Some(holds(t, operator, this, other)?),
        None => compare_with_foreign(t, operator, this, other)?,
    };
    Ok(truth.map(Value::bool))
}

fn is_equality(operator: CompareOp) -> bool {
    matches!(operator, CompareOp::Eq | CompareOp::Ne)
}

#[inline(always)]
fn holds(t: &Thread, operator: CompareOp, a: Operand, b: Operand) -> Result<bool> {
    let order = if_finite(at_either_width!(a, b => arithmetic::order(a, b)))?;
    Ok(operator.holds(if order.is_some() { order } else { order_beyond_finite(t, operator, [a.get(), b.get()])? }))
}

#[cold]
fn order_beyond_finite(t: &Thread, operator: CompareOp, sides: [Decimal; 2]) -> Result<Option<Ordering>> {
    if !sides.iter().any(Decimal::is_nan) {
        let [a, b] = sides.map(|side| i8::from(side.form == Form::Infinite) * if side.is_negative { -1 } else { 1 });
        return Ok(Some(a.cmp(&b)));
    } else if !is_equality(operator) || sides.iter().any(|side| side.form == Form::Signaling) {
        Context::current(t).signal(t, INVALID)?;
    }
    Ok(None)
}

fn compare_with_foreign(t: &Thread, operator: CompareOp, this: Operand, other: Value) -> Result<Option<bool>> {
    static RATIONAL: PerRuntime<Value> = PerRuntime::new();
    let real = other.cast::<Complex>().filter(|complex| complex.imaginary == 0.0 && is_equality(operator));
    if let Some(float) = other.as_float().or(real.map(|complex| complex.real)) {
        let context = Context::current(t);
        if is_equality(operator) {
            context.flag(FLOAT_OPERATION)
        } else {
            context.signal(t, FLOAT_OPERATION)?
        }
        // Rounding to a float keeps order, so only a tie needs the float's exact digits.
        let near = Some(this.get()).filter(|this| !this.is_nan()).map(|this| this.to_float(t)).transpose()?;
        return Ok(Some(match near.and_then(|near| near.partial_cmp(&float)) {
            order @ Some(Ordering::Less | Ordering::Greater) => operator.holds(order),
            _ => holds(t, operator, this, Operand::new(t, Decimal::of_float(t, float)))?,
        }));
    }
    let rational = RATIONAL.get_or_try_init(t, || ops::import_from(t, "numbers", "Rational"))?;
    if other.is_none() || !ops::is_instance(t, other, rational)? {
        return Ok(None);
    }
    let term = |name| Operand::require(t, ops::get_attr(t, other, name)?);
    let (numerator, denominator) = (term(name!(t, "numerator"))?, term(name!(t, "denominator"))?);
    let order = at_either_width!(this, numerator, denominator => {
        arithmetic::order(arithmetic::exact_product(&this, &denominator)?, numerator)
    });
    if_finite(order)?
        .map_or_else(|| holds(t, operator, this, numerator), |order| Ok(operator.holds(Some(order))))
        .map(Some)
}
