//! Sums and products of many numbers, with the rounding errors of floats carried along.

use crate::builtins::int;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

/// The rounded sum and its exact error.
#[inline(always)]
fn two_sum(lhs: f64, rhs: f64) -> (f64, f64) {
    let sum = lhs + rhs;
    let rhs_part = sum - lhs;
    (sum, (lhs - (sum - rhs_part)) + (rhs - rhs_part))
}

/// The rounded product and its exact error.
#[inline(always)]
fn two_product(lhs: f64, rhs: f64) -> (f64, f64) {
    let product = lhs * rhs;
    (product, lhs.mul_add(rhs, -product))
}

/// Below this, no step of `two_sum` can overflow.
const SAFE_SUM: f64 = 1e290;

/// An exact sum, as floats that do not overlap, the smallest first (Shewchuk's expansion).
#[derive(Default)]
struct ExactSum {
    partials: Vec<f64>,
    /// The rest of the sum. Two floats mostly hold all of it, and leave nothing to spill into the partials.
    leading: [f64; 2],
    infinities: f64,
    nans: f64,
}

impl ExactSum {
    #[inline(always)]
    fn add(&mut self, term: f64) -> Result<()> {
        let (high, error) = two_sum(self.leading[0], term);
        let (low, spilled) = two_sum(self.leading[1], error);
        if high.abs() < SAFE_SUM && term.abs() < SAFE_SUM {
            self.leading = [high, low];
            return if spilled == 0.0 { Ok(()) } else { self.spill(spilled) };
        }
        self.flush().and_then(|()| self.spill(term))
    }

    fn flush(&mut self) -> Result<()> {
        std::mem::take(&mut self.leading).into_iter().try_for_each(|part| self.spill(part))
    }

    #[inline(never)]
    fn spill(&mut self, term: f64) -> Result<()> {
        if !term.is_finite() {
            *(if term.is_nan() { &mut self.nans } else { &mut self.infinities }) += term;
            self.partials.clear();
            return Ok(());
        }
        let (mut carried, mut kept) = (term, 0);
        for at in 0..self.partials.len() {
            let partial = self.partials[at];
            let (large, small) = if carried.abs() < partial.abs() { (partial, carried) } else { (carried, partial) };
            carried = large + small;
            self.partials[kept] = small - (carried - large);
            kept += usize::from(self.partials[kept] != 0.0);
        }
        self.partials.truncate(kept);
        if !carried.is_finite() {
            raise!(OverflowError, "intermediate overflow in fsum");
        }
        self.partials.extend((carried != 0.0).then_some(carried));
        Ok(())
    }

    fn rounded(mut self) -> Result<f64> {
        if self.infinities.is_nan() {
            raise!(ValueError, "-inf + inf in fsum");
        } else if self.infinities + self.nans != 0.0 {
            return Ok(self.infinities + self.nans);
        } else if self.partials.is_empty() {
            return Ok(self.leading[0] + self.leading[1]);
        }
        self.flush()?;
        let (mut total, mut error) = (0.0, 0.0);
        while error == 0.0
            && let Some(partial) = self.partials.pop()
        {
            (total, error) = two_sum(total, partial);
        }
        // What looked like a tie is none if the partials that remain lean the same way.
        let leans = self.partials.last().is_some_and(|&rest| (rest < 0.0) == (error < 0.0));
        let beyond = total + error * 2.0;
        Ok(if leans && beyond - total == error * 2.0 { beyond } else { total })
    }
}

/// A sum of products in three times the precision of a float (Ogita, Rump and Oishi).
#[derive(Clone, Copy, Default)]
struct DotProduct([f64; 3]);

impl DotProduct {
    /// `None` unless the factors are a float and a plain number, and the sum stays finite.
    #[inline]
    fn plus(self, lhs: Value, rhs: Value) -> Option<DotProduct> {
        lhs.as_unboxed_float().or(rhs.as_unboxed_float())?;
        let factor = |value: Value| {
            value.as_unboxed_number().or_else(|| int::is_builtin(value).then(|| ops::int_to_f64(value).ok())?)
        };
        let (product, product_error) = two_product(factor(lhs)?, factor(rhs)?);
        let (high, high_error) = two_sum(self.0[0], product);
        let (middle, first_error) = two_sum(self.0[1], product_error);
        let (middle, second_error) = two_sum(middle, high_error);
        high.is_finite().then_some(DotProduct([high, middle, self.0[2] + first_error + second_error]))
    }

    fn rounded(self) -> f64 {
        let (sum, error) = two_sum(self.0[1], self.0[0]);
        self.0[2] + error + sum
    }
}

