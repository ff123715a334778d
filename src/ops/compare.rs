//! Truth and comparison.

use std::cmp::Ordering;

use super::{call_bound, call_special};
use crate::bytecode::{CompareOp, Test};
use crate::object::*;

/// The truth of a value that needs no Python code for it.
#[inline(always)]
pub fn simple_truth(value: Value) -> Option<bool> {
    if let Some(truth) = value.as_bool() {
        return Some(truth);
    } else if value.as_raw().is_none() {
        let is_false = value.is_none() || value == Value::small(0) || value.as_unboxed_float() == Some(0.0);
        return (value != Value::NOT_IMPLEMENTED).then_some(!is_false);
    }
    match value.exact_kind() {
        Kind::Function | Kind::Type | Kind::Int | Kind::Method => Some(true),
        Kind::Instance => {
            let class = Type::of(value.as_raw()?);
            (class.truthy_version.get() as u64 == class.tag.version()).then_some(true)
        }
        _ => super::simple_len(value).map(|len| len != 0),
    }
}

/// `bool(value)`
#[inline(always)]
pub fn is_true(t: &Thread, value: Value) -> Result<bool> {
    value.as_bool().map_or_else(|| truth_of_other(t, value), Ok)
}

fn truth_of_other(t: &Thread, value: Value) -> Result<bool> {
    if let Some(truth) = simple_truth(value) {
        return Ok(truth);
    }
    let class = value.class(t);
    let Resolved { version, value: method, .. } = class.resolve(t, name!(t, "__bool__"));
    match method {
        Some(Value::NONE) => raise!(TypeError, "'{}' cannot be interpreted as a boolean", value.type_name()),
        Some(method) => {
            let result = call_bound(t, method, value, Arguments::default())?;
            result
                .as_bool()
                .ok_or_else(|| error!(TypeError, "__bool__ should return bool, returned {}", result.type_name()))
        }
        None => {
            let len = super::optional_len(t, value)?;
            if len.is_none() && class.truthy_version.get() as u64 != version && class == value.class(t) {
                class.truthy_version.set(version as usize);
            }
            Ok(len != Some(0))
        }
    }
}

impl CompareOp {
    /// Whether it holds between two things in that order. `None` is unordered, as NaN is.
    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        Test::new(self, true).0 & Test::bit_of(order) != 0
    }

    pub fn reflected(self) -> CompareOp {
        use CompareOp::*;
        [Gt, Ge, Eq, Ne, Lt, Le][self as usize]
    }

    pub fn symbol(self) -> &'static str {
        ["<", "<=", "==", "!=", ">", ">="][self as usize]
    }

    pub fn method(self, t: &Thread) -> Name {
        match self {
            CompareOp::Lt => name!(t, "__lt__"),
            CompareOp::Le => name!(t, "__le__"),
            CompareOp::Eq => name!(t, "__eq__"),
            CompareOp::Ne => name!(t, "__ne__"),
            CompareOp::Gt => name!(t, "__gt__"),
            CompareOp::Ge => name!(t, "__ge__"),
        }
    }
}

/// An unboxed int or float. Every unboxed int is exact as a float.
#[inline(always)]
pub fn simple_f64(value: Value) -> Option<f64> {
    value.as_unboxed_float().or_else(|| value.as_small().map(|int| int as f64))
}

/// The order of two unboxed numbers or two exact strings.
#[inline(always)]
pub fn simple_order(lhs: Value, rhs: Value) -> Option<Option<Ordering>> {
    if let Some((lhs, rhs)) = Value::both_scaled(lhs, rhs) {
        Some(Some(lhs.cmp(&rhs)))
    } else if let Some(lhs) = simple_f64(lhs) {
        Some(lhs.partial_cmp(&simple_f64(rhs)?))
    } else {
        Some(Some(lhs.exact::<Str>()?.as_bytes().cmp(rhs.exact::<Str>()?.as_bytes())))
    }
}

