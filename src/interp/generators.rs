//! Suspending and resuming generators. A `for` loop and a `yield from` resume one inside the dispatch loop.

use super::calls::finish_frame;
use super::prelude::*;
use crate::bytecode::{In, Opcode};
use crate::object::exceptions::GeneratorExit;
use crate::protocol::run_state::Phase;

pub fn make_generator(c: Cursor, _: &op::MakeGenerator) -> Result<Step> {
    let generator = Generator::new(c.t, c.frame());
    if generator.flavour != Flavour::Generator || generator.code.has_handlers() {
        c.t.close_when_dead(generator);
    }
    finish_frame(c, generator.into())
}

/// Pushes the frame of a generator that this thread has entered. It is at the instruction where the generator waits.
#[inline(always)]
fn push<'t>(t: &'t Thread, generator: Gc<Generator>, registers: Registers, flags: u32) -> Cursor<'t> {
    // SAFETY: callers have checked the room; the code ran before, with this function; `restore` sets the locals.
    unsafe {
        let frame = t.stack.push(generator.function, generator.code, registers, flags | frame_flags::GENERATOR);
        frame.pc.set(generator.pc());
        frame.subject.set(Some(generator.into()));
        generator.restore(registers);
        if let Some(object) = generator.existing_frame_object() {
            object.attach(t, t.stack.depth() - 1);
        }
        Cursor::at_top(t)
    }
}

/// Gives `sent` to the instruction where a generator waited.
#[inline(always)]
fn deliver(c: &mut Cursor, sent: Value) {
    let opcode = c.op().opcode();
    if opcode != Opcode::MakeGenerator {
        c.set(c.destination(), sent);
    }
    if opcode != Opcode::Delegate {
        c.advance();
    }
}

/// Resumes a generator in the loop, if it is this thread's own and is ready for `sent`.
#[inline(always)]
pub fn resume_fast(c: &mut Cursor, generator: Gc<Generator>, sent: Value) -> Option<Flow> {
    let (t, registers) = (c.t, c.frame().end());
    let is_ready = sent.is_none() || generator.phase() == Phase::Suspended;
    if !(is_ready && t.mutator.owns(generator.raw()) && t.stack.has_room(registers, generator.code.register_count())) {
        return None;
    }
    generator.state.enter_alone().ok()?;
    c.save();
    *c = push(t, generator, registers, 0);
    deliver(c, sent);
    Some(Flow::Entered)
}

/// Enters a generator and pushes its frame. `None` if it has finished.
#[inline(always)]
fn enter<'t>(t: &'t Thread, generator: Gc<Generator>, sent: Option<Value>, flags: u32) -> Result<Option<Cursor<'t>>> {
    let noun = || generator.flavour.noun();
    let phase = match generator.enter(t) {
        Ok(phase) => phase,
        Err(Phase::Running) => raise!(ValueError, "{} already executing", noun()),
        Err(_) if generator.flavour == Flavour::Coroutine => {
            raise!(RuntimeError, "cannot reuse already awaited coroutine")
        }
        Err(_) => return Ok(None),
    };
    let registers = t.stack.free_registers();
    let admission = match sent {
        Some(sent) if phase == Phase::Created && !sent.is_none() => {
            Err(error!(TypeError, "can't send non-None value to a just-started {}", noun()))
        }
        _ => t.room_for_frame(registers, generator.code.register_count()),
    };
    admission.inspect_err(|_| generator.state.leave(phase))?;
    Ok(Some(push(t, generator, registers, flags)))
}

/// Resumes a generator in the loop. `None` if it has finished.
pub fn resume_in_loop(t: &Thread, generator: Gc<Generator>, sent: Value) -> Result<Option<Step>> {
    let Some(mut c) = enter(t, generator, Some(sent), 0)? else { return Ok(None) };
    deliver(&mut c, sent);
    c.settle(Flow::Entered).map(Some)
}

pub fn resume(t: &Thread, generator: Gc<Generator>, input: Result<Value>) -> Result<Resumed> {
    t.check_stack("")?;
    let Some(mut c) = enter(t, generator, input.ok(), frame_flags::ENTRY)? else {
        return input.map(|_| Resumed::Returned(Value::NONE));
    };
    let mut thrown = input.err();
    match input {
        Ok(sent) => deliver(&mut c, sent),
        Err(error) if c.op().opcode() == Opcode::Delegate => {
            // SAFETY: the opcode says which operands these are.
            let op = unsafe { c.op().operands::<op::Delegate>() };
            match throw_into(t, c.get(op.iterator), error) {
                Ok(Resumed::Yielded(value)) => return Ok(suspend_entry(c, value)),
                Ok(Resumed::Returned(value)) => {
                    c.set(c.destination(), value);
                    c.advance();
                    thrown = None;
                }
                Err(error) => thrown = Some(error),
            }
        }
        Err(_) => {}
    }
    c.save();
    if let (Some(error), Some(handled)) = (thrown, thrown.and_then(|_| c.frame().handling())) {
        error.0.chain_to(handled);
    }
    // SAFETY: `enter` pushed an entry frame.
    unsafe { super::run::run(t, thrown) }
}

