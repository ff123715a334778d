//! Classes whose instances hold a Rust value.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use super::callback::{Maker, Role, Signature, callable};
use super::from_python::from_python;
use super::local::not_a;
use super::module::class_for;
use super::prelude::*;
use super::to_python::to_python;
use super::{HostFunction, HostMethod, HostResult};
use crate::object::{Foreign, class, traced};
use crate::ops::native::{FromValue, methods};

/// A Python class whose instances hold an `Arc<T>`. Threads share them, so `T` changes only through its own locks or
/// atomics. Python code can subclass it. The `Arc` is dropped after the collection that finds the instance dead.
///
/// ```
/// use ophion::{Class, Module, Runtime};
///
/// struct Order { amount: f64 }
///
/// let order = Class::<Order>::new("Order")
///     .constructor(["amount"], |amount: f64| Ok(Order { amount }))
///     .field("amount", |order| &order.amount)
///     .method("tax", ["rate"], |order: &Order, rate: f64| order.amount * rate);
/// let runtime = Runtime::builder().module(Module::new("shop").class(order)).build()?;
/// runtime.attach(|py| py.run("import shop; assert shop.Order(80).tax(rate=0.25) == 20"))?;
/// # Ok::<(), ophion::Error>(())
/// ```
#[must_use]
pub struct Class<T> {
    pub(super) blueprint: Blueprint,
    holds: PhantomData<fn() -> T>,
}

#[derive(Clone)]
pub(super) struct Blueprint {
    pub name: String,
    pub rust_type: TypeId,
    members: Vec<(String, Maker)>,
    slots: Vec<String>,
}

impl<T: Any + Send + Sync> Class<T> {
    /// A class with no members, which Python cannot instantiate.
    pub fn new(name: &str) -> Class<T> {
        let (name, rust_type) = (name.to_owned(), TypeId::of::<T>());
        Class { blueprint: Blueprint { name, rust_type, members: Vec::new(), slots: Vec::new() }, holds: PhantomData }
    }

