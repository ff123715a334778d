//! Ints to and from floats, text and bytes.

use dashu_int::{IBig, UBig};

use super::{Cost, bit_length, exact, is_negative, limb_count, max_str_digits, to_big, with_limbs};
use crate::builtins::buffer::BytesLike;
use crate::builtins::numeric;
use crate::ops::native::prelude::*;
use crate::text::StrLike;
use crate::text::number::{self, IntRef};

/// `int(float)`
#[inline]
pub fn from_f64(t: &Thread, float: f64) -> Result<Value> {
    if float.abs() < i64::MAX as f64 {
        Ok(Value::int(t, float as i64))
    } else if float.is_nan() {
        raise!(ValueError, "cannot convert float NaN to integer")
    } else if float.is_infinite() {
        raise!(OverflowError, "cannot convert float infinity to integer")
    } else {
        let (mantissa, exponent) = crate::builtins::float::decompose(float);
        (IBig::from(mantissa) << exponent as usize).into_value(t)
    }
}

/// `int(value)`
#[inline]
pub fn from_object(t: &Thread, value: Value) -> Result<Value> {
    if value.exact_kind() == Kind::Int {
        return Ok(value);
    } else if let Some(float) = value.as_unboxed_float() {
        return from_f64(t, float);
    } else if let Some(string) = value.exact::<Str>() {
        return parse(t, string.text(), string.byte_len(), 10);
    }
    if let Some(result) = ops::call_special(t, value, name!(t, "__int__"), &[])? {
        if !result.is_int() {
            raise!(TypeError, "__int__ returned non-int (type {})", result.type_name());
        } else if result.exact_kind() != Kind::Int {
            ops::warn_of_subclass(t, "__int__", "int", result)?;
        }
        Ok(exact(t, result))
    } else if let Some(index) = ops::optional_index(t, value)? {
        Ok(exact(t, index))
    } else {
        from_text(t, value, 10)?.ok_or_else(|| {
            let given = value.type_name();
            error!(TypeError, "int() argument must be a string, a bytes-like object or a real number, not '{given}'")
        })
    }
}

/// `int(value, base)`
pub fn from_digits(t: &Thread, value: Value, base: i64) -> Result<Value> {
    if base != 0 && !(2..=36).contains(&base) {
        raise!(ValueError, "int() base must be >= 2 and <= 36, or 0");
    }
    let is_text = matches!(value.kind(), Kind::Str | Kind::Bytes) || value.cast::<ByteArray>().is_some();
    let int = if is_text { from_text(t, value, base)? } else { None };
    int.ok_or_else(|| error!(TypeError, "int() can't convert non-string with explicit base"))
}

fn from_text(t: &Thread, value: Value, base: i64) -> Result<Option<Value>> {
    if let Some(string) = value.cast::<Str>() {
        return parse(t, string.text(), string.byte_len(), base).map(Some);
    }
    BytesLike::of(t, value)?.map(|bytes| parse(t, bytes.as_slice(), bytes.len(), base)).transpose()
}

#[inline]
fn parse<'a>(t: &Thread, text: impl StrLike<'a> + Send, len: usize, base: i64) -> Result<Value> {
    let limit = max_str_digits(t);
    match conversion_cost(len / 19, limit).spend(t, move || number::parse_int(text, base, limit))?? {
        number::Int::Small(int) => Ok(Value::int(t, int)),
        number::Int::Big(int) => int.into_value(t),
    }
}

/// Past the limit on digits, a conversion is refused at once.
#[inline]
fn conversion_cost(limbs: usize, max_digits: usize) -> Cost {
    let limbs = if max_digits == 0 { limbs } else { limbs.min(max_digits / 19) };
    Cost::product(limbs, limbs).times(8)
}

/// `bin`, `oct` or `hex`: `letter` follows the zero of the prefix, and a digit has `width` bits.
#[inline]
pub fn in_base(t: &Thread, int: Value, letter: u8, width: usize) -> Gc<Str> {
    let prefix = &[b'-', b'0', letter][usize::from(!is_negative(int))..];
    let len = prefix.len() + bit_length(int).div_ceil(width).max(1);
    with_limbs(int, |limbs| {
        Str::filled(t, len, len, |room| {
            let (start, digits) = room.split_at_mut(prefix.len());
            start.copy_from_slice(prefix);
            for (digit, bit) in digits.iter_mut().rev().zip((0..).step_by(width)) {
                let [low, high] = [0, 1].map(|nth| u128::from(limbs.get(bit / 64 + nth).copied().unwrap_or(0)));
                *digit = b"0123456789abcdef"[((high << 64 | low) >> (bit % 64)) as usize % (1 << width)];
            }
        })
    })
}

