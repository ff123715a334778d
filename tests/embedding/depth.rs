//! On the 2 MiB stack of an ordinary Rust thread, deep data and deep source give an exception or a result.

use crate::*;

const HELPERS: &str = "
import ast, collections, copy, functools, gc, itertools, json, pickle, sys, types
def nest(wrap, value=()):
    for _ in range(30_000):
        value = wrap(value)
    return value
def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return 'ok'
";

/// Each case is a statement, an expression to evaluate after it, and what `outcome` must say of that.
fn on_a_small_stack(cases: impl IntoIterator<Item = (String, String, &'static str)> + Send) {
    let check = || {
        let runtime = plain(HELPERS);
        let mut prepared = String::new();
        for (statement, expression, expected) in cases {
            if statement != prepared {
                run(&runtime, &statement);
                prepared = statement;
            }
            let outcome: String = eval(&runtime, &format!("outcome(lambda: {expression})"));
            assert_eq!(outcome, expected, "{prepared}; {expression}");
        }
    };
    let small = std::thread::Builder::new().stack_size(2 << 20);
    std::thread::scope(|scope| drop(small.spawn_scoped(scope, check).unwrap()));
}

#[test]
fn deep_data_is_a_recursion_error() {
    let (any, json) = (["repr(a)", "a == b", "pickle.dumps(a)", "copy.deepcopy(a)"], "json.dumps(a)");
    let shapes = [
        ("(x,)", vec![json, "hash(a)", "a < b"]),
        ("[x]", vec![json, "a < b"]),
        ("{'key': x}", vec![json]),
        ("collections.deque([x])", vec![]),
        ("collections.OrderedDict(key=x)", vec![json]),
        ("types.SimpleNamespace(key=x)", vec![]),
    ];
    on_a_small_stack(shapes.into_iter().flat_map(|(wrap, others)| {
        let statement = format!("a, b = nest(lambda x: {wrap}), nest(lambda x: {wrap})");
        any.into_iter().chain(others).map(move |expression| (statement.clone(), expression.into(), "RecursionError"))
    }));
}

#[test]
fn deep_wrappers_and_callbacks_are_a_recursion_error() {
    let cases = [
        "json.loads('[' * 100_000)",
        "nest(property).__isabstractmethod__",
        "nest(staticmethod).__isabstractmethod__",
        "nest(classmethod).__annotations__",
        "nest(staticmethod, len)(())",
        "nest(lambda x: x.__call__, int)()",
        "next(nest(enumerate, [1] * 3))",
        "next(nest(functools.partial(map, abs), [1]))",
        "(again := lambda _: sorted([1], key=again))(1)",
    ];
    on_a_small_stack(cases.map(|it| ("sys.setrecursionlimit(1_000_000)".into(), it.into(), "RecursionError")));
}

#[test]
fn deep_source_compiles_or_is_refused() {
    let shapes = [
        ("'[' * n + ']' * n", 200, "SyntaxError"),
        ("'-' * n + '1'", 5900, "RecursionError"),
        ("'a + ' * n + 'a'", 5900, "RecursionError"),
        ("'a ** ' * n + 'a'", 5900, "RecursionError"),
        ("'a' + '.b()' * n", 2900, "RecursionError"),
        ("'a if b else ' * n + 'c'", 5900, "RecursionError"),
        ("'lambda: ' * n + '1'", 250, "RecursionError"),
        ("'lambda a=b[1:], c=' * n + '1' + ': 1' * n", 16, "RecursionError"),
        ("'f\"{' * n + '1' + '}\"' * n", 140, "SyntaxError"),
        ("'if a: pass\\n' + 'elif a: pass\\n' * n", 5000, "ok"),
    ];
    on_a_small_stack(shapes.into_iter().flat_map(|(source, within, beyond)| {
        let compile = move |n| format!("compile((lambda n: {source})({n}), '', 'exec')");
        [(String::new(), compile(within), "ok"), (String::new(), compile(30_000), beyond)]
    }));
}
