//! Version tags and changes to classes: `protocol::version`.

use std::cell::Cell;

use super::containers::Dict;
use crate::check::{checks, ensure, race, takes};
use crate::protocol::version::{Node, Tag, Versions, change_type, read_consistently, version_of};
use crate::protocol::word::Word;

checks! {
    two_writers_on_a_chain, 3 preemptions, never "a subclass kept an old attribute" {
        fails_if_tags_stay: Dropped("version.rs", "clear"),
        fails_without_locks: Dropped("version.rs", "type lock"),
    }

    a_site_filled_under_another_threads_tag, 3 preemptions, never "a site cached an old attribute under a new version" {
        fails_with_relaxed_tags: Weakened("version.rs", "pair A"),
    }

    two_writers_on_a_diamond, 2 preemptions, never "a subclass kept an old attribute" {
        fails_without_locks: Dropped("version.rs", "type lock"),
    }

    reads_through_a_base_and_a_subclass, 3 preemptions, never "a thread saw the new attribute, then the old" {
        fails_with_relaxed_dicts: Weakened("word.rs", "pair A"),
    }

    a_new_subclass_and_a_change_to_its_base, 3 preemptions, never "a new subclass missed a change to its base" {
        fails_without_locks: Dropped("version.rs", "type lock"),
    }

    a_base_tagged_anew_under_a_tagger, 3 preemptions, never "a subclass kept an old attribute" {
        fails_if_tags_stay: Dropped("version.rs", "clear"),
    }

    a_walk_and_a_moving_override, 3 preemptions, never "a lookup found a value that was always hidden" {
        fails_if_tags_stay: Dropped("version.rs", "clear"),
        fails_with_relaxed_dicts: Weakened("word.rs", "pair A"),
    }

    a_counter_rebound_while_its_dict_grows, 2 preemptions, never "a class counter went back" {
        fails_without_locks: Dropped("version.rs", "type lock"),
        fails_if_tags_stay: Dropped("version.rs", "clear"),
    }

    a_counter_replaced_by_a_descriptor, 3 preemptions, never "a descriptor was returned unbound" {
        fails_without_a_second_look: Without("checking the version again"),
    }

    a_shared_key_and_a_cached_method, 3 preemptions, never "a method hid an attribute of the instance" {
        fails_if_tags_stay: Dropped("version.rs", "clear"),
        fails_without_locks: Dropped("version.rs", "type lock"),
    }
}

const X: usize = 0;
const Y: usize = 1;
const ABSENT: u64 = 0;
const OLD: u64 = 1;
const NEW: u64 = 2;

pub struct Class<'a> {
    pub tag: Tag<&'a Class<'a>>,
    bases: Vec<&'a Class<'a>>,
    dict: [Word; 2],
}

impl<'a> Node<'a> for &'a Class<'a> {
    fn tag(self) -> &'a Tag<Self> {
        &self.tag
    }

    fn parents(self) -> impl Iterator<Item = Self> {
        self.bases.iter().copied()
    }
}

impl<'a> Class<'a> {
    pub fn new(bases: &[&'a Class<'a>]) -> Class<'a> {
        Class::with(bases, [ABSENT; 2])
    }

    fn with(bases: &[&'a Class<'a>], values: [u64; 2]) -> Class<'a> {
        Class { tag: Tag::default(), bases: bases.to_vec(), dict: values.map(Word::new) }
    }

    fn join_bases(&'a self) {
        self.bases.iter().for_each(|base| base.tag.lock().add(self));
    }

    pub fn change(&'a self, write: impl FnOnce()) {
        change_type(self, || false, |_| {}, write);
    }

    fn set(&'a self, name: usize, value: u64) {
        self.change(|| self.dict[name].store(value));
    }
}

/// A site that reads one name through one class. Its entry is filled in one step, as `caches` shows that it seems to be.
struct Site<'a, R> {
    class: &'a Class<'a>,
    versions: &'a Versions,
    look_up: Box<dyn Fn() -> R + 'a>,
    entry: Cell<Option<(u64, R)>>,
}

