//! Data of the host's. Its `Drop` is host code, so it must not run in a collection's pause.

use std::any::Any;
use std::cell::RefCell;

use super::{Thread, Trace};
use crate::heap::{Marker, Mutator};
use crate::sync::Arc;

type Shared = Arc<dyn Any + Send + Sync>;

thread_local! {
    /// What this thread has let go of while inside.
    static RELEASED: RefCell<Vec<Shared>> = const { RefCell::new(Vec::new()) };
}

pub struct Foreign(Option<Shared>);

impl Foreign {
    #[inline]
    pub fn new(data: Shared) -> Foreign {
        Foreign(Some(data))
    }

    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_deref()?.downcast_ref()
    }

    pub fn share<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.0.clone()?.downcast().ok()
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        if Mutator::is_inside() {
            // A thread that is ending has no later time, and drops it here.
            let _ = RELEASED.try_with(|released| released.borrow_mut().extend(self.0.take()));
        }
    }
}

impl Trace for Foreign {
    fn trace(&self, _: &mut Marker) {}
}

impl Thread {
    /// A safepoint.
    pub(super) fn drop_released(&self) {
        let released = RELEASED.try_with(RefCell::take).unwrap_or_default();
        if !released.is_empty() {
            self.outside(|| drop(released));
        }
    }
}
