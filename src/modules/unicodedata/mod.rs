//! `unicodedata`: the Unicode Character Database, now and as it was in version 3.2.0, which IDNA is bound to.

mod table;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{
    IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfd_quick, is_nfkc_quick, is_nfkd_quick,
};

use self::table::{INDEX_BITS, Layout, RECORDS, RUNS};
use crate::ops::native::prelude::*;
use crate::text::{encode_code_point, scan, unicode};

pub static MODULE: ModuleDef = ModuleDef {
    name: "unicodedata",
    doc: "The properties of characters, from the Unicode Character Database.",
    classes: &[&UCD],
    init: Some(init),
    ..ModuleDef::EMPTY
};

/// They decompose by rule, and so are not in `DECOMPOSITIONS`.
const HANGUL_SYLLABLES: std::ops::Range<u32> = 0xac00..0xd7a4;
/// Entries of `|`, the code point in hexadecimal, `=` and the mapping.
static DECOMPOSITIONS: &str = include_str!("decompositions.txt");

traced! {
    struct Database {
        is_old: bool,
    }
}

class! {
    static UCD = "unicodedata.UCD" for Database, members [METHODS];
}

/// The module's functions are the methods of the current database.
fn init(t: &Thread, module: Gc<Module>) -> Result<()> {
    let current = t.new(Database { is_old: false }).value();
    for name in METHODS.iter().map(|member| Name::new(t, member.name)) {
        module.dict.set_name(t, name, ops::get_attr(t, current, name)?)?;
    }
    module.dict.set_str(t, "ucd_3_2_0", t.new(Database { is_old: true }).into())
}

struct Character(u32);

impl FromValue for Character {
    fn from_value(_: &Thread, value: Value) -> Result<Option<Character>> {
        let string = value.cast::<Str>().filter(|string| string.len() == 1);
        Ok(string.and_then(|string| string.text().code_points().next()).map(Character))
    }

    fn expected() -> &'static str {
        "a unicode character"
    }
}

fn record(c: u32) -> &'static (Layout, Layout, &'static str) {
    let run = RUNS[RUNS.partition_point(|run| run >> INDEX_BITS <= c) - 1];
    &RECORDS[run as usize % (1 << INDEX_BITS)]
}

impl Database {
    fn category(&self, c: u32) -> &'static str {
        let changed = self.is_old.then(|| record(c).2).filter(|category| !category.is_empty());
        changed.unwrap_or_else(|| unicode::category(c).abbreviation())
    }

    fn layout(&self, c: u32) -> Layout {
        if self.is_old { record(c).1 } else { record(c).0 }
    }

    /// The character, if this version has it.
    fn assigned(&self, c: u32) -> Option<char> {
        char::from_u32(c).filter(|_| self.category(c) != "Cn")
    }

    fn property<T>(&self, c: u32, read: fn(u32) -> Option<T>) -> Option<T> {
        self.assigned(c).and_then(|_| read(c))
    }

    /// What is not assigned is left alone, and nothing combines across it.
    fn normalize(&self, t: &Thread, form: &str, string: Gc<Str>) -> Result<Gc<Str>> {
        type Form = (fn(&str, &mut TextBuf), fn(&str) -> bool);
        let (normalize, is_normal): Form = match form {
            "NFC" => (|run, out| out.extend(run.nfc()), |text| is_nfc_quick(text.chars()) == IsNormalized::Yes),
            "NFD" => (|run, out| out.extend(run.nfd()), |text| is_nfd_quick(text.chars()) == IsNormalized::Yes),
            "NFKC" => (|run, out| out.extend(run.nfkc()), |text| is_nfkc_quick(text.chars()) == IsNormalized::Yes),
            "NFKD" => (|run, out| out.extend(run.nfkd()), |text| is_nfkd_quick(text.chars()) == IsNormalized::Yes),
            _ => raise!(ValueError, "invalid normalization form"),
        };
        // Below this first byte, every character is normal and combines with nothing before it.
        let unstable = match form {
            "NFC" => 0xCC,
            "NFD" => 0xC3,
            _ => 0xC2,
        };
        let stable_len = |text: Text| scan::run(text.as_bytes(), |byte| byte < unstable);
        let (mut out, mut rest) = (TextBuf::new(), string.text());
        if string.is_ascii() || stable_len(rest) == rest.len() || rest.to_str().is_some_and(is_normal) {
            return Ok(string.to_exact(t));
        }
        while !rest.is_empty() {
            let stable = rest.slice(..stable_len(rest));
            let start = stable.offset_from_end(1);
            out.push(rest.slice(..start));
            let mut later = rest.slice(stable.len()..).code_points();
            let is_loose = |c: u32| encode_code_point(c, &mut [0; 4]).as_bytes()[0] >= unstable;
            let count = later.clone().take_while(|&c| is_loose(c) && self.assigned(c).is_some()).count();
            later.by_ref().take(count).count();
            let run = rest.slice(start..rest.len() - later.as_text().len());
            scratch::admit(run.len());
            normalize(run.to_str().unwrap_or_default(), &mut out);
            later
                .clone()
                .next()
                .filter(|&c| is_loose(c))
                .and_then(|_| later.next())
                .inspect(|&c| out.push_code_point(c));
            rest = later.as_text();
            t.poll()?;
        }
        Ok(Str::new(t, &out))
    }
}

