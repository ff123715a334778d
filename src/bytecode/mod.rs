//! Register bytecode as plain data: what the compiler writes and the interpreter links.

mod code;
mod decode;
mod disassemble;
mod effects;
mod encode;
mod instruction;
mod intrinsic;
mod operand;
mod table;
mod verify;

pub use code::*;
pub use decode::LazyBody;
pub use effects::Access;
pub use instruction::{Instruction, Opcode, Operands, op};
pub use intrinsic::Intrinsic;
pub use operand::*;
pub(crate) use table::instruction_table;
