//! The rules of the source tree that the compiler cannot check.

use std::path::{Path, PathBuf};

/// A part may import only those before it.
const LAYERS: &[&str] = &[
    "sync", "scratch", "text", "bytecode", "compile", "library", "os", "protocol", "heap", "object", "ops", "interp",
    "builtins", "modules", "embed", "command",
];

/// The parts that may import less than their place allows, with all that they may.
const SEALED: &[(&str, &[&str])] = &[
    ("text", &["sync", "scratch"]),
    ("bytecode", &[]),
    ("compile", &["bytecode"]),
    ("library", &["bytecode", "compile"]),
    ("protocol", &["sync"]),
    ("heap", &["sync", "scratch", "os", "protocol"]),
];

const CORE: &[&str] = &["os", "protocol", "heap", "object", "interp"];

struct Line {
    layer: &'static str,
    place: String,
    code: String,
}

fn files(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).into_iter().filter(|file| file.exists()).collect(),
    }
}

fn lines() -> Vec<Line> {
    let mut lines = Vec::new();
    for &layer in LAYERS {
        for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            for (index, line) in std::fs::read_to_string(&file).unwrap().lines().enumerate() {
                let code = line.split("//").next().unwrap().to_owned();
                lines.push(Line { layer, place: format!("{}:{}", file.display(), index + 1), code });
            }
        }
    }
    lines
}

fn assert_none(is_wrong: impl Fn(&Line) -> bool) {
    let wrong: Vec<_> =
        lines().into_iter().filter(is_wrong).map(|line| format!("{}: {}", line.place, line.code)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

#[test]
fn imports_point_down() {
    assert_none(|line| {
        let below = &LAYERS[..LAYERS.iter().position(|&layer| layer == line.layer).unwrap()];
        let allowed = SEALED.iter().find(|(layer, _)| *layer == line.layer).map_or(below, |(_, allowed)| allowed);
        line.code.split("crate::").skip(1).any(|path| {
            let mut named = words(path).take(if path.starts_with('{') { usize::MAX } else { 1 });
            named.any(|part| LAYERS.contains(&part) && part != line.layer && !allowed.contains(&part))
        })
    });
}

#[test]
fn atomics_and_locks_come_from_sync() {
    assert_none(|line| {
        line.layer != "sync" && ["sync::atomic", "parking_lot"].iter().any(|source| line.code.contains(source))
    });
}

#[test]
fn unsafe_stays_in_the_core() {
    assert_none(|line| !CORE.contains(&line.layer) && words(&line.code).any(|word| word == "unsafe"));
}

/// The collector cannot see into these. Code that holds values across a safepoint uses `Values`.
#[test]
fn no_value_hides_in_a_rust_container() {
    assert_none(|line| {
        let is_above_object = ["ops", "interp", "builtins", "modules", "embed"].contains(&line.layer);
        let contents = ["Vec<", "Box<", "VecDeque<", "HashMap<", "HashSet<"]
            .iter()
            .flat_map(|container| line.code.split(container).skip(1));
        let mut types = contents.flat_map(|rest| words(rest.split('>').next().unwrap()));
        is_above_object && types.any(|name| ["Value", "Gc", "Name"].contains(&name))
    });
}
