//! Writing JSON.

use super::{ESCAPES, plain_len, require_string};
use crate::builtins::codec::driver::put_byte;
use crate::builtins::int;
use crate::builtins::string::percent::full_type_name;
use crate::builtins::string::shared::write_repeated;
use crate::ops::native::prelude::*;
use crate::text::{Buffer, number, quote, unicode};

const ACTIVITY: &str = " while encoding a JSON object";

traced! {
    pub struct Encoder {
        /// `None` if circular references are not looked for.
        markers: Value,
        default: Value,
        quote: Value,
        /// If `quote` is one of this module's functions: whether it is the one that gives ASCII.
        is_ascii_only: Option<bool>,
        indent: Value,
        key_separator: Gc<Str>,
        item_separator: Gc<Str>,
        sorts_keys: bool,
        skips_keys: bool,
        allows_nan: bool,
    }
}

class! {
    /// Given an object and a level of indentation, gives the pieces of its JSON.
    static ENCODER = "_json.Encoder" for Encoder, members [METHODS];
}

functions! { pub FUNCTIONS:
    const fn make_encoder(t) -> Gc<Type> { ENCODER.get(t) }
    /// The string as JSON.
    fn encode_basestring(t, string: Value, /) -> Result<TextBuf> { quoted(string, false) }
    /// The string as JSON that has only ASCII.
    fn encode_basestring_ascii(t, string: Value, /) -> Result<TextBuf> { quoted(string, true) }
}

methods! { METHODS:
    fn __new__(
        t, class: Value, markers: Value, default: Value, encoder: Value, indent: Value, key_separator: Gc<Str>,
        item_separator: Gc<Str>, sort_keys: bool, skipkeys: bool, allow_nan: bool
    ) -> Result<Gc<Encoder>> {
        if !matches!(markers.kind(), Kind::None | Kind::Dict) {
            raise!(TypeError, "make_encoder() argument 1 must be dict or None, not {}", markers.type_name());
        }
        let name = encoder.cast::<Builtin>().map(|builtin| builtin.member.name);
        let is_ascii_only = name.and_then(|name| name.strip_prefix("encode_basestring")).map(|end| end == "_ascii");
        Ok(t.new(Encoder {
            markers, default, quote: encoder, is_ascii_only, indent, key_separator, item_separator,
            sorts_keys: sort_keys, skips_keys: skipkeys, allows_nan: allow_nan,
        }))
    }

    fn __call__(t, this: Gc<Encoder>, obj: Value, _current_indent_level: i64) -> Result<(TextBuf,)> {
        let indent = this.indent.not_none().map(|indent| Text::require(t, indent)).transpose()?;
        let (out, level) = (TextBuf::with_capacity(256), _current_indent_level.max(0) as usize);
        let mut writer = Writer { t, options: this, indent, level, open: Path::default(), out };
        writer.value(obj).map(|()| (writer.out,))
    }

    get fn markers(t, this: Gc<Encoder>) -> Value { this.markers }
    get fn default(t, this: Gc<Encoder>) -> Value { this.default }
    get fn encoder(t, this: Gc<Encoder>) -> Value { this.quote }
    get fn indent(t, this: Gc<Encoder>) -> Value { this.indent }
    get fn key_separator(t, this: Gc<Encoder>) -> Gc<Str> { this.key_separator }
    get fn item_separator(t, this: Gc<Encoder>) -> Gc<Str> { this.item_separator }
    get fn sort_keys(t, this: Gc<Encoder>) -> bool { this.sorts_keys }
    get fn skipkeys(t, this: Gc<Encoder>) -> bool { this.skips_keys }
}

fn quoted(string: Value, is_ascii_only: bool) -> Result<TextBuf> {
    let text = require_string(string)?.text();
    let mut out = TextBuf::with_capacity(text.len() + 2);
    push_quoted(&mut out, text, is_ascii_only);
    Ok(out)
}

#[inline(always)]
fn push_quoted(out: &mut TextBuf, text: Text, is_ascii_only: bool) {
    out.push("\"");
    if plain_len(text.as_bytes(), is_ascii_only) == text.len() {
        out.push(text);
    } else {
        push_escaped(out, text, is_ascii_only);
    }
    out.push("\"");
}

