//! `_json`: the scanner and the encoder behind `json`.

mod encoder;
mod scanner;

use crate::ops::native::prelude::*;
use crate::text::scan::{below, equal, until};

pub static MODULE: ModuleDef = ModuleDef {
    name: "_json",
    doc: "The scanner and the encoder of JSON.",
    members: &[scanner::FUNCTIONS, encoder::FUNCTIONS],
    ..ModuleDef::EMPTY
};

fn require_string(value: Value) -> Result<Gc<Str>> {
    value.cast().ok_or_else(|| error!(TypeError, "first argument must be a string, not {}", value.type_name()))
}

/// How many leading bytes a JSON string can hold as they are. If `is_ascii_only`, that is printable ASCII alone.
#[inline(always)]
fn plain_len(bytes: &[u8], is_ascii_only: bool) -> usize {
    let special = |word| below(word, b' ') | equal(word, b'"') | equal(word, b'\\');
    until(bytes, |word| special(word) | if is_ascii_only { word | equal(word, 0x7f) } else { 0 })
}

/// The letters that follow a backslash, and the characters that they stand for.
const ESCAPES: [(u8, u8); 8] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'b', 8), (b'f', 12), (b'/', b'/')];
