//! Seeded random programs: specialization changes no result, and the containers agree with simple models.

use std::io::Write;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap();
}

fn run(options: &[&str], source: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ophion"));
    let mut child = command.args(options).arg("-").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    proptest::sample::select(choices)
}

/// A statement in the terms of `hot_sites.py`.
fn mutation() -> impl Strategy<Value = String> {
    let class = || one_of(&["Top", "Left", "Right", "Bottom", "Slotted", "Row", "Meta", "Flexible"]);
    let object = || one_of(&["top", "left", "bottom", "twin", "slotted", "row", "module"]);
    let name = || one_of(&["x", "y"]);
    let value = || {
        one_of(&[
            "1",
            "'text'",
            "None",
            "method",
            "property(method)",
            "property(method, setter)",
            "property(failing)",
            "staticmethod(len)",
            "classmethod(method)",
            "Flexible()",
            "Top",
        ])
    };
    let hook = || one_of(&["__getattr__", "__getattribute__", "__setattr__", "__get__", "__set__"]);
    let change_of_dict =
        one_of(&[".clear()", ".update(y=5, x=6)", ".popitem()", "[0] = 0", ".update(dict.fromkeys(MANY))"]);
    prop_oneof![
        4 => (class(), name(), value()).prop_map(|(class, name, value)| format!("{class}.{name} = {value}")),
        3 => (object(), name(), value()).prop_map(|(object, name, value)| format!("{object}.{name} = {value}")),
        6 => (prop_oneof![class(), object()], name()).prop_map(|(owner, name)| format!("del {owner}.{name}")),
        2 => (class(), hook()).prop_map(|(class, hook)| format!("{class}.{hook} = HOOKS['{hook}']")),
        6 => (class(), hook()).prop_map(|(class, hook)| format!("del {class}.{hook}")),
        1 => (object(), class()).prop_map(|(object, class)| format!("{object}.__class__ = {class}")),
        1 => (class(), class()).prop_map(|(class, base)| format!("{class}.__bases__ = ({base},)")),
        1 => (object(), object()).prop_map(|(object, other)| format!("{object}.__dict__ = {other}.__dict__")),
        2 => (object(), change_of_dict).prop_map(|(object, change)| format!("vars({object}){change}")),
    ]
}

#[test]
fn specialization_changes_no_result() {
    for_all(24, proptest::collection::vec(mutation(), 1..40), |mutations| {
        let source = format!("{}\nrun({mutations:?})\n", include_str!("properties/hot_sites.py"));
        let (specialized, generic) = (run(&[], &source), run(&["-X", "nospecialize"], &source));
        assert_eq!(specialized.lines().zip(generic.lines()).find(|(one, other)| one != other), None);
    });
}

/// Runs `steps` on the Python container `c` and on a model, comparing the two after each.
fn check_against_model<M: Default>(start: &str, show: fn(&M) -> String, step: fn(&mut M, u8, usize, usize) -> String) {
    for_all(12, proptest::collection::vec((0..10u8, 0..48usize, 0..1000usize), 1..400), |steps| {
        let (mut model, mut source, mut expected) = (M::default(), format!("{start}\n"), String::new());
        for (choice, key, value) in steps {
            source += &format!("{}\nshow()\n", step(&mut model, choice, key, value));
            expected += &format!("{}\n", show(&model));
        }
        assert_eq!(run(&[], &source), expected);
    });
}

#[test]
fn a_list_is_a_vector() {
    check_against_model::<Vec<usize>>(
        "c = []; show = lambda: print(c)",
        |model| format!("{model:?}"),
        |model, choice, at, value| {
            let (start, end) = (at.min(model.len()), (at + value % 5).min(model.len()));
            match choice {
                0..3 => (model.push(value), format!("c.append({value})")).1,
                3..5 => (model.insert(start, value), format!("c.insert({at}, {value})")).1,
                5 => (model.pop(), "c and c.pop()".to_owned()).1,
                6 => (drop(model.drain(start..end)), format!("del c[{at}:{}]", at + value % 5)).1,
                7 => {
                    (drop(model.splice(start..end, [at, value])), format!("c[{at}:{}] = {at}, {value}", at + value % 5))
                        .1
                }
                8 => (model.reverse(), "c.reverse()".to_owned()).1,
                _ => (model.sort_unstable(), "c.sort()".to_owned()).1,
            }
        },
    );
}

fn dict_step(model: &mut Vec<(usize, usize)>, choice: u8, key: usize, value: usize) -> String {
    let position = model.iter().position(|&(present, _)| present == key);
    match (choice, position) {
        (0..4, Some(at)) => model[at].1 = value,
        (0..6, None) => model.push((key, value)),
        (6..8, Some(at)) => drop(model.remove(at)),
        (8, _) => drop(model.pop()),
        _ => {}
    }
    match choice {
        0..4 => format!("c['k{key}'] = {value}"),
        4..6 => format!("c.setdefault('k{key}', {value})"),
        6..8 => format!("c.pop('k{key}', None)"),
        8 => "c and c.popitem()".to_owned(),
        _ => "assert c.copy() == c and len(c) == len(list(c))".to_owned(),
    }
}

#[test]
fn a_dict_is_a_list_of_pairs_whether_split_or_not() {
    for dict in ["{}", "vars(type('C', (), {})())"] {
        let start = format!("c = {dict}; show = lambda: print([(int(key[1:]), c[key]) for key in c])");
        check_against_model(&start, |model| format!("{model:?}"), dict_step);
    }
}

#[test]
fn a_set_is_a_sorted_set() {
    let show = |model: &std::collections::BTreeSet<usize>| format!("{:?}", Vec::from_iter(model));
    check_against_model("c = set(); show = lambda: print(sorted(c))", show, |model, choice, key, value| {
        // Multiples of 64 collide in a small table.
        let (key, other) = (key * 64, value % 48 * 64);
        match choice {
            0..4 => (model.insert(key), format!("c.add({key})")).1,
            4..7 => (model.remove(&key), format!("c.discard({key})")).1,
            7 => (model.extend([key, other]), format!("c |= {{{key}, {other}}}")).1,
            8 => (*model = &*model ^ &[key, other].into(), format!("c ^= {{{key}, {other}}}")).1,
            _ => format!("assert ({key} in c) == {}", u8::from(model.contains(&key))),
        }
    });
}
