//! UTF-16 and UTF-32.

use super::{Decoded, Encoded, Errors};
use crate::builtins::codec::driver::{Encoder, Stop, decode_with};
use crate::ops::native::prelude::*;
use crate::text::unicode::join_surrogates;

// Byte orders, as Python numbers them.
pub const LITTLE: i32 = -1;
/// The order of the byte order mark, or else of the machine.
pub const UNKNOWN: i32 = 0;
pub const BIG: i32 = 1;

const MARK: u32 = 0xfeff;

#[derive(Clone, Copy)]
pub struct Wide {
    /// The bytes in a code unit.
    unit: usize,
}

pub const UTF_16: Wide = Wide { unit: 2 };
pub const UTF_32: Wide = Wide { unit: 4 };

fn is_big(order: i32) -> bool {
    order > UNKNOWN || order == UNKNOWN && cfg!(target_endian = "big")
}

impl Wide {
    fn name(self, order: i32) -> &'static str {
        let names = [["utf-16-le", "utf-16", "utf-16-be"], ["utf-32-le", "utf-32", "utf-32-be"]];
        names[self.unit / 4][(order.signum() + 1) as usize]
    }

    #[inline]
    fn write(self, out: &mut ByteBuf, unit: u32, order: i32) {
        let (big, little) = (unit.to_be_bytes(), unit.to_le_bytes());
        out.extend_from_slice(if is_big(order) { &big[4 - self.unit..] } else { &little[..self.unit] });
    }

    #[inline]
    fn read(self, bytes: &[u8], at: usize, order: i32) -> Option<u32> {
        let (bytes, shift_in) = (bytes.get(at..at + self.unit)?.iter(), |unit, &byte| unit << 8 | u32::from(byte));
        Some(if is_big(order) { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) })
    }

    pub fn encode(self, t: &Thread, string: Gc<Str>, errors: Errors, order: i32) -> Encoded {
        let mut out = ByteBuf::new();
        if order == UNKNOWN {
            self.write(&mut out, MARK, order);
        }
        let encoder = Encoder { encoding: self.name(order), reason: "surrogates not allowed", unit: self.unit };
        let encoded = encoder.run(t, string, errors.0, out, |c, out| {
            match char::from_u32(c) {
                None => return Ok(false),
                Some(_) if self.unit == 4 => self.write(out, c, order),
                Some(c) => c.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.write(out, unit.into(), order)),
            }
            Ok(true)
        });
        Ok((encoded?, string.len()))
    }

    /// The order that a leading byte order mark tells, if none was known.
    fn marked_order(self, bytes: &[u8], known: i32) -> Option<i32> {
        [LITTLE, BIG].into_iter().find(|&order| known == UNKNOWN && self.read(bytes, 0, order) == Some(MARK))
    }

    pub fn decode(self, t: &Thread, bytes: &[u8], errors: Errors, order: i32, is_final: bool) -> Decoded {
        let marked = self.marked_order(bytes, order);
        let order = if is_big(marked.unwrap_or(order)) { BIG } else { LITTLE };
        let mut skipped = marked.map_or(0, |_| self.unit);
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
        while let Some(unit) = self.read(bytes, at, order) {
            let fault = |reason| Stop::fault(at..at + self.unit, reason);
            match (unit, self.unit) {
                (0xd800..0xe000, 4) => return fault("code point in surrogate code point range(0xd800, 0xe000)"),
                (0x11_0000.., _) => return fault("code point not in range(0x110000)"),
                (0xdc00..0xe000, _) => return fault("illegal encoding"),
                (0xd800..0xdc00, _) => match self.read(bytes, at + 2, order) {
                    Some(low @ 0xdc00..0xe000) => {
                        out.push_code_point(join_surrogates(unit, low));
                        at += 2;
                    }
                    Some(_) => return fault("illegal UTF-16 surrogate"),
                    None => return cut_short(at, "unexpected end of data"),
                },
                _ => out.push_code_point(unit),
            }
            at += self.unit;
        }
        cut_short(at, "truncated data")
    }
}
