//! The models. Each file stands in for the part of `heap` or `object` that calls its protocols, in plain numbers.

mod bias;
mod caches;
mod classes;
mod containers;
mod instances;
mod world;

use crate::sync::{AtomicU64, Relaxed};

/// Memory with no ordering of its own, such as a field of a new object or a saved register.
#[derive(Default)]
struct Plain(AtomicU64);

impl Plain {
    fn new(value: u64) -> Plain {
        Plain(AtomicU64::new(value))
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    /// A load, then a store. Returns the new value.
    fn increment(&self) -> u64 {
        let next = self.get() + 1;
        self.set(next);
        next
    }
}
