//! Stopping the world, and handshakes.
//!
//! State:     each thread has a status word. It is `RUNNING` while it may touch the heap; a thread that is blocked or in
//!            host code is not, and counts as stopped.
//! Invariant: between `stop` and `resume`, only the stopper is running.
//! Fairness:  `resume` makes each waiting thread `RUNNING` on its behalf, so the next stop waits for it to make progress.
//! Pair A:    Release in `leave` and `poll`, Acquire where a stopper or a handshake looks: it sees the thread's writes.
//! Pair B:    Release in `resume` and `handshake`, Acquire in `enter` and `poll`: the thread sees the requester's writes.

use crate::sync::{AcqRel, Acquire, AtomicU32, Condvar, Mutex, Relaxed, Release, spin_briefly};

const RUNNING: u32 = 1;
/// Wants to run as soon as the stop ends.
const WAITING: u32 = 2;
const STOP: u32 = 4;
const HANDSHAKE: u32 = 8;
/// The lowest of the bits that other layers may use for requests of their own.
pub const FIRST_REQUEST: u32 = 16;

pub struct Status(AtomicU32);

impl Default for Status {
    fn default() -> Status {
        Status(AtomicU32::new(0))
    }
}

impl Status {
    /// Whether a running thread has anything to do at a safepoint.
    #[inline(always)]
    pub fn needs_attention(&self) -> bool {
        self.0.load(Relaxed) != RUNNING
    }

    pub fn is_running(&self) -> bool {
        self.0.load(Acquire) & RUNNING != 0 // pair A
    }

    pub fn request(&self, requests: u32) {
        self.0.fetch_or(requests, Release); // request
    }

    #[inline]
    pub fn has(&self, requests: u32) -> bool {
        self.0.load(Relaxed) & requests != 0
    }

    /// Withdraws `request`, and tells whether it was there.
    #[inline]
    pub fn take(&self, request: u32) -> bool {
        self.has(request) && self.0.fetch_and(!request, Acquire) & request != 0
    }

    fn owes_handshake(&self) -> bool {
        self.0.load(Acquire) & (RUNNING | HANDSHAKE) == RUNNING | HANDSHAKE // pair A
    }
}

/// A handle on a thread, which stays valid while the thread is in the world.
pub trait Member: Clone {
    fn status(&self) -> &Status;
}

pub struct World<M> {
    state: Mutex<State<M>>,
    /// A thread has answered a stop or a handshake.
    answered: Condvar,
    /// The stop has ended, or its stopper wants help.
    resumed: Condvar,
}

struct State<M> {
    members: Vec<M>,
    stopping: bool,
}

impl<M> Default for World<M> {
    fn default() -> Self {
        let state = Mutex::new(State { members: Vec::new(), stopping: false });
        World { state, answered: Condvar::new(), resumed: Condvar::new() }
    }
}

impl<M: Member> World<M> {
    /// Adds a thread that is not yet running.
    pub fn join(&self, member: M) {
        let mut state = self.state.lock();
        if state.stopping {
            member.status().request(STOP);
        }
        state.members.push(member);
    }

    /// Removes a running thread.
    pub fn quit(&self, me: &Status) {
        self.state.lock().members.retain(|member| !std::ptr::eq(member.status(), me));
        self.answered.notify_all();
    }

    pub fn with_members<R>(&self, visit: impl FnOnce(&[M]) -> R) -> R {
        visit(&self.state.lock().members)
    }

    #[inline]
    pub fn leave(&self, me: &Status) {
        let before = me.0.fetch_and(!RUNNING, Release); // pair A
        if before & (STOP | HANDSHAKE) != 0 {
            self.answer();
        }
    }

    /// Starts running, once no stop is in progress. Meanwhile `help` is called now and then.
    #[inline]
    pub fn enter(&self, me: &Status, help: impl Fn()) {
        let next = |bits| Some(bits & !HANDSHAKE | if bits & STOP == 0 { RUNNING } else { WAITING });
        let before = me.0.fetch_update(AcqRel, Relaxed, next); // pair B
        if before.is_ok_and(|bits| bits & STOP != 0) {
            self.wait_for_resume(me, &help);
        }
    }

    /// Answers any stop or handshake.
    pub fn poll(&self, me: &Status, help: impl Fn()) {
        if me.has(STOP | HANDSHAKE) {
            self.leave(me);
            self.enter(me, help);
        }
    }

    /// Stops all other threads and returns every member, or `None` if another stop came first, which the caller must
    /// answer with `poll`.
    pub fn stop(&self, me: &Status) -> Option<Vec<M>> {
        let mut state = self.state.lock();
        if state.stopping {
            return None;
        }
        state.stopping = true;
        let is_other = |member: &&M| !std::ptr::eq(member.status(), me);
        for member in state.members.iter().filter(is_other) {
            member.status().0.fetch_or(STOP, Relaxed); // stop
        }
        drop(state);
        self.wait_until(|members| !members.iter().filter(is_other).any(|member| member.status().is_running()));
        Some(self.with_members(<[M]>::to_vec))
    }

    pub fn resume(&self) {
        let mut state = self.state.lock();
        state.stopping = false;
        for member in &state.members {
            let next = |bits| Some(bits & !(STOP | WAITING) | if bits & WAITING == 0 { 0 } else { RUNNING });
            let _ = member.status().0.fetch_update(Release, Relaxed, next); // pair B
        }
        self.resumed.notify_all();
    }

    /// Wakes the threads that wait for this stop to end, so that they call their `help`.
    pub fn call_for_help(&self) {
        self.resumed.notify_all();
    }

    /// Posts `requests` to the chosen threads, and returns when each has passed a safepoint or is not running. They all
    /// see the caller's earlier writes before they next touch the heap. The caller must not be running.
    pub fn handshake(&self, requests: u32, chosen: impl Fn(&M) -> bool) {
        for member in self.state.lock().members.iter().filter(|member| chosen(member)) {
            member.status().0.fetch_or(requests | HANDSHAKE, Release); // pair B
        }
        self.wait_until(|members| !members.iter().any(|member| chosen(member) && member.status().owes_handshake()));
    }

    #[cold]
    fn answer(&self) {
        let _state = self.state.lock(); // or the waiter could miss this between its check and its sleep
        self.answered.notify_all();
    }

    fn wait_until(&self, done: impl Fn(&[M]) -> bool) {
        if !spin_briefly(|| self.with_members(&done)) {
            let mut state = self.state.lock();
            while !done(&state.members) {
                self.answered.wait(&mut state);
            }
        }
    }

    #[cold]
    fn wait_for_resume(&self, me: &Status, help: &dyn Fn()) {
        let is_resumed = || me.0.load(Acquire) & RUNNING != 0; // pair B
        while !spin_briefly(|| {
            help();
            is_resumed()
        }) {
            let mut state = self.state.lock();
            if is_resumed() {
                break;
            }
            self.resumed.wait(&mut state);
        }
    }
}
