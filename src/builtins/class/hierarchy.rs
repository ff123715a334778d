//! Giving a class its place among the others, when it is made and when its `__bases__` are assigned.
//!
//! Working out an MRO may run Python code, so it is done with no lock held, and the result is committed only if no
//! other thread has assigned any `__bases__` meanwhile. An assignment changes the order of the type locks, so it drafts
//! the places of the whole family, which only its own thread sees, then commits them with the world stopped.
//!
//! An `mro()` may itself assign `__bases__`. Starting again would never end, so the innermost assignment wins. What was
//! worked out around it may name classes that are no ancestors any more, and is committed as a custom MRO, which
//! depends on each class that it names.

use std::collections::HashMap;

use super::{classes_among, linearize};
use crate::ops::native::prelude::*;

traced! {
    /// The place that a class will have if the assignment succeeds.
    struct Draft {
        class: Gc<Type>,
        base: Gc<Type>,
        bases: Gc<Tuple>,
        mro: Option<Gc<Tuple>>,
        is_custom: bool,
        /// The class's real MRO when this was drafted. Once that is replaced, the draft is void.
        replaces: Option<Gc<Tuple>>,
    }

    /// An assignment to `__bases__` that is under way.
    struct Assignment {
        /// By the address of their class.
        drafts: Gc<Dict>,
        /// The one that called the `mro()` that started this one.
        outer: Option<Gc<Assignment>>,
    }
}

class! {
    static DRAFT = "hierarchy_draft" for Draft;
    static ASSIGNMENT = "hierarchy_assignment" for Assignment;
}

static UNDER_WAY: PerThread<Gc<Assignment>> = PerThread::new();
/// How many assignments this thread has committed.
static OWN_COMMITS: PerThread<Value> = PerThread::new();

/// How many assignments had been committed at some instant.
#[derive(Clone, Copy)]
struct Epoch {
    own: usize,
    foreign: usize,
}

impl Epoch {
    fn now(t: &Thread) -> Epoch {
        let own = OWN_COMMITS.get(t).and_then(Value::as_small).unwrap_or(0) as usize;
        Epoch { own, foreign: t.hierarchy_epoch.get() - own }
    }

    fn advance(t: &Thread) {
        OWN_COMMITS.replace(t, Some(Value::small(Epoch::now(t).own as i64 + 1)));
        t.hierarchy_epoch.increment();
    }
}

fn key_of(class: Gc<Type>) -> Value {
    Value::small(ops::hash_identity(class.into()))
}

impl Draft {
    fn stands(&self) -> bool {
        self.class.mro_tuple() == self.replaces
    }

    /// The innermost draft that this thread has for `class`.
    fn of(t: &Thread, class: Gc<Type>) -> Option<Gc<Draft>> {
        let mut assignments = std::iter::successors(UNDER_WAY.get(t), |assignment| assignment.outer);
        assignments.find_map(|assignment| assignment.draft_for(class)).filter(|draft| draft.stands())
    }
}

pub(super) fn base_of(t: &Thread, class: Gc<Type>) -> Option<Gc<Type>> {
    Draft::of(t, class).map_or_else(|| class.base(), |draft| Some(draft.base))
}

pub(super) fn bases_of(t: &Thread, class: Gc<Type>) -> Gc<Tuple> {
    Draft::of(t, class).map(|draft| draft.bases).or_else(|| class.bases_tuple()).unwrap_or_else(|| Tuple::empty(t))
}

pub(super) fn mro_of(t: &Thread, class: Gc<Type>) -> Option<Gc<Tuple>> {
    Draft::of(t, class).map_or_else(|| class.mro_tuple(), |draft| draft.mro)
}

/// Gives a new class its MRO, and lists it with its bases.
pub(super) fn place_new(t: &Thread, class: Gc<Type>) -> Result<()> {
    while class.mro_tuple().is_none() {
        let start = Epoch::now(t);
        let (mro, is_custom) = linearize::resolution_order(t, class)?;
        // An assignment stops the world, and there is no safepoint from here on.
        if Epoch::now(t).foreign == start.foreign && class.mro_tuple().is_none() {
            let is_custom = is_custom || UNDER_WAY.get(t).is_some();
            class.place(t, Hierarchy { base: class.base(), bases: bases_of(t, class), mro, is_custom });
        }
    }
    Ok(())
}

/// `class.__bases__ = bases`
pub(super) fn assign_bases(t: &Thread, class: Gc<Type>, bases: Value) -> Result<()> {
    let outer = UNDER_WAY.get(t);
    loop {
        let start = Epoch::now(t);
        let (base, bases) = check_bases(t, class, bases)?;
        let assignment = t.new(Assignment { drafts: Dict::new(t), outer });
        UNDER_WAY.replace(t, Some(assignment));
        let outcome = assignment.attempt(t, class, base, bases, start);
        UNDER_WAY.replace(t, outer);
        if outcome? {
            classes_among(&class.family(t)).for_each(|member| member.touch(t));
            return Ok(());
        }
        t.poll()?;
    }
}

