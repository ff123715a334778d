//! The header that every cell starts with.

use std::ptr::NonNull;

use crate::protocol::{age::Age, bias::LockWord, word::Word};
use crate::sync::AtomicU8;

/// The kind of a cell that is not allocated.
pub(super) const FREE: u8 = 0;

#[repr(C)]
pub struct Header {
    pub class: Word,
    /// Never `FREE`.
    pub kind: u8,
    pub(super) age: Age,
    pub flags: AtomicU8,
    /// For the layer above: where an instance's inline values end.
    pub words: AtomicU8,
    pub(super) lock: LockWord,
}

const _: () = assert!(size_of::<Header>() == 16);

/// Whether a traced word is the address of a cell. Other words are small, or have a high bit set.
#[inline(always)]
pub const fn is_pointer(bits: u64) -> bool {
    bits.wrapping_sub(64) >> 48 == 0
}

/// The address of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Raw(NonNull<Header>);

// SAFETY: cells are shared by design: all of their mutable state is atomic or locked.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}

impl Raw {
    /// # Safety
    /// `address` is that of a cell, which stays alive while the result is used.
    #[inline(always)]
    pub unsafe fn new(address: usize) -> Raw {
        // SAFETY: no cell is at address 0.
        Raw(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: the cell is alive, by the contract of `new`.
        unsafe { self.0.as_ref() }
    }
}
