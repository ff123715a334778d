//! UTF-16 and UTF-32.

use super::{Decoded, Encoded, Errors};
use crate::builtins::codec::driver::{Encoder, Stop, decode_with};
use crate::ops::native::prelude::*;
use crate::text::encode_code_point;
use crate::text::unicode::join_surrogates;

// Byte orders, as Python numbers them.
pub const LITTLE: i32 = -1;
/// The order of the byte order mark, or else of the machine.
pub const UNKNOWN: i32 = 0;
pub const BIG: i32 = 1;

const MARK: u32 = 0xfeff;

/// The codec whose code units have `UNIT` bytes.
#[derive(Clone, Copy)]
pub struct Wide<const UNIT: usize>;

pub const UTF_16: Wide<2> = Wide;
pub const UTF_32: Wide<4> = Wide;

fn is_big(order: i32) -> bool {
    order > UNKNOWN || order == UNKNOWN && cfg!(target_endian = "big")
}

impl<const UNIT: usize> Wide<UNIT> {
    fn name(self, order: i32) -> &'static str {
        let names = [["utf-16-le", "utf-16", "utf-16-be"], ["utf-32-le", "utf-32", "utf-32-be"]];
        names[UNIT / 4][(order.signum() + 1) as usize]
    }

    /// Writes `c` and tells its length, unless it is a surrogate.
    #[inline(always)]
    fn put(c: u32, is_big: bool, room: &mut [u8; 4]) -> Option<usize> {
        let half = |unit: u32| if is_big { (unit as u16).to_be_bytes() } else { (unit as u16).to_le_bytes() };
        let len;
        (*room, len) = match c {
            0xd800..0xe000 => return None,
            _ if UNIT == 4 => (if is_big { c.to_be_bytes() } else { c.to_le_bytes() }, 4),
            ..0x1_0000 => ([half(c)[0], half(c)[1], 0, 0], 2),
            _ => {
                let ([a, b], [c, d]) = (half(0xd7c0 + (c >> 10)), half(0xdc00 | c & 0x3ff));
                ([a, b, c, d], 4)
            }
        };
        Some(len)
    }

    #[inline(always)]
    fn read(self, bytes: &[u8], at: usize, order: i32) -> Option<u32> {
        let (bytes, shift_in) =
            (bytes.get(at..)?.first_chunk::<UNIT>()?.iter(), |unit, &byte| unit << 8 | u32::from(byte));
        Some(if is_big(order) { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) })
    }

    pub fn encode(self, t: &Thread, string: Gc<Str>, errors: Errors, order: i32) -> Encoded {
        let mut out = ByteBuf::new();
        if order == UNKNOWN {
            Text::from("\u{feff}").transcode(&mut out, |c, room| Self::put(c, is_big(order), room));
        }
        if string.is_ascii() {
            let units = out.spare(string.len() * UNIT).as_chunks_mut::<UNIT>().0.iter_mut().zip(string.as_bytes());
            let low = if is_big(order) { UNIT - 1 } else { 0 };
            units.for_each(|(unit, &byte)| *unit = std::array::from_fn(|at| if at == low { byte } else { 0 }));
            out.advance(string.len() * UNIT);
            return Ok((Bytes::new(t, &out), string.len()));
        }
        let encoder = Encoder { encoding: self.name(order), reason: "surrogates not allowed", unit: UNIT };
        let encoded = match is_big(order) {
            true => encoder.run(t, string, errors.0, out, |c, room| Self::put(c, true, room)),
            false => encoder.run(t, string, errors.0, out, |c, room| Self::put(c, false, room)),
        };
        Ok((encoded?, string.len()))
    }

    /// The order that a leading byte order mark tells, if none was known.
    fn marked_order(self, bytes: &[u8], known: i32) -> Option<i32> {
        [LITTLE, BIG].into_iter().find(|&order| known == UNKNOWN && self.read(bytes, 0, order) == Some(MARK))
    }

    pub fn decode(self, t: &Thread, bytes: &[u8], errors: Errors, order: i32, is_final: bool) -> Decoded {
        let marked = self.marked_order(bytes, order);
        let order = if is_big(marked.unwrap_or(order)) { BIG } else { LITTLE };
        let mut skipped = marked.map_or(0, |_| UNIT);
        decode_with(t, bytes, self.name(order), errors.0, |bytes, from, out| {
            Ok(self.advance(bytes, from + std::mem::take(&mut skipped), order, is_final, out))
        })
    }

    pub fn decode_telling_order(
        self,
        t: &Thread,
        bytes: &[u8],
        errors: Errors,
        order: i32,
        is_final: bool,
    ) -> Result<Value> {
        let (text, used) = self.decode(t, bytes, errors, order, is_final)?;
        (text, used, self.marked_order(bytes, order).unwrap_or(order)).into_value(t)
    }

    fn advance(self, bytes: &[u8], mut at: usize, order: i32, is_final: bool, out: &mut TextBuf) -> Stop {
        let cut_short = |at, reason| match is_final && at < bytes.len() {
            true => Stop::fault(at..bytes.len(), reason),
            false => Stop::Done(at),
        };
        let put = |unit: [u8; UNIT], room: &mut [u8; 4]| {
            let c = self.read(&unit, 0, order).filter(|&c| char::from_u32(c).is_some())?;
            Some(encode_code_point(c, room).len())
        };
        loop {
            at += UNIT * out.push_decoded(bytes[at..].as_chunks().0, put);
            let Some(unit) = self.read(bytes, at, order) else { break };
            let fault = |reason| Stop::fault(at..at + UNIT, reason);
            match (unit, UNIT) {
                (0xd800..0xe000, 4) => return fault("code point in surrogate code point range(0xd800, 0xe000)"),
                (0x11_0000.., _) => return fault("code point not in range(0x110000)"),
                (0xdc00..0xe000, _) => return fault("illegal encoding"),
                _ => match self.read(bytes, at + 2, order) {
                    Some(low @ 0xdc00..0xe000) => {
                        out.push_code_point(join_surrogates(unit, low));
                        at += 2;
                    }
                    Some(_) => return fault("illegal UTF-16 surrogate"),
                    None => return cut_short(at, "unexpected end of data"),
                },
            }
            at += UNIT;
        }
        cut_short(at, "truncated data")
    }
}
