//! The operators of `int`. What `ops::int_binary` declines is done on copies of the operands, as `IBig`s.

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use super::{Cost, bit_length, is_negative, limb_count, magnitude, order, to_big, with_limbs};
use crate::builtins::float;
use crate::builtins::numeric::division_by_zero;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

/// `None` unless both operands are ints.
pub fn binary(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    if !lhs.is_int() || !rhs.is_int() {
        return Ok(None);
    } else if let Some(int) = ops::int_binary(t, operator, lhs, rhs) {
        return Ok(Some(int));
    }
    let (left, right) = (limb_count(lhs), limb_count(rhs));
    let apply = |cost: Cost, operation: fn(IBig, IBig) -> IBig| {
        let (lhs, rhs) = (to_big(lhs), to_big(rhs));
        cost.spend(t, || operation(lhs, rhs))?.into_value(t)
    };
    let linear = Cost::linear(left.max(right));
    let result = match operator {
        BinaryOp::Add => apply(linear, |lhs, rhs| lhs + rhs),
        BinaryOp::Subtract => apply(linear, |lhs, rhs| lhs - rhs),
        BinaryOp::And => apply(linear, |lhs, rhs| lhs & rhs),
        BinaryOp::Or => apply(linear, |lhs, rhs| lhs | rhs),
        BinaryOp::Xor => apply(linear, |lhs, rhs| lhs ^ rhs),
        BinaryOp::Multiply => apply(Cost::product(left, right), |lhs, rhs| lhs * rhs),
        BinaryOp::FloorDivide => divide(t, lhs, rhs).map(|(quotient, _)| quotient),
        BinaryOp::Remainder => divide(t, lhs, rhs).map(|(_, remainder)| remainder),
        BinaryOp::Divide => true_divide(t, lhs, rhs).map(Value::float),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if is_negative(rhs) => raise!(ValueError, "negative shift count"),
        BinaryOp::ShiftLeft => shift_left(t, lhs, rhs),
        BinaryOp::ShiftRight => (to_big(lhs) >> (ops::to_clamped(t, rhs)? as usize).min(left * 64)).into_value(t),
        BinaryOp::Power => power(t, lhs, rhs),
        BinaryOp::MatrixMultiply => return Ok(None),
    };
    result.map(Some)
}

/// The floored quotient of two ints, and the remainder.
pub fn divide(t: &Thread, lhs: Value, rhs: Value) -> Result<(Value, Value)> {
    if rhs.as_i64() == Some(0) {
        return Err(division_by_zero());
    } else if let Some(both) = ops::int_divide(t, lhs, rhs) {
        return Ok(both);
    }
    let cost = Cost::quotient(limb_count(lhs), limb_count(rhs));
    let (lhs, rhs) = (to_big(lhs), to_big(rhs));
    let (mut quotient, mut remainder) = cost.spend(t, || lhs.div_rem(&rhs))?;
    if !remainder.is_zero() && remainder.sign() != rhs.sign() {
        quotient -= IBig::ONE;
        remainder += rhs;
    }
    Ok((Value::from_big(t, &quotient), Value::from_big(t, &remainder)))
}

/// The float nearest to the exact quotient: a quotient with two or more spare bits, rounded once.
fn true_divide(t: &Thread, lhs: Value, rhs: Value) -> Result<f64> {
    const PRECISION: i64 = f64::MANTISSA_DIGITS as i64;
    const MIN_EXPONENT: i64 = f64::MIN_EXP as i64;
    let overflow = || error!(OverflowError, "integer division result too large for a float");
    let sign = if is_negative(lhs) == is_negative(rhs) { 1.0 } else { -1.0 };
    let exponent = bit_length(lhs) as i64 - bit_length(rhs) as i64;
    if rhs.as_i64() == Some(0) {
        return Err(division_by_zero());
    } else if bit_length(lhs).max(bit_length(rhs)) as i64 <= PRECISION {
        return Ok(ops::int_to_f64(lhs)? / ops::int_to_f64(rhs)?);
    } else if exponent > f64::MAX_EXP.into() {
        return Err(overflow());
    } else if exponent < MIN_EXPONENT - PRECISION - 1 || lhs.as_i64() == Some(0) {
        return Ok(sign * 0.0);
    }
    let scale = exponent.max(MIN_EXPONENT) - PRECISION - 2;
    let (up, down) = ((-scale).max(0) as usize, scale.max(0) as usize);
    let (quotient, is_inexact) = if let (Some(lhs), Some(rhs)) = (lhs.as_i64(), rhs.as_i64()) {
        let (lhs, rhs) = (u128::from(lhs.unsigned_abs()) << up, u128::from(rhs.unsigned_abs()) << down);
        ((lhs / rhs) as u64, lhs % rhs != 0)
    } else {
        let scaled = |int, bits| ops::binary(t, BinaryOp::ShiftLeft, magnitude(t, int), Value::small(bits as i64));
        let (quotient, remainder) = divide(t, scaled(lhs, up)?, scaled(rhs, down)?)?;
        (with_limbs(quotient, |limbs| limbs[0]), remainder != Value::small(0))
    };
    let spare_bits = (quotient.bit_len() as i64).max(MIN_EXPONENT - scale) - PRECISION;
    let (half, sticky) = (1 << (spare_bits - 1), quotient | u64::from(is_inexact));
    let rounded = (sticky + half - 1 + (sticky >> spare_bits & 1)) >> spare_bits;
    let result = libm::ldexp(rounded as f64, (scale + spare_bits) as i32);
    if result.is_finite() { Ok(sign * result) } else { Err(overflow()) }
}

