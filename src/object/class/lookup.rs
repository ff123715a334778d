//! Looking a name up in the MRO, through a cache that each thread has its own of.

use std::cell::Cell;

use crate::object::*;
use crate::protocol::seqlock::Payload;
use crate::protocol::version::{VERSION_STEP, read_consistently, version_of};
use crate::protocol::word::Word;

const LOOKUP_SLOTS: usize = 1024;
const NAME_SLOTS: usize = 64;
const PLAN_SLOTS: usize = 1024;

/// What the MRO held for a name while `version` stood.
#[derive(Clone, Copy)]
pub struct Resolved {
    pub version: u64,
    pub value: Option<Value>,
    /// The address of the dict entry's value, or 0. A plain value can be rebound there while the version stands.
    pub address: usize,
}

#[derive(Clone, Copy)]
struct Lookup {
    version: u64,
    name: u64,
    address: usize,
    /// Among the keys that instances share, or `NO_KEY`.
    key_index: usize,
}

const NO_KEY: usize = usize::MAX;

/// An inline cache entry for sites that see too many types. Its key is a name plus the kind of access.
#[derive(Clone, Copy)]
pub struct OwnPlan {
    pub key: u64,
    pub guard: u64,
    pub payload: Payload,
}

/// Keyed by the addresses of names, so a full collection, which may free them, clears it.
pub struct LookupCache {
    lookups: Box<[Cell<Lookup>; LOOKUP_SLOTS]>,
    plans: Box<[Cell<OwnPlan>; PLAN_SLOTS]>,
    /// The names that Rust code asked for last, by the address of their text.
    pub(in crate::object) names: [Cell<Option<Name>>; NAME_SLOTS],
    ticks: Cell<u32>,
}

#[inline(always)]
fn spread(version: u64, key: u64) -> usize {
    ((version / VERSION_STEP).wrapping_mul(37) ^ key >> 4 ^ key) as usize
}

impl LookupCache {
    pub(in crate::object) fn new() -> LookupCache {
        // SAFETY: both are plain numbers, and a key of 0 matches nothing.
        unsafe {
            LookupCache {
                lookups: Box::new_zeroed().assume_init(),
                plans: Box::new_zeroed().assume_init(),
                names: [const { Cell::new(None) }; NAME_SLOTS],
                ticks: Cell::new(0),
            }
        }
    }

    /// True once in a long while. The period is prime, so that each site of a loop gets its turn.
    pub fn tick(&self) -> bool {
        self.ticks.update(|ticks| (ticks + 1) % 4093);
        self.ticks.get() == 0
    }

    pub fn clear(&self) {
        self.names.iter().for_each(|slot| slot.set(None));
        self.lookups.iter().for_each(|slot| slot.update(|lookup| Lookup { name: 0, ..lookup }));
        self.plans.iter().for_each(|slot| slot.update(|plan| OwnPlan { key: 0, ..plan }));
    }

    #[inline(always)]
    pub fn plans(&self, version: u64, key: u64) -> &[Cell<OwnPlan>; 2] {
        &self.plans.as_chunks().0[spread(version, key) % (PLAN_SLOTS / 2)]
    }

    #[inline(always)]
    fn lookup(&self, version: u64, name: Name) -> &Cell<Lookup> {
        &self.lookups[spread(version, name.bits()) % LOOKUP_SLOTS]
    }
}

impl Gc<Type> {
    /// The version tag, assigned if there is none.
    #[inline]
    pub fn version(self, t: &Thread) -> u64 {
        version_of(self, &t.versions)
    }

    /// The first value of `name` in the MRO, unbound. Never a safepoint.
    #[inline]
    pub fn lookup(self, t: &Thread, name: Name) -> Option<Value> {
        self.resolve(t, name).value
    }

    #[inline]
    pub fn resolve(self, t: &Thread, name: Name) -> Resolved {
        let version = self.tag.version();
        let Lookup { version: cached_version, name: cached_name, address, .. } = t.lookups.lookup(version, name).get();
        if cached_version == version && cached_name == name.bits() {
            // SAFETY: the version stood a moment ago, with no safepoint since, so the table is still allocated.
            let value =
                (address != 0).then(|| unsafe { Value::from_word((*(address as *const Word)).load()) }).flatten();
            if self.tag.stands(version) {
                return Resolved { version, value, address };
            }
        }
        self.resolve_and_cache(t, name)
    }

    #[inline(never)]
    fn resolve_and_cache(self, t: &Thread, name: Name) -> Resolved {
        let resolved = self.resolve_after(t, None, name);
        let Resolved { version, address, .. } = resolved;
        let key_index = self.key_index(name).unwrap_or(NO_KEY);
        // Adding a key clears the tag first, so the index belongs to this version if that still stands.
        if self.tag.stands(version) {
            t.lookups.lookup(version, name).set(Lookup { version, name: name.bits(), address, key_index });
        }
        resolved
    }

    /// As `key_index`, and quicker just after a lookup of the name.
    #[inline(always)]
    pub fn cached_key_index(self, t: &Thread, name: Name) -> Option<usize> {
        let version = self.tag.version();
        let cached = t.lookups.lookup(version, name).get();
        if cached.version != version || cached.name != name.bits() {
            std::hint::cold_path();
            return self.key_index(name);
        }
        (cached.key_index != NO_KEY).then_some(cached.key_index)
    }

    /// Looks in the classes that follow `skipped` in the MRO, as `super` does.
    pub fn resolve_after(self, t: &Thread, skipped: Option<Gc<Type>>, name: Name) -> Resolved {
        let (version, found) = read_consistently(self, &t.versions, || {
            let mut mro = self.mro().iter();
            if let Some(skipped) = skipped {
                mro.find(|&&class| class == skipped);
            }
            let word = &mro.find_map(|class| class.dict().table().find_name(name))?.1.value;
            // SAFETY: the value of an entry is 0 or a value.
            Some((unsafe { Value::from_word(word.load()) }?, std::ptr::from_ref(word) as usize))
        });
        Resolved { version, value: found.map(|(value, _)| value), address: found.map_or(0, |(_, address)| address) }
    }
}

impl Value {
    /// Whether the value is no descriptor and can never become one.
    #[inline]
    pub fn is_plain(self) -> bool {
        let is_inert = |class: Gc<Type>| !class.is_mutable() && !class.has(ClassFlags::DESCRIPTOR);
        self.as_raw().is_none_or(|cell| is_inert(Type::of(cell)) && Kind::of(cell) != Kind::Module)
    }
}
