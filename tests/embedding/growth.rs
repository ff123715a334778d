//! Ten times the job costs about ten times as much. These count bytes and collections, and time nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::*;

/// Counts what each thread asks of the system's allocator, which serves the compiler and every scratch buffer.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        REQUESTED.set(REQUESTED.get().saturating_add(layout.size()));
        // SAFETY: the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's.
        unsafe { System.dealloc(address, layout) }
    }
}

/// Growing by doubling can make one size cost up to twice its share. Quadratic growth would be a hundredfold.
const MOST_GROWTH: usize = 20;

/// Runs `source` with `n`, and then ten times that, and compares the bytes requested and the bytes left alive.
fn assert_linear(n: usize, source: &str) {
    let [small, large] = [n, 10 * n].map(|n| {
        let runtime = plain(&format!("n = {n}\ndef lines(form): return ''.join(form.format(i=i) for i in range(n))"));
        let live = || {
            runtime.collect();
            runtime.heap_stats().live_bytes
        };
        let (live_before, requested_before) = (live(), REQUESTED.get());
        run(&runtime, source);
        REQUESTED.get() - requested_before + live().saturating_sub(live_before)
    });
    assert!(large < MOST_GROWTH * small, "{source}: {small} bytes grew to {large}");
}

#[test]
fn source() {
    for text in [
        r"lines('def f{i}(a): return a.x{i}\n')",
        r"'def f(a):\n' + lines(' a = a + len(\'{i}\')\n') + 'f(1)'",
        r"'def f(a):\n' + lines(' if a: b{i} = {i}\n a = b{i} + 1\n') + 'f(1)'",
        r"'def f(a):\n' + lines(' for b{i} in a:\n  try: 1 / b{i}\n  finally: a.sort()\n') + 'f([1])'",
        r"'def f():\n' + lines(' a{i} = lambda: a{i}\n') + 'f()'",
        r"'def f(a):\n if a < 0: pass\n' + lines(' elif a == {i}: b{i} = a\n') + 'f(1)'",
        r"'table = {' + lines('\'é{i}\': ({i}, [n]), ') + '}'",
    ] {
        assert_linear(200, &format!("exec({text})"));
    }
}

#[test]
fn attributes_and_subclasses() {
    for source in [
        "class A: pass\na = A()\nfor i in range(n): setattr(a, f'x{i}', i)",
        "class A: pass\nfor i in range(n): setattr(A, f'x{i}', len); getattr(A, f'x{i}')",
        "a = type('A', (), {'__slots__': lines('x{i} ').split()})()",
        "class A:\n def f(self): pass\nkept = [type('B', (A,), {})() for _ in range(n)]\n\
         for _ in range(3):\n for b in kept: b.f()\n A.f = lambda self: 1",
    ] {
        assert_linear(500, source);
    }
}

/// A full collection visits the whole heap, so their number may grow only with the logarithm of its size.
#[test]
fn heap() {
    let [small, large] = [200_000, 2_000_000].map(|n| {
        let runtime = plain(&format!("kept = [[i] for i in range({n})]"));
        let full_collections = runtime.heap_stats().full_collections;
        runtime.collect();
        (full_collections, runtime.heap_stats().live_bytes)
    });
    assert!(large.0 <= small.0 + 4 && large.1 < 12 * small.1, "{small:?} grew to {large:?}");
}

/// A collection visits every thread, so more threads must not bring as many more collections.
#[test]
fn threads() {
    let source = "
import _thread
def work(gate):
    with gate:
        [bytes(1000) for _ in range(200)]
def run(n):
    gates = [_thread.allocate_lock() for _ in range(n)]
    handles = [gate.acquire() and _thread.start_joinable_thread(lambda gate=gate: work(gate)) for gate in gates]
    for gate, handle in zip(gates, handles):
        gate.release()
        handle.join()";
    let [small, large] = [40, 400].map(|n| {
        let runtime = plain(&format!("{source}\nrun({n})"));
        runtime.heap_stats().minor_collections + runtime.heap_stats().full_collections
    });
    assert!(small > 0 && large <= 5 * small, "{small} collections grew to {large}");
}
