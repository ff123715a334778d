//! Comparisons and short circuits, as values and as jumps.

use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr};

use super::{Generator, Label, Register};
use crate::bytecode::{CompareOp, Constant, Test};
use crate::compile::{fold, recurse};

/// A comparison operator, by the instructions that it needs. The flag is false for `is not` and `not in`.
enum Relation {
    Order(CompareOp),
    Identity(bool),
    Membership(bool),
}

fn relation(operator: CmpOp) -> Relation {
    match operator {
        CmpOp::Eq => Relation::Order(CompareOp::Eq),
        CmpOp::NotEq => Relation::Order(CompareOp::Ne),
        CmpOp::Lt => Relation::Order(CompareOp::Lt),
        CmpOp::LtE => Relation::Order(CompareOp::Le),
        CmpOp::Gt => Relation::Order(CompareOp::Gt),
        CmpOp::GtE => Relation::Order(CompareOp::Ge),
        CmpOp::Is | CmpOp::IsNot => Relation::Identity(operator == CmpOp::Is),
        CmpOp::In | CmpOp::NotIn => Relation::Membership(operator == CmpOp::In),
    }
}

impl<'a> Generator<'a> {
    /// Goes to `target` if `bool(condition) == expected`.
    pub(super) fn jump_if(&mut self, condition: &'a Expr, expected: bool, target: Label) {
        self.within(condition, |this| match this.fold(condition) {
            Some(constant) if fold::is_true(&constant) == expected => this.goto(target),
            Some(_) => {}
            None => recurse(|| this.branch(condition, expected, target)),
        });
    }

    fn branch(&mut self, condition: &'a Expr, expected: bool, target: Label) {
        let skip = self.label();
        // Where to go when a part before the last one settles the whole as `outcome`.
        let settled = |outcome: bool| if outcome == expected { target } else { skip };
        match condition {
            Expr::UnaryOp(not) if not.op == ast::UnaryOp::Not => self.jump_if(&not.operand, !expected, target),
            Expr::BoolOp(operation) if let [leading @ .., last] = &operation.values[..] => {
                let decisive = operation.op == BoolOp::Or;
                leading.iter().for_each(|value| self.jump_if(value, decisive, settled(decisive)));
                self.jump_if(last, expected, target);
            }
            Expr::If(choice) => {
                let otherwise = self.label();
                self.jump_if(&choice.test, false, otherwise);
                self.jump_if(&choice.body, expected, target);
                self.goto(skip);
                self.place(otherwise);
                self.jump_if(&choice.orelse, expected, target);
            }
            Expr::Compare(chain) if let [leading @ .., last] = chain.comparators() => {
                let mut lhs = self.operand(chain.first_operand());
                for (&operator, right) in chain.ops.iter().zip(leading) {
                    let rhs = self.operand(right);
                    self.jump_if_related(lhs, operator, rhs, false, settled(false));
                    lhs = rhs;
                }
                self.jump_if_compared(lhs, chain.ops[leading.len()], last, expected, target);
            }
            _ => emit!(self, JumpIf { src: self.operand(condition), target, expected }),
        }
        self.place(skip);
    }

    pub(super) fn jump_if_compared(
        &mut self,
        lhs: Register,
        operator: CmpOp,
        right: &'a Expr,
        expected: bool,
        target: Label,
    ) {
        match (relation(operator), self.fold(right)) {
            (Relation::Identity(same), Some(Constant::None)) => {
                emit!(self, JumpIfNone { src: lhs, target, expected: same == expected });
            }
            (Relation::Order(operator), Some(constant)) => {
                let test = Test::new(operator, expected);
                emit!(self, JumpIfCompareConst { lhs, target, rhs: self.constant(constant), test });
            }
            _ => {
                let rhs = self.last_comparand(operator, right);
                self.jump_if_related(lhs, operator, rhs, expected, target);
            }
        }
    }

