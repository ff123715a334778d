//! `_kdf`: the functions of `hashlib` that derive keys from passwords.

use super::{Engine, Hasher};
use crate::builtins::buffer::BytesLike;
use crate::builtins::int::Cost;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_kdf", doc: "Key derivation for `hashlib`.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

const ROUNDS_PER_POLL: usize = 2048;
const DEFAULT_MAX_MEMORY: u128 = 32 << 20;

/// A count that CPython keeps in a C `int`.
fn positive(value: i64, name: &str) -> Result<usize> {
    match i32::try_from(value) {
        _ if value < 1 => raise!(ValueError, "{name} must be greater than 0."),
        Ok(value) => Ok(value as usize),
        Err(_) => raise!(OverflowError, "{name} is too great."),
    }
}

/// The inner and the outer digest of HMAC (RFC 2104), once they have taken the key.
fn keyed(t: &Thread, blank: &Hasher, key: &[u8]) -> [Box<dyn Engine>; 2] {
    let fresh = || blank.with_engine(t, 0, |engine| engine.duplicate());
    let mut block = vec![0; blank.block_size];
    match block.get_mut(..key.len()) {
        Some(start) => start.copy_from_slice(key),
        None => {
            let mut engine = fresh();
            t.outside(|| engine.absorb(key));
            engine.finish(&mut block[..blank.digest_size]);
        }
    }
    [0x36, 0x5c].map(|pad| {
        let mut engine = fresh();
        engine.absorb(&block.iter().map(|byte| byte ^ pad).collect::<Vec<_>>());
        engine
    })
}

/// RFC 8018
fn pbkdf2(t: &Thread, name: &str, password: &[u8], salt: &[u8], rounds: i64, len: Option<i64>) -> Result<Vec<u8>> {
    let plain_name = Str::new(t, &name.to_ascii_lowercase().replace("sha-", "sha").replace('-', "_"));
    let blank = Gc::<Hasher>::require(t, ops::call(t, ops::import_from(t, "hashlib", "new")?, &[plain_name.into()])?)?;
    if blank.digest_size == 0 {
        raise!(ValueError, "unsupported hash type {name}");
    }
    let rounds = positive(rounds, "iteration value")?;
    let len = len.map_or(Ok(blank.digest_size), |len| positive(len, "key length"))?;
    t.reserve(len, 2)?;
    let ([inner, outer], mut key) = (keyed(t, &blank, password), vec![0; len]);
    let mut salted = inner.duplicate();
    t.outside(|| salted.absorb(salt));
    for (block, number) in key.chunks_mut(blank.digest_size).zip(1_u32..) {
        let (mut first, mut link) = (salted.duplicate(), vec![0; blank.digest_size]);
        first.absorb(&number.to_be_bytes());
        first.finish(&mut link);
        for start in (0..rounds).step_by(ROUNDS_PER_POLL) {
            t.poll()?;
            t.outside(|| {
                for round in start..rounds.min(start + ROUNDS_PER_POLL) {
                    if round > 0 {
                        inner.finish_after(&mut link);
                    }
                    outer.finish_after(&mut link);
                    block.iter_mut().zip(&link).for_each(|(sum, byte)| *sum ^= byte);
                }
            });
        }
    }
    Ok(key)
}

/// RFC 7914
fn scrypt(
    t: &Thread,
    password: &[u8],
    salt: &[u8],
    [n, r, p]: [usize; 3],
    max_memory: i64,
    len: i64,
) -> Result<Vec<u8>> {
    const MAX: i64 = i32::MAX as i64;
    if n < 2 || !n.is_power_of_two() {
        raise!(ValueError, "n must be a power of 2.");
    } else if !(0..=MAX).contains(&max_memory) {
        raise!(ValueError, "maxmem must be positive and smaller than {MAX}");
    } else if !(1..=MAX).contains(&len) {
        raise!(ValueError, "dklen must be greater than 0 and smaller than {MAX}");
    }
    let memory = (128 * r as u128).saturating_mul(n as u128 + p as u128 + 2);
    let is_allowed = memory <= if max_memory == 0 { DEFAULT_MAX_MEMORY } else { max_memory as u128 };
    let parameters = is_allowed.then(|| scrypt::Params::new(n.ilog2() as u8, r as u32, p as u32).ok()).flatten();
    let parameters =
        parameters.ok_or_else(|| error!(ValueError, "Invalid parameter combination for n, r, p, maxmem."))?;
    // The work cannot be interrupted, so it passes the gate of big ints.
    let cost =
        Cost { limbs: (memory as usize + 2 * len as usize) / 8, nanoseconds: 200 * n * r * p + 4 * len as usize };
    cost.spend(t, || {
        let mut key = vec![0; len as usize];
        scrypt::scrypt(password, salt, &parameters, &mut key).map(|()| key)
    })?
    .map_err(|error| error!(ValueError, "{error}"))
}

functions! { FUNCTIONS:
    /// A key of dklen bytes, or else the size of the digest, by PBKDF2 with HMAC.
    fn pbkdf2_hmac(
        t, hash_name: &str, password: BytesLike, salt: BytesLike, iterations: i64, dklen: Option<i64> = None
    ) -> Result<Vec<u8>> {
        pbkdf2(t, hash_name, &password, &salt, iterations, dklen)
    }

    /// A key of dklen bytes, by scrypt. It may use maxmem bytes, or else 32 MiB.
    fn scrypt(
        t, password: BytesLike, *, salt: BytesLike, n: usize, r: usize, p: usize, maxmem: i64 = 0, dklen: i64 = 64
    ) -> Result<Vec<u8>> {
        scrypt(t, &password, &salt, [n, r, p], maxmem, dklen)
    }
}
