//! Skipping the places where no match can start.

use memchr::memmem::Finder;

use super::byte_set::ByteSet;
use super::program::{Anchor, Op, Regex};
use super::sre::MAX_REPEAT;

pub(super) struct Start {
    scan: Scan,
    /// The class of an unbounded run that opens the pattern. Starting later in a run that failed tries nothing new.
    leading_run: Option<u32>,
}

enum Scan {
    SubjectStart,
    LineStart,
    Prefix(Box<Finder<'static>>),
    OneOf([u8; 3]),
    FirstSet,
    /// The pattern opens with a member of this class, which the first byte alone may not tell.
    Member(u32),
}

impl Start {
    pub fn new(ops: &[Op], first: &ByteSet) -> Self {
        let steps = || ops.iter().filter(|op| !matches!(op, Op::Open(_) | Op::Close(_)));
        let prefix: Vec<u8> = steps()
            .filter(|op| !matches!(op, Op::At(_)))
            .map_while(|op| if let Op::Byte(byte) = *op { Some(byte) } else { None })
            .collect();
        let first_bytes: Vec<u8> = (0..=u8::MAX).filter(|&byte| first.contains(byte)).take(4).collect();
        let scan = match (steps().next(), &first_bytes[..]) {
            (Some(Op::At(Anchor::Start)), _) => Scan::SubjectStart,
            _ if prefix.len() > 1 => Scan::Prefix(Box::new(Finder::new(&prefix).into_owned())),
            (Some(Op::At(Anchor::LineStart)), _) => Scan::LineStart,
            _ if first.has_end() => Scan::FirstSet,
            (_, &[a]) => Scan::OneOf([a, a, a]),
            (_, &[a, b]) => Scan::OneOf([a, b, b]),
            (_, &[a, b, c]) => Scan::OneOf([a, b, c]),
            (Some(&(Op::Char(class) | Op::Run { class, min: 1.., .. })), _) => Scan::Member(class),
            _ => Scan::FirstSet,
        };
        let reads_groups = ops.iter().any(|op| matches!(op, Op::Backreference(..)));
        let leading_run = match steps().next() {
            Some(&Op::Run { class, max: MAX_REPEAT, .. }) if !reads_groups => Some(class),
            _ => None,
        };
        Self { scan, leading_run }
    }
}

impl Regex {
    /// The first place from `from` on where a match might start.
    #[inline]
    pub(super) fn next_start(&self, subject: &[u8], from: usize) -> Option<usize> {
        let rest = subject.get(from..)?;
        let distance = match self.start.scan {
            Scan::SubjectStart => (from == 0).then_some(0),
            Scan::LineStart if from == 0 => Some(0),
            Scan::LineStart => memchr::memchr(b'\n', &subject[from - 1..]),
            Scan::Prefix(ref finder) => finder.find(rest),
            Scan::OneOf([a, b, c]) => memchr::memchr3(a, b, c, rest),
            Scan::Member(class) => {
                let (first, class) = (&self.first[0], &self.classes[class as usize]);
                (0..rest.len()).find(|&at| first.contains(rest[at]) && class.step(rest, at).is_some())
            }
            Scan::FirstSet => {
                let first = &self.first[0];
                rest.iter().position(|&byte| first.contains(byte)).or(first.has_end().then_some(rest.len()))
            }
        }?;
        (rest.len() - distance >= self.min_len).then_some(from + distance)
    }

    /// Where to look next, once no match starts at `start`.
    #[inline]
    pub(super) fn after_failure(&self, subject: &[u8], start: usize) -> usize {
        1 + self.start.leading_run.map_or(start, |class| self.classes[class as usize].run(subject, start, usize::MAX))
    }
}
