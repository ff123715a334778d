//! `int` and `bool`.

mod arithmetic;
mod boolean;
mod convert;
mod cost;

pub use boolean::{BOOL, BOOL_OPERATORS};
pub use convert::{format, from_f64, from_object, in_base};
pub use cost::Cost;
use dashu_int::IBig;

use super::container::or_not_implemented;
use super::numeric::{self, comparison_methods, operator_methods};
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;
pub use crate::ops::{int_order as order, is_builtin_int as is_builtin};

const DEFAULT_MAX_STR_DIGITS: usize = 4300;

static MAX_STR_DIGITS: PerRuntime<Value> = PerRuntime::new();

/// `sys.get_int_max_str_digits()`: 0 means no limit.
#[inline]
pub fn max_str_digits(t: &Thread) -> usize {
    MAX_STR_DIGITS.get(t).and_then(Value::as_small).map_or(DEFAULT_MAX_STR_DIGITS, |digits| digits as usize)
}

/// The caller has checked that `digits` is 0 or at least 640.
pub fn set_max_str_digits(t: &Thread, digits: usize) {
    MAX_STR_DIGITS.set(t, Value::small(digits.min(i32::MAX as usize) as i64));
}

/// An instance of `int` as a plain `int`.
#[inline]
pub fn exact(t: &Thread, int: Value) -> Value {
    match int.exact_kind() {
        Kind::Int => int,
        _ => int.as_i64().map_or_else(|| Value::from_big(t, &to_big(int)), |int| Value::int(t, int)),
    }
}

/// What `__index__` gives, as a plain `int`.
#[inline]
pub fn exact_index(t: &Thread, value: Value) -> Result<Value> {
    if value.as_small().is_some() { Ok(value) } else { Ok(exact(t, ops::index(t, value)?)) }
}

pub fn to_big(int: Value) -> IBig {
    int.cast::<Int>().map_or_else(|| int.as_i64().unwrap_or(0).into(), |boxed| boxed.to_big())
}

#[inline]
pub fn is_negative(int: Value) -> bool {
    int.as_small().map_or_else(|| int.cast::<Int>().is_some_and(|boxed| boxed.is_negative()), |int| int < 0)
}

/// Lends `read` the limbs of the magnitude. The last is zero only if the int is.
#[inline]
pub fn with_limbs<R>(int: Value, read: impl FnOnce(&[u64]) -> R) -> R {
    match int.cast::<Int>().filter(|boxed| !boxed.limbs().is_empty()) {
        Some(boxed) => read(boxed.limbs()),
        None => read(&[int.as_i64().unwrap_or(0).unsigned_abs()]),
    }
}

pub fn limb_count(int: Value) -> usize {
    with_limbs(int, <[u64]>::len)
}

#[inline]
pub fn bit_length(int: Value) -> usize {
    with_limbs(int, |limbs| limbs.len() * 64 - limbs[limbs.len() - 1].leading_zeros() as usize)
}

fn negate(t: &Thread, int: Value) -> Value {
    ops::int_binary(t, BinaryOp::Subtract, Value::small(0), int).unwrap_or_else(|| Value::from_big(t, &-to_big(int)))
}

pub fn magnitude(t: &Thread, int: Value) -> Value {
    if is_negative(int) { negate(t, int) } else { exact(t, int) }
}

fn invert(t: &Thread, int: Value) -> Value {
    ops::int_binary(t, BinaryOp::Subtract, Value::small(-1), int).unwrap_or_else(|| Value::from_big(t, &!to_big(int)))
}

#[inline]
fn construct(t: &Thread, class: Gc<Type>, value: Option<Value>, base: Option<Value>) -> Result<Value> {
    let int = match (value, base) {
        (Some(value), None) => from_object(t, value)?,
        (Some(value), Some(base)) => convert::from_digits(t, value, ops::to_clamped(t, base)?)?,
        (None, None) => Value::small(0),
        (None, Some(_)) => raise!(TypeError, "int() missing string argument"),
    };
    if class == t.class_of::<Int>() {
        return Ok(int);
    } else if class == t.core_class(Kind::Bool) {
        raise!(TypeError, "int.__new__(bool) is not safe, use bool.__new__()");
    }
    Ok(Int::new_as(t, class, &to_big(int))?.into())
}

fn divmod(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    if lhs.is_int() && rhs.is_int() {
        arithmetic::divide(t, lhs, rhs).into_value(t)
    } else {
        Ok(Value::NOT_IMPLEMENTED)
    }
}

fn compare(_: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    Ok(rhs.is_int().then(|| Value::bool(operator.holds(Some(order(lhs, rhs))))))
}

comparison_methods!(COMPARISONS by compare);

