//! The standard streams.

use super::buffered::Buffered;
use super::file::{FileIo, sink_of, traits};
use super::newline::Newline;
use super::text::{Options, Wrapper};
use super::{DEFAULT_BUFFER_SIZE, settle};
use crate::modules::host::Capability;
use crate::ops::native::prelude::*;

/// The buffers of standard output and standard error.
static OUTPUTS: [PerRuntime<Gc<Buffered>>; 2] = [PerRuntime::new(), PerRuntime::new()];

/// A text stream over descriptor 0, 1 or 2, or over the host's sink for it. It is never finalized.
pub fn standard_stream(t: &Thread, fd: i32, unbuffered: bool) -> Result<Value> {
    let (name, mode, access, errors) = match fd {
        libc::STDIN_FILENO => ("<stdin>", "r", traits::READS, "strict"),
        libc::STDOUT_FILENO => ("<stdout>", "w", traits::WRITES, "strict"),
        _ => ("<stderr>", "w", traits::WRITES, "backslashreplace"),
    };
    let is_input = access == traits::READS;
    let is_hosted = if is_input { !Capability::Files.is_granted(t) } else { sink_of(t, fd).is_some() };
    let hosted = if is_hosted { traits::HOSTED } else { 0 };
    let raw = t.new(FileIo::borrowing(fd, access | hosted, Str::new(t, name).into()));
    // A sink takes text, so no buffer may cut a character in two.
    let write_through = !is_input && (unbuffered || is_hosted);
    let mut buffer = raw.value();
    if !write_through {
        let buffered = t.new_of(Buffered::class_for(access), Buffered::default());
        buffered.attach(t, buffer, access, if is_input { DEFAULT_BUFFER_SIZE } else { 8 << 10 })?;
        if !is_input {
            OUTPUTS[usize::from(fd != libc::STDOUT_FILENO)].set(t, buffered);
        }
        buffer = buffered.into();
    }
    let line_buffering = !write_through && (fd == libc::STDERR_FILENO || raw.is_terminal()?);
    let errors = Some(Str::new(t, errors));
    let options = Options { encoding: None, errors, newline: Newline::Lf, line_buffering, write_through };
    let text = t.new(Wrapper::default());
    text.set_up(t, buffer, access, raw.is_seekable(), options)?;
    text.mode.set(Some(Str::new(t, mode).into()));
    Ok(text.into())
}

/// Writes out the buffers of the standard streams and of all files on disk, as the program ends.
pub fn flush_all(t: &Thread) {
    // Nobody is left to hear of a failure.
    let _ = settle(t);
    for output in OUTPUTS.iter().filter_map(|output| output.get(t)) {
        let _ = output.flush(t);
    }
}
