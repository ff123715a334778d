//! Version tags, and `type_modified`.
//!
//! State:     each type has a tag (0 is none) and a lock, which guards its lists of subclasses and all writes to its dict.
//!            There is no global lock. Locks are taken from base to subclass only.
//! Invariant: if a type is untagged and its lock is free, all its descendants are untagged. A type that has had a tag since
//!            a parent got its own is enlisted there, so a walk costs no more than the tagging that it undoes.
//! Promise:   while a tag stands, no descriptor in the type's MRO has changed and no name has appeared or gone. Once a
//!            change returns, no thread that learns of it reads the old value, and none reads new, then old.
//! Pair A:    Release store of a tag, Acquire load in `version`: whoever has a tag sees the dicts that it stands for.
//! Pair B:    the cleared tag precedes the Release store to the dict, and a reader checks the tag after its Acquire load
//!            from the dict: whoever saw the change sees that its version has gone.

use crate::sync::{Acquire, AtomicU64, Mutex, MutexGuard, Relaxed, Release};

/// Versions leave their low 16 bits to the guard word of a cache entry. The other 48 are never reused.
pub const VERSION_STEP: u64 = 1 << 16;

/// Issues versions for types and for dict keys.
pub struct Versions(AtomicU64);

impl Default for Versions {
    fn default() -> Versions {
        Versions(AtomicU64::new(VERSION_STEP))
    }
}

impl Versions {
    pub fn issue(&self) -> u64 {
        self.0.fetch_add(VERSION_STEP, Relaxed)
    }
}

#[repr(C)]
pub struct Tag<T> {
    version: AtomicU64,
    subclasses: Mutex<Subclasses<T>>,
}

pub struct Subclasses<T> {
    all: Vec<T>,
    /// Those that may be tagged, some more than once.
    enlisted: Vec<T>,
}

impl<T> Subclasses<T> {
    pub fn all(&self) -> &[T] {
        &self.all
    }

    pub fn add(&mut self, subclass: T) {
        self.all.push(subclass);
    }

    pub fn retain(&mut self, is_kept: impl Fn(&T) -> bool) {
        self.all.retain(&is_kept);
        self.enlisted.retain(is_kept);
    }
}

impl<T> Default for Tag<T> {
    fn default() -> Self {
        Tag { version: AtomicU64::new(0), subclasses: Mutex::new(Subclasses { all: Vec::new(), enlisted: Vec::new() }) }
    }
}

impl<T> Tag<T> {
    #[inline(always)]
    pub fn version(&self) -> u64 {
        self.version.load(Acquire) // pair A
    }

    /// Whether what was read since `version` was loaded is still true.
    #[inline(always)]
    pub fn stands(&self, version: u64) -> bool {
        self.version.load(Relaxed) == version // pair B
    }

    /// Locks the type and keeps its tag: enough to rebind one plain value to another, or to list a subclass.
    pub fn lock(&self) -> MutexGuard<'_, Subclasses<T>> {
        self.subclasses.lock() // type lock
    }
}

/// A handle on a type, valid for `'a`.
pub trait Node<'a>: Copy + 'a {
    fn tag(self) -> &'a Tag<Self>;
    /// The types whose lists of subclasses hold this one.
    fn parents(self) -> impl Iterator<Item = Self>;
}

/// The type's version, tagging it and its ancestors if need be.
#[inline]
pub fn version_of<'a, T: Node<'a>>(node: T, versions: &Versions) -> u64 {
    match node.tag().version() {
        0 => assign(node, versions),
        version => version,
    }
}

#[cold]
fn assign<'a, T: Node<'a>>(node: T, versions: &Versions) -> u64 {
    let untagged_parent = |node: T| node.parents().find(|parent| parent.tag().version() == 0);
    let mut pending = Vec::new();
    let mut current = node;
    loop {
        if let Some(parent) = untagged_parent(current) {
            pending.push(std::mem::replace(&mut current, parent));
            continue;
        }
        let enlisted_under: Vec<u64> = current.parents().map(|parent| enlist(current, parent)).collect();
        let tag = current.tag();
        let _locked = tag.lock();
        // A walk that cleared a parent has either passed this lock, and is seen here, or will clear this tag too.
        let stands = |(parent, version): (T, u64)| version != 0 && parent.tag().stands(version);
        if !current.parents().zip(enlisted_under).all(stands) {
            continue;
        }
        let mut version = tag.version();
        if version == 0 {
            version = versions.issue();
            tag.version.store(version, Release); // pair A
        }
        match pending.pop() {
            Some(child) => current = child,
            None => return version,
        }
    }
}

/// Has the next walk from `parent` visit `node`, and returns the version that this walk would clear.
fn enlist<'a, T: Node<'a>>(node: T, parent: T) -> u64 {
    let mut subclasses = parent.tag().lock();
    let enlisted = &mut subclasses.enlisted;
    if enlisted.len() == enlisted.capacity() {
        let address = |node: &T| std::ptr::from_ref(node.tag());
        enlisted.sort_unstable_by_key(address);
        enlisted.dedup_by_key(|node| address(node));
        enlisted.reserve(enlisted.len());
    }
    enlisted.push(node);
    parent.tag().version()
}

/// Runs `read` over the MRO's dicts until one version stands throughout, and returns that version too. A bare walk could
/// return a value that was hidden at every instant.
#[inline]
pub fn read_consistently<'a, T: Node<'a>, R>(node: T, versions: &Versions, mut read: impl FnMut() -> R) -> (u64, R) {
    loop {
        let version = version_of(node, versions);
        let result = read();
        if node.tag().stands(version) {
            return (version, result);
        }
    }
}

/// Changes a type: locks it, clears its tag and those of its descendants, and runs `write`. If `keeps_tag`, which runs under
/// the lock, says that the write only rebinds a plain value, the tags stay. `cleared` hears of each type that lost one.
#[inline]
pub fn change_type<'a, T: Node<'a>, R>(
    node: T,
    keeps_tag: impl FnOnce() -> bool,
    cleared: impl FnMut(T),
    write: impl FnOnce() -> R,
) -> R {
    let mut subclasses = node.tag().lock();
    if !keeps_tag() {
        type_modified(node, &mut subclasses, cleared);
    }
    write()
}

/// Clears the tags of `node` and all its descendants. The caller holds its lock, and passes the `subclasses` under it.
fn type_modified<'a, T: Node<'a>>(node: T, subclasses: &mut Subclasses<T>, mut cleared: impl FnMut(T)) {
    // A tag is cleared before descending, or a descendant could be tagged again behind the walk.
    let mut clear = |node: T| {
        let was_tagged = node.tag().version() != 0;
        if was_tagged {
            node.tag().version.store(0, Relaxed); // clear
            cleared(node);
        }
        was_tagged
    };
    if !clear(node) {
        return;
    }
    // A lock is held until its subtree is done, or a second writer could find it untagged and return early.
    let mut path: Vec<MutexGuard<'a, Subclasses<T>>> = Vec::new();
    loop {
        match path.last_mut().map_or(&mut *subclasses, |locked| locked).enlisted.pop() {
            Some(child) => {
                let locked = child.tag().lock();
                if clear(child) && !locked.enlisted.is_empty() {
                    path.push(locked);
                }
            }
            None if path.pop().is_none() => return,
            None => {}
        }
    }
}
