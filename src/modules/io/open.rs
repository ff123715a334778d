//! `open`, which stacks the layers that a mode asks for.

use super::buffered::Buffered;
use super::file::{self, FILE_IO, FileIo, traits};
use super::newline::Newline;
use super::text::{Options, Wrapper};
use super::{DEFAULT_BUFFER_SIZE, finally};
use crate::modules::path;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// Open a file, given by path or by descriptor, and return a stream.
    ///
    /// The mode is one of 'r' (read), 'w' (truncate and write), 'x' (create) and 'a' (append), with '+' to both read
    /// and write, and 'b' for bytes rather than text. Buffering is 0 for none, 1 for by lines, or a size in bytes.
    fn open(
        t, file: Value, mode: Option<Gc<Str>> = None, buffering: i32 = -1, encoding: Option<Gc<Str>> = None,
        errors: Option<Gc<Str>> = None, newline: Newline = Newline::Translated, closefd: bool = true,
        opener: Value = Value::NONE
    ) -> Result<Value> {
        let options = Options { encoding, errors, newline, ..Options::default() };
        let request = Request::new(t, mode.unwrap_or_else(|| Str::new(t, "r")), buffering, options)?;
        request.open(t, file, closefd, opener.not_none())
    }

    /// Open a file that holds code, for reading as bytes.
    fn open_code(t, path: Gc<Str>) -> Result<Value> {
        Request::new(t, Str::new(t, "rb"), -1, Options::default())?.open(t, path.into(), true, None)
    }

    /// Return `encoding`, or the one to use in place of None.
    fn text_encoding(t, encoding: Value, stacklevel: i32 = 2, /) -> Value {
        encoding.not_none().unwrap_or_else(|| Str::new(t, "utf-8").into())
    }
}

struct Request {
    mode: Gc<Str>,
    traits: usize,
    buffering: i32,
    /// `None` for a binary stream.
    text: Option<Options>,
}

impl Request {
    fn new(t: &Thread, mode: Gc<Str>, buffering: i32, options: Options) -> Result<Request> {
        let letters = ops::utf8(t, mode)?;
        let is_valid = |(at, letter)| "rwxa+tb".contains(letter) && !letters[..at].contains::<char>(letter);
        if !letters.char_indices().all(is_valid) {
            raise!(ValueError, "invalid mode: '{letters}'");
        }
        let is_binary = letters.contains('b');
        let refusal = match () {
            () if is_binary && letters.contains('t') => Some("can't have text and binary mode at once"),
            () if letters.matches(['r', 'w', 'x', 'a']).count() > 1 => {
                Some("must have exactly one of create/read/write/append mode")
            }
            () if !is_binary => (buffering == 0).then_some("can't have unbuffered text I/O"),
            () if options.encoding.is_some() => Some("binary mode doesn't take an encoding argument"),
            () if options.errors.is_some() => Some("binary mode doesn't take an errors argument"),
            () => options.newline.argument().map(|_| "binary mode doesn't take a newline argument"),
        };
        if let Some(refusal) = refusal {
            raise!(ValueError, "{refusal}");
        } else if is_binary && buffering == 1 {
            let message =
                "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used";
            ops::warn(t, &exceptions::RuntimeWarning, message)?;
        }
        let traits = file::parse_mode(&letters.replace('t', ""))?;
        Ok(Request { mode, traits, buffering, text: (!is_binary).then_some(options) })
    }

    fn open(self, t: &Thread, file: Value, closefd: bool, opener: Option<Value>) -> Result<Value> {
        let file = if ops::has_special(t, file, name!(t, "__index__")) { file } else { path::fspath(t, file)? };
        let raw = t.new_as(FILE_IO.get(t), FileIo::unopened())?;
        raw.open(t, file, self.traits, closefd, opener)?;
        self.stack_on(t, raw).or_else(|error| finally(Err::<(), _>(error), raw.close(t)).and(Err(error)))
    }

    fn stack_on(self, t: &Thread, raw: Gc<FileIo>) -> Result<Value> {
        let size = match self.buffering {
            0 => return Ok(raw.into()),
            ..=1 => DEFAULT_BUFFER_SIZE,
            size => size as usize,
        };
        let is_seekable = raw.is_seekable();
        if raw.is(traits::READS | traits::WRITES) && !is_seekable {
            return super::unsupported("File or stream is not seekable.");
        }
        let buffered = t.new_as(Buffered::class_for(self.traits).get(t), Buffered::default())?;
        buffered.attach(t, raw.into(), self.traits, size)?;
        let buffer = buffered.into();
        let Some(options) = self.text else { return Ok(buffer) };
        let line_buffering = self.buffering == 1 || self.buffering < 0 && raw.is_terminal()?;
        let text = t.new_as(t.class_of::<Wrapper>(), Wrapper::default())?;
        text.set_up(t, buffer, self.traits, is_seekable, Options { line_buffering, ..options })?;
        text.mode.set(Some(self.mode.into()));
        Ok(text.into())
    }
}
