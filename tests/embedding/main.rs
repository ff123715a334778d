//! The embedding API, used as a host would use it.

mod basics;
mod conversions;
mod depth;
mod growth;
mod host;
mod limits;
mod memory;
mod scratch;
mod sharing;

use std::sync::{Arc, Mutex};

use ophion::{Builder, Error, FromPython, Local, Module, Root, Runtime};

/// A runtime that has run `source` in `__main__`.
fn started(builder: Builder, source: &str) -> Runtime {
    let runtime = builder.build().unwrap();
    run(&runtime, source);
    runtime
}

fn plain(source: &str) -> Runtime {
    started(Runtime::builder(), source)
}

fn hosting(module: Module, source: &str) -> Runtime {
    started(Runtime::builder().module(module), source)
}

#[track_caller]
fn run(runtime: &Runtime, source: &str) {
    runtime.attach(|py| py.run(source)).unwrap();
}

#[track_caller]
fn eval<T: FromPython>(runtime: &Runtime, expression: &str) -> T {
    runtime.attach(|py| py.eval(expression)?.extract()).unwrap()
}

#[track_caller]
fn root(runtime: &Runtime, expression: &str) -> Root {
    runtime.attach(|py| py.eval(expression).map(Local::root)).unwrap()
}

#[track_caller]
fn failure(runtime: &Runtime, source: &str) -> Error {
    runtime.attach(|py| py.run(source)).unwrap_err()
}

/// Text that callbacks add to.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<String>>);

impl Log {
    fn sink(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let log = self.clone();
        move |text| log.0.lock().unwrap().push_str(text)
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}
