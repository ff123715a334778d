//! Writing rows as lines.

use super::dialect::{Dialect, Quoting};
use super::failure;
use crate::ops::native::prelude::*;

traced! {
    pub struct Writer {
        write: Value,
        dialect: Gc<Dialect>,
    }
}

class! {
    /// Writes each row that it is given as a line of CSV.
    pub static WRITER = "_csv.writer" for Writer, members [METHODS], flags [BASE];
}

pub fn new(t: &Thread, write: Value, dialect: Gc<Dialect>) -> Value {
    t.new(Writer { write, dialect }).into()
}

methods! { METHODS:
    /// Writes an iterable of fields as one record.
    fn writerow(t, this: Gc<Writer>, row: Value, /) -> Result<Value> { this.write_row(t, row) }
    /// Writes each row of an iterable.
    fn writerows(t, this: Gc<Writer>, rows: Value, /) -> Result<()> {
        ops::for_each(t, rows, |row| this.write_row(t, row).map(drop))
    }
    get fn dialect(t, this: Gc<Writer>) -> Gc<Dialect> { this.dialect }
}

fn is_number(t: &Thread, value: Value) -> bool {
    let conversions = [name!(t, "__index__"), name!(t, "__int__"), name!(t, "__float__")];
    value.kind() == Kind::Complex || conversions.into_iter().any(|name| ops::has_special(t, value, name))
}

impl Writer {
    fn write_row(&self, t: &Thread, row: Value) -> Result<Value> {
        if !ops::is_iterable(t, row) {
            return Err(failure(format!("iterable expected, not {}", row.type_name())));
        }
        let (dialect, fields, mut line) = (self.dialect, ops::collect(t, row)?, TextBuf::with_capacity(128));
        for (at, &field) in fields.iter().enumerate() {
            if at > 0 {
                line.push_code_point(dialect.delimiter);
            }
            let is_quoted = match dialect.quoting {
                Quoting::All => true,
                Quoting::NonNumeric => !is_number(t, field),
                Quoting::Strings => field.kind() == Kind::Str,
                Quoting::NotNull => !field.is_none(),
                Quoting::Minimal | Quoting::Never => false,
            };
            let string =
                field.not_none().map(|field| field.cast().map_or_else(|| ops::str(t, field), Ok)).transpose()?;
            let text = string.map(|string| string.text()).unwrap_or_default();
            let would_vanish = text.is_empty() && dialect.must_quote_empty(field, fields.len() == 1)?;
            dialect.push_field(&mut line, text, is_quoted || would_vanish)?;
        }
        line.push(dialect.line_terminator.text());
        ops::call(t, self.write, &[line.into_value(t)?])
    }
}

impl Dialect {
    /// Whether a reader would miss an empty field that is not quoted.
    fn must_quote_empty(&self, field: Value, is_alone: bool) -> Result<bool> {
        let is_skipped = self.delimiter == ' '.into() && self.skips_initial_space;
        let is_null = field.is_none() && matches!(self.quoting, Quoting::Strings | Quoting::NotNull);
        match (self.quoting == Quoting::Never || is_null, is_skipped, is_alone) {
            (true, true, _) => {
                Err(failure("empty field must be quoted if delimiter is a space and skipinitialspace is true"))
            }
            (true, _, true) => Err(failure("single empty field record must be quoted")),
            _ => Ok(is_skipped || is_alone),
        }
    }

    #[inline]
    fn is_special(&self, c: u32) -> bool {
        [Some(self.delimiter), self.quote, self.escape, Some(0x0a), Some(0x0d)].contains(&Some(c))
    }

    fn push_field(&self, line: &mut TextBuf, text: Text, is_quoted: bool) -> Result<()> {
        let is_terminator_usual = matches!(self.line_terminator.as_bytes(), b"\r\n" | b"\n");
        let is_special = |c| self.is_special(c) || !is_terminator_usual && self.ends_lines_with(c);
        let is_escaped = |c| {
            self.quoting == Quoting::Never || Some(c) == self.escape || Some(c) == self.quote && !self.doubles_quotes
        };
        let is_plain = !text.code_points().any(is_special);
        let is_quoted = is_quoted || !is_plain && text.code_points().any(|c| is_special(c) && !is_escaped(c));
        let quote = self.quote.filter(|_| is_quoted);
        quote.inspect(|&quote| line.push_code_point(quote));
        if is_plain {
            line.push(text);
        } else {
            for c in text.code_points() {
                if is_special(c) && is_escaped(c) {
                    line.push_code_point(self.escape.ok_or_else(|| failure("need to escape, but no escapechar set"))?);
                } else if Some(c) == self.quote {
                    line.push_code_point(c);
                }
                line.push_code_point(c);
            }
        }
        quote.inspect(|&quote| line.push_code_point(quote));
        Ok(())
    }
}
