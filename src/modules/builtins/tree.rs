//! Syntax trees as Python objects, whose classes are in `_ast`.

use super::compile::{Source, compile_source};
use crate::bytecode::{Body, Constant, Span, Unit};
use crate::compile::tree::Step;
use crate::compile::{Mode, Options};
use crate::ops::native::prelude::*;
use crate::sync::Arc;

pub fn is_node(t: &Thread, value: Value) -> Result<bool> {
    ops::is_instance(t, value, ops::import_from(t, "_ast", "AST")?)
}

pub fn build(t: &Thread, steps: &[Step], filename: Gc<Str>) -> Result<Value> {
    let module = ops::import(t, "_ast")?;
    let shared = ops::get_attr(t, module, name!(t, "_shared"))?;
    let mut stack = Values::new(t);
    for step in steps {
        t.poll()?;
        let (used, made) = match *step {
            Step::Constant(ref constant) => (0, Code::object_for(t, constant, filename)),
            Step::Shared(class) => (0, ops::get_item(t, shared, Name::new(t, class).into())?),
            Step::List(len) => (len, List::from_slice(t, &stack[stack.len() - len..]).into()),
            Step::Node { class, field_count, span } => {
                let class = FromValue::require(t, ops::get_attr(t, module, Name::new(t, class))?)?;
                (field_count, node(t, class, &stack[stack.len() - field_count..], span)?)
            }
        };
        stack.truncate(stack.len() - used);
        stack.push(made);
    }
    stack.pop().into_value(t)
}

fn node(t: &Thread, class: Gc<Type>, fields: &[Value], span: Option<Span>) -> Result<Value> {
    let node = ops::call_method(t, class.into(), name!(t, "__new__"), &[class.into()])?;
    let names = Gc::<Tuple>::require(t, ops::get_attr(t, class.into(), name!(t, "_fields"))?)?;
    for (name, &field) in names.iter().zip(fields) {
        ops::set_attr(t, node, Name::require(t, name)?, field)?;
    }
    if let Some(Span { line, end_line, column, end_column }) = span {
        let names = [name!(t, "lineno"), name!(t, "col_offset"), name!(t, "end_lineno"), name!(t, "end_col_offset")];
        for (name, number) in names.into_iter().zip([line, column, end_line, end_column]) {
            ops::set_attr(t, node, name, Value::small(number.into()))?;
        }
    }
    Ok(node)
}

pub fn optimized(t: &Thread, tree: Value, options: Options) -> Result<Value> {
    ops::call(t, ops::import_from(t, "_ast_source", "optimized")?, &[tree, Value::bool(options.optimize == 0)])
}

/// Compiles a tree by way of its text, then moves each instruction back to where its node says it came from.
pub fn compile(t: &Thread, tree: Value, filename: Gc<Str>, options: Options) -> Result<Gc<Code>> {
    let root = match options.mode {
        Mode::Exec => "Module",
        Mode::Eval => "Expression",
        Mode::Single => "Interactive",
    };
    let written = ops::call(t, ops::import_from(t, "_ast_source", "write")?, &[tree, Str::new(t, root).into()])?;
    let parts = ops::unpack(t, written, 2)?;
    // A borrow would point outside the heap, and so would not keep the code object, and with it the unit, alive.
    let unit = compile_source(t, Source::Text(FromValue::require(t, parts[0])?), filename, options)?.unit.clone();
    let locate = |span: Span| {
        let position = [span.line, span.column, span.end_line, span.end_column].map(|it| Value::small(it.into()));
        let original = ops::unpack(t, ops::call(t, parts[1], &position)?, 4)?;
        let at = |index: usize| u32::require(t, original[index]);
        Ok(Span { line: at(0)?, column: at(1)?, end_line: at(2)?, end_column: at(3)? })
    };
    let unit = Unit { first_line: 1, ..relocated(t, &unit, &locate)? };
    Ok(Code::new(t, Arc::new(unit), filename))
}

fn relocated(t: &Thread, unit: &Unit, locate: &impl Fn(Span) -> Result<Span>) -> Result<Unit> {
    t.check_stack(" during compilation")?;
    let mut body: Body = unit.body().clone();
    for note in &mut body.notes {
        note.span = locate(note.span)?;
    }
    for constant in &mut body.constants {
        match constant {
            Constant::Code(inner) => *inner = Arc::new(relocated(t, inner, locate)?),
            Constant::Tuple(items) => items.iter_mut().for_each(unescape_constant),
            other => unescape_constant(other),
        }
    }
    let mut unit = unit.clone();
    let locals = body.locals.iter_mut().chain(body.comprehension_locals.iter_mut().map(|it| &mut it.local));
    let labels = [&mut unit.name, &mut unit.qualified_name].into_iter().chain(&mut unit.free_names);
    for name in labels.chain(locals.map(|local| &mut local.name)) {
        unescaped(name).into_iter().for_each(|original| *name = original.into());
    }
    let first_line = locate(Span { line: unit.first_line, ..Span::default() })?.line;
    Ok(Unit { first_line, body: body.into(), ..unit })
}

fn unescape_constant(constant: &mut Constant) {
    if let Constant::Str(text) = constant
        && let Some(original) = str::from_utf8(text).ok().and_then(unescaped)
    {
        *constant = Constant::OddName(original.into_bytes().into());
    }
}

/// Undoes `_ast_source.escaped`, if the text holds any name that it wrote.
fn unescaped(text: &str) -> Option<String> {
    let mut parts = text.split("\u{1c2}\u{1c1}");
    let mut original = parts.next().filter(|first| first.len() < text.len())?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_once('\u{1c2}')?;
        for pair in digits.as_bytes().chunks(2) {
            original.push(u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()?);
        }
        original.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(original).ok()
}
