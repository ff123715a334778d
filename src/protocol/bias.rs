//! An object's lock, biased to the thread that made it.
//!
//! State:     a lock word is the token of its owner, who then locks by doing nothing, or a count from `FREE` up that is
//!            odd while it is held. A token names a seat and an epoch, and is alive while its seat shows it.
//! Revoking:  another writer asks the owner to retire its token, waits out a handshake, and clears the seat. That revokes
//!            all of the owner's objects at once. The owner takes a dead token's objects back; anyone else frees them.
//! Invariant: no lock is held across a safepoint, so an owner that has answered a handshake holds none.
//! Pair A:    Release store of a seat, Acquire load in `claim`: the next writer sees the old owner's writes.
//! Pair B:    Release in `unlock` and `claim`, Acquire in `lock`: each holder sees the writes of the one before.
//! Pair C:    Release where `claim` writes a lock word, Acquire where it reads one: the seat is then no older than the
//!            token, so a token that has just taken an object back is not mistaken for a dead one.
//! Pair D:    Acquire load in `version`, and the holder's own Release stores: a reader who finds one even count before and
//!            after its Acquire loads has seen all of the earlier holders' writes, and none of a later one's.

use std::cell::Cell;

use crate::sync::{Acquire, AtomicU32, Backoff, Relaxed, Release};

const FREE: u32 = 1 << 31;
const HELD: u32 = 1;
/// The token of a thread without a seat. No lock word equals it.
const NO_TOKEN: u32 = 2;
const VACANT: u32 = 0;
const SEAT_BITS: u32 = 8;
pub const MAX_SEATS: usize = 1 << SEAT_BITS;
/// A thread that has been revoked this often of late makes its objects unbiased, so that a producer and a consumer do not
/// shake hands for every item.
const PATIENCE: u32 = 4;

#[repr(transparent)]
pub struct LockWord(AtomicU32);

/// The living token of each seat.
pub struct Seats(Box<[AtomicU32]>);

/// A thread's side of the protocol.
pub struct Owner {
    token: Cell<u32>,
    stamp: Cell<u32>,
    revocations: Cell<u32>,
}

/// The right to a seat: the last token issued for it.
pub struct Ticket(u32);

fn seat_of(token: u32) -> usize {
    token as usize % MAX_SEATS
}

impl Seats {
    pub fn new(count: usize) -> (Seats, Vec<Ticket>) {
        let seats = Seats((0..count).map(|_| AtomicU32::new(VACANT)).collect());
        (seats, (0..count as u32).rev().map(Ticket).collect())
    }
}

impl Owner {
    pub fn new(seats: &Seats, ticket: Option<Ticket>) -> Owner {
        let owner = Owner { token: Cell::new(NO_TOKEN), stamp: Cell::new(FREE), revocations: Cell::new(0) };
        if let Some(Ticket(last)) = ticket {
            owner.succeed(seats, last);
        }
        owner
    }

    /// What the lock word of this thread's new objects starts as.
    #[inline(always)]
    pub fn stamp(&self) -> u32 {
        self.stamp.get()
    }

    pub fn seat(&self) -> Option<usize> {
        (self.token.get() != NO_TOKEN).then(|| seat_of(self.token.get()))
    }

    /// Gives up the bias of all objects, as another thread asked. The thread must hold no lock.
    pub fn retire(&self, seats: &Seats) {
        self.revocations.set((self.revocations.get() + 1).min(2 * PATIENCE));
        if self.seat().is_some() {
            self.succeed(seats, self.token.get());
        }
    }

    /// Forgets one revocation, so that a thread whose hand-overs have ended biases again.
    pub fn forgive(&self) {
        self.revocations.set(self.revocations.get().saturating_sub(1));
        self.choose_stamp();
    }

    pub fn vacate(&self, seats: &Seats) -> Option<Ticket> {
        seats.0[self.seat()?].store(VACANT, Release); // pair A
        Some(Ticket(self.token.replace(NO_TOKEN)))
    }

    /// Tokens are never reused: a seat that runs out of epochs stays vacant.
    fn succeed(&self, seats: &Seats, last: u32) {
        let next = Some(last + (1 << SEAT_BITS)).filter(|&token| token < FREE);
        seats.0[seat_of(last)].store(next.unwrap_or(VACANT), Release); // pair A
        self.token.set(next.unwrap_or(NO_TOKEN));
        self.choose_stamp();
    }

    fn choose_stamp(&self) {
        let biases = self.seat().is_some() && self.revocations.get() < PATIENCE;
        self.stamp.set(if biases { self.token.get() } else { FREE });
    }
}

impl LockWord {
    #[inline(always)]
    pub fn new(stamp: u32) -> LockWord {
        LockWord(AtomicU32::new(stamp))
    }

    #[inline(always)]
    pub fn is_biased_to(&self, me: &Owner) -> bool {
        self.0.load(Relaxed) == me.token.get()
    }

    /// Whether `lock` may be called, which stays true until the thread's next safepoint.
    #[inline(always)]
    pub fn is_claimed_by(&self, me: &Owner) -> bool {
        let word = self.0.load(Relaxed);
        word == me.token.get() || word >= FREE
    }

    /// Takes the word from any other owner. `revoke` asks a seat's thread to retire, and shakes hands with it.
    pub fn claim(&self, me: &Owner, seats: &Seats, mut revoke: impl FnMut(usize)) {
        loop {
            let word = self.0.load(Acquire); // pair C
            if word == me.token.get() || word >= FREE {
                return;
            }
            let seat = &seats.0[seat_of(word)];
            let is_alive = seat.load(Acquire) == word; // pair A
            if is_alive {
                revoke(seat_of(word));
                let _ = seat.compare_exchange(word, VACANT, Release, Acquire); // pair A
            }
            let heir = if me.seat() == Some(seat_of(word)) { me.stamp() } else { FREE };
            let _ = self.0.compare_exchange(word, heir, Release, Relaxed); // pair B, pair C
        }
    }

    /// Locks a claimed word, and tells whether it needs `unlock`.
    #[inline(always)]
    pub fn lock(&self, me: &Owner) -> bool {
        if self.is_biased_to(me) {
            return false;
        }
        if !self.try_hold() {
            self.wait_and_hold();
        }
        true
    }

    #[inline(always)]
    pub fn unlock(&self) {
        self.0.store(self.0.load(Relaxed).wrapping_add(1) | FREE, Release); // pair B
    }

    /// A number that changes whenever the lock is taken. There is none while it is biased or held.
    #[inline(always)]
    pub fn version(&self) -> Option<u32> {
        let word = self.0.load(Acquire); // pair D
        (word & (FREE | HELD) == FREE).then_some(word)
    }

    #[inline(always)]
    fn try_hold(&self) -> bool {
        let word = self.0.load(Relaxed);
        word & HELD == 0 && self.0.compare_exchange(word, word | HELD, Acquire, Relaxed).is_ok() // pair B
    }

    #[cold]
    fn wait_and_hold(&self) {
        let backoff = Backoff::new();
        while !self.try_hold() {
            backoff.snooze();
        }
    }
}
