//! A compiled `struct` format, and packing and unpacking by it.

use super::number::{self, IS_BIG_ENDIAN};
use super::refuse;
use crate::builtins::complex::Parts;
use crate::ops::native::prelude::*;

/// `count` items of one code, side by side. A string is one item.
#[derive(Clone, Copy)]
struct Run {
    code: u8,
    offset: usize,
    size: usize,
    count: usize,
}

traced! {
    pub struct Format {
        pub text: Gc<Str>,
        pub size: usize,
        pub item_count: usize,
        is_big_endian: bool,
        runs: Box<[Run]>,
    }
}

class! {
    static FORMAT = "_struct._Format" for Format;
}

impl Format {
    pub fn compile(t: &Thread, source: Value) -> Result<Gc<Format>> {
        let text = match (source.cast::<Str>(), source.cast::<Bytes>()) {
            (Some(string), _) if string.is_ascii() => string.as_bytes(),
            (Some(_), _) => {
                let encoded = ops::call_method(t, source, name!(t, "encode"), &["ascii".into_value(t)?])?;
                Gc::<Bytes>::require(t, encoded)?.as_slice()
            }
            (_, Some(bytes)) => bytes.as_slice(),
            _ => raise!(TypeError, "Struct() argument 1 must be a str or bytes object, not {}", source.type_name()),
        };
        if text.contains(&0) {
            refuse!("embedded null character");
        }
        let (mode, codes) = match text {
            [mode @ (b'@' | b'=' | b'<' | b'>' | b'!'), codes @ ..] => (*mode, codes),
            _ => (b'@', text),
        };
        let (runs, size) = lay_out(codes, mode == b'@')?;
        Ok(t.new(Format {
            text: Str::new(t, &*String::from_utf8_lossy(text)),
            size,
            item_count: runs.iter().fold(0, |count, run| count.saturating_add(run.count)),
            is_big_endian: matches!(mode, b'>' | b'!') || mode != b'<' && IS_BIG_ENDIAN,
            runs: runs.into(),
        }))
    }
}

fn lay_out(mut codes: &[u8], is_native: bool) -> Result<(Vec<Run>, usize)> {
    let (mut runs, mut end) = (Vec::new(), 0usize);
    loop {
        let start = codes.iter().take_while(|byte| b" \t\n\x0b\x0c\r".contains(byte)).count();
        let (digits, rest) =
            codes[start..].split_at(codes[start..].iter().take_while(|it| it.is_ascii_digit()).count());
        let Some((&code, rest)) = rest.split_first() else {
            return if digits.is_empty() {
                Ok((runs, end))
            } else {
                refuse!("repeat count given without format specifier")
            };
        };
        let append = |count: usize, digit: &u8| count.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        let count = if digits.is_empty() { 1 } else { digits.iter().fold(0, append) };
        let size = match code {
            b'l' | b'L' if !is_native => Some(4),
            b'n' | b'N' | b'P' if !is_native => None,
            _ => number::native_size(code),
        };
        let Some(size) = size else { refuse!("bad char in struct format") };
        let alignment = if matches!(code, b'F' | b'D') { size / 2 } else { size };
        let offset = if is_native { end.next_multiple_of(alignment) } else { end };
        (codes, end) = (rest, offset.saturating_add(count.saturating_mul(size)));
        match code {
            _ if end > isize::MAX as usize => refuse!("total struct size too long"),
            b'x' => {}
            b's' | b'p' => scratch::push(&mut runs, Run { code, offset, size: count, count: 1 }),
            _ => scratch::push(&mut runs, Run { code, offset, size, count }),
        }
    }
}

impl Gc<Format> {
    /// Calls `visit` with the code of each item and where its bytes are.
    #[inline(always)]
    fn for_each_item(self, mut visit: impl FnMut(u8, std::ops::Range<usize>) -> Result<()>) -> Result<()> {
        for &Run { code, offset, size, count } in &self.runs {
            (0..count).try_for_each(|nth| visit(code, offset + nth * size..offset + (nth + 1) * size))?;
        }
        // The runs are outside the heap, so a pointer into them would not keep their owner alive.
        std::hint::black_box(self);
        Ok(())
    }

    /// Lends `finish` the packed bytes. `function` is for the error of a wrong count.
    pub fn pack<R>(self, t: &Thread, function: &str, items: &[Value], finish: impl FnOnce(&[u8]) -> R) -> Result<R> {
        if items.len() != self.item_count {
            refuse!("{function} expected {} items for packing (got {})", self.item_count, items.len());
        }
        let (mut few, mut many, mut items) = ([0; 64], ByteBuf::new(), items.iter());
        let bytes = few.get_mut(..self.size).unwrap_or_else(|| {
            many.pad(0, self.size);
            &mut many
        });
        self.for_each_item(|code, place| {
            items.next().map_or(Ok(()), |&item| pack_item(t, code, self.is_big_endian, item, &mut bytes[place]))
        })?;
        Ok(finish(bytes))
    }

