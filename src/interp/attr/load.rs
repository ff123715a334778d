//! The specializations of `LOAD_ATTR`: guards, then one action.

use super::guard::{self, Receiver, held};
use super::plan::{Key, Plan, PlanKind, entry_by_keys, index_if};
use super::site::find_guard;
use crate::interp::prelude::*;
use crate::protocol::split;

#[inline(always)]
fn operands<'t>(c: &Cursor<'t>, op: &op::LoadAttr) -> Option<(Receiver, &'t Site)> {
    Some((Receiver::boxed(c.get(op.object))?, c.site(op.site)))
}

#[inline(always)]
pub fn module_entry(t: &Thread, object: Value, guard: u64) -> Option<Value> {
    let module = Receiver::boxed(object).filter(|module| module.class == t.class_of::<Module>())?;
    // SAFETY: its class is that of modules.
    let module = unsafe { Gc::<Module>::from_raw(module.cell()?) };
    Table::value_of(entry_by_keys(guard, &module.dict.table())?)
}

#[inline(always)]
pub fn module(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    c.put(op.dst, module_entry(c.t, c.get(op.object), c.site(op.site).first.guard())?)
}

#[inline(always)]
pub fn inline_value(object: Receiver, word: usize) -> Option<Value> {
    Some(object.inline_slot(word as u8)?.load()).filter(|&bits| split::is_value(bits)).map(held)
}

#[inline(always)]
pub fn instance_value(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let word = object.index(&site.first, PlanKind::InstanceValue)?;
    c.put(op.dst, inline_value(object, word)?)
}

/// As `inline_value`, for an object that may have been made without room for it.
#[inline(always)]
fn split_value(object: Receiver, word: usize) -> Option<Value> {
    Shape::of(object.value, object.class)?.at(word - object.class.layout.fixed_words).ok()?
}

#[inline(always)]
pub fn overflowed_value(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let word = object.index(&site.first, PlanKind::InstanceValue)?;
    c.put(op.dst, split_value(object, word)?)
}

#[inline(always)]
pub fn slot(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let word = object.index(&site.first, PlanKind::Slot)?;
    c.put(op.dst, object.slot(word)?.get()?) // unset is a miss, because `__getattr__` may answer
}

#[inline(always)]
fn item_at(object: Receiver, index: usize) -> Option<Value> {
    object.value.cast::<Tuple>()?.items().get(index).copied()
}

#[inline(always)]
pub fn tuple_item(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let index = object.index(&site.first, PlanKind::TupleItem)?;
    c.put(op.dst, item_at(object, index)?)
}

#[inline(always)]
fn hinted(object: Receiver, hint: usize, name: Name) -> Option<Value> {
    Table::value_of(object.dict()?.table().hinted(hint, name)?)
}

#[inline(always)]
pub fn with_hint(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let hint = object.index(&site.first, PlanKind::WithHint)?;
    c.put(op.dst, hinted(object, hint, site.name)?)
}

#[inline(always)]
pub fn with_dict_offset(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let hint = object.index(&site.first, PlanKind::WithDictOffset)?;
    c.put(op.dst, hinted(object, hint, site.name)?)
}

#[inline(always)]
pub fn by_lookup(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    object.index(&site.first, PlanKind::WithDictOffset)?;
    c.put(op.dst, Table::value_of(object.dict()?.table().find_interned(site.name)?)?)
}

#[inline(always)]
fn class_plan_stands(class: Gc<Type>, plan: Plan, kind: PlanKind) -> bool {
    plan.guard == Plan::guard(class.tag.version(), kind, 0) && class.class().tag.version() == plan.payload[2]
}

#[inline(always)]
fn class_value(class: Gc<Type>, plan: Plan) -> Option<Value> {
    if class_plan_stands(class, plan, PlanKind::ClassValue) {
        guard::plain_value(class, plan.version(), plan.payload[0])
    } else if class_plan_stands(class, plan, PlanKind::ClassInert) {
        guard::held_if_unchanged(plan.payload[0], plan.payload[1])
    } else {
        None
    }
}

#[inline(always)]
fn of_class(class: Gc<Type>, plan: Plan) -> Option<Found> {
    match class_plan_stands(class, plan, PlanKind::ClassWrapped) {
        true => unwrapped(held(plan.payload[0]), class),
        false => class_value(class, plan).map(Found::Value),
    }
}

#[inline(always)]
pub fn class_attribute(object: Value, site: &Site) -> Option<Found> {
    of_class(object.cast()?, Plan::read(&site.first)?)
}

