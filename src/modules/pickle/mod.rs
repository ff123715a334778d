//! `_pickle_engine`: the loops that write and read pickles. `lib/_pickle.py` has the classes that drive them.

mod input;
mod load;
mod memo;
mod opcode;
mod output;
mod reduce;
mod save;

use self::input::Input;
use self::load::Unpickler;
use self::memo::{Loaded, Written};
use self::save::Options;
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_pickle_engine",
    doc: "The native part of the _pickle module.",
    members: &[FUNCTIONS],
    classes: &[&PICKLE_ERROR, &PICKLING_ERROR, &UNPICKLING_ERROR, &memo::WRITTEN, &memo::LOADED],
    ..ModuleDef::EMPTY
};

class! {
    /// The base of the errors of pickle.
    static PICKLE_ERROR = "_pickle.PickleError", bases [exceptions::Exception], flags [BASE];

    /// An object cannot be pickled.
    static PICKLING_ERROR = "_pickle.PicklingError", bases [PICKLE_ERROR], flags [BASE];

    /// A pickle cannot be read.
    static UNPICKLING_ERROR = "_pickle.UnpicklingError", bases [PICKLE_ERROR], flags [BASE];
}

fn unpicklable(message: impl std::fmt::Display) -> Error {
    Error::new(&PICKLING_ERROR, format_args!("{message}"))
}

fn corrupt(message: impl std::fmt::Display) -> Error {
    Error::new(&UNPICKLING_ERROR, format_args!("{message}"))
}

/// Calls a function of `lib/_pickle.py`.
fn call_helper(t: &Thread, name: &str, arguments: &[Value]) -> Result<Value> {
    ops::call(t, ops::import_from(t, "_pickle", name)?, arguments)
}

/// A global of a module that has already been imported.
fn loaded_global(t: &Thread, module: Gc<Str>, name: Gc<Str>) -> Option<Value> {
    let modules = t.sys().get_name(name!(t, "modules"))?.exact::<Dict>()?;
    let module = modules.get_simple(module.into()).filter(|&module| !ops::is_initializing(t, module))?;
    module.exact::<Module>()?.dict.get_simple(name.into()).filter(|_| !name.as_bytes().contains(&b'.'))
}

const HIGHEST_PROTOCOL: i64 = 5;

fn choose_protocol(protocol: Option<Clamped>, buffer_callback: Value) -> Result<i64> {
    match protocol.map_or(-1, |protocol| protocol.0) {
        ..0 | HIGHEST_PROTOCOL => Ok(HIGHEST_PROTOCOL),
        0..HIGHEST_PROTOCOL if !buffer_callback.is_none() => raise!(ValueError, "buffer_callback needs protocol >= 5"),
        protocol @ 0..HIGHEST_PROTOCOL => Ok(protocol),
        _ => raise!(ValueError, "pickle protocol must be <= {HIGHEST_PROTOCOL}"),
    }
}

fn writer_of(t: &Thread, file: Value) -> Result<Value> {
    let write = ops::get_optional_attr(t, file, name!(t, "write"))?;
    write.ok_or_else(|| error!(TypeError, "file must have a 'write' attribute"))
}

fn readers_of(t: &Thread, file: Value) -> Result<(Value, Value)> {
    let read = ops::get_optional_attr(t, file, name!(t, "read"))?;
    let both = read.zip(ops::get_optional_attr(t, file, name!(t, "readline"))?);
    both.ok_or_else(|| error!(TypeError, "file must have 'read' and 'readline' attributes"))
}

functions! { FUNCTIONS:
    /// Return the pickle of an object.
    fn dumps(
        t, obj: Value, protocol: Option<Clamped> = None, *, fix_imports: bool = true,
        buffer_callback: Value = Value::NONE
    ) -> Result<Gc<Bytes>> {
        let options = Options::new(choose_protocol(protocol, buffer_callback)?, fix_imports, buffer_callback);
        save::encode(t, obj, None, Some(Written::new(t)), options)
    }

    /// Write the pickle of an object to a binary file.
    fn dump(
        t, obj: Value, file: Value, protocol: Option<Clamped> = None, *, fix_imports: bool = true,
        buffer_callback: Value = Value::NONE
    ) -> Result<()> {
        let options = Options::new(choose_protocol(protocol, buffer_callback)?, fix_imports, buffer_callback);
        let write = writer_of(t, file)?;
        ops::call(t, write, &[save::encode(t, obj, Some(write), Some(Written::new(t)), options)?.into()]).map(drop)
    }

    /// Return the object that a pickle describes.
    fn loads(
        t, data: BytesLike, /, *, fix_imports: bool = true, encoding: &str = "ASCII", errors: &str = "strict",
        buffers: Value = Value::NONE
    ) -> Result<Value> {
        let unpickler = Unpickler::Unmade { fix_imports, encoding, errors, buffers };
        load::decode(t, unpickler, Loaded::new(t), Input::new(t, data.as_slice(), None))
    }

    /// Read one object from a binary file.
    fn load(
        t, file: Value, *, fix_imports: bool = true, encoding: &str = "ASCII", errors: &str = "strict",
        buffers: Value = Value::NONE
    ) -> Result<Value> {
        let unpickler = Unpickler::Unmade { fix_imports, encoding, errors, buffers };
        load::decode(t, unpickler, Loaded::new(t), Input::new(t, b"", Some(readers_of(t, file)?)))
    }

    fn choose_protocol(t, protocol: Option<Clamped>, buffer_callback: Value, /) -> Result<i64> {
        choose_protocol(protocol, buffer_callback)
    }
    fn writer_of(t, file: Value, /) -> Result<Value> { writer_of(t, file) }
    fn readers_of(t, file: Value, /) -> Result<(Value, Value)> { readers_of(t, file) }

    /// Pickle an object for a `Pickler`, and return the bytes that were not handed to `write`.
    fn encode(
        t, pickler: Value, object: Value, write: Value, memo: Option<Gc<Written>>, persistent_id: Value,
        protocol: i64, fix_imports: bool, buffer_callback: Value, /
    ) -> Result<Gc<Bytes>> {
        let options = Options {
            persistent_id: persistent_id.not_none(),
            reducer_override: ops::get_optional_attr(t, pickler, name!(t, "reducer_override"))?,
            dispatch_table: ops::get_optional_attr(t, pickler, name!(t, "dispatch_table"))?.and_then(Value::not_none),
            ..Options::new(protocol, fix_imports, buffer_callback)
        };
        save::encode(t, object, Some(write), memo, options)
    }

    /// Read one object for an `Unpickler`, through the two methods of a file.
    fn decode(t, unpickler: Value, memo: Gc<Loaded>, read: Value, readline: Value, /) -> Result<Value> {
        load::decode(t, Unpickler::Made(unpickler), memo, Input::new(t, b"", Some((read, readline))))
    }
}
