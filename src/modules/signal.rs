//! `_signal`. Handlers run in the main thread, at its next safepoint.

use std::io;
use std::time::Duration;

use super::host::Capability;
use super::os_error;
use super::thread::Threads;
use crate::ops::native::prelude::*;
use crate::os::signal::{self as system, Action, LIMIT, SignalSet};
use crate::sync::{Acquire, Arc, AtomicU64, Release};

pub static MODULE: ModuleDef = ModuleDef {
    name: "_signal",
    doc: "Handlers for the signals that the process receives.",
    members: &[FUNCTIONS],
    init: Some(add_constants),
    ..ModuleDef::EMPTY
};

class! {
    static TIMER_ERROR = "signal.ItimerError", bases [exceptions::OSError], flags [BASE];
}

const DEFAULT: Value = Value::small(0);
const IGNORE: Value = Value::small(1);

traced! {
    struct Signals {
        /// By signal number. Those that the program has not set are absent.
        handlers: Gc<Dict>,
        /// A `SignalSet` of those whose handlers are due.
        due: AtomicU64,
        /// Whether the signals that the process catches are this runtime's.
        is_listening: Scalar<bool>,
    }
}

class! {
    static SIGNALS_CLASS = "_signal._state" for Signals;
}

static SIGNALS: PerRuntime<Gc<Signals>> = PerRuntime::new();

impl Signals {
    fn of(t: &Thread) -> Gc<Signals> {
        SIGNALS.get_or_init(t, || t.new(Signals { handlers: Dict::new(t), due: 0.into(), is_listening: false.into() }))
    }
}

/// A valid signal number.
#[derive(Clone, Copy)]
pub struct Signal(pub i32);

impl FromValue for Signal {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Signal>> {
        match ops::to_clamped(t, value)? {
            number if (1..LIMIT.into()).contains(&number) => Ok(Some(Signal(number as i32))),
            _ => raise!(ValueError, "signal number out of range"),
        }
    }
}

impl FromValue for SignalSet {
    fn from_value(t: &Thread, signals: Value) -> Result<Option<SignalSet>> {
        let mut bits = 0;
        ops::for_each(t, signals, |item| Signal::require(t, item).map(|signal| bits |= SignalSet::only(signal.0).0))?;
        Ok(Some(SignalSet(bits)))
    }
}

impl IntoValue for SignalSet {
    fn into_value(self, t: &Thread) -> Result<Value> {
        let numbers = Values::collect(t, self.iter().map(|signal| Value::small(signal.into()))).into_tuple();
        ops::call(t, t.class_of::<Set>().into(), &[numbers.into()])
    }
}

/// Makes Ctrl-C raise `KeyboardInterrupt`, and a failed write an error rather than a signal. Only the command calls it.
#[cfg(feature = "cli")]
pub fn install(t: &Thread) -> Result<()> {
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        set_handler(t, Signal(signal), IGNORE)?;
    }
    if system::action(libc::SIGINT) == Some(Action::Default) {
        set_handler(t, Signal(libc::SIGINT), ops::import_from(t, "_signal", "default_int_handler")?)?;
    }
    Ok(())
}

/// In the main thread, runs the handlers that are due.
pub fn handle_pending(t: &Thread) -> Result<()> {
    let Some(signals) = SIGNALS.get(t).filter(|_| Threads::of(t).is_main()) else { return Ok(()) };
    if signals.is_listening.get() {
        signals.due.fetch_or(system::take_caught().0, Release);
    }
    for signal in SignalSet(signals.due.load(Acquire)).iter() {
        // A handler that ran just now may have run this one too.
        let bit = SignalSet::only(signal).0;
        let handler = handler_of(t, Signal(signal));
        if signals.due.fetch_and(!bit, Acquire) & bit != 0 && ops::is_callable(t, handler) {
            let arguments = [Value::small(signal.into()), FrameObject::current(t, 0).into_value(t)?];
            ops::call(t, handler, &arguments).inspect_err(|_| t.mutator.status.request(requests::INTERRUPT))?;
        }
    }
    Ok(())
}

