//! Handles that outlive a scope and cross threads.

use std::fmt;

use arc_swap::ArcSwap;

use super::prelude::*;
use crate::object::Persistent;

/// Keeps a Python object alive. Any thread may use, clone or drop it, attached or not.
///
/// It does not keep its runtime alive. One that a host object holds can close a cycle that is never collected: keep such
/// values in a [slot](super::Class::slot).
#[derive(Clone)]
pub struct Root(Arc<Persistent>);

impl Root {
    pub(super) fn new(t: &Thread, value: Value) -> Root {
        Root(t.persist(value))
    }

    pub(super) fn value(&self, t: &Thread) -> Option<Value> {
        self.0.get(t)
    }
}

/// A [`Root`] that can be replaced while other threads use it. Reading it takes no lock and writes nothing shared.
pub struct RootCell(ArcSwap<Persistent>);

impl RootCell {
    /// A cell that holds `root`.
    pub fn new(root: Root) -> RootCell {
        RootCell(ArcSwap::new(root.0))
    }

    /// Replaces the object. Calls that have the old one finish with it.
    pub fn store(&self, root: Root) {
        self.0.store(root.0);
    }

    /// The current object. To use it, [`Python::local`] is cheaper.
    pub fn load(&self) -> Root {
        Root(self.0.load_full())
    }
}

/// A [`Root`] or a [`RootCell`].
pub trait Rooted: Sync {
    #[doc(hidden)]
    fn with_root<R>(&self, body: impl FnOnce(&Persistent) -> R) -> R;
}

impl Rooted for Root {
    #[inline]
    fn with_root<R>(&self, body: impl FnOnce(&Persistent) -> R) -> R {
        body(&self.0)
    }
}

impl Rooted for RootCell {
    #[inline]
    fn with_root<R>(&self, body: impl FnOnce(&Persistent) -> R) -> R {
        body(&self.0.load())
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Root").finish_non_exhaustive()
    }
}

impl fmt::Debug for RootCell {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RootCell").finish_non_exhaustive()
    }
}
