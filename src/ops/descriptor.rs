//! The descriptor protocol. The builtin descriptors are handled by kind, and their `__get__` methods call this.

use super::{call, call_on, call_special, check_receiver, has_special};
use crate::object::*;

/// Whether it takes precedence over an instance's own attribute.
#[inline]
pub fn is_data_descriptor(t: &Thread, attribute: Value) -> bool {
    match attribute.exact_kind() {
        Kind::Property | Kind::SlotDescriptor | Kind::Accessor => true,
        Kind::Instance | Kind::Native | Kind::Module => {
            intercepts_stores(t, attribute) && has_special(t, attribute, name!(t, "__get__"))
        }
        _ => false,
    }
}

/// Whether it has `__set__` or `__delete__`.
#[inline]
pub fn intercepts_stores(t: &Thread, attribute: Value) -> bool {
    !attribute.is_plain()
        && attribute.exact::<Function>().is_none()
        && (has_special(t, attribute, name!(t, "__set__")) || has_special(t, attribute, name!(t, "__delete__")))
}

/// What `attribute`, found on `class`, gives when read through `object`, or through the class itself.
#[inline]
pub fn bind(t: &Thread, attribute: Value, object: Option<Value>, class: Gc<Type>) -> Result<Value> {
    if attribute.is_plain() {
        Ok(attribute)
    } else if matches!(attribute.exact_kind(), Kind::Instance | Kind::Native | Kind::Module) {
        let Some(get) = attribute.class(t).lookup(t, name!(t, "__get__")) else { return Ok(attribute) };
        call_on(t, get, attribute, Arguments::new(&[object.unwrap_or(Value::NONE), class.into()]))
    } else {
        bind_builtin(t, attribute, object, class.into())
    }
}

/// The `__get__` of every builtin descriptor.
pub fn bind_builtin(t: &Thread, attribute: Value, object: Option<Value>, class: Value) -> Result<Value> {
    let wrapped = |function: Option<Value>| {
        function.ok_or_else(|| error!(RuntimeError, "uninitialized {} object", attribute.type_name()))
    };
    if let Some(method) = attribute.cast::<StaticMethod>() {
        return wrapped(method.function.get());
    } else if let Some(method) = attribute.cast::<ClassMethod>() {
        return Ok(t.new(Method { function: wrapped(method.function.get())?, receiver: class }).into());
    } else if let Some(builtin) = attribute.cast::<Builtin>().filter(|builtin| builtin.receiver.is_none()) {
        let receiver = match builtin.member.kind {
            MemberKind::ClassMethod => Some(class),
            kind => object.filter(|_| kind == MemberKind::Method),
        };
        return receiver
            .map_or(Ok(attribute), |this| check_receiver(t, builtin, Some(this)).map(|()| builtin.bind(t, this)));
    }
    let Some(object) = object else { return Ok(attribute) };
    if attribute.kind() == Kind::Function {
        Ok(t.new(Method { function: attribute, receiver: object }).into())
    } else if let Some(property) = attribute.cast::<Property>() {
        call(t, property.getter.get().ok_or_else(|| lacks_accessor(t, property, object, "getter"))?, &[object])
    } else if let Some(member) = attribute.cast::<SlotDescriptor>() {
        if let Some(field) = member.field {
            check_applies(t, member.owner, field.python_name(), object)?;
            return field.invoke(t, Arguments::new(&[object]));
        }
        let default = (!member.owner.is_mutable()).then_some(Value::NONE);
        slot_of(t, member, object)?.get().or(default).ok_or_else(|| super::no_attribute(t, object, member.name))
    } else if let Some(accessor) = attribute.cast::<Accessor>() {
        check_applies(t, accessor.owner, accessor.getter.python_name(), object)?;
        // A wrapper's getter may read the same attribute of what it wraps.
        t.check_stack(" while getting an attribute")?;
        accessor.getter.invoke(t, Arguments::new(&[object]))
    } else if attribute.cast::<Super>().is_some_and(|unbound| unbound.object.get().is_none()) {
        let skipped =
            attribute.cast::<Super>().and_then(|unbound| unbound.skipped.get()).map_or(Value::NONE, Gc::value);
        call(t, attribute.class(t).into(), &[skipped, object])
    } else {
        Ok(attribute)
    }
}

