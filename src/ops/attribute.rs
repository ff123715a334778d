//! Attribute access in full, as Python's data model has it. The specialized instructions must agree with this file.

use super::*;
use crate::object::exceptions::AttributeError;

/// Which `__getattribute__` or `__setattr__` a class has.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Object,
    Class,
    Module,
    Super,
    Custom(Value),
}

impl Access {
    #[inline(always)]
    pub fn for_load(t: &Thread, class: Gc<Type>) -> Access {
        Access::unless_plain(t, class, Trait::PlainGet, || name!(t, "__getattribute__"))
    }

    #[inline(always)]
    pub fn for_store(t: &Thread, class: Gc<Type>) -> Access {
        Access::unless_plain(t, class, Trait::PlainSet, || name!(t, "__setattr__"))
    }

    #[inline(always)]
    fn unless_plain(t: &Thread, class: Gc<Type>, plain: Trait, hook: impl FnOnce() -> Name) -> Access {
        match () {
            () if class == t.class_of::<Type>() => Access::Class,
            () if class.is(t, plain) => Access::Object,
            () => Access::of(t, class, hook()),
        }
    }

    fn of(t: &Thread, class: Gc<Type>, hook: Name) -> Access {
        let Some(method) = class.lookup(t, hook) else { return Access::Object };
        let owner = method.exact::<Builtin>().and_then(|builtin| builtin.owner.cast::<Type>());
        match owner.filter(|owner| owner.lookup(t, hook) == Some(method)) {
            Some(owner) if owner == t.class_of::<Instance>() => Access::Object,
            Some(owner) if owner == t.class_of::<Type>() && class.has_layout::<Type>() => Access::Class,
            Some(owner) if owner == t.class_of::<Module>() && class.has_layout::<Module>() => Access::Module,
            Some(owner) if owner == t.class_of::<Super>() && class.has_layout::<Super>() => Access::Super,
            _ => Access::Custom(method),
        }
    }
}

/// `object.name`
pub fn get_attr(t: &Thread, object: Value, name: Name) -> Result<Value> {
    let found = find_attr(t, object, name).map_err(|error| blame(error, object, name));
    found?.ok_or_else(|| no_attribute(t, object, name))
}

/// `getattr(object, name, None)`, which in most cases builds no exception.
pub fn get_optional_attr(t: &Thread, object: Value, name: Name) -> Result<Option<Value>> {
    find_attr(t, object, name).or_else(|error| if error.is(&AttributeError) { Ok(None) } else { Err(error) })
}

#[inline(always)]
fn find_attr(t: &Thread, object: Value, name: Name) -> Result<Option<Value>> {
    let class = object.class(t);
    let found = match Access::for_load(t, class) {
        Access::Object => object_attr(t, object, name),
        Access::Class => object.cast().map_or(Ok(None), |class| class_attr(t, class, name)),
        Access::Module => object.cast().map_or(Ok(None), |module| module_attr(t, module, name)),
        Access::Super => object.cast().map_or(Ok(None), |proxy| super_object_attr(t, proxy, name)),
        Access::Custom(method) => call_bound(t, method, object, Arguments::new(&[name.into()])).map(Some),
    };
    match found {
        Ok(None) => call_special(t, object, name!(t, "__getattr__"), &[name.into()]),
        Err(error) => recover_attr(t, object, name, error).map(Some),
        found => found,
    }
}

/// Gives `__getattr__` its turn after `error`, if that is an `AttributeError`.
pub fn recover_attr(t: &Thread, object: Value, name: Name, error: Error) -> Result<Value> {
    if !error.is(&AttributeError) {
        return Err(error);
    }
    call_special(t, object, name!(t, "__getattr__"), &[name.into()])?.ok_or(error)
}

