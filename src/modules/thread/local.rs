//! `_thread._local`. The object owns a dict for each thread, and a thread refers only weakly to the objects that it has
//! used, so the values go with whichever ends first.

use crate::ops::native::prelude::*;
use crate::os::thread::ident;

traced! {
    pub struct Local {
        /// By ident.
        dicts: Gc<Dict>,
        /// For the `__init__` that each thread runs.
        arguments: Gc<Tuple>,
        keyword_names: Gc<Tuple>,
    }
}

class! {
    /// An object whose attributes each thread has its own of.
    pub static LOCAL = "_thread._local" for Local, members [METHODS], flags [BASE, WEAK];
}

/// Weak references to the objects that hold a dict for this thread.
static USED: PerThread<Gc<List>> = PerThread::new();

fn own_key() -> Value {
    Value::small(ident() as i64)
}

fn living(references: Gc<List>) -> impl Iterator<Item = (Value, Gc<Local>)> {
    references.iter().filter_map(|reference| Some((reference, reference.cast::<WeakRef>()?.referent()?.cast()?)))
}

/// Drops this thread's attributes of every `_local`. Call it before a thread leaves the runtime for good.
pub fn release_locals(t: &Thread) {
    for (_, local) in USED.replace(t, None).into_iter().flat_map(living) {
        // An int key runs no Python code, and so cannot fail.
        let _ = local.dicts.remove(t, own_key());
    }
}

fn note_use(t: &Thread, local: Gc<Local>) -> Result<()> {
    let mut used = USED.get_or_init(t, || List::new(t));
    // Pruning only if half are dead keeps its cost in proportion to the additions.
    if used.len().is_power_of_two() && living(used).count() * 2 <= used.len() {
        used = Values::collect(t, living(used).map(|(reference, _)| reference)).into_list();
        USED.replace(t, Some(used));
    }
    used.push(t, WeakRef::new(t, t.class_of::<WeakRef>(), local.into(), None)?.into());
    Ok(())
}

fn add_dict(t: &Thread, local: Gc<Local>) -> Result<Gc<Dict>> {
    let dict = Dict::new(t);
    note_use(t, local)?;
    local.dicts.set(t, own_key(), dict.into()).map(|()| dict)
}

fn custom_init(t: &Thread, class: Gc<Type>) -> Option<Value> {
    class.lookup(t, name!(t, "__init__")).filter(|&init| !ops::is_native_of(t, init, Instance::KIND))
}

#[inline]
fn own_dict(t: &Thread, local: Gc<Local>) -> Result<Gc<Dict>> {
    local.dicts.get_simple(own_key()).and_then(Value::cast).map_or_else(|| initialize(t, local), Ok)
}

#[cold]
fn initialize(t: &Thread, local: Gc<Local>) -> Result<Gc<Dict>> {
    let dict = add_dict(t, local)?;
    let arguments = Arguments { values: local.arguments.items(), names: local.keyword_names.items() };
    if let Some(Err(error)) =
        custom_init(t, local.class()).map(|init| ops::call_bound(t, init, local.into(), arguments))
    {
        local.dicts.remove(t, own_key())?;
        return Err(error);
    }
    Ok(dict)
}

fn create(t: &Thread, class: Gc<Type>, given: Arguments) -> Result<Gc<Local>> {
    if !given.values.is_empty() && custom_init(t, class).is_none() {
        raise!(TypeError, "Initialization arguments are not supported");
    }
    let (arguments, keyword_names) = (Tuple::new(t, given.values), Tuple::new(t, given.names));
    let local = t.new_as(class, Local { dicts: Dict::new(t), arguments, keyword_names })?;
    add_dict(t, local).map(|_| local)
}

fn load(t: &Thread, local: Gc<Local>, name: Name) -> Result<Value> {
    let (dict, class) = (own_dict(t, local)?, local.class());
    if name == name!(t, "__dict__") {
        return Ok(dict.into());
    }
    let inherited = class.lookup(t, name);
    let own = dict.get_name(name).filter(|_| !inherited.is_some_and(|found| ops::is_data_descriptor(t, found)));
    match (own, inherited) {
        (Some(own), _) => Ok(own),
        (None, Some(attribute)) => ops::bind(t, attribute, Some(local.into()), class),
        (None, None) => Err(ops::no_attribute(t, local.into(), name)),
    }
}

/// With no `value`, deletes.
fn store(t: &Thread, local: Gc<Local>, name: Name, value: Option<Value>) -> Result<()> {
    let dict = own_dict(t, local)?;
    if name == name!(t, "__dict__") {
        raise!(AttributeError, "'{}' object attribute '__dict__' is read-only", local.value().type_name());
    }
    match (local.class().lookup(t, name).filter(|&found| ops::intercepts_stores(t, found)), value) {
        (Some(descriptor), _) => ops::store_through(t, descriptor, local.into(), value),
        (None, Some(value)) => dict.set_name(t, name, value),
        (None, None) => dict.remove(t, name.into())?.map(drop).ok_or_else(|| ops::no_attribute(t, local.into(), name)),
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Local>> { create(t, class, arguments) }
    fn __getattribute__(t, this: Gc<Local>, name: Name, /) -> Result<Value> { load(t, this, name) }
    fn __setattr__(t, this: Gc<Local>, name: Name, value: Value, /) -> Result<()> { store(t, this, name, Some(value)) }
    fn __delattr__(t, this: Gc<Local>, name: Name, /) -> Result<()> { store(t, this, name, None) }
}
