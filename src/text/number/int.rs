//! Ints to and from text. A `max_digits` is `sys.get_int_max_str_digits()`: 0 means no limit.

use std::fmt::Write;

use dashu_int::ops::{BitTest, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use super::parse::{split_sign, to_ascii, trim};
use crate::scratch::ByteBuf;
use crate::text::{Buffer, Error, Result, StrLike, Text, TextBuf, quote};

/// An int that is `Big` only if it does not fit an `i64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Int {
    Small(i64),
    Big(IBig),
}

/// An int to be written.
#[derive(Clone, Copy, Debug)]
pub enum IntRef<'a> {
    Small(i64),
    Big(&'a IBig),
}

impl From<i64> for IntRef<'_> {
    fn from(value: i64) -> Self {
        Self::Small(value)
    }
}

impl<'a> From<&'a IBig> for IntRef<'a> {
    fn from(value: &'a IBig) -> Self {
        Self::Big(value)
    }
}

impl IntRef<'_> {
    pub(in crate::text) fn is_negative(self) -> bool {
        match self {
            Self::Small(value) => value < 0,
            Self::Big(value) => value.sign() == Sign::Negative,
        }
    }

    pub(in crate::text) fn to_i64(self) -> Option<i64> {
        match self {
            Self::Small(value) => Some(value),
            Self::Big(value) => value.try_into().ok(),
        }
    }

    pub(in crate::text) fn to_f64(self) -> Result<f64> {
        let value = match self {
            Self::Small(value) => value as f64,
            Self::Big(value) => value.to_f64().value(),
        };
        if value.is_finite() { Ok(value) } else { Err(Error::overflow("int too large to convert to float")) }
    }

    /// Lends `then` the digits of the magnitude, in lower case. The radix is 2, 8, 10 or 16.
    #[inline(always)]
    pub(in crate::text) fn with_digits<T>(
        self,
        radix: u8,
        max_digits: usize,
        then: impl FnOnce(&mut [u8]) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Small(value) => then(SmallDigits::of_magnitude(value.unsigned_abs(), radix).as_mut()),
            Self::Big(value) => then(&mut big_digits(value, radix, max_digits)?),
        }
    }
}

/// For so few limbs, dividing by a word again and again is quickest.
const FEW_LIMBS: usize = 16;

fn few_digits(limbs: &[u64]) -> ByteBuf {
    const GROUP: usize = 19;
    const BASE: u128 = 10u128.pow(GROUP as u32);
    let (mut quotient, mut len) = ([0; FEW_LIMBS], limbs.len());
    let (mut groups, mut count) = ([0; FEW_LIMBS + 1], 0);
    quotient[..len].copy_from_slice(limbs);
    while len > 0 {
        for limb in quotient[..len].iter_mut().rev() {
            let dividend = u128::from(groups[count]) << 64 | u128::from(*limb);
            *limb = (dividend / BASE) as u64;
            groups[count] = (dividend - u128::from(*limb) * BASE) as u64;
        }
        (len, count) = (len - usize::from(quotient[len - 1] == 0), count + 1);
    }
    let mut digits = ByteBuf::new();
    for &group in groups[..count].iter().rev() {
        let len = if digits.is_empty() { group.max(1).ilog10() as usize + 1 } else { GROUP };
        write_digits(digits.spare(len), group);
        digits.advance(len);
    }
    digits
}

fn big_digits(value: &IBig, radix: u8, max_digits: usize) -> Result<ByteBuf> {
    let limbs = value.as_sign_words().1;
    if radix == 10 && (1..=FEW_LIMBS).contains(&limbs.len()) && !exceeds(20 * limbs.len(), max_digits) {
        return Ok(few_digits(limbs));
    }
    let magnitude = value.unsigned_abs();
    let check =
        |count| if radix == 10 && exceeds(count, max_digits) { Err(over_limit(max_digits, "")) } else { Ok(()) };
    // A bit is worth just over 0.30102 digits, so nearly all refusals need no conversion.
    check(magnitude.bit_len().saturating_sub(1) / 10 * 301_020 / 100_000)?;
    let mut digits = ByteBuf::new();
    write!(digits, "{}", magnitude.in_radix(radix)).map_err(|_| Error::Memory)?;
    check(digits.len())?;
    Ok(digits)
}

fn exceeds(digits: usize, max_digits: usize) -> bool {
    max_digits > 0 && digits > max_digits
}

