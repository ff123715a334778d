//! The ends of lines: finding them, translating them, and `IncrementalNewlineDecoder`.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memmem};

use crate::ops::native::prelude::*;
use crate::sync::Mutex;

/// The `newline` argument of a text stream.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Newline {
    /// `None`: any ending is read as `\n`.
    #[default]
    Translated,
    /// `""`: any ending ends a line, and is kept.
    Any,
    Lf,
    Cr,
    CrLf,
}

impl Newline {
    pub const ALL: [Newline; 5] = [Newline::Translated, Newline::Any, Newline::Lf, Newline::Cr, Newline::CrLf];

    pub fn argument(self) -> Option<&'static str> {
        [None, Some(""), Some("\n"), Some("\r"), Some("\r\n")][self as usize]
    }

    pub fn is_universal(self) -> bool {
        matches!(self, Newline::Translated | Newline::Any)
    }

    /// The length of the first line of `text` with its ending, if it has one.
    #[inline]
    pub fn line_len(self, text: &[u8]) -> Option<usize> {
        match self {
            Newline::Translated | Newline::Lf => memchr(b'\n', text).map(|at| at + 1),
            Newline::Cr => memchr(b'\r', text).map(|at| at + 1),
            Newline::CrLf => memmem::find(text, b"\r\n").map(|at| at + 2),
            Newline::Any => memchr2(b'\n', b'\r', text).map(|at| at + 1 + usize::from(text[at..].starts_with(b"\r\n"))),
        }
    }

    /// `text` as it is written out.
    #[inline]
    pub fn expand(self, text: &[u8]) -> Cow<'_, [u8]> {
        match self.argument() {
            Some(ending) if matches!(self, Newline::Cr | Newline::CrLf) => {
                let ending = ending.as_bytes();
                let expanded =
                    text.iter().flat_map(|byte| if *byte == b'\n' { ending } else { std::slice::from_ref(byte) });
                scratch::collect(expanded.copied()).into()
            }
            _ => text.into(),
        }
    }
}

impl FromValue for Newline {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Newline>> {
        let Some(given) = Option::<&str>::from_value(t, value)? else { return Ok(None) };
        match Newline::ALL.into_iter().find(|newline| newline.argument() == given) {
            None => raise!(ValueError, "illegal newline value: {}", ops::repr(t, value)?),
            found => Ok(found),
        }
    }

    fn expected() -> &'static str {
        "str or None"
    }
}

/// Follows the endings in text that arrives in pieces.
#[derive(Clone, Copy, Default)]
pub struct Endings {
    /// The last piece ended in `\r`, which is held back until it is known whether `\n` follows.
    pub holds_cr: bool,
    /// Whether each of `KINDS` has been met.
    seen: [bool; 3],
}

impl Endings {
    const KINDS: [&str; 3] = ["\r", "\n", "\r\n"];

    /// Appends the next piece to `output`, with every ending as `\n` if it `translates`.
    pub fn feed(&mut self, piece: &[u8], translates: bool, is_last: bool, output: &mut Vec<u8>) {
        scratch::reserve(output, piece.len() + 1);
        let joined;
        let mut text = piece;
        if std::mem::take(&mut self.holds_cr) {
            scratch::admit(piece.len());
            joined = [b"\r", piece].concat();
            text = &joined;
        }
        if let (false, [before @ .., b'\r']) = (is_last, text) {
            (text, self.holds_cr) = (before, true);
        }
        let mut start = 0;
        for at in memchr_iter(b'\r', text) {
            self.feed_plain(&text[start..at], output);
            let kind = if text[at..].starts_with(b"\r\n") { 2 } else { 0 };
            self.seen[kind] = true;
            output.extend_from_slice(if translates { "\n" } else { Endings::KINDS[kind] }.as_bytes());
            start = at + Endings::KINDS[kind].len();
        }
        self.feed_plain(&text[start..], output);
    }

    /// Takes the next piece if `feed` would only copy it, and tells whether it did.
    pub fn pass(&mut self, piece: &[u8]) -> bool {
        let is_plain = !self.holds_cr && memchr(b'\r', piece).is_none();
        self.note_lf(if is_plain { piece } else { &[] });
        is_plain
    }

    #[inline]
    fn note_lf(&mut self, text: &[u8]) {
        self.seen[1] = self.seen[1] || memchr(b'\n', text).is_some();
    }

