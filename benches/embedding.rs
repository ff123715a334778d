//! What embedding costs: a call, a start, a stop, and memory over time.

mod scoring;

use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion};
use ophion::{Class, Limit, Limits, Local, Module, Result, Root, RootCell, Rooted, Runtime, ToPython};
use scoring::{ORDER, SCORE, SOURCE};

const RUNAWAYS: [(&str, &str); 6] = [
    ("bare except", "while True:\n    try:\n        while True: pass\n    except: pass"),
    ("sum(range(10**12))", "sum(range(10**12))"),
    ("9**9**9", "9**9**9"),
    ("time.sleep(100)", "time.sleep(100)"),
    ("deadlocked Lock", "lock = threading.Lock(); lock.acquire(); lock.acquire()"),
    ("backtracking regex", "pattern.match('a' * 64 + 'b')"),
];

struct Order {
    amount: f64,
    quantity: i64,
    is_member: bool,
}

fn load_rule(runtime: &Runtime) -> Result<Root> {
    runtime.attach(|py| py.load("score.py", SOURCE)?.attr("rule").map(Local::root))
}

fn score(criterion: &mut Criterion) -> Result<()> {
    let class = Class::<Order>::new("Order")
        .field("amount", |order| &order.amount)
        .field("quantity", |order| &order.quantity)
        .field("is_member", |order| &order.is_member);
    let runtime = Runtime::builder().module(Module::new("shop").class(class)).build()?;
    let rule = load_rule(&runtime)?;
    let reloadable = RootCell::new(rule.clone());
    let limits = Limits::new().time(Duration::from_secs(1)).allocate(8 << 20).depth(100);

    let order = || runtime.attach(|py| py.import("score")?.call_method("Order", ORDER).map(Local::root)).unwrap();
    scoring::on_threads(criterion, "score/ophion", |calls| call_often(&runtime, &limits, &rule, &order(), calls));
    scoring::on_threads(criterion, "score/ophion, through a RootCell", |calls| {
        call_often(&runtime, &limits, &reloadable, &order(), calls);
    });
    scoring::on_threads(criterion, "score/ophion, wrapping a Rust order", |calls| {
        let (amount, quantity, is_member) = ORDER;
        call_often(&runtime, &limits, &rule, &Arc::new(Order { amount, quantity, is_member }), calls);
    });
    Ok(())
}

fn call_often(runtime: &Runtime, limits: &Limits, rule: &impl Rooted, order: &impl ToPython, calls: u64) {
    for _ in 0..calls {
        let score = runtime.attach_with(limits, |py| py.local(rule)?.call_method("score", (order,))?.extract::<f64>());
        assert_eq!(score.unwrap(), SCORE);
    }
}

fn start_up(criterion: &mut Criterion) {
    let started = |()| Runtime::new().unwrap();
    criterion.bench_function("start", |bencher| bencher.iter_batched(|| (), started, BatchSize::PerIteration));
    criterion
        .bench_function("start, load the rule and drop", |bencher| bencher.iter(|| load_rule(&started(())).unwrap()));
}

fn report_stops() -> Result<()> {
    let runtime = Runtime::new()?;
    runtime.attach(|py| py.run("import re, threading, time; pattern = re.compile('(a+)+$')"))?;
    let report = |name: &str, source: &str, limits: &Limits, expected| {
        let mut times = [(); 21].map(|()| {
            let started = Instant::now();
            assert_eq!(runtime.attach_with(limits, |py| py.run(source)).unwrap_err().limit(), Some(expected));
            started.elapsed()
        });
        times.sort();
        println!("{name:<40} stopped after {:.2?} (median), {:.2?} (worst of 21)", times[10], times[20]);
    };
    let brief = Limits::new().time(Duration::from_millis(10));
    RUNAWAYS.iter().for_each(|(name, source)| report(&format!("10 ms limit: {name}"), source, &brief, Limit::Time));
    report("64 MB limit: 'a' * 10**10", "'a' * 10**10", &Limits::new().allocate(64 << 20), Limit::Allocation);
    Ok(())
}

fn resident_kilobytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("the kernel reports no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}

fn report_growth(name: &str, count: usize, mut step: impl FnMut() -> Result<()>) -> Result<()> {
    let after_a_fifth = |_| (0..count / 5).try_for_each(|_| step()).and_then(|()| resident_kilobytes());
    let samples = (0..5).map(after_a_fifth).collect::<Result<Vec<_>>>()?;
    println!("{count} {name}: resident kB after each fifth {samples:?}");
    Ok(())
}

fn report_memory() -> Result<()> {
    let before = resident_kilobytes()?;
    let first = Runtime::new()?;
    let with_one = resident_kilobytes()?;
    let more = (0..50).map(|_| Runtime::new()).collect::<Result<Vec<_>>>()?;
    let each = (resident_kilobytes()? - with_one) / more.len() as u64;
    println!(
        "a runtime: {} kB for the first, with the code that it pages in, and {each} kB for each more",
        with_one - before
    );
    drop(more);

    report_growth("runtimes", 1000, || load_rule(&Runtime::new()?).map(drop))?;
    let rule = RootCell::new(load_rule(&first)?);
    report_growth("reloads", 10_000, || load_rule(&first).map(|loaded| rule.store(loaded)))?;
    first.collect();
    println!("live bytes after the reloads: {}", first.heap_stats().live_bytes);
    Ok(())
}

fn main() -> Result<()> {
    // First, while the process has freed nothing that a runtime could reuse.
    report_memory()?;
    report_stops()?;
    let mut criterion = scoring::quick();
    score(&mut criterion)?;
    start_up(&mut criterion);
    criterion.final_summary();
    Ok(())
}
