//! How the embedding benchmark and its PyO3 peer both measure.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion};

pub const SOURCE: &str = include_str!("score.py");
/// The arguments of `Order`.
pub const ORDER: (f64, i64, bool) = (80.0, 2, true);
pub const SCORE: f64 = 43.0;

pub fn quick() -> Criterion {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    criterion.measurement_time(Duration::from_millis(1500)).configure_from_args()
}

/// Reports the time on the clock for each call, when one thread and then two share the calls. `work` makes that many.
pub fn on_threads(criterion: &mut Criterion, name: &str, work: impl Fn(u64) + Sync) {
    for threads in [1, 2] {
        criterion.bench_with_input(BenchmarkId::new(name, format!("{threads} threads")), &threads, |bencher, _| {
            bencher.iter_custom(|calls| {
                let started = Instant::now();
                std::thread::scope(|scope| {
                    (0..threads).for_each(|_| _ = scope.spawn(|| work(calls.div_ceil(threads))))
                });
                started.elapsed()
            });
        });
    }
}
