//! Properties of single code points, in Unicode 16 as CPython 3.14 reads it.
//!
//! The general category is Unicode 16's. Rust's own tables are newer, so their answers count only for code points that
//! have a category.

use unicode_general_category::GeneralCategory::{self, *};
use unicode_general_category::get_general_category;

use super::numeric_table::RUNS;

/// A letter that is lowercase in Unicode 16 and has no case in later versions.
const PHARYNGEAL_FRICATIVE: u32 = 0x295;

pub fn category(c: u32) -> GeneralCategory {
    char::from_u32(c).map_or(if c <= 0xDFFF { Surrogate } else { Unassigned }, get_general_category)
}

pub fn is_assigned(c: u32) -> bool {
    category(c) != Unassigned
}

#[inline]
fn has(c: u32, property: impl Fn(char) -> bool) -> bool {
    char::from_u32(c).is_some_and(property) && (c < 0x100 || is_assigned(c))
}

#[inline]
pub fn is_alpha(c: u32) -> bool {
    match c {
        ..0x80 => (c as u8).is_ascii_alphabetic(),
        _ => matches!(category(c), UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter),
    }
}

#[inline]
pub fn is_decimal(c: u32) -> bool {
    if c < 0x80 { (c as u8).is_ascii_digit() } else { category(c) == DecimalNumber }
}

#[inline]
pub fn is_digit(c: u32) -> bool {
    digit_value(c).is_some()
}

#[inline]
pub fn is_numeric(c: u32) -> bool {
    if c < 0x80 { is_decimal(c) } else { numeric_value(c).is_some() }
}

#[inline(always)]
pub fn decimal_value(c: u32) -> Option<u8> {
    match c {
        ..0x80 => (c as u8).is_ascii_digit().then(|| c as u8 - b'0'),
        _ => digit_value(c).filter(|_| is_decimal(c)),
    }
}

#[inline]
pub fn digit_value(c: u32) -> Option<u8> {
    match c {
        ..0x80 => is_decimal(c).then(|| c as u8 - b'0'),
        _ => number(c).and_then(|(value, is_digit)| is_digit.then_some(value as u8)),
    }
}

pub fn numeric_value(c: u32) -> Option<f64> {
    number(c).map(|(value, _)| value)
}

/// The value of `c`, and whether it is a digit.
fn number(c: u32) -> Option<(f64, bool)> {
    let &(first, count, numerator, step, denominator, is_digit) =
        RUNS[..RUNS.partition_point(|run| run.0 <= c)].last()?;
    let index = i64::from(c - first);
    (index < count.into()).then(|| ((numerator + index * step) as f64 / f64::from(denominator), is_digit))
}

#[inline(always)]
pub fn is_space(c: u32) -> bool {
    match c {
        0x21..0x80 => false,
        ..=0x20 => matches!(c, 0x09..=0x0D | 0x1C..),
        _ => char::from_u32(c).is_some_and(char::is_whitespace),
    }
}

#[inline]
pub fn is_line_break(c: u32) -> bool {
    matches!(c, 0x0A..=0x0D | 0x1C..=0x1E | 0x85 | 0x2028 | 0x2029)
}

#[inline]
pub fn is_printable(c: u32) -> bool {
    match c {
        ..0x80 => matches!(c, 0x20..0x7F),
        _ => !is_space(c) && !matches!(category(c), Control | Format | Surrogate | PrivateUse | Unassigned),
    }
}

#[inline]
pub fn is_identifier_start(c: u32) -> bool {
    c == u32::from('_') || has(c, unicode_ident::is_xid_start)
}

#[inline]
pub fn is_identifier_continue(c: u32) -> bool {
    has(c, unicode_ident::is_xid_continue)
}

#[inline]
pub fn is_lower(c: u32) -> bool {
    has(c, char::is_lowercase) || c == PHARYNGEAL_FRICATIVE
}

#[inline]
pub fn is_upper(c: u32) -> bool {
    has(c, char::is_uppercase)
}

/// Whether `c` is one of the few letters, such as `ǅ`, that are neither upper nor lower case.
#[inline]
pub fn is_title(c: u32) -> bool {
    c >= 0x100 && category(c) == TitlecaseLetter
}

#[inline]
pub fn is_cased(c: u32) -> bool {
    is_lower(c) || is_upper(c) || is_title(c)
}

/// Whether `c` is skipped when looking for the end of a word.
pub fn is_case_ignorable(c: u32) -> bool {
    const INSIDE_WORDS: &str = "'.:\u{B7}\u{387}\u{55F}\u{5F4}\u{2018}\u{2019}\u{2024}\u{2027}\u{FE13}\u{FE52}\u{FE55}\
                                \u{FF07}\u{FF0E}\u{FF1A}";
    matches!(category(c), NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol)
        || INSIDE_WORDS.chars().any(|inside| u32::from(inside) == c)
}

/// The code point that a high and a low surrogate stand for in UTF-16.
pub fn join_surrogates(high: u32, low: u32) -> u32 {
    0x1_0000 + ((high & 0x3FF) << 10 | low & 0x3FF)
}

/// The code units of `c` in UTF-16. A surrogate stands for itself.
pub fn utf16_units(c: u32) -> impl Iterator<Item = u32> {
    let (first, second) = match c.checked_sub(0x1_0000) {
        Some(above) => (0xD800 | above >> 10, Some(0xDC00 | above & 0x3FF)),
        None => (c, None),
    };
    std::iter::once(first).chain(second)
}

