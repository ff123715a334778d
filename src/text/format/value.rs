//! What a format spec means for a `str`, an `int`, a `float` and a `complex`. The locale of `n` is always "C".

use super::layout::Number;
use super::spec::{Align, Spec, show_code};
use crate::scratch::ByteBuf;
use crate::text::number::{IntRef, Notation, Style, push_magnitude, radix_of};
use crate::text::{Error, Result, StrLike, Text, TextBuf, encode_code_point};

#[inline(always)]
fn refuse(is_present: bool, message: &str) -> Result<()> {
    if is_present { Err(Error::value(message)) } else { Ok(()) }
}

impl Spec {
    /// The format code, if it is one of `known`.
    #[inline(always)]
    fn code(&self, known: &[u8], type_name: &str) -> Result<Option<u8>> {
        let Some(kind) = self.kind else { return Ok(None) };
        let unknown = || format!("Unknown format code '{}' for object of type '{type_name}'", show_code(kind));
        known.iter().find(|&&code| kind == code.into()).map(|&code| Some(code)).ok_or_else(|| Error::value(unknown()))
    }

    /// Appends Python's `format(value, spec)`.
    pub fn format_str(&self, out: &mut TextBuf, value: Text<'_>, type_name: &str) -> Result<()> {
        self.code(b"s", type_name)?;
        self.check_separators('s'.into())?;
        refuse(self.sign == Some(b' '), "Space not allowed in string format specifier")?;
        refuse(self.sign.is_some(), "Sign not allowed in string format specifier")?;
        refuse(self.unsigned_zero, "Negative zero coercion (z) not allowed in string format specifier")?;
        refuse(self.alternate, "Alternate form (#) not allowed in string format specifier")?;
        refuse(self.align == Some(Align::AfterSign), "'=' alignment not allowed in string format specifier")?;
        Ok(self.place_text(&mut out.0, value.take_chars(self.precision.unwrap_or(usize::MAX)), Align::Left))
    }

    /// Appends Python's `format(value, spec)`.
    pub fn format_int(&self, out: &mut TextBuf, value: IntRef<'_>, type_name: &str, max_digits: usize) -> Result<()> {
        let code = self.code(b"dxXbocneEfFgG%", type_name)?.unwrap_or(b'd');
        if matches!(code, b'e'..=b'g' | b'E'..=b'G' | b'%') {
            return self.format_float(out, value.to_f64()?, type_name);
        }
        refuse(self.precision.is_some(), "Precision not allowed in integer format specifier")?;
        refuse(self.unsigned_zero, "Negative zero coercion (z) not allowed in integer format specifier")?;
        if code != b'c' {
            return self.place_int(&mut out.0, value, code, 0, max_digits);
        }
        refuse(self.sign.is_some(), "Sign not allowed with integer format specifier 'c'")?;
        refuse(self.alternate, "Alternate form (#) not allowed with integer format specifier 'c'")?;
        let c = match value.to_i64() {
            Some(c @ 0..=0x10_FFFF) => c as u32,
            Some(_) => return Err(Error::overflow("%c arg not in range(0x110000)")),
            None => return Err(Error::overflow("Python int too large to convert to C long")),
        };
        Ok(self.place_text(&mut out.0, encode_code_point(c, &mut [0; 4]), Align::Right))
    }

    pub(super) fn place_int(
        &self,
        out: &mut ByteBuf,
        value: IntRef<'_>,
        code: u8,
        min_digits: usize,
        max_digits: usize,
    ) -> Result<()> {
        let radix = radix_of(code);
        let group = if radix == 10 { 3 } else { 4 };
        let prefix: &[u8] = if self.alternate && radix != 10 { &[b'0', code] } else { &[] };
        value.with_digits(radix, max_digits, |whole| {
            if code == b'X' {
                whole.make_ascii_uppercase();
            }
            let number = Number { is_negative: value.is_negative(), prefix, whole, min_digits, ..Number::default() };
            Ok(self.place_number(out, &number, group))
        })
    }

    /// Appends Python's `format(value, spec)`.
    pub fn format_float(&self, out: &mut TextBuf, value: f64, type_name: &str) -> Result<()> {
        let code = self.code(b"feEFgGn%\0", type_name)?.filter(|&code| code != 0);
        self.place_float(&mut out.0, value, code, code.is_none())
    }

