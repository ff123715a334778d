//! Dict and type watchers. A program that watches nothing pays one test of a flag.

use arc_swap::ArcSwap;

use super::instance::flags;
use super::*;
use crate::heap::{Marker, Raw};
use crate::sync::{Arc, AtomicU64, Relaxed};

/// What is about to happen to a dict, or has happened to a type.
#[derive(Clone, Copy)]
pub enum Change {
    Added {
        key: Value,
        value: Value,
    },
    Modified {
        key: Value,
        value: Value,
    },
    Deleted {
        key: Value,
    },
    Cleared,
    /// The watched type changed, itself or through this base.
    TypeModified(Gc<Type>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatchId(u64);

pub type WatchCallback = Arc<dyn Fn(&Thread, Change) + Send + Sync>;

#[derive(Clone)]
struct Watch {
    id: WatchId,
    /// Kept alive while it is watched.
    target: Raw,
    callback: WatchCallback,
}

#[derive(Default)]
pub struct Watchers {
    watches: ArcSwap<Vec<Watch>>,
    issued: AtomicU64,
}

impl Watchers {
    /// `callback` runs before each write, with no lock held. A safepoint.
    pub fn watch_dict(&self, t: &Thread, dict: Gc<Dict>, callback: WatchCallback) -> WatchId {
        dict.unsplit(t);
        flags::set(dict.raw(), flags::WATCHED);
        let id = self.add(dict.raw(), callback);
        // A store that tested the flag before it was set has now finished.
        t.mutator.handshake();
        id
    }

    /// `callback` runs after each change to the type or a base, with no lock held.
    pub fn watch_type(&self, class: Gc<Type>, callback: WatchCallback) -> WatchId {
        self.add(class.raw(), callback)
    }

    fn add(&self, target: Raw, callback: WatchCallback) -> WatchId {
        let watch = Watch { id: WatchId(self.issued.fetch_add(1, Relaxed)), target, callback };
        self.watches.rcu(|watches| watches.iter().chain([&watch]).cloned().collect::<Vec<_>>());
        watch.id
    }

    /// Callable from any thread, inside the runtime or not.
    pub fn remove(&self, id: WatchId) {
        self.watches.rcu(|watches| watches.iter().filter(|watch| watch.id != id).cloned().collect::<Vec<_>>());
    }

    /// Whether anything was ever watched.
    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.issued.load(Relaxed) != 0
    }

    #[cold]
    pub(super) fn dict_changing(&self, t: &Thread, dict: Gc<Dict>, change: Change) {
        self.tell(t, change, |target| target == dict.raw());
    }

    #[inline]
    pub(super) fn type_changed(&self, t: &Thread, class: Gc<Type>) {
        if self.is_in_use() {
            // SAFETY: `tell` passes only targets that are still watched, and so alive.
            let target_value = |target: Raw| unsafe { Value::from_bits(target.address() as u64) };
            let is_affected =
                |target| target_value(target).cast::<Type>().is_some_and(|watched| watched.inherits(class));
            self.tell(t, Change::TypeModified(class), is_affected);
        }
    }

    fn tell(&self, t: &Thread, change: Change, is_affected: impl Fn(Raw) -> bool) {
        let watches = self.watches.load();
        let due: Vec<_> =
            watches.iter().filter(|watch| is_affected(watch.target)).map(|w| w.callback.clone()).collect();
        drop(watches);
        due.into_iter().for_each(|callback| callback(t, change));
    }
}

impl Trace for Watchers {
    fn trace(&self, marker: &mut Marker) {
        self.watches.load().iter().for_each(|watch| marker.visit(watch.target.address() as u64));
    }
}
