//! Changing the order of a dict's items, in constant time on average. Ordered dicts and caches do.

use super::*;
use crate::heap::barrier;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Left,
    Right,
}

impl Gc<Dict> {
    /// Moves a key to one end, and returns its value.
    pub fn move_to(self, t: &Thread, end: End, Hashed { key, hash }: Hashed) -> Result<Option<Value>> {
        self.unsplit(t);
        loop {
            let found = self.find(t, key, hash)?;
            let (Some(old), table, view) = (found.entry, found.table, found.table.view()) else { return Ok(None) };
            let outermost = if end == End::Left { view.counts.first() } else { view.counts.used() - 1 };
            if view.entries.get(outermost).is_some_and(|entry| std::ptr::eq(entry, old))
                && let Some(value) = value_in(&old.value)
            {
                return Ok(Some(value));
            }
            let _locked = self.lock(t);
            if self.still_holds(&found, hash)
                && let Some(value) = self.shift(t, table, end, old)
            {
                return Ok(Some(value));
            }
        }
    }

    /// As `pop_last`, from the other end.
    pub fn pop_first(self, t: &Thread) -> Result<Option<(Value, Value)>> {
        if self.is_split() || self.is_watched() {
            return self.pop_chosen(t, || self.next_item(0));
        }
        let _locked = self.lock(t);
        Ok(self.table().pop_first())
    }

    /// Drops all but the last `count` items, first moving to the end those that are `reprieved`. The dict is one that no
    /// Python code has.
    pub fn keep_last(self, t: &Thread, count: usize, is_reprieved: impl Fn(Hashed) -> bool) {
        let _locked = self.lock(t);
        // Never so many that the newest item comes first.
        let (mut reprieves, mut is_moving) = (1..count, false);
        while self.len() > count {
            let (table, view) = (self.table(), self.table().view());
            let first = &view.written()[view.counts.first()];
            let hashed = value_in(&first.key).map(|key| Hashed { key, hash: first.hash.load() });
            is_moving = is_moving || hashed.is_some_and(&is_reprieved) && reprieves.next().is_some();
            if is_moving {
                is_moving = self.shift(t, table, End::Right, first).is_none();
            } else {
                view.delete(first);
            }
        }
    }

    /// Moves an entry to one end and returns its value or, for want of room, moves to another table. The dict is locked.
    #[inline(always)]
    fn shift(self, t: &Thread, table: Gc<Table>, end: End, old: &Entry) -> Option<Value> {
        let view = table.view();
        if let Some(new) = if end == End::Left { view.move_to_start(old) } else { view.move_to_end(old) } {
            [&new.key, &new.value].into_iter().for_each(|word| barrier(table.raw(), word, word.load()));
            return value_in(&new.value);
        }
        let live = view.counts.live();
        let gap = if end == End::Left || view.counts.extent().0 > 0 { live } else { 0 };
        self.table.set(table.compacted_after(t, gap, live * 2));
        None
    }

    /// Takes out the item that `choose` finds, by its key, which suits any dict.
    pub(super) fn pop_chosen(
        self,
        t: &Thread,
        choose: impl Fn() -> Option<(usize, Value, Value)>,
    ) -> Result<Option<(Value, Value)>> {
        while let Some((_, key, _)) = choose() {
            if let Some(value) = self.remove(t, key)? {
                return Ok(Some((key, value)));
            }
            t.poll()?;
        }
        Ok(None)
    }
}

impl Table {
    fn pop_first(&self) -> Option<(Value, Value)> {
        let view = self.view();
        let entry = view.written().get(view.counts.first())?;
        item_in(entry).inspect(|_| view.delete(entry))
    }

    /// A number that grows whenever a key comes, goes or moves.
    #[inline]
    pub fn changes(&self) -> usize {
        let (start, end) = self.counts.extent();
        ((end - start) * 2).wrapping_sub(self.counts.live())
    }
}
