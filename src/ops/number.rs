//! Operators, and conversion to numbers.

use super::{call_bound, call_special, int_binary};
use crate::bytecode::{BinaryOp, UnaryOp};
use crate::object::*;

/// The result of an operator on unboxed numbers, if it is an unboxed number too and nothing is raised.
#[inline(always)]
pub fn simple_binary(operator: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
    if let Some((lhs, rhs)) = Value::both_scaled(lhs, rhs) {
        return scaled_binary(operator, lhs, rhs);
    }
    Value::float_arithmetic(lhs, rhs, operator)
}

/// As `simple_binary`, for the ints of `Value::both_scaled`.
#[inline(always)]
pub fn scaled_binary(operator: BinaryOp, lhs: i64, rhs: i64) -> Option<Value> {
    let (left, right) = (Value::unscale(lhs), Value::unscale(rhs));
    let is_power_of_two = || (right as u64).is_power_of_two();
    let scaled = match operator {
        BinaryOp::Add => lhs.checked_add(rhs)?,
        BinaryOp::Subtract => lhs.checked_sub(rhs)?,
        BinaryOp::Multiply => lhs.checked_mul(right)?,
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        BinaryOp::Divide if right != 0 => return Some(Value::float(left as f64 / right as f64)),
        BinaryOp::FloorDivide if is_power_of_two() => return Some(Value::small(left >> right.trailing_zeros())),
        BinaryOp::Remainder if is_power_of_two() => return Some(Value::small(left & (right - 1))),
        BinaryOp::FloorDivide if right > 0 => return Some(Value::small(left.div_euclid(right))),
        BinaryOp::Remainder if right > 0 => return Some(Value::small(left.rem_euclid(right))),
        BinaryOp::FloorDivide if right < 0 => return Value::try_small((-left).div_euclid(-right)),
        BinaryOp::Remainder if right < 0 => return Some(Value::small(-(-left).rem_euclid(-right))),
        BinaryOp::ShiftRight if right >= 0 => return Some(Value::small(left >> right.min(63))),
        BinaryOp::ShiftLeft if (0..48).contains(&right) => lhs.checked_mul(1 << right)?,
        BinaryOp::Power if right == 2 => lhs.checked_mul(left)?,
        _ => return None,
    };
    Some(Value::from_scaled(scaled))
}

/// The result for exact builtin operands that need no lookup.
#[inline]
fn binary_by_kind(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
    match (lhs.exact_kind(), rhs.exact_kind()) {
        (Kind::Bool, Kind::Bool) if matches!(operator, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => {
            let bit = |truth| Value::small((truth == Value::TRUE).into());
            Some(Value::bool(simple_binary(operator, bit(lhs), bit(rhs))? != Value::small(0)))
        }
        (Kind::Int | Kind::Bool, Kind::Int | Kind::Bool) => int_binary(t, operator, lhs, rhs),
        (Kind::Str, Kind::Str) if operator == BinaryOp::Add => Some(lhs.cast::<Str>()?.concat(t, rhs.cast()?).into()),
        (Kind::Float | Kind::Int | Kind::Bool, Kind::Float | Kind::Int | Kind::Bool) => {
            let operand = |number: Value| number.as_unboxed_number().or_else(|| Some(number.as_i64()? as f64));
            finite_binary(operator, operand(lhs)?, operand(rhs)?).map(Value::float)
        }
        _ => None,
    }
}

/// An operator on floats, unless its result is an error, a special value or needs a sign mended.
#[inline]
fn finite_binary(operator: BinaryOp, lhs: f64, rhs: f64) -> Option<f64> {
    let result = match operator {
        BinaryOp::Add => lhs + rhs,
        BinaryOp::Subtract => lhs - rhs,
        BinaryOp::Multiply => lhs * rhs,
        BinaryOp::Divide => lhs / rhs,
        BinaryOp::Power => lhs.powf(rhs),
        BinaryOp::Remainder if lhs > 0.0 && rhs > 0.0 => lhs % rhs,
        _ => return None,
    };
    result.is_finite().then_some(result)
}

macro_rules! operator_names {
    ($($operator:ident $symbol:literal $stem:literal,)*) => {
        impl BinaryOp {
            pub fn symbol(self) -> &'static str {
                match self { $(BinaryOp::$operator => $symbol,)* }
            }

            /// `__add__`
            pub fn method(self, t: &Thread) -> Name {
                match self { $(BinaryOp::$operator => name!(t, concat!("__", $stem, "__")),)* }
            }

            /// `__radd__`
            pub fn reflected_method(self, t: &Thread) -> Name {
                match self { $(BinaryOp::$operator => name!(t, concat!("__r", $stem, "__")),)* }
            }

            /// `__iadd__`
            pub fn in_place_method(self, t: &Thread) -> Name {
                match self { $(BinaryOp::$operator => name!(t, concat!("__i", $stem, "__")),)* }
            }
        }
    };
}