    /// Lets Python call the class. Its parameters are as in [`Module::function`](super::Module::function).
    pub fn constructor<F, P, const N: usize>(self, parameters: [&'static str; N], construct: F) -> Class<T>
    where
        F: HostFunction<P, N, Output = Result<T>>,
    {
        let signature = Signature::new(&self.blueprint.name, parameters);
        self.callable("__new__", Role::Function, move |t, given| {
            let (class, bound) = signature.bind_after_first(given)?;
            let class: Gc<Type> = FromValue::require(t, class)?;
            if !class.inherits(class_for::<T>(t)?) {
                raise!(TypeError, "{} is not a subtype of the class of this __new__", class.display_name());
            }
            let data = construct.invoke(t, bound)?.map_err(|error| error.raise(t))?;
            HostObject::make(t, class, Arc::new(data))
        })
    }

    /// Adds a read-only attribute that is a part of the value: `|order| &order.amount`.
    ///
    /// A warm site calls `project` directly, and collections wait for it, so it must neither block nor use a runtime.
    /// For anything more, use [`property`](Self::property).
    pub fn field<V: ToPython + ?Sized>(
        self,
        name: &str,
        project: impl Fn(&T) -> &V + Send + Sync + 'static,
    ) -> Class<T> {
        let read = move |t: &Thread, object| {
            let value = project(HostObject::data_of(object)?).to_value(t);
            // Converting may reach a safepoint, and what it borrows lives only as long as the object.
            std::hint::black_box(object);
            value
        };
        self.descriptor(name, Arc::new(read), None)
    }

    /// Adds a read-only attribute that is computed, as a method's result is.
    pub fn property<R: HostResult>(self, name: &str, get: impl Fn(&T) -> R + Send + Sync + 'static) -> Class<T> {
        self.descriptor(name, getter(get), None)
    }

    /// As [`property`](Self::property), and Python can assign to it.
    pub fn mutable_property<R: HostResult, V: FromPython, S: HostResult>(
        self,
        name: &str,
        get: impl Fn(&T) -> R + Send + Sync + 'static,
        set: impl Fn(&T, V) -> S + Send + Sync + 'static,
    ) -> Class<T> {
        let write = move |t: &Thread, object, value| {
            let value = V::from_value(t, value)?;
            with_data(t, object, |this| t.in_host(|_| set(this, value)).into_value(t)).map(drop)
        };
        self.descriptor(name, getter(get), Some(Arc::new(write)))
    }

    /// Adds a method, which may be a special one such as `__repr__` or `__len__`. Its parameters are as in
    /// [`Module::function`](super::Module::function).
    pub fn method<F, P, const N: usize>(self, name: &str, parameters: [&'static str; N], method: F) -> Class<T>
    where
        F: HostMethod<T, P, N, Output: HostResult>,
    {
        let signature = Signature::new(name, parameters);
        self.callable(name, Role::Method, move |t, given| {
            let (object, bound) = signature.bind_after_first(given)?;
            with_data(t, object, |this| method.invoke(t, this, bound)?.into_value(t))
        })
    }

    /// Adds a method that takes the instance and its arguments as Python objects, and so can reach its slots.
    pub fn method_with<F, const N: usize>(self, name: &str, parameters: [&'static str; N], method: F) -> Class<T>
    where
        F: for<'py> Fn(Local<'py>, [Local<'py>; N]) -> Result<Local<'py>> + Send + Sync + 'static,
    {
        let signature = Signature::new(name, parameters);
        self.callable(name, Role::Method, move |t, given| {
            let (object, bound) = signature.bind_after_first(given)?;
            HostObject::data_of::<T>(object)?;
            let (this, arguments) = (Local::new(t, object), bound.into_locals(t)?);
            Python::leave(t, |_| method(this, arguments))?.to_value(t)
        })
    }

    /// Adds an attribute that holds any Python object, as in `__slots__`. The runtime owns it, so cycles through it are
    /// collected.
    pub fn slot(mut self, name: &str) -> Class<T> {
        self.blueprint.slots.push(name.to_owned());
        self
    }

    fn callable(
        mut self,
        name: &str,
        role: Role,
        body: impl Fn(&Thread, Arguments) -> Fallible<Value> + Send + Sync + 'static,
    ) -> Class<T> {
        self.blueprint.members.push((name.to_owned(), callable(name, role, body)));
        self
    }

    fn descriptor(mut self, name: &str, read: Arc<Read>, write: Option<Arc<Write>>) -> Class<T> {
        let text = name.to_owned();
        let make = move |t: &Thread| {
            Ok(t.new(Attribute { name: Str::new(t, &text), read: read.clone(), write: write.clone() }).into())
        };
        self.blueprint.members.push((name.to_owned(), Arc::new(make)));
        self
    }
}

fn getter<T: Any, R: HostResult>(get: impl Fn(&T) -> R + Send + Sync + 'static) -> Arc<Read> {
    Arc::new(move |t, object| with_data(t, object, |this| t.in_host(|_| get(this)).into_value(t)))
}

/// Lends the object's data, across any safepoint.
fn with_data<T: Any>(t: &Thread, object: Value, body: impl FnOnce(&T) -> Fallible<Value>) -> Fallible<Value> {
    let _held = t.hold(object);
    body(HostObject::data_of(object)?)
}

impl Blueprint {
    pub fn build(&self, t: &Thread, module: &str) -> Fallible<Value> {
        let namespace = Dict::new(t);
        namespace.set_str(t, "__module__", module.to_value(t)?)?;
        namespace.set_str(t, "__slots__", self.slots.to_value(t)?)?;
        self.members.iter().try_for_each(|(name, make)| namespace.set_str(t, name, make(t)?))?;
        let bases = Tuple::new(t, &[HOST_OBJECT.get(t).into()]);
        ops::call(t, t.class_of::<Type>().into(), &[self.name.to_value(t)?, bases.into(), namespace.into()])
    }
}

type Read = dyn Fn(&Thread, Value) -> Fallible<Value> + Send + Sync;
type Write = dyn Fn(&Thread, Value, Value) -> Fallible<()> + Send + Sync;

traced! {
    pub(super) struct HostObject {
        data: Foreign,
    }

    struct Attribute {
        name: Gc<Str>,
        read: Arc<Read>,
        write: Option<Arc<Write>>,
    }
}

class! {
    /// An object that the embedding program supplies.
    static HOST_OBJECT = "ophion.host_object" for HostObject, flags [BASE, WEAK];
    /// An attribute that the embedding program supplies.
    static ATTRIBUTE = "ophion.host_attribute" for Attribute, members [ATTRIBUTE_METHODS], reader read;
}

impl HostObject {
    #[inline]
    fn make<T: Any + Send + Sync>(t: &Thread, class: Gc<Type>, data: Arc<T>) -> Fallible<Value> {
        t.new_as(class, HostObject { data: Foreign::new(data) }).map(Gc::value)
    }

    /// The caller keeps `object` alive while it uses the data.
    #[inline]
    pub fn data_of<'a, T: Any>(object: Value) -> Fallible<&'a T> {
        object.cast::<HostObject>().and_then(|host| host.get_ref().data.get()).ok_or_else(|| not_a::<T>(object))
    }
}

to_python! {
    [T: Any + Send + Sync] Arc<T> => |t, data| HostObject::make(t, class_for::<T>(t)?, data.clone())?;
}

from_python! {
    [T: Any + Send + Sync] Arc<T> => |_, object| {
        object.cast::<HostObject>().and_then(|host| host.data.share()).ok_or_else(|| not_a::<T>(object))
    };
}

fn read(t: &Thread, attribute: Value, object: Value) -> Fallible<Value> {
    (Gc::<Attribute>::require(t, attribute)?.read)(t, object)
}

methods! { ATTRIBUTE_METHODS:
    fn __get__(t, this: Value, instance: Value, owner: Value = Value::NONE, /) -> Fallible<Value> {
        if instance.is_none() { Ok(this) } else { read(t, this, instance) }
    }

    fn __set__(t, this: Gc<Attribute>, instance: Value, value: Value, /) -> Fallible<()> {
        let Some(write) = &this.write else {
            raise!(AttributeError, "attribute '{}' of '{}' objects is not writable", this.name, instance.type_name());
        };
        write(t, instance, value)
    }

    fn __delete__(t, this: Gc<Attribute>, instance: Value, /) -> Fallible<()> {
        raise!(AttributeError, "cannot delete '{}' attribute of '{}' objects", this.name, instance.type_name())
    }

    fn __repr__(t, this: Gc<Attribute>) -> String { format!("<host attribute '{}'>", this.name) }
    get fn __name__(t, this: Gc<Attribute>) -> Gc<Str> { this.name }
}
