//! Products, permutations and combinations. Each is a rule that steps a row of indices into pools of items.

use crate::builtins::container::repeated;
use crate::ops::native::prelude::*;

traced! {
    pub struct Arrangements {
        /// The items to choose from or, for a product, a tuple of them for each place.
        pool: Gc<Tuple>,
        /// How many places a result has.
        width: usize,
        /// Changed under the object's lock.
        indices: Box<[Scalar<usize>]>,
        has_started: Scalar<bool>,
        has_ended: Scalar<bool>,
    }
}

class! {
    /// An iterator over every tuple with an item of each iterable, as nested loops would give them.
    pub static PRODUCT = "itertools.product" for Arrangements, members [PRODUCT_METHODS], flags [BASE];
    /// An iterator over the orderings of `r` of the items; all of them by default.
    pub static PERMUTATIONS = "itertools.permutations", like Arrangements, members [PERMUTATION_METHODS], flags [BASE];
    /// An iterator over the ways to choose `r` of the items, each in their order.
    pub static COMBINATIONS = "itertools.combinations", like Arrangements, members [COMBINATION_METHODS], flags [BASE];
    /// As `combinations`, but an item may be chosen more than once.
    pub static COMBINATIONS_WITH_REPLACEMENT = "itertools.combinations_with_replacement", like Arrangements,
        members [REPLACEMENT_METHODS], flags [BASE];
}

type Indices = [Scalar<usize>];

impl Arrangements {
    /// `first` gives the first row of indices, or is `None` if there are no results.
    fn new(
        t: &Thread,
        pool: Gc<Tuple>,
        width: usize,
        first: Option<impl ExactSizeIterator<Item = usize>>,
    ) -> Result<Self> {
        t.reserve(first.as_ref().map_or(0, ExactSizeIterator::len), size_of::<usize>())?;
        let has_ended = first.is_none().into();
        let indices = first.into_iter().flatten().map(Scalar::from).collect();
        Ok(Arrangements { pool, width, indices, has_started: Scalar::default(), has_ended })
    }
}

impl Gc<Arrangements> {
    /// `advance` steps the indices unless they are the last, and `item` takes a place and its index.
    #[inline(always)]
    fn step(
        self,
        t: &Thread,
        advance: impl FnOnce(&Indices) -> Option<()>,
        item: impl Fn(usize, usize) -> Value,
    ) -> Result<Option<Value>> {
        let _locked = self.lock(t);
        if self.has_ended.get() || self.has_started.get() && advance(&self.indices).is_none() {
            self.has_ended.set(true);
            return Ok(None);
        }
        self.has_started.set(true);
        let indices = &self.indices[..self.width];
        Ok(Some(Tuple::from_fn(t, indices.len(), |place| item(place, indices[place].get())).into()))
    }

    #[inline(always)]
    fn choose(self, t: &Thread, advance: impl FnOnce(&Indices) -> Option<()>) -> Result<Option<Value>> {
        self.step(t, advance, |_, index| self.pool.items()[index])
    }
}

/// Adds one to the last index that is below its `limit`, and sets each later one to what `follow` makes of the one
/// before.
#[inline(always)]
fn carry(indices: &Indices, limit: impl Fn(usize) -> usize, follow: impl Fn(usize) -> usize) -> Option<()> {
    let place = (0..indices.len()).rfind(|&place| indices[place].get() + 1 < limit(place))?;
    let mut value = indices[place].get() + 1;
    for index in &indices[place..] {
        index.set(value);
        value = follow(value);
    }
    Some(())
}

/// The unused indices follow the first `width`, in ascending order.
#[inline(always)]
fn next_permutation(indices: &Indices, width: usize) -> Option<()> {
    let swap = |first: &Scalar<usize>, second: &Scalar<usize>| {
        let held = first.get();
        first.set(second.get());
        second.set(held);
    };
    let reverse = |part: &Indices| part[..part.len() / 2].iter().zip(part.iter().rev()).for_each(|(a, b)| swap(a, b));
    let (last, unused) = (&indices[width.checked_sub(1)?], &indices[width..]);
    if let Some(larger) = unused.get(unused.partition_point(|index| index.get() < last.get())) {
        return Some(swap(last, larger));
    }
    reverse(unused);
    let pivot = indices.windows(2).rposition(|pair| pair[0].get() < pair[1].get())?;
    swap(&indices[pivot], indices.iter().rfind(|index| index.get() > indices[pivot].get())?);
    Some(reverse(&indices[pivot + 1..]))
}

fn to_width(r: i64) -> Result<usize> {
    r.try_into().map_err(|_| error!(ValueError, "r must be non-negative"))
}

methods! { PRODUCT_METHODS:
    fn __new__(t, class: Gc<Type>, *iterables, repeat: i64 = 1) -> Result<Gc<Arrangements>> {
        let times = usize::try_from(repeat).map_err(|_| error!(ValueError, "repeat argument cannot be negative"))?;
        if iterables.len().saturating_mul(times) > isize::MAX as usize / size_of::<usize>() {
            raise!(OverflowError, "repeat argument too large");
        }
        let (mut pools, mut has_results) = (Values::new(t), true);
        for &iterable in iterables.iter().filter(|_| times > 0) {
            pools.push(ops::to_tuple(t, iterable).inspect(|pool| has_results &= !pool.is_empty())?.into());
        }
        let pools = repeated(t, &pools, times)?.into_tuple();
        let first = has_results.then(|| std::iter::repeat_n(0, pools.len()));
        t.new_as(class, Arrangements::new(t, pools, pools.len(), first)?)
    }

    next fn __next__(t, this: Gc<Arrangements>) -> Result<Option<Value>> {
        let pool = |place: usize| this.pool.items()[place].cast::<Tuple>().map_or(&[][..], |pool| pool.items());
        let item = |place, index: usize| pool(place)[index];
        this.step(t, |indices| carry(indices, |place| pool(place).len(), |_| 0), item)
    }
}

methods! { PERMUTATION_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, r: Option<i64> = None) -> Result<Gc<Arrangements>> {
        let pool = ops::to_tuple(t, iterable)?;
        let width = r.map_or(Ok(pool.len()), to_width)?;
        t.new_as(class, Arrangements::new(t, pool, width, (width <= pool.len()).then_some(0..pool.len()))?)
    }

    next fn __next__(t, this: Gc<Arrangements>) -> Result<Option<Value>> {
        this.choose(t, |indices| next_permutation(indices, this.width))
    }
}

methods! { COMBINATION_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, r: i64) -> Result<Gc<Arrangements>> {
        let (pool, width) = (ops::to_tuple(t, iterable)?, to_width(r)?);
        t.new_as(class, Arrangements::new(t, pool, width, (width <= pool.len()).then_some(0..width))?)
    }

    next fn __next__(t, this: Gc<Arrangements>) -> Result<Option<Value>> {
        this.choose(t, |indices| carry(indices, |place| this.pool.len() - this.width + place + 1, |index| index + 1))
    }
}

methods! { REPLACEMENT_METHODS:
    fn __new__(t, class: Gc<Type>, iterable: Value, r: i64) -> Result<Gc<Arrangements>> {
        let (pool, width) = (ops::to_tuple(t, iterable)?, to_width(r)?);
        let first = (width == 0 || !pool.is_empty()).then(|| std::iter::repeat_n(0, width));
        t.new_as(class, Arrangements::new(t, pool, width, first)?)
    }

    next fn __next__(t, this: Gc<Arrangements>) -> Result<Option<Value>> {
        this.choose(t, |indices| carry(indices, |_| this.pool.len(), |index| index))
    }
}
