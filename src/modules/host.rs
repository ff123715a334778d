//! What the embedder has granted a runtime. Native functions check it themselves; hiding imports would not hold.

use crate::ops::native::prelude::*;

/// Something outside the runtime that Python code may use only if it is granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// Files, directories and file descriptors.
    Files,
    /// Sockets and name lookup.
    Network,
    /// Environment variables.
    Environment,
    /// Starting processes, and acting on this one: signals, the working directory, `os._exit`.
    Processes,
}

/// Receives what is written to a standard stream. Host code: call it `outside`.
pub type Sink = Box<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub struct Host {
    pub capabilities: Vec<Capability>,
    /// Without one, the stream is the process's own.
    pub stdout: Option<Sink>,
    pub stderr: Option<Sink>,
}

impl Host {
    pub fn of(t: &Thread) -> &Host {
        t.host.downcast_ref().expect("every runtime is built with a host")
    }
}

impl Capability {
    pub(crate) fn is_granted(self, t: &Thread) -> bool {
        Host::of(t).capabilities.contains(&self)
    }

    pub(crate) fn require(self, t: &Thread) -> Result<()> {
        if !self.is_granted(t) {
            raise!(PermissionError, "this runtime was not granted the {self:?} capability");
        }
        Ok(())
    }
}
