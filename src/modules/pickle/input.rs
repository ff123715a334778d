//! The bytes of a pickle as they are read. A file is never read past the end of the pickle.

use super::corrupt;
use crate::builtins::buffer::BytesLike;
use crate::builtins::string::shared::write_joined;
use crate::ops::native::prelude::*;

/// The most that is asked of a file on the word of a length alone.
const FIRST_READ: usize = 1 << 20;

pub struct Input<'t> {
    t: &'t Thread,
    /// In a frame, what is left of that.
    unread: &'t [u8],
    /// In a frame, what is at hand after it.
    after_frame: Option<&'t [u8]>,
    /// `read` and `readline`
    file: Option<(Value, Value)>,
}

fn truncated() -> Error {
    corrupt("pickle data was truncated")
}

impl<'t> Input<'t> {
    pub fn new(t: &'t Thread, unread: &'t [u8], file: Option<(Value, Value)>) -> Input<'t> {
        Input { t, unread, after_frame: None, file }
    }

    fn ask(&self, method: Value, arguments: &[Value]) -> Result<&'t [u8]> {
        Ok(BytesLike::require(self.t, ops::call(self.t, method, arguments)?)?.as_slice())
    }

    /// Nothing may be read across the end of a frame.
    fn leave_frame(&mut self) -> Result<()> {
        match self.after_frame.take() {
            Some(_) if !self.unread.is_empty() => Err(corrupt("pickle exhausted before end of frame")),
            after => Ok(self.unread = after.unwrap_or(self.unread)),
        }
    }

    pub fn start_frame(&mut self, len: usize) -> Result<()> {
        self.leave_frame().map_err(|_| corrupt("beginning of a new frame before end of current frame"))?;
        let frame = self.take(len)?;
        Ok(self.after_frame = Some(std::mem::replace(&mut self.unread, frame)))
    }

    /// Tries to have `len` bytes at hand.
    #[cold]
    fn fill(&mut self, len: usize) -> Result<()> {
        self.leave_frame()?;
        let Some((read, _)) = self.file else { return Ok(()) };
        while self.unread.len() < len {
            let wanted = (len - self.unread.len()).min(self.unread.len().max(FIRST_READ));
            let more = self.ask(read, &[Value::int(self.t, wanted as i64)])?;
            self.append(more);
            if more.len() < wanted {
                break;
            }
        }
        Ok(())
    }

    fn append(&mut self, more: &'t [u8]) {
        let join = |room: &mut [u8]| write_joined(room, b"", [self.unread, more].into_iter());
        self.unread = if self.unread.is_empty() {
            more
        } else {
            Bytes::filled(self.t, self.unread.len() + more.len(), join).as_slice()
        };
    }

    #[inline(always)]
    fn require(&mut self, len: usize) -> Result<()> {
        if self.unread.len() < len {
            self.fill(len)?;
        }
        if self.unread.len() < len { Err(truncated()) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn opcode(&mut self) -> Result<u8> {
        if self.unread.is_empty() {
            self.fill(1)?;
        }
        self.unread.split_off_first().copied().ok_or_else(|| error!(EOFError, "Ran out of input"))
    }

    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Result<&'t [u8]> {
        self.require(len)?;
        self.unread.split_off(..len).ok_or_else(truncated)
    }

    /// A little-endian number of `WIDTH` bytes.
    #[inline(always)]
    pub fn number<const WIDTH: usize>(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(self.take(WIDTH)?);
        Ok(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub fn length<const WIDTH: usize>(&mut self) -> Result<usize> {
        match isize::try_from(self.number::<WIDTH>()?) {
            Ok(len) => Ok(len as usize),
            Err(_) => Err(error!(OverflowError, "length exceeds system's maximum size of {} bytes", isize::MAX)),
        }
    }

    /// A length, and then that many bytes.
    #[inline(always)]
    pub fn counted<const WIDTH: usize>(&mut self) -> Result<&'t [u8]> {
        let len = self.length::<WIDTH>()?;
        self.take(len)
    }

    pub fn signed_counted(&mut self, opcode: &str) -> Result<&'t [u8]> {
        let len = usize::try_from(self.number::<4>()? as i32);
        self.take(len.map_err(|_| corrupt(format_args!("{opcode} pickle has negative byte count")))?)
    }

    /// A line, without its end.
    pub fn line(&mut self) -> Result<&'t [u8]> {
        if !self.unread.contains(&b'\n') {
            self.leave_frame()?;
        }
        if let Some((_, readline)) = self.file
            && !self.unread.contains(&b'\n')
        {
            let more = self.ask(readline, &[])?;
            self.append(more);
        }
        let len = memchr::memchr(b'\n', self.unread).ok_or_else(truncated)?;
        Ok(&self.take(len + 1)?[..len])
    }
}
