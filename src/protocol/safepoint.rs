//! Stopping the world, and handshakes.
//!
//! State:     each thread has a flag, set while it may touch the heap, and a word of requests. A thread that is blocked or
//!            in host code is not *running*, and counts as stopped.
//! Invariant: between `stop` and `resume`, only the stopper is running.
//! Fairness:  `resume` sets the flag of each waiting thread on its behalf, so the next stop waits for it to make progress.
//! Pair A:    Release in `leave` and `answer`, Acquire where a stopper or a handshake looks: it sees the thread's writes.
//! Pair B:    Release in `resume` and `handshake`, Acquire in `enter` and `answer`: the thread sees the requester's writes.
//! Pair C:    a thread writes its flag and then reads its requests. A requester writes those and then reads the flag. With
//!            a fence between on each side, one sees the other. The thread's is the light one, so host calls are cheap.

use crate::sync::{
    AcqRel, Acquire, AtomicU32, Condvar, Mutex, Relaxed, Release, heavy_fence, light_fence, spin_briefly,
};

/// Wants to run as soon as the stop ends. It changes only under the world's lock.
const WAITING: u32 = 1;
const STOP: u32 = 2;
const HANDSHAKE: u32 = 4;
/// The lowest of the bits that other layers may use for requests of their own.
pub const FIRST_REQUEST: u32 = 8;

#[derive(Default)]
#[repr(C)]
pub struct Status {
    requests: AtomicU32,
    running: AtomicU32,
}

impl Status {
    /// Whether a running thread has anything to do at a safepoint.
    #[inline(always)]
    pub fn needs_attention(&self) -> bool {
        self.requests.load(Relaxed) != 0
    }

    fn is_running(&self) -> bool {
        self.running.load(Acquire) != 0 // pair A
    }

    pub fn request(&self, requests: u32) {
        self.requests.fetch_or(requests, Release); // request
    }

    #[inline]
    pub fn has(&self, requests: u32) -> bool {
        self.requests.load(Relaxed) & requests != 0
    }

    /// Withdraws `request`, and tells whether it was there.
    #[inline]
    pub fn take(&self, request: u32) -> bool {
        self.has(request) && self.requests.fetch_and(!request, Acquire) & request != 0
    }

    fn owes_handshake(&self) -> bool {
        self.is_running() && self.requests.load(Acquire) & HANDSHAKE != 0 // pair A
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

    #[inline(always)]
    pub fn leave(&self, me: &Status) {
        me.running.store(0, Release); // pair A
        light_fence(); // pair C
        if me.has(STOP | HANDSHAKE) {
            self.tell_of_leaving();
        }
    }

    /// Starts running, once no stop is in progress. Meanwhile `help` is called now and then.
    #[inline(always)]
    pub fn enter(&self, me: &Status, help: impl Fn()) {
        me.running.store(1, Relaxed);
        light_fence(); // pair C
        self.poll(me, help);
    }

    /// Answers any stop or handshake.
    #[inline(always)]
    pub fn poll(&self, me: &Status, help: impl Fn()) {
        let requests = me.requests.load(Acquire); // pair B
        if requests & (STOP | HANDSHAKE) != 0 {
            self.answer(me, &help);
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
            member.status().requests.fetch_or(STOP, Relaxed); // stop
        }
        let is_alone = state.members.len() == 1;
        drop(state);
        if !is_alone {
            heavy_fence(); // pair C
        }
        self.wait_until(|members| !members.iter().filter(is_other).any(|member| member.status().is_running()));
        Some(self.with_members(<[M]>::to_vec))
    }

    pub fn resume(&self) {
        let mut state = self.state.lock();
        state.stopping = false;
        for member in &state.members {
            if member.status().has(WAITING) {
                member.status().running.store(1, Relaxed);
            }
            member.status().requests.fetch_and(!(STOP | WAITING), Release); // pair B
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
            member.status().requests.fetch_or(requests | HANDSHAKE, Release); // pair B
        }
        heavy_fence(); // pair C
        self.wait_until(|members| !members.iter().any(|member| chosen(member) && member.status().owes_handshake()));
    }

    #[cold]
    fn tell_of_leaving(&self) {
        let _state = self.state.lock(); // or the waiter could miss this between its check and its sleep
        self.answered.notify_all();
    }

    #[cold]
    fn answer(&self, me: &Status, help: &dyn Fn()) {
        let state = self.state.lock();
        let must_wait = me.requests.fetch_and(!HANDSHAKE, AcqRel) & STOP != 0; // pair A, pair B
        if must_wait {
            me.requests.fetch_or(WAITING, Relaxed);
            me.running.store(0, Release); // pair A
        }
        self.answered.notify_all();
        drop(state);
        if must_wait {
            self.wait_for_resume(me, help);
        }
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
        let is_resumed = || me.requests.load(Acquire) & WAITING == 0; // pair B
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
