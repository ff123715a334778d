//! The dispatch loop: the instruction table, expanded to a `match` over the fast paths and a table of the handlers.

use super::prelude::*;
use super::{
    arithmetic, attr, branches, calls, displays, exceptions, generators, globals, intrinsics, items, loops, variables,
};
use crate::bytecode::{Opcode, instruction_table};

/// Why the loop stopped. It holds nothing when it does, so a collection need not scan it.
pub enum Exit {
    Safepoint,
    Raise(Error),
    Reraise(Error),
    Done(Resumed),
}

macro_rules! fast_path {
    ($cursor:ident, $operands:ident) => {
        None
    };
    ($cursor:ident, $operands:ident, $fast:path) => {{
        // SAFETY: the opcode says which operands these are.
        let operands = unsafe { $cursor.op().operands::<op::$operands>() };
        $fast(&mut $cursor, operands)
    }};
}

macro_rules! define_dispatch {
    (
        generic { $($(#[$doc:meta])* $name:ident { $($operands:tt)* } => $handler:path $(, $fast:path)?;)* }
        specialized { $($(#[$special_doc:meta])* $special:ident: $generic:ident => $special_fast:path;)* }
    ) => {
        /// It makes its own cursor, so that the loop's never leaves the processor's registers.
        type Handler = fn(&Thread) -> Result<Step>;

        #[allow(non_upper_case_globals, reason = "each is named for its instruction")]
        const HANDLERS: [Handler; Opcode::ALL.len()] = {
            $(const $name: Handler = |t| {
                // SAFETY: the loop has saved `pc`, and the opcode there says which operands these are.
                let (cursor, operands) = unsafe { (Cursor::at_top(t), Cursor::at_top(t).op().operands::<op::$name>()) };
                $handler(cursor, operands)
            };)*
            [$($name,)* $($generic,)*]
        };

        /// Runs the top frame from its `pc`.
        ///
        /// # Safety
        /// The thread has a frame, whose `pc` is saved.
        #[inline(never)]
        pub unsafe fn dispatch(t: &Thread) -> Exit {
            // SAFETY: the caller's.
            let mut cursor = unsafe { Cursor::at_top(t) };
            macro_rules! follow {
                ($flow:expr) => {
                    match $flow {
                        None => {}
                        Some(Flow::Raised(error)) => return Exit::Raise(error),
                        Some(Flow::Done(resumed)) => return Exit::Done(resumed),
                        Some(flow) => if move_on(&mut cursor, flow) { break } else { continue },
                    }
                };
            }
            loop {
                match cursor.op().opcode() {
                    $(Opcode::$name => follow!(fast_path!(cursor, $name $(, $fast)?)),)*
                    $(Opcode::$special => follow!(fast_path!(cursor, $generic, $special_fast)),)*
                }
                std::hint::cold_path();
                cursor.save();
                match HANDLERS[cursor.op().opcode() as usize](t) {
                    Ok(Step::Next) => {
                        cursor.advance();
                        continue;
                    }
                    // SAFETY: the handler saved `pc`.
                    Ok(Step::Moved) => cursor = unsafe { Cursor::at_top(t) },
                    Ok(Step::Reraise(error)) => return Exit::Reraise(error),
                    Ok(Step::Done(resumed)) => return Exit::Done(resumed),
                    Err(error) => return Exit::Raise(error),
                }
                if t.mutator.status.needs_attention() {
                    break;
                }
            }
            cursor.save();
            Exit::Safepoint
        }
    };
}

instruction_table!(define_dispatch);

/// Tells whether the loop has to stop for a safepoint.
#[inline(always)]
fn move_on(cursor: &mut Cursor, flow: Flow) -> bool {
    match flow {
        Flow::Next | Flow::NextAfterCall => cursor.advance(),
        Flow::Jump(target) => cursor.jump(target),
        _ => {}
    }
    !matches!(flow, Flow::Next | Flow::Moved) && cursor.t.mutator.status.needs_attention()
}
