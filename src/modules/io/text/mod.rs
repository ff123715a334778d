//! `TextIOWrapper`: text over a binary stream.

mod codec;
mod position;
mod reading;

pub use codec::Options;

use self::codec::Codec;
use self::position::Cookie;
use self::reading::{ReadAhead, Source};
use super::base::{self, ITERATION, TEXT_BASE, UNPICKLABLE};
use super::buffered::Buffered;
use super::file::traits;
use super::guarded::{Guard, Guarded};
use super::newline::Newline;
use super::{
    Limit, ask, call_patiently, closed_file, describe_attribute, finally, says_closed, unaltered, unsupported,
};
use crate::ops::native::prelude::*;

const CHUNK_SIZE: usize = 8192;

traced! {
    #[derive(Default)]
    pub struct Wrapper {
        buffer: Field<Option<Value>>,
        /// Absent until `__init__` has run.
        codec: Field<Option<Gc<Codec>>>,
        pub mode: Field<Option<Value>>,
        chunk_size: Scalar<usize>,
        is_seekable: Scalar<bool>,
        /// Whether a write would make `ahead` stale. A writer that sees it false takes no lock but the buffer's.
        has_read: Scalar<bool>,
        ahead: Guarded<ReadAhead>,
    }
}

class! {
    /// A text stream that encodes to and decodes from a binary one, and translates the ends of lines.
    pub static WRAPPER = "_io.TextIOWrapper" for Wrapper, bases [TEXT_BASE],
        members [METHODS, ATTRIBUTES, ITERATION, UNPICKLABLE], flags [BASE, DICT, FINALIZES_LAST];
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Wrapper>> { t.new_as(class, Wrapper::default()) }

    fn __init__(
        t, this: Gc<Wrapper>, buffer: Value, encoding: Option<Gc<Str>> = None, errors: Option<Gc<Str>> = None,
        newline: Newline = Newline::Translated, line_buffering: bool = false, write_through: bool = false
    ) -> Result<()> {
        this.codec.set(None);
        let options = Options { encoding, errors, newline, line_buffering, write_through };
        let (reads, writes) = (ask(t, buffer, name!(t, "readable"))?, ask(t, buffer, name!(t, "writable"))?);
        this.attach(t, buffer, Codec::new(t, options, reads, writes)?, ask(t, buffer, name!(t, "seekable"))?)
    }

    /// Flush the stream, and change the settings that are given.
    fn reconfigure(
        t, this: Gc<Wrapper>, *, encoding: Option<Gc<Str>> = None, errors: Option<Gc<Str>> = None,
        newline: Option<Value> = None, line_buffering: Option<i64> = None, write_through: Option<i64> = None
    ) -> Result<()> {
        let old = this.parts()?.1;
        let line_buffering = line_buffering.map_or(old.line_buffering, |flag| flag != 0);
        let write_through = write_through.map_or(old.write_through, |flag| flag != 0);
        let changes = (encoding.is_some() || errors.is_some() || newline.is_some()).then_some(Options {
            encoding: encoding.or(Some(old.encoding)),
            errors: errors.or(encoding.is_none().then_some(old.errors)),
            newline: newline.map_or(Ok(old.newline), |newline| Newline::require(t, newline))?,
            line_buffering,
            write_through,
        });
        this.reconfigure(t, changes, old.with_buffering(t, line_buffering, write_through))
    }

    fn write(t, this: Gc<Wrapper>, text: Gc<Str>, /) -> Result<usize> { this.write(t, text).map(|()| text.len()) }

    fn read(t, this: Gc<Wrapper>, size: Limit = Limit::NONE, /) -> Result<Gc<Str>> {
        if let Some(text) = this.at_hand(|ahead, _| ahead.ascii_at_hand(t, size.0)) {
            return Ok(text);
        }
        let (mut ahead, from) = this.start_reading(t)?;
        if size == Limit::NONE { ahead.read_all(from) } else { ahead.read(from, size) }
    }

    fn readline(t, this: Gc<Wrapper>, size: i64 = -1, /) -> Result<Gc<Str>> {
        if size < 0 && let Some(line) = this.at_hand(|ahead, newline| ahead.line_at_hand(t, newline)) {
            return Ok(line);
        }
        let (mut ahead, from) = this.start_reading(t)?;
        ahead.read_line(from, size.try_into().map_or(Limit::NONE, Limit))
    }

