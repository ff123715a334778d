//! Choosing the plan for an access. Each choice mirrors a branch of `ops::attribute`, and guards all that it assumes.

use super::guard::Receiver;
use super::plan::{INDEX_LIMIT, Plan, PlanKind, module_guard, shadowing, storing};
use crate::interp::prelude::*;
use crate::ops::Access;

/// A plan less its version.
type Choice = (PlanKind, usize, [u64; 3]);

const GENERIC: Choice = (PlanKind::Generic, 0, [0; 3]);

/// The version is taken first and checked last, so the choice was made from what that version stands for.
fn under_version(t: &Thread, class: Gc<Type>, choose: impl FnOnce() -> Option<Choice>) -> Option<Plan> {
    let version = class.version(t);
    let is_cacheable = |&(_, index, _): &Choice| index < INDEX_LIMIT && !class.has(ClassFlags::ODD_KEYS);
    let (kind, index, payload) = choose().filter(is_cacheable).unwrap_or(GENERIC);
    class.tag.stands(version).then_some(Plan { guard: Plan::guard(version, kind, index), payload })
}

fn holding(kind: PlanKind, index: usize, value: Value) -> Option<Choice> {
    Some((kind, index, [value.bits(), 0, 0]))
}

fn python_function(method: Option<Value>) -> Option<Value> {
    method.filter(|method| method.exact::<Function>().is_some())
}

/// `hint_failed` is set when the site's hint has just missed.
pub fn for_load(t: &Thread, object: Receiver, name: Name, hint_failed: bool) -> Option<Plan> {
    let (class, version) = (object.class, object.class.version(t));
    let access = Access::for_load(t, class);
    let is_intercepted = || class.lookup(t, name).is_some_and(|attribute| ops::is_data_descriptor(t, attribute));
    if let Some(module) = object.value.cast::<Module>().filter(|_| class == t.class_of::<Module>() && !is_intercepted())
    {
        return module_guard(t, module.dict.table(), name).map(|guard| Plan { guard, payload: [0; 3] });
    } else if let Some(itself) = object.value.cast::<Type>().filter(|_| access == Access::Class && !is_intercepted()) {
        // The metaclass's attribute might become a data descriptor with no change to the metaclass.
        let is_settled = class.lookup(t, name).is_none_or(|attribute| !attribute.class(t).is_mutable());
        return under_version(t, itself, || of_class(t, itself, name, version).filter(|_| is_settled))
            .filter(|plan| plan.kind() != PlanKind::Generic);
    }
    let plan = under_version(t, class, || match access {
        Access::Custom(hook) => holding(PlanKind::Hook, 0, python_function(Some(hook))?),
        Access::Object => of_instance(t, object, name, hint_failed),
        Access::Module if class.lookup(t, name).is_none() => own_value(object, name, hint_failed),
        Access::Class if is_intercepted() => {
            of_instance(t, object, name, hint_failed).filter(|choice| choice.0 != PlanKind::Inert)
        }
        _ => None,
    });
    plan.filter(|plan| plan.version() == version)
}

fn of_class(t: &Thread, class: Gc<Type>, name: Name, metaclass_version: u64) -> Option<Choice> {
    let Resolved { value, address, .. } = class.resolve(t, name);
    let value = value?;
    let own_version = value.class(t).version(t);
    let (kind, word) = match value.exact_kind() {
        _ if value.is_plain() => (PlanKind::ClassValue, address as u64),
        Kind::StaticMethod | Kind::ClassMethod => (PlanKind::ClassWrapped, value.bits()),
        Kind::Function | Kind::Property | Kind::SlotDescriptor | Kind::Accessor => (PlanKind::ClassInert, value.bits()),
        _ if ops::is_unbound_method(value) || !ops::has_special(t, value, name!(t, "__get__")) => {
            (PlanKind::ClassInert, value.bits())
        }
        _ => return None,
    };
    Some((kind, 0, [word, own_version, metaclass_version]))
}

