//! The files on disk whose buffers may hold unwritten bytes.
//!
//! `open(path, "w").write(text)` leaves its file to a later collection. Whatever could tell that from closing it at
//! once calls `settle` first. Pipes and terminals are not listed, since writing to one can block.

use super::buffered::Buffered;
use super::buffering::Buffers;
use super::raw::Raw;
use crate::ops::native::prelude::*;

/// A stream enters and leaves under its own lock.
static UNFLUSHED: PerRuntime<Gc<List>> = PerRuntime::new();

#[cold]
pub fn list(t: &Thread, stream: Gc<Buffered>, buffers: &mut Buffers) {
    UNFLUSHED.get_or_init(t, || List::new(t)).push(t, stream.into());
    buffers.is_listed = true;
}

pub fn unlist(t: &Thread, stream: Gc<Buffered>, buffers: &mut Buffers) {
    let Some(all) = UNFLUSHED.get(t).filter(|_| std::mem::take(&mut buffers.is_listed)) else { return };
    let mut locked = all.write(t);
    if let Some(at) = (0..all.len()).rfind(|&at| all.get(at) == Some(stream.into())) {
        locked.remove(at);
    }
}

/// Writes out the buffers of all files on disk. Fails only if the thread is interrupted.
#[inline]
pub fn settle(t: &Thread) -> Result<()> {
    UNFLUSHED.get(t).filter(|all| !all.is_empty()).map_or(Ok(()), |all| flush_each(t, all))
}

fn flush_each(t: &Thread, all: Gc<List>) -> Result<()> {
    let streams = all.to_values(t);
    for stream in streams.iter().filter_map(|stream| stream.cast::<Buffered>()) {
        if stream.buffers.is_held_by(t) {
            continue;
        }
        let mut buffers = stream.buffers.lock(t)?;
        // Bytes that the disk refuses stay in the buffer, so the file's own `flush` or `close` reports it.
        match stream.stream().and_then(|raw| buffers.flush(t, Raw::of(raw))) {
            Err(error) if !error.is(&exceptions::OSError) && !error.is(&exceptions::ValueError) => return Err(error),
            _ => unlist(t, stream, &mut buffers),
        }
    }
    Ok(())
}
