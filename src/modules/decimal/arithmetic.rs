//! The General Decimal Arithmetic of finite numbers. No operation writes out more digits than its result needs.

use std::cmp::Ordering;

use super::coefficient::{Coefficient, Halt, Rest, Step};
use super::rounding::{MAX_EXPONENT, Number, Rounding, Rules};
use super::signals::{
    DIVISION_BY_ZERO, DIVISION_IMPOSSIBLE, DIVISION_UNDEFINED, INEXACT, INVALID, SUBNORMAL, UNDERFLOW,
};

type Outcome<C> = Step<Number<C>>;

/// The coefficients at the smaller of the two exponents.
#[inline(always)]
fn aligned<C: Coefficient>(a: Number<C>, b: Number<C>) -> Step<(C, C)> {
    Ok(match a.exponent - b.exponent {
        0 => (a.coefficient, b.coefficient),
        gap @ 1.. => (a.coefficient.scaled(gap)?, b.coefficient),
        gap => (a.coefficient, b.coefficient.scaled(-gap)?),
    })
}

#[inline(always)]
pub fn order<C: Coefficient>(a: Number<C>, b: Number<C>) -> Step<Ordering> {
    let sign = |number: &Number<C>| i8::from(!number.is_zero()) * if number.is_negative { -1 } else { 1 };
    let (a_sign, b_sign) = (sign(&a), sign(&b));
    let by_magnitude = if a_sign != b_sign || a_sign == 0 {
        return Ok(a_sign.cmp(&b_sign));
    } else if a.exponent != b.exponent && a.adjusted() != b.adjusted() {
        a.adjusted().cmp(&b.adjusted())
    } else {
        aligned(a, b).map(|(a, b)| a.cmp(&b))?
    };
    Ok(if a_sign < 0 { by_magnitude.reverse() } else { by_magnitude })
}

pub fn compare<C: Coefficient>(_: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    order(a, b).map(|order| Number::whole(C::of(order.is_ne().into()), order.is_lt()))
}

/// As `order`, but equal numbers go by their signs and then their exponents.
fn is_before<C: Coefficient>(a: &Number<C>, b: &Number<C>) -> Step<bool> {
    let form = |number: &Number<C>| if number.is_negative { (0, -number.exponent) } else { (1, number.exponent) };
    Ok(order(a.clone(), b.clone())?.then(form(a).cmp(&form(b))).is_lt())
}

pub fn max<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    rules.fit(if is_before(&a, &b)? { b } else { a })
}

pub fn min<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    rules.fit(if is_before(&a, &b)? { a } else { b })
}

#[inline(always)]
pub fn plus<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    let is_negative = a.is_negative && (!a.is_zero() || rules.rounding == Rounding::Floor);
    rules.fit(Number { is_negative, ..a })
}

#[inline(always)]
pub fn minus<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    plus(rules, Number { is_negative: !a.is_negative, ..a })
}

#[inline(always)]
pub fn abs<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    rules.fit(Number { is_negative: false, ..a })
}

/// `small` without the digits that can only tip the rounding of its sum with `large`, which has the larger exponent.
#[inline(always)]
fn relevant<C: Coefficient>(small: Number<C>, large: &Number<C>, precision: i64) -> Outcome<C> {
    let exponent = large.exponent.min(large.adjusted() - precision) - 1;
    let may_cancel = small.adjusted() >= large.adjusted() - 1;
    if small.exponent >= exponent || may_cancel || large.is_zero() {
        return Ok(small);
    }
    let (kept, rest) = small.coefficient.cut(exponent - small.exponent)?;
    Ok(Number { coefficient: kept.marked(rest == Rest::Nothing)?, exponent, ..small })
}

#[inline(always)]
pub fn add<C: Coefficient>(rules: &mut Rules, mut a: Number<C>, mut b: Number<C>) -> Outcome<C> {
    /// Up to this gap, it is quicker to align the operands whole.
    const NEAR: i64 = 8;
    if a.exponent - b.exponent > NEAR {
        b = relevant(b, &a, rules.precision)?;
    } else if b.exponent - a.exponent > NEAR {
        a = relevant(a, &b, rules.precision)?;
    }
    let (exponent, a_is_negative, b_is_negative) = (a.exponent.min(b.exponent), a.is_negative, b.is_negative);
    let (a, b) = aligned(a, b)?;
    let (coefficient, is_negative) = match a.cmp(&b) {
        _ if a_is_negative == b_is_negative => (a.plus(&b)?, a_is_negative),
        Ordering::Greater => (a.minus(&b)?, a_is_negative),
        Ordering::Less => (b.minus(&a)?, b_is_negative),
        Ordering::Equal => (C::of(0), rules.rounding == Rounding::Floor),
    };
    rules.fit(Number { coefficient, exponent, is_negative })
}

