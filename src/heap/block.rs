//! An aligned block: a descriptor, a mark byte for each cell, then cells of one size.
//!
//! A large object is a block of one cell, as long as need be, followed by a byte for each of its cards.

use std::ops::Range;

use super::cell::{FREE, Header, Raw};
use crate::os::memory::set_accessible;
use crate::sync::{AtomicU8, Relaxed};

pub const BLOCK_SIZE: usize = 32 << 10;
pub const CARD_SIZE: usize = 512;
const CACHE_LINE: usize = 64;
const POISON: u8 = 0xdb;

#[repr(C, align(64))]
struct Descriptor {
    cell_size: usize,
    /// Multiplying by it divides an offset by the cell size. It is 0 for a large object.
    reciprocal: u32,
    first_cell: u32,
    cell_count: u32,
    /// Cells below it are marked, free, or allocated since the last collection. Unmarked ones from it on are garbage.
    swept: u32,
    /// Marked cells, when last counted.
    live: u32,
    /// Cells that the sweep has found free since the last collection, and has passed over all the same.
    wasted: u32,
    /// The allocator's class of small cells.
    class: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Block(usize);

impl Block {
    /// The block of a cell, or of an address in the first `BLOCK_SIZE` bytes of one.
    #[inline(always)]
    pub fn around(address: usize) -> Block {
        Block(address & !(BLOCK_SIZE - 1))
    }

    pub fn address(self) -> usize {
        self.0
    }

    /// The bytes that a large object of `size` needs.
    pub fn large_extent(size: usize) -> usize {
        2 * CACHE_LINE + size + size.div_ceil(CARD_SIZE)
    }

    /// Divides a free block, which the caller alone has, into cells.
    pub fn format(self, class: usize, cell_size: usize) {
        set_accessible(self.0, BLOCK_SIZE, true);
        let cell_count = (BLOCK_SIZE - 2 * CACHE_LINE) / (cell_size + 1);
        self.describe(class as u32, cell_size, (1u64 << 32).div_ceil(cell_size as u64) as u32, cell_count);
        self.clear_marks();
    }

    /// Makes a large object of `large_extent(size)` zeroed bytes, which the caller alone has.
    pub fn format_large(self, size: usize) {
        self.describe(0, size, 0, 1);
        self.set_swept(1);
    }

    fn describe(self, class: u32, cell_size: usize, reciprocal: u32, cell_count: usize) {
        let first_cell = (CACHE_LINE + cell_count).next_multiple_of(CACHE_LINE) as u32;
        let descriptor = Descriptor {
            cell_size,
            reciprocal,
            first_cell,
            cell_count: cell_count as u32,
            swept: 0,
            live: 0,
            wasted: 0,
            class,
        };
        // SAFETY: the block is mapped, aligned and the caller's alone.
        unsafe { self.descriptor().write(descriptor) };
    }

    #[inline(always)]
    fn descriptor(self) -> *mut Descriptor {
        self.0 as *mut Descriptor
    }

    #[inline(always)]
    pub fn cell_size(self) -> usize {
        // SAFETY: the block is mapped, and its geometry changes only while it is free.
        unsafe { (*self.descriptor()).cell_size }
    }

    #[inline(always)]
    fn reciprocal(self) -> usize {
        // SAFETY: as in `cell_size`.
        unsafe { (*self.descriptor()).reciprocal as usize }
    }

    #[inline(always)]
    fn first_cell(self) -> usize {
        // SAFETY: as in `cell_size`.
        self.0 + unsafe { (*self.descriptor()).first_cell as usize }
    }

    pub fn cell_count(self) -> usize {
        // SAFETY: as in `cell_size`.
        unsafe { (*self.descriptor()).cell_count as usize }
    }

    pub fn class(self) -> usize {
        // SAFETY: as in `cell_size`.
        unsafe { (*self.descriptor()).class as usize }
    }

    fn swept(self) -> usize {
        // SAFETY: only the thread that allocates here, or the collector while it is stopped, uses this field.
        unsafe { (*self.descriptor()).swept as usize }
    }

    fn set_swept(self, index: usize) {
        // SAFETY: as in `swept`.
        unsafe { (*self.descriptor()).swept = index as u32 };
    }

    pub fn is_large(self) -> bool {
        self.reciprocal() == 0
    }

    #[inline(always)]
    fn index_of(self, address: usize) -> usize {
        ((address - self.first_cell()).wrapping_mul(self.reciprocal())) >> 32
    }

    #[inline]
    fn address_of(self, index: usize) -> usize {
        self.first_cell() + index * self.cell_size()
    }

    #[inline]
    pub fn cell(self, index: usize) -> Raw {
        // SAFETY: callers pass an index below the count, and look only at the header unless the cell is allocated.
        unsafe { Raw::new(self.address_of(index)) }
    }

    /// The cell that `address`, inside a live one, belongs to.
    #[inline]
    pub fn cell_around(self, address: usize) -> Raw {
        self.cell(self.index_of(address))
    }

    /// The allocated cell that any `address` points into. The world is stopped.
    pub fn find_allocated(self, address: usize) -> Option<Raw> {
        if !(self.first_cell()..self.address_of(self.cell_count())).contains(&address) {
            return None;
        }
        let index = self.index_of(address);
        let is_new = index < self.swept() && self.cell(index).header().kind != FREE;
        (is_new || self.marks()[index] != 0).then(|| self.cell(index))
    }

