//! The builtin iterators that draw on others: `enumerate`, `zip`, `map`, `filter`, and `iter` with a sentinel.

use super::next_inline;
use crate::builtins::container::{GENERIC, concatenated, refuse_keywords};
use crate::bytecode::BinaryOp;
use crate::object::exceptions::StopIteration;
use crate::ops::native::prelude::*;

traced! {
    pub struct Enumerate {
        iterator: Value,
        count: Field<Value>,
    }

    /// The body of `zip`, and of `map`, which has a function.
    pub struct Zip {
        function: Option<Value>,
        iterators: Gc<Tuple>,
        is_strict: Scalar<bool>,
    }

    /// The body of `filter` and `itertools.filterfalse`.
    pub struct Filter {
        predicate: Value,
        iterator: Value,
    }

    pub struct CallIterator {
        /// `None` once it has ended.
        callable: Field<Option<Value>>,
        sentinel: Value,
    }
}

class! {
    /// An iterator over pairs: a count from `start`, and an item of the iterable.
    pub static ENUMERATE = "enumerate" for Enumerate, members [ENUMERATE_METHODS, GENERIC], flags [BASE], pairs enumerate_pair;
    /// An iterator over tuples with an item of each iterable. With `strict`, their lengths must be the same.
    pub static ZIP = "zip" for Zip, members [ZIP_METHODS, IN_STEP], flags [BASE], pairs zip_pair;
    /// An iterator over what a function gives for an item of each iterable. With `strict`, their lengths must be the
    /// same.
    pub static MAP = "map", like Zip, members [MAP_METHODS, IN_STEP], flags [BASE];
    /// An iterator over the items for which a function is true, or which are true themselves if it is None.
    pub static FILTER = "filter" for Filter, members [FILTER_METHODS], flags [BASE];
    static CALL_ITERATOR = "callable_iterator" for CallIterator, members [CALL_METHODS];
}

/// A pair, as a `PairFn` gives it.
#[inline(always)]
pub fn hand_over([first, second]: [Value; 2], place: &std::cell::Cell<Value>) -> Value {
    place.set(second);
    first
}

fn enumerate_pair(t: &Thread, this: Value, second: &std::cell::Cell<Value>) -> Result<Option<Value>> {
    Ok(Gc::<Enumerate>::require(t, this)?.next_pair(t)?.map(|pair| hand_over(pair, second)))
}

fn zip_pair(t: &Thread, this: Value, second: &std::cell::Cell<Value>) -> Result<Option<Value>> {
    let zip = Gc::<Zip>::require(t, this)?;
    if zip.iterators.len() != 2 {
        // Unpacking fails, in its own words.
        return ops::next(t, this)?.map(|items| ops::unpack(t, items, 2).map(|_| items)).transpose();
    }
    Ok(zip.next_pair(t)?.map(|pair| hand_over(pair, second)))
}

/// Runs `finish` on the `count` values that `item` gives, unless one is missing. A few need no allocation.
#[inline(always)]
pub fn gather<R>(
    t: &Thread,
    count: usize,
    mut item: impl FnMut(usize) -> Result<Option<Value>>,
    finish: impl FnOnce(&[Value]) -> Result<R>,
) -> Result<Option<R>> {
    let mut few = [Value::NONE; 8];
    let mut many = Values::with_capacity(t, if count > few.len() { count } else { 0 });
    for at in 0..count {
        let Some(value) = item(at)? else { return Ok(None) };
        if count > few.len() { many.push(value) } else { few[at] = value }
    }
    finish(few.get(..count).unwrap_or_else(|| &many)).map(Some)
}

pub fn iterators_of(t: &Thread, iterables: &[Value]) -> Result<Gc<Tuple>> {
    let made = gather(t, iterables.len(), |at| ops::iter(t, iterables[at]).map(Some), |all| Ok(Tuple::new(t, all)))?;
    Ok(made.unwrap_or_else(|| Tuple::empty(t)))
}

/// The outcome of a step that calls a function, which ends the iteration if it raises `StopIteration`.
#[inline(always)]
pub fn unless_stopped(step: Result<Option<Value>>) -> Result<Option<Value>> {
    step.or_else(|error| if error.is(&StopIteration) { Ok(None) } else { Err(error) })
}

