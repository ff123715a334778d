//! Python objects as Rust values.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::local::mismatch;
use super::prelude::*;
use super::to_python::for_tuples;
use super::{Binary, Root};
use crate::builtins::buffer::BytesLike;
use crate::object::Kind;

/// A Rust value that can be taken from Python. Nothing is coerced: a `float` is no int, and a `str` is no sequence.
pub trait FromPython: Sized {
    /// The object as a Rust value.
    fn from_python(object: &Local<'_>) -> Result<Self>;

    /// The value of a host function's argument that was left out, or `None` if it is required.
    fn when_missing() -> Option<Self> {
        None
    }

    /// The same from inside, which saves the types of this crate from leaving.
    #[doc(hidden)]
    fn from_value(t: &Thread, value: Value) -> Fallible<Self> {
        let object = Local::new(t, value);
        Python::leave(t, |_| Self::from_python(&object))
    }
}

macro_rules! from_python {
    ($([$($generics:tt)*] $kind:ty => |$t:pat_param, $value:ident| $convert:expr $(, unboxed $unboxed:expr)?;)*) => {$(
        impl<$($generics)*> FromPython for $kind {
            #[inline(always)]
            fn from_python(object: &Local<'_>) -> Result<Self> {
                let $value = object.value();
                $(if let Some(unboxed) = $unboxed {
                    return Ok(unboxed);
                })?
                object.py().enter(|t| Self::from_value(t, $value))
            }

            #[inline]
            fn from_value($t: &Thread, $value: Value) -> Fallible<Self> {
                $convert
            }
        }
    )*};
}
pub(super) use from_python;

macro_rules! ints {
    ($($kind:ty)*) => {
        from_python! {$(
            [] $kind => |t, value| small(value).map_or_else(|| wide(t, value), Ok), unboxed small(value);
        )*}
    };
}

ints!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[inline(always)]
fn small<T: TryFrom<i64>>(value: Value) -> Option<T> {
    value.as_small()?.try_into().ok()
}

fn wide<T: TryFrom<dashu_int::IBig>>(t: &Thread, value: Value) -> Fallible<T> {
    let int = ops::to_integer(t, value)?.into_big();
    int.try_into().map_err(|_| error!(OverflowError, "int out of range for {}", std::any::type_name::<T>()))
}

from_python! {
    [] () => |_, value| value.is_none().then_some(()).ok_or_else(|| mismatch("None", value));
    [] bool => |_, value| value.as_bool().ok_or_else(|| mismatch("bool", value)), unboxed value.as_bool();
    [] f64 => |t, value| ops::to_f64(t, value), unboxed value.as_unboxed_float();
    [] f32 => |t, value| ops::to_f64(t, value).map(|float| float as f32);
    [] char => |t, value| text(t, value)?.parse().map_err(|_| error!(ValueError, "expected a single character"));
    [] String => |t, value| text(t, value).map(str::to_owned);
    [] Binary => |t, value| Ok(Binary(BytesLike::of(t, value)?.ok_or_else(|| mismatch("bytes", value))?.as_slice().to_vec()));
    [] Root => |t, value| Ok(Root::new(t, value));
    [T: FromPython] Vec<T> => |t, value| items(t, value);
    [T: FromPython] VecDeque<T> => |t, value| items(t, value);
    [T: FromPython + Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => |t, value| items(t, value);
    [T: FromPython + Ord] BTreeSet<T> => |t, value| items(t, value);
    [K: FromPython + Eq + Hash, V: FromPython, S: BuildHasher + Default] HashMap<K, V, S> => |t, value| entries(t, value);
    [K: FromPython + Ord, V: FromPython] BTreeMap<K, V> => |t, value| entries(t, value);
}

/// `None` is Python's `None`, or an argument that was left out.
impl<T: FromPython> FromPython for Option<T> {
    fn from_python(object: &Local<'_>) -> Result<Self> {
        (!object.is_none()).then(|| object.extract()).transpose()
    }

    fn when_missing() -> Option<Self> {
        Some(None)
    }

    fn from_value(t: &Thread, value: Value) -> Fallible<Self> {
        value.not_none().map(|value| T::from_value(t, value)).transpose()
    }
}

fn text(t: &Thread, value: Value) -> Fallible<&str> {
    ops::utf8(t, value.cast().ok_or_else(|| mismatch("str", value))?)
}

/// All the items at once, so that an endless iterator is charged to the call's limits.
pub(super) fn snapshot(t: &Thread, value: Value) -> Fallible<Values<'_>> {
    if matches!(value.kind(), Kind::Str | Kind::Dict) || !ops::is_iterable(t, value) {
        return Err(mismatch("a sequence", value));
    }
    ops::collect(t, value)
}

/// Keys and values in turn.
pub(super) fn mapping_snapshot(t: &Thread, mapping: Value) -> Fallible<Values<'_>> {
    if !ops::has_special(t, mapping, name!(t, "keys")) {
        return Err(mismatch("a mapping", mapping));
    }
    let mut flat = Values::new(t);
    ops::for_each_mapped(t, mapping, |key, value| {
        flat.extend_from_slice(&[key, value]);
        Ok(())
    })?;
    Ok(flat)
}

fn items<T: FromPython, C: FromIterator<T>>(t: &Thread, value: Value) -> Fallible<C> {
    snapshot(t, value)?.iter().map(|&item| t.poll().and_then(|()| T::from_value(t, item))).collect()
}

fn entries<K: FromPython, V: FromPython, C: FromIterator<(K, V)>>(t: &Thread, value: Value) -> Fallible<C> {
    let entry =
        |&[key, value]: &[Value; 2]| t.poll().and_then(|()| Ok((K::from_value(t, key)?, V::from_value(t, value)?)));
    mapping_snapshot(t, value)?.as_chunks().0.iter().map(entry).collect()
}

macro_rules! tuple {
    ($len:literal: $($part:ident $at:tt),+) => {
        from_python! {
            [$($part: FromPython),+] ($($part,)+) => |t, value| {
                let parts = snapshot(t, value)?;
                if parts.len() != $len {
                    raise!(ValueError, "expected {} items, not {}", $len, parts.len());
                }
                Ok(($($part::from_value(t, parts[$at])?,)+))
            };
        }
    };
}

for_tuples!(tuple);
