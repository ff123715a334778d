//! `zlib`. `miniz_oxide` does DEFLATE itself, so compressed bytes may differ from those of the C library.

mod decompressor;
mod deflate;
mod framing;
mod inflate;

use decompressor::Decompressor;
use deflate::{Compressor, Deflater};
use inflate::Inflater;
use miniz_oxide::deflate::core::TDEFLFlush;

use super::binascii::low_bits;
use crate::builtins::buffer::BytesLike;
use crate::object::exceptions::Exception as AnyException;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "zlib",
    doc: "Compression in the DEFLATE, zlib and gzip formats, and their checksums.",
    members: &[FUNCTIONS],
    classes: &[&ERROR, &decompressor::BUFFERED],
    init: Some(add_constants),
};

class! {
    static ERROR = "zlib.error", bases [AnyException], flags [BASE];
}

/// How far back a match can refer.
const WINDOW_LEN: usize = 1 << framing::MAX_WINDOW_BITS;
/// How much is read or written between two polls.
const PIECE_LEN: usize = 128 << 10;

fn add_constants(t: &Thread, module: Gc<Module>) -> Result<()> {
    let strategies = ["Z_DEFAULT_STRATEGY", "Z_FILTERED", "Z_HUFFMAN_ONLY", "Z_RLE", "Z_FIXED"];
    let flushes = ["Z_NO_FLUSH", "Z_PARTIAL_FLUSH", "Z_SYNC_FLUSH", "Z_FULL_FLUSH", "Z_FINISH", "Z_BLOCK", "Z_TREES"];
    let levels =
        [("Z_DEFAULT_COMPRESSION", -1), ("Z_NO_COMPRESSION", 0), ("Z_BEST_SPEED", 1), ("Z_BEST_COMPRESSION", 9)];
    let defaults = [("MAX_WBITS", 15), ("DEFLATED", 8), ("DEF_MEM_LEVEL", 8), ("DEF_BUF_SIZE", 16384)];
    let mut all = strategies.into_iter().zip(0..).chain(flushes.into_iter().zip(0..)).chain(levels).chain(defaults);
    all.try_for_each(|(name, number)| module.dict.set_str(t, name, Value::small(number)))
}

/// Heap of about the size of a stream's buffers, which are outside it. Through this they count against a memory limit,
/// and streams that are dropped unfinished bring on the collection that frees them.
type Ballast = Field<Option<Gc<Bytes>>>;

fn ballast(t: &Thread, len: usize) -> Ballast {
    Field::new(Some(Bytes::filled(t, len, |_| {})))
}

/// Grows a buffer that a program's data fills. It is reserved twice over, since it ends up copied into a `bytes`.
fn make_room(t: &Thread, bytes: &mut Vec<u8>, more: usize) -> Result<()> {
    if bytes.capacity() - bytes.len() < more {
        let capacity = (bytes.len() + more).max(bytes.len() / 2 * 3);
        t.reserve(capacity + bytes.len(), 1)?;
        bytes.try_reserve_exact(capacity - bytes.len()).map_err(|_| Error::out_of_memory())?;
    }
    Ok(())
}

/// Long work runs outside the runtime, so that it holds up no collection.
fn work_on<R>(t: &Thread, len: usize, work: impl FnOnce() -> R + Send) -> R {
    if len < 1024 { work() } else { t.outside(work) }
}

fn failure(code: i32, activity: &str, reason: &str) -> Error {
    Error::new(&ERROR, format_args!("Error {code} while {activity}: {reason}"))
}

fn bad_option() -> Error {
    error!(ValueError, "Invalid initialization option")
}

fn dictionary_of(t: &Thread, zdict: Option<Value>) -> Result<BytesLike> {
    let refuse = || error!(TypeError, "zdict argument must support the buffer protocol");
    zdict.map_or(Ok(BytesLike::default()), |zdict| BytesLike::of(t, zdict)?.ok_or_else(refuse))
}

fn decompress_whole(t: &Thread, mut data: &[u8], wbits: i32) -> Result<Gc<Bytes>> {
    let refuse = || failure(-2, "preparing to decompress data", "inconsistent stream state");
    let mut inflater = Inflater::new(wbits, &[]).ok_or_else(refuse)?;
    let output = inflater.run(t, &mut data, usize::MAX)?;
    if inflater.has_ended() {
        Ok(output)
    } else {
        Err(failure(-5, "decompressing data", "incomplete or truncated stream"))
    }
}

fn checksum(t: &Thread, sum: fn(u32, &[u8]) -> u32, data: &[u8], start: Value) -> Result<u32> {
    let start = low_bits(t, start)?;
    Ok(work_on(t, data.len() / 256, || sum(start, data)))
}

functions! { FUNCTIONS:
    const fn __version__(t) -> &'static str { "1.0" }
    /// The version of the C library whose interface this follows.
    const fn ZLIB_VERSION(t) -> &'static str { "1.3.1" }
    const fn ZLIB_RUNTIME_VERSION(t) -> &'static str { "1.3.1" }

    /// The Adler-32 of the data, going on from value.
    fn adler32(t, data: BytesLike, value: Value = Value::small(1), /) -> Result<u32> {
        checksum(t, framing::adler32, &data, value)
    }

    /// The CRC-32 of the data, going on from value.
    fn crc32(t, data: BytesLike, value: Value = Value::small(0), /) -> Result<u32> {
        checksum(t, framing::crc32, &data, value)
    }

    /// The data, compressed at a level from 0 to 9. wbits chooses the window and the format.
    fn compress(t, data: BytesLike, /, level: i32 = -1, wbits: i32 = 15) -> Result<Gc<Bytes>> {
        let refuse = || Error::new(&ERROR, format_args!("Bad compression level"));
        Deflater::new(level, wbits, 0, &[]).ok_or_else(refuse)?.run(t, &data, TDEFLFlush::Finish)
    }

    /// The data, decompressed. wbits chooses the window and the format.
    fn decompress(t, data: BytesLike, /, wbits: i32 = 15, bufsize: i64 = 16384) -> Result<Gc<Bytes>> {
        if bufsize < 0 {
            raise!(ValueError, "bufsize must be non-negative");
        }
        decompress_whole(t, &data, wbits)
    }

    /// An object that compresses a stream that comes in pieces.
    fn compressobj(
        t, level: i32 = -1, method: i32 = 8, wbits: i32 = 15, memLevel: i32 = 8, strategy: i32 = 0,
        zdict: Option<Value> = None
    ) -> Result<Gc<Compressor>> {
        let deflater = Deflater::new(level, wbits, strategy, &dictionary_of(t, zdict)?);
        Ok(Compressor::new(t, deflater.filter(|_| method == 8 && (1..=9).contains(&memLevel)).ok_or_else(bad_option)?))
    }

    /// An object that decompresses a stream that comes in pieces.
    fn decompressobj(t, wbits: i32 = 15, zdict: Option<Value> = None) -> Result<Gc<Decompressor>> {
        Decompressor::new(t, wbits, zdict)
    }
}
