//! `_opcode`: ophion's bytecode, for `dis` and `opcode`.

use crate::bytecode::{Instruction, Opcode, Role};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_opcode", doc: "Access to the bytecode.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

functions! { FUNCTIONS:
    /// A line of text for each instruction. If adaptive, each is in the form that it has specialized to.
    fn listing(t, code: Gc<Code>, adaptive: bool, /) -> String {
        code.unit.body().disassemble(|index| opcode_at(code, index, adaptive))
    }

    /// The opcode of each instruction.
    fn opcodes(t, code: Gc<Code>, adaptive: bool, /) -> Vec<u8> {
        (0..code.unit.body().instructions.len()).map(|index| opcode_at(code, index, adaptive) as u8).collect()
    }

    /// For each instruction, the attribute or the global that it names, or None.
    fn named(t, code: Gc<Code>, /) -> Gc<List> {
        Values::collect(t, code.unit.body().instructions.iter().map(|it| name_in(t, code, it))).into_list()
    }

    const fn names(t) -> Gc<List> {
        Values::collect(t, Opcode::ALL.iter().map(|opcode| Str::new(t, &opcode.name()).into())).into_list()
    }

    const fn hasarg(t) -> Gc<List> { with_operand(t, |_| true) }
    const fn hasconst(t) -> Gc<List> { with_operand(t, |role| role == Role::Const) }
    const fn hasjump(t) -> Gc<List> { with_operand(t, |role| role == Role::Jump) }
    const fn hasname(t) -> Gc<List> { with_operand(t, |role| role == Role::Site) }

    // These promise CPython's own specialized instructions.
    const fn ENABLE_SPECIALIZATION(t) -> bool { false }
    const fn ENABLE_SPECIALIZATION_FT(t) -> bool { false }
}

/// The opcodes that have an operand whose role is `wanted`.
fn with_operand(t: &Thread, wanted: fn(Role) -> bool) -> Gc<List> {
    let has_one = |opcode: &&Opcode| {
        let mut is_found = false;
        Instruction::assemble(**opcode, |_| 0).for_each_operand(|role, _| is_found |= wanted(role));
        is_found
    };
    Values::collect(t, Opcode::ALL.iter().filter(has_one).map(|&opcode| Value::small(opcode as i64))).into_list()
}

fn name_in(t: &Thread, code: Gc<Code>, instruction: &Instruction) -> Value {
    let mut name = Value::NONE;
    instruction.for_each_operand(|role, raw| {
        if role == Role::Site {
            name = code.constants(t)[raw as usize];
        }
    });
    name
}

fn opcode_at(code: Gc<Code>, index: usize, adaptive: bool) -> Opcode {
    if adaptive { code.opcode_at(index) } else { code.unit.body().instructions[index].opcode() }
}
