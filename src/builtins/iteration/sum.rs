//! `sum`, which loses less to rounding than adding floats one by one would.

use crate::bytecode::BinaryOp;
use crate::ops::Items;
use crate::ops::native::prelude::*;

/// A sum of floats that keeps what rounding drops, by Neumaier's method.
#[derive(Clone, Copy)]
struct Compensated {
    total: f64,
    lost: f64,
}

impl Compensated {
    fn new(total: f64) -> Compensated {
        Compensated { total, lost: 0.0 }
    }

    #[inline(always)]
    fn add(&mut self, term: f64) {
        let total = self.total + term;
        self.lost += if self.total.abs() >= term.abs() { self.total - total + term } else { term - total + self.total };
        self.total = total;
    }

    fn finish(self) -> f64 {
        // Adding a zero would lose the sign of -0.0, and after an overflow the loss means nothing.
        if self.lost != 0.0 && self.lost.is_finite() { self.total + self.lost } else { self.total }
    }
}

pub fn sum(t: &Thread, iterable: Value, start: Value) -> Result<Value> {
    let mut items = Items::new(t, iterable)?;
    match start.kind() {
        Kind::Str => raise!(TypeError, "sum() can't sum strings [use ''.join(seq) instead]"),
        Kind::Bytes => raise!(TypeError, "sum() can't sum bytes [use b''.join(seq) instead]"),
        Kind::Native if start.cast::<ByteArray>().is_some() => {
            raise!(TypeError, "sum() can't sum bytearray [use b''.join(seq) instead]")
        }
        _ => {}
    }
    let mut total = start;
    loop {
        let (partial, misfit) = match total.exact_kind() {
            Kind::Int => add_small_ints(t, total, &mut items)?,
            Kind::Float | Kind::Complex => add_floats(t, total, &mut items)?,
            _ => (total, items.next(t)?),
        };
        let Some(item) = misfit else { return Ok(partial) };
        total = ops::binary(t, BinaryOp::Add, partial, item)?;
    }
}

/// Adds items for as long as it can, and returns the total and the item that it stopped at.
fn add_small_ints(t: &Thread, start: Value, items: &mut Items) -> Result<(Value, Option<Value>)> {
    let Some(mut total) = start.as_i64() else { return Ok((start, items.next(t)?)) };
    let mut add = |item: Value| {
        let term = item.as_small().or_else(|| item.as_bool().map(i64::from));
        term.and_then(|term| total.checked_add(term)).map(|sum| total = sum).is_some()
    };
    let misfit = loop {
        match items.next_unless(t, &mut add)? {
            Some(item) if add(item) => {}
            item => break item,
        }
    };
    Ok((Value::int(t, total), misfit))
}

/// As `add_small_ints`, from a float or a complex number.
fn add_floats(t: &Thread, start: Value, items: &mut Items) -> Result<(Value, Option<Value>)> {
    let complex = start.cast::<Complex>();
    let mut real = Compensated::new(complex.map(|start| start.real).or(start.as_float()).unwrap_or_default());
    let mut imaginary = complex.map(|start| Compensated::new(start.imaginary));
    let misfit = loop {
        let add_float = |item: Value| item.as_unboxed_float().map(|term| real.add(term)).is_some();
        let Some(item) = items.next_unless(t, add_float)? else { break None };
        if let Some(term) = item.as_unboxed_number() {
            real.add(term);
        } else if matches!(item.exact_kind(), Kind::Int | Kind::Bool) {
            real.add(ops::int_to_f64(item)?);
        } else if let (Some(term), Some(imaginary)) = (item.exact::<Complex>(), &mut imaginary) {
            real.add(term.real);
            imaginary.add(term.imaginary);
        } else {
            break Some(item);
        }
    };
    let total = match imaginary {
        Some(imaginary) => t.new(Complex { real: real.finish(), imaginary: imaginary.finish() }).into(),
        None => Value::float(real.finish()),
    };
    Ok((total, misfit))
}
