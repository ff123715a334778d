//! Memory stays flat, and a dropped runtime is gone.

use ophion::{Class, Limits, RootCell};

use crate::*;

#[test]
fn reloading_leaks_no_class_code_name_or_subclass_entry() {
    let runtime = plain("class Base: pass");
    let rules = RootCell::new(root(&runtime, "None"));
    let live_after = |versions: std::ops::Range<u32>| {
        for n in versions {
            let source =
                format!("from __main__ import Base\nclass Rule(Base):\n    def score_{n}(self): return self.name_{n}");
            rules.store(
                runtime.attach(|py| py.load("rules.py", &source)?.call_method("Rule", ()).map(Local::root)).unwrap(),
            );
        }
        runtime.collect();
        runtime.heap_stats().live_bytes
    };
    let (early, late) = (live_after(0..50), live_after(50..1050));
    assert!(late < early + 16_000, "{early} grew to {late}");
    assert!(eval::<usize>(&runtime, "len(Base.__subclasses__())") < 4);
}

#[test]
fn dropped_handles_keep_nothing_alive() {
    let runtime = plain("");
    let live = runtime.attach(|py| {
        for _ in 0..200 {
            drop((py.eval("bytes(100_000)")?, py.eval("bytes(100_000)")?.root()));
        }
        runtime.collect();
        Ok(runtime.heap_stats().live_bytes)
    });
    assert!(live.unwrap() < 2_000_000);
}

/// The heap holds the token, and goes last of all that a runtime owns.
#[test]
fn dropping_a_runtime_frees_it_despite_idle_workers_roots_and_threads() {
    struct Token;
    let token = Arc::new(Token);
    let module = Module::new("host").class(Class::<Token>::new("Token"));
    let source = "
import _thread, time
def spin():
    while True: pass
_thread.start_new_thread(spin, ())
_thread.start_new_thread(time.sleep, (10**6,))
kept = []";
    for _ in 0..20 {
        let runtime = hosting(module.clone(), source);
        let keep = root(&runtime, "kept.append");
        assert!(runtime.par_map::<_, ()>(&Limits::new(), &keep, vec![&token; 16]).iter().all(Result::is_ok));
        assert_eq!(Arc::strong_count(&token), 17);
        drop(runtime);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn dropping_a_runtime_runs_exit_handlers_and_finalizers() {
    let log = Log::default();
    let source =
        "import atexit; atexit.register(print, 'exit')\nclass A:\n    def __del__(self): print('del')\na = A()";
    drop(started(Runtime::builder().stdout(log.sink()), source));
    assert_eq!(log.take(), "exit\ndel\n");
}
