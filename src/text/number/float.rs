//! Floats as correctly rounded decimal digits.

use super::int::{SmallDigits, push_decimal, short_decimal};
use super::parse::parse_plain;
use crate::scratch::ByteBuf;
use crate::text::{Error, Result, TextBuf};

/// No float has a nonzero digit this far after its point, or this many significant digits.
const EXACT_DIGITS: usize = 1100;

#[derive(Clone, Copy)]
pub(in crate::text) enum Notation {
    /// `repr`: the fewest digits that read back as the same float.
    Shortest,
    /// `f`, with this many digits after the point.
    Fixed(usize),
    /// `e`, with this many digits after the point.
    Scientific(usize),
    /// `g`, with this many significant digits.
    General(usize),
}

#[derive(Clone, Copy)]
pub(in crate::text) struct Style {
    pub notation: Notation,
    /// `#`: always write the point, and keep the zeros that `General` would drop.
    pub alternate: bool,
    /// Write a whole number with `.0`.
    pub dot_zero: bool,
}

/// `0.digits * 10^point`, without leading or trailing zeros. Zero has no digits and its point at 1.
struct Decimal {
    digits: ByteBuf,
    point: isize,
}

impl Decimal {
    /// Reads what Rust or `zmij` printed.
    fn read(printed: &str) -> Self {
        let (mantissa, exponent) =
            printed.as_bytes().split_at(printed.bytes().take_while(|&byte| byte != b'e').count());
        let whole_len = mantissa.iter().take_while(|&&byte| byte != b'.').count();
        let all = mantissa.iter().copied().filter(|&byte| byte != b'.');
        let zeros = all.clone().take_while(|&digit| digit == b'0').count();
        let mut digits: ByteBuf = all.skip(zeros).collect();
        digits.truncate(digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1));
        let exponent = exponent.get(1..).and_then(short_decimal).unwrap_or(0) as isize;
        Self { point: if digits.is_empty() { 1 } else { whole_len as isize + exponent - zeros as isize }, digits }
    }

    fn shortest(magnitude: f64) -> Self {
        Self::read(zmij::Buffer::new().format_finite(magnitude))
    }

    fn significant(magnitude: f64, count: usize) -> Self {
        Self::scaled_to(magnitude, count)
            .unwrap_or_else(|| Self::read(&format!("{magnitude:.*e}", count.min(EXACT_DIGITS) - 1)))
    }

    /// As `significant`, when machine arithmetic is enough.
    fn scaled_to(magnitude: f64, count: usize) -> Option<Self> {
        let too_long = 10u64.checked_pow(count.try_into().ok()?)?;
        // A bit is worth 0.30103 digits, so this is the place of the point or the one before.
        let mut point = (f64::from(decompose(magnitude).1 + 52) * std::f64::consts::LOG10_2 + 400.0) as isize - 399;
        loop {
            match scale(magnitude, (count as isize - point).try_into().ok()?)? {
                scaled if scaled >= too_long => point += 1,
                scaled => {
                    let mut digits = ByteBuf::from(SmallDigits::of_magnitude(scaled, 10).as_text().as_bytes());
                    digits.truncate(digits.iter().rposition(|&digit| digit != b'0')? + 1);
                    return Some(Self { digits, point });
                }
            }
        }
    }

    fn fixed(magnitude: f64, places: usize) -> Self {
        Self::read(&format!("{magnitude:.*}", places.min(EXACT_DIGITS)))
    }
}

