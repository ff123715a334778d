//! The life of a thread: starting it, waiting for its end, and `_thread._ThreadHandle`.

use std::collections::BTreeMap;
use std::thread::ThreadId;

use super::local::release_locals;
use super::sleep::{Patience, Sleepers};
use crate::modules::atexit::DeferredCall;
use crate::ops::native::prelude::*;
use crate::os::thread as system;
use crate::sync::{AcqRel, Acquire, Arc, AtomicBool, AtomicU64, Mutex, Release};

/// Only the pages that are used cost memory.
const DEFAULT_STACK: usize = 16 << 20;
/// A smaller stack would have no room above the margin that the recursion check keeps.
const LEAST_STACK: usize = 512 << 10;

/// Outside the heap, since a thread ends after it has left the runtime.
#[derive(Default)]
struct Life {
    /// 0 until the thread is started.
    ident: AtomicU64,
    is_done: AtomicBool,
    joiners: Sleepers,
}

impl Life {
    fn is_done(&self) -> bool {
        self.is_done.load(Acquire)
    }

    fn finish(&self) {
        self.is_done.store(true, Release);
        self.joiners.wake_first();
    }

    fn join(&self, t: &Thread, patience: Patience) -> Result<()> {
        self.joiners.wait(t, patience, || self.is_done(), || self.is_done()).map(drop)
    }
}

/// The threads that Python code has started and that have not ended, by ident, and whether each is a daemon.
type Running = Mutex<BTreeMap<u64, (Arc<Life>, bool)>>;

/// Ends a thread's life when dropped, even by a panic or by a failure to start.
struct Ending {
    ident: u64,
    running: Arc<Running>,
}

impl Drop for Ending {
    fn drop(&mut self) {
        // To Python, a thread that was halted has not ended.
        let listed = self.running.lock().remove(&self.ident);
        listed.inspect(|(life, _)| life.finish());
    }
}

traced! {
    /// What a runtime knows of its threads. The main thread is the first to ask.
    pub struct Threads {
        pub(super) main_ident: u64,
        main_id: Box<ThreadId>,
        /// By ident, the call of each thread that has yet to fetch it.
        starting: Gc<Dict>,
        running: Arc<Running>,
        /// In bytes, or 0 for the default.
        pub(super) stack_size: Scalar<usize>,
        is_closed: Scalar<bool>,
    }

    #[derive(Default)]
    pub struct Handle {
        life: Arc<Life>,
    }
}

class! {
    static THREADS = "_thread._state" for Threads;
    pub static HANDLE = "_thread._ThreadHandle" for Handle, members [METHODS];
}

impl Threads {
    pub fn of(t: &Thread) -> Gc<Threads> {
        static STATE: PerRuntime<Gc<Threads>> = PerRuntime::new();
        STATE.get_or_init(t, || {
            let (main_ident, main_id) = (system::ident(), Box::new(std::thread::current().id()));
            let (running, stack_size, is_closed) = Default::default();
            t.new(Threads { main_ident, main_id, starting: Dict::new(t), running, stack_size, is_closed })
        })
    }

    pub fn is_main(&self) -> bool {
        self.main_ident == system::ident()
    }

    pub fn main_id(&self) -> ThreadId {
        *self.main_id
    }

    pub fn count(&self) -> usize {
        self.running.lock().len()
    }

    /// Whether any thread that Python code started has yet to let go of the runtime, even one that was halted.
    pub fn are_any_left(&self) -> bool {
        Arc::strong_count(&self.running) > 1
    }

