//! Hashing. Equal numbers hash alike, by the rule that `sys.hash_info` documents: their value modulo 2^61 - 1.

use super::call_bound;
use crate::object::*;

pub const HASH_MODULUS: u64 = (1 << 61) - 1;
pub const HASH_INFINITY: i64 = 314_159;

/// `hash(value)`
#[inline]
pub fn hash(t: &Thread, value: Value) -> Result<i64> {
    if let Some(string) = value.exact::<Str>() {
        Ok(string.hash())
    } else if let Some(int) = value.as_small() {
        Ok(never_minus_one(int))
    } else {
        hash_other(t, value)
    }
}

fn hash_other(t: &Thread, value: Value) -> Result<i64> {
    if let Some(tuple) = value.exact::<Tuple>() {
        return hash_tuple(t, tuple);
    }
    match value.exact_kind() {
        Kind::Int | Kind::Bool | Kind::Float => return Ok(hash_real(value)),
        Kind::None | Kind::Type | Kind::Function => return Ok(hash_identity(value)),
        _ if value.class(t).is(t, Trait::HashByIdentity) => return Ok(hash_identity(value)),
        _ => {}
    }
    let Some(method) = value.class(t).lookup(t, name!(t, "__hash__")).and_then(Value::not_none) else {
        raise!(TypeError, "unhashable type: '{}'", value.type_name());
    };
    let result = call_bound(t, method, value, Arguments::default())?;
    match result.as_i64() {
        Some(hash) => Ok(never_minus_one(hash)),
        None if result.is_int() => Ok(hash_real(result)),
        None => raise!(TypeError, "__hash__ method should return an integer"),
    }
}

#[inline(always)]
pub fn never_minus_one(hash: i64) -> i64 {
    if hash == -1 { -2 } else { hash }
}

/// `object.__hash__`
#[inline]
pub fn hash_identity(value: Value) -> i64 {
    (value.bits() >> 3) as i64
}

/// The hash of an instance of `int` or `float`.
pub fn hash_real(number: Value) -> i64 {
    if let Some(int) = number.cast::<Int>() {
        let fold = |high: u128, &limb: &u64| (high << 64 | u128::from(limb)) % u128::from(HASH_MODULUS);
        return signed(int.limbs().iter().rev().fold(0, fold) as u64, int.is_negative());
    }
    match number.as_float() {
        Some(float) => hash_f64(float).unwrap_or_else(|| hash_identity(number)),
        None => never_minus_one(number.as_i64().unwrap_or_default()),
    }
}

/// `None` for a NaN, which hashes by identity.
pub fn hash_f64(float: f64) -> Option<i64> {
    if !float.is_finite() {
        return (!float.is_nan()).then_some(if float < 0.0 { -HASH_INFINITY } else { HASH_INFINITY });
    }
    let (fraction, exponent) = libm::frexp(float.abs());
    let mantissa = (fraction * (1u64 << 53) as f64) as u64;
    // Modulo 2^61 - 1, a power of two is a rotation of 61 bits.
    let turn = (exponent - 53).rem_euclid(61);
    Some(signed((mantissa << turn) & HASH_MODULUS | mantissa >> (61 - turn), float < 0.0))
}

fn signed(magnitude: u64, is_negative: bool) -> i64 {
    never_minus_one(if is_negative { -(magnitude as i64) } else { magnitude as i64 })
}

/// A tuple keeps its hash unless it is just a few numbers and strings, which hash faster than the result could be
/// stored.
#[inline]
pub fn hash_tuple(t: &Thread, tuple: Gc<Tuple>) -> Result<i64> {
    let is_scalar = |item: Value| item.as_raw().is_none() || item.exact::<Str>().is_some();
    let Some(kept) = tuple.kept_hash().filter(|_| tuple.len() > 8 || !tuple.iter().all(is_scalar)) else {
        return hash_items(t, tuple.items());
    };
    match kept.get().and_then(Value::as_i64) {
        Some(hash) => Ok(hash),
        None => hash_items(t, tuple.items()).inspect(|&hash| kept.set(Some(Value::int(t, hash)))),
    }
}

/// The hash of a tuple: rounds of xxHash, which gives sets of tuples the order that they have in CPython.
pub fn hash_items(t: &Thread, items: &[Value]) -> Result<i64> {
    const PRIME_1: u64 = 11_400_714_785_074_694_791;
    const PRIME_2: u64 = 14_029_467_366_897_019_727;
    const PRIME_5: u64 = 2_870_177_450_012_600_261;
    t.check_stack(" while hashing")?;
    let mut state = PRIME_5;
    for &item in items {
        state = state.wrapping_add((hash(t, item)? as u64).wrapping_mul(PRIME_2)).rotate_left(31).wrapping_mul(PRIME_1);
    }
    Ok(never_minus_one(state.wrapping_add(items.len() as u64 ^ PRIME_5 ^ 3_527_539) as i64))
}
