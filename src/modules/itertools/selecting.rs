//! The iterators that pass on some of the items of another.

use super::{next_or_release, source_of};
use crate::builtins::container::refuse_keywords;
use crate::builtins::iteration::{Filter, next_inline, unless_stopped};
use crate::ops::native::prelude::*;

traced! {
    pub struct Compress {
        data: Value,
        selectors: Value,
    }

    /// The body of `takewhile` and `dropwhile`.
    pub struct While {
        predicate: Value,
        iterator: Value,
        has_failed: Scalar<bool>,
    }

    pub struct Islice {
        source: Field<Option<Value>>,
        /// How many items have been taken from the source.
        taken: Scalar<usize>,
        /// The position of the next item to pass on.
        wanted: Scalar<usize>,
        stop: usize,
        step: usize,
    }
}

class! {
    /// An iterator over the items of `data` whose counterparts in `selectors` are true.
    pub static COMPRESS = "itertools.compress" for Compress, members [COMPRESS_METHODS], flags [BASE];
    /// An iterator over the items before the first for which the predicate is false.
    pub static TAKE_WHILE = "itertools.takewhile" for While, members [TAKE_METHODS], flags [BASE];
    /// An iterator over the items from the first for which the predicate is false.
    pub static DROP_WHILE = "itertools.dropwhile", like While, members [DROP_METHODS], flags [BASE];
    /// An iterator over the items for which a function is false, or which are false themselves if it is None.
    pub static FILTER_FALSE = "itertools.filterfalse", like Filter, members [FILTER_METHODS], flags [BASE];
    /// An iterator over a slice of an iterable: `islice(iterable, stop)` or `islice(iterable, start, stop[, step])`.
    pub static ISLICE = "itertools.islice" for Islice, members [ISLICE_METHODS], flags [BASE];
}

methods! { COMPRESS_METHODS:
    fn __new__(t, class: Gc<Type>, data: Value, selectors: Value) -> Result<Gc<Compress>> {
        t.new_as(class, Compress { data: ops::iter(t, data)?, selectors: ops::iter(t, selectors)? })
    }

    next fn __next__(t, this: Gc<Compress>) -> Result<Option<Value>> {
        while let Some(item) = next_inline(t, this.data)?
            && let Some(selector) = next_inline(t, this.selectors)?
        {
            if ops::is_true(t, selector)? {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

impl While {
    fn new(t: &Thread, class: Gc<Type>, predicate: Value, iterable: Value) -> Result<Gc<While>> {
        t.new_as(class, While { predicate, iterator: ops::iter(t, iterable)?, has_failed: Scalar::default() })
    }

    /// Whether the predicate has held for every item, this one included.
    #[inline(always)]
    fn still_holds(&self, t: &Thread, item: Value) -> Result<bool> {
        if !self.has_failed.get() && !ops::is_true(t, ops::call(t, self.predicate, &[item])?)? {
            self.has_failed.set(true);
        }
        Ok(!self.has_failed.get())
    }
}

methods! { TAKE_METHODS:
    fn __new__(t, class: Gc<Type>, predicate: Value, iterable: Value, /, **keywords) -> Result<Gc<While>> {
        refuse_keywords(t, class, "takewhile", keywords).and_then(|()| While::new(t, class, predicate, iterable))
    }

    next fn __next__(t, this: Gc<While>) -> Result<Option<Value>> {
        let item = if this.has_failed.get() { None } else { next_inline(t, this.iterator)? };
        let Some(item) = item else { return Ok(None) };
        unless_stopped(this.still_holds(t, item).map(|holds| holds.then_some(item)))
    }
}

methods! { DROP_METHODS:
    fn __new__(t, class: Gc<Type>, predicate: Value, iterable: Value, /, **keywords) -> Result<Gc<While>> {
        refuse_keywords(t, class, "dropwhile", keywords).and_then(|()| While::new(t, class, predicate, iterable))
    }

    next fn __next__(t, this: Gc<While>) -> Result<Option<Value>> {
        if this.has_failed.get() {
            return next_inline(t, this.iterator);
        }
        while let Some(item) = next_inline(t, this.iterator)? {
            match this.still_holds(t, item) {
                Ok(true) => {}
                outcome => return unless_stopped(outcome.map(|_| Some(item))),
            }
        }
        Ok(None)
    }
}

methods! { FILTER_METHODS:
    fn __new__(t, class: Gc<Type>, function: Value, iterable: Value, /, **keywords) -> Result<Gc<Filter>> {
        refuse_keywords(t, class, "filterfalse", keywords).and_then(|()| Filter::new(t, class, function, iterable))
    }

    next fn __next__(t, this: Gc<Filter>) -> Result<Option<Value>> { unless_stopped(this.next_that_is(t, false)) }
}

methods! { ISLICE_METHODS:
    fn __new__(
        t, class: Gc<Type>, iterable: Value, first: Value, second: Option<Value> = None,
        step: Value = Value::NONE, /, **keywords
    ) -> Result<Gc<Islice>> {
        refuse_keywords(t, class, "islice", keywords)?;
        let (start, stop) = second.map_or((Value::NONE, first), |stop| (first, stop));
        t.new_as(class, Islice::new(t, iterable, [start, stop, step])?)
    }

    next fn __next__(t, this: Gc<Islice>) -> Result<Option<Value>> {
        loop {
            let (taken, wanted) = (this.taken.get(), this.wanted.get());
            if taken >= wanted && taken >= this.stop {
                this.source.set(None);
            }
            let Some(item) = next_or_release(t, &this.source)? else { return Ok(None) };
            this.taken.set(taken + 1);
            if taken >= wanted {
                this.wanted.set(wanted.saturating_add(this.step).min(this.stop));
                return Ok(Some(item));
            }
        }
    }
}

impl Islice {
    fn new(t: &Thread, iterable: Value, [start, stop, step]: [Value; 3]) -> Result<Islice> {
        const RANGE: &str = "must be None or an integer: 0 <= x <= sys.maxsize.";
        let size = |bound: Value, default| match bound {
            Value::NONE => Some(default),
            _ => usize::try_from(ops::to_i64(t, bound).ok()?).ok(),
        };
        let Some(stop) = size(stop, usize::MAX) else { raise!(ValueError, "Stop argument for islice() {RANGE}") };
        let Some(start) = size(start, 0) else { raise!(ValueError, "Indices for islice() {RANGE}") };
        let Some(step @ 1..) = size(step, 1) else {
            raise!(ValueError, "Step for islice() must be a positive integer or None.");
        };
        Ok(Islice { source: source_of(t, iterable)?, taken: Scalar::default(), wanted: start.into(), stop, step })
    }
}
