//! How a text stream turns text into bytes and back. Three encodings are native; the rest use incremental codecs.

use crate::builtins::codec::{self, Shortcut, basic, registry};
use crate::modules::io::newline::{Newline, check_decoded, parse_state};
use crate::modules::io::unsupported;
use crate::ops::native::prelude::*;

traced! {
    /// The settings of a stream. `reconfigure` replaces them all at once.
    pub struct Codec {
        pub encoding: Gc<Str>,
        pub errors: Gc<Str>,
        pub newline: Newline,
        pub line_buffering: bool,
        pub write_through: bool,
        pub reads: bool,
        pub writes: bool,
        native: Option<Shortcut>,
        encoder: Option<Value>,
        decoder: Option<Value>,
    }
}

class! {
    static CODEC = "_io._TextSettings" for Codec;
}

impl Trace for Newline {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

impl Trace for Shortcut {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

/// What a program may ask for.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub encoding: Option<Gc<Str>>,
    pub errors: Option<Gc<Str>>,
    pub newline: Newline,
    pub line_buffering: bool,
    pub write_through: bool,
}

/// A decoder's state: the bytes that it holds back, and a number.
pub type State = (Vec<u8>, i64);

fn checked_name<'a>(t: &Thread, name: Gc<Str>) -> Result<&'a str> {
    let name = ops::utf8(t, name)?;
    if name.contains('\0') { Err(error!(ValueError, "embedded null character")) } else { Ok(name) }
}

impl Codec {
    /// The encoding of the locale is taken to be UTF-8.
    pub fn new(t: &Thread, options: Options, reads: bool, writes: bool) -> Result<Gc<Codec>> {
        let Options { newline, line_buffering, write_through, .. } = options;
        let encoding = options.encoding.filter(|name| name.text() != "locale").unwrap_or_else(|| Str::new(t, "utf-8"));
        let errors = options.errors.unwrap_or_else(|| Str::new(t, "strict"));
        let name = checked_name(t, errors).and(checked_name(t, encoding))?;
        let native = codec::shortcut(name);
        let info = native.is_none().then(|| registry::lookup_text_encoding(t, name, "codecs.open()")).transpose()?;
        let make = |is_wanted: bool, maker| {
            info.filter(|_| is_wanted).map(|info| ops::call_method(t, info.into(), maker, &[errors.into()])).transpose()
        };
        let decoder = make(reads, name!(t, "incrementaldecoder"))?;
        let encoder = make(writes, name!(t, "incrementalencoder"))?;
        Ok(t.new(Codec {
            encoding,
            errors,
            newline,
            line_buffering,
            write_through,
            reads,
            writes,
            native,
            encoder,
            decoder,
        }))
    }

    pub fn with_buffering(&self, t: &Thread, line_buffering: bool, write_through: bool) -> Gc<Codec> {
        t.new(Codec { line_buffering, write_through, ..*self })
    }

    pub fn check_reads(&self) -> Result<()> {
        if self.reads { Ok(()) } else { unsupported("not readable") }
    }

    /// Whether what is written depends on where the stream stands, as a byte order mark does.
    pub fn has_encoder_state(&self) -> bool {
        self.encoder.is_some()
    }

    pub fn restart_encoder(&self, t: &Thread, is_at_start: bool) -> Result<()> {
        match self.encoder {
            Some(encoder) if is_at_start => ops::call_method(t, encoder, name!(t, "reset"), &[]).map(drop),
            Some(encoder) => ops::call_method(t, encoder, name!(t, "setstate"), &[Value::small(0)]).map(drop),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn encode<'a>(&self, t: &Thread, mut string: Gc<Str>) -> Result<&'a [u8]> {
        if matches!(self.newline, Newline::Cr | Newline::CrLf) {
            string = Str::new(t, Text::from_encoded(&self.newline.expand(string.as_bytes())));
        }
        match self.native {
            Some(_) if string.is_ascii() => Ok(string.as_bytes()),
            Some(Shortcut::Utf8) if string.to_str().is_some() => Ok(string.as_bytes()),
            _ => self.encode_slowly(t, string).map(Gc::<Bytes>::as_slice),
        }
    }

    fn encode_slowly(&self, t: &Thread, string: Gc<Str>) -> Result<Gc<Bytes>> {
        let Some(encoder) = self.encoder else {
            return codec::encode(t, string, ops::utf8(t, self.encoding)?, ops::utf8(t, self.errors)?);
        };
        let encoded = ops::call_method(t, encoder, name!(t, "encode"), &[string.into()])?;
        let wrong = || error!(TypeError, "encoder should return a bytes object, not '{}'", encoded.type_name());
        encoded.cast().ok_or_else(wrong)
    }

    /// Decodes the next `input`. A native decoder keeps the start of an unfinished character in `held`.
    pub fn decode<'a>(&self, t: &Thread, held: &mut Vec<u8>, input: &'a [u8], is_last: bool) -> Result<&'a [u8]> {
        if let Some(decoder) = self.decoder {
            let arguments = [Bytes::new(t, input).into(), Value::bool(is_last)];
            return Ok(check_decoded(ops::call_method(t, decoder, name!(t, "decode"), &arguments)?)?.as_bytes());
        }
        let is_utf8 = self.native == Some(Shortcut::Utf8);
        if held.is_empty() && (input.is_ascii() || is_utf8 && str::from_utf8(input).is_ok()) {
            return Ok(input);
        }
        let errors = ops::utf8(t, self.errors)?;
        if !is_utf8 {
            return Ok(codec::decode(t, input, ops::utf8(t, self.encoding)?, errors)?.as_bytes());
        }
        scratch::admit(input.len());
        let joined = [held, input].concat();
        let (decoded, used) = basic::decode_utf8(t, &joined, errors, is_last)?;
        *held = joined.get(used..).unwrap_or_default().to_vec();
        Ok(decoded.as_bytes())
    }

    pub fn decoder_state(&self, t: &Thread, held: &[u8]) -> Result<State> {
        let Some(decoder) = self.decoder else { return Ok((held.to_vec(), 0)) };
        let (bytes, flags) = parse_state(t, ops::call_method(t, decoder, name!(t, "getstate"), &[])?)?;
        Ok((bytes.as_slice().to_vec(), flags))
    }

    /// `None` resets the decoder.
    pub fn set_decoder_state(&self, t: &Thread, held: &mut Vec<u8>, state: Option<State>) -> Result<()> {
        match (self.decoder, state) {
            (None, state) => *held = state.unwrap_or_default().0,
            (Some(decoder), None) => drop(ops::call_method(t, decoder, name!(t, "reset"), &[])?),
            (Some(decoder), Some(state)) => {
                ops::call_method(t, decoder, name!(t, "setstate"), &[state.into_value(t)?])?;
            }
        }
        Ok(())
    }
}
