//! Each runtime's codecs and error handlers, by name.

use super::handlers::{FUNCTIONS, STANDARD};
use crate::ops::native::prelude::*;

static SEARCH_FUNCTIONS: PerRuntime<Gc<List>> = PerRuntime::new();
static FOUND: PerRuntime<Gc<Dict>> = PerRuntime::new();
static HANDLERS: PerRuntime<Gc<Dict>> = PerRuntime::new();

fn search_functions(t: &Thread) -> Gc<List> {
    SEARCH_FUNCTIONS.get_or_init(t, || List::new(t))
}

pub fn register(t: &Thread, search: Value) -> Result<()> {
    if !ops::is_callable(t, search) {
        raise!(TypeError, "argument must be callable");
    }
    // The standard search function comes first. It registers itself while this import is under way.
    ops::import(t, "encodings")?;
    search_functions(t).push(t, search);
    Ok(())
}

pub fn unregister(t: &Thread, search: Value) {
    let list = search_functions(t);
    let mut functions = list.write(t);
    if let Some(at) = list.iter().position(|listed| listed == search) {
        functions.remove(at);
        FOUND.set(t, Dict::new(t));
    }
}

/// `codecs.lookup`
pub fn lookup(t: &Thread, encoding: &str) -> Result<Gc<Tuple>> {
    if encoding.contains('\0') {
        raise!(ValueError, "embedded null character");
    }
    let mut name = ByteBuf::new();
    for word in
        encoding.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'.').filter(|word| !word.is_empty())
    {
        name.extend((!name.is_empty()).then_some(b'_'));
        name.extend_from_slice(word);
    }
    name.make_ascii_lowercase();
    let name = Str::new(t, Text::from_encoded(&name)).value();
    let found = FOUND.get_or_init(t, || Dict::new(t));
    if let Some(codec) = found.get(t, name)?.and_then(Value::cast) {
        return Ok(codec);
    }
    ops::import(t, "encodings")?;
    for search in search_functions(t).iter() {
        let Some(codec) = ops::call(t, search, &[name])?.not_none() else { continue };
        let codec = codec.cast::<Tuple>().filter(|codec| codec.len() == 4);
        let codec = codec.ok_or_else(|| error!(TypeError, "codec search functions must return 4-tuples"))?;
        found.set(t, name, codec.into())?;
        return Ok(codec);
    }
    raise!(LookupError, "unknown encoding: {encoding}")
}

/// As `lookup`, for a codec between `str` and `bytes`. For any other, the error points to `alternative`.
pub fn lookup_text_encoding(t: &Thread, encoding: &str, alternative: &str) -> Result<Gc<Tuple>> {
    let codec = lookup(t, encoding)?;
    let mark = ops::get_optional_attr(t, codec.into(), name!(t, "_is_text_encoding"))?;
    if !mark.map_or(Ok(true), |mark| ops::is_true(t, mark))? {
        raise!(LookupError, "'{encoding}' is not a text encoding; use {alternative} to handle arbitrary codecs");
    }
    Ok(codec)
}

#[derive(Clone, Copy)]
pub enum Direction {
    Encode,
    Decode,
}

impl Direction {
    /// Runs this half of a codec that `lookup` gave.
    pub fn apply(self, t: &Thread, codec: Gc<Tuple>, object: Value, name: &str, errors: Option<&str>) -> Result<Value> {
        let arguments = [object, errors.into_value(t)?];
        let (doing, demand) = match self {
            Direction::Encode => ("encoding", "encoder must return a tuple (object, integer)"),
            Direction::Decode => ("decoding", "decoder must return a tuple (object,integer)"),
        };
        match ops::call(t, codec.items()[self as usize], &arguments[..1 + usize::from(errors.is_some())]) {
            Ok(result) => match result.cast::<Tuple>().map(|pair| pair.items()) {
                Some(&[converted, _]) => Ok(converted),
                _ => raise!(TypeError, "{demand}"),
            },
            Err(error) => {
                let note = Str::new(t, &format!("{doing} with '{name}' codec failed"));
                let noted = ops::call_method(t, error.value(), name!(t, "add_note"), &[note.into()]);
                Err(noted.map_or_else(|failure| failure.during(error), |_| error))
            }
        }
    }
}

/// The error handlers, by name.
pub fn handlers(t: &Thread) -> Result<Gc<Dict>> {
    HANDLERS.get_or_try_init(t, || {
        let all = Dict::new(t);
        for ((name, _), function) in STANDARD.iter().zip(FUNCTIONS) {
            all.set_str(t, name, function.unbound(t, Value::NONE)?)?;
        }
        Ok(all)
    })
}

/// `codecs.lookup_error`
pub fn lookup_error(t: &Thread, name: &str) -> Result<Value> {
    handlers(t)?.get_str(t, name).ok_or_else(|| error!(LookupError, "unknown error handler name '{name}'"))
}
