//! The operations on sets. Each visits members in CPython's order, so that results iterate as they do there.

use crate::builtins::dict;
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

/// Calls `visit` on each item until it says to stop, and tells whether it never did. Known hashes are used again.
#[inline(always)]
fn all_hashed(t: &Thread, iterable: Value, mut visit: impl FnMut(Hashed) -> Result<bool>) -> Result<bool> {
    let mut members = iterable.cast::<Set>().map(|set| set.iter());
    let mut keys = iterable.exact::<Dict>().or_else(|| dict::keys_of(iterable)).map(|dict| dict.hashed_items(t));
    let mut items = (members.is_none() && keys.is_none()).then(|| ops::Items::new(t, iterable)).transpose()?;
    // One loop serves all three, so that `visit` is inlined.
    loop {
        let next = match (&mut members, &mut keys, &mut items) {
            (Some(members), ..) => t.poll().map(|()| members.next())?,
            (_, Some(keys), _) => t.poll().map(|()| keys.next().map(|(key, _)| key))?,
            (.., Some(items)) => items.next(t)?.map(|item| Hashed::new(t, item)).transpose()?,
            _ => None,
        };
        match next {
            Some(member) if visit(member)? => {}
            _ => return Ok(next.is_none()),
        }
    }
}

#[inline(always)]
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
        None if let Some(list) = iterable.exact::<List>() => add_indexed(t, set, |at| list.get(at)),
        None if let Some(tuple) = iterable.exact::<Tuple>() => add_all(t, set, tuple.items()),
        None if iterable.exact::<Range>().is_some() => add_all(t, set, &ops::collect(t, iterable)?),
        None if iterable.as_plain_generator().is_some() => {
            let add_plainly = |item: Value| {
                let mut only = item.plain_hash().map(|hash| Hashed::with(item, hash));
                only.is_some() && t.mutator.owns(set.raw()) && set.add_run(t, || only.take()).is_none()
            };
            let mut items = ops::Items::Iterator(iterable);
            while let Some(item) = items.next_unless(t, add_plainly)? {
                set.add(t, item)?;
            }
            Ok(())
        }
        None if let Some(dict) = iterable.exact::<Dict>() => {
            set.reserve(t, dict.len());
            set.add_all(t, dict.hashed_items(t).map(|(key, _)| key))
        }
        None => for_each_hashed(t, iterable, |member| set.add_hashed(t, member)),
    }
}

fn add_all(t: &Thread, set: Gc<Set>, items: &[Value]) -> Result<()> {
    add_indexed(t, set, |at| items.get(at).copied())
}

#[inline(always)]
fn add_indexed(t: &Thread, set: Gc<Set>, item_at: impl Fn(usize) -> Option<Value>) -> Result<()> {
    const BETWEEN_POLLS: usize = 4096;
    let mut at = 0;
    loop {
        let end = at + BETWEEN_POLLS;
        let stuck = set.add_run(t, || {
            let item = item_at(at).filter(|_| at < end)?;
            let hashed = Hashed::with(item, ops::simple_hash(t, item)?);
            at += 1;
            Some(hashed)
        });
        match (stuck, item_at(at)) {
            (Some(member), _) => set.add(t, member.key)?,
            (None, Some(item)) => (set.add(t, item)?, at += 1).0,
            (None, None) => return Ok(()),
        };
        t.poll()?;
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
    if let Some(walked) = walked.cast() {
        return select(t, result, walked, searched, true);
    }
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
    select(t, empty_like(t, set), set, other, false)
}

/// Adds to `result` the members of `walked` that are in `searched`, or those that are not.
fn select(t: &Thread, result: Gc<Set>, walked: Gc<Set>, searched: Gc<Set>, is_present: bool) -> Result<Gc<Set>> {
    let mut members = walked.iter();
    loop {
        let mut undecided = None;
        let stuck = result.add_run(t, || {
            loop {
                let member = members.next()?;
                let Some(found) = searched.peek(member) else { return (undecided = Some(member), None).1 };
                if found == is_present {
                    return Some(member);
                }
            }
        });
        match (stuck, undecided) {
            (Some(member), _) => result.add_hashed(t, member)?,
            (_, Some(member)) => searched.contains_hashed(t, member)? == is_present && result.add_hashed(t, member)?,
            _ => return Ok(result),
        };
        t.poll()?;
    }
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
