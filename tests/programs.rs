//! Runs each `tests/programs/<area>/<name>.py`, which must print exactly `<name>.out`.

#![cfg(feature = "cli")]

use std::path::{Path, PathBuf};
use std::process::Command;

fn programs(area: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(area);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "out")).collect();
    programs.sort();
    programs
}

fn fault(expected: &Path, options: &[&str]) -> Option<String> {
    let program = expected.with_extension("py");
    let run = Command::new(env!("CARGO_BIN_EXE_ophion")).args(options).arg(&program).output().unwrap();
    let (printed, wanted) = (String::from_utf8_lossy(&run.stdout), std::fs::read_to_string(expected).unwrap());
    let difference = printed.lines().zip(wanted.lines()).find(|(got, want)| got != want);
    (!run.status.success() || printed != wanted).then(|| {
        format!(
            "{}: {}, (got, wanted) {difference:?}\n{}",
            program.display(),
            run.status,
            String::from_utf8_lossy(&run.stderr)
        )
    })
}

fn check(areas: &[&str], options: &[&str]) {
    let all: Vec<_> = areas.iter().flat_map(|area| programs(area)).collect();
    let faults: Vec<_> = all.iter().filter_map(|expected| fault(expected, options)).collect();
    assert!(!all.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

const CORE: &[&str] = &["attributes", "language"];

#[test]
fn attributes_and_language() {
    check(CORE, &[]);
}

#[test]
fn attributes_and_language_without_specialization() {
    check(CORE, &["-X", "nospecialize"]);
}

#[test]
fn attributes_and_language_under_collector_stress() {
    check(CORE, &["-X", "gcstress"]);
}

#[test]
fn threads() {
    check(&["threads"], &[]);
}

#[test]
fn every_other_area() {
    let folders = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")).unwrap();
    let names: Vec<_> = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let others: Vec<_> =
        names.iter().map(String::as_str).filter(|area| !CORE.contains(area) && *area != "threads").collect();
    check(&others, &[]);
}
