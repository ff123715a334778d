//! Tuples, lists, sets and dicts.

use ruff_python_ast::{DictItem, Expr};

use super::{Generator, Register};
use crate::bytecode::{Constant, Intrinsic};

/// How many values a display holds in registers at once. The rest are added one by one.
pub const CHUNK: usize = 64;
/// From this many constant items, copying a constant collection takes fewer instructions than loading each.
const MIN_COPIED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Sequence {
    List,
    Set,
}

pub fn has_star(items: &[Expr]) -> bool {
    items.iter().any(Expr::is_starred_expr)
}

impl<'a> Generator<'a> {
    pub(super) fn tuple(&mut self, dst: Register, items: &'a [Expr]) {
        if has_star(items) {
            let list = self.top;
            self.gather(Sequence::List, list, items);
            self.intrinsic(dst, Intrinsic::ListToTuple, list);
        } else if let Some((first, count)) = self.adjacent_locals(items) {
            emit!(self, BuildTuple { dst, first, count });
        } else {
            self.build_tuple(dst, items.len(), |this, index| _ = this.push(&items[index]));
        }
    }

    /// The window that `items` already are, if they name locals that lie side by side.
    fn adjacent_locals(&mut self, items: &'a [Expr]) -> Option<(Register, u16)> {
        let first = self.local_window(items)?;
        for name in items.iter().filter_map(Expr::as_name_expr) {
            self.within(name, |this| this.check_bound(&name.id));
        }
        Some((first, items.len() as u16))
    }

    /// The register of the first of `names`, if they are locals in consecutive registers.
    pub(super) fn local_window(&self, names: &[Expr]) -> Option<Register> {
        let first = self.local_register(names.first()?)?;
        names.iter().zip(first..).all(|(name, register)| self.local_register(name) == Some(register)).then_some(first)
    }

    /// Builds a tuple of `count` items, each of which `push_item` pushes given its index.
    pub(super) fn build_tuple(&mut self, dst: Register, count: usize, mut push_item: impl FnMut(&mut Self, usize)) {
        let first = self.top;
        (0..count.min(CHUNK)).for_each(|index| push_item(self, index));
        if count <= CHUNK {
            emit!(self, BuildTuple { dst, first, count: count as u16 });
        } else {
            self.build(Sequence::List, first, first);
            for index in CHUNK..count {
                self.top = first + 1;
                push_item(self, index);
                emit!(self, ListAppend { list: first, src: first + 1 });
            }
            self.apply(dst, Intrinsic::ListToTuple, first);
        }
        self.top = first;
    }

    pub(super) fn list(&mut self, dst: Register, items: &'a [Expr]) {
        self.sequence(Sequence::List, dst, items);
    }

    pub(super) fn set(&mut self, dst: Register, items: &'a [Expr]) {
        self.sequence(Sequence::Set, dst, items);
    }

    fn sequence(&mut self, kind: Sequence, dst: Register, items: &'a [Expr]) {
        let first = self.top;
        if let Some(constant) = self.frozen(kind, items).filter(|_| items.len() >= MIN_COPIED) {
            self.push_with(|this, dst| this.build(kind, dst, dst));
            let src = self.push_constant(constant);
            self.extend(kind, first, src);
        } else if has_star(items) || items.len() > CHUNK {
            self.gather(kind, first, items);
        } else {
            items.iter().for_each(|item| _ = self.push(item));
            return self.build(kind, dst, first);
        }
        self.copy(dst, first);
    }

    fn frozen(&self, kind: Sequence, items: &[Expr]) -> Option<Constant> {
        let items = self.context.folder.fold_all(items)?;
        Some(if kind == Sequence::List { Constant::Tuple(items) } else { Constant::FrozenSet(items) })
    }

    /// An operand that is only searched or iterated, so that a list or a set display may as well be immutable.
    pub(super) fn collection(&mut self, expression: &'a Expr) -> Register {
        match expression {
            Expr::List(list) if let Some(tuple) = self.frozen(Sequence::List, &list.elts) => self.push_constant(tuple),
            Expr::Set(set) if let Some(frozen) = self.frozen(Sequence::Set, &set.elts) => self.push_constant(frozen),
            Expr::List(list) if !has_star(&list.elts) => self.push_with(|this, dst| this.tuple(dst, &list.elts)),
            _ => self.operand(expression),
        }
    }

    /// Replaces the temporaries from `first` up by a collection of them and then of `items`.
    pub(super) fn gather(&mut self, kind: Sequence, first: Register, items: &'a [Expr]) {
        let (leading, rest) = items.split_at(items.iter().take(CHUNK).take_while(|it| !it.is_starred_expr()).count());
        leading.iter().for_each(|item| _ = self.push(item));
        self.build(kind, first, first);
        self.allocate(1);
        for item in rest {
            self.within(self.at, |this| match item {
                Expr::Starred(starred) => {
                    let src = this.operand(&starred.value);
                    this.extend(kind, first, src);
                }
                _ => this.add(kind, first, item),
            });
        }
    }

    /// Builds a collection of the temporaries from `first` up, and frees them.
    pub(super) fn build(&mut self, kind: Sequence, dst: Register, first: Register) {
        let count = self.top.saturating_sub(first);
        match kind {
            Sequence::List => emit!(self, BuildList { dst, first, count }),
            Sequence::Set => emit!(self, BuildSet { dst, first, count }),
        }
        self.top = first;
    }

    pub(super) fn add(&mut self, kind: Sequence, collection: Register, item: &'a Expr) {
        let src = self.operand(item);
        match kind {
            Sequence::List => emit!(self, ListAppend { list: collection, src }),
            Sequence::Set => emit!(self, SetAdd { set: collection, src }),
        }
    }

    fn extend(&mut self, kind: Sequence, collection: Register, src: Register) {
        match kind {
            Sequence::List => emit!(self, ListExtend { list: collection, src }),
            Sequence::Set => emit!(self, SetUpdate { set: collection, src }),
        }
    }

    pub(super) fn dict(&mut self, dst: Register, items: &'a [DictItem]) {
        let (leading, rest) = items.split_at(items.iter().take_while(|item| item.key.is_some()).count());
        let dict = if rest.is_empty() { dst } else { self.top };
        self.build_dict(dict, leading.len(), |this, index| {
            leading[index].key.iter().chain([&leading[index].value]).for_each(|part| _ = this.push(part));
        });
        self.allocate(1);
        for item in rest {
            self.within(self.at, |this| match &item.key {
                Some(key) => this.add_entry(dict, key, &item.value),
                None => emit!(this, DictUpdate { dict, src: this.operand(&item.value) }),
            });
        }
        self.copy(dst, dict);
    }

    pub(super) fn add_entry(&mut self, dict: Register, key: &'a Expr, value: &'a Expr) {
        emit!(self, SetItem { container: dict, key: self.operand(key), src: self.operand(value) });
    }

    /// Builds a dict of `count` entries. Given an index, `push_entry` pushes that key and value.
    pub(super) fn build_dict(&mut self, dst: Register, count: usize, mut push_entry: impl FnMut(&mut Self, usize)) {
        let (first, leading) = (self.top, count.min(CHUNK / 2));
        let dict = if leading == count { dst } else { first };
        (0..leading).for_each(|index| push_entry(self, index));
        emit!(self, BuildDict { dst: dict, first, count: leading as u16 });
        for index in leading..count {
            self.top = first + 1;
            push_entry(self, index);
            emit!(self, SetItem { container: dict, key: first + 1, src: first + 2 });
        }
        self.copy(dst, dict);
        self.top = first;
    }
}
