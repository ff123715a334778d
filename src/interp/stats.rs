//! What the inline caches and the collector have been doing.

use crate::bytecode::Opcode;
use crate::object::*;

/// One attribute or global access in the program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SiteStats {
    /// The file of the code.
    pub file: String,
    /// The line of the access.
    pub line: u32,
    /// The qualified name of the function.
    pub function: String,
    /// The attribute or global.
    pub name: String,
    /// The current form of the instruction, such as `LOAD_ATTR_SLOT`.
    pub instruction: String,
    /// Why it last took the generic path.
    pub last_miss: MissReason,
}

/// The sites of all live code that have specialized or missed. It collects, to find that code.
pub fn sites(t: &Thread) -> Vec<SiteStats> {
    let mut sites = Vec::new();
    for code in t.find_objects(|object| object.kind() == Kind::Code).iter().filter_map(|code| code.cast::<Code>()) {
        for (index, site) in code.sites() {
            let opcode: Opcode = code.opcode_at(index);
            if opcode != opcode.generic() || site.miss_reason() != MissReason::None {
                sites.push(SiteStats {
                    file: code.filename.to_string(),
                    line: code.note(index).span.line,
                    function: code.qualified_name.to_string(),
                    name: site.name.to_string(),
                    instruction: opcode.name(),
                    last_miss: site.miss_reason(),
                });
            }
        }
    }
    sites.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
    sites
}

/// What `-X stats` prints.
#[cfg(feature = "cli")]
pub fn report(t: &Thread) -> String {
    use std::fmt::Write;

    let heap = t.heap.stats();
    let mut report = String::new();
    for SiteStats { file, line, function, name, instruction, last_miss } in sites(t) {
        let miss = if last_miss == MissReason::None { String::new() } else { format!(" (last miss: {last_miss:?})") };
        let _ = writeln!(report, "{file}:{line} {function} {instruction} {name}{miss}");
    }
    let _ = writeln!(report, "type invalidations: {}", t.invalidations.get());
    let _ = writeln!(report, "collections: {} minor, {} full", heap.minor_collections, heap.full_collections);
    let _ = writeln!(report, "pauses: {:.2?} in all, {:.2?} at most", heap.total_pause, heap.longest_pause);
    let _ = writeln!(report, "marking, which threads share: {:.2?}", heap.parallel_pause);
    let _ = writeln!(report, "99th percentile of minor pauses: {:.2?}", heap.minor_pause_p99);
    report
}
