//! Operators. Unboxed numbers need no specialization: testing their tags is cheaper than a guard.

use super::prelude::*;
use crate::bytecode::{BinaryOp, Const, Form, In};

/// A right operand: a register or a constant.
trait Source: Copy {
    fn read(self, c: Cursor) -> Value;
}

impl Source for In {
    #[inline(always)]
    fn read(self, c: Cursor) -> Value {
        c.get(self)
    }
}

impl Source for Const {
    #[inline(always)]
    fn read(self, c: Cursor) -> Value {
        c.constant(self)
    }
}

fn apply(t: &Thread, operator: BinaryOp, form: Form, lhs: Value, rhs: Value) -> Result<Value> {
    match form {
        Form::Plain => ops::binary(t, operator, lhs, rhs),
        Form::InPlace => ops::in_place(t, operator, lhs, rhs),
        Form::Swapped => ops::binary(t, operator, rhs, lhs),
    }
}

macro_rules! operators {
    ($($handler:ident, $fast:ident: $operands:ident => |$op:ident| $operator:expr;)*) => {$(
        #[inline(always)]
        pub fn $fast(c: &mut Cursor, $op: &op::$operands) -> Option<Flow> {
            c.put($op.dst, ops::simple_binary($operator, c.get($op.lhs), { $op.rhs }.read(*c))?)
        }

        pub fn $handler(c: Cursor, $op: &op::$operands) -> Result<Step> {
            c.give($op.dst, apply(c.t, $operator, $op.form, c.get($op.lhs), { $op.rhs }.read(c))?)
        }
    )*};
}

operators! {
    add, add_fast: Add => |op| BinaryOp::Add;
    subtract, subtract_fast: Subtract => |op| BinaryOp::Subtract;
    multiply, multiply_fast: Multiply => |op| BinaryOp::Multiply;
    divide, divide_fast: Divide => |op| BinaryOp::Divide;
    binary, binary_fast: Binary => |op| op.operator;
    add_const, add_const_fast: AddConst => |op| BinaryOp::Add;
    subtract_const, subtract_const_fast: SubtractConst => |op| BinaryOp::Subtract;
    multiply_const, multiply_const_fast: MultiplyConst => |op| BinaryOp::Multiply;
    binary_const, binary_const_fast: BinaryConst => |op| op.operator;
}

#[inline(always)]
pub fn unary_fast(c: &mut Cursor, op: &op::Unary) -> Option<Flow> {
    c.put(op.dst, ops::simple_unary(op.operator, c.get(op.src))?)
}

pub fn unary(c: Cursor, op: &op::Unary) -> Result<Step> {
    c.give(op.dst, ops::unary(c.t, op.operator, c.get(op.src))?)
}
