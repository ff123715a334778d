//! `_blake2`, with keys, salts and the parameters of tree hashing.

use std::ops::RangeInclusive;

use super::{Engine, FIXED_LENGTH, Hasher, METHODS};
use crate::builtins::buffer::BytesLike;
use crate::builtins::int;
use crate::ops::native::prelude::*;
use crate::sync::Mutex;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_blake2",
    doc: "BLAKE2 digests for `hashlib`.",
    members: &[CONSTANTS],
    classes: &[&BLAKE2B, &BLAKE2S],
    init: None,
};

functions! { CONSTANTS:
    const fn _GIL_MINSIZE(t) -> usize { super::LONG_INPUT }
}

fn within(name: &str, value: i64, range: RangeInclusive<usize>) -> Result<usize> {
    let fitting = usize::try_from(value).ok().filter(|value| range.contains(value));
    fitting.ok_or_else(|| error!(ValueError, "{name} must be between {} and {}", range.start(), range.end()))
}

fn at_most<'a>(name: &str, bytes: BytesLike, max_len: usize) -> Result<&'a [u8]> {
    if bytes.len() > max_len {
        raise!(ValueError, "maximum {name} length is {max_len} bytes");
    }
    Ok(bytes.as_slice())
}

fn unsigned(t: &Thread, name: &str, value: Value, bits: usize) -> Result<u64> {
    match ops::index(t, value)? {
        int if int::is_negative(int) => raise!(ValueError, "Cannot convert negative int"),
        int if int::bit_length(int) > bits => raise!(OverflowError, "{name} is too large"),
        int => Ok(int::with_limbs(int, |limbs| limbs[0])),
    }
}

/// The two variants come from crates that are alike but share no trait.
macro_rules! variants {
    ($($class:ident $class_name:literal, $members:ident: $library:ident, offsets of $offset_bits:literal bits;)+) => {$(
        class! {
            /// A BLAKE2 digest of the bytes given so far.
            static $class = $class_name, like Hasher, members [$members, METHODS, FIXED_LENGTH];
        }

        impl Engine for $library::State {
            fn absorb(&mut self, bytes: &[u8]) {
                self.update(bytes);
            }

            fn finish(&self, digest: &mut [u8]) {
                digest.copy_from_slice(self.finalize().as_bytes());
            }

            fn duplicate(&self) -> Box<dyn Engine> {
                Box::new(self.clone())
            }
        }

        methods! { $members:
            const fn SALT_SIZE(t) -> usize { $library::SALTBYTES }
            const fn PERSON_SIZE(t) -> usize { $library::PERSONALBYTES }
            const fn MAX_KEY_SIZE(t) -> usize { $library::KEYBYTES }
            const fn MAX_DIGEST_SIZE(t) -> usize { $library::OUTBYTES }

            fn __new__(
                t, class: Value, data: Option<Value> = None, *, digest_size: i64 = $library::OUTBYTES as i64,
                key: BytesLike = BytesLike::default(), salt: BytesLike = BytesLike::default(),
                person: BytesLike = BytesLike::default(), fanout: i64 = 1, depth: i64 = 1,
                leaf_size: Value = Value::small(0), node_offset: Value = Value::small(0), node_depth: i64 = 0,
                inner_size: i64 = 0, last_node: bool = false, usedforsecurity: bool = true, string: Option<Value> = None
            ) -> Result<Gc<Hasher>> {
                let digest_size = within("digest_size", digest_size, 1..=$library::OUTBYTES)?;
                let state = $library::Params::new()
                    .hash_length(digest_size)
                    .key(at_most("key", key, $library::KEYBYTES)?)
                    .salt(at_most("salt", salt, $library::SALTBYTES)?)
                    .personal(at_most("person", person, $library::PERSONALBYTES)?)
                    .fanout(within("fanout", fanout, 0..=255)? as u8)
                    .max_depth(within("depth", depth, 1..=255)? as u8)
                    .max_leaf_length(unsigned(t, "leaf_size", leaf_size, 32)? as u32)
                    .node_offset(unsigned(t, "node_offset", node_offset, $offset_bits)?)
                    .node_depth(within("node_depth", node_depth, 0..=255)? as u8)
                    .inner_hash_length(within("inner_size", inner_size, 0..=$library::OUTBYTES)?)
                    .last_node(last_node)
                    .to_state();
                let (name, engine) = ($class.split_name().1, Mutex::new(Box::new(state) as Box<dyn Engine>));
                Hasher { name, block_size: $library::BLOCKBYTES, digest_size, engine }.start(t, &$class, [data, string])
            }
        }
    )+};
}

variants! {
    BLAKE2B "_blake2.blake2b", BLAKE2B_MEMBERS: blake2b_simd, offsets of 64 bits;
    BLAKE2S "_blake2.blake2s", BLAKE2S_MEMBERS: blake2s_simd, offsets of 48 bits;
}
