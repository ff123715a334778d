//! Reading JSON.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::{ESCAPES, plain_len, require_string};
use crate::builtins::bytes::hex_digit;
use crate::ops::native::prelude::*;
use crate::text::{StrLike, number, unicode};

const KEY_SLOTS: usize = 256;

traced! {
    pub struct Scanner {
        is_strict: bool,
        object_hook: Value,
        object_pairs_hook: Value,
        parse_float: Value,
        parse_int: Value,
        parse_constant: Value,
    }
}

class! {
    /// Given a string and an index, gives the JSON value that starts there and the index after it.
    static SCANNER = "_json.Scanner" for Scanner, members [METHODS];
}

functions! { pub FUNCTIONS:
    const fn make_scanner(t) -> Gc<Type> { SCANNER.get(t) }

    /// The JSON string whose opening quote is just before `end`, and the index after its closing one.
    fn scanstring(t, string: Value, end: i64, strict: bool = true, /) -> Result<(Gc<Str>, usize)> {
        let source = require_string(string)?;
        let start = usize::try_from(end).ok().filter(|&start| start <= source.len());
        let mut cursor = Cursor::new(t, source, start.ok_or_else(|| error!(ValueError, "end is out of bounds"))?);
        Ok((cursor.string(strict)?, cursor.index()))
    }
}

methods! { METHODS:
    fn __new__(t, class: Value, context: Value) -> Result<Gc<Scanner>> {
        let option = |name| ops::get_attr(t, context, Name::new(t, name));
        Ok(t.new(Scanner {
            is_strict: ops::is_true(t, option("strict")?)?,
            object_hook: option("object_hook")?,
            object_pairs_hook: option("object_pairs_hook")?,
            parse_float: option("parse_float")?,
            parse_int: option("parse_int")?,
            parse_constant: option("parse_constant")?,
        }))
    }

    fn __call__(t, this: Gc<Scanner>, string: Value, idx: i64) -> Result<(Value, usize)> {
        let source = require_string(string)?;
        let cursor = match usize::try_from(idx) {
            Ok(start) if start < source.len() => Cursor::new(t, source, start),
            Ok(_) => return Err(Error::stop_iteration(t, Value::int(t, idx))),
            Err(_) => raise!(ValueError, "idx cannot be negative"),
        };
        let mut parser = Parser { cursor, options: this, keys: [None; KEY_SLOTS] };
        Ok((parser.value()?, parser.cursor.index()))
    }

    get fn strict(t, this: Gc<Scanner>) -> bool { this.is_strict }
    get fn object_hook(t, this: Gc<Scanner>) -> Value { this.object_hook }
    get fn object_pairs_hook(t, this: Gc<Scanner>) -> Value { this.object_pairs_hook }
    get fn parse_float(t, this: Gc<Scanner>) -> Value { this.parse_float }
    get fn parse_int(t, this: Gc<Scanner>) -> Value { this.parse_int }
    get fn parse_constant(t, this: Gc<Scanner>) -> Value { this.parse_constant }
}

