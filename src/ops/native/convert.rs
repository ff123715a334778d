//! The Rust types that a native function can take and return.

use dashu_int::IBig;

use crate::object::*;
use crate::ops;
use crate::scratch::ByteBuf;
use crate::text::{Text, TextBuf};

pub trait FromValue: Sized {
    /// Whether an `Option` of this type keeps Python's `None` as a value, rather than take it for "not given".
    const KEEPS_NONE: bool = false;

    /// `None` if the value is of the wrong type, for the caller to word.
    fn from_value(t: &Thread, value: Value) -> Result<Option<Self>>;

    /// Completes "must be ...".
    fn expected() -> &'static str {
        "another type"
    }

    #[inline(always)]
    fn require(t: &Thread, value: Value) -> Result<Self> {
        Self::from_value(t, value)?
            .ok_or_else(|| error!(TypeError, "must be {}, not {}", Self::expected(), value.type_name()))
    }
}

impl FromValue for Value {
    const KEEPS_NONE: bool = true;

    #[inline(always)]
    fn from_value(_: &Thread, value: Value) -> Result<Option<Value>> {
        Ok(Some(value))
    }
}

impl<T: Object> FromValue for Gc<T> {
    #[inline(always)]
    fn from_value(_: &Thread, value: Value) -> Result<Option<Gc<T>>> {
        Ok(value.cast())
    }

    fn expected() -> &'static str {
        T::def().name
    }
}

impl<T: FromValue> FromValue for Option<T> {
    #[inline(always)]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Option<T>>> {
        if value.is_none() && !T::KEEPS_NONE { Ok(Some(None)) } else { Ok(T::from_value(t, value)?.map(Some)) }
    }

    fn expected() -> &'static str {
        T::expected()
    }
}

impl FromValue for Name {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Name>> {
        let string =
            value.cast().ok_or_else(|| error!(TypeError, "attribute name must be string, not '{}'", value.type_name()));
        Ok(Some(t.intern(string?)))
    }
}

impl FromValue for Text<'_> {
    #[inline]
    fn from_value(_: &Thread, value: Value) -> Result<Option<Self>> {
        Ok(value.cast::<Str>().map(|string| string.text()))
    }

    fn expected() -> &'static str {
        "str"
    }
}

impl FromValue for &str {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Self>> {
        value.cast::<Str>().map(|string| ops::utf8(t, string)).transpose()
    }

    fn expected() -> &'static str {
        "str"
    }
}

/// An index or a slice bound: an int that is too large becomes the nearest `i64`.
#[derive(Clone, Copy)]
pub struct Clamped(pub i64);

macro_rules! from_value {
    ($($kind:ty => $convert:expr;)*) => {$(
        impl FromValue for $kind {
            #[inline(always)]
            fn from_value(t: &Thread, value: Value) -> Result<Option<$kind>> {
                let convert: fn(&Thread, Value) -> Result<$kind> = $convert;
                convert(t, value).map(Some)
            }
        }
    )*};
}

from_value! {
    bool => ops::is_true;
    f64 => ops::to_f64;
    i64 => ops::to_i64;
    Integer => ops::to_integer;
    Clamped => |t, value| ops::to_clamped(t, value).map(Clamped);
    i32 => |t, value| ops::to_i64(t, value)?.try_into().map_err(|_| error!(OverflowError, "Python int too large to convert to C int"));
    u32 => |t, value| ops::to_i64(t, value)?.try_into().map_err(|_| error!(OverflowError, "Python int out of range for C unsigned int"));
    usize => to_usize;
}

#[inline]
fn to_usize(t: &Thread, value: Value) -> Result<usize> {
    let int = ops::index(t, value)?;
    if ops::to_clamped(t, int)? < 0 {
        raise!(ValueError, "Cannot convert negative int");
    }
    ops::to_i64(t, int).map(|size| size as usize)
}

pub trait IntoValue {
    fn into_value(self, t: &Thread) -> Result<Value>;
}

macro_rules! into_value {
    ($([$($generics:tt)*] $kind:ty => |$t:pat_param, $this:pat_param| $convert:expr;)*) => {$(
        impl<$($generics)*> IntoValue for $kind {
            #[inline(always)]
            fn into_value(self, $t: &Thread) -> Result<Value> {
                let $this = self;
                Ok($convert)
            }
        }
    )*};
}

into_value! {
    [] Value => |_, value| value;
    [] () => |_, ()| Value::NONE;
    [] bool => |_, truth| Value::bool(truth);
    [] u8 => |_, int| Value::small(int.into());
    [] u16 => |_, int| Value::small(int.into());
    [] i32 => |_, int| Value::small(int.into());
    [] u32 => |_, int| Value::small(int.into());
    [] i64 => |t, int| Value::int(t, int);
    [] u64 => |t, int| i64::try_from(int).map_or_else(|_| Value::from_i128(t, int.into()), |int| Value::int(t, int));
    [] usize => |t, int| (int as u64).into_value(t)?;
    [] IBig => |t, int| Value::from_big(t, &int);
    [] f64 => |_, float| Value::float(float);
    [] Name => |_, name| name.into();
    [] &str => |t, text| Str::new(t, text).into();
    [] String => |t, text| Str::new(t, &text).into();
    [] Text<'_> => |t, text| Str::new(t, text).into();
    [] TextBuf => |t, text| Str::new(t, &text).into();
    [] &[u8] => |t, bytes| Bytes::new(t, bytes).into();
    [] ByteBuf => |t, bytes| Bytes::new(t, &bytes).into();
    [] Vec<u8> => |t, bytes| Bytes::new(t, &bytes).into();
    [T: Object] Gc<T> => |_, object| object.into();
    [T: IntoValue] Option<T> => |t, option| option.map_or(Ok(Value::NONE), |inner| inner.into_value(t))?;
    [T: IntoValue] Result<T> => |t, result| result?.into_value(t)?;
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),+))*) => {
        into_value! { $([$($part: IntoValue),+] ($($part,)+) => |t, parts| Tuple::new(t, &[$(parts.$at.into_value(t)?),+]).into();)* }
    };
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
