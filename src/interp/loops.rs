//! `for` loops. A loop over a range, a list or a tuple keeps its place in registers, and makes no iterator.
//!
//! | Over            | First register | Second            | Third    |
//! |-----------------|----------------|-------------------|----------|
//! | a range         | the next int   | the one past the last | the step |
//! | a list or tuple | itself         | the next index    |          |
//! | anything else   | its iterator   | `None`            |          |

use super::generators::{resume_fast, resume_in_loop};
use super::prelude::*;
use crate::bytecode::Opcode;

#[inline(always)]
fn state_in_place(iterable: Value) -> Option<[Value; 3]> {
    if matches!(iterable.exact_kind(), Kind::List | Kind::Tuple) {
        return Some([iterable, Value::small(0), Value::NONE]);
    }
    let range = iterable.exact::<Range>()?;
    let end = range.len.as_small()?.checked_mul(range.step.as_small()?)?.checked_add(range.start.as_small()?)?;
    Some([range.start, Value::try_small(end)?, range.step])
}

#[inline(always)]
fn set_state(c: Cursor, op: &op::StartLoop, state: [Value; 3]) {
    state.into_iter().enumerate().for_each(|(offset, value)| c.window_set(op.state, offset, Some(value)));
}

#[inline(always)]
pub fn start_loop_fast(c: &mut Cursor, op: &op::StartLoop) -> Option<Flow> {
    set_state(*c, op, state_in_place(c.get(op.src))?);
    Some(Flow::Next)
}

pub fn start_loop(c: Cursor, op: &op::StartLoop) -> Result<Step> {
    let source = c.get(op.src);
    if matches!(source.kind(), Kind::List | Kind::Tuple) && source.class(c.t).is(c.t, Trait::CoreIter) {
        set_state(c, op, [source, Value::small(0), Value::NONE]);
        return Ok(Step::Next);
    }
    let iterator = if op.is_ready && ops::is_iterator(c.t, source) { source } else { ops::iter(c.t, source)? };
    set_state(c, op, [iterator, Value::NONE, Value::NONE]);
    Ok(Step::Next)
}

#[inline(always)]
fn turn(c: Cursor, op: &op::ForIter, item: Option<Value>) -> Option<Flow> {
    let Some(item) = item else {
        std::hint::cold_path();
        return Some(Flow::Next);
    };
    c.set(op.dst, item);
    Some(Flow::Jump(op.body))
}

#[inline(always)]
pub fn step_in_place(c: &mut Cursor, op: &op::ForIter) -> Option<Flow> {
    let (source, place) = (c.window_get(op.state, 0), c.window_get(op.state, 1));
    let index = place.as_small()?;
    if source.as_small().is_some() {
        // The tags of two ints spoil only the bits that `small` overwrites.
        let next = Value::small(source.bits().wrapping_add(c.window_get(op.state, 2).bits()) as i64);
        c.window_set(op.state, 0, Some(next));
        return turn(*c, op, (source != place).then_some(source));
    }
    c.window_set(op.state, 1, Some(Value::small(index + 1)));
    match source.cast::<List>() {
        Some(list) => turn(*c, op, list.get(index as usize)),
        None => turn(*c, op, source.cast::<Tuple>().and_then(|tuple| tuple.items().get(index as usize).copied())),
    }
}

/// Gives the instruction the form that suits its iterator, and leaves the step to the next fast path.
#[inline(always)]
pub fn specialize(c: &mut Cursor, op: &op::ForIter) -> Option<Flow> {
    c.may_specialize(Opcode::ForIter).then_some(())?;
    let iterator = c.window_get(op.state, 0);
    c.rewrite(match iterator.as_plain_generator() {
        Some(_) => Opcode::ForIterGenerator,
        None => iterator.class(c.t).next.map(|_| Opcode::ForIterNative)?,
    });
    None
}

#[inline(always)]
pub fn step_generator(c: &mut Cursor, op: &op::ForIter) -> Option<Flow> {
    resume_fast(c, c.window_get(op.state, 0).as_plain_generator()?, Value::NONE)
}

#[inline(always)]
pub fn step_native(c: &mut Cursor, op: &op::ForIter) -> Option<Flow> {
    let iterator = c.window_get(op.state, 0);
    let class = Type::of(iterator.as_raw()?);
    c.save();
    let mut body = *c;
    body.jump(op.body);
    if op.is_unpacked
        && let Some(step) = class.native?.pairs
        && let Some(unpack) = body.op().of::<op::Unpack>().filter(|unpack| unpack.count == 2)
    {
        return Some(match step(c.t, iterator, &c.t.stack.outcome) {
            Ok(Some(first)) => {
                body.spread(unpack.first, 0, &[first, c.t.stack.outcome.get()]);
                *c = body;
                Flow::NextAfterCall
            }
            Ok(None) => Flow::Next,
            Err(error) => Flow::Raised(error),
        });
    }
    match class.next?(c.t, iterator) {
        Ok(item) => turn(*c, op, item),
        Err(error) => Some(Flow::Raised(error)),
    }
}

pub fn for_iter(c: Cursor, op: &op::ForIter) -> Result<Step> {
    let iterator = c.window_get(op.state, 0);
    if let Some(generator) = iterator.as_plain_generator() {
        return Ok(resume_in_loop(c.t, generator, Value::NONE)?.unwrap_or(Step::Next));
    }
    let item = ops::next(c.t, iterator)?.inspect(|&item| c.set(op.dst, item));
    c.branch(item.is_some(), op.body)
}
