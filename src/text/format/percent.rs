//! The `%` operator of `str` and `bytes`.
//!
//! For each [`Conversion`] the caller looks up its `key`, takes an argument for each `*`, takes the value, converts
//! it as [`Conversion::kind`] says and passes it to the matching `format_` method.

use super::spec::{Align, Spec};
use crate::text::number::IntRef;
use crate::text::{Buffer, Error, Result, StrLike, encode_code_point, scan};

/// What a conversion wants of its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `s`, and `b` for bytes.
    Str,
    /// `r`, which for bytes is `Ascii`.
    Repr,
    /// `a`
    Ascii,
    /// `c`
    Char,
    /// `d`, `i` and `u`, which truncate a float.
    Decimal,
    /// `o`, `x` and `X`, which need `__index__`.
    Index,
    /// `e`, `f`, `g` and their capitals.
    Float,
}

/// `%(key)flags width.precision code`
pub struct Conversion<S> {
    pub key: Option<S>,
    /// The width is `*`: call [`Self::set_width`].
    pub takes_width: bool,
    /// The precision is `*`: call [`Self::set_precision`].
    pub takes_precision: bool,
    /// The conversion character, which may be any.
    pub code: u32,
    /// The template up to `code`.
    before_code: S,
    spec: Spec,
}

/// A place in a template.
pub struct Cursor<S> {
    template: S,
    at: usize,
}

impl<'a, S: StrLike<'a>> Cursor<S> {
    pub fn new(template: S) -> Self {
        Self { template, at: 0 }
    }

    /// Appends the literal text up to the next conversion. Gives what follows its `%`, or `None` at the end.
    #[inline(always)]
    pub fn copy_literal(&mut self, out: &mut S::Buf) -> Option<&'a [u8]> {
        loop {
            let rest = &self.template.raw()[self.at..];
            let len = scan::until(rest, |word| scan::equal(word, b'%'));
            out.raw_mut().extend_from_slice(&rest[..len]);
            self.at += len + 1;
            match rest.get(len + 1..)? {
                [b'%', ..] => out.raw_mut().push(b'%'),
                conversion => return Some(conversion),
            }
            self.at += 1;
        }
    }

    /// Passes a conversion that is just one letter, which the caller has dealt with.
    #[inline(always)]
    pub fn skip_code(&mut self) {
        self.at += 1;
    }

    #[inline(always)]
    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = *self.template.raw().get(self.at).filter(|&&byte| wanted(byte))?;
        self.at += 1;
        Some(byte)
    }

    #[inline(always)]
    fn skip(&mut self, wanted: u8) -> bool {
        self.eat(|byte| byte == wanted).is_some()
    }

    #[inline(always)]
    pub fn read_conversion(&mut self) -> Result<Conversion<S>> {
        let key = self.skip(b'(').then(|| self.read_key()).transpose()?;
        let mut spec = Spec::default();
        while let Some(flag) = self.eat(|byte| matches!(byte, b'-' | b'+' | b' ' | b'#' | b'0')) {
            match flag {
                b'-' => spec.align = Some(Align::Left),
                b'#' => spec.alternate = true,
                b'0' => spec.zero = true,
                _ => spec.sign = spec.sign.max(Some(flag)), // `+` wins over a space
            }
        }
        let takes_width = self.skip(b'*');
        if !takes_width {
            spec.width = self.read_number(isize::MAX as usize, "width too big")?;
        }
        let has_precision = self.skip(b'.');
        let takes_precision = has_precision && self.skip(b'*');
        if has_precision && !takes_precision {
            let too_big = if S::IS_TEXT { "precision too big" } else { "prec too big" };
            spec.precision = Some(self.read_number(i32::MAX as usize, too_big)?);
        }
        self.eat(|byte| matches!(byte, b'h' | b'l' | b'L'));
        let before_code = self.template.part(..self.at);
        let (code, len) = self.template.char_at(self.at).ok_or_else(|| Error::value("incomplete format"))?;
        self.at += len;
        Ok(Conversion { key, takes_width, takes_precision, code, before_code, spec })
    }

    fn read_key(&mut self) -> Result<S> {
        let (start, mut depth) = (self.at, 1usize);
        while depth > 0 {
            match self.eat(|_| true).ok_or_else(|| Error::value("incomplete format key"))? {
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ => {}
            }
        }
        Ok(self.template.part(start..self.at - 1))
    }

    #[inline(always)]
    fn read_number(&mut self, max: usize, too_big: &str) -> Result<usize> {
        let mut number = 0usize;
        while let Some(digit) = self.eat(|byte| byte.is_ascii_digit()) {
            number = number.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        if number > max { Err(Error::value(too_big)) } else { Ok(number) }
    }
}

impl<'a, S: StrLike<'a>> Conversion<S> {
    /// Whether it has no flag, width or precision.
    #[inline(always)]
    pub fn is_bare(&self) -> bool {
        self.spec == Spec::default()
    }