    next fn __next__(t, this: Gc<Wrapper>) -> Result<Option<Value>> {
        let next = |ahead: &mut ReadAhead, newline| ahead.is_iterating.then(|| ahead.line_at_hand(t, newline))?;
        let line = this.value().exact::<Wrapper>().and_then(|_| this.at_hand(next));
        line.map_or_else(|| this.next_line(t), |line| Ok(Some(line.into())))
    }

    fn tell(t, this: Gc<Wrapper>) -> Result<Value> { this.tell(t) }
    fn seek(t, this: Gc<Wrapper>, cookie: Value, whence: i32 = 0, /) -> Result<Value> { this.seek(t, cookie, whence) }

    fn truncate(t, this: Gc<Wrapper>, pos: Value = Value::NONE, /) -> Result<Value> {
        ops::call_method(t, this.flushed(t)?, name!(t, "truncate"), &[pos])
    }

    fn flush(t, this: Gc<Wrapper>) -> Result<Value> {
        let buffer = this.open_parts(t)?.0;
        if this.has_read.get() && !this.ahead.is_held_by(t) {
            this.ahead.lock(t)?.is_iterating = false;
        }
        ops::call_method(t, buffer, name!(t, "flush"), &[])
    }

    fn close(t, this: Gc<Wrapper>) -> Result<()> {
        let buffer = this.parts()?.0;
        if is_closed(t, buffer)? {
            return Ok(());
        }
        finally(this.flushed(t), ops::call_method(t, buffer, name!(t, "close"), &[]))
    }

    fn detach(t, this: Gc<Wrapper>) -> Result<Value> { this.flushed(t).inspect(|_| this.buffer.set(None)) }
    fn fileno(t, this: Gc<Wrapper>) -> Result<Value> { this.delegate(t, name!(t, "fileno")) }
    fn isatty(t, this: Gc<Wrapper>) -> Result<Value> { this.delegate(t, name!(t, "isatty")) }
    fn readable(t, this: Gc<Wrapper>) -> Result<Value> { this.delegate(t, name!(t, "readable")) }
    fn writable(t, this: Gc<Wrapper>) -> Result<Value> { this.delegate(t, name!(t, "writable")) }
    fn seekable(t, this: Gc<Wrapper>) -> Result<Value> { this.delegate(t, name!(t, "seekable")) }
    fn _dealloc_warn(t, this: Gc<Wrapper>, leaked: Value, /) -> Result<()> {
        this.parts().map(|(buffer, _)| base::warn_of_leak(t, buffer, leaked))
    }

    fn __repr__(t, this: Gc<Wrapper>) -> Result<String> {
        let encoding = ops::repr(t, this.codec()?.encoding.into())?;
        let name = describe_attribute(t, this.into(), name!(t, "name"))?;
        let mode = describe_attribute(t, this.into(), name!(t, "mode"))?;
        Ok(format!("<{}{name}{mode} encoding={encoding}>", this.value().type_name()))
    }
}

methods! { ATTRIBUTES:
    get fn buffer(t, this: Gc<Wrapper>) -> Option<Value> { this.buffer.get() }
    get fn encoding(t, this: Gc<Wrapper>) -> Option<Gc<Str>> { this.codec.get().map(|codec| codec.encoding) }
    get fn errors(t, this: Gc<Wrapper>) -> Result<Gc<Str>> { Ok(this.codec()?.errors) }
    get fn line_buffering(t, this: Gc<Wrapper>) -> bool { this.codec.get().is_some_and(|codec| codec.line_buffering) }
    get fn write_through(t, this: Gc<Wrapper>) -> bool { this.codec.get().is_some_and(|codec| codec.write_through) }
    get fn closed(t, this: Gc<Wrapper>) -> Result<bool> { is_closed(t, this.parts()?.0) }
    get fn name(t, this: Gc<Wrapper>) -> Result<Value> { ops::get_attr(t, this.parts()?.0, name!(t, "name")) }
    get fn newlines(t, this: Gc<Wrapper>) -> Result<Value> { Ok(this.ahead.lock(t)?.decoding.endings.seen(t)) }
    get fn mode(t, this: Gc<Wrapper>) -> Result<Value> {
        this.mode.get().ok_or_else(|| ops::no_attribute(t, this.into(), name!(t, "mode")))
    }
    set fn mode(t, this: Gc<Wrapper>, mode: Option<Value> = None) -> () { this.mode.set(mode) }
    get fn _CHUNK_SIZE(t, this: Gc<Wrapper>) -> Result<usize> { this.parts().map(|_| this.chunk_size.get()) }
    set fn _CHUNK_SIZE(t, this: Gc<Wrapper>, size: Option<i64> = None) -> Result<()> {
        match size.ok_or_else(|| error!(AttributeError, "cannot delete attribute"))? {
            ..=0 => raise!(ValueError, "a strictly positive integer is required"),
            size => this.parts().map(|_| this.chunk_size.set(size as usize)),
        }
    }
}