methods! { ENUMERATE_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, start: Value = Value::small(0)) -> Result<Gc<Enumerate>> {
        let count = Field::new(ops::binary(t, BinaryOp::Add, ops::index(t, start)?, Value::small(0))?);
        t.new_as(class, Enumerate { iterator: ops::iter(t, iterable)?, count })
    }

    next fn __next__(t, this: Gc<Enumerate>) -> Result<Option<Value>> {
        Ok(this.next_pair(t)?.map(|pair| Tuple::new(t, &pair).into()))
    }

    fn __reduce__(t, this: Gc<Enumerate>) -> Result<Value> {
        (this.class(), (this.iterator, this.count.get())).into_value(t)
    }
}

impl Gc<Enumerate> {
    /// The next count and item, with no tuple made of them.
    #[inline(always)]
    pub fn next_pair(self, t: &Thread) -> Result<Option<[Value; 2]>> {
        let Some(item) = next_inline(t, self.iterator)? else { return Ok(None) };
        Ok(Some([advance(t, self.raw(), &self.count, Value::small(1))?, item]))
    }
}

/// Adds `step` to a counter of `holder` and returns what it was. No two threads get the same count.
#[inline(always)]
pub fn advance(t: &Thread, holder: crate::heap::Raw, counter: &Field<Value>, step: Value) -> Result<Value> {
    let count = counter.get();
    match ops::simple_binary(BinaryOp::Add, count, step).filter(|_| t.mutator.owns(holder)) {
        Some(next) => Ok((counter.set(next), count).1),
        None => advance_in_general(t, holder, counter, step),
    }
}

#[inline(never)]
fn advance_in_general(t: &Thread, holder: crate::heap::Raw, counter: &Field<Value>, step: Value) -> Result<Value> {
    loop {
        let count = counter.get();
        let next = ops::binary(t, BinaryOp::Add, count, step)?;
        t.mutator.claim(holder);
        if counter.replace(count, next) {
            return Ok(count);
        }
    }
}

methods! { ZIP_METHODS:
    fn __new__(t, class: Gc<Type>, *iterables, strict: bool = false) -> Result<Gc<Zip>> {
        t.new_as(class, Zip { function: None, iterators: iterators_of(t, iterables)?, is_strict: strict.into() })
    }

    next fn __next__(t, this: Gc<Zip>) -> Result<Option<Value>> {
        match this.iterators.len() {
            0 => Ok(None),
            2 => Ok(this.next_pair(t)?.map(|pair| Tuple::new(t, &pair).into())),
            _ => this.step(t, |items| Ok(Tuple::new(t, items).into())),
        }
    }
}

methods! { MAP_METHODS:
    fn __new__(t, class: Gc<Type>, *arguments, strict: bool = false) -> Result<Gc<Zip>> {
        let [function, _, ..] = *arguments else { raise!(TypeError, "map() must have at least two arguments.") };
        let iterators = iterators_of(t, &arguments[1..])?;
        t.new_as(class, Zip { function: Some(function), iterators, is_strict: strict.into() })
    }

    next fn __next__(t, this: Gc<Zip>) -> Result<Option<Value>> {
        let call = |items: &[Value]| ops::call(t, this.function.unwrap_or(Value::NONE), items);
        unless_stopped(match *this.iterators.items() {
            [only] => next_inline(t, only)?.map(|item| call(&[item])).transpose(),
            _ => this.step(t, call),
        })
    }
}

methods! { IN_STEP:
    fn __reduce__(t, this: Gc<Zip>) -> Result<Value> {
        let class = this.class();
        let arguments = concatenated(t, this.function.as_slice(), this.iterators.items())?.into_tuple();
        if this.is_strict.get() { (class, arguments, true).into_value(t) } else { (class, arguments).into_value(t) }
    }

    fn __setstate__(t, this: Gc<Zip>, strict: bool, /) -> () { this.is_strict.set(strict) }
}

