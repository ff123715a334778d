//! Ruff's tree in the shape of Python's `ast` module, flattened into the steps that build it on a stack.

/// Writes the fields in the order of the class's `_fields`, and then the node.
macro_rules! node {
    ($out:ident, $class:expr, $range:expr $(, $field:expr)*) => {{
        let field_count = <[()]>::len(&[$($field.write($out)),*]);
        $out.node($class, field_count, $range.into());
    }};
}

mod expressions;
mod statements;
mod strings;

use ruff_python_ast::{Identifier, Mod};
use ruff_text_size::TextRange;

use super::{CompileError, Mode, Source, literals, parse};
use crate::bytecode::{Constant, Span};

/// Each pushes one value, after taking its parts off the stack.
#[derive(Debug)]
pub enum Step {
    Constant(Constant),
    /// The one instance of an operator's or a context's class.
    Shared(&'static str),
    List(usize),
    Node {
        class: &'static str,
        field_count: usize,
        span: Option<Span>,
    },
}

pub fn flatten(text: &str, mode: Mode) -> Result<Vec<Step>, CompileError> {
    let parsed = parse(text, mode)?;
    let mut writer = Writer { source: Source::new(&parsed.source), steps: Vec::new() };
    let out = &mut writer;
    match &parsed.tree {
        Mod::Module(module) if mode == Mode::Single => node!(out, "Interactive", None, each(&module.body)),
        Mod::Module(module) => node!(out, "Module", None, each(&module.body), Step::List(0)),
        Mod::Expression(expression) => node!(out, "Expression", None, expression.body),
    }
    writer.source.check().map(|()| writer.steps)
}

struct Writer<'a> {
    source: Source<'a>,
    steps: Vec<Step>,
}

impl Writer<'_> {
    fn node(&mut self, class: &'static str, field_count: usize, range: Option<TextRange>) {
        self.steps.push(Step::Node { class, field_count, span: range.map(|range| self.source.span(range)) });
    }
}

trait Write {
    fn write(self, out: &mut Writer);
}

/// A list of what the iterator gives.
struct Each<I>(I);

fn each<I: IntoIterator>(items: I) -> Each<I::IntoIter> {
    Each(items.into_iter())
}

/// Whatever the function writes.
struct With<F>(F);

fn with<F: FnOnce(&mut Writer)>(write: F) -> With<F> {
    With(write)
}

const ABSENT: Constant = Constant::None;

/// Implements `Write` for each type, with `$this` bound to the value.
macro_rules! writers {
    ($out:ident; $($this:ident: $kind:ty $(where [$($generics:tt)*])? => $body:expr;)*) => {$(
        impl<$($($generics)*)?> Write for $kind {
            fn write(self, $out: &mut Writer) {
                let $this = self;
                $body
            }
        }
    )*};
}
use writers;

writers! { out;
    step: Step => out.steps.push(step);
    constant: Constant => Step::Constant(constant).write(out);
    number: i64 => Constant::Int(number).write(out);
    text: &str => literals::text(text).write(out);
    name: &Identifier => name.as_str().write(out);
    function: With<F> where [F: FnOnce(&mut Writer)] => function.0(out);
    items: Each<I> where [I: Iterator<Item: Write>] => {
        Step::List(items.0.fold(0, |count, item| {
            item.write(out);
            count + 1
        }))
        .write(out)
    };
}

impl<T: Write> Write for Option<T> {
    fn write(self, out: &mut Writer) {
        match self {
            Some(present) => present.write(out),
            None => ABSENT.write(out),
        }
    }
}
