//! Placing text and digits in a field: fill, alignment, signs and separators.

use super::spec::{Align, Spec};
use crate::scratch::ByteBuf;
use crate::text::{StrLike, encode_code_point};

/// A number in pieces, all ASCII.
#[derive(Default)]
pub(super) struct Number<'a> {
    pub is_negative: bool,
    pub prefix: &'a [u8],
    /// Empty for an infinity or a NaN.
    pub whole: &'a [u8],
    /// Zeros are put before `whole` to give it this many digits.
    pub min_digits: usize,
    pub has_point: bool,
    pub fraction: &'a [u8],
    pub suffix: &'a [u8],
}

impl<'a> Number<'a> {
    /// Takes apart the printed magnitude of a float.
    pub fn of_float(is_negative: bool, text: &'a [u8]) -> Self {
        let split_digits = |text: &'a [u8]| text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let (whole, rest) = split_digits(text);
        let has_point = rest.starts_with(b".");
        let (fraction, suffix) = split_digits(&rest[has_point.into()..]);
        Self { is_negative, whole, has_point, fraction, suffix, ..Self::default() }
    }
}

impl Spec {
    #[inline(always)]
    pub(super) fn fill(&self) -> u32 {
        self.fill.unwrap_or(if self.zero { '0' } else { ' ' }.into())
    }

    /// Reserves a field whose content has `chars` characters in `len` bytes. Returns the fill on either side.
    #[inline(always)]
    fn margins(&self, out: &mut ByteBuf, align: Align, chars: usize, len: usize) -> [usize; 2] {
        let padding @ 1.. = self.width.saturating_sub(chars) else { return [0, 0] };
        let fill_len = encode_code_point(self.fill(), &mut [0; 4]).len();
        out.reserve(padding.saturating_mul(fill_len).saturating_add(len));
        match align {
            Align::Left => [0, padding],
            Align::Center => [padding / 2, padding - padding / 2],
            Align::Right | Align::AfterSign => [padding, 0],
        }
    }

    #[inline(always)]
    fn push_fill(&self, out: &mut ByteBuf, count: usize) {
        if count == 0 {
            return;
        }
        match encode_code_point(self.fill(), &mut [0; 4]).as_bytes() {
            &[byte] => out.pad(byte, count),
            bytes => (0..count).for_each(|_| out.extend_from_slice(bytes)),
        }
    }

    #[inline]
    pub(super) fn place_text<'a>(&self, out: &mut ByteBuf, s: impl StrLike<'a>, default: Align) {
        let chars = if self.width > 0 { s.char_count() } else { 0 };
        let [before, after] = self.margins(out, self.align.unwrap_or(default), chars, s.raw().len());
        self.push_fill(out, before);
        out.extend_from_slice(s.raw());
        self.push_fill(out, after);
    }

    /// Separators, if asked for, go between every `group` digits of the whole part.
    #[inline(always)]
    pub(super) fn place_number(&self, out: &mut ByteBuf, number: &Number<'_>, group: usize) {
        let align = self.align.unwrap_or(if self.zero { Align::AfterSign } else { Align::Right });
        let sign = if number.is_negative { Some(b'-') } else { self.sign.filter(|&sign| sign != b'-') };
        let with_separators = |digits: usize, separator: Option<u8>, group: usize| {
            digits.saturating_add(separator.map_or(0, |_| digits.saturating_sub(1) / group))
        };
        let others = usize::from(sign.is_some())
            + number.prefix.len()
            + usize::from(number.has_point)
            + with_separators(number.fraction.len(), self.fraction_separator, 3)
            + number.suffix.len();
        let mut digits = number.whole.len().max(number.min_digits);
        if self.separator.is_some() && digits > 0 && align == Align::AfterSign && self.fill() == u32::from('0') {
            // Padding zeros are grouped too, and a separator never comes first.
            let room = self.width.saturating_sub(others);
            digits = digits.max(room - room.saturating_sub(1) / (group + 1));
        }
        let len = with_separators(digits, self.separator, group).saturating_add(others);
        let [before, after] = self.margins(out, align, len, len);
        let [outside, inside] = if align == Align::AfterSign { [0, before] } else { [before, 0] };

        self.push_fill(out, outside);
        out.extend(sign);
        out.extend_from_slice(number.prefix);
        self.push_fill(out, inside);
        let zeros = digits - number.whole.len();
        let first_group = |digits: usize| (digits.max(1) - 1) % group + 1;
        match self.separator {
            Some(_) if zeros > 0 => {
                let padded: ByteBuf = std::iter::repeat_n(b'0', zeros).chain(number.whole.iter().copied()).collect();
                push_grouped(out, &padded, first_group(digits), group, self.separator);
            }
            Some(_) => push_grouped(out, number.whole, first_group(digits), group, self.separator),
            None => {
                out.pad(b'0', zeros);
                out.extend_from_slice(number.whole);
            }
        }
        out.extend(number.has_point.then_some(b'.'));
        push_grouped(out, number.fraction, 3, 3, self.fraction_separator);
        out.extend_from_slice(number.suffix);
        self.push_fill(out, after);
    }
}

/// Appends `digits`, with any separator after the `first` so many and then after every `group`.
#[inline(always)]
fn push_grouped(out: &mut ByteBuf, digits: &[u8], first: usize, group: usize, separator: Option<u8>) {
    let Some(separator) = separator else { return out.extend_from_slice(digits) };
    let (first, rest) = digits.split_at(first.min(digits.len()));
    out.extend_from_slice(first);
    for digits in rest.chunks(group) {
        out.push(separator);
        out.extend_from_slice(digits);
    }
}
