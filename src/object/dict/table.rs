//! The heap cell around a `protocol::hash_table`.

use crate::heap::{Marker, Mutator, barrier};
use crate::object::*;
use crate::protocol::hash_table::{Counts, Entry, HashTable};
use crate::protocol::word::Word;
use crate::sync::AtomicU32;

const MIN_INDEX: usize = 8;

/// The entries follow, then the index.
#[repr(C)]
pub struct Table {
    pub counts: Counts,
    capacity: u32,
    index_len: u32,
}

/// A hash as tables keep it: an unboxed int, so that the collector passes over it. Its low bits are those of the hash.
#[inline(always)]
pub fn fold_hash(hash: i64) -> u64 {
    let beyond = (hash ^ hash << 15 >> 15) as u64 >> 49;
    Value::small(hash ^ (beyond << 24) as i64).bits()
}

impl Name {
    #[inline(always)]
    pub(in crate::object) fn stored_hash(self) -> u64 {
        fold_hash(self.known_hash())
    }
}

/// The stored hash of a key that needs no Python code for it.
#[inline(always)]
pub fn simple_hash(key: Value) -> Option<u64> {
    match key.as_small() {
        Some(int) => Some(Value::small(never_minus_one(int)).bits()),
        None => key.plain_hash().map(fold_hash),
    }
}

#[inline(always)]
pub fn stored_hash(t: &Thread, key: Value) -> Result<u64> {
    simple_hash(key).map_or_else(|| (t.hooks.hash)(t, key).map(fold_hash), Ok)
}

#[inline]
pub fn keys_equal(t: &Thread, stored: Value, key: Value) -> Result<bool> {
    stored.equals_if_alike(key).map_or_else(|| (t.hooks.equal)(t, stored, key), Ok)
}

#[inline(always)]
pub(super) fn value_in(word: &Word) -> Option<Value> {
    // SAFETY: the key and the value of an entry are 0 or values.
    unsafe { Value::from_word(word.load()) }
}

#[inline(always)]
pub(super) fn item_in(entry: &Entry) -> Option<(Value, Value)> {
    Some((value_in(&entry.key)?, value_in(&entry.value)?))
}

/// Only Python code can tell whether a key is in the table.
pub struct NeedsPython;

impl Table {
    pub(in crate::object) fn allocate(mutator: &Mutator, room: usize) -> Gc<Table> {
        let index_len = (Thread::checked_size(room, 3).div_ceil(2)).next_power_of_two().max(MIN_INDEX);
        let capacity = if room == 0 { 0 } else { index_len * 2 / 3 };
        let index_len = u32::try_from(index_len).unwrap_or_else(|_| crate::scratch::OutOfMemory::raise());
        let size = Gc::<Table>::END + capacity * size_of::<Entry>() + index_len as usize * 4;
        let body = Table { counts: Counts::default(), capacity: capacity as u32, index_len };
        // SAFETY: the cell has that kind and size.
        unsafe { Gc::init(mutator.allocate(size, 0, Kind::Table as u8, 0), body) }
    }

    #[inline(always)]
    pub fn view<'a>(&self) -> HashTable<'a> {
        // SAFETY: a `Table` is only ever the body of a cell that `allocate` laid out, which the references keep alive.
        unsafe {
            let entries = std::ptr::from_ref(self).add(1).cast::<Entry>();
            let index = entries.add(self.capacity as usize).cast::<AtomicU32>();
            HashTable {
                counts: &*std::ptr::from_ref(&self.counts),
                index: std::slice::from_raw_parts(index, self.index_len as usize),
                entries: std::slice::from_raw_parts(entries, self.capacity as usize),
            }
        }
    }

    /// Its bytes, for `__sizeof__`.
    pub fn size(&self) -> usize {
        Gc::<Table>::END + size_of_val(self.view().entries) + size_of_val(self.view().index)
    }

