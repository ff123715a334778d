//! Calls, and the shortcut for `super().name`.

use ruff_python_ast::{self as ast, Expr, Keyword};
use ruff_text_size::Ranged;

use super::displays::{Sequence, has_star};
use super::{Generator, Register};
use crate::bytecode::Constant;
use crate::compile::literals;
use crate::compile::symbols::{Binding, CLASS};

/// A call with more arguments than this builds a list of them instead.
const MAX_WINDOW_ARGUMENTS: usize = 255;

/// The arguments of a call or a class definition.
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a> {
    pub positional: &'a [Expr],
    pub keywords: &'a [Keyword],
    /// A value to pass after the other positional arguments.
    pub last_positional: Option<Register>,
}

impl<'a> Arguments<'a> {
    pub fn of(arguments: &'a ast::Arguments) -> Arguments<'a> {
        Arguments { positional: &arguments.args, keywords: &arguments.keywords, last_positional: None }
    }

    fn fit_window(&self) -> bool {
        self.positional.len() + self.keywords.len() <= MAX_WINDOW_ARGUMENTS
            && !has_star(self.positional)
            && self.keywords.iter().all(|keyword| keyword.arg.is_some())
    }
}

impl<'a> Generator<'a> {
    pub(super) fn call(&mut self, dst: Register, call: &'a ast::ExprCall) {
        let (window, arguments) = (self.top, Arguments::of(&call.arguments));
        match &*call.func {
            Expr::Attribute(attribute) if arguments.fit_window() => {
                self.within(attribute, |this| {
                    if this.super_attribute(attribute, true).is_none() {
                        let object = this.operand(&attribute.value);
                        this.point_at_attribute(attribute);
                        emit!(this, LoadMethod { window, object, site: this.name(&attribute.attr) });
                    }
                });
                self.allocate(2);
                self.point_at_attribute(attribute);
                self.call_in_window(dst, window, arguments, true);
            }
            callable => {
                self.open_window(|this, window| this.evaluate(window, callable));
                self.call_with(dst, window, arguments);
            }
        }
    }

    /// Starts a call window with the callable that `write` gives.
    pub(super) fn open_window(&mut self, write: impl FnOnce(&mut Self, Register)) -> Register {
        let window = self.push_with(write);
        self.allocate(1);
        window
    }

    /// Calls with the arguments that have been pushed, and frees the window.
    pub(super) fn close_window(&mut self, dst: Register, window: Register) {
        self.call_in_window(dst, window, Arguments::default(), false);
    }

    /// Calls with the arguments that have been pushed, then `arguments`.
    pub(super) fn call_with(&mut self, dst: Register, window: Register, arguments: Arguments<'a>) {
        if arguments.fit_window() {
            return self.call_in_window(dst, window, arguments, false);
        }
        let pushed = window + 2;
        let args = match arguments.positional {
            [] if self.top == pushed => self.push_constant(Constant::Tuple([].into())),
            [Expr::Starred(only)] if self.top == pushed => {
                // A keyword that is written before the star is still evaluated after it.
                let first_keyword = arguments.keywords.first().map_or(only.end(), Ranged::start);
                self.operand_held_from(&only.value, first_keyword.min(only.end()))
            }
            items => {
                self.gather(Sequence::List, pushed, items);
                pushed
            }
        };
        if let Some(src) = arguments.last_positional {
            emit!(self, ListAppend { list: args, src });
        }
        let keywords = match arguments.keywords {
            [] => args,
            [Keyword { arg: None, value, .. }] => self.operand(value),
            keywords => self.keyword_dict(window, keywords),
        };
        let has_keywords = !arguments.keywords.is_empty();
        emit!(self, CallUnpacked { dst, callable: window, args, keywords, has_keywords });
        self.top = window;
    }

    fn call_in_window(&mut self, dst: Register, window: Register, arguments: Arguments<'a>, method: bool) {
        arguments.positional.iter().for_each(|argument| _ = self.push(argument));
        arguments.last_positional.into_iter().for_each(|src| _ = self.push_copy(src));
        arguments.keywords.iter().for_each(|keyword| _ = self.push(&keyword.value));
        let count = self.top.saturating_sub(window + 2);
        if !arguments.keywords.is_empty() {
            let names = literals::names(arguments.keywords.iter().flat_map(|keyword| keyword.arg.as_deref()));
            emit!(self, CallKeywords { dst, window, count, names: self.constant(names), method });
        } else if method {
            emit!(self, CallMethod { dst, window, count });
        } else {
            emit!(self, Call { dst, window, count });
        }
        self.top = window;
    }

    fn keyword_dict(&mut self, callable: Register, keywords: &'a [Keyword]) -> Register {
        let dict = self.top;
        if keywords[0].arg.is_none() {
            self.push_with(|this, dst| this.build_dict(dst, 0, |_, _| {}));
        }
        for run in keywords.chunk_by(|a, b| a.arg.is_some() && b.arg.is_some()) {
            let src = match &run[0].arg {
                None => self.operand(&run[0].value),
                Some(_) => self.push_with(|this, dst| {
                    this.build_dict(dst, run.len(), |this, index| {
                        this.push_constant(literals::text(run[index].arg.as_deref().unwrap_or_default()));
                        this.push(&run[index].value);
                    });
                }),
            };
            if src != dict {
                emit!(self, MergeKeywords { dict, src, callable });
            }
            self.top = dict + 1;
        }
        dict
    }

    /// If `attribute` is read from `super()` or `super(class, object)`, loads it into a window at `top`.
    pub(super) fn super_attribute(&mut self, attribute: &'a ast::ExprAttribute, method: bool) -> Option<Register> {
        let call = attribute.value.as_call_expr()?;
        let is_super = call.func.as_name_expr()?.id.as_str() == "super" && self.binding("super") == Binding::Global;
        if !is_super || attribute.attr.as_str() == CLASS || !Arguments::of(&call.arguments).fit_window() {
            return None;
        }
        let window = self.top;
        let this = match (&call.arguments.args[..], call.arguments.keywords.is_empty()) {
            ([class, object], true) => {
                self.push(&call.func);
                self.push(class);
                self.operand(object)
            }
            ([], true) => {
                let (Binding::Variable(class), Some(first)) = (self.binding(CLASS), self.receiver) else { return None };
                let index = *self.unit().free_index.get(&class)? as u16;
                self.push(&call.func);
                self.push_with(|this, dst| emit!(this, LoadFree { dst, index }));
                let (cell, name) = (first.register.get(), self.constant(literals::text(&first.name)));
                if first.is_cell {
                    self.push_with(|this, dst| emit!(this, LoadCell { dst, cell, name }))
                } else {
                    emit!(self, CheckBound { local: cell, name });
                    cell
                }
            }
            _ => return None,
        };
        self.at = attribute.range();
        self.point_at_attribute(attribute);
        let implicit = call.arguments.args.is_empty();
        emit!(self, LoadSuperAttr { window, this, implicit, method, site: self.name(&attribute.attr) });
        Some(window)
    }
}
