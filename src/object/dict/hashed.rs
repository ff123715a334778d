//! Using a key's hash more than once, since `__hash__` may be slow and programs can count its calls.

use super::*;

impl Hashed {
    /// As `new`, for a key of a dict.
    #[inline]
    pub fn for_dict(t: &Thread, key: Value) -> Result<Hashed> {
        Ok(Hashed { key, hash: hash_key(t, key)? })
    }

    /// Which of `count` places the key belongs to. The count is a power of two.
    #[inline]
    pub fn bucket(self, count: usize) -> usize {
        self.hash as usize & (count - 1)
    }
}

impl Gc<Dict> {
    pub fn set_hashed(self, t: &Thread, hashed: Hashed, value: Value) -> Result<()> {
        match self.try_set_hashed(t, hashed, value) {
            Some(()) => Ok(()),
            None => self.store(t, hashed.key, hashed.hash, value, Storing::Overwrite).map(drop),
        }
    }

    /// The items that it has now, less any that go before they are reached.
    pub fn hashed_items(self, t: &Thread) -> impl Iterator<Item = (Hashed, Value)> + use<> {
        let hashed =
            |entry: &Entry| item_in(entry).map(|(key, value)| (Hashed { key, hash: entry.hash.load() }, value));
        self.snapshot_split(t).unwrap_or_else(|| self.table()).view().written().iter().filter_map(hashed)
    }
}
