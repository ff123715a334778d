//! Subscripts, membership and unpacking.

use super::prelude::*;
use crate::bytecode::{Opcode, Out};

pub trait Subscript {
    const IDENTICAL_KEY_FORM: Opcode;
    const SIMPLE_FORM: Opcode;
    const GENERAL_FORM: Opcode;
    /// The destination, the container and the key.
    fn read(&self, c: Cursor) -> (Out, Value, Value);
}

macro_rules! subscripts {
    ($($operands:ident => $identical_key:ident, $simple:ident, $general:ident;)*) => {$(
        impl Subscript for op::$operands {
            const IDENTICAL_KEY_FORM: Opcode = Opcode::$identical_key;
            const SIMPLE_FORM: Opcode = Opcode::$simple;
            const GENERAL_FORM: Opcode = Opcode::$general;

            #[inline(always)]
            fn read(&self, c: Cursor) -> (Out, Value, Value) {
                (self.dst, c.get(self.container), { self.key }.read(c))
            }
        }
    )*};
}

subscripts! {
    GetItem => GetItemIdenticalKey, GetItemSimple, GetItemGeneral;
    GetItemConst => GetItemConstIdenticalKey, GetItemConstSimple, GetItemConstGeneral;
}

#[inline(always)]
pub fn get_from_sequence(c: &mut Cursor, op: &impl Subscript) -> Option<Flow> {
    let (dst, container, key) = op.read(*c);
    let index = key.as_small()?;
    match container.exact::<List>() {
        Some(list) => c.put(dst, list.get_signed(index)?),
        None => c.put(dst, container.exact::<Tuple>()?.get_signed(index)?),
    }
}

#[inline(always)]
pub fn get_by_identical_key(c: &mut Cursor, op: &impl Subscript) -> Option<Flow> {
    let (dst, container, key) = op.read(*c);
    c.put(dst, container.exact::<Dict>()?.get_identical(key)?)
}

/// Also gives the instruction the form that would have been quickest.
#[inline(always)]
pub fn get_and_specialize<S: Subscript>(c: &mut Cursor, op: &S) -> Option<Flow> {
    c.may_specialize(S::SIMPLE_FORM.generic()).then_some(())?;
    let (_, container, key) = op.read(*c);
    let has_own_method =
        matches!(container.kind(), Kind::Instance | Kind::Native) && container.exact::<ByteArray>().is_none();
    if has_own_method || key.exact::<Slice>().is_some() {
        c.rewrite(S::GENERAL_FORM);
        return None;
    }
    let (flow, form) = match get_by_identical_key(c, op) {
        Some(flow) => (flow, S::IDENTICAL_KEY_FORM),
        None => (get_simply(c, op)?, S::SIMPLE_FORM),
    };
    c.rewrite(form);
    Some(flow)
}

#[inline(always)]
pub fn get_simply(c: &mut Cursor, op: &impl Subscript) -> Option<Flow> {
    let (dst, container, key) = op.read(*c);
    c.save();
    c.put(dst, ops::simple_item(c.t, container, key)?)
}

/// Goes straight to the special method `name` of an object that is no core container. With no `dst`, its result is dropped.
#[inline(always)]
fn call_special<const N: usize>(c: &mut Cursor, name: Name, arguments: [Value; N], dst: Option<Out>) -> Option<Flow> {
    let object = Some(arguments[0]).filter(|object| matches!(object.exact_kind(), Kind::Instance | Kind::Native))?;
    let method = object.class(c.t).lookup(c.t, name)?;
    if let Some(builtin) = method.exact::<Builtin>().filter(|_| object.kind() == Kind::Native) {
        (builtin.is_unbound_method() && builtin.accepts(c.t, &arguments)).then_some(())?;
        let result = builtin.member.invoke(c.t, Arguments::new(&arguments));
        return Some(
            result.map_or_else(Flow::Raised, |value| dst.and_then(|dst| c.put(dst, value)).unwrap_or(Flow::Next)),
        );
    }
    c.enter_with(method, arguments, if dst.is_some() { 0 } else { frame_flags::DISCARD })
}

pub fn get_item(mut c: Cursor, op: &impl Subscript) -> Result<Step> {
    let (dst, container, key) = op.read(c);
    let name = name!(c.t, "__getitem__");
    match call_special(&mut c, name, [container, key], Some(dst)) {
        Some(flow) => c.settle(flow),
        None => c.give(dst, ops::get_item(c.t, container, key)?),
    }
}

pub fn get_slice(c: Cursor, op: &op::GetSlice) -> Result<Step> {
    c.give(op.dst, ops::get_slice(c.t, c.get(op.container), c.get(op.start), c.get(op.stop))?)
}

#[inline(always)]
pub fn set_in_list(c: &mut Cursor, op: &op::SetItem) -> Option<Flow> {
    let (list, index) = (c.get(op.container).exact::<List>()?, c.get(op.key).as_small()?);
    list.try_write(c.t)?.set_signed(index, c.get(op.src)).then_some(Flow::Next)
}

#[inline(always)]
pub fn set_in_dict(c: &mut Cursor, op: &op::SetItem) -> Option<Flow> {
    let dict = c.get(op.container).cast_if_known::<Dict>(Trait::CoreSetItem)?;
    c.save();
    dict.try_set(c.t, c.get(op.key), c.get(op.src)).map(|()| Flow::Next)
}

pub fn set_item(mut c: Cursor, op: &op::SetItem) -> Result<Step> {
    let arguments @ [container, key, value] = [c.get(op.container), c.get(op.key), c.get(op.src)];
    let name = name!(c.t, "__setitem__");
    match call_special(&mut c, name, arguments, None) {
        Some(flow) => c.settle(flow),
        None => ops::set_item(c.t, container, key, value).map(|()| Step::Next),
    }
}

pub fn delete_item(c: Cursor, op: &op::DeleteItem) -> Result<Step> {
    ops::delete_item(c.t, c.get(op.container), c.get(op.key)).map(|()| Step::Next)
}

pub fn contains(c: Cursor, op: &op::Contains) -> Result<Step> {
    c.give(op.dst, Value::bool(ops::contains(c.t, c.get(op.container), c.get(op.item))? == op.expected))
}

#[inline(always)]
pub fn unpack_tuple(c: &mut Cursor, op: &op::Unpack) -> Option<Flow> {
    let items = c.get(op.src).cast_if_known::<Tuple>(Trait::CoreIter)?.items();
    (items.len() == op.count.into()).then(|| c.spread(op.first, 0, items)).map(|()| Flow::Next)
}

pub fn unpack(c: Cursor, op: &op::Unpack) -> Result<Step> {
    let (source, count) = (c.get(op.src), usize::from(op.count));
    // A list that no other thread can write needs no copy to be read at one instant.
    let own_list = source.exact::<List>().filter(|list| c.t.mutator.owns(list.raw()) && list.len() == count);
    match own_list {
        Some(list) => c.spread(op.first, 0, &list.write(c.t)),
        None => c.spread(op.first, 0, &ops::unpack(c.t, source, count)?),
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
    c.spread(op.first, 0, &values[..before]);
    c.spread(op.first, before + 1, &values[middle.end..]);
    c.window_set(op.first, before, Some(List::from_slice(c.t, &values[middle]).into()));
    Ok(Step::Next)
}
