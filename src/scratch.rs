//! Working memory outside the heap, whose size a program controls.
//!
//! Rust's own vectors abort the process when the system refuses to grow them. These ask the runtime first, which charges
//! the running call, and leave by unwinding if either says no. So no caller has to check, and pushing stays a compare.

#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::sync::OnceLock;

/// Anything smaller is not charged.
const METERED: usize = 4 << 10;
/// Whether the system has less than this to give is not worth asking.
const PROBED: usize = 1 << 20;
const SMALLEST_BUFFER: usize = 512;
/// A thread keeps so many buffers for their next use, each no larger than this.
const SPARES_KEPT: usize = 4;
const LARGEST_SPARE: usize = 256 << 10;
/// A buffer zeroes this much at a time, so that capacity which it never reaches costs no pages.
const ZEROING_STEP: usize = 16 << 10;

/// The payload of the unwinding that follows when memory is refused. The interpreter turns it into an exception.
pub struct OutOfMemory;

impl OutOfMemory {
    #[cold]
    pub fn raise() -> ! {
        std::panic::resume_unwind(Box::new(OutOfMemory))
    }
}

static METER: OnceLock<fn(usize)> = OnceLock::new();

/// `meter` is told of bytes before they are allocated, and refuses them by raising [`OutOfMemory`].
pub fn set_meter(meter: fn(usize)) {
    METER.get_or_init(|| meter);
}

#[inline]
fn charge(bytes: usize) {
    if let Some(meter) = METER.get().filter(|_| bytes >= METERED) {
        meter(bytes);
    }
}

/// Asks for leave to copy `bytes` into a `String` or a vector that other code grows, and may double.
#[inline]
pub fn admit(bytes: usize) {
    charge(bytes);
    if bytes >= PROBED && std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(bytes.saturating_mul(3)).is_err() {
        OutOfMemory::raise();
    }
}

/// Makes room for `extra` more items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, extra: usize) {
    if items.capacity() - items.len() < extra {
        grow(items, items.len().saturating_add(extra), usize::MAX);
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, needed: usize, most: usize) {
    let doubled = items.capacity().saturating_mul(2).max(SMALLEST_BUFFER / size_of::<T>());
    // The margin keeps the few items that follow a huge piece from doubling it.
    let capacity = needed.saturating_add(needed >> 10).max(doubled).min(most);
    charge((capacity - items.capacity()).saturating_mul(size_of::<T>()));
    if items.try_reserve_exact(capacity - items.len()).is_err() {
        OutOfMemory::raise();
    }
}

pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::new();
    reserve(&mut items, capacity);
    items
}

#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) {
    reserve(items, 1);
    items.push(item);
}

pub fn collect<T>(source: impl IntoIterator<Item = T>) -> Vec<T> {
    let source = source.into_iter();
    let mut items = with_capacity(source.size_hint().0);
    source.for_each(|item| push(&mut items, item));
    items
}

pub fn try_collect<T, E>(source: impl IntoIterator<Item = Result<T, E>>) -> Result<Vec<T>, E> {
    let mut items = Vec::new();
    source.into_iter().try_for_each(|item| Ok(push(&mut items, item?))).map(|()| items)
}

/// `to.copy_from_slice(from)`, with no call for the few bytes that most pieces of text have.
#[inline(always)]
pub fn copy(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..]);
    }
    assert!(to.len() == from.len());
    match from.len() {
        17.. => to.copy_from_slice(from),
        8.. => both_ends::<8>(to, from),
        4.. => both_ends::<4>(to, from),
        0 => {}
        len => [to[0], to[len / 2], to[len - 1]] = [from[0], from[len / 2], from[len - 1]],
    }
}

