//! `re.Pattern`.

use super::found::Match;
use super::search::{self, MATCH_ITERATOR, SCANNER, Scanner, Search};
use super::substitute::substitute;
use crate::builtins::{generic_alias, mapping_proxy};
use crate::ops::native::prelude::*;
use crate::sync::OnceLock;
use crate::text::StrLike;
use crate::text::regex::{Mode, Regex};

const END: i64 = i64::MAX;
/// About how many bytes a word of code takes once it is translated.
const TRANSLATED_WORD: usize = 64;
const UNICODE: i32 = 32;
const FLAG_NAMES: [&str; 8] = ["IGNORECASE", "LOCALE", "MULTILINE", "DOTALL", "UNICODE", "VERBOSE", "DEBUG", "ASCII"];

traced! {
    pub struct Pattern {
        /// `None` for a pattern of `re.Scanner`, which serves both text and bytes.
        source: Value,
        flags: i32,
        pub groups: usize,
        pub group_numbers: Gc<Dict>,
        pub group_names: Gc<Tuple>,
        /// The replacements that have been compiled for it, by their text.
        pub templates: Field<Option<Gc<Dict>>>,
        code: Box<[u32]>,
        /// For bytes and for text. `None` if the code is invalid.
        programs: [OnceLock<Option<Box<Regex>>>; 2],
    }
}

class! {
    /// A compiled regular expression.
    static PATTERN = "re.Pattern" for Pattern, members [METHODS], flags [WEAK];
}

impl Pattern {
    pub fn new(
        t: &Thread,
        source: Value,
        flags: i32,
        code: Gc<List>,
        groups: usize,
        group_numbers: Gc<Dict>,
        group_names: Gc<Tuple>,
    ) -> Result<Gc<Pattern>> {
        let word = |word: Value| {
            let word = ops::index(t, word)?.as_i64().and_then(|word| u32::try_from(word).ok());
            word.ok_or_else(|| error!(OverflowError, "regular expression code size limit exceeded"))
        };
        scratch::admit(code.len() * TRANSLATED_WORD);
        let code = code.iter().map(word).collect::<Result<_>>()?;
        let is_text = source.is_none() || search::contents(t, source)?.1;
        let (programs, templates) = Default::default();
        let pattern = t.new(Pattern { source, flags, groups, group_numbers, group_names, templates, code, programs });
        pattern.regex(is_text).map(|_| pattern)
    }

    #[inline(always)]
    pub fn regex(&self, is_text: bool) -> Result<&Regex> {
        if !self.source.is_none() && is_text != (self.source.kind() == Kind::Str) {
            let (pattern, subject) = if is_text { ("bytes", "string") } else { ("string", "bytes") };
            raise!(TypeError, "cannot use a {pattern} pattern on a {subject}-like object");
        }
        // Each group takes some code, and the matcher sets memory aside for each.
        let is_plausible = self.groups <= self.code.len();
        let translate = || Regex::new(&self.code, self.groups, is_text).ok().filter(|_| is_plausible).map(Box::new);
        let regex = self.programs[usize::from(is_text)].get_or_init(translate).as_deref();
        regex.ok_or_else(|| error!(RuntimeError, "invalid SRE code"))
    }

    fn equals(&self, t: &Thread, other: &Pattern) -> Result<bool> {
        let is_alike =
            self.flags == other.flags && self.code == other.code && self.source.kind() == other.source.kind();
        Ok(is_alike && ops::equal(t, self.source, other.source)?)
    }

    fn repr(&self, t: &Thread) -> Result<String> {
        let is_plain_text = self.source.kind() == Kind::Str && self.flags & (4 | UNICODE | 256) == UNICODE;
        let flags = if is_plain_text { self.flags & !UNICODE } else { self.flags };
        let set = FLAG_NAMES.iter().enumerate().filter(|&(bit, _)| flags & 2 << bit != 0);
        let unnamed = Some(flags & !0x1fe).filter(|&rest| rest != 0).map(|rest| format!("{rest:#x}"));
        let names: Vec<_> = set.map(|(_, name)| format!("re.{name}")).chain(unnamed).collect();
        let source = ops::repr(t, self.source)?.text().take_chars(200);
        Ok(format!("re.compile({source}{}{})", if names.is_empty() { "" } else { ", " }, names.join("|")))
    }
}

type Found = Result<Option<Gc<Match>>>;

