//! Telling the host of changes to a dict or a class.

use std::sync::Weak;

use super::local::mismatch;
use super::prelude::*;
use crate::object::{self, Change, Foreign, WatchId};

/// What is about to happen to a watched dict.
#[derive(Debug)]
#[non_exhaustive]
pub enum DictEvent<'py> {
    /// It gains a key.
    Added {
        /// The new key.
        key: Local<'py>,
        /// Its value.
        value: Local<'py>,
    },
    /// A key gets another value.
    Modified {
        /// The key.
        key: Local<'py>,
        /// Its new value.
        value: Local<'py>,
    },
    /// It loses a key.
    Deleted {
        /// The key.
        key: Local<'py>,
    },
    /// It loses every key.
    Cleared,
}

/// Keeps a watcher in place, and what it watches alive, until it is dropped.
#[derive(Debug)]
#[must_use = "dropping it ends the watch"]
pub struct Watch {
    runtime: Weak<object::Runtime>,
    id: WatchId,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.runtime.upgrade().inspect(|runtime| runtime.watchers.remove(self.id));
    }
}

impl Local<'_> {
    /// Calls `watcher` before each change to this dict, on the thread that makes it, with no lock held. To watch the
    /// globals of a module or the attributes of an object, watch its `__dict__`.
    pub fn watch_dict(&self, watcher: impl Fn(DictEvent<'_>) + Send + Sync + 'static) -> Result<Watch> {
        self.py().enter(|t| {
            let dict = self.value().cast().ok_or_else(|| mismatch("dict", self.value()))?;
            let callback = as_callback(watcher, |t, watcher, change| {
                let local = |value| Local::new(t, value);
                let event = match change {
                    Change::Added { key, value } => DictEvent::Added { key: local(key), value: local(value) },
                    Change::Modified { key, value } => DictEvent::Modified { key: local(key), value: local(value) },
                    Change::Deleted { key } => DictEvent::Deleted { key: local(key) },
                    Change::Cleared => DictEvent::Cleared,
                    Change::TypeModified(_) => return,
                };
                t.in_host(|_| watcher(event));
            });
            Ok(Watch { runtime: Arc::downgrade(t.runtime()), id: t.watchers.watch_dict(t, dict, callback) })
        })
    }

    /// Calls `watcher` after each change to this class or one of its bases, with the class that was changed.
    pub fn watch_type(&self, watcher: impl Fn(Local<'_>) + Send + Sync + 'static) -> Result<Watch> {
        self.py().enter(|t| {
            let class = self.value().cast().ok_or_else(|| mismatch("type", self.value()))?;
            let callback = as_callback(watcher, |t, watcher, change| {
                if let Change::TypeModified(changed) = change {
                    let changed = Local::new(t, changed.into());
                    t.in_host(|_| watcher(changed));
                }
            });
            Ok(Watch { runtime: Arc::downgrade(t.runtime()), id: t.watchers.watch_type(class, callback) })
        })
    }
}

/// A thread that is telling a watcher may be the last to hold it, and must not drop it inside.
fn as_callback<W: Send + Sync + 'static>(watcher: W, tell: fn(&Thread, &W, Change)) -> object::WatchCallback {
    let watcher = Foreign::new(Arc::new(watcher));
    Arc::new(move |t, change| watcher.get().into_iter().for_each(|watcher| tell(t, watcher, change)))
}
