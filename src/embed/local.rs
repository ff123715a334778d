//! A handle on a Python object, and all that can be done through it.

use std::any::{Any, type_name};
use std::fmt;

use super::class::HostObject;
use super::prelude::*;
use super::{Args, Root};
use crate::object::{Bytes, Held};

/// A Python object, kept alive until this is dropped. It stays in its scope and on its thread: see [`root`](Self::root).
pub struct Local<'py>(pub(super) Held<'py>);

impl<'py> Local<'py> {
    #[inline]
    pub(super) fn new(t: &'py Thread, value: Value) -> Local<'py> {
        Local(t.hold(value))
    }

    #[inline(always)]
    pub(super) fn value(&self) -> Value {
        self.0.value()
    }

    /// The scope that it belongs to.
    #[inline]
    pub fn py(&self) -> Python<'py> {
        Python(self.0.door())
    }

    /// A handle that can leave the scope and the thread.
    pub fn root(self) -> Root {
        self.0.door().inside(|t| Root::new(t, self.value()))
    }

    /// The object as a Rust value.
    #[inline]
    pub fn extract<T: FromPython>(&self) -> Result<T> {
        T::from_python(self)
    }

    /// Lends the text of a `str`.
    pub fn as_str(&self) -> Result<&str> {
        self.py().enter(|t| ops::utf8(t, self.value().cast().ok_or_else(|| mismatch("str", self.value()))?))
    }

    /// Lends the contents of a `bytes`.
    pub fn as_bytes(&self) -> Result<&[u8]> {
        let value = self.value();
        self.py().enter(|_| value.cast::<Bytes>().map(|bytes| bytes.as_slice()).ok_or_else(|| mismatch("bytes", value)))
    }

    /// Lends the Rust value in an instance of a host [`Class`](super::Class).
    pub fn downcast<T: Any>(&self) -> Result<&T> {
        self.py().enter(|_| HostObject::data_of(self.value()))
    }

    /// `self is None`
    pub fn is_none(&self) -> bool {
        self.value().is_none()
    }

    /// `self is other`
    pub fn is(&self, other: &Local) -> bool {
        self.value() == other.value()
    }

    /// `bool(self)`
    pub fn is_true(&self) -> Result<bool> {
        self.py().enter(|t| ops::is_true(t, self.value()))
    }

    /// `self == other`
    pub fn equals(&self, other: impl ToPython) -> Result<bool> {
        self.py().enter(|t| ops::compare_bool(t, crate::bytecode::CompareOp::Eq, self.value(), other.to_value(t)?))
    }

    /// `isinstance(self, class)`
    pub fn is_instance(&self, class: impl ToPython) -> Result<bool> {
        self.py().enter(|t| ops::is_instance(t, self.value(), class.to_value(t)?))
    }

