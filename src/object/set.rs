//! Sets and frozensets: read without a lock, and written under it.
//!
//! The table is an `Array` of (hash, key) pairs that is probed as CPython's is, so that sets of numbers iterate in the
//! order that programs have come to print. A pair is never reused within one table, so a writer that found an empty pair
//! without the lock need only check that it is still empty.

use super::dict::{keys_equal, stored_hash};
use super::*;
use crate::heap::Locked;
use crate::protocol::word::Word;

const LINEAR_PROBES: usize = 10;
const MIN_PAIRS: usize = 8;
/// The key of a deleted pair.
const GONE: u64 = 1;

traced! {
    pub struct Set {
        table: Field<Gc<Array>>,
        len: Scalar<usize>,
        /// Pairs that are or were in use.
        fill: Scalar<usize>,
        /// Where `pop` last looked.
        finger: Scalar<usize>,
        /// A frozenset's hash, once `ops` has computed it.
        pub hash: Field<Option<Value>>,
        pub is_frozen: bool,
    }
}

/// A member and its hash as the table keeps it, so that it can go to another set without hashing.
#[derive(Clone, Copy)]
pub struct Hashed {
    pub key: Value,
    pub(super) hash: u64,
}

impl Hashed {
    #[inline]
    pub fn new(t: &Thread, key: Value) -> Result<Hashed> {
        Ok(Hashed { key, hash: stored_hash(t, key).map_err(|error| error.unhashable_as(key, "set element"))? })
    }
}

fn pairs<'a>(table: Gc<Array>) -> &'a [[Word; 2]] {
    table.filled().as_chunks().0
}

fn member([hash, key]: &[Word; 2]) -> Option<Hashed> {
    // SAFETY: a key is 0, `GONE` or a value.
    Some(key.load())
        .filter(|&bits| bits > GONE)
        .map(|bits| Hashed { key: unsafe { Value::from_bits(bits) }, hash: hash.load() })
}

/// Visits the places of `hash` until `stop` gives an answer.
#[inline(always)]
fn probe<R>(count: usize, hash: u64, mut stop: impl FnMut(usize) -> Option<R>) -> R {
    let (mut start, mut unmixed) = (hash as usize & (count - 1), hash as usize);
    loop {
        let end = if start + LINEAR_PROBES <= count { start + LINEAR_PROBES } else { start + 1 };
        if let Some(answer) = (start..end).find_map(&mut stop) {
            return answer;
        }
        unmixed >>= 5;
        start = (start * 5 + 1).wrapping_add(unmixed) & (count - 1);
    }
}

fn pairs_for(room: usize) -> usize {
    (room + 1).next_power_of_two().max(MIN_PAIRS)
}

struct Found {
    table: Gc<Array>,
    at: usize,
    /// The equal member, or 0 if `at` is the empty pair where it would go.
    bits: u64,
}

impl Set {
    pub fn new(t: &Thread) -> Gc<Set> {
        t.new(Set::empty(t, false))
    }

    pub fn new_frozen(t: &Thread) -> Gc<Set> {
        t.new_of(&classes::FROZEN_SET, Set::empty(t, true))
    }

    /// The body of an empty set, for `Thread::new_as`.
    pub fn empty(t: &Thread, is_frozen: bool) -> Set {
        let (len, fill, finger) = Default::default();
        Set { table: Field::new(t.roots().empty_array), len, fill, finger, hash: Field::default(), is_frozen }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes of its table, for `__sizeof__`.
    pub fn table_size(&self) -> usize {
        size_of_val(pairs(self.table.get()))
    }

    /// The first member from `position` on, and the position after it.
    #[inline]
    pub fn next_member(&self, position: usize) -> Option<(usize, Hashed)> {
        pairs(self.table.get()).iter().enumerate().skip(position).find_map(|(at, pair)| Some((at + 1, member(pair)?)))
    }

    #[inline]
    fn find(&self, t: &Thread, wanted: Hashed) -> Result<Found> {
        loop {
            let table = self.table.get();
            let pairs = pairs(table);
            if pairs.is_empty() {
                return Ok(Found { table, at: 0, bits: 0 });
            }
            let found = probe(pairs.len(), wanted.hash, |at| {
                let bits = pairs[at][1].load();
                if bits == 0 || bits == wanted.key.bits() {
                    return Some(Ok(Some(Found { table, at, bits })));
                }
                let candidate = member(&pairs[at]).filter(|candidate| candidate.hash == wanted.hash)?;
                match keys_equal(t, candidate.key, wanted.key) {
                    Err(error) => Some(Err(error)),
                    Ok(_) if self.table.get() != table || pairs[at][1].load() != bits => Some(Ok(None)),
                    Ok(equal) => equal.then_some(Ok(Some(Found { table, at, bits }))),
                }
            });
            if let Some(found) = found? {
                return Ok(found);
            }
        }
    }

    #[inline]
    pub fn contains(&self, t: &Thread, key: Value) -> Result<bool> {
        self.contains_hashed(t, Hashed::new(t, key)?)
    }

    #[inline]
    pub fn contains_hashed(&self, t: &Thread, wanted: Hashed) -> Result<bool> {
        Ok(self.find(t, wanted)?.bits != 0)
    }

    fn still_is(&self, found: &Found) -> bool {
        self.table.get() == found.table
            && pairs(found.table).get(found.at).is_none_or(|pair| pair[1].load() == found.bits)
    }

    /// Publishes a table for more than `room` pairs with the members of `source`. The set is locked.
    fn rebuild(&self, t: &Thread, source: Gc<Array>, room: usize) {
        let count = pairs_for(room);
        let table = Array::allocate(&t.mutator, count * 2);
        table.items().set_len(count * 2);
        let (new, mut len) = (pairs(table), 0);
        for Hashed { key, hash } in pairs(source).iter().filter_map(member) {
            let pair = probe(count, hash, |at| Some(&new[at]).filter(|pair| pair[1].load() == 0));
            pair[0].prepare(hash);
            pair[1].prepare(key.bits());
            len += 1;
        }
        self.publish(table, len, len);
    }

    fn copy_table(&self, t: &Thread) -> Gc<Array> {
        let table = self.table.get();
        Array::grown(t, table, table.filled().len())
    }

    /// Both sets are locked.
    fn copy_from(&self, t: &Thread, source: &Set) {
        let (table, len) = (source.table.get(), source.len());
        let room = if len * 5 >= (MIN_PAIRS - 1) * 3 { len * 2 } else { 0 };
        if source.fill.get() == len && pairs(table).len() == pairs_for(room) {
            self.publish(source.copy_table(t), len, len);
        } else {
            self.rebuild(t, table, room);
        }
    }

    fn publish(&self, table: Gc<Array>, len: usize, fill: usize) {
        self.table.set(table);
        self.len.set(len);
        self.fill.set(fill);
    }

    fn delete(&self, pair: &[Word; 2]) {
        pair[1].store(GONE);
        self.len.set(self.len() - 1);
    }
}

impl Gc<Set> {
    /// Follows the live set, so Python code may run between members.
    pub fn iter(self) -> impl Iterator<Item = Hashed> {
        let mut position = 0;
        std::iter::from_fn(move || self.next_member(position).map(|(next, member)| (position = next, member).1))
    }

