//! `binascii`: binary data as ASCII, and checksums.

use crate::builtins::buffer::BytesLike;
use crate::builtins::bytes::{self, hex_digit};
use crate::object::exceptions::{Exception as AnyException, ValueError};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "binascii",
    doc: "Conversion between binary data and ASCII.",
    members: &[FUNCTIONS],
    classes: &[&ERROR, &INCOMPLETE],
    ..ModuleDef::EMPTY
};

class! {
    static ERROR = "binascii.Error", bases [ValueError], flags [BASE];
    static INCOMPLETE = "binascii.Incomplete", bases [AnyException], flags [BASE];
}

pub const BASE64_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const UU_LINE: usize = 45;
const QP_LINE: usize = 76;

/// Negative for what is no digit.
static BASE64_VALUES: [i8; 256] = {
    let (mut values, mut value) = ([-1; 256], 0);
    while value < 64 {
        values[BASE64_DIGITS[value] as usize] = value as i8;
        value += 1;
    }
    values
};

#[inline]
pub fn base64_value(digit: u8) -> Option<u8> {
    BASE64_VALUES[usize::from(digit)].try_into().ok()
}

fn fail<T>(message: &str) -> Result<T> {
    Err(Error::new(&ERROR, format_args!("{message}")))
}

/// A bytes-like object, or a string of ASCII.
struct Ascii(&'static [u8]);

impl FromValue for Ascii {
    fn from_value(t: &Thread, value: Value) -> Result<Option<Ascii>> {
        match value.cast::<Str>() {
            Some(text) if text.is_ascii() => Ok(Some(Ascii(text.as_bytes()))),
            Some(_) => raise!(ValueError, "string argument should contain only ASCII characters"),
            None => match BytesLike::of(t, value) {
                Ok(Some(bytes)) => Ok(Some(Ascii(bytes.as_slice()))),
                _ => raise!(TypeError, "argument should be bytes, buffer or ASCII string, not '{}'", value.type_name()),
            },
        }
    }
}

functions! { FUNCTIONS:
    /// The data as one line of base 64.
    fn b2a_base64(t, data: BytesLike, /, *, newline: bool = true) -> Gc<Bytes> { encode_base64(t, &data, newline) }
    /// The data that base 64 stands for. Unless `strict_mode`, other characters are skipped.
    fn a2b_base64(t, data: Ascii, /, *, strict_mode: bool = false) -> Result<ByteBuf> {
        decode_base64(data.0, strict_mode)
    }

    /// Two hexadecimal digits for each byte, with `sep` between groups counted from the right.
    fn b2a_hex(t, data: BytesLike, sep: Option<Value> = None, bytes_per_sep: i32 = 1) -> Result<Gc<Bytes>> {
        bytes::to_hex(t, &data, sep, bytes_per_sep)
    }
    /// The same as `b2a_hex`.
    fn hexlify(t, data: BytesLike, sep: Option<Value> = None, bytes_per_sep: i32 = 1) -> Result<Gc<Bytes>> {
        bytes::to_hex(t, &data, sep, bytes_per_sep)
    }
    /// The data that pairs of hexadecimal digits stand for.
    fn a2b_hex(t, hexstr: Ascii, /) -> Result<Gc<Bytes>> { decode_hex(t, hexstr.0) }
    /// The same as `a2b_hex`.
    fn unhexlify(t, hexstr: Ascii, /) -> Result<Gc<Bytes>> { decode_hex(t, hexstr.0) }

    /// At most 45 bytes as one uuencoded line.
    fn b2a_uu(t, data: BytesLike, /, *, backtick: bool = false) -> Result<ByteBuf> { encode_uu(&data, backtick) }
    /// The data of one uuencoded line.
    fn a2b_uu(t, data: Ascii, /) -> Result<ByteBuf> { decode_uu(data.0) }

    /// The data as quoted-printable text.
    fn b2a_qp(t, data: BytesLike, quotetabs: bool = false, istext: bool = true, header: bool = false) -> ByteBuf {
        encode_quoted(&data, quotetabs, istext, header)
    }
    /// The data of quoted-printable text.
    fn a2b_qp(t, data: Ascii, header: bool = false) -> ByteBuf { decode_quoted(data.0, header) }

    /// The CRC-32 of the data, going on from `crc`.
    fn crc32(t, data: BytesLike, crc: Value = Value::small(0), /) -> Result<u32> {
        let mut hasher = crc32fast::Hasher::new_with_initial(low_bits(t, crc)?);
        hasher.update(&data);
        Ok(hasher.finalize())
    }
    /// The CRC-CCITT of the data, going on from `crc`.
    fn crc_hqx(t, data: BytesLike, crc: Value, /) -> Result<u16> {
        let shift = |crc: u16, _| crc << 1 ^ if crc >> 15 == 1 { 0x1021 } else { 0 };
        Ok(data.iter().fold(low_bits(t, crc)? as u16, |crc, &byte| (0..8).fold(crc ^ u16::from(byte) << 8, shift)))
    }
}

pub(super) fn low_bits(t: &Thread, int: Value) -> Result<u32> {
    let mask = Value::small(u32::MAX.into());
    u32::require(t, ops::binary(t, crate::bytecode::BinaryOp::And, ops::index(t, int)?, mask)?)
}

/// Up to three bytes as four numbers of six bits.
#[inline]
fn sextets(group: &[u8]) -> [u8; 4] {
    let byte = |at| group.get(at).copied().unwrap_or(0);
    let bits = u32::from_be_bytes([0, byte(0), byte(1), byte(2)]);
    [18, 12, 6, 0].map(|shift| (bits >> shift) as u8 & 63)
}

fn encode_base64(t: &Thread, data: &[u8], has_newline: bool) -> Gc<Bytes> {
    static DIGIT_PAIRS: [[u8; 2]; 1 << 12] = {
        let (mut pairs, mut bits) = ([[0; 2]; 1 << 12], 0);
        while bits < pairs.len() {
            pairs[bits] = [BASE64_DIGITS[bits >> 6], BASE64_DIGITS[bits & 63]];
            bits += 1;
        }
        pairs
    };
    let len = data.len().div_ceil(3) * 4;
    Bytes::filled(t, len + usize::from(has_newline), |room| {
        // Each word that is read holds six bytes, and two that the next one has again.
        let words = data.windows(8).step_by(6).filter_map(<[u8]>::first_chunk).map(|&word| u64::from_be_bytes(word));
        let done = room.as_chunks_mut::<8>().0.iter_mut().zip(words).map(|(digits, bits)| {
            let pairs = [52, 40, 28, 16].map(|shift| DIGIT_PAIRS[(bits >> shift) as usize & 0xfff]);
            digits.copy_from_slice(pairs.as_flattened());
        });
        let done = done.count();
        for (digits, group) in room[done * 8..].as_chunks_mut().0.iter_mut().zip(data[done * 6..].chunks(3)) {
            *digits = sextets(group).map(|value| BASE64_DIGITS[usize::from(value)]);
        }
        room[(data.len() * 4).div_ceil(3)..len].fill(b'=');
        room[len..].fill(b'\n');
    })
}

/// Decodes the leading groups of four digits, and tells how many digits that was.
#[inline]
fn push_whole_groups(out: &mut ByteBuf, text: &[u8]) -> usize {
    let (room, mut count) = (out.spare(text.len() / 4 * 3), 0);
    for (bytes, group) in room.as_chunks_mut::<3>().0.iter_mut().zip(text.as_chunks::<4>().0) {
        let [a, b, c, d] = group.map(|digit| i32::from(BASE64_VALUES[usize::from(digit)]));
        let [0, first, second, third] = (a << 18 | b << 12 | c << 6 | d).to_be_bytes() else { break };
        (*bytes, count) = ([first, second, third], count + 1);
    }
    out.advance(count * 3);
    count * 4
}

fn decode_base64(text: &[u8], is_strict: bool) -> Result<ByteBuf> {
    let mut out = ByteBuf::with_capacity(text.len() / 4 * 3 + 2);
    let (mut bits, mut digits, mut pads) = (0_u32, 0, 0);
    let mut at = 0;
    loop {
        if digits == 0 && pads == 0 {
            at += push_whole_groups(&mut out, &text[at..]);
        }
        let Some(&byte) = text.get(at) else { break };
        at += 1;
        match base64_value(byte) {
            Some(_) if is_strict && pads > 0 && digits + pads == 4 => return fail("Excess data after padding"),
            Some(_) if is_strict && pads > 0 => return fail("Discontinuous padding not allowed"),
            Some(value) => {
                (bits, digits, pads) = (bits << 6 | u32::from(value), (digits + 1) % 4, 0);
                if digits != 1 {
                    out.push((bits >> ((4 - digits) % 4 * 2)) as u8);
                }
            }
            None if byte == b'=' => {
                pads += 1;
                match digits {
                    _ if !is_strict => {}
                    0 if at == 1 => return fail("Leading padding not allowed"),
                    1 => break,
                    _ if digits == 0 || digits + pads > 4 => return fail("Excess padding not allowed"),
                    _ => {}
                }
            }
            None if is_strict => return fail("Only base64 data is allowed"),
            None => {}
        }
    }
    let count = || format!("number of data characters ({})", out.len() / 3 * 4 + 1);
    match digits {
        0 => Ok(out),
        1 => fail(&format!("Invalid base64-encoded string: {} cannot be 1 more than a multiple of 4", count())),
        _ if digits + pads >= 4 => Ok(out),
        _ => fail("Incorrect padding"),
    }
}

fn hex_pair(high: u8, low: u8) -> Option<u8> {
    Some(hex_digit(high)? << 4 | hex_digit(low)?)
}

fn decode_hex(t: &Thread, digits: &[u8]) -> Result<Gc<Bytes>> {
    let problem = if digits.len() % 2 == 1 { "Odd-length string" } else { "Non-hexadecimal digit found" };
    bytes::read_hex(t, digits).map_or_else(|| fail(problem), Ok)
}

fn encode_uu(data: &[u8], has_backticks: bool) -> Result<ByteBuf> {
    if data.len() > UU_LINE {
        return fail("At most 45 bytes at once");
    }
    let values = [data.len() as u8].into_iter().chain(data.chunks(3).flat_map(sextets));
    Ok(values.map(|value| if value == 0 && has_backticks { b'`' } else { b' ' + value }).chain(*b"\n").collect())
}

fn decode_uu(line: &[u8]) -> Result<ByteBuf> {
    let mut rest = line.iter().copied();
    let Some(first) = rest.next() else { return fail("Missing length byte") };
    let len = usize::from(first.wrapping_sub(b' ') & 63);
    let (mut out, mut bits, mut count) = (ByteBuf::with_capacity(len), 0_u32, 0);
    while out.len() < len {
        let value = match rest.next() {
            // Trailing spaces may have been lost on the way.
            None | Some(b'\n' | b'\r') => 0,
            Some(digit @ b' '..=b'`') => (digit - b' ') & 63,
            Some(_) => return fail("Illegal char"),
        };
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            out.push((bits >> count) as u8);
        }
    }
    if rest.all(|byte| b" `\n\r".contains(&byte)) { Ok(out) } else { fail("Trailing garbage") }
}

