//! `match`.

use foldhash::HashSet;
use ruff_python_ast::{self as ast, CmpOp, Expr, Identifier, Pattern, Singleton};
use ruff_text_size::Ranged;

use super::{Generator, Label, Register};
use crate::bytecode::{BinaryOp, Constant, Form, Intrinsic};
use crate::compile::parse::class_pattern_parts;
use crate::compile::{literals, recurse};

/// A pattern being matched. Its names are bound only once all of it has matched; until then, what they capture stays
/// in temporaries.
struct Attempt<'a> {
    failed: Label,
    captures: Vec<(&'a str, Register)>,
    names: HashSet<&'a str>,
}

impl Attempt<'_> {
    fn new(failed: Label) -> Self {
        Attempt { failed, captures: Vec::new(), names: HashSet::default() }
    }
}

fn is_wildcard(pattern: &Pattern) -> bool {
    matches!(
        pattern,
        Pattern::MatchAs(ast::PatternMatchAs { name: None, pattern: None, .. })
            | Pattern::MatchStar(ast::PatternMatchStar { name: None, .. })
    )
}

impl<'a> Generator<'a> {
    pub(super) fn match_statement(&mut self, node: &'a ast::StmtMatch) {
        let (end, top) = (self.label(), self.top);
        let subject = self.push(&node.subject);
        for (index, case) in node.cases.iter().enumerate() {
            if case.guard.is_none() && index + 1 < node.cases.len() {
                self.refuse_irrefutable(&case.pattern);
            }
            let mut attempt = Attempt::new(self.label());
            self.within(&case.pattern, |this| {
                this.pattern(&case.pattern, subject, &mut attempt);
                attempt.captures.iter().for_each(|&(name, src)| this.store_name(name, src));
            });
            case.guard.iter().for_each(|guard| self.test(guard, false, attempt.failed));
            self.within(self.at, |this| {
                this.top = top;
                this.statements(&case.body);
                this.goto_after(&case.body, end);
            });
            self.place(attempt.failed);
        }
        self.place(end);
    }

    fn refuse_irrefutable(&self, pattern: &Pattern) {
        let Some(found) = pattern.irrefutable_pattern() else { return };
        let culprit = match found.kind {
            ast::IrrefutablePatternKind::Name(name) => format!("name capture '{name}'"),
            ast::IrrefutablePatternKind::Wildcard => "wildcard".to_owned(),
        };
        self.source.error(found.range, culprit + " makes remaining patterns unreachable");
    }

    /// Falls through if `subject` matches. Keeps its temporaries if it captured anything.
    fn pattern(&mut self, pattern: &'a Pattern, subject: Register, attempt: &mut Attempt<'a>) {
        let (outer, top, captured) =
            (std::mem::replace(&mut self.at, pattern.range()), self.top, attempt.captures.len());
        recurse(|| match pattern {
            Pattern::MatchValue(node) => {
                if !node.value.is_attribute_expr() && self.fold(&node.value).is_none() {
                    self.source.error(pattern, "patterns may only match literals and attribute lookups");
                }
                self.jump_if_compared(subject, CmpOp::Eq, &node.value, false, attempt.failed);
            }
            Pattern::MatchSingleton(node) if node.value == Singleton::None => {
                emit!(self, JumpIfNone { src: subject, target: attempt.failed, expected: false });
            }
            Pattern::MatchSingleton(node) => {
                let rhs = self.push_constant(Constant::Bool(node.value == Singleton::True));
                emit!(self, JumpIfIs { lhs: subject, rhs, target: attempt.failed, expected: false });
            }
            Pattern::MatchAs(node) => {
                node.pattern.iter().for_each(|inner| self.pattern(inner, subject, attempt));
                self.capture(node.name.as_deref(), subject, attempt);
            }
            Pattern::MatchStar(node) => self.capture(node.name.as_deref(), subject, attempt),
            Pattern::MatchOr(node) => self.alternatives(&node.patterns, subject, attempt),
            Pattern::MatchSequence(node) => self.sequence_pattern(&node.patterns, subject, attempt),
            Pattern::MatchMapping(node) => self.mapping_pattern(node, subject, attempt),
            Pattern::MatchClass(node) => self.class_pattern(node, subject, attempt),
        });
        self.at = outer;
        if attempt.captures.len() == captured {
            self.top = top;
        }
    }

    fn capture(&self, name: Option<&'a str>, value: Register, attempt: &mut Attempt<'a>) {
        let Some(name) = name else { return };
        if !attempt.names.insert(name) {
            self.source.error(self.at, format!("multiple assignments to name '{name}' in pattern"));
        }
        attempt.captures.push((name, value));
    }

    fn alternatives(&mut self, patterns: &'a [Pattern], subject: Register, attempt: &mut Attempt<'a>) {
        let (matched, first) = (self.label(), self.top);
        let mut agreed: Option<Vec<&'a str>> = None;
        for (index, pattern) in patterns.iter().enumerate() {
            let is_last = index + 1 == patterns.len();
            if !is_last {
                self.refuse_irrefutable(pattern);
            }
            let mut branch = Attempt::new(if is_last { attempt.failed } else { self.label() });
            self.top = first;
            self.pattern(pattern, subject, &mut branch);

            // Every branch leaves its captures in the registers from `first`, in the order of their names.
            branch.captures.sort_unstable();
            let (names, values): (Vec<_>, Vec<_>) = branch.captures.into_iter().unzip();
            let staged: Vec<_> = values.into_iter().map(|value| self.push_copy(value)).collect();
            staged.into_iter().zip(first..self.top).for_each(|(src, dst)| self.copy(dst, src));
            if *agreed.get_or_insert_with(|| names.clone()) != names {
                self.source.error(self.at, "alternative patterns bind different names");
            }
            if !is_last {
                self.goto(matched);
                self.place(branch.failed);
            }
        }
        self.place(matched);
        self.top = first;
        for name in agreed.unwrap_or_default() {
            let value = self.allocate(1);
            self.capture(Some(name), value, attempt);
        }
    }

