//! The iterators that combine the items of others.

use super::{next_or_release, source_of};
use crate::builtins::container::refuse_keywords;
use crate::builtins::iteration::{gather, iterators_of, next_inline, unless_stopped};
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

traced! {
    pub struct Accumulate {
        iterator: Value,
        function: Option<Value>,
        /// Until it has been given.
        initial: Field<Option<Value>>,
        total: Field<Option<Value>>,
    }

    pub struct Batched {
        source: Field<Option<Value>>,
        size: usize,
        is_strict: bool,
    }

    pub struct Pairwise {
        source: Field<Option<Value>>,
        previous: Field<Option<Value>>,
    }

    pub struct StarMap {
        function: Value,
        iterator: Value,
    }

    pub struct ZipLongest {
        /// Each becomes `None` as it ends.
        iterators: Gc<List>,
        active: Scalar<usize>,
        filler: Value,
    }

    pub struct GroupBy {
        iterator: Value,
        key_function: Option<Value>,
        /// An item that has been read but not given out, and its key.
        item: Field<Option<Value>>,
        key: Field<Value>,
        /// The one group that may still give items.
        group: Field<Option<Gc<Group>>>,
    }

    pub struct Group {
        parent: Gc<GroupBy>,
        key: Value,
    }
}

class! {
    /// An iterator over running totals, or the running results of `func`.
    pub static ACCUMULATE = "itertools.accumulate" for Accumulate, members [ACCUMULATE_METHODS], flags [BASE];
    /// An iterator over tuples of `n` items. The last may be shorter, unless `strict`.
    pub static BATCHED = "itertools.batched" for Batched, members [BATCHED_METHODS], flags [BASE];
    /// An iterator over each item paired with the next.
    pub static PAIRWISE = "itertools.pairwise" for Pairwise, members [PAIRWISE_METHODS], flags [BASE];
    /// An iterator over `function(*item)` for each item.
    pub static STAR_MAP = "itertools.starmap" for StarMap, members [STAR_MAP_METHODS], flags [BASE];
    /// As `zip`, but it goes on until every iterable has ended, with `fillvalue` for those that have.
    pub static ZIP_LONGEST = "itertools.zip_longest" for ZipLongest, members [ZIP_METHODS], flags [BASE];
    /// An iterator over the runs of items with equal keys, each as its key and an iterator.
    pub static GROUP_BY = "itertools.groupby" for GroupBy, members [GROUP_BY_METHODS], flags [BASE];
    pub static GROUP = "itertools._grouper" for Group, members [GROUP_METHODS];
}

methods! { ACCUMULATE_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, func: Value = Value::NONE, *, initial: Value = Value::NONE)
    -> Result<Gc<Accumulate>> {
        let (iterator, initial) = (ops::iter(t, iterable)?, Field::new(initial.not_none()));
        t.new_as(class, Accumulate { iterator, function: func.not_none(), initial, total: Field::default() })
    }

    next fn __next__(t, this: Gc<Accumulate>) -> Result<Option<Value>> {
        let total = unless_stopped(this.next_total(t))?;
        Ok(total.inspect(|_| this.total.set(total)))
    }
}

impl Accumulate {
    fn next_total(&self, t: &Thread) -> Result<Option<Value>> {
        if self.initial.get().is_some() {
            return Ok(self.initial.swap(None));
        }
        match (next_inline(t, self.iterator)?, self.total.get(), self.function) {
            (Some(item), Some(total), None) => ops::binary(t, BinaryOp::Add, total, item).map(Some),
            (Some(item), Some(total), Some(function)) => ops::call(t, function, &[total, item]).map(Some),
            (item, ..) => Ok(item),
        }
    }
}

methods! { BATCHED_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, n: i64, *, strict: bool = false) -> Result<Gc<Batched>> {
        let Ok(size @ 1..) = usize::try_from(n) else { raise!(ValueError, "n must be at least one") };
        t.new_as(class, Batched { source: source_of(t, iterable)?, size, is_strict: strict })
    }

    next fn __next__(t, this: Gc<Batched>) -> Result<Option<Value>> {
        let (mut few, mut many, mut len) = ([Value::NONE; 8], Values::new(t), 0);
        while len < this.size && let Some(item) = next_or_release(t, &this.source)? {
            if this.size > few.len() { many.push(item) } else { few[len] = item }
            len += 1;
        }
        if this.is_strict && (1..this.size).contains(&len) {
            raise!(ValueError, "batched(): incomplete batch");
        }
        Ok((len > 0).then(|| Tuple::new(t, if many.is_empty() { &few[..len] } else { &many }).into()))
    }
}

