//! Compressing.

use miniz_oxide::DataFormat;
use miniz_oxide::deflate::core::{CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output};

use super::framing::{self, Check, Format, MAX_WINDOW_BITS};
use super::{Ballast, PIECE_LEN, WINDOW_LEN, failure, work_on};
use crate::builtins::buffer::BytesLike;
use crate::modules::io::guarded::Guarded;
use crate::ops::native::prelude::*;

const FINISH: i32 = 4;
/// By the numbers of the `Z_` constants.
const FLUSHES: [TDEFLFlush; 6] =
    [TDEFLFlush::None, TDEFLFlush::Partial, TDEFLFlush::Sync, TDEFLFlush::Full, TDEFLFlush::Finish, TDEFLFlush::NoSync];
const STRATEGIES: [CompressionStrategy; 5] = {
    use CompressionStrategy::*;
    [Default, Filtered, HuffmanOnly, RLE, Fixed]
};
const ENGINE_SIZE: usize = 320 << 10;

/// An engine is built on the stack, and is more than a thread is sure to have room for.
fn boxed(make: impl FnOnce() -> CompressorOxide) -> Box<CompressorOxide> {
    stacker::maybe_grow(2 * ENGINE_SIZE, 4 * ENGINE_SIZE, || Box::new(make()))
}

pub struct Deflater {
    engine: Box<CompressorOxide>,
    /// The engine always looks back 32 KiB. For a smaller window, it is made to forget after each `span` of bytes.
    span: usize,
    /// What is left of the current span.
    room: usize,
    check: Check,
    /// What has not been handed over yet.
    output: Vec<u8>,
}

impl Deflater {
    /// `None` if an option is out of its range.
    pub fn new(level: i32, wbits: i32, strategy: i32, dictionary: &[u8]) -> Option<Deflater> {
        let level = u8::try_from(if level == -1 { 6 } else { level }).ok().filter(|&level| level <= 9)?;
        let strategy = *STRATEGIES.get(usize::try_from(strategy).ok()?)?;
        let (format, window_bits) = match framing::format_and_window(wbits)? {
            (Format::Zlib, 8) => (Format::Zlib, 9),
            (_, ..=8) | (Format::Either, _) => return None,
            (Format::Gzip, _) if !dictionary.is_empty() => return None,
            chosen => chosen,
        };
        let engine = boxed(|| CompressorOxide::with_params(DataFormat::Raw, level, strategy, MAX_WINDOW_BITS));
        let span = if window_bits < MAX_WINDOW_BITS { 1 << window_bits } else { usize::MAX };
        let mut deflater = Deflater { engine, span, room: span, check: Check::new(format), output: Vec::new() };
        if !dictionary.is_empty() {
            // The reader has these bytes already, so the engine sees them and its blocks for them are dropped.
            deflater.feed(&dictionary[dictionary.len().saturating_sub(WINDOW_LEN.min(span / 2))..], TDEFLFlush::Sync);
        }
        deflater.output = framing::header(format, window_bits, level, dictionary);
        Some(deflater)
    }

    fn feed(&mut self, mut input: &[u8], flush: TDEFLFlush) {
        let mut compress = |input, flush| {
            compress_to_output(&mut self.engine, input, flush, |block| {
                self.output.extend_from_slice(block);
                true
            })
        };
        while input.len() > self.room {
            compress(&input[..self.room], TDEFLFlush::Full);
            (input, self.room) = (&input[self.room..], self.span);
        }
        self.room -= input.len();
        compress(input, flush);
    }

    /// Takes all of `input`, and gives the output that is ready.
    pub fn run(&mut self, t: &Thread, input: &[u8], flush: TDEFLFlush) -> Result<Gc<Bytes>> {
        for piece in input.chunks(PIECE_LEN) {
            t.poll()?;
            super::make_room(t, &mut self.output, 2 * piece.len())?;
            work_on(t, piece.len(), || {
                self.check.update(piece);
                self.feed(piece, TDEFLFlush::None);
            });
        }
        if flush != TDEFLFlush::None {
            self.feed(&[], flush);
        }
        if flush == TDEFLFlush::Finish {
            self.output.extend(self.check.trailer());
        }
        Ok(Bytes::new(t, &std::mem::take(&mut self.output)))
    }
}

traced! {
    pub struct Compressor {
        /// `None` once the stream has ended.
        deflater: Guarded<Option<Deflater>>,
        ballast: Ballast,
    }
}

class! {
    /// Compresses a stream that comes in pieces.
    static COMPRESSOR = "zlib.Compress" for Compressor, members [METHODS];
}

impl Compressor {
    pub fn new(t: &Thread, deflater: Deflater) -> Gc<Compressor> {
        t.new(Compressor { deflater: Some(deflater).into(), ballast: super::ballast(t, ENGINE_SIZE) })
    }

    fn run(&self, t: &Thread, input: &[u8], mode: i32, activity: &str) -> Result<Gc<Bytes>> {
        let mut held = self.deflater.lock(t)?;
        let (Some(deflater), Some(&flush)) = (&mut *held, FLUSHES.get(mode as usize)) else {
            return Err(failure(-2, activity, "inconsistent stream state"));
        };
        let output = deflater.run(t, input, flush)?;
        if mode == FINISH {
            *held = None;
            self.ballast.set(None);
        }
        Ok(output)
    }

    fn copy(&self, t: &Thread) -> Result<Gc<Compressor>> {
        let Some(deflater) = &*self.deflater.lock(t)? else { raise!(ValueError, "Inconsistent stream state") };
        let (engine, output) = (boxed(|| (*deflater.engine).clone()), deflater.output.clone());
        Ok(Compressor::new(t, Deflater { engine, output, ..*deflater }))
    }
}

methods! { METHODS:
    /// Compress more data. Some of the output may wait for a later call.
    fn compress(t, this: Gc<Compressor>, data: BytesLike, /) -> Result<Gc<Bytes>> {
        this.run(t, &data, 0, "compressing data")
    }

    /// The output that is waiting. With Z_FINISH, that ends the stream.
    fn flush(t, this: Gc<Compressor>, mode: i32 = FINISH, /) -> Result<Gc<Bytes>> {
        if mode == 0 { Ok(Bytes::new(t, &[])) } else { this.run(t, &[], mode, "flushing") }
    }

    /// An independent object in the same state.
    fn copy(t, this: Gc<Compressor>) -> Result<Gc<Compressor>> { this.copy(t) }
    fn __copy__(t, this: Gc<Compressor>) -> Result<Gc<Compressor>> { this.copy(t) }
    fn __deepcopy__(t, this: Gc<Compressor>, memo: Value, /) -> Result<Gc<Compressor>> { this.copy(t) }
}
