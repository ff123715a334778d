//! Suspending and resuming generators. A `for` loop and a `yield from` resume one inside the dispatch loop.
//!
//! A chain of `yield from` or `await` is resumed in one step. All but its last frame are *parked*: they are on the stack
//! for whoever looks, but their registers are copied only if they come to run.

use super::prelude::*;
use super::returns::{finish_frame, return_plainly};
use super::run::{before_run, run, run_raising};
use crate::bytecode::{In, Opcode};
use crate::object::exceptions::GeneratorExit;
use crate::protocol::run_state::Phase;

#[inline(always)]
fn from_frame(c: Cursor) -> Value {
    let generator = Generator::new(c.t, c.frame());
    if generator.flavour != Flavour::Generator || generator.code.has_handlers() {
        c.t.close_when_dead(generator);
    }
    generator.into()
}

#[inline(always)]
pub fn make_generator_fast(c: &mut Cursor, _: &op::MakeGenerator) -> Option<Flow> {
    if c.frame().has(!frame_flags::ENTRY) {
        return None;
    }
    c.save();
    return_plainly(c, from_frame(*c))
}

pub fn make_generator(c: Cursor, _: &op::MakeGenerator) -> Result<Step> {
    finish_frame(c, from_frame(c))
}

/// A generator that this thread has entered, and room for its frame.
#[derive(Clone, Copy)]
struct Entered {
    generator: Gc<Generator>,
    registers: Registers,
}

impl Entered {
    /// Succeeds only if the generator is this thread's own, and is ready for `sent`.
    #[inline(always)]
    fn quickly(t: &Thread, generator: Gc<Generator>, registers: Registers, sent: Value) -> Option<Entered> {
        let is_ready = sent.is_none() || generator.phase() == Phase::Suspended;
        let has_room = t.stack.has_room(registers, generator.code.register_count());
        (is_ready && has_room && t.mutator.owns(generator.raw()) && generator.state.enter_alone().is_ok())
            .then_some(Entered { generator, registers })
    }

    /// `None` if it has finished.
    #[inline(always)]
    fn new(t: &Thread, generator: Gc<Generator>, sent: Value) -> Result<Option<Entered>> {
        let registers = t.stack.free_registers();
        let is_entered = Entered::quickly(t, generator, registers, sent).is_some() || enter(t, generator, sent)?;
        Ok(is_entered.then_some(Entered { generator, registers }))
    }

    /// Pushes its frame, parked at the instruction where it waits.
    #[inline(always)]
    fn push(self, t: &Thread, flags: u32) -> &Frame {
        let (generator, flags) = (self.generator, flags | frame_flags::GENERATOR | frame_flags::PARKED);
        // SAFETY: there is room, the code ran before with this function, and unparking sets the locals.
        let frame = unsafe { t.stack.push(generator.function, generator.code, self.registers, flags) };
        frame.pc.set(generator.pc());
        frame.subject.set(Some(generator.into()));
        if let Some(object) = generator.existing_frame_object() {
            std::hint::cold_path();
            object.attach(t, t.stack.depth() - 1);
        }
        frame
    }

    /// Pushes its frame and those of the generators that it waits for, and gives `sent` to the innermost.
    #[inline(always)]
    fn send(mut self, t: &Thread, mut flags: u32, sent: Value) -> Cursor<'_> {
        loop {
            // SAFETY: it has been entered, and not yet pushed.
            let (inner, frame) = (unsafe { self.generator.inner() }, self.push(t, flags));
            if let Some(entered) = inner.and_then(|inner| Entered::quickly(t, inner, frame.end(), sent)) {
                (self, flags) = (entered, 0);
                continue;
            }
            frame.unpark();
            let mut c = Cursor::in_frame(t, frame);
            let opcode = c.op().opcode();
            if opcode != Opcode::MakeGenerator {
                c.set(c.destination(), sent);
            }
            if opcode != Opcode::Delegate {
                c.advance();
            }
            return c;
        }
    }
}

/// Becomes the runner of a generator and makes room for its frame. False if it has finished.
#[inline(never)]
fn enter(t: &Thread, generator: Gc<Generator>, sent: Value) -> Result<bool> {
    let noun = || generator.flavour.noun();
    let phase = match generator.enter(t) {
        Ok(phase) => phase,
        Err(Phase::Running) => raise!(ValueError, "{} already executing", noun()),
        Err(_) if generator.flavour == Flavour::Coroutine => {
            raise!(RuntimeError, "cannot reuse already awaited coroutine")
        }
        Err(_) => return Ok(false),
    };
    let admission = match phase == Phase::Created && !sent.is_none() {
        true => Err(error!(TypeError, "can't send non-None value to a just-started {}", noun())),
        false => t.room_for_frame(t.stack.free_registers(), generator.code.register_count()),
    };
    admission.inspect_err(|_| generator.state.leave(phase)).map(|()| true)
}

/// Resumes a generator in the loop, if it is this thread's own and is ready for `sent`.
#[inline(always)]
pub fn resume_fast(c: &mut Cursor, generator: Gc<Generator>, sent: Value) -> Option<Flow> {
    let entered = Entered::quickly(c.t, generator, c.frame().end(), sent)?;
    c.save();
    *c = entered.send(c.t, 0, sent);
    Some(Flow::Entered)
}

