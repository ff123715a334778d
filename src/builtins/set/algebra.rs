//! The operations on sets. Each visits members in CPython's order, so that results iterate as they do there.

use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

/// Calls `visit` on each item until it says to stop, and tells whether it never did. Known hashes are used again.
#[inline]
fn all_hashed(t: &Thread, iterable: Value, mut visit: impl FnMut(Hashed) -> Result<bool>) -> Result<bool> {
    let mut known = |members: &mut dyn Iterator<Item = Hashed>| {
        for member in members {
            t.poll()?;
            if !visit(member)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    if let Some(set) = iterable.cast::<Set>() {
        return known(&mut set.iter());
    } else if let Some(dict) = iterable.exact::<Dict>() {
        return known(&mut dict.hashed_items(t).map(|(key, _)| key));
    }
    let mut items = ops::Items::new(t, iterable)?;
    while let Some(item) = items.next(t)? {
        if !visit(Hashed::new(t, item)?)? {
            return Ok(false);
        }
    }
    Ok(true)
}

#[inline]
fn for_each_hashed(t: &Thread, iterable: Value, mut visit: impl FnMut(Hashed) -> Result<bool>) -> Result<()> {
    all_hashed(t, iterable, |member| visit(member).map(|_| true)).map(drop)
}

/// `set(iterable)`
pub fn collect(t: &Thread, iterable: Value) -> Result<Gc<Set>> {
    let set = Set::new(t);
    update(t, set, iterable).map(|()| set)
}

/// The iterable itself if it is a set.
pub fn to_set(t: &Thread, iterable: Value) -> Result<Gc<Set>> {
    iterable.cast().map_or_else(|| collect(t, iterable), Ok)
}

/// An empty `set` or `frozenset`, whichever `model` is or derives from.
fn empty_like(t: &Thread, model: Gc<Set>) -> Gc<Set> {
    if model.is_frozen { Set::new_frozen(t) } else { Set::new(t) }
}

pub fn copy(t: &Thread, set: Gc<Set>) -> Gc<Set> {
    let copy = empty_like(t, set);
    copy.assign(t, set);
    copy
}

/// `set |= iterable`
pub fn update(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<()> {
    match iterable.cast::<Set>() {
        Some(source) if source == set => Ok(()),
        Some(source) => set.update(t, source),
        None => {
            iterable.exact::<Dict>().inspect(|dict| set.reserve(t, dict.len()));
            for_each_hashed(t, iterable, |member| set.add_hashed(t, member))
        }
    }
}

/// `set -= iterable`
pub fn subtract(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<()> {
    let removed = match iterable.cast::<Set>() {
        Some(other) if other == set => return Ok(set.clear(t)),
        Some(other) if other.len() / 8 > set.len() => intersection(t, set, iterable)?.into(),
        _ => iterable,
    };
    for_each_hashed(t, removed, |member| set.discard_hashed(t, member))
}

/// `set ^= iterable`
pub fn toggle(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<()> {
    if iterable == set.into() {
        return Ok(set.clear(t));
    }
    let distinct = if iterable.exact::<Dict>().is_some() { iterable } else { to_set(t, iterable)?.into() };
    for_each_hashed(t, distinct, |member| Ok(set.discard_hashed(t, member)? || set.add_hashed(t, member)?))
}

/// `set &= iterable`
pub fn retain(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<()> {
    intersection(t, set, iterable).map(|kept| set.assign(t, kept))
}

pub fn union(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<Gc<Set>> {
    let result = copy(t, set);
    update(t, result, iterable).map(|()| result)
}

/// The set to search and the iterable to walk, which is the smaller if both are sets.
fn larger_first(set: Gc<Set>, iterable: Value) -> (Gc<Set>, Value) {
    iterable.cast::<Set>().filter(|other| other.len() > set.len()).map_or((set, iterable), |other| (other, set.into()))
}

pub fn intersection(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<Gc<Set>> {
    let (result, (searched, walked)) = (empty_like(t, set), larger_first(set, iterable));
    all_hashed(t, walked, |member| {
        let is_new = searched.contains_hashed(t, member)? && result.add_hashed(t, member)?;
        Ok(!is_new || result.len() < searched.len())
    })?;
    Ok(result)
}

pub fn difference(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<Gc<Set>> {
    let Some(other) = iterable.cast::<Set>().filter(|other| set.len() / 4 <= other.len()) else {
        let result = copy(t, set);
        return subtract(t, result, iterable).map(|()| result);
    };
    let result = empty_like(t, set);
    for_each_hashed(t, set.into(), |member| Ok(other.contains_hashed(t, member)? || result.add_hashed(t, member)?))?;
    Ok(result)
}

pub fn symmetric_difference(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<Gc<Set>> {
    let result = empty_like(t, set);
    update(t, result, iterable)?;
    toggle(t, result, set.into()).map(|()| result)
}

pub fn is_disjoint(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<bool> {
    let (searched, walked) = larger_first(set, iterable);
    all_hashed(t, walked, |member| Ok(!searched.contains_hashed(t, member)?))
}

pub fn is_superset(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<bool> {
    let is_larger = iterable.cast::<Set>().is_some_and(|other| other.len() > set.len());
    Ok(!is_larger && all_hashed(t, iterable, |member| set.contains_hashed(t, member))?)
}

pub fn is_subset(t: &Thread, set: Gc<Set>, iterable: Value) -> Result<bool> {
    match iterable.cast() {
        Some(other) => is_superset(t, other, set.into()),
        None => Ok(intersection(t, set, iterable)?.len() == set.len()),
    }
}

/// Compares two things that are like sets, each given with its length.
pub fn compare_by_inclusion<T>(
    operator: CompareOp,
    [(lhs, left_len), (rhs, right_len)]: [(T, usize); 2],
    is_within: impl FnOnce(T, T) -> Result<bool>,
) -> Result<bool> {
    let lengths_agree = operator.holds(Some(left_len.cmp(&right_len)));
    Ok(match operator {
        CompareOp::Ne => lengths_agree || !is_within(lhs, rhs)?,
        CompareOp::Gt | CompareOp::Ge => lengths_agree && is_within(rhs, lhs)?,
        _ => lengths_agree && is_within(lhs, rhs)?,
    })
}

/// The hash of a frozenset, which `collections.abc.Set._hash` must agree with.
pub fn hash(t: &Thread, set: Gc<Set>) -> Result<i64> {
    t.check_stack(" while hashing")?;
    let mut state = (set.len() as i64 + 1).wrapping_mul(1_927_868_237) as u64;
    for member in set.iter() {
        let hash = ops::hash(t, member.key)? as u64;
        state ^= (hash ^ 89_869_747 ^ hash << 16).wrapping_mul(3_644_798_167);
    }
    state ^= state >> 11 ^ state >> 25;
    let hash = state.wrapping_mul(69_069).wrapping_add(907_133_923) as i64;
    Ok(if hash == -1 { 590_923_713 } else { hash })
}
