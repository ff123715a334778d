//! Numbers as machine items of up to eight bytes, for `struct` and `array`.

use crate::ops::native::prelude::*;

pub const IS_BIG_ENDIAN: bool = cfg!(target_endian = "big");

/// The size on this platform of the C type that a format code names.
pub fn native_size(code: u8) -> Option<usize> {
    Some(match code {
        b'x' | b'c' | b'b' | b'B' | b'?' | b's' | b'p' => 1,
        b'h' | b'H' | b'e' => 2,
        b'i' | b'I' | b'f' => 4,
        b'l' | b'L' => size_of::<std::ffi::c_long>(),
        b'n' | b'N' | b'P' => size_of::<usize>(),
        b'q' | b'Q' | b'd' | b'F' => 8,
        b'D' => 16,
        _ => return None,
    })
}

#[inline(always)]
pub fn load(bytes: &[u8], is_big_endian: bool) -> u64 {
    let bits = match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    };
    if is_big_endian { bits.swap_bytes() >> (64 - 8 * bytes.len()) } else { bits }
}

#[inline(always)]
pub fn store(room: &mut [u8], is_big_endian: bool, bits: u64) {
    let bytes = (if is_big_endian { bits.swap_bytes() >> (64 - 8 * room.len()) } else { bits }).to_le_bytes();
    match room.len() {
        8 => room.copy_from_slice(&bytes),
        4 => room.copy_from_slice(&bytes[..4]),
        2 => room.copy_from_slice(&bytes[..2]),
        _ => room[0] = bytes[0],
    }
}

/// The least and greatest ints of `size` bytes. Codes in lower case are signed.
#[inline]
pub fn int_limits(code: u8, size: usize) -> (i128, i128) {
    let count = 1 << (8 * size);
    if code.is_ascii_lowercase() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

#[inline(always)]
pub fn int_from_bits(t: &Thread, code: u8, size: usize, bits: u64) -> Value {
    let spare = 64 - 8 * size;
    match (code.is_ascii_lowercase(), i64::try_from(bits)) {
        (true, _) => Value::int(t, (bits << spare) as i64 >> spare),
        (false, Ok(int)) => Value::int(t, int),
        (false, Err(_)) => Value::from_i128(t, bits.into()),
    }
}

/// How many bits the fraction and the exponent have in a float of 2 or 4 bytes.
fn field_widths(size: usize) -> (u32, u32) {
    if size == 2 { (10, 5) } else { (23, 8) }
}

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// A NaN keeps its payload, and whether it signals.
#[inline]
pub fn float_from_bits(size: usize, bits: u64) -> f64 {
    if size == 8 {
        return f64::from_bits(bits);
    } else if size == 4 && !f32::from_bits(bits as u32).is_nan() {
        return f32::from_bits(bits as u32).into();
    }
    let (fraction_bits, exponent_bits) = field_widths(size);
    let (fraction, top) = (bits & ((1 << fraction_bits) - 1), (1 << exponent_bits) - 1);
    let magnitude = match bits >> fraction_bits & top {
        exponent if exponent == top => f64::INFINITY.to_bits() | fraction << (FRACTION_BITS - fraction_bits),
        0 => libm::ldexp(fraction as f64, -24).to_bits(),
        exponent => libm::ldexp((fraction | 1 << fraction_bits) as f64, exponent as i32 - 25).to_bits(),
    };
    f64::from_bits(magnitude | bits >> (8 * size - 1) << 63)
}

/// `None` if a finite float is too large for `size` bytes.
#[inline]
pub fn float_to_bits(size: usize, float: f64) -> Option<u64> {
    if size == 8 {
        return Some(float.to_bits());
    } else if size == 4 && float.is_finite() {
        return (float as f32).is_finite().then(|| (float as f32).to_bits().into());
    }
    let (fraction_bits, exponent_bits) = field_widths(size);
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    let magnitude = if float.is_finite() {
        // Counting in units of the last place lets a carry out of the fraction raise the exponent.
        let exponent = libm::ilogb(float).max(-14);
        let units = libm::ldexp(float.abs(), 10 - exponent).round_ties_even() as u64;
        Some((((exponent + 14) as u64) << fraction_bits) + units).filter(|&bits| bits < infinity)?
    } else {
        let payload = (float.to_bits() & ((1 << FRACTION_BITS) - 1)) >> (FRACTION_BITS - fraction_bits);
        infinity | if payload == 0 && float.is_nan() { 1 << (fraction_bits - 1) } else { payload }
    };
    Some(magnitude | float.to_bits() >> 63 << (8 * size - 1))
}
