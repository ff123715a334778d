//! Ending a frame.

use super::prelude::*;

pub trait Returning {
    fn value(&self, c: Cursor) -> Value;
}

impl Returning for op::Return {
    #[inline(always)]
    fn value(&self, c: Cursor) -> Value {
        c.get(self.src)
    }
}

impl Returning for op::ReturnConst {
    #[inline(always)]
    fn value(&self, c: Cursor) -> Value {
        c.constant(self.value)
    }
}

#[inline(always)]
pub fn to_caller(c: &mut Cursor, op: &impl Returning) -> Option<Flow> {
    (!c.frame().has(!frame_flags::GETTER)).then(|| plainly(c, op))?
}

#[inline(always)]
pub fn plainly(c: &mut Cursor, op: &impl Returning) -> Option<Flow> {
    return_plainly(c, op.value(*c))
}

/// Fails only if the frame has an object or a generator, or is an `__init__` that returns something.
#[inline(always)]
pub fn return_plainly(c: &mut Cursor, value: Value) -> Option<Flow> {
    let frame = c.frame();
    let flags = frame.flags.get();
    if flags & !frame_flags::GETTER == 0 {
        // SAFETY: the flags say so.
        unsafe { c.leave() };
        return Some(deliver(c, Some(value)));
    }
    let result = match flags {
        frame_flags::CONSTRUCTOR if value.is_none() => frame.subject.get(),
        frame_flags::DISCARD => None,
        frame_flags::ENTRY => {
            // SAFETY: there is a frame, with no object.
            unsafe { c.t.stack.pop() };
            return Some(Flow::Done(Resumed::Returned(value)));
        }
        _ => return None,
    };
    // SAFETY: the flags say so.
    unsafe { c.leave() };
    Some(deliver(c, result))
}

/// Completes the instruction that made a call.
#[inline(always)]
fn deliver(c: &mut Cursor, result: Option<Value>) -> Flow {
    result.inspect(|&result| c.set(c.destination(), result));
    c.advance();
    Flow::Moved
}

#[inline(always)]
pub fn from_generator(c: &mut Cursor, op: &impl Returning) -> Option<Flow> {
    let (frame, value) = (c.frame(), op.value(*c));
    let generator = frame.generator().filter(|_| frame.flags.get() == frame_flags::GENERATOR)?;
    c.save();
    generator.finish(c.t);
    // SAFETY: the flags say so.
    unsafe { c.leave() };
    Some(hand_back(c, Some(value)))
}

/// As `deliver`, to a caller that may be parked or be a `for` loop, which has no use for a result.
#[inline(always)]
fn hand_back(c: &mut Cursor, result: Option<Value>) -> Flow {
    c.frame().unpark();
    deliver(c, result.filter(|_| c.op().of::<op::ForIter>().is_none()))
}

pub fn finish(c: Cursor, op: &impl Returning) -> Result<Step> {
    finish_frame(c, op.value(c))
}

/// Ends the frame and gives `value` to whoever called it.
#[inline(always)]
pub fn finish_frame(c: Cursor, mut value: Value) -> Result<Step> {
    let (flags, subject) = (c.frame().flags.get(), c.frame().subject.get());
    pop_frame(c.t);
    let Some(frame) = c.t.stack.running().filter(|_| flags & frame_flags::ENTRY == 0) else {
        return Ok(Step::Done(Resumed::Returned(value)));
    };
    if flags & frame_flags::CONSTRUCTOR != 0 {
        ops::check_init_result(value)?;
        value = subject.unwrap_or(value);
    }
    let mut caller = Cursor::in_frame(c.t, frame);
    let flow = hand_back(&mut caller, (flags & frame_flags::DISCARD == 0).then_some(value));
    caller.settle(flow)
}

/// Pops the top frame for good, with its frame object and its generator.
#[inline(always)]
pub fn pop_frame(t: &Thread) {
    let frame = t.stack.running().expect("there is a frame to end");
    if let Some(object) = frame.existing_object() {
        object.take_over(t, frame);
    }
    if let Some(generator) = frame.generator() {
        generator.finish(t);
    }
    // SAFETY: there is a frame, and its object has let go of it.
    unsafe { t.stack.pop() };
}
