//! `re.Match`.

use std::ops::Range;

use super::pattern::Pattern;
use super::search::{self, Subject};
use super::substitute::Template;
use crate::builtins::buffer::BytesLike;
use crate::builtins::generic_alias;
use crate::ops::native::prelude::*;
use crate::text::StrLike;

const WORD: usize = size_of::<usize>();
const UNSET: usize = usize::MAX;
const WHOLE: Value = Value::small(0);

traced! {
    pub struct Match {
        subject: Subject,
        start: usize,
        end: usize,
        /// The byte offsets of the start and the end of each group from 1 on.
        spans: Gc<Bytes>,
        last_group: Option<usize>,
    }
}

class! {
    /// What a regular expression has matched.
    static MATCH = "re.Match" for Match, members [METHODS];
}

impl Match {
    #[inline]
    pub fn new(
        t: &Thread,
        subject: Subject,
        last_group: Option<usize>,
        span: impl Fn(usize) -> Option<Range<usize>>,
    ) -> Gc<Match> {
        let record = |room: &mut [u8]| {
            for (pair, group) in room.as_chunks_mut::<WORD>().0.as_chunks_mut().0.iter_mut().zip(1..) {
                let span = span(group).unwrap_or(UNSET..UNSET);
                *pair = [span.start.to_ne_bytes(), span.end.to_ne_bytes()];
            }
        };
        let (Range { start, end }, groups) = (span(0).unwrap_or_default(), subject.pattern.groups);
        let spans = if groups == 0 { Bytes::new(t, b"") } else { Bytes::filled(t, groups * 2 * WORD, record) };
        t.new(Match { subject, start, end, spans, last_group })
    }

    #[inline]
    fn span(&self, group: usize) -> Option<Range<usize>> {
        let Some(before) = group.checked_sub(1) else { return Some(self.start..self.end) };
        let offset = |at: usize| usize::from_ne_bytes(self.spans.as_slice().as_chunks::<WORD>().0[at]);
        Some(offset(before * 2)..offset(before * 2 + 1)).filter(|span| span.start != UNSET)
    }

    /// The number of the group that a number or a name stands for.
    #[inline]
    fn number(&self, t: &Thread, group: Value) -> Result<usize> {
        let pattern = self.subject.pattern;
        let number = match group.as_small() {
            Some(number) => Some(number),
            None if group.kind() != Kind::Str && ops::has_special(t, group, name!(t, "__index__")) => {
                Some(ops::to_clamped(t, group)?)
            }
            None if pattern.group_numbers.is_empty() => None,
            None => pattern.group_numbers.get(t, group)?.and_then(Value::as_i64),
        };
        let number = number.and_then(|number| usize::try_from(number).ok()).filter(|&number| number <= pattern.groups);
        number.ok_or_else(|| error!(IndexError, "no such group"))
    }

    #[inline]
    fn text(&self, t: &Thread, group: usize, default: Value) -> Result<Value> {
        let (Some(span), string) = (self.span(group), self.subject.string) else { return Ok(default) };
        match string.cast::<Str>() {
            Some(text) => Ok(search::excerpt(t, string, &text.as_bytes()[span])),
            // A mutable subject may have shrunk since.
            None => BytesLike::peek(t, string, |all| {
                search::excerpt(t, string, &all[span.start.min(all.len())..span.end.min(all.len())])
            }),
        }
    }

    #[inline]
    fn group(&self, t: &Thread, group: Value) -> Result<Value> {
        self.text(t, self.number(t, group)?, Value::NONE)
    }

    #[inline]
    fn indices(&self, t: &Thread, group: usize) -> (i64, i64) {
        let Some(span) = self.span(group) else { return (-1, -1) };
        let (start, text) = (self.subject.index(t, span.start), self.subject.string.cast::<Str>());
        let end = match text.filter(|text| !text.is_ascii() && span.len() < 64) {
            Some(text) => start + text.text().slice(span).count_code_points(),
            None => self.subject.index(t, span.end),
        };
        (start as i64, end as i64)
    }

    #[inline]
    fn edge(&self, t: &Thread, group: Value, side: fn(Range<usize>) -> usize) -> Result<i64> {
        Ok(self.span(self.number(t, group)?).map_or(-1, |span| self.subject.index(t, side(span)) as i64))
    }
}