/// Resumes a generator in the loop. `None` if it has finished.
pub fn resume_in_loop(t: &Thread, generator: Gc<Generator>, sent: Value) -> Result<Option<Step>> {
    Entered::new(t, generator, sent)?.map(|entered| entered.send(t, 0, sent).settle(Flow::Entered)).transpose()
}

pub fn resume(t: &Thread, generator: Gc<Generator>, input: Result<Value>) -> Result<Resumed> {
    match input {
        Ok(sent) => send(t, generator, frame_flags::ENTRY, sent),
        Err(error) => throw(t, generator, error),
    }
}

pub fn drain(t: &Thread, generator: Gc<Generator>, sink: Sink) -> Result<Resumed> {
    t.stack.with_sink(sink, || send(t, generator, frame_flags::ENTRY | frame_flags::DRAINED, Value::NONE))
}

#[inline(always)]
fn send(t: &Thread, generator: Gc<Generator>, flags: u32, sent: Value) -> Result<Resumed> {
    t.check_stack("")?;
    let Some(entered) = Entered::new(t, generator, sent)? else { return Ok(Resumed::Returned(Value::NONE)) };
    let c = entered.send(t, flags, sent);
    c.save();
    run(c)
}

#[inline(never)]
fn throw(t: &Thread, generator: Gc<Generator>, mut error: Error) -> Result<Resumed> {
    t.check_stack("")?;
    let frame = Entered::new(t, generator, Value::NONE)?.ok_or(error)?.push(t, frame_flags::ENTRY);
    frame.unpark();
    let mut c = Cursor::in_frame(t, frame);
    if let Some(op) = c.op().of::<op::Delegate>() {
        match before_run(t, || throw_into(t, c.get(op.iterator), error)) {
            Ok(Resumed::Yielded(value)) => {
                put_away(c);
                return Ok(Resumed::Yielded(value));
            }
            Ok(Resumed::Returned(value)) => {
                c.set(c.destination(), value);
                c.advance();
                c.save();
                return run(c);
            }
            Err(other) => error = other,
        }
    }
    frame.handling().inspect(|&handled| error.0.chain_to(handled));
    run_raising(c, error)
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
        return throw(t, generator, error);
    }
    let method = ops::get_optional_attr(t, iterator, name!(t, "throw"))?.ok_or(error)?;
    as_resumed(t, ops::call(t, method, &[error.value()]))
}

/// Passes a value to the iterator of a `yield from`, which is no generator.
fn send_into(t: &Thread, iterator: Value, sent: Value) -> Result<Resumed> {
    if let Some(resume) = iterator.class(t).native.and_then(|def| def.resume) {
        return resume(t, iterator, sent);
    }
    let result = match sent.is_none() && ops::is_iterator(t, iterator) {
        true => ops::call_special(t, iterator, name!(t, "__next__"), &[]).map(|item| item.unwrap_or(Value::NONE)),
        false => ops::call_method(t, iterator, name!(t, "send"), &[sent]),
    };
    as_resumed(t, result)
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
    match send_into(t, iterator, sent)? {
        Resumed::Returned(value) => c.give(c.destination(), value),
        Resumed::Yielded(value) => {
            let flow = suspend(&mut c, value);
            c.settle(flow)
        }
    }
}

#[inline(always)]
pub fn yield_fast(c: &mut Cursor, op: &op::Yield) -> Option<Flow> {
    (!c.frame().has(frame_flags::DRAINED)).then(|| suspend(c, c.get(op.src)))
}

#[inline(always)]
pub fn yield_to_sink(c: &mut Cursor, op: &op::Yield) -> Option<Flow> {
    c.save();
    c.t.stack.offer(c.get(op.src)).then(|| c.put(op.dst, Value::NONE))?
}

pub fn yield_value(mut c: Cursor, op: &op::Yield) -> Result<Step> {
    let value = c.get(op.src);
    let flow = suspend(&mut c, value);
    c.settle(flow)
}

/// Saves the generator of the top frame, which is at a `Yield` or a `Delegate`, and pops it.
#[inline(always)]
fn put_away(c: Cursor) {
    let frame = c.frame();
    // SAFETY: only a generator's frame has those instructions, whose live registers include their operands.
    unsafe {
        let generator = frame.generator_unchecked();
        if !frame.has(frame_flags::PARKED) {
            let inner = c.op().of::<op::Delegate>().and_then(|op| delegable(c.get(op.iterator)));
            generator.save(c.op(), frame.registers, c.op().live_registers(), inner);
            frame.existing_object().inspect(|object| object.detach());
        }
        generator.state.leave(Phase::Suspended);
        c.t.stack.pop();
    }
}

/// Yields `value` through every `yield from` above, to a `for` loop or to Rust code.
#[inline(always)]
fn suspend(c: &mut Cursor, value: Value) -> Flow {
    loop {
        let is_entry = c.frame().has(frame_flags::ENTRY);
        put_away(*c);
        if is_entry {
            return Flow::Done(Resumed::Yielded(value));
        }
        // SAFETY: a frame that is no entry has a caller, whose `pc` is saved.
        *c = unsafe { Cursor::at_top(c.t) };
        if let Some(op) = c.op().of::<op::ForIter>() {
            c.set(op.dst, value);
            return Flow::Jump(op.body);
        }
    }
}