#[inline(always)]
pub fn subtract<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    add(rules, a, Number { is_negative: !b.is_negative, ..b })
}

/// The product, good for rounding to fewer than `keep` digits.
#[inline(always)]
fn product<C: Coefficient>(a: &Number<C>, b: &Number<C>, keep: i64) -> Outcome<C> {
    let (coefficient, dropped) = a.coefficient.times(&b.coefficient, keep)?;
    Ok(Number { coefficient, exponent: a.exponent + b.exponent + dropped, is_negative: a.is_negative != b.is_negative })
}

pub fn exact_product<C: Coefficient>(a: &Number<C>, b: &Number<C>) -> Outcome<C> {
    product(a, b, i64::MAX)
}

#[inline(always)]
pub fn multiply<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    rules.fit(product(&a, &b, rules.precision + 1)?)
}

pub fn fma<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>, c: Number<C>) -> Outcome<C> {
    add(rules, exact_product(&a, &b)?, c)
}

#[inline(always)]
fn check_divisor<C: Coefficient>(rules: &mut Rules, a: &Number<C>, b: &Number<C>) -> Step<()> {
    if !b.is_zero() {
        Ok(())
    } else if a.is_zero() {
        Err(Halt::Invalid(DIVISION_UNDEFINED))
    } else {
        rules.signals |= DIVISION_BY_ZERO;
        Err(Halt::Infinite(a.is_negative != b.is_negative))
    }
}

#[inline(always)]
pub fn divide<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    check_divisor(rules, &a, &b)?;
    let (ideal_exponent, is_negative) = (a.exponent - b.exponent, a.is_negative != b.is_negative);
    if a.is_zero() {
        return rules.fit(Number { exponent: ideal_exponent, is_negative, ..a });
    }
    let needed = (rules.precision + 1 + b.coefficient.digits() - a.coefficient.digits()).max(0);
    // A quotient that ends does so within as many places as the divisor has bits, however large the precision is.
    let mut zeros = needed.min(b.coefficient.digits() * 10 / 3);
    loop {
        let (coefficient, is_exact) = a.coefficient.scaled_over(zeros, &b.coefficient)?;
        if is_exact || zeros == needed {
            let quotient =
                Number { coefficient: coefficient.marked(is_exact)?, exponent: ideal_exponent - zeros, is_negative };
            return rules.fit(if is_exact { quotient.stripped(ideal_exponent)? } else { quotient });
        }
        zeros = needed;
    }
}

/// The truncated quotient and the remainder, for a divisor that is not zero.
#[inline(always)]
fn div_rem<C: Coefficient>(rules: &Rules, a: Number<C>, b: Number<C>) -> Step<(Number<C>, Number<C>)> {
    let (exponent, is_negative) = (a.exponent.min(b.exponent), a.is_negative);
    let (excess, differ_in_sign) = (a.adjusted() - b.adjusted(), a.is_negative != b.is_negative);
    let (quotient, remainder) = if a.is_zero() || excess < 0 {
        (C::of(0), a.coefficient.scaled(a.exponent - exponent)?)
    } else if excess > rules.precision {
        return Err(Halt::Invalid(DIVISION_IMPOSSIBLE));
    } else {
        aligned(a, b).and_then(|(a, b)| a.div_rem(&b))?
    };
    if quotient.digits() > rules.precision {
        return Err(Halt::Invalid(DIVISION_IMPOSSIBLE));
    }
    Ok((Number::whole(quotient, differ_in_sign), Number { coefficient: remainder, exponent, is_negative }))
}

#[inline(always)]
pub fn divide_int<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    check_divisor(rules, &a, &b)?;
    rules.fit(div_rem(rules, a, b)?.0)
}

#[inline(always)]
pub fn remainder<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    if b.is_zero() {
        return Err(Halt::Invalid(if a.is_zero() { DIVISION_UNDEFINED } else { INVALID }));
    }
    rules.fit(div_rem(rules, a, b)?.1)
}

