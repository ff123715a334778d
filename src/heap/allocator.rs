//! A thread's own allocator: it bumps a pointer through a zeroed run of cells, with no atomics.

use std::cell::{Cell, RefCell};

use super::block::Block;
use super::cell::{Header, Raw};
use super::space::{LargeObject, Pool};
use super::{Mutator, mutator::COLLECT};
use crate::protocol::{age::Age, bias::LockWord, word::Word};
use crate::scratch::OutOfMemory;
use crate::sync::{AtomicU8, AtomicU64, Relaxed};

/// What one thread allocates before it asks for a collection.
pub const NURSERY_BYTES: usize = 4 << 20;
/// Until a thread has allocated this much, it zeroes a page at a time. Faulting in whole blocks would dominate start-up.
const FRUGAL_BYTES: u64 = 1 << 20;
const PAGE_SIZE: usize = 4096;

const GRANULE: usize = 16;
const MIN_CELL: usize = 32;
/// Cell sizes go up by a granule until here, then by a quarter.
const LAST_FINE_CELL: usize = 256;
const MAX_CELL: usize = 8192;
const SIZE_COUNT: usize = class_of(MAX_CELL) + 1;
/// A class for each size of cell, then a second one for each fine size: see `allocate_apart`.
pub const CLASS_COUNT: usize = SIZE_COUNT + class_of(LAST_FINE_CELL) + 1;

/// The size of the cell that holds `size` bytes.
#[inline(always)]
pub const fn cell_size_for(size: usize) -> usize {
    match size {
        ..MIN_CELL => MIN_CELL,
        MIN_CELL..=LAST_FINE_CELL => size.next_multiple_of(GRANULE),
        _ if size <= MAX_CELL => size.next_multiple_of(1 << ((size - 1).ilog2() - 2)),
        _ => size,
    }
}

#[inline(always)]
const fn class_of(cell_size: usize) -> usize {
    if cell_size <= LAST_FINE_CELL {
        return cell_size / GRANULE;
    }
    let magnitude = (cell_size - 1).ilog2() as usize;
    LAST_FINE_CELL / GRANULE + (magnitude - 8) * 4 + (cell_size >> (magnitude - 2)) - 4
}

/// All that has been allocated or remembered since the last collection.
#[derive(Default)]
pub struct Nursery {
    pub blocks: Vec<Block>,
    pub large: Vec<LargeObject>,
    pub bytes: usize,
    pub remembered: Vec<Raw>,
    pub cards: Vec<(Block, usize)>,
}

impl Nursery {
    pub fn absorb(&mut self, other: &mut Nursery) {
        self.blocks.append(&mut other.blocks);
        self.large.append(&mut other.large);
        self.bytes += std::mem::take(&mut other.bytes);
        self.remembered.append(&mut other.remembered);
        self.cards.append(&mut other.cards);
    }
}

#[derive(Default)]
struct Run {
    next: Cell<usize>,
    end: Cell<usize>,
}

#[repr(C)]
pub struct Allocator {
    runs: [Run; CLASS_COUNT],
    sweeping: [Cell<Option<Block>>; CLASS_COUNT],
    pub nursery: RefCell<Nursery>,
    /// Blocks that this thread used before, and so are warm in its cache.
    pub pool: RefCell<Pool>,
    /// Bytes handed out in runs and large objects since the thread began. Atomic, so that it can be read from outside.
    total: AtomicU64,
    /// When `total` passes the first, the second is posted as a request.
    alarm: Cell<(u64, u32)>,
}

impl Default for Allocator {
    fn default() -> Allocator {
        Allocator {
            runs: std::array::from_fn(|_| Run::default()),
            sweeping: [const { Cell::new(None) }; CLASS_COUNT],
            nursery: RefCell::default(),
            pool: RefCell::default(),
            total: AtomicU64::new(0),
            alarm: Cell::new((u64::MAX, 0)),
        }
    }
}

impl Allocator {
    /// Lets go of the blocks in use, for a collection.
    pub fn release_blocks(&self) {
        for (run, block) in self.runs.iter().zip(&self.sweeping) {
            self.total.store(self.total.load(Relaxed) - (run.end.take() - run.next.take()) as u64, Relaxed);
            block.set(None);
        }
    }
}