pub fn repr(t: &Thread, int: Value) -> Result<Gc<Str>> {
    if let Some(int) = int.as_i64() {
        return Ok(ops::decimal(t, int));
    }
    let (big, limit, mut out) = (to_big(int), max_str_digits(t), TextBuf::new());
    conversion_cost(limb_count(int), limit).spend(t, || number::push_int(&mut out, &big, limit))??;
    Ok(Str::new(t, &out))
}

pub fn format(t: &Thread, int: Value, spec: Text) -> Result<Gc<Str>> {
    numeric::format(t, int, spec, |spec, out, type_name| {
        Ok(match int.as_i64() {
            Some(word) => spec.format_int(out, IntRef::Small(word), type_name, 0),
            None => {
                // Outside the runtime, the padding would not be charged.
                t.reserve(spec.width, 1)?;
                let (big, limit) = (to_big(int), max_str_digits(t));
                let cost = conversion_cost(limb_count(int), limit);
                cost.spend(t, || spec.format_int(out, IntRef::Big(&big), type_name, limit))?
            }
        }?)
    })
}

fn is_big_endian(byte_order: &str) -> Result<bool> {
    match byte_order {
        "big" | "little" => Ok(byte_order == "big"),
        _ => raise!(ValueError, "byteorder must be either 'little' or 'big'"),
    }
}

pub fn to_bytes(t: &Thread, int: Value, len: i64, byte_order: &str, is_signed: bool) -> Result<Gc<Bytes>> {
    let is_big_endian = is_big_endian(byte_order)?;
    let len = usize::try_from(len).map_err(|_| error!(ValueError, "length argument must be non-negative"))?;
    let is_negative = is_negative(int);
    if is_negative && !is_signed {
        raise!(OverflowError, "can't convert negative int to unsigned");
    }
    // The bytes of a negative int are those of its complement, inverted.
    let natural = if is_negative { super::invert(t, int) } else { int };
    let sign_bit = usize::from(is_signed && int.as_i64() != Some(0));
    if (bit_length(natural) + sign_bit).div_ceil(8) > len {
        raise!(OverflowError, "int too big to convert");
    }
    t.reserve(len, 1)?;
    let word = [natural.as_i64().unwrap_or(0) as u64];
    let limbs = natural.cast::<Int>().map_or(&word[..], |boxed| boxed.limbs());
    Ok(Bytes::filled(t, len, |bytes| {
        let source = limbs.iter().flat_map(|limb| limb.to_le_bytes()).chain(std::iter::repeat(0));
        bytes.iter_mut().zip(source).for_each(|(slot, byte)| *slot = if is_negative { !byte } else { byte });
        if is_big_endian {
            bytes.reverse();
        }
    }))
}

pub fn from_bytes(t: &Thread, source: Value, byte_order: &str, is_signed: bool) -> Result<Value> {
    let is_big_endian = is_big_endian(byte_order)?;
    let bytes = source.exact().map_or_else(|| convert_to_bytes(t, source), Ok)?.as_slice();
    if (1..16).contains(&bytes.len()) {
        let append = |high: u128, &byte: &u8| high << 8 | u128::from(byte);
        let bits = if is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) };
        let spare = if is_signed { 128 - 8 * bytes.len() } else { 0 };
        return Ok(Value::from_i128(t, (bits << spare) as i128 >> spare));
    }
    let int = match (is_signed, is_big_endian) {
        (true, true) => IBig::from_be_bytes(bytes),
        (true, false) => IBig::from_le_bytes(bytes),
        (false, true) => UBig::from_be_bytes(bytes).into(),
        (false, false) => UBig::from_le_bytes(bytes).into(),
    };
    int.into_value(t)
}

/// As `bytes(source)`, for which an int or a string would mean something else.
fn convert_to_bytes(t: &Thread, source: Value) -> Result<Gc<Bytes>> {
    let has = |method| ops::has_special(t, source, method);
    let is_iterable = source.kind() != Kind::Str && ops::is_iterable(t, source);
    if !(is_iterable || has(name!(t, "__bytes__")) || has(name!(t, "__buffer__"))) {
        raise!(TypeError, "cannot convert '{}' object to bytes", source.type_name());
    }
    Gc::require(t, ops::call(t, t.class_of::<Bytes>().into(), &[source])?)
}
