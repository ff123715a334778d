//! Memory that native code takes outside the Python heap is charged to the call too.

use ophion::{Limit, Limits};

use crate::*;

const SETUP: &str = "
import codecs, csv, io, json, pickle, re, struct
piece = 'x' * 1_000_000
data, many = piece.encode(), [piece] * 2000
pattern = re.compile('(x|y)*z?')
def fast_pickle():
    pickler = pickle.Pickler(io.BytesIO())
    pickler.fast = True
    pickler.dump(many)
";

/// The most memory that the process has had, in bytes.
fn peak() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    kilobytes.unwrap().parse::<usize>().unwrap() << 10
}

#[test]
fn a_result_of_gigabytes_is_stopped_before_it_is_built() {
    let (runtime, limits) = (plain(SETUP), Limits::new().allocate(8 << 20));
    for hog in [
        "repr(many)",
        "json.dumps(many)",
        "('{0}' * 2000).format(piece)",
        "eval('f\"' + '{piece}' * 2000 + '\"')",
        "'%s' * 2000 % tuple(many)",
        "format(1, '2000000000')",
        "format(10**2000, '2000000000')",
        "piece.replace('x', piece[:2000])",
        "piece.translate({120: piece[:2000]})",
        "re.sub('x', piece[:2000], piece)",
        "pattern.match(piece)",
        "fast_pickle()",
        "codecs.charmap_encode(piece, 'strict', {120: data[:2000]})",
        "io.StringIO().writelines(many)",
        "csv.writer(io.StringIO()).writerow(many)",
        "struct.pack('2000000000x')",
        "try: repr(many)\nexcept MemoryError: pass",
        "exec(compile('while True: [0] * 100', 'name' * 10_000, 'exec'))",
    ] {
        let error = runtime.attach_with(&limits, |py| py.run(hog)).expect_err(hog);
        assert_eq!(error.limit(), Some(Limit::Allocation), "{hog}: {error:#}");
        assert!(peak() < 1 << 30, "{hog}");
    }
    run(&runtime, "del many[1:]");
    assert_eq!(eval::<usize>(&runtime, "len(repr(many))"), 1_000_004);
}

#[test]
fn a_native_function_that_the_host_calls_is_stopped_too() {
    let runtime = plain(SETUP);
    let limits = Limits::new().allocate(8 << 20);
    let outcome = runtime.attach_with(&limits, |py| py.eval("many")?.call_method("__repr__", ()).map(drop));
    assert_eq!(outcome.unwrap_err().limit(), Some(Limit::Allocation));
}

#[test]
fn a_result_that_fits_is_built() {
    let runtime = plain(SETUP);
    let len =
        runtime.attach_with(&Limits::new().allocate(16 << 20), |py| py.eval("len(json.dumps(many[:3]))")?.extract());
    assert_eq!(len.ok(), Some(3_000_012_usize));
}
