//! Safe wrappers over the operating system and the processor.

pub mod clock;
pub mod codegen;
pub mod descriptor;
pub mod math;
pub mod memory;
pub mod network;
pub mod process;
pub mod semaphore;
pub mod signal;
pub mod spawn;
pub mod stack;
pub mod terminal;
pub mod thread;
pub mod users;
