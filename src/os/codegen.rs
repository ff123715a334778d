//! Ways to get the machine code that the dispatch loop needs, where the optimizer would write more.

use std::arch::asm;

use crate::sync::AtomicU8;

/// Stops the optimizer from unrolling or vectorizing a loop that seldom has more than a few turns.
#[inline(always)]
pub fn keep_loop_rolled() {
    // SAFETY: it is empty.
    unsafe { asm!("", options(nomem, nostack, preserves_flags)) };
}

/// A relaxed load. The optimizer follows an atomic one with an instruction to widen it, though loading has done that.
#[inline(always)]
pub fn load_widened(byte: &AtomicU8) -> usize {
    let widened: usize;
    // SAFETY: it is the instruction that a relaxed load compiles to.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("movzx {:e}, byte ptr [{}]", lateout(reg) widened, in(reg) byte, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("ldrb {:w}, [{}]", lateout(reg) widened, in(reg) byte, options(readonly, nostack, preserves_flags));
    }
    widened
}
