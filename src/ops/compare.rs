//! Truth and comparison.

use std::cmp::Ordering;

use super::{call_bound, call_special, int_order, is_builtin_int};
use crate::bytecode::{CompareOp, Test};
use crate::object::*;

/// The truth of a value that is not in the heap.
#[inline(always)]
fn unboxed_truth(value: Value) -> Option<bool> {
    if let Some(truth) = value.as_bool() {
        return Some(truth);
    }
    let is_false = value.is_none() || value == Value::small(0) || value.as_unboxed_float() == Some(0.0);
    (value.as_raw().is_none() && value != Value::NOT_IMPLEMENTED).then_some(!is_false)
}

/// The truth of a value that needs no Python code for it.
#[inline(always)]
pub fn simple_truth(value: Value) -> Option<bool> {
    let Some(cell) = value.as_raw() else { return unboxed_truth(value) };
    match Kind::exactly_of(cell) {
        Kind::Function | Kind::Type | Kind::Int | Kind::Method => Some(true),
        Kind::Instance | Kind::Native => Type::of(cell).is_known(Trait::AlwaysTrue).then_some(true),
        _ => super::simple_len(value).map(|len| len != 0),
    }
}

/// `bool(value)`
#[inline(always)]
pub fn is_true(t: &Thread, value: Value) -> Result<bool> {
    value.as_bool().map_or_else(|| truth_of_other(t, value), Ok)
}