operator_names! {
    Add "+" "add", Subtract "-" "sub", Multiply "*" "mul", Divide "/" "truediv", FloorDivide "//" "floordiv",
    Remainder "%" "mod", Power "**" "pow", MatrixMultiply "@" "matmul", ShiftLeft "<<" "lshift", ShiftRight ">>" "rshift",
    And "&" "and", Or "|" "or", Xor "^" "xor",
}

/// `lhs <operator> rhs`
#[inline]
pub fn binary(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Value> {
    operate(t, operator, false, lhs, rhs)
}

/// `lhs <operator>= rhs`
#[inline]
pub fn in_place(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Value> {
    operate(t, operator, true, lhs, rhs)
}

/// `binary` or `in_place`
#[inline(always)]
pub fn operate(t: &Thread, operator: BinaryOp, is_in_place: bool, lhs: Value, rhs: Value) -> Result<Value> {
    simple_binary(operator, lhs, rhs).map_or_else(|| binary_of_objects(t, operator, is_in_place, lhs, rhs), Ok)
}

fn binary_of_objects(t: &Thread, operator: BinaryOp, is_in_place: bool, lhs: Value, rhs: Value) -> Result<Value> {
    if let Some(result) = binary_by_kind(t, operator, lhs, rhs) {
        return Ok(result);
    }
    if is_in_place
        && let Some(result) = call_special(t, lhs, operator.in_place_method(t), &[rhs])?
        && result != Value::NOT_IMPLEMENTED
    {
        return Ok(result);
    }
    // Of two instances of one class, only the left is asked.
    let result = match lhs.class(t) == rhs.class(t) {
        true => call_special(t, lhs, operator.method(t), &[rhs])?.filter(|&result| result != Value::NOT_IMPLEMENTED),
        false => dispatch_binary(t, [operator.method(t), operator.reflected_method(t)], lhs, rhs, None)?,
    };
    result.ok_or_else(|| unsupported(operator, is_in_place, lhs, rhs))
}

/// Tries a method and its reflection in the order that the data model gives. `None` if both decline.
#[inline(always)]
pub fn dispatch_binary(
    t: &Thread,
    [name, reflection]: [Name; 2],
    lhs: Value,
    rhs: Value,
    extra: Option<Value>,
) -> Result<Option<Value>> {
    let (left, right) = (lhs.class(t), rhs.class(t));
    let attempt = |method: Option<Value>, this: Value, other: Value| -> Result<Option<Value>> {
        let Some(method) = method else { return Ok(None) };
        let result = match extra {
            Some(extra) => call_bound(t, method, this, Arguments::new(&[other, extra]))?,
            None => super::call_on_operands(t, method, [this, other])?,
        };
        Ok((result != Value::NOT_IMPLEMENTED).then_some(result))
    };
    let reflected = || (left != right).then(|| right.lookup(t, reflection)).flatten();
    let overriding = || reflected().filter(|&method| Some(method) != left.lookup(t, reflection));
    let first = (left != right && right.inherits(left)).then(overriding).flatten();
    if let Some(result) = attempt(first, rhs, lhs)? {
        return Ok(Some(result));
    }
    match attempt(left.lookup(t, name), lhs, rhs)? {
        None if first.is_none() => attempt(reflected(), rhs, lhs),
        result => Ok(result),
    }
}

/// The builtin sequences decline an operand that they cannot use, so that its reflected method gets a turn. What they
/// would have said is said here.
#[cold]
fn unsupported(operator: BinaryOp, is_in_place: bool, lhs: Value, rhs: Value) -> Error {
    let is_sequence = |value: Value| matches!(value.kind(), Kind::Str | Kind::Bytes | Kind::Tuple | Kind::List);
    let (left, right) = (lhs.type_name(), rhs.type_name());
    match (operator, lhs.kind()) {
        (BinaryOp::Add, Kind::Bytes) => error!(TypeError, "can't concat {right} to {left}"),
        (BinaryOp::Add, kind) if is_sequence(lhs) => {
            let base = Thread::current().core_class(kind).name();
            error!(TypeError, "can only concatenate {base} (not \"{right}\") to {base}")
        }
        (BinaryOp::Multiply, _) if is_sequence(lhs) || is_sequence(rhs) => {
            error!(
                TypeError,
                "can't multiply sequence by non-int of type '{}'",
                if is_sequence(lhs) { right } else { left }
            )
        }
        _ => {
            let suffix = if is_in_place {
                "="
            } else if operator == BinaryOp::Power {
                " or pow()"
            } else {
                ""
            };
            error!(TypeError, "unsupported operand type(s) for {}{suffix}: '{left}' and '{right}'", operator.symbol())
        }
    }
}

#[inline(always)]
pub fn simple_unary(operator: UnaryOp, operand: Value) -> Option<Value> {
    match (operator, operand.as_small()) {
        (UnaryOp::Negative, Some(int)) => Value::try_small(-int),
        (UnaryOp::Negative, None) => operand.as_unboxed_float().map(|float| Value::float(-float)),
        (UnaryOp::Invert, Some(int)) => Some(Value::small(!int)),
        _ => None,
    }
}

/// `<operator> operand`
pub fn unary(t: &Thread, operator: UnaryOp, operand: Value) -> Result<Value> {
    let minus_operand = |int| int_binary(t, BinaryOp::Subtract, Value::small(int), operand);
    let by_kind = match operator {
        _ if operand.exact_kind() != Kind::Int => None,
        UnaryOp::Positive => Some(operand),
        UnaryOp::Negative => minus_operand(0),
        UnaryOp::Invert => minus_operand(-1),
    };
    if let Some(result) = by_kind {
        return Ok(result);
    }
    let (name, symbol) = match operator {
        UnaryOp::Negative => (name!(t, "__neg__"), '-'),
        UnaryOp::Positive => (name!(t, "__pos__"), '+'),
        UnaryOp::Invert => (name!(t, "__invert__"), '~'),
    };
    let result =
        simple_unary(operator, operand).map_or_else(|| call_special(t, operand, name, &[]), |result| Ok(Some(result)));
    result?.ok_or_else(|| error!(TypeError, "bad operand type for unary {symbol}: '{}'", operand.type_name()))
}

/// The value if it is an instance of `int`, else what its `__index__` gives. `None` if it has none.
#[inline]
pub fn optional_index(t: &Thread, value: Value) -> Result<Option<Value>> {
    if value.is_int() {
        return Ok(Some(value));
    }
    let Some(index) = call_special(t, value, name!(t, "__index__"), &[])? else { return Ok(None) };
    if !index.is_int() {
        raise!(TypeError, "__index__ returned non-int (type {})", index.type_name());
    } else if index.exact_kind() != Kind::Int {
        warn_of_subclass(t, "__index__", "int", index)?;
    }
    Ok(Some(index))
}

/// Warns that a conversion method returned an instance of a subclass of `class`.
#[cold]
pub fn warn_of_subclass(t: &Thread, method: &str, class: &str, result: Value) -> Result<()> {
    let message = format!(
        "{method} returned non-{class} (type {}).  The ability to return an instance of a strict subclass of {class} is \
         deprecated, and may be removed in a future version of Python.",
        result.type_name()
    );
    super::warn(t, &exceptions::DeprecationWarning, &message)
}

/// An instance of `int`, by `__index__`.
#[inline]
pub fn index(t: &Thread, value: Value) -> Result<Value> {
    optional_index(t, value)?
        .ok_or_else(|| error!(TypeError, "'{}' object cannot be interpreted as an integer", value.type_name()))
}

#[inline]
pub fn to_integer(t: &Thread, value: Value) -> Result<Integer> {
    Ok(index(t, value)?.as_integer().unwrap_or(Integer::Word(0)))
}

#[inline(always)]
pub fn to_i64(t: &Thread, value: Value) -> Result<i64> {
    #[inline(never)]
    fn convert(t: &Thread, value: Value) -> Result<i64> {
        index(t, value)?.as_i64().ok_or_else(|| error!(OverflowError, "Python int too large to convert to C ssize_t"))
    }
    value.as_small().map_or_else(|| convert(t, value), Ok)
}

/// As `to_i64`, but an int that is too large becomes the nearest.
#[inline]
pub fn to_clamped(t: &Thread, value: Value) -> Result<i64> {
    let int = index(t, value)?;
    Ok(int
        .as_i64()
        .unwrap_or_else(|| if int.cast::<Int>().is_some_and(|big| big.is_negative()) { i64::MIN } else { i64::MAX }))
}

/// A real number, by `__float__` or `__index__`.
#[inline(always)]
pub fn to_f64(t: &Thread, value: Value) -> Result<f64> {
    #[inline(never)]
    fn convert(t: &Thread, value: Value) -> Result<f64> {
        optional_f64(t, value)?.ok_or_else(|| error!(TypeError, "must be real number, not {}", value.type_name()))
    }
    value.as_unboxed_number().map_or_else(|| convert(t, value), Ok)
}

/// `None` if the value has neither `__float__` nor `__index__`.
pub fn optional_f64(t: &Thread, value: Value) -> Result<Option<f64>> {
    value.as_float().map_or_else(|| optional_f64_by_method(t, value), |float| Ok(Some(float)))
}

/// As `optional_f64`, but a subclass of `float` is asked too.
pub fn optional_f64_by_method(t: &Thread, value: Value) -> Result<Option<f64>> {
    let Some(result) = call_special(t, value, name!(t, "__float__"), &[])? else {
        return optional_index(t, value)?.map(int_to_f64).transpose();
    };
    if result.kind() != Kind::Float {
        raise!(TypeError, "{}.__float__ returned non-float (type {})", value.type_name(), result.type_name());
    } else if result.exact_kind() != Kind::Float {
        warn_of_subclass(t, &format!("{}.__float__", value.type_name()), "float", result)?;
    }
    Ok(result.as_float())
}

/// The nearest float to an instance of `int`.
pub fn int_to_f64(int: Value) -> Result<f64> {
    let float = int.as_i64().map(|int| int as f64).or_else(|| {
        let int = int.cast::<Int>()?;
        let (below, top) = int.limbs().split_at(int.limbs().len().saturating_sub(2));
        // Two limbs have more bits than a float, so the rest can only break a tie.
        let top = top.iter().rev().fold(0, |high, &limb| high << 64 | u128::from(limb));
        let top = (top | u128::from(below.iter().any(|&limb| limb != 0))) as f64;
        Some(libm::ldexp(if int.is_negative() { -top } else { top }, (below.len() * 64).try_into().ok()?))
    });
    float.filter(|float| float.is_finite()).ok_or_else(|| error!(OverflowError, "int too large to convert to float"))
}
