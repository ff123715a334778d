//! Looking through bytes a word at a time, which for short text is quicker than setting up a vectorized search.
//!
//! A test of a word sets the top bit of the first byte that passes, and of none before it. Tests combine with `|`, and
//! the word itself is the test for bytes outside ASCII.

use crate::scratch::ByteBuf;

const ONES: u64 = u64::MAX / 255;
pub(super) const TOPS: u64 = ONES << 7;

#[inline(always)]
pub const fn splat(byte: u8) -> u64 {
    ONES * byte as u64
}

/// The test for bytes under `limit`, which is at most 128.
#[inline(always)]
pub const fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(splat(limit)) & !word
}

#[inline(always)]
pub const fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ splat(byte), 1)
}

/// The first eight bytes, the first lowest, with zeros for any that are missing.
#[inline(always)]
pub fn first_word(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    if let Some(word) = bytes.first_chunk() {
        u64::from_le_bytes(*word)
    } else if let (Some(low), Some(high)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*low)) | u64::from(u32::from_le_bytes(*high)) << (8 * (len - 4))
    } else if len > 0 {
        let placed = |at: usize| u64::from(bytes[at]) << (8 * at);
        placed(0) | placed(len / 2) | placed(len - 1)
    } else {
        0
    }
}

/// The offset of the first byte that passes `test`, or else the length.
#[inline(always)]
pub fn until(bytes: &[u8], test: impl Fn(u64) -> u64) -> usize {
    let mut rest = bytes;
    while let Some((word, after)) = rest.split_first_chunk() {
        match test(u64::from_le_bytes(*word)) & TOPS {
            0 => rest = after,
            found => return bytes.len() - rest.len() + found.trailing_zeros() as usize / 8,
        }
    }
    let found = (test(first_word(rest)) & TOPS).trailing_zeros() as usize / 8;
    bytes.len() - rest.len() + found.min(rest.len())
}

/// How many leading bytes pass `test`, which is vectorized for long runs.
#[inline(always)]
pub fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    const BLOCK: usize = 32;
    let passes = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, &byte| all & test(byte));
    let passed = bytes.as_chunks().0.iter().take_while(passes).count() * BLOCK;
    passed + bytes[passed..].iter().take_while(|&&byte| test(byte)).count()
}

/// `bytes.is_ascii()`
#[inline(always)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    let Some(last) = bytes.last_chunk() else { return first_word(bytes) & TOPS == 0 };
    let merge = |all: u64, word: &[u8; 8]| all | u64::from_ne_bytes(*word);
    if bytes.len() <= 32 {
        let words = [0, 8, 16].map(|at: usize| first_word(&bytes[at.min(bytes.len() - 8)..]));
        return merge(words[0] | words[1] | words[2], last) & TOPS == 0;
    }
    merge(0, last) & TOPS == 0 && are_ascii(bytes.as_chunks().0)
}

fn are_ascii(words: &[[u8; 8]]) -> bool {
    words.chunks(32).all(|block| block.iter().fold(0, |all, &word| all | u64::from_ne_bytes(word)) & TOPS == 0)
}

/// Appends the leading bytes that are ASCII, and gives the rest.
#[inline(always)]
pub fn copy_ascii<'a>(mut bytes: &'a [u8], out: &mut ByteBuf) -> &'a [u8] {
    loop {
        let word = first_word(bytes);
        let len = ((word & TOPS).trailing_zeros() as usize / 8).min(bytes.len());
        out.spare(8).copy_from_slice(&word.to_le_bytes());
        out.advance(len);
        bytes = &bytes[len..];
        if len < 8 {
            return bytes;
        }
    }
}

/// The offset of the first `byte`.
#[inline(always)]
pub fn find_byte(bytes: &[u8], byte: u8) -> Option<usize> {
    let (near, far) = bytes.split_at(bytes.len().min(16));
    match until(near, |word| equal(word, byte)) {
        at if at < near.len() => Some(at),
        _ if far.is_empty() => None,
        at => memchr::memchr(byte, far).map(|distance| at + distance),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_byte_is_found_wherever_it_lies() {
        for len in 0..80 {
            let plain = vec![b'a'; len];
            assert!(is_ascii(&plain) && until(&plain, |word| below(word, b' ')) == len);
            assert_eq!(find_byte(&plain, 0), None);
            for at in 0..len {
                let mut bytes = plain.clone();
                bytes[at] = 0xe9;
                assert!(!is_ascii(&bytes));
                assert_eq!([until(&bytes, |word| word), run(&bytes, |byte| byte == b'a')], [at; 2]);
                assert_eq!(find_byte(&bytes, 0xe9), Some(at));
            }
        }
    }
}
