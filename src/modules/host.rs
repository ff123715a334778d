//! What the embedder has granted a runtime. Native functions check it themselves; hiding imports would not hold.

use std::ffi::OsString;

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

/// Gives the source at a path such as `package/module.py`. Host code: call it `outside`.
pub type Sources = Box<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Default)]
pub struct Host {
    pub capabilities: Vec<Capability>,
    /// Without one, the stream is the process's own.
    pub stdout: Option<Sink>,
    pub stderr: Option<Sink>,
    pub sources: Vec<Sources>,
    pub settings: Settings,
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

/// How Python is set up: what the command's options choose, and `sys` reports.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub arguments: Vec<OsString>,
    /// The whole command line.
    pub original_arguments: Vec<OsString>,
    pub executable: OsString,
    /// Searched for modules before the embedded library.
    pub search_path: Vec<OsString>,
    pub warning_options: Vec<String>,
    pub implementation_options: Vec<String>,
    pub optimize: u8,
    pub bytes_warning: u8,
    pub verbose: u8,
    pub unbuffered: bool,
    pub inspect: bool,
    pub isolated: bool,
    pub ignore_environment: bool,
    pub no_site: bool,
    pub no_user_site: bool,
    pub safe_path: bool,
    pub quiet: bool,
    pub fixed_hashes: bool,
}

impl Settings {
    /// The value of `-X name=value`, which is empty for a bare `-X name`.
    pub fn implementation_option(&self, name: &str) -> Option<&str> {
        let options = self.implementation_options.iter().map(|option| option.split_once('=').unwrap_or((option, "")));
        options.rev().find_map(|(key, value)| (key == name).then_some(value))
    }
}
