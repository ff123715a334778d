//! The text that a stream has decoded ahead of the program.

use std::borrow::Cow;

use super::codec::{Codec, State};
use crate::builtins::buffer::BytesLike;
use crate::modules::io::base::append;
use crate::modules::io::buffered::Buffered;
use crate::modules::io::file::traits;
use crate::modules::io::newline::{Endings, Newline};
use crate::modules::io::{Limit, call_patiently, unaltered};
use crate::ops::native::prelude::*;

/// The decoder, and the watch on line endings that follows it.
#[derive(Default)]
pub struct Decoding {
    held: Vec<u8>,
    pub endings: Endings,
}

#[derive(Default)]
pub struct ReadAhead {
    pub decoding: Decoding,
    /// The last chunk as text. The program has had the first `used` bytes.
    pub text: Vec<u8>,
    pub used: usize,
    /// A decoder with these flags, fed these bytes, gives `text`. They end where the binary stream stands.
    pub origin: Option<State>,
    /// While a `for` loop runs, the origin is not kept.
    pub is_iterating: bool,
}

/// Where text comes from.
#[derive(Clone, Copy)]
pub struct Source<'t> {
    pub t: &'t Thread,
    pub buffer: Value,
    pub codec: Gc<Codec>,
    pub chunk_size: usize,
    pub is_seekable: bool,
}

impl Decoding {
    pub fn decode(&mut self, from: Source, input: &[u8], is_last: bool, output: &mut Vec<u8>) -> Result<()> {
        let text = from.codec.decode(from.t, &mut self.held, input, is_last)?;
        self.translate(from.codec.newline, text, is_last, output);
        Ok(())
    }

    fn translate(&mut self, newline: Newline, text: &[u8], is_last: bool, output: &mut Vec<u8>) {
        if newline.is_universal() {
            self.endings.feed(text, newline == Newline::Translated, is_last, output);
        } else {
            scratch::reserve(output, text.len());
            output.extend_from_slice(text);
        }
    }

    pub fn state(&self, from: Source) -> Result<State> {
        let (held, flags) = from.codec.decoder_state(from.t, &self.held)?;
        Ok((held, flags << 1 | i64::from(self.endings.holds_cr)))
    }

    /// `None` is the state at the start of a stream.
    pub fn restore(&mut self, from: Source, state: Option<State>) -> Result<()> {
        match state {
            Some((_, flags)) => self.endings.holds_cr = flags & 1 != 0,
            None => self.endings = Endings::default(),
        }
        from.codec.set_decoder_state(from.t, &mut self.held, state.map(|(held, flags)| (held, flags >> 1)))
    }
}

impl Source<'_> {
    /// Calls a reading method of the binary stream.
    pub fn fetch(self, method: Name, size: Option<usize>) -> Result<BytesLike> {
        let size = size.map(|size| Value::int(self.t, size as i64));
        let answer = call_patiently(self.t, self.buffer, method, size.as_slice())?;
        if answer.is_none() {
            return not_ready();
        }
        BytesLike::of(self.t, answer)?.ok_or_else(|| {
            let given = answer.type_name();
            error!(TypeError, "underlying {method}() should have returned a bytes-like object, not '{given}'")
        })
    }

    fn native_reader(self) -> Option<Gc<Buffered>> {
        unaltered::<Buffered>(self.buffer).filter(|buffered| buffered.can(traits::READS))
    }

    fn fetch_rest<'a>(self) -> Result<Cow<'a, [u8]>> {
        let Some(buffered) = self.native_reader() else {
            return Ok(self.fetch(name!(self.t, "read"), None)?.as_slice().into());
        };
        let (mut buffers, raw) = buffered.enter(self.t, "read")?;
        buffers.read(self.t, raw, Limit::NONE)?.map_or_else(not_ready, |bytes| Ok(bytes.into()))
    }

    fn append_chunk(self, bytes: &mut Vec<u8>, size: usize) -> Result<()> {
        let t = self.t;
        if let Some(buffered) = self.native_reader() {
            return buffered.read_once(t, bytes, Limit(size))?.map_or_else(not_ready, |_| Ok(()));
        }
        let has_read1 = ops::get_optional_attr(t, self.buffer, name!(t, "read1"))?.is_some();
        append(t, bytes, &self.fetch(if has_read1 { name!(t, "read1") } else { name!(t, "read") }, Some(size))?)
    }
}

