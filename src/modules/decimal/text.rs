//! Decimals to and from text and tuples of digits.

use super::coefficient::{Coefficient, SMALL_DIGITS, parse_big, print_big};
use super::context::Context;
use super::rounding::{MAX_EXPONENT, MAX_PRECISION, Number};
use super::value::{Decimal, Form, at_either_width, if_finite};
use crate::ops::native::prelude::*;
use crate::scratch::ByteBuf;
use crate::text::format::Spec;
use crate::text::number::{push_decimal, write_digits};
use crate::text::unicode;

/// An exponent past this is as good as any larger one, since every context refuses it.
const FAR_EXPONENT: i64 = 4 * MAX_EXPONENT;

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    let has_sign = matches!(text.first(), Some(b'+' | b'-'));
    (text.first() == Some(&b'-'), &text[has_sign.into()..])
}

#[inline(always)]
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// The whole number whose digits are those of `first`, then those of `second`.
#[inline(always)]
fn of_digits(t: &Thread, first: &[u8], second: &[u8]) -> Result<Decimal> {
    let digits = first.iter().chain(second);
    Ok(match (first.len() + second.len()) as i64 {
        ..=18 => Decimal::of_word(digits.fold(0, |tens, digit| tens * 10 + i64::from(digit - b'0'))),
        19..=SMALL_DIGITS => {
            Decimal::of(t, Number::whole(digits.fold(0, |tens, digit| tens * 10 + u128::from(digit - b'0')), false))
        }
        _ => Decimal::of_big(t, parse_big(&digits.map(|&digit| char::from(digit)).collect::<String>())?),
    })
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (is_negative, text) = split_sign(text);
    let (digits @ [_, ..], []) = split_digits(text) else { return None };
    let size = digits.iter().fold(0_i64, |tens, digit| tens.saturating_mul(10).saturating_add((digit - b'0').into()));
    Some(size.min(FAR_EXPONENT) * if is_negative { -1 } else { 1 })
}

fn parse_special(t: &Thread, is_negative: bool, text: &[u8]) -> Result<Option<Decimal>> {
    let (word, payload) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let form = match (&word.to_ascii_lowercase()[..], split_digits(payload)) {
        (b"inf" | b"infinity", ([], [])) => Form::Infinite,
        (b"nan", (_, [])) => Form::Quiet,
        (b"snan", (_, [])) => Form::Signaling,
        _ => return Ok(None),
    };
    Ok(Some(of_digits(t, payload, &[])?.recast(is_negative, form, 0)))
}

#[inline(always)]
fn parse_ascii(t: &Thread, text: &[u8]) -> Result<Option<Decimal>> {
    let (is_negative, unsigned) = split_sign(text);
    let (whole, rest) = split_digits(unsigned);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
    let exponent = match rest {
        _ if whole.is_empty() && fraction.is_empty() => return parse_special(t, is_negative, unsigned),
        [] => 0,
        [b'e' | b'E', rest @ ..] if let Some(exponent) = parse_exponent(rest) => exponent,
        _ => return Ok(None),
    };
    Ok(Some(of_digits(t, whole, fraction)?.recast(is_negative, Form::Finite, exponent - fraction.len() as i64)))
}

/// The number as written, whatever its exponent. If `is_lenient`, it may have underscores, and spaces around it.
#[inline(always)]
pub fn parse(t: &Thread, text: Text, is_lenient: bool) -> Result<Option<Decimal>> {
    parse_ascii(t, text.as_bytes())?.map_or_else(|| parse_untidy(t, text, is_lenient), |plain| Ok(Some(plain)))
}

#[cold]
fn parse_untidy(t: &Thread, text: Text, is_lenient: bool) -> Result<Option<Decimal>> {
    let narrow = |c| match c {
        _ if unicode::is_space(c) => b' ',
        ..0x80 => c as u8,
        _ => unicode::decimal_value(c).map_or(b'?', |digit| b'0' + digit),
    };
    let mut ascii: Vec<u8> = text.code_points().map(narrow).collect();
    if is_lenient {
        ascii = ascii.trim_ascii().iter().copied().filter(|&byte| byte != b'_').collect();
    }
    parse_ascii(t, &ascii)
}

