//! Register bytecode as plain data: what the compiler writes and the interpreter links.

mod code;
mod instruction;
mod intrinsic;
mod operand;
mod table;

pub use code::*;
pub use instruction::{Instruction, Opcode, op};
pub use intrinsic::Intrinsic;
pub use operand::*;
pub(crate) use table::instruction_table;
