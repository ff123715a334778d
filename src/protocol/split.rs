//! The values of a split dict, which live in the instance and are stored to without a lock.
//!
//! State:     a slot is `EMPTY` (never used), a value, a `HOLE` (skipped or deleted) or `MOVED` (to an unsplit dict). The
//!            slot alone says whether an attribute exists.
//! Order:     slots that are not `EMPTY` form a prefix. So filling the slot after the prefix extends the order of the
//!            keys and needs no record; filling a `HOLE` does not, and the storer records the order under the dict's lock.
//! Plain:     while a type is plain, warm stores to its instances are plain stores, which a move would lose. A mover
//!            first marks the type draining, clears its tag and waits out a handshake. Stores are then guarded for good.
//! Moving:    under the dict's lock, swap each slot with `MOVED`. Whoever meets that mark waits for the lock and retries.
//! All pairs are those of `Word`.

use super::word::Word;
use crate::sync::{Acquire, AtomicU8, Release};

const EMPTY: u64 = 0;
const HOLE: u64 = 1;
const MOVED: u64 = 3;

#[inline(always)]
pub fn is_value(bits: u64) -> bool {
    bits > MOVED
}

/// The values have gone to an unsplit dict, or are on their way.
#[derive(Debug, PartialEq)]
pub struct Moved;

pub fn load(slot: &Word) -> Result<Option<u64>, Moved> {
    match slot.load() {
        MOVED => Err(Moved),
        bits => Ok(is_value(bits).then_some(bits)),
    }
}

/// Whether a slot that holds `current` may be written with no record of order. `previous` is the slot before, if any.
#[inline(always)]
fn keeps_order(current: u64, previous: Option<&Word>) -> bool {
    is_value(current) || (current == EMPTY && previous.map(Word::load) != Some(EMPTY))
}

/// The warm store of a plain type.
#[inline(always)]
pub fn store_plain(slot: &Word, previous: Option<&Word>, bits: u64) -> bool {
    let allowed = keeps_order(slot.load(), previous);
    if allowed {
        slot.store(bits);
    }
    allowed
}

/// The warm store of a guarded type.
#[inline]
pub fn store_guarded(slot: &Word, previous: Option<&Word>, bits: u64) -> bool {
    let current = slot.load();
    keeps_order(current, previous) && slot.replace(current, bits).is_ok()
}

#[derive(Debug, PartialEq)]
pub enum Stored {
    Done,
    /// The slot has this value, and the caller did not want it replaced.
    Kept(u64),
    /// The slot is a hole: lock the dict, and call `store_locked`.
    OutOfOrder,
}

/// Stores to `slots[index]` under any policy.
#[inline]
pub fn store(slots: &[Word], index: usize, bits: u64, overwrite: bool) -> Result<Stored, Moved> {
    store_as(slots, index, bits, overwrite, false)
}

/// As `store`, under the dict's lock. Before it fills a hole it calls `record_order`, so it is never out of order.
pub fn store_locked(
    slots: &[Word],
    index: usize,
    bits: u64,
    overwrite: bool,
    record_order: impl FnOnce(),
) -> Result<Stored, Moved> {
    match store(slots, index, bits, overwrite)? {
        Stored::OutOfOrder => record_order(),
        stored => return Ok(stored),
    }
    store_as(slots, index, bits, overwrite, true)
}

/// The key at `position` in the order of insertion. The low half of each word of `order` is the index of one of the first
/// so many keys; later keys follow in their own order.
pub fn index_at(order: &[Word], position: usize) -> usize {
    order.get(position).map_or(position, |index| index.load() as u32 as usize)
}

/// The order of the first `used` keys once the one at `index` has been inserted again.
pub fn moved_to_end(order: &[Word], used: usize, index: usize) -> impl Iterator<Item = usize> {
    (0..used).map(|position| index_at(order, position)).filter(move |&other| other != index).chain([index])
}

fn store_as(slots: &[Word], index: usize, bits: u64, overwrite: bool, ordered: bool) -> Result<Stored, Moved> {
    let slot = &slots[index];
    loop {
        let current = slot.load();
        match current {
            MOVED => return Err(Moved),
            EMPTY => skip(&slots[..index]),
            HOLE if ordered => {}
            HOLE => return Ok(Stored::OutOfOrder),
            _ if overwrite => {}
            _ => return Ok(Stored::Kept(current)),
        }
        if slot.replace(current, bits).is_ok() {
            return Ok(Stored::Done);
        }
    }
}

/// Makes holes of the slots that were never used.
pub fn skip(slots: &[Word]) {
    for slot in &slots[used_prefix(slots)..] {
        let _ = slot.replace(EMPTY, HOLE);
    }
}

pub fn used_prefix(slots: &[Word]) -> usize {
    slots.iter().rposition(|slot| slot.load() != EMPTY).map_or(0, |last| last + 1)
}

/// Deletes the slot's value. Of racing callers, one gets it.
pub fn take(slot: &Word) -> Result<Option<u64>, Moved> {
    while let Some(bits) = load(slot)? {
        if slot.replace(bits, HOLE).is_ok() {
            return Ok(Some(bits));
        }
    }
    Ok(None)
}

/// Takes the slot's value for an unsplit dict. The type must be guarded, and the dict locked.
pub fn evacuate(slot: &Word) -> Option<u64> {
    Some(slot.swap(MOVED)).filter(|&bits| is_value(bits))
}

/// Repeats `scan` until two passes agree, since no lock keeps plain stores out. `None` if stores keep coming.
pub fn stable<S: PartialEq>(mut scan: impl FnMut() -> Result<S, Moved>) -> Result<Option<S>, Moved> {
    let mut earlier = scan()?;
    for _ in 0..8 {
        let later = scan()?;
        if later == earlier {
            return Ok(Some(later));
        }
        earlier = later;
    }
    Ok(None)
}

/// How warm sites store to the instances of one type.
pub struct StorePolicy(AtomicU8);

const PLAIN: u8 = 0;
const DRAINING: u8 = 1;
const GUARDED: u8 = 2;

impl Default for StorePolicy {
    fn default() -> StorePolicy {
        StorePolicy(AtomicU8::new(PLAIN))
    }
}

impl StorePolicy {
    /// Holds for as long as the version under which it was read.
    pub fn is_plain(&self) -> bool {
        self.0.load(Acquire) == PLAIN
    }

    /// Returns once no plain store can be in flight. `change_type` runs its argument as a change to the type. A mover that
    /// finds the type draining does not wait for the first, but shakes hands itself.
    pub fn guard(&self, change_type: impl FnOnce(&dyn Fn()), handshake: impl FnOnce()) {
        if self.0.load(Acquire) != GUARDED {
            change_type(&|| {
                let _ = self.0.compare_exchange(PLAIN, DRAINING, Release, Acquire); // drain
            });
            handshake();
            self.0.store(GUARDED, Release);
        }
    }
}
