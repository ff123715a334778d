//! What a call from the host may spend, and how it is stopped when it has spent more.
//!
//! Passing a limit raises `LimitExceeded`, and leaves a short grace for `finally` and `__exit__`. After that every
//! safepoint raises it again, and no handler is entered twice, so the stack unwinds whatever the program catches.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Duration;
use std::{fmt, iter, ptr};

use super::watchdog::{MAX_LENGTH, NEVER, now};
use super::*;
use crate::heap::Depth;
use crate::sync::{Acquire, Arc, AtomicBool};

/// The grace lasts until both of these are spent, so that a thread that loses its core still gets to clean up.
const GRACE_MICROSECONDS: u64 = 2000;
const GRACE_SAFEPOINTS: u32 = 100;
const GRACE_FRAMES: usize = 16;
/// After the grace, so many handlers are still entered, each with a few safepoints.
const LAST_HANDLERS: usize = 32;
const LAST_SAFEPOINTS: u32 = 16;
const PATIENCE: Duration = Duration::from_millis(2);
/// In place of a deadline that only the timer knows.
const IN_TIMER: u64 = u64::MAX;

pub static LIMIT_EXCEEDED: ClassDef = ClassDef::new("ophion.LimitExceeded").bases(&[&classes::BASE_EXCEPTION]);

/// Which limit stopped a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// It ran out of time, or asked for arithmetic that could not finish in what was left.
    Time,
    /// It allocated, or asked for, too many bytes.
    Allocation,
    /// Its calls nested too deeply.
    Depth,
    /// It was cancelled.
    Cancelled,
    /// The runtime's live objects took too many bytes.
    Heap,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Limit::Time => "the call passed its time limit",
            Limit::Allocation => "the call passed its allocation limit",
            Limit::Depth => "the call passed its depth limit",
            Limit::Cancelled => "the call was cancelled",
            Limit::Heap => "the runtime passed its heap limit",
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Allowance {
    pub microseconds: Option<u64>,
    /// In place of `microseconds`, so that a chain of threads cannot each start the time anew.
    pub inherited_deadline: Option<u64>,
    pub bytes: Option<u64>,
    pub depth: Option<usize>,
    /// Whoever sets one calls `interrupt_watched`.
    pub cancellations: Vec<Arc<AtomicBool>>,
}

impl Allowance {
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancellations.iter().any(|flag| flag.load(Acquire))
    }
}

/// How a limited call stands to the one that its thread is already in.
#[derive(Clone, Copy, PartialEq)]
pub enum Nesting {
    /// It is a part of that call, and bound by its limits too.
    Within,
    /// It is other work, which only shares the stack.
    Apart,
}

struct Account<'a> {
    allowance: &'a Allowance,
    outer: Option<&'a Account<'a>>,
    deadline: Cell<u64>,
    allocation_end: Cell<u64>,
    depth_end: usize,
    overrun: OnceCell<Box<Overrun>>,
}

impl Account<'_> {
    /// The nearest deadline, end of allocation and depth, of this call and those that it is a part of.
    #[inline(always)]
    fn tightest(&self) -> (u64, u64, usize) {
        let own = (self.deadline.get(), self.allocation_end.get(), self.depth_end);
        iter::successors(self.outer, |account| account.outer).fold(own, |(time, bytes, depth), account| {
            (time.min(account.deadline.get()), bytes.min(account.allocation_end.get()), depth.min(account.depth_end))
        })
    }
}

struct Overrun {
    limit: Limit,
    grace_end: u64,
    safepoints_left: Cell<u32>,
    /// Once the grace is over: the handlers entered since, by depth and target.
    handlers: RefCell<Option<Vec<(usize, usize)>>>,
}

pub(super) struct Budget {
    innermost: Cell<*const Account<'static>>,
    max_depth: Cell<usize>,
    owes_finalizers: Cell<bool>,
}

