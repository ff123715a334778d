//! Marking: iterative, and shared with whichever stopped threads come to help.

use std::ops::Range;

use crossbeam::deque::Injector;

use super::block::Block;
use super::cell::FREE;
use super::{Heap, Raw, is_pointer};
use crate::protocol::{age::Colour, word::Word};
use crate::sync::{Acquire, AtomicBool, AtomicUsize, Backoff, Relaxed, Release};

/// Shows the marker every word of a cell that may be a pointer.
pub type TraceFn = fn(Raw, &mut Marker);

/// Longer arrays are marked in pieces, which bounds the stack and lets helpers take a part.
const PIECE_WORDS: usize = 512;
/// Cells that a marker traces between offers of work.
const SHARING_INTERVAL: usize = 1024;
const EVERYWHERE: Range<usize> = 0..usize::MAX;

/// What the markers of one heap share.
pub struct Marking {
    trace: TraceFn,
    offered: Injector<Batch>,
    /// Batches offered and not yet finished.
    outstanding: AtomicUsize,
    /// Some marker has no work.
    hungry: AtomicBool,
}

struct Batch {
    colour: Colour,
    cells: Vec<Raw>,
    pieces: Vec<&'static [Word]>,
}

impl Marking {
    pub fn new(trace: TraceFn) -> Marking {
        Marking { trace, offered: Injector::new(), outstanding: AtomicUsize::new(0), hungry: AtomicBool::new(false) }
    }

    /// Marks an offered batch if there is one, and otherwise asks for one.
    pub fn help(&self) {
        while let Some(work) = self.offered.steal().success() {
            Marker { marking: self, work, window: EVERYWHERE }.drain(|| {});
            self.outstanding.fetch_sub(1, Release);
        }
        if !self.hungry.load(Relaxed) {
            self.hungry.store(true, Relaxed);
        }
    }
}

pub struct Marker<'a> {
    marking: &'a Marking,
    work: Batch,
    /// While a card is traced, the only addresses of an array that matter.
    window: Range<usize>,
}

impl<'a> Marker<'a> {
    pub(super) fn new(marking: &'a Marking, colour: Colour) -> Marker<'a> {
        marking.hungry.store(false, Relaxed);
        Marker { marking, work: Batch { colour, cells: Vec::new(), pieces: Vec::new() }, window: EVERYWHERE }
    }

    #[inline(always)]
    pub fn visit(&mut self, bits: u64) {
        if is_pointer(bits) {
            // SAFETY: a traced word that is a pointer points to a live cell.
            let cell = unsafe { Raw::new(bits as usize) };
            if !self.is_marked(cell) {
                assert!(cell.header().kind != FREE, "a live object points to a freed cell");
                cell.header().age.mark(self.work.colour);
                Block::around(cell.address()).mark(cell);
                self.work.cells.push(cell);
            }
        }
    }

    /// Visits an array inside the cell being traced.
    #[inline]
    pub fn visit_all(&mut self, words: &[Word]) {
        if self.window != EVERYWHERE {
            let index = |address: usize| (address.saturating_sub(words.as_ptr() as usize) / 8).min(words.len());
            words[index(self.window.start)..index(self.window.end)].iter().for_each(|word| self.visit(word.load()));
        } else if words.len() > PIECE_WORDS {
            // SAFETY: the cell is marked, so it outlives this collection.
            let words = unsafe { std::mem::transmute::<&[Word], &'static [Word]>(words) };
            self.work.pieces.extend(words.chunks(PIECE_WORDS));
        } else {
            words.iter().for_each(|word| self.visit(word.load()));
        }
    }

    #[inline(always)]
    pub fn is_marked(&self, cell: Raw) -> bool {
        cell.header().age.is_marked(self.work.colour)
    }

    /// Traces the part of an old cell that lies in `window`.
    pub(super) fn retrace(&mut self, cell: Raw, window: Option<Range<usize>>) {
        self.window = window.unwrap_or(EVERYWHERE);
        (self.marking.trace)(cell, self);
        self.window = EVERYWHERE;
    }

    /// Panics if a marked cell points to one that is not.
    pub(super) fn verify(&mut self, cell: Raw) {
        self.retrace(cell, Some(0..usize::MAX - 1));
        assert!(self.work.cells.is_empty(), "a store to a cell of kind {} had no barrier", cell.header().kind);
    }

    /// Marks all that the visited cells reach, and returns when the helpers have finished too.
    pub(super) fn finish(&mut self, heap: &Heap) {
        let mut offers = 0;
        self.drain(|| {
            // Threads that stopped long ago are asleep, and worth waking only for a large job.
            offers += 1;
            if offers % 16 == 0 {
                heap.world.call_for_help();
            }
        });
        let backoff = Backoff::new();
        while self.marking.outstanding.load(Acquire) != 0 {
            self.marking.help();
            backoff.snooze();
        }
    }

    fn drain(&mut self, mut on_interval: impl FnMut()) {
        loop {
            for _ in 0..SHARING_INTERVAL {
                if let Some(cell) = self.work.cells.pop() {
                    (self.marking.trace)(cell, self);
                } else if let Some(piece) = self.work.pieces.pop() {
                    self.visit_all(piece);
                } else {
                    return;
                }
            }
            on_interval();
            if self.marking.hungry.load(Relaxed) {
                self.offer_half();
            }
        }
    }

    /// Gives away the older half, which tends to reach the most.
    fn offer_half(&mut self) {
        let Batch { colour, cells, pieces } = &mut self.work;
        let (cell_count, piece_count) = (cells.len() / 2, pieces.len() / 2);
        if cell_count + piece_count > 0 {
            self.marking.hungry.store(false, Relaxed);
            self.marking.outstanding.fetch_add(1, Relaxed);
            let (cells, pieces) = (cells.drain(..cell_count).collect(), pieces.drain(..piece_count).collect());
            self.marking.offered.push(Batch { colour: *colour, cells, pieces });
        }
    }
}
