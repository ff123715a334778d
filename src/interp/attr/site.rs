//! Where plans are kept: up to four in a site, which all threads share, and any others in the thread's own cache.

use super::plan::{Key, Plan, PlanKind};
use crate::object::*;
use crate::protocol::seqlock::Entry;

/// Mixed into a name, to key the thread's cache.
pub const LOAD: u64 = 0;
pub const STORE: u64 = 1;

#[inline(always)]
fn entry_for(site: &Site, key: Key) -> Option<&Entry> {
    if key.fits(site.first.guard()) {
        Some(&site.first)
    } else {
        site.others().iter().find(|entry| key.fits(entry.guard()))
    }
}

#[inline(always)]
pub fn in_site(site: &Site, key: Key) -> Option<Plan> {
    Plan::read(entry_for(site, key)?).filter(|plan| key.fits(plan.guard) && plan.kind() != PlanKind::Empty)
}

#[inline(always)]
pub fn in_thread(t: &Thread, site: &Site, key: Key, access: u64) -> Option<Plan> {
    let name = site.name.bits() ^ access;
    let check = |own: OwnPlan| {
        (own.key == name && key.fits(own.guard)).then_some(Plan { guard: own.guard, payload: own.payload })
    };
    let [newer, older] = t.lookups.plans(key.bits(), name);
    if let Some(plan) = check(newer.get()) { Some(plan) } else { check(older.get()) }
}

pub fn remember(t: &Thread, site: &Site, access: u64, Plan { guard, payload }: Plan) {
    let key = site.name.bits() ^ access;
    let [newer, older] = t.lookups.plans(Key::of(Plan { guard, payload }).bits(), key);
    older.set(newer.replace(OwnPlan { key, guard, payload }));
}

/// For a fast path. A site with room left must miss, so that it learns the type.
#[inline(always)]
pub fn find_plan(t: &Thread, site: &Site, key: Key, access: u64) -> Option<Plan> {
    if site.is_megamorphic() { in_thread(t, site, key, access) } else { in_site(site, key) }
}

/// As `find_plan`, for a plan of one word.
#[inline(always)]
pub fn find_guard(t: &Thread, site: &Site, key: Key, access: u64) -> Option<u64> {
    // The first entry still serves the type that it has, which is often the commonest.
    let first = site.first.guard();
    if key.fits(first) {
        Some(first)
    } else if site.is_megamorphic() {
        Some(in_thread(t, site, key, access)?.guard)
    } else {
        site.others().iter().map(Entry::guard).find(|&guard| key.fits(guard))
    }
}

/// Writes `plan` to the site, and tells whether it is the only one there. `owner` identifies the class, or the module,
/// so that a dead version is replaced and not counted as another type.
pub fn install(site: &Site, owner: u64, plan: Plan) -> bool {
    let Some((entry, is_new)) = site.entry_of(owner) else {
        site.record_miss(MissReason::TooManyTypes);
        site.back_off();
        return false;
    };
    if !is_new {
        site.back_off();
    }
    if Plan::read(entry) != Some(plan) {
        entry.write(plan.guard, plan.payload);
    }
    site.others().is_empty()
}