/// Stores through an attribute that `intercepts_stores`. No `value` means `del`.
pub fn store_through(t: &Thread, attribute: Value, object: Value, value: Option<Value>) -> Result<()> {
    if matches!(attribute.exact_kind(), Kind::Property | Kind::SlotDescriptor | Kind::Accessor) {
        return store_through_builtin(t, attribute, object, value);
    }
    let name = if value.is_some() { name!(t, "__set__") } else { name!(t, "__delete__") };
    let arguments = [object, value.unwrap_or(object)];
    let result = call_special(t, attribute, name, &arguments[..=usize::from(value.is_some())])?;
    result.map(drop).ok_or_else(|| error!(AttributeError, "{name}"))
}

/// The `__set__` and `__delete__` of every builtin descriptor.
pub fn store_through_builtin(t: &Thread, attribute: Value, object: Value, value: Option<Value>) -> Result<()> {
    let arguments = [object, value.unwrap_or(object)];
    let arguments = &arguments[..=usize::from(value.is_some())];
    if let Some(property) = attribute.cast::<Property>() {
        let (function, role) =
            if value.is_some() { (&property.setter, "setter") } else { (&property.deleter, "deleter") };
        call(t, function.get().ok_or_else(|| lacks_accessor(t, property, object, role))?, arguments)?;
    } else if let Some(member) = attribute.cast::<SlotDescriptor>() {
        if let Some(field) = member.field {
            check_applies(t, member.owner, field.python_name(), object)?;
            raise!(AttributeError, "readonly attribute");
        }
        let slot = slot_of(t, member, object)?;
        match value {
            Some(value) => slot.set(value),
            None if slot.delete() || !member.owner.is_mutable() => {}
            None => raise!(AttributeError, "{}", member.name),
        }
    } else if let Some(accessor) = attribute.cast::<Accessor>() {
        let (name, owner) = (accessor.getter.python_name(), accessor.owner);
        check_applies(t, owner, name, object)?;
        let Some(setter) = accessor.setter else {
            raise!(AttributeError, "attribute '{name}' of '{}' objects is not writable", owner.display_name());
        };
        if value.is_none() && setter.parameters.last().is_some_and(|parameter| parameter.default.is_none()) {
            raise!(TypeError, "cannot delete '{name}' attribute of '{}' objects", owner.display_name());
        }
        setter.invoke(t, Arguments::new(arguments))?;
    }
    Ok(())
}

fn slot_of(t: &Thread, member: Gc<SlotDescriptor>, object: Value) -> Result<Slot> {
    let slot = object.slot_at(member.word).filter(|_| object.is_a(t, member.owner));
    slot.ok_or_else(|| does_not_apply(member.owner, &member.name.to_string(), object))
}

fn check_applies(t: &Thread, owner: Gc<Type>, name: &str, object: Value) -> Result<()> {
    if object.is_a(t, owner) { Ok(()) } else { Err(does_not_apply(owner, name, object)) }
}

#[cold]
fn does_not_apply(owner: Gc<Type>, name: &str, object: Value) -> Error {
    let (owner, given) = (owner.display_name(), object.type_name());
    error!(TypeError, "descriptor '{name}' for '{owner}' objects doesn't apply to a '{given}' object")
}

#[cold]
fn lacks_accessor(t: &Thread, property: Gc<Property>, object: Value, role: &str) -> Error {
    let getter_name = || super::get_attr(t, property.getter.get()?, name!(t, "__name__")).ok();
    let name = property.name.get().or_else(getter_name).and_then(|name| super::repr(t, name).ok());
    let name = name.map(|name| format!(" {name}")).unwrap_or_default();
    error!(AttributeError, "property{name} of '{}' object has no {role}", object.class(t).qualified_name())
}
