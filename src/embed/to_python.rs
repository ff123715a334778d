//! Rust values as Python objects.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::prelude::*;
use super::{Root, RootCell};
use crate::object::{Bytes, Set};

/// A Rust value that Python can be given. Collections are copied, and an `Arc` of a host [`Class`](super::Class) is shared.
pub trait ToPython {
    /// The value as a Python object.
    fn to_python<'py>(&self, py: Python<'py>) -> Result<Local<'py>>;

    /// The same from inside, which saves the types of this crate from leaving.
    #[doc(hidden)]
    fn to_value(&self, t: &Thread) -> Fallible<Value> {
        Python::leave(t, |py| self.to_python(py))?.to_value(t)
    }
}

/// Bytes that cross as `bytes`. A bare `Vec<u8>` becomes a list of ints, as any other vector does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary<B = Vec<u8>>(pub B);

macro_rules! to_python {
    ($([$($generics:tt)*] $kind:ty => |$t:pat_param, $this:pat_param| $convert:expr $(, unboxed $unboxed:expr)?;)*) => {$(
        impl<$($generics)*> ToPython for $kind {
            #[inline]
            fn to_python<'py>(&self, py: Python<'py>) -> Result<Local<'py>> {
                $(let $this = self;
                if let Some(local) = $unboxed.and_then(|value| py.unboxed(value)) {
                    return Ok(local);
                })?
                py.make(|t| self.to_value(t))
            }

            #[inline]
            fn to_value(&self, $t: &Thread) -> Fallible<Value> {
                let $this = self;
                Ok($convert)
            }
        }
    )*};
}
pub(super) use to_python;

macro_rules! ints {
    ($($kind:ty)*) => {
        to_python! {$(
            [] $kind => |t, &int| small(int).unwrap_or_else(|| Value::from_big(t, &int.into())), unboxed small(int);
        )*}
    };
}

ints!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[inline(always)]
fn small(int: impl TryInto<i64>) -> Option<Value> {
    Value::try_small(int.try_into().ok()?)
}

to_python! {
    [] () => |_, ()| Value::NONE, unboxed Some(Value::NONE);
    [] bool => |_, &truth| Value::bool(truth), unboxed Some(Value::bool(truth));
    [] f64 => |_, &float| Value::float(float), unboxed (!float.is_nan()).then(|| Value::float(float));
    [] f32 => |_, &float| Value::float(float.into());
    [] char => |t, &letter| Str::from_code_point(t, letter.into()).into();
    [] str => |t, text| t.reserve(text.len(), 1).map(|()| Str::new(t, text))?.into();
    [] String => |t, text| text.as_str().to_value(t)?;
    [] Cow<'_, str> => |t, text| (**text).to_value(t)?;
    [B: AsRef<[u8]>] Binary<B> => |t, Binary(bytes)| new_bytes(t, bytes.as_ref())?;
    [] Root => |t, root| root.value(t).ok_or_else(|| Error::wrong_runtime().raise(t))?;
    [] RootCell => |t, cell| super::Rooted::with_root(cell, |root| root.get(t)).ok_or_else(|| Error::wrong_runtime().raise(t))?;
    [] Local<'_> => |t, local| own_value(t, local)?;
    [T: ToPython] Option<T> => |t, option| option.as_ref().map_or(Ok(Value::NONE), |inner| inner.to_value(t))?;
    [T: ToPython + ?Sized] Box<T> => |t, inner| (**inner).to_value(t)?;
    [T: ToPython] [T] => |t, items| values_of(t, items.iter())?.into_list().into();
    [T: ToPython, const N: usize] [T; N] => |t, items| items.as_slice().to_value(t)?;
    [T: ToPython] Vec<T> => |t, items| items.as_slice().to_value(t)?;
    [T: ToPython] VecDeque<T> => |t, items| values_of(t, items.iter())?.into_list().into();
    [T: ToPython, S] HashSet<T, S> => |t, items| set_of(t, items.iter())?;
    [T: ToPython] BTreeSet<T> => |t, items| set_of(t, items.iter())?;
    [K: ToPython, V: ToPython, S] HashMap<K, V, S> => |t, items| dict_of(t, items.iter())?;
    [K: ToPython, V: ToPython] BTreeMap<K, V> => |t, items| dict_of(t, items.iter())?;
}

