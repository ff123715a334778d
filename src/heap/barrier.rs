//! The write barrier: it finds the old cells that point to young ones. A large cell is remembered a card at a time, so
//! that appending to a huge old list does not rescan it.

use std::ops::Range;

use super::block::{Block, CARD_SIZE};
use super::{Mutator, Raw, is_pointer};
use crate::protocol::word::Word;
use crate::sync::Relaxed;

#[inline(always)]
fn is_young(bits: u64) -> bool {
    // SAFETY: a pointer that is being stored is to a live cell.
    is_pointer(bits) && unsafe { Raw::new(bits as usize) }.header().age.is_young()
}

/// Whether `barrier` would have anything to do. Until the next safepoint, a no stays a no.
#[inline(always)]
pub fn needs_barrier(holder: Raw, bits: u64) -> bool {
    is_pointer(bits) && holder.header().age.is_clean() && is_young(bits)
}

/// Follows a store of `bits` to `word`, a part of `holder`, with no safepoint between.
#[inline(always)]
pub fn barrier(holder: Raw, word: &Word, bits: u64) {
    if needs_barrier(holder, bits) {
        let address = std::ptr::from_ref(word) as usize;
        remember(holder, address..address + 1);
    }
}

/// As `barrier`, finding the holder from the address.
///
/// # Safety
/// `word` is in the first block of a live cell.
#[inline(always)]
pub unsafe fn barrier_at(word: &Word, bits: u64) {
    #[inline(never)]
    fn with_holder(word: &Word, bits: u64) {
        let address = std::ptr::from_ref(word) as usize;
        barrier(Block::around(address).cell_around(address), word, bits);
    }
    if is_young(bits) {
        with_holder(word, bits);
    }
}

/// Follows any number of stores to `words`, a part of `holder`.
#[inline(always)]
pub fn barrier_for_range(holder: Raw, words: &[Word]) {
    if holder.header().age.is_clean() && !words.is_empty() {
        let range = words.as_ptr_range();
        remember(holder, range.start as usize..range.end as usize);
    }
}

#[cold]
#[inline(never)]
fn remember(holder: Raw, written: Range<usize>) {
    let mut nursery = Mutator::current().allocator.nursery.borrow_mut();
    let block = Block::around(holder.address());
    if !block.is_large() {
        return holder.header().age.remember(|| nursery.remembered.push(holder));
    }
    for index in (written.start - holder.address()) / CARD_SIZE..(written.end - holder.address()).div_ceil(CARD_SIZE) {
        let (dirty, _) = block.card(index);
        if dirty.load(Relaxed) == 0 {
            dirty.store(1, Relaxed);
            nursery.cards.push((block, index));
        }
    }
}
