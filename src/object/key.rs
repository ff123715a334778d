//! The hashing and equality of the commonest keys, which take no Python code.

use super::*;

/// Tuples that nest deeper are left to the general comparison, which guards the stack.
const MAX_DEPTH: usize = 4;
/// A tuple of so many numbers and strings hashes faster than the result could be stored.
pub const FEW_ITEMS: usize = 8;

impl Value {
    /// `hash(self)` for a string, an unboxed int, a short tuple of those, or an object known to hash by identity.
    #[inline(always)]
    pub fn plain_hash(self) -> Option<i64> {
        #[inline(never)]
        fn of_other(value: Value) -> Option<i64> {
            match value.exact::<Tuple>().filter(|tuple| tuple.len() <= FEW_ITEMS) {
                Some(tuple) => mix_hashes(tuple.items(), |item| item.scalar_hash().ok_or(())).ok(),
                None => Type::of(value.as_raw()?).is_known(Trait::HashByIdentity).then(|| hash_identity(value)),
            }
        }
        self.scalar_hash().or_else(|| of_other(self))
    }

    #[inline(always)]
    fn scalar_hash(self) -> Option<i64> {
        self.exact::<Str>().map(|string| string.hash()).or_else(|| self.as_small().map(never_minus_one))
    }

    /// `self is other or self == other`, if they are the same or of one immutable builtin class.
    #[inline(always)]
    pub fn equals_if_alike(self, other: Value) -> Option<bool> {
        self.equals_within(other, MAX_DEPTH)
    }

    #[inline(always)]
    fn equals_within(self, other: Value, depth: usize) -> Option<bool> {
        if self == other {
            Some(true)
        } else if Value::both_scaled(self, other).is_some() {
            Some(false)
        } else if let (Some(lhs), Some(rhs)) = (self.exact::<Str>(), other.exact::<Str>()) {
            Some(lhs.as_bytes() == rhs.as_bytes())
        } else if let (Some(lhs), Some(rhs)) = (self.as_unboxed_float(), other.as_unboxed_float()) {
            Some(lhs == rhs)
        } else if self.as_raw().and(other.as_raw()).is_some() {
            self.equals_by_kind(other, depth)
        } else {
            None
        }
    }

    #[inline(never)]
    fn equals_by_kind(self, other: Value, depth: usize) -> Option<bool> {
        if let (Some(lhs), Some(rhs)) = (self.exact::<Tuple>(), other.exact::<Tuple>()) {
            for (left, right) in lhs.iter().zip(rhs.iter()) {
                if !left.equals_within(right, depth.checked_sub(1)?)? {
                    return Some(false);
                }
            }
            return Some(lhs.len() == rhs.len());
        }
        if let (Some(lhs), Some(rhs)) = (self.exact::<Int>(), other.exact::<Int>()) {
            return Some(lhs.is_negative() == rhs.is_negative() && lhs.limbs() == rhs.limbs());
        }
        Some(self.exact::<Bytes>()?.as_slice() == other.exact::<Bytes>()?.as_slice())
    }
}

#[inline(always)]
pub fn never_minus_one(hash: i64) -> i64 {
    if hash == -1 { -2 } else { hash }
}

/// `object.__hash__`
#[inline]
pub fn hash_identity(value: Value) -> i64 {
    value.bits().rotate_right(4) as i64
}

/// Rounds of xxHash, which gives sets of tuples the order that they have in CPython.
#[inline(always)]
pub fn mix_hashes<E>(
    items: &[Value],
    hash: impl Fn(Value) -> std::result::Result<i64, E>,
) -> std::result::Result<i64, E> {
    const PRIME_1: u64 = 11_400_714_785_074_694_791;
    const PRIME_2: u64 = 14_029_467_366_897_019_727;
    const PRIME_5: u64 = 2_870_177_450_012_600_261;
    let mut state = PRIME_5;
    for &item in items {
        state = state.wrapping_add((hash(item)? as u64).wrapping_mul(PRIME_2)).rotate_left(31).wrapping_mul(PRIME_1);
    }
    Ok(never_minus_one(state.wrapping_add(items.len() as u64 ^ PRIME_5 ^ 3_527_539) as i64))
}