methods! { METHODS:
    /// A match at the start of the string, or `None`.
    fn r#match(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Found {
        Search::new(t, this, string, pos, endpos)?.next_match(Mode::Match)
    }
    /// A match of the whole string, or `None`.
    fn fullmatch(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Found {
        Search::new(t, this, string, pos, endpos)?.next_match(Mode::FullMatch)
    }
    /// The first match in the string, or `None`.
    fn search(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Found {
        Search::new(t, this, string, pos, endpos)?.next_match(Mode::Search)
    }
    /// The text of every match, or of its groups if the pattern has any.
    fn findall(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Result<Gc<List>> {
        find_all(t, Search::new(t, this, string, pos, endpos)?)
    }
    /// An iterator over every match.
    fn finditer(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Result<Gc<Scanner>> {
        Ok(Search::new(t, this, string, pos, endpos)?.into_scanner(&MATCH_ITERATOR))
    }
    fn scanner(t, this: Gc<Pattern>, string: Value, pos: i64 = 0, endpos: i64 = END) -> Result<Gc<Scanner>> {
        Ok(Search::new(t, this, string, pos, endpos)?.into_scanner(&SCANNER))
    }
    /// The parts of the string between matches, with the groups of each match.
    fn split(t, this: Gc<Pattern>, string: Value, maxsplit: i64 = 0) -> Result<Gc<List>> {
        split(t, Search::new(t, this, string, 0, END)?, maxsplit)
    }
    /// The string with `repl`, a template or a function, in place of each match.
    fn sub(t, this: Gc<Pattern>, repl: Value, string: Value, count: i64 = 0) -> Result<Value> {
        Ok(substitute(t, this, repl, string, count)?.0)
    }
    /// What `sub` gives, and how many matches it replaced.
    fn subn(t, this: Gc<Pattern>, repl: Value, string: Value, count: i64 = 0) -> Result<(Value, i64)> {
        substitute(t, this, repl, string, count)
    }

    get fn pattern(t, this: Gc<Pattern>) -> Value { this.source }
    get fn flags(t, this: Gc<Pattern>) -> i32 { this.flags }
    get fn groups(t, this: Gc<Pattern>) -> usize { this.groups }
    get fn groupindex(t, this: Gc<Pattern>) -> Result<Value> {
        if this.group_numbers.is_empty() {
            return Ok(Dict::new(t).into());
        }
        Ok(mapping_proxy::new(t, this.group_numbers.into()))
    }

    fn __repr__(t, this: Gc<Pattern>) -> Result<String> { this.repr(t) }
    fn __hash__(t, this: Gc<Pattern>) -> Result<i64> { ops::hash_items(t, &[this.source, this.flags.into_value(t)?]) }
    fn __eq__(t, this: Gc<Pattern>, other: Value, /) -> Result<Value> {
        other.cast::<Pattern>().map_or(Ok(Value::NOT_IMPLEMENTED), |other| this.equals(t, &other).map(Value::bool))
    }
    fn __copy__(t, this: Value) -> Value { this }
    fn __deepcopy__(t, this: Value, memo: Value, /) -> Value { this }
    class fn __class_getitem__(t, class: Gc<Type>, key: Value, /) -> Result<Value> {
        generic_alias::new(t, class.into(), key)
    }
}

fn find_all(t: &Thread, mut search: Search) -> Result<Gc<List>> {
    let (mut all, mut row, groups) = (Values::new(t), Values::new(t), search.subject.pattern.groups);
    while search.advance(Mode::Search)?.is_some() {
        let text = |group| search.excerpt(search.span(group).unwrap_or_default());
        if groups < 2 {
            all.push(text(groups));
        } else {
            row.truncate(0);
            (1..=groups).for_each(|group| row.push(text(group)));
            all.push(Tuple::new(t, &row).into());
        }
    }
    Ok(all.into_list())
}

fn split(t: &Thread, mut search: Search, max_splits: i64) -> Result<Gc<List>> {
    let (mut parts, mut splits, mut from) = (Values::new(t), 0, 0);
    while (max_splits == 0 || splits < max_splits)
        && let Some(whole) = search.advance(Mode::Search)?
    {
        parts.push(search.excerpt(from..whole.start));
        for group in 1..=search.subject.pattern.groups {
            parts.push(search.span(group).map_or(Value::NONE, |span| search.excerpt(span)));
        }
        (splits, from) = (splits + 1, whole.end);
    }
    parts.push(search.excerpt(from..search.bytes.len()));
    Ok(parts.into_list())
}