impl Mutator {
    /// A zeroed cell of at least `size` bytes with its header written. Never a safepoint.
    #[inline(always)]
    pub fn allocate(&self, size: usize, class: u64, kind: u8, words: u8) -> Raw {
        let address = if size <= MAX_CELL { self.bump(0, cell_size_for(size)) } else { self.allocate_large(size) };
        self.write_header(address, class, kind, words)
    }

    /// As `allocate`, in blocks of their own. Cells never move, so those that tend to last and to point to one another are
    /// only close together if short-lived ones are kept from between them.
    #[inline(always)]
    pub fn allocate_apart(&self, size: usize, class: u64, kind: u8, words: u8) -> Raw {
        if size > LAST_FINE_CELL {
            std::hint::cold_path();
            return self.allocate(size, class, kind, words);
        }
        self.write_header(self.bump(SIZE_COUNT, cell_size_for(size)), class, kind, words)
    }

    #[inline(always)]
    fn bump(&self, first_class: usize, cell_size: usize) -> usize {
        let class = first_class + class_of(cell_size);
        let run = &self.allocator.runs[class];
        let address = if run.next.get() < run.end.get() { run.next.get() } else { self.start_run(class, cell_size) };
        run.next.set(address + cell_size);
        address
    }

    #[inline(always)]
    fn write_header(&self, address: usize, class: u64, kind: u8, words: u8) -> Raw {
        let (flags, words, lock) = (AtomicU8::new(0), AtomicU8::new(words), LockWord::new(self.owner.stamp()));
        // SAFETY: the cell is this thread's alone until it is published.
        unsafe {
            (address as *mut Header).write(Header {
                class: Word::new(class),
                kind,
                age: Age::young(),
                flags,
                words,
                lock,
            });
            Raw::new(address)
        }
    }

    #[cold]
    #[inline(never)]
    fn start_run(&self, class: usize, cell_size: usize) -> usize {
        let allocator = &self.allocator;
        let max_cells = match self.heap().stress {
            0 if self.allocated() < FRUGAL_BYTES => PAGE_SIZE.div_ceil(cell_size),
            0 => usize::MAX,
            // Short runs leave the poison in place.
            _ => 2,
        };
        loop {
            if let Some(run) = allocator.sweeping[class].get().and_then(|block| block.next_run(max_cells)) {
                allocator.runs[class].end.set(run.end);
                self.charge(run.len());
                return run.start;
            }
            let warm = allocator.pool.borrow_mut().take(class, cell_size);
            let block = warm.or_else(|| self.heap().space.lock().take_block(class, cell_size));
            let block = block.unwrap_or_else(|| OutOfMemory::raise());
            allocator.nursery.borrow_mut().blocks.push(block);
            allocator.sweeping[class].set(Some(block));
        }
    }

    #[inline(never)]
    fn allocate_large(&self, size: usize) -> usize {
        let spare = self.heap().space.lock().spares.take(size);
        let object = LargeObject::new(size, spare).unwrap_or_else(|| OutOfMemory::raise());
        let address = object.block.cell(0).address();
        self.allocator.nursery.borrow_mut().large.push(object);
        self.charge(size);
        address
    }

    /// Counts memory towards the next collection, including what a cell owns outside the heap.
    pub fn charge(&self, bytes: usize) {
        let allocator = &self.allocator;
        let mut nursery = allocator.nursery.borrow_mut();
        nursery.bytes += bytes;
        if nursery.bytes >= NURSERY_BYTES {
            self.status.request(COLLECT);
        }
        allocator.total.store(self.allocated() + bytes as u64, Relaxed);
        let (threshold, request) = allocator.alarm.get();
        if self.allocated() > threshold {
            self.status.request(request);
        }
    }

    /// The bytes that this thread has allocated, counted a run at a time.
    #[inline]
    pub fn allocated(&self) -> u64 {
        self.allocator.total.load(Relaxed)
    }

    /// As `allocated`, less the cells of its runs that are still free. The thread must be inside.
    pub fn allocated_exactly(&self) -> u64 {
        self.allocated() - self.allocator.runs.iter().map(|run| (run.end.get() - run.next.get()) as u64).sum::<u64>()
    }

    /// Posts `request` whenever `allocated` grows past `threshold`.
    #[inline]
    pub fn set_allocation_alarm(&self, threshold: u64, request: u32) {
        self.allocator.alarm.set((threshold, request));
    }
}
