//! The matcher's instructions, and what can be known of them before there is a subject.

use super::byte_set::ByteSet;
use super::class::{Class, Fold};
use super::compile::Compiler;
use super::sre::{self, InvalidCode, Reader, require};
use super::start::Start;

/// An index into the instructions.
pub(super) type Label = u32;
/// An index into the matcher's registers: `LAST_INDEX`, two for each group, then two for each loop or cut.
pub(super) type Register = u32;
pub(super) const LAST_INDEX: Register = 0;

/// The register of a group's start. Its end is in the next.
pub(super) fn group_register(group: u32) -> Register {
    2 * group - 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchor {
    Start,
    LineStart,
    End,
    EndOrFinalNewline,
    LineEnd,
    Boundary { is_unicode: bool, is_wanted: bool },
}

#[derive(Clone, Copy)]
pub(super) enum Op {
    /// Consume this byte.
    Byte(u8),
    /// Consume a member of this class.
    Char(u32),
    /// Consume `min` to `max` members of a class.
    Run {
        class: u32,
        min: u32,
        max: u32,
        greed: Greed,
    },
    /// Consume what a group captured.
    Backreference(Register, Fold),
    /// Fail unless the anchor holds here.
    At(Anchor),
    /// Move back by this many characters.
    Back(u32),
    /// Note where a group starts.
    Open(Register),
    /// Note where a group ends, and that it ended last.
    Close(Register),
    Jump(Label),
    /// Go to the first; should that fail, to the second.
    Split(Label, Label),
    /// Jump unless a group has captured.
    UnlessGroup(Register, Label),
    /// Reset a loop's count of turns, and the place where its last optional turn began.
    LoopStart(Register),
    /// Take a required turn (two instructions on), an optional one (the next instruction), or the exit.
    Loop {
        state: Register,
        min: u32,
        max: u32,
        is_lazy: bool,
        exit: Label,
    },
    /// Count an optional turn and note where it began.
    LoopTurn(Register),
    /// Note how many choices are pending, and the position.
    Enter(Register),
    /// Forget the choices made since `Enter`, and perhaps go back to its position.
    Cut {
        entry: Register,
        rewinds: bool,
    },
    Fail,
    Match,
}

/// A compiled pattern. It is immutable, so threads share it; each brings a [`Matcher`](super::Matcher).
pub struct Regex {
    pub(super) ops: Vec<Op>,
    /// For each instruction, what must come next in the subject if going on from there is to be of any use.
    pub(super) first: Vec<ByteSet>,
    pub(super) classes: Vec<Class>,
    pub(super) start: Start,
    pub(super) min_len: usize,
    pub(super) groups: u32,
    pub(super) registers: usize,
    pub(super) is_text: bool,
}

impl Regex {
    /// Takes the `code` and `groups` given to `_sre.compile`. The subjects will be text if `is_text`, else bytes.
    pub fn new(code: &[u32], groups: usize, is_text: bool) -> Result<Self, InvalidCode> {
        // These bounds keep every label and register within a `u32`.
        require(groups <= code.len() && code.len() < 1 << 29)?;
        let mut code = Reader(code);
        // Of the hints in this block we work out better ones ourselves, but for the least length.
        let min_len = if code.eat(sre::INFO) { code.block()?.take(3)?[1] as usize } else { 0 };
        let mut compiler = Compiler::new(groups as u32, is_text);
        compiler.sequence(&mut code)?;
        code.finish(&[sre::SUCCESS])?;
        let Compiler { mut ops, classes, registers, groups, .. } = compiler;
        ops.push(Op::Match);
        let first = first_sets(&ops, &classes, is_text);
        drop_futile_backtracking(&mut ops, &classes, &first);
        let start = Start::new(&ops, &first[0]);
        Ok(Self { ops, first, classes, start, min_len, groups, registers: registers as usize, is_text })
    }
}

/// Starts from "anything" and narrows, so each pass leaves safe answers. The second sees through backward jumps.
fn first_sets(ops: &[Op], classes: &[Class], is_text: bool) -> Vec<ByteSet> {
    let anything = ByteSet::anything(is_text);
    let mut first = vec![anything; ops.len()];
    for at in (0..ops.len()).rev().cycle().take(2 * ops.len()) {
        let of = |label: Label| first[label as usize];
        first[at] = match ops[at] {
            Op::Byte(byte) => ByteSet::of([byte]),
            Op::Run { class, min: 0, .. } => classes[class as usize].first | first[at + 1],
            Op::Char(class) | Op::Run { class, .. } => classes[class as usize].first,
            Op::At(_) | Op::Open(_) | Op::Close(_) | Op::LoopStart(_) | Op::LoopTurn(_) | Op::Enter(_) => first[at + 1],
            Op::Jump(to) => of(to),
            Op::Split(preferred, other) => of(preferred) | of(other),
            Op::UnlessGroup(_, to) | Op::Loop { exit: to, .. } => first[at + 1] | of(to),
            Op::Fail => ByteSet::default(),
            // Reaching a cut matters even if what follows it fails.
            Op::Cut { .. } | Op::Backreference(..) | Op::Back(_) | Op::Match => anything,
        };
    }
    first
}

/// A run need give nothing back if what follows cannot start with one of its members.
fn drop_futile_backtracking(ops: &mut [Op], classes: &[Class], first: &[ByteSet]) {
    for (op, next) in ops.iter_mut().zip(&first[1..]) {
        if let Op::Run { class, min, max, greed } = op
            && (min == max || !classes[*class as usize].first.shares_a_byte(next))
        {
            *greed = Greed::Possessive;
        }
    }
}
