//! The import lock, which is re-entrant.

use std::thread::{self, ThreadId};

use crate::ops::native::prelude::*;
use crate::sync::Mutex;

#[derive(Default)]
struct State {
    /// The thread that has it, and how many times over.
    holder: Option<(ThreadId, usize)>,
    waiters: Vec<thread::Thread>,
}

traced! {
    pub struct ImportLock {
        state: Mutex<State>,
    }
}

class! {
    static IMPORT_LOCK = "_imp.ImportLock" for ImportLock;
}

impl ImportLock {
    pub fn of(t: &Thread) -> Gc<ImportLock> {
        static LOCK: PerRuntime<Gc<ImportLock>> = PerRuntime::new();
        LOCK.get_or_init(t, || t.new(ImportLock { state: Mutex::default() }))
    }

    pub fn acquire(&self, t: &Thread) -> Result<()> {
        let me = thread::current();
        let try_acquire = || {
            let state = &mut *self.state.lock();
            let (holder, count) = state.holder.get_or_insert((me.id(), 0));
            if *holder == me.id() {
                *count += 1;
            } else {
                state.waiters.push(me.clone());
            }
            *holder == me.id()
        };
        t.wait(None, try_acquire).map(drop)
    }

    pub fn release(&self) -> Result<()> {
        let state = &mut *self.state.lock();
        match &mut state.holder {
            Some((holder, count)) if *holder == thread::current().id() => *count -= 1,
            _ => raise!(RuntimeError, "not holding the import lock"),
        }
        if state.holder.take_if(|&mut (_, count)| count == 0).is_some() {
            state.waiters.drain(..).for_each(|waiter| waiter.unpark());
        }
        Ok(())
    }

    pub fn is_held(&self) -> bool {
        self.state.lock().holder.is_some()
    }

    pub fn while_held<R>(&self, t: &Thread, body: impl FnOnce() -> Result<R>) -> Result<R> {
        self.acquire(t)?;
        let result = body();
        self.release().and(result)
    }
}
