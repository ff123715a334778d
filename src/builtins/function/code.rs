//! Code objects. The interpreter trusts its bytecode, so Python can make one only by compiling, or by relabelling one.

use std::collections::BTreeSet;

use crate::bytecode::{Body, Local, Role, Unit, flags};
use crate::ops::native::prelude::*;
use crate::sync::Arc;

/// The flags that say nothing about a frame's layout or its instructions.
const LABEL_FLAGS: u32 = flags::NESTED | flags::ITERABLE_COROUTINE | flags::FUTURE_ANNOTATIONS | flags::METHOD;
/// The bytes that an instruction takes in `co_code`, and so the unit of `f_lasti` and `tb_lasti`.
pub const INSTRUCTION_BYTES: usize = 2;

methods! { pub CODE:
    field fn co_name(t, this: Gc<Code>) -> Gc<Str> { this.name }
    field fn co_qualname(t, this: Gc<Code>) -> Gc<Str> { this.qualified_name }
    field fn co_filename(t, this: Gc<Code>) -> Gc<Str> { this.filename }
    field fn co_firstlineno(t, this: Gc<Code>) -> u32 { this.unit.first_line }
    field fn co_flags(t, this: Gc<Code>) -> u32 { this.unit.flags }
    field fn co_argcount(t, this: Gc<Code>) -> u16 { this.unit.positional_count }
    field fn co_posonlyargcount(t, this: Gc<Code>) -> u16 { this.unit.positional_only_count }
    field fn co_kwonlyargcount(t, this: Gc<Code>) -> u16 { this.unit.keyword_only_count }
    field fn co_nlocals(t, this: Gc<Code>) -> usize { plain_variables(&this.unit).count() }
    field fn co_stacksize(t, this: Gc<Code>) -> usize {
        usize::from(this.unit.body().register_count) - this.unit.body().locals.len()
    }

    get fn co_varnames(t, this: Gc<Code>) -> Gc<Tuple> { names(t, plain_variables(&this.unit)) }
    get fn co_freevars(t, this: Gc<Code>) -> Gc<Tuple> { names(t, this.unit.free_names.iter().map(|name| &**name)) }
    get fn co_cellvars(t, this: Gc<Code>) -> Gc<Tuple> {
        names(t, this.unit.body().locals.iter().filter(|local| local.is_cell).map(|local| &*local.name))
    }

    field fn co_names(t, this: Gc<Code>) -> Gc<Tuple> { constants_at(t, this, operands(this.unit.body(), Role::Site)) }
    field fn co_consts(t, this: Gc<Code>) -> Gc<Tuple> {
        let mut indices = operands(this.unit.body(), Role::Const);
        indices.extend(this.has(flags::HAS_DOCSTRING).then_some(0));
        constants_at(t, this, indices)
    }

    /// The opcode of each instruction, then a zero. The dis module shows the operands.
    get fn co_code(t, this: Gc<Code>) -> Vec<u8> {
        let padded = |opcode| -> [u8; INSTRUCTION_BYTES] { [opcode, 0] };
        this.unit.body().instructions.iter().flat_map(|instruction| padded(instruction.opcode() as u8)).collect()
    }

    /// Iterate over the line, end line, column and end column of each instruction.
    fn co_positions(t, this: Gc<Code>) -> Result<Value> {
        let spans = this.unit.body().notes.iter().map(|note| note.span);
        iterate(t, spans.map(|span| (span.line, span.end_line, span.column, span.end_column)))
    }

    /// Iterate over the start, end and line of each run of instructions that are on one line.
    fn co_lines(t, this: Gc<Code>) -> Result<Value> {
        let runs = this.unit.body().notes.chunk_by(|note, next| note.span.line == next.span.line);
        iterate(t, runs.scan(0, |end, run| {
            let start = std::mem::replace(end, *end + run.len() * INSTRUCTION_BYTES);
            Some((start, *end, run[0].span.line))
        }))
    }

    /// Make a copy with another name, file name, first line, or flags that do not affect how it runs.
    fn replace(t, this: Gc<Code>, /, **changes) -> Result<Gc<Code>> { relabel(t, this, changes) }
    /// The same as replace().
    fn __replace__(t, this: Gc<Code>, /, **changes) -> Result<Gc<Code>> { relabel(t, this, changes) }

    fn __eq__(t, this: Gc<Code>, value: Value, /) -> Value {
        let Some(other) = value.cast::<Code>() else { return Value::NOT_IMPLEMENTED };
        Value::bool(this == other || this.unit == other.unit)
    }

    fn __hash__(t, this: Gc<Code>) -> i64 { this.qualified_name.hash() ^ i64::from(this.unit.first_line) }

    fn __repr__(t, this: Gc<Code>) -> String {
        let (name, file, line) = (this.name, this.filename, this.unit.first_line);
        format!("<code object {name} at {:#x}, file \"{file}\", line {line}>", this.bits())
    }
}