/// `lhs is rhs or lhs == rhs`, as containers ask it.
#[inline]
pub fn equal(t: &Thread, lhs: Value, rhs: Value) -> Result<bool> {
    if lhs == rhs {
        Ok(true)
    } else if Value::both_scaled(lhs, rhs).is_some() {
        Ok(false)
    } else if let (Some(lhs), Some(rhs)) = (lhs.exact::<Str>(), rhs.exact::<Str>()) {
        Ok(lhs.as_bytes() == rhs.as_bytes())
    } else {
        is_true(t, compare(t, CompareOp::Eq, lhs, rhs)?)
    }
}

/// `bool(lhs <operator> rhs)`
#[inline]
pub fn compare_bool(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<bool> {
    simple_order(lhs, rhs)
        .map_or_else(|| is_true(t, compare(t, operator, lhs, rhs)?), |order| Ok(operator.holds(order)))
}

/// `lhs < rhs` for numbers, strings and tuples of them, which are what sorts and heaps mostly hold.
#[inline(always)]
pub fn simple_less(lhs: Value, rhs: Value) -> Option<bool> {
    let (Some(lhs), Some(rhs)) = (lhs.exact::<Tuple>(), rhs.exact::<Tuple>()) else {
        return Some(simple_order(lhs, rhs)? == Some(Ordering::Less));
    };
    for (left, right) in lhs.iter().zip(rhs.iter()).filter(|(left, right)| left != right) {
        match simple_order(left, right)? {
            Some(Ordering::Equal) => {}
            order => return Some(order == Some(Ordering::Less)),
        }
    }
    Some(lhs.len() < rhs.len())
}

/// `bool(lhs < rhs)`
#[inline]
pub fn less(t: &Thread, lhs: Value, rhs: Value) -> Result<bool> {
    simple_less(lhs, rhs).map_or_else(|| is_true(t, compare(t, CompareOp::Lt, lhs, rhs)?), Ok)
}

/// `lhs <operator> rhs`
pub fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Value> {
    if let Some(order) = simple_order(lhs, rhs) {
        return Ok(Value::bool(operator.holds(order)));
    }
    t.check_stack(" in comparison")?;
    if let (Some(lhs), Some(rhs)) = (lhs.exact::<Tuple>(), rhs.exact::<Tuple>()) {
        return compare_sequences(t, operator, lhs.iter(), rhs.iter());
    }
    let (left, right) = (lhs.class(t), rhs.class(t));
    let mut attempts = [(lhs, operator, rhs), (rhs, operator.reflected(), lhs)];
    if left != right && right.inherits(left) {
        attempts.reverse();
    }
    for (this, operator, other) in attempts {
        let result = call_special(t, this, operator.method(t), &[other])?;
        if let Some(result) = result.filter(|&result| result != Value::NOT_IMPLEMENTED) {
            return Ok(result);
        }
    }
    match operator {
        CompareOp::Eq | CompareOp::Ne => Ok(Value::bool((lhs == rhs) == (operator == CompareOp::Eq))),
        _ => {
            let (symbol, left, right) = (operator.symbol(), left.display_name(), right.display_name());
            raise!(TypeError, "'{symbol}' not supported between instances of '{left}' and '{right}'")
        }
    }
}

/// Compares as tuples and lists do: by the first items that differ.
#[inline]
pub fn compare_sequences(
    t: &Thread,
    operator: CompareOp,
    mut lhs: impl Iterator<Item = Value>,
    mut rhs: impl Iterator<Item = Value>,
) -> Result<Value> {
    loop {
        match (lhs.next(), rhs.next()) {
            (Some(left), Some(right)) if equal(t, left, right)? => {}
            (Some(_), Some(_)) if matches!(operator, CompareOp::Eq | CompareOp::Ne) => {
                return Ok(Value::bool(operator == CompareOp::Ne));
            }
            (Some(left), Some(right)) => return compare(t, operator, left, right),
            (left, right) => return Ok(Value::bool(operator.holds(Some(left.is_some().cmp(&right.is_some()))))),
        }
    }
}