#[inline(never)]
fn push_escaped(out: &mut TextBuf, mut text: Text, is_ascii_only: bool) {
    let unit = |unit: u32, room: &mut [u8]| {
        room[..2].copy_from_slice(b"\\u");
        room[2..6].copy_from_slice(&quote::hex_digits(unit)[4..]);
    };
    let put = |c: u32, room: &mut [u8; 12]| {
        match c {
            0x80..0x1_0000 if is_ascii_only => unit(c, room),
            ..0x20 | 0x22 | 0x5c if let Some(&(letter, _)) = ESCAPES.iter().find(|escape| c == escape.1.into()) => {
                (room[0], room[1]) = (b'\\', letter);
                return Some(2);
            }
            0x20..0x7f => return Some(put_byte(c as u8, room)),
            0x7f.. if !is_ascii_only => return None,
            ..0x1_0000 => unit(c, room),
            _ => {
                unicode::utf16_units(c).zip(room.chunks_mut(6)).for_each(|(half, room)| unit(half, room));
                return Some(12);
            }
        }
        Some(6)
    };
    while !text.is_empty() {
        let plain = plain_len(text.as_bytes(), is_ascii_only);
        out.push(text.slice(..plain));
        text = text.slice(plain..);
        // Where one character is outside ASCII, more are likely to be near.
        let near = if is_ascii_only && text.as_bytes().first() >= Some(&0x80) { 64 } else { 1 };
        let stretch = text.slice(..text.offset_of(near));
        text = text.slice(stretch.len() - stretch.transcode(out.raw_mut(), put).len()..);
    }
}

/// The identities of the objects being written, each of which a caller's frame keeps alive.
#[derive(Default)]
struct Path {
    depth: usize,
    shallow: [u64; 8],
    deep: Option<foldhash::HashSet<u64>>,
}

impl Path {
    /// Tells whether the object was not on the path yet.
    #[inline]
    fn enter(&mut self, object: Value) -> bool {
        let (identity, depth) = (object.bits(), self.depth);
        self.depth += 1;
        !self.shallow.iter().take(depth).any(|&open| open == identity)
            && match self.shallow.get_mut(depth) {
                Some(slot) => std::mem::replace(slot, identity) == 0,
                None => self.deep.get_or_insert_default().insert(identity),
            }
    }

    #[inline]
    fn leave(&mut self, object: Value) {
        self.depth -= 1;
        match self.shallow.get_mut(self.depth) {
            Some(slot) => *slot = 0,
            None => drop(self.deep.as_mut().map(|deep| deep.remove(&object.bits()))),
        }
    }
}

struct Writer<'a> {
    t: &'a Thread,
    options: Gc<Encoder>,
    indent: Option<Text<'a>>,
    level: usize,
    open: Path,
    out: TextBuf,
}

