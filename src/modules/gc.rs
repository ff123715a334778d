//! `_gc`, the collector's controls, which `gc` wraps.

use std::collections::HashSet;

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_gc", doc: "The controls of the garbage collector.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

/// Whether the object can refer to others, and so be part of a cycle.
fn is_container(value: Value) -> bool {
    use Kind::{Bytes, Code, Complex, Float, Int, Range, Str};
    value.as_raw().is_some() && !matches!(value.exact_kind(), Int | Float | Complex | Str | Bytes | Range | Code)
}

/// Every container but the classes that are still being made, and the dicts of classes: a store into one of those
/// would go unseen by the attribute caches.
fn all_containers(t: &Thread) -> Gc<List> {
    let found = t.find_objects(is_container);
    let classes = found.iter().filter_map(|object| object.cast::<Type>());
    let hidden: HashSet<u64> = classes
        .flat_map(|class| [Some(class.dict().bits()), class.mro_tuple().is_none().then(|| class.bits())])
        .flatten()
        .collect();
    Values::collect(t, found.iter().copied().filter(|object| !hidden.contains(&object.bits()))).into_list()
}

/// Adds what a program could reach from `object` in one step.
fn add_referents(t: &Thread, object: Value, found: &mut Values) -> Result<()> {
    let class = object.class(t);
    if let Some(tuple) = object.cast::<Tuple>() {
        found.extend_from_slice(tuple.items());
    } else if let Some(list) = object.cast::<List>() {
        found.extend_from_slice(&list.to_values(t));
    } else if let Some(dict) = object.cast::<Dict>() {
        dict.iter().for_each(|(key, value)| found.extend_from_slice(&[key, value]));
    } else if object.exact::<Set>().is_some() {
        found.extend_from_slice(&ops::collect(t, object)?);
    } else if let Some(cell) = object.cast::<Cell>() {
        found.extend_from_slice(cell.contents.get().as_slice());
    } else if let Some(method) = object.cast::<Method>() {
        found.extend_from_slice(&[method.function, method.receiver]);
    } else if let Some(function) = object.cast::<Function>() {
        found.extend_from_slice(&[function.code().into(), function.globals.into()]);
        [function.closure(), function.defaults.get()].into_iter().flatten().for_each(|part| found.push(part.into()));
    } else if let Some(described) = object.cast::<Type>() {
        described.dict().iter().for_each(|(_, value)| found.push(value));
        found.extend_from_slice(described.bases_tuple().map(Gc::value).as_slice());
        return Ok(());
    }
    let slots = (class.layout.body_words..class.layout.fixed_words).filter_map(|word| object.slot_at(word)?.get());
    slots.for_each(|value| found.push(value));
    found.extend_from_slice(object.own_dict(t, class).map(Gc::value).as_slice());
    found.extend_from_slice(class.is_mutable().then(|| class.value()).as_slice());
    Ok(())
}

functions! { FUNCTIONS:
    /// Have the whole heap collected, and the finalizers run, as soon as this call has returned.
    fn request_collection(t) -> Result<()> {
        // A file with unwritten bytes is kept alive.
        super::io::settle(t).map(|()| t.mutator.status.request(requests::FULL_COLLECTION))
    }

    /// Return the counts of minor collections, of full ones, and of the finalizers and callbacks that they found due.
    fn counts(t) -> (u64, u64, usize) {
        let stats = t.heap.stats();
        (stats.minor_collections, stats.full_collections, t.finalizations.get())
    }

    /// Return in seconds all pauses so far, the part that threads share, and the 99th percentile of the minor ones.
    fn pauses(t) -> (f64, f64, f64) {
        let stats = t.heap.stats();
        [stats.total_pause, stats.parallel_pause, stats.minor_pause_p99].map(|time| time.as_secs_f64()).into()
    }

    /// Let finalizers and weak reference callbacks run by themselves.
    fn enable(t) -> () {
        t.finalizers_enabled.set(true);
        t.mutator.status.request(requests::FINALIZE);
    }

    /// Hold back finalizers and weak reference callbacks until collect() is called. Memory is still reclaimed.
    fn disable(t) -> () { t.finalizers_enabled.set(false) }

    /// Return whether finalizers and weak reference callbacks run by themselves.
    fn isenabled(t) -> bool { t.finalizers_enabled.get() }

    /// Return whether the object can refer to others.
    fn is_tracked(t, obj: Value, /) -> bool { is_container(obj) }

    /// Return whether the collector has called the object's finalizer, which then kept it alive.
    fn is_finalized(t, obj: Value, /) -> bool { t.has_finalized(obj) }

    /// Return a list of the live objects that can refer to others.
    fn all_objects(t) -> Gc<List> { all_containers(t) }

    /// Return a list of the objects that any of the arguments refers to directly.
    fn get_referents(t, *objs) -> Result<Gc<List>> {
        let mut found = Values::new(t);
        objs.iter().try_for_each(|&object| add_referents(t, object, &mut found))?;
        Ok(found.into_list())
    }
}