    #[inline]
    fn feed_plain(&mut self, text: &[u8], output: &mut Vec<u8>) {
        self.note_lf(text);
        output.extend_from_slice(text);
    }

    /// The `newlines` attribute.
    pub fn seen(self, t: &Thread) -> Value {
        let kinds = Endings::KINDS.iter().zip(self.seen).filter(|&(_, is_seen)| is_seen);
        let kinds = Values::collect(t, kinds.map(|(&kind, _)| Str::new(t, kind).into()));
        match *kinds {
            [] => Value::NONE,
            [only] => only,
            _ => kinds.into_tuple().into(),
        }
    }
}

/// The undecoded bytes and the flags in a decoder's state.
pub fn parse_state(t: &Thread, state: Value) -> Result<(Gc<Bytes>, i64)> {
    match state.cast::<Tuple>().map(|state| state.items()) {
        Some(&[bytes, flags]) => Ok((Gc::require(t, bytes)?, ops::to_i64(t, flags)?)),
        _ => raise!(TypeError, "illegal decoder state"),
    }
}

pub fn check_decoded(decoded: Value) -> Result<Gc<Str>> {
    let wrong = || error!(TypeError, "decoder should return a string result, not '{}'", decoded.type_name());
    decoded.cast().ok_or_else(wrong)
}

traced! {
    #[derive(Default)]
    pub struct NewlineDecoder {
        /// Python's `None` if the input is text already.
        inner: Field<Option<Value>>,
        translates: Scalar<bool>,
        endings: Mutex<Endings>,
    }
}

class! {
    /// Wraps an incremental decoder, notes the line endings that come out, and can turn each into a line feed.
    pub static DECODER = "_io.IncrementalNewlineDecoder" for NewlineDecoder, members [METHODS], flags [BASE];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<NewlineDecoder>> { t.new_as(class, Default::default()) }

    fn __init__(t, this: Gc<NewlineDecoder>, decoder: Value, translate: bool, errors: Value = Value::NONE) -> () {
        *this.endings.lock() = Endings::default();
        this.translates.set(translate);
        this.inner.set(Some(decoder));
    }

    fn decode(t, this: Gc<NewlineDecoder>, input: Value, r#final: bool = false) -> Result<Gc<Str>> {
        let decoded = this.forward(t, name!(t, "decode"), &[input, Value::bool(r#final)])?;
        let (text, mut output) = (check_decoded(decoded.unwrap_or(input))?, Vec::new());
        this.endings.lock().feed(text.as_bytes(), this.translates.get(), r#final, &mut output);
        Ok(Str::new(t, Text::from_encoded(&output)))
    }

    fn getstate(t, this: Gc<NewlineDecoder>) -> Result<(Gc<Bytes>, i64)> {
        let state = this.forward(t, name!(t, "getstate"), &[])?;
        let (bytes, flags) = state.map_or(Ok((Bytes::new(t, &[]), 0)), |state| parse_state(t, state))?;
        Ok((bytes, flags << 1 | i64::from(this.endings.lock().holds_cr)))
    }

    fn setstate(t, this: Gc<NewlineDecoder>, state: Value, /) -> Result<()> {
        this.inner()?;
        let (bytes, flags) = parse_state(t, state)?;
        this.endings.lock().holds_cr = flags & 1 != 0;
        this.forward(t, name!(t, "setstate"), &[(bytes, flags >> 1).into_value(t)?]).map(drop)
    }

    fn reset(t, this: Gc<NewlineDecoder>) -> Result<()> {
        *this.endings.lock() = Endings::default();
        this.forward(t, name!(t, "reset"), &[]).map(drop)
    }

    get fn newlines(t, this: Gc<NewlineDecoder>) -> Result<Value> { this.inner().map(|_| this.endings.lock().seen(t)) }
}

impl NewlineDecoder {
    fn inner(&self) -> Result<Option<Value>> {
        let inner = self.inner.get().map(Value::not_none);
        inner.ok_or_else(|| error!(ValueError, "IncrementalNewlineDecoder.__init__() not called"))
    }

    fn forward(&self, t: &Thread, method: Name, arguments: &[Value]) -> Result<Option<Value>> {
        self.inner()?.map(|inner| ops::call_method(t, inner, method, arguments)).transpose()
    }
}