impl<T: ToPython + ?Sized> ToPython for &T {
    #[inline]
    fn to_python<'py>(&self, py: Python<'py>) -> Result<Local<'py>> {
        (**self).to_python(py)
    }

    #[inline]
    fn to_value(&self, t: &Thread) -> Fallible<Value> {
        (**self).to_value(t)
    }
}

/// Scopes nest, so a handle of one runtime can meet another.
#[inline]
fn own_value(t: &Thread, local: &Local) -> Fallible<Value> {
    let is_own = Arc::ptr_eq(local.py().0.runtime(), t.runtime());
    if is_own { Ok(local.value()) } else { Err(Error::wrong_runtime().raise(t)) }
}

fn new_bytes(t: &Thread, bytes: &[u8]) -> Fallible<Value> {
    t.reserve(bytes.len(), 1).map(|()| Bytes::new(t, bytes).into())
}

fn values_of(t: &Thread, items: impl ExactSizeIterator<Item: ToPython>) -> Fallible<Values<'_>> {
    t.reserve(items.len(), size_of::<Value>())?;
    let mut values = Values::with_capacity(t, items.len());
    for item in items {
        t.poll()?;
        values.push(item.to_value(t)?);
    }
    Ok(values)
}

fn set_of(t: &Thread, mut items: impl Iterator<Item: ToPython>) -> Fallible<Value> {
    let set = Set::new(t);
    items.try_for_each(|item| t.poll().and_then(|()| set.add(t, item.to_value(t)?)).map(drop))?;
    Ok(set.into())
}

fn dict_of<K: ToPython, V: ToPython>(t: &Thread, mut items: impl Iterator<Item = (K, V)>) -> Fallible<Value> {
    let dict = Dict::new(t);
    items.try_for_each(|(key, value)| t.poll().and_then(|()| dict.set(t, key.to_value(t)?, value.to_value(t)?)))?;
    Ok(dict.into())
}

/// The positional arguments of a call: a tuple of up to eight [`ToPython`] values, or a slice of any length.
pub trait Args {
    #[doc(hidden)]
    fn with_values(&self, t: &Thread, body: impl FnOnce(&[Value]) -> Fallible<Value>) -> Fallible<Value>;
}

impl<T: ToPython> Args for &[T] {
    fn with_values(&self, t: &Thread, body: impl FnOnce(&[Value]) -> Fallible<Value>) -> Fallible<Value> {
        body(&values_of(t, self.iter())?)
    }
}

impl Args for () {
    #[inline]
    fn with_values(&self, _: &Thread, body: impl FnOnce(&[Value]) -> Fallible<Value>) -> Fallible<Value> {
        body(&[])
    }
}

/// Calls a macro for each length of tuple, with that length and each part's type and position.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(1: A 0);
        $each!(2: A 0, B 1);
        $each!(3: A 0, B 1, C 2);
        $each!(4: A 0, B 1, C 2, D 3);
        $each!(5: A 0, B 1, C 2, D 3, E 4);
        $each!(6: A 0, B 1, C 2, D 3, E 4, F 5);
        $each!(7: A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $each!(8: A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}
pub(super) use for_tuples;

macro_rules! tuple {
    ($len:literal: $($part:ident $at:tt),+) => {
        impl<$($part: ToPython),+> Args for ($($part,)+) {
            #[inline]
            fn with_values(&self, t: &Thread, body: impl FnOnce(&[Value]) -> Fallible<Value>) -> Fallible<Value> {
                body(&[$(self.$at.to_value(t)?),+])
            }
        }

        to_python! {
            [$($part: ToPython),+] ($($part,)+) => |t, parts| parts.with_values(t, |all| Ok(Tuple::new(t, all).into()))?;
        }
    };
}

for_tuples!(tuple);