/// Appends `value` without its sign, in lower case.
pub(in crate::text) fn push_magnitude(out: &mut ByteBuf, value: f64, style: Style) {
    let magnitude = value.abs();
    if !value.is_finite() {
        return out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
    let (decimal, is_scientific, places) = match style.notation {
        Notation::Shortest => {
            let decimal = Decimal::shortest(magnitude);
            let is_scientific = !(-3..=16).contains(&decimal.point);
            (decimal, is_scientific, 0)
        }
        Notation::Fixed(places) => match scale(magnitude, places) {
            Some(scaled) => {
                let digits = SmallDigits::of_magnitude(scaled, 10);
                let digits = digits.as_text().as_bytes();
                return push_positional(out, digits, digits.len() as isize - places as isize, places, style.alternate);
            }
            None => (Decimal::fixed(magnitude, places), false, places),
        },
        Notation::Scientific(places) => (Decimal::significant(magnitude, places + 1), true, places),
        Notation::General(count) => {
            let count = count.max(1) as isize;
            let decimal = Decimal::significant(magnitude, count as usize);
            let is_scientific = !(-3..=count - isize::from(style.dot_zero)).contains(&decimal.point);
            let places = if style.alternate { count - if is_scientific { 1 } else { decimal.point } } else { 0 };
            (decimal, is_scientific, places as usize)
        }
    };
    if !is_scientific {
        return push_positional(
            out,
            &decimal.digits,
            decimal.point,
            places.max(style.dot_zero.into()),
            style.alternate,
        );
    }
    push_positional(out, &decimal.digits, 1, places, style.alternate);
    let exponent = decimal.point - 1;
    out.extend([b'e', if exponent < 0 { b'-' } else { b'+' }]);
    out.extend((exponent.abs() < 10).then_some(b'0'));
    push_decimal(out, exponent.abs() as i64);
}

/// Appends `0.digits * 10^point` with at least `places` digits after the point.
#[inline(always)]
fn push_positional(out: &mut ByteBuf, digits: &[u8], point: isize, places: usize, force_point: bool) {
    let (whole, fraction) = digits.split_at(point.clamp(0, digits.len() as isize) as usize);
    let whole_end = out.len() + point.max(1) as usize;
    out.extend_from_slice(whole);
    out.pad(b'0', whole_end - out.len());
    if force_point || places > 0 || !fraction.is_empty() {
        out.push(b'.');
        out.pad(b'0', point.min(0).unsigned_abs());
        out.extend_from_slice(fraction);
        out.pad(b'0', (whole_end + 1 + places).saturating_sub(out.len()));
    }
}

/// A finite magnitude as `mantissa * 2^exponent`.
pub(super) fn decompose(value: f64) -> (u64, i32) {
    let (fraction, biased) = (value.to_bits() & ((1 << 52) - 1), (value.to_bits() >> 52 & 0x7FF) as i32);
    (fraction | u64::from(biased > 0) << 52, biased.max(1) - 1075)
}

/// `value / 2^shift`, rounded half to even. The shift is between 1 and 127.
pub(super) fn shift_rounding(value: u128, shift: u32) -> u128 {
    let (quotient, remainder) = (value >> shift, value & ((1 << shift) - 1));
    quotient + u128::from(remainder + (quotient & 1) > 1 << (shift - 1))
}

/// `magnitude * 10^places`, exactly and then rounded half to even, when machine arithmetic is enough.
fn scale(magnitude: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(magnitude);
    let factor = 10u64.checked_pow(places.try_into().ok()?)?;
    let shift = u32::try_from(-exponent).ok().filter(|&shift| shift > 0)?;
    shift_rounding(u128::from(mantissa) * u128::from(factor), shift.min(127)).try_into().ok()
}

fn push_shortest(out: &mut TextBuf, value: f64, dot_zero: bool) {
    out.0.extend((value.is_sign_negative() && !value.is_nan()).then_some(b'-'));
    push_magnitude(&mut out.0, value, Style { notation: Notation::Shortest, alternate: false, dot_zero });
}

/// Appends Python's `repr(value)`.
pub fn push_float_repr(out: &mut TextBuf, value: f64) {
    // In this range `zmij` lays the digits out as Python does.
    if (1e-4..1e15).contains(&value.abs()) || value == 0.0 {
        out.push(zmij::Buffer::new().format_finite(value));
    } else {
        push_shortest(out, value, true);
    }
}

/// Python's `repr(value)`.
pub fn float_repr(value: f64) -> TextBuf {
    let mut out = TextBuf::with_capacity(24);
    push_float_repr(&mut out, value);
    out
}

/// Python's `repr(complex(real, imaginary))`.
pub fn complex_repr(real: f64, imaginary: f64) -> TextBuf {
    let mut out = TextBuf::new();
    let shows_real = real.to_bits() != 0;
    if shows_real {
        out.push("(");
        push_shortest(&mut out, real, false);
        out.0.extend((imaginary.is_sign_positive() || imaginary.is_nan()).then_some(b'+'));
    }
    push_shortest(&mut out, imaginary, false);
    out.push(if shows_real { "j)" } else { "j" });
    out
}

/// Python's `round(value, places)`.
pub fn round(value: f64, places: i64) -> Result<f64> {
    let magnitude = value.abs();
    let rounded = match places {
        _ if !value.is_finite() => return Ok(value),
        324.. => return Ok(value),
        ..-308 => Some(0.0),
        0.. => match scale(magnitude, places as usize) {
            // Both operands are exact, so the quotient is correctly rounded.
            Some(scaled @ ..0x20_0000_0000_0000) => Some(scaled as f64 / 10u64.pow(places as u32) as f64),
            _ => parse_plain(format!("{magnitude:.*}", places as usize).as_bytes()),
        },
        _ => round_whole(magnitude, places.unsigned_abs() as usize),
    };
    let rounded = rounded.filter(|rounded| rounded.is_finite());
    Ok(rounded.ok_or_else(|| Error::overflow("rounded value too large to represent"))?.copysign(value))
}

/// Rounds to a multiple of `10^zeros`.
fn round_whole(magnitude: f64, zeros: usize) -> Option<f64> {
    let whole = format!("{:.0}", magnitude.trunc());
    let printed = match whole.len().checked_sub(zeros) {
        Some(kept @ 1..) => format!("{magnitude:.*e}", kept - 1),
        Some(0) if whole.trim_end_matches('0') > "5" || whole.starts_with('5') && magnitude.fract() > 0.0 => {
            format!("1e{zeros}")
        }
        _ => return Some(0.0),
    };
    parse_plain(printed.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reprs_are_cpythons() {
        let values = [0.1, -0.0, 1e15, 1e16, 1e-4, 1.5e-5, 5e-324, 1e100, -f64::NAN, f64::NEG_INFINITY];
        let expected = "0.1 -0.0 1000000000000000.0 1e+16 0.0001 1.5e-05 5e-324 1e+100 nan -inf";
        assert_eq!(values.map(|value| float_repr(value).to_string()).join(" "), expected);
        let values = [(0.0, -1.5), (-0.0, 0.0), (1e16, f64::NAN)];
        assert_eq!(values.map(|(re, im)| complex_repr(re, im).to_string()), ["-1.5j", "(-0+0j)", "(1e+16+nanj)"]);
    }

    #[test]
    fn rounding_is_exact_and_half_to_even() {
        let cases = [(2.675, 2, 2.67), (0.125, 2, 0.12), (25.0, -1, 20.0), (50.0, -2, 0.0), (50.5, -2, 100.0)];
        for (value, places, rounded) in cases {
            assert_eq!(round(value, places), Ok(rounded));
        }
        assert_eq!(round(1.7e308, -308), Err(Error::overflow("rounded value too large to represent")));
    }
}
