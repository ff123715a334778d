//! `_csv`: reading and writing comma-separated values.

mod dialect;
mod reader;
mod writer;

use std::fmt;

use self::dialect::{Dialect, Quoting};
use crate::object::exceptions::Exception as AnyException;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_csv",
    doc: "Reading and writing CSV.",
    members: &[FUNCTIONS],
    classes: &[&ERROR, &dialect::DIALECT],
    ..ModuleDef::EMPTY
};

class! {
    static ERROR = "_csv.Error", bases [AnyException], flags [BASE];
}

static FIELD_LIMIT: PerRuntime<Value> = PerRuntime::new();

fn failure(message: impl fmt::Display) -> Error {
    Error::new(&ERROR, format_args!("{message}"))
}

fn field_limit(t: &Thread) -> i64 {
    FIELD_LIMIT.get(t).and_then(Value::as_i64).unwrap_or(128 << 10)
}

fn dialects(t: &Thread) -> Gc<Dict> {
    static DIALECTS: PerRuntime<Gc<Dict>> = PerRuntime::new();
    DIALECTS.get_or_init(t, || Dict::new(t))
}

fn known(dialect: Option<Value>) -> Result<Value> {
    dialect.ok_or_else(|| failure("unknown dialect"))
}

fn make_dialect(t: &Thread, base: Option<Value>, options: Keywords) -> Result<Gc<Dialect>> {
    let class = dialect::DIALECT.get(t).into();
    FromValue::require(t, ops::call_with_dict(t, class, base.as_slice(), Some(options.to_dict(t)?))?)
}

functions! { FUNCTIONS:
    const fn QUOTE_MINIMAL(t) -> u8 { Quoting::Minimal as u8 }
    const fn QUOTE_ALL(t) -> u8 { Quoting::All as u8 }
    const fn QUOTE_NONNUMERIC(t) -> u8 { Quoting::NonNumeric as u8 }
    const fn QUOTE_NONE(t) -> u8 { Quoting::Never as u8 }
    const fn QUOTE_STRINGS(t) -> u8 { Quoting::Strings as u8 }
    const fn QUOTE_NOTNULL(t) -> u8 { Quoting::NotNull as u8 }
    const fn Reader(t) -> Gc<Type> { reader::READER.get(t) }
    const fn Writer(t) -> Gc<Type> { writer::WRITER.get(t) }
    const fn _dialects(t) -> Gc<Dict> { dialects(t) }

    /// An iterator over the rows in an iterable of lines.
    fn reader(t, iterable: Value, dialect: Option<Value> = None, /, **options) -> Result<Value> {
        Ok(reader::new(t, ops::iter(t, iterable)?, make_dialect(t, dialect, options)?))
    }

    /// An object that writes rows to anything with a `write` method.
    fn writer(t, fileobj: Value, dialect: Option<Value> = None, /, **options) -> Result<Value> {
        match ops::get_optional_attr(t, fileobj, name!(t, "write"))?.filter(|&write| ops::is_callable(t, write)) {
            Some(write) => Ok(writer::new(t, write, make_dialect(t, dialect, options)?)),
            None => raise!(TypeError, "argument 1 must have a \"write\" method"),
        }
    }

    /// Gives a dialect a name.
    fn register_dialect(t, name: Value, dialect: Option<Value> = None, /, **options) -> Result<()> {
        if name.kind() != Kind::Str {
            raise!(TypeError, "dialect name must be a string");
        }
        dialects(t).set(t, name, make_dialect(t, dialect, options)?.into())
    }
    /// Forgets the dialect of that name.
    fn unregister_dialect(t, name: Value) -> Result<()> { known(dialects(t).remove(t, name)?).map(drop) }
    /// The dialect of that name.
    fn get_dialect(t, name: Value) -> Result<Value> { known(dialects(t).get(t, name)?) }
    /// The names of all the dialects.
    fn list_dialects(t) -> Gc<List> { dialects(t).to_values(t, |name, _| name).into_list() }

    /// The most characters that a reader allows in a field, before any `new_limit` takes effect.
    fn field_size_limit(t, new_limit: Option<Value> = None) -> Result<i64> {
        let before = field_limit(t);
        match new_limit {
            Some(limit) if limit.exact_kind() != Kind::Int => raise!(TypeError, "limit must be an integer"),
            Some(limit) => FIELD_LIMIT.set(t, Value::int(t, ops::to_i64(t, limit)?)),
            None => {}
        }
        Ok(before)
    }
}