/// The number that a tuple or list of a sign, digits and an exponent stands for.
pub fn of_parts(t: &Thread, parts: Value) -> Result<Decimal> {
    let [sign, digits, exponent] = *ops::to_tuple(t, parts)?.items() else {
        raise!(ValueError, "argument must be a sequence of length 3");
    };
    let Some(sign @ (0 | 1)) = sign.as_i64() else {
        raise!(ValueError, "sign must be an integer with the value 0 or 1")
    };
    let (form, exponent) = match exponent.cast::<Str>().map(|code| code.as_bytes()) {
        Some(b"F") => (Form::Infinite, 0),
        Some(b"n") => (Form::Quiet, 0),
        Some(b"N") => (Form::Signaling, 0),
        Some(_) => raise!(ValueError, "string argument in the third position must be 'F', 'n' or 'N'"),
        None if exponent.is_int() => (Form::Finite, ops::to_i64(t, exponent)?.clamp(-FAR_EXPONENT, FAR_EXPONENT)),
        None => raise!(ValueError, "exponent must be an integer"),
    };
    let ascii = |digit: Value| digit.as_i64().filter(|digit| (0..10).contains(digit)).map(|digit| b'0' + digit as u8);
    let digits = matches!(digits.kind(), Kind::Tuple | Kind::List).then(|| ops::to_tuple(t, digits)).transpose()?;
    let digits: Option<Vec<u8>> = digits.and_then(|digits| digits.iter().map(ascii).collect());
    let digits = digits.ok_or_else(|| error!(ValueError, "coefficient must be a tuple of digits"))?;
    Ok(of_digits(t, if form == Form::Infinite { &[] } else { &digits }, &[])?.recast(sign == 1, form, exponent))
}

/// The fields of a `DecimalTuple`.
pub fn to_parts(t: &Thread, decimal: &Decimal) -> Result<[Value; 3]> {
    let mut out = Printer::new(t);
    if !decimal.is_nan() || decimal.magnitude() != Ok(0) {
        out.coefficient(decimal)?;
    }
    t.reserve(out.bytes.len(), size_of::<Value>())?;
    let digits = Values::from_fn(t, out.bytes.len(), |at| Value::small((out.bytes[at] - b'0').into()));
    let exponent = match decimal.form {
        Form::Finite => Value::int(t, decimal.exponent),
        Form::Infinite => name!(t, "F").into(),
        Form::Quiet => name!(t, "n").into(),
        Form::Signaling => name!(t, "N").into(),
    };
    Ok([Value::small(decimal.is_negative.into()), digits.into_tuple().into(), exponent])
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Scientific,
    /// With an exponent that is a multiple of three.
    Engineering,
}

/// Fills `room` with a coefficient of up to 96 bits, after any zeros that it takes.
#[inline(always)]
fn write_small(room: &mut [u8], small: u128) {
    const LOW_DIGITS: usize = 18;
    const UNIT: u128 = 10_u128.pow(LOW_DIGITS as u32);
    if small < UNIT {
        return write_digits(room, small as u64);
    }
    let (high, low) = room.split_at_mut(room.len() - LOW_DIGITS);
    write_digits(high, (small / UNIT) as u64);
    write_digits(low, (small % UNIT) as u64);
}

struct Printer<'t> {
    t: &'t Thread,
    bytes: ByteBuf,
}

