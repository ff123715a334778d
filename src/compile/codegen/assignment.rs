//! Assignment and deletion.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::displays::{CHUNK, has_star};
use super::{Generator, Register};
use crate::bytecode::Form;
use crate::compile::recurse;

fn items(expression: &Expr) -> Option<&[Expr]> {
    match expression {
        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => Some(elts),
        _ => None,
    }
}

impl<'a> Generator<'a> {
    pub(super) fn assignment(&mut self, targets: &'a [Expr], value: &'a Expr) {
        if let [target] = targets {
            return self.assign_expression(target, value);
        }
        let src = self.push(value);
        targets.iter().for_each(|target| self.assign(target, src));
    }

    pub(super) fn assign_expression(&mut self, target: &'a Expr, value: &'a Expr) {
        if let Some(dst) = self.local_register(target) {
            self.evaluate(dst, value);
        } else if let (Some(targets), Some(values)) = (items(target), items(value))
            && targets.len() == values.len()
            && (1..=CHUNK).contains(&targets.len())
            && !has_star(targets)
            && !has_star(values)
        {
            self.assign_in_parallel(targets, values);
        } else {
            let src = self.operand_held_from(value, target.start());
            self.assign(target, src);
        }
    }

    /// `a, b = c, d`, with no tuple.
    fn assign_in_parallel(&mut self, targets: &'a [Expr], values: &'a [Expr]) {
        let locals: Vec<_> = targets.iter().map(|target| self.local_register(target)).collect();
        let is_flat = targets.iter().all(|target| items(target).is_none());
        // When only distinct locals are assigned, their order cannot be seen, and the last can be written at once.
        let last = targets.len() - 1;
        let direct = locals[last].filter(|_| !locals.contains(&None) && !locals[..last].contains(&locals[last]));

        let mut sources = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let local = self.local_register(value);
            let is_overwritten = local.is_some() && (locals[..index].contains(&local) || local == direct);
            match direct {
                Some(dst) if index == last => self.evaluate(dst, value),
                _ if is_flat && !is_overwritten && !value.is_named_expr() => {
                    sources.push(self.operand_held_from(value, targets[0].start()));
                }
                _ => sources.push(self.push(value)),
            }
        }
        targets.iter().zip(sources).for_each(|(target, src)| self.assign(target, src));
    }

    /// As `assign`, for a value that is in its target's register or in the free register at `top`.
    pub(super) fn assign_fresh(&mut self, target: &'a Expr, src: Register) {
        self.within(target, |this| {
            this.top = this.top.max(src + 1);
            this.assign(target, src);
        });
    }

    pub(super) fn assign(&mut self, target: &'a Expr, src: Register) {
        self.within(target, |this| match target {
            Expr::Name(name) => this.store_name(&name.id, src),
            Expr::Attribute(attribute) => {
                let object = this.operand(&attribute.value);
                this.point_at_attribute(attribute);
                emit!(this, StoreAttr { object, src, site: this.name(&attribute.attr) });
            }
            Expr::Subscript(item) => {
                emit!(this, SetItem { container: this.operand(&item.value), key: this.operand(&item.slice), src });
            }
            _ => match items(target) {
                Some(targets) => recurse(|| this.unpack(targets, src)),
                None => this.source.error(target, "starred assignment target must be in a list or tuple"),
            },
        });
    }

    fn unpack(&mut self, targets: &'a [Expr], src: Register) {
        if let Some(first) = self.local_window(targets) {
            return emit!(self, Unpack { first, count: targets.len() as u16, src });
        }
        let mut stars = targets.iter().enumerate().filter(|(_, target)| target.is_starred_expr());
        let star = stars.next().map(|(index, _)| index);
        if stars.next().is_some() {
            self.source.error(self.at, "multiple starred expressions in assignment");
        }
        let first = self.push_unpacked(src, targets.len(), star);
        for (target, src) in targets.iter().zip(first..self.top) {
            self.assign(target.as_starred_expr().map_or(target, |starred| &starred.value), src);
        }
    }

    /// Unpacks `src` into `count` new temporaries, of which the one at `star` takes a list.
    pub(super) fn push_unpacked(&mut self, src: Register, count: usize, star: Option<usize>) -> Register {
        let first = self.allocate(count);
        match star {
            Some(star) => {
                emit!(self, UnpackStarred { first, before: star as u16, after: (count - star - 1) as u16, src })
            }
            None => emit!(self, Unpack { first, count: count as u16, src }),
        }
        first
    }

    pub(super) fn augmented_assignment(&mut self, node: &'a ast::StmtAugAssign) {
        let update = |this: &mut Self, dst, lhs| {
            this.within(node, |this| this.binary(dst, lhs, node.op, &node.value, Form::InPlace))
        };
        self.at = node.target.range();
        match &*node.target {
            Expr::Attribute(attribute) => {
                let (object, site) = (self.operand(&attribute.value), self.name(&attribute.attr));
                self.point_at_attribute(attribute);
                let src = self.push_with(|this, dst| emit!(this, LoadAttr { dst, object, site }));
                update(self, src, src);
                emit!(self, StoreAttr { object, src, site });
            }
            Expr::Subscript(item) => {
                let (container, key) = (self.operand(&item.value), self.operand(&item.slice));
                let src = self.push_with(|this, dst| emit!(this, GetItem { dst, container, key }));
                update(self, src, src);
                emit!(self, SetItem { container, key, src });
            }
            target => {
                let lhs = self.operand(target);
                let dst = self.local_register(target).unwrap_or(lhs);
                update(self, dst, lhs);
                self.assign(target, dst);
            }
        }
    }

    pub(super) fn delete(&mut self, target: &'a Expr) {
        self.within(target, |this| match target {
            Expr::Name(name) => this.delete_name(&name.id),
            Expr::Attribute(attribute) => {
                emit!(this, DeleteAttr { object: this.operand(&attribute.value), name: this.name(&attribute.attr) });
            }
            Expr::Subscript(item) => {
                emit!(this, DeleteItem { container: this.operand(&item.value), key: this.operand(&item.slice) });
            }
            _ => match items(target) {
                Some(targets) => recurse(|| targets.iter().for_each(|target| this.delete(target))),
                None => this.source.error(target, "cannot delete starred"),
            },
        });
    }
}
