//! The specializations of `LOAD_METHOD`, which start a call without making a bound method, and of `super().name`.

use super::guard::{Receiver, held};
use super::load::{Found, class_attribute, inline_value, module_entry, unwrapped};
use super::plan::{Key, Plan, PlanKind, index_if};
use super::site::{LOAD, find_plan};
use crate::bytecode::Window;
use crate::interp::prelude::*;

#[inline(always)]
pub fn start_call(c: Cursor, window: Window, callable: Value, receiver: Option<Value>) -> Option<Flow> {
    c.window_set(window, 0, Some(callable));
    c.window_set(window, 1, receiver);
    Some(Flow::Next)
}

#[inline(always)]
fn start_found(c: Cursor, window: Window, found: Found) -> Option<Flow> {
    match found {
        Found::Value(callable) => start_call(c, window, callable, None),
        Found::Bound(callable, receiver) => start_call(c, window, callable, Some(receiver)),
        Found::Delegated(_) => None,
    }
}

#[inline(always)]
pub fn direct(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    start_method(c, op, Receiver::boxed(c.get(op.object))?, Receiver::header_proves_unshadowed)
}

#[inline(always)]
pub fn of_any_value(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    let is_unshadowed = |object: Receiver, shadowing| object.cannot_shadow(shadowing) || object.has_made_no_dict();
    start_method(c, op, Receiver::new(c.t, c.get(op.object)), is_unshadowed)
}

#[inline(always)]
pub fn instance_value(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    let object = Receiver::boxed(c.get(op.object))?;
    let word = object.index(&c.site(op.site).first, PlanKind::InstanceValue)?;
    start_call(*c, op.window, inline_value(object, word)?, None)
}

#[inline(always)]
fn start_method(
    c: &mut Cursor,
    op: &op::LoadMethod,
    object: Receiver,
    is_unshadowed: impl Fn(Receiver, usize) -> bool,
) -> Option<Flow> {
    let (shadowing, [method]) = object.payload(&c.site(op.site).first, PlanKind::Method)?;
    is_unshadowed(object, shadowing).then(|| start_call(*c, op.window, held(method), Some(object.value)))?
}

#[inline(always)]
pub fn wrapped(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    let object = Receiver::boxed(c.get(op.object))?;
    let (shadowing, [wrapper]) = object.payload(&c.site(op.site).first, PlanKind::Wrapped)?;
    object.cannot_shadow(shadowing).then(|| start_found(*c, op.window, unwrapped(held(wrapper), object.class)?))?
}

#[inline(always)]
pub fn class(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    start_found(*c, op.window, class_attribute(c.get(op.object), c.site(op.site))?)
}

#[inline(always)]
pub fn module(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    start_call(*c, op.window, module_entry(c.t, c.get(op.object), c.site(op.site).first.guard())?, None)
}

#[inline(always)]
pub fn polymorphic(c: &mut Cursor, op: &op::LoadMethod) -> Option<Flow> {
    let object = Receiver::boxed(c.get(op.object))?;
    let key = Key::instances_of(object.class);
    let plan = find_plan(c.t, c.site(op.site), key, LOAD)?;
    let shadowing = index_if(plan.guard, key.bits(), PlanKind::Method)?;
    object.cannot_shadow(shadowing).then(|| start_call(*c, op.window, held(plan.payload[0]), Some(object.value)))?
}

/// The plan of `super().name` is a `Method` under the version of the receiver's class. Its second word is the class that
/// is skipped, which that MRO keeps alive.
#[inline(always)]
pub fn load_super_attr_fast(c: &mut Cursor, op: &op::LoadSuperAttr) -> Option<Flow> {
    let object = Receiver::boxed(c.get(op.this))?;
    let key = Key::instances_of(object.class);
    let plan = find_plan(c.t, c.site(op.site), key, super_access(c.window_get(op.window, 1)))?;
    index_if(plan.guard, key.bits(), PlanKind::Method)?;
    let is_same = c.window_get(op.window, 0) == c.t.class_of::<Super>().into()
        && c.window_get(op.window, 1).bits() == plan.payload[1];
    (is_same && op.method).then(|| start_call(*c, op.window, held(plan.payload[0]), Some(object.value)))?
}

/// Keeps the thread's plans for `super().name` apart from those for `object.name`, and from each other.
#[inline(always)]
fn super_access(skipped: Value) -> u64 {
    skipped.bits() << 16 | 2
}

pub fn load_super_attr(c: Cursor, op: &op::LoadSuperAttr) -> Result<Step> {
    let (t, site, this) = (c.t, c.site(op.site), c.get(op.this));
    let (callee, skipped) = (c.window_get(op.window, 0), c.window_get(op.window, 1));
    let is_builtin = callee == t.class_of::<Super>().into();
    let class = this.class(t);
    if is_builtin
        && op.method
        && this.kind() != Kind::Type
        && let Some(ancestor) = skipped.cast().filter(|&ancestor| class.inherits(ancestor))
        && let Resolved { version, value: Some(method), .. } = class.resolve_after(t, Some(ancestor), site.name)
        && ops::is_unbound_method(method)
    {
        if t.config.specialize {
            let plan =
                Plan { guard: Plan::guard(version, PlanKind::Method, 0), payload: [method.bits(), skipped.bits(), 0] };
            super::site::remember(t, site, super_access(skipped), plan);
            if super::is_due(t, site) {
                super::site::install(site, class.bits(), plan);
            }
        }
        start_call(c, op.window, method, Some(this));
        return Ok(Step::Next);
    }
    let subclass = this.cast::<Type>().filter(|subclass| skipped.cast().is_some_and(|it| subclass.inherits(it)));
    if let Some(subclass) = subclass.filter(|_| is_builtin)
        && let Some(attribute) = subclass.resolve_after(t, skipped.cast(), site.name).value
    {
        start_call(c, op.window, ops::bind(t, attribute, None, subclass)?, None);
        return Ok(Step::Next);
    }
    let proxy =
        if op.implicit && !is_builtin { ops::call(t, callee, &[]) } else { ops::call(t, callee, &[skipped, this]) }?;
    start_call(c, op.window, ops::get_attr(t, proxy, site.name)?, None);
    Ok(Step::Next)
}

pub fn load_special(c: Cursor, op: &op::LoadSpecial) -> Result<Step> {
    let (t, object, name) = (c.t, c.get(op.object), c.name(op.name));
    match object.class(t).lookup(t, name) {
        Some(method) if ops::is_unbound_method(method) => start_call(c, op.window, method, Some(object)),
        Some(other) => start_call(c, op.window, ops::bind(t, other, Some(object), object.class(t))?, None),
        None => return Err(no_context_manager(t, object, name)),
    };
    Ok(Step::Next)
}

#[cold]
fn no_context_manager(t: &Thread, object: Value, missing: Name) -> Error {
    let supports = |names: [&str; 2]| names.iter().all(|&name| ops::has_special(t, object, Name::new(t, name)));
    let (protocol, hint) = match missing.as_bytes().starts_with(b"__a") {
        true if supports(["__enter__", "__exit__"]) => {
            ("asynchronous ", " but it supports the context manager protocol. Did you mean to use 'with'?")
        }
        false if supports(["__aenter__", "__aexit__"]) => {
            ("", " but it supports the asynchronous context manager protocol. Did you mean to use 'async with'?")
        }
        is_async => (if is_async { "asynchronous " } else { "" }, ""),
    };
    error!(
        TypeError,
        "'{}' object does not support the {protocol}context manager protocol (missed {missing} method){hint}",
        object.type_name()
    )
}