thread_local! {
    static SPARES: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Bytes under construction. A short-lived one costs no allocation, since it takes over the memory of the last.
pub struct ByteBuf {
    /// The contents, and then bytes of no meaning that can be lent to a writer.
    room: Vec<u8>,
    len: usize,
    max_len: usize,
}

impl ByteBuf {
    #[inline]
    pub const fn new() -> ByteBuf {
        ByteBuf::up_to(isize::MAX as usize)
    }

    /// One that is refused more than `max_len` bytes.
    #[inline]
    pub const fn up_to(max_len: usize) -> ByteBuf {
        ByteBuf { room: Vec::new(), len: 0, max_len }
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> ByteBuf {
        let mut buffer = ByteBuf::new();
        buffer.reserve(capacity);
        buffer
    }

    #[inline]
    pub fn reserve(&mut self, extra: usize) {
        if self.len.saturating_add(extra) > self.room.capacity() {
            self.enlarge(self.len.saturating_add(extra));
        }
    }

    #[inline]
    fn enlarge(&mut self, needed: usize) {
        if self.room.capacity() == 0 {
            self.take_spare();
        }
        if needed > self.max_len {
            OutOfMemory::raise();
        } else if needed > self.room.capacity() {
            grow(&mut self.room, needed, self.max_len);
        }
    }

    #[inline(never)]
    fn take_spare(&mut self) {
        let _ = SPARES.try_with(|spares| spares.borrow_mut().pop().map(|spare| self.room = spare));
    }

    #[inline(never)]
    fn leave_spare(&mut self) {
        let _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            (spares.len() < SPARES_KEPT).then(|| spares.push(std::mem::take(&mut self.room)))
        });
    }

    #[inline(never)]
    fn lengthen_room(&mut self, needed: usize) {
        self.enlarge(needed);
        if needed > self.room.len() {
            self.room.resize((needed + ZEROING_STEP).min(self.room.capacity()), 0);
        }
    }

    /// Lends `count` bytes after the contents. `advance` then keeps those that were written.
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> &mut [u8] {
        let end = self.len.saturating_add(count);
        if end > self.room.len() {
            self.lengthen_room(end);
        }
        &mut self.room[self.len..end]
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.extend_from_slice(&[byte]);
    }

    #[inline(always)]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        let len = self.len;
        match self.room.get_mut(len..len + bytes.len()) {
            Some(room) => copy(room, bytes),
            None => self.extend_past_room(bytes),
        }
        self.len = len + bytes.len();
    }

    #[cold]
    #[inline(never)]
    fn extend_past_room(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        if bytes.len() < ZEROING_STEP || self.len + bytes.len() <= self.room.len() {
            return copy(self.spare(bytes.len()), bytes);
        }
        self.room.truncate(self.len);
        self.room.extend_from_slice(bytes);
    }

    /// Appends `count` of `byte`.
    #[inline]
    pub fn pad(&mut self, byte: u8, count: usize) {
        if count > 0 {
            self.spare(count).fill(byte);
            self.advance(count);
        }
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl Drop for ByteBuf {
    #[inline]
    fn drop(&mut self) {
        if (1..=LARGEST_SPARE).contains(&self.room.capacity()) {
            self.leave_spare();
        }
    }
}

impl Default for ByteBuf {
    #[inline]
    fn default() -> ByteBuf {
        ByteBuf::new()
    }
}

impl Deref for ByteBuf {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.room[..self.len]
    }
}

impl DerefMut for ByteBuf {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.room[..self.len]
    }
}

impl Extend<u8> for ByteBuf {
    #[inline]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        bytes.into_iter().for_each(|byte| self.push(byte));
    }
}

impl FromIterator<u8> for ByteBuf {
    #[inline]
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> ByteBuf {
        let mut buffer = ByteBuf::new();
        buffer.extend(bytes);
        buffer
    }
}

impl From<&[u8]> for ByteBuf {
    fn from(bytes: &[u8]) -> ByteBuf {
        let mut buffer = ByteBuf::new();
        buffer.extend_from_slice(bytes);
        buffer
    }
}

impl fmt::Write for ByteBuf {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        Ok(self.extend_from_slice(text.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_every_length_arrive_whole_in_a_reused_buffer() {
        let source: Vec<u8> = (0..3 * ZEROING_STEP).map(|at| at as u8).collect();
        for _ in 0..2 {
            let (mut buffer, mut expected) = (ByteBuf::new(), Vec::new());
            for len in (0..40).chain([source.len(), 3]) {
                buffer.extend_from_slice(&source[..len]);
                expected.extend_from_slice(&source[..len]);
            }
            assert_eq!(*buffer, *expected);
        }
    }

    #[test]
    fn a_refusal_unwinds() {
        let is_refused = |grow: fn()| std::panic::catch_unwind(grow).unwrap_err().is::<OutOfMemory>();
        assert!(is_refused(|| ByteBuf::up_to(1 << 20).pad(0, 2 << 20)));
        assert!(is_refused(|| ByteBuf::new().pad(0, 1 << 62)));
        assert!(is_refused(|| reserve(&mut vec![0u64], usize::MAX)));
    }
}
