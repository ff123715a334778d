//! `float(text)` and `complex(text)`, and the steps that they share with `int(text)`.

use std::borrow::Cow;

use crate::scratch;
use crate::text::{Error, Result, StrLike, Text, quote, search, unicode};

/// Turns the digits and spaces of other scripts into ASCII's, and anything else outside ASCII into `?`.
#[inline]
pub(super) fn to_ascii<'a, S: StrLike<'a>>(s: S) -> Cow<'a, [u8]> {
    if !S::IS_TEXT || s.raw().is_ascii() {
        return Cow::Borrowed(s.raw());
    }
    let narrow = |c| match c {
        ..0x80 => c as u8,
        _ if unicode::is_space(c) => b' ',
        _ => unicode::decimal_value(c).map_or(b'?', |digit| b'0' + digit),
    };
    scratch::collect(Text::from_raw(s.raw()).code_points().map(narrow)).into()
}

#[inline]
pub(super) fn trim(text: &[u8]) -> &[u8] {
    search::strip(text, None)
}

/// Whether the number is negative, and what follows its sign.
#[inline]
pub(super) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// ASCII without underscores, provided that each stood between two digits.
fn normalize<'a>(s: impl StrLike<'a>) -> Option<Cow<'a, [u8]>> {
    let mut text = to_ascii(s);
    if text.contains(&b'_') {
        let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
        if !memchr::memchr_iter(b'_', &text).all(|at| at > 0 && is_digit(at - 1) && is_digit(at + 1)) {
            return None;
        }
        text = scratch::collect(text.iter().copied().filter(|&byte| byte != b'_')).into();
    }
    Some(text)
}

/// Rust's grammar for floats is Python's.
pub(super) fn parse_plain(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Digits around a point, so few that they and their scale are exact, and so their quotient is correctly rounded.
#[inline(always)]
fn short_fraction(text: &[u8]) -> Option<f64> {
    const SCALES: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (is_negative, digits @ [b'0'..=b'9', ..]) = split_sign(text) else { return None };
    let (mut scaled, mut places) = (0, None);
    for (at, &byte) in Some(digits).filter(|all| all.len() < SCALES.len())?.iter().enumerate() {
        match byte {
            b'0'..=b'9' => scaled = scaled * 10 + i64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(digits.len() - 1 - at),
            _ => return None,
        }
    }
    let magnitude = scaled as f64 / SCALES[places.unwrap_or(0)];
    Some(if is_negative { -magnitude } else { magnitude })
}

/// Python's `float(s)`.
#[inline]
pub fn parse_float<'a>(s: impl StrLike<'a>) -> Result<f64> {
    (short_fraction(s.raw()).or_else(|| parse_plain(s.raw())))
        .or_else(|| parse_plain(trim(&normalize(s)?)))
        .ok_or_else(|| Error::value(format!("could not convert string to float: {}", quote::repr(s))))
}

/// Python's `complex(text)`, as the real and imaginary parts.
pub fn parse_complex(text: Text<'_>) -> Result<(f64, f64)> {
    let ascii = normalize(text)
        .ok_or_else(|| Error::value(format!("could not convert string to complex: {}", quote::repr(text))))?;
    let parts = match trim(&ascii) {
        [b'(', inner @ .., b')'] => complex_parts(trim(inner)),
        bare => complex_parts(bare),
    };
    parts.ok_or_else(|| Error::value("complex() arg is a malformed string"))
}

fn complex_parts(text: &[u8]) -> Option<(f64, f64)> {
    let [text @ .., b'j' | b'J'] = text else { return Some((parse_plain(text)?, 0.0)) };
    let joint = text.windows(2).position(|pair| b"+-".contains(&pair[1]) && !b"eE".contains(&pair[0]));
    let (real, imaginary) = text.split_at(joint.map_or(0, |before| before + 1));
    let imaginary = match imaginary {
        b"" | b"+" => 1.0,
        b"-" => -1.0,
        _ => parse_plain(imaginary)?,
    };
    Some((if real.is_empty() { 0.0 } else { parse_plain(real)? }, imaginary))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_parse() {
        let parse = |text| parse_float(Text::from(text)).ok();
        assert_eq!([" 1_0.٥e1\u{a0}", "-Infinity", ".5"].map(parse), [105.0, f64::NEG_INFINITY, 0.5].map(Some));
        assert_eq!(["", "1_.0", "1e", "0x1", "."].map(parse), [None; 5]);
    }

    #[test]
    fn complex_numbers_parse() {
        let parse = |text| parse_complex(Text::from(text)).ok();
        assert_eq!(["( 1e+1-2J )", "-j", "3", "1+j"].map(parse), [(10., -2.), (0., -1.), (3., 0.), (1., 1.)].map(Some));
        assert_eq!(["", "1+2", "1 + 2j", "(1", "1j+1", "+-j"].map(parse), [None; 6]);
    }
}
