//! `tuple`.

use super::container::*;
use super::iteration::{TUPLE_ITERATOR, Walk};
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

methods! { pub TUPLE:
    const fn __doc__(t) -> &'static str { "An immutable sequence: empty, or with the items of an iterable." }

    fn __new__(t, class: Gc<Type>, iterable: Option<Value> = None, /, **keywords) -> Result<Gc<Tuple>> {
        refuse_keywords(t, class, "tuple", keywords)?;
        let items = iterable.map_or_else(|| Ok(Tuple::empty(t)), |iterable| ops::to_tuple(t, iterable))?;
        if class == items.class() { Ok(items) } else { Tuple::new_as(t, class, items.items()) }
    }

    fn __len__(t, this: Gc<Tuple>) -> usize { this.len() }
    fn __hash__(t, this: Gc<Tuple>) -> Result<i64> { ops::hash_tuple(t, this) }
    fn __iter__(t, this: Gc<Tuple>) -> Gc<Walk> { Walk::new(t, &TUPLE_ITERATOR, this.into(), 0) }
    fn __sizeof__(t, this: Gc<Tuple>) -> usize { Gc::<Tuple>::END + size_of_val(this.items()) }
    fn __getnewargs__(t, this: Gc<Tuple>) -> (Gc<Tuple>,) { (Tuple::new(t, this.items()),) }

    fn __contains__(t, this: Gc<Tuple>, item: Value, /) -> Result<bool> {
        Ok(ops::position_of(t, this.iter(), item)?.is_some())
    }

    fn __repr__(t, this: Gc<Tuple>) -> Result<Gc<Str>> {
        repr_items(t, this.into(), ["(", if this.len() == 1 { ",)" } else { ")" }, "(...)"], this.iter())
    }

    fn __getitem__(t, this: Gc<Tuple>, key: Value, /) -> Result<Value> {
        match Subscript::new(t, key, "tuple")? {
            Subscript::Index(index) => {
                this.get_signed(index).ok_or_else(|| error!(IndexError, "tuple index out of range"))
            }
            Subscript::Slice(bounds) => Ok(match bounds.fit(this.len()) {
                picked if picked.step == 1 && picked.count == this.len() => to_exact(t, this).into(),
                picked => pick(t, this.items(), picked).into(),
            }),
        }
    }

    fn __add__(t, this: Gc<Tuple>, other: Value, /) -> Result<Value> {
        Ok(match other.cast::<Tuple>() {
            None => Value::NOT_IMPLEMENTED,
            Some(other) if other.is_empty() => to_exact(t, this).into(),
            Some(other) if this.is_empty() => to_exact(t, other).into(),
            Some(other) => {
                t.reserve(this.len() + other.len(), size_of::<Value>())?;
                Tuple::joining(t, &[this.items(), other.items()]).into()
            }
        })
    }

    fn __mul__(t, this: Gc<Tuple>, times: Value, /) -> Result<Value> { multiply(t, this, times) }
    fn __rmul__(t, this: Gc<Tuple>, times: Value, /) -> Result<Value> { multiply(t, this, times) }

    /// How many items equal `value`.
    fn count(t, this: Gc<Tuple>, value: Value, /) -> Result<usize> { count_in(t, this.iter(), value) }

    /// Where the first item that equals `value` is. Raise ValueError if there is none.
    fn index(
        t, this: Gc<Tuple>, value: Value, start: SearchBound = SearchBound(0),
        stop: SearchBound = SearchBound(i64::MAX), /
    ) -> Result<usize> {
        let found = find_in(t, start.until(stop, this.len()), |at| this.items().get(at).copied(), value)?;
        found.ok_or_else(|| error!(ValueError, "tuple.index(x): x not in tuple"))
    }
}

comparison_methods!(ORDER by compare);

fn compare(t: &Thread, operator: CompareOp, this: Value, other: Value) -> Result<Option<Value>> {
    let (Some(this), Some(other)) = (this.cast::<Tuple>(), other.cast::<Tuple>()) else { return Ok(None) };
    ops::compare_slices(t, operator, this.items(), other.items()).map(Some)
}

fn pick(t: &Thread, items: &[Value], picked: ops::Picked) -> Gc<Tuple> {
    match picked.contiguous() {
        Some(range) => Tuple::new(t, &items[range]),
        None => Tuple::from_fn(t, picked.count, |nth| items[(picked.start + nth as i64 * picked.step) as usize]),
    }
}

pub fn to_exact(t: &Thread, tuple: Gc<Tuple>) -> Gc<Tuple> {
    tuple.value().exact().unwrap_or_else(|| Tuple::new(t, tuple.items()))
}

fn multiply(t: &Thread, tuple: Gc<Tuple>, times: Value) -> Result<Value> {
    Ok(match repeat_count(t, times)? {
        None => Value::NOT_IMPLEMENTED,
        Some(1) => to_exact(t, tuple).into(),
        Some(times) => repeated(t, tuple.items(), times)?.into_tuple().into(),
    })
}