struct Cursor<'a> {
    t: &'a Thread,
    source: Gc<Str>,
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn new(t: &'a Thread, source: Gc<Str>, index: usize) -> Cursor<'a> {
        Cursor { t, source, bytes: source.as_bytes(), at: source.offset_of(t, index) }
    }

    fn index(&self) -> usize {
        self.source.index_at(self.t, self.at)
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[inline(always)]
    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| is_skipped(byte)).count();
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }

    /// Skips whitespace, and then `wanted` if that comes next.
    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> bool {
        self.skip_space();
        let is_next = self.bytes.get(self.at) == Some(&wanted);
        self.at += usize::from(is_next);
        is_next
    }

    #[cold]
    fn error(&self, message: &str, offset: usize) -> Error {
        let (t, index) = (self.t, Value::small(self.source.index_at(self.t, offset) as i64));
        let made = ops::import_from(t, "json.decoder", "JSONDecodeError")
            .and_then(|class| ops::call(t, class, &[Str::new(t, message).into(), self.source.into(), index]))
            .and_then(|made| FromValue::require(t, made));
        made.map_or_else(|error| error, |exception| Error::raise(t, exception))
    }

    /// Takes a string with nothing to unescape, from just after its opening quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        let (plain, after) = self.rest().split_at(plain_len(self.rest(), false));
        (after.first() == Some(&b'"')).then(|| self.at += plain.len() + 1).map(|()| plain)
    }

    #[inline(always)]
    fn to_str(&self, bytes: &[u8]) -> Gc<Str> {
        self.source.excerpt(self.t, bytes)
    }

    #[inline]
    fn string(&mut self, is_strict: bool) -> Result<Gc<Str>> {
        match self.plain_string() {
            Some(plain) => Ok(self.to_str(plain)),
            None => self.escaped_string(is_strict),
        }
    }

    #[inline(never)]
    fn escaped_string(&mut self, is_strict: bool) -> Result<Gc<Str>> {
        let (mut out, opening) = (TextBuf::with_capacity(64), self.at);
        loop {
            let plain = &self.rest()[..plain_len(self.rest(), false)];
            out.push(Text::from_encoded(plain));
            self.at += plain.len();
            let (c, len) = match *self.rest() {
                [b'"', ..] => break,
                [] | [b'\\'] => {
                    let quote_len = self.source.text().char_before(opening).map_or(0, |(_, len)| len);
                    return Err(self.error("Unterminated string starting at", opening - quote_len));
                }
                [b'\\', b'u', ..] => self.unicode_escape()?,
                [b'\\', letter, ..] => match ESCAPES.iter().find(|escape| escape.0 == letter) {
                    Some(&(_, meaning)) => (meaning.into(), 2),
                    None => return Err(self.error("Invalid \\escape", self.at)),
                },
                _ if is_strict => return Err(self.error("Invalid control character at", self.at)),
                [control, ..] => (control.into(), 1),
            };
            out.push_code_point(c);
            self.at += len;
        }
        self.at += 1;
        Ok(Str::new(self.t, &out))
    }

    /// The character of one `\uXXXX` or of a pair of them, and their length.
    fn unicode_escape(&self) -> Result<(u32, usize)> {
        let unit = |at: usize| {
            let shift_in = |unit: u32, &digit: &u8| Some(unit << 4 | u32::from(hex_digit(digit)?));
            let unit = self.bytes.get(at + 2..at + 6).and_then(|digits| digits.iter().try_fold(0, shift_in));
            unit.ok_or_else(|| self.error("Invalid \\uXXXX escape", at + 1))
        };
        let first = unit(self.at)?;
        if (0xd800..0xdc00).contains(&first)
            && self.rest()[6..].starts_with(b"\\u")
            && let low @ 0xdc00..0xe000 = unit(self.at + 6)?
        {
            return Ok((unicode::join_surrogates(first, low), 12));
        }
        Ok((first, 6))
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    options: Gc<Scanner>,
    /// Keys seen before, by hash, so that like objects share them.
    keys: [Option<Gc<Str>>; KEY_SLOTS],
}