#[cold]
fn over_limit(max_digits: usize, detail: &str) -> Error {
    Error::value(format!(
        "Exceeds the limit ({max_digits} digits) for integer string conversion{detail}; \
         use sys.set_int_max_str_digits() to increase the limit"
    ))
}

/// The text of a machine integer, held without allocating.
pub(super) struct SmallDigits {
    buffer: [u8; 64],
    start: usize,
}

impl SmallDigits {
    #[inline(always)]
    pub(super) fn of_magnitude(value: u64, radix: u8) -> Self {
        let bits = radix.ilog2();
        let len = if radix == 10 { value.max(1).ilog10() } else { value.max(1).ilog2() / bits } as usize + 1;
        let mut digits = Self { buffer: [0; 64], start: 64 - len };
        if radix == 10 {
            write_digits(digits.as_mut(), value);
        } else {
            for (digit, nth) in digits.as_mut().iter_mut().rev().zip(0..) {
                *digit = b"0123456789abcdef"[(value >> (nth * bits) & u64::from(radix - 1)) as usize & 15];
            }
        }
        digits
    }

    #[inline(always)]
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.buffer[self.start..]
    }

    #[inline(always)]
    pub fn as_text(&self) -> Text<'_> {
        Text::from_encoded(&self.buffer[self.start..])
    }
}

/// The radix of an int's format code.
#[inline(always)]
pub(in crate::text) fn radix_of(code: u8) -> u8 {
    match code {
        b'b' => 2,
        b'o' => 8,
        b'x' | b'X' => 16,
        _ => 10,
    }
}

/// The length of `str(value)`.
#[inline(always)]
pub fn decimal_len(value: i64) -> usize {
    usize::from(value < 0) + value.unsigned_abs().max(1).ilog10() as usize + 1
}

/// Fills `room`, which is `decimal_len(value)` long, with `str(value)`.
#[inline(always)]
pub fn write_decimal(room: &mut [u8], value: i64) {
    write_digits(room, value.unsigned_abs());
    if value < 0 {
        room[0] = b'-';
    }
}

/// Fills `room` with the last digits of `value`.
#[inline(always)]
pub fn write_digits(room: &mut [u8], mut value: u64) {
    static PAIRS: [[u8; 2]; 100] = {
        let (mut pairs, mut number) = ([[0; 2]; 100], 0);
        while number < 100 {
            pairs[number as usize] = [b'0' + number / 10, b'0' + number % 10];
            number += 1;
        }
        pairs
    };
    let mut end = room.len();
    while end >= 2 {
        room[end - 2..end].copy_from_slice(&PAIRS[(value % 100) as usize]);
        (end, value) = (end - 2, value / 100);
    }
    if end == 1 {
        room[0] = b'0' + (value % 10) as u8;
    }
}

/// Appends Python's `str(value)`.
#[inline(always)]
pub fn push_decimal(out: &mut impl Buffer, value: i64) {
    let len = decimal_len(value);
    write_decimal(out.raw_mut().spare(len), value);
    out.raw_mut().advance(len);
}

/// Appends Python's `str(value)`.
#[inline]
pub fn push_int<'a>(out: &mut TextBuf, value: impl Into<IntRef<'a>>, max_digits: usize) -> Result<()> {
    let value = value.into();
    value.with_digits(10, max_digits, |digits| {
        out.0.extend(value.is_negative().then_some(b'-'));
        out.0.extend_from_slice(digits);
        Ok(())
    })
}

/// Python's `int(s, base)`.
#[inline(always)]
pub fn parse_int<'a, S: StrLike<'a>>(s: S, base: i64, max_digits: usize) -> Result<Int> {
    match short_decimal(s.raw()).filter(|_| base == 10) {
        Some(value) => Ok(Int::Small(value)),
        None => parse_any_int(s, base, max_digits),
    }
}

/// The value of a few plain digits, with or without a sign.
#[inline(always)]
pub fn short_decimal(text: &[u8]) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    let append = |value: i64, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0'));
    let magnitude = (1..=18).contains(&digits.len()).then(|| digits.iter().try_fold(0, append))??;
    Some(if is_negative { -magnitude } else { magnitude })
}