    fn sequence_pattern(&mut self, patterns: &'a [Pattern], subject: Register, attempt: &mut Attempt<'a>) {
        let star = patterns.iter().position(Pattern::is_match_star);
        if star != patterns.iter().rposition(Pattern::is_match_star) {
            self.source.error(self.at, "multiple starred names in sequence pattern");
        }
        let first = self.push_copy(subject);
        self.push_constant(Constant::Int(patterns.len() as i64 - i64::from(star.is_some())));
        self.push_constant(Constant::Bool(star.is_some()));
        self.intrinsic(first, Intrinsic::MatchSequence, first);
        emit!(self, JumpIf { src: first, target: attempt.failed, expected: false });

        match star {
            Some(star) if is_wildcard(&patterns[star]) => {
                for (index, pattern) in patterns.iter().enumerate().filter(|(_, pattern)| !is_wildcard(pattern)) {
                    let offset = if index < star { index as i64 } else { index as i64 - patterns.len() as i64 };
                    let item = self.push_with(|this, dst| this.sequence_item(dst, subject, offset));
                    self.pattern(pattern, item, attempt);
                }
            }
            _ => self.unpack_into_patterns(subject, patterns.iter(), star, attempt),
        }
    }

    /// A negative `offset` counts from the end, though the sequence itself need not support that.
    fn sequence_item(&mut self, dst: Register, container: Register, offset: i64) {
        if offset >= 0 {
            return emit!(self, GetItemConst { dst, container, key: self.constant(Constant::Int(offset)) });
        }
        let key = self.top;
        emit!(self, LoadMethod { window: key, object: container, site: self.name("__len__") });
        emit!(self, CallMethod { dst: key, window: key, count: 0u16 });
        self.binary_with_constant(key, key, BinaryOp::Add, Constant::Int(offset), Form::Plain);
        emit!(self, GetItem { dst, container, key });
    }

    fn unpack_into_patterns(
        &mut self,
        src: Register,
        patterns: impl Iterator<Item = &'a Pattern> + Clone,
        star: Option<usize>,
        attempt: &mut Attempt<'a>,
    ) {
        if !patterns.clone().all(is_wildcard) {
            let first = self.push_unpacked(src, patterns.clone().count(), star);
            patterns.zip(first..self.top).for_each(|(pattern, item)| self.pattern(pattern, item, attempt));
        }
    }

    fn mapping_pattern(&mut self, node: &'a ast::PatternMatchMapping, subject: Register, attempt: &mut Attempt<'a>) {
        let (keys, patterns): (Vec<_>, Vec<_>) = node.key_pattern_pairs().unzip();
        self.check_keys(&keys);
        let first = self.push_copy(subject);
        self.push_with(|this, dst| match this.context.folder.fold_all(keys.iter().copied()) {
            Some(keys) => this.load_constant(dst, Constant::Tuple(keys)),
            None => this.build_tuple(dst, keys.len(), |this, index| _ = this.push(keys[index])),
        });
        let values = self.top;
        emit!(self, CallIntrinsic { dst: values, first, count: 2u16, intrinsic: Intrinsic::MatchMapping });
        emit!(self, JumpIfNone { src: values, target: attempt.failed, expected: true });
        self.unpack_into_patterns(values, patterns.into_iter(), None, attempt);
        if let Some(rest) = node.rest() {
            emit!(self, CallIntrinsic { dst: first, first, count: 2u16, intrinsic: Intrinsic::MappingRest });
            self.capture(Some(rest), first, attempt);
        }
    }

    fn check_keys(&self, keys: &[&Expr]) {
        let mut seen = HashSet::default();
        for &key in keys.iter().filter(|key| !key.is_attribute_expr()) {
            let Some(constant) = self.fold(key) else {
                return self.source.error(key, "mapping pattern keys may only match literals and attribute lookups");
            };
            let comparable = match constant {
                Constant::Bool(value) => Constant::Int(value.into()),
                Constant::Float(real) | Constant::Complex { real, imaginary: 0.0 } if real == real as i64 as f64 => {
                    Constant::Int(real as i64)
                }
                _ => constant.clone(),
            };
            if !seen.insert(comparable.encode()) {
                self.source.error(self.at, format!("mapping pattern checks duplicate key ({constant})"));
            }
        }
    }

    fn class_pattern(&mut self, node: &'a ast::PatternMatchClass, subject: Register, attempt: &mut Attempt<'a>) {
        let (patterns, keywords) = class_pattern_parts(node);
        let names = || keywords.iter().map(|keyword| &keyword.attr);
        if let Some(name) = names().find(|name| name.as_str() == "__debug__") {
            self.source.error(name, "cannot assign to __debug__");
        }
        let mut seen = HashSet::default();
        if let Some(name) = names().find(|name| !seen.insert(name.as_str())) {
            self.source.error(name, format!("attribute name repeated in class pattern: {name}"));
        }
        let first = self.push_copy(subject);
        self.push(&node.cls);
        self.push_constant(Constant::Int(patterns.len() as i64));
        self.push_constant(literals::names(names().map(Identifier::as_str)));
        self.intrinsic(first, Intrinsic::MatchClass, first);
        emit!(self, JumpIfNone { src: first, target: attempt.failed, expected: true });
        let all = patterns.iter().copied().chain(keywords.iter().map(|keyword| &keyword.pattern));
        self.unpack_into_patterns(first, all, None, attempt);
    }
}
