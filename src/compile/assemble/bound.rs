//! Definite assignment: finds the `CheckBound`s that cannot fail.

use std::collections::BTreeSet;

use super::{Step, targets};
use crate::bytecode::{Access, Instruction};

/// Locals are tracked a word's worth at a time. Those past this many words keep their checks, so that the time stays
/// linear however many there are.
const MAX_WORDS: usize = 16;

/// Tells which steps are still needed. Every step must be reachable.
pub fn needed_checks(steps: &[Step], locals: usize, bound_on_entry: usize) -> Vec<bool> {
    let mut keep = vec![true; steps.len()];
    if steps.iter().any(|step| matches!(step.instruction, Instruction::CheckBound(_))) {
        let is_target = targets(steps);
        for first in (0..locals).step_by(64).take(MAX_WORDS) {
            let tracked = first..locals.min(first + 64);
            let mut flow = Flow {
                steps,
                is_target: &is_target,
                tracked,
                known: vec![None; steps.len()],
                pending: BTreeSet::new(),
            };
            flow.reach(0, flow.bits(0..bound_on_entry));
            while let Some(start) = flow.pending.pop_first() {
                flow.follow(start, &mut keep);
            }
        }
    }
    keep
}

struct Flow<'a> {
    steps: &'a [Step],
    is_target: &'a [bool],
    tracked: std::ops::Range<usize>,
    /// At each target, a bit for each tracked local that is bound on all the paths found so far.
    known: Vec<Option<u64>>,
    pending: BTreeSet<usize>,
}

impl Flow<'_> {
    fn bits(&self, registers: std::ops::Range<usize>) -> u64 {
        let tracked = registers.start.max(self.tracked.start)..registers.end.min(self.tracked.end);
        tracked.fold(0, |bits, register| bits | 1 << (register - self.tracked.start))
    }

    fn bit(&self, register: u16) -> u64 {
        self.bits(register.into()..usize::from(register) + 1)
    }

    fn reach(&mut self, target: usize, bound: u64) {
        let merged = Some(self.known[target].unwrap_or(u64::MAX) & bound);
        if std::mem::replace(&mut self.known[target], merged) != merged {
            self.pending.insert(target);
        }
    }

    /// Walks from `start` to the next target. The last walk over a check has the final word on it.
    fn follow(&mut self, start: usize, keep: &mut [bool]) {
        let mut bound = self.known[start].expect("a pending step has been reached");
        for (index, step) in self.steps.iter().enumerate().skip(start) {
            if index > start && self.is_target[index] {
                return self.reach(index, bound);
            }
            if let Some(handler) = step.handler {
                self.reach(handler.target as usize, bound);
            }
            let before = bound;
            match step.instruction {
                Instruction::Unbind(op) => bound &= !self.bit(op.local.0),
                Instruction::CheckBound(op) if self.bit(op.local.0) != 0 => {
                    bound |= self.bit(op.local.0);
                    keep[index] = bound != before;
                }
                other => other.for_each_access(|access, registers| {
                    if access == Access::Write {
                        bound |= self.bits(registers);
                    }
                }),
            }
            if let Some(target) = step.instruction.jump_target() {
                self.reach(target, bound);
            }
            match step.instruction {
                Instruction::ForIter(_) => bound = before,
                other if !other.falls_through() => return,
                _ => {}
            }
        }
    }
}
