//! Limits. Each runaway would never end, so no test needs to read a clock.

use std::sync::mpsc;
use std::time::Duration;

use ophion::{Cancellation, Capability, Limit, Limits};

use crate::*;

const BARE_EXCEPT: &str = "while True:\n    try:\n        while True: pass\n    except: pass";

fn brief() -> Limits {
    Limits::new().time(Duration::from_millis(10))
}

/// The limit that stops `source`, after which the runtime must still work.
#[track_caller]
fn stopper(runtime: &Runtime, limits: &Limits, source: &str) -> Limit {
    let error = runtime.attach_with(limits, |py| py.run(source)).expect_err(source);
    assert_eq!(eval::<u32>(runtime, "sum(i for i in range(1000))"), 499_500);
    error.limit().unwrap_or_else(|| panic!("{source}: {error:#}"))
}

#[test]
fn time_stops_every_runaway() {
    let runtime = plain("import time, re, _thread; pattern = re.compile('(a+)+$'); lock = _thread.allocate_lock()");
    for runaway in [
        BARE_EXCEPT,
        "def retry():\n    try: retry()\n    finally: retry()\nretry()",
        "while True:\n    try: time.sleep(100)\n    except BaseException: pass",
        "sum(range(10**12))",
        "9**9**9",
        "class Own: pass\nOwn.__new__ = Own\nOwn(*range(10**5))",
        "time.sleep(100)",
        "lock.acquire(); lock.acquire()",
        "pattern.match('a' * 64 + 'b')",
        "class Slow(Exception):\n    def __str__(self):\n        while True: pass\nraise Slow",
    ] {
        assert_eq!(stopper(&runtime, &brief(), runaway), Limit::Time, "{runaway}");
    }
}

#[test]
fn time_stops_a_wait_for_the_system() {
    let grants = [Capability::Files, Capability::Network, Capability::Processes];
    let runtime = started(
        grants.into_iter().fold(Runtime::builder(), Builder::grant),
        "import os, select, socket, subprocess
reader, writer = os.pipe()
near, far = socket.socketpair()
server = socket.create_server(('127.0.0.1', 0))
child = subprocess.Popen(['/bin/cat'], stdin=subprocess.PIPE, stdout=subprocess.PIPE)",
    );
    for wait in [
        "os.read(reader, 1)",
        "child.stdout.readline()",
        "child.wait()",
        "os.write(writer, bytes(10**7))",
        "near.recv(1)",
        "near.sendall(bytes(10**8))",
        "server.accept()",
        "try: select.select([near], [], [])\nfinally: near.recv(1)",
    ] {
        assert_eq!(stopper(&runtime, &brief(), wait), Limit::Time, "{wait}");
    }
    let exchange = "client = socket.create_connection(server.getsockname())
client.sendall(b'hello')
assert server.accept()[0].recv(5) == b'hello' and os.get_blocking(client.fileno())
assert os.write(child.stdin.fileno(), bytes(10_000)) == 10_000
assert child.communicate()[0] == bytes(10_000) and child.returncode == 0";
    runtime.attach_with(&Limits::new().cancel(&Cancellation::new()), |py| py.run(exchange)).unwrap();
}

#[test]
fn catching_a_limit_does_not_hide_it() {
    let runtime = plain("");
    assert_eq!(stopper(&runtime, &brief(), "try:\n    while True: pass\nexcept BaseException: pass"), Limit::Time);
    let ignored = runtime.attach_with(&brief(), |py| Ok(py.run(BARE_EXCEPT).is_err()));
    assert_eq!(ignored.unwrap_err().limit(), Some(Limit::Time));
}

#[test]
fn a_stopped_call_strands_no_lock() {
    let runtime = plain("import _thread; lock = _thread.allocate_lock(); cleaned = 0");
    let limits = Limits::new().allocate(1 << 20);
    let hog = "while True: [0] * 100";
    let stubborn = "while True:\n            try:\n                while True: [0] * 100\n            except: pass";
    for body in [hog, stubborn] {
        stopper(&runtime, &limits, &format!("with lock:\n    try:\n        {body}\n    finally: cleaned += 1"));
        assert!(!eval::<bool>(&runtime, "lock.locked()"), "{body}");
    }
    assert_eq!(eval::<u8>(&runtime, "cleaned"), 2);
}

