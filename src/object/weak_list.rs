//! A list that does not keep its members alive, and makes no object for each as weak references would.

use super::*;
use crate::heap::Marker;
use crate::sync::Mutex;

traced! {
    pub struct WeakList {
        members: Mutex<Members>,
    }
}

#[derive(Default)]
struct Members {
    /// Words that the collector does not follow, and removes.
    words: Vec<u64>,
    /// This many at the start have outlived a collection, so only a full one can find them dead.
    old_count: usize,
}

class! {
    static WEAK_LIST = "weak_list" for WeakList;
}

fn member(word: u64) -> Value {
    // SAFETY: it was a value, and the collector removes the word before it frees the object.
    unsafe { Value::from_bits(word) }
}

impl WeakList {
    pub fn new(t: &Thread) -> Gc<WeakList> {
        let list = t.new(WeakList { members: Mutex::default() });
        t.prune_at_collections(list);
        list
    }

    pub fn push(&self, value: Value) {
        self.members.lock().words.push(value.bits());
    }

    /// Keeps only the members that pass `is_kept`, which must reach no safepoint, and returns them.
    pub fn retain<'t>(&self, t: &'t Thread, is_kept: impl Fn(Value) -> bool) -> Values<'t> {
        let mut members = self.members.lock();
        members.words.retain(|&word| is_kept(member(word)));
        members.old_count = 0;
        Values::collect(t, members.words.iter().copied().map(member))
    }

    pub fn to_values<'t>(&self, t: &'t Thread) -> Values<'t> {
        Values::collect(t, self.members.lock().words.iter().copied().map(member))
    }

    pub(super) fn forget_dead(&self, marker: &Marker, is_full: bool) {
        let Members { words, old_count } = &mut *self.members.lock();
        let is_dead = |word: &mut u64| member(*word).as_raw().is_some_and(|cell| !marker.is_marked(cell));
        words.extract_if(if is_full { 0 } else { *old_count }.., is_dead).for_each(drop);
        *old_count = words.len();
    }
}
