//! `StringIO`: a text stream in memory.

use std::ops::Range;

use super::base::{self, ITERATION, TEXT_BASE};
use super::newline::{Endings, Newline};
use super::{Limit, bytes_io};
use crate::ops::native::prelude::*;
use crate::sync::Mutex;
use crate::text::StrLike;

traced! {
    /// Positions and lengths count code points; offsets count bytes. The lock of `data` covers the other fields too.
    pub struct StringIo {
        data: Gc<ByteArray>,
        len: Scalar<usize>,
        /// May lie past the end.
        position: Scalar<usize>,
        /// Where `position`, or else the end, is in `data`.
        offset: Scalar<usize>,
        is_initialized: Scalar<bool>,
        is_open: Scalar<bool>,
        /// An index into `Newline::ALL`.
        newline: Scalar<usize>,
        endings: Mutex<Endings>,
    }
}

class! {
    /// A text stream that keeps its contents in memory.
    pub static STRING_IO = "_io.StringIO" for StringIo, bases [TEXT_BASE], members [METHODS, ITERATION],
        flags [BASE, DICT];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<StringIo>> {
        bytes_io::new_in_memory(t, class, StringIo::uninitialized(t))
    }

    fn __init__(
        t, this: Gc<StringIo>, initial_value: Option<Gc<Str>> = None, newline: Newline = Newline::Lf
    ) -> Result<()> {
        let mut stream = this.stream(t);
        stream.reset(newline)?;
        initial_value.map_or(Ok(()), |text| stream.start_with(text))
    }

    /// Return all the contents.
    fn getvalue(t, this: Gc<StringIo>) -> Result<Gc<Str>> { Ok(this.open(t)?.value()) }
    fn tell(t, this: Gc<StringIo>) -> Result<usize> { this.open(t).map(|_| this.position.get()) }

    fn read(t, this: Gc<StringIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Str>> {
        Ok(this.open(t)?.read(size, false))
    }

    fn readline(t, this: Gc<StringIo>, size: Limit = Limit::NONE, /) -> Result<Gc<Str>> {
        Ok(this.open(t)?.read(size, true))
    }

    next fn __next__(t, this: Gc<StringIo>) -> Result<Option<Value>> {
        if this.value().exact::<StringIo>().is_none() {
            return base::next_line(t, this.into());
        }
        Ok(Some(this.open(t)?.read(Limit::NONE, true)).filter(|line| !line.is_empty()).map(Gc::value))
    }

    fn write(t, this: Gc<StringIo>, s: Value, /) -> Result<usize> {
        let refuse = || error!(TypeError, "string argument expected, got '{}'", s.type_name());
        let string: Gc<Str> = s.cast().ok_or_else(refuse)?;
        this.open(t)?.write(string).map(|()| string.len())
    }

    fn seek(t, this: Gc<StringIo>, pos: i64, whence: i32 = 0, /) -> Result<usize> {
        let stream = this.open(t)?;
        let target = match (whence, pos) {
            (..0 | 3.., _) => raise!(ValueError, "Invalid whence ({whence}, should be 0, 1 or 2)"),
            (0, ..0) => raise!(ValueError, "Negative seek position {pos}"),
            (0, _) => pos as usize,
            (1, 0) => this.position.get(),
            (2, 0) => this.len.get(),
            _ => raise!(OSError, "Can't do nonzero cur-relative seeks"),
        };
        stream.seek(target);
        Ok(target)
    }

    fn truncate(t, this: Gc<StringIo>, pos: Option<i64> = None, /) -> Result<usize> {
        let mut stream = this.open(t)?;
        let len = match pos {
            Some(negative @ ..0) => raise!(ValueError, "Negative size value {negative}"),
            _ => pos.map_or(this.position.get(), |len| len as usize),
        };
        stream.truncate(len).map(|()| len)
    }

    fn close(t, this: Gc<StringIo>) -> Result<()> {
        let mut stream = this.stream(t);
        stream.reset(Newline::Lf).map(|()| this.is_open.set(false))
    }

    fn readable(t, this: Gc<StringIo>) -> Result<bool> { this.open(t).map(|_| true) }
    fn writable(t, this: Gc<StringIo>) -> Result<bool> { this.open(t).map(|_| true) }
    fn seekable(t, this: Gc<StringIo>) -> Result<bool> { this.open(t).map(|_| true) }
    get fn closed(t, this: Gc<StringIo>) -> Result<bool> { this.is_closed() }
    get fn line_buffering(t, this: Gc<StringIo>) -> Result<bool> { this.open(t).map(|_| false) }
    get fn newlines(t, this: Gc<StringIo>) -> Result<Value> { this.open(t).map(|_| this.endings.lock().seen(t)) }

    fn __getstate__(t, this: Gc<StringIo>) -> Result<Value> {
        let attributes = bytes_io::saved_attributes(t, this.into());
        let stream = this.open(t)?;
        (stream.value(), this.newline().argument(), this.position.get(), attributes).into_value(t)
    }

    fn __setstate__(t, this: Gc<StringIo>, state: Value, /) -> Result<()> {
        let [value, newline, position, attributes] = bytes_io::saved_state(this.into(), state)?;
        let (value, newline) = (Option::<Text>::require(t, value)?.unwrap_or_default(), Newline::require(t, newline)?);
        let position = bytes_io::saved_position(t, position)?;
        if this.is_initialized.get() && !this.is_open.get() {
            return super::closed_file();
        }
        let mut stream = this.stream(t);
        stream.reset(newline)?;
        stream.put(value.as_bytes(), value.count_code_points())?;
        stream.seek(position);
        drop(stream);
        bytes_io::restore_attributes(t, this.into(), attributes)
    }
}

impl StringIo {
    fn uninitialized(t: &Thread) -> StringIo {
        StringIo {
            data: ByteArray::new(t, b""),
            len: 0.into(),
            position: 0.into(),
            offset: 0.into(),
            is_initialized: false.into(),
            is_open: false.into(),
            newline: 0.into(),
            endings: Mutex::default(),
        }
    }