/// The character of a name or an alias, in either case.
pub fn named(name: &[u8]) -> Option<u32> {
    let c = unicode_names2::character(str::from_utf8(name).ok()?)?;
    // The crate reads the number of an ideograph loosely.
    let is_numbered = name.get(..22).is_some_and(|start| start.eq_ignore_ascii_case(b"CJK UNIFIED IDEOGRAPH-"));
    (!is_numbered || name[22..].eq_ignore_ascii_case(format!("{:X}", u32::from(c)).as_bytes())).then_some(c.into())
}

/// The one to three code points that a change of case makes of one.
#[derive(Clone, Copy)]
pub struct Mapped {
    code_points: [u32; 3],
    len: usize,
}

impl Mapped {
    #[inline]
    pub(super) fn one(c: u32) -> Self {
        Self { code_points: [c, 0, 0], len: 1 }
    }

    #[inline]
    fn of(code_points: impl Iterator<Item = u32>) -> Self {
        let mut mapped = Self { code_points: [0; 3], len: 0 };
        for (slot, c) in mapped.code_points.iter_mut().zip(code_points) {
            *slot = c;
            mapped.len += 1;
        }
        mapped
    }

    #[inline]
    pub fn first(self) -> u32 {
        self.code_points[0]
    }

    #[inline]
    pub fn code_points(self) -> impl Iterator<Item = u32> {
        self.code_points.into_iter().take(self.len)
    }
}

#[inline]
fn map_case<I: Iterator<Item = char>>(c: u32, map: impl Fn(char) -> I) -> Mapped {
    // Latin-1 is complete. Elsewhere a later Unicode may give an old letter a new partner.
    let is_old = |c| c < 0x100 || is_assigned(c);
    char::from_u32(c)
        .map(|c| Mapped::of(map(c).map(u32::from)))
        .filter(|mapped| mapped.first() == c || is_old(c) && is_old(mapped.first()))
        .unwrap_or(Mapped::one(c))
}

#[inline]
pub fn to_lower(c: u32) -> Mapped {
    map_case(c, char::to_lowercase)
}

#[inline]
pub fn to_upper(c: u32) -> Mapped {
    map_case(c, char::to_uppercase)
}

#[inline]
pub fn to_title(c: u32) -> Mapped {
    match c {
        ..0x80 => Mapped::one((c as u8).to_ascii_uppercase().into()),
        // Digraphs come in threes: upper, title, lower.
        0x1C4..=0x1CC => Mapped::one(0x1C5 + (c - 0x1C4) / 3 * 3),
        0x1F1..=0x1F3 => Mapped::one(0x1F2),
        // Georgian does not capitalize words.
        0x10D0..=0x10FF | 0x1FBC | 0x1FCC | 0x1FFC => Mapped::one(c),
        // A Greek iota subscript stays a subscript.
        0x1F80..=0x1FAF => Mapped::one(c | 8),
        0x1FB3 | 0x1FC3 | 0x1FF3 => Mapped::one(c + 9),
        0x1FB2 | 0x1FB4 | 0x1FB7 | 0x1FC2 | 0x1FC4 | 0x1FC7 | 0x1FF2 | 0x1FF4 | 0x1FF7 => {
            Mapped::of(to_upper(c).code_points().map(|c| if c == 0x399 { 0x345 } else { c }))
        }
        // Only the first letter of a ligature rises.
        0xDF | 0x587 | 0xFB00..=0xFB17 => {
            let upper = to_upper(c);
            Mapped::of([upper.first()].into_iter().chain(upper.code_points().skip(1).map(|c| to_lower(c).first())))
        }
        _ => to_upper(c),
    }
}

pub fn to_folded(c: u32) -> Mapped {
    match c {
        // Dotless i is kept apart from i.
        0x131 => Mapped::one(c),
        // Cherokee had only capitals at first, and a folding never changes.
        0x13A0..=0x13FD | 0xAB70..=0xABBF => to_upper(c),
        _ => {
            let upper = to_lower(c).code_points().flat_map(|c| to_upper(c).code_points());
            Mapped::of(upper.map(|c| to_lower(c).first()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_property_holds_for_as_many_code_points_as_in_cpython() {
        let count = |property: fn(u32) -> bool| (0..=0x10_FFFF).filter(|&c| property(c)).count();
        assert_eq!([is_alpha, is_decimal, is_digit, is_numeric, is_space].map(count), [141028, 760, 888, 2002, 29]);
        assert_eq!(
            [is_lower, is_upper, is_printable, is_identifier_start, is_identifier_continue].map(count),
            [2569, 1978, 154810, 141247, 144522]
        );
    }

    #[test]
    fn numbers_have_values() {
        assert_eq!((decimal_value('٣'.into()), decimal_value('²'.into())), (Some(3), None));
        assert_eq!((digit_value('²'.into()), digit_value('½'.into())), (Some(2), None));
        assert_eq!(
            ['⅓', 'Ⅻ', '万', 'x'].map(|c| numeric_value(c.into())),
            [Some(1.0 / 3.0), Some(12.0), Some(1e4), None]
        );
    }
}
