//! From the index of a code point to its byte offset and back, for strings that are not ASCII.
//!
//! A long string gets a table of marks: the offset of every so many code points. They are filled in from the front, as
//! far as they have been needed, and threads that race to do so write the same values. Strings that start an append
//! buffer share its table, so that indexing between appends stays linear.

use super::*;
use crate::heap::Raw;
use crate::protocol::word::Word;

const STRIDE: usize = 32;

impl Str {
    /// The byte offset of code point `index`, which may be the length.
    #[inline(always)]
    pub fn offset_of(&self, t: &Thread, index: usize) -> usize {
        if self.is_ascii() { index } else { self.find_offset(t, index) }
    }

    #[inline(never)]
    fn find_offset(&self, t: &Thread, index: usize) -> usize {
        let (text, from_end) = (self.text(), self.len() - index);
        if from_end < STRIDE / 4 {
            return text.offset_from_end(from_end);
        } else if index < 2 * STRIDE {
            return text.offset_of(index);
        } else if from_end < STRIDE {
            return text.offset_from_end(from_end);
        }
        let start = self.mark(self.marks(t), index / STRIDE);
        start + text.slice(start..).offset_of(index % STRIDE)
    }

    /// The count of code points before a byte offset.
    #[inline(always)]
    pub fn index_at(&self, t: &Thread, offset: usize) -> usize {
        if self.is_ascii() { offset } else { self.find_index(t, offset) }
    }

    #[inline(never)]
    fn find_index(&self, t: &Thread, offset: usize) -> usize {
        let text = self.text();
        if offset < 8 * STRIDE {
            return text.slice(..offset).count_code_points();
        } else if text.len() - offset < 8 * STRIDE {
            return self.len() - text.slice(offset..).count_code_points();
        }
        let (marks, latest) = (self.marks(t), offset.min(self.len()) / STRIDE);
        self.mark(marks, latest);
        // No mark before this one can be past the offset, even if all the extra bytes come early.
        let earliest = (offset.saturating_sub(text.len() - self.len()) / STRIDE).clamp(1, latest);
        let passed = earliest + marks[earliest + 1..=latest].partition_point(|mark| offset_in(mark) <= offset);
        passed * STRIDE + text.slice(offset_in(&marks[passed])..offset).count_code_points()
    }

    /// The offset of code point `nth * STRIDE`, where `nth` is not 0.
    #[inline(always)]
    fn mark(&self, marks: &[Word], nth: usize) -> usize {
        match offset_in(&marks[nth]) {
            0 => self.fill_marks(marks, nth),
            offset => offset,
        }
    }

    #[cold]
    fn fill_marks(&self, marks: &[Word], last: usize) -> usize {
        let known = marks[1..last].partition_point(|mark| mark.load() != 0);
        let mut offset = if known == 0 { 0 } else { offset_in(&marks[known]) };
        for mark in &marks[known + 1..=last] {
            offset += self.text().slice(offset..).offset_of(STRIDE);
            mark.store(Value::small(offset as i64).bits());
        }
        offset
    }

    #[inline(always)]
    fn marks<'a>(&self, t: &Thread) -> &'a [Word] {
        self.own_table().unwrap_or_else(|| self.find_table(t)).filled()
    }

    #[inline(always)]
    fn own_table(&self) -> Option<Gc<Array>> {
        let support = self.support.get().filter(|cell| Kind::of(cell.raw()) == Kind::Array)?;
        // SAFETY: its kind says so.
        Some(unsafe { Gc::from_raw(support.raw()) })
    }

    #[inline(never)]
    fn find_table(&self, t: &Thread) -> Gc<Array> {
        let table = |first: u64, len: usize| {
            let words = std::iter::once(first).chain(std::iter::repeat_n(0, len / STRIDE));
            Array::of(t, len / STRIDE + 1, words)
        };
        let holder = self.outer_holder();
        if let Some(buffer) = holder.and_then(string::Buffer::of).filter(|buffer| buffer.start() == self.address) {
            return buffer.marks.get_or_init(|| table(0, buffer.capacity));
        }
        let table = table(holder.map_or(0, |cell| cell.address() as u64), self.len());
        // SAFETY: the support is only traced, unless its kind says what it is.
        self.support.set(Some(unsafe { Gc::from_raw(table.raw()) }));
        table
    }

    /// The cell that holds the text, unless that is the string's own.
    #[inline]
    pub(super) fn outer_holder(&self) -> Option<Raw> {
        let support = self.support.get()?.raw();
        if Kind::of(support) != Kind::Array {
            return Some(support);
        }
        // SAFETY: its kind says that it is a table, whose first word is 0 or the cell whose place it took.
        unsafe {
            let first = Gc::<Array>::from_raw(support).filled()[0].load();
            (first != 0).then(|| Raw::new(first as usize))
        }
    }
}

#[inline(always)]
fn offset_in(mark: &Word) -> usize {
    mark.load() as u32 as usize
}