    /// `bytes` has at least the format's size. Reaches no safepoint.
    pub fn unpack(self, t: &Thread, bytes: &[u8]) -> Result<Gc<Tuple>> {
        if let Some(few) = [Value::NONE; 8].get_mut(..self.item_count) {
            let mut slots = few.iter_mut();
            self.for_each_item(|code, place| {
                let item = unpack_item(t, code, self.is_big_endian, &bytes[place])?;
                Ok(slots.next().map_or((), |slot| *slot = item))
            })?;
            return Ok(Tuple::new(t, few));
        }
        let mut items = Values::with_capacity(t, self.item_count);
        self.for_each_item(|code, place| {
            unpack_item(t, code, self.is_big_endian, &bytes[place]).map(|item| items.push(item))
        })?;
        Ok(items.into_tuple())
    }
}

#[inline(always)]
fn pack_item(t: &Thread, code: u8, is_big_endian: bool, item: Value, room: &mut [u8]) -> Result<()> {
    let bits = match (code, item.as_small(), item.as_unboxed_float()) {
        (b'b' | b'h' | b'i' | b'l' | b'q', Some(int), _) if matches!(int >> (8 * room.len() - 1), 0 | -1) => int as u64,
        (b'B' | b'H' | b'I' | b'L' | b'Q', Some(int @ 0..), _) if int >> (8 * room.len() - 1) <= 1 => int as u64,
        (b'd', _, Some(float)) => float.to_bits(),
        _ => return pack_any(t, code, is_big_endian, item, room),
    };
    Ok(number::store(room, is_big_endian, bits))
}

#[inline(never)]
fn pack_any(t: &Thread, code: u8, is_big_endian: bool, item: Value, room: &mut [u8]) -> Result<()> {
    let store_float = |float: f64, room: &mut [u8]| {
        let name = if room.len() == 2 { 'e' } else { 'f' };
        let bits = number::float_to_bits(room.len(), float);
        bits.map(|bits| number::store(room, is_big_endian, bits))
            .ok_or_else(|| error!(OverflowError, "float too large to pack with {name} format"))
    };
    match code {
        b's' | b'p' => pack_string(t, code, item, room)?,
        b'?' => room[0] = ops::is_true(t, item)?.into(),
        b'c' => match item.cast::<Bytes>().map(|bytes| bytes.as_slice()) {
            Some(&[byte]) => room[0] = byte,
            _ => refuse!("char format requires a bytes object of length 1"),
        },
        b'e' | b'f' | b'd' => {
            let Ok(float) = ops::to_f64(t, item) else { refuse!("required argument is not a float") };
            match store_float(float, room) {
                Err(_) if item.is_int() => refuse!("int too large to convert"),
                stored => stored?,
            }
        }
        b'F' | b'D' => {
            let Ok(parts) = Parts::require(t, item) else { refuse!("required argument is not a complex") };
            let (real, imaginary) = room.split_at_mut(room.len() / 2);
            store_float(parts.re, real)?;
            store_float(parts.im, imaginary)?;
        }
        _ => {
            let Some(int) = ops::optional_index(t, item)? else { refuse!("required argument is not an integer") };
            let (least, greatest) = number::int_limits(code, room.len());
            match int.as_i128() {
                Some(int)
                    if (least..=greatest).contains(&int) || code == b'P' && (!(greatest / 2)..0).contains(&int) =>
                {
                    number::store(room, is_big_endian, int as u64);
                }
                _ if code == b'P' => refuse!("int too large to convert"),
                _ => refuse!("'{}' format requires {least} <= number <= {greatest}", char::from(code)),
            }
        }
    }
    Ok(())
}

fn pack_string(t: &Thread, code: u8, item: Value, room: &mut [u8]) -> Result<()> {
    if item.kind() != Kind::Bytes && item.cast::<ByteArray>().is_none() {
        refuse!("argument for '{}' must be a bytes object", char::from(code));
    }
    let (prefix, room) = room.split_at_mut(usize::from(code == b'p').min(room.len()));
    crate::builtins::buffer::BytesLike::peek(t, item, |bytes| {
        let len = bytes.len().min(room.len());
        room[..len].copy_from_slice(&bytes[..len]);
        prefix.fill(len.try_into().unwrap_or(u8::MAX));
    })
}

#[inline(always)]
fn unpack_item(t: &Thread, code: u8, is_big_endian: bool, bytes: &[u8]) -> Result<Value> {
    let float = |bytes: &[u8]| number::float_from_bits(bytes.len(), number::load(bytes, is_big_endian));
    match (code, bytes) {
        (b'p', [len, rest @ ..]) => rest[..rest.len().min((*len).into())].into_value(t),
        (b's' | b'p' | b'c', _) => bytes.into_value(t),
        (b'?', _) => Ok(Value::bool(bytes != [0])),
        (b'e' | b'f' | b'd', _) => Ok(Value::float(float(bytes))),
        (b'F' | b'D', _) => {
            Parts::new(float(&bytes[..bytes.len() / 2]), float(&bytes[bytes.len() / 2..])).into_value(t)
        }
        _ => Ok(number::int_from_bits(t, code, bytes.len(), number::load(bytes, is_big_endian))),
    }
}
