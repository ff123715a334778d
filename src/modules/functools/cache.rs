//! The wrapper that `functools.lru_cache` makes. The results lie in a dict, least recently used first.
//!
//! Threads that miss the same key at once each call the function, as in CPython.

use super::BINDS_AS_METHOD;
use crate::builtins::class::INSTANCE_DICT;
use crate::ops::native::prelude::*;

traced! {
    pub struct Cache {
        function: Value,
        results: Gc<Dict>,
        limit: Option<usize>,
        is_typed: bool,
        info_class: Value,
        hits: Scalar<usize>,
        misses: Scalar<usize>,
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
        let (results, (hits, misses)) = (Dict::new(t), Default::default());
        let (function, info_class) = (user_function, cache_info_type);
        t.new_as(class, Cache { function, results, limit, is_typed: typed, info_class, hits, misses })
    }

    fn __call__(t, this: Gc<Cache>, /, ..arguments) -> Result<Value> { this.call(t, arguments) }
    fn __reduce__(t, this: Value) -> Result<Value> { ops::get_attr(t, this, name!(t, "__qualname__")) }
    fn __copy__(t, this: Value) -> Value { this }
    fn __deepcopy__(t, this: Value, memo: Value, /) -> Value { this }

    /// The hits, the misses, the limit and the current size.
    fn cache_info(t, this: Gc<Cache>) -> Result<Value> {
        let counts = (this.hits.get(), this.misses.get(), this.limit, this.results.len()).into_value(t)?;
        ops::call(t, this.info_class, ops::to_tuple(t, counts)?.items())
    }

    /// Forget the results and the counts.
    fn cache_clear(t, this: Gc<Cache>) -> () {
        this.results.clear(t);
        let _locked = this.lock(t);
        this.hits.set(0);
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
        let known = if self.limit.is_some() {
            self.results.move_to(t, End::Right, key)?
        } else {
            self.results.get_hashed(t, key)?
        };
        if let Some(result) = known {
            self.count(t, &self.hits);
            return Ok(result);
        }
        self.count(t, &self.misses);
        let result = ops::call_with(t, self.function, arguments)?;
        self.results.set_hashed(t, key, result)?;
        self.limit.inspect(|&limit| self.results.keep_last(t, limit));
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
    }

    #[inline]
    fn key(self, t: &Thread, arguments: Arguments) -> Value {
        match (self.is_typed, arguments.values, arguments.names) {
            (false, &[only], []) if matches!(only.exact_kind(), Kind::Int | Kind::Str) => only,
            (false, values, []) => Tuple::new(t, values).into(),
            (is_typed, values, names) => {
                static END_OF_VALUES: PerRuntime<Gc<Instance>> = PerRuntime::new();
                let mark = END_OF_VALUES.get_or_init(t, || t.new(Instance {}));
                let marked = values.iter().copied().chain([mark.into()]).chain(names.iter().copied());
                let types = values.iter().filter(|_| is_typed).map(|value| value.class(t).into());
                Values::collect(t, marked.chain(types)).into_tuple().into()
            }
        }
    }
}
