//! Jump threading, and the removal of code that cannot run or does nothing.

use super::{Step, targets, with_target};
use crate::bytecode::{Instruction, Test};

/// Bounds the search along a chain of `Goto`s, which may be a cycle.
const MAX_HOPS: usize = 16;

/// Sends each jump straight to where it ends up, and turns a `Goto` to a return into that return.
pub fn thread(steps: &mut [Step]) {
    for index in (0..steps.len()).rev() {
        let Some(mut target) = steps[index].instruction.jump_target() else { continue };
        for _ in 0..MAX_HOPS {
            let Instruction::Goto(goto) = steps[target].instruction else { break };
            target = goto.target.0 as usize;
        }
        let (destination, step) = (steps[target], &mut steps[index]);
        match (step.instruction, destination.instruction) {
            (Instruction::Goto(_), Instruction::Return(_)) => {
                (step.instruction, step.range) = (destination.instruction, destination.range);
            }
            (Instruction::Goto(_), Instruction::ReturnConst(_)) => step.instruction = destination.instruction,
            _ => step.instruction = with_target(step.instruction, |_| target),
        }
    }
}

pub fn reachable(steps: &[Step]) -> Vec<bool> {
    let mut reached = vec![false; steps.len()];
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(steps[index].side_exits().filter(|&target| !reached[target]));
            pending.extend(steps[index].instruction.falls_through().then_some(index + 1));
        }
    }
    reached
}

/// Tells which steps are still needed, given that a `Goto` to the next step is not, and that a branch around a `Goto`
/// can be the opposite branch instead.
pub fn shorten(steps: &mut [Step]) -> Vec<bool> {
    let is_target = targets(steps);
    let mut keep = vec![true; steps.len()];
    for index in 1..steps.len() {
        let Instruction::Goto(goto) = steps[index].instruction else { continue };
        let (target, previous) = (goto.target.0 as usize, steps[index - 1].instruction);
        if target == index + 1 {
            keep[index] = false;
        } else if let Some(opposite) = opposite(previous)
            && previous.jump_target() == Some(index + 1)
            && !is_target[index]
        {
            steps[index - 1].instruction = with_target(opposite, |_| target);
            keep[index] = false;
        }
    }
    keep
}

fn opposite(mut branch: Instruction) -> Option<Instruction> {
    let negate = |test: Test| Test::new(test.operator(), !test.expected());
    match &mut branch {
        Instruction::JumpIf(op) => op.expected = !op.expected,
        Instruction::JumpIfNone(op) => op.expected = !op.expected,
        Instruction::JumpIfIs(op) => op.expected = !op.expected,
        Instruction::JumpIfCompare(op) => op.test = negate(op.test),
        Instruction::JumpIfCompareConst(op) => op.test = negate(op.test),
        _ => return None,
    }
    Some(branch)
}