    #[inline(always)]
    pub fn mark(self, cell: Raw) {
        let mark = (self.0 + CACHE_LINE + self.index_of(cell.address())) as *const AtomicU8;
        // SAFETY: each cell has a mark byte, which racing markers write atomically.
        unsafe { (*mark).store(1, Relaxed) };
    }

    fn marks<'a>(self) -> &'a [u8] {
        // SAFETY: the bytes are in the block, and no marker is running.
        unsafe { std::slice::from_raw_parts((self.0 + CACHE_LINE) as *const u8, self.cell_count()) }
    }

    pub fn clear_marks(self) {
        // SAFETY: the bytes are in the block, which is free or whose world is stopped.
        unsafe { ((self.0 + CACHE_LINE) as *mut u8).write_bytes(0, self.cell_count()) };
    }

    pub fn marked_cells(self) -> impl Iterator<Item = Raw> {
        memchr::memchr_iter(1, self.marks()).map(move |index| self.cell(index))
    }

    /// Starts the sweep anew after a collection. Returns how many cells live, and how many did before.
    pub fn recount(self) -> (usize, usize) {
        let live = self.marks().iter().map(|&mark| u16::from(mark)).sum::<u16>();
        self.set_swept(0);
        // SAFETY: the world is stopped.
        let before = unsafe { std::mem::replace(&mut (*self.descriptor()).live, live.into()) };
        (live.into(), before as usize)
    }

    /// The cells that the last sweep could not use. It forgets them.
    pub fn take_wasted(self) -> usize {
        // SAFETY: the world is stopped.
        unsafe { std::mem::take(&mut (*self.descriptor()).wasted) as usize }
    }

    /// Sweeps on to the next run of at most `max_cells` free cells, and zeroes it.
    pub fn next_run(self, max_cells: usize) -> Option<Range<usize>> {
        let (marks, size) = (self.marks(), self.cell_size());
        loop {
            let from = self.swept();
            let start = from + leading(1, &marks[from..]);
            if start == marks.len() {
                return None;
            }
            let end = start + leading(0, &marks[start..]);
            // A new object is written often, so it shares no cache line with an old one that other threads may read.
            let (mut first, mut last) = (start, end);
            while first < last && start > 0 && marks[start - 1] != 0 && self.share_line(start - 1, first) {
                first += 1;
            }
            while first < last && end < marks.len() && self.share_line(last - 1, end) {
                last -= 1;
            }
            let swept = if last - first > max_cells { first + max_cells } else { end };
            last = last.min(swept);
            (start..first).chain(last..swept).for_each(|index| self.set_free(index));
            self.set_swept(swept);
            // SAFETY: as in `swept`.
            unsafe { (*self.descriptor()).wasted += (swept - start - (last - first)) as u32 };
            if first < last {
                set_accessible(self.address_of(first), (last - first) * size, true);
                // SAFETY: the cells are unmarked and were not yet swept, so nothing points to them.
                unsafe { (self.address_of(first) as *mut u8).write_bytes(0, (last - first) * size) };
                return Some(self.address_of(first)..self.address_of(last));
            }
        }
    }

    fn share_line(self, lower: usize, upper: usize) -> bool {
        (self.address_of(lower + 1) - 1) / CACHE_LINE == self.address_of(upper) / CACHE_LINE
    }

    fn set_free(self, index: usize) {
        if self.cell(index).header().kind != FREE {
            // SAFETY: the cell is garbage.
            unsafe { (*(self.address_of(index) as *mut Header)).kind = FREE };
        }
    }

    /// Overwrites the garbage, so that a pointer that the collector missed is soon noticed.
    pub fn poison(self, only_new: bool) {
        let extent = if only_new { self.swept() } else { self.cell_count() };
        for index in memchr::memchr_iter(0, &self.marks()[..extent]) {
            let (start, size) = (self.address_of(index), self.cell_size());
            set_accessible(start, size, true);
            // SAFETY: the cell is garbage.
            unsafe { (start as *mut u8).write_bytes(POISON, size) };
            self.set_free(index);
            // The sweep and the stack scan still read the header. A large object is about to be unmapped.
            set_accessible(start + size_of::<Header>(), size - size_of::<Header>(), self.is_large());
        }
    }

    /// The card byte and the addresses of card `index` of a large object.
    pub fn card<'a>(self, index: usize) -> (&'a AtomicU8, Range<usize>) {
        let start = self.first_cell() + index * CARD_SIZE;
        // SAFETY: `large_extent` leaves a byte for each card after the cell.
        (unsafe { &*((self.address_of(1) + index) as *const AtomicU8) }, start..start + CARD_SIZE)
    }
}

/// How many of the first marks are `mark`. Most runs are too short to repay a call to `memchr`.
#[inline(always)]
fn leading(mark: u8, marks: &[u8]) -> usize {
    let (words, rest) = marks.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ u64::from_le_bytes([mark; 8]);
        if differences != 0 {
            return index * 8 + differences.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&other| other == mark).count()
}