fn shift_left(t: &Thread, int: Value, count: Value) -> Result<Value> {
    if int.as_i64() == Some(0) {
        return Ok(Value::small(0));
    }
    let count = count.as_i64().ok_or_else(|| error!(OverflowError, "too many digits in integer"))? as usize;
    let (cost, int) = (Cost::linear(limb_count(int) + count / 64), to_big(int));
    cost.spend(t, || int << count)?.into_value(t)
}

fn power(t: &Thread, base: Value, exponent: Value) -> Result<Value> {
    if is_negative(exponent) {
        return float::power(t, ops::int_to_f64(base)?, ops::int_to_f64(exponent)?);
    }
    let count = ops::to_clamped(t, exponent)? as usize;
    match base.as_i128() {
        Some(-1) => return Ok(Value::small(if to_big(exponent).bit(0) { -1 } else { 1 })),
        Some(base @ (0 | 1)) if count > 0 => return Ok(Value::small(base as i64)),
        _ => {}
    }
    let (cost, base) = (Cost::growing_to(bit_length(base).saturating_mul(count)), to_big(base));
    cost.spend(t, || base.pow(count))?.into_value(t)
}

/// `pow(base, exponent, modulus)`, or `None` unless all are ints. The modulus may be Python's `None`.
pub fn modular_power(t: &Thread, base: Value, exponent: Value, modulus: Value) -> Result<Option<Value>> {
    if modulus.is_none() {
        return binary(t, BinaryOp::Power, base, exponent);
    } else if ![base, exponent, modulus].into_iter().all(Value::is_int) {
        return Ok(None);
    }
    match (base.as_i64(), exponent.as_i64(), modulus.as_i64()) {
        (_, _, Some(0)) => raise!(ValueError, "pow() 3rd argument cannot be 0"),
        (_, _, Some(1 | -1)) => Ok(Some(Value::small(0))),
        (Some(base), Some(exponent @ 0..), Some(modulus @ 1..)) => {
            let power = word_modular_power(base.rem_euclid(modulus) as u64, exponent as u64, modulus as u64);
            Ok(Some(Value::int(t, power as i64)))
        }
        _ => {
            let limbs = limb_count(modulus);
            let cost = Cost::product(limbs, limbs).times(3).times(bit_length(exponent) + limb_count(base));
            let [base, exponent, modulus] = [base, exponent, modulus].map(to_big);
            match cost.spend(t, || big_modular_power(base, exponent, modulus))? {
                Some(power) => Ok(Some(Value::from_big(t, &power))),
                None => raise!(ValueError, "base is not invertible for the given modulus"),
            }
        }
    }
}

fn word_modular_power(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let multiply = |lhs: u64, rhs: u64| (u128::from(lhs) * u128::from(rhs) % u128::from(modulus)) as u64;
    let mut power = 1;
    while exponent != 0 {
        if exponent & 1 != 0 {
            power = multiply(power, base);
        }
        (base, exponent) = (multiply(base, base), exponent >> 1);
    }
    power
}

fn big_modular_power(base: IBig, exponent: IBig, modulus: IBig) -> Option<IBig> {
    let ring = ConstDivisor::new((&modulus).unsigned_abs());
    let (sign, count): (Sign, UBig) = exponent.into_parts();
    let base = if sign == Sign::Negative { ring.reduce(base).inv()? } else { ring.reduce(base) };
    let power = IBig::from(base.pow(&count).residue());
    Some(if modulus.sign() == Sign::Negative && !power.is_zero() { power + modulus } else { power })
}

/// `round(int, -zeros)`
pub fn round_to_tens(t: &Thread, int: Value, zeros: u64) -> Result<Value> {
    if zeros > bit_length(int) as u64 {
        return Ok(Value::small(0));
    }
    let unit = power(t, Value::small(10), Value::small(zeros as i64))?;
    let (quotient, remainder) = divide(t, int, unit)?;
    let is_odd = ops::binary(t, BinaryOp::And, quotient, Value::small(1))? == Value::small(1);
    let from_half = order(ops::binary(t, BinaryOp::Add, remainder, remainder)?, unit);
    let carry = Value::small(i64::from(from_half.is_gt() || from_half.is_eq() && is_odd));
    ops::binary(t, BinaryOp::Multiply, ops::binary(t, BinaryOp::Add, quotient, carry)?, unit)
}
