//! The loops that every codec shares, which turn to the error handler when a codec is stuck.

use std::borrow::Cow;
use std::ops::Range;

use super::handlers::{Replacement, Standard};
use super::registry;
use crate::object::exceptions::{UnicodeDecodeError, UnicodeEncodeError};
use crate::ops::native::prelude::*;
use crate::text::StrLike;

/// The exception of one run of a codec. It is made once, however many faults the handler is shown.
struct Complaint<'a> {
    class: &'static ClassDef,
    encoding: &'a str,
    error: Option<Error>,
}

impl Complaint<'_> {
    fn about(&mut self, t: &Thread, object: impl FnOnce() -> Value, range: Range<usize>, reason: &str) -> Error {
        let [start, end] = [range.start, range.end].map(|at| Value::small(at as i64));
        let (class, reason) = (self.class, Str::new(t, reason).into());
        let error = *self.error.get_or_insert_with(|| {
            ops::instantiate_error(t, class, &[Str::new(t, self.encoding).into(), object(), start, end, reason])
        });
        error.with_slot(class, "start", start).with_slot(class, "end", end).with_slot(class, "reason", reason)
    }
}

/// Asks a registered handler for a replacement and the position to go on from.
fn consult(t: &Thread, errors: &str, error: Error, is_valid: fn(Kind) -> bool, demand: &str) -> Result<(Value, i64)> {
    let answer = ops::call(t, registry::lookup_error(t, errors)?, &[error.value()])?;
    match answer.cast::<Tuple>().map(|pair| pair.items()) {
        Some(&[replacement, position]) if is_valid(replacement.kind()) => Ok((replacement, ops::to_i64(t, position)?)),
        _ => raise!(TypeError, "{demand}"),
    }
}

fn resume_at(position: i64, len: usize) -> Result<usize> {
    let position = if position < 0 { position + len as i64 } else { position };
    let within = usize::try_from(position).ok().filter(|&at| at <= len);
    within.ok_or_else(|| error!(IndexError, "position {position} from error handler out of bounds"))
}

pub struct Encoder<'a> {
    pub encoding: &'a str,
    pub reason: &'a str,
    /// The bytes in a code unit. Where that is 1, a run of faulty characters is one fault.
    pub unit: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(encoding: &'a str, reason: &'a str) -> Encoder<'a> {
        Encoder { encoding, reason, unit: 1 }
    }

    /// Encodes `string` after what is in `out`. `put` writes one character and tells its length, unless it cannot.
    #[inline]
    pub fn run(
        &self,
        t: &Thread,
        string: Gc<Str>,
        errors: &str,
        out: ByteBuf,
        put: impl Fn(u32, &mut [u8; 4]) -> Option<usize>,
    ) -> Result<Gc<Bytes>> {
        self.run_by(t, string, errors, out, &mut |text, out| Ok(text.transcode(out, &put).len()))
    }

    /// As `run`. `advance` encodes as much of a text as it can, and tells how many of its bytes are left.
    pub fn run_by(
        &self,
        t: &Thread,
        string: Gc<Str>,
        errors: &str,
        mut out: ByteBuf,
        advance: &mut dyn FnMut(Text, &mut ByteBuf) -> Result<usize>,
    ) -> Result<Gc<Bytes>> {
        let mut complaint = Complaint { class: &UnicodeEncodeError, encoding: self.encoding, error: None };
        let (text, handler, mut offset, mut spelled) = (string.text(), Standard::named(errors), 0, TextBuf::new());
        loop {
            offset = text.len() - advance(text.slice(offset..), &mut out)?;
            let Some((c, len)) = text.char_at(offset) else { return Ok(Bytes::new(t, &out)) };
            t.poll()?;
            let before = out.len();
            spelled.clear();
            if handler.is_some_and(|handler| handler.spell(c, &mut spelled))
                && (spelled.is_empty() || advance(spelled.as_text(), &mut out)? == 0)
            {
                offset += len;
                continue;
            }
            out.truncate(before);
            let mut end = offset + len;
            while let Some((_, len)) = text.char_at(end).filter(|_| self.unit == 1)
                && advance(text.slice(end..end + len), &mut ByteBuf::new())? > 0
            {
                end += len;
            }
            let fault = string.index_at(t, offset)..string.index_at(t, end);
            let (replacement, resumed) = self.recover(t, string, errors, fault.clone(), &mut complaint)?;
            let fits = match replacement {
                Replacement::Text(text) if self.encoding.starts_with("utf-") && !text.as_text().is_ascii() => false,
                Replacement::Text(text) => advance(text.as_text(), &mut out)? == 0,
                Replacement::Bytes(bytes) => {
                    out.extend_from_slice(&bytes);
                    bytes.len() % self.unit == 0
                }
            };
            if !fits {
                return Err(complaint.about(t, || string.into(), fault, self.reason));
            }
            offset = string.offset_of(t, resumed);
        }
    }

    fn recover(
        &self,
        t: &Thread,
        string: Gc<Str>,
        errors: &str,
        mut fault: Range<usize>,
        complaint: &mut Complaint,
    ) -> Result<(Replacement, usize)> {
        if let Some(handler) = Standard::named(errors) {
            let text = string.text().slice(string.offset_of(t, fault.start)..string.offset_of(t, fault.end));
            if let Some(replacement) = handler.encode(text, self.encoding) {
                return Ok((replacement, fault.end));
            } else if handler == Standard::SurrogateEscape {
                fault.start += text.code_points().take_while(|c| (0xdc80..=0xdcff).contains(c)).count();
            }
            return Err(complaint.about(t, || string.into(), fault, self.reason));
        }
        let error = complaint.about(t, || string.into(), fault, self.reason);
        let demand = "encoding error handler must return (str/bytes, int) tuple";
        let (given, position) = consult(t, errors, error, |kind| matches!(kind, Kind::Str | Kind::Bytes), demand)?;
        let replacement = match given.cast::<Bytes>() {
            Some(bytes) => Replacement::Bytes(bytes.as_slice().into()),
            None => Replacement::Text(Text::require(t, given)?.into()),
        };
        Ok((replacement, resume_at(position, string.len())?))
    }
}

