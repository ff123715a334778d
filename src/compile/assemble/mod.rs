//! Turns the draft of a function into its body: tidies the jumps, drops needless checks, and numbers what is left.

mod bound;
mod jumps;

use std::ops::Range;

use ruff_text_size::TextRange;

use super::Source;
use crate::bytecode::{Body, ComprehensionLocal, Constant, Handler, Instruction, Jump, Local, Note, Role, op};

/// The dispatch loop polls, and checks the native stack, only where a jump is taken.
const MAX_STRAIGHT_RUN: usize = 128;

/// An instruction, and what will become its note.
#[derive(Clone, Copy)]
pub struct Step {
    pub instruction: Instruction,
    pub range: TextRange,
    /// The count of registers in use, not counting the instruction's own.
    pub top: u16,
    pub handler: Option<Handler>,
    pub handling: Option<u16>,
    /// It runs only after an exception, so it belongs at the end, out of the way.
    pub is_cold: bool,
}

/// Code whose jumps and handlers name labels, not instructions.
#[derive(Default)]
pub struct Draft {
    pub steps: Vec<Step>,
    /// The step that each label marks.
    pub labels: Vec<usize>,
    pub constants: Vec<Constant>,
    pub locals: Vec<Local>,
    /// Their `instructions` index `steps`.
    pub comprehension_locals: Vec<ComprehensionLocal>,
}

/// The first `bound_on_entry` locals start bound, and the first `pinned` constants keep their places.
pub fn assemble(mut draft: Draft, source: &Source, bound_on_entry: usize, pinned: usize) -> Body {
    let labels = std::mem::take(&mut draft.labels);
    draft.retarget(|label| labels[label]);
    if draft.steps.iter().any(|step| step.is_cold) {
        let mut order: Vec<usize> = (0..draft.steps.len()).collect();
        order.sort_by_key(|&index| draft.steps[index].is_cold);
        draft.rearrange(&order);
    }
    jumps::thread(&mut draft.steps);
    draft.retain(&jumps::reachable(&draft.steps));
    draft.retain(&bound::needed_checks(&draft.steps, draft.locals.len(), bound_on_entry));
    let keep = jumps::shorten(&mut draft.steps);
    draft.retain(&keep);
    draft.break_long_runs();
    draft.into_body(source, pinned)
}

impl Draft {
    /// Puts a `Goto` to the next step wherever `MAX_STRAIGHT_RUN` steps could run with no jump taken.
    fn break_long_runs(&mut self) {
        let (mut order, mut breaks, mut run) = (Vec::with_capacity(self.steps.len()), Vec::new(), 0);
        for (index, step) in self.steps.iter().enumerate() {
            if run == MAX_STRAIGHT_RUN {
                breaks.push(order.len());
                order.push(index);
                run = 0;
            }
            order.push(index);
            run = if step.instruction.falls_through() { run + 1 } else { 0 };
        }
        if !breaks.is_empty() {
            self.rearrange(&order);
        }
        for at in breaks {
            let step = &mut self.steps[at];
            step.top = step.live_registers();
            step.instruction = op::Goto { target: Jump(at as i32 + 1) }.into();
        }
    }

    fn retarget(&mut self, new: impl Fn(usize) -> usize) {
        for step in &mut self.steps {
            step.instruction = with_target(step.instruction, &new);
            if let Some(handler) = &mut step.handler {
                handler.target = new(handler.target as usize) as u32;
            }
        }
    }

    fn retain(&mut self, keep: &[bool]) {
        if keep.contains(&false) {
            self.rearrange(&(0..keep.len()).filter(|&index| keep[index]).collect::<Vec<_>>());
        }
    }

    /// Keeps the steps that `order` lists. Whatever led to one that is left out now leads to the one after it.
    fn rearrange(&mut self, order: &[usize]) {
        let mut moved = vec![usize::MAX; self.steps.len()];
        order.iter().enumerate().for_each(|(new, &old)| moved[old] = new);
        moved.push(order.len());
        for old in (0..self.steps.len()).rev() {
            if moved[old] == usize::MAX {
                moved[old] = moved[old + 1];
            }
        }
        self.steps = order.iter().map(|&old| self.steps[old]).collect();
        self.retarget(|old| moved[old]);
        for variable in &mut self.comprehension_locals {
            let Range { start, end } = variable.instructions;
            variable.instructions = moved[start as usize] as u32..moved[end as usize] as u32;
        }
    }

    fn into_body(self, source: &Source, pinned: usize) -> Body {
        let Draft { steps, constants, locals, comprehension_locals, .. } = self;
        let mut body = Body { locals, comprehension_locals, ..Body::default() };
        body.constants.extend_from_slice(&constants[..pinned]);
        let mut unplaced: Vec<_> = constants.into_iter().map(Some).collect();
        let mut places: Vec<u64> = (0..unplaced.len() as u64).collect();

        for step in steps {
            body.instructions.push(step.instruction.map_operands(|role, raw| {
                if !matches!(role, Role::Const | Role::Site) || (raw as usize) < pinned {
                    return raw;
                }
                if let Some(constant) = unplaced[raw as usize].take() {
                    places[raw as usize] = body.constants.len() as u64;
                    body.constants.push(constant);
                }
                places[raw as usize]
            }));
            let live_registers = step.live_registers();
            let caught = step.handler.map_or(0, |handler| handler.register + 1);
            body.register_count = body.register_count.max(live_registers).max(caught);
            let span = source.span(step.range);
            body.notes.push(Note { span, live_registers, handler: step.handler, handling: step.handling });
        }
        body
    }
}

fn with_target(instruction: Instruction, new: impl Fn(usize) -> usize) -> Instruction {
    instruction.map_operands(|role, raw| if role == Role::Jump { new(raw as usize) as u64 } else { raw })
}

/// Whether a jump or a handler leads to each step.
fn targets(steps: &[Step]) -> Vec<bool> {
    let mut is_target = vec![false; steps.len()];
    steps.iter().flat_map(Step::side_exits).for_each(|target| is_target[target] = true);
    is_target
}

impl Step {
    fn live_registers(&self) -> u16 {
        let mut count = self.top;
        self.instruction.for_each_access(|_, registers| count = count.max(registers.end as u16));
        count
    }

    fn side_exits(&self) -> impl Iterator<Item = usize> + use<> {
        self.instruction.jump_target().into_iter().chain(self.handler.map(|handler| handler.target as usize))
    }
}