/// The first value of `name` in the MRO, even if its key is no string and only claims to be equal.
#[inline(always)]
fn inherited(t: &Thread, class: Gc<Type>, name: Name) -> Result<Option<Value>> {
    #[cold]
    fn by_equality(t: &Thread, class: Gc<Type>, name: Name) -> Result<Option<Value>> {
        let own =
            |dict: Gc<Dict>| dict.get_name(name).map_or_else(|| dict.get(t, name.into()), |value| Ok(Some(value)));
        class.mro().iter().find_map(|base| own(base.dict()).transpose()).transpose()
    }
    if class.has(ClassFlags::ODD_KEYS) { by_equality(t, class, name) } else { Ok(class.lookup(t, name)) }
}

/// `object.__getattribute__`
#[inline]
pub fn object_attr(t: &Thread, object: Value, name: Name) -> Result<Option<Value>> {
    let class = object.class(t);
    let inherited = inherited(t, class, name)?;
    if !inherited.is_some_and(|attribute| is_data_descriptor(t, attribute))
        && let Some(own) = object.own_attr(t, class, name)?
    {
        return Ok(Some(own));
    }
    inherited.map(|attribute| bind(t, attribute, Some(object), class)).transpose()
}

/// `type.__getattribute__`
pub fn class_attr(t: &Thread, class: Gc<Type>, name: Name) -> Result<Option<Value>> {
    let metaclass = class.class();
    let from_metaclass = metaclass.lookup(t, name);
    if !from_metaclass.is_some_and(|attribute| is_data_descriptor(t, attribute))
        && let Some(attribute) = inherited(t, class, name)?
    {
        return bind(t, attribute, None, class).map(Some);
    }
    from_metaclass.map(|attribute| bind(t, attribute, Some(class.into()), metaclass)).transpose()
}

/// `ModuleType.__getattribute__`
pub fn module_attr(t: &Thread, module: Gc<Module>, name: Name) -> Result<Option<Value>> {
    let found = object_attr(t, module.into(), name);
    let is_missing = found.map_or_else(|error| error.is(&AttributeError), |value| value.is_none());
    match module.dict.get_name(name!(t, "__getattr__")).filter(|_| is_missing) {
        Some(fallback) => call(t, fallback, &[name.into()]).map(Some),
        None => found,
    }
}

/// `super.__getattribute__`
pub fn super_object_attr(t: &Thread, proxy: Gc<Super>, name: Name) -> Result<Option<Value>> {
    if let (Some(skipped), Some(object), Some(start)) = (proxy.skipped.get(), proxy.object.get(), proxy.start.get())
        && name != name!(t, "__class__")
        && let Some(attribute) = start.resolve_after(t, Some(skipped), name).value
    {
        return bind(t, attribute, Some(object).filter(|&object| object != start.into()), start).map(Some);
    }
    object_attr(t, proxy.into(), name)
}

/// `object.name` for a call: a function and its receiver, or a callable alone.
#[inline(always)]
pub fn get_method(t: &Thread, object: Value, name: Name) -> Result<(Value, Option<Value>)> {
    let class = object.class(t);
    if let Some(method) = class.lookup(t, name).filter(|&attribute| is_unbound_method(attribute))
        && Access::for_load(t, class) == Access::Object
    {
        return Ok(object.own_attr(t, class, name)?.map_or((method, Some(object)), |own| (own, None)));
    }
    Ok((get_attr(t, object, name)?, None))
}

/// `object.name = value`
pub fn set_attr(t: &Thread, object: Value, name: Name, value: Value) -> Result<()> {
    store_attr(t, object, name, Some(value))
}

/// `del object.name`
pub fn delete_attr(t: &Thread, object: Value, name: Name) -> Result<()> {
    store_attr(t, object, name, None)
}

fn store_attr(t: &Thread, object: Value, name: Name, value: Option<Value>) -> Result<()> {
    let class = object.class(t);
    let access =
        if value.is_some() { Access::for_store(t, class) } else { Access::of(t, class, name!(t, "__delattr__")) };
    match (access, object.cast::<Type>()) {
        (Access::Custom(method), _) => {
            let arguments = [name.into(), value.unwrap_or(object)];
            call_bound(t, method, object, Arguments::new(&arguments[..=usize::from(value.is_some())])).map(drop)
        }
        (Access::Class, Some(class)) => store_class_attr(t, class, name, value),
        _ => store_object_attr(t, object, name, value),
    }
}

