//! Decompressing a stream, in steps of bounded size.

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{TINFL_FLAG_HAS_MORE_INPUT, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF};
use miniz_oxide::inflate::core::{DecompressorOxide, decompress_with_limit};

use super::framing::{self, Check, Format};
use super::{ERROR, PIECE_LEN, WINDOW_LEN, failure, make_room, work_on};
use crate::ops::native::prelude::*;

/// The format sets no limit on a name or a comment.
const MAX_HEADER_LEN: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Header,
    Body,
    Trailer,
    Ended,
    Broken(&'static str),
    LacksDictionary,
}

#[derive(Clone)]
pub struct Inflater {
    stage: Stage,
    engine: Box<DecompressorOxide>,
    window_bits: u8,
    check: Check,
    /// What has come of the header or the trailer.
    frame: Vec<u8>,
    /// Up to `end`: earlier output that matches may refer to, then this call's. It starts as the dictionary.
    window: Vec<u8>,
    end: usize,
    dictionary_name: Option<u32>,
}

impl Inflater {
    /// `None` if `wbits` is out of its range.
    pub fn new(wbits: i32, dictionary: &[u8]) -> Option<Inflater> {
        let (format, window_bits) = framing::format_and_window(wbits)?;
        let window = dictionary[dictionary.len().saturating_sub(WINDOW_LEN)..].to_vec();
        Some(Inflater {
            stage: if format == Format::Raw { Stage::Body } else { Stage::Header },
            engine: Box::default(),
            window_bits,
            check: Check::new(format),
            frame: Vec::new(),
            end: window.len(),
            window,
            dictionary_name: (!dictionary.is_empty()).then(|| framing::adler32(1, dictionary)),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.stage == Stage::Ended
    }

    /// Advances `input` until it is used up, the stream ends, or there are `max_len` bytes of output.
    pub fn run(&mut self, t: &Thread, input: &mut &[u8], max_len: usize) -> Result<Gc<Bytes>> {
        while self.stage == Stage::Header && !input.is_empty() {
            self.read_header(input);
        }
        let start = self.end;
        let finished = self.read_body(t, input, start.saturating_add(max_len));
        let output = finished.map(|()| Bytes::new(t, &self.window[start..self.end]));
        self.forget_old_output();
        if self.stage == Stage::Trailer {
            self.read_trailer(input);
        }
        match self.stage {
            Stage::Broken(reason) => Err(failure(-3, "decompressing data", reason)),
            Stage::LacksDictionary => Err(Error::new(&ERROR, format_args!("Error 2 while decompressing data"))),
            _ => output,
        }
    }

    fn read_header(&mut self, input: &mut &[u8]) {
        let before = self.frame.len();
        self.frame.extend_from_slice(&input[..input.len().min(before.max(64))]);
        match framing::read_header(&self.frame, self.check.format, self.window_bits) {
            None if self.frame.len() < MAX_HEADER_LEN => *input = &input[self.frame.len() - before..],
            None => self.stage = Stage::Broken("header is too long"),
            Some(Err(reason)) => self.stage = Stage::Broken(reason),
            Some(Ok(header)) => {
                (*input, self.check, self.frame) =
                    (&input[header.len - before..], Check::new(header.format), Vec::new());
                self.end = if header.dictionary.is_some() { self.end } else { 0 };
                self.stage = match (header.dictionary, self.dictionary_name) {
                    (Some(_), None) => Stage::LacksDictionary,
                    (Some(needed), Some(given)) if needed != given => Stage::Broken("incorrect dictionary"),
                    _ => Stage::Body,
                };
            }
        }
    }

    fn read_body(&mut self, t: &Thread, input: &mut &[u8], max_end: usize) -> Result<()> {
        const FLAGS: u32 = TINFL_FLAG_HAS_MORE_INPUT | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        while self.stage == Stage::Body {
            t.poll()?;
            let piece = &input[..input.len().min(PIECE_LEN)];
            let room = (4 * piece.len()).max(self.end).clamp(1024, PIECE_LEN).min(max_end - self.end);
            if let Some(lacking) = (self.end + room).checked_sub(self.window.len()) {
                make_room(t, &mut self.window, lacking)?;
                self.window.resize(self.end + room, 0);
            }
            let (status, read) = work_on(t, room / 8, || {
                let (status, read, written) =
                    decompress_with_limit(&mut self.engine, piece, &mut self.window, self.end, room, FLAGS);
                self.check.update(&self.window[self.end..][..written]);
                self.end += written;
                (status, read)
            });
            *input = &input[read..];
            match status {
                TINFLStatus::Done => self.stage = Stage::Trailer,
                TINFLStatus::NeedsMoreInput if input.is_empty() => break,
                TINFLStatus::HasMoreOutput if self.end == max_end => break,
                TINFLStatus::NeedsMoreInput | TINFLStatus::HasMoreOutput => {}
                _ => self.stage = Stage::Broken("invalid compressed data"),
            }
        }
        Ok(())
    }

    fn read_trailer(&mut self, input: &mut &[u8]) {
        let expected = self.check.trailer();
        let (more, rest) = input.split_at(input.len().min(expected.len() - self.frame.len()));
        self.frame.extend_from_slice(more);
        *input = rest;
        self.stage = match self.frame.len() {
            _ if self.frame == expected => Stage::Ended,
            4.. if self.frame[..4] != expected[..4] => Stage::Broken("incorrect data check"),
            8 => Stage::Broken("incorrect length check"),
            _ => Stage::Trailer,
        };
    }

    fn forget_old_output(&mut self) {
        if !matches!(self.stage, Stage::Header | Stage::Body) {
            (self.window, self.end) = (Vec::new(), 0);
        } else if self.end > 2 * WINDOW_LEN {
            self.window.copy_within(self.end - WINDOW_LEN..self.end, 0);
            self.end = WINDOW_LEN;
            self.window.truncate(WINDOW_LEN + PIECE_LEN);
            self.window.shrink_to(2 * self.window.len());
        }
    }
}
