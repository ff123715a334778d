//! The wrapper that `functools.lru_cache` makes. The results lie in a dict, least recently used first.
//!
//! Threads that miss the same key at once each call the function, as in CPython. Keeping an exact order would have
//! every hit write to the dict, so a cache that threads keep using by turns changes to the clock algorithm: a hit marks
//! its key unless that is marked already, and eviction gives a marked key another round.

use crossbeam::utils::CachePadded;

use super::BINDS_AS_METHOD;
use crate::builtins::class::INSTANCE_DICT;
use crate::ops::native::prelude::*;
use crate::sync::{AtomicBool, OnceLock, Relaxed};

/// How often the calling thread may change before the cache counts as contended.
const MAX_HANDOVERS: usize = 100;
const STRIPES: usize = 128;
const MAX_MARKS: usize = 1 << 20;

struct Contended {
    /// By thread.
    hits: Box<[CachePadded<Scalar<usize>>]>,
    /// By hash. Their count is a power of two.
    marks: Box<[AtomicBool]>,
}

impl Contended {
    fn new(limit: Option<usize>) -> Contended {
        let marks = limit.map_or(1, |limit| limit.saturating_mul(8).clamp(1024, MAX_MARKS).next_power_of_two());
        Contended {
            hits: (0..STRIPES).map(|_| CachePadded::default()).collect(),
            marks: (0..marks).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    #[inline]
    fn mark(&self, key: Hashed) -> &AtomicBool {
        &self.marks[key.bucket(self.marks.len())]
    }

    #[inline]
    fn record_hit(&self, t: &Thread, key: Hashed) {
        self.hits[t.ident as usize % STRIPES].increment();
        if !self.mark(key).load(Relaxed) {
            self.mark(key).store(true, Relaxed);
        }
    }
}

traced! {
    pub struct Cache {
        function: Value,
        results: Gc<Dict>,
        limit: Option<usize>,
        is_typed: bool,
        info_class: Value,
        hits: Scalar<usize>,
        misses: Scalar<usize>,
        /// The ident of the last thread that called it.
        caller: Scalar<usize>,
        handovers: Scalar<usize>,
        contended: OnceLock<Contended>,
    }
}

class! {
    /// A function that remembers its results.
    pub static CACHE = "functools._lru_cache_wrapper" for Cache, members [METHODS, BINDS_AS_METHOD, INSTANCE_DICT],
        flags [DICT, WEAK];
}

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, user_function: Value, maxsize: Value, typed: bool, cache_info_type: Value
    ) -> Result<Gc<Cache>> {
        if !ops::is_callable(t, user_function) {
            raise!(TypeError, "the first argument must be callable");
        } else if !maxsize.is_none() && !ops::has_special(t, maxsize, name!(t, "__index__")) {
            raise!(TypeError, "maxsize should be integer or None");
        }
        let limit = Option::<i64>::require(t, maxsize)?.map(|limit| limit.max(0) as usize);
        let (hits, misses, caller, handovers, contended) = Default::default();
        t.new_as(class, Cache {
            function: user_function, results: Dict::new(t), limit, is_typed: typed, info_class: cache_info_type,
            hits, misses, caller, handovers, contended,
        })
    }

    fn __call__(t, this: Gc<Cache>, /, ..arguments) -> Result<Value> { this.call(t, arguments) }
    fn __reduce__(t, this: Value) -> Result<Value> { ops::get_attr(t, this, name!(t, "__qualname__")) }
    fn __copy__(t, this: Value) -> Value { this }
    fn __deepcopy__(t, this: Value, memo: Value, /) -> Value { this }

    /// The hits, the misses, the limit and the current size.
    fn cache_info(t, this: Gc<Cache>) -> Result<Value> {
        let hits: usize = this.hit_counters().map(|counter| counter.get()).sum();
        let counts = (hits, this.misses.get(), this.limit, this.results.len()).into_value(t)?;
        ops::call(t, this.info_class, ops::to_tuple(t, counts)?.items())
    }

    /// Forget the results and the counts.
    fn cache_clear(t, this: Gc<Cache>) -> () {
        this.results.clear(t);
        let _locked = this.lock(t);
        this.hit_counters().for_each(|counter| counter.set(0));
        this.misses.set(0);
    }
}

impl Gc<Cache> {
    #[inline]
    fn call(self, t: &Thread, arguments: Arguments) -> Result<Value> {
        if self.limit == Some(0) {
            self.count(t, &self.misses);
            return ops::call_with(t, self.function, arguments);
        }
        let key = Hashed::for_dict(t, self.key(t, arguments))?;
        let contended = self.contended.get();
        let known = match (contended, self.limit) {
            (None, Some(_)) => self.results.move_to(t, End::Right, key)?,
            _ => self.results.get_hashed(t, key)?,
        };
        if let Some(result) = known {
            contended.map_or_else(|| self.count(t, &self.hits), |contended| contended.record_hit(t, key));
            return Ok(result);
        }
        self.count(t, &self.misses);
        let result = ops::call_with(t, self.function, arguments)?;
        self.results.set_hashed(t, key, result)?;
        let is_reprieved = |key| contended.is_some_and(|contended| contended.mark(key).swap(false, Relaxed));
        self.limit.inspect(|&limit| self.results.keep_last(t, limit, is_reprieved));
        Ok(result)
    }

    /// Only a cache that threads share pays for an atomic addition.
    #[inline(always)]
    fn count(self, t: &Thread, counter: &Scalar<usize>) {
        if t.mutator.owns(self.raw()) {
            return counter.set(counter.get() + 1);
        }
        t.mutator.claim(self.raw());
        counter.increment();
        if self.caller.get() != t.ident as usize && self.contended.get().is_none() {
            self.hand_over(t);
        }
    }

    #[cold]
    fn hand_over(self, t: &Thread) {
        self.caller.set(t.ident as usize);
        self.handovers.increment();
        if self.handovers.get() > MAX_HANDOVERS {
            self.contended.get_or_init(|| Contended::new(self.limit));
        }
    }

    fn hit_counters<'a>(self) -> impl Iterator<Item = &'a Scalar<usize>> {
        let stripes = self.get_ref().contended.get().into_iter().flat_map(|contended| &contended.hits);
        stripes.map(|stripe| &**stripe).chain([&self.get_ref().hits])
    }

    #[inline]
    fn key(self, t: &Thread, arguments: Arguments) -> Value {
        match (self.is_typed, arguments.values, arguments.names) {
            (false, &[only], []) if matches!(only.exact_kind(), Kind::Int | Kind::Str) => only,
            (false, values, []) => Tuple::new(t, values).into(),
            (is_typed, values, names) => {
                static END_OF_VALUES: PerRuntime<Gc<Instance>> = PerRuntime::new();
                let mark = END_OF_VALUES.get_or_init(t, || t.new(Instance {}));
                let typed = if is_typed { values } else { &[] };
                let types = Values::from_fn(t, typed.len(), |at| typed[at].class(t).into());
                Tuple::joining(t, &[values, &[mark.into()], names, &types]).into()
            }
        }
    }
}
