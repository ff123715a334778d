//! Zeroed pages from the system.

use std::ptr::NonNull;

/// Address space that costs memory only where it is touched.
pub struct Mapping {
    base: NonNull<u8>,
    mapped: usize,
    start: usize,
}

// SAFETY: a mapping is plain memory, tied to no thread.
unsafe impl Send for Mapping {}

impl Mapping {
    /// `None` if the system refuses. `align` is a power of two.
    pub fn new(size: usize, align: usize) -> Option<Mapping> {
        let mapped = size.checked_add(align)?;
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: an anonymous mapping at an address of the system's choice touches nothing that exists.
        let base = unsafe { libc::mmap(std::ptr::null_mut(), mapped, access, flags, -1, 0) };
        let base = NonNull::new(base.cast::<u8>()).filter(|_| base != libc::MAP_FAILED)?;
        Some(Mapping { base, mapped, start: (base.as_ptr() as usize).next_multiple_of(align) })
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// Asks for huge pages, which spare a fault for every 4 KiB of a mapping that will be filled.
    pub fn expect_dense_use(&self) {
        #[cfg(target_os = "linux")]
        // SAFETY: the range is this mapping, and the advice changes no contents.
        unsafe {
            libc::madvise(self.base.as_ptr().cast(), self.mapped, libc::MADV_HUGEPAGE)
        };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is the one that `new` mapped, and its owner has finished with it.
        unsafe { libc::munmap(self.base.as_ptr().cast(), self.mapped) };
    }
}

/// Hands pages back to the system, and keeps their addresses.
///
/// # Safety
/// The range lies in a live mapping, and nothing depends on its contents.
pub unsafe fn discard(start: usize, size: usize) {
    // SAFETY: the caller's.
    unsafe { libc::madvise(start as *mut libc::c_void, size, libc::MADV_DONTNEED) };
}

/// Has the C allocator keep a few freed megabytes. Left to itself, it may give them back and fault them in again each
/// time that a native function builds a large result.
#[cfg(feature = "cli")]
pub fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
    }
}

/// Tells AddressSanitizer, in the build that `tools/soak` makes for it, whether a range of a live mapping may be touched.
#[inline(always)]
pub fn set_accessible(start: usize, size: usize, is_accessible: bool) {
    #[cfg(address_sanitizer)]
    {
        // SAFETY: these are their signatures, and they change only the sanitizer's own records.
        unsafe extern "C" {
            safe fn __asan_poison_memory_region(start: usize, size: usize);
            safe fn __asan_unpoison_memory_region(start: usize, size: usize);
        }
        (if is_accessible { __asan_unpoison_memory_region } else { __asan_poison_memory_region })(start, size);
    }
    let _ = (start, size, is_accessible);
}