#[inline]
fn is_closed(t: &Thread, buffer: Value) -> Result<bool> {
    unaltered::<Buffered>(buffer).map_or_else(|| says_closed(t, buffer), |buffered| buffered.is_closed(t))
}

impl Wrapper {
    /// For a binary stream that is known to allow `access`.
    pub fn set_up(&self, t: &Thread, buffer: Value, access: usize, is_seekable: bool, options: Options) -> Result<()> {
        let codec = Codec::new(t, options, access & traits::READS != 0, access & traits::WRITES != 0)?;
        self.attach(t, buffer, codec, is_seekable)
    }

    fn attach(&self, t: &Thread, buffer: Value, codec: Gc<Codec>, is_seekable: bool) -> Result<()> {
        if is_seekable
            && codec.has_encoder_state()
            && !ops::equal(t, ops::call_method(t, buffer, name!(t, "tell"), &[])?, Value::small(0))?
        {
            codec.restart_encoder(t, false)?;
        }
        let mut ahead = self.ahead.lock(t)?;
        *ahead = ReadAhead::default();
        self.has_read.set(false);
        self.chunk_size.set(CHUNK_SIZE);
        self.is_seekable.set(is_seekable);
        self.buffer.set(Some(buffer));
        self.codec.set(Some(codec));
        Ok(())
    }

    #[inline]
    fn codec(&self) -> Result<Gc<Codec>> {
        self.codec.get().ok_or_else(|| error!(ValueError, "I/O operation on uninitialized object"))
    }

    #[inline]
    fn parts(&self) -> Result<(Value, Gc<Codec>)> {
        let codec = self.codec()?;
        Ok((self.buffer.get().ok_or_else(|| error!(ValueError, "underlying buffer has been detached"))?, codec))
    }

    #[inline]
    fn open_parts(&self, t: &Thread) -> Result<(Value, Gc<Codec>)> {
        let parts = self.parts()?;
        if is_closed(t, parts.0)? { closed_file() } else { Ok(parts) }
    }

    fn delegate(&self, t: &Thread, method: Name) -> Result<Value> {
        ops::call_method(t, self.parts()?.0, method, &[])
    }

    #[inline]
    fn enter<'t>(&self, t: &'t Thread) -> Result<(Guard<'_, ReadAhead>, Source<'t>)> {
        let ahead = self.ahead.lock(t)?;
        let (buffer, codec) = self.open_parts(t)?;
        Ok((ahead, Source { t, buffer, codec, chunk_size: self.chunk_size.get(), is_seekable: self.is_seekable.get() }))
    }

    #[inline]
    fn start_reading<'t>(&self, t: &'t Thread) -> Result<(Guard<'_, ReadAhead>, Source<'t>)> {
        let (ahead, from) = self.enter(t)?;
        from.codec.check_reads()?;
        self.has_read.set(from.is_seekable);
        Ok((ahead, from))
    }

    /// Lets `take` try the text that is already decoded, if the stream is an open file that no thread is using.
    #[inline(always)]
    fn at_hand(&self, take: impl FnOnce(&mut ReadAhead, Newline) -> Option<Gc<Str>>) -> Option<Gc<Str>> {
        unaltered::<Buffered>(self.buffer.get()?).filter(|buffered| buffered.is_open_file())?;
        self.ahead.briefly(|ahead| take(ahead, self.codec.get()?.newline))
    }

    pub fn is_in_use(&self) -> bool {
        self.ahead.is_held() || self.buffer.get().and_then(Value::cast::<Buffered>).is_some_and(|b| b.buffers.is_held())
    }

    fn check_seekable(&self, t: &Thread) -> Result<()> {
        self.open_parts(t)?;
        if self.is_seekable.get() { Ok(()) } else { unsupported("underlying stream is not seekable") }
    }

    #[inline]
    fn write(&self, t: &Thread, text: Gc<Str>) -> Result<()> {
        let (buffer, codec) = self.open_parts(t)?;
        if !codec.writes {
            return unsupported("not writable");
        }
        let flushes = codec.line_buffering && memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some();
        let bytes = codec.encode(t, text)?;
        if self.has_read.get() {
            self.forget_reading(t)?;
        }
        if let Some(buffered) = unaltered::<Buffered>(buffer).filter(|buffered| buffered.can(traits::WRITES)) {
            return buffered.write(t, bytes, flushes);
        }
        call_patiently(t, buffer, name!(t, "write"), &[Bytes::new(t, bytes).into()])?;
        if flushes { ops::call_method(t, buffer, name!(t, "flush"), &[]).map(drop) } else { Ok(()) }
    }

    fn forget_reading(&self, t: &Thread) -> Result<()> {
        let (mut ahead, from) = self.enter(t)?;
        ahead.forget();
        self.has_read.set(false);
        ahead.decoding.restore(from, None)
    }
}

