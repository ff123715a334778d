//! Reading rows from lines.

use super::dialect::{Dialect, Quoting};
use super::{failure, field_limit};
use crate::ops::native::prelude::*;
use crate::text::{StrLike, number};

traced! {
    pub struct Reader {
        lines: Value,
        dialect: Gc<Dialect>,
        lines_read: Scalar<usize>,
    }
}

class! {
    /// Gives each row of CSV as a list.
    pub static READER = "_csv.reader" for Reader, members [METHODS], flags [BASE];
}

pub fn new(t: &Thread, lines: Value, dialect: Gc<Dialect>) -> Value {
    t.new(Reader { lines, dialect, lines_read: 0.into() }).into()
}

methods! { METHODS:
    next fn __next__(t, this: Gc<Reader>) -> Result<Option<Value>> { this.next_row(t) }
    get fn dialect(t, this: Gc<Reader>) -> Gc<Dialect> { this.dialect }
    get fn line_num(t, this: Gc<Reader>) -> usize { this.lines_read.get() }
}

impl Reader {
    fn next_row(&self, t: &Thread) -> Result<Option<Value>> {
        let mut row = Row::new(t, &self.dialect);
        while let Some(line) = ops::next(t, self.lines)? {
            let Some(line) = line.cast::<Str>() else {
                let advice = "the file should be opened in text mode";
                return Err(failure(format!("iterator should return strings, not {} ({advice})", line.type_name())));
            };
            self.lines_read.increment();
            row.read_line(line.text())?;
            if row.state == State::RowStart {
                return Ok(Some(row.fields.into_list().into()));
            }
        }
        if row.field.is_empty() && row.state != State::Quoted {
            return Ok(None);
        } else if self.dialect.is_strict {
            return Err(failure("unexpected end of data"));
        }
        row.end_field(Mark::End).map(|_| Some(row.fields.into_list().into()))
    }
}

/// What a character means to the dialect.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Delimiter,
    Quote,
    Escape,
    LineBreak,
    /// After the last character of a line.
    End,
    Plain,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    RowStart,
    FieldStart,
    Bare,
    BareEscape,
    /// As `Bare`, but the row goes on in the next line.
    Continued,
    Quoted,
    QuotedEscape,
    /// After a quote that either closes the field or is the first of two.
    Closing,
    RowEnd,
}

struct Row<'a> {
    t: &'a Thread,
    dialect: &'a Dialect,
    quote: Option<u32>,
    limit: i64,
    state: State,
    fields: Values<'a>,
    field: TextBuf,
    field_len: i64,
    is_quoted: bool,
}

impl<'a> Row<'a> {
    fn new(t: &'a Thread, dialect: &'a Dialect) -> Row<'a> {
        let (quote, limit) = (dialect.quote.filter(|_| dialect.quoting != Quoting::Never), field_limit(t));
        let (fields, field) = (Values::with_capacity(t, 8), TextBuf::with_capacity(64));
        Row { t, dialect, quote, limit, state: State::RowStart, fields, field, field_len: 0, is_quoted: false }
    }

    #[inline(always)]
    fn mark(&self, c: u32) -> Mark {
        match c {
            0x0a | 0x0d => Mark::LineBreak,
            _ if c == self.dialect.delimiter => Mark::Delimiter,
            _ if Some(c) == self.quote => Mark::Quote,
            _ if Some(c) == self.dialect.escape => Mark::Escape,
            _ => Mark::Plain,
        }
    }

    fn read_line(&mut self, line: Text) -> Result<()> {
        let mut at = 0;
        while let Some((c, len)) = line.char_at(at) {
            self.state = self.step(self.mark(c), c)?;
            at += len;
            if matches!(self.state, State::Bare | State::Quoted) {
                let is_plain = |&&byte: &&u8| byte.is_ascii() && self.mark(byte.into()) == Mark::Plain;
                let run = line.as_bytes()[at..].iter().take_while(is_plain).count();
                self.field.push(line.slice(at..at + run));
                self.grow(run)?;
                at += run;
            }
        }
        // An escape at the very end of a line stands for a line break.
        self.state = self.step(Mark::End, '\n'.into())?;
        Ok(())
    }

    #[inline(always)]
    fn step(&mut self, mark: Mark, c: u32) -> Result<State> {
        use {Mark::*, State::*};
        let dialect = self.dialect;
        match (self.state, mark) {
            (RowStart | RowEnd, End) => Ok(RowStart),
            (RowStart | RowEnd, LineBreak) => Ok(RowEnd),
            (RowEnd, _) => {
                let advice = "do you need to open the file with newline=''?";
                Err(failure(format!("new-line character seen in unquoted field - {advice}")))
            }
            (RowStart | FieldStart, Quote) => {
                self.is_quoted = true;
                Ok(Quoted)
            }
            (RowStart | FieldStart, _) if c == ' '.into() && dialect.skips_initial_space => Ok(FieldStart),
            (BareEscape, LineBreak) => self.keep(c, Continued),
            (BareEscape, _) => self.keep(c, Bare),
            (Quoted | Continued, End) => Ok(self.state),
            (Quoted, Escape) => Ok(QuotedEscape),
            (Quoted, Quote) => Ok(if dialect.doubles_quotes { Closing } else { Bare }),
            (Quoted | QuotedEscape, _) | (Closing, Quote) => self.keep(c, Quoted),
            (_, Delimiter | LineBreak | End) => self.end_field(mark),
            (Closing, _) if dialect.is_strict => {
                let show = |c| Str::from_code_point(self.t, c);
                let (delimiter, quote) = (show(dialect.delimiter), show(self.quote.unwrap_or_default()));
                Err(failure(format!("'{delimiter}' expected after '{quote}'")))
            }
            (RowStart | FieldStart | Bare | Continued, Escape) => Ok(BareEscape),
            (Continued, _) => self.keep(c, Continued),
            _ => self.keep(c, Bare),
        }
    }

    #[inline]
    fn grow(&mut self, count: usize) -> Result<()> {
        self.field_len += count as i64;
        if self.field_len > self.limit.max(0) {
            return Err(failure(format!("field larger than field limit ({})", self.limit)));
        }
        Ok(())
    }

    #[inline]
    fn keep(&mut self, c: u32, next: State) -> Result<State> {
        self.field.push_code_point(c);
        self.grow(1).map(|()| next)
    }

    fn end_field(&mut self, mark: Mark) -> Result<State> {
        let text = self.field.as_text();
        self.fields.push(match (self.is_quoted, text.is_empty(), self.dialect.quoting) {
            (false, true, Quoting::NotNull | Quoting::Strings) => Value::NONE,
            (false, false, Quoting::NonNumeric | Quoting::Strings) => Value::float(number::parse_float(text)?),
            _ => Str::with_len(self.t, text, self.field_len as usize).into(),
        });
        self.field.clear();
        (self.field_len, self.is_quoted) = (0, false);
        Ok(match mark {
            Mark::Delimiter => State::FieldStart,
            Mark::LineBreak => State::RowEnd,
            _ => State::RowStart,
        })
    }
}
