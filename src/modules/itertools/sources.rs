//! `count`, `repeat`, `cycle` and `chain`.

use super::{next_or_release, source_of};
use crate::builtins::container::{GENERIC, refuse_keywords};
use crate::builtins::iteration::{advance, next_inline};
use crate::ops::native::prelude::*;

traced! {
    pub struct Count {
        next: Field<Value>,
        step: Value,
    }

    pub struct Repeat {
        item: Value,
        /// Negative for no end.
        remaining: Scalar<i64>,
    }

    pub struct Cycle {
        source: Field<Option<Value>>,
        saved: Gc<List>,
        index: Scalar<usize>,
    }

    pub struct Chain {
        iterables: Field<Option<Value>>,
        current: Field<Option<Value>>,
    }
}

class! {
    /// An endless iterator over `start`, `start + step` and so on.
    pub static COUNT = "itertools.count" for Count, members [COUNT_METHODS], flags [BASE];
    /// An iterator that gives one object, endlessly or so many times.
    pub static REPEAT = "itertools.repeat" for Repeat, members [REPEAT_METHODS], flags [BASE];
    /// An iterator over the items of an iterable, again and again.
    pub static CYCLE = "itertools.cycle" for Cycle, members [CYCLE_METHODS], flags [BASE];
    /// An iterator over the items of each iterable in turn.
    pub static CHAIN = "itertools.chain" for Chain, members [CHAIN_METHODS, GENERIC], flags [BASE];
}

methods! { COUNT_METHODS:
    fn __new__(t, class: Gc<Type>, start: Value = Value::small(0), step: Value = Value::small(1)) -> Result<Gc<Count>> {
        let conversions = [name!(t, "__index__"), name!(t, "__int__"), name!(t, "__float__")];
        let converts = |value| conversions.iter().any(|&name| ops::has_special(t, value, name));
        let is_number = |value: Value| value.kind() == Kind::Complex || converts(value);
        if !is_number(start) || !is_number(step) {
            raise!(TypeError, "a number is required");
        }
        let start = start.as_i64().filter(|_| step.as_i64() == Some(1)).map_or(start, |start| Value::int(t, start));
        t.new_as(class, Count { next: Field::new(start), step })
    }

    next fn __next__(t, this: Gc<Count>) -> Result<Option<Value>> {
        advance(t, this.raw(), &this.next, this.step).map(Some)
    }

    fn __repr__(t, this: Gc<Count>) -> Result<String> {
        let is_default = this.step.as_i64() == Some(1);
        let step = if is_default { String::new() } else { format!(", {}", ops::repr(t, this.step)?) };
        Ok(format!("{}({}{step})", this.class().name(), ops::repr(t, this.next.get())?))
    }
}

methods! { REPEAT_METHODS:
    fn __new__(t, class: Gc<Type>, object: Value, times: Option<Value> = None) -> Result<Gc<Repeat>> {
        let remaining = times.map_or(Ok(-1), |times| ops::to_i64(t, times).map(|times| times.max(0)))?;
        t.new_as(class, Repeat { item: object, remaining: remaining.into() })
    }

    next fn __next__(t, this: Gc<Repeat>) -> Result<Option<Value>> {
        let remaining = this.remaining.get();
        if remaining > 0 {
            this.remaining.set(remaining - 1);
        }
        Ok((remaining != 0).then_some(this.item))
    }

    fn __length_hint__(t, this: Gc<Repeat>) -> Result<u64> {
        this.remaining.get().try_into().map_err(|_| error!(TypeError, "len() of unsized object"))
    }

    fn __repr__(t, this: Gc<Repeat>) -> Result<String> {
        let times = u64::try_from(this.remaining.get()).map(|times| format!(", {times}")).unwrap_or_default();
        Ok(format!("{}({}{times})", this.class().name(), ops::repr(t, this.item)?))
    }
}

methods! { CYCLE_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, /, **keywords) -> Result<Gc<Cycle>> {
        refuse_keywords(t, class, "cycle", keywords)?;
        t.new_as(class, Cycle { source: source_of(t, iterable)?, saved: List::new(t), index: Scalar::default() })
    }

    next fn __next__(t, this: Gc<Cycle>) -> Result<Option<Value>> {
        if let Some(source) = this.source.get() {
            if let Some(item) = next_inline(t, source)? {
                this.saved.push(t, item);
                return Ok(Some(item));
            }
            this.source.set(None);
        }
        let index = this.index.get();
        this.index.set(if index + 1 < this.saved.len() { index + 1 } else { 0 });
        Ok(this.saved.get(index))
    }
}

methods! { CHAIN_METHODS:
    fn __new__(t, class: Gc<Type>, *iterables, **keywords) -> Result<Gc<Chain>> {
        refuse_keywords(t, class, "chain", keywords)?;
        Chain::new(t, class, Tuple::new(t, iterables).into())
    }

    /// A chain of the iterables that one iterable gives, each taken when it is needed.
    class fn from_iterable(t, class: Gc<Type>, iterable: Value, /) -> Result<Gc<Chain>> {
        Chain::new(t, class, iterable)
    }

    next fn __next__(t, this: Gc<Chain>) -> Result<Option<Value>> {
        loop {
            if let Some(item) = this.current.get().map_or(Ok(None), |current| next_inline(t, current))? {
                return Ok(Some(item));
            }
            this.current.set(None);
            let Some(iterable) = next_or_release(t, &this.iterables)? else { return Ok(None) };
            this.current.set(Some(ops::iter(t, iterable).inspect_err(|_| this.iterables.set(None))?));
        }
    }
}

impl Chain {
    fn new(t: &Thread, class: Gc<Type>, iterables: Value) -> Result<Gc<Chain>> {
        t.new_as(class, Chain { iterables: source_of(t, iterables)?, current: Field::default() })
    }
}
