//! Dicts: read without a lock, and written under it. No lock is held while a key's `__eq__` runs: a writer finds the key
//! first, then locks and checks that its finding still holds.

mod hashed;
mod order;
mod split;
mod table;

pub use order::End;
pub use split::{Split, Storing};
pub use table::Table;
pub(super) use table::{fold_hash, keys_equal, stored_hash};

use super::instance::flags;
use super::*;
use crate::heap::{Locked, needs_barrier};
use crate::protocol::hash_table::Entry;
use table::{NeedsPython, item_in, simple_hash, value_in};

/// Marks a position that is kept in the hash word of a deleted entry, as neither a hash nor a pointer.
const SKIP_TAG: u64 = 1 << 62;

traced! {
    pub struct Dict {
        /// The runtime's `split_table` while the values are in an instance.
        table: Field<Gc<Table>>,
        split: Field<Option<Gc<Split>>>,
    }
}

/// What a lookup saw.
struct Found<'a> {
    table: Gc<Table>,
    /// The count of entries that it covered.
    used: usize,
    entry: Option<&'a Entry>,
}

#[inline(always)]
fn hash_key(t: &Thread, key: Value) -> Result<u64> {
    stored_hash(t, key).map_err(|error| error.unhashable_as(key, "dict key"))
}

impl Dict {
    #[inline]
    pub fn new(t: &Thread) -> Gc<Dict> {
        t.new(Dict::empty(t))
    }

    #[inline]
    pub fn with_capacity(t: &Thread, room: usize) -> Gc<Dict> {
        if room == 0 { Dict::new(t) } else { t.new(Dict::around(Table::allocate(&t.mutator, room))) }
    }

    /// The body of an empty dict, for `Thread::new_as`.
    #[inline]
    pub fn empty(t: &Thread) -> Dict {
        Dict::around(t.roots().empty_table)
    }

    #[inline]
    fn around(table: Gc<Table>) -> Dict {
        Dict { table: Field::new(table), split: Field::default() }
    }

    /// The current table. That of a split dict is empty.
    #[inline(always)]
    pub fn table(&self) -> Gc<Table> {
        self.table.get()
    }

    /// Read `table` after this says no: a dict never becomes split again.
    #[inline(always)]
    pub fn is_split(&self) -> bool {
        self.split.get().is_some()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.read_split(|split| split.len()).unwrap_or_else(|| self.table().counts.live())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Runs no Python code, and so finds only keys that are strings.
    #[inline]
    pub fn get_name(&self, name: Name) -> Option<Value> {
        self.read_split(|split| split.shape().get(name))
            .unwrap_or_else(|| value_in(&self.table().find_name(name)?.1.value))
    }

    pub fn get_str(&self, t: &Thread, key: &str) -> Option<Value> {
        self.get_name(Name::new(t, key))
    }

    /// The value of a key that is present, if finding it takes no Python code.
    #[inline(always)]
    pub fn get_simple(&self, key: Value) -> Option<Value> {
        value_in(&self.table().find(key, simple_hash(key)?).ok()??.1.value)
    }

    /// The value of this very int or string, which calls nothing. It may miss a key that is present.
    #[inline(always)]
    pub fn get_identical(&self, key: Value) -> Option<Value> {
        // A wrong hash, as of -1 or of a string that has none yet, can only miss.
        let hash = match key.exact::<Str>() {
            Some(string) => table::fold_hash(string.known_hash()),
            None => key.as_small().map(|_| key.bits())?,
        };
        value_in(&self.table().find_identical(key, hash)?.value)
    }

    /// As `get`. Fails if only Python code could tell.
    #[inline]
    pub(super) fn peek_name(&self, name: Name) -> Option<Option<Value>> {
        let in_table = || self.table().find(name.into(), name.stored_hash()).ok();
        self.read_split(|split| split.shape().get(name))
            .or_else(|| Some(in_table()?.and_then(|(_, entry)| value_in(&entry.value))))
    }

    #[inline]
    pub fn get(&self, t: &Thread, key: Value) -> Result<Option<Value>> {
        self.get_hashed(t, Hashed::for_dict(t, key)?)
    }

    #[inline]
    pub fn get_hashed(&self, t: &Thread, Hashed { key, hash }: Hashed) -> Result<Option<Value>> {
        if self.is_split() {
            return self.get_from_split(t, key, hash);
        }
        loop {
            // An entry that has just lost its value may have moved.
            let Some(entry) = self.find(t, key, hash)?.entry else { return Ok(None) };
            if let Some(value) = value_in(&entry.value) {
                return Ok(Some(value));
            }
        }
    }

    #[inline]
    pub fn contains(&self, t: &Thread, key: Value) -> Result<bool> {
        Ok(self.get(t, key)?.is_some())
    }

    #[inline(always)]
    fn find<'a>(&self, t: &Thread, key: Value, hash: u64) -> Result<Found<'a>> {
        let table = self.table();
        let extent = table.counts.extent();
        let used = extent.1;
        match table.find(key, hash) {
            Ok(Some((_, entry))) => Ok(Found { table, used, entry: Some(entry) }),
            Ok(None) if table.counts.extent() == extent => Ok(Found { table, used, entry: None }),
            Ok(None) | Err(NeedsPython) => self.find_with_python(t, key, hash),
        }
    }

    #[inline(never)]
    fn find_with_python<'a>(&self, t: &Thread, key: Value, hash: u64) -> Result<Found<'a>> {
        'restart: loop {
            let table = self.table();
            let extent = table.counts.extent();
            let used = extent.1;
            for (_, entry) in table.view().candidates(hash).filter(|(_, entry)| entry.hash.load() == hash) {
                let Some(stored) = value_in(&entry.key) else { continue };
                let is_equal = keys_equal(t, stored, key)?;
                if self.table() != table || entry.key.load() != stored.bits() {
                    continue 'restart;
                } else if is_equal {
                    return Ok(Found { table, used, entry: Some(entry) });
                }
            }
            // The key may have moved to an entry that the search could not see.
            if !table.view().added_since(extent).any(|entry| entry.hash.load() == hash) {
                return Ok(Found { table, used, entry: None });
            }
        }
    }

