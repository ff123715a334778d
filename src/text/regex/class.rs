//! Tests of a single character: sets, categories, the dot and letters that ignore case.

use super::byte_set::ByteSet;
use super::sre::{self, InvalidCode, Reader, Result, require};
use crate::text::string::decode_first;
use crate::text::traits::{self, Case};
use crate::text::unicode;

/// `_sre.ascii_iscased`
pub fn ascii_is_cased(c: u32) -> bool {
    c < 0x80 && unicode::is_alpha(c)
}

/// `_sre.ascii_tolower`
pub fn ascii_to_lower(c: u32) -> u32 {
    if ascii_is_cased(c) { c | 0x20 } else { c }
}

/// `_sre.unicode_iscased`
pub fn unicode_is_cased(c: u32) -> bool {
    unicode_to_lower(c) != c || unicode::to_upper(c).first() != c
}

/// `_sre.unicode_tolower`
pub fn unicode_to_lower(c: u32) -> u32 {
    if c < 0x80 { ascii_to_lower(c) } else { Case::Lower.single(c).unwrap_or_else(|| Case::Lower.of(c).first()) }
}

/// `\w`
#[inline]
pub(super) fn is_word(c: u32, is_unicode: bool) -> bool {
    match c {
        ..0x80 => (c as u8).is_ascii_alphanumeric() || c == u32::from('_'),
        _ => is_unicode && traits::has(c, traits::ALNUM),
    }
}

/// How case is ignored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fold {
    None,
    Ascii,
    /// As `Ascii`, but the pattern has not been lowered.
    Locale,
    Unicode,
}

impl Fold {
    pub fn lower(self, c: u32) -> u32 {
        match self {
            Self::None => c,
            Self::Ascii | Self::Locale => ascii_to_lower(c),
            Self::Unicode => unicode_to_lower(c),
        }
    }
}

enum Member {
    Range(u32, u32),
    /// Also holds a character whose capital is in the range.
    FoldedRange(u32, u32),
    /// One of `re._constants.CHCODES`. Each odd one negates the one before.
    Category(u32),
    /// A bit for each of the first 256 characters.
    Bitmap(Box<[u32]>),
    /// A block number for each 256 of the first 65,536 characters, and the blocks, each a bitmap.
    Blocks(Box<[u8]>, Box<[u32]>),
}

const BITMAP_WORDS: usize = 8;
const FIRST_UNICODE_CATEGORY: u32 = 10;
const CATEGORIES: u32 = 18;

impl Member {
    fn read(code: &mut Reader<'_>) -> Result<Self> {
        Ok(match code.word()? {
            sre::LITERAL => code.word().map(|c| Self::Range(c, c))?,
            sre::RANGE => Self::Range(code.word()?, code.word()?),
            sre::RANGE_UNI_IGNORE => Self::FoldedRange(code.word()?, code.word()?),
            sre::CATEGORY => code.word().and_then(|n| require(n < CATEGORIES).map(|()| Self::Category(n)))?,
            sre::CHARSET => Self::Bitmap(code.take(BITMAP_WORDS)?.into()),
            sre::BIGCHARSET => {
                let count = code.word()? as usize;
                let numbers: Box<[u8]> =
                    code.take(256 / sre::CODE_SIZE)?.iter().flat_map(|word| word.to_ne_bytes()).collect();
                require(numbers.iter().all(|&number| usize::from(number) < count))?;
                Self::Blocks(numbers, code.take(count.saturating_mul(BITMAP_WORDS))?.into())
            }
            _ => return Err(InvalidCode),
        })
    }

    #[inline(always)]
    fn contains(&self, c: u32) -> bool {
        let bit = |bits: &[u32], index: usize| bits.get(index / 32).is_some_and(|word| word >> (index % 32) & 1 != 0);
        match *self {
            Self::Range(low, high) => (low..=high).contains(&c),
            Self::FoldedRange(low, high) => [c, unicode::to_upper(c).first()].iter().any(|c| (low..=high).contains(c)),
            Self::Category(number) => in_category(number / 2, c) == (number % 2 == 0),
            Self::Bitmap(ref bits) => bit(bits, c as usize),
            Self::Blocks(ref numbers, ref bits) => numbers
                .get(c as usize >> 8)
                .is_some_and(|&block| bit(bits, usize::from(block) << 8 | c as usize & 0xFF)),
        }
    }

    fn is_ascii(&self) -> bool {
        match *self {
            Self::Range(_, high) => high < 0x80,
            Self::Category(number) => number < FIRST_UNICODE_CATEGORY && number % 2 == 0,
            Self::Bitmap(ref bits) => bits[BITMAP_WORDS / 2..].iter().all(|&word| word == 0),
            Self::FoldedRange(..) | Self::Blocks(..) => false,
        }
    }
}

#[inline(always)]
fn in_category(pair: u32, c: u32) -> bool {
    match pair {
        0 => matches!(c, 0x30..=0x39),
        1 => matches!(c, 0x09..=0x0D | 0x20),
        2 | 4 => is_word(c, false),
        3 => c == u32::from('\n'),
        5 => traits::has(c, traits::DECIMAL),
        6 => unicode::is_space(c),
        7 => is_word(c, true),
        _ => unicode::is_line_break(c),
    }
}

/// A class as the code states it.
pub(super) struct Definition {
    members: Vec<Member>,
    is_negated: bool,
    fold: Fold,
}

