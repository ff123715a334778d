//! Inline caches: `protocol::seqlock`.

use super::Plain;
use crate::check::{checks, ensure, race, takes};
use crate::protocol::seqlock::Entry;

checks! {
    a_site_refilled_by_two_writers, 2 preemptions, never "a site mixed the entries of two classes" {
        fails_with_a_relaxed_sequence: Weakened("seqlock.rs", "pair A"),
        fails_without_fences: Weakened("seqlock.rs", "pair B"),
        fails_with_a_torn_claim: Torn("seqlock.rs", "claim"),
    }

    an_opcode_rewritten_under_its_reader, 3 preemptions, never "a handler read another attribute" {
        fails_if_the_guard_names_no_kind: Without("comparing the kind"),
    }

    an_index_cached_for_a_new_global, 3 preemptions, never "a cached global was unbound" {
        fails_with_a_relaxed_guard: Weakened("seqlock.rs", "pair C"),
    }
}

/// Each class fills every word of the entry with its own number.
fn a_site_refilled_by_two_writers() {
    let entry = Entry::default();
    let fill = |class| entry.write(class, [class; 3]);
    let read = || ensure(entry.read::<1>().is_none_or(|(class, [value])| value == class));
    race(&[&read, &|| fill(1), &|| fill(2)]);
    read();
}

/// `o.x` is at index 0 of the slots, and at index 1 of the inline values. The site changes from one form to the other.
fn an_opcode_rewritten_under_its_reader() {
    const X: u64 = 7;
    let storage = [[X, 0], [0, X]];
    let (opcode, entry) = (Plain::new(0), Entry::default());
    let specialize = |kind| {
        entry.write(kind, [kind, 0, 0]);
        opcode.set(kind);
    };
    let run = || {
        let handler = opcode.get();
        let hit = entry.read::<1>().filter(|&(kind, _)| kind == handler || !takes("comparing the kind"));
        ensure(hit.is_none_or(|(_, [index])| storage[handler as usize][index as usize] == X));
    };
    specialize(0);
    race(&[&run, &|| specialize(1)]);
}

/// An entry of one word is read with one load, and its reader then trusts the index.
fn an_index_cached_for_a_new_global() {
    let (global, entry) = (Plain::default(), Entry::default());
    let define_and_cache = || {
        global.set(7);
        entry.write(1, [0; 3]);
    };
    race(&[&define_and_cache, &|| ensure(entry.guard() == 0 || global.get() == 7)]);
}
