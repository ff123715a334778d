//! Hashing. Equal numbers hash alike, by the rule that `sys.hash_info` documents: their value modulo 2^61 - 1.

use super::{call_bound, is_native_of};
use crate::object::*;
pub use crate::object::{hash_identity, never_minus_one};

pub const HASH_MODULUS: u64 = (1 << 61) - 1;
pub const HASH_INFINITY: i64 = 314_159;

/// `hash(value)`
#[inline(always)]
pub fn hash(t: &Thread, value: Value) -> Result<i64> {
    simple_hash(t, value).map_or_else(|| hash_other(t, value), Ok)
}

/// The hash of a value that needs no Python code for it, nor a walk.
#[inline(always)]
pub fn simple_hash(t: &Thread, value: Value) -> Option<i64> {
    #[inline(never)]
    fn of_other(t: &Thread, value: Value) -> Option<i64> {
        match value.exact_kind() {
            Kind::Tuple => None,
            Kind::Int | Kind::Bool | Kind::Float => Some(hash_real(value)),
            Kind::None | Kind::Type | Kind::Function => Some(hash_identity(value)),
            Kind::Set => value.cast::<Set>()?.hash.get()?.as_i64(),
            Kind::Native if let Some(hasher) = value.class(t).native.and_then(|def| def.hasher) => hasher(value),
            _ => value.class(t).is(t, Trait::HashByIdentity).then(|| hash_identity(value)),
        }
    }
    value.plain_hash().or_else(|| of_other(t, value))
}

fn hash_other(t: &Thread, value: Value) -> Result<i64> {
    if let Some(tuple) = value.exact::<Tuple>() {
        return hash_tuple(t, tuple);
    }
    let Some(method) = value.class(t).lookup(t, name!(t, "__hash__")).and_then(Value::not_none) else {
        raise!(TypeError, "unhashable type: '{}'", value.type_name());
    };
    let is_that_of_tuple =
        |method: Gc<Builtin>| method.member.name == "__hash__" && is_native_of(t, method.into(), Kind::Tuple);
    if let Some(tuple) = value.cast().filter(|_| method.exact().is_some_and(is_that_of_tuple)) {
        return hash_tuple(t, tuple);
    }
    let result = call_bound(t, method, value, Arguments::default())?;
    match result.as_i64() {
        Some(hash) => Ok(never_minus_one(hash)),
        None if result.is_int() => Ok(hash_real(result)),
        None => raise!(TypeError, "__hash__ method should return an integer"),
    }
}

/// The hash of an instance of `int` or `float`.
pub fn hash_real(number: Value) -> i64 {
    if let Some(int) = number.cast::<Int>() {
        // 2^61 is 1 in this ring, so 2^64 is 8.
        let reduce = |word: u64| (word & HASH_MODULUS) + (word >> 61);
        let fold = |high: u64, &limb: &u64| reduce(reduce(high << 3) + reduce(limb)) % HASH_MODULUS;
        return signed(int.limbs().iter().rev().fold(0, fold), int.is_negative());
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
    let (exponent, fraction) = ((float.to_bits() >> 52 & 0x7ff) as u32, float.to_bits() & ((1 << 52) - 1));
    let mantissa = fraction | u64::from(exponent != 0) << 52;
    // Modulo 2^61 - 1, a power of two is a rotation of 61 bits.
    let turn = (exponent.max(1) as i32 - 1075).rem_euclid(61);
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
    let Some(kept) = tuple.kept_hash().filter(|_| tuple.len() > FEW_ITEMS || !tuple.iter().all(is_scalar)) else {
        return hash_items(t, tuple.items());
    };
    match kept.get().and_then(Value::as_i64) {
        Some(hash) => Ok(hash),
        None => hash_items(t, tuple.items()).inspect(|&hash| kept.set(Some(Value::int(t, hash)))),
    }
}

/// The hash of a tuple of these items.
pub fn hash_items(t: &Thread, items: &[Value]) -> Result<i64> {
    t.check_stack(" while hashing")?;
    mix_hashes(items, |item| hash(t, item))
}