impl<'a, R: Copy> Site<'a, R> {
    fn new(class: &'a Class<'a>, versions: &'a Versions, look_up: impl Fn() -> R + 'a) -> Site<'a, R> {
        Site { class, versions, look_up: Box::new(look_up), entry: Cell::new(None) }
    }

    fn resolve(&self) -> (u64, R) {
        let version = self.class.tag.version();
        self.entry.get().filter(|entry| entry.0 == version).unwrap_or_else(|| {
            let entry = read_consistently(self.class, self.versions, &self.look_up);
            self.entry.set(Some(entry));
            entry
        })
    }

    fn get(&self) -> R {
        self.resolve().1
    }
}

fn first_in(mro: &[&Class], name: usize) -> u64 {
    mro.iter().map(|class| class.dict[name].load()).find(|&value| value != ABSENT).unwrap_or(ABSENT)
}

/// Each writer changes its own name, then reads it through `leaf`, which tags the classes again under the other's walk.
fn race_writers<'a>(has_x: &'a Class<'a>, has_y: &'a Class<'a>, leaf: &'a Class<'a>, versions: &'a Versions) {
    let sites =
        [(has_x, X), (has_y, Y)].map(|(owner, name)| Site::new(leaf, versions, move || owner.dict[name].load()));
    sites.iter().for_each(|site| ensure(site.get() == OLD));
    let write = |owner: &'a Class<'a>, name: usize| {
        owner.set(name, NEW);
        ensure(sites[name].get() == NEW);
    };
    race(&[&|| write(has_x, X), &|| write(has_y, Y)]);
    sites.iter().for_each(|site| ensure(site.get() == NEW));
}

fn two_writers_on_a_chain() {
    let versions = Versions::default();
    let top = Class::with(&[], [OLD, ABSENT]);
    let middle = Class::with(&[&top], [ABSENT, OLD]);
    let leaf = Class::new(&[&middle]);
    [&middle, &leaf].into_iter().for_each(Class::join_bases);
    race_writers(&top, &middle, &leaf, &versions);
}

/// The leaf lies below the join, so that one writer can meet the other half way down.
fn two_writers_on_a_diamond() {
    let versions = Versions::default();
    let top = Class::with(&[], [OLD, ABSENT]);
    let (left, right) = (Class::new(&[&top]), Class::with(&[&top], [ABSENT, OLD]));
    let join = Class::new(&[&left, &right]);
    let leaf = Class::new(&[&join]);
    [&left, &right, &join, &leaf].into_iter().for_each(Class::join_bases);
    race_writers(&top, &right, &leaf, &versions);
}

fn a_site_filled_under_another_threads_tag() {
    let (versions, class) = (Versions::default(), Class::with(&[], [OLD, ABSENT]));
    let site = Site::new(&class, &versions, || class.dict[X].load());
    let change_and_tag = || {
        class.set(X, NEW);
        version_of(&class, &versions);
    };
    race(&[&change_and_tag, &|| _ = site.get()]);
    ensure(site.get() == NEW);
}

fn reads_through_a_base_and_a_subclass() {
    let versions = Versions::default();
    let base = Class::with(&[], [OLD, ABSENT]);
    let subclass = Class::new(&[&base]);
    subclass.join_bases();
    let [cold, warm] = [&base, &subclass].map(|class| Site::new(class, &versions, || base.dict[X].load()));
    warm.get();
    race(&[&|| base.set(X, NEW), &|| ensure(cold.get() <= warm.get())]);
}

fn a_new_subclass_and_a_change_to_its_base() {
    let versions = Versions::default();
    let base = Class::with(&[], [OLD, ABSENT]);
    let subclass = Class::new(&[&base]);
    let site = Site::new(&subclass, &versions, || first_in(&[&subclass, &base], X));
    version_of(&base, &versions);
    let create = || {
        subclass.join_bases();
        site.get();
    };
    race(&[&create, &|| base.set(X, NEW)]);
    ensure(site.get() == NEW);
}

