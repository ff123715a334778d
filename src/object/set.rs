//! Sets and frozensets: read without a lock, and written under it.
//!
//! The table is an `Array` of (hash, key) pairs that is probed as CPython's is, so that sets of numbers iterate in the
//! order that programs have come to print. Within one table a pair keeps its hash for good: a deleted one is revived only
//! for a key of that hash. So a reader never mixes two members, and a writer that found an empty pair without the lock
//! need only check that it is still empty and that none has been revived.

use super::dict::{fold_hash, keys_equal, stored_hash};
use super::*;
use crate::heap::barrier;
use crate::protocol::word::Word;
use crate::sync::{Acquire, AtomicU32, Release};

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
        revivals: AtomicU32,
    }
}

/// A member and its hash as the table keeps it, so that it can go to another set without hashing.
#[derive(Clone, Copy)]
pub struct Hashed {
    pub key: Value,
    pub(super) hash: u64,
}

impl Hashed {
    /// `hash` is `hash(key)`.
    #[inline(always)]
    pub fn with(key: Value, hash: i64) -> Hashed {
        Hashed { key, hash: fold_hash(hash) }
    }

    #[inline(always)]
    pub fn new(t: &Thread, key: Value) -> Result<Hashed> {
        Ok(Hashed { key, hash: stored_hash(t, key).map_err(|error| error.unhashable_as(key, "set element"))? })
    }
}

#[inline(always)]
fn pairs<'a>(table: Gc<Array>) -> &'a [[Word; 2]] {
    table.filled().as_chunks().0
}

#[inline(always)]
fn member([hash, key]: &[Word; 2]) -> Option<Hashed> {
    // SAFETY: a key is 0, `GONE` or a value.
    Some(key.load())
        .filter(|&bits| bits > GONE)
        .map(|bits| Hashed { key: unsafe { Value::from_bits(bits) }, hash: hash.load() })
}

/// The places where a hash may be, without end.
struct Probe {
    at: usize,
    /// Where the current run of neighbours began, and where it ends.
    start: usize,
    end: usize,
    unmixed: usize,
}

impl Probe {
    #[inline(always)]
    fn from(start: usize, unmixed: usize, count: usize) -> Probe {
        let start = start & (count - 1);
        Probe { at: start, start, end: start + if start + LINEAR_PROBES <= count { LINEAR_PROBES } else { 1 }, unmixed }
    }

    /// The first pair that `stops` it, given the hash word and the key there, and that key.
    #[inline(always)]
    fn until(pairs: &[[Word; 2]], hash: u64, mut stops: impl FnMut(&Word, u64) -> bool) -> (usize, u64) {
        let mut probe = Probe::from(hash as usize, hash as usize, pairs.len());
        loop {
            let [stored, key] = &pairs[probe.at];
            let bits = key.load();
            if stops(stored, bits) {
                return (probe.at, bits);
            }
            probe.at += 1;
            if probe.at == probe.end {
                let unmixed = probe.unmixed >> 5;
                probe = Probe::from((probe.start * 5 + 1).wrapping_add(unmixed), unmixed, pairs.len());
            }
        }
    }
}

/// A table for more than `room` pairs, with the first `len` members of `source`.
fn rehashed(t: &Thread, source: Gc<Array>, len: usize, room: usize) -> Gc<Array> {
    let table = Array::allocate(&t.mutator, pairs_for(room) * 2);
    table.items().set_len(pairs_for(room) * 2);
    let new = pairs(table);
    for Hashed { key, hash } in members(source).take(len) {
        let pair = &new[Probe::until(new, hash, |_, bits| bits == 0).0];
        pair[0].prepare(hash);
        pair[1].prepare(key.bits());
    }
    table
}

