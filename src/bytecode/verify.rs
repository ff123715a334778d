//! Checks the promises that the interpreter relies on without checking.

use super::{Access, Body, Constant, Instruction, Role, Unit};

/// What a register is sure to hold, from the least useful.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contents {
    Garbage,
    MaybeUnbound,
    Bound,
}

impl Unit {
    /// Checks this code and all the code inside it. The error names the first broken promise.
    pub fn verify(&self) -> Result<(), String> {
        let body = self.body();
        if body.notes.len() != body.instructions.len() || body.instructions.is_empty() {
            return Err(format!("{}: there must be instructions, each with a note", self.qualified_name));
        }
        let locate = |(index, problem): (usize, String)| {
            format!("{}, line {}, instruction {index}: {problem}", self.qualified_name, body.notes[index].span.line)
        };
        for index in 0..body.instructions.len() {
            self.check_ranges(index).map_err(|problem| locate((index, problem.to_owned())))?;
        }
        check_reads(body, self.bound_on_entry()).map_err(locate)?;
        body.constants.iter().try_for_each(|constant| match constant {
            Constant::Code(unit) => unit.verify(),
            _ => Ok(()),
        })
    }

    fn check_ranges(&self, index: usize) -> Result<(), &'static str> {
        let body = self.body();
        let (instruction, note, length) = (body.instructions[index], body.notes[index], body.instructions.len());
        let live = usize::from(note.live_registers);
        let mut outcome = Ok(());
        let mut require = |holds: bool, problem| outcome = outcome.and(if holds { Ok(()) } else { Err(problem) });

        require((body.locals.len()..=body.register_count.into()).contains(&live), "live_registers is out of range");
        require(index + 1 < length || !instruction.falls_through(), "control falls off the end");
        instruction.for_each_access(|_, registers| require(registers.end <= live, "an operand is not live"));
        instruction.for_each_operand(|role, raw| match (role, body.constants.get(raw as usize)) {
            (Role::Jump, _) => require((raw as usize) < length, "the jump is out of range"),
            (Role::Const, constant) => require(constant.is_some(), "there is no such constant"),
            (Role::Site, constant) => {
                require(matches!(constant, Some(Constant::Str(_) | Constant::OddName(_))), "the site has no name")
            }
            _ => {}
        });
        if let Some(handler) = note.handler {
            let in_range = (handler.target as usize) < length && handler.register < body.register_count;
            require(in_range, "the handler is out of range");
        }
        let is_free = |index: u16| usize::from(index) < self.free_names.len();
        match instruction {
            Instruction::LoadFree(op) => require(is_free(op.index), "there is no such free variable"),
            Instruction::LoadFreeCell(op) => require(is_free(op.index), "there is no such free variable"),
            _ => {}
        }
        outcome
    }
}

/// Follows every path, with the collector and an exception striking at every instruction.
fn check_reads(body: &Body, bound_on_entry: usize) -> Result<(), (usize, String)> {
    let mut entry = vec![Contents::Garbage; body.register_count.into()];
    entry[..body.locals.len()].fill(Contents::MaybeUnbound);
    entry[..bound_on_entry].fill(Contents::Bound);
    let mut states = vec![None; body.instructions.len()];
    states[0] = Some(entry);
    let mut pending = std::collections::BTreeSet::from([0]);

    while let Some(index) = pending.pop_first() {
        let (instruction, note) = (body.instructions[index], body.notes[index]);
        let mut before: Vec<Contents> = states[index].clone().expect("a pending instruction has been reached");
        before[note.live_registers.into()..].fill(Contents::Garbage);
        if let Some(register) = unreadable_input(body, index, &before) {
            return Err((index, format!("register {register} may be unwritten, unbound or dead")));
        }
        if let Some(window) = instruction.call_window() {
            before[window.0.into()..].fill(Contents::Garbage);
        }
        let after = after(instruction, &before);

        let mut reach = |target: usize, state: &[Contents]| {
            let merged = match &states[target] {
                Some(known) => known.iter().zip(state).map(|(&a, &b)| a.min(b)).collect(),
                None => state.to_vec(),
            };
            if states[target].as_ref() != Some(&merged) {
                states[target] = Some(merged);
                pending.insert(target);
            }
        };
        if let Some(target) = instruction.jump_target() {
            reach(target, &after);
        }
        if instruction.falls_through() {
            reach(index + 1, if matches!(instruction, Instruction::ForIter(_)) { &before } else { &after });
        }
        if let Some(handler) = note.handler {
            before[usize::from(handler.register)] = Contents::Bound;
            reach(handler.target as usize, &before);
        }
    }
    Ok(())
}

fn unreadable_input(body: &Body, index: usize, state: &[Contents]) -> Option<usize> {
    let instruction = body.instructions[index];
    let needed = match instruction {
        Instruction::CheckBound(_) | Instruction::MakeCell(_) => Contents::MaybeUnbound,
        _ => Contents::Bound,
    };
    let shown = body.comprehension_locals.iter().filter(|variable| variable.instructions.contains(&(index as u32)));
    let implicit = shown.map(|variable| variable.register).chain(body.notes[index].handling);
    let mut unreadable = implicit.map(usize::from).find(|&register| state[register] != Contents::Bound);
    instruction.for_each_access(|access, mut registers| {
        if access == Access::Read {
            unreadable = unreadable.or(registers.find(|&register| state[register] < needed));
        }
    });
    unreadable
}

fn after(instruction: Instruction, before: &[Contents]) -> Vec<Contents> {
    let mut state = before.to_vec();
    match instruction {
        Instruction::Unbind(op) => state[usize::from(op.local.0)] = Contents::MaybeUnbound,
        Instruction::CheckBound(op) => state[usize::from(op.local.0)] = Contents::Bound,
        _ => instruction.for_each_access(|access, registers| {
            if access == Access::Write {
                state[registers].fill(Contents::Bound);
            }
        }),
    }
    state
}
