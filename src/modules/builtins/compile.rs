//! `compile`, and the step from source to a code object that `exec`, `eval` and the command share with it.

use super::tree;
use crate::builtins::buffer::BytesLike;
use crate::builtins::codec;
use crate::bytecode::flags::FUTURE_ANNOTATIONS;
use crate::compile::{self, CompileError, ErrorKind, Mode, Options};
use crate::modules::host::Host;
use crate::modules::path::FsPath;
use crate::modules::sys;
use crate::ops::native::prelude::*;

const DONT_IMPLY_DEDENT: u32 = 0x200;
const ONLY_AST: u32 = 0x400;
const TOP_LEVEL_AWAIT: u32 = 0x2000;
const ALLOW_INCOMPLETE_INPUT: u32 = 0x4000;
const OPTIMIZED_AST: u32 = 0x8000;
/// Those, the flags of `__future__`, and the parser's flags that change nothing here.
const KNOWN_FLAGS: u32 = 0x1fe_f610;

functions! { pub FUNCTIONS:
    /// Turn source or a syntax tree into code for exec() or eval(). The mode is 'exec', 'eval' or 'single'.
    fn compile(
        t, source: Value, filename: Value, mode: &str, flags: i32 = 0, dont_inherit: bool = false, optimize: i32 = -1,
        *, _feature_version: i32 = -1
    ) -> Result<Value> {
        let (filename, flags) = (filename_of(t, filename)?, flags as u32);
        compile_object(t, source, filename, options_for(t, mode, flags, dont_inherit, optimize)?, flags)
    }
}

fn filename_of(t: &Thread, path: Value) -> Result<Gc<Str>> {
    let filename = match path.cast::<Str>() {
        Some(text) => text,
        None => sys::os_text(t, FsPath::require(t, path)?.name),
    };
    if filename.as_bytes().contains(&0) {
        raise!(ValueError, "embedded null character");
    }
    Ok(filename)
}

/// The options of the runtime, with the future imports of the running code.
pub(super) fn inherited_options(t: &Thread, mode: Mode) -> Options {
    let future_annotations = t.stack.frames().last().is_some_and(|frame| frame.code.has(FUTURE_ANNOTATIONS));
    Options { future_annotations, optimize: Host::of(t).settings.optimize, ..Options::new(mode) }
}

fn options_for(t: &Thread, mode: &str, flags: u32, dont_inherit: bool, optimize: i32) -> Result<Options> {
    if flags & !KNOWN_FLAGS != 0 {
        raise!(ValueError, "compile(): unrecognised flags");
    } else if !(-1..=2).contains(&optimize) {
        raise!(ValueError, "compile(): invalid optimize value");
    }
    let mode = match mode {
        "exec" => Mode::Exec,
        "eval" => Mode::Eval,
        "single" => Mode::Single,
        _ => raise!(ValueError, "compile() mode must be 'exec', 'eval' or 'single'"),
    };
    let inherited = inherited_options(t, mode);
    Ok(Options {
        mode,
        optimize: optimize.try_into().unwrap_or(inherited.optimize),
        future_annotations: flags & FUTURE_ANNOTATIONS != 0 || (inherited.future_annotations && !dont_inherit),
        top_level_await: flags & TOP_LEVEL_AWAIT != 0,
    })
}

