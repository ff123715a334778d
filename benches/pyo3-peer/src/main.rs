//! `score(order)` on PyO3, at its best: each thread keeps its thread state, the method's name is interned, and there are
//! no limits.

#[path = "../../scoring.rs"]
mod scoring;

use std::ffi::CString;

use pyo3::intern;
use pyo3::prelude::*;
use scoring::{ORDER, SCORE, SOURCE};

fn main() -> PyResult<()> {
    Python::initialize();
    let (rule, order_class) = Python::attach(|py| {
        assert!(!py.import("sys")?.call_method0("_is_gil_enabled")?.is_truthy()?, "PYO3_PYTHON is not free-threaded");
        let module = PyModule::from_code(py, &CString::new(SOURCE)?, c"score.py", c"score")?;
        PyResult::Ok((module.getattr("rule")?.unbind(), module.getattr("Order")?.unbind()))
    })?;
    let score =
        |py: Python, order: &Py<PyAny>| rule.bind(py).call_method1(intern!(py, "score"), (order,))?.extract::<f64>();

    let mut criterion = scoring::quick();
    scoring::on_threads(&mut criterion, "score/PyO3", |calls| {
        Python::attach(|py| {
            let order = order_class.call1(py, ORDER).unwrap();
            py.detach(|| (0..calls).for_each(|_| assert_eq!(Python::attach(|py| score(py, &order)).unwrap(), SCORE)));
        });
    });
    criterion.final_summary();
    Ok(())
}