/// Passes an error to the iterator of a `yield from`.
fn throw_into(t: &Thread, iterator: Value, error: Error) -> Result<Resumed> {
    if error.is(&GeneratorExit) {
        match ops::get_optional_attr(t, iterator, name!(t, "close")) {
            Ok(close) => _ = close.map(|close| ops::call(t, close, &[])).transpose()?,
            Err(other) => ops::report_unraisable(t, other, "Exception ignored while closing generator", Some(iterator)),
        }
        return Err(error);
    } else if let Some(generator) = delegable(iterator) {
        return resume(t, generator, Err(error));
    }
    let throw = ops::get_optional_attr(t, iterator, name!(t, "throw"))?.ok_or(error)?;
    as_resumed(t, ops::call(t, throw, &[error.value()]))
}

fn as_resumed(t: &Thread, result: Result<Value>) -> Result<Resumed> {
    result.map(Resumed::Yielded).or_else(|error| error.into_returned(t).map(Resumed::Returned))
}

#[inline(always)]
fn delegable(iterator: Value) -> Option<Gc<Generator>> {
    iterator.exact::<Generator>().filter(|generator| generator.flavour != Flavour::AsyncGenerator)
}

#[inline(always)]
pub fn delegate_fast(c: &mut Cursor, op: &op::Delegate) -> Option<Flow> {
    resume_fast(c, delegable(c.get(op.iterator))?, c.get(In(op.value.0)))
}

pub fn delegate(mut c: Cursor, op: &op::Delegate) -> Result<Step> {
    let (t, iterator, sent) = (c.t, c.get(op.iterator), c.get(In(op.value.0)));
    if let Some(generator) = delegable(iterator) {
        return resume_in_loop(t, generator, sent)?.map_or_else(|| c.give(c.destination(), Value::NONE), Ok);
    }
    let result = match sent.is_none() && ops::is_iterator(t, iterator) {
        true => ops::call_special(t, iterator, name!(t, "__next__"), &[]).map(|item| item.unwrap_or(Value::NONE)),
        false => ops::call_method(t, iterator, name!(t, "send"), &[sent]),
    };
    match as_resumed(t, result)? {
        Resumed::Returned(value) => c.give(c.destination(), value),
        Resumed::Yielded(value) => {
            let flow = suspend(&mut c, value);
            c.settle(flow)
        }
    }
}

#[inline(always)]
pub fn yield_fast(c: &mut Cursor, op: &op::Yield) -> Option<Flow> {
    Some(suspend(c, c.get(op.src)))
}

pub fn yield_value(mut c: Cursor, op: &op::Yield) -> Result<Step> {
    let value = c.get(op.src);
    let flow = suspend(&mut c, value);
    c.settle(flow)
}

/// Saves the generator of the top frame, which is at `op`, and pops it.
#[inline(always)]
fn put_away(t: &Thread, op: &Op) {
    // SAFETY: there is a frame.
    let frame = unsafe { t.stack.top() };
    let generator = frame.generator().expect("only a generator's frame yields");
    generator.save(op, frame.registers, op.live_registers());
    frame.existing_object().inspect(|object| object.detach());
    generator.state.leave(Phase::Suspended);
    // SAFETY: its object has let go of it.
    unsafe { t.stack.pop() };
}

fn suspend_entry(c: Cursor, value: Value) -> Resumed {
    put_away(c.t, c.op());
    Resumed::Yielded(value)
}

/// Yields `value` through every `yield from` above, to a `for` loop or to Rust code.
#[inline(always)]
fn suspend(c: &mut Cursor, value: Value) -> Flow {
    loop {
        let is_entry = c.frame().has(frame_flags::ENTRY);
        put_away(c.t, c.op());
        if is_entry {
            return Flow::Done(Resumed::Yielded(value));
        }
        // SAFETY: a frame that is no entry has a caller, whose `pc` is saved.
        *c = unsafe { Cursor::at_top(c.t) };
        if c.op().opcode() == Opcode::ForIter {
            // SAFETY: the opcode says which operands these are.
            let op = unsafe { c.op().operands::<op::ForIter>() };
            c.set(op.dst, value);
            return Flow::Jump(op.body);
        }
    }
}
