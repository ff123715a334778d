//! Expressions in general, and the simpler ones in particular.

use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Generator, Register};
use crate::bytecode::{BinaryOp, Constant, Form, Intrinsic, UnaryOp};
use crate::compile::recurse;

impl<'a> Generator<'a> {
    /// Evaluates `expression` into `dst`, which is written last. Leaves `top` as it was.
    pub(super) fn evaluate(&mut self, dst: Register, expression: &'a Expr) {
        self.within(expression, |this| match this.fold(expression) {
            Some(constant) => this.load_constant(dst, constant),
            None if this.source.has_failed() => {}
            None => recurse(|| this.compute(dst, expression)),
        });
    }

    /// Evaluates `expression` into a new temporary.
    pub(super) fn push(&mut self, expression: &'a Expr) -> Register {
        self.push_with(|this, dst| this.evaluate(dst, expression))
    }

    /// A register that holds the value of `expression` for the rest of the statement: a local's own if possible.
    pub(super) fn operand(&mut self, expression: &'a Expr) -> Register {
        self.operand_held_from(expression, expression.end())
    }

    /// As `operand`, when the source from `from` on runs while the value is held.
    pub(super) fn operand_held_from(&mut self, expression: &'a Expr, from: TextSize) -> Register {
        match expression {
            Expr::Name(name) if let Some(register) = self.stable_register(name, from) => {
                self.within(name, |this| this.check_bound(&name.id));
                register
            }
            Expr::Named(named)
                if let Some(register) =
                    named.target.as_name_expr().and_then(|name| self.stable_register(name, from)) =>
            {
                self.evaluate(register, &named.value);
                register
            }
            _ => self.push(expression),
        }
    }

    pub(super) fn operand_or_none(&mut self, expression: Option<&'a Expr>) -> Register {
        match expression {
            Some(expression) => self.operand(expression),
            None => self.push_constant(Constant::None),
        }
    }

    pub(super) fn discard(&mut self, expression: &'a Expr) {
        if self.fold(expression).is_none() {
            self.within(expression, |this| this.operand(expression));
        }
    }

    fn compute(&mut self, dst: Register, expression: &'a Expr) {
        match expression {
            Expr::Name(name) => self.load_name(dst, &name.id),
            Expr::Named(named) => {
                let value = self.operand(&named.value);
                self.assign(&named.target, value);
                self.copy(dst, value);
            }
            Expr::BinOp(operation) => self.binary_expression(dst, operation),
            Expr::UnaryOp(operation) => self.unary(dst, operation),
            Expr::BoolOp(operation) => self.short_circuit(dst, operation),
            Expr::Compare(comparison) => self.comparison(dst, comparison),
            Expr::If(choice) => self.conditional(dst, choice),
            Expr::Attribute(attribute) => self.load_attribute(dst, attribute),
            Expr::Subscript(subscript) => self.subscript(dst, subscript),
            Expr::Slice(slice) => {
                let [start, stop, step] =
                    [&slice.lower, &slice.upper, &slice.step].map(|part| self.operand_or_none(part.as_deref()));
                emit!(self, BuildSlice { dst, start, stop, step });
            }
            Expr::Call(call) => self.call(dst, call),
            Expr::Lambda(lambda) => self.lambda(dst, lambda),
            Expr::Tuple(tuple) => self.tuple(dst, &tuple.elts),
            Expr::List(list) => self.list(dst, &list.elts),
            Expr::Set(set) => self.set(dst, &set.elts),
            Expr::Dict(dict) => self.dict(dst, &dict.items),
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => self.comprehension(dst, expression),
            Expr::Generator(generator) => self.generator_expression(dst, generator),
            Expr::FString(string) => self.f_string(dst, string),
            Expr::TString(string) => self.t_string(dst, string),
            Expr::Yield(node) => emit!(self, Yield { dst, src: self.operand_or_none(node.value.as_deref()) }),
            Expr::YieldFrom(node) => self.delegate_to(dst, Intrinsic::YieldFromIter, &node.value),
            Expr::Await(node) => self.delegate_to(dst, Intrinsic::Awaitable, &node.value),
            Expr::Starred(_) => self.source.error(expression, "can't use starred expression here"),
            _ => unreachable!("literals are folded, and IPython's commands are not parsed"),
        }
    }

    fn unary(&mut self, dst: Register, operation: &'a ast::ExprUnaryOp) {
        let src = self.operand(&operation.operand);
        let operator = match operation.op {
            ast::UnaryOp::Not => return emit!(self, Not { dst, src }),
            ast::UnaryOp::USub => UnaryOp::Negative,
            ast::UnaryOp::UAdd => UnaryOp::Positive,
            ast::UnaryOp::Invert => UnaryOp::Invert,
        };
        emit!(self, Unary { dst, src, operator });
    }

