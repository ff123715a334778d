//! What surrounds a DEFLATE stream: the headers and checksums of zlib (RFC 1950) and gzip (RFC 1952).

const DEFLATE: u8 = 8;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const ZLIB_HAS_DICTIONARY: u8 = 0x20;
const GZIP_HAS_CHECK: u8 = 2;
const GZIP_HAS_EXTRA: u8 = 4;
const GZIP_HAS_NAME: u8 = 8;
const GZIP_HAS_COMMENT: u8 = 16;
const GZIP_RESERVED: u8 = 0xe0;
const UNIX: u8 = 3;

pub const MAX_WINDOW_BITS: u8 = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Raw,
    Zlib,
    Gzip,
    /// Whichever of the two the header shows.
    Either,
}

/// What a `wbits` argument means. A window of 0 bits stands for the one that the header names.
pub fn format_and_window(wbits: i32) -> Option<(Format, u8)> {
    let (format, bits) = match wbits {
        -15..0 => (Format::Raw, -wbits),
        0..16 => (Format::Zlib, wbits),
        16..32 => (Format::Gzip, wbits - 16),
        32..48 => (Format::Either, wbits - 32),
        _ => return None,
    };
    (bits == 0 || bits >= 8).then_some((format, bits as u8))
}

pub fn adler32(start: u32, bytes: &[u8]) -> u32 {
    miniz_oxide::mz_adler32_oxide(start, bytes)
}

pub fn crc32(start: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(start);
    hasher.update(bytes);
    hasher.finalize()
}

/// The checksum and length of the uncompressed data so far.
#[derive(Clone, Copy)]
pub struct Check {
    pub format: Format,
    sum: u32,
    len: u32,
}

impl Check {
    pub fn new(format: Format) -> Check {
        Check { format, sum: (format == Format::Zlib).into(), len: 0 }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.len = self.len.wrapping_add(bytes.len() as u32);
        match self.format {
            Format::Zlib => self.sum = adler32(self.sum, bytes),
            Format::Gzip => self.sum = crc32(self.sum, bytes),
            Format::Raw | Format::Either => {}
        }
    }

    pub fn trailer(&self) -> Vec<u8> {
        match self.format {
            Format::Zlib => self.sum.to_be_bytes().into(),
            Format::Gzip => [self.sum.to_le_bytes(), self.len.to_le_bytes()].concat(),
            Format::Raw | Format::Either => Vec::new(),
        }
    }
}

pub fn header(format: Format, window_bits: u8, level: u8, dictionary: &[u8]) -> Vec<u8> {
    match format {
        Format::Zlib => {
            let effort = [0, 0, 1, 1, 1, 1, 2, 3, 3, 3][usize::from(level)];
            let flags = effort << 6 | if dictionary.is_empty() { 0 } else { ZLIB_HAS_DICTIONARY };
            let start = u16::from_be_bytes([(window_bits - 8) << 4 | DEFLATE, flags]);
            let name = (!dictionary.is_empty()).then(|| adler32(1, dictionary).to_be_bytes());
            (start + 31 - start % 31).to_be_bytes().into_iter().chain(name.into_iter().flatten()).collect()
        }
        Format::Gzip => {
            let effort = [4, 4, 0, 0, 0, 0, 0, 0, 0, 2][usize::from(level)];
            [&GZIP_MAGIC[..], &[DEFLATE, 0, 0, 0, 0, 0, effort, UNIX]].concat()
        }
        Format::Raw | Format::Either => Vec::new(),
    }
}

pub struct Header {
    pub len: usize,
    pub format: Format,
    /// The Adler-32 of the dictionary that the stream needs.
    pub dictionary: Option<u32>,
}

/// The header that `bytes` start with, or `None` if they end too soon.
pub fn read_header(bytes: &[u8], format: Format, window_bits: u8) -> Option<Result<Header, &'static str>> {
    let start = *bytes.first_chunk::<2>()?;
    if start == GZIP_MAGIC && format != Format::Zlib {
        return Some(gzip_header_len(bytes)?.map(|len| Header { len, format: Format::Gzip, dictionary: None }));
    }
    Some(if format == Format::Gzip || !u16::from_be_bytes(start).is_multiple_of(31) {
        Err("incorrect header check")
    } else if start[0] & 15 != DEFLATE {
        Err("unknown compression method")
    } else if (start[0] >> 4) + 8 > if window_bits == 0 { MAX_WINDOW_BITS } else { window_bits } {
        Err("invalid window size")
    } else if start[1] & ZLIB_HAS_DICTIONARY == 0 {
        Ok(Header { len: 2, format: Format::Zlib, dictionary: None })
    } else {
        Ok(Header { len: 6, format: Format::Zlib, dictionary: Some(u32::from_be_bytes(*bytes[2..].first_chunk()?)) })
    })
}

fn gzip_header_len(bytes: &[u8]) -> Option<Result<usize, &'static str>> {
    let &[_, _, method, flags, ..] = bytes.first_chunk::<10>()?;
    if method != DEFLATE {
        return Some(Err("unknown compression method"));
    } else if flags & GZIP_RESERVED != 0 {
        return Some(Err("unknown header flags set"));
    }
    let half_word = |at: usize| bytes.get(at..)?.first_chunk().copied().map(u16::from_le_bytes);
    let mut len = 10;
    if flags & GZIP_HAS_EXTRA != 0 {
        len += 2 + usize::from(half_word(len)?);
    }
    for _ in 0..(flags & (GZIP_HAS_NAME | GZIP_HAS_COMMENT)).count_ones() {
        len += memchr::memchr(0, bytes.get(len..)?)? + 1;
    }
    if flags & GZIP_HAS_CHECK != 0 {
        let is_sound = half_word(len)? == crc32(0, &bytes[..len]) as u16;
        return Some(if is_sound { Ok(len + 2) } else { Err("header crc mismatch") });
    }
    (len <= bytes.len()).then_some(Ok(len))
}
