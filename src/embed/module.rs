//! Modules that the host supplies.

use std::any::{Any, TypeId, type_name};

use super::callback::{Maker, Role, Signature, callable};
use super::class::Blueprint;
use super::prelude::*;
use super::{Class, HostFunction, HostResult};
use crate::modules::import;
use crate::object::{self, PerRuntime, class, traced};

/// A module of Rust functions, classes and constants. Clone it to give it to several runtimes.
///
/// ```
/// use ophion::{Module, Runtime};
///
/// let shop = Module::new("shop")
///     .constant("CURRENCY", "EUR")
///     .function("total", ["price", "count"], |price: f64, count: Option<u32>| price * f64::from(count.unwrap_or(1)));
/// Runtime::builder().module(shop).build()?.attach(|py| py.run("import shop; assert shop.total(2.5, count=4) == 10"))?;
/// # Ok::<(), ophion::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Module {
    name: String,
    members: Vec<(String, Maker)>,
    classes: Vec<Blueprint>,
}

impl Module {
    /// An empty module, which Python imports as `name`.
    pub fn new(name: &str) -> Module {
        Module { name: name.to_owned(), members: Vec::new(), classes: Vec::new() }
    }

    /// Adds a value, which each runtime converts once.
    pub fn constant(self, name: &str, value: impl ToPython + Send + Sync + 'static) -> Module {
        self.with(name, Arc::new(move |t| value.to_value(t)))
    }

    /// Adds a function. Each parameter can be passed by position or by its name, and an `Option` can be left out.
    ///
    /// Many threads may be in it at once. It may block, and no other thread waits for it.
    pub fn function<F, P, const N: usize>(self, name: &str, parameters: [&'static str; N], function: F) -> Module
    where
        F: HostFunction<P, N, Output: HostResult>,
    {
        let signature = Signature::new(name, parameters);
        let body = move |t: &Thread, given: Arguments| function.invoke(t, signature.bind(given)?)?.into_value(t);
        self.with(name, callable(name, Role::Function, body))
    }

    /// Adds a function that takes Python objects as they are, and can call back under the limits of its caller.
    pub fn function_with<F, const N: usize>(self, name: &str, parameters: [&'static str; N], function: F) -> Module
    where
        F: for<'py> Fn(Python<'py>, [Local<'py>; N]) -> Result<Local<'py>> + Send + Sync + 'static,
    {
        let signature = Signature::new(name, parameters);
        let body = move |t: &Thread, given: Arguments| {
            let arguments = signature.bind(given)?.into_locals(t)?;
            Python::leave(t, |py| function(py, arguments))?.to_value(t)
        };
        self.with(name, callable(name, Role::Function, body))
    }

    /// Adds a class. An `Arc<T>` then crosses into Python as an instance of it.
    pub fn class<T>(mut self, class: Class<T>) -> Module {
        self.classes.push(class.blueprint);
        self
    }

    fn with(mut self, name: &str, maker: Maker) -> Module {
        self.members.push((name.to_owned(), maker));
        self
    }
}

traced! {
    /// A runtime's host classes.
    struct Registry {
        classes: Gc<Tuple>,
        types: Box<[TypeId]>,
        /// Keeps every closure until the runtime goes, so that none is dropped in a collection.
        modules: Box<[Module]>,
    }
}

class! {
    static REGISTRY_CLASS = "ophion.registry" for Registry;
}

static REGISTRY: PerRuntime<Gc<Registry>> = PerRuntime::new();

/// Puts a new module in `sys.modules`.
pub(super) fn register(t: &Thread, name: &str) -> Fallible<Gc<object::Module>> {
    let module = object::Module::new(t, name)?;
    module.dict.set_str(t, "__builtins__", t.builtins().into())?;
    import::modules(t).set_str(t, name, module.into()).map(|()| module)
}

pub(super) fn install(t: &Thread, modules: Vec<Module>) -> Fallible<()> {
    let (mut classes, mut types) = (Values::new(t), Vec::new());
    for module in &modules {
        if import::modules(t).get_str(t, &module.name).is_some() {
            raise!(ValueError, "cannot add the module '{}': there is one of that name already", module.name);
        }
        let dict = register(t, &module.name)?.dict;
        for blueprint in &module.classes {
            if types.contains(&blueprint.rust_type) {
                raise!(ValueError, "cannot add the class '{}': its Rust type has a class already", blueprint.name);
            }
            let class = blueprint.build(t, &module.name)?;
            dict.set_str(t, &blueprint.name, class)?;
            classes.push(class);
            types.push(blueprint.rust_type);
        }
    }
    // Before the constants, which may be instances.
    let registry = t.new(Registry { classes: classes.into_tuple(), types: types.into(), modules: modules.into() });
    REGISTRY.set(t, registry);
    for module in &registry.modules {
        let object = ops::import(t, &module.name)?;
        module.members.iter().try_for_each(|(name, make)| ops::set_attr(t, object, Name::new(t, name), make(t)?))?;
    }
    Ok(())
}

#[inline]
pub(super) fn class_for<T: Any>(t: &Thread) -> Fallible<Gc<Type>> {
    let find = |registry: Gc<Registry>| {
        registry.classes.items()[registry.types.iter().position(|&known| known == TypeId::of::<T>())?].cast()
    };
    let unknown = || error!(TypeError, "{} has no class in this runtime: add one with Module::class", type_name::<T>());
    REGISTRY.get(t).and_then(find).ok_or_else(unknown)
}