impl Zip {
    /// Runs `finish` on the next item of each iterator.
    #[inline(always)]
    pub fn step<R>(&self, t: &Thread, finish: impl FnOnce(&[Value]) -> Result<R>) -> Result<Option<R>> {
        gather(t, self.iterators.len(), |at| self.next_of(t, at), finish)
    }

    /// Whether it is a `zip` of two iterables.
    pub fn makes_pairs(&self) -> bool {
        self.function.is_none() && self.iterators.len() == 2
    }

    /// The next items of the first two iterators, with no tuple made of them.
    #[inline(always)]
    pub fn next_pair(&self, t: &Thread) -> Result<Option<[Value; 2]>> {
        let Some(first) = self.next_of(t, 0)? else { return Ok(None) };
        Ok(self.next_of(t, 1)?.map(|second| [first, second]))
    }

    #[inline(always)]
    fn next_of(&self, t: &Thread, at: usize) -> Result<Option<Value>> {
        match next_inline(t, self.iterators.items()[at])? {
            None if self.is_strict.get() => self.check_all_ended(t, at).map(|()| None),
            item => Ok(item),
        }
    }

    #[cold]
    fn check_all_ended(&self, t: &Thread, ended: usize) -> Result<()> {
        let mismatch = |at: usize, relation| {
            let name = if self.function.is_some() { "map" } else { "zip" };
            let earlier = if at == 1 { "argument 1".to_owned() } else { format!("arguments 1-{at}") };
            Err(error!(ValueError, "{name}() argument {} is {relation} than {earlier}", at + 1))
        };
        if ended > 0 {
            return mismatch(ended, "shorter");
        }
        for (at, iterator) in self.iterators.iter().enumerate().skip(1) {
            if ops::next(t, iterator)?.is_some() {
                return mismatch(at, "longer");
            }
        }
        Ok(())
    }
}

methods! { FILTER_METHODS:
    fn __new__(t, class: Gc<Type>, function: Value, iterable: Value, /, **keywords) -> Result<Gc<Filter>> {
        refuse_keywords(t, class, "filter", keywords)?;
        Filter::new(t, class, function, iterable)
    }

    next fn __next__(t, this: Gc<Filter>) -> Result<Option<Value>> { unless_stopped(this.next_that_is(t, true)) }

    fn __reduce__(t, this: Gc<Filter>) -> Result<Value> {
        (this.class(), (this.predicate, this.iterator)).into_value(t)
    }
}

impl Filter {
    pub fn new(t: &Thread, class: Gc<Type>, predicate: Value, iterable: Value) -> Result<Gc<Filter>> {
        t.new_as(class, Filter { predicate, iterator: ops::iter(t, iterable)? })
    }

    #[inline]
    pub fn next_that_is(&self, t: &Thread, wanted: bool) -> Result<Option<Value>> {
        while let Some(item) = next_inline(t, self.iterator)? {
            let verdict = if self.predicate.is_none() { item } else { ops::call(t, self.predicate, &[item])? };
            if ops::is_true(t, verdict)? == wanted {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

impl CallIterator {
    pub fn new(t: &Thread, callable: Value, sentinel: Value) -> Result<Gc<CallIterator>> {
        if !ops::is_callable(t, callable) {
            raise!(TypeError, "iter(v, w): v must be callable");
        }
        Ok(t.new(CallIterator { callable: Field::new(Some(callable)), sentinel }))
    }
}

methods! { CALL_METHODS:
    next fn __next__(t, this: Gc<CallIterator>) -> Result<Option<Value>> {
        let Some(callable) = this.callable.get() else { return Ok(None) };
        match unless_stopped(ops::call(t, callable, &[]).map(Some))? {
            Some(item) if this.callable.get().is_some() && !ops::equal(t, this.sentinel, item)? => Ok(Some(item)),
            _ => {
                this.callable.set(None);
                Ok(None)
            }
        }
    }

    fn __reduce__(t, this: Gc<CallIterator>) -> Result<Value> {
        let iter = ops::import_from(t, "builtins", "iter")?;
        match this.callable.get() {
            Some(callable) => (iter, (callable, this.sentinel)).into_value(t),
            None => (iter, (Tuple::empty(t),)).into_value(t),
        }
    }
}
