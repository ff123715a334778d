//! Running a program over a subject, with the pending choices on a stack of our own.

use std::ops::Range;

use super::class::{Class, Fold, is_word};
use super::program::{Anchor, Greed, LAST_INDEX, Label, Op, Regex, Register, group_register};
use super::sre::MAX_REPEAT;
use crate::scratch;
use crate::text::{Error, StrLike, Text};

/// How many instructions are run, or bytes scanned, between polls.
const POLL_INTERVAL: usize = 8192;
const UNSET: usize = usize::MAX;

/// Which method of a pattern is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Match,
    FullMatch,
    Search,
}

/// What to look for a match in.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The bytes, or the encoded text, from the very start up to `endpos`.
    pub subject: &'a [u8],
    /// `pos`, as a byte offset. Past the end of the subject nothing matches.
    pub start: usize,
    pub mode: Mode,
    /// Refuse an empty match at `start`, as `findall` and `sub` do after an empty match.
    pub must_advance: bool,
}

/// A way to go on, should the present one fail.
#[derive(Clone, Copy)]
struct Choice {
    resume: Resume,
    label: Label,
    at: usize,
    bound: usize,
    trail_len: usize,
}

#[derive(Clone, Copy)]
enum Resume {
    Plain,
    /// End the run before `label` earlier than `at`, but no earlier than `bound`.
    Shorter,
    /// End the run before `label` later than `at`, by `bound` members of this class at most.
    Longer(u32),
}

/// Working memory for matching, which then holds the groups. Reuse it, with any pattern, to save allocations.
pub struct Matcher {
    registers: Vec<usize>,
    choices: Vec<Choice>,
    /// The earlier values of registers, which backtracking puts back.
    trail: Vec<(Register, usize)>,
    whole: Option<Range<usize>>,
    groups: u32,
    max_bytes: usize,
    /// Instructions run and bytes scanned since the last poll. It carries over, so many short matches poll too.
    work: usize,
}

impl Matcher {
    /// Backtracking that needs much more than `max_bytes` fails with `Error::Memory`.
    pub const fn new(max_bytes: usize) -> Self {
        Self {
            registers: Vec::new(),
            choices: Vec::new(),
            trail: Vec::new(),
            whole: None,
            groups: 0,
            max_bytes,
            work: 0,
        }
    }

