//! `_operator`: the operators as functions.

mod getters;

use crate::builtins::buffer::BytesLike;
use crate::bytecode::{BinaryOp, CompareOp, UnaryOp};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_operator",
    doc: "The operators as functions.",
    members: &[ARITHMETIC, COMPARISONS, OTHERS],
    classes: &[&getters::ATTR_GETTER, &getters::ITEM_GETTER, &getters::METHOD_CALLER],
    ..ModuleDef::EMPTY
};

macro_rules! arithmetic {
    ($($plain:ident $in_place:ident $operator:ident),*) => {
        functions! { ARITHMETIC: $(
            /// The binary operator of this name.
            fn $plain(t, a: Value, b: Value, /) -> Result<Value> { ops::binary(t, BinaryOp::$operator, a, b) }

            /// The in-place operator of this name.
            fn $in_place(t, a: Value, b: Value, /) -> Result<Value> { ops::in_place(t, BinaryOp::$operator, a, b) }
        )* }
    };
}

arithmetic! {
    add iadd Add, sub isub Subtract, mul imul Multiply, matmul imatmul MatrixMultiply, truediv itruediv Divide,
    floordiv ifloordiv FloorDivide, r#mod imod Remainder, pow ipow Power, lshift ilshift ShiftLeft,
    rshift irshift ShiftRight, and_ iand And, or_ ior Or, xor ixor Xor
}

macro_rules! comparisons {
    ($($name:ident $operator:ident),*) => {
        functions! { COMPARISONS: $(
            /// The comparison of this name.
            fn $name(t, a: Value, b: Value, /) -> Result<Value> { ops::compare(t, CompareOp::$operator, a, b) }
        )* }
    };
}

comparisons!(lt Lt, le Le, eq Eq, ne Ne, gt Gt, ge Ge);

functions! { OTHERS:
    /// `bool(a)`
    fn truth(t, a: bool, /) -> bool { a }
    /// `not a`
    fn not_(t, a: bool, /) -> bool { !a }
    /// `a is b`
    fn is_(t, a: Value, b: Value, /) -> bool { a == b }
    /// `a is not b`
    fn is_not(t, a: Value, b: Value, /) -> bool { a != b }
    /// `a is None`
    fn is_none(t, a: Value, /) -> bool { a.is_none() }
    /// `a is not None`
    fn is_not_none(t, a: Value, /) -> bool { !a.is_none() }
    /// `-a`
    fn neg(t, a: Value, /) -> Result<Value> { ops::unary(t, UnaryOp::Negative, a) }
    /// `+a`
    fn pos(t, a: Value, /) -> Result<Value> { ops::unary(t, UnaryOp::Positive, a) }
    /// `~a`
    fn inv(t, a: Value, /) -> Result<Value> { ops::unary(t, UnaryOp::Invert, a) }
    /// `~a`
    fn invert(t, a: Value, /) -> Result<Value> { ops::unary(t, UnaryOp::Invert, a) }
    /// `a.__index__()`
    fn index(t, a: Value, /) -> Result<Value> { ops::index(t, a).and_then(|int| exact_int(t, int)) }
    /// `b in a`
    fn contains(t, a: Value, b: Value, /) -> Result<bool> { ops::contains(t, a, b) }
    /// `a[b]`
    fn getitem(t, a: Value, b: Value, /) -> Result<Value> { ops::get_item(t, a, b) }
    /// `a[b] = c`
    fn setitem(t, a: Value, b: Value, c: Value, /) -> Result<()> { ops::set_item(t, a, b, c) }
    /// `del a[b]`
    fn delitem(t, a: Value, b: Value, /) -> Result<()> { ops::delete_item(t, a, b) }
    /// `a + b`, for sequences.
    fn concat(t, a: Value, b: Value, /) -> Result<Value> { ops::binary(t, BinaryOp::Add, sequence(t, a)?, b) }
    /// `a += b`, for sequences.
    fn iconcat(t, a: Value, b: Value, /) -> Result<Value> { ops::in_place(t, BinaryOp::Add, sequence(t, a)?, b) }
    /// `obj(*args, **kwargs)`
    fn call(t, obj: Value, /, ..arguments) -> Result<Value> { ops::call_with(t, obj, arguments) }

    /// `abs(a)`
    fn abs(t, a: Value, /) -> Result<Value> {
        let result = ops::call_special(t, a, name!(t, "__abs__"), &[])?;
        result.ok_or_else(|| error!(TypeError, "bad operand type for abs(): '{}'", a.type_name()))
    }

    /// How many items of `a` equal `b`.
    fn countOf(t, a: Value, b: Value, /) -> Result<usize> {
        let mut count = 0;
        ops::for_each(t, a, |item| ops::equal(t, item, b).map(|is_equal| count += usize::from(is_equal)))?;
        Ok(count)
    }

    /// Where the first item of `a` that equals `b` is.
    fn indexOf(t, a: Value, b: Value, /) -> Result<usize> {
        let (mut items, mut position) = (ops::Items::new(t, a)?, 0);
        while let Some(item) = items.next(t)? {
            if ops::equal(t, item, b)? {
                return Ok(position);
            }
            position += 1;
        }
        raise!(ValueError, "sequence.index(x): x not in sequence")
    }

    /// The length of `obj` or its estimate of it, or else `default`.
    fn length_hint(t, obj: Value, default: i64 = 0, /) -> Result<i64> {
        ops::length_hint(t, obj, default as usize).map(|hint| hint as i64)
    }

    /// `a == b` for bytes or ASCII strings, in a time that does not tell where they differ.
    fn _compare_digest(t, a: Value, b: Value, /) -> Result<bool> {
        let (a, b) = match (a.cast::<Str>(), b.cast::<Str>()) {
            (Some(a), Some(b)) if a.is_ascii() && b.is_ascii() => (a.as_bytes(), b.as_bytes()),
            (Some(_), Some(_)) => raise!(TypeError, "comparing strings with non-ASCII characters is not supported"),
            _ => (BytesLike::require(t, a)?.as_slice(), BytesLike::require(t, b)?.as_slice()),
        };
        Ok(constant_time_eq::constant_time_eq(a, b))
    }
}

fn exact_int(t: &Thread, int: Value) -> Result<Value> {
    if int.exact_kind() == Kind::Int { Ok(int) } else { ops::to_integer(t, int)?.into_big().into_value(t) }
}

fn sequence(t: &Thread, value: Value) -> Result<Value> {
    if value.kind() == Kind::Dict || !ops::has_special(t, value, name!(t, "__getitem__")) {
        raise!(TypeError, "'{}' object can't be concatenated", value.type_name());
    }
    Ok(value)
}