/// The poll that follows an interrupted system call.
pub fn poll_after_signal(t: &Thread) -> Result<()> {
    // The relay may not have asked this thread to poll yet, and the call is about to block again.
    handle_pending(t).and_then(|()| t.poll())
}

/// Has the main thread run the signal's handler as if the signal had come.
pub fn simulate(t: &Thread, signal: Signal) -> Result<()> {
    if ops::is_callable(t, handler_of(t, signal)) {
        let (signals, main) = (Signals::of(t), Threads::of(t).main_id());
        signals.due.fetch_or(SignalSet::only(signal.0).0, Release);
        if signals.is_listening.get() {
            system::write_wakeup(signal.0);
        }
        t.interrupt(|thread| thread == main);
    }
    handle_pending(t)
}

fn handler_of(t: &Thread, Signal(signal): Signal) -> Value {
    Signals::of(t).handlers.get_simple(Value::small(signal.into())).unwrap_or_else(|| match system::action(signal) {
        Some(Action::Default) => DEFAULT,
        Some(Action::Ignore) => IGNORE,
        _ => Value::NONE,
    })
}

/// Returns the handler before.
fn set_handler(t: &Thread, signal: Signal, handler: Value) -> Result<Value> {
    require_main(t, "signal")?;
    let action = match handler {
        DEFAULT => Action::Default,
        IGNORE => Action::Ignore,
        _ if ops::is_callable(t, handler) => Action::Catch,
        _ => raise!(TypeError, "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"),
    };
    handle_pending(t)?;
    let (signals, before) = (Signals::of(t), handler_of(t, signal));
    if action == Action::Catch && !signals.is_listening.get() {
        let (runtime, main) = (Arc::downgrade(t.runtime()), Threads::of(t).main_id());
        let wake = move || runtime.upgrade().iter().for_each(|runtime| runtime.interrupt(|thread| thread == main));
        call_system(t, || system::listen(wake))?;
        signals.is_listening.set(true);
    }
    Capability::Processes.require(t)?;
    system::set_action(signal.0, action).map_err(|error| os_error::from_io(t, error))?;
    signals.handlers.set(t, Value::small(signal.0.into()), handler)?;
    Ok(before)
}

fn require_main(t: &Thread, function: &str) -> Result<()> {
    if !Threads::of(t).is_main() {
        raise!(ValueError, "{function} only works in main thread of the main interpreter");
    }
    Ok(())
}

/// Runs the handlers of any signals that `call` lets in.
fn call_system<R>(t: &Thread, call: impl FnOnce() -> io::Result<R> + Send) -> Result<R> {
    Capability::Processes.require(t)?;
    let result = t.outside(call).map_err(|error| os_error::from_io(t, error))?;
    handle_pending(t).map(|()| result)
}

fn replace_wakeup_fd(t: &Thread, fd: i32) -> Result<i32> {
    require_main(t, "set_wakeup_fd")?;
    if call_system(t, || if fd == -1 { Ok(false) } else { system::is_blocking(fd) })? {
        raise!(ValueError, "the fd {fd} must be in non-blocking mode");
    }
    Ok(system::set_wakeup_fd(fd))
}

fn interval_timer(t: &Thread, which: i32, new: Option<[f64; 2]>) -> Result<(f64, f64)> {
    Capability::Processes.require(t)?;
    let invalid = |_| io::Error::from_raw_os_error(libc::EINVAL);
    let duration = |seconds| Duration::try_from_secs_f64(seconds).map_err(invalid);
    let call = || match new {
        Some([delay, interval]) => system::interval_timer(which, Some([duration(delay)?, duration(interval)?])),
        None => system::interval_timer(which, None),
    };
    call().map_err(|error| {
        let code = error.raw_os_error().unwrap_or(libc::EINVAL);
        ops::instantiate_error(
            t,
            &TIMER_ERROR,
            &[Value::small(code.into()), Str::new(t, &os_error::describe(code)).into()],
        )
    })
}