#[inline(always)]
pub fn quantize_at<C: Coefficient>(rules: &mut Rules, a: Number<C>, exponent: i64) -> Outcome<C> {
    let is_allowed = (rules.tiny_exponent()..=rules.max_exponent).contains(&exponent);
    if !is_allowed || a.adjusted() - exponent >= rules.precision && !a.is_zero() {
        return Err(Halt::Invalid(INVALID));
    }
    let (result, lost) = a.rescaled(exponent, rules.rounding)?;
    if result.coefficient.digits() > rules.precision || result.adjusted() > rules.max_exponent {
        return Err(Halt::Invalid(INVALID));
    }
    rules.signals |= lost;
    rules.fit(result)
}

#[inline(always)]
pub fn quantize<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    quantize_at(rules, a, b.exponent)
}

pub fn to_integral_exact<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    let exponent = a.exponent.max(0);
    a.rescaled(exponent, rules.rounding).map(|rounded| rules.note(rounded))
}

pub fn to_integral_value<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    to_integral_exact(&mut rules.clone(), a)
}

#[inline(always)]
pub fn normalize<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    let a = rules.fit(a)?;
    if a.is_zero() { Ok(Number { exponent: 0, ..a }) } else { a.stripped(rules.last_exponent()) }
}

pub fn scaleb<C: Coefficient>(rules: &mut Rules, a: Number<C>, b: Number<C>) -> Outcome<C> {
    let limit = 2 * (rules.max_exponent + rules.precision) as u128;
    let places = b.coefficient.to_small().filter(|&places| b.exponent == 0 && places <= limit);
    let places = places.ok_or(Halt::Invalid(INVALID))? as i64;
    rules.fit(Number { exponent: a.exponent + if b.is_negative { -places } else { places }, ..a })
}

pub fn sqrt<C: Coefficient>(rules: &mut Rules, a: Number<C>) -> Outcome<C> {
    if a.is_negative && !a.is_zero() {
        return Err(Halt::Invalid(INVALID));
    }
    let square = a.coefficient.scaled(a.exponent & 1)?;
    let (mut root, is_exact) = square.root()?;
    let more_digits = if is_exact { 0 } else { (rules.precision + 1 - root.digits()).max(0) };
    if more_digits > 0 {
        root = square.scaled(2 * more_digits)?.root()?.0;
    }
    rules.rounding = Rounding::HalfEven;
    rules.fit(Number { coefficient: root.marked(is_exact)?, exponent: (a.exponent >> 1) - more_digits, ..a })
}

/// A whole power, by squaring. It keeps as many spare digits as CPython does, so that the last digit agrees.
pub fn power<C: Coefficient>(rules: &mut Rules, mut base: Number<C>, count: Number<C>) -> Outcome<C> {
    let (is_inverse, spare_digits) = (count.is_negative, count.adjusted() + 3 + i64::from(count.is_negative));
    if count.adjusted() >= 18 {
        return Err(Halt::Rare);
    }
    let (whole, lost) = count.rescaled(0, Rounding::Down)?;
    let count = whole.coefficient.to_small().filter(|_| lost & INEXACT == 0).ok_or(Halt::Rare)?;
    let reach = count * (base.exponent.unsigned_abs() + base.coefficient.digits() as u64) as u128;
    if base.is_zero() && (is_inverse || count == 0) || reach >= MAX_EXPONENT as u128 {
        return Err(Halt::Rare);
    } else if base.is_zero() || count == 0 {
        return Ok(Number::whole(C::of((count == 0).into()), base.is_negative && count & 1 == 1));
    }
    let mut roomy = Rules {
        precision: rules.precision + spare_digits,
        min_exponent: -MAX_EXPONENT,
        max_exponent: MAX_EXPONENT,
        rounding: Rounding::HalfEven,
        clamps: false,
        signals: 0,
    };
    if is_inverse {
        base = divide(&mut roomy, Number::whole(C::of(1), false), base)?;
    }
    let mut result = base.clone();
    for bit in (0..count.ilog2()).rev() {
        result = multiply(&mut roomy, result.clone(), result)?;
        if count >> bit & 1 == 1 {
            result = multiply(&mut roomy, result, base.clone())?;
        }
    }
    let result = rules.fit(result);
    let is_inexactly_small = rules.signals & SUBNORMAL != 0 && roomy.signals & INEXACT != 0;
    rules.signals |= roomy.signals | if is_inexactly_small { UNDERFLOW } else { 0 };
    result
}
