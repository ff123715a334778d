//! Each kind of limit stops a runaway, and the runtime goes on working.

use std::time::{Duration, Instant};

use ophion::{Cancellation, Limits, Result, Runtime};

fn main() -> Result<()> {
    let runtime = Runtime::builder().heap_limit(64 << 20).build()?;
    runtime.attach(|py| py.run("import time"))?;
    let attempt = |limits: Limits, source: &str| {
        let started = Instant::now();
        let outcome = runtime.attach_with(&limits, |py| py.run(source));
        let outcome = outcome.map_or_else(|error| error.to_string(), |()| "finished".into());
        println!("{source}\n  => {outcome}, after {:.1?}\n", started.elapsed());
    };

    let brief = Limits::new().time(Duration::from_millis(10));
    attempt(brief.clone(), "while True:\n    try:\n        while True: pass\n    except: pass");
    attempt(brief, "9**9**9");
    attempt(Limits::new().allocate(8 << 20), "'a' * 10**10");
    attempt(Limits::new().depth(100), "def down(): down()\ndown()");
    attempt(Limits::new(), "def hoard(kept):\n    while True: kept.append([0] * 1000)\nhoard([])");

    let stop = Cancellation::new();
    let limits = Limits::new().cancel(&stop);
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(20));
        stop.cancel();
    });
    attempt(limits, "time.sleep(100)");

    attempt(Limits::new(), "assert sum(range(10)) == 45");
    Ok(())
}
