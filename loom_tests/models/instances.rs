//! The values of an instance: `protocol::split`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::classes::Class;
use super::world::Mutator;
use crate::check::{checks, ensure, race, takes};
use crate::protocol::safepoint::World;
use crate::protocol::split::{self, Moved, StorePolicy, Stored};
use crate::protocol::version::{Versions, read_consistently};
use crate::protocol::word::Word;
use crate::sync::{Backoff, Mutex};

checks! {
    racing_first_stores, 3 preemptions, never "vars() lost an attribute or its order" {
        fails_if_the_order_is_not_recorded: Without("recording the order"),
        fails_if_a_hole_can_overwrite: Torn("word.rs", "compare-and-swap"),
    }

    a_store_and_two_deletions, 3 preemptions, never "a value was lost, or popped twice" {
        fails_with_a_torn_deletion: Torn("word.rs", "compare-and-swap"),
    }

    stores_and_a_copy, 3 preemptions, never "a copy had a state that the object never had" {
        fails_with_one_pass: Without("scanning again"),
        fails_with_relaxed_slots: Weakened("word.rs", "pair A"),
    }

    a_store_and_a_mover, 3 preemptions, never "a move lost a store" {
        fails_without_a_handshake: Without("shaking hands"),
        fails_if_the_tag_stays: Dropped("version.rs", "clear"),
        fails_if_the_type_stays_plain: Dropped("split.rs", "drain"),
        fails_with_a_torn_store: Torn("word.rs", "compare-and-swap"),
    }

    a_store_and_two_movers, 2 preemptions, never "a move lost a store" {
        fails_if_the_second_trusts_the_first: Without("shaking hands again"),
    }

    a_read_and_a_class_assignment, 3 preemptions, never "an attribute had the value of another" {
        fails_if_the_class_comes_first: Without("moving first"),
        fails_with_a_relaxed_class: Weakened("word.rs", "pair A"),
    }

    two_threads_create_one_dict, 3 preemptions, never "an attribute went to a dict that was thrown away" {
        fails_with_a_torn_creation: Torn("word.rs", "compare-and-swap"),
    }
}

const OLD: u64 = 10;
const NEW: u64 = 20;

struct Instance {
    slots: Vec<Word>,
    /// In the header: whether the values are inline.
    is_inline: Word,
    /// In the dict, as are the rest.
    is_split: Word,
    lock: Mutex<()>,
    table: Vec<Word>,
    /// An index into `orders`, which stands for the heap.
    order: Word,
    orders: RefCell<Vec<Rc<[Word]>>>,
}

impl Instance {
    fn new(values: &[u64]) -> Instance {
        Instance {
            slots: values.iter().copied().map(Word::new).collect(),
            is_inline: Word::new(1),
            is_split: Word::new(1),
            lock: Mutex::new(()),
            table: values.iter().map(|_| Word::new(0)).collect(),
            order: Word::new(0),
            orders: RefCell::new(vec![Rc::new([])]),
        }
    }

    fn order(&self) -> Rc<[Word]> {
        let current = self.order.load();
        self.orders.borrow()[current as usize].clone()
    }

    fn wait_for_move(&self) {
        while self.is_split.load() != 0 {
            Backoff::new().snooze();
        }
    }

    /// A warm store, which falls back on the generic one.
    fn store(&self, index: usize, value: u64, is_plain: bool) {
        let (slot, previous) = (&self.slots[index], index.checked_sub(1).map(|at| &self.slots[at]));
        let store = if is_plain { split::store_plain } else { split::store_guarded };
        if !(self.is_inline.load() != 0 && store(slot, previous, value)) && self.store_inline(index, value).is_err() {
            self.wait_for_move();
            self.table[index].store(value);
        }
    }

    fn store_inline(&self, index: usize, value: u64) -> Result<(), Moved> {
        if split::store(&self.slots, index, value, true)? == Stored::OutOfOrder {
            let _locked = self.lock.lock();
            split::store_locked(&self.slots, index, value, true, || self.record_order(index))?;
        }
        Ok(())
    }

    fn record_order(&self, index: usize) {
        if takes("recording the order") {
            let (order, used) = (self.order(), split::used_prefix(&self.slots));
            let order = split::moved_to_end(&order, used, index).map(|index| Word::new(index as u64)).collect();
            self.orders.borrow_mut().push(order);
            let newest = self.orders.borrow().len() - 1;
            self.order.store(newest as u64);
        }
    }

    /// The keys that have values, in the order of insertion.
    fn keys(&self) -> Vec<usize> {
        let order = self.order();
        let all = (0..self.slots.len()).map(|position| split::index_at(&order, position));
        all.filter(|&index| matches!(split::load(&self.slots[index]), Ok(Some(_)))).collect()
    }

