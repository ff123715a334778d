//! The memory of one heap: what it has taken from the system, and the blocks that no thread is using.

use std::alloc::Layout;
use std::collections::BTreeMap;

use super::allocator::{CLASS_COUNT, Nursery};
use super::block::{BLOCK_SIZE, Block};
use super::pauses::Pauses;
use super::{HeapStats, Raw};
use crate::os::memory::{self, Mapping};
use crate::protocol::age::Colour;

/// The first chunk is too small for a huge page, so that an idle runtime stays small.
const FIRST_CHUNK: usize = 1 << 20;
const CHUNK: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;
const MAX_SPARE_BYTES: usize = 32 << 20;

pub struct Space {
    /// By address, each with its length.
    chunks: BTreeMap<usize, (usize, Mapping)>,
    pub large: BTreeMap<usize, LargeObject>,
    pub spares: Spares,
    /// Blocks whose pages have never been touched, or were handed back.
    untouched: Vec<Block>,
    pub pool: Pool,
    /// What threads that have ended left for the next collection.
    pub orphans: Nursery,
    pub colour: Colour,
    pub stats: HeapStats,
    pub minor_pauses: Pauses,
    /// The live bytes at which the next collection is a full one.
    pub full_threshold: usize,
}

/// Blocks with room in them.
pub struct Pool {
    pub free: Vec<Block>,
    pub partial: [Vec<Block>; CLASS_COUNT],
}

impl Default for Pool {
    fn default() -> Pool {
        Pool { free: Vec::new(), partial: [const { Vec::new() }; CLASS_COUNT] }
    }
}

impl Pool {
    pub fn take(&mut self, class: usize, cell_size: usize) -> Option<Block> {
        self.partial[class].pop().or_else(|| self.free.pop().inspect(|block| block.format(class, cell_size)))
    }

    /// Files a block by its count of `live` cells. Sweeping many small gaps is slow, so one that is half full waits for
    /// a full collection, and one that is nearly full for another.
    pub fn give(&mut self, block: Block, live: usize, is_full_collection: bool) {
        let wasted = block.take_wasted();
        let (unusable, most_quarters) = if is_full_collection { (live, 3) } else { (live + wasted, 2) };
        if live == 0 {
            self.free.push(block);
        } else if unusable * 4 <= block.cell_count() * most_quarters {
            self.partial[block.class()].push(block);
        }
    }

    pub fn absorb(&mut self, other: &mut Pool) {
        self.free.append(&mut other.free);
        self.partial.iter_mut().zip(&mut other.partial).for_each(|(mine, theirs)| mine.append(theirs));
    }
}

impl Default for Space {
    fn default() -> Space {
        Space {
            chunks: BTreeMap::new(),
            large: BTreeMap::new(),
            spares: Spares::default(),
            untouched: Vec::new(),
            pool: Pool::default(),
            orphans: Nursery::default(),
            colour: Colour::FIRST,
            stats: HeapStats::default(),
            minor_pauses: Pauses::default(),
            full_threshold: super::collection::MIN_FULL_THRESHOLD,
        }
    }
}

impl Space {
    pub fn take_block(&mut self, class: usize, cell_size: usize) -> Option<Block> {
        if let Some(block) = self.pool.take(class, cell_size) {
            return Some(block);
        }
        if self.untouched.is_empty() {
            self.grow()?;
        }
        self.untouched.pop().inspect(|block| block.format(class, cell_size))
    }

    fn grow(&mut self) -> Option<()> {
        let (size, align) = if self.chunks.is_empty() { (FIRST_CHUNK, BLOCK_SIZE) } else { (CHUNK, HUGE_PAGE) };
        let chunk = Mapping::new(size, align)?;
        if size == CHUNK {
            chunk.expect_dense_use();
        }
        self.untouched.extend(blocks_of(chunk.start(), size).rev());
        self.chunks.insert(chunk.start(), (size, chunk));
        Some(())
    }

    /// Every block of small cells that has been formatted.
    pub fn blocks(&self) -> Vec<Block> {
        let mut untouched: Vec<usize> = self.untouched.iter().map(|block| block.address()).collect();
        untouched.sort_unstable();
        let all = self.chunks.iter().flat_map(|(&start, &(size, _))| blocks_of(start, size));
        all.filter(|block| untouched.binary_search(&block.address()).is_err()).collect()
    }

