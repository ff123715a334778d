//! The guards that the specialized instructions share. Each returns what it has proved, and none changes anything.

use super::plan::{PlanKind, index_if};
use crate::heap::Raw;
use crate::object::*;
use crate::protocol::seqlock::Entry;
use crate::protocol::word::Word;
use crate::sync::Acquire;

/// An object, and the exact class that it had a moment ago. A subclass may override anything, so no guard asks less.
#[derive(Clone, Copy)]
pub struct Receiver {
    pub value: Value,
    pub class: Gc<Type>,
}

impl Receiver {
    /// Any value.
    #[inline(always)]
    pub fn new(t: &Thread, value: Value) -> Receiver {
        Receiver { value, class: value.class(t) }
    }

    /// A value in the heap, which is quicker to ask for.
    #[inline(always)]
    pub fn boxed(value: Value) -> Option<Receiver> {
        value.as_raw().map(|cell| Receiver { value, class: Type::of(cell) })
    }

    /// The index of an entry of one word, if the entry is of `kind` and the class has not changed since it was written.
    #[inline(always)]
    pub fn index(self, entry: &Entry, kind: PlanKind) -> Option<usize> {
        index_if(entry.guard(), self.class.tag.version(), kind)
    }

    /// As `index`, with the payload: one snapshot, never half of two entries.
    #[inline(always)]
    pub fn payload<const N: usize>(self, entry: &Entry, kind: PlanKind) -> Option<(usize, [u64; N])> {
        let (guard, payload) = entry.read()?;
        Some((index_if(guard, self.class.tag.version(), kind)?, payload))
    }

    /// For a plan whose kind only a boxed receiver can have.
    #[inline(always)]
    pub fn cell(self) -> Option<Raw> {
        self.value.as_raw()
    }

    /// The inline value at `word`, if the object is still split and was made with room for it.
    #[inline(always)]
    pub fn inline_slot<'a>(self, word: u8) -> Option<&'a Word> {
        let cell = self.cell()?;
        // SAFETY: the plan put `word` past the fixed words, and the object has those up to `header.words`.
        (word < cell.header().words.load(Acquire))
            .then(|| unsafe { &*(cell.address() as *const Word).add(word.into()) })
    }

    #[inline(always)]
    pub fn slot(self, word: usize) -> Option<Slot> {
        // SAFETY: the plan found a member of this class at `word`.
        self.cell().map(|cell| unsafe { Slot::unchecked(cell, word) })
    }

    #[inline(always)]
    pub fn dict(self) -> Option<Gc<Dict>> {
        self.value.dict_field(self.class)?.get()
    }

    /// Whether the index of a plan proves that the instance has no attribute of its own under the name.
    #[inline(always)]
    pub fn cannot_shadow(self, shadowing: usize) -> bool {
        self.header_proves_unshadowed(shadowing) || self.lacks_dict()
    }

    #[inline(always)]
    pub fn header_proves_unshadowed(self, shadowing: usize) -> bool {
        self.cell().is_none_or(|cell| usize::from(cell.header().words.load(Acquire)) >= shadowing)
    }

    /// Whether it is a native object, such as a stream, whose dict has not been made.
    #[inline(always)]
    fn lacks_dict(self) -> bool {
        std::hint::cold_path();
        self.value.kind() == Kind::Native && self.value.dict_field(self.class).is_none_or(|dict| dict.get().is_none())
    }

    /// Whether it is a native object, such as a file, that could have attributes of its own but has never had one.
    #[inline(always)]
    pub fn has_made_no_dict(self) -> bool {
        std::hint::cold_path();
        !self.class.layout.is_split && self.value.dict_field(self.class).is_some_and(|dict| dict.get().is_none())
    }

    /// The instance's own attribute, which hides what its class has. Fails if only Python code could tell.
    #[inline(always)]
    pub fn shadow(self, shadowing: usize, name: Name) -> Option<Option<Value>> {
        if self.cannot_shadow(shadowing) { Some(None) } else { self.value.peek_own_attr(self.class, name) }
    }
}

/// A payload word that is a direct value of a dict of the MRO.
#[inline(always)]
pub fn held(word: u64) -> Value {
    // SAFETY: callers have matched the entry's version, which keeps the value alive, with no safepoint since.
    unsafe { Value::from_bits(word) }
}

/// The plain value at `address` in a dict of the MRO of `class`. The version is checked again after the load, since a
/// descriptor may have been put there meanwhile.
#[inline(always)]
pub fn plain_value(class: Gc<Type>, version: u64, address: u64) -> Option<Value> {
    // SAFETY: callers have matched the version, so the table is allocated, and the word is 0 or a value.
    unsafe { Value::from_word((*(address as *const Word)).load()) }.filter(|_| class.tag.stands(version))
}

/// A held value whose own class is still the one that the plan looked at.
#[inline(always)]
pub fn held_if_unchanged(word: u64, class_version: u64) -> Option<Value> {
    Receiver::boxed(held(word)).filter(|held| held.class.tag.version() == class_version).map(|held| held.value)
}
