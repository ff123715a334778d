//! Safe wrappers over the operating system and the processor.

pub mod descriptor;
pub mod math;
pub mod memory;
pub mod signal;
pub mod stack;
pub mod thread;