    /// Whether a finding from before the lock was taken is true under it.
    #[inline(always)]
    fn still_holds(&self, found: &Found, hash: u64) -> bool {
        let may_be_key = |entry: &Entry| entry.hash.load() == hash && entry.value.load() != 0;
        self.table() == found.table
            && match found.entry {
                Some(entry) => entry.value.load() != 0,
                None => !found.table.view().written()[found.used..].iter().any(may_be_key),
            }
    }

    /// The first item from `position` on, and the position after it.
    #[inline]
    pub fn next_item(&self, position: usize) -> Option<(usize, Value, Value)> {
        self.read_split(|split| split.scan(position..split.positions()))
            .unwrap_or_else(|| {
                let view = self.table().view();
                view.written().iter().enumerate().skip(position.max(view.counts.first())).find_map(positioned)
            })
            .map(|(at, key, value)| (at + 1, key, value))
    }

    /// The position after every item.
    pub fn end_position(&self) -> usize {
        self.read_split(|split| Ok(split.positions())).unwrap_or_else(|| self.table().counts.used())
    }

    /// The last item before `position`, and its position. Start from `usize::MAX`.
    pub fn previous_item(&self, position: usize) -> Option<(usize, Value, Value)> {
        self.read_split(|split| split.scan((0..position.min(split.positions())).rev())).unwrap_or_else(|| {
            self.table().view().written().iter().enumerate().take(position).rev().find_map(positioned)
        })
    }

    /// Sets an item of a dict that some other lock guards, as a type's does its own.
    pub(super) fn set_exclusively(&self, t: &Thread, name: Name, value: Value) {
        let table = self.table();
        match table.find_name(name) {
            Some((_, entry)) => table.set_value(entry, value),
            None => Gc::append(t, &self.table, name.stored_hash(), name.into(), value),
        }
    }

    pub(super) fn remove_exclusively(&self, name: Name) -> bool {
        let table = self.table();
        table.find_name(name).map(|(_, entry)| table.view().delete(entry)).is_some()
    }
}

#[inline]
fn positioned((position, entry): (usize, &Entry)) -> Option<(usize, Value, Value)> {
    item_in(entry).map(|(key, value)| (position, key, value))
}

