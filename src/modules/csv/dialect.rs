//! The conventions of a CSV file.

use super::{dialects, known};
use crate::ops::native::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Minimal,
    All,
    NonNumeric,
    Never,
    Strings,
    NotNull,
}

impl Trace for Quoting {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

traced! {
    pub struct Dialect {
        pub delimiter: u32,
        pub quote: Option<u32>,
        pub escape: Option<u32>,
        pub line_terminator: Gc<Str>,
        pub quoting: Quoting,
        pub doubles_quotes: bool,
        pub skips_initial_space: bool,
        pub is_strict: bool,
    }
}

class! {
    /// The conventions by which CSV is read and written.
    pub static DIALECT = "_csv.Dialect" for Dialect, members [METHODS], flags [BASE];
}

type Setting = Option<Value>;

methods! { METHODS:
    fn __new__(
        t, class: Gc<Type>, dialect: Setting = None, delimiter: Setting = None, doublequote: Setting = None,
        escapechar: Setting = None, lineterminator: Setting = None, quotechar: Setting = None, quoting: Setting = None,
        skipinitialspace: Setting = None, strict: Setting = None
    ) -> Result<Gc<Dialect>> {
        let given = [delimiter, doublequote, escapechar, lineterminator, quotechar, quoting, skipinitialspace, strict];
        derive(t, class, dialect, given)
    }

    get fn delimiter(t, this: Gc<Dialect>) -> Gc<Str> { Str::from_code_point(t, this.delimiter) }
    get fn quotechar(t, this: Gc<Dialect>) -> Option<Gc<Str>> { this.quote.map(|c| Str::from_code_point(t, c)) }
    get fn escapechar(t, this: Gc<Dialect>) -> Option<Gc<Str>> { this.escape.map(|c| Str::from_code_point(t, c)) }
    get fn lineterminator(t, this: Gc<Dialect>) -> Gc<Str> { this.line_terminator }
    get fn quoting(t, this: Gc<Dialect>) -> u8 { this.quoting as u8 }
    get fn doublequote(t, this: Gc<Dialect>) -> bool { this.doubles_quotes }
    get fn skipinitialspace(t, this: Gc<Dialect>) -> bool { this.skips_initial_space }
    get fn strict(t, this: Gc<Dialect>) -> bool { this.is_strict }

    fn __reduce__(t, this: Value, *arguments) -> Result<()> { refuse_pickling(t, this) }
    fn __reduce_ex__(t, this: Value, *arguments) -> Result<()> { refuse_pickling(t, this) }
}

fn refuse_pickling(t: &Thread, dialect: Value) -> Result<()> {
    raise!(TypeError, "cannot pickle '{}' instances", dialect.class(t).name())
}

const SETTINGS: [&str; 8] =
    ["delimiter", "doublequote", "escapechar", "lineterminator", "quotechar", "quoting", "skipinitialspace", "strict"];

/// A dialect with the `SETTINGS` that are given, and for the rest those of `base`, a name or any object.
fn derive(t: &Thread, class: Gc<Type>, mut base: Option<Value>, mut settings: [Setting; 8]) -> Result<Gc<Dialect>> {
    if let Some(name) = base.filter(|base| base.kind() == Kind::Str) {
        base = Some(known(dialects(t).get(t, name)?)?);
    }
    if let Some(same) = base.and_then(Value::cast).filter(|_| settings.iter().all(Option::is_none)) {
        return Ok(same);
    }
    for (setting, name) in settings.iter_mut().zip(SETTINGS) {
        *setting = setting.or_else(|| ops::get_attr(t, base?, Name::new(t, name)).ok());
    }
    let [delimiter, doubles, escape, terminator, quote, quoting, skips, strict] = settings;
    let flag = |setting: Setting, default| setting.map_or(Ok(default), |value| ops::is_true(t, value));
    let optional = |value: Value, name| value.not_none().map(|value| character(value, name, " or None")).transpose();
    let text = |value: Value| {
        value.cast().ok_or_else(|| error!(TypeError, "\"lineterminator\" must be a string, not {}", value.type_name()))
    };
    let usual_quoting = if quote == Some(Value::NONE) { Quoting::Never } else { Quoting::Minimal };
    let dialect = Dialect {
        delimiter: delimiter.map_or(Ok(','.into()), |value| character(value, "delimiter", ""))?,
        doubles_quotes: flag(doubles, true)?,
        escape: escape.map_or(Ok(None), |value| optional(value, "escapechar"))?,
        line_terminator: terminator.map_or_else(|| Ok(Str::new(t, "\r\n")), text)?,
        quote: quote.map_or(Ok(Some('"'.into())), |value| optional(value, "quotechar"))?,
        quoting: quoting.map_or(Ok(usual_quoting), |value| read_quoting(t, value))?,
        skips_initial_space: flag(skips, false)?,
        is_strict: flag(strict, false)?,
    };
    dialect.check()?;
    t.new_as(class, dialect)
}

fn character(value: Value, name: &str, or_else: &str) -> Result<u32> {
    let given = match value.cast::<Str>() {
        Some(string) => match string.text().code_points().next().filter(|_| string.len() == 1) {
            Some(c) => return Ok(c),
            None => format!("a string of length {}", string.len()),
        },
        None => value.type_name(),
    };
    raise!(TypeError, "\"{name}\" must be a unicode character{or_else}, not {given}")
}

fn read_quoting(t: &Thread, value: Value) -> Result<Quoting> {
    use Quoting::*;
    if value.exact_kind() != Kind::Int {
        raise!(TypeError, "\"quoting\" must be an integer");
    }
    let number = i32::require(t, value)?;
    let style = [Minimal, All, NonNumeric, Never, Strings, NotNull].into_iter().find(|&style| style as i32 == number);
    style.ok_or_else(|| error!(TypeError, "bad \"quoting\" value"))
}

impl Dialect {
    pub fn ends_lines_with(&self, c: u32) -> bool {
        self.line_terminator.text().code_points().any(|part| part == c)
    }

    fn check(&self) -> Result<()> {
        if self.quote.is_none() && self.quoting != Quoting::Never {
            raise!(TypeError, "quotechar must be set if quoting enabled");
        }
        let marks = [("delimiter", Some(self.delimiter)), ("escapechar", self.escape), ("quotechar", self.quote)];
        for (at, (name, mark)) in marks.into_iter().enumerate() {
            let Some(c) = mark else { continue };
            if c == '\r'.into() || c == '\n'.into() || c == ' '.into() && at > 0 && self.skips_initial_space {
                raise!(ValueError, "bad {name} value");
            } else if self.ends_lines_with(c) {
                raise!(ValueError, "bad {name} or lineterminator value");
            } else if let Some((earlier, _)) = marks[..at].iter().find(|earlier| earlier.1 == mark) {
                raise!(ValueError, "bad {earlier} or {name} value");
            }
        }
        Ok(())
    }
}