    /// The byte offsets of a group in the last match, if it took part. Group 0 is the whole match.
    #[inline]
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        let whole = self.whole.clone().filter(|_| group <= self.groups as usize)?;
        if group == 0 { Some(whole) } else { self.captured(group_register(group as u32)) }
    }

    /// `Match.lastindex`
    pub fn last_index(&self) -> Option<usize> {
        self.whole.as_ref().map(|_| self.get(LAST_INDEX)).filter(|&group| group != UNSET)
    }

    /// Whether there is a match. An error from `poll`, which is called every few thousand steps, ends the attempt.
    pub fn run<E: From<Error>>(
        &mut self,
        regex: &Regex,
        query: Query<'_>,
        poll: &mut dyn FnMut() -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut failure = None;
        let is_match = self.find(regex, &query, &mut |room| {
            room.map_err(E::from).and_then(|()| poll()).map_err(|error| failure = Some(error)).is_ok()
        });
        failure.map_or(Ok(is_match), Err)
    }

    fn find(&mut self, regex: &Regex, query: &Query<'_>, may_go_on: &mut MayGoOn<'_>) -> bool {
        self.registers.clear();
        self.registers.resize(regex.registers, UNSET);
        self.choices.clear();
        self.trail.clear();
        (self.whole, self.groups) = (None, regex.groups);
        let (subject, is_search) = (query.subject, query.mode == Mode::Search);
        let mut from = query.start;
        while let Some(start) = if is_search { regex.next_start(subject, from) } else { Some(from) }
            && start <= subject.len()
        {
            match self.attempt(regex, query, start, may_go_on) {
                Outcome::Matched(end) => self.whole = Some(start..end),
                Outcome::Failed if is_search => {
                    from = regex.after_failure(subject, start);
                    continue;
                }
                Outcome::Failed | Outcome::Stopped => {}
            }
            break;
        }
        self.whole.is_some()
    }

    fn attempt(&mut self, regex: &Regex, query: &Query<'_>, start: usize, may_go_on: &mut MayGoOn<'_>) -> Outcome {
        let subject = query.subject;
        let mut place = Place { label: 0, at: start };
        loop {
            self.work += 1;
            if self.work > POLL_INTERVAL && !may_go_on(self.make_room()) {
                return Outcome::Stopped;
            }
            place = match self.execute(regex, subject, place) {
                Some(next) => next,
                None if matches!(regex.ops[place.label as usize], Op::Match) && query.accepts(place.at) => {
                    return Outcome::Matched(place.at);
                }
                None => match self.backtrack(regex, subject) {
                    Some(next) => next,
                    None => return Outcome::Failed,
                },
            };
        }
    }

    /// Runs one instruction. `None` means that it failed, or was `Match`.
    #[inline(always)]
    fn execute(&mut self, regex: &Regex, subject: &[u8], Place { label, mut at }: Place) -> Option<Place> {
        let mut next = label + 1;
        match regex.ops[label as usize] {
            Op::Byte(byte) => at = (*subject.get(at)? == byte).then_some(at + 1)?,
            Op::Char(class) => at = regex.classes[class as usize].step(subject, at)?,
            Op::Run { class, min, max, greed } => {
                let members = &regex.classes[class as usize];
                let floor = self.skip_members(members, subject, at, min)?;
                let optional = if max == MAX_REPEAT { usize::MAX } else { (max - min) as usize };
                if greed == Greed::Lazy {
                    return self.extend_run(regex, subject, Place { label: next, at: floor }, class, optional);
                }
                at = members.run(subject, floor, optional);
                self.work += at - floor;
                if greed == Greed::Greedy && at > floor {
                    self.remember(Resume::Shorter, next, at, floor);
                }
            }
            Op::Backreference(group, fold) => {
                let captured = &subject[self.captured(group)?];
                self.work += captured.len();
                at += match fold {
                    Fold::None => subject[at..].starts_with(captured).then_some(captured.len()),
                    _ if regex.is_text => folded_len(Text::from_raw(&subject[at..]), Text::from_raw(captured), fold),
                    _ => folded_len(&subject[at..], captured, fold),
                }?;
            }
            Op::At(anchor) => holds(anchor, subject, at, regex.is_text).then_some(())?,
            Op::Back(count) if regex.is_text && at >= count as usize => {
                self.work += count as usize;
                at = (0..count).try_fold(at, |at, _| Some(at - Text::from_raw(subject).char_before(at)?.1))?;
            }
            Op::Back(count) => at = at.checked_sub(count as usize)?,
            Op::Open(register) => self.set(register, at),
            Op::Close(register) => {
                self.set(register, at);
                self.set(LAST_INDEX, register as usize / 2);
            }
            Op::Jump(to) => next = to,
            Op::Split(preferred, other) => next = self.choose(regex, subject, at, preferred, other),
            Op::UnlessGroup(group, to) => next = self.captured(group).map_or(to, |_| next),
            Op::LoopStart(state) => {
                self.set(state, 0);
                self.set(state + 1, UNSET);
            }
            Op::Loop { state, min, max, is_lazy, exit } => match self.get(state) {
                turns if turns < min as usize => {
                    self.set(state, turns + 1);
                    next += 1;
                }
                turns if (max != MAX_REPEAT && turns >= max as usize) || self.get(state + 1) == at => next = exit,
                _ if is_lazy => next = self.choose(regex, subject, at, exit, next),
                _ => next = self.choose(regex, subject, at, next, exit),
            },
            Op::LoopTurn(state) => {
                self.set(state, self.get(state) + 1);
                self.set(state + 1, at);
            }
            // No choice leads back between an `Enter` and its `Cut`, so these registers need no trail.
            Op::Enter(entry) => self.registers[entry as usize..][..2].copy_from_slice(&[self.choices.len(), at]),
            Op::Cut { entry, rewinds } => {
                self.choices.truncate(self.get(entry));
                if rewinds {
                    at = self.get(entry + 1);
                }
            }
            Op::Fail | Op::Match => return None,
        }
        Some(Place { label: next, at })
    }

    #[inline]
    fn skip_members(&mut self, class: &Class, subject: &[u8], mut at: usize, count: u32) -> Option<usize> {
        for _ in 0..count {
            at = class.step(subject, at)?;
            self.work += 1;
        }
        Some(at)
    }

    /// Picks one of two ways, and remembers the other only if both might lead somewhere.
    #[inline(always)]
    fn choose(&mut self, regex: &Regex, subject: &[u8], at: usize, preferred: Label, other: Label) -> Label {
        if !regex.first[preferred as usize].allows(subject, at) {
            return other;
        }
        if regex.first[other as usize].allows(subject, at) {
            self.remember(Resume::Plain, other, at, 0);
        }
        preferred
    }

    /// Lengthens a lazy run, by `spare` members at most, until what follows it has a chance.
    #[inline]
    fn extend_run(
        &mut self,
        regex: &Regex,
        subject: &[u8],
        mut end: Place,
        class: u32,
        mut spare: usize,
    ) -> Option<Place> {
        let (members, follow) = (&regex.classes[class as usize], &regex.first[end.label as usize]);
        while !follow.allows(subject, end.at) {
            spare = spare.checked_sub(1)?;
            end.at = members.step(subject, end.at)?;
            self.work += 1;
        }
        if spare > 0 {
            self.remember(Resume::Longer(class), end.label, end.at, spare);
        }
        Some(end)
    }

    /// Takes up the latest choice that is left. With none left, the registers are as they were at the start.
    #[inline(always)]
    fn backtrack(&mut self, regex: &Regex, subject: &[u8]) -> Option<Place> {
        while let Some(Choice { resume, label, at, bound, trail_len }) = self.choices.pop() {
            self.undo(trail_len);
            let next = match resume {
                Resume::Plain => Some(Place { label, at }),
                Resume::Shorter => {
                    let follow = &regex.first[label as usize];
                    subject[bound..at].iter().rposition(|&byte| follow.contains(byte)).map(|len| {
                        self.remember(resume, label, bound + len, bound);
                        Place { label, at: bound + len }
                    })
                }
                Resume::Longer(class) => regex.classes[class as usize]
                    .step(subject, at)
                    .and_then(|at| self.extend_run(regex, subject, Place { label, at }, class, bound - 1)),
            };
            if next.is_some() {
                return next;
            }
        }
        self.undo(0);
        None
    }

    #[inline]
    fn remember(&mut self, resume: Resume, label: Label, at: usize, bound: usize) {
        self.choices.push(Choice { resume, label, at, bound, trail_len: self.trail.len() });
    }

    #[inline]
    fn get(&self, register: Register) -> usize {
        self.registers[register as usize]
    }

    #[inline]
    fn set(&mut self, register: Register, value: usize) {
        let earlier = std::mem::replace(&mut self.registers[register as usize], value);
        self.trail.push((register, earlier));
    }

    #[inline]
    fn undo(&mut self, trail_len: usize) {
        while self.trail.len() > trail_len
            && let Some((register, earlier)) = self.trail.pop()
        {
            self.registers[register as usize] = earlier;
        }
    }

    #[inline]
    fn captured(&self, group: Register) -> Option<Range<usize>> {
        let (start, end) = (self.get(group), self.get(group + 1));
        (start <= end && end != UNSET).then_some(start..end)
    }

    /// Makes sure that large stacks can grow until the next poll, since a failed `push` would abort.
    #[cold]
    fn make_room(&mut self) -> Result<(), Error> {
        fn grow<T>(stack: &mut Vec<T>) {
            scratch::reserve(stack, stack.len().min(2 * POLL_INTERVAL + 2));
        }
        self.work = 0;
        if size_of_val(&self.choices[..]) + size_of_val(&self.trail[..]) > self.max_bytes {
            return Err(Error::Memory);
        }
        grow(&mut self.choices);
        Ok(grow(&mut self.trail))
    }
}

