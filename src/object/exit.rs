//! How the dispatch loop is entered and left.

use super::*;

/// Why the loop stopped. It holds nothing when it does, so a collection need not scan it. One byte, since a call whose
/// result is any larger is not made a jump: the exception or value of the last five is in `CallStack::outcome`.
#[derive(Clone, Copy)]
pub enum Exit {
    Safepoint,
    /// The native stack is to be unwound, and nothing else.
    Continue,
    Raise,
    Reraise,
    /// An exception has left the entry frame.
    Failed,
    Yielded,
    Returned,
}

impl Exit {
    #[inline(always)]
    pub fn with(self, t: &Thread, outcome: Value) -> Exit {
        t.stack.outcome.set(outcome);
        self
    }

    #[inline(always)]
    pub fn as_resumed(self, t: &Thread) -> Option<Resumed> {
        match self {
            Exit::Yielded => Some(Resumed::Yielded(t.stack.outcome.get())),
            Exit::Returned => Some(Resumed::Returned(t.stack.outcome.get())),
            _ => None,
        }
    }
}

/// The function of an opcode. It runs the instruction, and those that follow.
pub type Threaded = unsafe fn(&Thread, *const Op, Registers) -> Exit;

/// Each thread has a copy, which an instruction reaches with no address to load.
pub type OpcodeFunctions = [Threaded; crate::bytecode::Opcode::ALL.len()];