    pub fn set_width(&mut self, width: isize) {
        self.spec.width = width.unsigned_abs();
        if width < 0 {
            self.spec.align = Some(Align::Left);
        }
    }

    pub fn set_precision(&mut self, precision: i32) {
        self.spec.precision = Some(precision.max(0) as usize);
    }

    /// Python takes the argument before it complains of an unknown code.
    #[inline(always)]
    pub fn kind(&self) -> Result<Kind> {
        Ok(match u8::try_from(self.code).unwrap_or(0) {
            b's' => Kind::Str,
            b'b' if !S::IS_TEXT => Kind::Str,
            b'r' if S::IS_TEXT => Kind::Repr,
            b'r' | b'a' => Kind::Ascii,
            b'c' => Kind::Char,
            b'd' | b'i' | b'u' => Kind::Decimal,
            b'o' | b'x' | b'X' => Kind::Index,
            b'e'..=b'g' | b'E'..=b'G' => Kind::Float,
            byte => {
                let shown = if !S::IS_TEXT || (0x1F..0x7F).contains(&byte) { char::from(byte) } else { '?' };
                let (code, index) = (self.code, self.before_code.char_count());
                return Err(Error::value(format!(
                    "unsupported format character '{shown}' ({code:#x}) at index {index}"
                )));
            }
        })
    }

    /// Appends the text of a `Str`, `Repr` or `Ascii` conversion, or a `Char` that was given as a string.
    pub fn format_str<'b>(&self, out: &mut S::Buf, value: impl StrLike<'b, Buf = S::Buf>) -> Result<()> {
        let precision = self.spec.precision.filter(|_| self.code != u32::from('c')).unwrap_or(usize::MAX);
        self.place_text(out, value.take_chars(precision))
    }

    /// Appends a `Char` that was given as a number.
    pub fn format_char(&self, out: &mut S::Buf, value: IntRef<'_>) -> Result<()> {
        match (S::IS_TEXT, value.to_i64()) {
            (true, Some(c @ 0..=0x10_FFFF)) => self.place_text(out, encode_code_point(c as u32, &mut [0; 4])),
            (false, Some(byte @ 0..=0xFF)) => self.place_text(out, &[byte as u8][..]),
            (true, _) => Err(Error::overflow("%c arg not in range(0x110000)")),
            (false, _) => Err(Error::overflow("%c arg not in range(256)")),
        }
    }

    /// Appends a `Decimal` or an `Index`.
    pub fn format_int(&self, out: &mut S::Buf, value: IntRef<'_>, max_digits: usize) -> Result<()> {
        self.number_spec().place_int(
            out.raw_mut(),
            value,
            self.code as u8,
            self.spec.precision.unwrap_or(0),
            max_digits,
        )
    }

    /// Appends a `Float`.
    pub fn format_float(&self, out: &mut S::Buf, value: f64) -> Result<()> {
        self.number_spec().place_float(out.raw_mut(), value, Some(self.code as u8), false)
    }

    fn place_text<'b>(&self, out: &mut S::Buf, text: impl StrLike<'b>) -> Result<()> {
        Ok(Spec { zero: false, ..self.spec }.place_text(out.raw_mut(), text, Align::Right))
    }

    fn number_spec(&self) -> Spec {
        Spec { zero: self.spec.zero && self.spec.align.is_none(), ..self.spec }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Text, TextBuf};

    /// Gives every conversion -6 for a `*` and a fixed value of its kind.
    fn format(template: &str) -> Result<String> {
        let (mut out, mut cursor) = (TextBuf::new(), Cursor::new(Text::from(template)));
        while cursor.copy_literal(&mut out).is_some() {
            let mut conversion = cursor.read_conversion()?;
            if conversion.takes_width {
                conversion.set_width(-6);
            }
            match conversion.kind()? {
                Kind::Decimal | Kind::Index => conversion.format_int(&mut out, 42.into(), 0),
                Kind::Float => conversion.format_float(&mut out, -2.5),
                Kind::Char => conversion.format_char(&mut out, 233.into()),
                _ => conversion.format_str(&mut out, conversion.key.unwrap_or("éab".into())),
            }?;
        }
        Ok(out.to_string())
    }

    #[test]
    fn conversions_format() {
        assert_eq!(format("%+ 05d|%#.4X|%0*ld|%%").unwrap(), "+0042|0X002A|42    |%");
        assert_eq!(format("%07.2f|%g|%04.2s|%2.0c|%(a(b))s").unwrap(), "-002.50|-2.5|  éa| é|a(b)");
    }

    #[test]
    fn bad_templates_are_refused() {
        assert_eq!(format("é%5y"), Err(Error::value("unsupported format character 'y' (0x79) at index 3")));
        assert_eq!(format("%(a"), Err(Error::value("incomplete format key")));
        assert_eq!(format("%5"), Err(Error::value("incomplete format")));
    }
}
