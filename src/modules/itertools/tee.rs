//! `tee`. The items read so far lie in a chain of chunks, which is collected behind the slowest reader.

use crate::ops::native::prelude::*;
use crate::sync::{Acquire, AtomicBool, Release};

const CHUNK_LEN: usize = 64;

traced! {
    pub struct Chunk {
        iterator: Value,
        items: Gc<List>,
        next: Field<Option<Gc<Chunk>>>,
        is_reading: AtomicBool,
    }

    pub struct Tee {
        chunk: Field<Gc<Chunk>>,
        index: Scalar<usize>,
    }
}

class! {
    pub static CHUNK = "itertools._tee_dataobject" for Chunk;
    /// An iterator that can be copied.
    pub static TEE = "itertools._tee" for Tee, members [METHODS], flags [WEAK];
}

functions! { pub FUNCTIONS:
    /// A tuple of `n` independent iterators over the same items.
    fn tee(t, iterable: Value, n: i64 = 2, /) -> Result<Gc<Tuple>> {
        let count = usize::try_from(n).map_err(|_| error!(ValueError, "n must be >= 0"))?;
        t.reserve(count, Gc::<Tee>::END)?;
        let first = (count > 0).then(|| Tee::new(t, iterable)).transpose()?;
        Ok(Values::collect(t, (0..count).filter_map(|_| Some(first?.copy(t).into()))).into_tuple())
    }
}

methods! { METHODS:
    fn __new__(t, class: Value, iterable: Value, /) -> Result<Gc<Tee>> { Tee::new(t, iterable) }
    fn __copy__(t, this: Gc<Tee>) -> Gc<Tee> { this.copy(t) }

    next fn __next__(t, this: Gc<Tee>) -> Result<Option<Value>> {
        let (mut chunk, mut index) = (this.chunk.get(), this.index.get());
        if index >= CHUNK_LEN {
            (chunk, index) = (chunk.next.get_or_init(|| Chunk::new(t, chunk.iterator)), 0);
            this.chunk.set(chunk);
            this.index.set(0);
        }
        Ok(chunk.item(t, index)?.inspect(|_| this.index.set(index + 1)))
    }
}

impl Chunk {
    fn new(t: &Thread, iterator: Value) -> Gc<Chunk> {
        t.new(Chunk { iterator, items: List::new(t), next: Field::default(), is_reading: AtomicBool::new(false) })
    }

    fn item(&self, t: &Thread, index: usize) -> Result<Option<Value>> {
        if let Some(item) = self.items.get(index) {
            return Ok(Some(item));
        } else if self.is_reading.swap(true, Acquire) {
            raise!(RuntimeError, "cannot re-enter the tee iterator");
        }
        let read = || Ok(ops::next(t, self.iterator)?.inspect(|&item| self.items.push(t, item)));
        let item = self.items.get(index).map_or_else(read, |item| Ok(Some(item)));
        self.is_reading.store(false, Release);
        item
    }
}

impl Tee {
    fn new(t: &Thread, iterable: Value) -> Result<Gc<Tee>> {
        let iterator = ops::iter(t, iterable)?;
        let fresh = || t.new(Tee { chunk: Field::new(Chunk::new(t, iterator)), index: Scalar::default() });
        Ok(iterator.cast::<Tee>().map_or_else(fresh, |tee| tee.copy(t)))
    }

    fn copy(&self, t: &Thread) -> Gc<Tee> {
        t.new(Tee { chunk: Field::new(self.chunk.get()), index: self.index.get().into() })
    }
}
