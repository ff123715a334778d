//! Subscripts, membership and unpacking.

use super::prelude::*;
use crate::bytecode::{Out, Window};

#[inline(always)]
fn simple_item(c: Cursor, container: Value, key: Value) -> Option<Value> {
    #[inline(never)]
    fn of_other(t: &Thread, container: Value, key: Value) -> Option<Value> {
        ops::simple_item(t, container, key)
    }
    if let Some(list) = container.exact::<List>() {
        list.get_signed(key.as_small()?)
    } else if let Some(tuple) = container.exact::<Tuple>() {
        tuple.get_signed(key.as_small()?)
    } else {
        c.save();
        of_other(c.t, container, key)
    }
}

#[inline(always)]
pub fn get_item_fast(c: &mut Cursor, op: &op::GetItem) -> Option<Flow> {
    c.put(op.dst, simple_item(*c, c.get(op.container), c.get(op.key))?)
}

#[inline(always)]
pub fn get_item_const_fast(c: &mut Cursor, op: &op::GetItemConst) -> Option<Flow> {
    c.put(op.dst, simple_item(*c, c.get(op.container), c.constant(op.key))?)
}

/// Enters the special method `name`, if it is written in Python.
#[inline(always)]
fn enter_special<const N: usize>(mut c: Cursor, name: Name, arguments: [Value; N], flags: u32) -> Option<Result<Step>> {
    let object = Some(arguments[0]).filter(|object| object.exact_kind() == Kind::Instance)?;
    let flow = c.enter_with(object.class(c.t).lookup(c.t, name)?, arguments, flags)?;
    Some(c.settle(flow))
}

fn subscript(c: Cursor, dst: Out, container: Value, key: Value) -> Result<Step> {
    enter_special(c, name!(c.t, "__getitem__"), [container, key], 0)
        .unwrap_or_else(|| c.give(dst, ops::get_item(c.t, container, key)?))
}

pub fn get_item(c: Cursor, op: &op::GetItem) -> Result<Step> {
    subscript(c, op.dst, c.get(op.container), c.get(op.key))
}

pub fn get_item_const(c: Cursor, op: &op::GetItemConst) -> Result<Step> {
    subscript(c, op.dst, c.get(op.container), c.constant(op.key))
}

pub fn get_slice(c: Cursor, op: &op::GetSlice) -> Result<Step> {
    c.give(op.dst, ops::get_slice(c.t, c.get(op.container), c.get(op.start), c.get(op.stop))?)
}

#[inline(always)]
pub fn set_item_fast(c: &mut Cursor, op: &op::SetItem) -> Option<Flow> {
    let (container, key, value) = (c.get(op.container), c.get(op.key), c.get(op.src));
    if let Some(list) = container.exact::<List>() {
        return list.try_write(c.t)?.set_signed(key.as_small()?, value).then_some(Flow::Next);
    }
    c.save();
    container.exact::<Dict>()?.try_set(c.t, key, value).map(|()| Flow::Next)
}

pub fn set_item(c: Cursor, op: &op::SetItem) -> Result<Step> {
    let arguments @ [container, key, value] = [c.get(op.container), c.get(op.key), c.get(op.src)];
    let entered = enter_special(c, name!(c.t, "__setitem__"), arguments, frame_flags::DISCARD);
    entered.unwrap_or_else(|| ops::set_item(c.t, container, key, value).map(|()| Step::Next))
}

pub fn delete_item(c: Cursor, op: &op::DeleteItem) -> Result<Step> {
    ops::delete_item(c.t, c.get(op.container), c.get(op.key)).map(|()| Step::Next)
}

pub fn contains(c: Cursor, op: &op::Contains) -> Result<Step> {
    c.give(op.dst, Value::bool(ops::contains(c.t, c.get(op.container), c.get(op.item))? == op.expected))
}

#[inline(always)]
fn spread(c: Cursor, first: Window, offset: usize, values: &[Value]) {
    for (index, &value) in values.iter().enumerate() {
        // SAFETY: the instruction names that many registers.
        unsafe { c.within(first, offset).set_in_loop(index, Some(value)) };
    }
}

#[inline(always)]
pub fn unpack_fast(c: &mut Cursor, op: &op::Unpack) -> Option<Flow> {
    let items = c.get(op.src).exact::<Tuple>()?.items();
    (items.len() == op.count.into()).then(|| spread(*c, op.first, 0, items)).map(|()| Flow::Next)
}

pub fn unpack(c: Cursor, op: &op::Unpack) -> Result<Step> {
    let (source, count) = (c.get(op.src), usize::from(op.count));
    // A list that no other thread can write needs no copy to be read at one instant.
    let own_list = source.exact::<List>().filter(|list| c.t.mutator.owns(list.raw()) && list.len() == count);
    match own_list {
        Some(list) => spread(c, op.first, 0, &list.write(c.t)),
        None => spread(c, op.first, 0, &ops::unpack(c.t, source, count)?),
    }
    Ok(Step::Next)
}

pub fn unpack_starred(c: Cursor, op: &op::UnpackStarred) -> Result<Step> {
    let (before, after) = (usize::from(op.before), usize::from(op.after));
    let (mut items, mut values) = (ops::items_to_unpack(c.t, c.get(op.src))?, Values::new(c.t));
    while let Some(item) = items.next(c.t)? {
        values.push(item);
    }
    if values.len() < before + after {
        raise!(ValueError, "not enough values to unpack (expected at least {}, got {})", before + after, values.len());
    }
    let middle = before..values.len() - after;
    spread(c, op.first, 0, &values[..before]);
    spread(c, op.first, before + 1, &values[middle.end..]);
    c.window_set(op.first, before, Some(List::from_slice(c.t, &values[middle]).into()));
    Ok(Step::Next)
}
