//! What `int`, `float` and `complex` have in common, and the builtin functions on numbers.

use super::int;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;
use crate::text::format::Spec;

/// Declares operators and their reflections. `$apply(t, operator, lhs, rhs)` gives `None` to decline.
macro_rules! operator_methods {
    ($table:ident by $apply:path: $($name:ident $reflection:ident $operator:ident),+ $(,)?) => {
        methods! { pub $table: $(
            fn $name(t, this: Value, value: Value, /) -> Result<Value> {
                $apply(t, BinaryOp::$operator, this, value).map($crate::builtins::container::or_not_implemented)
            }

            fn $reflection(t, this: Value, value: Value, /) -> Result<Value> {
                $apply(t, BinaryOp::$operator, value, this).map($crate::builtins::container::or_not_implemented)
            }
        )+ }
    };
}

/// Declares the six comparisons. `$compare(t, operator, lhs, rhs)` gives `None` to decline.
macro_rules! comparison_methods {
    ($table:ident by $compare:path) => {
        comparison_methods!($table by $compare: __lt__ Lt, __le__ Le, __eq__ Eq, __ne__ Ne, __gt__ Gt, __ge__ Ge);
    };
    ($table:ident by $compare:path: $($name:ident $operator:ident),+) => {
        methods! { pub $table: $(
            fn $name(t, this: Value, value: Value, /) -> Result<Value> {
                $compare(t, CompareOp::$operator, this, value).map($crate::builtins::container::or_not_implemented)
            }
        )+ }
    };
}

pub(crate) use {comparison_methods, operator_methods};

#[cold]
pub fn division_by_zero() -> Error {
    error!(ZeroDivisionError, "division by zero")
}

/// A number's `__format__`. `write` gets the name of its type, for errors.
pub fn format(
    t: &Thread,
    number: Value,
    spec: Text,
    write: impl FnOnce(Spec, &mut TextBuf, &str) -> Result<()>,
) -> Result<Gc<Str>> {
    if spec.as_bytes().is_empty() {
        return ops::str(t, number);
    }
    let type_name = number.class(t).name().to_str().unwrap_or_default();
    let mut out = TextBuf::with_capacity(32);
    write(Spec::parse(spec, type_name)?, &mut out, type_name)?;
    Ok(Str::new(t, &out))
}

/// `value` as an instance of `class`, which is the value's own class or has a constructor that takes it.
pub fn convert_to(t: &Thread, class: Gc<Type>, value: Value) -> Result<Value> {
    if value.class(t) == class { Ok(value) } else { ops::call(t, class.into(), &[value]) }
}

/// Calls a method that has no fallback, such as `__round__`.
pub fn call_defined(t: &Thread, number: Value, method: Name, arguments: &[Value]) -> Result<Value> {
    ops::call_special(t, number, method, arguments)?
        .ok_or_else(|| error!(TypeError, "type {} doesn't define {method} method", number.type_name()))
}

#[inline(always)]
pub fn absolute(t: &Thread, number: Value) -> Result<Value> {
    if let Some(int) = number.as_small() {
        return Ok(Value::int(t, int.abs()));
    } else if let Some(float) = number.as_unboxed_float() {
        return Ok(Value::float(float.abs()));
    } else if int::is_builtin(number) {
        return Ok(int::magnitude(t, number));
    }
    ops::call_special(t, number, name!(t, "__abs__"), &[])?
        .ok_or_else(|| error!(TypeError, "bad operand type for abs(): '{}'", number.type_name()))
}

fn quotient_and_remainder(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    if let (Some(lhs), Some(rhs @ 1..)) = (lhs.as_small(), rhs.as_small()) {
        return (Value::small(lhs.div_euclid(rhs)), Value::small(lhs.rem_euclid(rhs))).into_value(t);
    } else if int::is_builtin(lhs)
        && int::is_builtin(rhs)
        && let Some(both) = ops::int_divide(t, lhs, rhs)
    {
        return both.into_value(t);
    }
    ops::dispatch_binary(t, [name!(t, "__divmod__"), name!(t, "__rdivmod__")], lhs, rhs, None)?.ok_or_else(|| {
        error!(TypeError, "unsupported operand type(s) for divmod(): '{}' and '{}'", lhs.type_name(), rhs.type_name())
    })
}

fn power(t: &Thread, base: Value, exponent: Value, modulus: Value) -> Result<Value> {
    if modulus.is_none() {
        return ops::binary(t, BinaryOp::Power, base, exponent);
    }
    let methods = [BinaryOp::Power.method(t), BinaryOp::Power.reflected_method(t)];
    match ops::dispatch_binary(t, methods, base, exponent, Some(modulus))? {
        Some(result) => Ok(result),
        None if modulus.kind() == Kind::Float => Err(super::float::modulus_refused()),
        None if modulus.kind() == Kind::Complex => raise!(ValueError, "complex modulo"),
        None => {
            let types = [base, exponent, modulus].map(Value::type_name).join("', '");
            raise!(TypeError, "unsupported operand type(s) for ** or pow(): '{types}'")
        }
    }
}

functions! { pub NUMERIC_FUNCTIONS:
    /// The absolute value of a number.
    fn abs(t, x: Value, /) -> Result<Value> { absolute(t, x) }

    /// The pair `(x // y, x % y)`.
    fn divmod(t, x: Value, y: Value, /) -> Result<Value> { quotient_and_remainder(t, x, y) }

    /// `base ** exp`, reduced by `mod` if there is one.
    fn pow(t, base: Value, exp: Value, r#mod: Value = Value::NONE) -> Result<Value> { power(t, base, exp, r#mod) }

    /// The number rounded to `ndigits` decimal places, or else to an int. Ties go to the even neighbour.
    fn round(t, number: Value, ndigits: Value = Value::NONE) -> Result<Value> {
        match number.as_unboxed_float() {
            Some(float) => super::float::round(t, float, ndigits),
            None => call_defined(t, number, name!(t, "__round__"), ndigits.not_none().as_slice()),
        }
    }

    /// An int in base 2, after '0b'.
    ///
    /// >>> bin(-5)
    /// '-0b101'
    fn bin(t, number: Value, /) -> Result<Gc<Str>> { Ok(int::in_base(t, ops::index(t, number)?, b'b', 1)) }

    /// An int in base 8, after '0o'.
    ///
    /// >>> oct(493)
    /// '0o755'
    fn oct(t, number: Value, /) -> Result<Gc<Str>> { Ok(int::in_base(t, ops::index(t, number)?, b'o', 3)) }

    /// An int in base 16, after '0x'.
    ///
    /// >>> hex(255)
    /// '0xff'
    fn hex(t, number: Value, /) -> Result<Gc<Str>> { Ok(int::in_base(t, ops::index(t, number)?, b'x', 4)) }
}
