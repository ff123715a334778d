//! The dispatch loop: the instruction table, expanded to one small function for each opcode.
//!
//! Each ends by calling the function of the next instruction. An optimized build turns that call into a jump, so every
//! instruction has a branch of its own to predict, and the cursor stays in the processor's registers. Rust does not
//! promise that, so each function also checks that the native stack has not grown, and returns to `dispatch` if it has.

use super::prelude::*;
use super::{
    arithmetic, attr, branches, calls, displays, exceptions, generators, globals, intrinsics, items, loops, variables,
};
use crate::bytecode::{Opcode, instruction_table};
use crate::os::stack;

/// How far the native stack may grow under instructions that are called rather than jumped to.
const STACK_SLACK: usize = 4096;

/// Why the loop stopped. It holds nothing when it does, so a collection need not scan it. One byte, since a call whose
/// result is any larger is not made a jump: the exception or value of the last four is in `CallStack::outcome`.
#[derive(Clone, Copy)]
pub enum Exit {
    Safepoint,
    /// The native stack is to be unwound, and nothing else.
    Continue,
    Raise,
    Reraise,
    Yielded,
    Returned,
}

impl Exit {
    #[inline(always)]
    pub fn with(self, t: &Thread, outcome: Value) -> Exit {
        t.stack.outcome.set(outcome);
        self
    }
}

/// Takes the parts of a cursor.
type Threaded = unsafe fn(&Thread, *const Op, Registers) -> Exit;

/// Runs the top frame from its `pc`.
///
/// # Safety
/// The thread has a frame, whose `pc` is saved.
#[inline(always)]
pub unsafe fn dispatch(t: &Thread) -> Exit {
    let outer_floor = t.stack.native_floor.replace(stack::pointer() - STACK_SLACK);
    // SAFETY: the caller's.
    let exit = run_next(unsafe { Cursor::at_top(t) });
    t.stack.native_floor.set(outer_floor);
    exit
}

#[inline(always)]
fn run_next(cursor: Cursor) -> Exit {
    let (t, pc, registers) = cursor.into_parts();
    // SAFETY: they are the parts of a cursor, and the function is that of its opcode.
    unsafe { FUNCTIONS[cursor.op().opcode() as usize](t, pc, registers) }
}

#[inline(always)]
fn go_on(cursor: Cursor) -> Exit {
    if stack::pointer() < cursor.t.stack.native_floor.get() { stop(cursor, Exit::Continue) } else { run_next(cursor) }
}

#[inline(always)]
fn poll_and_go_on(cursor: Cursor) -> Exit {
    if cursor.t.mutator.status.needs_attention() { stop(cursor, Exit::Safepoint) } else { go_on(cursor) }
}

#[inline(always)]
fn stop(cursor: Cursor, exit: Exit) -> Exit {
    std::hint::cold_path();
    cursor.save();
    exit
}

#[inline(always)]
fn done(t: &Thread, resumed: Resumed) -> Exit {
    match resumed {
        Resumed::Yielded(value) => Exit::Yielded.with(t, value),
        Resumed::Returned(value) => Exit::Returned.with(t, value),
    }
}

#[inline(always)]
fn after_fast_path(mut cursor: Cursor, flow: Flow) -> Exit {
    match flow {
        Flow::Next | Flow::NextAfterCall => cursor.advance(),
        Flow::Jump(target) => cursor.jump(target),
        Flow::Entered | Flow::Moved => {}
        Flow::Raised(error) => return Exit::Raise.with(cursor.t, error.value()),
        Flow::Done(resumed) => return done(cursor.t, resumed),
    }
    if matches!(flow, Flow::Next | Flow::Moved) { go_on(cursor) } else { poll_and_go_on(cursor) }
}

/// A `Step` in one byte, for the same reason as `Exit`.
enum Handled {
    Next,
    Moved,
    Stop(Exit),
}

#[inline(always)]
fn condense(t: &Thread, step: Result<Step>) -> Handled {
    match step {
        Ok(Step::Next) => Handled::Next,
        Ok(Step::Moved) => Handled::Moved,
        Ok(Step::Reraise(error)) => Handled::Stop(Exit::Reraise.with(t, error.value())),
        Ok(Step::Done(resumed)) => Handled::Stop(done(t, resumed)),
        Err(error) => Handled::Stop(Exit::Raise.with(t, error.value())),
    }
}

#[inline(always)]
fn after_handler(cursor: Cursor, handled: Handled) -> Exit {
    match handled {
        Handled::Next => after_fast_path(cursor, Flow::Next),
        // SAFETY: the handler saved `pc`.
        Handled::Moved => poll_and_go_on(unsafe { Cursor::at_top(cursor.t) }),
        Handled::Stop(exit) => exit,
    }
}

/// The function of an opcode: its fast path, which falls back to the handler of `$operands`.
macro_rules! with_fast_path {
    ($name:ident, $operands:ident) => {
        pub(super) use super::handled::$name;
    };
    ($name:ident, $operands:ident, $fast:path) => {
        pub(super) unsafe fn $name(t: &Thread, pc: *const Op, registers: Registers) -> Exit {
            // SAFETY: they are the parts of a cursor, at an instruction with these operands.
            unsafe {
                let mut cursor = Cursor::from_parts(t, pc, registers);
                let operands = cursor.op().operands::<op::$operands>();
                match $fast(&mut cursor, operands) {
                    Some(flow) => after_fast_path(cursor, flow),
                    None => {
                        std::hint::cold_path();
                        handled::$operands(t, pc, registers)
                    }
                }
            }
        }
    };
}

macro_rules! define_dispatch {
    (
        generic { $($(#[$doc:meta])* $name:ident { $($operands:tt)* } => $handler:path $(, $fast:path)?;)* }
        specialized { $($(#[$special_doc:meta])* $special:ident: $generic:ident => $special_fast:path;)* }
    ) => {
        #[allow(non_snake_case, reason = "each is named for its instruction")]
        mod handled {
            use super::*;

            $(#[inline(never)]
            pub(super) unsafe fn $name(t: &Thread, pc: *const Op, registers: Registers) -> Exit {
                // Apart, because a function whose locals have been lent out cannot end in a jump.
                #[inline(never)]
                unsafe fn handle(t: &Thread, pc: *const Op, registers: Registers) -> Handled {
                    // SAFETY: they are the parts of a cursor, at an instruction with these operands.
                    let (cursor, operands) = unsafe { (Cursor::from_parts(t, pc, registers), (*pc).operands()) };
                    cursor.save();
                    condense(t, $handler(cursor, operands))
                }
                // SAFETY: as above.
                unsafe { after_handler(Cursor::from_parts(t, pc, registers), handle(t, pc, registers)) }
            })*
        }

        #[allow(non_snake_case, reason = "each is named for its instruction")]
        mod opcodes {
            use super::*;

            $(with_fast_path!($name, $name $(, $fast)?);)*
            $(with_fast_path!($special, $generic, $special_fast);)*
        }

        static FUNCTIONS: [Threaded; Opcode::ALL.len()] = [$(opcodes::$name,)* $(opcodes::$special,)*];
    };
}

instruction_table!(define_dispatch);
