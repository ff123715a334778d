//! Values crossing in both directions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;

use ophion::{Binary, Serde, ToPython};
use serde::{Deserialize, Serialize};

use crate::*;

#[track_caller]
fn crosses<T: ToPython + FromPython + PartialEq + Debug>(runtime: &Runtime, value: T, python: &str) {
    assert_eq!(runtime.attach(|py| py.value(&value)?.repr()).unwrap(), python);
    assert_eq!(eval::<T>(runtime, python), value);
}

fn refusal<T: FromPython + Debug>(runtime: &Runtime, expression: &str) -> String {
    runtime.attach(|py| py.eval(expression)?.extract::<T>()).unwrap_err().to_string()
}

#[test]
fn the_usual_types_cross_both_ways() {
    let runtime = &plain("");
    crosses(runtime, (i64::MIN, u64::MAX), "(-9223372036854775808, 18446744073709551615)");
    crosses(runtime, u128::MAX, "340282366920938463463374607431768211455");
    crosses(runtime, (true, 1.5, 'é', ()), "(True, 1.5, 'é', None)");
    crosses(runtime, vec![Some(String::from("a")), None], "['a', None]");
    crosses(runtime, HashMap::from([(1u8, BTreeSet::from([2]))]), "{1: {2}}");
    crosses(runtime, Binary(vec![0, 255]), r"b'\x00\xff'");
}

#[test]
fn nothing_is_coerced_or_cut() {
    let runtime = &plain("");
    assert_eq!(refusal::<u8>(runtime, "256"), "OverflowError: int out of range for u8");
    assert_eq!(refusal::<i32>(runtime, "1.0"), "TypeError: 'float' object cannot be interpreted as an integer");
    assert_eq!(refusal::<bool>(runtime, "1"), "TypeError: expected bool, not int");
    assert_eq!(refusal::<Vec<char>>(runtime, "'ab'"), "TypeError: expected a sequence, not str");
    assert_eq!(refusal::<(u8, u8)>(runtime, "[1]"), "ValueError: expected 2 items, not 1");
    assert!(refusal::<String>(runtime, r"'\ud800'").starts_with("UnicodeEncodeError"));
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Cart {
    items: Vec<Item>,
    notes: Option<BTreeMap<u8, String>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Item {
    Gift,
    Coupon(String),
    Box(u8, u8),
    Goods { price: f64 },
}

#[test]
fn serde_crosses_both_ways() {
    let items = vec![Item::Gift, Item::Coupon("x".into()), Item::Box(1, 2), Item::Goods { price: 2.5 }];
    let python = "{'items': ['Gift', {'Coupon': 'x'}, {'Box': (1, 2)}, {'Goods': {'price': 2.5}}], 'notes': {1: 'a'}}";
    let runtime = plain("class Cart: items = ['Gift']");
    crosses(&runtime, Serde(Cart { items, notes: Some([(1, "a".into())].into()) }), python);
    assert_eq!(eval::<Serde<Cart>>(&runtime, "Cart()").0, Cart { items: vec![Item::Gift], notes: None });
}

#[test]
fn a_serde_error_gives_the_path() {
    let refusal = |expression| refusal::<Serde<Cart>>(&plain(""), expression);
    assert_eq!(
        refusal("{'items': ['Gift', {'Goods': {'price': 'free'}}]}"),
        "TypeError: items[1].Goods.price: expected f64, not string \"free\""
    );
    assert_eq!(refusal("{'items': [], 'notes': {3: object()}}"), "TypeError: notes[3]: expected a string, not object");
    assert_eq!(refusal("{}"), "ValueError: missing field `items`");
}

#[test]
fn a_cycle_is_an_error() {
    #[derive(Debug, Deserialize)]
    struct Tree(Vec<Tree>);
    let runtime = plain("cycle = []; cycle.append(cycle)");
    assert_eq!(eval::<Serde<Tree>>(&runtime, "[[], []]").0.0.len(), 2);
    assert!(refusal::<Serde<Tree>>(&runtime, "cycle").starts_with("RecursionError"));
}
