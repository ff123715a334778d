//! The host hears when a script changes its settings or patches a class, and reads what has specialized.

use ophion::{DictEvent, Result, Runtime};

const SCRIPT: &str = "
settings = {'ceiling': 100}

class Rule:
    def allows(self, amount):
        return amount <= settings['ceiling']

def tamper():
    settings['ceiling'] = 10**6
    settings['audit'] = False
    Rule.allows = lambda self, amount: True

def count(rule):
    return sum(rule.allows(amount) for amount in range(1000))
";

fn main() -> Result<()> {
    let runtime = Runtime::new()?;
    runtime.attach(|py| {
        let module = py.load("rules.py", SCRIPT)?;
        let _settings = module.attr("settings")?.watch_dict(|event| match event {
            DictEvent::Added { key, value } => println!("new setting {key:?}: {value:?}"),
            DictEvent::Modified { key, value } => println!("setting {key:?} becomes {value:?}"),
            other => println!("{other:?}"),
        })?;
        let _rule = module.attr("Rule")?.watch_type(|class| println!("{class:?} was patched"))?;

        let rule = module.call_method("Rule", ())?;
        println!("{:?} allowed", module.call_method("count", (&rule,))?);
        module.call_method("tamper", ())?;
        println!("{:?} allowed", module.call_method("count", (&rule,))?);
        Ok(())
    })?;

    for site in runtime.site_stats() {
        println!("{}:{} {} is {} (last miss: {:?})", site.file, site.line, site.name, site.instruction, site.last_miss);
    }
    println!("{} type invalidations, {:?}", runtime.type_invalidations(), runtime.heap_stats());
    Ok(())
}