    #[inline]
    fn newline(&self) -> Newline {
        Newline::ALL[self.newline.get()]
    }

    fn is_closed(&self) -> Result<bool> {
        if !self.is_initialized.get() {
            raise!(ValueError, "I/O operation on uninitialized object");
        }
        Ok(!self.is_open.get())
    }

    #[inline(always)]
    fn stream<'a>(&'a self, t: &'a Thread) -> Stream<'a> {
        Stream { t, state: self, data: self.data.bytes(t) }
    }

    #[inline(always)]
    fn open<'a>(&'a self, t: &'a Thread) -> Result<Stream<'a>> {
        let stream = self.stream(t);
        if !self.is_open.get() {
            self.is_closed()?;
            raise!(ValueError, "I/O operation on closed file");
        }
        Ok(stream)
    }
}

/// A locked `StringIO`.
struct Stream<'a> {
    t: &'a Thread,
    state: &'a StringIo,
    data: ByteGuard<'a>,
}

impl Stream<'_> {
    /// Leaves it open and empty.
    #[inline]
    fn reset(&mut self, newline: Newline) -> Result<()> {
        let state = self.state;
        if state.is_initialized.get() {
            self.truncate(0)?;
            self.seek(0);
            *state.endings.lock() = Endings::default();
        }
        state.newline.set(newline as usize);
        state.is_initialized.set(true);
        Ok(state.is_open.set(true))
    }

    /// Gives an empty stream its first contents.
    fn start_with(&mut self, string: Gc<Str>) -> Result<()> {
        if self.state.newline() == Newline::Lf {
            self.state.len.set(string.len());
            return self.data.share(string.to_bytes(self.t));
        }
        self.write(string).map(|()| self.seek(0))
    }

    fn value(&self) -> Gc<Str> {
        self.text(0..self.data.len(), self.state.len.get())
    }

    #[inline(always)]
    fn text(&self, range: Range<usize>, len: usize) -> Gc<Str> {
        if range.len() < MIN_BORROWED.max(self.data.capacity() / 2) {
            return Str::with_len(self.t, Text::from_encoded(&self.data[range]), len);
        }
        self.data.to_bytes(range).to_text(self.t, len)
    }

    #[inline]
    fn is_ascii(&self) -> bool {
        self.state.len.get() == self.data.len()
    }

    #[inline]
    fn rest(&self) -> Text<'_> {
        Text::from_encoded(&self.data[self.state.offset.get()..])
    }

    fn offset_of(&self, position: usize) -> usize {
        let (len, offset) = (self.state.len.get(), self.state.offset.get());
        let here = self.state.position.get().min(len);
        match position {
            _ if position >= len => self.data.len(),
            _ if self.is_ascii() => position,
            _ if position >= here => offset + self.rest().offset_of(position - here),
            _ if position < here / 2 => Text::from_encoded(&self.data).offset_of(position),
            _ => {
                let mut before = Text::from_encoded(&self.data[..offset]).code_points();
                before.nth_back(here - position - 1);
                before.as_text().len()
            }
        }
    }

    fn seek(&self, position: usize) {
        self.state.offset.set(self.offset_of(position));
        self.state.position.set(position);
    }

    fn truncate(&mut self, len: usize) -> Result<()> {
        self.data.resize(self.offset_of(len))?;
        self.state.len.set(self.state.len.get().min(len));
        Ok(self.state.offset.set(self.state.offset.get().min(self.data.len())))
    }

    #[inline]
    fn read(&self, limit: Limit, is_one_line: bool) -> Gc<Str> {
        let (state, mut text) = (self.state, self.rest().take_chars(limit.0));
        if is_one_line && let Some(len) = state.newline().line_len(text.as_bytes()) {
            text = text.slice(..len);
        }
        let (start, len) = (state.offset.get(), if self.is_ascii() { text.len() } else { text.count_code_points() });
        let string = self.text(start..start + text.len(), len);
        state.offset.set(state.offset.get() + string.byte_len());
        state.position.set(state.position.get() + string.len());
        string
    }

    #[inline(always)]
    fn write(&mut self, string: Gc<Str>) -> Result<()> {
        match self.state.newline() {
            Newline::Lf => self.put(string.as_bytes(), string.len()),
            newline => self.write_translated(string, newline),
        }
    }

    #[inline(never)]
    fn write_translated(&mut self, string: Gc<Str>, newline: Newline) -> Result<()> {
        let text = string.as_bytes();
        if newline.is_universal() && self.state.endings.lock().pass(text) {
            return self.put(text, string.len());
        }
        let translated = if newline.is_universal() {
            let mut translated = Vec::new();
            self.state.endings.lock().feed(text, newline == Newline::Translated, true, &mut translated);
            translated.into()
        } else {
            newline.expand(text)
        };
        self.put(&translated, string.len() + translated.len() - text.len())
    }

    /// Writes `count` code points.
    #[inline(always)]
    fn put(&mut self, text: &[u8], count: usize) -> Result<()> {
        let (state, position) = (self.state, self.state.position.get());
        if position == state.len.get() {
            self.data.extend(text)?;
            state.offset.set(self.data.len());
        } else if count == 0 {
            return Ok(());
        } else {
            self.overwrite(text, count)?;
        }
        state.position.set(position + count);
        Ok(state.len.set(state.len.get().max(position + count)))
    }

    #[inline(never)]
    fn overwrite(&mut self, text: &[u8], count: usize) -> Result<()> {
        let (start, position) = (self.state.offset.get(), self.state.position.get());
        let gap = position.saturating_sub(self.state.len.get());
        let (zeros, room) =
            self.data.make_room(start..self.offset_of(position + count), gap + text.len())?.split_at_mut(gap);
        zeros.fill(0);
        room.copy_from_slice(text);
        Ok(self.state.offset.set(start + gap + text.len()))
    }
}