impl Printer<'_> {
    #[inline(always)]
    fn new(t: &Thread) -> Printer<'_> {
        Printer { t, bytes: ByteBuf::new() }
    }

    #[inline(always)]
    fn push(&mut self, ascii: &[u8]) {
        self.bytes.extend_from_slice(ascii);
    }

    #[inline(always)]
    fn zeros(&mut self, count: i64) -> Result<()> {
        if count > 0 {
            self.t.reserve(count as usize, 2)?;
            self.bytes.pad(b'0', count as usize);
        }
        Ok(())
    }

    /// Returns how many digits it has.
    #[inline(always)]
    fn coefficient(&mut self, decimal: &Decimal) -> Result<i64> {
        let start = self.bytes.len();
        match decimal.magnitude() {
            Ok(small) => {
                let len = small.digits() as usize;
                write_small(self.bytes.spare(len), small);
                self.bytes.advance(len);
            }
            Err(limbs) => self.push(print_big(limbs)?.as_bytes()),
        }
        Ok((self.bytes.len() - start) as i64)
    }

    /// Puts the point after the first `whole` of the last `len` digits, adding zeros if it falls outside them.
    #[inline(always)]
    fn point(&mut self, len: i64, whole: i64) -> Result<()> {
        let start = self.bytes.len() - len as usize;
        if whole >= len {
            return self.zeros(whole - len);
        } else if whole <= 0 {
            self.zeros(1 - whole)?;
            self.bytes[start..].rotate_left(len as usize);
        }
        let (at, end) = (start + whole.max(1) as usize, self.bytes.len());
        self.bytes.push(0);
        self.bytes.copy_within(at..end, at + 1);
        Ok(self.bytes[at] = b'.')
    }

    fn exponent(&mut self, is_capital: bool, exponent: i64) {
        self.push(&[if is_capital { b'E' } else { b'e' }, if exponent < 0 { b'-' } else { b'+' }]);
        push_decimal(&mut self.bytes, exponent.abs());
    }

    #[inline(always)]
    fn number(&mut self, decimal: &Decimal, notation: Notation, is_capital: impl FnOnce() -> bool) -> Result<()> {
        self.bytes.extend(decimal.is_negative.then_some(b'-'));
        if decimal.form == Form::Infinite {
            return Ok(self.push(b"Infinity"));
        } else if decimal.is_nan() {
            self.push(if decimal.form == Form::Quiet { b"NaN" } else { b"sNaN" });
            return if decimal.magnitude() == Ok(0) { Ok(()) } else { self.coefficient(decimal).map(drop) };
        }
        let len = self.coefficient(decimal)?;
        let whole = decimal.exponent + len;
        let shown = match notation {
            _ if needs_no_exponent(decimal.exponent, whole) => whole,
            Notation::Scientific => 1,
            Notation::Engineering if decimal.is_zero() => (whole + 1).rem_euclid(3) - 1,
            Notation::Engineering => (whole - 1).rem_euclid(3) + 1,
        };
        self.point(len, shown)?;
        if shown != whole {
            self.exponent(is_capital(), whole - shown);
        }
        Ok(())
    }

    #[inline(always)]
    fn finish(&self) -> Gc<Str> {
        Str::filled(self.t, self.bytes.len(), self.bytes.len(), |room| room.copy_from_slice(&self.bytes))
    }
}

fn needs_no_exponent(exponent: i64, whole_digits: i64) -> bool {
    exponent <= 0 && whole_digits > -6
}

/// The text of a short number, with a point and no exponent, written in place. Most amounts are such.
#[inline(always)]
fn print_short(t: &Thread, decimal: &Decimal) -> Option<Gc<Str>> {
    let small = decimal.magnitude().ok().filter(|_| decimal.form == Form::Finite)?;
    let (places, whole) = (-decimal.exponent, decimal.exponent + small.digits());
    if !needs_no_exponent(decimal.exponent, whole) {
        return None;
    }
    let sign_len = usize::from(decimal.is_negative);
    let point = sign_len + whole.max(1) as usize;
    let len = point + usize::from(places > 0) + places as usize;
    Some(Str::filled(t, len, len, |room| {
        room[0] = b'-';
        if places > 0 {
            write_small(&mut room[sign_len + 1..], small);
            room.copy_within(sign_len + 1..=point, sign_len);
            room[point] = b'.';
        } else {
            write_small(&mut room[sign_len..], small);
        }
    }))
}

