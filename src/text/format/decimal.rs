//! What a format spec means for a `Decimal`, which prints its own digits.

use super::layout::Number;
use super::spec::Spec;
use crate::text::TextBuf;

impl Spec {
    /// The width or the precision.
    pub fn largest_number(&self) -> usize {
        self.width.max(self.precision.unwrap_or(0))
    }

    /// Whether it asks for no more than a code and a precision.
    pub fn is_bare(&self) -> bool {
        *self == Spec { kind: self.kind, precision: self.precision, ..Spec::default() }
    }

    /// The format code and the precision, if the spec lays out a `Decimal` as it does a `float`.
    pub fn decimal_style(&self) -> Option<(Option<u8>, Option<usize>)> {
        let code = self.kind.map(|kind| kind.try_into().unwrap_or(0));
        let pads_oddly = self.fill == Some('0'.into()) && self.separator.is_some() || self.zero && self.align.is_some();
        let is_usual = code.is_none_or(|code| b"eEfFgG%".contains(&code)) && !self.alternate && !pads_oddly;
        is_usual.then_some((code, self.precision))
    }

    /// The printed `magnitude` of a finite number, with its sign, separators and padding.
    pub fn place_decimal(&self, is_negative: bool, is_zero: bool, magnitude: &[u8]) -> TextBuf {
        let number = Number::of_float(is_negative && !(is_zero && self.unsigned_zero), magnitude);
        let mut out = TextBuf::new();
        self.place_number(&mut out.0, &number, 3);
        out
    }
}
