//! The data types that the instruction table expands to.

use super::{Intrinsic, instruction_table, operand::*};

/// One of the structs in `op`.
pub trait Operands {
    const OPCODE: Opcode;
}

macro_rules! define_instructions {
    (
        generic { $($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } => $($handler:path),+;)* }
        specialized { $($(#[$special_doc:meta])* $special:ident: $generic:ident $(=> $($fast:path),+)?;)* }
    ) => {
        /// The operands of each instruction, packed to fit beside an opcode in 16 bytes.
        pub mod op {
            use super::*;
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug, PartialEq)]
                #[repr(C, packed)]
                pub struct $name { $(pub $field: $kind),* }

                const _: () = assert!(size_of::<$name>() < 16);

                impl Operands for $name {
                    const OPCODE: Opcode = Opcode::$name;
                }

                impl From<$name> for Instruction {
                    fn from(operands: $name) -> Self {
                        Instruction::$name(operands)
                    }
                }
            )*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode { $($name,)* $($(#[$special_doc])* $special,)* }

        /// An instruction as the compiler writes it. Its layout is an opcode byte, then the operands.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u8)]
        pub enum Instruction { $($name(op::$name),)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name,)* $(Opcode::$special,)*];

            /// The instruction that this one is a specialization of, or itself.
            #[inline]
            pub fn generic(self) -> Opcode {
                match self { $(Opcode::$special => Opcode::$generic,)* generic => generic }
            }

            /// `self.generic() == generic`, which is a few comparisons if that is a constant.
            #[inline(always)]
            pub fn is_form_of(self, generic: Opcode) -> bool {
                self == generic $(|| (generic == Opcode::$generic && self == Opcode::$special))*
            }

            /// The name in the disassembly, such as `LOAD_ATTR_SLOT`.
            pub fn name(self) -> String {
                let mut name = String::new();
                for letter in format!("{self:?}").chars() {
                    if letter.is_ascii_uppercase() && !name.is_empty() {
                        name.push('_');
                    }
                    name.push(letter.to_ascii_uppercase());
                }
                name
            }
        }

        impl Instruction {
            pub fn opcode(&self) -> Opcode {
                match self { $(Instruction::$name(_) => Opcode::$name,)* }
            }

            /// Builds the generic form of `opcode`, asking for each operand in declared order.
            pub fn assemble(opcode: Opcode, mut operand: impl FnMut(Role) -> u64) -> Instruction {
                match opcode {
                    $(Opcode::$name => op::$name { $($field: Operand::from_raw(operand(<$kind>::ROLE))),* }.into(),)*
                    $(Opcode::$special => Instruction::assemble(Opcode::$generic, operand),)*
                }
            }

            /// Replaces each operand, in declared order, by what `map` gives for its role and raw value.
            pub fn map_operands(self, mut map: impl FnMut(Role, u64) -> u64) -> Instruction {
                match self {
                    $(Instruction::$name(op::$name { $($field),* }) => {
                        op::$name { $($field: Operand::from_raw(map(<$kind>::ROLE, $field.raw()))),* }.into()
                    })*
                }
            }
        }
    };
}

instruction_table!(define_instructions);

const _: () = assert!(size_of::<Instruction>() == 16);
