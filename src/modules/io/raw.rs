//! What a buffer asks of the raw stream beneath it, native or not.

use super::file::FileIo;
use super::{base, call_patiently, says_closed, unaltered};
use crate::builtins::buffer::{self, BytesLike};
use crate::ops::native::prelude::*;

#[derive(Clone, Copy)]
pub enum Raw {
    File(Gc<FileIo>),
    Other(Value),
}

impl Raw {
    #[inline]
    pub fn of(stream: Value) -> Raw {
        unaltered(stream).map_or(Raw::Other(stream), Raw::File)
    }

    #[inline]
    pub fn is_closed(self, t: &Thread) -> Result<bool> {
        match self {
            Raw::File(file) => Ok(file.is_closed()),
            Raw::Other(stream) => says_closed(t, stream),
        }
    }

    /// Appends at most `limit` bytes, and returns their number, or `None` if none are ready.
    pub fn read(self, t: &Thread, bytes: &mut Vec<u8>, limit: usize) -> Result<Option<usize>> {
        let stream = match self {
            Raw::File(file) => return file.read(t, bytes, limit),
            Raw::Other(stream) => stream,
        };
        let room = base::new_bytearray(t, limit)?;
        let count = transfer(t, stream, name!(t, "readinto"), room, limit)?;
        let filled = BytesLike::require(t, room)?;
        base::append(t, bytes, &filled[..count.unwrap_or(0).min(filled.len())])?;
        Ok(count)
    }

    pub fn read_to_end(self, t: &Thread, bytes: &mut Vec<u8>) -> Result<Option<usize>> {
        let stream = match self {
            Raw::File(file) => return file.read_to_end(t, bytes),
            Raw::Other(stream) => stream,
        };
        let rest = match ops::get_optional_attr(t, stream, name!(t, "readall"))? {
            Some(read_all) => ops::call(t, read_all, &[])?,
            None => base::read_all(t, stream)?.into_value(t)?,
        };
        let Some(rest) = rest.not_none() else { return Ok(None) };
        let rest = base::returned_bytes(rest, "readall")?;
        base::append(t, bytes, rest).map(|()| Some(rest.len()))
    }

    /// Returns how many bytes were taken, or `None` if the stream is not ready.
    pub fn write(self, t: &Thread, bytes: &[u8]) -> Result<Option<usize>> {
        match self {
            Raw::File(file) => file.write(t, bytes),
            Raw::Other(stream) => transfer(t, stream, name!(t, "write"), Bytes::new(t, bytes).into(), bytes.len()),
        }
    }

    pub fn seek(self, t: &Thread, offset: i64, whence: i32) -> Result<i64> {
        match self {
            Raw::File(file) => Ok(file.seek(offset, whence)? as i64),
            Raw::Other(stream) => {
                position(t, stream, name!(t, "seek"), &[Value::int(t, offset), Value::small(whence.into())])
            }
        }
    }

    pub fn tell(self, t: &Thread) -> Result<i64> {
        match self {
            Raw::File(_) => self.seek(t, 0, libc::SEEK_CUR),
            Raw::Other(stream) => position(t, stream, name!(t, "tell"), &[]),
        }
    }
}

/// Calls `readinto` or `write` with a view of `bytes`, and checks the count that comes back.
fn transfer(t: &Thread, stream: Value, method: Name, bytes: Value, len: usize) -> Result<Option<usize>> {
    let view = buffer::export(t, bytes, bytes, "B", 1).into();
    let Some(count) = call_patiently(t, stream, method, &[view])?.not_none() else { return Ok(None) };
    let count = ops::to_i64(t, count).map_err(|cause| error!(OSError, "raw {method}() failed").caused_by(cause))?;
    match usize::try_from(count) {
        Ok(count) if count <= len => Ok(Some(count)),
        _ => raise!(OSError, "raw {method}() returned invalid length {count} (should have been between 0 and {len})"),
    }
}

fn position(t: &Thread, stream: Value, method: Name, arguments: &[Value]) -> Result<i64> {
    match ops::to_i64(t, ops::call_method(t, stream, method, arguments)?)? {
        negative @ ..0 => raise!(OSError, "Raw stream returned invalid position {negative}"),
        position => Ok(position),
    }
}
