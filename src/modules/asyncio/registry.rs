//! The lists that `all_tasks` reads. A thread adds to a list of its own, and none of them keeps a task alive.

use super::future::loop_of;
use super::task::Task;
use super::{call_library, running};
use crate::ops::native::prelude::*;

traced! {
    /// Tasks that one thread made for one loop. Those that are done stay until a reader or the collector drops them.
    pub struct Roster {
        /// An address keeps no loop alive. Another loop may come to have it, so a reader checks each task.
        loop_address: u64,
        tasks: Gc<WeakList>,
    }
}

class! {
    static ROSTER = "_asyncio.Roster" for Roster;
}

/// Tasks of other classes than ours, in a `WeakSet`.
static FOREIGN: PerRuntime<Value> = PerRuntime::new();
/// Those of them that are in an eager first step, in a `set`.
static FOREIGN_EAGER: PerRuntime<Value> = PerRuntime::new();

fn foreign(t: &Thread) -> Result<Value> {
    FOREIGN.get_or_try_init(t, || call_library(t, "weakref", "WeakSet", &[]))
}

fn foreign_eager(t: &Thread) -> Result<Value> {
    Ok(FOREIGN_EAGER.get_or_init(t, || Set::new(t).into()))
}

fn rosters(t: &Thread) -> Gc<WeakList> {
    static ALL: PerRuntime<Gc<WeakList>> = PerRuntime::new();
    ALL.get_or_init(t, || WeakList::new(t))
}

pub fn enrol(t: &Thread, task: Task, event_loop: Value) {
    static LATEST: PerThread<Gc<Roster>> = PerThread::new();
    let roster = LATEST.get(t).filter(|roster| roster.loop_address == event_loop.bits()).unwrap_or_else(|| {
        let roster = t.new(Roster { loop_address: event_loop.bits(), tasks: WeakList::new(t) });
        rosters(t).push(roster.into());
        LATEST.replace(t, Some(roster));
        roster
    });
    task.roster.set(Some(roster));
    roster.tasks.push(task.value());
}

fn register(t: &Thread, task: Value, others: fn(&Thread) -> Result<Value>) -> Result<()> {
    match Task::of(task) {
        Some(task) => task.future.event_loop().map(|event_loop| enrol(t, task, event_loop)),
        None => ops::call_method(t, others(t)?, name!(t, "add"), &[task]).map(drop),
    }
}

fn unregister(t: &Thread, task: Value, others: fn(&Thread) -> Result<Value>) -> Result<()> {
    let Some(task) = Task::of(task) else {
        return ops::call_method(t, others(t)?, name!(t, "discard"), &[task]).map(drop);
    };
    task.roster.set(None);
    Ok(())
}

fn all_tasks(t: &Thread, event_loop: Value) -> Result<Gc<Set>> {
    let found = Set::new(t);
    let is_listed = |task| Task::of(task).is_some_and(|it| !it.future.is_done() && it.roster.get().is_some());
    let mut candidates = Values::new(t);
    for roster in rosters(t).to_values(t).iter().filter_map(|roster| roster.cast::<Roster>()) {
        if roster.loop_address == event_loop.bits() {
            candidates.extend_from_slice(&roster.tasks.retain(t, is_listed));
        }
    }
    // The eager ones first, so that one which another thread is moving to the other set is not missed.
    for others in [&FOREIGN_EAGER, &FOREIGN].into_iter().filter_map(|others| others.get(t)) {
        candidates.extend_from_slice(&ops::collect(t, others)?);
    }
    for &task in candidates.iter() {
        if loop_of(t, task)? == event_loop && !ops::is_true(t, ops::call_method(t, task, name!(t, "done"), &[])?)? {
            found.add(t, task)?;
        }
    }
    Ok(found)
}

functions! { pub FUNCTIONS:
    /// Return a set of the loop's tasks that are not done.
    fn all_tasks(t, r#loop: Value = Value::NONE) -> Result<Gc<Set>> {
        all_tasks(t, running::given_or_running(t, r#loop)?)
    }

    /// Have all_tasks() list a task, for as long as it lives.
    fn _register_task(t, task: Value) -> Result<()> { register(t, task, foreign) }

    /// Undo _register_task().
    fn _unregister_task(t, task: Value) -> Result<()> { unregister(t, task, foreign) }

    /// Have all_tasks() list a task that is about to take an eager first step.
    fn _register_eager_task(t, task: Value) -> Result<()> { register(t, task, foreign_eager) }

    /// Undo _register_eager_task().
    fn _unregister_eager_task(t, task: Value) -> Result<()> { unregister(t, task, foreign_eager) }
}
