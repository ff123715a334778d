//! Expressions as text, for `from __future__ import annotations`.

use ruff_python_ast::{self as ast, BoolOp, Expr, Number, Operator, UnaryOp};

use super::{Source, literals, recurse};

/// How tightly each kind of expression binds. One is parenthesized where a tighter one is expected.
mod level {
    pub const TUPLE: u8 = 0;
    pub const TEST: u8 = 1;
    pub const OR: u8 = 2;
    pub const AND: u8 = 3;
    pub const NOT: u8 = 4;
    pub const COMPARISON: u8 = 5;
    pub const BIT_OR: u8 = 6;
    pub const BIT_XOR: u8 = 7;
    pub const BIT_AND: u8 = 8;
    pub const SHIFT: u8 = 9;
    pub const SUM: u8 = 10;
    pub const PRODUCT: u8 = 11;
    pub const SIGN: u8 = 12;
    pub const POWER: u8 = 13;
    pub const AWAIT: u8 = 14;
    pub const ATOM: u8 = 15;
}
use level::*;

pub fn unparse(source: &Source, expression: &Expr) -> String {
    let mut writer = Writer { source, out: String::new() };
    writer.write("", expression, TEST);
    writer.out
}

fn level_of(expression: &Expr) -> u8 {
    match expression {
        Expr::Tuple(tuple) if !tuple.elts.is_empty() => TUPLE,
        Expr::Named(_) | Expr::Yield(_) | Expr::YieldFrom(_) => TUPLE,
        Expr::Lambda(_) | Expr::If(_) => TEST,
        Expr::BoolOp(operation) if operation.op == BoolOp::Or => OR,
        Expr::BoolOp(_) => AND,
        Expr::UnaryOp(operation) if operation.op == UnaryOp::Not => NOT,
        Expr::UnaryOp(_) => SIGN,
        Expr::Compare(_) => COMPARISON,
        Expr::BinOp(operation) => match operation.op {
            Operator::BitOr => BIT_OR,
            Operator::BitXor => BIT_XOR,
            Operator::BitAnd => BIT_AND,
            Operator::LShift | Operator::RShift => SHIFT,
            Operator::Add | Operator::Sub => SUM,
            Operator::Pow => POWER,
            _ => PRODUCT,
        },
        Expr::Await(_) => AWAIT,
        _ => ATOM,
    }
}

