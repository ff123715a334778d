//! What an inline cache entry says: a guard word, and up to three words of payload.
//!
//! ```text
//! guard:  version (48 bits) | 0 | kind (5 bits) | index (10 bits)     the version of a type
//!         version (48 bits) | 1 | position (15 bits)                  the keys version of a dict's table
//! ```
//! The opcode and the entry are two locations, so the guard names its kind. Version 0 is never written, so an untagged
//! type matches nothing. A payload is not traced: it holds only what the standing version keeps alive.

use crate::object::*;
use crate::protocol::hash_table;
use crate::protocol::seqlock::{Entry, Payload};
use crate::protocol::version::VERSION_STEP;

const INDEX_BITS: u32 = 10;
pub const INDEX_LIMIT: usize = 1 << INDEX_BITS;
const BY_KEYS: u64 = 1 << 15;
const VERSION: u64 = !(VERSION_STEP - 1);
/// Set in the kinds whose version is the receiver's own, because the receiver is a class.
const OF_CLASS: u64 = 16 << INDEX_BITS;

/// The index of a plan that holds only if the instance lacks the name. It does lack it if `header.words` is no less.
pub mod shadowing {
    /// It has no dict, or a data descriptor wins anyway.
    pub const IMPOSSIBLE: usize = 0;
    /// The name is not among the shared keys, so a split instance lacks it.
    pub const IF_UNSPLIT: usize = 1;
    pub const POSSIBLE: usize = 256;
}

/// Added to the index of a stored `InstanceValue`.
pub mod storing {
    /// No slot comes before it.
    pub const FIRST: usize = 256;
    /// The type's stores are compare-and-swap.
    pub const GUARDED: usize = 512;
}

macro_rules! plan_kinds {
    ($($(#[$doc:meta])* $kind:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum PlanKind { $($(#[$doc])* $kind = $number,)* }

        impl PlanKind {
            #[inline(always)]
            fn from_number(number: u64) -> PlanKind {
                match number { $($number => PlanKind::$kind,)* _ => PlanKind::Module }
            }
        }
    };
}

plan_kinds! {
    /// An entry that was never written.
    Empty = 0,
    /// No specialization covers it.
    Generic = 1,
    /// Index: the word of the object.
    InstanceValue = 2,
    /// Index: the word of the object.
    Slot = 3,
    /// Index: the position in the object's dict.
    WithHint = 4,
    /// Index: where to look first in the object's dict.
    WithDictOffset = 5,
    /// Index: shadowing. Payload: the address of a plain value.
    Nondescriptor = 6,
    /// Index: shadowing. Payload: a value, and the version under which its own class has no `__get__`.
    Inert = 7,
    /// Index: shadowing. Payload: a function or an unbound native method.
    Method = 8,
    /// Index: shadowing. Payload: a `staticmethod` or a `classmethod`.
    Wrapped = 9,
    /// Payload: the property.
    Property = 10,
    /// Index: shadowing. Payload: a descriptor, the version of its class, and that class's `__get__` or `__set__`.
    Descriptor = 11,
    /// Index: shadowing. Payload: `__getattr__`, for a name that the class lacks.
    Fallback = 12,
    /// Payload: `__getattribute__` or `__setattr__`.
    Hook = 13,
    /// Index: shadowing. Payload: a native descriptor that is no method.
    Native = 14,
    /// A field of a named tuple. Index: the item.
    TupleItem = 15,
    /// As `Nondescriptor`. For each kind of class attribute, the last payload word is the metaclass's version.
    ClassValue = 16,
    /// As `Inert`; the value may be a function.
    ClassInert = 17,
    /// As `Wrapped`.
    ClassWrapped = 18,
    /// For a global: see `globals`.
    Builtin = 19,
    /// The second form of guard.
    Module = 32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Plan {
    pub guard: u64,
    pub payload: Payload,
}

impl Plan {
    #[inline(always)]
    pub const fn guard(version: u64, kind: PlanKind, index: usize) -> u64 {
        version | (kind as u64) << INDEX_BITS | index as u64
    }

    #[inline(always)]
    pub fn kind(self) -> PlanKind {
        PlanKind::from_number((self.guard & !VERSION) >> INDEX_BITS)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.guard as usize % INDEX_LIMIT
    }

    #[inline(always)]
    pub fn version(self) -> u64 {
        self.guard & VERSION
    }

    #[inline(always)]
    pub fn read(entry: &Entry) -> Option<Plan> {
        entry.read().map(|(guard, payload)| Plan { guard, payload })
    }
}

/// The index of a guard that has this version and kind. It comes from the guard alone, so that the processor can use it
/// while it still waits for the version.
#[inline(always)]
pub fn index_if(guard: u64, version: u64, kind: PlanKind) -> Option<usize> {
    let unkinded = guard.wrapping_sub(Plan::guard(0, kind, 0));
    (unkinded ^ version < INDEX_LIMIT as u64).then_some(unkinded as usize % INDEX_LIMIT)
}

/// The bits of a guard that say which receivers it is for.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    #[inline(always)]
    pub fn instances_of(class: Gc<Type>) -> Key {
        Key(class.tag.version())
    }

    #[inline(always)]
    pub fn class_itself(class: Gc<Type>) -> Key {
        Key(class.tag.version() | OF_CLASS)
    }

    pub fn of(plan: Plan) -> Key {
        Key(plan.guard & (VERSION | OF_CLASS))
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// An empty entry fits an untagged type, but its kind does nothing.
    #[inline(always)]
    pub fn fits(self, guard: u64) -> bool {
        (guard ^ self.0) & (VERSION | BY_KEYS | OF_CLASS) == 0
    }
}

/// The guard for the entry of `name` in a table.
pub fn module_guard(t: &Thread, table: Gc<Table>, name: Name) -> Option<u64> {
    let position = table.find_name(name).map(|(position, _)| position as u64).filter(|&position| position < BY_KEYS)?;
    Some(table.keys_version(t)? | BY_KEYS | position)
}

/// The entry that a guard from `module_guard` names, if `table` is still its table.
#[inline(always)]
pub fn entry_by_keys<'a>(guard: u64, table: &Table) -> Option<&'a hash_table::Entry> {
    let is_its_table = guard ^ BY_KEYS ^ table.counts.keys_version() < BY_KEYS;
    // SAFETY: the version is this very table's, in which the position was found.
    is_its_table.then(|| unsafe { table.entry_unchecked((guard % BY_KEYS) as usize) })
}