fn encode_quoted(mut data: &[u8], quotes_tabs: bool, is_text: bool, is_header: bool) -> ByteBuf {
    let has_returns = memchr::memchr(b'\n', data).is_some_and(|at| data[..at].ends_with(b"\r"));
    let line_break: &[u8] = if has_returns { b"\r\n" } else { b"\n" };
    let quote = |out: &mut ByteBuf, byte: u8| out.extend(format!("={byte:02X}").bytes());
    let (mut out, mut column) = (ByteBuf::with_capacity(data.len()), 0);
    while let Some((&byte, rest)) = data.split_first() {
        if let Some(next_line) = data.strip_prefix(b"\n").or(data.strip_prefix(b"\r\n")).filter(|_| is_text) {
            if let Some(&blank @ (b' ' | b'\t')) = out.last() {
                out.truncate(out.len() - 1);
                quote(&mut out, blank);
            }
            out.extend_from_slice(line_break);
            (data, column) = (next_line, 0);
            continue;
        }
        let is_quoted = match byte {
            b'_' => is_header,
            b'.' => column == 0 && matches!(rest, [] | [b'\n' | b'\r' | 0, ..]),
            b'\r' | b'\n' => !is_text,
            b' ' | b'\t' => quotes_tabs || rest.is_empty(),
            _ => byte == b'=' || !byte.is_ascii_graphic(),
        };
        let width = if is_quoted { 3 } else { 1 };
        if column + width >= QP_LINE && (is_quoted || !matches!(rest, [] | [b'\n', ..])) {
            out.push(b'=');
            out.extend_from_slice(line_break);
            column = 0;
        }
        match byte {
            _ if is_quoted => quote(&mut out, byte),
            b' ' if is_header => out.push(b'_'),
            _ => out.push(byte),
        }
        (data, column) = (rest, column + width);
    }
    out
}

fn decode_quoted(mut text: &[u8], is_header: bool) -> ByteBuf {
    let mut out = ByteBuf::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let (byte, len) = match *text {
            [b'='] | [b'=', b'\n' | b'\r', ..] => (None, memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1)),
            [b'=', b'=', ..] => (Some(b'='), 2),
            [b'=', high, low, ..] if let Some(byte) = hex_pair(high, low) => (Some(byte), 3),
            [b'_', ..] if is_header => (Some(b' '), 1),
            _ => (Some(first), 1),
        };
        out.extend(byte);
        text = &text[len..];
    }
    out
}
