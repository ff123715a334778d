//! Signals. The handler only sets a bit and writes to a pipe; a relay thread reads the pipe and tells the listener.

use std::ffi::CStr;
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::time::Duration;
use std::{mem, ptr};

use super::thread::check_code;
use crate::sync::{AcqRel, Acquire, AtomicI32, AtomicU64, Mutex, Release};

/// One more than the highest signal number.
pub const LIMIT: i32 = 65;

static PENDING: AtomicU64 = AtomicU64::new(0);
static RELAY_FD: AtomicI32 = AtomicI32::new(-1);
static WAKEUP_FD: AtomicI32 = AtomicI32::new(-1);
static LISTENER: Mutex<Option<Box<dyn Fn() + Send>>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Default,
    Ignore,
    /// Make it pending, and tell the listener.
    Catch,
}

/// A set of signals, with signal 1 in the lowest bit.
#[derive(Clone, Copy)]
pub struct SignalSet(pub u64);

impl SignalSet {
    /// `signal` is from 1 up to `LIMIT`.
    pub fn only(signal: i32) -> SignalSet {
        SignalSet(1 << (signal - 1))
    }

    /// Every signal that a program may use.
    pub fn valid() -> SignalSet {
        SignalSet::from_system(&SignalSet(u64::MAX).to_system())
    }

    pub fn iter(self) -> impl Iterator<Item = i32> {
        (1..LIMIT).filter(move |&signal| self.0 & SignalSet::only(signal).0 != 0)
    }

    fn to_system(self) -> libc::sigset_t {
        // SAFETY: the set is plain data and is emptied first. A signal that the C library reserves is refused.
        unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&mut set);
            for signal in self.iter() {
                libc::sigaddset(&mut set, signal);
            }
            set
        }
    }

    fn from_system(set: &libc::sigset_t) -> SignalSet {
        // SAFETY: the set is initialized.
        let members = (1..LIMIT).filter(|&signal| unsafe { libc::sigismember(set, signal) } == 1);
        SignalSet(members.map(|signal| SignalSet::only(signal).0).sum())
    }
}

fn check(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

extern "C" fn catch(signal: i32) {
    PENDING.fetch_or(SignalSet::only(signal).0, Release);
    // SAFETY: `errno` is this thread's own.
    let errno = unsafe { libc::__errno_location().read() };
    write_number(&RELAY_FD, signal);
    write_wakeup(signal);
    // SAFETY: as above.
    unsafe { libc::__errno_location().write(errno) };
}

/// A full descriptor loses the byte, but its reader has enough to wake for.
fn write_number(fd: &AtomicI32, signal: i32) {
    if let fd @ 0.. = fd.load(Acquire) {
        // SAFETY: the buffer has one byte, and `write` may be called from a signal handler.
        unsafe { libc::write(fd, [signal as u8].as_ptr().cast(), 1) };
    }
}

pub fn write_wakeup(signal: i32) {
    write_number(&WAKEUP_FD, signal);
}

/// Returns the descriptor before. -1 is none.
pub fn set_wakeup_fd(fd: i32) -> i32 {
    WAKEUP_FD.swap(fd, AcqRel)
}

pub fn is_blocking(fd: i32) -> io::Result<bool> {
    // SAFETY: it only reads the flags.
    Ok(check(unsafe { libc::fcntl(fd, libc::F_GETFL) })? & libc::O_NONBLOCK == 0)
}

/// Has `listener` called soon after each signal that is caught, in place of any listener before.
pub fn listen(listener: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut current = LISTENER.lock();
    if current.is_none() {
        start_relay()?;
    }
    *current = Some(Box::new(listener));
    Ok(())
}

fn start_relay() -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    let writer = writer.into_raw_fd();
    // SAFETY: the descriptor is ours.
    check(unsafe { libc::fcntl(writer, libc::F_SETFL, libc::O_NONBLOCK) })?;
    // The relay inherits this mask, so it never takes a signal that the program's threads have blocked.
    let mask = change_mask(libc::SIG_SETMASK, SignalSet::valid())?;
    let started = std::thread::Builder::new().name("signals".into()).spawn(move || {
        while let Ok(1..) = reader.read(&mut [0; 64]) {
            LISTENER.lock().iter().for_each(|listener| listener());
        }
    });
    change_mask(libc::SIG_SETMASK, mask)?;
    RELAY_FD.store(writer, Release);
    started.map(drop)
}

/// The signals caught since the last call.
pub fn take_caught() -> SignalSet {
    SignalSet(PENDING.swap(0, Acquire))
}

