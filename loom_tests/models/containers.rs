//! Dicts, lists and globals: `protocol::hash_table`, `protocol::items` and `protocol::word`.

use std::cell::Cell;

use super::Plain;
use crate::check::{checks, ensure, race, takes};
use crate::protocol::hash_table::{Counts, Entry, HashTable};
use crate::protocol::items::Items;
use crate::protocol::version::Versions;
use crate::protocol::word::Word;
use crate::sync::{AtomicU32, AtomicUsize, Backoff};

checks! {
    an_object_published_by_a_store, 3 preemptions, never "a thread saw a half-built object" {
        fails_with_relaxed_words: Weakened("word.rs", "pair A"),
    }

    dict_reads_during_growth, 3 preemptions, never "a dict lost a key that was never deleted" {
        fails_with_a_relaxed_table: Weakened("word.rs", "pair A"),
    }

    dict_iteration_during_an_insertion, 3 preemptions, never "a dict iterator skipped an item for a later one" {
        fails_with_a_relaxed_count: Weakened("hash_table.rs", "pair A"),
    }

    dict_reads_during_deletion, 3 preemptions, never "a dict gave the value of another key" {
        fails_if_an_entry_is_reused: Without("appending"),
    }

    dict_reads_during_a_move, 2 preemptions, never "a dict lost a key that only moved" {
        fails_without_a_second_look: Without("looking again"),
        fails_with_a_relaxed_index: Weakened("hash_table.rs", "pair B"),
    }

    list_reads_during_growth, 3 preemptions, never "a list gave an item that it never held" {
        fails_with_a_relaxed_length: Weakened("items.rs", "pair A"),
        fails_with_relaxed_storage: Weakened("word.rs", "pair A"),
    }

    list_reads_during_deletion, 3 preemptions, never "a list gave an item that it never held" {
        fails_if_shrinking_clears: Without("leaving the cells"),
    }

    a_cached_builtin_and_a_new_global, 3 preemptions, never "a builtin hid a global" {
        fails_if_counted_after_the_lookup: Without("counting first"),
        fails_without_the_keys_version: Without("comparing the keys version"),
    }
}

pub struct Table {
    counts: Counts,
    index: Vec<AtomicU32>,
    entries: Vec<Entry>,
}

/// Every key has this hash, so all collide.
const HASH: u64 = 0;

impl Table {
    fn new(capacity: usize) -> Table {
        let entry = |_| Entry { hash: Word::new(0), key: Word::new(0), value: Word::new(0) };
        let index = (0..(capacity + 1).next_power_of_two()).map(|_| AtomicU32::new(0)).collect();
        Table { counts: Counts::default(), index, entries: (0..capacity).map(entry).collect() }
    }

    fn view(&self) -> HashTable<'_> {
        HashTable { counts: &self.counts, index: &self.index, entries: &self.entries }
    }

    pub fn find(&self, key: u64) -> Option<&Entry> {
        self.view().candidates(HASH).map(|(_, entry)| entry).find(|entry| entry.key.load() == key)
    }

    fn items(&self) -> impl Iterator<Item = (u64, u64)> {
        let items = self.view().written().iter().map(|entry| (entry.key.load(), entry.value.load()));
        items.filter(|&(key, value)| key != 0 && value != 0)
    }
}

/// It starts full, and can grow once. One thread at a time writes it.
pub struct Dict {
    current: Word,
    tables: [Table; 2],
}

impl Dict {
    pub fn with(items: &[(u64, u64)]) -> Dict {
        Dict::with_room(items.len(), items)
    }

    fn with_room(room: usize, items: &[(u64, u64)]) -> Dict {
        let dict = Dict { current: Word::new(0), tables: [Table::new(room), Table::new(3)] };
        items.iter().for_each(|&(key, value)| dict.set(key, value));
        dict
    }

    pub fn table(&self) -> &Table {
        &self.tables[self.current.load() as usize]
    }

    pub fn get(&self, key: u64) -> Option<u64> {
        Some(self.table().find(key)?.value.load()).filter(|&value| value != 0)
    }

    pub fn set(&self, key: u64, value: u64) {
        let table = self.table();
        if let Some(entry) = table.find(key) {
            entry.value.store(value);
        } else if table.view().push(HASH, key, value).is_none() {
            for (key, value) in table.items().chain([(key, value)]) {
                self.tables[1].view().push(HASH, key, value);
            }
            self.current.store(1);
        }
    }

    fn delete(&self, key: u64) {
        self.table().view().delete(self.table().find(key).unwrap());
    }
}

