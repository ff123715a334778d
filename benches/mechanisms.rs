//! Each attribute instruction against its generic form, throughput as threads are added, and invalidating a class.

use std::thread;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use ophion::{Args, Local, Result, Root, Runtime};

/// The accesses in one iteration, so that its microseconds read as nanoseconds for each.
const ACCESSES: u64 = 1000;
/// The operations that threads share in one iteration: enough to hide starting them.
const OPERATIONS: u64 = 100_000;

/// `mechanisms.py`, loaded.
struct Program {
    runtime: Runtime,
    module: Root,
}

impl Program {
    fn load(specializes: bool) -> Result<Program> {
        let runtime = Runtime::builder().specialize(specializes).build()?;
        let module = runtime.attach(|py| py.load("mechanisms.py", include_str!("mechanisms.py")).map(Local::root))?;
        Ok(Program { runtime, module })
    }

    fn call(&self, object: &Root, method: &str, arguments: impl Args) -> Root {
        self.runtime.attach(|py| py.local(object)?.call_method(method, arguments).map(Local::root)).unwrap()
    }

    fn run(&self, function: &str, arguments: impl Args) -> Root {
        self.call(&self.module, function, arguments)
    }

    fn global(&self, name: &str) -> Result<Root> {
        self.runtime.attach(|py| py.local(&self.module)?.attr(name).map(Local::root))
    }
}

fn timed<R>(work: impl FnOnce() -> R) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn instructions(criterion: &mut Criterion) -> Result<()> {
    let (specialized, generic) = (Program::load(true)?, Program::load(false)?);
    let sites = specialized.global("SITES")?;
    let names: Vec<String> = specialized.runtime.attach(|py| py.local(&sites)?.call_method("keys", ())?.extract())?;
    for name in &names {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(ACCESSES));
        for (form, program) in [("specialized", &specialized), ("generic", &generic)] {
            let repeat = program.run("repeater", (&**name,));
            program.call(&repeat, "__call__", (ACCESSES,));
            group.bench_function(form, |bencher| {
                bencher.iter_custom(|count| timed(|| program.call(&repeat, "__call__", (count * ACCESSES,))));
            });
        }
    }
    let sites = specialized.runtime.site_stats();
    for name in names {
        assert!(sites.iter().any(|site| site.function == name && site.instruction == name), "no site became {name}");
    }
    Ok(())
}

/// Reports the operations of all threads in a second, on 1, 2, 4 and so on of them, and last on every core. `work` gets
/// its thread's number and share of the operations.
fn on_more_threads(criterion: &mut Criterion, name: &str, fewest: u64, work: impl Fn(u64, u64) + Sync) {
    let cores = thread::available_parallelism().map_or(1, |cores| cores.get() as u64).next_multiple_of(fewest);
    let doublings = (0..).map(|power| fewest << power).take_while(|&threads| threads < cores);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(OPERATIONS)).measurement_time(Duration::from_secs(1));
    for threads in doublings.chain([cores]) {
        let work = &work;
        let share_out = |count: u64| {
            thread::scope(|scope| {
                (0..threads).for_each(|number| _ = scope.spawn(move || work(number, count.div_ceil(threads))));
            });
        };
        group.bench_function(BenchmarkId::new("threads", threads), |bencher| {
            bencher.iter_custom(|count| timed(|| share_out(count * OPERATIONS)));
        });
    }
}

fn scaling(criterion: &mut Criterion) -> Result<()> {
    let program = Program::load(true)?;
    for function in ["shared_reads", "private_stores", "contended_stores", "allocation"] {
        on_more_threads(criterion, function, 1, |_, count| drop(program.run(function, (count,))));
    }

    // Each pair of threads has a queue, and an operation is one item that passes through it.
    let new_queue = || program.runtime.attach(|py| py.import("queue")?.call_method("SimpleQueue", ()).map(Local::root));
    let queues = (0..thread::available_parallelism()?.get()).map(|_| new_queue()).collect::<Result<Vec<_>>>()?;
    on_more_threads(criterion, "producer_and_consumer", 2, |number, count| {
        program.run(["produce", "consume"][number as usize % 2], (&queues[number as usize / 2], count * 2));
    });

    let finished = program.global("FINISHED")?;
    thread::scope(|scope| {
        scope.spawn(|| program.run("keep_changing", ()));
        let function = "calls_under_change";
        on_more_threads(criterion, function, 1, |_, count| drop(program.run(function, (count,))));
        program.call(&finished, "set", ());
    });
    Ok(())
}

/// The throughput is in subclasses, so it stays level where the cost is linear.
fn type_modified(criterion: &mut Criterion) -> Result<()> {
    let program = Program::load(true)?;
    let mut group = criterion.benchmark_group("type_modified");
    for size in [10, 100, 1000, 10_000, 100_000] {
        let family = program.run("Family", (size,));
        let modify = |_| {
            program.call(&family, "tag", ());
            timed(|| program.call(&family, "modify", ()))
        };
        group.throughput(Throughput::Elements(size)).bench_function(BenchmarkId::new("subclasses", size), |bencher| {
            bencher.iter_custom(|count| (0..count).map(modify).sum());
        });
    }
    Ok(())
}

fn main() -> Result<()> {
    let brief = Criterion::default().sample_size(10).nresamples(2000).warm_up_time(Duration::from_millis(100));
    let mut criterion = brief.measurement_time(Duration::from_millis(400)).configure_from_args();
    instructions(&mut criterion)?;
    scaling(&mut criterion)?;
    type_modified(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
