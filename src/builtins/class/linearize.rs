//! What follows from a class's bases: its metaclass, the base that gives its layout, and its MRO.

use super::{classes_among, hierarchy};
use crate::ops::native::prelude::*;

/// The most derived of `metaclass` and the classes of `bases`.
pub(super) fn winning_metaclass(t: &Thread, metaclass: Gc<Type>, bases: Gc<Tuple>) -> Result<Gc<Type>> {
    bases.iter().map(|base| base.class(t)).try_fold(metaclass, |winner, rival| match () {
        () if winner.inherits(rival) => Ok(winner),
        () if rival.inherits(winner) => Ok(rival),
        () => raise!(
            TypeError,
            "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the metaclasses \
             of all its bases"
        ),
    })
}

/// The first base whose layout extends those of all the others.
pub(super) fn best_base(t: &Thread, bases: Gc<Tuple>) -> Result<Gc<Type>> {
    let extends = |class: Gc<Type>, other: Gc<Type>| class.layout_chain().any(|base| base == other.solid_base());
    let mut best = None;
    for base in bases.iter() {
        let Some(base) = base.cast::<Type>() else { raise!(TypeError, "bases must be types") };
        if !base.has(ClassFlags::BASE) {
            raise!(TypeError, "type '{}' is not an acceptable base type", base.display_name());
        }
        check_complete(base)?;
        best = match best {
            Some(best) if extends(best, base) => Some(best),
            Some(best) if !extends(base, best) => raise!(TypeError, "multiple bases have instance lay-out conflict"),
            _ => Some(base),
        };
    }
    Ok(best.unwrap_or_else(|| t.class_of::<Instance>()))
}

/// Nothing may depend on a class whose first `mro()` call is still running.
fn check_complete(class: Gc<Type>) -> Result<()> {
    class.mro_tuple().map(drop).ok_or_else(|| error!(TypeError, "Cannot extend an incomplete type '{}'", class.name()))
}

/// The C3 linearization, which is what `type.mro` gives.
pub(super) fn c3(t: &Thread, class: Gc<Type>) -> Result<Values<'_>> {
    let bases = hierarchy::bases_of(t, class).items();
    let mut order = Values::from_slice(t, &[class.into()]);
    // No safepoint comes between here and the return, so these need no roots.
    let mut lists: Vec<_> = classes_among(bases).filter_map(|base| Some(hierarchy::mro_of(t, base)?.items())).collect();
    if let [only] = lists[..] {
        order.extend_from_slice(only);
        return Ok(order);
    }
    if let Some((_, twice)) = classes_among(bases).enumerate().find(|(at, base)| bases[..*at].contains(&base.value())) {
        raise!(TypeError, "duplicate base class {}", twice.name());
    }
    lists.push(bases);
    loop {
        lists.retain(|list| !list.is_empty());
        let is_free = |head: &Value| lists.iter().all(|list| !list[1..].contains(head));
        let Some(next) = lists.iter().map(|list| list[0]).find(is_free) else { break };
        order.push(next);
        lists.iter_mut().filter(|list| list[0] == next).for_each(|list| *list = &list[1..]);
    }
    if lists.is_empty() { Ok(order) } else { Err(inconsistent(&lists)) }
}

#[cold]
fn inconsistent(unmerged: &[&[Value]]) -> Error {
    let heads: Vec<_> = unmerged.iter().map(|list| list[0]).collect();
    let distinct = classes_among(&heads).enumerate().filter(|(at, head)| !heads[..*at].contains(&head.value()));
    let names: Vec<_> = distinct.map(|(_, head)| head.name().to_string()).collect();
    error!(TypeError, "Cannot create a consistent method resolution order (MRO) for bases {}", names.join(", "))
}

/// The MRO that the metaclass wants, as a new tuple, and whether an overridden `mro()` made it.
pub(super) fn resolution_order(t: &Thread, class: Gc<Type>) -> Result<(Gc<Tuple>, bool)> {
    let method = class.class().lookup(t, name!(t, "mro"));
    let is_standard = |method: Value| {
        ops::is_native_of(t, method, Kind::Type) && method.cast::<Builtin>().is_some_and(|it| it.member.name == "mro")
    };
    let Some(method) = method.filter(|&method| !is_standard(method)) else {
        return Ok((c3(t, class)?.into_tuple(), false));
    };
    let order = ops::collect(t, ops::call_bound(t, method, class.into(), Arguments::default())?)?;
    if order.is_empty() {
        raise!(TypeError, "type MRO must not be empty");
    }
    for &entry in order.iter().filter(|&&entry| entry != class.into()) {
        let Some(entry) = entry.cast::<Type>() else {
            raise!(TypeError, "mro() returned a non-class ('{}')", entry.type_name());
        };
        check_complete(entry)?;
        let mut layouts = std::iter::successors(Some(class), |&class| hierarchy::base_of(t, class));
        if !layouts.any(|base| base == entry || base == entry.solid_base()) {
            raise!(TypeError, "mro() returned base with unsuitable layout ('{}')", entry.display_name());
        }
    }
    if !order.contains(&class.into()) {
        raise!(TypeError, "mro() left out the class itself ('{}')", class.display_name());
    }
    Ok((order.into_tuple(), true))
}
