//! `bool`

use super::arithmetic;
use crate::builtins::numeric::operator_methods;
use crate::bytecode::BinaryOp;
use crate::ops::native::prelude::*;

const INVERSION_WARNING: &str = "Bitwise inversion '~' on bool is deprecated and will be removed in Python 3.16. \
    It inverts the int that the bool stands for. Use 'not x' to negate a bool, or '~int(x)' to invert its bits.";

fn bitwise(t: &Thread, operator: BinaryOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let result = arithmetic::binary(t, operator, lhs, rhs)?;
    let are_bools = lhs.as_bool().and(rhs.as_bool()).is_some();
    Ok(if are_bools { Some(Value::bool(result == Some(Value::small(1)))) } else { result })
}

operator_methods!(BOOL_OPERATORS by bitwise: __and__ __rand__ And, __or__ __ror__ Or, __xor__ __rxor__ Xor);

methods! { pub BOOL:
    fn __new__(t, class: Value, object: bool = false, /) -> bool { object }
    fn __repr__(t, this: bool) -> Name { if this { name!(t, "True") } else { name!(t, "False") } }

    fn __invert__(t, this: Value) -> Result<Value> {
        ops::warn(t, &exceptions::DeprecationWarning, INVERSION_WARNING)?;
        Ok(super::invert(t, this))
    }
}
