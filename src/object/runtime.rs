//! All the state that the threads of one runtime share. No Python state is global.

use std::any::Any;

use super::collect::Mortals;
use super::handles::PersistentRoots;
use super::intern::Interner;
use super::kind::Kind;
use super::statics::RUNTIME_SLOTS;
use super::watch::Watchers;
use super::*;
use crate::bytecode::Intrinsic;
use crate::heap::{Heap, Marker};
use crate::protocol::version::Versions;
use crate::sync::{Arc, AtomicU64, OnceLock, Relaxed};

/// The slices are the parts of `Arguments`.
type CallFunction = fn(&Thread, Gc<Function>, Option<Value>, &[Value], &[Value]) -> Result<Value>;

/// How lower layers reach the ones above.
pub struct Hooks {
    pub opcodes: OpcodeFunctions,
    /// Runs a Python function, with `receiver` before the arguments if there is one. Code that is not `OPTIMIZED` takes
    /// its namespace as its only argument, or else runs in its globals.
    pub call_function: CallFunction,
    /// Resumes a generator with a sent value or a thrown error, which goes to its delegate first if it has one.
    pub resume: fn(&Thread, Gc<Generator>, Result<Value>) -> Result<generator::Resumed>,
    /// Resumes a plain generator, which runs on for as long as the sink takes its items.
    pub drain: fn(&Thread, Gc<Generator>, Sink) -> Result<generator::Resumed>,
    pub hash: fn(&Thread, Value) -> Result<i64>,
    pub equal: fn(&Thread, Value, Value) -> Result<bool>,
    /// The members that `builtins` attaches to a core class.
    pub members_of: fn(&'static ClassDef) -> &'static [&'static [Member]],
    pub intrinsic: fn(&Thread, Intrinsic, &[Value]) -> Result<Value>,
    /// Imports a module by its absolute name.
    pub import: fn(&Thread, &str) -> Result<Value>,
    /// Answers `requests::INTERRUPT`: limits, cancellation and signals.
    pub interrupt: fn(&Thread) -> Result<()>,
}

#[derive(Clone, Debug)]
pub struct Config {
    /// Whether warm sites rewrite themselves.
    pub specialize: bool,
    /// Collect at every so many safepoints, poison freed cells and verify the barrier; 0 for none of it.
    pub collector_stress: u32,
    /// The bytes that live objects may take.
    pub heap_limit: Option<usize>,
    /// The limits of each finalizer.
    pub finalizer_allowance: Allowance,
}

impl Default for Config {
    fn default() -> Config {
        Config { specialize: true, collector_stress: 0, heap_limit: None, finalizer_allowance: Allowance::default() }
    }
}

/// Objects that every thread keeps a copy of the pointers to.
#[derive(Clone, Copy)]
pub(super) struct Roots {
    pub classes: [Option<Gc<Type>>; Kind::COUNT],
    pub statics: Gc<Array>,
    pub empty_array: Gc<Array>,
    pub empty_table: Gc<Table>,
    /// Stands for the table of a dict whose values are in an instance.
    pub split_table: Gc<Table>,
}

pub struct Runtime {
    /// No other runtime of the process has had it.
    pub(super) id: u64,
    pub hooks: &'static Hooks,
    pub config: Config,
    /// What the layers above keep for the whole runtime, outside the heap.
    pub host: Box<dyn Any + Send + Sync>,
    pub versions: Versions,
    pub recursion_limit: Scalar<usize>,
    /// Counts assignments to `__bases__`.
    pub hierarchy_epoch: Scalar<usize>,
    /// Counts cleared version tags.
    pub invalidations: Scalar<usize>,
    /// `gc.disable()` holds back finalizers and callbacks. Memory is collected regardless.
    pub finalizers_enabled: Scalar<bool>,
    /// Counts the finalizers and callbacks that collections have found due.
    pub finalizations: Scalar<usize>,
    pub watchers: Watchers,
    pub(super) persistent: PersistentRoots,
    pub(super) roots: OnceLock<Roots>,
    pub(super) interner: Interner,
    pub(super) mortals: Mortals,
    /// Last, so that the others can still read it as they are dropped.
    pub heap: Heap,
}

// SAFETY: the pointers that it holds are roots of its own heap, and are followed only by threads inside that heap.
unsafe impl Send for Runtime {}
// SAFETY: as above; all that it mutates is atomic or locked.
unsafe impl Sync for Runtime {}

impl Runtime {
    /// An empty heap. Its first thread makes the core classes.
    pub fn new(hooks: &'static Hooks, config: Config, host: Box<dyn Any + Send + Sync>) -> Arc<Runtime> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        crate::scratch::set_meter(Thread::meter);
        Arc::new(Runtime {
            id: MADE.fetch_add(1, Relaxed),
            hooks,
            host,
            versions: Versions::default(),
            recursion_limit: 1000.into(),
            hierarchy_epoch: Scalar::default(),
            invalidations: Scalar::default(),
            finalizers_enabled: true.into(),
            finalizations: Scalar::default(),
            watchers: Watchers::default(),
            persistent: PersistentRoots::default(),
            roots: OnceLock::new(),
            interner: Interner::default(),
            mortals: Mortals::default(),
            heap: Heap::new(trace::trace_cell, config.collector_stress),
            config,
        })
    }
}

impl Roots {
    /// Makes the storage that even the core classes need.
    pub fn new(mutator: &crate::heap::Mutator) -> Roots {
        let statics = Array::allocate(mutator, RUNTIME_SLOTS);
        statics.items().set_len(RUNTIME_SLOTS);
        Roots {
            classes: [None; Kind::COUNT],
            statics,
            empty_array: Array::allocate(mutator, 0),
            empty_table: Table::allocate(mutator, 0),
            split_table: Table::allocate(mutator, 0),
        }
    }
}

impl Trace for Roots {
    fn trace(&self, marker: &mut Marker) {
        [self.statics, self.empty_array].trace(marker);
        [self.empty_table, self.split_table].trace(marker);
    }
}
