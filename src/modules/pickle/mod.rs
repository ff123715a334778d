//! `_pickle_engine`: the loops that write and read pickles. `lib/_pickle.py` has the classes that drive them.

mod input;
mod load;
mod opcode;
mod output;
mod reduce;
mod save;

use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_pickle_engine",
    doc: "The native part of the _pickle module.",
    members: &[FUNCTIONS],
    classes: &[&PICKLE_ERROR, &PICKLING_ERROR, &UNPICKLING_ERROR],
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
    forward(t, name, Arguments::new(arguments))
}

/// The four entry points go through here, so that, as builtins, they do not become methods when put in a class.
fn forward(t: &Thread, name: &str, arguments: Arguments) -> Result<Value> {
    ops::call_with(t, ops::import_from(t, "_pickle", name)?, arguments)
}

functions! { FUNCTIONS:
    /// Return the pickle of an object.
    fn dumps(t, ..arguments) -> Result<Value> { forward(t, "_dumps", arguments) }

    /// Write the pickle of an object to a binary file.
    fn dump(t, ..arguments) -> Result<Value> { forward(t, "_dump", arguments) }

    /// Return the object that a pickle describes.
    fn loads(t, ..arguments) -> Result<Value> { forward(t, "_loads", arguments) }

    /// Read one object from a binary file.
    fn load(t, ..arguments) -> Result<Value> { forward(t, "_load", arguments) }

    /// Pickle an object, and return the bytes that were not handed to `write`.
    fn encode(
        t, object: Value, protocol: i64, fix_imports: bool, buffer_callback: Value,
        write: Option<Value> = None, memo: Option<Gc<Dict>> = None, fast: bool = false,
        persistent_id: Value = Value::NONE, reducer_override: Value = Value::NONE,
        dispatch_table: Value = Value::NONE, /
    ) -> Result<Gc<Bytes>> {
        let [buffer_callback, persistent_id, reducer_override, dispatch_table] =
            [buffer_callback, persistent_id, reducer_override, dispatch_table].map(Value::not_none);
        let options = save::Options {
            protocol, fix_imports, buffer_callback, memo, fast, persistent_id, reducer_override, dispatch_table,
        };
        save::encode(t, object, write, options)
    }

    /// Read one object from `data`, or else through the two methods of a file.
    fn decode(
        t, unpickler: Value, memo: Gc<Dict>, data: BytesLike, read: Option<Value> = None,
        readline: Option<Value> = None, /
    ) -> Result<Value> {
        load::decode(t, unpickler, memo, input::Input::new(t, data.as_slice(), read.zip(readline)))
    }
}
