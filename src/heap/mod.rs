//! Allocation, collection and safepoints. The heap knows nothing of Python: the layer above says what a cell points to.
//!
//! The collector traces, never moves, and is generational by sticky marks. Allocation never collects. It asks for a
//! collection, which happens at a safepoint, so the code between two safepoints may use any pointer that it has loaded.

mod allocator;
mod barrier;
mod block;
mod cell;
mod collection;
mod lock;
mod marker;
mod mutator;
mod pauses;
mod space;

pub use allocator::cell_size_for;
pub use barrier::{barrier, barrier_at, barrier_for_range, needs_barrier};
pub use cell::{Header, Raw, is_pointer};
pub use collection::{Collection, Depth, HeapStats};
pub use lock::Locked;
pub use marker::{Marker, TraceFn};
pub use mutator::{FIRST_CLIENT_REQUEST, Finally, Mutator, Stopped};

use crate::protocol::bias::{MAX_SEATS, Seats, Ticket};
use crate::protocol::safepoint::World;
use crate::sync::{AtomicU64, Mutex, Relaxed};

pub struct Heap {
    world: World<mutator::Handle>,
    space: Mutex<space::Space>,
    marking: marker::Marking,
    seats: Seats,
    tickets: Mutex<Vec<Ticket>>,
    /// Collections so far. A thread that asked for one can tell whether it has happened.
    collections: AtomicU64,
    /// Collect at every so many safepoints, poison freed cells and verify the barrier; 0 for none of it.
    stress: u32,
}

impl Heap {
    pub fn new(trace: TraceFn, stress: u32) -> Heap {
        let (seats, tickets) = Seats::new(MAX_SEATS);
        Heap {
            world: World::default(),
            space: Mutex::default(),
            marking: marker::Marking::new(trace),
            seats,
            tickets: Mutex::new(tickets),
            collections: AtomicU64::new(0),
            stress,
        }
    }

    #[inline]
    pub fn collections(&self) -> u64 {
        self.collections.load(Relaxed)
    }

    pub fn stats(&self) -> HeapStats {
        let space = self.space.lock();
        HeapStats { minor_pause_p99: space.minor_pauses.percentile(99), ..space.stats }
    }

    /// Posts `request` to every thread, for its next safepoint.
    pub fn request_of_all(&self, request: u32) {
        self.for_each_mutator(|mutator| mutator.status.request(request));
    }

    /// The threads may be running, so `visit` uses only what is atomic or immutable.
    pub fn for_each_mutator(&self, mut visit: impl FnMut(&Mutator)) {
        self.world.with_members(|members| members.iter().for_each(|member| visit(member.get())));
    }
}