/// `context` is asked for only if there is an exponent to print.
#[inline]
pub fn print(t: &Thread, decimal: &Decimal, notation: Notation, context: impl Fn() -> Gc<Context>) -> Result<Gc<Str>> {
    if let Some(short) = print_short(t, decimal) {
        return Ok(short);
    }
    let mut out = Printer::new(t);
    out.number(decimal, notation, || context().has_capitals.get())?;
    Ok(out.finish())
}

pub fn repr(t: &Thread, decimal: &Decimal) -> Result<Gc<Str>> {
    let mut out = Printer::new(t);
    out.push(b"Decimal('");
    out.number(decimal, Notation::Scientific, || Context::current(t).has_capitals.get())?;
    out.push(b"')");
    Ok(out.finish())
}

pub fn nearest_float(t: &Thread, decimal: &Decimal) -> Result<f64> {
    let mut out = Printer::new(t);
    out.number(decimal, Notation::Scientific, || true)?;
    Ok(str::from_utf8(&out.bytes).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN))
}

/// `format(decimal, spec)`, or `None` if that is a case for the pure module.
pub fn format(t: &Thread, decimal: &Decimal, spec: Text) -> Result<Option<Gc<Str>>> {
    let Ok(spec) = Spec::parse(spec, "Decimal") else { return Ok(None) };
    if spec.largest_number() > MAX_PRECISION as usize {
        raise!(ValueError, "invalid format string");
    }
    let Some((code, precision)) = spec.decimal_style() else { return Ok(None) };
    let (context, precision) = (Context::current(t), precision.map(|precision| precision as i64));
    let code = code.unwrap_or(if context.has_capitals.get() { b'G' } else { b'g' });
    let (style, rounding) = (if code == b'%' { b'f' } else { code.to_ascii_lowercase() }, context.rules().rounding);
    let number = decimal.recast(decimal.is_negative, decimal.form, decimal.exponent + 2 * i64::from(code == b'%'));
    let rounded = at_either_width!(number => {
        let exponent = number.exponent;
        let (rounded, _) = match (style, precision) {
            (b'f', _) if number.is_zero() => number.rescaled(-precision.unwrap_or(-exponent).max(0), rounding)?,
            (_, None) => (number, 0),
            // A few zeros are added to the number, and many to its text.
            (b'f', Some(places)) if exponent + places < 9 => number.rescaled(-places, rounding)?,
            (b'f', _) => (number, 0),
            (_, Some(count)) => number.shortened(if style == b'e' { count + 1 } else { count.max(1) }, rounding)?,
        };
        Ok(Decimal::of(t, rounded))
    });
    let Some(rounded) = if_finite(rounded)? else { return Ok(None) };
    if spec.is_bare()
        && code == b'f'
        && precision == Some(-rounded.exponent)
        && let Some(short) = print_short(t, &rounded)
    {
        return Ok(Some(short));
    }

    let mut out = Printer::new(t);
    let len = out.coefficient(&rounded)?;
    let whole = rounded.exponent + len;
    let shown = match style {
        b'f' => whole,
        b'g' if needs_no_exponent(rounded.exponent, whole) => whole,
        b'e' if rounded.is_zero() => 1 - precision.unwrap_or(0),
        _ => 1,
    };
    let padding = precision.filter(|_| style != b'g').map_or(0, |places| places - (len - shown));
    out.zeros(padding)?;
    out.point(len + padding, shown)?;
    if shown != whole || style == b'e' {
        out.exponent(code.is_ascii_uppercase(), whole - shown);
    }
    out.bytes.extend((code == b'%').then_some(code));
    Ok(Some(Str::new(t, &spec.place_decimal(rounded.is_negative, rounded.is_zero(), &out.bytes))))
}
