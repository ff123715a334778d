//! The bytes between a buffered stream and its raw one. At most one of the two directions holds any.

use super::Limit;
use super::base::append;
use super::raw::Raw;
use crate::modules::signal::poll_after_signal;
use crate::ops::native::prelude::*;

#[derive(Default)]
pub struct Buffers {
    pub capacity: usize,
    /// Read from the raw stream, which stands at their end. The program has had the first `used`.
    ahead: Vec<u8>,
    used: usize,
    unwritten: Vec<u8>,
    /// Whether `unflushed` lists the stream.
    pub is_listed: bool,
}

#[cold]
fn would_block<T>(t: &Thread, taken: usize) -> Result<T> {
    let message = Str::new(t, "write could not complete without blocking").into();
    let arguments = [Value::small(libc::EAGAIN.into()), message, Value::small(taken as i64)];
    Err(ops::instantiate_error(t, &exceptions::BlockingIOError, &arguments))
}

impl Buffers {
    /// Forgets the bytes, and gives their memory back.
    pub fn discard(&mut self) {
        *self = Buffers { capacity: self.capacity, is_listed: self.is_listed, ..Buffers::default() };
    }

    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.ahead[self.used..]
    }

    #[inline]
    pub fn has_unwritten(&self) -> bool {
        !self.unwritten.is_empty()
    }

    /// The next unread bytes, at most `limit` of them.
    #[inline]
    pub fn take(&mut self, limit: usize) -> &[u8] {
        let start = self.used;
        self.used += limit.min(self.ahead.len() - start);
        &self.ahead[start..self.used]
    }

    /// The next `count` bytes, if that many are unread.
    #[inline]
    pub fn take_exactly(&mut self, count: usize) -> Option<&[u8]> {
        (count <= self.unread().len()).then(|| self.take(count))
    }

    fn forget_ahead(&mut self) {
        self.ahead.clear();
        self.used = 0;
    }

    /// Reads the raw stream once if nothing is unread. Returns how much is unread, or `None` if nothing is ready.
    #[inline]
    pub fn fill(&mut self, t: &Thread, raw: Raw) -> Result<Option<usize>> {
        if !self.unread().is_empty() {
            return Ok(Some(self.unread().len()));
        }
        self.flush(t, raw)?;
        self.forget_ahead();
        raw.read(t, &mut self.ahead, self.capacity)
    }

    /// Appends at most `limit` bytes, with at most one read of the raw stream.
    pub fn read_once(&mut self, t: &Thread, raw: Raw, bytes: &mut Vec<u8>, limit: usize) -> Result<Option<usize>> {
        if limit > self.capacity && self.unread().is_empty() {
            self.flush(t, raw)?;
            self.forget_ahead();
            return raw.read(t, bytes, limit);
        }
        let Some(ready) = self.fill(t, raw)? else { return Ok(None) };
        append(t, bytes, self.take(limit)).map(|()| Some(ready.min(limit)))
    }

    /// As `read`, but a long stretch of a file on disk goes straight into the result.
    pub fn read_bytes(&mut self, t: &Thread, raw: Raw, limit: Limit) -> Result<Option<Gc<Bytes>>> {
        let mut start = None;
        if let Raw::File(file) = raw
            && self.unread().is_empty()
            && !self.has_unwritten()
        {
            self.forget_ahead();
            start = file.read_stretch(t, limit)?;
        }
        let Some(start) = start else { return Ok(self.read(t, raw, limit)?.map(|bytes| Bytes::new(t, &bytes))) };
        let left = if limit == Limit::NONE { limit } else { Limit(limit.0 - start.as_slice().len()) };
        let rest = self.read(t, raw, left)?.unwrap_or_default();
        Ok(Some(if rest.is_empty() { start } else { Bytes::new(t, &[start.as_slice(), &rest].concat()) }))
    }

    /// Reads until the limit or the end. `None` if nothing at all is ready.
    pub fn read(&mut self, t: &Thread, raw: Raw, limit: Limit) -> Result<Option<Vec<u8>>> {
        let mut bytes = self.take(limit.0).to_vec();
        if limit == Limit::NONE {
            self.flush(t, raw)?;
            self.forget_ahead();
            let count = raw.read_to_end(t, &mut bytes)?;
            return Ok((count.is_some() || !bytes.is_empty()).then_some(bytes));
        }
        while let wanted @ 1.. = limit.0 - bytes.len() {
            match self.read_once(t, raw, &mut bytes, wanted)? {
                None if bytes.is_empty() => return Ok(None),
                None | Some(0) => break,
                Some(_) => t.poll()?,
            }
        }
        Ok(Some(bytes))
    }

    pub fn read_line(&mut self, t: &Thread, raw: Raw, limit: Limit) -> Result<Gc<Bytes>> {
        let mut line = Vec::new();
        while line.len() < limit.0 && self.fill(t, raw)?.is_some_and(|ready| ready > 0) {
            let end = memchr::memchr(b'\n', self.unread());
            let part = self.take(end.map_or(usize::MAX, |at| at + 1).min(limit.0 - line.len()));
            append(t, &mut line, part)?;
            if end.is_some() {
                break;
            }
            t.poll()?;
        }
        Ok(Bytes::new(t, &line))
    }

    #[inline]
    pub fn write(&mut self, t: &Thread, raw: Raw, bytes: &[u8]) -> Result<()> {
        if !self.ahead.is_empty() {
            self.rewind(t, raw)?;
        }
        if self.unwritten.len() + bytes.len() >= self.capacity {
            return self.overflow(t, raw, bytes);
        }
        scratch::reserve(&mut self.unwritten, bytes.len());
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    fn overflow(&mut self, t: &Thread, raw: Raw, bytes: &[u8]) -> Result<()> {
        let mut rest = bytes;
        if self.try_flush(t, raw)? {
            while rest.len() >= self.capacity {
                let Some(count) = raw.write(t, rest)? else { break };
                rest = &rest[count..];
                if !rest.is_empty() {
                    poll_after_signal(t)?;
                }
            }
        }
        let (kept, refused) = rest.split_at(rest.len().min(self.capacity.saturating_sub(self.unwritten.len())));
        self.unwritten.extend_from_slice(kept);
        if refused.is_empty() { Ok(()) } else { would_block(t, bytes.len() - refused.len()) }
    }

    /// Tells whether the raw stream took everything.
    fn try_flush(&mut self, t: &Thread, raw: Raw) -> Result<bool> {
        while self.has_unwritten() {
            let Some(count) = raw.write(t, &self.unwritten)? else { return Ok(false) };
            self.unwritten.drain(..count);
            if self.has_unwritten() {
                poll_after_signal(t)?;
            }
        }
        Ok(true)
    }

    pub fn flush(&mut self, t: &Thread, raw: Raw) -> Result<()> {
        if self.try_flush(t, raw)? { Ok(()) } else { would_block(t, 0) }
    }

    /// Moves the raw stream back to where the program thinks it is.
    pub fn rewind(&mut self, t: &Thread, raw: Raw) -> Result<()> {
        if !self.unread().is_empty() {
            raw.seek(t, -(self.unread().len() as i64), libc::SEEK_CUR)?;
        }
        self.forget_ahead();
        Ok(())
    }

    pub fn tell(&self, t: &Thread, raw: Raw) -> Result<i64> {
        Ok(raw.tell(t)?.saturating_add(self.unwritten.len() as i64 - self.unread().len() as i64).max(0))
    }

    pub fn seek(&mut self, t: &Thread, raw: Raw, offset: i64, whence: i32) -> Result<i64> {
        let is_relative = whence == libc::SEEK_CUR;
        if !self.unread().is_empty() && (is_relative || whence == libc::SEEK_SET) {
            let here = self.tell(t, raw)?;
            let step = if is_relative { offset } else { offset.saturating_sub(here) };
            if let Some(used) = self.used.checked_add_signed(step as isize).filter(|&used| used <= self.ahead.len()) {
                self.used = used;
                return Ok(here.saturating_add(step).max(0));
            }
        }
        self.flush(t, raw)?;
        let lead = if is_relative { self.unread().len() as i64 } else { 0 };
        let position = raw.seek(t, offset.saturating_sub(lead), whence)?;
        self.forget_ahead();
        Ok(position)
    }
}
