//! Host functions and classes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ophion::{Class, Result};

use crate::*;

struct Order {
    amount: f64,
    country: String,
    flags: AtomicU32,
}

fn explode() {
    panic!("a bug in the host");
}

fn shop() -> Module {
    let order = Class::<Order>::new("Order")
        .constructor(["amount", "country"], |amount, country| Ok(Order { amount, country, flags: 0.into() }))
        .field("amount", |order| &order.amount)
        .field("country", |order| &order.country)
        .property("is_large", |order| order.amount > 100.0)
        .mutable_property("flags", |order| order.flags.load(Relaxed), |order, flags| order.flags.store(flags, Relaxed))
        .method("tax", ["rate"], |order: &Order, rate: Option<f64>| order.amount * rate.unwrap_or(0.5))
        .method("__repr__", [], |order: &Order| format!("<order of {}>", order.amount))
        .slot("handler")
        .method_with("notify", [], |this, []| this.attr("handler")?.call((&this,)));
    Module::new("shop")
        .class(order)
        .constant("LIMITS", [1, 2])
        .function("parse", ["text", "scale"], |text: String, scale: i64| text.parse::<i64>().map(|int| int * scale))
        .function("explode", [], explode)
        .function_with("call", ["function"], |_, [function]| function.call(()))
}

#[test]
fn arguments_are_bound_and_converted() {
    let runtime = hosting(shop(), "from shop import *");
    assert_eq!(eval::<(i64, Vec<u8>)>(&runtime, "parse(scale=2, text='21'), LIMITS"), (42, vec![1, 2]));
    for (call, message) in [
        ("parse('x', 1)", "ValueError: invalid digit found in string"),
        ("parse(1, 1)", "TypeError: parse() argument 'text': expected str, not int"),
        ("parse('1')", "TypeError: parse() missing required argument 'scale'"),
        ("parse('1', 2, 3)", "TypeError: parse() takes at most 2 arguments (3 given)"),
        ("parse('1', text='2')", "TypeError: parse() got multiple values for argument 'text'"),
        ("parse('1', 2, base=3)", "TypeError: parse() got an unexpected keyword argument 'base'"),
    ] {
        assert_eq!(failure(&runtime, call).to_string(), message);
    }
}

#[test]
fn an_exception_passes_through_a_host_function_unchanged() {
    let source = "
import shop
class Mine(Exception): pass
mine = Mine()
def fail(): raise mine
try: shop.call(fail)
except Mine as error: caught = error";
    assert!(eval::<bool>(&hosting(shop(), source), "caught is mine"));
}

#[test]
fn a_class_has_fields_properties_methods_and_subclasses() -> Result<()> {
    let source = "
from shop import Order
class Rush(Order):
    def total(self): return self.amount + self.tax()
order = Rush(200, country='DE')
order.flags = 5
order.handler = repr";
    let runtime = hosting(shop(), source);
    let seen =
        eval::<(f64, String, bool, String)>(&runtime, "order.total(), order.country, order.is_large, order.notify()");
    assert_eq!(seen, (300.0, "DE".into(), true, "<order of 200>".into()));
    assert_eq!(failure(&runtime, "order.amount = 1").type_name(), "AttributeError");
    for misuse in ["Order.tax(1)", "Order.amount.__get__(1)", "Order.__new__(int, 1, 'DE')", "object.__new__(Order)"] {
        assert_eq!(failure(&runtime, misuse).type_name(), "TypeError", "{misuse}");
    }
    let shared: Arc<Order> = eval(&runtime, "order");
    assert_eq!(shared.flags.load(Relaxed), 5);
    runtime.attach(|py| {
        assert!(std::ptr::eq(py.value(&shared)?.downcast::<Order>()?, &*shared));
        assert_eq!(py.value(Arc::new(1)).unwrap_err().type_name(), "TypeError");
        Ok(())
    })
}

#[test]
fn a_site_that_reads_a_field_specializes() {
    let source =
        "import shop\ndef read(order): return order.amount\nfor i in range(100): assert read(shop.Order(i, '')) == i";
    let sites = hosting(shop(), source).site_stats();
    assert_eq!(sites.iter().find(|site| site.name == "amount").unwrap().instruction, "LOAD_ATTR_NATIVE");
}

#[test]
fn a_panic_passes_through_handlers_and_resumes_at_attach() {
    let runtime = hosting(shop(), "import shop; caught = False");
    let source = "try: shop.call(lambda: shop.explode())\nexcept BaseException: caught = True";
    let payload = catch_unwind(AssertUnwindSafe(|| runtime.attach(|py| py.run(source)))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"a bug in the host"));
    runtime.collect();
    assert!(!eval::<bool>(&runtime, "caught"));
}

#[test]
fn a_panic_in_the_delegate_of_a_closing_generator_leaves_no_frame_behind() {
    let setup = "
import shop, sys
class Delegate:
    __iter__, __next__, close = lambda self: self, lambda self: 1, shop.explode
def waiting(): yield from Delegate()";
    let (runtime, source) = (hosting(shop(), setup), "generator = waiting(); next(generator); generator.close()");
    catch_unwind(AssertUnwindSafe(|| runtime.attach(|py| py.run(source)))).unwrap_err();
    assert!(eval::<bool>(&runtime, "sys._getframe().f_back is None"));
}

#[test]
fn a_cycle_through_a_slot_is_collected_and_drop_may_use_the_runtime() {
    struct Node(Runtime, Log);
    impl Drop for Node {
        fn drop(&mut self) {
            // Another thread could not attach during the pause.
            let answer = std::thread::scope(|scope| scope.spawn(|| eval::<String>(&self.0, "'dropped'")).join());
            self.1.sink()(&answer.unwrap());
        }
    }
    let (runtime, log) =
        (hosting(Module::new("graph").class(Class::<Node>::new("Node").slot("next")), ""), Log::default());
    let tie = |node: Local| node.set_attr("next", &node);
    runtime.attach(|py| tie(py.value(Arc::new(Node(runtime.clone(), log.clone())))?)).unwrap();
    // On a fresh stack, where no stale word can pin the node.
    std::thread::scope(|scope| drop(scope.spawn(|| runtime.collect())));
    assert_eq!(log.take(), "dropped");
}

#[test]
fn recursion_fails_cleanly_on_a_small_stack() {
    let source = "
import json, shop, sys
sys.setrecursionlimit(10**6)
one, other = [], []
for _ in range(100_000): one, other = [one], [other]
def again(): shop.call(again)";
    let runtime = hosting(shop(), source);
    let worker = std::thread::Builder::new().stack_size(2 << 20).spawn(move || {
        for deep in ["repr(one)", "one == other", "json.dumps(one)", "json.loads('[' * 10**5)", "again()"] {
            assert_eq!(failure(&runtime, deep).type_name(), "RecursionError", "{deep}");
        }
        assert!(["SyntaxError", "RecursionError"].contains(&failure(&runtime, &"-".repeat(100_000)).type_name()));
    });
    worker.unwrap().join().unwrap();
}
