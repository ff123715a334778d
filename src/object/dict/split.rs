//! The `__dict__` of an instance whose values are inline: a live view of them. The protocol is `protocol::split`.
//!
//! The dict also holds what does not fit in the instance, both written only under its lock: the values of keys that were
//! added after the instance was made, and the order of insertion once that differs from the order of the keys.

use super::table::{item_in, value_in};
use crate::heap::barrier;
use crate::object::*;
use crate::protocol::split::{self, Moved, Stored};
use crate::protocol::word::Word;
use crate::sync::Backoff;

type Attempt<T> = std::result::Result<T, Moved>;

traced! {
    pub struct Split {
        owner: Gc<Instance>,
        /// The class whose keys these are, even once the owner has been given another.
        class: Gc<Type>,
        inline_count: usize,
        overflow: Field<Gc<Array>>,
        /// The indices of the first so many keys, as inserted. Later keys follow in their own order.
        order: Field<Gc<Array>>,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storing {
    Overwrite,
    IfAbsent,
}

fn as_value(bits: u64) -> Value {
    // SAFETY: the protocol hands out only what was stored as a value.
    unsafe { Value::from_bits(bits) }
}

impl Split {
    pub(in crate::object) fn shape(&self) -> Shape {
        Shape::with_count(self.owner, self.class, self.inline_count)
    }

    fn slots<'a>(&self) -> impl Iterator<Item = &'a Word> + use<'a> {
        self.shape().inline().iter().chain(self.overflow.get().filled())
    }

    /// The value of a key past the inline ones.
    pub(in crate::object) fn overflowed(&self, index: usize) -> Attempt<Option<Value>> {
        let slot = self.overflow.get().filled().get(index - self.inline_count);
        Ok(slot.map_or(Ok(None), split::load)?.map(as_value))
    }

    pub(super) fn len(&self) -> Attempt<usize> {
        self.slots().try_fold(0, |count, slot| Ok(count + usize::from(split::load(slot)?.is_some())))
    }

    pub(super) fn positions(&self) -> usize {
        self.inline_count + self.overflow.get().filled().len()
    }

    /// The first item at any of `positions`.
    pub(super) fn scan(&self, positions: impl Iterator<Item = usize>) -> Attempt<Option<(usize, Value, Value)>> {
        let (shape, order) = (self.shape(), self.order.get());
        for position in positions {
            let index = split::index_at(order.filled(), position);
            if let Some((value, key)) =
                shape.at(index)?.and_then(|value| Some((value, self.class.keys.get().key_at(index)?)))
            {
                return Ok(Some((position, key, value)));
            }
        }
        Ok(None)
    }

    /// Stores where a plain store cannot. The dict is locked.
    fn store_locked(&self, t: &Thread, index: usize, value: Value, storing: Storing) -> Attempt<Value> {
        let inline = self.shape().inline();
        let (holder, slots, at) = match index.checked_sub(inline.len()) {
            None => (self.owner.raw(), inline, index),
            Some(at) => {
                split::skip(inline);
                let mut overflow = self.overflow.get();
                if at >= overflow.cells().len() {
                    overflow = Array::grown(t, overflow, at * 2 + 2);
                    self.overflow.set(overflow);
                }
                overflow.items().set_len(overflow.filled().len().max(at + 1));
                (overflow.raw(), overflow.filled(), at)
            }
        };
        let overwrite = storing == Storing::Overwrite;
        if let Stored::Kept(bits) =
            split::store_locked(slots, at, value.bits(), overwrite, || self.move_to_end(t, index))?
        {
            return Ok(as_value(bits));
        }
        barrier(holder, &slots[at], value.bits());
        Ok(value)
    }

    fn move_to_end(&self, t: &Thread, index: usize) {
        let used = split::used_prefix(self.shape().inline()) + self.overflow.get().filled().len();
        let order = split::moved_to_end(self.order.get().filled(), used, index);
        self.order.set(Array::of(t, used, order.map(|index| Value::small(index as i64).bits())));
    }

    /// A table of the `values`, which are by key index.
    fn table_of(&self, t: &Thread, values: &[Option<u64>]) -> Gc<Table> {
        let (order, keys) = (self.order.get(), self.class.keys.get().view().written());
        let table = Table::allocate(&t.mutator, values.iter().flatten().count() + 1);
        for index in (0..values.len()).map(|position| split::index_at(order.filled(), position)) {
            if let Some(&Some(bits)) = values.get(index) {
                table.view().push(keys[index].hash.load(), keys[index].key.load(), bits);
            }
        }
        table
    }
}

impl Dict {
    pub(in crate::object) fn viewing(t: &Thread, shape: Shape) -> Gc<Dict> {
        let empty = || Field::new(t.roots().empty_array);
        let (owner, class, inline_count) = (shape.object(), shape.class(), shape.inline().len());
        let body = Split { owner, class, inline_count, overflow: empty(), order: empty() };
        // SAFETY: the cell has that kind and size.
        let split = unsafe { Gc::init(t.mutator.allocate(Gc::<Split>::END, 0, Kind::Split as u8, 0), body) };
        t.new(Dict { table: Field::new(t.roots().split_table), split: Field::new(Some(split)) })
    }

    pub(in crate::object) fn split(&self) -> Option<Gc<Split>> {
        self.split.get()
    }

    /// `None` if the dict is not split, or has just stopped being so.
    #[inline(always)]
    pub(super) fn read_split<R>(&self, read: impl FnOnce(Gc<Split>) -> Attempt<R>) -> Option<R> {
        read(self.split.get()?).inspect_err(|Moved| self.wait_for_move()).ok()
    }

    /// The mover holds the lock, and so reaches no safepoint before it finishes.
    #[cold]
    pub(in crate::object) fn wait_for_move(&self) {
        let backoff = Backoff::new();
        while self.is_split() {
            backoff.snooze();
        }
    }

    #[inline(never)]
    pub(super) fn get_from_split(&self, t: &Thread, key: Value, hash: u64) -> Result<Option<Value>> {
        let Some(keys) = self.split().map(|split| Dict::around(split.class.keys.get())) else {
            return self.get(t, key);
        };
        let shared = keys.find(t, key, hash)?.entry.and_then(item_in).and_then(|(name, _)| Name::of(name.cast()?));
        match shared {
            Some(name) => Ok(self.get_name(name)),
            None if self.is_split() => Ok(None),
            None => Ok(self.find(t, key, hash)?.entry.and_then(|entry| value_in(&entry.value))),
        }
    }
}

impl Gc<Dict> {
    /// `None` if the dict had to become unsplit, and the store is still to do.
    #[inline(never)]
    pub(super) fn store_to_split(self, t: &Thread, key: Value, value: Value, storing: Storing) -> Option<Value> {
        let split = self.split()?;
        let Some(index) = key.exact::<Str>().and_then(|key| split.class.shared_key(t, t.intern(key))) else {
            self.unsplit(t);
            return None;
        };
        match split.shape().try_store(index, value, storing) {
            Ok(None) => {
                let _locked = self.lock(t);
                self.read_split(|split| split.store_locked(t, index, value, storing))
            }
            attempt => self.read_split(|_| attempt).flatten(),
        }
    }

    /// `None` if the dict is unsplit, and the removal is still to do.
    #[inline(never)]
    pub(super) fn remove_from_split(
        self,
        t: &Thread,
        key: Value,
        test: &dyn Fn(Value) -> bool,
    ) -> Option<Option<Value>> {
        let Some(name) = key.exact::<Str>().map(|key| t.intern(key)) else {
            self.unsplit(t);
            return None;
        };
        let _locked = self.lock(t);
        self.read_split(|split| {
            let slot = split.class.key_index(name).and_then(|index| split.slots().nth(index));
            let Some(slot) = slot.filter(|_| self.get_name(name).is_some_and(test)) else { return Ok(None) };
            Ok(split::take(slot)?.map(as_value))
        })
    }

    pub(super) fn clear_split(self, t: &Thread) -> bool {
        let _locked = self.lock(t);
        self.read_split(|split| split.slots().try_for_each(|slot| split::take(slot).map(drop))).is_some()
    }

    /// `None` if the dict is unsplit, or had to become so because stores kept racing the copy.
    #[inline]
    pub(super) fn snapshot_split(self, t: &Thread) -> Option<Gc<Table>> {
        self.split()?;
        let locked = self.lock(t);
        let copied = self.read_split(|split| {
            let values = split::stable(|| split.slots().map(split::load).collect::<Attempt<Vec<_>>>())?;
            Ok(values.map(|values| split.table_of(t, &values)))
        })?;
        drop(locked);
        if copied.is_none() {
            self.unsplit(t);
        }
        copied
    }

    /// Moves the values out of the instance for good. A safepoint.
    pub fn unsplit(self, t: &Thread) {
        let Some(split) = self.split() else { return };
        let class = split.class;
        class.store_policy.guard(|change| class.change_quietly(t, change), || t.mutator.handshake());
        let _locked = self.lock(t);
        if self.is_split() {
            // First, so that whoever sees an item of the new table knows that the shared keys no longer tell all.
            split.shape().close();
            let values: Vec<_> = split.slots().map(split::evacuate).collect();
            self.table.set(split.table_of(t, &values));
            self.split.set(None);
        }
    }
}
