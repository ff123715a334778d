//! Functions of integers.

use dashu_int::UBig;
use dashu_int::ops::{Gcd, SquareRoot, UnsignedAbs};

use crate::builtins::int::{self, Cost};
use crate::builtins::numeric;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

fn magnitude(int: Value) -> UBig {
    int::to_big(int).unsigned_abs()
}

fn natural(t: &Thread, int: UBig) -> Value {
    Value::from_big(t, int.as_ibig())
}

/// Stein's algorithm.
fn word_gcd(mut lhs: u64, mut rhs: u64) -> u64 {
    if lhs == 0 || rhs == 0 {
        return lhs | rhs;
    }
    let twos = (lhs | rhs).trailing_zeros();
    lhs >>= lhs.trailing_zeros();
    while rhs != 0 {
        rhs >>= rhs.trailing_zeros();
        (lhs, rhs) = (lhs.min(rhs), lhs.abs_diff(rhs));
    }
    lhs << twos
}

fn gcd(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    if let (Some(lhs), Some(rhs)) = (lhs.as_i64(), rhs.as_i64()) {
        return word_gcd(lhs.unsigned_abs(), rhs.unsigned_abs()).into_value(t);
    }
    let cost = Cost::linear(int::limb_count(lhs)).times(int::limb_count(rhs) * 4);
    let (lhs, rhs) = (magnitude(lhs), magnitude(rhs));
    Ok(natural(t, cost.spend(t, || lhs.gcd(rhs))?))
}

fn lcm(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    if lhs == Value::small(0) {
        return Ok(lhs);
    }
    let cofactor = ops::binary(t, BinaryOp::FloorDivide, lhs, gcd(t, lhs, rhs)?)?;
    numeric::absolute(t, ops::binary(t, BinaryOp::Multiply, cofactor, rhs)?)
}

fn square_root(t: &Thread, int: Value) -> Result<Value> {
    if int::is_negative(int) {
        raise!(ValueError, "isqrt() argument must be nonnegative");
    } else if let Some(word) = int.as_i64() {
        return Ok(Value::small(word.isqrt()));
    }
    let (cost, int) = (Cost::growing_to(int::bit_length(int)), magnitude(int));
    Ok(natural(t, cost.spend(t, || int.sqrt())?))
}

/// The product of `count` integers, from `top` downwards. Halving keeps the factors of each product alike in size.
fn falling_product(top: &UBig, count: u64) -> UBig {
    match u64::try_from(top).ok().and_then(|top| word_falling_product(top, count)) {
        Some(product) => product.into(),
        None if count <= 1 => top.pow(count as usize),
        None => falling_product(top, count / 2) * falling_product(&(top - count / 2), count - count / 2),
    }
}

fn word_falling_product(top: u64, count: u64) -> Option<u128> {
    (0..count).try_fold(1u128, |product, below| product.checked_mul((top - below).into()))
}

fn product_cost(top: Value, count: u64) -> Cost {
    Cost::growing_to(int::bit_length(top).saturating_mul(count as usize)).times(count.max(2).ilog2() as usize)
}

/// `count` is at most `total`.
fn permutations(t: &Thread, total: Value, count: u64) -> Result<Value> {
    let product = total.as_i64().and_then(|total| word_falling_product(total as u64, count));
    if let Some(product) = product.and_then(|product| product.try_into().ok()) {
        return Ok(Value::from_i128(t, product));
    }
    let top = magnitude(total);
    Ok(natural(t, product_cost(total, count).spend(t, || falling_product(&top, count))?))
}

/// Divides once for as many factors as fit in a word.
fn word_combinations(total: u64, count: u64) -> Option<u64> {
    let (mut ways, mut taken) = (1u64, 0);
    while taken < count {
        let (mut above, mut below) = (1u64, 1u64);
        while taken < count
            && let Some(product) = above.checked_mul(total - taken)
        {
            taken += 1;
            (above, below) = (product, below * taken);
        }
        ways = (u128::from(ways) * u128::from(above) / u128::from(below)).try_into().ok()?;
    }
    Some(ways)
}

/// `count` is at most half of `total`.
fn combinations(t: &Thread, total: Value, count: u64) -> Result<Value> {
    if let Some(ways) = total.as_i64().and_then(|total| word_combinations(total as u64, count)) {
        return ways.into_value(t);
    }
    let (cost, top) = (product_cost(total, count).times(3), magnitude(total));
    Ok(natural(t, cost.spend(t, || falling_product(&top, count) / falling_product(&count.into(), count))?))
}

fn to_count(int: Value, name: &str) -> Result<u64> {
    int.as_i64().map(|count| count as u64).ok_or_else(|| error!(OverflowError, "{name} not exceed {}", i64::MAX))
}

fn factorial(t: &Thread, number: Value) -> Result<Value> {
    let number = ops::index(t, number)?;
    if int::is_negative(number) {
        raise!(ValueError, "factorial() not defined for negative values");
    }
    const IN_A_WORD: [i64; 21] = {
        let (mut table, mut at) = ([1; 21], 1);
        while at < table.len() {
            (table[at], at) = (table[at - 1] * at as i64, at + 1);
        }
        table
    };
    if let Some(&product) = number.as_small().and_then(|number| IN_A_WORD.get(number as usize)) {
        return Ok(Value::int(t, product));
    }
    permutations(t, number, to_count(number, "factorial() argument should")?)
}

/// The arguments of `perm` or `comb`, or `None` if there are too few items to choose from.
fn choice(t: &Thread, total: Value, count: Value) -> Result<Option<(Value, Value)>> {
    let (total, count) = (int::exact_index(t, total)?, int::exact_index(t, count)?);
    if int::is_negative(total) || int::is_negative(count) {
        raise!(ValueError, "{} must be a non-negative integer", if int::is_negative(total) { 'n' } else { 'k' });
    }
    Ok(int::order(count, total).is_le().then_some((total, count)))
}

functions! { pub FUNCTIONS:
    /// The greatest common divisor.
    fn gcd(t, *integers) -> Result<Value> {
        integers.iter().try_fold(Value::small(0), |divisor, &next| gcd(t, divisor, ops::index(t, next)?))
    }

    /// The least common multiple.
    fn lcm(t, *integers) -> Result<Value> {
        integers.iter().try_fold(Value::small(1), |multiple, &next| lcm(t, multiple, int::exact_index(t, next)?))
    }

    /// The whole part of the square root.
    fn isqrt(t, n: Value, /) -> Result<Value> { square_root(t, ops::index(t, n)?) }

    /// The product of the integers from 1 to n.
    fn factorial(t, n: Value, /) -> Result<Value> { factorial(t, n) }

    /// In how many ways k of n items can be put in order; all n by default.
    fn perm(t, n: Value, k: Value = Value::NONE, /) -> Result<Value> {
        if k.is_none() {
            return factorial(t, n);
        }
        let Some((n, k)) = choice(t, n, k)? else { return Ok(Value::small(0)) };
        permutations(t, n, to_count(k, "k must")?)
    }

    /// In how many ways k of n items can be chosen, whatever their order.
    fn comb(t, n: Value, k: Value, /) -> Result<Value> {
        let Some((n, k)) = choice(t, n, k)? else { return Ok(Value::small(0)) };
        let fewer = std::cmp::min_by(k, ops::binary(t, BinaryOp::Subtract, n, k)?, |&a, &b| int::order(a, b));
        combinations(t, n, to_count(fewer, "min(n - k, k) must")?)
    }
}
