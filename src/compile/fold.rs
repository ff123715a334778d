//! Evaluates constant expressions, when the result is small and sure to be what running them gives.

use std::cell::RefCell;

use foldhash::HashSet;
use ruff_python_ast::{Expr, ExprContext, Operator, UnaryOp};

use super::{Source, literals, recurse};
use crate::bytecode::Constant;

/// The longest string that an operator may produce.
const MAX_LENGTH: usize = 4096;
/// Integers up to here convert to floats exactly.
const MAX_EXACT: u64 = 1 << 53;

pub struct Folder<'a> {
    source: &'a Source<'a>,
    debug: bool,
    /// Each level of an expression asks about the levels below it, so remembering failures keeps that linear.
    not_constant: RefCell<HashSet<*const Expr>>,
}

impl<'a> Folder<'a> {
    pub fn new(source: &'a Source<'a>, debug: bool) -> Folder<'a> {
        Folder { source, debug, not_constant: RefCell::default() }
    }

    pub fn fold(&self, expression: &Expr) -> Option<Constant> {
        Some(match expression {
            Expr::NoneLiteral(_) => Constant::None,
            Expr::EllipsisLiteral(_) => Constant::Ellipsis,
            Expr::BooleanLiteral(literal) => Constant::Bool(literal.value),
            Expr::NumberLiteral(literal) => literals::number(self.source, &literal.value, literal.range),
            Expr::StringLiteral(literal) => Constant::Str(literals::string(self.source, literal).into()),
            Expr::BytesLiteral(literal) => Constant::Bytes(literal.value.bytes().collect()),
            Expr::Name(name) if name.id.as_str() == "__debug__" => Constant::Bool(self.debug),
            Expr::BinOp(_) | Expr::UnaryOp(_) | Expr::Tuple(_) | Expr::Slice(_) => {
                if self.not_constant.borrow().contains(&std::ptr::from_ref(expression)) {
                    return None;
                }
                let folded = recurse(|| self.fold_compound(expression));
                if folded.is_none() {
                    self.not_constant.borrow_mut().insert(expression);
                }
                folded?
            }
            _ => return None,
        })
    }

    pub fn fold_all<'e>(&self, items: impl IntoIterator<Item = &'e Expr>) -> Option<Box<[Constant]>> {
        items.into_iter().map(|item| self.fold(item)).collect()
    }

    fn fold_compound(&self, expression: &Expr) -> Option<Constant> {
        match expression {
            Expr::BinOp(operation) => binary(operation.op, &self.fold(&operation.left)?, &self.fold(&operation.right)?),
            Expr::UnaryOp(operation) => unary(operation.op, self.fold(&operation.operand)?),
            Expr::Tuple(tuple) if tuple.ctx == ExprContext::Load => self.fold_all(&tuple.elts).map(Constant::Tuple),
            Expr::Slice(slice) => {
                let part = |part: &Option<Box<Expr>>| part.as_ref().map_or(Some(Constant::None), |it| self.fold(it));
                Some(Constant::Slice(Box::new([part(&slice.lower)?, part(&slice.upper)?, part(&slice.step)?])))
            }
            _ => None,
        }
    }
}

pub fn is_true(constant: &Constant) -> bool {
    match constant {
        Constant::None => false,
        Constant::Bool(value) => *value,
        Constant::Int(value) => *value != 0,
        Constant::Float(value) => *value != 0.0,
        Constant::Complex { real, imaginary } => *real != 0.0 || *imaginary != 0.0,
        Constant::Str(bytes) | Constant::OddName(bytes) | Constant::Bytes(bytes) => !bytes.is_empty(),
        Constant::Tuple(items) | Constant::FrozenSet(items) => !items.is_empty(),
        Constant::Ellipsis | Constant::BigInt { .. } | Constant::Slice(_) | Constant::Code(_) => true,
    }
}

fn to_integer(constant: &Constant) -> Option<i128> {
    match constant {
        Constant::Int(value) => Some((*value).into()),
        Constant::BigInt { negative, limbs } if limbs.len() <= 2 => {
            let magnitude = i128::try_from(limbs.iter().rfold(0, |sum, &limb| sum << 64 | u128::from(limb))).ok()?;
            Some(if *negative { -magnitude } else { magnitude })
        }
        _ => None,
    }
}

fn from_integer(value: i128) -> Constant {
    i64::try_from(value).map(Constant::Int).unwrap_or_else(|_| {
        let limbs = [value.unsigned_abs() as u64, (value.unsigned_abs() >> 64) as u64];
        Constant::BigInt { negative: value < 0, limbs: limbs[..if limbs[1] == 0 { 1 } else { 2 }].into() }
    })
}

