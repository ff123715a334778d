//! Using a key's hash more than once, since `__hash__` may be slow and programs can count its calls.

use super::*;

impl Hashed {
    /// As `new`, for a key of a dict.
    #[inline]
    pub fn for_dict(t: &Thread, key: Value) -> Result<Hashed> {
        Ok(Hashed { key, hash: hash_key(t, key)? })
    }
}

impl Gc<Dict> {
    #[inline]
    pub fn set_hashed(self, t: &Thread, Hashed { key, hash }: Hashed, value: Value) -> Result<()> {
        self.store(t, key, hash, value, Storing::Overwrite).map(drop)
    }

    /// The items that it has now, less any that go before they are reached.
    pub fn hashed_items(self, t: &Thread) -> impl Iterator<Item = (Hashed, Value)> + use<> {
        let hashed =
            |entry: &Entry| item_in(entry).map(|(key, value)| (Hashed { key, hash: entry.hash.load() }, value));
        self.snapshot_split(t).unwrap_or_else(|| self.table()).view().written().iter().filter_map(hashed)
    }
}
