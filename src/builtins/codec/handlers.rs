//! The standard error handlers: what each puts in place of a fault, and the functions that Python sees.

use std::ops::Range;

use crate::object::exceptions::{UnicodeDecodeError, UnicodeEncodeError, UnicodeTranslateError};
use crate::ops::native::prelude::*;
use crate::text::{StrLike, encode_code_point, number, quote};

pub enum Replacement {
    Text(TextBuf),
    Bytes(ByteBuf),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    Strict,
    Ignore,
    Replace,
    XmlCharRefReplace,
    BackslashReplace,
    NameReplace,
    SurrogatePass,
    SurrogateEscape,
}

/// In the order of `FUNCTIONS`.
pub const STANDARD: [(&str, Standard); 8] = [
    ("strict", Standard::Strict),
    ("ignore", Standard::Ignore),
    ("replace", Standard::Replace),
    ("xmlcharrefreplace", Standard::XmlCharRefReplace),
    ("backslashreplace", Standard::BackslashReplace),
    ("namereplace", Standard::NameReplace),
    ("surrogatepass", Standard::SurrogatePass),
    ("surrogateescape", Standard::SurrogateEscape),
];

functions! { pub FUNCTIONS:
    /// Raises the error.
    fn strict_errors(t, error: Value, /) -> Result<Value> { Standard::Strict.handle(t, error) }
    /// Skips the fault.
    fn ignore_errors(t, error: Value, /) -> Result<Value> { Standard::Ignore.handle(t, error) }
    /// Puts a replacement mark for the fault.
    fn replace_errors(t, error: Value, /) -> Result<Value> { Standard::Replace.handle(t, error) }
    /// Puts an XML character reference for each character that cannot be encoded.
    fn xmlcharrefreplace_errors(t, error: Value, /) -> Result<Value> { Standard::XmlCharRefReplace.handle(t, error) }
    /// Puts backslash escapes for the fault.
    fn backslashreplace_errors(t, error: Value, /) -> Result<Value> { Standard::BackslashReplace.handle(t, error) }
    /// Puts the name of each character that cannot be encoded.
    fn namereplace_errors(t, error: Value, /) -> Result<Value> { Standard::NameReplace.handle(t, error) }
    fn surrogatepass(t, error: Value, /) -> Result<Value> { Standard::SurrogatePass.handle(t, error) }
    fn surrogateescape(t, error: Value, /) -> Result<Value> { Standard::SurrogateEscape.handle(t, error) }
}

fn push_escape(out: &mut TextBuf, c: u32) {
    let mut room = [0; quote::MAX_ESCAPE];
    let len = quote::write_hex_escape(c, &mut room);
    out.push(Text::from_encoded(&room[..len]));
}

/// How a UTF encoding writes a surrogate: in how many bytes, and whether the most significant comes first.
fn surrogate_form(encoding: &str) -> Option<(usize, bool)> {
    let name = encoding.to_ascii_lowercase().replace(['-', '_'], "");
    let (len, order) = match name.as_str() {
        "utf8" | "cp65001" => return Some((3, true)),
        _ => {
            name.strip_prefix("utf16").map(|order| (2, order)).or(name.strip_prefix("utf32").map(|order| (4, order)))?
        }
    };
    matches!(order, "" | "le" | "be").then_some((len, order == "be" || order.is_empty() && cfg!(target_endian = "big")))
}

fn is_surrogate(c: u32) -> bool {
    (0xd800..0xe000).contains(&c)
}

impl Standard {
    pub fn named(name: &str) -> Option<Standard> {
        STANDARD.iter().find(|(listed, _)| *listed == name).map(|&(_, handler)| handler)
    }

    pub fn can_decode(self) -> bool {
        !matches!(self, Standard::XmlCharRefReplace | Standard::NameReplace)
    }

    /// Appends what stands for a character that an encoding lacks, if this handler is one that gives text.
    #[inline]
    pub fn spell(self, c: u32, out: &mut TextBuf) -> bool {
        match self {
            Standard::Strict | Standard::SurrogateEscape | Standard::SurrogatePass => return false,
            Standard::Ignore => {}
            Standard::Replace => out.push("?"),
            Standard::XmlCharRefReplace => {
                out.push("&#");
                number::push_decimal(out, c.into());
                out.push(";");
            }
            Standard::NameReplace if let Some(name) = char::from_u32(c).and_then(unicode_names2::name) => {
                out.push(&format!("\\N{{{name}}}"));
            }
            Standard::BackslashReplace | Standard::NameReplace => push_escape(out, c),
        }
        true
    }