methods! { PAIRWISE_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, /, **keywords) -> Result<Gc<Pairwise>> {
        refuse_keywords(t, class, "pairwise", keywords)?;
        t.new_as(class, Pairwise { source: source_of(t, iterable)?, previous: Field::default() })
    }

    next fn __next__(t, this: Gc<Pairwise>) -> Result<Option<Value>> {
        if this.previous.get().is_none() {
            this.previous.set(next_or_release(t, &this.source)?);
        }
        let Some(first) = this.previous.get() else { return Ok(None) };
        let second = next_or_release(t, &this.source)?;
        this.previous.set(second);
        Ok(second.map(|second| Tuple::new(t, &[first, second]).into()))
    }
}

methods! { STAR_MAP_METHODS:
    fn __new__(t, class: Gc<Type>, function: Value, iterable: Value, /, **keywords) -> Result<Gc<StarMap>> {
        refuse_keywords(t, class, "starmap", keywords)?;
        t.new_as(class, StarMap { function, iterator: ops::iter(t, iterable)? })
    }

    next fn __next__(t, this: Gc<StarMap>) -> Result<Option<Value>> {
        let Some(arguments) = next_inline(t, this.iterator)? else { return Ok(None) };
        unless_stopped(ops::call(t, this.function, ops::to_tuple(t, arguments)?.items()).map(Some))
    }
}

methods! { ZIP_METHODS:
    fn __new__(t, class: Gc<Type>, *iterables, fillvalue: Value = Value::NONE) -> Result<Gc<ZipLongest>> {
        let iterators = List::from_slice(t, iterators_of(t, iterables)?.items());
        t.new_as(class, ZipLongest { iterators, active: iterables.len().into(), filler: fillvalue })
    }

    next fn __next__(t, this: Gc<ZipLongest>) -> Result<Option<Value>> {
        if this.active.get() == 0 {
            return Ok(None);
        }
        gather(t, this.iterators.len(), |at| this.next_of(t, at), |items| Ok(Tuple::new(t, items).into()))
    }
}

impl ZipLongest {
    fn next_of(&self, t: &Thread, at: usize) -> Result<Option<Value>> {
        if let Some(iterator) = self.iterators.get(at).and_then(Value::not_none) {
            if let Some(item) = next_inline(t, iterator).inspect_err(|_| self.active.set(0))? {
                return Ok(Some(item));
            }
            let mut iterators = self.iterators.write(t);
            self.active.set(self.active.get().saturating_sub(usize::from(iterators[at] == iterator)));
            iterators.set(at, Value::NONE);
        }
        Ok((self.active.get() > 0).then_some(self.filler))
    }
}

methods! { GROUP_BY_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, key: Value = Value::NONE) -> Result<Gc<GroupBy>> {
        let (iterator, (item, group)) = (ops::iter(t, iterable)?, Default::default());
        t.new_as(class, GroupBy { iterator, key_function: key.not_none(), item, key: Field::new(Value::NONE), group })
    }

    next fn __next__(t, this: Gc<GroupBy>) -> Result<Option<Value>> {
        while let Some(key) = unless_stopped(this.peek_key(t))? {
            if !this.group.get().map_or(Ok(false), |group| ops::equal(t, group.key, key))? {
                let group = t.new(Group { parent: this, key });
                this.group.set(Some(group));
                return (key, group).into_value(t).map(Some);
            }
            this.item.set(None);
        }
        Ok(None)
    }
}

impl GroupBy {
    /// The key of the next item, which is read if it has not been.
    fn peek_key(&self, t: &Thread) -> Result<Option<Value>> {
        if self.item.get().is_none() {
            let Some(item) = next_inline(t, self.iterator)? else { return Ok(None) };
            self.key.set(self.key_function.map_or(Ok(item), |function| ops::call(t, function, &[item]))?);
            self.item.set(Some(item));
        }
        Ok(Some(self.key.get()))
    }
}

methods! { GROUP_METHODS:
    next fn __next__(t, this: Gc<Group>) -> Result<Option<Value>> {
        if this.parent.group.get() == Some(this)
            && let Some(key) = unless_stopped(this.parent.peek_key(t))?
            && ops::equal(t, this.key, key)?
        {
            return Ok(this.parent.item.get().inspect(|_| this.parent.item.set(None)));
        }
        Ok(None)
    }
}
