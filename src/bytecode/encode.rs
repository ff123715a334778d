//! Writes code as compact bytes, for `decode` to read. Numbers are LEB128.

use super::{Body, Constant, Local, Note, Unit};

/// The first byte of a constant.
pub(super) mod tag {
    pub const NONE: u8 = 0;
    pub const ELLIPSIS: u8 = 1;
    pub const BOOL: u8 = 2;
    pub const INT: u8 = 3;
    pub const BIG_INT: u8 = 4;
    pub const FLOAT: u8 = 5;
    pub const COMPLEX: u8 = 6;
    pub const STR: u8 = 7;
    pub const BYTES: u8 = 8;
    pub const TUPLE: u8 = 9;
    pub const FROZEN_SET: u8 = 10;
    pub const SLICE: u8 = 11;
    pub const CODE: u8 = 12;
}

/// A note's first number is its count of live registers, then a bit for each part that differs from the note before.
pub(super) mod changed {
    pub const LINES: u64 = 1;
    pub const HANDLERS: u64 = 2;
    pub const BITS: u32 = 2;
}

impl Unit {
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        writer.unit(self);
        writer.0
    }
}

impl Constant {
    /// Bytes that are equal only for interchangeable constants, so not for `1` and `1.0`, or `0.0` and `-0.0`.
    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer(Vec::with_capacity(32));
        writer.constant(self);
        writer.0
    }
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: impl Into<u64>) {
        let mut rest = number.into();
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }

    fn signed(&mut self, number: i64) {
        self.number(((number << 1) ^ (number >> 63)) as u64);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    fn unit(&mut self, unit: &Unit) {
        self.bytes(unit.name.as_bytes());
        self.bytes(unit.qualified_name.as_bytes());
        self.number(unit.first_line);
        self.number(unit.flags);
        self.number(unit.positional_count);
        self.number(unit.positional_only_count);
        self.number(unit.keyword_only_count);
        self.list(&unit.free_names, |writer, name| writer.bytes(name.as_bytes()));
        self.list(unit.doc.as_slice(), |writer, doc| writer.bytes(doc));
        let mut body = Writer::default();
        body.body(unit.body());
        self.bytes(&body.0);
    }

    fn body(&mut self, body: &Body) {
        self.list(&body.locals, Self::local);
        self.list(&body.comprehension_locals, |writer, variable| {
            writer.local(&variable.local);
            writer.number(variable.register);
            writer.number(variable.instructions.start);
            writer.number(variable.instructions.end);
        });
        self.number(body.register_count);
        self.list(&body.instructions, |writer, instruction| {
            writer.number(instruction.opcode() as u8);
            instruction.for_each_operand(|_, raw| writer.number(raw));
        });
        let mut previous = Note::default();
        self.list(&body.notes, |writer, note| writer.note(note, &std::mem::replace(&mut previous, *note)));
        self.list(&body.constants, Self::constant);
    }

    fn local(&mut self, local: &Local) {
        self.bytes(local.name.as_bytes());
        self.number(local.is_cell);
    }

    fn note(&mut self, note: &Note, previous: &Note) {
        let lines = (note.span.line, note.span.end_line) != (previous.span.line, previous.span.end_line);
        let handlers = (note.handler, note.handling) != (previous.handler, previous.handling);
        let changes = u64::from(lines) * changed::LINES + u64::from(handlers) * changed::HANDLERS;
        self.number(u64::from(note.live_registers) << changed::BITS | changes);
        if lines {
            self.signed(i64::from(note.span.line) - i64::from(previous.span.line));
            self.number(note.span.end_line - note.span.line);
        }
        self.number(note.span.column);
        self.number(note.span.end_column);
        if handlers {
            self.list(note.handler.as_slice(), |writer, handler| {
                writer.number(handler.target);
                writer.number(handler.register);
            });
            self.list(note.handling.as_slice(), |writer, &register| writer.number(register));
        }
    }

    fn constant(&mut self, constant: &Constant) {
        match constant {
            Constant::None => self.number(tag::NONE),
            Constant::Ellipsis => self.number(tag::ELLIPSIS),
            Constant::Bool(value) => self.tagged(tag::BOOL).number(*value),
            Constant::Int(value) => self.tagged(tag::INT).signed(*value),
            Constant::BigInt { negative, limbs } => {
                self.tagged(tag::BIG_INT).number(*negative);
                self.list(limbs, |writer, &limb| writer.number(limb));
            }
            Constant::Float(value) => self.tagged(tag::FLOAT).number(value.to_bits()),
            Constant::Complex { real, imaginary } => {
                self.tagged(tag::COMPLEX).number(real.to_bits());
                self.number(imaginary.to_bits());
            }
            Constant::Str(text) | Constant::OddName(text) => self.tagged(tag::STR).bytes(text),
            Constant::Bytes(bytes) => self.tagged(tag::BYTES).bytes(bytes),
            Constant::Tuple(items) => self.tagged(tag::TUPLE).list(items, Self::constant),
            Constant::FrozenSet(items) => self.tagged(tag::FROZEN_SET).list(items, Self::constant),
            Constant::Slice(parts) => {
                self.number(tag::SLICE);
                parts.iter().for_each(|part| self.constant(part));
            }
            Constant::Code(unit) => self.tagged(tag::CODE).unit(unit),
        }
    }

    fn tagged(&mut self, tag: u8) -> &mut Self {
        self.number(tag);
        self
    }
}
