//! `_bisect`: binary search in sorted sequences.

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_bisect",
    doc: "Binary search in sorted sequences.",
    members: &[LEFT, RIGHT],
    ..ModuleDef::EMPTY
};

macro_rules! bisect_functions {
    ($($table:ident $side:ident: $bisect:ident $insort:ident;)*) => {$(
        functions! { $table:
            /// Where `x` would go in the sorted `a`, on that side of any equal items.
            fn $bisect(
                t, a: Value, x: Value, lo: i64 = 0, hi: Option<i64> = None, *, key: Value = Value::NONE
            ) -> Result<i64> {
                search(t, End::$side, a, x, (lo, hi), key.not_none())
            }

            /// Insert `x` in the sorted `a`, on that side of any equal items.
            fn $insort(
                t, a: Value, x: Value, lo: i64 = 0, hi: Option<i64> = None, *, key: Value = Value::NONE
            ) -> Result<()> {
                insert(t, a, search(t, End::$side, a, rank(t, key.not_none(), x)?, (lo, hi), key.not_none())?, x)
            }
        }
    )*};
}

bisect_functions! {
    LEFT Left: bisect_left insort_left;
    RIGHT Right: bisect_right insort_right;
}

#[inline(always)]
fn rank(t: &Thread, key: Option<Value>, item: Value) -> Result<Value> {
    key.map_or(Ok(item), |key| ops::call(t, key, &[item]))
}

#[inline(always)]
fn search(
    t: &Thread,
    side: End,
    sequence: Value,
    wanted: Value,
    bounds: (i64, Option<i64>),
    key: Option<Value>,
) -> Result<i64> {
    let (mut low, mut high) = match bounds {
        (..0, _) => raise!(ValueError, "lo must be non-negative"),
        (low, None | Some(-1)) => (low, ops::len(t, sequence)? as i64),
        (low, Some(high)) => (low, high),
    };
    let list = sequence.exact::<List>();
    while low < high {
        let middle = (low as u64).midpoint(high as u64) as i64;
        let item = list.and_then(|list| list.get(middle as usize));
        let item = item.map_or_else(|| ops::get_item(t, sequence, Value::int(t, middle)), Ok)?;
        let item = rank(t, key, item)?;
        let is_before = if side == End::Left { ops::less(t, item, wanted)? } else { !ops::less(t, wanted, item)? };
        (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
    }
    Ok(low)
}

fn insert(t: &Thread, sequence: Value, index: i64, item: Value) -> Result<()> {
    let Some(list) = sequence.exact::<List>() else {
        return ops::call_method(t, sequence, name!(t, "insert"), &[Value::int(t, index), item]).map(drop);
    };
    let mut items = list.write(t);
    let at = items.len().min(index as usize);
    items.splice(at..at, &[item]);
    Ok(())
}