fn to_float(constant: &Constant) -> Option<f64> {
    match *constant {
        Constant::Float(value) => Some(value),
        Constant::Int(value) if value.unsigned_abs() <= MAX_EXACT => Some(value as f64),
        _ => None,
    }
}

fn unary(operator: UnaryOp, operand: Constant) -> Option<Constant> {
    Some(match (operator, to_integer(&operand), operand) {
        (UnaryOp::Not, _, operand) => Constant::Bool(!is_true(&operand)),
        (UnaryOp::Invert, Some(value), _) => from_integer(!value),
        (UnaryOp::USub, Some(value), _) => from_integer(-value),
        (UnaryOp::USub, _, Constant::BigInt { negative, limbs }) => Constant::BigInt { negative: !negative, limbs },
        (UnaryOp::USub, _, Constant::Float(value)) => Constant::Float(-value),
        (UnaryOp::USub, _, Constant::Complex { real, imaginary }) => {
            Constant::Complex { real: -real, imaginary: -imaginary }
        }
        (UnaryOp::UAdd, _, number @ (Constant::Int(_) | Constant::Float(_))) => number,
        _ => return None,
    })
}

fn binary(operator: Operator, lhs: &Constant, rhs: &Constant) -> Option<Constant> {
    if let (Some(lhs), Some(rhs), false) = (to_integer(lhs), to_integer(rhs), operator == Operator::Div) {
        return integer_binary(operator, lhs, rhs).map(from_integer);
    }
    match (operator, lhs, rhs) {
        (_, Constant::Str(text), _) => sequence_binary(operator, text, lhs, rhs).map(Constant::Str),
        (_, Constant::Bytes(bytes), _) => sequence_binary(operator, bytes, lhs, rhs).map(Constant::Bytes),
        (Operator::Add, _, &Constant::Complex { real, imaginary }) => {
            Some(Constant::Complex { real: to_float(lhs)? + real, imaginary })
        }
        (Operator::Sub, _, &Constant::Complex { real, imaginary }) => {
            Some(Constant::Complex { real: to_float(lhs)? - real, imaginary: -imaginary })
        }
        _ => float_binary(operator, to_float(lhs)?, to_float(rhs)?).map(Constant::Float),
    }
}

fn integer_binary(operator: Operator, lhs: i128, rhs: i128) -> Option<i128> {
    match operator {
        Operator::Add => lhs.checked_add(rhs),
        Operator::Sub => lhs.checked_sub(rhs),
        Operator::Mult => lhs.checked_mul(rhs),
        Operator::FloorDiv if rhs > 0 => Some(lhs.div_euclid(rhs)),
        Operator::Mod if rhs > 0 => Some(lhs.rem_euclid(rhs)),
        Operator::Pow => lhs.checked_pow(rhs.try_into().ok()?),
        Operator::LShift => lhs.checked_mul(2i128.checked_pow(rhs.try_into().ok()?)?),
        Operator::RShift => lhs.checked_shr(rhs.try_into().ok()?),
        Operator::BitAnd => Some(lhs & rhs),
        Operator::BitOr => Some(lhs | rhs),
        Operator::BitXor => Some(lhs ^ rhs),
        _ => None,
    }
}

fn float_binary(operator: Operator, lhs: f64, rhs: f64) -> Option<f64> {
    let result = match operator {
        Operator::Add => lhs + rhs,
        Operator::Sub => lhs - rhs,
        Operator::Mult => lhs * rhs,
        Operator::Div => lhs / rhs,
        _ => return None,
    };
    result.is_finite().then_some(result)
}

/// `items` are the contents of `lhs`.
fn sequence_binary(operator: Operator, items: &[u8], lhs: &Constant, rhs: &Constant) -> Option<Box<[u8]>> {
    match (operator, lhs, rhs) {
        (Operator::Add, Constant::Str(_), Constant::Str(more))
        | (Operator::Add, Constant::Bytes(_), Constant::Bytes(more)) => {
            (items.len() + more.len() <= MAX_LENGTH).then(|| [items, more].concat().into())
        }
        (Operator::Mult, _, &Constant::Int(times)) => {
            let times = usize::try_from(times).ok()?;
            (items.len().checked_mul(times)? <= MAX_LENGTH).then(|| items.repeat(times).into())
        }
        _ => None,
    }
}
