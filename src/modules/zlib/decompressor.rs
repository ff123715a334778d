//! The two classes that decompress a stream that comes in pieces. They differ in who keeps the input that is left over.

use super::inflate::Inflater;
use super::{Ballast, PIECE_LEN, bad_option, ballast, dictionary_of, make_room};
use crate::builtins::buffer::BytesLike;
use crate::modules::io::guarded::Guarded;
use crate::ops::native::prelude::*;

#[derive(Clone)]
struct State {
    inflater: Inflater,
    /// From `start` on, the input that had to wait since the output was long enough.
    waiting: Vec<u8>,
    start: usize,
    /// What came after the end of the stream.
    unused: Vec<u8>,
    needs_input: bool,
    is_flushed: bool,
}

traced! {
    pub struct Decompressor {
        state: Guarded<State>,
        ballast: Ballast,
    }
}

class! {
    /// Decompresses a stream that comes in pieces.
    static DECOMPRESSOR = "zlib.Decompress" for Decompressor, members [COMMON, HANDING_BACK];
    /// Decompresses a stream that comes in pieces, and keeps the input that it has not used yet.
    pub static BUFFERED = "zlib._ZlibDecompressor", like Decompressor, members [COMMON, KEEPING];
}

impl State {
    fn new(t: &Thread, wbits: i32, zdict: Option<Value>) -> Result<State> {
        let inflater = Inflater::new(wbits, &dictionary_of(t, zdict)?).ok_or_else(bad_option)?;
        Ok(State { inflater, waiting: Vec::new(), start: 0, unused: Vec::new(), needs_input: true, is_flushed: false })
    }

    fn into_body(self, t: &Thread) -> Decompressor {
        Decompressor { state: self.into(), ballast: ballast(t, PIECE_LEN / 2) }
    }

    /// Decompresses the input that is waiting, and then `data`.
    fn run(&mut self, t: &Thread, data: &[u8], max_len: usize) -> Result<Gc<Bytes>> {
        let is_waiting = self.start < self.waiting.len();
        if !data.is_empty() {
            self.waiting.drain(..std::mem::take(&mut self.start));
        }
        if is_waiting {
            append(t, &mut self.waiting, data)?;
        }
        let mut input = if is_waiting { &self.waiting[self.start..] } else { data };
        let output = self.inflater.run(t, &mut input, max_len)?;
        self.needs_input = !self.inflater.has_ended() && input.is_empty() && output.as_slice().len() < max_len;
        if self.inflater.has_ended() {
            append(t, &mut self.unused, input)?;
            (self.waiting, self.start) = (Vec::new(), 0);
        } else if is_waiting {
            self.start = self.waiting.len() - input.len();
        } else {
            let left = &data[data.len() - input.len()..];
            append(t, &mut self.waiting, left)?;
        }
        Ok(output)
    }
}

fn append(t: &Thread, bytes: &mut Vec<u8>, more: &[u8]) -> Result<()> {
    make_room(t, bytes, more.len()).map(|()| bytes.extend_from_slice(more))
}

impl Decompressor {
    pub fn new(t: &Thread, wbits: i32, zdict: Option<Value>) -> Result<Gc<Decompressor>> {
        Ok(t.new(State::new(t, wbits, zdict)?.into_body(t)))
    }

    fn with_state<R>(&self, t: &Thread, work: impl FnOnce(&mut State) -> Result<R>) -> Result<R> {
        let mut state = self.state.lock(t)?;
        let result = work(&mut state);
        if state.inflater.has_ended() {
            self.ballast.set(None);
        }
        result
    }

    fn copy(&self, t: &Thread) -> Result<Gc<Decompressor>> {
        let state = self.state.lock(t)?;
        if state.is_flushed {
            raise!(ValueError, "Inconsistent stream state");
        }
        t.reserve(state.waiting.len() + state.unused.len(), 1)?;
        Ok(t.new(state.clone().into_body(t)))
    }
}

methods! { COMMON:
    /// Whether the end of the stream has come.
    get fn eof(t, this: Gc<Decompressor>) -> Result<bool> { Ok(this.state.lock(t)?.inflater.has_ended()) }
    /// What came after the end of the stream.
    get fn unused_data(t, this: Gc<Decompressor>) -> Result<Gc<Bytes>> {
        Ok(Bytes::new(t, &this.state.lock(t)?.unused))
    }
}

methods! { HANDING_BACK:
    /// The input that max_length left unread, to be passed in again.
    get fn unconsumed_tail(t, this: Gc<Decompressor>) -> Result<Gc<Bytes>> {
        this.state.lock(t).map(|state| Bytes::new(t, &state.waiting[state.start..]))
    }

    /// Decompress more data, to at most max_length bytes unless that is 0.
    fn decompress(t, this: Gc<Decompressor>, data: BytesLike, /, max_length: i64 = 0) -> Result<Gc<Bytes>> {
        let max_len = usize::try_from(max_length).map_err(|_| error!(ValueError, "max_length must be non-negative"))?;
        this.with_state(t, |state| {
            state.start = state.waiting.len();
            state.run(t, &data, if max_len == 0 { usize::MAX } else { max_len })
        })
    }

    /// Decompress all the input that is left.
    fn flush(t, this: Gc<Decompressor>, length: i64 = 16384, /) -> Result<Gc<Bytes>> {
        if length <= 0 {
            raise!(ValueError, "length must be greater than zero");
        }
        this.with_state(t, |state| {
            state.run(t, &[], usize::MAX).inspect(|_| state.is_flushed = state.inflater.has_ended())
        })
    }

    /// An independent object in the same state.
    fn copy(t, this: Gc<Decompressor>) -> Result<Gc<Decompressor>> { this.copy(t) }
    fn __copy__(t, this: Gc<Decompressor>) -> Result<Gc<Decompressor>> { this.copy(t) }
    fn __deepcopy__(t, this: Gc<Decompressor>, memo: Value, /) -> Result<Gc<Decompressor>> { this.copy(t) }
}

methods! { KEEPING:
    fn __new__(t, class: Value, wbits: i32 = 15, zdict: Option<Value> = None) -> Result<Gc<Decompressor>> {
        Ok(t.new_of(&BUFFERED, State::new(t, wbits, zdict)?.into_body(t)))
    }

    /// Whether more output can come only of more input.
    get fn needs_input(t, this: Gc<Decompressor>) -> Result<bool> { Ok(this.state.lock(t)?.needs_input) }

    /// Decompress more data, to at most max_length bytes unless that is negative.
    fn decompress(t, this: Gc<Decompressor>, data: BytesLike, max_length: i64 = -1) -> Result<Gc<Bytes>> {
        this.with_state(t, |state| {
            if state.inflater.has_ended() {
                raise!(EOFError, "End of stream already reached");
            }
            state.run(t, &data, max_length.try_into().unwrap_or(usize::MAX))
        })
    }
}
