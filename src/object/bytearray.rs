//! Mutable bytes: the body of a `bytearray`, and the storage of every other mutable buffer.
//!
//! Every access holds the object's lock. A snapshot borrows the bytes where they lie and freezes them, so that a later
//! write to them first moves the array to a new block. Appending, and deleting from the front, touch no frozen byte.

use std::ops::{Deref, Range};

use super::*;
use crate::heap::Locked;
use crate::scratch::copy;

traced! {
    pub struct ByteArray {
        /// Python has seen only its frozen bytes.
        block: Field<Gc<Bytes>>,
        start: Scalar<usize>,
        len: Scalar<usize>,
        /// The block never changes before this offset.
        frozen: Scalar<usize>,
        /// How many views forbid a change of length.
        pins: Scalar<usize>,
    }
}

/// The locked bytes. Hold it across no safepoint.
pub struct ByteGuard<'t> {
    t: &'t Thread,
    array: Gc<ByteArray>,
    _lock: Locked<'t>,
}

impl ByteArray {
    /// A body of `len` zero bytes, as `fill` leaves them.
    #[inline]
    pub fn filled(t: &Thread, len: usize, fill: impl FnOnce(&mut [u8])) -> ByteArray {
        let block = Field::new(if len == 0 { Bytes::new(t, b"") } else { Bytes::filled(t, len, fill) });
        ByteArray { block, start: 0.into(), len: len.into(), frozen: 0.into(), pins: 0.into() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Gc<ByteArray> {
    /// Locks it, to read or to write. May be a safepoint.
    #[inline(always)]
    pub fn bytes(self, t: &Thread) -> ByteGuard<'_> {
        ByteGuard { t, array: self, _lock: self.lock(t) }
    }

    /// As `bytes`, unless that would be a safepoint.
    #[inline(always)]
    pub fn try_bytes(self, t: &Thread) -> Option<ByteGuard<'_>> {
        Some(ByteGuard { t, array: self, _lock: t.mutator.try_lock(self.raw())? })
    }
}

impl Deref for ByteGuard<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are in the block, and only the holder of the lock writes them.
        unsafe { std::slice::from_raw_parts(self.first(), self.array.len()) }
    }
}

impl ByteGuard<'_> {
    #[inline]
    fn first(&self) -> *mut u8 {
        (self.array.block.get().address + self.array.start.get()) as *mut u8
    }

    /// How long it can grow in its block.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.array.block.get().as_slice().len() - self.array.start.get()
    }

    /// The bytes in `range` as they are now, for as long as they are wanted.
    pub fn snapshot<'a>(&self, range: Range<usize>) -> &'a [u8] {
        let part = &self[range.clone()];
        if part.len() * 2 <= self.len() {
            return Bytes::new(self.t, part).as_slice();
        }
        self.freeze(range.end);
        // SAFETY: frozen bytes never change, and the reference keeps their block alive.
        unsafe { std::slice::from_raw_parts(part.as_ptr(), part.len()) }
    }

    /// The bytes in `range`, as an object. If they are long and most of the block, it borrows them.
    #[inline]
    pub fn to_bytes(&self, range: Range<usize>) -> Gc<Bytes> {
        let part = &self[range.clone()];
        let bytes = self.array.block.get().excerpt(self.t, part);
        if bytes.as_slice().as_ptr() == part.as_ptr() {
            self.freeze(range.end);
        }
        bytes
    }

    #[inline]
    fn freeze(&self, len: usize) {
        let end = self.array.start.get() + len;
        if end > self.array.frozen.get() {
            self.array.frozen.set(end);
        }
    }

    /// The bytes in `range`, to be changed. Panics if out of bounds.
    #[inline]
    pub fn edit(&mut self, range: Range<usize>) -> &mut [u8] {
        let len = self[range.clone()].len();
        if self.array.start.get() + range.start < self.array.frozen.get() {
            self.relocate(self.len());
        }
        // SAFETY: the range is in bounds, no snapshot covers it, and the lock is held.
        unsafe { std::slice::from_raw_parts_mut(self.first().add(range.start), len) }
    }

    #[cold]
    fn relocate(&mut self, capacity: usize) {
        let block = Bytes::filled(self.t, capacity, |room| room[..self.len()].copy_from_slice(self));
        self.array.block.set(block);
        self.array.start.set(0);
        self.array.frozen.set(0);
    }

    /// Replaces `range` by `len` bytes of any content, and lends them to be filled. Panics if out of bounds.
    #[inline]
    pub fn make_room(&mut self, range: Range<usize>, len: usize) -> Result<&mut [u8]> {
        let (array, removed, old_len) = (self.array, self[range.clone()].len(), self.len());
        let new_len = old_len - removed + len;
        if len != removed {
            self.check_resizable()?;
            let capacity = array.block.get().as_slice().len();
            if range.start == 0 && len < removed {
                array.start.set(array.start.get() + removed - len);
            } else {
                if array.start.get() + new_len > capacity {
                    self.relocate(new_len.max(old_len + old_len.min(old_len / 2 + 4096) + 48));
                }
                if range.end < old_len {
                    array.len.set(old_len.max(new_len));
                    self.edit(range.start..old_len.max(new_len)).copy_within(removed..old_len - range.start, len);
                }
            }
            array.len.set(new_len);
            if new_len + 64 < capacity / 4 {
                self.relocate(new_len);
            }
        }
        Ok(if len == 0 { &mut [] } else { self.edit(range.start..range.start + len) })
    }

    /// Replaces `range` by `new`. Panics if out of bounds.
    pub fn splice(&mut self, range: Range<usize>, new: &[u8]) -> Result<()> {
        self.make_room(range, new.len()).map(|room| copy(room, new))
    }

    #[inline(always)]
    pub fn extend(&mut self, new: &[u8]) -> Result<()> {
        let (array, len) = (self.array, self.len());
        if len + new.len() > self.capacity() || array.start.get() + len < array.frozen.get() || array.pins.get() > 0 {
            return self.splice(len..len, new);
        }
        // SAFETY: the bytes are in the block, no snapshot covers them, and the lock is held.
        copy(unsafe { std::slice::from_raw_parts_mut(self.first().add(len), new.len()) }, new);
        Ok(array.len.set(len + new.len()))
    }

    /// Takes `contents` for its own, and copies them only when they are first written.
    pub fn share(&mut self, contents: Gc<Bytes>) -> Result<()> {
        self.check_resizable()?;
        self.array.block.set(contents);
        self.array.start.set(0);
        self.array.len.set(contents.as_slice().len());
        self.array.frozen.set(contents.as_slice().len());
        Ok(())
    }

    /// Becomes `len` zeros, in a new block, whose pages are not touched if it is large.
    pub fn reset(&mut self, len: usize) -> Result<()> {
        self.share(Bytes::filled(self.t, len, |_| ())).map(|()| self.array.frozen.set(0))
    }

    /// Cuts it short, or pads it with zeros.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        let kept = len.min(self.len());
        self.make_room(kept..self.len(), len - kept).map(|room| room.fill(0))
    }

    #[inline]
    pub fn check_resizable(&self) -> Result<()> {
        if self.array.pins.get() > 0 {
            raise!(BufferError, "Existing exports of data: object cannot be re-sized");
        }
        Ok(())
    }

    /// Forbids any change of length, or takes back one such ban.
    pub fn set_pinned(&mut self, is_pinned: bool) {
        self.array.pins.set(self.array.pins.get().saturating_add_signed(if is_pinned { 1 } else { -1 }));
    }
}
