//! Changing a class: its attributes, its shared keys and its place in the hierarchy.

use std::collections::HashSet;

use super::classes_in;
use crate::object::*;
use crate::protocol::version::{Node, change_type};

/// An instance that needs more keys than this gets a dict of its own.
const MAX_SHARED_KEYS: usize = 200;

/// A class's place in the hierarchy.
#[derive(Clone, Copy)]
pub struct Hierarchy {
    pub base: Option<Gc<Type>>,
    pub bases: Gc<Tuple>,
    pub mro: Gc<Tuple>,
    /// Whether `mro()` was overridden, and so may have named classes that are no ancestors.
    pub is_custom: bool,
}

impl Gc<Type> {
    fn change<R>(self, t: &Thread, keeps_tag: impl FnOnce() -> bool, write: impl FnOnce() -> R) -> R {
        let count = |cleared| {
            if cleared == self {
                t.invalidations.increment();
            }
        };
        change_type(self, keeps_tag, count, write)
    }

    /// Locks the class, clears its tag and those of its descendants, and runs `change`. Watchers are not told.
    pub(in crate::object) fn change_quietly<R>(self, t: &Thread, change: impl FnOnce() -> R) -> R {
        self.change(t, || false, change)
    }

    /// Invalidates every cache that depends on the class, and tells its watchers.
    pub fn touch(self, t: &Thread) {
        self.change_quietly(t, || {});
        t.watchers.type_changed(t, self);
    }

    /// Sets an entry of the class's own dict, whether or not Python code may.
    pub fn set_own(self, t: &Thread, name: Name, value: Value) {
        // Caches read a plain value through its address, so a counter does not cost its class the tag. The
        // constructor's is the exception: it holds `__new__` itself.
        let is_cached_by_value = name == name!(t, "__new__");
        let only_rebinds =
            || !is_cached_by_value && value.is_plain() && self.dict().get_name(name).is_some_and(Value::is_plain);
        self.change(t, only_rebinds, || self.dict().set_exclusively(t, name, value));
        t.watchers.type_changed(t, self);
    }

    /// Tells whether it was there.
    pub fn delete_own(self, t: &Thread, name: Name) -> bool {
        let was_there = self.change_quietly(t, || self.dict().remove_exclusively(name));
        if was_there {
            t.watchers.type_changed(t, self);
        }
        was_there
    }

    /// The index of `name` among the keys that instances share, added if there is room.
    #[inline]
    pub(in crate::object) fn shared_key(self, t: &Thread, name: Name) -> Option<usize> {
        self.key_index(name).or_else(|| self.add_shared_key(t, name))
    }

    #[cold]
    fn add_shared_key(self, t: &Thread, name: Name) -> Option<usize> {
        let has_room = || self.keys.get().counts.used() < MAX_SHARED_KEYS;
        if has_room() {
            // A change to the type, since a cached method assumes that no instance has the name.
            self.change_quietly(t, || {
                if has_room() && self.key_index(name).is_none() {
                    Gc::append(t, &self.keys, name.stored_hash(), name.into(), Value::NONE);
                }
            });
        }
        self.key_index(name)
    }

    /// The class and all that depend on it, each after its parents among them.
    pub fn family(self, t: &Thread) -> Values<'_> {
        let (mut finished, mut seen, mut path) = (Values::new(t), HashSet::new(), vec![(self, false)]);
        while let Some((class, is_done)) = path.pop() {
            if is_done {
                finished.push(class.into());
            } else if seen.insert(class.raw()) {
                path.push((class, true));
                path.extend(class.tag.lock().all().iter().map(|&dependent| (dependent, false)));
            }
        }
        finished.reverse();
        finished
    }

    /// Gives the class its place, and the flags that follow from it. Unless the class is new, the world is stopped, since
    /// this changes the order of locks. The caller has ruled out cycles and checked the layouts.
    pub fn place(self, t: &Thread, place: Hierarchy) {
        assert!(place.bases.iter().chain(place.mro.iter()).all(|class| class.kind() == Kind::Type));
        let mut parents = Values::from_slice(t, place.bases.items());
        if place.is_custom {
            let strangers =
                place.mro.iter().filter(|&class| class != self.into() && !place.bases.items().contains(&class));
            strangers.for_each(|class| parents.push(class));
        }
        let parents = if parents.len() == place.bases.len() { place.bases } else { parents.into_tuple() };
        let (old, new) = (classes_in(self.parents.get()), classes_in(Some(parents)));
        new.iter().filter(|parent| !old.contains(parent)).for_each(|parent| parent.tag().lock().add(self));
        self.change_quietly(t, || {
            self.base.set(place.base);
            self.bases.set(Some(place.bases));
            self.parents.set(Some(parents));
            self.mro.set(Some(place.mro));
        });
        for former in old.iter().filter(|parent| !new.contains(parent)) {
            former.tag().lock().retain(|&class| class != self);
        }
        for flag in [ClassFlags::FINALIZES, ClassFlags::ODD_KEYS] {
            if self.mro().iter().any(|class| class.has(flag)) {
                self.set_flag(flag, true);
            }
        }
        let collection = ClassFlags::SEQUENCE | ClassFlags::MAPPING;
        if let Some(model) = self.mro().iter().find(|class| class.has(collection)) {
            self.set_flag(
                if model.has(ClassFlags::MAPPING) { ClassFlags::MAPPING } else { ClassFlags::SEQUENCE },
                true,
            );
        }
    }
}