fn an_object_published_by_a_store() {
    let (field, global) = (Plain::default(), Word::new(0));
    let publish = || {
        field.set(7);
        global.store(1);
    };
    race(&[&publish, &|| ensure(global.load() == 0 || field.get() == 7)]);
}

fn dict_reads_during_growth() {
    let dict = Dict::with(&[(1, 10)]);
    race(&[&|| dict.set(2, 20), &|| ensure(dict.get(1) == Some(10) && matches!(dict.get(2), None | Some(20)))]);
}

fn dict_iteration_during_an_insertion() {
    let (dict, items) = (Dict::with_room(2, &[]), [(1, 10), (2, 20)]);
    let insert = || items.iter().for_each(|&(key, value)| dict.set(key, value));
    race(&[&insert, &|| ensure(items.starts_with(&dict.table().items().collect::<Vec<_>>()))]);
}

/// The key that stays lies behind the deleted one in the chain.
fn dict_reads_during_deletion() {
    let dict = Dict::with_room(3, &[(1, 10), (2, 20)]);
    let replace = || {
        dict.delete(1);
        if takes("appending") {
            dict.set(3, 30);
        } else {
            dict.table().entries[0].key.store(3);
            dict.table().entries[0].value.store(30);
        }
    };
    race(&[&replace, &|| ensure(matches!(dict.get(1), None | Some(10)) && dict.get(2) == Some(20))]);
}

/// The key moves to either end, and then another key takes over its old place in the index.
fn dict_reads_during_a_move() {
    for to_start in [false, true] {
        let table = Table::new(3);
        let view = table.view();
        view.leave_gap(usize::from(to_start));
        let old = view.push(HASH, 1, 10).unwrap();
        let move_and_add = || {
            if to_start { view.move_to_start(old) } else { view.move_to_end(old) }.unwrap();
            view.push(HASH, 2, 20);
        };
        let get = || loop {
            let extent = table.counts.extent();
            match table.find(1).map(|entry| entry.value.load()) {
                None if table.counts.extent() == extent || !takes("looking again") => return None,
                None | Some(0) => Backoff::new().snooze(),
                found => return found,
            }
        };
        race(&[&move_and_add, &|| ensure(get() == Some(10))]);
    }
}

struct Block {
    len: AtomicUsize,
    cells: Vec<Word>,
}

impl Block {
    fn new(capacity: usize, items: &[u64]) -> Block {
        let cells = (0..capacity).map(|index| Word::new(items.get(index).copied().unwrap_or(0))).collect();
        Block { len: AtomicUsize::new(items.len()), cells }
    }

    fn items(&self) -> Items<'_> {
        Items { len: &self.len, cells: &self.cells }
    }

    fn last(&self) -> Option<u64> {
        self.items().filled().last().map(Word::load)
    }
}

/// The first append fits, and the second needs a new block.
fn list_reads_during_growth() {
    let (current, blocks) = (Word::new(0), [Block::new(2, &[1]), Block::new(3, &[])]);
    let append_twice = || {
        blocks[0].items().push(2);
        assert!(blocks[0].items().push(3).is_none());
        blocks[1].items().splice(0..0, [1, 2, 3].into_iter());
        current.store(1);
    };
    race(&[&append_twice, &|| ensure(matches!(blocks[current.load() as usize].last(), Some(1..=3)))]);
}

fn list_reads_during_deletion() {
    let block = Block::new(3, &[1, 2, 3]);
    let delete_first = || {
        block.items().splice(0..1, std::iter::empty());
        if !takes("leaving the cells") {
            block.cells[2].store(0);
        }
    };
    race(&[&delete_first, &|| ensure(block.last() == Some(3))]);
}

/// A site caches that the globals lack a name. That holds while the table and its count of entries are the same.
fn a_cached_builtin_and_a_new_global() {
    const NAME: u64 = 2;
    // The global is appended in place, or to a new table that a deletion leaves with the same count.
    for room in [2, 1] {
        let (versions, globals, entry) = (Versions::default(), Dict::with_room(room, &[(1, 10)]), Cell::new(None));
        globals.delete(1);
        let specialize = || {
            let table = globals.table();
            let (version, used) = (table.counts.ensure_keys_version(|| versions.issue()), table.counts.used());
            if table.find(NAME).is_none() {
                entry.set(Some((version, if takes("counting first") { used } else { table.counts.used() })));
            }
        };
        race(&[&specialize, &|| globals.set(NAME, 20)]);
        let counts = &globals.table().counts;
        let is_same_table = |version| version == counts.keys_version() || !takes("comparing the keys version");
        ensure(!entry.get().is_some_and(|(version, used)| is_same_table(version) && used == counts.used()));
    }
}
