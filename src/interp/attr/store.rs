//! The specializations of `STORE_ATTR`: guards, then one action.

use super::guard::{self, Receiver, held};
use super::plan::{Key, Plan, PlanKind, index_if, storing};
use super::site::{STORE, find_guard};
use crate::heap::{barrier, needs_barrier};
use crate::interp::prelude::*;
use crate::protocol::split;
use crate::protocol::word::Word;

#[inline(always)]
fn operands<'t>(c: &Cursor<'t>, op: &op::StoreAttr) -> Option<(Receiver, &'t Site)> {
    Some((Receiver::boxed(c.get(op.object))?, c.site(op.site)))
}

/// A release store and the write barrier. No lock.
#[inline(always)]
fn store_inline(object: Receiver, index: usize, value: Value) -> Option<Flow> {
    barrier(object.cell()?, write_inline(object, index, value)?, value.bits());
    Some(Flow::Next)
}

#[inline(always)]
fn write_inline<'a>(object: Receiver, index: usize, value: Value) -> Option<&'a Word> {
    let slot = object.inline_slot((index % storing::FIRST) as u8)?;
    // SAFETY: the word before an inline value is in the same cell.
    let before = (index & storing::FIRST == 0).then_some(unsafe { &*std::ptr::from_ref(slot).sub(1) });
    let is_stored = match index & storing::GUARDED {
        0 => split::store_plain(slot, before, value.bits()),
        _ => split::store_guarded(slot, before, value.bits()),
    };
    is_stored.then_some(slot)
}

/// The usual store, which needs neither a compare-and-swap nor a note for the collector, and so calls nothing.
#[inline(always)]
pub fn plain_instance_value(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let ((object, site), value) = (operands(c, op)?, c.get(op.src));
    let index = object.index(&site.first, PlanKind::InstanceValue).filter(|&index| index < storing::GUARDED)?;
    (!needs_barrier(object.cell()?, value.bits())).then(|| write_inline(object, index, value))?.map(|_| Flow::Next)
}

#[inline(always)]
pub fn instance_value(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let index = object.index(&site.first, PlanKind::InstanceValue)?;
    store_inline(object, index, c.get(op.src))
}

#[inline(always)]
fn store_slot(object: Receiver, word: usize, value: Value) -> Option<Flow> {
    object.slot(word)?.set(value);
    Some(Flow::Next)
}

#[inline(always)]
pub fn plain_slot(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    object.slot(object.index(&site.first, PlanKind::Slot)?)?.set_plainly(c.get(op.src)).map(|()| Flow::Next)
}

#[inline(always)]
pub fn slot(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let word = object.index(&site.first, PlanKind::Slot)?;
    store_slot(object, word, c.get(op.src))
}

/// The key is checked under the dict's lock. A watched dict is a miss, so that its watchers are told first.
#[inline(always)]
fn store_hinted(t: &Thread, object: Receiver, hint: usize, name: Name, value: Value) -> Option<Flow> {
    object.dict()?.try_overwrite(t, value, |table| table.hinted(hint, name)).map(|()| Flow::Next)
}

#[inline(always)]
fn plain_in_dict(c: &mut Cursor, op: &op::StoreAttr, kind: PlanKind) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let hint = object.index(&site.first, kind)?;
    object.dict()?.overwrite_plainly(c.t, hint, site.name, c.get(op.src)).map(|()| Flow::Next)
}

#[inline(always)]
pub fn plain_with_hint(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    plain_in_dict(c, op, PlanKind::WithHint)
}

#[inline(always)]
pub fn plain_with_dict_offset(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    plain_in_dict(c, op, PlanKind::WithDictOffset)
}

#[inline(always)]
pub fn with_hint(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let hint = object.index(&site.first, PlanKind::WithHint)?;
    store_hinted(c.t, object, hint, site.name, c.get(op.src))
}

/// Creates the dict on first use. Racing creators agree on one.
#[inline(never)]
fn store_in_dict(t: &Thread, object: Receiver, name: Name, value: Value) -> Option<()> {
    let dict = object.dict().or_else(|| {
        Shape::of(object.value, object.class).map_or_else(|| object.value.own_dict(t, object.class), |_| None)
    });
    dict?.try_set(t, name.into(), value)
}

#[inline(always)]
pub fn with_dict_offset(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let hint = object.index(&site.first, PlanKind::WithDictOffset)?;
    // A new key, or a new dict, is left to the handler.
    let locate = |table: &Table| table.hinted(hint, site.name).or_else(|| table.find_interned(site.name));
    object.dict()?.try_overwrite(c.t, c.get(op.src), locate).map(|()| Flow::Next)
}

#[inline(always)]
pub fn polymorphic(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let key = Key::instances_of(object.class);
    let guard = find_guard(c.t, site, key, STORE)?;
    match index_if(guard, key.bits(), PlanKind::InstanceValue) {
        Some(index) => store_inline(object, index, c.get(op.src)),
        None => store_slot(object, index_if(guard, key.bits(), PlanKind::Slot)?, c.get(op.src)),
    }
}

/// A property's setter, a descriptor's `__set__` or `__setattr__`, run in the loop.
#[inline(always)]
pub fn intercepted(c: &mut Cursor, op: &op::StoreAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let plan = Plan::read(&site.first).filter(|plan| Key::instances_of(object.class).fits(plan.guard))?;
    enter_setter(c, plan, object.value, site.name, c.get(op.src))
}

#[inline(always)]
fn enter_setter(c: &mut Cursor, plan: Plan, object: Value, name: Name, value: Value) -> Option<Flow> {
    let [word, version, set] = plan.payload;
    let (function, arguments) = match plan.kind() {
        PlanKind::Property => {
            return c.enter_with(held(word).cast::<Property>()?.setter.get()?, [object, value], frame_flags::DISCARD);
        }
        PlanKind::Descriptor => (set, [guard::held_if_unchanged(word, version)?, object, value]),
        PlanKind::Hook => (word, [object, name.into(), value]),
        _ => return None,
    };
    c.enter_with(held(function), arguments, frame_flags::DISCARD)
}

/// Carries out any plan whose key fits the receiver. `None` if the object's state defeats it.
#[inline(always)]
pub fn execute(c: &mut Cursor, plan: Plan, object: Receiver, name: Name, value: Value) -> Option<Flow> {
    match plan.kind() {
        PlanKind::InstanceValue => store_inline(object, plan.index(), value),
        PlanKind::Slot => store_slot(object, plan.index(), value),
        PlanKind::WithHint => store_hinted(c.t, object, plan.index(), name, value),
        PlanKind::WithDictOffset => store_in_dict(c.t, object, name, value).map(|()| Flow::Next),
        PlanKind::Inert => {
            guard::held_if_unchanged(plan.payload[0], plan.payload[1])?;
            Some(object.value.set_own_attr(c.t, object.class, name, value).map_or_else(Flow::Raised, |_| Flow::Next))
        }
        _ => enter_setter(c, plan, object.value, name, value),
    }
}
