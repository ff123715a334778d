//! Running a pattern along a subject, one match after another.

use std::cell::Cell;
use std::ops::Range;

use super::found::Match;
use super::pattern::Pattern;
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;
use crate::text::regex::{Matcher, Mode, Query, Regex};

/// The most memory that backtracking may take.
const MAX_BACKTRACKING: usize = 1 << 31;
/// After a subject this long, the matcher may have grown too large to be worth keeping.
const LONG_SUBJECT: usize = 1 << 16;

thread_local! {
    static SPARE_MATCHER: Cell<Option<Box<Matcher>>> = const { Cell::new(None) };
}

/// The bytes of a `str` or of a buffer, and whether they are text.
#[inline]
pub fn contents<'a>(t: &Thread, string: Value) -> Result<(&'a [u8], bool)> {
    if let Some(text) = string.cast::<Str>() {
        return Ok((text.as_bytes(), true));
    }
    match BytesLike::of(t, string) {
        Ok(Some(bytes)) => Ok((bytes.as_slice(), false)),
        _ => raise!(TypeError, "expected string or bytes-like object, got '{}'", string.type_name()),
    }
}

/// The bytes `part` of a subject, as a `str` or `bytes`.
#[inline]
pub fn excerpt(t: &Thread, string: Value, part: &[u8]) -> Value {
    match (string.cast::<Str>(), string.exact::<Bytes>()) {
        (Some(whole), _) if part.len() == whole.byte_len() => whole.to_exact(t).into(),
        (Some(whole), _) => whole.excerpt(t, part).into(),
        (_, Some(whole)) if part.len() == whole.as_slice().len() => string,
        _ => Bytes::new(t, part).into(),
    }
}

traced! {
    /// What a pattern is applied to. The bounds are byte offsets.
    #[derive(Clone, Copy)]
    pub struct Subject {
        pub pattern: Gc<Pattern>,
        pub string: Value,
        pub start: usize,
        pub end: usize,
    }
}

impl Subject {
    /// Python's index for a byte offset.
    #[inline]
    pub fn index(&self, t: &Thread, offset: usize) -> usize {
        self.string.cast::<Str>().map_or(offset, |text| text.index_at(t, offset))
    }
}

pub struct Search<'a> {
    t: &'a Thread,
    pub subject: Subject,
    /// Up to the subject's end.
    pub bytes: &'a [u8],
    regex: &'a Regex,
    /// `None` only while it is dropped.
    matcher: Option<Box<Matcher>>,
    /// Where the next match may start.
    at: usize,
    /// Whether the last match was empty.
    must_advance: bool,
}

impl Drop for Search<'_> {
    #[inline]
    fn drop(&mut self) {
        SPARE_MATCHER.set(self.matcher.take().filter(|_| self.bytes.len() < LONG_SUBJECT));
    }
}

impl<'a> Search<'a> {
    #[inline]
    pub fn new(t: &'a Thread, pattern: Gc<Pattern>, string: Value, pos: i64, endpos: i64) -> Result<Search<'a>> {
        let (bytes, text) = (contents(t, string)?.0, string.cast::<Str>());
        let offset = |index: i64| match text {
            Some(text) => text.offset_of(t, (index.max(0) as usize).min(text.len())),
            None => (index.max(0) as usize).min(bytes.len()),
        };
        Search::over(t, Subject { pattern, string, start: offset(pos), end: offset(endpos) }, bytes)
    }

    #[inline]
    fn over(t: &'a Thread, subject: Subject, bytes: &'a [u8]) -> Result<Search<'a>> {
        let regex = subject.pattern.get_ref().regex(subject.string.kind() == Kind::Str)?;
        let matcher = SPARE_MATCHER.take().or_else(|| Some(Box::new(Matcher::new(MAX_BACKTRACKING))));
        Ok(Search { t, subject, bytes: &bytes[..subject.end], regex, matcher, at: subject.start, must_advance: false })
    }

    /// Finds the next match, and tells where it is.
    #[inline]
    pub fn advance(&mut self, mode: Mode) -> Result<Option<Range<usize>>> {
        let (t, query) = (self.t, Query { subject: self.bytes, start: self.at, mode, must_advance: self.must_advance });
        let Some(matcher) = &mut self.matcher else { return Ok(None) };
        matcher.run(self.regex, query, &mut || t.poll())?;
        Ok(matcher.span(0).inspect(|whole| (self.at, self.must_advance) = (whole.end, whole.is_empty())))
    }

    #[inline]
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        self.matcher.as_ref()?.span(group)
    }

    #[inline]
    pub fn excerpt(&self, range: Range<usize>) -> Value {
        excerpt(self.t, self.subject.string, &self.bytes[range])
    }

    /// The last match, as an object.
    #[inline]
    pub fn to_match(&self) -> Gc<Match> {
        let last_group = self.matcher.as_ref().and_then(|matcher| matcher.last_index());
        Match::new(self.t, self.subject, last_group, |group| self.span(group))
    }

    #[inline]
    pub fn next_match(&mut self, mode: Mode) -> Result<Option<Gc<Match>>> {
        Ok(self.advance(mode)?.map(|_| self.to_match()))
    }

    pub fn into_scanner(self, class: &'static ClassDef) -> Gc<Scanner> {
        let Search { t, subject, .. } = self;
        let is_fixed = subject.string.kind() == Kind::Str || subject.string.exact::<Bytes>().is_some();
        let contents = if is_fixed { subject.string } else { Bytes::new(t, self.bytes).into() };
        t.new_of(class, Scanner { subject, contents, place: (subject.start << 1).into() })
    }
}

traced! {
    /// A search that is taken up again by each call.
    pub struct Scanner {
        subject: Subject,
        /// The subject, or a copy of one that might change.
        contents: Value,
        /// Twice the next offset, plus 1 after an empty match.
        place: Scalar<usize>,
    }
}

class! {
    pub static SCANNER = "_sre.SRE_Scanner" for Scanner, members [SCANNER_METHODS];
    pub static MATCH_ITERATOR = "callable_iterator", like Scanner, members [ITERATOR_METHODS];
}

impl Scanner {
    fn advance(&self, t: &Thread, mode: Mode) -> Result<Option<Gc<Match>>> {
        let (mut search, place) = (Search::over(t, self.subject, contents(t, self.contents)?.0)?, self.place.get());
        (search.at, search.must_advance) = (place >> 1, place & 1 == 1);
        let found = search.next_match(mode)?;
        self.place
            .set(found.map_or((self.subject.end + 1) << 1, |_| search.at << 1 | usize::from(search.must_advance)));
        Ok(found)
    }
}

methods! { SCANNER_METHODS:
    fn r#match(t, this: Gc<Scanner>) -> Result<Option<Gc<Match>>> { this.advance(t, Mode::Match) }
    fn search(t, this: Gc<Scanner>) -> Result<Option<Gc<Match>>> { this.advance(t, Mode::Search) }
    get fn pattern(t, this: Gc<Scanner>) -> Gc<Pattern> { this.subject.pattern }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<Scanner>) -> Result<Option<Value>> {
        Ok(this.advance(t, Mode::Search)?.map(Gc::value))
    }
}