    /// The members at one instant.
    pub fn to_values(self, t: &Thread) -> Values<'_> {
        let _locked = (!self.is_frozen).then(|| self.lock(t));
        let members = pairs(self.table.get()).iter().filter_map(member);
        Values::from_array(t, Array::of(t, self.len(), members.map(|member| member.key.bits())))
    }

    /// Tells whether the key was new.
    #[inline]
    pub fn add(self, t: &Thread, key: Value) -> Result<bool> {
        self.add_hashed(t, Hashed::new(t, key)?)
    }

    pub fn add_hashed(self, t: &Thread, new: Hashed) -> Result<bool> {
        loop {
            let found = self.find(t, new)?;
            if found.bits != 0 {
                return Ok(false);
            }
            let _locked = self.lock(t);
            let count = pairs(found.table).len();
            if !self.still_is(&found) {
                continue;
            } else if count == 0 {
                self.rebuild(t, found.table, 0);
                continue;
            }
            found.table.store(found.at * 2, new.hash);
            found.table.store(found.at * 2 + 1, new.key.bits());
            let (len, fill) = (self.len() + 1, self.fill.get() + 1);
            self.len.set(len);
            self.fill.set(fill);
            if fill * 5 >= (count - 1) * 3 {
                self.rebuild(t, found.table, if len > 50_000 { len * 2 } else { len * 4 });
            }
            return Ok(true);
        }
    }

    /// Tells whether the key was there.
    pub fn discard_hashed(self, t: &Thread, wanted: Hashed) -> Result<bool> {
        loop {
            let found = self.find(t, wanted)?;
            if found.bits == 0 {
                return Ok(false);
            }
            let _locked = self.lock(t);
            if self.still_is(&found) {
                self.delete(&pairs(found.table)[found.at]);
                return Ok(true);
            }
        }
    }

    pub fn pop(self, t: &Thread) -> Option<Value> {
        let _locked = self.lock(t);
        let (after, taken) = self.next_member(self.finger.get()).or_else(|| self.next_member(0))?;
        self.delete(&pairs(self.table.get())[after - 1]);
        self.finger.set(after);
        Some(taken.key)
    }

    pub fn clear(self, t: &Thread) {
        let _locked = self.lock(t);
        self.publish(t.roots().empty_array, 0, 0);
    }

    fn lock_with(self, t: &Thread, source: Gc<Set>) -> [Locked<'_>; 2] {
        t.mutator.lock_both(self.raw(), if source.is_frozen { self.raw() } else { source.raw() })
    }

    /// Makes the members those of `source`, in one step.
    pub fn assign(self, t: &Thread, source: Gc<Set>) {
        let _locked = self.lock_with(t, source);
        self.copy_from(t, &source);
    }

    /// Makes room for `incoming` more members.
    pub fn reserve(self, t: &Thread, incoming: usize) {
        let _locked = self.lock(t);
        if (self.fill.get() + incoming) * 5 >= (pairs(self.table.get()).len().max(MIN_PAIRS) - 1) * 3 {
            self.rebuild(t, self.table.get(), (self.len() + incoming) * 2);
        }
    }

    /// Adds the members that `source` has at one instant.
    pub fn update(self, t: &Thread, source: Gc<Set>) -> Result<()> {
        let locked = self.lock_with(t, source);
        if self.fill.get() == 0 {
            self.copy_from(t, &source);
            return Ok(());
        }
        let (snapshot, incoming) = (source.copy_table(t), source.len());
        drop(locked);
        self.reserve(t, incoming);
        pairs(snapshot).iter().filter_map(member).try_for_each(|member| self.add_hashed(t, member).map(drop))
    }
}
