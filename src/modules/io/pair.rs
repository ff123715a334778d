//! `BufferedRWPair`: a reader and a writer as one stream.

use super::base::BUFFERED_BASE;
use super::buffered::{READER, WRITER};
use super::{DEFAULT_BUFFER_SIZE, ask, finally, says_closed};
use crate::ops::native::prelude::*;

traced! {
    #[derive(Default)]
    pub struct Pair {
        reader: Field<Option<Value>>,
        writer: Field<Option<Value>>,
    }
}

class! {
    /// Buffers two raw streams, and reads from one and writes to the other.
    pub static PAIR = "_io.BufferedRWPair" for Pair, bases [BUFFERED_BASE], members [METHODS],
        flags [BASE, DICT, FINALIZES_LAST];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Pair>> { t.new_as(class, Pair::default()) }

    fn __init__(t, this: Gc<Pair>, reader: Value, writer: Value, buffer_size: usize = DEFAULT_BUFFER_SIZE, /)
    -> Result<()> {
        let size = buffer_size.into_value(t)?;
        let reader = ops::call(t, READER.get(t).into(), &[reader, size])?;
        this.writer.set(Some(ops::call(t, WRITER.get(t).into(), &[writer, size])?));
        this.reader.set(Some(reader));
        Ok(())
    }

    fn read(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.reader, name!(t, "read"), given) }
    fn read1(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.reader, name!(t, "read1"), given) }
    fn peek(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.reader, name!(t, "peek"), given) }
    fn readinto(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.reader, name!(t, "readinto"), given) }
    fn readinto1(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.reader, name!(t, "readinto1"), given) }
    fn readable(t, this: Gc<Pair>) -> Result<Value> { forward(t, &this.reader, name!(t, "readable"), &[]) }
    fn write(t, this: Gc<Pair>, *given) -> Result<Value> { forward(t, &this.writer, name!(t, "write"), given) }
    fn flush(t, this: Gc<Pair>) -> Result<Value> { forward(t, &this.writer, name!(t, "flush"), &[]) }
    fn writable(t, this: Gc<Pair>) -> Result<Value> { forward(t, &this.writer, name!(t, "writable"), &[]) }
    get fn closed(t, this: Gc<Pair>) -> Result<bool> { says_closed(t, side(&this.writer)?) }

    fn close(t, this: Gc<Pair>) -> Result<()> {
        finally(forward(t, &this.writer, name!(t, "close"), &[]), forward(t, &this.reader, name!(t, "close"), &[]))
    }

    fn isatty(t, this: Gc<Pair>) -> Result<bool> {
        Ok(ask(t, side(&this.writer)?, name!(t, "isatty"))? || ask(t, side(&this.reader)?, name!(t, "isatty"))?)
    }
}

fn side(field: &Field<Option<Value>>) -> Result<Value> {
    field.get().ok_or_else(|| error!(ValueError, "I/O operation on uninitialized object"))
}

fn forward(t: &Thread, field: &Field<Option<Value>>, method: Name, arguments: &[Value]) -> Result<Value> {
    ops::call_method(t, side(field)?, method, arguments)
}