/// For the `put` of an encoder.
#[inline(always)]
pub fn put_byte<const MOST: usize>(byte: u8, room: &mut [u8; MOST]) -> usize {
    room[0] = byte;
    1
}

/// Why a decoder has stopped.
pub enum Stop {
    /// It has used this many bytes, and can use no more.
    Done(usize),
    Fault(Range<usize>, Cow<'static, str>),
}

impl Stop {
    pub fn fault(range: Range<usize>, reason: &'static str) -> Stop {
        Stop::Fault(range, reason.into())
    }
}

/// The text, and how many bytes it took. `advance` decodes its input from an offset on, for as long as it can.
#[inline]
pub fn decode_with(
    t: &Thread,
    mut input: &[u8],
    encoding: &str,
    errors: &str,
    mut advance: impl FnMut(&[u8], usize, &mut TextBuf) -> Result<Stop>,
) -> Result<(Gc<Str>, usize)> {
    let mut complaint = Complaint { class: &UnicodeDecodeError, encoding, error: None };
    let (mut out, mut at, given_len) = (TextBuf::with_capacity(input.len()), 0, input.len());
    let handler = Standard::named(errors).filter(|handler| handler.can_decode());
    loop {
        let (fault, reason) = match advance(input, at, &mut out)? {
            // A handler may have put other bytes in place of those given.
            Stop::Done(used) if used == input.len() => return Ok((Str::new(t, &out), given_len)),
            Stop::Done(used) => return Ok((Str::new(t, &out), used)),
            Stop::Fault(fault, reason) => (fault, reason),
        };
        t.poll()?;
        if let Some(after) = handler.and_then(|handler| handler.decode(input, fault.clone(), encoding, &mut out)) {
            at = after;
            continue;
        }
        let error = complaint.about(t, || Bytes::new(t, input).into(), fault, &reason);
        if handler.is_some() {
            return Err(error);
        }
        let demand = "decoding error handler must return (str, int) tuple";
        let (replacement, position) = consult(t, errors, error, |kind| kind == Kind::Str, demand)?;
        let object = ops::get_attr(t, error.value(), name!(t, "object"))?.cast::<Bytes>();
        input = object.ok_or_else(|| error!(TypeError, "UnicodeError 'object' attribute must be a bytes"))?.as_slice();
        at = resume_at(position, input.len())?;
        out.push(Text::require(t, replacement)?);
    }
}