    /// Refuses new threads, and halts the others that Python code started, so that none sees its objects finalized.
    pub fn close(&self, t: &Thread) {
        self.is_closed.set(true);
        let me = std::thread::current().id();
        t.interrupt(|thread| thread != me);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// Unwinding runs no `except` or `finally` clause, as in CPython, yet releases the locks of streams and the runtime.
    pub(super) fn halt_if_closed(&self) {
        if self.is_closed() && self.running.lock().remove(&system::ident()).is_some() {
            std::panic::resume_unwind(Box::new("the runtime has shut down"));
        }
    }

    /// Waits for every other thread that is not a daemon, and for those that they start.
    pub fn join_all(&self, t: &Thread) -> Result<()> {
        let is_awaited = |ident: u64, is_daemon: bool| !is_daemon && ident != system::ident();
        let next = || {
            let running = self.running.lock();
            running.iter().find(|&(&ident, thread)| is_awaited(ident, thread.1)).map(|(_, thread)| thread.0.clone())
        };
        std::iter::from_fn(next).try_for_each(|life| life.join(t, Patience::Endless))
    }

    /// Starts a thread and returns its ident. Every thread that Python code starts goes through here.
    pub(super) fn start(&self, t: &Thread, call: Gc<DeferredCall>, handle: &Handle, is_daemon: bool) -> Result<u64> {
        if self.is_closed() {
            raise!(PythonFinalizationError, "can't create new thread at interpreter shutdown");
        }
        let (ident, life) = (system::issue_ident(), handle.life.clone());
        if life.ident.compare_exchange(0, ident, AcqRel, Acquire).is_err() {
            raise!(RuntimeError, "thread already started");
        }
        self.running.lock().insert(ident, (life, is_daemon));
        let (ending, runtime) = (Ending { ident, running: self.running.clone() }, t.runtime().clone());
        self.starting.set(t, Value::small(ident as i64), call.into())?;
        let allowance = t.bequest();
        let body = move || {
            // Dropped last, so that whoever joins the thread can collect all that it referred to.
            let _ending = ending;
            system::adopt_ident(ident);
            ThreadHandle::new(runtime).inside(|t| match allowance {
                Some(allowance) => t.limited(&allowance, Nesting::Apart, || run(t)),
                None => run(t),
            });
        };
        let stack_size = Some(self.stack_size.get()).filter(|&size| size != 0).unwrap_or(DEFAULT_STACK);
        let builder = std::thread::Builder::new().stack_size(stack_size.max(LEAST_STACK));
        if t.outside(|| builder.spawn(body)).is_err() {
            self.starting.remove(t, Value::small(ident as i64))?;
            raise!(RuntimeError, "can't start new thread");
        }
        Ok(ident)
    }
}

fn run(t: &Thread) {
    Threads::of(t).halt_if_closed();
    let fetched = Threads::of(t).starting.remove(t, Value::small(system::ident() as i64));
    let Some(call) = fetched.ok().flatten().and_then(Value::cast::<DeferredCall>) else { return };
    if let Some(error) = call.make(t).err().filter(|error| !error.is(&exceptions::SystemExit) && t.exceeded().is_none())
    {
        call.report(t, error, "Exception ignored in thread started by");
    }
    release_locals(t);
}

impl Handle {
    /// For a thread that Python code did not start.
    pub(super) fn of_running(ident: u64) -> Handle {
        Handle { life: Arc::new(Life { ident: ident.into(), ..Life::default() }) }
    }

    fn started_ident(&self) -> Result<u64> {
        Some(self.life.ident.load(Acquire))
            .filter(|&ident| ident != 0)
            .ok_or_else(|| error!(RuntimeError, "thread not started"))
    }

    fn join(&self, t: &Thread, timeout: Option<f64>) -> Result<()> {
        let patience = timeout.map(Patience::of_seconds).transpose()?.flatten().unwrap_or(Patience::Endless);
        let ident = self.started_ident()?;
        if self.life.is_done() {
            return Ok(());
        }
        if ident == system::ident() {
            raise!(RuntimeError, "Cannot join current thread");
        }
        if Threads::of(t).is_closed() {
            raise!(PythonFinalizationError, "cannot join thread at interpreter shutdown");
        }
        self.life.join(t, patience)
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, /) -> Result<Gc<Handle>> { t.new_as(class, Handle::default()) }
    get fn ident(t, this: Gc<Handle>) -> u64 { this.life.ident.load(Acquire) }
    fn is_done(t, this: Gc<Handle>) -> bool { this.life.is_done() }
    fn join(t, this: Gc<Handle>, timeout: Option<f64> = None, /) -> Result<()> { this.join(t, timeout) }

    fn _set_done(t, this: Gc<Handle>) -> Result<()> {
        Threads::of(t).running.lock().remove(&this.started_ident()?);
        this.life.finish();
        Ok(())
    }

    fn __repr__(t, this: Gc<Handle>) -> String {
        format!("<_thread._ThreadHandle object: ident={}>", this.life.ident.load(Acquire))
    }
}
