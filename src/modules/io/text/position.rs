//! Positions in a text stream. Where the decoder holds nothing back, one is just the offset of a byte.

use dashu_int::{IBig, UBig};

use super::codec::State;
use super::reading::{Decoding, ReadAhead, Source};
use crate::ops::native::prelude::*;

/// Go to `start`, give the decoder `flags`, feed it `feed` bytes, and pass over `skip` bytes of its text.
#[derive(Clone, Copy, Default)]
pub struct Cookie {
    start: i64,
    flags: i64,
    feed: usize,
    skip: usize,
    is_last: bool,
}

impl Cookie {
    const WORDS: usize = 5;

    fn pack(self, t: &Thread) -> Value {
        let words = [self.start as u64, self.flags as u64, self.feed as u64, self.skip as u64, self.is_last.into()];
        Value::from_big(t, &IBig::from(UBig::from_le_bytes(words.map(u64::to_le_bytes).as_flattened())))
    }

    pub fn unpack(number: IBig) -> Result<Cookie> {
        let Ok(unsigned) = UBig::try_from(number.clone()) else {
            raise!(ValueError, "negative seek position {number}")
        };
        let (bytes, mut words) = (unsigned.to_le_bytes(), [[0; 8]; Cookie::WORDS]);
        let room = words.as_flattened_mut().get_mut(..bytes.len());
        room.ok_or_else(|| error!(OverflowError, "int too big to convert"))?.copy_from_slice(&bytes);
        let [start, flags, feed, skip, is_last] = words.map(i64::from_le_bytes);
        Ok(Cookie { start, flags, feed: feed as usize, skip: skip as usize, is_last: is_last != 0 })
    }

    pub fn is_at_start(self) -> bool {
        self.start == 0 && self.flags == 0
    }
}

impl Decoding {
    /// How long the text of `input` is, and the state that it leaves.
    fn rehearse(&mut self, from: Source, input: &[u8], is_last: bool) -> Result<(usize, State)> {
        let mut text = Vec::new();
        self.decode(from, input, is_last, &mut text)?;
        Ok((text.len(), self.state(from)?))
    }

    /// Moves `cookie`, which stands before `input`, as close to its target as a decoder can start from.
    fn approach(&mut self, from: Source, cookie: &mut Cookie, input: &[u8], mut guess: usize) -> Result<()> {
        let mut retreat = 1;
        while guess > 0 {
            self.restore(from, Some((Vec::new(), cookie.flags)))?;
            match self.rehearse(from, &input[..guess], false)? {
                (len, _) if len > cookie.skip => (guess, retreat) = (guess.saturating_sub(retreat), retreat * 2),
                (len, (held, flags)) if held.is_empty() => {
                    *cookie = Cookie { start: cookie.start + guess as i64, flags, skip: cookie.skip - len, ..*cookie };
                    break;
                }
                (_, (held, _)) => (guess, retreat) = (guess.saturating_sub(held.len()), 1),
            }
        }
        self.restore(from, Some((Vec::new(), cookie.flags)))?;
        let (mut rest, mut decoded) = (input[guess..].chunks(1), 0);
        while decoded < cookie.skip {
            let Some(byte) = rest.next() else {
                cookie.is_last = true;
                if decoded + self.rehearse(from, &[], true)?.0 < cookie.skip {
                    raise!(OSError, "can't reconstruct logical file position");
                }
                break;
            };
            let (len, (held, flags)) = self.rehearse(from, byte, false)?;
            (cookie.feed, decoded) = (cookie.feed + 1, decoded + len);
            if held.is_empty() && decoded <= cookie.skip {
                let (start, skip) = (cookie.start + cookie.feed as i64, cookie.skip - decoded);
                (*cookie, decoded) = (Cookie { start, flags, skip, ..Cookie::default() }, 0);
            }
        }
        Ok(())
    }
}

impl ReadAhead {
    pub fn tell(&mut self, from: Source) -> Result<Value> {
        let t = from.t;
        let end = ops::call_method(t, from.buffer, name!(t, "tell"), &[])?;
        let Some((input, flags)) = &self.origin else { return Ok(end) };
        let start = ops::to_i64(t, end)?.clamp(0, i64::MAX / 2) - input.len() as i64;
        let mut cookie = Cookie { start, flags: *flags, skip: self.used, ..Cookie::default() };
        if self.used > 0 {
            let saved = self.decoding.state(from)?;
            let found = self.decoding.approach(from, &mut cookie, input, self.used * input.len() / self.text.len());
            self.decoding.restore(from, Some(saved)).and(found)?;
        }
        Ok(cookie.pack(t))
    }

    pub fn seek(&mut self, from: Source, cookie: Cookie) -> Result<()> {
        let t = from.t;
        ops::call_method(t, from.buffer, name!(t, "seek"), &[Value::int(t, cookie.start)])?;
        self.forget();
        self.decoding.restore(from, (!cookie.is_at_start()).then(|| (Vec::new(), cookie.flags)))?;
        let mut input = Vec::new();
        if cookie.skip > 0 {
            input.extend_from_slice(&from.fetch(name!(t, "read"), Some(cookie.feed))?);
            self.decoding.decode(from, &input, cookie.is_last, &mut self.text)?;
            let is_inside_a_character = |byte: &u8| byte & 0xC0 == 0x80;
            if self.text.get(cookie.skip..).is_none_or(|rest| rest.first().is_some_and(is_inside_a_character)) {
                raise!(OSError, "can't restore logical file position");
            }
        }
        (self.used, self.origin) = (cookie.skip, Some((input, cookie.flags)));
        Ok(())
    }
}
