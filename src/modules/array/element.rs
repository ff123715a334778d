//! The types that an array's items can have.

use crate::builtins::int;
use crate::modules::packing::number::{self, IS_BIG_ENDIAN};
use crate::ops::native::prelude::*;

pub const TYPE_CODES: &str = "bBuwhHiIlLqQfd";

/// What the machine format codes of pickles stand for, each but the first two little-endian and then big-endian.
const MACHINE_FORMATS: &[u8] = b"BbHHhhIIiiQQqqffdd";
const FIRST_TEXT_FORMAT: usize = MACHINE_FORMATS.len();
const TEXT_FORMATS: [&str; 4] = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"];

#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub code: u8,
    pub size: usize,
}

impl Trace for Element {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

impl Element {
    pub fn named(code: u8) -> Option<Element> {
        let size = if matches!(code, b'u' | b'w') { 4 } else { number::native_size(code)? };
        TYPE_CODES.as_bytes().contains(&code).then_some(Element { code, size })
    }

    /// The type that a one-character string names.
    pub fn parse(function: &str, position: usize, name: Value) -> Result<Option<Element>> {
        match name.cast::<Str>().filter(|name| name.len() == 1) {
            Some(name) => Ok(Element::named(name.as_bytes()[0])),
            None => {
                raise!(
                    TypeError,
                    "{function}() argument {position} must be a unicode character, not {}",
                    describe(name)
                )
            }
        }
    }

    pub fn name(self) -> char {
        self.code.into()
    }

    pub fn is_text(self) -> bool {
        matches!(self.code, b'u' | b'w')
    }

    fn is_float(self) -> bool {
        matches!(self.code, b'f' | b'd')
    }

    /// Whether one of `items` is not equal to itself.
    pub fn has_nan(self, items: &[u8]) -> bool {
        match self.code {
            b'd' => items.as_chunks().0.iter().any(|&item| f64::from_ne_bytes(item).is_nan()),
            b'f' => items.as_chunks().0.iter().any(|&item| f32::from_ne_bytes(item).is_nan()),
            _ => false,
        }
    }

    /// Reaches no safepoint.
    #[inline(always)]
    pub fn read(self, t: &Thread, bytes: &[u8]) -> Result<Value> {
        self.decode(t, number::load(bytes, IS_BIG_ENDIAN))
    }

    #[inline(always)]
    fn decode(self, t: &Thread, bits: u64) -> Result<Value> {
        Ok(match self.code {
            b'f' | b'd' => Value::float(number::float_from_bits(self.size, bits)),
            b'u' | b'w' => Str::from_code_point(t, code_point(bits)?).into(),
            code => number::int_from_bits(t, code, self.size, bits),
        })
    }

    /// The item's bytes, and zeros after them.
    #[inline(always)]
    pub fn encode(self, t: &Thread, item: Value) -> Result<[u8; 8]> {
        let bits = match self.code {
            b'd' => ops::to_f64(t, item)?.to_bits(),
            b'f' => (ops::to_f64(t, item)? as f32).to_bits().into(),
            b'u' | b'w' => match item.cast::<Str>().filter(|text| text.len() == 1) {
                Some(character) => character.text().code_points().next().unwrap_or(0).into(),
                None => raise!(TypeError, "array item must be a unicode character, not {}", describe(item)),
            },
            code => {
                let (int, (least, greatest)) = (ops::index(t, item)?, number::int_limits(code, self.size));
                let fitting = int.as_i128().filter(|int| (least..=greatest).contains(int));
                fitting.ok_or_else(|| self.overflow(int::is_negative(int)))? as u64
            }
        };
        let mut bytes = [0; 8];
        number::store(&mut bytes[..self.size], IS_BIG_ENDIAN, bits);
        Ok(bytes)
    }

    #[cold]
    fn overflow(self, is_negative: bool) -> Error {
        let name = match self.code {
            b'b' => "signed char",
            b'B' => "unsigned byte integer",
            b'h' => "signed short integer",
            b'H' => "unsigned short",
            b'i' => "signed integer",
            b'I' | b'L' | b'Q' if is_negative => {
                return error!(OverflowError, "can't convert negative value to unsigned int");
            }
            b'I' => "unsigned int",
            _ => return error!(OverflowError, "int too big to convert"),
        };
        error!(OverflowError, "{name} is {}", if is_negative { "less than minimum" } else { "greater than maximum" })
    }

    fn is_like(self, other: Element) -> bool {
        let traits = |it: Element| (it.size, it.is_float(), it.is_text(), it.code.is_ascii_lowercase());
        traits(self) == traits(other)
    }

    pub fn machine_format(self) -> usize {
        let is_match = |&code: &u8| Element::named(code).is_some_and(|element| element.is_like(self));
        let little = MACHINE_FORMATS.iter().position(is_match).unwrap_or(FIRST_TEXT_FORMAT + 2);
        little + usize::from(IS_BIG_ENDIAN && self.size > 1)
    }

    /// An initializer for the items that another machine wrote, and a type that holds them.
    pub fn import(self, t: &Thread, machine_format: i64, bytes: Gc<Bytes>) -> Result<(Element, Value)> {
        let format = usize::try_from(machine_format).unwrap_or(usize::MAX);
        if format == self.machine_format() {
            return Ok((self, bytes.into()));
        }
        let Some(source) = MACHINE_FORMATS.get(format).copied().and_then(Element::named) else {
            let encoding = TEXT_FORMATS.get(format - FIRST_TEXT_FORMAT);
            let encoding =
                encoding.ok_or_else(|| error!(ValueError, "third argument must be a valid machine format code."));
            let arguments = [encoding?.into_value(t)?, "surrogatepass".into_value(t)?];
            return Ok((self, ops::call_method(t, bytes.into(), name!(t, "decode"), &arguments)?));
        };
        if !bytes.as_slice().len().is_multiple_of(source.size) {
            raise!(ValueError, "string length is not a multiple of itemsize");
        }
        let mut items = Values::new(t);
        for item in bytes.as_slice().chunks(source.size) {
            items.push(source.decode(t, number::load(item, format % 2 == 1))?);
        }
        Ok((if source.is_float() { self } else { source }, items.into_list().into()))
    }
}

pub fn code_point(bits: u64) -> Result<u32> {
    if bits > u64::from(char::MAX) {
        raise!(ValueError, "character U+{bits:x} is not in range [U+0000; U+10ffff]");
    }
    Ok(bits as u32)
}

fn describe(value: Value) -> String {
    value.cast::<Str>().map_or_else(|| value.type_name(), |text| format!("a string of length {}", text.len()))
}