fn of_instance(t: &Thread, object: Receiver, name: Name, hint_failed: bool) -> Option<Choice> {
    let class = object.class;
    let Resolved { value: inherited, address, .. } = class.resolve(t, name);
    let shadowing = match () {
        _ if class.layout.dict_word == 0 => shadowing::IMPOSSIBLE,
        _ if class.layout.is_split && class.key_index(name).is_none() => shadowing::IF_UNSPLIT,
        _ => shadowing::POSSIBLE,
    };
    let has_own = matches!(object.value.peek_own_attr(class, name), Some(Some(_)));
    let Some(attribute) = inherited else {
        let fallback = python_function(class.lookup(t, name!(t, "__getattr__"))).filter(|_| !has_own);
        return fallback
            .map_or_else(|| own_value(object, name, hint_failed), |hook| holding(PlanKind::Fallback, shadowing, hook));
    };
    let (attribute_class, kind) = (attribute.class(t), attribute.exact_kind());
    let attribute_version = attribute_class.version(t);
    let is_settled = !attribute_class.is_mutable() && kind != Kind::Module;
    let is_data = ops::is_data_descriptor(t, attribute);
    let shadowing = if is_data { shadowing::IMPOSSIBLE } else { shadowing };
    match kind {
        _ if has_own && is_settled && !is_data => own_value(object, name, hint_failed),
        _ if attribute.is_plain() => Some((PlanKind::Nondescriptor, shadowing, [address as u64, 0, 0])),
        _ if ops::is_unbound_method(attribute) => holding(PlanKind::Method, shadowing, attribute),
        Kind::StaticMethod | Kind::ClassMethod => holding(PlanKind::Wrapped, shadowing, attribute),
        Kind::SlotDescriptor if attribute.cast::<SlotDescriptor>()?.field.is_none() => member_of(object, attribute),
        Kind::SlotDescriptor if !class.inherits(attribute.cast::<SlotDescriptor>()?.owner) => None,
        Kind::Property if python_function(attribute.cast::<Property>()?.getter.get()).is_some() => {
            holding(PlanKind::Property, 0, attribute)
        }
        Kind::Accessor if !class.inherits(attribute.cast::<Accessor>()?.owner) => None,
        _ if is_settled => match attribute_class.native.and_then(|def| def.item_index?(attribute)) {
            Some(item) if class.has_layout::<Tuple>() => Some((PlanKind::TupleItem, item, [0; 3])),
            _ => holding(PlanKind::Native, shadowing, attribute),
        },
        _ => {
            let get = attribute_class.lookup(t, name!(t, "__get__"));
            let (kind, get) =
                if get.is_some() { (PlanKind::Descriptor, python_function(get)?.bits()) } else { (PlanKind::Inert, 0) };
            Some((kind, shadowing, [attribute.bits(), attribute_version, get]))
        }
    }
}

fn member_of(object: Receiver, descriptor: Value) -> Option<Choice> {
    let member = descriptor.cast::<SlotDescriptor>().filter(|member| object.class.inherits(member.owner))?;
    object.value.slot_at(member.word).filter(|_| member.field.is_none()).map(|_| (PlanKind::Slot, member.word, [0; 3]))
}

/// The plan for an attribute that the object holds itself.
fn own_value(object: Receiver, name: Name, hint_failed: bool) -> Option<Choice> {
    let class = object.class;
    object.value.dict_field(class)?;
    // Even if this object has no room for the value: it may be the first of its class, and those that follow will have.
    let word = Shape::of(object.value, class).and(class.key_index(name)).map(|index| class.layout.fixed_words + index);
    if let Some(word) = word.filter(|&word| word < storing::FIRST) {
        return Some((PlanKind::InstanceValue, word, [0; 3]));
    }
    let table = object.dict().map(|dict| dict.table());
    let hint = table
        .and_then(|table| table.find_name(name))
        .filter(|(at, entry)| *at < INDEX_LIMIT && entry.key.load() == name.bits());
    let is_reliable = hint.is_some() && class.layout.is_split && !hint_failed;
    Some((
        if is_reliable { PlanKind::WithHint } else { PlanKind::WithDictOffset },
        hint.map_or(0, |(at, _)| at),
        [0; 3],
    ))
}

pub fn for_store(t: &Thread, object: Receiver, name: Name, hint_failed: bool) -> Option<Plan> {
    let class = object.class;
    under_version(t, class, || {
        match Access::for_store(t, class) {
            Access::Custom(hook) => return holding(PlanKind::Hook, 0, python_function(Some(hook))?),
            _ if object.value.kind() == Kind::Type => return None,
            _ => {}
        }
        if let Some(attribute) = class.lookup(t, name) {
            let attribute_class = attribute.class(t);
            let version = attribute_class.version(t);
            match attribute.exact_kind() {
                Kind::SlotDescriptor => return member_of(object, attribute),
                Kind::Property => return holding(PlanKind::Property, 0, attribute),
                kind if attribute_class.is_mutable() || kind == Kind::Module => {
                    let set = python_function(attribute_class.lookup(t, name!(t, "__set__")));
                    let (kind, set) = if ops::intercepts_stores(t, attribute) {
                        (PlanKind::Descriptor, set?.bits())
                    } else {
                        (PlanKind::Inert, 0)
                    };
                    return (kind == PlanKind::Descriptor || class.layout.dict_word != 0).then_some((
                        kind,
                        0,
                        [attribute.bits(), version, set],
                    ));
                }
                _ if ops::intercepts_stores(t, attribute) => return None,
                _ => {}
            }
        }
        let (kind, mut index, payload) = own_value(object, name, hint_failed)?;
        if kind == PlanKind::InstanceValue {
            let first = if index == class.layout.fixed_words { storing::FIRST } else { 0 };
            index += first + if class.store_policy.is_plain() { 0 } else { storing::GUARDED };
        }
        Some((kind, index, payload))
    })
}
