//! Safe wrappers over the operating system and the processor.

pub mod memory;
pub mod stack;