/// The parameters, then the other locals that are no cells.
fn plain_variables(unit: &Unit) -> impl Iterator<Item = &str> {
    let collectors = (unit.flags & (flags::VARARGS | flags::VARKEYWORDS)).count_ones() as usize;
    let parameters = usize::from(unit.positional_count) + usize::from(unit.keyword_only_count) + collectors;
    let is_shown =
        move |&(at, local): &(usize, &Local)| at < parameters || !local.is_cell && !local.name.starts_with('.');
    let shown = unit.body().locals.iter().enumerate().filter(is_shown);
    shown.map(|(_, local)| if &*local.name == ".format" { "format" } else { &local.name })
}

fn names<'a>(t: &Thread, names: impl Iterator<Item = &'a str>) -> Gc<Tuple> {
    Values::collect(t, names.map(|name| Name::new(t, name).into())).into_tuple()
}

/// The distinct operands that have `role`.
fn operands(body: &Body, role: Role) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for instruction in &body.instructions {
        instruction.for_each_operand(|its_role, raw| found.extend((its_role == role).then_some(raw as usize)));
    }
    found
}

fn constants_at(t: &Thread, code: Gc<Code>, indices: BTreeSet<usize>) -> Gc<Tuple> {
    let constants = code.constants(t);
    Values::collect(t, indices.into_iter().filter_map(|index| constants.get(index).copied())).into_tuple()
}

fn iterate(t: &Thread, mut items: impl Iterator<Item = impl IntoValue>) -> Result<Value> {
    let mut values = Values::new(t);
    items.try_for_each(|item| item.into_value(t).map(|value| values.push(value)))?;
    ops::iter(t, values.into_list().into())
}

fn relabel(t: &Thread, code: Gc<Code>, changes: Keywords) -> Result<Gc<Code>> {
    let (mut unit, mut filename) = (Unit::clone(&code.unit), code.filename);
    for (field, value) in changes.iter() {
        match field.as_bytes() {
            b"co_name" => unit.name = <&str>::require(t, value)?.into(),
            b"co_qualname" => unit.qualified_name = <&str>::require(t, value)?.into(),
            b"co_filename" => filename = FromValue::require(t, value)?,
            b"co_firstlineno" => move_to_line(&mut unit, i32::require(t, value)?)?,
            b"co_flags" => unit.flags = (unit.flags & !LABEL_FLAGS) | (u32::require(t, value)? & LABEL_FLAGS),
            _ => {}
        }
    }
    let copy = Code::new(t, Arc::new(unit), filename);
    for (field, wanted) in changes.iter() {
        let is_field = field.as_bytes().starts_with(b"co_");
        let Some(actual) = ops::get_optional_attr(t, copy.into(), t.intern(field))?.filter(|_| is_field) else {
            raise!(TypeError, "replace() got an unexpected keyword argument '{field}'");
        };
        if !ops::equal(t, actual, wanted)? {
            raise!(ValueError, "cannot change {field} of a code object in that way; compile new source instead");
        }
    }
    Ok(copy)
}

fn move_to_line(unit: &mut Unit, line: i32) -> Result<()> {
    let Ok(line) = u32::try_from(line) else { raise!(ValueError, "co_firstlineno must be a positive integer") };
    let mut body = unit.body().clone();
    for span in body.notes.iter_mut().map(|note| &mut note.span) {
        [span.line, span.end_line] =
            [span.line, span.end_line].map(|old| old.saturating_add(line).saturating_sub(unit.first_line));
    }
    (unit.first_line, unit.body) = (line, body.into());
    Ok(())
}
