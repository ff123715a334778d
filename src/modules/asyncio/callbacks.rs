//! The callbacks that wait for a future, as a chain from the newest to the oldest. The future's lock guards its links.

use crate::ops::native::prelude::*;

pub type Link = Field<Option<Gc<Callback>>>;

traced! {
    pub struct Callback {
        pub function: Value,
        pub context: Value,
        is_removed: Scalar<bool>,
        earlier: Link,
    }
}

class! {
    static CALLBACK = "_asyncio.Callback" for Callback;
}

#[inline]
pub fn push(t: &Thread, chain: &Link, function: Value, context: Value) {
    chain.set(Some(t.new(Callback { function, context, is_removed: false.into(), earlier: Field::new(chain.get()) })));
}

fn newest_first(newest: Option<Gc<Callback>>) -> impl Iterator<Item = Gc<Callback>> {
    std::iter::successors(newest, |callback| callback.earlier.get()).filter(|callback| !callback.is_removed.get())
}

/// Visits them in the order that they were added.
#[inline]
pub fn for_each(
    t: &Thread,
    newest: Option<Gc<Callback>>,
    mut visit: impl FnMut(Gc<Callback>) -> Result<()>,
) -> Result<()> {
    if newest.is_none_or(|only| only.earlier.get().is_none()) {
        return newest_first(newest).try_for_each(visit);
    }
    let all = Values::collect(t, newest_first(newest).map(Gc::value));
    all.iter().rev().filter_map(|callback| callback.cast()).try_for_each(&mut visit)
}

/// Marks those that equal `function`, and counts them. Comparing runs Python code, so this takes no lock.
pub fn mark_equal(t: &Thread, chain: &Link, function: Value) -> Result<usize> {
    let mut count = 0;
    for callback in newest_first(chain.get()) {
        if callback.function == function || ops::equal(t, callback.function, function)? {
            callback.is_removed.set(true);
            count += 1;
        }
    }
    Ok(count)
}

pub fn unlink_marked(chain: &Link) {
    let mut link = chain;
    for kept in newest_first(chain.get()) {
        link.set(Some(kept));
        link = &kept.get_ref().earlier;
    }
    link.set(None);
}
