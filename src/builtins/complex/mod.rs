//! `complex`

mod parts;

pub use parts::Parts;

use super::container::or_not_implemented;
use super::float;
use super::numeric::{self, comparison_methods, division_by_zero, operator_methods};
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;
use crate::text::number;

/// `sys.hash_info.imag`
pub const HASH_IMAGINARY: i64 = 1_000_003;

impl Parts {
    /// An instance of `complex`.
    #[inline]
    pub fn of(value: Value) -> Option<Parts> {
        value.cast::<Complex>().map(|complex| Parts::new(complex.real, complex.imaginary))
    }

    fn body(self) -> Complex {
        Complex { real: self.re, imaginary: self.im }
    }
}

impl FromValue for Parts {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Parts>> {
        let parts = Parts::of(value).map_or_else(|| by_method(t, value), |parts| Ok(Some(parts)))?;
        parts.map_or_else(|| ops::to_f64(t, value).map(Parts::real), Ok).map(Some)
    }
}

impl IntoValue for Parts {
    #[inline]
    fn into_value(self, t: &Thread) -> Result<Value> {
        Ok(t.new(self.body()).into())
    }
}

/// What `__complex__` gives, if there is one.
fn by_method(t: &Thread, value: Value) -> Result<Option<Parts>> {
    let Some(result) = ops::call_special(t, value, name!(t, "__complex__"), &[])? else { return Ok(None) };
    if result.kind() != Kind::Complex {
        raise!(TypeError, "__complex__ returned non-complex (type {})", result.type_name());
    } else if result.exact_kind() != Kind::Complex {
        ops::warn_of_subclass(t, "__complex__", "complex", result)?;
    }
    Ok(Parts::of(result))
}

/// A real operand stays real, so that it brings no zero to spoil a sign or to multiply an infinity.
#[derive(Clone, Copy)]
enum Operand {
    Real(f64),
    Complex(Parts),
}

impl Operand {
    #[inline]
    fn of(value: Value) -> Result<Option<Operand>> {
        Ok(match Parts::of(value) {
            Some(parts) => Some(Operand::Complex(parts)),
            None => float::operand(value)?.map(Operand::Real),
        })
    }

    fn parts(self) -> Parts {
        match self {
            Operand::Real(real) => Parts::real(real),
            Operand::Complex(parts) => parts,
        }
    }

    /// An argument of `complex(real, imag)`, where a complex one is deprecated.
    fn argument(t: &Thread, name: &str, value: Value, converted: Option<Parts>) -> Result<Operand> {
        let complaint = || format!("complex() argument '{name}' must be a real number, not {}", value.type_name());
        let Some(parts) = converted.or_else(|| Parts::of(value)) else {
            let real = ops::optional_f64_by_method(t, value)?;
            return real.map(Operand::Real).ok_or_else(|| error!(TypeError, "{}", complaint()));
        };
        let is_real = [name!(t, "__float__"), name!(t, "__index__")].iter().any(|&it| ops::has_special(t, value, it));
        if !is_real {
            ops::warn(t, &exceptions::DeprecationWarning, &complaint())?;
        }
        Ok(Operand::Complex(parts))
    }

    fn plus(self, other: Operand) -> Parts {
        match (self, other) {
            (Operand::Complex(parts), Operand::Real(real)) | (Operand::Real(real), Operand::Complex(parts)) => {
                Parts::new(parts.re + real, parts.im)
            }
            _ => self.parts() + other.parts(),
        }
    }
}

#[inline]
fn binary(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    use Operand::{Complex, Real};
    let (Some(lhs), Some(rhs)) = (Operand::of(lhs)?, Operand::of(rhs)?) else { return Ok(None) };
    let result = match (operator, lhs, rhs) {
        (BinaryOp::Add, ..) => lhs.plus(rhs),
        (BinaryOp::Subtract, _, Real(real)) => lhs.plus(Real(-real)),
        (BinaryOp::Subtract, _, Complex(parts)) => lhs.plus(Complex(-parts)),
        (BinaryOp::Multiply, other, Real(real)) | (BinaryOp::Multiply, Real(real), other) => {
            other.parts().map(|part| part * real)
        }
        (BinaryOp::Multiply, ..) => lhs.parts() * rhs.parts(),
        (BinaryOp::Divide, _, Real(0.0)) => return Err(division_by_zero()),
        (BinaryOp::Divide, _, Real(real)) => lhs.parts().map(|part| part / real),
        (BinaryOp::Divide, Real(real), _) => rhs.parts().divide_into(real)?,
        (BinaryOp::Divide, ..) => lhs.parts().divide(rhs.parts())?,
        (BinaryOp::Power, ..) => lhs.parts().power(rhs.parts())?,
        _ => return Ok(None),
    };
    result.into_value(t).map(Some)
}

fn power_method(t: &Thread, base: Value, exponent: Value, modulus: Value) -> Result<Value> {
    if !modulus.is_none() && Operand::of(base)?.and(Operand::of(exponent)?).is_some() {
        raise!(ValueError, "complex modulo");
    }
    binary(t, BinaryOp::Power, base, exponent).map(or_not_implemented)
}

fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let lhs = Parts::require(t, lhs)?;
    let is_equal = match operator {
        CompareOp::Eq | CompareOp::Ne if rhs.is_int() => {
            Some(lhs.im == 0.0 && float::order_with_int(t, lhs.re, rhs).is_some_and(|order| order.is_eq()))
        }
        CompareOp::Eq | CompareOp::Ne => Operand::of(rhs)?.map(|rhs| lhs == rhs.parts()),
        _ => None,
    };
    Ok(is_equal.map(|is_equal| Value::bool(is_equal == (operator == CompareOp::Eq))))
}

/// `complex(value)`
fn from_object(t: &Thread, value: Value) -> Result<Parts> {
    if let Some(string) = value.cast::<Str>() {
        let (re, im) = number::parse_complex(string.text())?;
        return Ok(Parts::new(re, im));
    } else if let Some(parts) = by_method(t, value)? {
        return Ok(parts);
    }
    ops::optional_f64(t, value)?
        .map(Parts::real)
        .ok_or_else(|| error!(TypeError, "complex() argument must be a string or a number, not {}", value.type_name()))
}

/// `real + imaginary * 1j`
fn from_pair(t: &Thread, real: Value, imaginary: Option<Value>) -> Result<Parts> {
    if let Some((re, im)) = real.as_unboxed_number().zip(imaginary.and_then(Value::as_unboxed_number)) {
        return Ok(Parts::new(re, im));
    }
    let real = Operand::argument(t, "real", real, by_method(t, real)?)?;
    let Some(imaginary) = imaginary else { return Ok(real.parts()) };
    let imaginary = Operand::argument(t, "imag", imaginary, None)?;
    let mut sum = Parts::new(real.parts().re, imaginary.parts().re);
    if let Operand::Complex(parts) = imaginary {
        sum.re -= parts.im;
    }
    if let Operand::Complex(parts) = real {
        sum.im += parts.im;
    }
    Ok(sum)
}

fn construct(t: &Thread, class: Gc<Type>, arguments: Arguments) -> Result<Value> {
    functions! { BY_PARTS:
        fn complex(t, real: Value = Value::small(0), imag: Option<Value> = None) -> Result<Parts> {
            from_pair(t, real, imag)
        }
    }
    let complex = match *arguments.values {
        [value] if arguments.names.is_empty() && value.exact_kind() == Kind::Complex => value,
        [value] if arguments.names.is_empty() => from_object(t, value).into_value(t)?,
        _ => BY_PARTS[0].invoke(t, arguments)?,
    };
    if class == t.class_of::<Complex>() {
        return Ok(complex);
    }
    Ok(t.new_as(class, Parts::require(t, complex)?.body())?.into())
}

fn exact(t: &Thread, value: Value) -> Result<Value> {
    if value.exact_kind() == Kind::Complex { Ok(value) } else { Parts::require(t, value).into_value(t) }
}

comparison_methods!(COMPARISONS by compare);

operator_methods! { OPERATORS by binary:
    __add__ __radd__ Add, __sub__ __rsub__ Subtract, __mul__ __rmul__ Multiply, __truediv__ __rtruediv__ Divide,
}

methods! { pub COMPLEX:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Value> { construct(t, class, arguments) }

    fn __pow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power_method(t, this, value, r#mod)
    }

    fn __rpow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power_method(t, value, this, r#mod)
    }

    fn __neg__(t, this: Parts) -> Parts { -this }
    fn __pos__(t, this: Value) -> Result<Value> { exact(t, this) }
    fn __abs__(t, this: Parts) -> Result<f64> { this.magnitude() }
    fn __bool__(t, this: Parts) -> bool { !this.is_zero() }
    fn __complex__(t, this: Value) -> Result<Value> { exact(t, this) }
    fn __repr__(t, this: Parts) -> TextBuf { number::complex_repr(this.re, this.im) }
    fn __getnewargs__(t, this: Parts) -> (f64, f64) { (this.re, this.im) }

    fn __hash__(t, this: Gc<Complex>) -> i64 {
        let hash = |part| ops::hash_f64(part).unwrap_or_else(|| ops::hash_identity(this.into()));
        ops::never_minus_one(hash(this.real).wrapping_add(hash(this.imaginary).wrapping_mul(HASH_IMAGINARY)))
    }

    fn __format__(t, this: Gc<Complex>, format_spec: Text, /) -> Result<Gc<Str>> {
        numeric::format(t, this.into(), format_spec, |spec, out, name| {
            Ok(spec.format_complex(out, (this.real, this.imaginary), name)?)
        })
    }

    /// the real part of a complex number
    field fn real(t, this: Parts) -> f64 { this.re }
    /// the imaginary part of a complex number
    field fn imag(t, this: Parts) -> f64 { this.im }

    /// The number with the sign of its imaginary part changed.
    fn conjugate(t, this: Parts) -> Parts { this.conjugate() }

    /// A number as a complex one. Unlike the constructor, it reads no text.
    class fn from_number(t, class: Gc<Type>, number: Value, /) -> Result<Value> {
        numeric::convert_to(t, class, exact(t, number)?)
    }
}