impl Gc<Dict> {
    /// Follows the live dict, so Python code may run between items.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        let mut position = 0;
        std::iter::from_fn(move || self.next_item(position).map(|(next, key, value)| (position = next, (key, value)).1))
    }

    #[inline(always)]
    fn is_watched(self) -> bool {
        flags::has(self.raw(), flags::WATCHED)
    }

    /// Finds `key`, tells any watchers of the `change` that follows from that, and locks with the finding still true.
    #[inline(always)]
    fn find_and_lock<'a, 't>(
        self,
        t: &'t Thread,
        key: Value,
        hash: u64,
        change: impl Fn(bool) -> Option<Change>,
    ) -> Result<(Found<'a>, Option<Locked<'t>>)> {
        let mut is_announced = false;
        loop {
            let found = self.find(t, key, hash)?;
            let Some(change) = change(found.entry.is_some()) else { return Ok((found, None)) };
            let locked = self.lock(t);
            if self.is_watched() && !std::mem::replace(&mut is_announced, true) {
                drop(locked);
                t.watchers.dict_changing(t, self, change);
            } else if self.still_holds(&found, hash) {
                return Ok((found, Some(locked)));
            }
        }
    }

    #[inline]
    pub fn set(self, t: &Thread, key: Value, value: Value) -> Result<()> {
        self.set_hashed(t, Hashed::for_dict(t, key)?, value)
    }

    /// As `set`. It can fail only if a key of another type is compared with the name.
    #[inline]
    pub fn set_name(self, t: &Thread, name: Name, value: Value) -> Result<()> {
        self.set(t, name.into(), value)
    }

    pub fn set_str(self, t: &Thread, key: &str, value: Value) -> Result<()> {
        self.set_name(t, Name::new(t, key), value)
    }

    /// `setdefault`: the value that the key ends up with.
    pub fn set_default(self, t: &Thread, key: Value, value: Value) -> Result<Value> {
        self.store(t, key, hash_key(t, key)?, value, Storing::IfAbsent)
    }

    fn store(self, t: &Thread, key: Value, hash: u64, value: Value, storing: Storing) -> Result<Value> {
        if self.is_split()
            && let Some(stored) = self.store_to_split(t, key, value, storing)
        {
            return Ok(stored);
        }
        let change = |is_present: bool| match is_present {
            true => (storing == Storing::Overwrite).then_some(Change::Modified { key, value }),
            false => Some(Change::Added { key, value }),
        };
        loop {
            let (found, locked) = self.find_and_lock(t, key, hash, change)?;
            match (found.entry, locked.is_some()) {
                (Some(entry), true) => found.table.set_value(entry, value),
                (None, _) => Gc::append(t, &self.table, hash, key, value),
                (Some(entry), false) => match value_in(&entry.value) {
                    Some(kept) => return Ok(kept),
                    None => continue,
                },
            }
            return Ok(value);
        }
    }

    /// Overwrites the entry that `locate` finds, with no safepoint. Fails if there is none, or that would not do.
    #[inline(always)]
    pub fn try_overwrite<'a>(
        self,
        t: &Thread,
        value: Value,
        locate: impl FnOnce(&Table) -> Option<&'a Entry>,
    ) -> Option<()> {
        let _locked = t.mutator.try_lock(self.raw()).filter(|_| !self.is_watched())?;
        let table = self.table();
        locate(&table).map(|entry| table.set_value(entry, value))
    }

    /// The usual overwrite, of the entry at `hint` in a dict that is this thread's alone. It calls nothing.
    #[inline(always)]
    pub fn overwrite_plainly(self, t: &Thread, hint: usize, name: Name, value: Value) -> Option<()> {
        let table = (t.mutator.owns(self.raw()) && !self.is_watched()).then(|| self.table())?;
        let entry = table.hinted(hint, name)?;
        (!needs_barrier(table.raw(), value.bits())).then(|| entry.value.store(value.bits()))
    }

    /// Sets an item if that takes no Python code and no safepoint.
    #[inline(never)]
    pub fn try_set(self, t: &Thread, key: Value, value: Value) -> Option<()> {
        self.try_set_hashed(t, Hashed { key, hash: simple_hash(key)? }, value)
    }

    #[inline(always)]
    fn try_set_hashed(self, t: &Thread, Hashed { key, hash }: Hashed, value: Value) -> Option<()> {
        let _locked = t.mutator.try_lock(self.raw()).filter(|_| !self.is_watched() && !self.is_split())?;
        let table = self.table();
        match table.find(key, hash).ok()? {
            Some((_, entry)) => table.set_value(entry, value),
            None => Gc::append(t, &self.table, hash, key, value),
        }
        Some(())
    }

    /// Removes the key and returns its value.
    pub fn remove(self, t: &Thread, key: Value) -> Result<Option<Value>> {
        self.remove_if(t, key, |_| true)
    }

    /// As `remove`, in one step with a test of the value, which must reach no safepoint.
    pub fn remove_if(self, t: &Thread, key: Value, test: impl Fn(Value) -> bool) -> Result<Option<Value>> {
        let hash = hash_key(t, key)?;
        if self.is_split()
            && let Some(removed) = self.remove_from_split(t, key, &test)
        {
            return Ok(removed);
        }
        let (found, _locked) =
            self.find_and_lock(t, key, hash, |is_present| is_present.then_some(Change::Deleted { key }))?;
        Ok(found.entry.and_then(|entry| {
            value_in(&entry.value).filter(|&value| test(value)).inspect(|_| found.table.view().delete(entry))
        }))
    }

    /// `popitem`
    pub fn pop_last(self, t: &Thread) -> Result<Option<(Value, Value)>> {
        if self.is_split() || self.is_watched() {
            return self.pop_chosen(t, || self.previous_item(usize::MAX));
        }
        let _locked = self.lock(t);
        let view = self.table().view();
        let (written, mut end) = (view.written(), view.counts.used());
        // A popped entry keeps, for its hash, where the deleted run that it ends begins. So popping is never quadratic.
        while let Some(entry) = written[..end].last() {
            let skip_to = (entry.hash.load() ^ SKIP_TAG) as usize;
            end = if skip_to < end { skip_to } else { end - 1 };
            if let Some(item) = item_in(entry) {
                view.delete(entry);
                written[written.len() - 1].hash.store(end as u64 | SKIP_TAG);
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    pub fn clear(self, t: &Thread) {
        if self.is_watched() {
            t.watchers.dict_changing(t, self, Change::Cleared);
        }
        if !self.clear_split(t) {
            let _locked = self.lock(t);
            self.table.set(t.roots().empty_table);
        }
    }

    /// A private table with the items of one instant.
    fn snapshot(self, t: &Thread) -> Gc<Table> {
        self.snapshot_split(t).unwrap_or_else(|| {
            t.mutator.read(self.raw(), || {
                let table = self.table();
                if table.counts.live() == 0 { t.roots().empty_table } else { table.copy(t, t.mutator.owns(self.raw())) }
            })
        })
    }

    /// An exact dict with the items of one instant.
    pub fn copy(self, t: &Thread) -> Gc<Dict> {
        t.new(Dict::around(self.snapshot(t)))
    }

    /// What `pick` makes of each item, at one instant. It must reach no safepoint.
    pub fn to_values(self, t: &Thread, mut pick: impl FnMut(Value, Value) -> Value) -> Values<'_> {
        let table = if !self.is_split() && t.mutator.owns(self.raw()) { self.table() } else { self.snapshot(t) };
        let picked = table.view().written().iter().filter_map(item_in).map(|(key, value)| pick(key, value).bits());
        Values::from_array(t, Array::of(t, table.counts.live(), picked))
    }

    /// Sets the items that `source` has at one instant. It is atomic unless a key's `__eq__` has to run.
    pub fn update(self, t: &Thread, source: Gc<Dict>) -> Result<()> {
        let snapshot = source.snapshot(t);
        let mut rest = snapshot.view().written();
        if !self.is_split() {
            let _locked = self.lock(t);
            if self.is_empty() && !self.is_watched() {
                self.table.set(snapshot);
                return Ok(());
            }
            while let Some((entry, (key, value))) = rest.first().and_then(|entry| Some((entry, item_in(entry)?))) {
                let table = self.table();
                match table.find(key, entry.hash.load()).ok().filter(|_| !self.is_watched()) {
                    Some(Some((_, present))) => table.set_value(present, value),
                    Some(None) => Gc::append(t, &self.table, entry.hash.load(), key, value),
                    None => break,
                }
                rest = &rest[1..];
            }
        }
        for (entry, (key, value)) in rest.iter().filter_map(|entry| Some((entry, item_in(entry)?))) {
            let len = source.len();
            self.store(t, key, entry.hash.load(), value, Storing::Overwrite)?;
            // With a key of a builtin class no Python code ran, so a change is another thread's and comes after.
            if key.exact_kind() == Kind::Instance && source.len() != len {
                raise!(RuntimeError, "dict mutated during update");
            }
        }
        Ok(())
    }
}