fn truth_of_other(t: &Thread, value: Value) -> Result<bool> {
    if let Some(truth) = simple_truth(value).or_else(|| super::native_len(value).map(|len| len != 0)) {
        return Ok(truth);
    }
    let class = value.class(t);
    match class.lookup(t, name!(t, "__bool__")) {
        Some(Value::NONE) => raise!(TypeError, "'{}' cannot be interpreted as a boolean", value.type_name()),
        Some(method) => {
            let result = call_bound(t, method, value, Arguments::default())?;
            result
                .as_bool()
                .ok_or_else(|| error!(TypeError, "__bool__ should return bool, returned {}", result.type_name()))
        }
        None => Ok(class.is(t, Trait::AlwaysTrue) || super::optional_len(t, value)? != Some(0)),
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

    #[inline]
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

/// The order of two unboxed numbers or two exact strings.
#[inline(always)]
pub fn simple_order(lhs: Value, rhs: Value) -> Option<Option<Ordering>> {
    if let Some((lhs, rhs)) = Value::both_scaled(lhs, rhs) {
        Some(Some(lhs.cmp(&rhs)))
    } else if let Some(lhs) = lhs.as_unboxed_number() {
        Some(lhs.partial_cmp(&rhs.as_unboxed_number()?))
    } else {
        Some(Some(lhs.exact::<Str>()?.as_bytes().cmp(rhs.exact::<Str>()?.as_bytes())))
    }
}

/// Values of two different families are never equal, and no Python code has a say in that.
#[inline(always)]
fn family(t: &Thread, value: Value) -> Option<Kind> {
    let builtin = match value.kind() {
        Kind::Int | Kind::Bool | Kind::Float | Kind::Complex => Kind::Int,
        kind @ (Kind::Str | Kind::Tuple | Kind::List | Kind::Dict | Kind::Set | Kind::Bytes) => kind,
        Kind::None => return Some(Kind::Instance),
        _ => return value.class(t).is(t, Trait::EqualByIdentity).then_some(Kind::Instance),
    };
    (value.exact_kind() != Kind::Instance).then_some(builtin)
}

/// `lhs == rhs`, if that takes no call.
#[inline(always)]
pub fn simple_equal(t: &Thread, lhs: Value, rhs: Value) -> Option<bool> {
    if let (Some(lhs), Some(rhs)) = (lhs.exact::<Str>(), rhs.exact::<Str>()) {
        let are_names = || Name::of(lhs).and(Name::of(rhs)).is_some();
        return Some(lhs == rhs || (!are_names() && crate::text::same_bytes(lhs.as_bytes(), rhs.as_bytes())));
    }
    let number = |value: Value| value.as_unboxed_number().or(value.as_bool().map(f64::from));
    match (family(t, lhs)?, family(t, rhs)?) {
        (Kind::Instance, Kind::Instance) => Some(lhs == rhs),
        (Kind::Int, Kind::Int) => Some(number(lhs)? == number(rhs)?),
        (left, right) => (left != right).then_some(false),
    }
}

/// `lhs is rhs or lhs == rhs`, as containers ask it.
#[inline(always)]
pub fn equal(t: &Thread, lhs: Value, rhs: Value) -> Result<bool> {
    #[inline(never)]
    fn of_others(t: &Thread, lhs: Value, rhs: Value) -> Result<bool> {
        simple_equal(t, lhs, rhs).map_or_else(|| is_true(t, compare_objects(t, CompareOp::Eq, lhs, rhs)?), Ok)
    }
    lhs.equals_if_alike(rhs).map_or_else(|| of_others(t, lhs, rhs), Ok)
}

/// `bool(lhs <operator> rhs)`
#[inline]
pub fn compare_bool(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<bool> {
    simple_order(lhs, rhs)
        .map_or_else(|| is_true(t, compare_objects(t, operator, lhs, rhs)?), |order| Ok(operator.holds(order)))
}

/// `lhs < rhs` for numbers, strings and tuples of them, which are what sorts and heaps mostly hold.
#[inline(always)]
pub fn simple_less(lhs: Value, rhs: Value) -> Option<bool> {
    if let Some((lhs, rhs)) = Value::both_scaled(lhs, rhs) {
        return Some(lhs < rhs);
    }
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
#[inline(always)]
pub fn less(t: &Thread, lhs: Value, rhs: Value) -> Result<bool> {
    simple_less(lhs, rhs).map_or_else(|| is_true(t, compare_objects(t, CompareOp::Lt, lhs, rhs)?), Ok)
}

/// `lhs <operator> rhs`
#[inline]
pub fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Value> {
    let simple = simple_order(lhs, rhs).map(|order| Value::bool(operator.holds(order)));
    simple.map_or_else(|| compare_objects(t, operator, lhs, rhs), Ok)
}

/// As `compare`, for a caller that has tried the simple cases.
pub fn compare_objects(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Value> {
    t.check_stack(" in comparison")?;
    if let (Some(lhs), Some(rhs)) = (lhs.exact::<Tuple>(), rhs.exact::<Tuple>()) {
        return compare_slices(t, operator, lhs.items(), rhs.items());
    } else if is_builtin_int(lhs) && is_builtin_int(rhs) {
        return Ok(Value::bool(operator.holds(Some(int_order(lhs, rhs)))));
    }
    let (left, right) = (lhs.class(t), rhs.class(t));
    let is_swapped = left != right && right.inherits(left);
    for is_reflected in [is_swapped, !is_swapped] {
        let (this, operator, other) =
            if is_reflected { (rhs, operator.reflected(), lhs) } else { (lhs, operator, rhs) };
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

/// As `compare_sequences`, passing quickly over the items that both start with.
#[inline]
pub fn compare_slices(t: &Thread, operator: CompareOp, lhs: &[Value], rhs: &[Value]) -> Result<Value> {
    let blocks = lhs.as_chunks::<8>().0.iter().zip(rhs.as_chunks::<8>().0);
    let differences =
        |left: &[Value; 8], right| left.iter().zip(right).fold(0, |all, (a, b): (_, &Value)| all | a.bits() ^ b.bits());
    let same = blocks.take_while(|&(left, right)| differences(left, right) == 0).count() * 8;
    compare_sequences(t, operator, lhs[same..].iter().copied(), rhs[same..].iter().copied())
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
