//! A runtime as the host holds it.

use std::fmt;
use std::time::{Duration, Instant};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::prelude::*;
use super::{Builder, Limits, Rooted, boot};
use crate::heap::{Depth, HeapStats};
use crate::interp::{self, stats::SiteStats};
use crate::modules::thread::{Threads, release_locals};
use crate::object::{self, Door, Guests, Nesting};

/// How long closing gives the exit handlers, and then the threads that are blocked where no interrupt reaches.
const CLOSING_TIME: Duration = Duration::from_secs(1);

static UNLIMITED: Limits = Limits::new();

/// One Python world, with its own heap, modules and classes. Clones are the same runtime, and any number of threads may
/// run in it at once.
///
/// Dropping the last clone runs the exit handlers and finalizers, stops the threads that Python code started, and frees
/// all its memory.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared(Guests);

impl Runtime {
    /// A runtime with no capabilities, host modules or heap limit.
    pub fn new() -> Result<Runtime> {
        Runtime::builder().build()
    }

    /// Starts to describe a runtime.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(super) fn start(core: Arc<object::Runtime>, set_up: impl FnOnce(&Thread) -> Fallible<()>) -> Result<Runtime> {
        let guests = Guests::new(core, release_locals);
        guests.visit(|door| Python(door).enter(|t| boot::start(t).and_then(|()| set_up(t))))?;
        Ok(Runtime(Arc::new(Shared(guests))))
    }

    /// Lends this thread a scope in which it can use Python. `body` is ordinary Rust code: it may block, use rayon, or
    /// attach again, and no other thread waits for it.
    ///
    /// Each attach is a call of its own, with its own limits and current exception, even inside a host function. A panic
    /// in a host function passes through Python's handlers and comes out here, and the runtime stays usable.
    ///
    /// A handle cannot leave its scope:
    ///
    /// ```compile_fail
    /// let runtime = ophion::Runtime::new().unwrap();
    /// let escaped = runtime.attach(|py| py.eval("[]"));
    /// ```
    ///
    /// ```compile_fail,E0521
    /// let (runtime, mut kept) = (ophion::Runtime::new().unwrap(), None);
    /// runtime.attach(|py| Ok(kept = Some(py)));
    /// ```
    ///
    /// Nor can it leave its thread:
    ///
    /// ```compile_fail,E0277
    /// ophion::Runtime::new().unwrap().attach(|py| {
    ///     let list = py.eval("[]")?;
    ///     std::thread::scope(|scope| drop(scope.spawn(|| list.len())));
    ///     Ok(())
    /// });
    /// ```
    ///
    /// A [`Root`](super::Root) can do both:
    ///
    /// ```
    /// let runtime = ophion::Runtime::new()?;
    /// let list = runtime.attach(|py| py.eval("[1, 2]").map(ophion::Local::root))?;
    /// let length = std::thread::spawn(move || runtime.attach(|py| py.local(&list)?.len()));
    /// assert_eq!(length.join().unwrap()?, 2);
    /// # Ok::<(), ophion::Error>(())
    /// ```
    #[inline]
    pub fn attach<R>(&self, body: impl FnOnce(Python<'_>) -> Result<R>) -> Result<R> {
        self.attach_with(&UNLIMITED, body)
    }

    /// As [`attach`](Self::attach), under `limits`. If one is passed the result is its error, whatever `body` returns.
    #[inline]
    pub fn attach_with<R>(&self, limits: &Limits, body: impl FnOnce(Python<'_>) -> Result<R>) -> Result<R> {
        self.0.0.visit(
            #[inline(always)]
            |door| {
                let result = limits.enforce(Python(door), Nesting::Apart, || body(Python(door)));
                if door.take_owed_finalizers() {
                    run_owed_finalizers(door);
                }
                result
            },
        )
    }

    /// Calls `function` on each item, in parallel on the current rayon pool. Each call has `limits` to itself, and the
    /// results are in the order of the items.
    pub fn par_map<I, R>(&self, limits: &Limits, function: &impl Rooted, items: I) -> Vec<Result<R>>
    where
        I: IntoParallelIterator<Item: ToPython>,
        R: FromPython + Send,
    {
        let call = |item: I::Item| self.attach_with(limits, |py| py.local(function)?.call((item,))?.extract());
        items.into_par_iter().map(call).collect()
    }

    /// Collects all garbage now, and runs its finalizers.
    pub fn collect(&self) {
        self.inside(|t| {
            t.collect(Depth::Full, None);
            interp::run_finalizers(t);
        });
    }

    /// What the collector has done so far.
    pub fn heap_stats(&self) -> HeapStats {
        self.0.0.runtime().heap.stats()
    }

    /// Every attribute or global access in live code that has specialized or missed. It collects, to find that code.
    pub fn site_stats(&self) -> Vec<SiteStats> {
        self.inside(interp::stats::sites)
    }

    /// How often a change to a class has invalidated the caches that depend on it.
    pub fn type_invalidations(&self) -> usize {
        self.0.0.runtime().invalidations.get()
    }

    fn inside<R>(&self, body: impl FnOnce(&Thread) -> R) -> R {
        self.0.0.visit(|door| door.inside(body))
    }
}

#[cold]
fn run_owed_finalizers(door: Door) {
    if door.runtime().finalizers_enabled.get() {
        door.inside(interp::run_finalizers);
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let limits = Limits::new().time(CLOSING_TIME);
        self.0.visit(|door| {
            door.inside(|t| {
                t.limited(&limits.0, Nesting::Apart, || boot::close(t));
                // A halted thread holds the runtime until it has unwound.
                let deadline = Instant::now() + CLOSING_TIME;
                while Threads::of(t).are_any_left() && Instant::now() < deadline {
                    t.outside(|| std::thread::sleep(Duration::from_micros(100)));
                }
            });
        });
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Runtime").finish_non_exhaustive()
    }
}
