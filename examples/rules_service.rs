//! Rayon workers share one rule set, which another thread reloads under load.

use std::collections::BTreeMap;
use std::time::Duration;

use ophion::{Limits, Local, Result, Root, RootCell, Runtime, Serde};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Order {
    amount: f64,
    country: &'static str,
}

#[derive(Deserialize)]
struct Verdict {
    version: u32,
    approved: bool,
}

const RULES: &str = "
class Rules:
    version = {version}
    ceilings = {'DE': 500 + 50 * version, 'FR': 300}

    def judge(self, order):
        return {'version': self.version, 'approved': order['amount'] <= self.ceilings[order['country']]}
";

fn load(runtime: &Runtime, version: u32) -> Result<Root> {
    let source = RULES.replace("{version}", &version.to_string());
    runtime.attach(|py| py.load("rules.py", &source)?.call_method("Rules", ()).map(Local::root))
}

fn main() -> Result<()> {
    let runtime = Runtime::builder().heap_limit(256 << 20).build()?;
    let rules = RootCell::new(load(&runtime, 1)?);
    let limits = Limits::new().time(Duration::from_millis(500)).allocate(8 << 20);
    let orders: Vec<_> =
        (0..1000u16).map(|n| Order { amount: n.into(), country: ["DE", "FR"][usize::from(n % 2)] }).collect();
    let judge = |order: &Order| -> Result<Serde<Verdict>> {
        runtime.attach_with(&limits, |py| py.local(&rules)?.call_method("judge", (Serde(order),))?.extract())
    };

    let mut tally = BTreeMap::<u32, (u32, u32)>::new();
    std::thread::scope(|scope| {
        let reloader = scope.spawn(|| {
            (2..=5).try_for_each(|version| {
                std::thread::sleep(Duration::from_millis(50));
                // Calls that are running finish on the version that they began with.
                load(&runtime, version).map(|loaded| rules.store(loaded))
            })
        });
        while !reloader.is_finished() {
            for Serde(verdict) in orders.par_iter().map(judge).collect::<Result<Vec<_>>>()? {
                let (judged, approved) = tally.entry(verdict.version).or_default();
                *judged += 1;
                *approved += u32::from(verdict.approved);
            }
        }
        reloader.join().expect("the reloader does not panic")
    })?;

    for (version, (judged, approved)) in tally {
        println!("version {version} approved {approved} of {judged} orders");
    }
    Ok(())
}
