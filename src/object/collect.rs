//! A collection as Python sees it: the roots, and what happens to the objects that die.

use std::collections::{HashSet, VecDeque};

use super::weak::WeakTable;
use super::*;
use crate::heap::{Collection, Depth, Marker, Raw, Stopped};
use crate::protocol::run_state::Phase;
use crate::protocol::version::Node;
use crate::sync::Mutex;

/// Objects whose death needs more than their memory back.
#[derive(Default)]
pub struct Newborn {
    /// They own Rust data.
    to_drop: Vec<(Raw, unsafe fn(Raw))>,
    /// They have a `__del__`.
    to_finalize: Vec<Raw>,
    weak_refs: Vec<Raw>,
}

impl Newborn {
    fn absorb(&mut self, other: &mut Newborn) {
        self.to_drop.append(&mut other.to_drop);
        self.to_finalize.append(&mut other.to_finalize);
        self.weak_refs.append(&mut other.weak_refs);
    }
}

/// Python code that a collection left to run.
#[derive(Clone, Copy)]
pub enum Finalization {
    Callback { callback: Value, reference: Value },
    Delete(Value),
}

#[derive(Default)]
pub struct Mortals {
    young: Mutex<Newborn>,
    /// Looked at only by a full collection.
    old: Mutex<Newborn>,
    queue: Mutex<VecDeque<Finalization>>,
    pub weak: WeakTable,
    /// Every collection looks at them all, since an old list may have young members.
    weak_lists: Mutex<Vec<Gc<WeakList>>>,
}

impl Mortals {
    pub fn adopt(&self, newborn: &mut Newborn) {
        self.young.lock().absorb(newborn);
    }
}

impl Drop for Mortals {
    fn drop(&mut self) {
        for (cell, drop_body) in self.young.get_mut().to_drop.drain(..).chain(self.old.get_mut().to_drop.drain(..)) {
            // SAFETY: the runtime is going, and no thread is left to use the object.
            unsafe { drop_body(cell) };
        }
    }
}

/// # Safety
/// The cell holds a `T`, which is never used again.
unsafe fn drop_body<T>(cell: Raw) {
    // SAFETY: the caller's.
    unsafe { ((cell.address() + size_of::<crate::heap::Header>()) as *mut T).drop_in_place() };
}

fn value_of(cell: Raw) -> Value {
    // SAFETY: these lists hold objects, whose memory stands until the collection finishes.
    unsafe { Value::from_bits(cell.address() as u64) }
}

impl Thread {
    #[inline(always)]
    pub(super) fn drop_when_dead<T>(&self, object: Gc<T>) {
        if std::mem::needs_drop::<T>() {
            self.newborn.borrow_mut().to_drop.push((object.raw(), drop_body::<T>));
        }
    }

    /// Has the object's `__del__` called, once, when it becomes unreachable.
    pub fn finalize_when_dead(&self, object: Value) {
        if let Some(cell) = object.as_raw().filter(|&cell| instance::flags::set(cell, instance::flags::FINALIZES)) {
            self.newborn.borrow_mut().to_finalize.push(cell);
        }
    }

    /// Has a new generator closed, should it become unreachable before it finishes.
    #[inline]
    pub fn close_when_dead(&self, generator: Gc<Generator>) {
        self.newborn.borrow_mut().to_finalize.push(generator.raw());
    }

    /// Undoes `close_when_dead` if that was the last such call, as it is for a coroutine that never waited.
    #[inline]
    pub(super) fn need_not_close(&self, generator: Gc<Generator>) {
        self.newborn.borrow_mut().to_finalize.pop_if(|&mut last| last == generator.raw());
    }

    pub(super) fn clear_when_dead(&self, reference: Gc<WeakRef>) {
        self.newborn.borrow_mut().weak_refs.push(reference.raw());
    }

    pub(super) fn prune_at_collections(&self, list: Gc<WeakList>) {
        self.mortals.weak_lists.lock().push(list);
    }

    pub fn next_finalization(&self) -> Option<Finalization> {
        let due = self.mortals.queue.lock().pop_front()?;
        if let Finalization::Delete(object) = due
            && let Some(cell) = object.as_raw()
        {
            instance::flags::set(cell, instance::flags::FINALIZED);
        }
        Some(due)
    }

    /// Whether the collector has had the object's `__del__` called.
    pub fn has_finalized(&self, object: Value) -> bool {
        object.as_raw().is_some_and(|cell| instance::flags::has(cell, instance::flags::FINALIZED))
    }

    /// Queues the `__del__` of every object that still awaits one, oldest first, for the runtime's shutdown.
    pub fn finalize_all(&self) {
        self.mutator.stop_the_world(None, |stopped| {
            let mut all = self.mortals.old.lock();
            all.absorb(&mut gather_young(self, stopped));
            self.mortals.queue.lock().extend(deletions(all.to_finalize.drain(..)));
        });
    }

    /// Stops the world and collects. See `Mutator::poll` for `scan_from`.
    pub fn collect(&self, depth: Depth, scan_from: Option<usize>) {
        let before = self.heap.collections();
        self.mutator.stop_the_world(scan_from, |stopped| {
            if depth == Depth::Full || self.heap.collections() == before {
                collect(self, stopped, depth, |_| {});
            }
        });
        self.drop_released();
    }

