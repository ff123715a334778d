//! One collection, from the stopped world to the recycled blocks. The layer above supplies its roots in between.

use std::time::{Duration, Instant};

use super::allocator::{NURSERY_BYTES, Nursery};
use super::block::Block;
use super::mutator::{COLLECT, Stopped};
use super::space::{Pool, Space, Spares};
use super::{Marker, Raw, is_pointer};
use crate::os::stack;
use crate::sync::{MutexGuard, Relaxed};

pub const MIN_FULL_THRESHOLD: usize = 16 << 20;
/// Under stress, one collection in so many verifies the barrier, and the next is a full one.
const STRESS_FULL_INTERVAL: u64 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only the young, unless the old have grown enough since the last full collection.
    AsNeeded,
    Full,
}

/// What the collector has done so far.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HeapStats {
    /// Collections of the young generation.
    pub minor_collections: u64,
    /// Collections of the whole heap.
    pub full_collections: u64,
    /// Bytes that survived the last collection. Only after a full one is none of it garbage.
    pub live_bytes: usize,
    /// Time for which the world was stopped to collect, with the wait for its threads to stop.
    pub total_pause: Duration,
    /// The part of that spent marking, which the stopped threads share. One thread does the rest.
    pub parallel_pause: Duration,
    /// The longest single collection.
    pub longest_pause: Duration,
    /// The 99th percentile of the minor collections' pauses, rounded up by at most an eighth.
    pub minor_pause_p99: Duration,
}

pub struct Collection<'a> {
    stopped: &'a Stopped<'a>,
    space: MutexGuard<'a, Space>,
    pub marker: Marker<'a>,
    is_full: bool,
    new_large: Vec<Block>,
}

impl<'a> Collection<'a> {
    /// Visits the native stacks, and for a minor collection the remembered cells.
    pub fn begin(stopped: &'a Stopped<'a>, depth: Depth, lends_slices: fn(Raw) -> bool) -> Collection<'a> {
        let heap = stopped.heap();
        let mut space = heap.space.lock();
        let is_full = depth == Depth::Full
            || space.stats.live_bytes >= space.full_threshold
            || (heap.stress != 0 && heap.collections() % STRESS_FULL_INTERVAL == 1);

        let mut young = Nursery::default();
        let mut gather = |nursery: &mut Nursery| {
            let blocks = std::mem::take(&mut nursery.blocks);
            young.absorb(nursery);
            nursery.blocks = blocks;
        };
        gather(&mut space.orphans);
        for mutator in stopped.mutators() {
            mutator.status.take(COLLECT);
            mutator.allocator.release_blocks();
            gather(&mut mutator.allocator.nursery.borrow_mut());
        }
        let new_large = young.large.iter().map(|object| object.block).collect();
        space.large.extend(young.large.into_iter().map(|object| (object.block.address(), object)));

        // Which cells are allocated is read from the marks, so this comes before they are cleared.
        let pinned = scan_native_stacks(stopped, &space, lends_slices);
        if is_full {
            space.colour = space.colour.flipped();
            all_blocks(&space).for_each(Block::clear_marks);
        }
        let mut marker = Marker::new(&heap.marking, space.colour);
        pinned.into_iter().for_each(|cell| marker.visit(cell.address() as u64));
        for (block, index) in young.cards {
            let (dirty, window) = block.card(index);
            dirty.store(0, Relaxed);
            if !is_full {
                marker.retrace(block.cell(0), Some(window));
            }
        }
        for cell in young.remembered.into_iter().filter(|_| !is_full) {
            cell.header().age.mark(space.colour);
            marker.retrace(cell, None);
        }
        Collection { stopped, space, marker, is_full, new_large }
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Marks all that the cells visited so far reach.
    pub fn mark_reachable(&mut self) {
        let started = Instant::now();
        self.marker.finish(self.stopped.heap());
        self.space.stats.parallel_pause += started.elapsed();
    }

    /// Every marked cell.
    pub fn survivors(&self) -> impl Iterator<Item = Raw> {
        all_blocks(&self.space).flat_map(Block::marked_cells)
    }

    /// Frees whatever is not marked. Small cells are swept later, by the thread that next allocates among them.
    pub fn finish(mut self) {
        let heap = self.stopped.heap();
        let is_stressed = heap.stress != 0;
        if is_stressed && heap.collections().is_multiple_of(STRESS_FULL_INTERVAL) {
            all_blocks(&self.space).flat_map(Block::marked_cells).for_each(|cell| self.marker.verify(cell));
        }
        let (space, is_full) = (&mut *self.space, self.is_full);
        let mut live_bytes = space.stats.live_bytes;
        let mut recount = |block: Block| {
            if is_stressed {
                block.poison(!is_full);
            }
            let (live, before) = block.recount();
            live_bytes = live_bytes + live * block.cell_size() - before * block.cell_size();
            live
        };

        let mut used = std::mem::take(&mut space.orphans.blocks);
        for mutator in self.stopped.mutators() {
            let (mut nursery, mut pool) = (mutator.allocator.nursery.borrow_mut(), mutator.allocator.pool.borrow_mut());
            if is_full {
                nursery.blocks.clear();
                *pool = Pool::default();
            }
            nursery.blocks.drain(..).rev().for_each(|block| pool.give(block, recount(block), is_full));
        }
        if is_full {
            space.pool = Pool::default();
            used = space.blocks();
            self.new_large = space.large.values().map(|object| object.block).collect();
        }
        used.into_iter().for_each(|block| space.pool.give(block, recount(block), is_full));
        if is_full || space.spares.is_crowded() {
            space.spares = Spares::default();
        }
        for block in self.new_large.into_iter().filter(|&block| recount(block) == 0) {
            if let Some(dead) = space.large.remove(&block.address()).filter(|_| !is_stressed) {
                space.spares.keep(dead);
            }
        }

        if is_full {
            space.full_threshold = MIN_FULL_THRESHOLD.max(live_bytes * 2);
            space.shrink(space.full_threshold - live_bytes + NURSERY_BYTES * self.stopped.mutators().count());
        }
        let (stats, pause) = (&mut space.stats, self.stopped.since.elapsed());
        if !is_full {
            space.minor_pauses.record(pause);
        }
        *(if is_full { &mut stats.full_collections } else { &mut stats.minor_collections }) += 1;
        stats.live_bytes = live_bytes;
        stats.total_pause += pause;
        stats.longest_pause = stats.longest_pause.max(pause);
        heap.collections.fetch_add(1, Relaxed);
    }
}

fn all_blocks(space: &Space) -> impl Iterator<Item = Block> {
    space.blocks().into_iter().chain(space.large.values().map(|object| object.block))
}

/// The cells that any word of the runtime's native frames may point to or into, or, if they lend slices, just past.
fn scan_native_stacks(stopped: &Stopped, space: &Space, lends_slices: fn(Raw) -> bool) -> Vec<Raw> {
    let mut found = Vec::new();
    for address in stopped.mutators().flat_map(|mutator| mutator.native_frames().step_by(size_of::<usize>())) {
        // SAFETY: the range is part of the stack of a thread that cannot return through it while the world is stopped.
        let word = unsafe { stack::peek(address) };
        if is_pointer(word as u64) {
            found.extend(space.find_cell(word));
            found.extend(space.find_cell(word - 1).filter(|&cell| lends_slices(cell)));
        }
    }
    found
}