impl Writer<'_> {
    fn value(&mut self, value: Value) -> Result<()> {
        if let Some(string) = value.cast() {
            return self.string(string);
        } else if self.scalar(value)? {
            return Ok(());
        }
        self.t.check_stack(ACTIVITY)?;
        let is_tracked = !self.options.markers.is_none();
        if is_tracked && !self.open.enter(value) {
            raise!(ValueError, "Circular reference detected");
        }
        match (value.cast::<Dict>(), value.kind()) {
            (Some(dict), _) => self.object(dict)?,
            (_, Kind::List | Kind::Tuple) => self.array(value)?,
            _ => {
                let substitute = ops::call(self.t, self.options.default, &[value])?;
                self.value(substitute).map_err(|error| self.noted(error, value, None))?;
            }
        }
        if is_tracked {
            self.open.leave(value);
        }
        Ok(())
    }

    /// Says, in a note on `error`, which item of `container` was being written.
    #[cold]
    fn noted(&self, error: Error, container: Value, key: Option<Value>) -> Error {
        let t = self.t;
        let add_note = || {
            let item = key.map(|key| ops::repr(t, key)).transpose()?;
            let part = item.map_or_else(|| "object".to_owned(), |key| format!("item {key}"));
            let note = format!("when serializing {} {part}", full_type_name(t, container)?);
            ops::call_method(t, error.value(), name!(t, "add_note"), &[note.into_value(t)?])
        };
        // Near the end of the stack there may be no room to add one, which is no reason to lose the error.
        let _ = add_note();
        error
    }

    #[inline]
    fn string(&mut self, string: Gc<Str>) -> Result<()> {
        if let Some(is_ascii_only) = self.options.is_ascii_only {
            push_quoted(&mut self.out, string.text(), is_ascii_only);
            return Ok(());
        }
        let quoted = ops::call(self.t, self.options.quote, &[string.into()])?;
        let refuse = || error!(TypeError, "encoder() must return a string, not {}", quoted.type_name());
        self.out.push(quoted.cast::<Str>().ok_or_else(refuse)?.text());
        Ok(())
    }

    /// Writes `None`, a bool or a number, and tells whether it was one.
    #[inline]
    fn scalar(&mut self, value: Value) -> Result<bool> {
        let out = &mut self.out;
        match value {
            Value::NONE => out.push("null"),
            Value::TRUE => out.push("true"),
            Value::FALSE => out.push("false"),
            _ => match (value.as_integer(), value.as_float()) {
                (Some(Integer::Word(int)), _) => number::push_decimal(out, int),
                (Some(Integer::Big(big)), _) => number::push_int(out, &big, int::max_str_digits(self.t))?,
                (_, Some(float)) if float.is_finite() => number::push_float_repr(out, float),
                (_, Some(_)) if !self.options.allows_nan => {
                    raise!(
                        ValueError,
                        "Out of range float values are not JSON compliant: {}",
                        ops::repr(self.t, value)?
                    )
                }
                (_, Some(float)) if float.is_nan() => out.push("NaN"),
                (_, Some(float)) => out.push(if float > 0.0 { "Infinity" } else { "-Infinity" }),
                (None, None) => return Ok(false),
            },
        }
        Ok(true)
    }

    #[inline]
    fn break_line(&mut self) {
        if let Some(indent) = self.indent {
            let indentation = indent.len().saturating_mul(self.level);
            self.out.push("\n");
            write_repeated(self.out.raw_mut().spare(indentation), indent.as_bytes());
            self.out.raw_mut().advance(indentation);
        }
    }

    /// Writes what comes before an item of an array or an object that has `count` so far.
    #[inline]
    fn start_item(&mut self, count: usize) {
        match count {
            0 => self.level += 1,
            _ => self.out.push(self.options.item_separator.text()),
        }
        self.break_line();
    }

    #[inline]
    fn close(&mut self, count: usize, bracket: &str) {
        if count > 0 {
            self.level -= 1;
            self.break_line();
        }
        self.out.push(bracket);
    }

    fn array(&mut self, sequence: Value) -> Result<()> {
        let (mut items, mut count) = (ops::Items::new(self.t, sequence)?, 0);
        self.out.push("[");
        while let Some(item) = items.next(self.t)? {
            self.start_item(count);
            self.value(item).map_err(|error| self.noted(error, sequence, Some(Value::small(count as i64))))?;
            count += 1;
        }
        Ok(self.close(count, "]"))
    }

    fn object(&mut self, dict: Gc<Dict>) -> Result<()> {
        let (t, mut count) = (self.t, 0);
        self.out.push("{");
        if dict.is_empty() || dict.value().exact::<Dict>().is_some() && !self.options.sorts_keys {
            dict.iter().try_for_each(|(key, value)| self.member(dict, &mut count, key, value))?;
        } else {
            let items = ops::collect(t, ops::call_method(t, dict.into(), name!(t, "items"), &[])?)?.into_list();
            if self.options.sorts_keys {
                ops::call_method(t, items.into(), name!(t, "sort"), &[])?;
            }
            items.iter().try_for_each(|item| match item.cast::<Tuple>().map(|pair| pair.items()) {
                Some(&[key, value]) => self.member(dict, &mut count, key, value),
                _ => raise!(ValueError, "items must return 2-tuples"),
            })?;
        }
        Ok(self.close(count, "}"))
    }

    #[inline]
    fn member(&mut self, dict: Gc<Dict>, count: &mut usize, key: Value, value: Value) -> Result<()> {
        self.t.poll()?;
        if !matches!(key.kind(), Kind::Str | Kind::Int | Kind::Float | Kind::Bool | Kind::None) {
            if self.options.skips_keys {
                return Ok(());
            }
            raise!(TypeError, "keys must be str, int, float, bool or None, not {}", key.type_name());
        }
        self.start_item(*count);
        *count += 1;
        if let Some(name) = key.cast() {
            self.string(name)?;
        } else {
            self.out.push("\"");
            self.scalar(key)?;
            self.out.push("\"");
        }
        self.out.push(self.options.key_separator.text());
        self.value(value).map_err(|error| self.noted(error, dict.into(), Some(key)))
    }
}