    fn jump_if_related(&mut self, lhs: Register, operator: CmpOp, rhs: Register, expected: bool, target: Label) {
        match relation(operator) {
            Relation::Order(operator) => {
                emit!(self, JumpIfCompare { lhs, rhs, target, test: Test::new(operator, expected) })
            }
            Relation::Identity(same) => emit!(self, JumpIfIs { lhs, rhs, target, expected: same == expected }),
            Relation::Membership(_) => {
                self.relate(self.top, lhs, operator, rhs);
                emit!(self, JumpIf { src: self.top, target, expected });
            }
        }
    }

    fn last_comparand(&mut self, operator: CmpOp, right: &'a Expr) -> Register {
        if matches!(operator, CmpOp::In | CmpOp::NotIn) { self.collection(right) } else { self.operand(right) }
    }

    fn relate(&mut self, dst: Register, lhs: Register, operator: CmpOp, rhs: Register) {
        match relation(operator) {
            Relation::Order(operator) => emit!(self, Compare { dst, lhs, rhs, operator }),
            Relation::Identity(expected) => emit!(self, Is { dst, lhs, rhs, expected }),
            Relation::Membership(expected) => emit!(self, Contains { dst, item: lhs, container: rhs, expected }),
        }
    }

    pub(super) fn comparison(&mut self, dst: Register, chain: &'a ast::ExprCompare) {
        let [leading @ .., last] = chain.comparators() else { return };
        let result = if leading.is_empty() { dst } else { self.allocate(1) };
        let end = self.label();
        let mut lhs = self.operand(chain.first_operand());
        for (&operator, right) in chain.ops.iter().zip(leading) {
            let rhs = self.operand(right);
            self.relate(result, lhs, operator, rhs);
            emit!(self, JumpIf { src: result, target: end, expected: false });
            lhs = rhs;
        }
        let operator = chain.ops[leading.len()];
        let rhs = self.last_comparand(operator, last);
        self.relate(result, lhs, operator, rhs);
        self.place(end);
        self.copy(dst, result);
    }

    pub(super) fn short_circuit(&mut self, dst: Register, operation: &'a ast::ExprBoolOp) {
        let [leading @ .., last] = &operation.values[..] else { return };
        let (decisive, top, end) = (operation.op == BoolOp::Or, self.top, self.label());
        for value in leading {
            let next = self.label();
            self.settle_if(dst, value, decisive, end, next);
            self.top = top;
            self.place(next);
        }
        self.evaluate(dst, last);
        self.place(end);
    }

    /// If `bool(value) == decisive`, puts it in `dst` and goes to `end`. If not, goes to `next` or falls through.
    /// No value's truth is asked for twice.
    fn settle_if(&mut self, dst: Register, value: &'a Expr, decisive: bool, end: Label, next: Label) {
        let top = self.top;
        if let Expr::BoolOp(inner) = value
            && let [leading @ .., last] = &inner.values[..]
            && (inner.op == BoolOp::Or) != decisive
        {
            leading.iter().for_each(|value| self.jump_if(value, !decisive, next));
            return recurse(|| self.settle_if(dst, last, decisive, end, next));
        }
        let src = if dst == top { self.push(value) } else { self.operand(value) };
        if src == dst {
            emit!(self, JumpIf { src, target: end, expected: decisive });
        } else {
            emit!(self, JumpIf { src, target: next, expected: !decisive });
            self.copy(dst, src);
            self.goto_holding(dst, end);
        }
    }

    pub(super) fn conditional(&mut self, dst: Register, choice: &'a ast::ExprIf) {
        let (otherwise, end) = (self.label(), self.label());
        self.jump_if(&choice.test, false, otherwise);
        self.evaluate(dst, &choice.body);
        self.goto_holding(dst, end);
        self.place(otherwise);
        self.evaluate(dst, &choice.orelse);
        self.place(end);
    }

    /// Keeps `result` alive across the jump, though it may be the free register at `top`.
    fn goto_holding(&mut self, result: Register, target: Label) {
        let top = self.top;
        self.top = top.max(result + 1);
        self.goto(target);
        self.top = top;
    }
}
