//! `float`

use std::cmp::Ordering;

use dashu_int::IBig;

use super::buffer::BytesLike;
use super::complex::Parts;
use super::container::{or_not_implemented, refuse_keywords};
use super::int;
use super::numeric::{self, comparison_methods, division_by_zero, operator_methods};
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;
use crate::text::number;

/// A finite float as `mantissa * 2 ** exponent`, with the mantissa odd unless it is zero.
pub fn decompose(float: f64) -> (i64, i32) {
    let (fraction, exponent) = libm::frexp(float);
    match (fraction * (1u64 << f64::MANTISSA_DIGITS) as f64) as i64 {
        0 => (0, 0),
        mantissa => {
            let zeros = mantissa.trailing_zeros();
            (mantissa >> zeros, exponent - (f64::MANTISSA_DIGITS - zeros) as i32)
        }
    }
}

/// An instance of `float` or `int`, as the operand of a float.
#[inline]
pub fn operand(value: Value) -> Result<Option<f64>> {
    if value.is_int() { ops::int_to_f64(value).map(Some) } else { Ok(value.as_float()) }
}

fn operands(lhs: Value, rhs: Value) -> Result<Option<(f64, f64)>> {
    Ok(operand(lhs)?.zip(operand(rhs)?))
}

fn binary(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let Some((lhs, rhs)) = operands(lhs, rhs)? else { return Ok(None) };
    Ok(Some(Value::float(match operator {
        BinaryOp::Add => lhs + rhs,
        BinaryOp::Subtract => lhs - rhs,
        BinaryOp::Multiply => lhs * rhs,
        BinaryOp::Divide if rhs == 0.0 => return Err(division_by_zero()),
        BinaryOp::Divide => lhs / rhs,
        BinaryOp::FloorDivide => divide(lhs, rhs)?.0,
        BinaryOp::Remainder => divide(lhs, rhs)?.1,
        BinaryOp::Power => return power(t, lhs, rhs).map(Some),
        _ => return Ok(None),
    })))
}

/// The floored quotient, and a remainder with the sign of the divisor.
#[inline]
fn divide(lhs: f64, rhs: f64) -> Result<(f64, f64)> {
    if rhs == 0.0 {
        return Err(division_by_zero());
    }
    let mut remainder = lhs % rhs;
    let mut quotient = (lhs - remainder) / rhs;
    if remainder == 0.0 {
        remainder = 0f64.copysign(rhs);
    } else if (remainder < 0.0) != (rhs < 0.0) {
        (quotient, remainder) = (quotient - 1.0, remainder + rhs);
    }
    // The quotient is whole but for the rounding of its division.
    let floor = quotient.floor();
    let whole = if quotient - floor > 0.5 { floor + 1.0 } else { floor };
    Ok((if quotient == 0.0 { 0f64.copysign(lhs / rhs) } else { whole }, remainder))
}

fn divmod(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    operands(lhs, rhs)?.map_or(Ok(Value::NOT_IMPLEMENTED), |(lhs, rhs)| divide(lhs, rhs).into_value(t))
}

/// `base ** exponent`, which is complex for a root of a negative number.
pub fn power(t: &Thread, base: f64, exponent: f64) -> Result<Value> {
    let result = base.powf(exponent);
    if result.is_finite() || !base.is_finite() || !exponent.is_finite() {
        Ok(Value::float(result))
    } else if base == 0.0 {
        raise!(ZeroDivisionError, "zero to a negative power")
    } else if result.is_nan() {
        Parts::real(base).power(Parts::real(exponent)).into_value(t)
    } else {
        let arguments = [Value::small(libc::ERANGE.into()), Str::new(t, "Numerical result out of range").into()];
        Err(Error::with_args(t, &exceptions::OverflowError, &arguments))
    }
}

#[cold]
pub fn modulus_refused() -> Error {
    error!(TypeError, "pow() 3rd argument not allowed unless all arguments are integers")
}

fn power_method(t: &Thread, base: Value, exponent: Value, modulus: Value) -> Result<Value> {
    if modulus.is_none() {
        binary(t, BinaryOp::Power, base, exponent).map(or_not_implemented)
    } else {
        Err(modulus_refused())
    }
}

/// The exact order of a float and an instance of `int`.
pub fn order_with_int(t: &Thread, float: f64, int: Value) -> Option<Ordering> {
    if !float.is_finite() {
        return float.partial_cmp(&0.0);
    }
    Some(int::order(int::from_f64(t, float).ok()?, int).then(float.fract().partial_cmp(&0.0)?))
}

fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let lhs = f64::require(t, lhs)?;
    let order = match rhs.as_float() {
        Some(rhs) => lhs.partial_cmp(&rhs),
        None if rhs.is_int() => order_with_int(t, lhs, rhs),
        None => return Ok(None),
    };
    Ok(Some(Value::bool(operator.holds(order))))
}

#[inline]
pub fn round(t: &Thread, float: f64, places: Value) -> Result<Value> {
    match places.not_none() {
        Some(places) => Ok(Value::float(number::round(float, ops::to_clamped(t, places)?)?)),
        None => int::from_f64(t, float.round_ties_even()),
    }
}

/// `float(value)`, for what is not yet an exact float.
#[inline]
fn from_object(t: &Thread, value: Value) -> Result<f64> {
    if let Some(float) = value.as_unboxed_number() {
        return Ok(float);
    } else if let Some(string) = value.exact::<Str>() {
        return Ok(number::parse_float(string.text())?);
    }
    if let Some(float) = ops::optional_f64_by_method(t, value)? {
        Ok(float)
    } else if let Some(string) = value.cast::<Str>() {
        Ok(number::parse_float(string.text())?)
    } else if let Some(bytes) = BytesLike::of(t, value)? {
        Ok(number::parse_float(bytes.as_slice())?)
    } else {
        raise!(TypeError, "float() argument must be a string or a real number, not '{}'", value.type_name())
    }
}

