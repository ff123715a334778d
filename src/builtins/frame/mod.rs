//! Frames and tracebacks.

mod locals;
mod proxy;
mod traceback;

pub(crate) use locals::locals_of;
pub(super) use traceback::TRACEBACK;

use super::function::INSTRUCTION_BYTES;
use crate::ops::native::prelude::*;
use crate::protocol::run_state::Phase;

methods! { pub FRAME:
    /// The frame that called this one.
    get fn f_back(t, this: Gc<FrameObject>) -> Option<Gc<FrameObject>> { this.inspect(t, |view| view.back) }
    get fn f_code(t, this: Gc<FrameObject>) -> Gc<Code> { this.code }
    get fn f_globals(t, this: Gc<FrameObject>) -> Gc<Dict> { this.function.globals }
    get fn f_builtins(t, this: Gc<FrameObject>) -> Gc<Dict> { this.function.builtins }
    get fn f_generator(t, this: Gc<FrameObject>) -> Option<Gc<Generator>> { this.generator() }
    get fn f_lasti(t, this: Gc<FrameObject>) -> usize { this.inspect(t, |view| view.index) * INSTRUCTION_BYTES }
    get fn f_lineno(t, this: Gc<FrameObject>) -> u32 { line_of(t, this) }

    /// The variables of the frame. Assigning to an item assigns to the variable.
    get fn f_locals(t, this: Gc<FrameObject>) -> Value {
        let namespace = locals::namespace_of(t, this).filter(|_| locals::bound_variables(t, this).is_empty());
        namespace.unwrap_or_else(|| proxy::new(t, this))
    }

    get fn f_trace(t, this: Gc<FrameObject>) -> Option<Value> { this.trace.get() }
    set fn f_trace(t, this: Gc<FrameObject>, function: Value = Value::NONE) -> () {
        this.trace.set(function.not_none())
    }

    /// Drop the variables of a frame that has finished or has not started.
    fn clear(t, this: Gc<FrameObject>) -> Result<()> { clear(t, this) }

    fn __repr__(t, this: Gc<FrameObject>) -> Result<String> {
        let (file, line) = (ops::repr(t, this.code.filename.into())?, line_of(t, this));
        Ok(format!("<frame at {:#x}, file {file}, line {line}, code {}>", this.bits(), this.code.name))
    }
}

fn line_of(t: &Thread, frame: Gc<FrameObject>) -> u32 {
    frame.code.note(frame.inspect(t, |view| view.index)).span.line
}

fn clear(t: &Thread, frame: Gc<FrameObject>) -> Result<()> {
    const RUNNING: &str = "cannot clear an executing frame";
    if let Some(generator) = frame.generator() {
        if generator.phase() == Phase::Created {
            super::generator::finalize(t, generator);
        }
        match generator.enter(t) {
            Ok(Phase::Created) => generator.finish(t),
            Ok(phase) => {
                generator.state.leave(phase);
                raise!(RuntimeError, "cannot clear a suspended frame");
            }
            Err(Phase::Finished) => {}
            Err(_) => raise!(RuntimeError, "{RUNNING}"),
        }
    }
    frame.inspect(t, |view| {
        // The interpreter trusts the registers of a frame that can still run.
        if view.is_running || frame.generator().is_some() {
            raise!(RuntimeError, "{RUNNING}");
        }
        view.registers.fill(None);
        frame.is_cleared.set(true);
        frame.extra_locals.set(None);
        Ok(())
    })
}