    /// What stands for characters that `encoding` lacks. `None` if the fault stands.
    pub fn encode(self, text: Text, encoding: &str) -> Option<Replacement> {
        match self {
            Standard::Strict => None,
            Standard::SurrogateEscape => {
                let bytes = text.code_points().map(|c| (0xdc80..=0xdcff).contains(&c).then_some(c as u8));
                bytes.collect::<Option<_>>().map(Replacement::Bytes)
            }
            Standard::SurrogatePass => {
                let form = surrogate_form(encoding).filter(|_| text.code_points().all(is_surrogate))?;
                let spell = |c: u32| match form {
                    (3, _) => encode_code_point(c, &mut [0; 4]).as_bytes().to_vec(),
                    (len, true) => c.to_be_bytes()[4 - len..].to_vec(),
                    (len, false) => c.to_le_bytes()[..len].to_vec(),
                };
                Some(Replacement::Bytes(text.code_points().flat_map(spell).collect()))
            }
            _ => {
                let mut spelled = TextBuf::new();
                text.code_points().all(|c| self.spell(c, &mut spelled)).then_some(Replacement::Text(spelled))
            }
        }
    }

    /// Appends what stands for the bytes of `fault`, and tells where to go on. `None` if the fault stands.
    pub fn decode(self, input: &[u8], fault: Range<usize>, encoding: &str, out: &mut TextBuf) -> Option<usize> {
        let bytes = &input[fault.clone()];
        match self {
            Standard::Strict | Standard::XmlCharRefReplace | Standard::NameReplace => return None,
            Standard::Ignore => {}
            Standard::Replace => out.push("\u{fffd}"),
            Standard::BackslashReplace => bytes.iter().for_each(|&byte| push_escape(out, byte.into())),
            Standard::SurrogateEscape => {
                let count = bytes.iter().take(4).take_while(|byte| !byte.is_ascii()).count();
                bytes[..count].iter().for_each(|&byte| out.push_code_point(0xdc00 + u32::from(byte)));
                return (count > 0).then_some(fault.start + count);
            }
            Standard::SurrogatePass => {
                let (len, is_big) = surrogate_form(encoding)?;
                let unit = input.get(fault.start..fault.start + len)?;
                let shift_in = |c: u32, &byte: &u8| c << 8 | u32::from(byte);
                let c = match *unit {
                    [0xed, 0x80..0xc0, 0x80..0xc0] => Text::from_encoded(unit).char_at(0)?.0,
                    [_, _, _] => return None,
                    _ if is_big => unit.iter().fold(0, shift_in),
                    _ => unit.iter().rev().fold(0, shift_in),
                };
                return is_surrogate(c).then(|| out.push_code_point(c)).map(|()| fault.start + len);
            }
        }
        Some(fault.end)
    }

    /// The handler, as Python calls it.
    fn handle(self, t: &Thread, exception: Value) -> Result<Value> {
        let unknown = || error!(TypeError, "don't know how to handle {} in error callback", exception.type_name());
        let error = match exception.cast().map(Error) {
            Some(error) if self == Standard::Strict => return Err(error),
            None if self == Standard::Strict => raise!(TypeError, "codec must pass exception instance"),
            error => error.ok_or_else(unknown)?,
        };
        let translates = matches!(self, Standard::Ignore | Standard::Replace | Standard::BackslashReplace);
        let (is_decoding, is_encoding) = (error.is(&UnicodeDecodeError), error.is(&UnicodeEncodeError));
        if !(is_encoding || is_decoding && self.can_decode() || translates && error.is(&UnicodeTranslateError)) {
            return Err(unknown());
        }
        let field = |name| ops::get_attr(t, exception, name);
        let (object, encoding) = (field(name!(t, "object"))?, field(name!(t, "encoding"))?);
        let encoding = encoding.cast::<Str>().and_then(|name| name.to_str()).unwrap_or_default();
        let (start, end) = (ops::to_i64(t, field(name!(t, "start"))?)?, ops::to_i64(t, field(name!(t, "end"))?)?);
        let fault = |len: usize| {
            let end = (end.max(1) as usize).min(len);
            (start.max(0) as usize).min(len.saturating_sub(1)).min(end)..end
        };
        if is_decoding {
            let (input, mut out) = (Gc::<Bytes>::require(t, object)?.as_slice(), TextBuf::new());
            let after = self.decode(input, fault(input.len()), encoding, &mut out).ok_or(error)?;
            return (out, after).into_value(t);
        }
        let string = Gc::<Str>::require(t, object)?;
        let fault = fault(string.len());
        match self.encode(string.slice(t, fault.start, fault.end).text(), encoding).ok_or(error)? {
            _ if self == Standard::Replace && !is_encoding => {
                (fault.clone().map(|_| 0xfffd).collect::<TextBuf>(), fault.end).into_value(t)
            }
            Replacement::Text(text) => (text, fault.end).into_value(t),
            Replacement::Bytes(bytes) => (bytes, fault.end).into_value(t),
        }
    }
}