impl Parser<'_> {
    fn value(&mut self) -> Result<Value> {
        let (t, options, cursor) = (self.cursor.t, self.options, &mut self.cursor);
        let (value, len) = match cursor.rest() {
            [opening @ (b'"' | b'{' | b'['), ..] => {
                cursor.at += 1;
                return match opening {
                    b'"' => cursor.string(options.is_strict).map(Gc::value),
                    b'{' => self.object(),
                    _ => self.array(),
                };
            }
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => return self.number(),
            rest if rest.starts_with(b"null") => (Value::NONE, 4),
            rest if rest.starts_with(b"true") => (Value::TRUE, 4),
            rest if rest.starts_with(b"false") => (Value::FALSE, 5),
            rest => match ["NaN", "Infinity", "-Infinity"].into_iter().find(|name| rest.starts_with(name.as_bytes())) {
                Some(name) => (ops::call(t, options.parse_constant, &[Str::new(t, name).into()])?, name.len()),
                None => return Err(Error::stop_iteration(t, Value::small(cursor.index() as i64))),
            },
        };
        cursor.at += len;
        Ok(value)
    }

    fn number(&mut self) -> Result<Value> {
        let cursor = &mut self.cursor;
        let (t, start) = (cursor.t, cursor.at);
        cursor.eat(b'-');
        if !cursor.eat(b'0') {
            cursor.skip_while(|byte| byte.is_ascii_digit());
        }
        let whole_end = cursor.at;
        if let [b'.', b'0'..=b'9', ..] = cursor.rest() {
            cursor.at += 1;
            cursor.skip_while(|byte| byte.is_ascii_digit());
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = cursor.rest() {
            cursor.at += 2;
            cursor.skip_while(|byte| byte.is_ascii_digit());
        }
        let (text, is_float) = (&cursor.bytes[start..cursor.at], cursor.at > whole_end);
        let parse = if is_float { self.options.parse_float } else { self.options.parse_int };
        if is_float && parse == t.core_class(Kind::Float).value() {
            Ok(Value::float(number::parse_float(text)?))
        } else if parse == t.core_class(Kind::Int).value()
            && let Some(int) = number::short_decimal(text)
        {
            Ok(Value::int(t, int))
        } else {
            ops::call(t, parse, &[cursor.to_str(text).into()])
        }
    }

    /// Reads what follows an item of an array or an object, and tells whether another comes.
    #[inline(always)]
    fn has_more(&mut self, closing: u8, container: &str) -> Result<bool> {
        let cursor = &mut self.cursor;
        cursor.t.poll()?;
        if !cursor.eat(b',') {
            return if cursor.eat(closing) {
                Ok(false)
            } else {
                Err(cursor.error("Expecting ',' delimiter", cursor.at))
            };
        }
        let comma = cursor.at - 1;
        if cursor.eat(closing) {
            return Err(cursor.error(&format!("Illegal trailing comma before end of {container}"), comma));
        }
        Ok(true)
    }

    fn array(&mut self) -> Result<Value> {
        self.cursor.t.check_stack(" while decoding a JSON array from a unicode string")?;
        let (mut items, mut has_more) = (Values::new(self.cursor.t), !self.cursor.eat(b']'));
        while has_more {
            items.push(self.value()?);
            has_more = self.has_more(b']', "array")?;
        }
        Ok(items.into_list().into())
    }

    fn object(&mut self) -> Result<Value> {
        let (t, pairs_hook) = (self.cursor.t, self.options.object_pairs_hook.not_none());
        t.check_stack(" while decoding a JSON object from a unicode string")?;
        let (dict, mut pairs, mut has_more) = (Dict::new(t), Values::new(t), !self.cursor.eat(b'}'));
        while has_more {
            let key = self.key()?.value();
            if !self.cursor.eat(b':') {
                return Err(self.cursor.error("Expecting ':' delimiter", self.cursor.at));
            }
            self.cursor.skip_space();
            match (self.value()?, pairs_hook) {
                (value, None) => dict.set(t, key, value)?,
                (value, Some(_)) => pairs.push(Tuple::new(t, &[key, value]).into()),
            }
            has_more = self.has_more(b'}', "object")?;
        }
        match (pairs_hook, self.options.object_hook.not_none()) {
            (Some(hook), _) => ops::call(t, hook, &[pairs.into_list().into()]),
            (_, Some(hook)) => ops::call(t, hook, &[dict.into()]),
            _ => Ok(dict.into()),
        }
    }

    #[inline]
    fn key(&mut self) -> Result<Gc<Str>> {
        let cursor = &mut self.cursor;
        if !cursor.eat(b'"') {
            return Err(cursor.error("Expecting property name enclosed in double quotes", cursor.at));
        }
        let bytes = match cursor.plain_string() {
            Some(plain) => plain,
            None => cursor.escaped_string(self.options.is_strict)?.as_bytes(),
        };
        // Each hash has two slots, the newer key first.
        let slots =
            &mut self.keys.as_chunks_mut::<2>().0[FixedState::default().hash_one(bytes) as usize % (KEY_SLOTS / 2)];
        Ok(slots.iter().flatten().copied().find(|key| key.as_bytes() == bytes).unwrap_or_else(|| {
            let key = Str::new(cursor.t, Text::from_encoded(bytes));
            *slots = [Some(key), slots[0]];
            key
        }))
    }
}