fn cycle() -> Error {
    error!(TypeError, "a __bases__ item causes an inheritance cycle")
}

fn check_bases(t: &Thread, class: Gc<Type>, bases: Value) -> Result<(Gc<Type>, Gc<Tuple>)> {
    let name = class.name();
    let Some(bases) = bases.cast::<Tuple>() else {
        raise!(TypeError, "can only assign tuple to {name}.__bases__, not {}", bases.type_name());
    };
    if bases.is_empty() {
        raise!(TypeError, "can only assign non-empty tuple to {name}.__bases__, not ()");
    }
    for base in bases.iter() {
        let Some(base) = base.cast::<Type>() else {
            raise!(TypeError, "{name}.__bases__ must be tuple of classes, not '{}'", base.type_name());
        };
        let mut layouts = std::iter::successors(Some(base), |&base| base_of(t, base));
        if layouts.any(|base| base == class) || mro_of(t, base).is_some_and(|mro| mro.items().contains(&class.into())) {
            return Err(cycle());
        }
    }
    let new = linearize::best_base(t, bases)?;
    if let Some(old) = class.base().filter(|old| !old.shares_layout_with(new)) {
        let (old, new) = (old.display_name(), new.display_name());
        raise!(TypeError, "__bases__ assignment: '{new}' object layout differs from '{old}'");
    }
    Ok((new, bases))
}

impl Assignment {
    fn draft_for(&self, class: Gc<Type>) -> Option<Gc<Draft>> {
        self.drafts.get_simple(key_of(class))?.cast()
    }

    /// Tells whether it was committed, or has to start again because another thread came first.
    fn attempt(&self, t: &Thread, root: Gc<Type>, base: Gc<Type>, bases: Gc<Tuple>, start: Epoch) -> Result<bool> {
        self.draft(t, root, base, bases)?;
        loop {
            for member in classes_among(&root.family(t)).filter(|&member| self.draft_for(member).is_none()) {
                self.draft(t, member, base_of(t, member).unwrap_or(base), bases_of(t, member))?;
            }
            let outcome = t.mutator.stop_the_world(None, |_| {
                let (family, now) = (root.family(t), Epoch::now(t));
                if now.foreign != start.foreign {
                    return Some(Ok(false));
                }
                // A subclass that was made meanwhile needs a draft too.
                let drafts: Option<Vec<_>> = classes_among(&family).map(|member| self.draft_for(member)).collect();
                Some(commit(t, &drafts?, self.outer.is_some() || now.own != start.own).map(|()| true))
            });
            if let Some(outcome) = outcome {
                return outcome;
            }
            t.poll()?;
        }
    }

    fn draft(&self, t: &Thread, class: Gc<Type>, base: Gc<Type>, bases: Gc<Tuple>) -> Result<()> {
        let replaces = class.mro_tuple();
        let record = |mro, is_custom| {
            self.drafts.set(t, key_of(class), t.new(Draft { class, base, bases, mro, is_custom, replaces }).into())
        };
        record(mro_of(t, class), false)?;
        let (mro, is_custom) = linearize::resolution_order(t, class)?;
        record(Some(mro), is_custom)
    }
}

/// Places a family, given with each class after its present parents. The world is stopped.
fn commit(t: &Thread, family: &[Gc<Draft>], was_reentered: bool) -> Result<()> {
    // A class outside the family depends on none in it. So if the new parents keep to this order too, there is no
    // cycle, not even while only some of the classes have moved.
    let ranks: HashMap<u64, usize> = family.iter().map(|draft| draft.class.bits()).zip(0..).collect();
    let standing = || family.iter().enumerate().filter(|(_, draft)| draft.stands());
    for (rank, draft) in standing() {
        let ancestors = draft.mro.iter().flat_map(|mro| mro.iter()).filter(|&entry| entry != draft.class.into());
        if draft
            .bases
            .iter()
            .chain(ancestors)
            .any(|parent| ranks.get(&parent.bits()).is_some_and(|&other| other >= rank))
        {
            return Err(cycle());
        }
    }
    for (draft, mro) in standing().filter_map(|(_, draft)| Some((draft, draft.mro?))) {
        let is_custom = draft.is_custom || was_reentered;
        draft.class.place(t, Hierarchy { base: Some(draft.base), bases: draft.bases, mro, is_custom });
    }
    Epoch::advance(t);
    Ok(())
}
