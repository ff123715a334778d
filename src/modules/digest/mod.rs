//! The modules under `hashlib`: `_md5`, `_sha1`, `_sha2`, `_sha3` and `_blake2`.

pub mod blake2;
pub mod standard;

use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;
use crate::sync::Mutex;

/// From this many bytes, hashing runs outside the runtime, so that it holds up no collection.
const LONG_INPUT: usize = 2048;
const MAX_DIGEST_LEN: usize = 1 << 29;

/// The running state of an algorithm.
trait Engine: Send {
    fn absorb(&mut self, bytes: &[u8]);
    /// Fills `digest` from what has been absorbed so far.
    fn finish(&self, digest: &mut [u8]);
    fn duplicate(&self) -> Box<dyn Engine>;
}

traced! {
    pub struct Hasher {
        name: &'static str,
        block_size: usize,
        /// 0 if the caller chooses the length.
        digest_size: usize,
        engine: Mutex<Box<dyn Engine>>,
    }
}

class! {
    /// A digest of the bytes given so far.
    static HASHER = "_sha2.HASH" for Hasher, members [METHODS, FIXED_LENGTH];
}

impl Hasher {
    /// Another thread may hold the engine for long, so any wait for it is spent outside the runtime.
    fn with_engine<R>(&self, t: &Thread, len: usize, work: impl FnOnce(&mut dyn Engine) -> R + Send) -> R {
        let engine = &self.engine;
        match (len < LONG_INPUT).then(|| engine.try_lock()).flatten() {
            Some(mut engine) => work(&mut **engine),
            None => t.outside(|| work(&mut **engine.lock())),
        }
    }

    fn update(&self, t: &Thread, data: Value) -> Result<()> {
        if data.kind() == Kind::Str {
            raise!(TypeError, "Strings must be encoded before hashing");
        }
        let bytes =
            BytesLike::of(t, data)?.ok_or_else(|| error!(TypeError, "object supporting the buffer API required"))?;
        self.with_engine(t, bytes.len(), |engine| engine.absorb(&bytes));
        Ok(())
    }

    fn digest(&self, t: &Thread, len: usize) -> Result<Vec<u8>> {
        if len >= MAX_DIGEST_LEN {
            raise!(ValueError, "length is too large");
        }
        t.reserve(len, 1)?;
        let mut digest = vec![0; len];
        self.with_engine(t, len, |engine| engine.finish(&mut digest));
        Ok(digest)
    }

    fn hex_digest(&self, t: &Thread, len: usize) -> Result<String> {
        let nibbles = self.digest(t, len)?.into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Ok(nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect())
    }

    /// The object of a constructor, which takes its first bytes by either of two names.
    fn start(self, t: &Thread, class: &'static ClassDef, data: [Option<Value>; 2]) -> Result<Gc<Hasher>> {
        let hasher = t.new_of(class, self);
        match data {
            [None, None] => {}
            [Some(data), None] | [None, Some(data)] => hasher.update(t, data)?,
            _ => raise!(
                TypeError,
                "'data' and 'string' are mutually exclusive and support for 'string' keyword parameter is slated for \
                 removal in a future version."
            ),
        }
        Ok(hasher)
    }
}

methods! { METHODS:
    get fn name(t, this: Gc<Hasher>) -> &'static str { this.name }
    get fn block_size(t, this: Gc<Hasher>) -> usize { this.block_size }
    get fn digest_size(t, this: Gc<Hasher>) -> usize { this.digest_size }

    fn __repr__(t, this: Gc<Hasher>) -> String { format!("<{} hash object at {:#x}>", this.name, this.bits()) }

    /// Hashes more bytes.
    fn update(t, this: Gc<Hasher>, data: Value, /) -> Result<()> { this.update(t, data) }

    /// An independent object in the same state.
    fn copy(t, this: Gc<Hasher>) -> Result<Gc<Hasher>> {
        let engine = Mutex::new(this.with_engine(t, 0, |engine| engine.duplicate()));
        t.new_as(this.class(), Hasher { engine, ..*this })
    }
}

methods! { FIXED_LENGTH:
    /// The digest of the bytes so far.
    fn digest(t, this: Gc<Hasher>) -> Result<Vec<u8>> { this.digest(t, this.digest_size) }

    /// The digest of the bytes so far, in hexadecimal.
    fn hexdigest(t, this: Gc<Hasher>) -> Result<String> { this.hex_digest(t, this.digest_size) }
}

methods! { ANY_LENGTH:
    /// So many bytes of the digest of the bytes so far.
    fn digest(t, this: Gc<Hasher>, length: usize) -> Result<Vec<u8>> { this.digest(t, length) }

    /// So many bytes of the digest of the bytes so far, in hexadecimal.
    fn hexdigest(t, this: Gc<Hasher>, length: usize) -> Result<String> { this.hex_digest(t, length) }
}