functions! { FUNCTIONS:
    /// Set the handler of a signal, and return the one before.
    fn signal(t, signalnum: Signal, handler: Value, /) -> Result<Value> { set_handler(t, signalnum, handler) }

    /// The handler of a signal, or None if it was not set from Python.
    fn getsignal(t, signalnum: Signal, /) -> Value { handler_of(t, signalnum) }

    /// Raise KeyboardInterrupt. This is the usual handler of SIGINT.
    fn default_int_handler(t, signalnum: i32, frame: Value, /) -> Result<()> {
        Err(Error::with_args(t, &exceptions::KeyboardInterrupt, &[]))
    }

    /// The system's description of a signal, or None.
    fn strsignal(t, signalnum: Signal, /) -> Option<String> { system::describe(signalnum.0) }

    /// The set of signal numbers that the system has.
    fn valid_signals(t) -> SignalSet { SignalSet::valid() }

    /// Send a signal to the calling thread.
    fn raise_signal(t, signalnum: i32, /) -> Result<()> { call_system(t, || system::raise(signalnum)) }

    /// Send a signal to a thread.
    fn pthread_kill(t, thread_id: usize, signalnum: i32, /) -> Result<()> {
        call_system(t, || crate::os::thread::send_signal(thread_id as u64, signalnum))
    }

    /// Change the signals that this thread blocks, and return those that it blocked before.
    fn pthread_sigmask(t, how: i32, mask: SignalSet, /) -> Result<SignalSet> {
        call_system(t, || system::change_mask(how, mask))
    }

    /// The signals that have arrived while blocked.
    fn sigpending(t) -> Result<SignalSet> { call_system(t, system::held_back) }

    /// Wait for one of the signals, take it, and return its number.
    fn sigwait(t, sigset: SignalSet, /) -> Result<i32> { call_system(t, || system::wait_for(sigset)) }

    /// Wait until a signal arrives.
    fn pause(t) -> Result<()> {
        call_system(t, || {
            system::pause();
            Ok(())
        })
    }

    /// Have SIGALRM sent after so many seconds, and return what was left of the alarm before.
    fn alarm(t, seconds: i32, /) -> Result<u32> { call_system(t, || Ok(system::alarm(seconds as u32))) }

    /// Set an interval timer, and return its delay and interval before.
    fn setitimer(t, which: i32, seconds: f64, interval: f64 = 0.0, /) -> Result<(f64, f64)> {
        interval_timer(t, which, Some([seconds, interval]))
    }

    /// The delay and the interval of a timer.
    fn getitimer(t, which: i32, /) -> Result<(f64, f64)> { interval_timer(t, which, None) }

    /// Choose whether a signal interrupts system calls or restarts them.
    fn siginterrupt(t, signalnum: Signal, flag: i32, /) -> Result<()> {
        call_system(t, || system::set_interrupting(signalnum.0, flag != 0))
    }

    /// Have each signal's number written to a descriptor, and return the descriptor before. -1 is none.
    fn set_wakeup_fd(t, fd: i32, /, *, warn_on_full_buffer: bool = true) -> Result<i32> { replace_wakeup_fd(t, fd) }

    const fn SIG_DFL(t) -> Value { DEFAULT }
    const fn SIG_IGN(t) -> Value { IGNORE }
    const fn NSIG(t) -> i32 { LIMIT }
    const fn SIGRTMIN(t) -> i32 { libc::SIGRTMIN() }
    const fn SIGRTMAX(t) -> i32 { libc::SIGRTMAX() }
    const fn SIGCLD(t) -> i32 { libc::SIGCHLD }
    const fn ItimerError(t) -> Gc<Type> { TIMER_ERROR.get(t) }
}

fn add_constants(t: &Thread, module: Gc<Module>) -> Result<()> {
    macro_rules! named {
        ($($name:ident)*) => { [$((stringify!($name), libc::$name)),*] };
    }
    let constants = named! {
        SIG_BLOCK SIG_UNBLOCK SIG_SETMASK ITIMER_REAL ITIMER_VIRTUAL ITIMER_PROF
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
        SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH
        SIGIO SIGPOLL SIGPWR SIGSYS
    };
    constants.into_iter().try_for_each(|(name, number)| module.dict.set_str(t, name, Value::small(number.into())))
}