    fn binary_expression(&mut self, dst: Register, operation: &'a ast::ExprBinOp) {
        if matches!(operation.op, Operator::Add | Operator::Mult)
            && let Some(number @ (Constant::Int(_) | Constant::Float(_))) = self.fold(&operation.left)
        {
            let lhs = self.operand(&operation.right);
            return self.binary_with_constant(dst, lhs, binary_operator(operation.op), number, Form::Swapped);
        }
        if operation.op == Operator::Mod && self.simple_percent_format(dst, operation).is_some() {
            return;
        }
        let lhs = self.operand(&operation.left);
        self.binary(dst, lhs, operation.op, &operation.right, Form::Plain);
    }

    pub(super) fn binary(&mut self, dst: Register, lhs: Register, operator: Operator, right: &'a Expr, form: Form) {
        let operator = binary_operator(operator);
        if let Some(constant) = self.fold(right) {
            return self.binary_with_constant(dst, lhs, operator, constant, form);
        }
        let rhs = self.operand(right);
        match operator {
            BinaryOp::Add => emit!(self, Add { dst, lhs, rhs, form }),
            BinaryOp::Subtract => emit!(self, Subtract { dst, lhs, rhs, form }),
            BinaryOp::Multiply => emit!(self, Multiply { dst, lhs, rhs, form }),
            BinaryOp::Divide => emit!(self, Divide { dst, lhs, rhs, form }),
            _ => emit!(self, Binary { dst, lhs, rhs, operator, form }),
        }
    }

    pub(super) fn binary_with_constant(
        &mut self,
        dst: Register,
        lhs: Register,
        operator: BinaryOp,
        rhs: Constant,
        form: Form,
    ) {
        let rhs = self.constant(rhs);
        match operator {
            BinaryOp::Add => emit!(self, AddConst { dst, lhs, rhs, form }),
            BinaryOp::Subtract => emit!(self, SubtractConst { dst, lhs, rhs, form }),
            BinaryOp::Multiply => emit!(self, MultiplyConst { dst, lhs, rhs, form }),
            _ => emit!(self, BinaryConst { dst, lhs, rhs, operator, form }),
        }
    }

    fn load_attribute(&mut self, dst: Register, attribute: &'a ast::ExprAttribute) {
        if let Some(window) = self.super_attribute(attribute, false) {
            return self.copy(dst, window);
        }
        let object = self.operand(&attribute.value);
        self.point_at_attribute(attribute);
        emit!(self, LoadAttr { dst, object, site: self.name(&attribute.attr) });
    }

    /// In a chain that spans lines, a traceback should show the line of the attribute's name.
    pub(super) fn point_at_attribute(&mut self, attribute: &ast::ExprAttribute) {
        if self.source.line(self.at.start()) != self.source.line(attribute.attr.start()) {
            self.at = TextRange::new(attribute.attr.start(), self.at.end());
        }
    }

    fn subscript(&mut self, dst: Register, subscript: &'a ast::ExprSubscript) {
        let container = self.operand(&subscript.value);
        match (self.fold(&subscript.slice), &*subscript.slice) {
            (Some(key), _) => emit!(self, GetItemConst { dst, container, key: self.constant(key) }),
            (None, Expr::Slice(slice @ ast::ExprSlice { step: None, .. })) => {
                let [start, stop] = [&slice.lower, &slice.upper].map(|part| self.operand_or_none(part.as_deref()));
                emit!(self, GetSlice { dst, container, start, stop });
            }
            (None, key) => emit!(self, GetItem { dst, container, key: self.operand(key) }),
        }
    }

    fn delegate_to(&mut self, dst: Register, to_iterator: Intrinsic, value: &'a Expr) {
        let top = self.top;
        let src = self.operand(value);
        self.top = top;
        let result = self.push_delegated(to_iterator, src);
        self.copy(dst, result);
    }

    /// Runs the iterator that `to_iterator` makes of `src` to its end. `src` may be the free register at `top`.
    pub(super) fn push_delegated(&mut self, to_iterator: Intrinsic, src: Register) -> Register {
        self.push_with(|this, value| {
            let iterator = this.allocate(2) + 1;
            this.apply(iterator, to_iterator, src);
            this.load_constant(value, Constant::None);
            emit!(this, Delegate { value, iterator });
        })
    }
}

fn binary_operator(operator: Operator) -> BinaryOp {
    match operator {
        Operator::Add => BinaryOp::Add,
        Operator::Sub => BinaryOp::Subtract,
        Operator::Mult => BinaryOp::Multiply,
        Operator::MatMult => BinaryOp::MatrixMultiply,
        Operator::Div => BinaryOp::Divide,
        Operator::Mod => BinaryOp::Remainder,
        Operator::Pow => BinaryOp::Power,
        Operator::LShift => BinaryOp::ShiftLeft,
        Operator::RShift => BinaryOp::ShiftRight,
        Operator::BitOr => BinaryOp::Or,
        Operator::BitXor => BinaryOp::Xor,
        Operator::BitAnd => BinaryOp::And,
        Operator::FloorDiv => BinaryOp::FloorDivide,
    }
}
