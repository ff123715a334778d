//! What each instruction does to registers and to the flow of control.

use std::ops::Range;

use super::{Instruction, Role, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Part of a window, though neither read nor written.
    Reserve,
}

impl Instruction {
    pub fn for_each_operand(self, mut visit: impl FnMut(Role, u64)) {
        self.map_operands(|role, raw| {
            visit(role, raw);
            raw
        });
    }

    /// Visits every register that the instruction names. The ranges are never empty.
    pub fn for_each_access(self, mut visit: impl FnMut(Access, Range<usize>)) {
        use Access::{Read, Reserve, Write};
        use Instruction as I;

        let mut part = |access, first: Window, offset: usize, count: usize| {
            let start = usize::from(first.0) + offset;
            if count > 0 {
                visit(access, start..start + count);
            }
        };
        let mut call = |window, count: u16, method| {
            part(Read, window, 0, 1);
            part(if method { Read } else { Reserve }, window, 1, 1);
            part(Read, window, 2, count.into());
        };
        match self {
            I::Call(op) => call(op.window, op.count, false),
            I::CallMethod(op) => call(op.window, op.count, true),
            I::CallKeywords(op) => call(op.window, op.count, op.method),
            I::LoadMethod(op) => part(Write, op.window, 0, 2),
            I::LoadSpecial(op) => part(Write, op.window, 0, 2),
            I::LoadSuperAttr(op) => {
                part(Read, op.window, 0, 2);
                part(Write, op.window, 0, 1 + usize::from(op.method));
            }
            I::Unpack(op) => part(Write, op.first, 0, op.count.into()),
            I::UnpackStarred(op) => part(Write, op.first, 0, usize::from(op.before) + usize::from(op.after) + 1),
            I::BuildTuple(op) => part(Read, op.first, 0, op.count.into()),
            I::BuildList(op) => part(Read, op.first, 0, op.count.into()),
            I::BuildSet(op) => part(Read, op.first, 0, op.count.into()),
            I::BuildDict(op) => part(Read, op.first, 0, usize::from(op.count) * 2),
            I::BuildString(op) => part(Read, op.first, 0, op.count.into()),
            I::CallIntrinsic(op) => part(Read, op.first, 0, op.count.into()),
            I::MakeFunction(op) => part(Read, op.first, 0, op.parts.0.count_ones() as usize),
            I::StartLoop(op) => part(Write, op.state, 0, 3),
            I::ForIter(op) => part(Read, op.state, 0, 3),
            _ => {}
        }
        self.for_each_operand(|role, raw| {
            if matches!(role, Role::In | Role::InOut) {
                visit(Read, raw as usize..raw as usize + 1);
            }
            if matches!(role, Role::Out | Role::InOut) {
                visit(Write, raw as usize..raw as usize + 1);
            }
        });
    }

    /// The start of the call window, from which the callee's frame overwrites every register.
    pub fn call_window(self) -> Option<Window> {
        match self {
            Instruction::Call(op) => Some(op.window),
            Instruction::CallMethod(op) => Some(op.window),
            Instruction::CallKeywords(op) => Some(op.window),
            _ => None,
        }
    }

    pub fn jump_target(self) -> Option<usize> {
        let mut target = None;
        self.for_each_operand(|role, raw| {
            if role == Role::Jump {
                target = Some(raw as usize);
            }
        });
        target
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        use Instruction as I;
        let raises = matches!(self, I::Raise(_) | I::RaiseFrom(_) | I::RaiseHandled(_) | I::Reraise(_));
        !(raises || matches!(self, I::Goto(_) | I::Return(_) | I::ReturnConst(_)))
    }
}

impl super::Unit {
    /// How many locals are bound on entry: the parameters, or the namespace.
    pub fn bound_on_entry(&self) -> usize {
        use super::flags::{OPTIMIZED, VARARGS, VARKEYWORDS};
        if self.flags & OPTIMIZED == 0 {
            return 1;
        }
        let variadic = (self.flags & (VARARGS | VARKEYWORDS)).count_ones() as usize;
        usize::from(self.positional_count) + usize::from(self.keyword_only_count) + variadic
    }
}
