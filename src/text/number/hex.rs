//! `float.hex` and `float.fromhex`.

use super::float::{decompose, float_repr, shift_rounding};
use super::parse::{parse_plain, split_sign, trim};
use crate::text::{Error, Result, Text, TextBuf};

pub fn float_to_hex(value: f64) -> TextBuf {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    match decompose(value) {
        _ if !value.is_finite() => float_repr(value),
        (0, _) => format!("{sign}0x0.0p+0").into(),
        (mantissa, exponent) => {
            format!("{sign}0x{}.{:013x}p{:+}", mantissa >> 52, mantissa & ((1 << 52) - 1), exponent + 52).into()
        }
    }
}

pub fn float_from_hex(text: Text<'_>) -> Result<f64> {
    let text = trim(text.as_bytes());
    let (is_negative, unsigned) = split_sign(text);
    if let ([b'i' | b'I' | b'n' | b'N', ..], Some(special)) = (unsigned, parse_plain(text)) {
        return Ok(special);
    }
    let (mantissa, exponent) =
        read(unsigned).ok_or_else(|| Error::value("invalid hexadecimal floating-point string"))?;
    let magnitude = compose(mantissa, exponent);
    if magnitude.is_infinite() {
        return Err(Error::overflow("hexadecimal value too large to represent as a float"));
    }
    Ok(if is_negative { -magnitude } else { magnitude })
}

/// The value as `mantissa * 2^exponent`. Digits that do not fit leave a trace in the lowest bit, to break ties.
fn read(text: &[u8]) -> Option<(u64, i64)> {
    let text = if let [b'0', b'x' | b'X', rest @ ..] = text { rest } else { text };
    let (digits, mut exponent) = match memchr::memchr2(b'p', b'P', text) {
        Some(at) => (&text[..at], read_exponent(&text[at + 1..])?),
        None => (text, 0),
    };
    let (mut mantissa, mut in_fraction) = (0u64, false);
    for &byte in digits {
        if byte == b'.' && !in_fraction {
            in_fraction = true;
            continue;
        }
        let digit = u64::from(char::from(byte).to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
        exponent -= 4 * i64::from(in_fraction);
    }
    (digits.len() > in_fraction.into()).then_some((mantissa, exponent))
}

fn read_exponent(text: &[u8]) -> Option<i64> {
    // Farther than the digits of any string could bring back.
    const FAR: i64 = 1 << 58;
    let (is_negative, digits) = split_sign(text);
    let append = |value: i64, &byte: &u8| Some((value * 10 + i64::from(char::from(byte).to_digit(10)?)).min(FAR));
    let magnitude = digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())?;
    Some(if is_negative { -magnitude } else { magnitude })
}

fn compose(mantissa: u64, exponent: i64) -> f64 {
    let Some(top_bit) = mantissa.checked_ilog2() else { return 0.0 };
    let last_place = (exponent + i64::from(top_bit) - 52).max(-1074);
    let (rounded, exponent) = match last_place - exponent {
        ..=0 => (mantissa.into(), exponent),
        excess => (shift_rounding(mantissa.into(), excess.min(127) as u32), last_place),
    };
    libm::scalbn(rounded as f64, exponent.min(1024) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_round_trips() {
        for (value, text) in [(-0.1, "-0x1.999999999999ap-4"), (5e-324, "0x0.0000000000001p-1022"), (0.0, "0x0.0p+0")] {
            assert_eq!(float_to_hex(value).as_text(), text);
            assert_eq!(float_from_hex(text.into()), Ok(value));
        }
    }

    #[test]
    fn parsing_rounds_half_to_even() {
        let parse = |text: &str| float_from_hex(text.into()).ok();
        let texts = ["1.00000000000008", "1.00000000000008000001", "1p-1075", "3p-1075", " .8P1 "];
        assert_eq!(texts.map(parse), [1.0, 1.0 + f64::EPSILON, 0.0, 1e-323, 1.0].map(Some));
        assert_eq!(["0x", ".", "1p", "1.2.3", "1p1024"].map(parse), [None; 5]);
    }
}
