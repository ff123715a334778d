//! Model checks of the shipped files of `src/protocol`, compiled here against loom's atomics.
//!
//! Each model asserts something that a Python program could observe. Its twins run it with one fault each, and must fail
//! with the same message, which shows that the model can see what it claims to check.

mod check;
mod models;
#[allow(clippy::len_without_is_empty, reason = "it is public here only so that no part of it counts as unused")]
#[path = "../src/protocol/mod.rs"]
pub mod protocol;
pub mod sync;
