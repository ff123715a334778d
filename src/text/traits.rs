//! What the string methods ask of a character, answered in constant time.
//!
//! The answers are those of [`unicode`], worked out for a page of 256 code points when one of them is first met.

use super::unicode::{self, Mapped};
use crate::sync::OnceLock;

pub const ALPHA: u16 = 1;
pub const DECIMAL: u16 = 1 << 1;
pub const DIGIT: u16 = 1 << 2;
pub const NUMERIC: u16 = 1 << 3;
pub const LOWER: u16 = 1 << 4;
pub const UPPER: u16 = 1 << 5;
pub const TITLE: u16 = 1 << 6;
pub const PRINTABLE: u16 = 1 << 7;
/// It may follow the first character of an identifier.
pub const IDENTIFIER: u16 = 1 << 8;
pub const ALNUM: u16 = ALPHA | NUMERIC;
pub const CASED: u16 = LOWER | UPPER | TITLE;

/// Later planes have no letters with case, and are too rare to keep pages for.
const PAGED: usize = 0x2_0000;
const SEVERAL: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
    Title,
    Folded,
}

impl Case {
    /// What `c` is in this case.
    pub fn of(self, c: u32) -> Mapped {
        match self {
            Case::Lower => unicode::to_lower(c),
            Case::Upper => unicode::to_upper(c),
            Case::Title => unicode::to_title(c),
            Case::Folded => unicode::to_folded(c),
        }
    }

    /// As `of`, unless that is several code points.
    #[inline(always)]
    pub fn single(self, c: u32) -> Option<u32> {
        page(c).map_or(Some(c), |page| Some(page.cases[c as usize % 256][self as usize]).filter(|&c| c != SEVERAL))
    }
}

struct Page {
    flags: [u16; 256],
    cases: [[u32; 4]; 256],
}

#[inline(always)]
fn page(c: u32) -> Option<&'static Page> {
    static PAGES: [OnceLock<Box<Page>>; PAGED / 256] = [const { OnceLock::new() }; PAGED / 256];
    Some(PAGES.get(c as usize / 256)?.get_or_init(|| make_page(c & !255)))
}

#[cold]
fn make_page(first: u32) -> Box<Page> {
    let flags: [u16; 256] = std::array::from_fn(|at| work_out(first + at as u32));
    let cases = std::array::from_fn(|at| {
        let c = first + at as u32;
        let single = |mapped: Mapped| if mapped.code_points().count() == 1 { mapped.first() } else { SEVERAL };
        let all = [Case::Lower, Case::Upper, Case::Title, Case::Folded];
        if flags[at] & CASED == 0 { [c; 4] } else { all.map(|case| single(case.of(c))) }
    });
    Box::new(Page { flags, cases })
}

#[inline(never)]
fn work_out(c: u32) -> u16 {
    let flag = |flag: u16, test: fn(u32) -> bool| if test(c) { flag } else { 0 };
    let number = if unicode::is_numeric(c) { NUMERIC | flag(DIGIT, unicode::is_digit) } else { 0 };
    number
        | flag(ALPHA, unicode::is_alpha)
        | flag(DECIMAL, unicode::is_decimal)
        | flag(LOWER, unicode::is_lower)
        | flag(UPPER, unicode::is_upper)
        | flag(TITLE, unicode::is_title)
        | flag(PRINTABLE, unicode::is_printable)
        | flag(IDENTIFIER, unicode::is_identifier_continue)
}

static ASCII: [u16; 128] = {
    let (mut flags, mut byte) = ([0; 128], b' ');
    while byte <= b'~' {
        flags[byte as usize] = PRINTABLE
            | match byte {
                b'a'..=b'z' => ALPHA | LOWER | IDENTIFIER,
                b'A'..=b'Z' => ALPHA | UPPER | IDENTIFIER,
                b'0'..=b'9' => DECIMAL | DIGIT | NUMERIC | IDENTIFIER,
                b'_' => IDENTIFIER,
                _ => 0,
            };
        byte += 1;
    }
    flags
};

#[inline(always)]
pub fn flags(c: u32) -> u16 {
    match ASCII.get(c as usize) {
        Some(&flags) => flags,
        None => page(c).map_or_else(|| work_out(c), |page| page.flags[c as usize % 256]),
    }
}

/// Whether `c` has any of the `wanted` flags.
#[inline(always)]
pub fn has(c: u32, wanted: u16) -> bool {
    flags(c) & wanted != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_the_definitions() {
        assert!((0..128).all(|c| flags(c) == work_out(c)));
        for c in (0..PAGED as u32).chain((PAGED as u32..0x11_0000).step_by(97)) {
            assert!(Case::Upper.single(c).is_none_or(|upper| Case::Upper.of(c).code_points().eq([upper])), "{c:x}");
            assert!(Case::Lower.single(c).is_none_or(|lower| Case::Lower.of(c).code_points().eq([lower])), "{c:x}");
        }
    }
}