    /// Collects everything, and returns the live objects that pass `wanted`, which must not allocate.
    pub fn find_objects(&self, wanted: impl Fn(Value) -> bool) -> Values<'_> {
        let found = self.mutator.stop_the_world(None, |stopped| {
            let mut found = Vec::new();
            collect(self, stopped, Depth::Full, |collection| {
                let objects = collection.survivors().filter(|&cell| !Kind::of(cell).is_internal());
                found.extend(objects.filter(|&cell| wanted(value_of(cell))));
            });
            Values::collect(self, found.into_iter().map(value_of))
        });
        self.drop_released();
        found
    }
}

fn needs_deletion(cell: Raw) -> bool {
    let class = Type::of(cell);
    class.has(ClassFlags::FINALIZES) || class.layout.def.finalizes_if.is_none_or(|is_due| is_due(value_of(cell)))
}

/// Oldest first. Then the files, newest first, since a buffer is made after the stream that it writes to.
fn deletions(cells: impl Iterator<Item = Raw>) -> impl Iterator<Item = Finalization> {
    let cells = cells.filter(|&cell| needs_deletion(cell));
    let (last, first): (Vec<_>, Vec<_>) = cells.partition(|&cell| Type::of(cell).has(ClassFlags::FINALIZES_LAST));
    first.into_iter().chain(last.into_iter().rev()).map(|cell| Finalization::Delete(value_of(cell)))
}

/// Whether Rust code may hold on to the cell by nothing but the end of a slice of it. For the kinds that it never does,
/// a pointer to the next cell must not count, or `del x; gc.collect()` would depend on the neighbour of `x`.
fn lends_slices(cell: Raw) -> bool {
    !matches!(Kind::of(cell), Kind::Instance | Kind::Function | Kind::Generator | Kind::Type)
}

fn gather_young(t: &Thread, stopped: &Stopped) -> Newborn {
    let mut young = std::mem::take(&mut *t.mortals.young.lock());
    Thread::all(stopped).for_each(|thread| young.absorb(&mut thread.newborn.borrow_mut()));
    young
}

fn collect(t: &Thread, stopped: &Stopped, depth: Depth, inspect: impl FnOnce(&Collection)) {
    let mut collection = Collection::begin(stopped, depth, lends_slices);
    let (mut queue, mut old) = (t.mortals.queue.lock(), t.mortals.old.lock());
    let mut mortal = gather_young(t, stopped);
    let is_full = collection.is_full();
    if is_full {
        old.absorb(&mut mortal);
        mortal = std::mem::take(&mut old);
        Thread::all(stopped).for_each(|thread| thread.lookups.clear());
    }

    let marker = &mut collection.marker;
    t.roots().trace(marker);
    t.watchers.trace(marker);
    // Before the threads' handles: see `handles`.
    t.persistent.trace(marker);
    t.interner.trace_young(marker, is_full);
    Thread::all(stopped).for_each(|thread| thread.trace_roots(marker));
    queue.iter().for_each(|pending| pending.trace(marker));
    collection.mark_reachable();

    // Weak references die before finalizers can bring their referents back.
    let (marker, queued) = (&mut collection.marker, queue.len());
    let references = || mortal.weak_refs.iter().filter_map(|&cell| value_of(cell).cast::<WeakRef>());
    for reference in references().rev() {
        if let Some(callback) = t.mortals.weak.clear_if_dead(reference, marker) {
            queue.push_back(Finalization::Callback { callback, reference: reference.into() });
        }
    }
    let mut weak_lists = t.mortals.weak_lists.lock();
    weak_lists.iter().for_each(|list| list.forget_dead(marker, is_full));
    let has_finished = |cell| value_of(cell).cast::<Generator>().is_some_and(|it| it.phase() == Phase::Finished);
    mortal.to_finalize.retain(|&cell| !has_finished(cell));
    let dead = mortal.to_finalize.extract_if(.., |&mut cell| !marker.is_marked(cell));
    queue.extend(deletions(dead));
    t.finalizations.set(t.finalizations.get() + queue.len() - queued);
    queue.range(queued..).for_each(|pending| pending.trace(marker));
    collection.mark_reachable();

    let marker = &collection.marker;
    t.mortals.weak.forget_dead(references(), marker);
    weak_lists.retain(|list| marker.is_marked(list.raw()));
    mortal
        .weak_refs
        .retain(|&cell| marker.is_marked(cell) && value_of(cell).cast::<WeakRef>().is_some_and(|r| r.is_alive()));
    drop_dead(&mut mortal, marker);
    if is_full {
        t.interner.forget_dead(marker);
    }
    old.absorb(&mut mortal);
    if !queue.is_empty() {
        t.mutator.status.request(requests::FINALIZE);
    }
    inspect(&collection);
    collection.finish();
}

fn drop_dead(mortal: &mut Newborn, marker: &Marker) {
    let dead: Vec<_> = mortal.to_drop.extract_if(.., |&mut (cell, _)| !marker.is_marked(cell)).collect();
    let dead_classes = dead.iter().filter_map(|&(cell, _)| value_of(cell).cast::<Type>());
    let bereaved: HashSet<Raw> = dead_classes.flat_map(|class| class.parents()).map(Gc::raw).collect();
    for parent in bereaved.into_iter().filter_map(|cell| value_of(cell).cast::<Type>()) {
        parent.tag.lock().retain(|subclass| marker.is_marked(subclass.raw()));
    }
    for (cell, drop_body) in dead {
        // SAFETY: the object is unreachable, even from a finalizer.
        unsafe { drop_body(cell) };
    }
}

impl Trace for Finalization {
    fn trace(&self, marker: &mut Marker) {
        match *self {
            Finalization::Callback { callback, reference } => [callback, reference].trace(marker),
            Finalization::Delete(object) => object.trace(marker),
        }
    }
}
