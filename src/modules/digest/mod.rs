//! The modules under `hashlib`: `_md5`, `_sha1`, `_sha2`, `_sha3`, `_blake2` and `_kdf`.

pub mod blake2;
pub mod keys;
pub mod standard;

use crate::builtins::buffer::BytesLike;
use crate::builtins::bytes::to_hex;
use crate::ops::native::prelude::*;
use crate::scratch::ByteBuf;
use crate::sync::Mutex;

/// From this many bytes, hashing runs outside the runtime, so that it holds up no collection.
const LONG_INPUT: usize = 2048;
const MAX_DIGEST_LEN: usize = 1 << 29;

/// The running state of an algorithm.
trait Engine: Send + Sync {
    fn absorb(&mut self, bytes: &[u8]);
    /// Fills `digest` from what has been absorbed so far.
    fn finish(&self, digest: &mut [u8]);
    fn duplicate(&self) -> Box<dyn Engine>;

    /// Replaces `bytes` with the digest that absorbing them would lead to.
    fn finish_after(&self, bytes: &mut [u8]) {
        let mut engine = self.duplicate();
        engine.absorb(bytes);
        engine.finish(bytes);
    }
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

    /// Lends `then` so many bytes of the digest.
    fn with_digest<R>(&self, t: &Thread, len: usize, then: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        if len >= MAX_DIGEST_LEN {
            raise!(ValueError, "length is too large");
        }
        t.reserve(len, 1)?;
        let mut buffer = ByteBuf::new();
        let digest = buffer.spare(len);
        self.with_engine(t, len, |engine| engine.finish(digest));
        then(digest)
    }

    fn digest(&self, t: &Thread, len: usize) -> Result<Gc<Bytes>> {
        self.with_digest(t, len, |digest| Ok(Bytes::new(t, digest)))
    }

    fn hex_digest(&self, t: &Thread, len: usize) -> Result<Gc<Str>> {
        self.with_digest(t, len, |digest| to_hex(t, digest, None, 1))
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
    fn digest(t, this: Gc<Hasher>) -> Result<Gc<Bytes>> { this.digest(t, this.digest_size) }

    /// The digest of the bytes so far, in hexadecimal.
    fn hexdigest(t, this: Gc<Hasher>) -> Result<Gc<Str>> { this.hex_digest(t, this.digest_size) }
}

methods! { ANY_LENGTH:
    /// So many bytes of the digest of the bytes so far.
    fn digest(t, this: Gc<Hasher>, length: usize) -> Result<Gc<Bytes>> { this.digest(t, length) }

    /// So many bytes of the digest of the bytes so far, in hexadecimal.
    fn hexdigest(t, this: Gc<Hasher>, length: usize) -> Result<Gc<Str>> { this.hex_digest(t, length) }
}
