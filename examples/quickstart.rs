use std::time::Duration;

use ophion::{Limits, Local, Result, Runtime};
use rayon::prelude::*;

const RULES: &str = "
def score(amount):
    while amount < 0:  # a customer's mistake
        pass
    return amount * 1.19
";

fn main() -> Result<()> {
    let runtime = Runtime::new()?; // no files, network, environment or processes
    let score = runtime.attach(|py| py.load("rules.py", RULES)?.attr("score").map(Local::root))?;
    let limits = Limits::new().time(Duration::from_millis(100)).allocate(8 << 20);

    let scores: Vec<Result<f64>> = [100.0, -1.0, 200.0]
        .par_iter()
        .map(|amount| runtime.attach_with(&limits, |py| py.local(&score)?.call((amount,))?.extract()))
        .collect();

    for score in scores {
        match score {
            Ok(score) => println!("{score}"),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
