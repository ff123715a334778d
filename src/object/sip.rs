//! The hash of strings and bytes: SipHash-1-3, keyed so that input cannot be chosen to collide.

use crate::sync::OnceLock;
use crate::text::scan::first_word;

static KEY: OnceLock<[u8; 16]> = OnceLock::new();

/// Fixes the hashes of strings and bytes for the process, unless one has been computed. Otherwise the key is random.
/// It is derived as `PYTHONHASHSEED` derives it, so ASCII text then hashes as in CPython.
#[cfg(feature = "cli")]
pub fn set_hash_seed(seed: u32) {
    let mut state = seed;
    let _ = KEY.set(std::array::from_fn(|_| {
        state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
        if seed == 0 { 0 } else { (state >> 16) as u8 }
    }));
}

pub fn hash_bytes(bytes: &[u8]) -> i64 {
    if bytes.is_empty() {
        return 0;
    }
    let key = KEY.get_or_init(|| {
        let mut key = [0; 16];
        getrandom::fill(&mut key).expect("the system has a source of randomness");
        key
    });
    match sip_hash([first_word(key), first_word(&key[8..])], bytes) as i64 {
        -1 => -2,
        hash => hash,
    }
}

#[inline]
pub fn sip_hash([low, high]: [u64; 2], bytes: &[u8]) -> u64 {
    let [a, b, c, d] = [*b"somepseu", *b"dorandom", *b"lygenera", *b"tedbytes"].map(u64::from_be_bytes);
    let (words, tail) = bytes.as_chunks();
    let state = words.iter().map(|&word| u64::from_le_bytes(word)).fold([a ^ low, b ^ high, c ^ low, d ^ high], absorb);
    let [a, b, c, d] = absorb(state, first_word(tail) | (bytes.len() as u64) << 56);
    let [a, b, c, d] = mix(mix(mix([a, b, c ^ 0xff, d])));
    a ^ b ^ c ^ d
}

#[inline(always)]
fn absorb([a, b, c, d]: [u64; 4], word: u64) -> [u64; 4] {
    let [a, b, c, d] = mix([a, b, c, d ^ word]);
    [a ^ word, b, c, d]
}

#[inline(always)]
fn mix([a, b, c, d]: [u64; 4]) -> [u64; 4] {
    let half = |[a, b, c, d]: [u64; 4], first, second| {
        let (a, c) = (a.wrapping_add(b), c.wrapping_add(d));
        [c, b.rotate_left(first) ^ a, a.rotate_left(32), d.rotate_left(second) ^ c]
    };
    half(half([a, b, c, d], 13, 16), 17, 21)
}