#[test]
fn memory_is_charged_before_it_is_allocated() {
    let (runtime, limits) = (plain(""), Limits::new().allocate(64 << 20));
    for hog in ["'a' * 10**10", "2 ** 10**10", "[0] * 10**9", "bytes(10**9)", "while True: 'a' * 1000 + str(id(0))"] {
        assert_eq!(stopper(&runtime, &limits, hog), Limit::Allocation, "{hog}");
    }
    for _ in 0..4 {
        runtime.attach_with(&limits, |py| py.run("len('a' * (32 << 20))")).unwrap();
    }
}

#[test]
fn the_heap_limit_counts_only_what_lives() {
    let runtime = started(Runtime::builder().heap_limit(16 << 20), "for _ in range(40): kept = bytes(2 << 20)");
    for hog in ["kept = []\nwhile True: kept.append([0] * 100)", "kept = 'a' * 10**10"] {
        assert_eq!(runtime.attach(|py| py.run(hog)).unwrap_err().limit(), Some(Limit::Heap), "{hog}");
        run(&runtime, "kept = None");
    }
    run(&runtime, "kept = bytes(4 << 20)");
}

#[test]
fn depth_is_limited() {
    let runtime = plain("def down(n):\n    try: return n and down(n - 1)\n    except BaseException: return 0");
    let limits = Limits::new().depth(50);
    runtime.attach_with(&limits, |py| py.eval("down")?.call((49,)).map(drop)).unwrap();
    assert_eq!(stopper(&runtime, &limits, "down(50)"), Limit::Depth);
    run(&runtime, "down(500)");
}

#[test]
fn another_thread_cancels() {
    for runaway in [BARE_EXCEPT, "time.sleep(10**6)"] {
        let (cancellation, (sender, begun)) = (Cancellation::new(), mpsc::channel());
        let limits = Limits::new().cancel(&cancellation);
        let module = Module::new("host").function("begin", [], move || sender.send(()).unwrap());
        let runtime = hosting(module, "import host, time");
        std::thread::spawn(move || begun.recv().map(|()| cancellation.cancel()));
        assert_eq!(stopper(&runtime, &limits, &format!("host.begin()\n{runaway}")), Limit::Cancelled);
        assert_eq!(stopper(&runtime, &limits, "pass"), Limit::Cancelled);
    }
}

#[test]
fn a_nested_call_can_only_tighten() {
    let (runtime, loose) = (plain(""), Limits::new().time(Duration::from_secs(10_000)));
    let widened = runtime.attach_with(&brief(), |py| py.with_limits(&loose, || py.run(BARE_EXCEPT)));
    assert_eq!(widened.unwrap_err().limit(), Some(Limit::Time));
    let tightened = runtime.attach_with(&loose, |py| {
        let stopped = py.with_limits(&brief(), || py.run(BARE_EXCEPT)).unwrap_err();
        Ok((stopped.limit(), py.eval("len([i for i in range(1000)])")?.extract::<u32>()?))
    });
    assert_eq!(tightened.unwrap(), (Some(Limit::Time), 1000));
}

#[test]
fn a_host_function_can_ask_whether_to_stop() {
    let module = Module::new("host").function_with("spin", [], |py, []| {
        loop {
            py.check_limits()?
        }
    });
    assert_eq!(stopper(&hosting(module, "import host"), &brief(), "host.spin()"), Limit::Time);
}

#[test]
fn threads_inherit_limits() {
    let runtime = plain("import _thread\ndef hog():\n    while True: [0] * 100");
    let limits = Limits::new().allocate(1 << 20);
    runtime.attach_with(&limits, |py| py.run("thread = _thread.start_joinable_thread(hog)")).unwrap();
    run(&runtime, "thread.join()");
}

#[test]
fn a_chain_of_threads_shares_one_deadline() {
    let runtime = plain("import _thread\nchain = []\ndef relay(): chain.append(_thread.start_joinable_thread(relay))");
    assert_eq!(stopper(&runtime, &brief(), "relay()\nwhile True: pass"), Limit::Time);
    run(&runtime, "while _thread._count(): chain and chain.pop().join()");
}

#[test]
fn a_finalizer_spends_its_own_budget() {
    let source = "
import gc
ran = 0
class Greedy:
    def __del__(self):
        global ran
        ran += 1
        while True: [0] * 100
def litter():
    for _ in range(3): Greedy()";
    let log = Log::default();
    let runtime =
        started(Runtime::builder().stderr(log.sink()).finalizer_limits(Limits::new().allocate(16 << 20)), source);
    runtime.attach_with(&Limits::new().allocate(8 << 20), |py| py.run("litter(); gc.collect()")).unwrap();
    assert!(eval::<u8>(&runtime, "ran") > 0);
    assert!(log.take().contains("the call passed its allocation limit"));
}
