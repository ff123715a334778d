//! MD5 and the SHA families.

use sha2::digest::{Digest, ExtendableOutput, Update};

use super::{ANY_LENGTH, Engine, FIXED_LENGTH, HASHER, Hasher, METHODS};
use crate::ops::native::prelude::*;
use crate::sync::Mutex;

const KECCAK_STATE_BITS: usize = 1600;

class! {
    /// A SHA-3 digest of the bytes given so far.
    static SHA3_HASHER = "_sha3.HASH", like Hasher, members [METHODS, FIXED_LENGTH, SPONGE];
    /// A digest of any length of the bytes given so far.
    static SHAKE_HASHER = "_sha3.HASHXOF", like Hasher, members [METHODS, ANY_LENGTH, SPONGE];
}

methods! { SPONGE:
    get fn _rate_bits(t, this: Gc<Hasher>) -> usize { this.block_size * 8 }
    get fn _capacity_bits(t, this: Gc<Hasher>) -> usize { KECCAK_STATE_BITS - this.block_size * 8 }
    get fn _suffix(t, this: Gc<Hasher>) -> &'static [u8] { if this.digest_size == 0 { b"\x1f" } else { b"\x06" } }
}

#[derive(Clone, Default)]
struct Fixed<D>(D);

impl<D: Digest + Clone + Send + Sync + 'static> Engine for Fixed<D> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self, digest: &mut [u8]) {
        digest.copy_from_slice(&self.0.clone().finalize());
    }

    fn finish_after(&self, bytes: &mut [u8]) {
        let digest = self.0.clone().chain_update(&*bytes).finalize();
        bytes.copy_from_slice(&digest);
    }

    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

#[derive(Clone, Default)]
struct Extendable<D>(D);

impl<D: ExtendableOutput + Update + Clone + Send + Sync + 'static> Engine for Extendable<D> {
    fn absorb(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self, digest: &mut [u8]) {
        self.0.clone().finalize_xof_into(digest);
    }

    fn duplicate(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

/// Declares modules, each with a constructor for each of its algorithms.
macro_rules! digest_modules {
    ($($module:ident $module_name:literal {
        $($name:ident: $engine:ty, $class:ident, blocks of $block_size:literal to $digest_size:literal;)+
    })+) => {$(
        pub static $module: ModuleDef = {
            functions! { CONSTRUCTORS:
                const fn _GIL_MINSIZE(t) -> usize { super::LONG_INPUT }
                $(
                    /// A new hash object, which has hashed `data` if there is any.
                    fn $name(
                        t, data: Option<Value> = None, *, usedforsecurity: bool = true, string: Option<Value> = None
                    ) -> Result<Gc<Hasher>> {
                        let name = stringify!($name);
                        let engine = Mutex::new(Box::<$engine>::default() as Box<dyn Engine>);
                        let hasher = Hasher { name, block_size: $block_size, digest_size: $digest_size, engine };
                        hasher.start(t, &$class, [data, string])
                    }
                )+
            }
            ModuleDef { name: $module_name, doc: "Hash functions.", members: &[CONSTRUCTORS], ..ModuleDef::EMPTY }
        };
    )+};
}

digest_modules! {
    MD5 "_md5" {
        md5: Fixed<md5::Md5>, HASHER, blocks of 64 to 16;
    }
    SHA1 "_sha1" {
        sha1: Fixed<sha1::Sha1>, HASHER, blocks of 64 to 20;
    }
    SHA2 "_sha2" {
        sha224: Fixed<sha2::Sha224>, HASHER, blocks of 64 to 28;
        sha256: Fixed<sha2::Sha256>, HASHER, blocks of 64 to 32;
        sha384: Fixed<sha2::Sha384>, HASHER, blocks of 128 to 48;
        sha512: Fixed<sha2::Sha512>, HASHER, blocks of 128 to 64;
    }
    SHA3 "_sha3" {
        sha3_224: Fixed<sha3::Sha3_224>, SHA3_HASHER, blocks of 144 to 28;
        sha3_256: Fixed<sha3::Sha3_256>, SHA3_HASHER, blocks of 136 to 32;
        sha3_384: Fixed<sha3::Sha3_384>, SHA3_HASHER, blocks of 104 to 48;
        sha3_512: Fixed<sha3::Sha3_512>, SHA3_HASHER, blocks of 72 to 64;
        shake_128: Extendable<shake::Shake128>, SHAKE_HASHER, blocks of 168 to 0;
        shake_256: Extendable<shake::Shake256>, SHAKE_HASHER, blocks of 136 to 0;
    }
}