    /// The allocated cell that `address` points into, if any.
    pub fn find_cell(&self, address: usize) -> Option<Raw> {
        let in_chunk =
            self.chunks.range(..=address).next_back().is_some_and(|(start, (size, _))| address < start + size);
        let block = if in_chunk { Block::around(address) } else { self.large.range(..=address).next_back()?.1.block };
        block.find_allocated(address)
    }

    /// Hands the pages of free blocks back to the system, but for `keep` bytes of them.
    pub fn shrink(&mut self, keep: usize) {
        let free = &mut self.pool.free;
        free.sort_unstable_by_key(|block| block.address());
        let surplus = free.split_off((keep / BLOCK_SIZE).min(free.len()));
        for run in surplus.chunk_by(|lower, upper| lower.address() + BLOCK_SIZE == upper.address()) {
            // SAFETY: the blocks are free, and a zeroed block has no cells.
            unsafe { memory::discard(run[0].address(), run.len() * BLOCK_SIZE) };
        }
        self.untouched.extend(surplus.iter().rev());
    }
}

fn blocks_of(start: usize, size: usize) -> impl DoubleEndedIterator<Item = Block> {
    (0..size / BLOCK_SIZE).map(move |index| Block::around(start + index * BLOCK_SIZE))
}

/// The large objects freed since the last full collection began. Fresh memory would cost a fault for each page, which
/// takes longer than filling it.
#[derive(Default)]
pub struct Spares {
    by_layout: BTreeMap<usize, Vec<LargeObject>>,
    bytes: usize,
}

impl Spares {
    pub fn keep(&mut self, dead: LargeObject) {
        if self.bytes + dead.layout.size() <= MAX_SPARE_BYTES {
            self.bytes += dead.layout.size();
            self.by_layout.entry(dead.layout.size()).or_default().push(dead);
        }
    }

    pub fn take(&mut self, size: usize) -> Option<LargeObject> {
        let spare = self.by_layout.get_mut(&LargeObject::layout(size)?.size())?.pop()?;
        self.bytes -= spare.layout.size();
        Some(spare)
    }

    /// Whether sizes that nobody asks for may be keeping out the others.
    pub fn is_crowded(&self) -> bool {
        self.bytes > MAX_SPARE_BYTES / 4 * 3
    }
}

pub struct LargeObject {
    pub block: Block,
    layout: Layout,
    /// Without one, the memory is from the global allocator.
    mapping: Option<Mapping>,
}

impl LargeObject {
    /// `spare` is what `Spares::take` gave for this size.
    pub fn new(size: usize, spare: Option<LargeObject>) -> Option<LargeObject> {
        let object = spare.map_or_else(|| LargeObject::allocate(size), |spare| Some(spare.zeroed(size)))?;
        object.block.format_large(size);
        Some(object)
    }

    fn allocate(size: usize) -> Option<LargeObject> {
        let layout = LargeObject::layout(size)?;
        if size >= HUGE_PAGE {
            let mapping = Mapping::new(layout.size(), HUGE_PAGE).inspect(Mapping::expect_dense_use)?;
            return Some(LargeObject { block: Block::around(mapping.start()), layout, mapping: Some(mapping) });
        }
        // SAFETY: the size is not zero.
        let start = unsafe { std::alloc::alloc(layout) } as usize;
        (start != 0).then(|| LargeObject { block: Block::around(start), layout, mapping: None }.zeroed(size))
    }

    fn zeroed(self, size: usize) -> LargeObject {
        // SAFETY: nothing points into the memory, and the range is within its layout.
        unsafe { (self.block.address() as *mut u8).write_bytes(0, Block::large_extent(size).min(self.layout.size())) };
        self
    }

    /// Sizes go up by an eighth, so that a spare suits others than its own.
    fn layout(size: usize) -> Option<Layout> {
        let extent = (size < 1 << 46).then(|| Block::large_extent(size))?;
        let step = 1 << (extent.min(MAX_SPARE_BYTES).ilog2() - 3);
        Layout::from_size_align(extent.next_multiple_of(step), BLOCK_SIZE).ok()
    }
}

impl Drop for LargeObject {
    fn drop(&mut self) {
        if self.mapping.is_none() {
            // SAFETY: it was allocated with this layout, and nothing points into it any more.
            unsafe { std::alloc::dealloc(self.block.address() as *mut u8, self.layout) };
        }
    }
}
