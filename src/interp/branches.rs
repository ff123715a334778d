//! Comparisons and jumps.

use super::prelude::*;
use super::variables::always_fast;
use crate::bytecode::{CompareOp, Jump, Test};

always_fast! {
    goto: Goto => goto_fast;
    is: Is => is_fast;
    jump_if_none: JumpIfNone => jump_if_none_fast;
    jump_if_is: JumpIfIs => jump_if_is_fast;
}

#[inline(always)]
fn branch(is_taken: bool, target: Jump) -> Option<Flow> {
    Some(if is_taken { Flow::Jump(target) } else { Flow::Next })
}

#[inline(always)]
pub fn goto_fast(_: &mut Cursor, op: &op::Goto) -> Option<Flow> {
    Some(Flow::Jump(op.target))
}

#[inline(always)]
pub fn jump_if_bool(c: &mut Cursor, op: &op::JumpIf) -> Option<Flow> {
    branch(c.get(op.src).as_bool()? == op.expected, op.target)
}

#[inline(always)]
pub fn jump_if_simple(c: &mut Cursor, op: &op::JumpIf) -> Option<Flow> {
    branch(ops::simple_truth(c.get(op.src))? == op.expected, op.target)
}

pub fn jump_if(c: Cursor, op: &op::JumpIf) -> Result<Step> {
    c.branch(ops::is_true(c.t, c.get(op.src))? == op.expected, op.target)
}

#[inline(always)]
pub fn not_fast(c: &mut Cursor, op: &op::Not) -> Option<Flow> {
    c.put(op.dst, Value::bool(!ops::simple_truth(c.get(op.src))?))
}

pub fn not(c: Cursor, op: &op::Not) -> Result<Step> {
    c.give(op.dst, Value::bool(!ops::is_true(c.t, c.get(op.src))?))
}

#[inline(always)]
pub fn is_fast(c: &mut Cursor, op: &op::Is) -> Option<Flow> {
    c.put(op.dst, Value::bool((c.get(op.lhs) == c.get(op.rhs)) == op.expected))
}

#[inline(always)]
pub fn jump_if_none_fast(c: &mut Cursor, op: &op::JumpIfNone) -> Option<Flow> {
    branch(c.get(op.src).is_none() == op.expected, op.target)
}

#[inline(always)]
pub fn jump_if_is_fast(c: &mut Cursor, op: &op::JumpIfIs) -> Option<Flow> {
    branch((c.get(op.lhs) == c.get(op.rhs)) == op.expected, op.target)
}

/// Whether two unboxed numbers pass `test`.
#[inline(always)]
fn numbers_pass(test: Test, lhs: Value, rhs: Value) -> Option<bool> {
    ints_pass(test, lhs, rhs).or_else(|| {
        let (lhs, rhs) = (lhs.as_unboxed_number()?, rhs.as_unboxed_number()?);
        Some(test.passes(lhs <= rhs, lhs >= rhs))
    })
}

#[inline(always)]
fn ints_pass(test: Test, lhs: Value, rhs: Value) -> Option<bool> {
    Value::both_scaled(lhs, rhs).map(|(lhs, rhs)| test.passes(lhs <= rhs, lhs >= rhs))
}

/// Whether two values pass `test`, if that takes no Python code.
#[inline(always)]
fn simply_pass(t: &Thread, test: Test, lhs: Value, rhs: Value) -> Option<bool> {
    let holds = match test.operator() {
        CompareOp::Eq => ops::simple_equal(t, lhs, rhs)?,
        CompareOp::Ne => !ops::simple_equal(t, lhs, rhs)?,
        _ => return Some(Test::bit_of(ops::simple_order(lhs, rhs)?) & test.0 != 0),
    };
    Some(holds == test.expected())
}

#[inline(always)]
pub fn compare_numbers(c: &mut Cursor, op: &op::Compare) -> Option<Flow> {
    c.put(op.dst, Value::bool(numbers_pass(Test::new(op.operator, true), c.get(op.lhs), c.get(op.rhs))?))
}

#[inline(always)]
pub fn compare_simply(c: &mut Cursor, op: &op::Compare) -> Option<Flow> {
    c.put(op.dst, Value::bool(simply_pass(c.t, Test::new(op.operator, true), c.get(op.lhs), c.get(op.rhs))?))
}

pub fn compare(c: Cursor, op: &op::Compare) -> Result<Step> {
    c.give(op.dst, ops::compare_objects(c.t, op.operator, c.get(op.lhs), c.get(op.rhs))?)
}

/// A jump on a comparison.
pub trait Testing {
    fn read(&self, c: Cursor) -> (Test, Value, Value, Jump);
}

macro_rules! testing {
    ($($operands:ident)*) => {$(
        impl Testing for op::$operands {
            #[inline(always)]
            fn read(&self, c: Cursor) -> (Test, Value, Value, Jump) {
                (self.test, c.get(self.lhs), { self.rhs }.read(c), self.target)
            }
        }
    )*};
}

testing!(JumpIfCompare JumpIfCompareConst);

#[inline(always)]
pub fn test_ints(c: &mut Cursor, op: &impl Testing) -> Option<Flow> {
    let (test, lhs, rhs, target) = op.read(*c);
    branch(ints_pass(test, lhs, rhs)?, target)
}

#[inline(always)]
pub fn test_numbers(c: &mut Cursor, op: &impl Testing) -> Option<Flow> {
    let (test, lhs, rhs, target) = op.read(*c);
    branch(numbers_pass(test, lhs, rhs)?, target)
}

#[inline(always)]
pub fn test_simply(c: &mut Cursor, op: &impl Testing) -> Option<Flow> {
    let (test, lhs, rhs, target) = op.read(*c);
    branch(simply_pass(c.t, test, lhs, rhs)?, target)
}

pub fn test(c: Cursor, op: &impl Testing) -> Result<Step> {
    let (test, lhs, rhs, target) = op.read(c);
    c.branch(ops::is_true(c.t, ops::compare_objects(c.t, test.operator(), lhs, rhs)?)? == test.expected(), target)
}