fn compile_object(t: &Thread, source: Value, filename: Gc<Str>, options: Options, flags: u32) -> Result<Value> {
    let text = Source::of(t, source)?.map(|source| source.decode(t, filename)).transpose()?;
    let failed = |error: CompileError| {
        if error.incomplete && flags & ALLOW_INCOMPLETE_INPUT != 0 {
            located(t, &exceptions::_IncompleteInputError, "incomplete input", &error, filename)
        } else {
            syntax_error(t, &error, text.unwrap_or_default(), filename)
        }
    };
    if text.is_none() && !tree::is_node(t, source)? {
        raise!(TypeError, "compile() arg 1 must be a string, bytes or AST object");
    }
    let is_open = |text| compile::parse(text, Mode::Single).is_ok_and(|parsed| parsed.ends_inside_block());
    if options.mode == Mode::Single && flags & DONT_IMPLY_DEDENT != 0 && text.is_some_and(is_open) {
        let class = if flags & ALLOW_INCOMPLETE_INPUT != 0 {
            &exceptions::_IncompleteInputError
        } else {
            &exceptions::SyntaxError
        };
        return Err(Error::new(class, format_args!("incomplete input")));
    }
    let root = match (text, flags & ONLY_AST != 0) {
        (Some(text), false) => {
            return to_code(t, t.outside(|| compile::compile(text, options)).map_err(failed)?, filename).into_value(t);
        }
        (None, false) => return tree::compile(t, source, filename, options).into_value(t),
        (Some(text), true) => {
            tree::build(t, &t.outside(|| compile::tree::flatten(text, options.mode)).map_err(failed)?, filename)?
        }
        (None, true) => source,
    };
    if flags & OPTIMIZED_AST == 0 { Ok(root) } else { tree::optimized(t, root, options) }
}

pub fn compile_source(t: &Thread, source: Source, filename: Gc<Str>, options: Options) -> Result<Gc<Code>> {
    let text = source.decode(t, filename)?;
    let compiled = t.outside(|| compile::compile(text, options));
    to_code(t, compiled.map_err(|error| syntax_error(t, &error, text, filename))?, filename)
}

fn to_code(t: &Thread, compiled: compile::Compiled, filename: Gc<Str>) -> Result<Gc<Code>> {
    issue_warnings(t, &compiled.warnings, filename)?;
    Ok(Code::new(t, compiled.unit, filename))
}

fn issue_warnings(t: &Thread, warnings: &[compile::Warning], filename: Gc<Str>) -> Result<()> {
    for warning in warnings {
        let (message, category) = (Str::new(t, &warning.message).into(), exceptions::SyntaxWarning.get(t).into());
        let arguments = [message, category, filename.into(), Value::small(warning.line.into())];
        match ops::call(t, ops::import_from(t, "_warnings", "warn_explicit")?, &arguments) {
            Err(error) if error.is(&exceptions::SyntaxWarning) => {
                let error = error_in_line(t, &warning.as_error(), filename, warning.line);
                return Err(error.with_slot(&exceptions::SyntaxError, "offset", Value::small(warning.column.into())));
            }
            result => result?,
        };
    }
    Ok(())
}

fn syntax_error(t: &Thread, error: &CompileError, text: &str, filename: Gc<Str>) -> Error {
    if let Err(earlier) = issue_warnings(t, &error.warnings, filename) {
        return earlier;
    }
    let class = match error.kind {
        ErrorKind::Syntax => &exceptions::SyntaxError,
        ErrorKind::Indentation => &exceptions::IndentationError,
        ErrorKind::Tab => &exceptions::TabError,
        ErrorKind::TooDeep => return error!(RecursionError, "{}", error.message),
    };
    // `traceback` looks in the statement for a misspelled keyword.
    let metadata =
        Tuple::new(t, &[Value::small(error.statement_line.into()), Value::small(0), Str::new(t, text).into()]);
    located(t, class, &error.message, error, filename).with_slot(&exceptions::SyntaxError, "_metadata", metadata.into())
}

fn located(t: &Thread, class: &'static ClassDef, message: &str, at: &CompileError, filename: Gc<Str>) -> Error {
    let [line, column, end_line, end_column] =
        [at.line, at.column, at.end_line, at.end_column].map(|number| Value::small(number.into()));
    let location = Tuple::new(t, &[filename.into(), line, column, Str::new(t, &at.text).into(), end_line, end_column]);
    ops::instantiate_error(t, class, &[Str::new(t, message).into(), location.into()])
}

