//! Schoolbook arithmetic on magnitudes: slices of limbs, least significant first. An operand has no leading zero, and
//! `out` starts as zeros.

use std::cmp::Ordering;

/// The most limbs that `divide` takes, so that its copies fit on the stack.
pub const MAX_DIVIDEND: usize = 24;

#[inline]
pub fn order(lhs: &[u64], rhs: &[u64]) -> Ordering {
    lhs.len().cmp(&rhs.len()).then_with(|| lhs.iter().rev().cmp(rhs.iter().rev()))
}

/// Runs `step` along both operands with a carry, which it returns.
#[inline(always)]
fn ripple(out: &mut [u64], long: &[u64], short: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let mut carry = false;
    for ((out, &left), &right) in out.iter_mut().zip(long).zip(short) {
        (*out, carry) = step(left, right, carry);
    }
    for (out, &left) in out.iter_mut().zip(long).skip(short.len()) {
        (*out, carry) = step(left, 0, carry);
    }
    carry
}

/// `out` has one limb more than `long`.
#[inline]
pub fn add(out: &mut [u64], long: &[u64], short: &[u64]) {
    out[long.len()] = ripple(out, long, short, u64::carrying_add).into();
}

#[inline]
pub fn subtract(out: &mut [u64], larger: &[u64], smaller: &[u64]) {
    ripple(out, larger, smaller, u64::borrowing_sub);
}

#[inline(always)]
pub fn bitwise(out: &mut [u64], long: &[u64], short: &[u64], combine: impl Fn(u64, u64) -> u64) {
    ripple(out, long, short, |left, right, _| (combine(left, right), false));
}

/// `out` has as many limbs as both operands.
#[inline]
pub fn multiply(out: &mut [u64], long: &[u64], short: &[u64]) {
    for (at, &factor) in short.iter().enumerate() {
        let mut carry = 0;
        for (out, &limb) in out[at..].iter_mut().zip(long) {
            (*out, carry) = limb.carrying_mul_add(factor, carry, *out);
        }
        out[at + long.len()] = carry;
    }
}

#[inline(always)]
fn joined(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `out` has at least one limb more than `int`, and `bits` is below 64.
#[inline]
pub fn shift_left(out: &mut [u64], int: &[u64], bits: u32) {
    let mut below = 0;
    for (out, &limb) in out.iter_mut().zip(int) {
        *out = (joined(limb, std::mem::replace(&mut below, limb)) << (bits % 64) >> 64) as u64;
    }
    out[int.len()] = (joined(0, below) << (bits % 64) >> 64) as u64;
}

/// `out` is as long as `int`, and `bits` is below 64.
#[inline]
pub fn shift_right(out: &mut [u64], int: &[u64], bits: u32) {
    let mut above = 0;
    for (out, &limb) in out.iter_mut().zip(int).rev() {
        *out = (joined(std::mem::replace(&mut above, limb), limb) >> (bits % 64)) as u64;
    }
}

/// Replaces `int` by the quotient, and returns the remainder.
#[inline]
pub fn divide_by_limb(int: &mut [u64], divisor: u64) -> u64 {
    int.iter_mut().rev().fold(0, |rest, limb| {
        let low = *limb;
        *limb = (joined(rest, low) / u128::from(divisor)) as u64;
        low.wrapping_sub(limb.wrapping_mul(divisor))
    })
}

/// Knuth's algorithm D. The divisor has from two limbs to as many as the dividend, and so has `remainder`. `quotient` has
/// one more than their difference.
pub fn divide(quotient: &mut [u64], remainder: &mut [u64], dividend: &[u64], divisor: &[u64]) {
    let (len, bits) = (divisor.len(), divisor[divisor.len() - 1].leading_zeros());
    let [mut rest, mut scaled] = [[0; MAX_DIVIDEND + 1]; 2];
    shift_left(&mut rest, dividend, bits);
    shift_left(&mut scaled, divisor, bits);
    for (at, digit) in quotient.iter_mut().enumerate().rev() {
        let window = &mut rest[at..=at + len];
        // The guess is never too small, and at most two too large.
        *digit = (joined(window[len], window[len - 1]) / u128::from(scaled[len - 1])).try_into().unwrap_or(u64::MAX);
        let (mut carry, mut is_negative) = (0, false);
        for (limb, &factor) in window.iter_mut().zip(&scaled) {
            let product;
            (product, carry) = factor.carrying_mul(*digit, carry);
            (*limb, is_negative) = limb.borrowing_sub(product, is_negative);
        }
        while is_negative {
            *digit -= 1;
            let mut carry = false;
            window.iter_mut().zip(&scaled).for_each(|(limb, &term)| (*limb, carry) = limb.carrying_add(term, carry));
            is_negative = !carry;
        }
    }
    shift_right(remainder, &rest[..len], bits);
}
