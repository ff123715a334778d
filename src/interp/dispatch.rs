//! The dispatch loop: the instruction table, expanded to one small function for each opcode.
//!
//! Each ends by calling the function of the next instruction. An optimized build turns that call into a jump, so every
//! instruction has a branch of its own to predict, and the cursor stays in the processor's registers. Rust does not
//! promise that, so each jump, call and return checks that the native stack has not grown, and goes back to `dispatch`
//! if it has. The compiler bounds the run of instructions between two checks.

use super::prelude::*;
use super::{
    arithmetic, attr, branches, calls, displays, exceptions, generators, globals, intrinsics, items, loops, returns,
    variables,
};
use crate::bytecode::instruction_table;
use crate::os::stack;

/// How far the native stack may grow under instructions that are called rather than jumped to.
const STACK_SLACK: usize = 4096;

/// Runs from the cursor until the loop stops.
#[inline(always)]
pub fn dispatch(cursor: Cursor) -> Exit {
    let floor = &cursor.t.stack.native_floor;
    let outer_floor = floor.replace(stack::pointer() - STACK_SLACK);
    let exit = run_next(cursor);
    floor.set(outer_floor);
    exit
}

#[inline(always)]
fn run_next(cursor: Cursor) -> Exit {
    let (t, pc, registers) = cursor.into_parts();
    // SAFETY: they are the parts of a cursor, and the function is that of its opcode.
    unsafe { t.opcodes.get_unchecked(cursor.op().opcode_index())(t, pc, registers) }
}

#[inline(always)]
fn go_on(cursor: Cursor) -> Exit {
    // Without optimization, every instruction takes a large native frame.
    if cfg!(unoptimized) { check_and_go_on(cursor) } else { run_next(cursor) }
}

#[inline(always)]
fn check_and_go_on(cursor: Cursor) -> Exit {
    if stack::pointer() < cursor.t.stack.native_floor.get() {
        std::hint::cold_path();
        cursor.save();
        return Exit::Continue;
    }
    run_next(cursor)
}

#[inline(always)]
fn poll_and_go_on(cursor: Cursor) -> Exit {
    if cursor.t.mutator.status.needs_attention() {
        std::hint::cold_path();
        cursor.save();
        return Exit::Safepoint;
    }
    check_and_go_on(cursor)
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
    match flow {
        Flow::Next => go_on(cursor),
        Flow::Moved => check_and_go_on(cursor),
        _ => poll_and_go_on(cursor),
    }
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

/// Defines `$name` as the first of the fast paths, each falling back to the next, and the last to `$fallback`.
macro_rules! with_fast_paths {
    ($name:ident, $operands:ident, $fallback:path) => {
        pub(super) use $fallback as $name;
    };
    ($name:ident, $operands:ident, $fallback:path, $fast:path $(, $others:path)*) => {
        #[inline(never)]
        pub(super) unsafe fn $name(t: &Thread, pc: *const Op, registers: Registers) -> Exit {
            with_fast_paths!(otherwise, $operands, $fallback $(, $others)*);
            // SAFETY: they are the parts of a cursor, at an instruction with these operands.
            unsafe {
                let mut cursor = Cursor::from_parts(t, pc, registers);
                let operands = cursor.op().operands::<op::$operands>();
                match $fast(&mut cursor, operands) {
                    Some(flow) => after_fast_path(cursor, flow),
                    None => {
                        std::hint::cold_path();
                        otherwise(t, pc, registers)
                    }
                }
            }
        }
    };
}

macro_rules! specialization {
    ($name:ident, $generic:ident) => {
        pub(super) use super::handled::$generic as $name;
    };
    ($name:ident, $generic:ident $(, $fast:path)+) => {
        with_fast_paths!($name, $generic, self::$generic $(, $fast)+);
    };
}

macro_rules! define_dispatch {
    (
        generic { $($(#[$doc:meta])* $name:ident { $($operands:tt)* } => $handler:path $(, $fast:path)*;)* }
        specialized { $($(#[$special_doc:meta])* $special:ident: $generic:ident $(=> $($special_fast:path),+)?;)* }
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
                    let (cursor, operands) = unsafe { (Cursor::from_parts(t, pc, registers), (*pc).operands::<op::$name>()) };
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

            $(with_fast_paths!($name, $name, super::handled::$name $(, $fast)*);)*
            $(specialization!($special, $generic $($(, $special_fast)+)?);)*
        }

        pub const OPCODES: OpcodeFunctions = [$(opcodes::$name,)* $(opcodes::$special,)*];
    };
}

instruction_table!(define_dispatch);
