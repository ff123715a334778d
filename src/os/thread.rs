//! System threads, and the numbers that Python knows them by.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::io;

use crate::sync::{AtomicU64, Mutex, Relaxed};

/// The longest name that the system keeps for a thread, in bytes.
pub const MAX_NAME: usize = 15;

/// The threads that have an ident and have not ended.
static LIVING: Mutex<BTreeMap<u64, libc::pthread_t>> = Mutex::new(BTreeMap::new());

struct Listing(u64);

impl Drop for Listing {
    fn drop(&mut self) {
        LIVING.lock().remove(&self.0);
    }
}

thread_local! {
    static IDENT: Cell<u64> = const { Cell::new(0) };
    static LISTING: OnceCell<Listing> = const { OnceCell::new() };
}

/// Unlike a `pthread_t`, an ident is never reused, so a new thread cannot inherit the locks of a dead one.
pub fn issue_ident() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// This thread's ident, which is never 0.
#[inline]
pub fn ident() -> u64 {
    match IDENT.get() {
        0 => adopt_ident(issue_ident()),
        ident => ident,
    }
}

/// Gives a new thread the ident that was issued for it.
#[cold]
pub fn adopt_ident(ident: u64) -> u64 {
    IDENT.set(ident);
    // A thread that is already ending stays unlisted.
    if LISTING.try_with(|listing| listing.set(Listing(ident)).is_ok()) == Ok(true) {
        // SAFETY: it has no preconditions.
        LIVING.lock().insert(ident, unsafe { libc::pthread_self() });
    }
    ident
}

/// The kernel's number for this thread.
pub fn native_id() -> i32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::gettid() }
}

/// The result of a function that returns its error number.
pub(super) fn check_code(code: i32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

pub fn send_signal(ident: u64, signal: i32) -> io::Result<()> {
    let living = LIVING.lock();
    // SAFETY: a listed thread cannot end while the list is locked.
    check_code(living.get(&ident).map_or(libc::ESRCH, |&thread| unsafe { libc::pthread_kill(thread, signal) }))
}

/// Names this thread by as much of `name` as fits.
pub fn set_name(name: &[u8]) -> io::Result<()> {
    let name = CString::new(name.iter().copied().take(MAX_NAME).take_while(|&byte| byte != 0).collect::<Vec<_>>())?;
    // SAFETY: the name is terminated, and the thread is this one.
    check_code(unsafe { libc::pthread_setname_np(libc::pthread_self(), name.as_ptr()) })
}

pub fn name() -> io::Result<Vec<u8>> {
    let mut name = [0u8; MAX_NAME + 1];
    // SAFETY: the buffer has that length, and the thread is this one.
    check_code(unsafe { libc::pthread_getname_np(libc::pthread_self(), name.as_mut_ptr().cast(), name.len()) })?;
    Ok(CStr::from_bytes_until_nul(&name).map_err(io::Error::other)?.to_bytes().to_vec())
}
