//! The bytes of a pickle as they are written, cut into frames.

use super::opcode::FRAME;
use crate::ops::native::prelude::*;

const FRAME_TARGET: usize = 64 * 1024;
const SMALLEST_FRAME: usize = 4;
const FRAME_HEADER: usize = 9;

pub struct Output<'t> {
    t: &'t Thread,
    bytes: ByteBuf,
    write: Option<Value>,
    /// Where the header of the open frame is.
    frame: Option<usize>,
}

impl<'t> Output<'t> {
    pub fn new(t: &'t Thread, write: Option<Value>) -> Output<'t> {
        Output { t, bytes: ByteBuf::with_capacity(256), write, frame: None }
    }

    #[inline(always)]
    pub fn op(&mut self, opcode: u8) {
        self.bytes.push(opcode);
    }

    #[inline(always)]
    pub fn op_with(&mut self, opcode: u8, operand: &[u8]) {
        self.bytes.push(opcode);
        self.bytes.extend_from_slice(operand);
    }

    pub fn line(&mut self, opcode: u8, operand: impl AsRef<[u8]>) {
        self.op_with(opcode, operand.as_ref());
        self.bytes.push(b'\n');
    }

    #[inline(never)]
    pub fn number_line(&mut self, opcode: u8, number: i64) {
        self.line(opcode, number.to_string());
    }

    /// An opcode, a length in `width` bytes, and the data. Large data goes between frames.
    #[inline(always)]
    pub fn counted(&mut self, opcode: u8, width: usize, data: &[u8]) -> Result<()> {
        let len = (data.len() as u64).to_le_bytes();
        if data.len() < FRAME_TARGET {
            self.op_with(opcode, &len[..width]);
            self.bytes.extend_from_slice(data);
            return Ok(());
        }
        self.write_large(opcode, &len[..width], data)
    }

    #[cold]
    fn write_large(&mut self, opcode: u8, len: &[u8], data: &[u8]) -> Result<()> {
        self.between_frames(|this| {
            this.op_with(opcode, len);
            this.flush()?;
            this.bytes.extend_from_slice(data);
            this.flush()
        })
    }

    pub fn open_frame(&mut self) {
        self.frame = Some(self.bytes.len());
        self.op_with(FRAME, &[0; FRAME_HEADER - 1]);
    }

    fn close_frame(&mut self) {
        let Some(start) = self.frame.take() else { return };
        let len = self.bytes.len() - start - FRAME_HEADER;
        if len < SMALLEST_FRAME {
            self.bytes.copy_within(start + FRAME_HEADER.., start);
            self.bytes.truncate(start + len);
        } else {
            self.bytes[start + 1..start + FRAME_HEADER].copy_from_slice(&(len as u64).to_le_bytes());
        }
    }

    fn between_frames(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let is_framed = self.frame.is_some();
        self.close_frame();
        body(self)?;
        if is_framed {
            self.open_frame();
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if let Some(write) = self.write {
            ops::call(self.t, write, &[Bytes::new(self.t, &self.bytes).into()])?;
            self.bytes.clear();
        }
        Ok(())
    }

    /// Marks a point where a frame may end.
    #[inline]
    pub fn boundary(&mut self) -> Result<()> {
        match self.frame {
            Some(start) if self.bytes.len() - start >= FRAME_HEADER + FRAME_TARGET => self.between_frames(Self::flush),
            _ => Ok(()),
        }
    }

    pub fn finish(mut self) -> Gc<Bytes> {
        self.close_frame();
        Bytes::new(self.t, &self.bytes)
    }
}
