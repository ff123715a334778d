//! `StringIO`: a text stream in memory.

use super::base::{self, ITERATION, TEXT_BASE};
use super::newline::{Endings, Newline};
use super::{Limit, bytes_io};
use crate::ops::native::prelude::*;
use crate::sync::{Mutex, MutexGuard};

#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Uninitialized,
    Open,
    Closed,
}

/// Positions and lengths count code points; offsets count bytes.
#[derive(Default)]
struct Contents {
    life: Life,
    text: Vec<u8>,
    len: usize,
    /// May lie past the end.
    position: usize,
    /// Where `position`, or else the end, is in `text`.
    offset: usize,
    newline: Newline,
    endings: Endings,
}

traced! {
    #[derive(Default)]
    pub struct StringIo {
        contents: Mutex<Contents>,
    }
}

class! {
    /// A text stream that keeps its contents in memory.
    pub static STRING_IO = "_io.StringIO" for StringIo, bases [TEXT_BASE], members [METHODS, ITERATION],
        flags [BASE, DICT];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<StringIo>> {
        bytes_io::new_in_memory(t, class, StringIo::default())
    }

    fn __init__(t, this: Gc<StringIo>, initial_value: Option<Text> = None, newline: Newline = Newline::Lf) -> () {
        let mut contents = Contents { life: Life::Open, newline, ..Contents::default() };
        contents.write(initial_value.unwrap_or_default().as_bytes());
        contents.seek(0);
        *this.contents.lock() = contents;
    }

    /// Return all the contents.
    fn getvalue(t, this: Gc<StringIo>) -> Result<Gc<Str>> { Ok(this.open()?.value(t)) }
    fn tell(t, this: Gc<StringIo>) -> Result<usize> { Ok(this.open()?.position) }

    fn read(t, this: Gc<StringIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Str>> {
        Ok(this.open()?.take(t, usize::MAX, size))
    }

    fn readline(t, this: Gc<StringIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Str>> {
        Ok(this.open()?.read_line(t, size))
    }

    next fn __next__(t, this: Gc<StringIo>) -> Result<Option<Value>> {
        if this.value().exact::<StringIo>().is_none() {
            return base::next_line(t, this.into());
        }
        Ok(Some(this.open()?.read_line(t, Limit::NONE)).filter(|line| !line.is_empty()).map(Gc::value))
    }

    fn write(t, this: Gc<StringIo>, s: Value, /) -> Result<usize> {
        let refuse = || error!(TypeError, "string argument expected, got '{}'", s.type_name());
        this.write(t, s.cast().ok_or_else(refuse)?)
    }

    fn seek(t, this: Gc<StringIo>, pos: i64, whence: i32 = 0, /) -> Result<usize> {
        let mut contents = this.open()?;
        let target = match (whence, pos) {
            (..0 | 3.., _) => raise!(ValueError, "Invalid whence ({whence}, should be 0, 1 or 2)"),
            (0, ..0) => raise!(ValueError, "Negative seek position {pos}"),
            (0, _) => pos as usize,
            (1, 0) => contents.position,
            (2, 0) => contents.len,
            _ => raise!(OSError, "Can't do nonzero cur-relative seeks"),
        };
        contents.seek(target);
        Ok(target)
    }

    fn truncate(t, this: Gc<StringIo>, pos: Option<i64> = None, /) -> Result<usize> {
        let mut contents = this.open()?;
        let len = match pos {
            Some(negative @ ..0) => raise!(ValueError, "Negative size value {negative}"),
            _ => pos.map_or(contents.position, |len| len as usize),
        };
        contents.truncate(len);
        Ok(len)
    }

    fn close(t, this: Gc<StringIo>) -> () {
        *this.contents.lock() = Contents { life: Life::Closed, ..Contents::default() }
    }
    fn readable(t, this: Gc<StringIo>) -> Result<bool> { this.open().map(|_| true) }
    fn writable(t, this: Gc<StringIo>) -> Result<bool> { this.open().map(|_| true) }
    fn seekable(t, this: Gc<StringIo>) -> Result<bool> { this.open().map(|_| true) }
    get fn closed(t, this: Gc<StringIo>) -> Result<bool> { Ok(this.initialized()?.life == Life::Closed) }
    get fn line_buffering(t, this: Gc<StringIo>) -> Result<bool> { this.open().map(|_| false) }
    get fn newlines(t, this: Gc<StringIo>) -> Result<Value> { Ok(this.open()?.endings.seen(t)) }

    fn __getstate__(t, this: Gc<StringIo>) -> Result<Value> {
        let attributes = bytes_io::saved_attributes(t, this.into());
        let contents = this.open()?;
        (contents.value(t), contents.newline.argument(), contents.position, attributes).into_value(t)
    }

    fn __setstate__(t, this: Gc<StringIo>, state: Value, /) -> Result<()> {
        let [value, newline, position, attributes] = bytes_io::saved_state(this.into(), state)?;
        let (value, newline) = (Option::<Text>::require(t, value)?.unwrap_or_default(), Newline::require(t, newline)?);
        let (text, len) = (value.as_bytes().to_vec(), value.count_code_points());
        let mut restored = Contents { life: Life::Open, text, len, newline, ..Contents::default() };
        restored.seek(bytes_io::saved_position(t, position)?);
        if this.contents.lock().life == Life::Closed {
            return super::closed_file();
        }
        *this.contents.lock() = restored;
        bytes_io::restore_attributes(t, this.into(), attributes)
    }
}

impl StringIo {
    #[inline]
    fn initialized(&self) -> Result<MutexGuard<'_, Contents>> {
        let contents = Some(self.contents.lock()).filter(|contents| contents.life != Life::Uninitialized);
        contents.ok_or_else(|| error!(ValueError, "I/O operation on uninitialized object"))
    }

    #[inline]
    fn open(&self) -> Result<MutexGuard<'_, Contents>> {
        let contents = Some(self.initialized()?).filter(|contents| contents.life == Life::Open);
        contents.ok_or_else(|| error!(ValueError, "I/O operation on closed file"))
    }