impl Budget {
    pub fn new() -> Budget {
        Budget {
            innermost: Cell::new(ptr::null()),
            max_depth: Cell::new(usize::MAX),
            owes_finalizers: Cell::new(false),
        }
    }
}

/// Puts back what a limited call displaced, even when unwinding.
struct Restore<'t> {
    t: &'t Thread,
    account: *const Account<'static>,
    own_frames_from: usize,
    /// What had been allocated before a call whose allocations are not the outer one's.
    excused_from: Option<u64>,
}

impl Drop for Restore<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let t = self.t;
        t.budget.innermost.set(self.account);
        t.stack.own_frames_from.set(self.own_frames_from);
        if self.account.is_null() { t.set_alarms(None) } else { t.resume_account(self.excused_from) }
    }
}

impl Door<'_> {
    /// See `Thread::limited`.
    #[inline(always)]
    pub fn limited<R>(self, allowance: &Allowance, nesting: Nesting, body: impl FnOnce() -> R) -> R {
        self.0.limited(allowance, nesting, body)
    }

    /// See `Thread::exceeded`.
    #[inline(always)]
    pub fn exceeded(self) -> Option<Limit> {
        self.0.exceeded()
    }

    /// Whether finalizers were put off, which only the first to ask is told.
    #[inline]
    pub fn take_owed_finalizers(self) -> bool {
        self.0.budget.owes_finalizers.take() | self.0.mutator.status.take(requests::FINALIZE)
    }
}

impl Thread {
    /// Runs `body` under limits. It touches nothing that a collector does.
    #[inline(always)]
    pub fn limited<R>(&self, allowance: &Allowance, nesting: Nesting, body: impl FnOnce() -> R) -> R {
        let (before, allocated, depth) = (self.settled_account(), self.mutator.allocated(), self.stack.depth());
        let account = Account {
            allowance,
            outer: before.filter(|_| nesting == Nesting::Within),
            deadline: Cell::new(match allowance.microseconds {
                None => allowance.inherited_deadline.unwrap_or(NEVER),
                Some(..=MAX_LENGTH) if before.is_none() => IN_TIMER,
                Some(length) => now().saturating_add(length).min(NEVER),
            }),
            allocation_end: Cell::new(allowance.bytes.map_or(u64::MAX, |bytes| allocated.saturating_add(bytes))),
            depth_end: allowance.depth.map_or(usize::MAX, |frames| depth.saturating_add(frames)),
            overrun: OnceCell::new(),
        };
        let _restore = Restore {
            t: self,
            account: self.budget.innermost.replace(ptr::from_ref(&account).cast()),
            own_frames_from: self.stack.own_frames_from.get(),
            excused_from: (nesting == Nesting::Apart).then_some(allocated),
        };
        if nesting == Nesting::Apart {
            self.stack.own_frames_from.set(depth);
        }
        self.set_alarms(Some(&account));
        if !allowance.cancellations.is_empty() || allowance.inherited_deadline.is_some() {
            self.heed(allowance);
        }
        body()
    }

    /// Has a cancellation reach this thread, and looks for one, or for a deadline, that has come already.
    fn heed(&self, allowance: &Allowance) {
        self.be_watched();
        if allowance.is_cancelled() || allowance.inherited_deadline.is_some() {
            self.mutator.status.request(requests::INTERRUPT);
        }
    }

    /// Goes back to an outer call. What has been allocated since `excused_from` is not its own.
    #[cold]
    fn resume_account(&self, excused_from: Option<u64>) {
        let excused = excused_from.map_or(0, |from| self.mutator.allocated().saturating_sub(from));
        self.accounts().for_each(|account| account.allocation_end.update(|end| end.saturating_add(excused)));
        // The inner call may have taken an interrupt that was meant for this one.
        self.mutator.status.request(requests::INTERRUPT);
        self.set_alarms(self.accounts().next());
    }