struct Writer<'a> {
    source: &'a Source<'a>,
    out: String,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) -> &mut Self {
        self.out += text;
        self
    }

    /// Writes `prefix`, then `expression` where one of the level `expected` belongs.
    fn write(&mut self, prefix: &str, expression: &Expr, expected: u8) -> &mut Self {
        let (open, close) = if level_of(expression) < expected { ("(", ")") } else { ("", "") };
        recurse(|| self.text(prefix).text(open).bare(expression).text(close))
    }

    fn optional(&mut self, prefix: &str, expression: Option<&Expr>) -> &mut Self {
        match expression {
            Some(expression) => self.write(prefix, expression, TEST),
            None => self,
        }
    }

    fn join(&mut self, items: &[Expr], separator: &str, expected: u8) -> &mut Self {
        for (index, item) in items.iter().enumerate() {
            self.write(if index == 0 { "" } else { separator }, item, expected);
        }
        self
    }

    /// Writes a comma unless this is the start of a list.
    fn separate(&mut self, start: usize) -> &mut Self {
        self.text(if self.out.len() == start { "" } else { ", " })
    }

    fn bare(&mut self, expression: &Expr) -> &mut Self {
        let own = level_of(expression);
        match expression {
            Expr::Name(name) => self.text(&name.id),
            Expr::Attribute(it) => {
                let is_integer = it.value.as_number_literal_expr().is_some_and(|number| number.value.is_int());
                self.write("", &it.value, ATOM).text(if is_integer { " ." } else { "." }).text(&it.attr)
            }
            Expr::Subscript(it) => self.write("", &it.value, ATOM).write("[", &it.slice, TUPLE).text("]"),
            Expr::Slice(it) => {
                self.optional("", it.lower.as_deref()).text(":").optional("", it.upper.as_deref());
                self.optional(":", it.step.as_deref())
            }
            Expr::Starred(it) => self.write("*", &it.value, BIT_OR),
            Expr::BoolOp(it) => self.join(&it.values, &format!(" {} ", it.op), own + 1),
            Expr::BinOp(it) => {
                let (left, right) = if own == POWER { (own + 1, own) } else { (own, own + 1) };
                self.write("", &it.left, left).write(&format!(" {} ", it.op), &it.right, right)
            }
            Expr::UnaryOp(it) => self.text(it.op.as_str()).write(if own == NOT { " " } else { "" }, &it.operand, own),
            Expr::Compare(it) => {
                let links = it.ops.iter().zip(it.comparators());
                links.fold(self.write("", it.first_operand(), own + 1), |this, (op, right)| {
                    this.write(&format!(" {op} "), right, own + 1)
                })
            }
            Expr::If(it) => self.write("", &it.body, OR).write(" if ", &it.test, OR).write(" else ", &it.orelse, TEST),
            Expr::Named(it) => self.write("", &it.target, ATOM).write(" := ", &it.value, ATOM),
            Expr::Await(it) => self.write("await ", &it.value, ATOM),
            Expr::Yield(it) => self.text("yield").optional(" ", it.value.as_deref()),
            Expr::YieldFrom(it) => self.write("yield from ", &it.value, TEST),
            Expr::Lambda(it) => self.text("lambda").parameters(it.parameters.as_deref()).write(": ", &it.body, TEST),
            Expr::Call(it) => self.write("", &it.func, ATOM).arguments(&it.arguments),
            Expr::Tuple(it) => self.join(&it.elts, ", ", TEST).text(["()", ","].get(it.elts.len()).unwrap_or(&"")),
            Expr::List(it) => self.text("[").join(&it.elts, ", ", TEST).text("]"),
            Expr::Set(it) => self.text("{").join(&it.elts, ", ", TEST).text("}"),
            Expr::Dict(it) => self.dict(&it.items),
            Expr::ListComp(it) => self.write("[", &it.elt, TEST).clauses(&it.generators).text("]"),
            Expr::SetComp(it) => self.write("{", &it.elt, TEST).clauses(&it.generators).text("}"),
            Expr::Generator(it) => self.write("(", &it.elt, TEST).clauses(&it.generators).text(")"),
            Expr::DictComp(it) => {
                self.optional("{", it.key.as_deref()).write(": ", &it.value, TEST).clauses(&it.generators).text("}")
            }
            Expr::NumberLiteral(it) => self.number(it),
            Expr::StringLiteral(it) => {
                self.text(if it.value.is_unicode() { "u" } else { "" }).quoted(it.value.to_str(), false)
            }
            Expr::BytesLiteral(it) => {
                self.text("b").quoted(&it.value.bytes().map(char::from).collect::<String>(), true)
            }
            _ => self.text(self.source.slice(expression)),
        }
    }

    fn dict(&mut self, items: &[ast::DictItem]) -> &mut Self {
        let start = self.text("{").out.len();
        for item in items {
            match &item.key {
                Some(key) => self.separate(start).write("", key, TEST).write(": ", &item.value, TEST),
                None => self.separate(start).write("**", &item.value, BIT_OR),
            };
        }
        self.text("}")
    }

    fn arguments(&mut self, arguments: &ast::Arguments) -> &mut Self {
        if let ([only @ Expr::Generator(_)], []) = (&arguments.args[..], &arguments.keywords[..]) {
            return self.bare(only);
        }
        let start = self.text("(").out.len();
        self.join(&arguments.args, ", ", TEST);
        for keyword in &arguments.keywords {
            let prefix = keyword.arg.as_ref().map_or("**".to_owned(), |name| format!("{name}="));
            self.separate(start).write(&prefix, &keyword.value, TEST);
        }
        self.text(")")
    }

    fn parameters(&mut self, parameters: Option<&ast::Parameters>) -> &mut Self {
        let Some(it) = parameters else { return self };
        let start = self.text(if it.posonlyargs.is_empty() && it.args.is_empty() { "" } else { " " }).out.len();
        let named = |this: &mut Self, group: &[ast::ParameterWithDefault]| {
            group.iter().for_each(|one| _ = this.separate(start).text(one.name()).optional("=", one.default()));
        };
        named(self, &it.posonlyargs);
        self.text(if it.posonlyargs.is_empty() { "" } else { ", /" });
        named(self, &it.args);
        if it.vararg.is_some() || !it.kwonlyargs.is_empty() {
            self.separate(start).text("*").text(it.vararg.as_ref().map_or("", |rest| &rest.name));
        }
        named(self, &it.kwonlyargs);
        it.kwarg.iter().fold(self, |this, rest| this.separate(start).text("**").text(&rest.name))
    }

    fn clauses(&mut self, clauses: &[ast::Comprehension]) -> &mut Self {
        for clause in clauses {
            let keyword = if clause.is_async { " async for " } else { " for " };
            self.write(keyword, &clause.target, TUPLE).write(" in ", &clause.iter, OR);
            clause.ifs.iter().for_each(|condition| _ = self.write(" if ", condition, OR));
        }
        self
    }

    fn number(&mut self, literal: &ast::ExprNumberLiteral) -> &mut Self {
        let float = |value: f64| match format!("{value:?}").split_once('e') {
            Some((digits, exponent)) => format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default()),
            None if value.is_infinite() => "1e309".to_owned(),
            None => format!("{value:?}"),
        };
        self.text(&match &literal.value {
            Number::Int(value) => literals::big_integer(self.source, value, literal.range).to_string(),
            Number::Float(value) => float(*value),
            Number::Complex { imag, .. } => format!("{}j", float(*imag).trim_end_matches(".0")),
        })
    }

    fn quoted(&mut self, text: &str, is_bytes: bool) -> &mut Self {
        let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
        self.out.push(quote);
        for letter in text.chars() {
            match letter {
                '\\' | '\n' | '\r' | '\t' => self.out.extend(letter.escape_default()),
                _ if letter == quote => self.out.extend(['\\', quote]),
                _ if letter.is_control() || is_bytes && !letter.is_ascii() => {
                    self.out += &format!("\\x{:02x}", u32::from(letter));
                }
                _ => self.out.push(letter),
            }
        }
        self.out.push(quote);
        self
    }
}