/// Leading pairs of ints are exact. The run of floats after them is rounded once, and the rest is as `+` and `*`.
fn sum_of_products(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    let (mut lhs, mut rhs) = (ops::Items::new(t, lhs)?, ops::Items::new(t, rhs)?);
    let mut next_pair = || match (lhs.next(t)?, rhs.next(t)?) {
        (Some(_), None) | (None, Some(_)) => raise!(ValueError, "Inputs are not the same length"),
        (lhs, rhs) => Ok(lhs.zip(rhs)),
    };
    let add = |total, (lhs, rhs)| ops::binary(t, BinaryOp::Add, total, ops::binary(t, BinaryOp::Multiply, lhs, rhs)?);
    let (mut total, mut pair, mut floats) = (Value::small(0), next_pair()?, None::<DotProduct>);
    while let Some(ints) = pair.filter(|&(lhs, rhs)| int::is_builtin(lhs) && int::is_builtin(rhs)) {
        (total, pair) = (add(total, ints)?, next_pair()?);
    }
    while let Some(sum) = pair.and_then(|(lhs, rhs)| floats.unwrap_or_default().plus(lhs, rhs)) {
        (floats, pair) = (Some(sum), next_pair()?);
    }
    if let Some(floats) = floats {
        total = ops::binary(t, BinaryOp::Add, total, Value::float(floats.rounded()))?;
    }
    while let Some(factors) = pair {
        (total, pair) = (add(total, factors)?, next_pair()?);
    }
    Ok(total)
}

/// The Euclidean norm: the squares are scaled below 1 and summed without loss, and the root gets one Newton step.
fn norm(sizes: &mut [f64]) -> f64 {
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    if largest.is_finite() && sizes.iter().any(|size| size.is_nan()) {
        return f64::NAN;
    } else if largest.is_infinite() || largest == 0.0 || sizes.len() == 1 {
        return largest;
    }
    let exponent = libm::frexp(largest).1;
    if exponent <= -f64::MAX_EXP {
        sizes.iter_mut().for_each(|size| *size /= f64::MIN_POSITIVE);
        return f64::MIN_POSITIVE * norm(sizes);
    }
    let scale = libm::ldexp(1.0, -exponent);
    let (mut sum, mut product_errors, mut sum_errors) = (1.0, 0.0, 0.0);
    let mut add_product = |lhs: f64, rhs: f64| {
        let (product, product_error) = two_product(lhs, rhs);
        let (new_sum, sum_error) = two_sum(sum, product);
        (sum, product_errors, sum_errors) = (new_sum, product_errors + product_error, sum_errors + sum_error);
        sum - 1.0 + (product_errors + sum_errors)
    };
    let root = sizes.iter().fold(0.0, |_, size| add_product(size * scale, size * scale)).sqrt();
    (root + add_product(-root, root) / (2.0 * root)) / scale
}

fn norm_of(count: usize, coordinate: impl Fn(usize) -> Result<f64>) -> Result<f64> {
    let (mut few, mut many) = ([0.0; 8], Vec::new());
    let sizes = few.get_mut(..count).unwrap_or_else(|| {
        many = scratch::collect(std::iter::repeat_n(0.0, count));
        &mut many
    });
    for (at, size) in sizes.iter_mut().enumerate() {
        *size = coordinate(at)?.abs();
    }
    Ok(norm(sizes))
}

functions! { pub FUNCTIONS:
    /// The exact sum of the numbers, rounded once.
    fn fsum(t, seq: Value, /) -> Result<f64> {
        let mut sum = ExactSum::default();
        ops::for_each(t, seq, |term| sum.add(ops::to_f64(t, term)?))?;
        sum.rounded()
    }

    /// `start` times all the items.
    fn prod(t, iterable: Value, /, *, start: Value = Value::small(1)) -> Result<Value> {
        let mut product = start;
        ops::for_each(t, iterable, |factor| {
            product = ops::binary(t, BinaryOp::Multiply, product, factor)?;
            Ok(())
        })?;
        Ok(product)
    }

    /// The sum of the products of the items of p and q, which must be equally long.
    fn sumprod(t, p: Value, q: Value, /) -> Result<Value> { sum_of_products(t, p, q) }

    /// The distance of a point from the origin.
    fn hypot(t, *coordinates) -> Result<f64> { norm_of(coordinates.len(), |at| ops::to_f64(t, coordinates[at])) }

    /// The distance between two points.
    fn dist(t, p: Value, q: Value, /) -> Result<f64> {
        let (p, q) = (ops::to_tuple(t, p)?.items(), ops::to_tuple(t, q)?.items());
        if p.len() != q.len() {
            raise!(ValueError, "both points must have the same number of dimensions");
        }
        norm_of(p.len(), |at| Ok(ops::to_f64(t, p[at])? - ops::to_f64(t, q[at])?))
    }
}