/// An instance of `float` as a plain `float`. A NaN keeps its identity.
fn exact(float: Value) -> Value {
    if float.exact_kind() == Kind::Float { float } else { float.as_float().map_or(float, Value::float) }
}

fn integer_ratio(t: &Thread, float: f64) -> Result<Value> {
    if float.is_nan() {
        raise!(ValueError, "cannot convert NaN to integer ratio");
    } else if float.is_infinite() {
        raise!(OverflowError, "cannot convert Infinity to integer ratio");
    }
    let (mantissa, exponent) = decompose(float);
    (IBig::from(mantissa) << exponent.max(0) as usize, IBig::ONE << (-exponent).max(0) as usize).into_value(t)
}

comparison_methods!(COMPARISONS by compare);

operator_methods! { OPERATORS by binary:
    __add__ __radd__ Add, __sub__ __rsub__ Subtract, __mul__ __rmul__ Multiply, __truediv__ __rtruediv__ Divide,
    __floordiv__ __rfloordiv__ FloorDivide, __mod__ __rmod__ Remainder,
}

methods! { pub FLOAT:
    fn __new__(t, class: Gc<Type>, x: Value = Value::small(0), /, **keywords) -> Result<Value> {
        refuse_keywords(t, class, "float", keywords)?;
        match class == t.class_of::<Float>() {
            true if x.exact_kind() == Kind::Float => Ok(x),
            true => from_object(t, x).map(Value::float),
            false => Ok(t.new_as(class, Float { value: from_object(t, x)? })?.into()),
        }
    }

    fn __pow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power_method(t, this, value, r#mod)
    }

    fn __rpow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power_method(t, value, this, r#mod)
    }

    fn __divmod__(t, this: Value, value: Value, /) -> Result<Value> { divmod(t, this, value) }
    fn __rdivmod__(t, this: Value, value: Value, /) -> Result<Value> { divmod(t, value, this) }
    fn __neg__(t, this: f64) -> f64 { -this }
    fn __pos__(t, this: Value) -> Value { exact(this) }
    fn __abs__(t, this: f64) -> f64 { this.abs() }
    fn __bool__(t, this: f64) -> bool { this != 0.0 }
    fn __hash__(t, this: Value) -> i64 { ops::hash_real(this) }
    fn __float__(t, this: Value) -> Value { exact(this) }
    fn __int__(t, this: f64) -> Result<Value> { int::from_f64(t, this) }
    fn __trunc__(t, this: f64) -> Result<Value> { int::from_f64(t, this) }
    fn __floor__(t, this: f64) -> Result<Value> { int::from_f64(t, this.floor()) }
    fn __ceil__(t, this: f64) -> Result<Value> { int::from_f64(t, this.ceil()) }
    fn __round__(t, this: f64, ndigits: Value = Value::NONE, /) -> Result<Value> { round(t, this, ndigits) }
    fn __repr__(t, this: f64) -> TextBuf { number::float_repr(this) }
    fn __getnewargs__(t, this: f64) -> (f64,) { (this,) }

    fn __format__(t, this: Value, format_spec: Text, /) -> Result<Gc<Str>> {
        let float = f64::require(t, this)?;
        numeric::format(t, this, format_spec, |spec, out, name| {
            Ok(spec.format_float(out, float, name)?)
        })
    }

    class fn __getformat__(t, class: Value, typestr: &str, /) -> Result<&'static str> {
        match typestr {
            "double" | "float" if cfg!(target_endian = "big") => Ok("IEEE, big-endian"),
            "double" | "float" => Ok("IEEE, little-endian"),
            _ => raise!(ValueError, "__getformat__() argument 1 must be 'double' or 'float'"),
        }
    }

    get fn real(t, this: Value) -> Value { exact(this) }
    get fn imag(t, this: Value) -> f64 { 0.0 }

    /// The float itself, as it has no imaginary part.
    fn conjugate(t, this: Value) -> Value { exact(this) }

    /// Whether the float is a whole number.
    fn is_integer(t, this: f64) -> bool { this.fract() == 0.0 }

    /// The numerator and positive denominator, in lowest terms, of the float's exact value.
    ///
    /// >>> (-0.375).as_integer_ratio()
    /// (-3, 8)
    fn as_integer_ratio(t, this: f64) -> Result<Value> { integer_ratio(t, this) }

    /// The float's exact value in hexadecimal.
    ///
    /// >>> (2.5).hex()
    /// '0x1.4000000000000p+1'
    fn hex(t, this: f64) -> TextBuf { number::float_to_hex(this) }

    /// The float that a hexadecimal string stands for.
    ///
    /// >>> float.fromhex('0x1.4p+1')
    /// 2.5
    class fn fromhex(t, class: Gc<Type>, string: Text, /) -> Result<Value> {
        numeric::convert_to(t, class, Value::float(number::float_from_hex(string)?))
    }

    /// A real number as a float. Unlike the constructor, it reads no text.
    class fn from_number(t, class: Gc<Type>, number: Value, /) -> Result<Value> {
        let float = if number.exact_kind() == Kind::Float { number } else { Value::float(ops::to_f64(t, number)?) };
        numeric::convert_to(t, class, float)
    }
}
