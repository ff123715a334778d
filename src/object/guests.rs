//! The states of the host's threads in one runtime. The runtime owns them, so that an idle thread keeps nothing alive.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::Weak;

use super::*;
use crate::sync::{Arc, Mutex};

struct Room(ThreadHandle);

// SAFETY: another system thread only drops it, which uses nothing that belongs to a system thread.
unsafe impl Send for Room {}

struct Rooms {
    taken: Mutex<Vec<Room>>,
    farewell: fn(&Thread),
}

/// A system thread's claim on its state, which it gives up as it ends.
struct Key {
    runtime: u64,
    thread: NonNull<Thread>,
    rooms: Weak<Rooms>,
}

impl Drop for Key {
    fn drop(&mut self) {
        let Some(rooms) = self.rooms.upgrade() else { return };
        LATEST.set(None);
        let is_own = |room: &mut Room| NonNull::from(room.0.door().0) == self.thread;
        let room = rooms.taken.lock().extract_if(.., is_own).next();
        room.inspect(|room| room.0.inside(rooms.farewell));
    }
}

thread_local! {
    static KEYS: RefCell<Vec<Key>> = const { RefCell::new(Vec::new()) };
    static LATEST: Cell<Option<(u64, NonNull<Thread>)>> = const { Cell::new(None) };
}

pub struct Guests {
    runtime: Arc<Runtime>,
    rooms: Arc<Rooms>,
}

impl Guests {
    /// `farewell` runs on each system thread that ends before the runtime does.
    pub fn new(runtime: Arc<Runtime>, farewell: fn(&Thread)) -> Guests {
        Guests { runtime, rooms: Arc::new(Rooms { taken: Mutex::default(), farewell }) }
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Lends this system thread's state, which is made on first use.
    #[inline(always)]
    pub fn visit<R>(&self, body: impl FnOnce(Door) -> R) -> R {
        let latest = LATEST.get().filter(|&(runtime, _)| runtime == self.runtime.id).map(|(_, thread)| thread);
        let passing;
        body(match latest.or_else(|| self.find_room()) {
            // SAFETY: a state is dropped only with `self`, or by its key, which then clears `LATEST`.
            Some(thread) => Door(unsafe { thread.as_ref() }),
            None => {
                std::hint::cold_path();
                passing = ThreadHandle::new(self.runtime.clone());
                passing.door()
            }
        })
    }

    /// `None` on a system thread that is ending.
    #[cold]
    fn find_room(&self) -> Option<NonNull<Thread>> {
        let runtime = self.runtime.id;
        let find = |keys: &RefCell<Vec<Key>>| {
            let known = keys.borrow().iter().find(|key| key.runtime == runtime).map(|key| key.thread);
            known.unwrap_or_else(|| {
                let room = Room(ThreadHandle::new(self.runtime.clone()));
                let thread = NonNull::from(room.0.door().0);
                self.rooms.taken.lock().push(room);
                let mut keys = keys.borrow_mut();
                keys.retain(|key| key.rooms.strong_count() > 0);
                keys.push(Key { runtime, thread, rooms: Arc::downgrade(&self.rooms) });
                thread
            })
        };
        KEYS.try_with(find).ok().inspect(|&thread| LATEST.set(Some((runtime, thread))))
    }
}