    #[inline]
    fn write(&self, t: &Thread, string: Gc<Str>) -> Result<usize> {
        let mut granted = 0;
        loop {
            let mut contents = self.open()?;
            let gap = contents.position.saturating_sub(contents.len);
            let needed = (contents.text.len() + string.byte_len()).saturating_add(gap);
            if needed <= contents.text.capacity().max(granted) || string.is_empty() {
                contents.write(string.as_bytes());
                return Ok(string.len());
            }
            drop(contents);
            t.reserve(needed, 2)?;
            granted = needed * 2;
        }
    }
}

impl Contents {
    fn value(&self, t: &Thread) -> Gc<Str> {
        Str::with_len(t, Text::from_encoded(&self.text), self.len)
    }

    fn offset_of(&self, position: usize) -> usize {
        let here = self.position.min(self.len);
        match position {
            _ if position >= self.len => self.text.len(),
            _ if self.len == self.text.len() => position,
            _ if position >= here => self.offset + self.rest().offset_of(position - here),
            _ if position < here / 2 => Text::from_encoded(&self.text).offset_of(position),
            _ => {
                let mut before = Text::from_encoded(&self.text[..self.offset]).code_points();
                before.nth_back(here - position - 1);
                before.as_text().len()
            }
        }
    }

    fn rest(&self) -> Text<'_> {
        Text::from_encoded(&self.text[self.offset..])
    }

    fn seek(&mut self, position: usize) {
        (self.offset, self.position) = (self.offset_of(position), position);
    }

    fn truncate(&mut self, len: usize) {
        self.text.truncate(self.offset_of(len));
        self.len = self.len.min(len);
        self.offset = self.offset.min(self.text.len());
    }

    /// Reads at most `bytes` bytes and `limit` code points.
    fn take(&mut self, t: &Thread, bytes: usize, limit: Limit) -> Gc<Str> {
        let text = self.rest().slice(..bytes.min(self.rest().len()));
        let string = Str::new(t, if limit.0 < text.len() { text.slice(..text.offset_of(limit.0)) } else { text });
        self.offset += string.byte_len();
        self.position += string.len();
        string
    }

    fn read_line(&mut self, t: &Thread, limit: Limit) -> Gc<Str> {
        let rest = self.rest();
        let rest = if limit.0 < rest.len() { rest.slice(..rest.offset_of(limit.0)) } else { rest };
        self.take(t, self.newline.line_len(rest.as_bytes()).unwrap_or(rest.len()), Limit::NONE)
    }

    #[inline]
    fn write(&mut self, text: &[u8]) {
        if self.newline.is_universal() {
            let mut translated = Vec::new();
            self.endings.feed(text, self.newline == Newline::Translated, true, &mut translated);
            self.put(&translated);
        } else {
            self.put(&self.newline.expand(text));
        }
    }

    #[inline]
    fn put(&mut self, text: &[u8]) {
        let end = match Text::from_encoded(text).count_code_points() {
            0 => return,
            count => self.position + count,
        };
        if self.position >= self.len {
            self.text.resize(self.text.len() + (self.position - self.len), 0);
            self.text.extend_from_slice(text);
            self.offset = self.text.len();
        } else {
            self.text.splice(self.offset..self.offset_of(end), text.iter().copied());
            self.offset += text.len();
        }
        (self.position, self.len) = (end, self.len.max(end));
    }
}
