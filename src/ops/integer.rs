//! The arithmetic on ints that is brief and cannot fail. It works in machine words, or on the limbs where they lie. What it
//! declines goes to the methods of `int`.

use std::cmp::Ordering;

use super::limbs;
use crate::bytecode::BinaryOp;
use crate::object::*;

/// More steps than this would hold up a collection.
const MAX_STEPS: usize = 1 << 14;
/// Longer factors are worth splitting.
const MAX_SHORT_FACTOR: usize = 24;

/// Whether it is an `int` or a `bool` that no subclass has given other operators.
#[inline(always)]
pub fn is_builtin_int(value: Value) -> bool {
    matches!(value.exact_kind(), Kind::Int | Kind::Bool)
}

/// An int as a sign and a magnitude.
#[derive(Clone, Copy)]
struct Signed<'a> {
    is_negative: bool,
    limbs: &'a [u64],
}

impl<'a> Signed<'a> {
    /// `room` holds the limb of an unboxed int.
    #[inline(always)]
    fn of(int: Value, room: &'a mut u64) -> Signed<'a> {
        if let Some(boxed) = int.cast::<Int>() {
            return Signed { is_negative: boxed.is_negative(), limbs: boxed.limbs() };
        }
        let int = int.as_small().unwrap_or((int == Value::TRUE).into());
        *room = int.unsigned_abs();
        Signed { is_negative: int < 0, limbs: &std::slice::from_ref(room)[..usize::from(int != 0)] }
    }
}

/// The order of two instances of `int`.
pub fn int_order(lhs: Value, rhs: Value) -> Ordering {
    let [left, right] = &mut [0; 2];
    match (Signed::of(lhs, left), Signed::of(rhs, right)) {
        (lhs, rhs) if lhs.is_negative != rhs.is_negative => rhs.is_negative.cmp(&lhs.is_negative),
        (lhs, rhs) if lhs.is_negative => limbs::order(rhs.limbs, lhs.limbs),
        (lhs, rhs) => limbs::order(lhs.limbs, rhs.limbs),
    }
}

/// An operator on two instances of `int`.
#[inline(always)]
pub fn int_binary(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
    match lhs.as_i128().and_then(|lhs| in_words(operator, lhs, rhs.as_i128()?)) {
        Some(int) => Some(int.try_into().ok().and_then(Value::try_small).unwrap_or_else(|| Value::from_i128(t, int))),
        None => in_limbs(t, operator, lhs, rhs),
    }
}

/// For ints a little past the unboxed range, such as hashes and the state of generators.
#[inline(always)]
fn in_words(operator: BinaryOp, lhs: i128, rhs: i128) -> Option<i128> {
    match operator {
        BinaryOp::Add => lhs.checked_add(rhs),
        BinaryOp::Subtract => lhs.checked_sub(rhs),
        BinaryOp::Multiply => lhs.checked_mul(rhs),
        BinaryOp::And => Some(lhs & rhs),
        BinaryOp::Or => Some(lhs | rhs),
        BinaryOp::Xor => Some(lhs ^ rhs),
        BinaryOp::FloorDivide => Some(divide_words(lhs, rhs)?.0),
        BinaryOp::Remainder => Some(divide_words(lhs, rhs)?.1),
        BinaryOp::ShiftRight if rhs >= 0 => Some(lhs >> rhs.min(127)),
        BinaryOp::ShiftLeft if (0..127).contains(&rhs) => Some(lhs << rhs).filter(|shifted| shifted >> rhs == lhs),
        BinaryOp::Power => {
            let (base, exponent) = (i64::try_from(lhs).ok()?, rhs.try_into().ok()?);
            base.checked_pow(exponent).map(i128::from).or_else(|| lhs.checked_pow(exponent))
        }
        _ => None,
    }
}

#[inline(always)]
fn divide_words(lhs: i128, rhs: i128) -> Option<(i128, i128)> {
    let magnitude = match (u64::try_from(lhs.unsigned_abs()), u64::try_from(rhs.unsigned_abs())) {
        (Ok(lhs), Ok(rhs)) => lhs.checked_div(rhs)?.into(),
        _ => lhs.unsigned_abs().checked_div(rhs.unsigned_abs())? as i128,
    };
    let quotient = if (lhs < 0) == (rhs < 0) { magnitude } else { -magnitude };
    let remainder = lhs - quotient * rhs;
    Some(if remainder != 0 && (lhs < 0) != (rhs < 0) { (quotient - 1, remainder + rhs) } else { (quotient, remainder) })
}

#[inline(always)]
fn make(t: &Thread, is_negative: bool, room: usize, fill: impl FnOnce(&mut [u64])) -> Option<Value> {
    (room <= MAX_STEPS).then(|| Int::filled(t, is_negative, room as u32, fill))
}

#[inline(never)]
fn in_limbs(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
    let [left, right] = &mut [0; 2];
    let (left, right) = (Signed::of(lhs, left), Signed::of(rhs, right));
    let (long, short) =
        if left.limbs.len() < right.limbs.len() { (right.limbs, left.limbs) } else { (left.limbs, right.limbs) };
    let are_natural = !left.is_negative && !right.is_negative;
    let shift = || usize::try_from(rhs.as_small()?).ok().map(|count| (count / 64, (count % 64) as u32));
    match operator {
        BinaryOp::Add | BinaryOp::Subtract
            if (left.is_negative == right.is_negative) == (operator == BinaryOp::Add) =>
        {
            make(t, left.is_negative, long.len() + 1, |out| limbs::add(out, long, short))
        }
        BinaryOp::Add | BinaryOp::Subtract => {
            let flips = limbs::order(left.limbs, right.limbs).is_lt();
            let (larger, smaller) = if flips { (right.limbs, left.limbs) } else { (left.limbs, right.limbs) };
            make(t, left.is_negative != flips, larger.len(), |out| limbs::subtract(out, larger, smaller))
        }
        BinaryOp::Multiply if short.len() <= MAX_SHORT_FACTOR && short.len() * long.len() <= MAX_STEPS => {
            let is_negative = left.is_negative != right.is_negative;
            make(t, is_negative, long.len() + short.len(), |out| limbs::multiply(out, long, short))
        }
        BinaryOp::And if are_natural => {
            make(t, false, short.len(), |out| limbs::bitwise(out, long, short, |a, b| a & b))
        }
        BinaryOp::Or if are_natural => make(t, false, long.len(), |out| limbs::bitwise(out, long, short, |a, b| a | b)),
        BinaryOp::Xor if are_natural => {
            make(t, false, long.len(), |out| limbs::bitwise(out, long, short, |a, b| a ^ b))
        }
        BinaryOp::ShiftLeft => {
            let (whole, bits) = shift()?;
            let room = whole + left.limbs.len() + 1;
            make(t, left.is_negative, room, |out| limbs::shift_left(&mut out[whole..], left.limbs, bits))
        }
        BinaryOp::ShiftRight if are_natural => {
            let (whole, bits) = shift()?;
            let kept = left.limbs.get(whole..).unwrap_or_default();
            make(t, false, kept.len(), |out| limbs::shift_right(out, kept, bits))
        }
        BinaryOp::FloorDivide => Some(int_divide(t, lhs, rhs)?.0),
        BinaryOp::Remainder => Some(int_divide(t, lhs, rhs)?.1),
        BinaryOp::Power if rhs == Value::small(2) => in_limbs(t, BinaryOp::Multiply, lhs, lhs),
        _ => None,
    }
}

/// The floored quotient of two instances of `int`, and the remainder.
pub fn int_divide(t: &Thread, lhs: Value, rhs: Value) -> Option<(Value, Value)> {
    if let (Some(lhs), Some(rhs)) = (lhs.as_i128(), rhs.as_i128()) {
        return divide_words(lhs, rhs)
            .map(|(quotient, rest)| (Value::from_i128(t, quotient), Value::from_i128(t, rest)));
    }
    let [left, right] = &mut [0; 2];
    let (left, right) = (Signed::of(lhs, left), Signed::of(rhs, right));
    let (is_negative, dividend, mut remainder) = (left.is_negative != right.is_negative, left.limbs, None);
    let quotient = match *right.limbs {
        [] => return None,
        [divisor] if dividend.len() <= MAX_STEPS / 4 => make(t, is_negative, dividend.len(), |out| {
            out.copy_from_slice(dividend);
            let rest = i128::from(limbs::divide_by_limb(out, divisor));
            remainder = Some(Value::from_i128(t, if left.is_negative { -rest } else { rest }));
        }),
        _ if dividend.len() < right.limbs.len() => {
            remainder = make(t, left.is_negative, dividend.len(), |out| out.copy_from_slice(dividend));
            Some(Value::small(0))
        }
        _ if dividend.len() > limbs::MAX_DIVIDEND => return None,
        ref divisor => make(t, is_negative, dividend.len() - divisor.len() + 1, |out| {
            remainder = make(t, left.is_negative, divisor.len(), |rest| limbs::divide(out, rest, dividend, divisor));
        }),
    };
    match (quotient?, remainder?) {
        (quotient, remainder) if is_negative && remainder != Value::small(0) => int_binary(
            t,
            BinaryOp::Subtract,
            quotient,
            Value::small(1),
        )
        .zip(int_binary(t, BinaryOp::Add, remainder, rhs)),
        exact => Some(exact),
    }
}