    /// The position and the entry of `key`.
    #[inline(always)]
    pub fn find<'a>(&self, key: Value, hash: u64) -> std::result::Result<Option<(usize, &'a Entry)>, NeedsPython> {
        for (position, entry) in self.view().candidates(hash) {
            let Some(stored) = value_in(&entry.key) else { continue };
            if stored == key || (entry.hash.load() == hash && stored.equals_if_alike(key).ok_or(NeedsPython)?) {
                return Ok(Some((position, entry)));
            }
        }
        Ok(None)
    }

    /// As `find`, passing over keys that are not strings.
    #[inline(always)]
    pub fn find_name<'a>(&self, name: Name) -> Option<(usize, &'a Entry)> {
        let hash = name.stored_hash();
        self.view().candidates(hash).find(|(_, entry)| {
            let has_text =
                || value_in(&entry.key).and_then(Value::cast::<Str>).is_some_and(|key| key.text() == name.text());
            entry.key.load() == name.bits() || (entry.hash.load() == hash && has_text())
        })
    }

    /// The value at `position`, if the key there is `name` itself.
    #[inline(always)]
    pub fn hinted<'a>(&self, position: usize, name: Name) -> Option<&'a Entry> {
        self.view().written().get(position).filter(|entry| entry.key.load() == name.bits())
    }

    /// The entry of `name` itself. An equal key that is another object is not found.
    #[inline(always)]
    pub fn find_interned<'a>(&self, name: Name) -> Option<&'a Entry> {
        self.find_identical(name.into(), name.stored_hash())
    }

    #[inline(always)]
    pub(super) fn find_identical<'a>(&self, key: Value, hash: u64) -> Option<&'a Entry> {
        self.view().candidates(hash).find(|(_, entry)| entry.key.load() == key.bits()).map(|(_, entry)| entry)
    }

    /// # Safety
    /// A lookup in this very table gave `position`.
    #[inline(always)]
    pub unsafe fn entry_unchecked<'a>(&self, position: usize) -> &'a Entry {
        // SAFETY: the caller's.
        unsafe { self.view().entries.get_unchecked(position) }
    }

    /// `None` once it is deleted.
    #[inline(always)]
    pub fn value_of(entry: &Entry) -> Option<Value> {
        value_in(&entry.value)
    }

    /// The version that names this table. The empty tables that dicts share have none.
    pub fn keys_version(&self, t: &Thread) -> Option<u64> {
        (self.capacity != 0).then(|| self.counts.ensure_keys_version(|| t.versions.issue()))
    }

    /// The item at `position`, unless it has been deleted.
    #[inline(always)]
    pub fn item_at(&self, position: usize) -> Option<(Value, Value)> {
        item_in(self.view().written().get(position)?)
    }

    pub fn key_at(&self, position: usize) -> Option<Value> {
        value_in(&self.view().written().get(position)?.key)
    }

    /// A table with the same items and little room to spare. It is of no use if the dict changes meanwhile, which
    /// one that `is_steady` cannot.
    pub(super) fn copy(&self, t: &Thread, is_steady: bool) -> Gc<Table> {
        let live = self.counts.live();
        if live != self.counts.used() || live <= self.capacity as usize / 2 && self.index_len as usize > MIN_INDEX {
            return self.compacted(t, live);
        }
        let table = Table::allocate(&t.mutator, self.capacity as usize);
        let (to, from) = (table.view(), self.view());
        if !is_steady {
            to.copy_from(from);
            return table;
        }
        assert!(to.index.len() == from.index.len());
        // SAFETY: the two have the same sizes, no other thread has the new one, and none writes the old.
        unsafe {
            to.entries.as_ptr().cast_mut().copy_from_nonoverlapping(from.entries.as_ptr(), from.written().len());
            to.index.as_ptr().cast_mut().copy_from_nonoverlapping(from.index.as_ptr(), from.index.len());
        }
        to.count_copied(live);
        table
    }

    /// A table with the same items, no deleted entries, and `room` in all.
    pub(super) fn compacted(&self, t: &Thread, room: usize) -> Gc<Table> {
        self.compacted_after(t, 0, room)
    }

    /// As `compacted`, after a `gap` that items can move to.
    pub(super) fn compacted_after(&self, t: &Thread, gap: usize, room: usize) -> Gc<Table> {
        let table = Table::allocate(&t.mutator, gap + room);
        let view = table.view();
        view.leave_gap(gap);
        for entry in self.view().written() {
            if let Some((key, value)) = item_in(entry) {
                view.push(entry.hash.load(), key.bits(), value.bits());
            }
        }
        table
    }
}

impl Gc<Table> {
    #[inline(always)]
    pub fn set_value(self, entry: &Entry, value: Value) {
        entry.value.store(value.bits());
        barrier(self.raw(), &entry.value, value.bits());
    }

    /// Adds an absent key to the table that `holder` points to, publishing a larger one if need be. One writer at a time.
    #[inline(always)]
    pub(in crate::object) fn append(t: &Thread, holder: &Field<Gc<Table>>, hash: u64, key: Value, value: Value) {
        let table = holder.get();
        if let Some(entry) = table.view().push(hash, key.bits(), value.bits()) {
            barrier(table.raw(), &entry.key, key.bits());
            barrier(table.raw(), &entry.value, value.bits());
        } else {
            holder.set(table.grown_with(t, hash, key, value));
        }
    }

    #[inline(never)]
    fn grown_with(self, t: &Thread, hash: u64, key: Value, value: Value) -> Gc<Table> {
        // One more than double rounds up to four times the size, which a small table can afford.
        let live = self.counts.live();
        let grown = self.compacted(t, live * 2 + usize::from(live < 64));
        grown.view().push(hash, key.bits(), value.bits());
        grown
    }
}

impl Trace for Table {
    #[inline]
    fn trace(&self, marker: &mut Marker) {
        let written = self.view().written();
        // SAFETY: an entry is three words, and its hash never looks like a pointer.
        marker.visit_all(unsafe { std::slice::from_raw_parts(written.as_ptr().cast(), written.len() * 3) });
    }
}
