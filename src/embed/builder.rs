//! Describing a runtime.

use std::path::PathBuf;
use std::time::Duration;

use super::prelude::*;
use super::{Limits, Module, Runtime, boot, module};
use crate::modules::host::{Capability, Host};
use crate::object::Config;

const FINALIZER_TIME: Duration = Duration::from_millis(100);

/// Describes a [`Runtime`]. It starts with no files, network, environment or processes.
#[must_use]
pub struct Builder {
    config: Config,
    host: Host,
    modules: Vec<Module>,
}

impl Default for Builder {
    fn default() -> Builder {
        let builder = Builder { config: Config::default(), host: Host::default(), modules: Vec::new() };
        builder.finalizer_limits(Limits::new().time(FINALIZER_TIME))
    }
}

impl Builder {
    /// Adds a module that Python code can import.
    pub fn module(mut self, module: Module) -> Builder {
        self.modules.push(module);
        self
    }

    /// Lets Python code use something outside the runtime. Without it, trying raises `PermissionError`.
    pub fn grant(mut self, capability: Capability) -> Builder {
        self.host.capabilities.push(capability);
        self
    }

    /// Limits the bytes that live objects take. The call that finds them over it, after a full collection, is stopped.
    pub fn heap_limit(mut self, bytes: usize) -> Builder {
        self.config.heap_limit = Some(bytes);
        self
    }

    /// Sets the limits of each `__del__` and weak reference callback. The default is 100 ms.
    pub fn finalizer_limits(mut self, limits: Limits) -> Builder {
        self.config.finalizer_allowance = limits.0;
        self
    }

    /// Sends what Python writes to `sys.stdout` to `sink`, piece by piece, in place of the process's own stream.
    pub fn stdout(mut self, sink: impl Fn(&str) + Send + Sync + 'static) -> Builder {
        self.host.stdout = Some(Box::new(sink));
        self
    }

    /// As [`stdout`](Self::stdout), for `sys.stderr`.
    pub fn stderr(mut self, sink: impl Fn(&str) + Send + Sync + 'static) -> Builder {
        self.host.stderr = Some(Box::new(sink));
        self
    }

    /// Makes `source` importable as if it were at `path`, such as `util.py` or `shop/__init__.py`.
    pub fn source(self, path: impl Into<String>, source: impl Into<String>) -> Builder {
        let (path, source) = (path.into(), source.into());
        self.sources(move |wanted| (wanted == path).then(|| source.clone()))
    }

    /// Has imports ask `find` for the source at a path, as in [`source`](Self::source), before Python's own library.
    pub fn sources(mut self, find: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Builder {
        self.host.sources.push(Box::new(find));
        self
    }

    /// Adds a directory to `sys.path`. Importing from it needs [`Capability::Files`].
    pub fn search_path(mut self, directory: impl Into<PathBuf>) -> Builder {
        self.host.settings.search_path.push(directory.into().into());
        self
    }

    /// Whether warm instructions specialize themselves, as they do by default.
    pub fn specialize(mut self, is_on: bool) -> Builder {
        self.config.specialize = is_on;
        self
    }

    /// Starts the runtime. It runs no Python code, and fails only if a host module cannot be made.
    pub fn build(mut self) -> Result<Runtime> {
        // The host's own output goes to the same descriptors, and a runtime need not be dropped before the process ends.
        self.host.settings.unbuffered = true;
        crate::sync::favour_light_fences();
        Runtime::start(boot::new_runtime(self.config, self.host), |t| {
            module::register(t, "__main__")?;
            module::install(t, self.modules)
        })
    }
}