operator_methods! { OPERATORS by arithmetic::binary:
    __add__ __radd__ Add, __sub__ __rsub__ Subtract, __mul__ __rmul__ Multiply, __truediv__ __rtruediv__ Divide,
    __floordiv__ __rfloordiv__ FloorDivide, __mod__ __rmod__ Remainder, __lshift__ __rlshift__ ShiftLeft,
    __rshift__ __rrshift__ ShiftRight, __and__ __rand__ And, __or__ __ror__ Or, __xor__ __rxor__ Xor,
}

methods! { pub INT:
    fn __new__(t, class: Gc<Type>, x: Option<Value> = None, /, base: Option<Value> = None) -> Result<Value> {
        construct(t, class, x, base)
    }

    fn __pow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        arithmetic::modular_power(t, this, value, r#mod).map(or_not_implemented)
    }

    fn __rpow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        arithmetic::modular_power(t, value, this, r#mod).map(or_not_implemented)
    }

    fn __divmod__(t, this: Value, value: Value, /) -> Result<Value> { divmod(t, this, value) }
    fn __rdivmod__(t, this: Value, value: Value, /) -> Result<Value> { divmod(t, value, this) }
    fn __neg__(t, this: Value) -> Value { negate(t, this) }
    fn __pos__(t, this: Value) -> Value { exact(t, this) }
    fn __abs__(t, this: Value) -> Value { magnitude(t, this) }
    fn __invert__(t, this: Value) -> Value { invert(t, this) }
    fn __bool__(t, this: Value) -> bool { this.as_i64() != Some(0) }
    fn __hash__(t, this: Value) -> i64 { ops::hash_real(this) }
    fn __int__(t, this: Value) -> Value { exact(t, this) }
    fn __index__(t, this: Value) -> Value { exact(t, this) }
    fn __trunc__(t, this: Value) -> Value { exact(t, this) }
    fn __floor__(t, this: Value) -> Value { exact(t, this) }
    fn __ceil__(t, this: Value) -> Value { exact(t, this) }
    fn __float__(t, this: Value) -> Result<f64> { ops::int_to_f64(this) }
    fn __repr__(t, this: Value) -> Result<Gc<Str>> { convert::repr(t, this) }
    fn __format__(t, this: Value, format_spec: Text, /) -> Result<Gc<Str>> { format(t, this, format_spec) }
    fn __getnewargs__(t, this: Value) -> (Value,) { (exact(t, this),) }
    fn __sizeof__(t, this: Value) -> usize { Gc::<Int>::END + limb_count(this) * size_of::<u64>() }

    fn __round__(t, this: Value, ndigits: Option<Clamped> = None, /) -> Result<Value> {
        match ndigits {
            Some(Clamped(places @ ..0)) => arithmetic::round_to_tens(t, this, places.unsigned_abs()),
            _ => Ok(exact(t, this)),
        }
    }

    get fn real(t, this: Value) -> Value { exact(t, this) }
    get fn imag(t, this: Value) -> i32 { 0 }
    get fn numerator(t, this: Value) -> Value { exact(t, this) }
    get fn denominator(t, this: Value) -> i32 { 1 }

    /// The int itself, as it has no imaginary part.
    fn conjugate(t, this: Value) -> Value { exact(t, this) }

    /// Always true.
    fn is_integer(t, this: Value) -> bool { true }

    /// The int itself, and 1.
    ///
    /// >>> (-7).as_integer_ratio()
    /// (-7, 1)
    fn as_integer_ratio(t, this: Value) -> (Value, i32) { (exact(t, this), 1) }

    /// How many binary digits the absolute value has.
    ///
    /// >>> (-255).bit_length(), (256).bit_length()
    /// (8, 9)
    fn bit_length(t, this: Value) -> usize { bit_length(this) }

    /// How many binary digits of the absolute value are ones.
    ///
    /// >>> (-0b1011).bit_count()
    /// 3
    fn bit_count(t, this: Value) -> usize {
        with_limbs(this, |limbs| limbs.iter().map(|limb| limb.count_ones() as usize).sum())
    }

    /// The int as `length` bytes, in two's complement if `signed`.
    fn to_bytes(
        t, this: Value, length: i64 = 1, byteorder: &str = "big", *, signed: bool = false
    ) -> Result<Gc<Bytes>> {
        convert::to_bytes(t, this, length, byteorder, signed)
    }

    /// The int that the bytes stand for, in two's complement if `signed`.
    class fn from_bytes(
        t, class: Gc<Type>, bytes: Value, byteorder: &str = "big", *, signed: bool = false
    ) -> Result<Value> {
        numeric::convert_to(t, class, convert::from_bytes(t, bytes, byteorder, signed)?)
    }
}