    pub(super) fn place_float(&self, out: &mut ByteBuf, value: f64, code: Option<u8>, dot_zero: bool) -> Result<()> {
        let precision = self.precision.unwrap_or(6);
        refuse(precision > i32::MAX as usize, "precision too big")?;
        let notation = match code {
            None if self.precision.is_none() => Notation::Shortest,
            Some(b'f' | b'F' | b'%') => Notation::Fixed(precision),
            Some(b'e' | b'E') => Notation::Scientific(precision),
            _ => Notation::General(precision),
        };
        let style = Style { notation, alternate: self.alternate, dot_zero };
        let is_percent = code == Some(b'%');
        let is_bare = self.width == 0 && self.sign.or(self.separator).or(self.fraction_separator).is_none();
        if is_bare && !self.unsigned_zero && code.is_none_or(|code| code.is_ascii_lowercase()) {
            out.extend((value.is_sign_negative() && !value.is_nan()).then_some(b'-'));
            return Ok(push_magnitude(out, value, style));
        }
        let mut text = ByteBuf::up_to(Text::MAX_LEN);
        push_magnitude(&mut text, if is_percent { value * 100.0 } else { value }, style);
        text.extend(is_percent.then_some(b'%'));
        if code.is_some_and(|code| code.is_ascii_uppercase()) {
            text.make_ascii_uppercase();
        }
        let mut number = Number::of_float(value.is_sign_negative() && !value.is_nan(), &text);
        if self.unsigned_zero && number.whole == b"0" && number.fraction.iter().all(|&digit| digit == b'0') {
            number.is_negative = false;
        }
        Ok(self.place_number(out, &number, 3))
    }

    /// Appends Python's `format(complex(real, imaginary), spec)`.
    pub fn format_complex(&self, out: &mut TextBuf, (real, imaginary): (f64, f64), type_name: &str) -> Result<()> {
        let code = self.code(b"feEFgGn\0", type_name)?.filter(|&code| code != 0);
        refuse(self.fill() == u32::from('0'), "Zero padding is not allowed in complex format specifier")?;
        refuse(self.align == Some(Align::AfterSign), "'=' alignment flag is not allowed in complex format specifier")?;
        let shows_real = code.is_some() || real.to_bits() != 0;
        let has_parentheses = code.is_none() && shows_real;
        let mut part = Spec { width: 0, ..*self };
        let mut text = ByteBuf::from_iter(has_parentheses.then_some(b'('));
        if shows_real {
            part.place_float(&mut text, real, code, false)?;
            part.sign = Some(b'+');
        }
        part.place_float(&mut text, imaginary, code, false)?;
        text.push(b'j');
        text.extend(has_parentheses.then_some(b')'));
        Ok(self.place_text(&mut out.0, &text[..], Align::Right))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(spec: &str, format: impl Fn(Spec, &mut TextBuf) -> Result<()>) -> String {
        let mut out = TextBuf::new();
        let result = Spec::parse(spec.into(), "T").and_then(|spec| format(spec, &mut out));
        result.map_or_else(|error| error.to_string(), |()| out.to_string())
    }

    #[test]
    fn ints_format() {
        for (value, spec, expected) in [
            (1234, "08,", "0,001,234"),
            (-255, "#012_X", "-0X0000_00FF"),
            (5, "é=+4b", "+101"),
            (233, "*^4c", "*é**"),
            (1, ".1%", "100.0%"),
            (1, ",x", "Cannot specify ',' with 'x'."),
            (1, "s", "Unknown format code 's' for object of type 'T'"),
        ] {
            assert_eq!(run(spec, |spec, out| spec.format_int(out, value.into(), "T", 0)), expected);
        }
    }

    #[test]
    fn floats_format() {
        for (value, spec, expected) in [
            (1234.56789, ",.5_f", "1,234.567_89"),
            (-0.001, "z.1f", "0.0"),
            (2.5, ".0e", "2e+00"),
            (100.0, ".3", "1e+02"),
            (0.0001, "#.3g", "0.000100"),
            (f64::INFINITY, "06,F", "000INF"),
            (0.5, ".2000000000g", "0.5"),
        ] {
            assert_eq!(run(spec, |spec, out| spec.format_float(out, value, "T")), expected);
        }
    }

    #[test]
    fn strings_and_complex_numbers_format() {
        let text = |spec| run(spec, |spec, out| spec.format_str(out, "éab".into(), "T"));
        assert_eq!(["05", "€>4.2", ","].map(text), ["éab00", "€€éa", "Cannot specify ',' with 's'."]);
        let complex = |spec| run(spec, |spec, out| spec.format_complex(out, (1.0, -2.5), "T"));
        assert_eq!(["9", "+.1f"].map(complex), [" (1-2.5j)", "+1.0-2.5j"]);
    }
}
