//! Reads what `encode` wrote, a function at a time, so that importing a module pays only for the code that runs.

use std::sync::{Arc, OnceLock};

use super::encode::{changed, tag};
use super::{Body, ComprehensionLocal, Constant, Handler, Instruction, Local, Note, Opcode, Unit};

/// A [`Body`], or the bytes to decode it from on first use.
#[derive(Clone, Debug)]
pub struct LazyBody {
    decoded: OnceLock<Box<Body>>,
    encoded: &'static [u8],
}

impl LazyBody {
    pub(super) fn get(&self) -> &Body {
        self.decoded.get_or_init(|| Box::new(Reader(self.encoded).body()))
    }
}

impl From<Body> for LazyBody {
    fn from(body: Body) -> LazyBody {
        LazyBody { decoded: Box::new(body).into(), encoded: &[] }
    }
}

impl PartialEq for LazyBody {
    fn eq(&self, other: &LazyBody) -> bool {
        self.get() == other.get()
    }
}

impl Unit {
    /// `bytes` must come from [`Unit::encode`] of this same build. They are trusted, not checked.
    pub fn decode(bytes: &'static [u8]) -> Arc<Unit> {
        Reader(bytes).unit()
    }
}

struct Reader(&'static [u8]);

impl Reader {
    fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.0[0];
            self.0 = &self.0[1..];
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    fn signed(&mut self) -> i64 {
        let number = self.number();
        (number >> 1) as i64 ^ -((number & 1) as i64)
    }

    fn float(&mut self) -> f64 {
        f64::from_bits(self.number())
    }

    fn bytes(&mut self) -> &'static [u8] {
        let length = self.number() as usize;
        let (bytes, rest) = self.0.split_at(length);
        self.0 = rest;
        bytes
    }

    fn name(&mut self) -> Box<str> {
        str::from_utf8(self.bytes()).expect("names were encoded from strings").into()
    }

    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.number()).map(|_| read(self)).collect()
    }

    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.number() != 0).then(|| read(self))
    }

    fn unit(&mut self) -> Arc<Unit> {
        Arc::new(Unit {
            name: self.name(),
            qualified_name: self.name(),
            first_line: self.number() as u32,
            flags: self.number() as u32,
            positional_count: self.number() as u16,
            positional_only_count: self.number() as u16,
            keyword_only_count: self.number() as u16,
            free_names: self.list(Self::name).into(),
            doc: self.optional(|reader| reader.bytes().into()),
            body: LazyBody { decoded: OnceLock::new(), encoded: self.bytes() },
        })
    }

    fn body(&mut self) -> Body {
        let mut note = Note::default();
        Body {
            locals: self.list(Self::local),
            comprehension_locals: self.list(|reader| ComprehensionLocal {
                local: reader.local(),
                register: reader.number() as u16,
                instructions: reader.number() as u32..reader.number() as u32,
            }),
            register_count: self.number() as u16,
            instructions: self
                .list(|reader| Instruction::assemble(Opcode::ALL[reader.number() as usize], |_| reader.number())),
            notes: self.list(|reader| reader.next_note(&mut note)),
            constants: self.list(Self::constant),
        }
    }

    fn local(&mut self) -> Local {
        Local { name: self.name(), is_cell: self.number() != 0 }
    }

    fn next_note(&mut self, note: &mut Note) -> Note {
        let first = self.number();
        note.live_registers = (first >> changed::BITS) as u16;
        if first & changed::LINES != 0 {
            note.span.line = (i64::from(note.span.line) + self.signed()) as u32;
            note.span.end_line = note.span.line + self.number() as u32;
        }
        note.span.column = self.number() as u32;
        note.span.end_column = self.number() as u32;
        if first & changed::HANDLERS != 0 {
            note.handler =
                self.optional(|reader| Handler { target: reader.number() as u32, register: reader.number() as u16 });
            note.handling = self.optional(|reader| reader.number() as u16);
        }
        *note
    }

    fn constant(&mut self) -> Constant {
        match self.number() as u8 {
            tag::NONE => Constant::None,
            tag::ELLIPSIS => Constant::Ellipsis,
            tag::BOOL => Constant::Bool(self.number() != 0),
            tag::INT => Constant::Int(self.signed()),
            tag::BIG_INT => Constant::BigInt { negative: self.number() != 0, limbs: self.list(Self::number).into() },
            tag::FLOAT => Constant::Float(self.float()),
            tag::COMPLEX => Constant::Complex { real: self.float(), imaginary: self.float() },
            tag::STR => Constant::Str(self.bytes().into()),
            tag::BYTES => Constant::Bytes(self.bytes().into()),
            tag::TUPLE => Constant::Tuple(self.list(Self::constant).into()),
            tag::FROZEN_SET => Constant::FrozenSet(self.list(Self::constant).into()),
            tag::SLICE => Constant::Slice(Box::new([self.constant(), self.constant(), self.constant()])),
            tag::CODE => Constant::Code(self.unit()),
            other => unreachable!("no constant is encoded with the tag {other}"),
        }
    }
}