/// The caller's poll, told whether memory is left. Its error type is hidden so that the loop is compiled once.
type MayGoOn<'a> = dyn FnMut(Result<(), Error>) -> bool + 'a;

enum Outcome {
    Matched(usize),
    Failed,
    Stopped,
}

/// A point in the program and one in the subject.
#[derive(Clone, Copy)]
struct Place {
    label: Label,
    at: usize,
}

impl Query<'_> {
    fn accepts(&self, end: usize) -> bool {
        (self.mode != Mode::FullMatch || end == self.subject.len()) && !(self.must_advance && end == self.start)
    }
}

#[inline]
fn holds(anchor: Anchor, subject: &[u8], at: usize, is_text: bool) -> bool {
    match anchor {
        Anchor::Start => at == 0,
        Anchor::LineStart => matches!(subject[..at], [] | [.., b'\n']),
        Anchor::End => at == subject.len(),
        Anchor::EndOrFinalNewline => matches!(subject[at..], [] | [b'\n']),
        Anchor::LineEnd => matches!(subject[at..], [] | [b'\n', ..]),
        Anchor::Boundary { is_unicode, is_wanted } if is_text => {
            is_boundary(Text::from_raw(subject), at, is_unicode) == is_wanted
        }
        Anchor::Boundary { is_unicode, is_wanted } => is_boundary(subject, at, is_unicode) == is_wanted,
    }
}

#[inline]
fn is_boundary<'a>(subject: impl StrLike<'a>, at: usize, is_unicode: bool) -> bool {
    let in_word = |(c, _)| is_word(c, is_unicode);
    subject.char_before(at).is_some_and(in_word) != subject.char_at(at).is_some_and(in_word)
}

/// The length of the start of `rest` that equals `captured` but for case.
fn folded_len<'a, S: StrLike<'a>>(rest: S, captured: S, fold: Fold) -> Option<usize> {
    let (mut len, mut compared) = (0, 0);
    while let Some((wanted, wanted_len)) = captured.char_at(compared) {
        len += rest.char_at(len).filter(|&(found, _)| fold.lower(found) == fold.lower(wanted))?.1;
        compared += wanted_len;
    }
    Some(len)
}
