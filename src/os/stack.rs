//! The native stack and registers, as a conservative collector needs them.

use std::arch::asm;

/// Runs `body` with every callee-saved register copied to the stack, at or above the address that it is given.
#[inline(always)]
pub fn with_registers_spilled<R>(body: impl FnOnce(usize) -> R) -> R {
    let mut saved = std::mem::MaybeUninit::<[usize; if cfg!(target_arch = "x86_64") { 6 } else { 19 }]>::uninit();
    // SAFETY: only `saved` is written, and it has room.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]", "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]", "str x29, [x0, 80]", "stp d8, d9, [x0, 88]", "stp d10, d11, [x0, 104]",
            "stp d12, d13, [x0, 120]", "stp d14, d15, [x0, 136]",
            in("x0") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    let result = body(pointer());
    std::hint::black_box(&saved);
    result
}

/// The stack pointer. The stack grows down.
#[inline(always)]
pub fn pointer() -> usize {
    let address: usize;
    // SAFETY: reads a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) address, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) address, options(nomem, nostack, preserves_flags));
    }
    address
}

/// Reads a stack word that may be uninitialized, padding, or in use by a blocked thread, which Rust itself may not.
///
/// # Safety
/// `address` is aligned and mapped.
#[inline(always)]
pub unsafe fn peek(address: usize) -> usize {
    let word: usize;
    // SAFETY: the caller's.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("ldr {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
    }
    word
}