fn tuple_of(t: &Thread, items: impl ExactSizeIterator<Item = Result<Value>>) -> Result<Value> {
    if let Some(few) = [Value::NONE; 8].get_mut(..items.len()) {
        few.iter_mut().zip(items).try_for_each(|(slot, item)| item.map(|item| *slot = item))?;
        return Ok(Tuple::new(t, few).into());
    }
    let mut values = Values::with_capacity(t, items.len());
    for item in items {
        values.push(item?);
    }
    Ok(values.into_tuple().into())
}

methods! { METHODS:
    /// The text of a group, or a tuple of several. With no argument, of the whole match.
    fn group(t, this: Gc<Match>, *groups) -> Result<Value> {
        match *groups {
            [] => this.text(t, 0, Value::NONE),
            [group] => this.group(t, group),
            _ => tuple_of(t, groups.iter().map(|&group| this.group(t, group))),
        }
    }

    /// The text of every group from 1 on, with `default` for those that took no part.
    fn groups(t, this: Gc<Match>, default: Value = Value::NONE) -> Result<Value> {
        tuple_of(t, (0..this.subject.pattern.groups).map(|before| this.text(t, before + 1, default)))
    }

    /// The text of every named group, with `default` for those that took no part.
    fn groupdict(t, this: Gc<Match>, default: Value = Value::NONE) -> Result<Gc<Dict>> {
        let (numbers, texts) = (this.subject.pattern.group_numbers, Dict::new(t));
        for (name, group) in numbers.iter() {
            texts.set(t, name, this.text(t, this.number(t, group)?, default)?)?;
        }
        Ok(texts)
    }

    /// Where a group starts, or -1.
    fn start(t, this: Gc<Match>, group: Value = WHOLE, /) -> Result<i64> {
        this.edge(t, group, |span| span.start)
    }
    /// Where a group ends, or -1.
    fn end(t, this: Gc<Match>, group: Value = WHOLE, /) -> Result<i64> { this.edge(t, group, |span| span.end) }
    /// Where a group starts and ends.
    fn span(t, this: Gc<Match>, group: Value = WHOLE, /) -> Result<(i64, i64)> {
        Ok(this.indices(t, this.number(t, group)?))
    }

    /// The template with the text of groups for its references to them, as in `sub`.
    fn expand(t, this: Gc<Match>, template: Value) -> Result<Value> {
        let (template, mut out) = (Template::compile(t, this.subject.pattern, template)?, ByteBuf::new());
        let (bytes, is_text) = search::contents(t, this.subject.string)?;
        template.expand(t, &mut out, is_text, this.subject.pattern, |group| bytes.get(this.span(group)?))?;
        if is_text { Text::from_encoded(&out).into_value(t) } else { out.into_value(t) }
    }

    get fn string(t, this: Gc<Match>) -> Value { this.subject.string }
    get fn re(t, this: Gc<Match>) -> Gc<Pattern> { this.subject.pattern }
    get fn pos(t, this: Gc<Match>) -> usize { this.subject.index(t, this.subject.start) }
    get fn endpos(t, this: Gc<Match>) -> usize { this.subject.index(t, this.subject.end) }
    get fn lastindex(t, this: Gc<Match>) -> Option<usize> { this.last_group }
    get fn lastgroup(t, this: Gc<Match>) -> Option<Value> {
        this.subject.pattern.group_names.items().get(this.last_group?).copied()
    }
    get fn regs(t, this: Gc<Match>) -> Result<Value> {
        tuple_of(t, (0..this.subject.pattern.groups + 1).map(|group| this.indices(t, group).into_value(t)))
    }

    fn __getitem__(t, this: Gc<Match>, group: Value, /) -> Result<Value> { this.group(t, group) }
    fn __repr__(t, this: Gc<Match>) -> Result<String> {
        let text = ops::repr(t, this.text(t, 0, Value::NONE)?)?.text().take_chars(50);
        Ok(format!("<re.Match object; span={:?}, match={text}>", this.indices(t, 0)))
    }
    fn __copy__(t, this: Value) -> Value { this }
    fn __deepcopy__(t, this: Value, memo: Value, /) -> Value { this }
    class fn __class_getitem__(t, class: Gc<Type>, key: Value, /) -> Result<Value> {
        generic_alias::new(t, class.into(), key)
    }
}