fn not_ready<T>() -> Result<T> {
    raise!(BlockingIOError, "Read returned None.")
}

impl ReadAhead {
    #[inline]
    fn unread(&self) -> &[u8] {
        &self.text[self.used..]
    }

    pub fn forget(&mut self) {
        self.text.clear();
        (self.used, self.origin) = (0, None);
    }

    /// Replaces the text, which has all been used, by the next chunk. Tells whether there may be more.
    fn advance(&mut self, from: Source, at_least: usize) -> Result<bool> {
        let keeps_origin = from.is_seekable && !self.is_iterating;
        let (mut input, flags) = if keeps_origin { self.decoding.state(from)? } else { State::default() };
        let held = input.len();
        from.append_chunk(&mut input, from.chunk_size.max(at_least.min(1 << 20)))?;
        let is_last = input.len() == held;
        self.forget();
        self.decoding.decode(from, &input[held..], is_last, &mut self.text)?;
        self.origin = keeps_origin.then_some((input, flags));
        from.t.poll()?;
        Ok(!is_last || !self.text.is_empty())
    }

    /// Takes at most `len` bytes and at most `left` code points, which it counts down.
    #[inline]
    fn take(&mut self, len: usize, left: &mut Limit) -> &[u8] {
        let mut text = Text::from_encoded(&self.text[self.used..][..len]);
        if *left != Limit::NONE {
            text = text.slice(..text.offset_of(left.0));
            left.0 -= text.count_code_points();
        }
        self.used += text.len();
        text.as_bytes()
    }

    /// The next line, if all of it has been decoded.
    #[inline(always)]
    pub fn line_at_hand(&mut self, t: &Thread, newline: Newline) -> Option<Gc<Str>> {
        let len = newline.line_len(self.unread())?;
        Some(Str::new(t, Text::from_encoded(self.take(len, &mut { Limit::NONE }))))
    }

    /// The next `count` characters, if they have been decoded and are ASCII.
    #[inline(always)]
    pub fn ascii_at_hand(&mut self, t: &Thread, count: usize) -> Option<Gc<Str>> {
        self.unread().get(..count).filter(|text| count > 0 && text.is_ascii())?;
        Some(Str::with_len(t, Text::from_encoded(self.take(count, &mut { Limit::NONE })), count))
    }

    pub fn read_all(&mut self, from: Source) -> Result<Gc<Str>> {
        let (input, newline) = (from.fetch_rest()?, from.codec.newline);
        from.t.reserve(input.len(), 2)?;
        let rest = from.codec.decode(from.t, &mut self.decoding.held, &input, true)?;
        let mut text = self.unread().to_vec();
        self.forget();
        if text.is_empty() && (!newline.is_universal() || self.decoding.endings.pass(rest)) {
            return Ok(Str::new(from.t, Text::from_encoded(rest)));
        }
        self.decoding.translate(newline, rest, true, &mut text);
        Ok(Str::new(from.t, Text::from_encoded(&text)))
    }

    pub fn read(&mut self, from: Source, mut left: Limit) -> Result<Gc<Str>> {
        let mut text = Vec::new();
        loop {
            let part = self.take(self.unread().len(), &mut left);
            if left.0 == 0 && text.is_empty() {
                return Ok(Str::new(from.t, Text::from_encoded(part)));
            }
            append(from.t, &mut text, part)?;
            if left.0 == 0 || !self.advance(from, left.0)? {
                return Ok(Str::new(from.t, Text::from_encoded(&text)));
            }
        }
    }

    pub fn read_line(&mut self, from: Source, mut left: Limit) -> Result<Gc<Str>> {
        let (newline, mut line) = (from.codec.newline, Vec::new());
        loop {
            let straddles = newline == Newline::CrLf && line.ends_with(b"\r") && self.unread().starts_with(b"\n");
            let end = if straddles { Some(1) } else { newline.line_len(self.unread()) };
            let part = self.take(end.unwrap_or(self.unread().len()), &mut left);
            let is_whole = end.is_some() || left.0 == 0;
            if is_whole && line.is_empty() {
                return Ok(Str::new(from.t, Text::from_encoded(part)));
            }
            append(from.t, &mut line, part)?;
            if is_whole || !self.advance(from, 0)? {
                return Ok(Str::new(from.t, Text::from_encoded(&line)));
            }
        }
    }
}