impl Gc<Wrapper> {
    /// The binary stream, after a call of `flush`.
    fn flushed(self, t: &Thread) -> Result<Value> {
        let buffer = self.parts()?.0;
        ops::call_method(t, self.into(), name!(t, "flush"), &[]).map(|_| buffer)
    }

    fn reconfigure(self, t: &Thread, changes: Option<Options>, otherwise: Gc<Codec>) -> Result<()> {
        let buffer = self.flushed(t)?;
        let Some(options) = changes else {
            self.codec.set(Some(otherwise));
            return Ok(());
        };
        if !self.ahead.lock(t)?.text.is_empty() {
            return unsupported("It is not possible to set the encoding or newline of stream after the first read");
        }
        self.attach(t, buffer, Codec::new(t, options, otherwise.reads, otherwise.writes)?, self.is_seekable.get())
    }

    #[inline(never)]
    fn next_line(self, t: &Thread) -> Result<Option<Value>> {
        let (mut ahead, from) = self.start_reading(t)?;
        ahead.is_iterating = true;
        let line = if self.value().exact::<Wrapper>().is_some() {
            Some(ahead.read_line(from, Limit::NONE)?).filter(|line| !line.is_empty()).map(Gc::value)
        } else {
            drop(ahead);
            let line = base::next_line(t, self.into())?;
            ahead = self.ahead.lock(t)?;
            line
        };
        if line.is_none() {
            (ahead.is_iterating, ahead.origin) = (false, None);
        }
        Ok(line)
    }

    fn tell(self, t: &Thread) -> Result<Value> {
        self.check_seekable(t)?;
        if self.ahead.lock(t)?.is_iterating {
            raise!(OSError, "telling position disabled by next() call");
        }
        self.flushed(t)?;
        let (mut ahead, from) = self.enter(t)?;
        ahead.tell(from)
    }

    fn seek(self, t: &Thread, target: Value, whence: i32) -> Result<Value> {
        self.check_seekable(t)?;
        let zero = Value::small(0);
        let target = match (whence, ops::equal(t, target, zero)?) {
            (0, _) => target,
            (1, true) => ops::call_method(t, self.into(), name!(t, "tell"), &[])?,
            (2, true) => {
                let buffer = self.flushed(t)?;
                self.forget_reading(t)?;
                let end = ops::call_method(t, buffer, name!(t, "seek"), &[zero, Value::small(2)])?;
                return self.codec()?.restart_encoder(t, ops::equal(t, end, zero)?).map(|()| end);
            }
            (1, false) => return unsupported("can't do nonzero cur-relative seeks"),
            (2, false) => return unsupported("can't do nonzero end-relative seeks"),
            _ => raise!(ValueError, "invalid whence ({whence}, should be 0, 1 or 2)"),
        };
        let cookie = Cookie::unpack(ops::to_integer(t, target)?.into_big())?;
        self.flushed(t)?;
        let (mut ahead, from) = self.enter(t)?;
        self.has_read.set(true);
        ahead.seek(from, cookie)?;
        from.codec.restart_encoder(t, cookie.is_at_start()).map(|()| target)
    }
}