impl Definition {
    /// Reads an instruction that matches one character.
    pub fn read(code: &mut Reader<'_>) -> Result<Self> {
        use sre::*;
        let opcode = code.word()?;
        let fold = match opcode {
            IN_IGNORE | LITERAL_IGNORE | NOT_LITERAL_IGNORE => Fold::Ascii,
            IN_LOC_IGNORE | LITERAL_LOC_IGNORE | NOT_LITERAL_LOC_IGNORE => Fold::Locale,
            IN_UNI_IGNORE | LITERAL_UNI_IGNORE | NOT_LITERAL_UNI_IGNORE => Fold::Unicode,
            _ => Fold::None,
        };
        let only = |c| vec![Member::Range(c, c)];
        let (members, is_negated, fold) = match opcode {
            FAILURE | ANY_ALL => (Vec::new(), opcode == ANY_ALL, fold),
            ANY => (only('\n'.into()), true, fold),
            LITERAL | LITERAL_IGNORE | LITERAL_LOC_IGNORE | LITERAL_UNI_IGNORE => (only(code.word()?), false, fold),
            NOT_LITERAL | NOT_LITERAL_IGNORE | NOT_LITERAL_UNI_IGNORE => (only(code.word()?), true, fold),
            NOT_LITERAL_LOC_IGNORE => (only(ascii_to_lower(code.word()?)), true, Fold::Ascii),
            IN | IN_IGNORE | IN_LOC_IGNORE | IN_UNI_IGNORE => {
                let mut set = code.block()?;
                let (is_negated, mut members) = (set.eat(NEGATE), Vec::new());
                while set.0 != [FAILURE] {
                    members.push(Member::read(&mut set)?);
                }
                (members, is_negated, fold)
            }
            _ => return Err(InvalidCode),
        };
        Ok(Self { members, is_negated, fold })
    }

    #[inline(always)]
    fn contains(&self, c: u32) -> bool {
        if let ([only], Fold::None) = (&self.members[..], self.fold) {
            return only.contains(c) != self.is_negated;
        }
        let test = |c| self.members.iter().any(|member| member.contains(c));
        let lower = self.fold.lower(c);
        (test(lower) || self.fold == Fold::Locale && ascii_is_cased(c) && test(lower ^ 0x20)) != self.is_negated
    }
}

/// What a byte says of the character that it starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Out,
    In,
    Decode,
}

/// How to find the end of a run of members.
#[derive(Clone, Copy)]
enum Scan {
    ToEnd,
    /// All but this byte are members.
    Until(u8),
    Table,
}

/// A class, ready to match.
pub(super) struct Class {
    verdicts: [Verdict; 256],
    scan: Scan,
    pub first: ByteSet,
    definition: Definition,
}

impl Class {
    pub fn new(definition: Definition, is_text: bool) -> Self {
        let names_only_ascii = definition.fold != Fold::Unicode && definition.members.iter().all(Member::is_ascii);
        let verdicts = std::array::from_fn(|byte| match byte {
            0x80.. if is_text && names_only_ascii && !definition.is_negated => Verdict::Out,
            0x80.. if is_text => Verdict::Decode,
            _ if definition.contains(byte as u32) => Verdict::In,
            _ => Verdict::Out,
        });
        let is_out = |byte: &u8| verdicts[usize::from(*byte)] == Verdict::Out;
        let mut outsiders = (0..=u8::MAX).filter(is_out);
        let scan = match (outsiders.next(), outsiders.next()) {
            _ if is_text && !names_only_ascii => Scan::Table,
            (None, _) => Scan::ToEnd,
            (Some(byte), None) => Scan::Until(byte),
            _ => Scan::Table,
        };
        let anything = ByteSet::anything(is_text);
        let first = ByteSet::of((0..=u8::MAX).filter(|byte| !is_out(byte) && anything.contains(*byte)));
        Self { verdicts, scan, first, definition }
    }

    /// The position after the character at `at`, if it is a member.
    #[inline]
    pub fn step(&self, subject: &[u8], at: usize) -> Option<usize> {
        match self.verdicts[usize::from(*subject.get(at)?)] {
            Verdict::In => Some(at + 1),
            Verdict::Out => None,
            Verdict::Decode => self.step_decoding(subject, at),
        }
    }

    #[inline(never)]
    fn step_decoding(&self, subject: &[u8], at: usize) -> Option<usize> {
        let (c, len) = decode_first(&subject[at..])?;
        self.definition.contains(c).then_some(at + len)
    }

    /// The position after as many members as there are, up to `max`.
    #[inline]
    pub fn run(&self, subject: &[u8], mut at: usize, max: usize) -> usize {
        match self.scan {
            _ if max < subject.len() - at => {
                for _ in 0..max {
                    let Some(next) = self.step(subject, at) else { break };
                    at = next;
                }
                at
            }
            Scan::ToEnd => subject.len(),
            Scan::Until(byte) => memchr::memchr(byte, &subject[at..]).map_or(subject.len(), |len| at + len),
            Scan::Table => loop {
                while subject.get(at).is_some_and(|&byte| self.verdicts[usize::from(byte)] == Verdict::In) {
                    at += 1;
                }
                let Some(next) = self.step(subject, at) else { break at };
                at = next;
            },
        }
    }
}
