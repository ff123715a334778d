//! One runtime on many threads, and many calls on one stack.

use std::sync::{Barrier, OnceLock};

use ophion::{Limits, Result, RootCell};
use rayon::prelude::*;

use crate::*;

#[test]
fn a_parallel_map_keeps_order_and_carries_errors_back() {
    let runtime = plain("");
    let results = runtime.par_map::<_, i32>(&Limits::new(), &root(&runtime, "lambda n: 1000 // n"), -500..500);
    for (number, result) in (-500..500).zip(results) {
        match number {
            0 => assert_eq!(result.unwrap_err().type_name(), "ZeroDivisionError"),
            _ => assert_eq!(result.unwrap(), (1000.0 / f64::from(number)).floor() as i32),
        }
    }
}

#[test]
fn an_attached_thread_holds_up_no_collection() -> Result<()> {
    let runtime = plain("import gc");
    let churn = root(&runtime, "lambda n: gc.collect() * 0 + n");
    let total = runtime.attach(|py| {
        let held = py.value("still here")?;
        let total: Result<u32> = runtime.par_map::<_, u32>(&Limits::new(), &churn, 0..8).into_iter().sum();
        assert_eq!(held.as_str()?, "still here");
        total
    })?;
    assert_eq!(total, 28);
    Ok(())
}

#[test]
fn a_blocked_host_function_holds_up_no_collection() {
    let barrier = Arc::new(Barrier::new(2));
    let inner = barrier.clone();
    let block = move || (0..2).for_each(|_| _ = inner.wait());
    let runtime = hosting(Module::new("host").function("block", [], block), "import host");
    std::thread::scope(|scope| {
        scope.spawn(|| run(&runtime, "host.block()"));
        barrier.wait();
        runtime.collect();
        barrier.wait();
    });
    assert_eq!(runtime.heap_stats().full_collections, 1);
}

#[test]
fn a_thread_keeps_its_state_between_attaches() {
    let runtime = plain("import _thread; mine = _thread._local()");
    std::thread::scope(|scope| {
        scope.spawn(|| {
            run(&runtime, "mine.mark = 7");
            run(&plain(""), "pass");
            assert_eq!(eval::<u8>(&runtime, "mine.mark"), 7);
        });
    });
    assert!(!eval::<bool>(&runtime, "hasattr(mine, 'mark')"));
}

#[test]
fn shared_calls_allocate_nothing_and_invalidate_nothing() {
    let runtime = plain("class Rule:\n    rate = 2\n    def score(self, n): return self.rate * n");
    let (rule, limits) = (RootCell::new(root(&runtime, "Rule()")), Limits::new().allocate(1 << 16));
    let before = runtime.type_invalidations();
    let call =
        |n: u64| runtime.attach_with(&limits, |py| py.local(&rule)?.call_method("score", (n,))?.extract::<u64>());
    assert_eq!((0..200_000).into_par_iter().map(call).sum::<Result<u64>>().unwrap(), 199_999 * 200_000);
    assert_eq!((runtime.type_invalidations(), runtime.heap_stats().minor_collections), (before, 0));
}

#[test]
fn a_reload_under_load_gives_each_call_one_version() {
    let runtime = plain("");
    let load = |version: u32| {
        let source = format!("VERSION = {version}\ndef check(_): return [VERSION, {version}]");
        runtime.attach(|py| py.load("rules.py", &source)?.attr("check").map(Local::root)).unwrap()
    };
    let rules = RootCell::new(load(0));
    std::thread::scope(|scope| {
        let reloader = scope.spawn(|| {
            for version in 1..=50 {
                rules.store(load(version));
                runtime.collect();
            }
        });
        while !reloader.is_finished() {
            let pairs = runtime.par_map::<_, (u32, u32)>(&Limits::new(), &rules, 0..200);
            assert!(pairs.into_iter().map(Result::unwrap).all(|(global, constant)| global == constant));
        }
    });
    assert_eq!(runtime.par_map::<_, (u32, u32)>(&Limits::new(), &rules, [0]).remove(0).unwrap(), (50, 50));
}

/// What happens when a rayon worker steals a job while it waits in a host function.
#[test]
fn another_job_on_the_same_stack_has_its_own_budget_and_exception() {
    let same = Arc::new(OnceLock::<Runtime>::new());
    let (slot, other) = (Arc::downgrade(&same), plain("import sys"));
    let steal = move || {
        for runtime in [slot.upgrade().unwrap().get().unwrap(), &other] {
            run(runtime, "assert sys.exception() is None; len(bytes(8 << 20))");
            assert!(failure(runtime, "1 / 0").cause().is_none());
            assert!(runtime.attach_with(&Limits::new().depth(0), |py| py.run("pass")).is_err());
        }
    };
    let runtime = same.get_or_init(|| hosting(Module::new("host").function("steal", [], steal), "import host, sys"));
    let source =
        "try: raise KeyError\nexcept KeyError:\n    host.steal()\n    assert type(sys.exception()) is KeyError";
    runtime.attach_with(&Limits::new().allocate(1 << 20), |py| py.run(source)).unwrap();
}
