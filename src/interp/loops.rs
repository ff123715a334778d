//! `for` loops. A loop over a range, a list or a tuple keeps its place in registers, and makes no iterator.
//!
//! | Over            | First register | Second            | Third    |
//! |-----------------|----------------|-------------------|----------|
//! | a range         | the next int   | the one past the last | the step |
//! | a list or tuple | itself         | the next index    |          |
//! | anything else   | its iterator   | `None`            |          |

use super::generators::{resume_fast, resume_in_loop};
use super::prelude::*;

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
    let iterator = if op.is_ready && ops::is_iterator(c.t, source) { source } else { ops::iter(c.t, source)? };
    set_state(c, op, [iterator, Value::NONE, Value::NONE]);
    Ok(Step::Next)
}

#[inline(always)]
fn plain_generator(iterator: Value) -> Option<Gc<Generator>> {
    iterator.exact::<Generator>().filter(|generator| generator.flavour == Flavour::Generator)
}

#[inline(always)]
pub fn for_iter_fast(c: &mut Cursor, op: &op::ForIter) -> Option<Flow> {
    let (source, place) = (c.window_get(op.state, 0), c.window_get(op.state, 1));
    let item = if source.as_small().is_some() {
        if source == place {
            return Some(Flow::Next);
        }
        // The tags of two ints spoil only the bits that `small` overwrites.
        c.window_set(
            op.state,
            0,
            Some(Value::small(source.bits().wrapping_add(c.window_get(op.state, 2).bits()) as i64)),
        );
        Some(source)
    } else if let Some(index) = place.as_small() {
        c.window_set(op.state, 1, Some(Value::small(index + 1)));
        match source.exact::<List>() {
            Some(list) => list.get(index as usize),
            None => source.exact::<Tuple>().and_then(|tuple| tuple.items().get(index as usize).copied()),
        }
    } else if let Some(generator) = plain_generator(source) {
        return resume_fast(c, generator, Value::NONE);
    } else {
        c.save();
        match Type::of(source.as_raw()?).next?(c.t, source) {
            Ok(item) => item,
            Err(error) => return Some(Flow::Raised(error)),
        }
    };
    let Some(item) = item else { return Some(Flow::Next) };
    c.set(op.dst, item);
    Some(Flow::Jump(op.body))
}

pub fn for_iter(c: Cursor, op: &op::ForIter) -> Result<Step> {
    let iterator = c.window_get(op.state, 0);
    if let Some(generator) = plain_generator(iterator) {
        return Ok(resume_in_loop(c.t, generator, Value::NONE)?.unwrap_or(Step::Next));
    }
    let item = ops::next(c.t, iterator)?.inspect(|&item| c.set(op.dst, item));
    c.branch(item.is_some(), op.body)
}
