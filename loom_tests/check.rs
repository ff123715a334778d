//! Running a model through every schedule, as it is or with a fault.

use std::cell::{Cell, RefCell};
use std::panic::{self, Location};

/// What a twin breaks. Most name a file of `src/protocol`, and a comment that marks some of its lines.
#[derive(Clone, Copy)]
pub enum Fault {
    /// The marked accesses are `Relaxed`, and the marked fences are gone.
    Weakened(&'static str, &'static str),
    /// The marked write or lock does not happen.
    Dropped(&'static str, &'static str),
    /// The marked read-modify-write is a load, then a store.
    Torn(&'static str, &'static str),
    /// The model leaves out a step that the protocol asks of its callers.
    Without(&'static str),
}

thread_local! {
    // Loom runs all of a model's threads on one system thread.
    static FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
    static MARKED_LINES: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
    static IS_VIOLATED: Cell<bool> = const { Cell::new(false) };
}

impl Fault {
    fn mark(self) -> Option<(&'static str, &'static str)> {
        match self {
            Fault::Weakened(file, mark) | Fault::Dropped(file, mark) | Fault::Torn(file, mark) => Some((file, mark)),
            Fault::Without(_) => None,
        }
    }

    /// Whether the fault hides a stop or a handshake from a thread, which then wakes nobody when it leaves.
    pub fn loses_wake_ups() -> bool {
        matches!(FAULT.get().and_then(Fault::mark), Some(("safepoint.rs", "stop" | "pair C")))
    }

    /// The fault, if it applies to the line that called.
    #[track_caller]
    pub fn here() -> Option<Fault> {
        let (caller, fault) = (Location::caller(), FAULT.get()?);
        let is_marked = MARKED_LINES.with_borrow(|lines| lines.contains(&caller.line()));
        (is_marked && caller.file().rsplit_once("protocol/")?.1 == fault.mark()?.0).then_some(fault)
    }
}

fn marked_lines(file: &str, mark: &str) -> Vec<u32> {
    let source = std::fs::read_to_string(format!("{}/src/protocol/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_marked = |line: &str| line.split_once(" // ").is_some_and(|(_, marks)| marks.split(", ").any(|m| m == mark));
    let lines: Vec<_> =
        (1..).zip(source.lines()).filter(|(_, line)| is_marked(line)).map(|(number, _)| number).collect();
    assert!(!lines.is_empty(), "no line of {file} is marked `// {mark}`");
    lines
}

/// Whether to take a step that a twin may leave out.
pub fn takes(step: &str) -> bool {
    !matches!(FAULT.get(), Some(Fault::Without(left_out)) if left_out == step)
}

/// Asserts the model's property. The execution runs on, since unwinding through loom's locks would abort.
pub fn ensure(holds: bool) {
    IS_VIOLATED.set(IS_VIOLATED.get() || !holds);
}

/// Runs each of `threads` concurrently, to its end.
pub fn race(threads: &[&dyn Fn()]) {
    // SAFETY: every thread is joined before the borrows end.
    let threads = unsafe { std::mem::transmute::<&[&dyn Fn()], &[&'static dyn Fn()]>(threads) };
    let others: Vec<_> = threads[1..].iter().map(|&body| loom::thread::spawn(body)).collect();
    threads[0]();
    others.into_iter().for_each(|thread| thread.join().unwrap());
}

/// Panics with `violation` if any execution with at most so many `preemptions` breaks the property.
pub fn explore(model: fn(), preemptions: usize, violation: &str, fault: Option<Fault>) {
    struct Violated;
    FAULT.set(fault);
    MARKED_LINES.set(fault.and_then(Fault::mark).map_or_else(Vec::new, |(file, mark)| marked_lines(file, mark)));
    let outcome = panic::catch_unwind(|| {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(preemptions);
        builder.max_branches = 10_000;
        builder.check(move || {
            crate::sync::begin_execution();
            model();
            if IS_VIOLATED.take() {
                panic::resume_unwind(Box::new(Violated));
            }
        });
    });
    match outcome {
        Err(payload) if payload.is::<Violated>() => panic!("{violation}"),
        Err(payload) => panic::resume_unwind(payload),
        Ok(()) => {}
    }
}

/// Declares the tests of each model: `holds`, and one for each twin.
macro_rules! checks {
    ($($model:ident, $preemptions:literal preemptions, never $violation:literal { $($twin:ident: $fault:expr,)+ })+) => {$(
        mod $model {
            use $crate::check::{Fault::*, explore};

            #[test]
            fn holds() {
                explore(super::$model, $preemptions, $violation, None);
            }

            $(
                #[test]
                #[should_panic(expected = $violation)]
                fn $twin() {
                    explore(super::$model, $preemptions, $violation, Some($fault));
                }
            )+
        }
    )+};
}
pub(crate) use checks;