/// `object.__setattr__`, or with no `value`, `object.__delattr__`
pub fn store_object_attr(t: &Thread, object: Value, name: Name, value: Option<Value>) -> Result<()> {
    let class = object.class(t);
    if object.kind() == Kind::Type {
        let hook = if value.is_some() { "__setattr__" } else { "__delattr__" };
        raise!(TypeError, "can't apply this {hook} to {} object", class.display_name());
    }
    let inherited = class.lookup(t, name);
    if let Some(descriptor) = inherited.filter(|&attribute| intercepts_stores(t, attribute)) {
        return store_through(t, descriptor, object, value);
    }
    let is_done = match value {
        Some(value) => object.set_own_attr(t, class, name, value)?,
        None => object.delete_own_attr(t, class, name)?,
    };
    if is_done { Ok(()) } else { Err(blame(cannot_store(t, class, name, inherited.is_some()), object, name)) }
}

#[cold]
fn cannot_store(t: &Thread, class: Gc<Type>, name: Name, is_inherited: bool) -> Error {
    let class_name = class.display_name();
    if !class.has_dict() && is_inherited {
        return error!(AttributeError, "'{class_name}' object attribute '{name}' is read-only");
    }
    let is_closed = !class.has_dict() && Access::for_store(t, class) == Access::Object;
    let reason = if is_closed { " and no __dict__ for setting new attributes" } else { "" };
    error!(AttributeError, "'{class_name}' object has no attribute '{name}'{reason}")
}

/// `type.__setattr__`, or with no `value`, `type.__delattr__`
pub fn store_class_attr(t: &Thread, class: Gc<Type>, name: Name, value: Option<Value>) -> Result<()> {
    if !class.is_mutable() {
        raise!(TypeError, "cannot set '{name}' attribute of immutable type '{}'", class.display_name());
    }
    if let Some(descriptor) = class.class().lookup(t, name).filter(|&attribute| intercepts_stores(t, attribute)) {
        return store_through(t, descriptor, class.into(), value);
    }
    let Some(value) = value else {
        return if class.delete_own(t, name) { Ok(()) } else { Err(no_attribute(t, class.into(), name)) };
    };
    class.set_own(t, name, value);
    if name == name!(t, "__del__") && !class.has(ClassFlags::FINALIZES) {
        class
            .family(t)
            .iter()
            .filter_map(|member| member.cast::<Type>())
            .for_each(|member| member.set_flag(ClassFlags::FINALIZES, true));
        // The instances that exist already were made without telling the collector.
        let instances = t.find_objects(|object| object.is_a(t, class));
        instances.iter().for_each(|&instance| t.finalize_when_dead(instance));
    }
    Ok(())
}

#[cold]
pub fn no_attribute(t: &Thread, object: Value, name: Name) -> Error {
    let error = if let Some(class) = object.cast::<Type>() {
        error!(AttributeError, "type object '{}' has no attribute '{name}'", class.display_name())
    } else if let Some(module) = object.cast::<Module>() {
        match module.dict.get_name(name!(t, "__name__")).and_then(Value::cast::<Str>) {
            Some(module) if is_initializing(t, object) => error!(
                AttributeError,
                "partially initialized module '{module}' has no attribute '{name}' (most likely due to a circular import)"
            ),
            Some(module) => error!(AttributeError, "module '{module}' has no attribute '{name}'"),
            None => error!(AttributeError, "module has no attribute '{name}'"),
        }
    } else {
        error!(AttributeError, "'{}' object has no attribute '{name}'", object.type_name())
    };
    blame(error, object, name)
}

/// Gives an `AttributeError` the `name` and `obj` that tracebacks draw their suggestions from, unless it has them.
#[cold]
pub fn blame(error: Error, object: Value, name: Name) -> Error {
    let slots = ["name", "obj"].map(|slot| AttributeError.slot(Thread::current(), error.value(), slot));
    if let [Some(name_slot), Some(object_slot)] = slots
        && name_slot.get().or(object_slot.get()).is_none()
    {
        name_slot.set(name.into());
        object_slot.set(object);
    }
    error
}
