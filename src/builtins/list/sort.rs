//! Sorting. Keys that are numbers or strings, or tuples that start with one, are first sorted by a machine word that
//! orders them. Only ties of that word, and keys of other types, are compared as Python would.

use super::merge::merge_sort;
use crate::ops::native::prelude::*;

/// `list.sort`
pub fn sort(t: &Thread, list: Gc<List>, key: Option<Value>, is_reversed: bool) -> Result<()> {
    let mut guard = list.write(t);
    let mut items = Values::from_slice(t, &guard);
    if key.is_none() && sort_scalars(&mut items, is_reversed) {
        guard.replace_all(items);
        return Ok(());
    }
    // The list looks empty to the Python code that is about to run, and any storage that it gains gives a change away.
    guard.replace_all(Values::new(t));
    drop(guard);
    let sorted = sort_by_key(t, &items, key, is_reversed);
    let mut guard = list.write(t);
    let was_changed = list.capacity() > 0;
    let outcome = sorted.map(|sorted| items = sorted);
    guard.replace_all(items);
    drop(guard);
    if outcome.is_ok() && was_changed { Err(error!(ValueError, "list modified during sort")) } else { outcome }
}

/// `sorted`
pub fn sorted<'t>(t: &'t Thread, mut items: Values<'t>, key: Option<Value>, is_reversed: bool) -> Result<Values<'t>> {
    if key.is_none() && sort_scalars(&mut items, is_reversed) {
        Ok(items)
    } else {
        sort_by_key(t, &items, key, is_reversed)
    }
}

/// A word that orders unboxed numbers, NaN aside.
#[inline]
fn number_rank(value: Value) -> Option<u64> {
    // Adding zero makes -0.0 tie with 0.0.
    let bits = (ops::simple_f64(value).filter(|number| !number.is_nan())? + 0.0).to_bits();
    Some(bits ^ ((bits as i64 >> 63) as u64 | 1 << 63))
}

/// A word that orders strings, or ties if they start alike.
#[inline]
fn string_rank(value: Value) -> Option<u64> {
    let bytes = value.exact::<Str>()?.as_bytes();
    let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
    Some(u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)))
}

fn bytes_of<'a>(string: Value) -> &'a [u8] {
    string.cast::<Str>().map_or(&[], |string| string.as_bytes())
}

/// Sorts `items` if they are all unboxed numbers or all strings. No safepoint.
fn sort_scalars(items: &mut [Value], is_reversed: bool) -> bool {
    if items.iter().all(|item| item.as_small().is_some()) {
        either_way(items, is_reversed, |items| {
            items.sort_by_key(|&item| Value::both_scaled(item, item).unwrap_or_default().0)
        });
    } else if let Some(order) = ranked(items, is_reversed, number_rank).or_else(|| ranked_strings(items, is_reversed)) {
        let unsorted = items.to_vec();
        items.iter_mut().zip(positions(&order, is_reversed)).for_each(|(item, at)| *item = unsorted[at]);
    } else {
        return false;
    }
    true
}

fn either_way<T>(items: &mut [T], is_reversed: bool, sort: impl FnOnce(&mut [T])) {
    sort(items);
    if is_reversed {
        items.reverse();
    }
}

/// A key's rank and its position.
type Ranked = (u64, usize);

/// The keys in order of `rank`, if each has one. To keep ties in order, a reversed sort starts and ends by reversing.
#[inline]
fn ranked(keys: &[Value], is_reversed: bool, rank: impl Fn(Value) -> Option<u64>) -> Option<Vec<Ranked>> {
    rank(*keys.first()?)?;
    let mut order = Vec::with_capacity(keys.len());
    for (at, &key) in keys.iter().enumerate() {
        order.push((rank(key)?, at));
    }
    sort_by_rank(&mut order, is_reversed);
    Some(order)
}

fn sort_by_rank(order: &mut [Ranked], is_reversed: bool) {
    if is_reversed {
        order.reverse();
    }
    order.sort_by_key(|&(rank, _)| rank);
}

fn ties(order: &mut [Ranked]) -> impl Iterator<Item = &mut [Ranked]> {
    order.chunk_by_mut(|left, right| left.0 == right.0).filter(|tie| tie.len() > 1)
}

fn ranked_strings(keys: &[Value], is_reversed: bool) -> Option<Vec<Ranked>> {
    let mut order = ranked(keys, is_reversed, string_rank)?;
    ties(&mut order).for_each(|tie| tie.sort_by_key(|&(_, at)| bytes_of(keys[at])));
    Some(order)
}

fn positions(order: &[Ranked], is_reversed: bool) -> impl Iterator<Item = usize> {
    (0..order.len()).map(move |nth| order[if is_reversed { order.len() - 1 - nth } else { nth }].1)
}

fn sort_by_key<'t>(t: &'t Thread, items: &[Value], key: Option<Value>, is_reversed: bool) -> Result<Values<'t>> {
    let mut computed = Values::with_capacity(t, key.map_or(0, |_| items.len()));
    if let Some(key) = key {
        for &item in items {
            t.poll()?;
            computed.push(ops::call(t, key, &[item])?);
        }
    }
    let keys = if key.is_some() { &computed } else { items };
    let order = match ranked(keys, is_reversed, number_rank).or_else(|| ranked_strings(keys, is_reversed)) {
        Some(order) => order,
        None => order_by_comparing(t, keys, is_reversed)?,
    };
    Ok(Values::from_exact(t, items.len(), positions(&order, is_reversed).map(|at| items[at])))
}

fn order_by_comparing(t: &Thread, keys: &[Value], is_reversed: bool) -> Result<Vec<Ranked>> {
    let first = |key: Value| key.exact::<Tuple>()?.iter().next();
    let mut order = ranked(keys, is_reversed, |key| number_rank(first(key)?))
        .or_else(|| ranked(keys, is_reversed, |key| string_rank(first(key)?)))
        .or_else(|| ranked(keys, is_reversed, |_| Some(0)))
        .unwrap_or_default();
    for tie in ties(&mut order) {
        merge_sort(tie, |(_, left), (_, right)| t.poll().and_then(|()| ops::less(t, keys[left], keys[right])))?;
    }
    Ok(order)
}
