//! The iterators that walk a sequence by index: those of lists and tuples, and `reversed`.

use crate::builtins::container::refuse_keywords;
use crate::object::exceptions::{IndexError, StopIteration};
use crate::ops::native::prelude::*;

traced! {
    /// Threads that share one may repeat or skip an item.
    pub struct Walk {
        /// `None` once it has ended.
        sequence: Field<Option<Value>>,
        index: Scalar<i64>,
    }
}

class! {
    pub static LIST_ITERATOR = "list_iterator" for Walk, members [OVER_LIST, FORWARD], snapshot rest;
    pub static TUPLE_ITERATOR = "tuple_iterator", like Walk, members [OVER_TUPLE, FORWARD], snapshot rest;
    pub static LIST_REVERSE_ITERATOR = "list_reverseiterator", like Walk, members [BACK_OVER_LIST, BACKWARD], snapshot rest_backward;
    /// An iterator over the items of a sequence, from the last to the first.
    pub static REVERSED = "reversed", like Walk, members [BACK_OVER_ANY, BACKWARD], flags [BASE];
}

/// As `ops::next`, with no call if the iterator is that of a list, as the source of an adapter mostly is.
#[inline(always)]
pub fn next_inline(t: &Thread, iterator: Value) -> Result<Option<Value>> {
    match iterator.cast::<Walk>().filter(|walk| walk.class().native.is_some_and(|def| def.is(&LIST_ITERATOR))) {
        Some(walk) => t.poll().map(|()| walk.step(1, |list, at| list.cast::<List>()?.get(at))),
        None => ops::next(t, iterator),
    }
}

/// Ends a walk forward, and returns the items that it had still to give.
fn rest(t: &Thread, walk: Value) -> Result<Values<'_>> {
    let (sequence, index) = Gc::<Walk>::require(t, walk)?.end();
    Ok(match (sequence.cast::<List>(), sequence.cast::<Tuple>()) {
        (Some(list), _) => list.slice_to_values(t, |len| index.min(len)..len),
        (_, tuple) => Values::from_slice(t, tuple.and_then(|tuple| tuple.items().get(index..)).unwrap_or_default()),
    })
}

/// As `rest`, backward over a list.
fn rest_backward(t: &Thread, walk: Value) -> Result<Values<'_>> {
    let (sequence, index) = Gc::<Walk>::require(t, walk)?.end();
    let positions = |len| (0..if index < len { index + 1 } else { 0 }).rev();
    Ok(sequence.cast::<List>().map_or_else(|| Values::new(t), |list| list.pick_to_values(t, positions)))
}

impl Walk {
    /// Returns the sequence, or `None` if it had ended, and the index.
    fn end(&self) -> (Value, usize) {
        let sequence = self.sequence.get().unwrap_or(Value::NONE);
        self.sequence.set(None);
        (sequence, self.index.get() as usize)
    }

    #[inline]
    pub fn new(t: &Thread, class: &'static ClassDef, sequence: Value, index: i64) -> Gc<Walk> {
        t.new_of(class, Walk::at(sequence, index))
    }

    #[inline]
    fn at(sequence: Value, index: i64) -> Walk {
        Walk { sequence: Field::new(Some(sequence)), index: index.into() }
    }

    #[inline(always)]
    fn step(&self, stride: i64, item_at: impl FnOnce(Value, usize) -> Option<Value>) -> Option<Value> {
        let index = self.index.get();
        let item = item_at(self.sequence.get()?, index as usize);
        match item {
            Some(_) => self.index.set(index + stride),
            None => self.sequence.set(None),
        }
        item
    }
}

impl Gc<Walk> {
    /// The length of the sequence, unless the walk has ended. Only `reversed` asks the object itself.
    fn len(self, t: &Thread) -> Result<Option<i64>> {
        let Some(sequence) = self.sequence.get() else { return Ok(None) };
        let own = sequence.cast::<List>().map(|list| list.len()).or_else(|| Some(sequence.cast::<Tuple>()?.len()));
        let own = own.filter(|_| !self.class().derives_from(&REVERSED));
        Ok(Some(own.map_or_else(|| ops::len(t, sequence), Ok)? as i64))
    }