fn decomposition(c: u32) -> Option<String> {
    let parts: Vec<_> = char::from_u32(c).into_iter().nfkd().map(u32::from).collect();
    if parts == [c] {
        return None;
    } else if HANGUL_SYLLABLES.contains(&c) {
        return Some(parts.iter().map(|part| format!("{part:X}")).collect::<Vec<_>>().join(" "));
    }
    let key = format!("|{c:X}=");
    let start = memchr::memmem::find(DECOMPOSITIONS.as_bytes(), key.as_bytes())? + key.len();
    DECOMPOSITIONS[start..].split('|').next().map(|mapping| mapping.trim_end().to_owned())
}

fn or_default(t: &Thread, found: Option<impl IntoValue>, default: Option<Value>, problem: &str) -> Result<Value> {
    found.map_or_else(|| default.ok_or_else(|| error!(ValueError, "{problem}")), |found| found.into_value(t))
}

methods! { METHODS:
    get fn unidata_version(t, this: Gc<Database>) -> &'static str { if this.is_old { "3.2.0" } else { "16.0.0" } }

    /// The general category, such as "Lu".
    fn category(t, this: Gc<Database>, chr: Character, /) -> &'static str { this.category(chr.0) }
    /// The bidirectional class, or an empty string.
    fn bidirectional(t, this: Gc<Database>, chr: Character, /) -> &'static str { this.layout(chr.0).0 }
    /// The East Asian width, such as "W".
    fn east_asian_width(t, this: Gc<Database>, chr: Character, /) -> &'static str { this.layout(chr.0).1 }
    /// 1 if the character is mirrored in right-to-left text, or else 0.
    fn mirrored(t, this: Gc<Database>, chr: Character, /) -> u8 { this.layout(chr.0).2 }
    /// The canonical combining class.
    fn combining(t, this: Gc<Database>, chr: Character, /) -> u8 {
        this.assigned(chr.0).map_or(0, canonical_combining_class)
    }
    /// The decomposition mapping, or an empty string.
    fn decomposition(t, this: Gc<Database>, chr: Character, /) -> String {
        this.property(chr.0, decomposition).unwrap_or_default()
    }

    /// The value of a decimal digit, or else `default`.
    fn decimal(t, this: Gc<Database>, chr: Character, default: Option<Value> = None, /) -> Result<Value> {
        or_default(t, this.property(chr.0, unicode::decimal_value), default, "not a decimal")
    }
    /// The value of a digit, or else `default`.
    fn digit(t, this: Gc<Database>, chr: Character, default: Option<Value> = None, /) -> Result<Value> {
        or_default(t, unicode::digit_value(chr.0), default, "not a digit")
    }
    /// The numeric value as a float, or else `default`.
    fn numeric(t, this: Gc<Database>, chr: Character, default: Option<Value> = None, /) -> Result<Value> {
        or_default(t, this.property(chr.0, unicode::numeric_value), default, "not a numeric character")
    }
    /// The name of a character, or else `default`.
    fn name(t, this: Gc<Database>, chr: Character, default: Option<Value> = None, /) -> Result<Value> {
        let name = this.assigned(chr.0).and_then(unicode_names2::name);
        or_default(t, name.map(|name| name.to_string()), default, "no such name")
    }
    /// The character of a name.
    fn lookup(t, this: Gc<Database>, name: &str, /) -> Result<Gc<Str>> {
        let found = unicode::named(name.as_bytes()).filter(|&c| this.assigned(c).is_some());
        found.map(|c| Str::from_code_point(t, c)).ok_or_else(|| error!(KeyError, "undefined character name '{name}'"))
    }

    /// The string in the normal form "NFC", "NFKC", "NFD" or "NFKD".
    fn normalize(t, this: Gc<Database>, form: &str, unistr: Gc<Str>, /) -> Result<Gc<Str>> {
        this.normalize(t, form, unistr)
    }
    /// Whether the string is in that normal form.
    fn is_normalized(t, this: Gc<Database>, form: &str, unistr: Gc<Str>, /) -> Result<bool> {
        Ok(this.normalize(t, form, unistr)?.text() == unistr.text())
    }
}
