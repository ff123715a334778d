//! Environment variables. Changing the process's own would race with every thread that reads them, the host's included,
//! so each runtime changes a copy, which its child processes get.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;

use rustix::io::Errno;

use crate::modules::host::Capability;
use crate::modules::path::FsPath;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    const fn environ(t) -> Result<Gc<Dict>> { Ok(variables(t)?.copy(t)) }
    fn _create_environ(t) -> Result<Gc<Dict>> { Ok(variables(t)?.copy(t)) }

    /// Set a variable for child processes.
    fn putenv(t, name: FsPath, value: FsPath, /) -> Result<()> {
        if name.name.as_bytes().contains(&b'=') {
            raise!(ValueError, "illegal environment variable name");
        }
        variables(t)?.set(t, key(t, name)?, Bytes::new(t, value.name.as_bytes()).into())
    }

    /// Remove a variable for child processes.
    fn unsetenv(t, name: FsPath, /) -> Result<()> { variables(t)?.remove(t, key(t, name)?).map(drop) }
}

fn key(t: &Thread, name: FsPath) -> Result<Value> {
    Capability::Environment.require(t)?;
    match name.name.as_bytes() {
        name if name.is_empty() || name.contains(&b'=') => Err(Errno::INVAL.into()),
        name => name.into_value(t),
    }
}

/// From bytes to bytes. It is empty unless the runtime was granted the environment.
fn variables(t: &Thread) -> Result<Gc<Dict>> {
    static VARIABLES: PerRuntime<Gc<Dict>> = PerRuntime::new();
    VARIABLES.get_or_try_init(t, || {
        let all = Dict::new(t);
        for (name, value) in std::env::vars_os().filter(|_| Capability::Environment.is_granted(t)) {
            all.set_default(t, name.as_bytes().into_value(t)?, value.as_bytes().into_value(t)?)?;
        }
        Ok(all)
    })
}

pub fn get<'a>(t: &Thread, name: &str) -> Result<Option<&'a [u8]>> {
    let value = variables(t)?.get(t, name.as_bytes().into_value(t)?)?;
    Ok(value.and_then(Value::cast::<Bytes>).map(Gc::<Bytes>::as_slice))
}

/// Each variable as `NAME=value`.
pub fn for_child(t: &Thread) -> Result<Vec<CString>> {
    let bytes = |value: Value| value.cast::<Bytes>().map_or(&[][..], Gc::<Bytes>::as_slice);
    let lines = variables(t)?.copy(t).iter().map(|(name, value)| [bytes(name), b"=", bytes(value)].concat());
    Ok(lines.filter_map(|line| CString::new(line).ok()).collect())
}
