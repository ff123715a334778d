//! The matcher against CPython's answers. Each piece of code is what `re._compiler` emits for the pattern above it.

use super::*;
use crate::text::Error;

fn words(code: &str) -> Vec<u32> {
    code.split(' ').map(|word| word.parse().unwrap()).collect()
}

fn search(subject: &str) -> Query<'_> {
    Query { subject: subject.as_bytes(), start: 0, mode: Mode::Search, must_advance: false }
}

fn describe(regex: &Regex, query: Query<'_>) -> String {
    let mut matcher = Matcher::new(1 << 20);
    match matcher.run::<Error>(regex, query, &mut || Ok(())) {
        Ok(true) => {
            let show = |group| matcher.span(group).map_or("- ".into(), |span| format!("{span:?} "));
            let spans: String = (0..=regex.groups as usize).map(show).collect();
            format!("{spans}last {}", matcher.last_index().unwrap_or(0))
        }
        Ok(false) => "none".into(),
        Err(error) => error.to_string(),
    }
}

/// Code, groups, subject, and what `search` finds.
const SEARCHES: &[(&str, usize, &str, &str)] = &[
    // (a|ab)(c|bcd)(d*)
    (
        "17 0 16 97 7 3 15 7 5 16 98 15 2 0 17 1 17 2 7 5 16 99 15 11 9 16 98 16 99 16 100 15 2 0 17 3 17 4 24 6 0 4294967295 16 100 1 17 5 1",
        3,
        "xabcd",
        "1..5 1..2 2..5 5..5 last 3",
    ),
    // (?:(a)|(b))*c
    (
        "23 23 0 4294967295 7 9 17 0 16 97 17 1 15 11 9 17 2 16 98 17 3 15 2 0 18 16 99 1",
        2,
        "abc",
        "0..3 0..1 1..2 last 2",
    ),
    // (a*)*b
    ("23 14 0 4294967295 17 0 24 6 0 4294967295 16 97 1 17 1 18 16 98 1", 1, "aab", "0..3 2..2 last 1"),
    // (é+?)\w{2,3}$
    ("17 0 26 6 1 4294967295 16 233 1 17 1 24 9 2 3 13 4 8 14 0 1 6 5 1", 1, "ééééé\n", "0..10 0..4 last 1"),
    // (?i)(k)\1
    ("17 0 40 107 17 1 38 0 1", 1, "xKK", "1..3 1..2 last 1"),
    // (?<=é)\d+(?!\d|x)
    ("4 5 1 16 233 1 24 9 1 4294967295 13 4 8 10 0 1 5 10 0 13 6 8 10 16 120 0 1 1", 0, "é12x é34", "8..10 last 0"),
    // (?>a*)a|(?:ab)++c
    (
        "7 15 27 9 24 6 0 4294967295 16 97 1 1 16 97 15 16 14 28 7 1 4294967295 16 97 16 98 1 16 99 15 2 0 1",
        0,
        "aababc",
        "1..6 last 0",
    ),
    // (<)?a(?(1)>|$)
    ("23 9 0 1 17 0 16 60 17 1 18 16 97 12 0 6 16 62 15 3 6 5 1", 1, "<a a", "3..4 - last 0"),
    // (?m)^\bb.*c
    ("6 1 6 10 16 98 24 5 0 4294967295 2 1 16 99 1", 0, "ab c\nbécc\nc", "5..10 last 0"),
    // (?:a|(b)){2,3}?c
    ("23 19 2 3 7 5 16 97 15 11 9 17 0 16 98 17 1 15 2 0 19 16 99 1", 1, "ababc", "1..5 3..4 last 1"),
];

#[test]
fn searches_find_what_cpython_finds() {
    for &(code, groups, subject, expected) in SEARCHES {
        assert_eq!(describe(&Regex::new(&words(code), groups, true).unwrap(), search(subject)), expected, "{code}");
    }
}

#[test]
fn the_query_decides_where_a_match_may_end() {
    // .*?
    let (text, bytes) = [true, false]
        .map(|is_text| Regex::new(&words("14 4 0 0 4294967295 26 5 0 4294967295 2 1 1"), 0, is_text).unwrap())
        .into();
    let query = Query { start: 1, ..search("aéb") };
    assert_eq!(describe(&text, query), "1..1 last 0");
    assert_eq!(describe(&text, Query { must_advance: true, ..query }), "1..3 last 0");
    assert_eq!(describe(&bytes, Query { must_advance: true, ..query }), "1..2 last 0");
    assert_eq!(describe(&text, Query { mode: Mode::FullMatch, ..query }), "1..4 last 0");
    assert_eq!(describe(&text, Query { mode: Mode::Match, start: 5, ..query }), "none");
}

#[test]
fn runaway_matches_are_stopped() {
    // (a|aa)+b
    let regex = Regex::new(
        &words("14 4 0 2 4294967295 23 19 1 4294967295 17 0 16 97 7 3 15 7 5 16 97 15 2 0 17 1 18 16 98 1"),
        1,
        true,
    )
    .unwrap();
    let stop = Error::value("stop");
    assert_eq!(Matcher::new(1 << 20).run(&regex, search(&"a".repeat(99)), &mut || Err(stop.clone())), Err(stop));
    assert_eq!(describe(&regex, search(&"a".repeat(99_999))), "out of memory");
}

#[test]
fn damaged_code_is_refused_or_harmless() {
    for &(code, groups, subject, _) in SEARCHES {
        let code = words(code);
        for at in 0..code.len() {
            assert!(Regex::new(&code[..at], groups, true).is_err());
            for word in (0..44).chain([u32::MAX]) {
                let mut damaged = code.clone();
                damaged[at] = word;
                let Ok(regex) = Regex::new(&damaged, groups, true) else { continue };
                let mut matcher = Matcher::new(1 << 20);
                let found = matcher.run(&regex, search(subject), &mut || Err(Error::Memory));
                assert_eq!(found == Ok(true), matcher.span(0).is_some_and(|span| subject.get(span).is_some()));
            }
        }
    }
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    const DEPTH: u32 = 50_000;
    let opening = (1..=DEPTH).rev().flat_map(|level| [sre::ATOMIC_GROUP, 3 * level - 1]);
    let code: Vec<u32> = opening.chain((0..=DEPTH).map(|_| sre::SUCCESS)).collect();
    assert_eq!(describe(&Regex::new(&code, 0, true).unwrap(), search("")), "0..0 last 0");
}