/// Finds the pairs in use 64 at a time, since a branch on each would mostly be mispredicted.
#[inline(always)]
fn members(table: Gc<Array>) -> impl Iterator<Item = Hashed> {
    let (mut blocks, mut block, mut in_use) = (pairs(table).chunks(64), &[][..], 0u64);
    std::iter::from_fn(move || {
        loop {
            while in_use == 0 {
                block = blocks.next()?;
                in_use = block.iter().rev().fold(0, |mask, [_, key]| mask << 1 | u64::from(key.load() > GONE));
            }
            let pair = &block[in_use.trailing_zeros() as usize];
            in_use &= in_use - 1;
            if let Some(member) = member(pair) {
                return Some(member);
            }
        }
    })
}

#[inline(always)]
fn put(table: Gc<Array>, [hash, key]: &[Word; 2], new: Hashed) {
    hash.prepare(new.hash);
    key.store(new.key.bits());
    barrier(table.raw(), key, new.key.bits());
}

#[inline(always)]
fn is_crowded(fill: usize, pairs: usize) -> bool {
    fill * 5 >= (pairs - 1) * 3
}

fn pairs_for(room: usize) -> usize {
    (room + 1).next_power_of_two().max(MIN_PAIRS)
}

#[derive(Clone, Copy)]
struct Found {
    table: Gc<Array>,
    at: usize,
    /// The equal member, or 0 if `at` is the empty pair where it would go.
    bits: u64,
}

impl Set {
    #[inline]
    pub fn new(t: &Thread) -> Gc<Set> {
        t.new(Set::empty(t, false))
    }

    pub fn new_frozen(t: &Thread) -> Gc<Set> {
        t.new_of(&classes::FROZEN_SET, Set::empty(t, true))
    }

    /// The body of an empty set, for `Thread::new_as`.
    #[inline]
    pub fn empty(t: &Thread, is_frozen: bool) -> Set {
        let (len, fill, finger, revivals) = Default::default();
        Set { table: Field::new(t.roots().empty_array), len, fill, finger, hash: Field::default(), is_frozen, revivals }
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

    #[inline(always)]
    fn find(&self, t: &Thread, wanted: Hashed) -> Result<Found> {
        let table = self.table.get();
        let pairs = pairs(table);
        if pairs.is_empty() {
            return Ok(Found { table, at: 0, bits: 0 });
        }
        let may_be_it =
            |hash: &Word, bits| bits == 0 || bits == wanted.key.bits() || hash.load() == wanted.hash && bits != GONE;
        match Probe::until(pairs, wanted.hash, may_be_it) {
            (at, bits) if bits == 0 || bits == wanted.key.bits() => Ok(Found { table, at, bits }),
            _ => self.find_by_equality(t, table, wanted),
        }
    }

    #[inline(never)]
    fn find_by_equality(&self, t: &Thread, mut table: Gc<Array>, wanted: Hashed) -> Result<Found> {
        while !pairs(table).is_empty() {
            let mut outcome = Ok(());
            let (at, bits) = Probe::until(pairs(table), wanted.hash, |hash, bits| {
                if bits <= GONE || hash.load() != wanted.hash {
                    return bits == 0;
                }
                // SAFETY: a key past `GONE` is a value.
                let is_equal = keys_equal(t, unsafe { Value::from_bits(bits) }, wanted.key);
                is_equal.map_err(|error| outcome = Err(error)) != Ok(false) || self.table.get() != table
            });
            let found = outcome.map(|()| Found { table, at, bits })?;
            if self.still_is(found) {
                return Ok(found);
            }
            table = self.table.get();
        }
        Ok(Found { table, at: 0, bits: 0 })
    }

    #[inline]
    pub fn contains(&self, t: &Thread, key: Value) -> Result<bool> {
        self.contains_hashed(t, Hashed::new(t, key)?)
    }

    #[inline(always)]
    pub fn contains_hashed(&self, t: &Thread, wanted: Hashed) -> Result<bool> {
        Ok(self.find(t, wanted)?.bits != 0)
    }

    /// Whether the key is a member, if a look can tell. Never a safepoint.
    #[inline(always)]
    pub fn peek(&self, wanted: Hashed) -> Option<bool> {
        let pairs = Some(pairs(self.table.get())).filter(|pairs| !pairs.is_empty())?;
        let (at, bits) = Probe::until(pairs, wanted.hash, |stored, bits| bits == 0 || stored.load() == wanted.hash);
        if bits == 0 {
            Some(false)
        } else {
            member(&pairs[at])?.key.equals_if_alike(wanted.key).filter(|&is_same| is_same)
        }
    }

    #[inline(always)]
    fn still_is(&self, found: Found) -> bool {
        self.table.get() == found.table
            && pairs(found.table).get(found.at).is_none_or(|pair| pair[1].load() == found.bits)
    }

    fn delete(&self, pair: &[Word; 2]) {
        pair[1].store(GONE);
        self.len.set(self.len() - 1);
    }
}

impl Gc<Set> {
    /// The set is locked.
    #[inline(always)]
    fn publish(self, table: Gc<Array>, len: usize) {
        self.table.set_in(self, table);
        self.len.set(len);
        self.fill.set(len);
    }