fn current_action(signal: i32) -> io::Result<libc::sigaction> {
    // SAFETY: the struct is plain data, and the call only fills it.
    unsafe {
        let mut action = mem::zeroed();
        check(libc::sigaction(signal, ptr::null(), &mut action)).map(|_| action)
    }
}

/// `None` if other code handles the signal.
pub fn action(signal: i32) -> Option<Action> {
    match current_action(signal).ok()?.sa_sigaction {
        libc::SIG_DFL => Some(Action::Default),
        libc::SIG_IGN => Some(Action::Ignore),
        _ => None,
    }
}

pub fn set_action(signal: i32, action: Action) -> io::Result<()> {
    let sa_sigaction = match action {
        Action::Default => libc::SIG_DFL,
        Action::Ignore => libc::SIG_IGN,
        Action::Catch => catch as extern "C" fn(i32) as usize,
    };
    let sa_mask = SignalSet(0).to_system();
    let new = libc::sigaction { sa_sigaction, sa_mask, sa_flags: libc::SA_ONSTACK, ..current_action(signal)? };
    // SAFETY: `catch` does only what a signal handler may.
    check(unsafe { libc::sigaction(signal, &new, ptr::null_mut()) }).map(drop)
}

/// Chooses whether the signal interrupts system calls or restarts them.
pub fn set_interrupting(signal: i32, interrupts: bool) -> io::Result<()> {
    let mut action = current_action(signal)?;
    action.sa_flags = action.sa_flags & !libc::SA_RESTART | if interrupts { 0 } else { libc::SA_RESTART };
    // SAFETY: the handler stays the same.
    check(unsafe { libc::sigaction(signal, &action, ptr::null_mut()) }).map(drop)
}

/// Changes the signals that this thread blocks, and returns those that it blocked before.
pub fn change_mask(how: i32, signals: SignalSet) -> io::Result<SignalSet> {
    let mut before = SignalSet(0).to_system();
    // SAFETY: both sets are initialized.
    check_code(unsafe { libc::pthread_sigmask(how, &signals.to_system(), &mut before) })?;
    Ok(SignalSet::from_system(&before))
}

/// The signals that have arrived while blocked.
pub fn held_back() -> io::Result<SignalSet> {
    let mut set = SignalSet(0).to_system();
    // SAFETY: the call only fills the set.
    check(unsafe { libc::sigpending(&mut set) }).map(|_| SignalSet::from_system(&set))
}

pub fn wait_for(signals: SignalSet) -> io::Result<i32> {
    let mut signal = 0;
    // SAFETY: the set is initialized, and the call only fills the number.
    check_code(unsafe { libc::sigwait(&signals.to_system(), &mut signal) }).map(|()| signal)
}

pub fn raise(signal: i32) -> io::Result<()> {
    // SAFETY: it has no preconditions.
    check(unsafe { libc::raise(signal) }).map(drop)
}

pub fn pause() {
    // SAFETY: it has no preconditions.
    unsafe { libc::pause() };
}

pub fn alarm(seconds: u32) -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::alarm(seconds) }
}

pub fn describe(signal: i32) -> Option<String> {
    // SAFETY: it returns null or a terminated string, which stands until this thread calls it again.
    let text = unsafe { libc::strsignal(signal).as_ref().map(|start| CStr::from_ptr(start)) }?;
    Some(text.to_string_lossy().into_owned()).filter(|text| !text.starts_with("Unknown signal"))
}

/// Returns a timer's delay and interval in seconds, and gives it `new` ones if there are any.
pub fn interval_timer(which: i32, new: Option<[Duration; 2]>) -> io::Result<(f64, f64)> {
    let to_system = |time: Duration| {
        let micros = time.as_nanos().div_ceil(1000);
        libc::timeval { tv_sec: (micros / 1_000_000) as _, tv_usec: (micros % 1_000_000) as _ }
    };
    let timer =
        |[delay, every]: [Duration; 2]| libc::itimerval { it_value: to_system(delay), it_interval: to_system(every) };
    let mut before = timer([Duration::ZERO; 2]);
    check(match new {
        // SAFETY: both structs are initialized.
        Some(new) => unsafe { libc::syscall(libc::SYS_setitimer, which, &timer(new), &raw mut before) },
        // SAFETY: as above.
        None => unsafe { libc::syscall(libc::SYS_getitimer, which, &raw mut before) },
    } as i32)?;
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Ok((seconds(before.it_value), seconds(before.it_interval)))
}
