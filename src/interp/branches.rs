//! Comparisons and jumps.

use super::prelude::*;
use super::variables::always_fast;
use crate::bytecode::{Jump, Test};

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
fn truth(value: Value) -> Option<bool> {
    #[inline(never)]
    fn of_other(value: Value) -> Option<bool> {
        ops::simple_truth(value)
    }
    value.as_bool().or_else(|| of_other(value))
}

#[inline(always)]
pub fn jump_if_fast(c: &mut Cursor, op: &op::JumpIf) -> Option<Flow> {
    branch(truth(c.get(op.src))? == op.expected, op.target)
}

pub fn jump_if(c: Cursor, op: &op::JumpIf) -> Result<Step> {
    c.branch(ops::is_true(c.t, c.get(op.src))? == op.expected, op.target)
}

#[inline(always)]
pub fn not_fast(c: &mut Cursor, op: &op::Not) -> Option<Flow> {
    c.put(op.dst, Value::bool(!truth(c.get(op.src))?))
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

/// Which of the orderings of a `Test` holds between two unboxed numbers or two strings.
#[inline(always)]
fn ordering(lhs: Value, rhs: Value) -> Option<u8> {
    #[inline(never)]
    fn of_others(lhs: Value, rhs: Value) -> Option<u8> {
        ops::simple_order(lhs, rhs).map(Test::bit_of)
    }
    if let Some((lhs, rhs)) = Value::both_scaled(lhs, rhs) {
        Some(Test::bit_of(Some(lhs.cmp(&rhs))))
    } else if let (Some(lhs), Some(rhs)) = (lhs.as_unboxed_float(), ops::simple_f64(rhs)) {
        Some(Test::bit_of(lhs.partial_cmp(&rhs)))
    } else {
        of_others(lhs, rhs)
    }
}

#[inline(always)]
pub fn compare_fast(c: &mut Cursor, op: &op::Compare) -> Option<Flow> {
    c.put(op.dst, Value::bool(ordering(c.get(op.lhs), c.get(op.rhs))? & Test::new(op.operator, true).0 != 0))
}

pub fn compare(c: Cursor, op: &op::Compare) -> Result<Step> {
    c.give(op.dst, ops::compare(c.t, op.operator, c.get(op.lhs), c.get(op.rhs))?)
}

#[inline(always)]
pub fn jump_if_compare_fast(c: &mut Cursor, op: &op::JumpIfCompare) -> Option<Flow> {
    branch(ordering(c.get(op.lhs), c.get(op.rhs))? & op.test.0 != 0, op.target)
}

#[inline(always)]
pub fn jump_if_compare_const_fast(c: &mut Cursor, op: &op::JumpIfCompareConst) -> Option<Flow> {
    branch(ordering(c.get(op.lhs), c.constant(op.rhs))? & op.test.0 != 0, op.target)
}

fn passes(t: &Thread, test: Test, lhs: Value, rhs: Value) -> Result<bool> {
    Ok(ops::is_true(t, ops::compare(t, test.operator(), lhs, rhs)?)? == test.expected())
}

pub fn jump_if_compare(c: Cursor, op: &op::JumpIfCompare) -> Result<Step> {
    c.branch(passes(c.t, op.test, c.get(op.lhs), c.get(op.rhs))?, op.target)
}

pub fn jump_if_compare_const(c: Cursor, op: &op::JumpIfCompareConst) -> Result<Step> {
    c.branch(passes(c.t, op.test, c.get(op.lhs), c.constant(op.rhs))?, op.target)
}
