//! Names: strings that are interned, so that two are equal only if they are the same object.
//!
//! The table is weak, and looking a name up takes no lock and writes nothing.

use std::ops::Deref;

use super::gc::Pointer;
use super::instance::flags;
use super::*;
use crate::heap::{Marker, Raw};
use crate::protocol::word::Word;
use crate::sync::{Acquire, Arc, AtomicPtr, Mutex, Release};
use crate::text::{Text, same_bytes};

const MIN_SLOTS: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Name(Gc<Str>);

/// The `Name` of a literal, interned once for each runtime.
macro_rules! name {
    ($t:expr, $text:expr) => {{
        static NAME: $crate::object::PerRuntime<$crate::object::Name> = $crate::object::PerRuntime::new();
        let t: &$crate::object::Thread = $t;
        NAME.get(t).unwrap_or_else(|| $crate::object::Name::remember(t, &NAME, $text))
    }};
}
pub(crate) use name;

impl Name {
    #[inline]
    pub fn new<'a>(t: &Thread, text: impl Into<Text<'a>>) -> Name {
        let (text, recent) = (text.into(), &t.lookups.names);
        let bytes = text.as_bytes();
        // A host passes the same literal on every call, and comparing it is cheaper than hashing it.
        let address = bytes.as_ptr() as usize;
        let slot = &recent[(address ^ address >> 4) % recent.len()];
        slot.get().filter(|name| same_bytes(name.as_bytes(), bytes)).unwrap_or_else(|| {
            let name = Name::by_hash(t, text);
            slot.set(Some(name));
            name
        })
    }

    #[inline(never)]
    fn by_hash(t: &Thread, text: Text) -> Name {
        t.interner.find(text.as_bytes(), hash_bytes(text.as_bytes())).unwrap_or_else(|| t.intern(Str::new(t, text)))
    }

    #[cold]
    #[inline(never)]
    pub fn remember(t: &Thread, slot: &PerRuntime<Name>, text: &str) -> Name {
        slot.get_or_init(t, || Name::new(t, text))
    }

    /// The string as a name, if it is one already.
    #[inline(always)]
    pub fn of(string: Gc<Str>) -> Option<Name> {
        flags::has(string.raw(), flags::INTERNED).then_some(Name(string))
    }

    #[inline(always)]
    pub fn string(self) -> Gc<Str> {
        self.0
    }
}

impl Deref for Name {
    type Target = Gc<Str>;

    #[inline(always)]
    fn deref(&self) -> &Gc<Str> {
        &self.0
    }
}

impl From<Name> for Value {
    #[inline(always)]
    fn from(name: Name) -> Value {
        name.value()
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Thread {
    #[inline(always)]
    pub fn intern(&self, string: Gc<Str>) -> Name {
        Name::of(string).unwrap_or_else(|| self.interner.add(self, string))
    }
}

struct Slots(Box<[Word]>);

impl Slots {
    fn holding(names: Vec<Name>) -> Arc<Slots> {
        let count = (names.len() * 4).next_power_of_two().max(MIN_SLOTS);
        let slots = Arc::new(Slots((0..count).map(|_| Word::new(0)).collect()));
        names.into_iter().for_each(|name| slots.insert(name));
        slots
    }

    fn probe(&self, hash: i64) -> impl Iterator<Item = &Word> {
        (0..).map(move |step: usize| &self.0[(hash as usize).wrapping_add(step) & (self.0.len() - 1)])
    }

    fn insert(&self, name: Name) {
        self.probe(name.hash()).find(|slot| slot.load() == 0).inspect(|slot| slot.store(name.bits()));
    }

    fn names(&self) -> impl Iterator<Item = Name> {
        self.0.iter().filter_map(name_in)
    }
}

fn name_in(slot: &Word) -> Option<Name> {
    // SAFETY: a slot is 0 or a name, which the collector removes before it frees it.
    unsafe { <Option<Gc<Str>>>::of_word(slot.load()) }.map(Name)
}

pub struct Interner {
    current: AtomicPtr<Slots>,
    writer: Mutex<Writer>,
}

#[derive(Default)]
struct Writer {
    /// The last is current. The others may have readers until the next collection.
    tables: Vec<Arc<Slots>>,
    count: usize,
    /// Only a full collection forgets names, so a minor one keeps these.
    young: Vec<Raw>,
}

impl Default for Interner {
    fn default() -> Interner {
        let interner = Interner { current: AtomicPtr::default(), writer: Mutex::default() };
        interner.publish(&mut interner.writer.lock(), Vec::new());
        interner
    }
}

impl Interner {
    fn slots(&self) -> &Slots {
        // SAFETY: a table is freed only while the world is stopped, when no thread is reading one.
        unsafe { &*self.current.load(Acquire) }
    }

    fn find(&self, bytes: &[u8], hash: i64) -> Option<Name> {
        self.slots().probe(hash).map_while(name_in).find(|name| name.hash() == hash && name.as_bytes() == bytes)
    }

    #[inline(never)]
    fn add(&self, t: &Thread, string: Gc<Str>) -> Name {
        let find = || self.find(string.as_bytes(), string.hash());
        if let Some(name) = find() {
            return name;
        }
        let name = Name(string.to_exact(t));
        let mut writer = self.writer.lock();
        find().unwrap_or_else(|| {
            if writer.count * 2 > self.slots().0.len() {
                self.publish(&mut writer, self.slots().names().collect());
            }
            flags::set(name.raw(), flags::INTERNED);
            self.slots().insert(name);
            writer.count += 1;
            writer.young.push(name.raw());
            name
        })
    }

    fn publish(&self, writer: &mut Writer, names: Vec<Name>) {
        writer.count = names.len();
        let table = writer.tables.push_mut(Slots::holding(names));
        self.current.store(Arc::as_ptr(table).cast_mut(), Release);
    }

    pub(super) fn trace_young(&self, marker: &mut Marker, is_full: bool) {
        let mut writer = self.writer.lock();
        writer.young.drain(..).filter(|_| !is_full).for_each(|cell| marker.visit(cell.address() as u64));
        let outgrown = writer.tables.len() - 1;
        writer.tables.drain(..outgrown);
    }

    pub(super) fn forget_dead(&self, marker: &Marker) {
        let is_alive = |name: &Name| marker.is_marked(name.raw());
        if !self.slots().names().all(|name| is_alive(&name)) {
            self.publish(&mut self.writer.lock(), self.slots().names().filter(is_alive).collect());
        }
    }
}