fn parse_any_int<'a, S: StrLike<'a>>(s: S, base: i64, max_digits: usize) -> Result<Int> {
    if base != 0 && !(2..=36).contains(&base) {
        return Err(Error::value("int() base must be >= 2 and <= 36, or 0"));
    }
    let invalid = || {
        let shown = quote::repr(if S::IS_TEXT { s } else { s.take_chars(200) });
        Error::value(format!("invalid literal for int() with base {base}: {}", shown.as_text().take_chars(200)))
    };
    let ascii = to_ascii(s);
    let (is_negative, unsigned) = split_sign(trim(&ascii));
    let (radix, digits) = split_radix(unsigned, base as u32).ok_or_else(invalid)?;
    let (count, small) = scan_digits(digits, radix).ok_or_else(invalid)?;
    if !radix.is_power_of_two() && exceeds(count, max_digits) {
        return Err(over_limit(max_digits, &format!(": value has {count} digits")));
    }
    let signed = |magnitude: u64| i64::try_from(i128::from(magnitude) * if is_negative { -1 } else { 1 }).ok();
    if let Some(value) = small.and_then(signed) {
        return Ok(Int::Small(value));
    }
    let magnitude = str::from_utf8(digits).ok().and_then(|digits| UBig::from_str_radix(digits, radix).ok());
    let sign = if is_negative { Sign::Negative } else { Sign::Positive };
    Ok(Int::Big(IBig::from_parts(sign, magnitude.ok_or_else(invalid)?)))
}

/// The radix that `base` and a prefix agree on, and the digits.
#[inline]
fn split_radix(text: &[u8], base: u32) -> Option<(u32, &[u8])> {
    let (radix, rest) = match (base, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0 | 8, [b'0', b'o' | b'O', rest @ ..]) => (8, rest),
        (0 | 2, [b'0', b'b' | b'B', rest @ ..]) => (2, rest),
        (0, [b'0', rest @ ..]) if rest.iter().any(|byte| !b"0_".contains(byte)) => return None,
        (0, _) => return Some((10, text)),
        _ => return Some((base, text)),
    };
    Some((radix, rest.strip_prefix(b"_").unwrap_or(rest)))
}

/// If these are digits with single underscores between them: how many there are, and their value if it fits.
#[inline]
fn scan_digits(digits: &[u8], radix: u32) -> Option<(usize, Option<u64>)> {
    // With no early exit this loop is vectorized, so that a huge number is refused in a moment.
    if radix == 10 && digits.len() > 64 && digits.iter().fold(true, |all, byte| all & byte.is_ascii_digit()) {
        return Some((digits.len(), None));
    }
    let (mut count, mut value, mut after_digit) = (0, Some(0u64), false);
    for &byte in digits {
        after_digit = byte != b'_' || !after_digit;
        if after_digit {
            let digit = char::from(byte).to_digit(radix)?;
            value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
            count += 1;
        }
    }
    after_digit.then_some((count, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_parse() {
        let parse = |text, base| parse_int(Text::from(text), base, 30);
        for (text, base, value) in
            [(" -1_0\n", 10, -10), ("0x_fF", 0, 255), ("0b1", 16, 177), ("٤2", 10, 42), ("0_0", 0, 0)]
        {
            assert_eq!(parse(text, base), Ok(Int::Small(value)));
        }
        assert_eq!(parse("-9223372036854775808", 10), Ok(Int::Small(i64::MIN)));
        assert_eq!(parse("9_223372036854775808", 10), Ok(Int::Big(IBig::from(1u64 << 63))));
        for text in ["", "1_", "_1", "1__0", "01", "0x", "- 1"] {
            assert_eq!(parse(text, 0), Err(Error::Value(format!("invalid literal for int() with base 0: '{text}'"))));
        }
    }

    #[test]
    fn the_digit_limit_is_exact() {
        let (big, mut out) = (-IBig::from(10).pow(30), TextBuf::new());
        assert_eq!(push_int(&mut out, &big, 30), Err(over_limit(30, "")));
        assert_eq!(push_int(&mut out, &big, 31), Ok(()));
        assert_eq!(parse_int(out.as_text(), 10, 30), Err(over_limit(30, ": value has 31 digits")));
        assert_eq!(parse_int(out.as_text(), 10, 31), Ok(Int::Big(big)));
        let mut decimal = TextBuf::new();
        push_decimal(&mut decimal, i64::MIN);
        assert_eq!(decimal.as_text(), "-9223372036854775808");
    }
}