/// The metaclass is `type`, which never changes.
#[inline(always)]
pub fn plain_class_value(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (class, (guard, [address])) = (c.get(op.object).exact::<Type>()?, c.site(op.site).first.read()?);
    let version = class.tag.version();
    (guard == Plan::guard(version, PlanKind::ClassValue, 0)).then_some(())?;
    c.put(op.dst, guard::plain_value(class, version, address)?)
}

#[inline(always)]
pub fn class(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (class, plan) = (c.get(op.object).cast()?, Plan::read(&c.site(op.site).first)?);
    c.put(op.dst, class_value(class, plan)?)
}

#[inline(always)]
pub fn nondescriptor(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (version, (guard, [address])) = (object.class.tag.version(), site.first.read()?);
    index_if(guard, version, PlanKind::Nondescriptor).filter(|&shadowing| object.cannot_shadow(shadowing))?;
    c.put(op.dst, guard::plain_value(object.class, version, address)?)
}

#[inline(always)]
pub fn method(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (_, [method]) =
        object.payload(&site.first, PlanKind::Method).filter(|&(shadowing, _)| object.cannot_shadow(shadowing))?;
    c.save();
    let (function, receiver) = (held(method), object.value);
    match function.exact::<Builtin>() {
        Some(builtin) => c.put(op.dst, builtin.accepts(c.t, &[receiver]).then(|| builtin.bind(c.t, receiver))?),
        None => c.put(op.dst, c.t.new(Method { function, receiver }).into()),
    }
}

#[inline(always)]
fn enter_getter<const N: usize>(c: &mut Cursor, getter: Value, arguments: [Value; N], object: Value) -> Option<Flow> {
    let flow = c.enter_with(getter, arguments, frame_flags::GETTER)?;
    c.frame().subject.set(Some(object));
    Some(flow)
}

/// What a getter that is only `return self.name` would return, by the plan of its own site.
#[inline(always)]
fn result_without_calling(getter: Value, object: Receiver) -> Option<Value> {
    let code = getter.exact::<Function>()?.code();
    word_of(object, code.returned_attribute()?.first.guard())
}

#[inline(always)]
fn read_property(c: &mut Cursor, object: Receiver, property: u64) -> Option<Flow> {
    let getter = held(property).cast::<Property>()?.getter.get()?;
    match result_without_calling(getter, object) {
        Some(value) => c.put(c.destination(), value),
        None => enter_getter(c, getter, [object.value], object.value),
    }
}

#[inline(always)]
pub fn property(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (_, [property]) = object.payload(&site.first, PlanKind::Property)?;
    read_property(c, object, property)
}

#[inline(always)]
fn enter_descriptor(c: &mut Cursor, object: Receiver, [descriptor, version, get]: [u64; 3]) -> Option<Flow> {
    let descriptor = guard::held_if_unchanged(descriptor, version)?;
    enter_getter(c, held(get), [descriptor, object.value, object.class.into()], object.value)
}

#[inline(always)]
pub fn descriptor(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (_, payload) =
        object.payload(&site.first, PlanKind::Descriptor).filter(|&(shadowing, _)| object.cannot_shadow(shadowing))?;
    enter_descriptor(c, object, payload)
}

#[inline(always)]
pub fn fallback(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (_, [hook]) =
        object.payload(&site.first, PlanKind::Fallback).filter(|&(shadowing, _)| object.cannot_shadow(shadowing))?;
    c.enter_with(held(hook), [object.value, site.name.into()], 0)
}

#[inline(always)]
pub fn hook(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    let (_, [hook]) = object.payload(&site.first, PlanKind::Hook)?;
    enter_getter(c, held(hook), [object.value, site.name.into()], object.value)
}

/// Calls a native descriptor, which may reach a safepoint.
#[inline(never)]
fn read_native(t: &Thread, object: Receiver, descriptor: Value, name: Name) -> Result<Value> {
    let field = || descriptor.exact::<SlotDescriptor>()?.field;
    let result = match descriptor.exact::<Accessor>().map(|accessor| accessor.getter).or_else(field) {
        Some(getter) => getter.invoke(t, Arguments::new(&[object.value])),
        None if let Some(read) = descriptor.class(t).native.and_then(|def| def.reader) => {
            read(t, descriptor, object.value)
        }
        None => ops::bind(t, descriptor, Some(object.value), object.class),
    };
    result
        .or_else(|error| ops::recover_attr(t, object.value, name, error))
        .map_err(|error| ops::blame(error, object.value, name))
}

