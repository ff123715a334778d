//! Operators. An instruction starts out expecting ints, and turns to its float form for good once it has seen a float.

use super::prelude::*;
use crate::bytecode::{BinaryOp, Form, Opcode, Out};

pub struct Operation {
    dst: Out,
    operator: BinaryOp,
    form: Form,
    lhs: Value,
    rhs: Value,
}

pub trait Operator {
    const FLOAT_FORM: Option<Opcode>;
    fn read(&self, c: Cursor) -> Operation;
}

macro_rules! operators {
    ($($operands:ident => |$op:ident| $operator:expr, $float_form:expr;)*) => {$(
        impl Operator for op::$operands {
            const FLOAT_FORM: Option<Opcode> = $float_form;

            #[inline(always)]
            fn read(&self, c: Cursor) -> Operation {
                let $op = self;
                let (lhs, rhs) = (c.get($op.lhs), { $op.rhs }.read(c));
                Operation { dst: $op.dst, operator: $operator, form: $op.form, lhs, rhs }
            }
        }
    )*};
}

operators! {
    Add => |op| BinaryOp::Add, Some(Opcode::AddFloat);
    Subtract => |op| BinaryOp::Subtract, Some(Opcode::SubtractFloat);
    Multiply => |op| BinaryOp::Multiply, Some(Opcode::MultiplyFloat);
    Divide => |op| BinaryOp::Divide, None;
    Binary => |op| op.operator, None;
    AddConst => |op| BinaryOp::Add, Some(Opcode::AddConstFloat);
    SubtractConst => |op| BinaryOp::Subtract, Some(Opcode::SubtractConstFloat);
    MultiplyConst => |op| BinaryOp::Multiply, Some(Opcode::MultiplyConstFloat);
    BinaryConst => |op| op.operator, None;
}

#[inline(always)]
pub fn on_ints(c: &mut Cursor, op: &impl Operator) -> Option<Flow> {
    let Operation { dst, operator, lhs, rhs, .. } = op.read(*c);
    let (lhs, rhs) = Value::both_scaled(lhs, rhs)?;
    c.put(dst, ops::scaled_binary(operator, lhs, rhs)?)
}

#[inline(always)]
pub fn on_floats(c: &mut Cursor, op: &impl Operator) -> Option<Flow> {
    let Operation { lhs, rhs, .. } = op.read(*c);
    lhs.as_unboxed_float().and(rhs.as_unboxed_float())?;
    as_floats(c, op)
}

#[inline(always)]
pub fn with_a_float(c: &mut Cursor, op: &impl Operator) -> Option<Flow> {
    let Operation { lhs, rhs, .. } = op.read(*c);
    Value::both_scaled(lhs, rhs).is_none().then(|| as_floats(c, op))?
}

/// Of two ints, only their true division is a float's.
#[inline(always)]
pub fn as_floats(c: &mut Cursor, op: &impl Operator) -> Option<Flow> {
    let Operation { dst, operator, lhs, rhs, .. } = op.read(*c);
    c.put(dst, Value::float_arithmetic(lhs, rhs, operator)?)
}

pub fn apply<O: Operator>(c: Cursor, op: &O) -> Result<Step> {
    let Operation { dst, operator, form, lhs, rhs } = op.read(c);
    let has_float = || lhs.as_unboxed_float().or(rhs.as_unboxed_float()).is_some();
    O::FLOAT_FORM.filter(|_| has_float() && c.t.config.specialize).inspect(|&opcode| c.rewrite(opcode));
    let (lhs, rhs) = if form == Form::Swapped { (rhs, lhs) } else { (lhs, rhs) };
    c.give(dst, ops::operate(c.t, operator, form == Form::InPlace, lhs, rhs)?)
}

#[inline(always)]
pub fn unary_fast(c: &mut Cursor, op: &op::Unary) -> Option<Flow> {
    c.put(op.dst, ops::simple_unary(op.operator, c.get(op.src))?)
}

pub fn unary(c: Cursor, op: &op::Unary) -> Result<Step> {
    c.give(op.dst, ops::unary(c.t, op.operator, c.get(op.src))?)
}
