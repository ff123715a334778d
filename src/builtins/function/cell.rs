//! Cells, which hold the variables that closures share.

use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

methods! { pub CELL:
    const fn __doc__(t) -> &'static str { "A variable that functions share. It is empty if no contents are given." }

    fn __new__(t, class: Gc<Type>, contents: Option<Value> = None, /) -> Gc<Cell> { Cell::new(t, contents) }

    get fn cell_contents(t, this: Gc<Cell>) -> Result<Value> {
        this.contents.get().ok_or_else(|| error!(ValueError, "Cell is empty"))
    }
    set fn cell_contents(t, this: Gc<Cell>, contents: Option<Value> = None) -> () { this.contents.set(contents) }

    fn __repr__(t, this: Gc<Cell>) -> String {
        let contents = this.contents.get().map(|value| format!("{} object at {:#x}", value.type_name(), value.bits()));
        format!("<cell at {:#x}: {}>", this.bits(), contents.as_deref().unwrap_or("empty"))
    }

    fn __eq__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Eq, this, value) }
    fn __ne__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Ne, this, value) }
    fn __lt__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Lt, this, value) }
    fn __le__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Le, this, value) }
    fn __gt__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Gt, this, value) }
    fn __ge__(t, this: Gc<Cell>, value: Value, /) -> Result<Value> { compare(t, CompareOp::Ge, this, value) }
}

/// Cells compare as their contents do, and an empty one comes first.
fn compare(t: &Thread, operator: CompareOp, cell: Gc<Cell>, other: Value) -> Result<Value> {
    let Some(other) = other.cast::<Cell>() else { return Ok(Value::NOT_IMPLEMENTED) };
    match (cell.contents.get(), other.contents.get()) {
        (Some(lhs), Some(rhs)) => ops::compare(t, operator, lhs, rhs),
        (lhs, rhs) => Ok(Value::bool(operator.holds(Some(lhs.is_some().cmp(&rhs.is_some()))))),
    }
}