/// The first change strikes the subclass off the base's list, perhaps before it has got its tag.
fn a_base_tagged_anew_under_a_tagger() {
    let versions = Versions::default();
    let base = Class::with(&[], [OLD, ABSENT]);
    let subclass = Class::new(&[&base]);
    let site = Site::new(&subclass, &versions, || base.dict[X].load());
    version_of(&base, &versions);
    let change_and_tag = || {
        base.set(Y, NEW);
        version_of(&base, &versions);
    };
    race(&[&|| _ = site.get(), &change_and_tag]);
    base.set(X, NEW);
    ensure(site.get() == NEW);
}

/// The override moves down the MRO, and is never in neither place.
fn a_walk_and_a_moving_override() {
    let versions = Versions::default();
    let top = Class::with(&[], [OLD, ABSENT]);
    let middle = Class::with(&[&top], [NEW, ABSENT]);
    let leaf = Class::new(&[&middle]);
    [&middle, &leaf].into_iter().for_each(Class::join_bases);
    let site = Site::new(&leaf, &versions, || first_in(&[&leaf, &middle, &top], X));
    version_of(&leaf, &versions);
    let move_override = || {
        leaf.set(X, NEW);
        middle.set(X, ABSENT);
    };
    race(&[&|| ensure(site.get() == NEW), &move_override]);
}

/// Reads a plain value through its cached address.
fn read_through(site: &Site<&Word>) -> Option<u64> {
    let (version, address) = site.resolve();
    let value = address.load();
    (!takes("checking the version again") || site.class.tag.stands(version)).then_some(value)
}

fn a_counter_rebound_while_its_dict_grows() {
    const COUNT: u64 = 1;
    let (versions, dict, class) = (Versions::default(), Dict::with(&[(COUNT, OLD)]), Class::new(&[]));
    let site = Site::new(&class, &versions, || &dict.table().find(COUNT).unwrap().value);
    site.get();
    let rebind = || {
        change_type(&class, || true, |_| {}, || dict.set(COUNT, NEW));
        ensure(read_through(&site) != Some(OLD));
    };
    let watch = || {
        let first = read_through(&site);
        ensure(first != Some(NEW) || read_through(&site) != Some(OLD));
    };
    race(&[&rebind, &|| class.change(|| dict.set(COUNT + 1, OLD)), &watch]);
    ensure(read_through(&site) == Some(NEW));
}

fn a_counter_replaced_by_a_descriptor() {
    const DESCRIPTOR: u64 = 3;
    let (versions, class) = (Versions::default(), Class::with(&[], [OLD, ABSENT]));
    let site = Site::new(&class, &versions, || &class.dict[X]);
    let (plain_version, _) = site.resolve();
    let read_as_plain = || {
        let value = read_through(&site);
        ensure(value != Some(DESCRIPTOR) || site.entry.get().is_some_and(|entry| entry.0 != plain_version));
    };
    race(&[&read_as_plain, &|| class.set(X, DESCRIPTOR)]);
}

/// A cached method assumes that no instance has its name. One thread calls it, while another shadows it.
fn a_shared_key_and_a_cached_method() {
    const NAME: u64 = 1;
    let (versions, keys, class) = (Versions::default(), Dict::with(&[]), Class::new(&[]));
    let own = Word::new(ABSENT);
    let site = Site::new(&class, &versions, || keys.get(NAME).is_some());
    let call = || if site.get() && own.load() != ABSENT { NEW } else { OLD };
    let shadow = || {
        class.change(|| keys.set(NAME, 1));
        own.store(NEW);
        ensure(call() == NEW);
    };
    race(&[&shadow, &|| _ = call()]);
    ensure(call() == NEW);
}
