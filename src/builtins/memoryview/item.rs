//! The items of a `memoryview`: one value of a native `struct` format.

use crate::builtins::buffer::View;
use crate::object::exceptions::{OverflowError, TypeError, ValueError};
use crate::ops::native::prelude::*;
use crate::text::scan;

/// The bytes of an item, in the machine's order. No item has more.
pub type Packed = [u8; 8];

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub code: u8,
    pub size: usize,
}

impl Format {
    #[inline(always)]
    pub fn parse(format: &[u8]) -> Option<Format> {
        let (&[code] | &[b'@', code]) = format else { return None };
        let size = match code {
            b'c' | b'b' | b'B' | b'?' => 1,
            b'h' | b'H' | b'e' => 2,
            b'i' | b'I' | b'f' => 4,
            b'l' | b'L' | b'q' | b'Q' | b'n' | b'N' | b'P' | b'd' => 8,
            _ => return None,
        };
        Some(Format { code, size })
    }

    #[inline(always)]
    pub fn of(view: &View) -> Result<Format> {
        let format = Format::parse(view.format.as_bytes()).filter(|format| format.size == view.item_size);
        format.ok_or_else(|| error!(NotImplementedError, "memoryview: format {} not supported", view.format))
    }

    pub fn is_byte(self) -> bool {
        matches!(self.code, b'c' | b'b' | b'B')
    }

    /// The item at the start of `bytes`.
    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> Packed {
        scan::first_word(&bytes[..self.size]).to_le_bytes()
    }

    #[inline(always)]
    pub fn unpack(self, t: &Thread, packed: Packed) -> Result<Value> {
        let [a, b, c, d, ..] = packed;
        match self.code {
            b'B' => a.into_value(t),
            b'b' => i32::from(a as i8).into_value(t),
            b'c' => packed[..1].into_value(t),
            b'?' => (a != 0).into_value(t),
            b'H' => u16::from_ne_bytes([a, b]).into_value(t),
            b'h' => i32::from(i16::from_ne_bytes([a, b])).into_value(t),
            b'I' => u32::from_ne_bytes([a, b, c, d]).into_value(t),
            b'i' => i32::from_ne_bytes([a, b, c, d]).into_value(t),
            b'f' => f64::from(f32::from_ne_bytes([a, b, c, d])).into_value(t),
            b'd' => f64::from_ne_bytes(packed).into_value(t),
            b'l' | b'q' | b'n' => i64::from_ne_bytes(packed).into_value(t),
            b'e' => ops::get_item(t, half_float(t, "unpack", packed[..2].into_value(t)?)?, Value::small(0)),
            _ => u64::from_ne_bytes(packed).into_value(t),
        }
    }

    #[inline(always)]
    pub fn pack(self, t: &Thread, value: Value) -> Result<Packed> {
        match value.as_small() {
            Some(byte @ 0..256) if self.code == b'B' => Ok(byte.to_le_bytes()),
            _ => self.pack_any(t, value),
        }
    }

    fn pack_any(self, t: &Thread, value: Value) -> Result<Packed> {
        let code = char::from(self.code);
        let wrong_value = || error!(ValueError, "memoryview: invalid value for format '{code}'");
        match self.try_pack(t, value) {
            Ok(packed) => packed.ok_or_else(wrong_value),
            Err(error) if code == '?' => Err(error),
            Err(error) if error.is(&TypeError) => raise!(TypeError, "memoryview: invalid type for format '{code}'"),
            Err(error) if error.is(&OverflowError) || error.is(&ValueError) => Err(wrong_value()),
            Err(error) => Err(error),
        }
    }

    /// `None` if the value is out of range.
    #[inline]
    fn try_pack(self, t: &Thread, value: Value) -> Result<Option<Packed>> {
        let exactly = |bytes: &[u8]| (bytes.len() == self.size).then(|| self.load(bytes));
        Ok(match self.code {
            b'c' => exactly(Gc::<Bytes>::require(t, value)?.as_slice()),
            b'?' => exactly(&[ops::is_true(t, value)?.into()]),
            b'f' => exactly(&(ops::to_f64(t, value)? as f32).to_ne_bytes()),
            b'd' => exactly(&ops::to_f64(t, value)?.to_ne_bytes()),
            b'e' => self.with_code(b'c').try_pack(t, half_float(t, "pack", Value::float(ops::to_f64(t, value)?))?)?,
            code => {
                let values = 1_i128 << (8 * self.size);
                let lowest = if code.is_ascii_lowercase() { -values / 2 } else { 0 };
                let int = ops::index(t, value)?.as_i128().filter(|int| (lowest..lowest + values).contains(int));
                let skipped = if cfg!(target_endian = "big") { 8 - self.size } else { 0 };
                int.map(|int| self.load(&(int as u64).to_ne_bytes()[skipped..]))
            }
        })
    }

    fn with_code(self, code: u8) -> Format {
        Format { code, ..self }
    }
}

fn half_float(t: &Thread, function: &str, argument: Value) -> Result<Value> {
    ops::call(t, ops::import_from(t, "_struct", function)?, &[Str::new(t, "e").into(), argument])
}
