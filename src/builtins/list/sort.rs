//! Sorting. Keys that are numbers or strings, or tuples that start with one, are first sorted by a machine word that
//! orders them. Only ties of that word, and keys of other types, are compared as Python would.

use super::merge::merge_sort;
use crate::ops::native::prelude::*;

/// A key's rank and its position.
type Ranked = (u64, usize);

/// `list.sort`. It is atomic unless Python code has to run.
pub fn sort(t: &Thread, list: Gc<List>, key: Option<Value>, is_reversed: bool) -> Result<()> {
    scratch::admit(list.len() * size_of::<Ranked>());
    let mut guard = list.write(t);
    let mut items = Values::from_slice(t, &guard);
    if key.is_none() && sort_without_python(t, &mut items, is_reversed) {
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
    scratch::admit(items.len() * size_of::<Ranked>());
    if key.is_none() && sort_without_python(t, &mut items, is_reversed) {
        Ok(items)
    } else {
        sort_by_key(t, &items, key, is_reversed)
    }
}

/// Tells whether it could. No safepoint.
fn sort_without_python<'t>(t: &'t Thread, items: &mut Values<'t>, is_reversed: bool) -> bool {
    if items.iter().all(|item| item.as_small().is_some()) {
        items.sort_by_key(|&item| Value::both_scaled(item, item).unwrap_or_default().0);
        if is_reversed {
            items.reverse();
        }
        return true;
    }
    let order = order_of(items, is_reversed, |left, right| ops::simple_less(left, right).ok_or(()));
    order.map(|order| *items = arranged(t, items, &order)).is_ok()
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
    let order = order_of(keys, is_reversed, |left, right| t.poll().and_then(|()| ops::less(t, left, right)))?;
    Ok(arranged(t, items, &order))
}

fn arranged<'t>(t: &'t Thread, items: &[Value], order: &[Ranked]) -> Values<'t> {
    Values::from_exact(t, items.len(), order.iter().map(|&(_, at)| items[at]))
}

/// To keep equal keys in their order, a reversed sort both starts and ends by reversing.
fn order_of<E>(
    keys: &[Value],
    is_reversed: bool,
    mut less: impl FnMut(Value, Value) -> std::result::Result<bool, E>,
) -> std::result::Result<Vec<Ranked>, E> {
    let first = |key: Value| key.exact::<Tuple>()?.iter().next();
    let mut order = Vec::with_capacity(keys.len());
    let are_numbers = rank_all(&mut order, keys, number_rank);
    let are_strings = !are_numbers && rank_all(&mut order, keys, string_rank);
    if !(are_numbers
        || are_strings
        || rank_all(&mut order, keys, |key| number_rank(first(key)?))
        || rank_all(&mut order, keys, |key| string_rank(first(key)?)))
    {
        rank_all(&mut order, keys, |_| Some(0));
    }
    if is_reversed {
        order.reverse();
    }
    order.sort_by_key(|&(rank, _)| rank);
    for tie in order.chunk_by_mut(|left, right| left.0 == right.0).filter(|tie| !are_numbers && tie.len() > 1) {
        if are_strings {
            tie.sort_by_key(|&(_, at)| keys[at].cast::<Str>().map(|string| string.as_bytes()));
        } else {
            merge_sort(tie, |(_, left), (_, right)| less(keys[left], keys[right]))?;
        }
    }
    if is_reversed {
        order.reverse();
    }
    Ok(order)
}

/// Tells whether every key has a `rank`.
#[inline]
fn rank_all(order: &mut Vec<Ranked>, keys: &[Value], rank: impl Fn(Value) -> Option<u64>) -> bool {
    order.clear();
    order.extend(keys.iter().map_while(|&key| rank(key)).zip(0..));
    order.len() == keys.len()
}

/// A word that orders unboxed numbers, NaN aside.
#[inline]
fn number_rank(value: Value) -> Option<u64> {
    // Adding zero makes -0.0 tie with 0.0.
    let bits = (value.as_unboxed_number().filter(|number| !number.is_nan())? + 0.0).to_bits();
    Some(bits ^ ((bits as i64 >> 63) as u64 | 1 << 63))
}

/// A word that orders strings, or ties if they start alike.
#[inline]
fn string_rank(value: Value) -> Option<u64> {
    let bytes = value.exact::<Str>()?.as_bytes();
    let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
    Some(u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)))
}