    fn reduce(self, t: &Thread, maker: Value) -> Result<Value> {
        let is_of_list = [&LIST_ITERATOR, &LIST_REVERSE_ITERATOR].iter().any(|def| self.class().derives_from(def));
        match self.sequence.get() {
            Some(sequence) => (maker, (sequence,), self.index.get()).into_value(t),
            None if is_of_list => (maker, (List::new(t),)).into_value(t),
            None => (maker, (Tuple::empty(t),)).into_value(t),
        }
    }
}

methods! { OVER_LIST:
    next fn __next__(t, this: Gc<Walk>) -> Result<Option<Value>> {
        Ok(this.step(1, |list, at| list.cast::<List>()?.get(at)))
    }
}

methods! { OVER_TUPLE:
    next fn __next__(t, this: Gc<Walk>) -> Result<Option<Value>> {
        Ok(this.step(1, |tuple, at| tuple.cast::<Tuple>()?.items().get(at).copied()))
    }
}

methods! { BACK_OVER_LIST:
    next fn __next__(t, this: Gc<Walk>) -> Result<Option<Value>> {
        Ok(this.step(-1, |list, at| list.cast::<List>()?.get(at)))
    }

    fn __reduce__(t, this: Gc<Walk>) -> Result<Value> { this.reduce(t, ops::import_from(t, "builtins", "reversed")?) }
}

methods! { BACK_OVER_ANY:
    fn __new__(t, class: Gc<Type>, sequence: Value, /, **keywords) -> Result<Value> {
        refuse_keywords(t, class, "reversed", keywords)?;
        if let Some(list) = sequence.exact::<List>() {
            return Ok(Walk::new(t, &LIST_REVERSE_ITERATOR, sequence, list.len() as i64 - 1).into());
        }
        match sequence.class(t).lookup(t, name!(t, "__reversed__")) {
            Some(method) if !method.is_none() => ops::call_bound(t, method, sequence, Arguments::default()),
            None if ops::has_special(t, sequence, name!(t, "__getitem__")) => {
                t.new_as(class, Walk::at(sequence, ops::len(t, sequence)? as i64 - 1)).map(Gc::value)
            }
            _ => raise!(TypeError, "'{}' object is not reversible", sequence.type_name()),
        }
    }

    next fn __next__(t, this: Gc<Walk>) -> Result<Option<Value>> {
        let mut failure = None;
        let item = this.step(-1, |sequence, at| {
            let index = Value::int(t, i64::try_from(at).ok()?);
            let by_method = || ops::get_item(t, sequence, index).map_err(|error| failure = Some(error)).ok();
            sequence.exact::<Tuple>().map_or_else(by_method, |tuple| tuple.items().get(at).copied())
        });
        failure.filter(|error| !error.is(&IndexError) && !error.is(&StopIteration)).map_or(Ok(item), Err)
    }

    fn __reduce__(t, this: Gc<Walk>) -> Result<Value> { this.reduce(t, this.class().into()) }
}

methods! { FORWARD:
    fn __length_hint__(t, this: Gc<Walk>) -> Result<i64> {
        let index = this.index.get();
        Ok(this.len(t)?.filter(|_| index >= 0).map_or(0, |len| (len - index).max(0)))
    }

    fn __reduce__(t, this: Gc<Walk>) -> Result<Value> { this.reduce(t, ops::import_from(t, "builtins", "iter")?) }

    fn __setstate__(t, this: Gc<Walk>, index: i64, /) -> Result<()> {
        let lowest = if this.class().derives_from(&LIST_ITERATOR) { -1 } else { 0 };
        this.len(t)?.inspect(|&len| this.index.set(index.clamp(lowest, len)));
        Ok(())
    }
}

methods! { BACKWARD:
    fn __length_hint__(t, this: Gc<Walk>) -> Result<i64> {
        let count = this.index.get() + 1;
        Ok(this.len(t)?.filter(|&len| count <= len).map_or(0, |_| count))
    }

    fn __setstate__(t, this: Gc<Walk>, index: i64, /) -> Result<()> {
        this.len(t)?.inspect(|&len| this.index.set(index.clamp(-1, len - 1)));
        Ok(())
    }
}
