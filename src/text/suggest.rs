//! The "Did you mean" of error messages.

use super::Text;

/// An edit costs this much, and a change of case half of it.
const EDIT: usize = 2;
const MAX_LEN: usize = 40;

/// The first of the nearest candidates, if it differs from `typed` in no more than a third of their letters.
pub fn closest<'a>(typed: Text, candidates: impl Iterator<Item = Text<'a>>) -> Option<Text<'a>> {
    let comparable = candidates.filter(|candidate| candidate.len().max(typed.len()) <= MAX_LEN);
    let scored = comparable.map(|candidate| (distance(typed.as_bytes(), candidate.as_bytes()), candidate));
    let near = scored.filter(|&(cost, candidate)| cost > 0 && cost <= (typed.len() + candidate.len() + 3) * EDIT / 6);
    near.min_by_key(|&(cost, _)| cost).map(|(_, candidate)| candidate)
}

fn distance(from: &[u8], to: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).map(|inserted| inserted * EDIT).collect();
    for letter in from {
        let mut diagonal = row[0];
        row[0] += EDIT;
        for (at, other) in to.iter().enumerate() {
            let swap = usize::from(letter != other) + usize::from(!letter.eq_ignore_ascii_case(other));
            let best = (diagonal + swap).min(row[at].min(row[at + 1]) + EDIT);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[to.len()]
}
