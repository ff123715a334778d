//! `_bz2`: the bzip2 format, a piece at a time.

use bzip2::{Action, Compress, Compression, Decompress, Status};

use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;
use crate::sync::Mutex;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_bz2",
    doc: "Compresses and decompresses the bzip2 format.",
    classes: &[&COMPRESSOR, &DECOMPRESSOR],
    ..ModuleDef::EMPTY
};

/// The most that is taken or given between two polls.
const STEP: usize = 64 << 10;

/// A stream is locked only outside the runtime, since a step takes long.
struct Decoding {
    /// Absent once the end has been read.
    stream: Option<Decompress>,
    input: Vec<u8>,
    used: usize,
    needs_input: bool,
}

traced! {
    struct Compressor {
        /// Absent once it has been flushed.
        stream: Mutex<Option<Compress>>,
    }

    struct Decompressor {
        decoding: Mutex<Decoding>,
    }
}

class! {
    /// Compresses data that comes in pieces.
    static COMPRESSOR = "_bz2.BZ2Compressor" for Compressor, members [COMPRESSING];
    /// Decompresses one stream that comes in pieces.
    static DECOMPRESSOR = "_bz2.BZ2Decompressor" for Decompressor, members [DECOMPRESSING];
}

methods! { COMPRESSING:
    fn __new__(t, class: Gc<Type>, compresslevel: i32 = 9, /) -> Result<Gc<Compressor>> {
        let level = Compression::try_new(compresslevel as u32);
        let level = level.ok_or_else(|| error!(ValueError, "compresslevel must be between 1 and 9"))?;
        t.reserve(compresslevel as usize, 900_000)?;
        t.new_as(class, Compressor { stream: Mutex::new(Some(Compress::new(level, 0))) })
    }

    /// Take more data, and return what is ready of the result.
    fn compress(t, this: Gc<Compressor>, data: BytesLike, /) -> Result<Vec<u8>> { this.run(t, &data, Action::Run) }
    /// End the stream, and return the rest of the result.
    fn flush(t, this: Gc<Compressor>) -> Result<Vec<u8>> { this.run(t, &[], Action::Finish) }
}

methods! { DECOMPRESSING:
    fn __new__(t, class: Gc<Type>) -> Result<Gc<Decompressor>> {
        let decoding = Decoding { stream: Some(Decompress::new(false)), input: Vec::new(), used: 0, needs_input: true };
        t.new_as(class, Decompressor { decoding: Mutex::new(decoding) })
    }

    /// Take more of the stream, and return what is ready of the data: at most `max_length` bytes, unless that is negative.
    fn decompress(t, this: Gc<Decompressor>, data: BytesLike, max_length: i64 = -1) -> Result<Vec<u8>> {
        this.run(t, &data, max_length.try_into().unwrap_or(usize::MAX))
    }

    /// Whether the end of the stream has been read.
    field fn eof(t, this: Gc<Decompressor>) -> bool { this.with(t, |it| it.stream.is_none()) }
    /// Whether nothing more can come out until more goes in.
    field fn needs_input(t, this: Gc<Decompressor>) -> bool { this.with(t, |it| it.needs_input) }
    /// What came after the end of the stream.
    field fn unused_data(t, this: Gc<Decompressor>) -> Vec<u8> {
        this.with(t, |it| if it.stream.is_none() { it.input[it.used..].to_vec() } else { Vec::new() })
    }
}

impl Compressor {
    fn run(&self, t: &Thread, mut input: &[u8], action: Action) -> Result<Vec<u8>> {
        let (mut output, shared) = (Vec::new(), &self.stream);
        loop {
            scratch::reserve(&mut output, STEP);
            let status = t.outside(|| {
                let mut slot = shared.lock();
                let stream = slot.as_mut()?;
                let before = stream.total_in();
                let status = stream.compress_vec(&input[..input.len().min(STEP)], &mut output, action).ok()?;
                input = &input[(stream.total_in() - before) as usize..];
                slot.take_if(|_| status == Status::StreamEnd);
                Some(status)
            });
            match status {
                None => raise!(ValueError, "Compressor has been flushed"),
                Some(Status::StreamEnd | Status::RunOk) if input.is_empty() => return Ok(output),
                Some(_) => t.poll()?,
            }
        }
    }
}

impl Decoding {
    /// Appends at most `room` bytes, and tells whether more could follow at once. `None` if the stream is invalid.
    fn step(&mut self, output: &mut Vec<u8>, room: usize) -> Option<bool> {
        let Some(stream) = &mut self.stream else { return Some(false) };
        let (start, read, written) = (output.len(), stream.total_in(), stream.total_out());
        output.resize(start + room, 0);
        let status = stream.decompress(&self.input[self.used..], &mut output[start..]);
        let status = status.ok().filter(|&status| status != Status::MemNeeded)?;
        let count = (stream.total_out() - written) as usize;
        self.used += (stream.total_in() - read) as usize;
        output.truncate(start + count);
        self.stream.take_if(|_| status == Status::StreamEnd);
        self.needs_input = self.stream.is_some() && count < room && self.used == self.input.len();
        Some(self.stream.is_some() && !self.needs_input)
    }
}

impl Decompressor {
    fn with<R>(&self, t: &Thread, body: impl FnOnce(&mut Decoding) -> R + Send) -> R {
        let shared = &self.decoding;
        t.outside(|| body(&mut shared.lock()))
    }

    fn run(&self, t: &Thread, input: &[u8], limit: usize) -> Result<Vec<u8>> {
        let feed = |it: &mut Decoding| {
            it.stream.as_ref()?;
            if !input.is_empty() {
                it.input.drain(..std::mem::take(&mut it.used));
            }
            scratch::reserve(&mut it.input, input.len());
            Some(it.input.extend_from_slice(input))
        };
        // The input is copied outside the runtime, where growth is not charged.
        scratch::admit(input.len());
        self.with(t, feed).ok_or_else(|| error!(EOFError, "End of stream already reached"))?;
        let mut output = Vec::new();
        loop {
            let room = STEP.min(limit - output.len());
            scratch::reserve(&mut output, room);
            match self.with(t, |it| it.step(&mut output, room)) {
                None => raise!(OSError, "Invalid data stream"),
                Some(true) if output.len() < limit => t.poll()?,
                Some(_) => return Ok(output),
            }
        }
    }
}