    /// Innermost first. None is kept past a return from `limited`.
    #[inline]
    fn accounts(&self) -> impl Iterator<Item = &Account<'_>> {
        // SAFETY: `limited` points it at an account on its own stack frame, and restores it before that goes.
        let innermost = unsafe { self.budget.innermost.get().cast::<Account>().as_ref() };
        iter::successors(innermost, |account| account.outer)
    }

    /// The innermost account, after which every deadline is a number.
    #[inline]
    fn settled_account(&self) -> Option<&Account<'_>> {
        let account = self.accounts().next()?;
        if account.deadline.get() == IN_TIMER {
            account.deadline.set(self.timer.deadline());
        }
        Some(account)
    }

    #[inline(always)]
    fn set_alarms(&self, innermost: Option<&Account>) {
        let (deadline, allocation_end, max_depth) = innermost.map_or((NEVER, u64::MAX, usize::MAX), Account::tightest);
        match innermost.filter(|account| account.deadline.get() == IN_TIMER) {
            Some(account) => self.interrupt_after(account.allowance.microseconds.unwrap_or(0)),
            None => self.interrupt_at(deadline),
        }
        self.mutator.set_allocation_alarm(allocation_end, requests::INTERRUPT);
        self.budget.max_depth.set(max_depth);
        innermost.inspect(|_| self.stack.lower_depth_limit(max_depth));
    }

    #[inline]
    fn overrun(&self) -> Option<&Overrun> {
        self.accounts().filter_map(|account| account.overrun.get()).last().map(Box::as_ref)
    }

    /// The limit that is stopping this thread's call.
    #[inline]
    pub fn exceeded(&self) -> Option<Limit> {
        self.overrun().map(|overrun| overrun.limit)
    }

    /// Starts to stop each call that `test` finds fault with, and fails if there is one.
    #[cold]
    fn refuse(&self, test: impl Fn(&Account) -> Option<Limit>) -> Result<()> {
        self.settled_account();
        let mut outermost = None;
        for (account, limit) in self.accounts().filter_map(|account| Some((account, test(account)?))) {
            let (grace_end, safepoints_left) = (now() + GRACE_MICROSECONDS, Cell::new(GRACE_SAFEPOINTS));
            account
                .overrun
                .get_or_init(|| Box::new(Overrun { limit, grace_end, safepoints_left, handlers: None.into() }));
            self.mutator.status.request(requests::INTERRUPT);
            outermost = Some(limit);
        }
        outermost.map_or(Ok(()), |limit| Err(stopped_by(limit)))
    }

    /// Answers an interrupt.
    pub(super) fn check_budget(&self) -> Result<()> {
        if self.budget.innermost.get().is_null() {
            return Ok(());
        }
        let (now, allocated) = (now(), self.mutator.allocated_exactly());
        self.refuse(|account| match () {
            () if account.overrun.get().is_some() => None,
            () if account.allowance.is_cancelled() => Some(Limit::Cancelled),
            () if account.deadline.get() <= now => Some(Limit::Time),
            () => (allocated > account.allocation_end.get()).then_some(Limit::Allocation),
        })?;
        let Some(overrun) = self.overrun() else { return Ok(()) };
        self.mutator.status.request(requests::INTERRUPT);
        overrun.safepoints_left.update(|left| left.saturating_sub(1));
        if overrun.safepoints_left.get() == 0 && now >= overrun.grace_end { Err(overrun.insist()) } else { Ok(()) }
    }

    /// For a call that is being stopped: how long it may still wait.
    pub(super) fn grace_left(&self) -> Result<Option<Duration>> {
        let left = |overrun: &Overrun| overrun.grace_end.checked_sub(now()).ok_or_else(|| overrun.insist());
        Ok(self.overrun().map(left).transpose()?.map(Duration::from_micros))
    }

    /// How long a call to the system may block, if a deadline or a cancellation could stop this thread meanwhile.
    #[inline]
    pub fn patience(&self) -> Result<Option<Duration>> {
        let can_stop =
            |account: &Account| account.deadline.get() != NEVER || !account.allowance.cancellations.is_empty();
        Ok(self.grace_left()?.or(self.accounts().any(can_stop).then_some(PATIENCE)))
    }

    /// Whether the top frame may enter the handler at `target`.
    #[inline]
    pub fn admits_handler(&self, target: usize) -> bool {
        let Some(overrun) = self.overrun() else { return true };
        let Some(entered) = &mut *overrun.handlers.borrow_mut() else { return true };
        let handler = (self.stack.depth(), target);
        let is_admitted = entered.len() < LAST_HANDLERS && !entered.contains(&handler);
        if is_admitted {
            entered.push(handler);
            overrun.safepoints_left.set(LAST_SAFEPOINTS);
        }
        is_admitted
    }

    /// Asks for leave to do work that cannot be interrupted.
    pub fn afford(&self, nanoseconds: usize) -> Result<()> {
        let end = || now().saturating_add(nanoseconds as u64 / 1000).min(NEVER);
        self.refuse(|account| (end() > account.deadline.get()).then_some(Limit::Time))
    }

    /// Asks for leave to allocate.
    pub(super) fn afford_bytes(&self, bytes: usize) -> Result<()> {
        let end = self.mutator.allocated_exactly().saturating_add(bytes as u64);
        self.refuse(|account| (end > account.allocation_end.get()).then_some(Limit::Allocation))?;
        // What else lives is judged at the next safepoint, where stale words on the native stack count for less.
        if self.config.heap_limit.is_some_and(|max| bytes > max) { self.refuse(|_| Some(Limit::Heap)) } else { Ok(()) }
    }

    /// Fails if the live objects take too much, which only a full collection can tell. A safepoint.
    pub(super) fn check_heap(&self, scan_from: Option<usize>) -> Result<()> {
        let is_over = || self.config.heap_limit.is_some_and(|max| self.heap.stats().live_bytes > max);
        if is_over() {
            self.collect(Depth::Full, scan_from);
            if is_over() {
                return self.refuse(|_| Some(Limit::Heap));
            }
        }
        Ok(())
    }

    /// The frames that the call may have, which fails if it has them all.
    pub(super) fn allowed_depth(&self) -> Result<usize> {
        let spare = if self.overrun().is_some() { GRACE_FRAMES } else { 0 };
        let (depth, max_depth) = (self.stack.depth(), self.budget.max_depth.get().saturating_add(spare));
        if depth >= max_depth {
            self.refuse(|account| (depth >= account.depth_end).then_some(Limit::Depth))?;
        }
        Ok(max_depth)
    }

    /// What is left of the call's limits, for a thread that it starts. `None` outside a call from the host.
    pub fn bequest(&self) -> Option<Allowance> {
        let (deadline, allocation_end, max_depth) = self.settled_account()?.tightest();
        let deadline = if self.overrun().is_some() { 0 } else { deadline };
        Some(Allowance {
            microseconds: None,
            inherited_deadline: (deadline != NEVER).then_some(deadline),
            bytes: (allocation_end != u64::MAX).then(|| allocation_end.saturating_sub(self.mutator.allocated())),
            depth: (max_depth != usize::MAX).then(|| max_depth.saturating_sub(self.stack.depth())),
            cancellations: self.accounts().flat_map(|account| account.allowance.cancellations.clone()).collect(),
        })
    }

    /// Puts finalizers off until the call ends if it is timed, since they are not its work. Tells whether it did.
    pub fn defer_finalizers(&self) -> bool {
        let is_timed = self.accounts().any(|account| account.deadline.get() != NEVER);
        self.budget.owes_finalizers.update(|owes| owes | is_timed);
        is_timed
    }
}

impl Overrun {
    /// Ends the grace.
    fn insist(&self) -> Error {
        self.handlers.borrow_mut().get_or_insert_default();
        stopped_by(self.limit)
    }
}

pub(super) fn stopped_by(limit: Limit) -> Error {
    Error::new(&LIMIT_EXCEEDED, format_args!("{limit}"))
}
