//! `_queue`

use super::thread::sleep::{Patience, Sleepers};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_queue",
    doc: "The native part of the queue module.",
    classes: &[&SIMPLE_QUEUE, &EMPTY],
    ..ModuleDef::EMPTY
};

traced! {
    pub struct SimpleQueue {
        /// Its lock guards the two counts.
        items: Gc<List>,
        /// The items before this one have been taken.
        head: Scalar<usize>,
        len: Scalar<usize>,
        getters: Sleepers,
    }
}

class! {
    /// A first-in, first-out queue with no limit on its size.
    static SIMPLE_QUEUE = "_queue.SimpleQueue" for SimpleQueue, members [METHODS], flags [BASE, WEAK];

    /// The queue had no item to give in time.
    static EMPTY = "_queue.Empty", bases [exceptions::Exception], flags [BASE];
}

impl SimpleQueue {
    fn put(&self, t: &Thread, item: Value) {
        let mut items = self.items.write(t);
        items.push(item);
        self.len.set(self.len.get() + 1);
        let is_awaited = !self.getters.is_empty();
        drop(items);
        if is_awaited {
            self.getters.wake_first();
        }
    }

    fn take(&self, t: &Thread) -> Option<Value> {
        let mut items = self.items.write(t);
        let head = self.head.get();
        let item = self.items.get(head)?;
        items.set(head, Value::NONE);
        self.len.set(self.len.get() - 1);
        // Closing the gap only once it outgrows the rest moves each item once, on average.
        let is_sparse = head >= self.len.get().max(32);
        if is_sparse {
            items.splice(0..head + 1, &[]);
        }
        self.head.set(if is_sparse { 0 } else { head + 1 });
        Some(item)
    }

    fn get(&self, t: &Thread, patience: Patience) -> Result<Value> {
        let mut item = self.take(t);
        if item.is_none() {
            let take = || {
                item = self.take(t);
                item.is_some()
            };
            self.getters.wait(t, patience, || self.len.get() != 0, take)?;
        }
        item.ok_or_else(|| Error::with_args(t, &EMPTY, &[]))
    }
}

fn patience(t: &Thread, block: bool, timeout: Value) -> Result<Patience> {
    match timeout.not_none() {
        _ if !block => Ok(Patience::None),
        None => Ok(Patience::Endless),
        Some(seconds) => Patience::of_seconds(ops::to_f64(t, seconds)?)?
            .ok_or_else(|| error!(ValueError, "'timeout' must be a non-negative number")),
    }
}

fn create(t: &Thread, class: Gc<Type>, arguments: Arguments) -> Result<Gc<SimpleQueue>> {
    let has_own_init =
        || class.lookup(t, name!(t, "__init__")).is_some_and(|init| !ops::is_native_of(t, init, Instance::KIND));
    if !arguments.values.is_empty() && !has_own_init() {
        raise!(TypeError, "SimpleQueue() takes no arguments");
    }
    let (head, len, getters) = Default::default();
    t.new_as(class, SimpleQueue { items: List::new(t), head, len, getters })
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<SimpleQueue>> { create(t, class, arguments) }

    /// Add an item. It never blocks; the other arguments are there to match Queue.
    fn put(t, this: Gc<SimpleQueue>, /, item: Value, block: bool = true, timeout: Value = Value::NONE) -> () {
        this.put(t, item)
    }

    /// Add an item.
    fn put_nowait(t, this: Gc<SimpleQueue>, /, item: Value) -> () { this.put(t, item) }

    /// Take the oldest item, waiting for one if `block` is true. Raise Empty if none comes in time.
    fn get(t, this: Gc<SimpleQueue>, /, block: bool = true, timeout: Value = Value::NONE) -> Result<Value> {
        this.get(t, patience(t, block, timeout)?)
    }

    /// Take the oldest item, or raise Empty.
    fn get_nowait(t, this: Gc<SimpleQueue>) -> Result<Value> { this.get(t, Patience::None) }

    /// Whether the queue has no items just now.
    fn empty(t, this: Gc<SimpleQueue>) -> bool { this.len.get() == 0 }

    /// The count of items just now.
    fn qsize(t, this: Gc<SimpleQueue>) -> usize { this.len.get() }

    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> {
        crate::builtins::generic_alias::new(t, class, key)
    }
}