    /// Moves to a table for more than `room` pairs. The set is locked.
    #[inline(never)]
    fn rebuild(self, t: &Thread, room: usize) {
        self.publish(rehashed(t, self.table.get(), self.len(), room), self.len());
    }

    /// What `look` sees at one instant.
    #[inline(always)]
    fn read<R>(self, t: &Thread, look: impl Fn(Gc<Array>, usize) -> R) -> R {
        let look = || look(self.table.get(), self.len());
        if self.is_frozen { look() } else { t.mutator.read(self.raw(), look) }
    }

    /// A table for a copy, and its count of members.
    fn copy_table(self, t: &Thread) -> (Gc<Array>, usize) {
        self.read(t, |table, len| {
            let room = if is_crowded(len, MIN_PAIRS) { len * 2 } else { 0 };
            let is_fit = self.fill.get() == len && pairs(table).len() == pairs_for(room);
            (if is_fit { Array::grown(t, table, table.filled().len()) } else { rehashed(t, table, len, room) }, len)
        })
    }

    /// The members of its present table, less any that go before they are reached. Python code may run between them.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Hashed> {
        members(self.table.get())
    }

    /// The members at one instant.
    pub fn to_values(self, t: &Thread) -> Values<'_> {
        self.read(t, |table, len| Values::from_exact(t, len, members(table).map(|member| member.key)))
    }

    /// Tells whether the key was new.
    pub fn add(self, t: &Thread, key: Value) -> Result<bool> {
        self.add_hashed(t, Hashed::new(t, key)?)
    }

    #[inline(always)]
    pub fn add_hashed(self, t: &Thread, new: Hashed) -> Result<bool> {
        loop {
            let revivals = self.revivals.load(Acquire);
            let found = self.find(t, new)?;
            if found.bits != 0 {
                return Ok(false);
            }
            let _locked = self.lock(t);
            if self.still_is(found) && self.revivals.load(Acquire) == revivals {
                self.insert(t, found.at, new);
                return Ok(true);
            }
        }
    }

    /// Adds what `next` gives, which must reach no safepoint, under one lock. It stops at a key that takes more than a
    /// look to place, and returns that.
    #[inline(always)]
    pub fn add_run(self, t: &Thread, mut next: impl FnMut() -> Option<Hashed>) -> Option<Hashed> {
        let _locked = self.lock(t);
        let mut pending = next();
        while pending.is_some() {
            if self.table.get().filled().is_empty() {
                self.rebuild(t, 0);
            }
            let (table, start) = (self.table.get(), self.fill.get());
            let (pairs, mut fill, mut is_stuck) = (pairs(table), start, false);
            while let Some(Hashed { key, hash }) = pending.filter(|_| !is_crowded(fill, pairs.len())) {
                let (at, bits) = Probe::until(pairs, hash, |stored, bits| bits == 0 || stored.load() == hash);
                if bits == 0 {
                    put(table, &pairs[at], Hashed { key, hash });
                    fill += 1;
                } else if member(&pairs[at]).and_then(|member| member.key.equals_if_alike(key)) != Some(true) {
                    is_stuck = true;
                    break;
                }
                pending = next();
            }
            self.len.set(self.len() + fill - start);
            self.settle(t, fill);
            if is_stuck {
                break;
            }
        }
        pending
    }

    /// Records that `fill` pairs are or were in use, and grows if that is too many. The set is locked.
    #[inline(always)]
    fn settle(self, t: &Thread, fill: usize) {
        self.fill.set(fill);
        if is_crowded(fill, pairs(self.table.get()).len()) {
            self.rebuild(t, self.len() * if self.len() > 50_000 { 2 } else { 4 });
        }
    }

    /// Adds an absent key, whose search ended `at` an empty pair. The set is locked.
    #[inline(always)]
    fn insert(self, t: &Thread, mut at: usize, Hashed { key, hash }: Hashed) {
        let (len, fill) = (self.len() + 1, self.fill.get() + 1);
        if self.table.get().filled().is_empty() {
            self.rebuild(t, 0);
            at = hash as usize % MIN_PAIRS;
        }
        let (table, mut is_revival) = (self.table.get(), false);
        let pairs = pairs(table);
        if fill != len {
            // Or a key that comes and goes would lengthen its own search each time.
            let bits;
            (at, bits) = Probe::until(pairs, hash, |stored, bits| bits == 0 || bits == GONE && stored.load() == hash);
            is_revival = bits == GONE;
        }
        put(table, &pairs[at], Hashed { key, hash });
        self.len.set(len);
        if is_revival {
            return self.revivals.store(self.revivals.load(Acquire).wrapping_add(1), Release);
        }
        self.settle(t, fill);
    }

    /// Tells whether the key was there.
    pub fn discard_hashed(self, t: &Thread, wanted: Hashed) -> Result<bool> {
        loop {
            let found = self.find(t, wanted)?;
            if found.bits == 0 {
                return Ok(false);
            }
            let _locked = self.lock(t);
            if self.still_is(found) {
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
        self.publish(t.roots().empty_array, 0);
    }

    /// Makes the members those of `source`, in one step.
    pub fn assign(self, t: &Thread, source: Gc<Set>) {
        let (table, len) = source.copy_table(t);
        let _locked = self.lock(t);
        self.publish(table, len);
    }

    /// Makes room for `incoming` more members.
    pub fn reserve(self, t: &Thread, incoming: usize) {
        let _locked = self.lock(t);
        if is_crowded(self.fill.get() + incoming, pairs(self.table.get()).len().max(MIN_PAIRS)) {
            self.rebuild(t, (self.len() + incoming) * 2);
        }
    }

    /// Adds the members that `source` has at one instant.
    pub fn update(self, t: &Thread, source: Gc<Set>) -> Result<()> {
        t.mutator.claim(self.raw());
        let is_steady = source.is_frozen || t.mutator.owns(source.raw());
        let (table, incoming) = if self.fill.get() == 0 {
            let (table, len) = source.copy_table(t);
            let _locked = self.lock(t);
            if self.fill.get() == 0 {
                return Ok(self.publish(table, len));
            }
            (table, len)
        } else if is_steady {
            (source.table.get(), source.len())
        } else {
            source.read(t, |table, len| (Array::grown(t, table, table.filled().len()), len))
        };
        self.reserve(t, incoming);
        self.add_all(t, members(table))
    }

    /// `rest` reaches no safepoint.
    #[inline]
    pub fn add_all(self, t: &Thread, mut rest: impl Iterator<Item = Hashed>) -> Result<()> {
        while let Some(member) = self.add_run(t, || rest.next()) {
            self.add_hashed(t, member)?;
        }
        Ok(())
    }
}