    fn move_values(&self) {
        let _locked = self.lock.lock();
        if self.is_split.load() != 0 {
            self.is_inline.store(0);
            self.slots
                .iter()
                .zip(&self.table)
                .for_each(|(slot, entry)| entry.prepare(split::evacuate(slot).unwrap_or(0)));
            self.is_split.store(0);
        }
    }
}

/// One thread stores against the order of the keys, while another stores to a key between its two.
fn racing_first_stores() {
    let object = Instance::new(&[0; 3]);
    race(&[&|| [2, 0].into_iter().for_each(|key| object.store(key, NEW, true)), &|| object.store(1, NEW, true)]);
    ensure([[1, 2, 0], [2, 1, 0], [2, 0, 1]].iter().any(|order| object.keys() == order));
}

fn a_store_and_two_deletions() {
    let (object, values) = (Instance::new(&[OLD]), RefCell::new(Vec::new()));
    let pop = || {
        let taken = split::take(&object.slots[0]).unwrap();
        values.borrow_mut().extend(taken);
    };
    race(&[&|| object.store(0, NEW, true), &pop, &pop]);
    pop();
    values.borrow_mut().sort_unstable();
    ensure(matches!(values.borrow()[..], [NEW] | [OLD, NEW]));
}

fn stores_and_a_copy() {
    let object = Instance::new(&[OLD; 2]);
    let scan = || object.slots.iter().map(split::load).collect::<Result<Vec<_>, _>>();
    let copy = || {
        let copied = if takes("scanning again") { split::stable(scan) } else { scan().map(Some) };
        ensure(copied != Ok(Some(vec![Some(OLD), Some(NEW)])));
    };
    race(&[&copy, &|| (0..2).for_each(|key| object.store(key, NEW, true))]);
}

/// A class, and a site that stores to its instances.
struct Stores<'a> {
    class: &'a Class<'a>,
    versions: Versions,
    policy: StorePolicy,
    /// A version, and whether stores are plain under it.
    site: Cell<(u64, bool)>,
}

impl<'a> Stores<'a> {
    fn new(class: &'a Class<'a>) -> Stores<'a> {
        let stores =
            Stores { class, versions: Versions::default(), policy: StorePolicy::default(), site: Cell::default() };
        stores.specialize();
        stores
    }

    fn specialize(&self) {
        self.site.set(read_consistently(self.class, &self.versions, || self.policy.is_plain()));
    }

    fn store(&self, me: &Mutator, object: &Instance) {
        me.inside(|| {
            if self.class.tag.version() != self.site.get().0 {
                self.specialize();
            }
            object.store(0, NEW, self.site.get().1);
        });
    }

    fn unsplit(&self, me: &Mutator, object: &Instance) {
        me.inside(|| {
            let shakes = takes("shaking hands") && (takes("shaking hands again") || self.policy.is_plain());
            self.policy.guard(|change| self.class.change(change), || _ = shakes.then(|| me.handshake()));
            object.move_values();
        });
    }
}

fn a_store_and_a_mover() {
    let (world, class, object) = (World::default(), Class::new(&[]), Instance::new(&[OLD]));
    let (stores, [storer, mover]) = (Stores::new(&class), [(); 2].map(|()| Mutator::join(&world)));
    race(&[&|| stores.store(&storer, &object), &|| stores.unsplit(&mover, &object)]);
    ensure(object.table[0].load() == NEW);
}

fn a_store_and_two_movers() {
    let (world, class, object) = (World::default(), Class::new(&[]), Instance::new(&[OLD]));
    let (stores, [storer, first, second]) = (Stores::new(&class), [(); 3].map(|()| Mutator::join(&world)));
    let unsplit = |mover| stores.unsplit(mover, &object);
    race(&[&|| stores.store(&storer, &object), &|| unsplit(&first), &|| unsplit(&second)]);
    ensure(object.table[0].load() == NEW);
}

/// The old class has `x` as its first key, and the new one as its second.
fn a_read_and_a_class_assignment() {
    const X: u64 = 30;
    let (object, class) = (Instance::new(&[X, OLD]), Word::new(0));
    let assign = || {
        if takes("moving first") {
            object.move_values();
        }
        class.store(1);
        object.move_values();
    };
    let read = || {
        let index = class.load() as usize;
        let inline = if object.is_inline.load() != 0 { split::load(&object.slots[index]) } else { Err(Moved) };
        let value = inline.unwrap_or_else(|Moved| {
            object.wait_for_move();
            Some(object.table[0].load())
        });
        ensure(value == Some(X));
    };
    race(&[&assign, &read]);
}

fn two_threads_create_one_dict() {
    let (field, dicts) = (Word::new(0), [(); 2].map(|()| [Word::new(0), Word::new(0)]));
    let dict = |pointer: u64| &dicts[pointer as usize - 1];
    let store = |own: usize| dict(field.fill(own as u64 + 1))[own].store(NEW);
    race(&[&|| store(0), &|| store(1)]);
    ensure(dict(field.load()).iter().all(|value| value.load() == NEW));
}
