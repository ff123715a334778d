//! Weak references. An object needs no field for them: a table finds them by its address.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::heap::{Marker, Raw};
use crate::sync::{Acquire, AtomicUsize, Mutex, OnceLock, Release};

const SHARDS: usize = 64;
const SHORTCUTS: usize = 1 << 14;

type Shard = Mutex<HashMap<usize, Vec<Raw>, foldhash::fast::FixedState>>;

traced! {
    /// The body of a `weakref.ref` and of a proxy.
    pub struct WeakRef {
        /// An address that the collector does not follow, and sets to 0.
        referent: Scalar<usize>,
        pub callback: Field<Option<Value>>,
        pub hash: Field<Option<Value>>,
    }
}

impl WeakRef {
    /// A reference of `class`. Those of a builtin class with no callback are shared.
    pub fn new(t: &Thread, class: Gc<Type>, referent: Value, callback: Option<Value>) -> Result<Gc<WeakRef>> {
        let Some(cell) = referent.as_raw().filter(|&cell| Type::of(cell).has(ClassFlags::WEAK)) else {
            raise!(TypeError, "cannot create weak reference to '{}' object", referent.type_name());
        };
        let body = WeakRef { referent: cell.address().into(), callback: Field::new(callback), hash: Field::default() };
        let is_plain = |reference: &Gc<WeakRef>| reference.class() == class && reference.callback.get().is_none();
        let is_shared = callback.is_none() && class.native.is_some();
        if let Some(shared) = t.mortals.weak.by_shortcut(cell.address()).filter(|r| is_shared && is_plain(r)) {
            return Ok(shared);
        }
        let mut shard = t.mortals.weak.shard(cell.address()).lock();
        let known = shard.get(&cell.address()).map_or(&[][..], Vec::as_slice);
        if let Some(shared) = known.iter().take(2).map(|&raw| reference_at(raw)).find(|r| is_shared && is_plain(r)) {
            t.mortals.weak.add_shortcut(shared);
            return Ok(shared);
        }
        let reference = t.new_as(class, body)?;
        let known = shard.entry(cell.address()).or_default();
        known.insert(if is_shared { 0 } else { known.len() }, reference.raw());
        t.clear_when_dead(reference);
        Ok(reference)
    }

    #[inline]
    pub fn referent(&self) -> Option<Value> {
        // SAFETY: the collector clears the word before it frees the object.
        unsafe { Value::from_word(self.referent.get() as u64) }
    }

    pub fn is_alive(&self) -> bool {
        self.referent.get() != 0
    }

    /// The weak references to `referent`, the shared ones first.
    pub fn all_to(t: &Thread, referent: Value) -> Values<'_> {
        let address = referent.bits() as usize;
        let shard = t.mortals.weak.shard(address).lock();
        Values::collect(t, shard.get(&address).into_iter().flatten().map(|&raw| reference_at(raw).into()))
    }
}

fn reference_at(raw: Raw) -> Gc<WeakRef> {
    // SAFETY: the table lists only weak references, and forgets each as it dies.
    unsafe { Gc::from_raw(raw) }
}

pub struct WeakTable {
    shards: [Shard; SHARDS],
    /// Shared references that have been asked for again, by the address of the referent. Each lookup in a weak dict or set
    /// asks for one, and finds it here with no lock.
    shortcuts: OnceLock<Box<[AtomicUsize]>>,
}

impl Default for WeakTable {
    fn default() -> WeakTable {
        WeakTable { shards: std::array::from_fn(|_| Mutex::default()), shortcuts: OnceLock::new() }
    }
}

impl WeakTable {
    fn shard(&self, address: usize) -> &Shard {
        &self.shards[(address >> 6) % SHARDS]
    }

    #[inline]
    fn shortcut(&self, address: usize) -> Option<&AtomicUsize> {
        self.shortcuts.get()?.get((address >> 5 ^ address >> 19) % SHORTCUTS)
    }

    #[inline]
    fn by_shortcut(&self, address: usize) -> Option<Gc<WeakRef>> {
        // SAFETY: a shortcut is cleared before its reference is freed.
        let reference = unsafe { Value::from_word(self.shortcut(address)?.load(Acquire) as u64) }?;
        reference.cast::<WeakRef>().filter(|reference| reference.referent.get() == address)
    }

    fn add_shortcut(&self, reference: Gc<WeakRef>) {
        self.shortcuts.get_or_init(|| (0..SHORTCUTS).map(|_| AtomicUsize::new(0)).collect());
        self.shortcut(reference.referent.get()).inspect(|slot| slot.store(reference.raw().address(), Release));
    }

    fn clear_shortcut(&self, address: usize) {
        self.shortcut(address).inspect(|slot| slot.store(0, Release));
    }

    /// Clears a reference whose referent is unmarked, and returns the callback that is then due.
    pub(super) fn clear_if_dead(&self, reference: Gc<WeakRef>, marker: &Marker) -> Option<Value> {
        let referent = reference.referent()?.as_raw().filter(|&cell| !marker.is_marked(cell))?;
        self.shard(referent.address()).lock().remove(&referent.address());
        self.clear_shortcut(referent.address());
        reference.referent.set(0);
        reference.callback.swap(None).filter(|_| marker.is_marked(reference.raw()))
    }

    /// Removes the unmarked references from the lists of the objects that outlive them.
    pub(super) fn forget_dead(&self, references: impl Iterator<Item = Gc<WeakRef>>, marker: &Marker) {
        let dead = references.filter(|reference| reference.is_alive() && !marker.is_marked(reference.raw()));
        for address in dead.map(|reference| reference.referent.get()).collect::<HashSet<_>>() {
            self.clear_shortcut(address);
            let mut shard = self.shard(address).lock();
            let known = shard.entry(address).or_default();
            known.retain(|&raw| marker.is_marked(raw));
            if known.is_empty() {
                shard.remove(&address);
            }
        }
    }
}