fn error_in_line(t: &Thread, message: &str, filename: Gc<Str>, line: u32) -> Error {
    let location = Tuple::new(t, &[filename.into(), Value::small(line.into()), Value::small(0), Value::NONE]);
    ops::instantiate_error(t, &exceptions::SyntaxError, &[Str::new(t, message).into(), location.into()])
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Text(&'a str),
    /// UTF-8, unless one of the first two lines declares otherwise.
    Encoded(&'a [u8]),
}

impl<'a> Source<'a> {
    /// `None` for what is neither a string nor a buffer.
    pub(super) fn of(t: &Thread, source: Value) -> Result<Option<Source<'a>>> {
        if let Some(text) = source.cast() {
            return Ok(Some(Source::Text(ops::utf8(t, text)?)));
        }
        Ok(BytesLike::of(t, source)?.map(|bytes| Source::Encoded(bytes.as_slice())))
    }

    pub(super) fn without_indentation(self) -> Source<'a> {
        let width = |bytes: &[u8]| bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match self {
            Source::Text(text) => Source::Text(&text[width(text.as_bytes())..]),
            Source::Encoded(bytes) => Source::Encoded(&bytes[width(bytes)..]),
        }
    }

    fn decode(self, t: &Thread, filename: Gc<Str>) -> Result<&'a str> {
        let bytes = match self {
            Source::Text(text) => return Ok(text),
            Source::Encoded(bytes) => bytes,
        };
        let after_mark = bytes.strip_prefix("\u{feff}".as_bytes());
        let is_utf8 = |name: &str| format!("{}-", name.to_lowercase().replace('_', "-")).starts_with("utf-8-");
        let bytes = after_mark.unwrap_or(bytes);
        match declared_encoding(bytes).filter(|name| !is_utf8(name)) {
            None => str::from_utf8(bytes).map_err(|error| not_utf8(t, bytes, error.valid_up_to(), filename)),
            Some(name) if after_mark.is_some() => {
                Err(error_in_line(t, &format!("encoding problem: {name} with BOM"), filename, 1))
            }
            Some(name) => match codec::decode(t, bytes, name, "strict") {
                Err(error) if error.is(&exceptions::LookupError) || error.is(&exceptions::ValueError) => {
                    let start = ops::get_optional_attr(t, error.value(), name!(t, "start"))?.and_then(Value::as_i64);
                    let line = start.map_or(0, |start| line_at(bytes, start as usize));
                    Err(error_in_line(t, &ops::str(t, error.value())?.to_string(), filename, line))
                }
                decoded => ops::utf8(t, decoded?),
            },
        }
    }
}

fn line_at(source: &[u8], offset: usize) -> u32 {
    source.iter().take(offset).filter(|&&byte| byte == b'\n').count() as u32 + 1
}

fn not_utf8(t: &Thread, source: &[u8], at: usize, filename: Gc<Str>) -> Error {
    let line = line_at(source, at);
    let start = memchr::memrchr(b'\n', &source[..at]).map_or(0, |newline| newline + 1);
    let column = String::from_utf8_lossy(&source[start..at]).chars().count() as u32 + 1;
    let text = source[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
    let text = Str::new(t, &*String::from_utf8_lossy(text)).into();
    let message = format!(
        "Non-UTF-8 code starting with '\\x{:02x}' in file {filename} on line {line}, but no encoding declared",
        source[at]
    );
    let [line, column] = [line, column].map(|number| Value::small(number.into()));
    let location = Tuple::new(t, &[filename.into(), line, column, text, line, column]);
    ops::instantiate_error(t, &exceptions::SyntaxError, &[Str::new(t, &message).into(), location.into()])
}

/// The name after `coding:` or `coding=` in a comment that opens the source (PEP 263).
fn declared_encoding(source: &[u8]) -> Option<&str> {
    let lines = source.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
    lines.take_while(|line| matches!(line, [] | [b'#', ..])).find_map(|line| {
        memchr::memmem::find_iter(line, "coding").find_map(|at| {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else { return None };
            let mut words =
                rest.trim_ascii_start().split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte));
            str::from_utf8(words.next()?).ok().filter(|name| !name.is_empty())
        })
    })
}