    /// `type(self)`
    pub fn class(&self) -> Result<Local<'py>> {
        self.py().make(|t| Ok(self.value().class(t).into()))
    }

    /// `str(self)`
    pub fn str(&self) -> Result<String> {
        self.py().enter(|t| Ok(ops::str(t, self.value())?.to_string()))
    }

    /// `repr(self)`
    pub fn repr(&self) -> Result<String> {
        self.py().enter(|t| Ok(ops::repr(t, self.value())?.to_string()))
    }

    /// `self.name`, through this thread's lookup cache.
    pub fn attr(&self, name: &str) -> Result<Local<'py>> {
        self.py().make(|t| ops::get_attr(t, self.value(), Name::new(t, name)))
    }

    /// `self.name`, or `None` in place of an `AttributeError`.
    pub fn optional_attr(&self, name: &str) -> Result<Option<Local<'py>>> {
        self.find(|t| ops::get_optional_attr(t, self.value(), Name::new(t, name)))
    }

    /// `self.name = value`
    pub fn set_attr(&self, name: &str, value: impl ToPython) -> Result<()> {
        self.py().enter(|t| ops::set_attr(t, self.value(), Name::new(t, name), value.to_value(t)?))
    }

    /// `del self.name`
    pub fn delete_attr(&self, name: &str) -> Result<()> {
        self.py().enter(|t| ops::delete_attr(t, self.value(), Name::new(t, name)))
    }

    /// `self[key]`
    pub fn item(&self, key: impl ToPython) -> Result<Local<'py>> {
        self.py().make(|t| ops::get_item(t, self.value(), key.to_value(t)?))
    }

    /// `self[key] = value`
    pub fn set_item(&self, key: impl ToPython, value: impl ToPython) -> Result<()> {
        self.py().enter(|t| ops::set_item(t, self.value(), key.to_value(t)?, value.to_value(t)?))
    }

    /// `del self[key]`
    pub fn delete_item(&self, key: impl ToPython) -> Result<()> {
        self.py().enter(|t| ops::delete_item(t, self.value(), key.to_value(t)?))
    }

    /// `item in self`
    pub fn contains(&self, item: impl ToPython) -> Result<bool> {
        self.py().enter(|t| ops::contains(t, self.value(), item.to_value(t)?))
    }

    /// `len(self)`
    pub fn len(&self) -> Result<usize> {
        self.py().enter(|t| ops::len(t, self.value()))
    }

    /// `len(self) == 0`
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// `iter(self)`
    pub fn iter(&self) -> Result<Iter<'py>> {
        self.py().make(|t| ops::iter(t, self.value())).map(|iterator| Iter(Some(iterator)))
    }

    /// `self(*args)`, where `args` is a tuple such as `()` or `(1, "two")`, or a slice.
    #[inline]
    pub fn call(&self, args: impl Args) -> Result<Local<'py>> {
        self.py().make(|t| args.with_values(t, |values| ops::call(t, self.value(), values)))
    }

    /// `self(*args, **keywords)`
    pub fn call_with(&self, args: impl Args, keywords: &[(&str, &dyn ToPython)]) -> Result<Local<'py>> {
        self.py().make(|t| {
            args.with_values(t, |values| {
                let named = Dict::with_capacity(t, keywords.len());
                keywords.iter().try_for_each(|(name, value)| named.set_str(t, name, value.to_value(t)?))?;
                if named.len() < keywords.len() {
                    raise!(TypeError, "a keyword argument is repeated");
                }
                ops::call_with_dict(t, self.value(), values, Some(named))
            })
        })
    }

    /// `self.name(*args)`, which makes no bound method.
    #[inline]
    pub fn call_method(&self, name: &str, args: impl Args) -> Result<Local<'py>> {
        self.py().make(|t| args.with_values(t, |values| ops::call_method(t, self.value(), Name::new(t, name), values)))
    }

    fn find(&self, body: impl FnOnce(&Thread) -> Fallible<Option<Value>>) -> Result<Option<Local<'py>>> {
        self.py().enter(|t| Ok(body(t)?.map(|found| Local::new(t, found))))
    }
}

#[cold]
pub(super) fn mismatch(expected: &str, given: Value) -> Raised {
    error!(TypeError, "expected {expected}, not {}", given.type_name())
}

#[cold]
pub(super) fn not_a<T>(given: Value) -> Raised {
    mismatch(type_name::<T>(), given)
}

impl Clone for Local<'_> {
    fn clone(&self) -> Self {
        self.0.door().inside(|t| Local::new(t, self.value()))
    }
}

impl fmt::Debug for Local<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.repr().as_deref().unwrap_or("<object repr() failed>"))
    }
}

/// The items of a Python iterator. It ends after an error.
#[derive(Debug)]
pub struct Iter<'py>(Option<Local<'py>>);

impl<'py> Iterator for Iter<'py> {
    type Item = Result<Local<'py>>;

    fn next(&mut self) -> Option<Self::Item> {
        let iterator = self.0.take()?;
        let item = iterator.find(|t| ops::next(t, iterator.value())).transpose()?;
        self.0 = item.is_ok().then_some(iterator);
        Some(item)
    }
}
