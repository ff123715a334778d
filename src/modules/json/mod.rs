//! `_json`: the scanner and the encoder behind `json`.

mod encoder;
mod scanner;

use crate::ops::native::prelude::*;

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
#[inline]
fn plain_len(bytes: &[u8], is_ascii_only: bool) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let is_special = |byte: u8| byte < b' ' || byte == b'"' || byte == b'\\' || is_ascii_only && byte > b'~';
    // Each test sets the top bit of the first byte that meets it, and of none before.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let (words, tail) = bytes.as_chunks::<8>();
    for (nth, word) in words.iter().map(|&word| u64::from_le_bytes(word)).enumerate() {
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let wide = if is_ascii_only { word | equal(0x7f) } else { 0 };
        match (below(word, b' ') | equal(b'"') | equal(b'\\') | wide) & ONES << 7 {
            0 => {}
            found => return nth * 8 + found.trailing_zeros() as usize / 8,
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| !is_special(byte)).count()
}

/// The letters that follow a backslash, and the characters that they stand for.
const ESCAPES: [(u8, u8); 8] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'b', 8), (b'f', 12), (b'/', b'/')];