#[inline(always)]
pub fn native(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = (Receiver::new(c.t, c.get(op.object)), c.site(op.site));
    let (_, [descriptor]) =
        object.payload(&site.first, PlanKind::Native).filter(|&(shadowing, _)| object.cannot_shadow(shadowing))?;
    c.save();
    Some(c.finish_call(op.dst, read_native(c.t, object, held(descriptor), site.name)))
}

#[inline(always)]
pub fn polymorphic(c: &mut Cursor, op: &op::LoadAttr) -> Option<Flow> {
    let (object, site) = operands(c, op)?;
    c.put(op.dst, word_of(object, find_guard(c.t, site, Key::instances_of(object.class), super::site::LOAD)?)?)
}

/// Carries out a plan to read an inline value or a slot, if it is for this object.
#[inline(always)]
fn word_of(object: Receiver, guard: u64) -> Option<Value> {
    let version = object.class.tag.version();
    match index_if(guard, version, PlanKind::InstanceValue) {
        Some(word) => inline_value(object, word),
        None => object.slot(index_if(guard, version, PlanKind::Slot)?)?.get(),
    }
}

/// What a plan yields.
pub enum Found {
    Value(Value),
    /// A callable and its first argument, which only `LOAD_ATTR` joins into a bound method.
    Bound(Value, Value),
    /// Some code has been entered or called, and its result goes to the instruction's destination.
    Delegated(Flow),
}

/// What a `staticmethod` or a `classmethod` gives. Its function is loaded live, since `__init__` can replace it.
#[inline(always)]
pub fn unwrapped(wrapper: Value, class: Gc<Type>) -> Option<Found> {
    match wrapper.cast::<StaticMethod>() {
        Some(wrapper) => wrapper.function.get().map(Found::Value),
        None => Some(Found::Bound(wrapper.cast::<ClassMethod>()?.function.get()?, class.into())),
    }
}

/// Carries out any plan whose key fits the receiver. `None` if the object's state defeats it.
#[inline(always)]
pub fn execute(c: &mut Cursor, plan: Plan, object: Receiver, name: Name) -> Option<Found> {
    let ([word, second, _], index, kind) = (plan.payload, plan.index(), plan.kind());
    let is_inherited = matches!(kind, PlanKind::Nondescriptor | PlanKind::Inert | PlanKind::Method | PlanKind::Wrapped)
        || matches!(kind, PlanKind::Descriptor | PlanKind::Fallback | PlanKind::Native);
    if is_inherited && let Some(own) = object.shadow(index, name)? {
        // What the class has may have become a data descriptor, which would win.
        if matches!(kind, PlanKind::Inert | PlanKind::Descriptor) {
            guard::held_if_unchanged(word, second)?;
        }
        return Some(Found::Value(own));
    }
    match kind {
        PlanKind::Empty | PlanKind::Generic | PlanKind::Builtin => None,
        PlanKind::Module => module_entry(c.t, object.value, plan.guard).map(Found::Value),
        PlanKind::InstanceValue => split_value(object, index).map(Found::Value),
        PlanKind::Slot => object.slot(index)?.get().map(Found::Value),
        PlanKind::TupleItem => item_at(object, index).map(Found::Value),
        PlanKind::WithHint => hinted(object, index, name).map(Found::Value),
        PlanKind::WithDictOffset => object.value.peek_own_attr(object.class, name)?.map(Found::Value),
        PlanKind::Nondescriptor => guard::plain_value(object.class, plan.version(), word).map(Found::Value),
        PlanKind::Inert => guard::held_if_unchanged(word, second).map(Found::Value),
        PlanKind::Method => Some(Found::Bound(held(word), object.value)),
        PlanKind::Wrapped => unwrapped(held(word), object.class),
        PlanKind::Property => read_property(c, object, word).map(Found::Delegated),
        PlanKind::Descriptor => enter_descriptor(c, object, plan.payload).map(Found::Delegated),
        PlanKind::Fallback => c.enter_with(held(word), [object.value, name.into()], 0).map(Found::Delegated),
        PlanKind::Hook => enter_getter(c, held(word), [object.value, name.into()], object.value).map(Found::Delegated),
        PlanKind::Native => {
            Some(Found::Delegated(c.finish_call(c.destination(), read_native(c.t, object, held(word), name))))
        }
        PlanKind::ClassValue | PlanKind::ClassInert | PlanKind::ClassWrapped => of_class(object.value.cast()?, plan),
    }
}
