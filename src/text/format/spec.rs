//! Parsing the format-spec mini-language.

use crate::text::{Error, Result, StrLike, Text, unicode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Align {
    Left,
    Right,
    Center,
    AfterSign,
}

/// A parsed format spec, for use with `format_str`, `format_int`, `format_float` or `format_complex`.
///
/// Those mention a type's name in their errors. For an empty spec Python calls `str` instead, which matters to `bool`
/// and other subclasses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    pub(super) fill: Option<u32>,
    pub(super) align: Option<Align>,
    pub(super) sign: Option<u8>,
    /// `z`
    pub(super) unsigned_zero: bool,
    /// `#`
    pub(super) alternate: bool,
    /// `0`, before the width and without a fill.
    pub(super) zero: bool,
    pub width: usize,
    pub(super) separator: Option<u8>,
    pub(super) precision: Option<usize>,
    pub(super) fraction_separator: Option<u8>,
    pub(super) kind: Option<u32>,
}

impl Spec {
    #[inline(always)]
    pub fn parse(text: Text<'_>, type_name: &str) -> Result<Self> {
        let mut rest = Cursor(text);
        let mut spec = Self::default();
        if let Some((fill, len)) = text.char_at(0)
            && let Some(align) = text.as_bytes().get(len).copied().and_then(alignment)
        {
            (spec.fill, spec.align) = (Some(fill), Some(align));
            rest = Cursor(text.slice(len + 1..));
        } else {
            spec.align = rest.eat(b"<>^=").and_then(alignment);
        }
        spec.sign = rest.eat(b"+- ");
        spec.unsigned_zero = rest.eat(b"z").is_some();
        spec.alternate = rest.eat(b"#").is_some();
        spec.zero = spec.fill.is_none() && rest.eat(b"0").is_some();
        spec.width = rest.number()?.unwrap_or(0);
        spec.separator = rest.separator()?;
        if rest.eat(b".").is_some() {
            spec.precision = rest.number()?;
            spec.fraction_separator = rest.separator()?;
            if spec.precision.is_none() && spec.fraction_separator.is_none() {
                return Err(Error::value("Format specifier missing precision"));
            }
        }
        let mut rest = rest.0.code_points();
        spec.kind = rest.next();
        if rest.next().is_some() {
            return Err(Error::value(format!("Invalid format specifier '{text}' for object of type '{type_name}'")));
        }
        spec.kind.map_or(Ok(()), |kind| spec.check_separators(kind))?;
        Ok(spec)
    }

    #[inline(always)]
    pub(super) fn check_separators(&self, kind: u32) -> Result<()> {
        if self.separator.or(self.fraction_separator).is_none() {
            return Ok(());
        }
        let misplaced = match (char::from_u32(kind), self.separator) {
            (Some('d' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%' | '\0'), _) => None,
            (Some('b' | 'o' | 'x' | 'X'), Some(b'_')) => None,
            (Some('n'), None) => self.fraction_separator,
            (_, separator) => separator,
        };
        misplaced.map_or(Ok(()), |separator| {
            Err(Error::value(format!("Cannot specify '{}' with '{}'.", char::from(separator), show_code(kind))))
        })
    }
}

/// A format code or conversion, as messages show it.
pub(super) fn show_code(code: u32) -> String {
    match code {
        0x21..0x80 => char::from(code as u8).into(),
        _ => format!("\\x{code:x}"),
    }
}

#[inline(always)]
fn alignment(byte: u8) -> Option<Align> {
    Some(match byte {
        b'<' => Align::Left,
        b'>' => Align::Right,
        b'^' => Align::Center,
        b'=' => Align::AfterSign,
        _ => return None,
    })
}

/// What is left of a spec or a field name.
pub(super) struct Cursor<'a>(pub Text<'a>);

impl Cursor<'_> {
    #[inline(always)]
    fn eat(&mut self, choices: &[u8]) -> Option<u8> {
        let byte = *self.0.as_bytes().first().filter(|byte| choices.iter().any(|choice| choice == *byte))?;
        self.0 = self.0.slice(1..);
        Some(byte)
    }

    /// Decimal digits of any script.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Option<usize>> {
        let mut number: Option<isize> = None;
        while let Some((c, len)) = self.0.char_at(0)
            && let Some(digit) = unicode::decimal_value(c)
        {
            let longer = number.unwrap_or(0).checked_mul(10).and_then(|tens| tens.checked_add(digit.into()));
            number = Some(longer.ok_or_else(|| Error::value("Too many decimal digits in format string"))?);
            self.0 = self.0.slice(len..);
        }
        Ok(number.map(isize::unsigned_abs))
    }

    #[inline(always)]
    fn separator(&mut self) -> Result<Option<u8>> {
        let Some(separator) = self.eat(b",_") else { return Ok(None) };
        match self.eat(if separator == b',' { b"_" } else { b"," }) {
            Some(_) => Err(Error::value("Cannot specify both ',' and '_'.")),
            None => Ok(Some(separator)),
        }
    }
}
