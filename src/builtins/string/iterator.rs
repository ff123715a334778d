//! The iterators of `str`, `bytes` and `bytearray`.

use crate::ops::native::prelude::*;
use crate::text::StrLike;

traced! {
    pub struct StringIterator {
        /// `None` once it has run out.
        source: Field<Option<Value>>,
        /// In bytes.
        offset: Scalar<usize>,
    }
}

class! {
    pub static STR_ITERATOR = "str_iterator" for StringIterator, members [METHODS];
    pub static ASCII_ITERATOR = "str_ascii_iterator", like StringIterator, members [METHODS];
    pub static BYTES_ITERATOR = "bytes_iterator", like StringIterator, members [METHODS];
    pub static BYTEARRAY_ITERATOR = "bytearray_iterator", like StringIterator, members [METHODS];
}

pub fn over(t: &Thread, class: &'static ClassDef, source: Value) -> Value {
    t.new_of(class, StringIterator { source: Field::new(Some(source)), offset: 0.into() }).into()
}

pub fn over_str(t: &Thread, string: Gc<Str>) -> Value {
    over(t, if string.is_ascii() { &ASCII_ITERATOR } else { &STR_ITERATOR }, string.into())
}

#[inline(never)]
fn mutable_byte(t: &Thread, array: Value, offset: usize) -> Option<u8> {
    array.cast::<ByteArray>()?.bytes(t).get(offset).copied()
}

impl StringIterator {
    #[inline(always)]
    fn advance(&self, t: &Thread) -> Option<Value> {
        let (source, offset) = (self.source.get()?, self.offset.get());
        let (item, len) = if let Some(string) = source.cast::<Str>() {
            let (c, len) = string.text().char_at(offset).or_else(|| self.finish())?;
            (Str::from_code_point(t, c).into(), len)
        } else {
            let byte = source
                .cast::<Bytes>()
                .map_or_else(|| mutable_byte(t, source, offset), |it| it.as_slice().get(offset).copied());
            (Value::small(byte.or_else(|| self.finish())?.into()), 1)
        };
        self.offset.set(offset + len);
        Some(item)
    }

    #[inline(always)]
    fn finish<T>(&self) -> Option<T> {
        self.source.set(None);
        None
    }

    /// How many items it has given, and how many its source has.
    fn progress(&self, t: &Thread) -> Option<(usize, usize)> {
        let (source, offset) = (self.source.get()?, self.offset.get());
        match (source.cast::<Str>(), source.cast::<Bytes>()) {
            (Some(string), _) => Some((string.index_at(t, offset), string.len())),
            (_, Some(bytes)) => Some((offset, bytes.as_slice().len())),
            _ => Some((offset, source.cast::<ByteArray>()?.len())),
        }
    }
}

methods! { METHODS:
    next fn __next__(t, this: Gc<StringIterator>) -> Result<Option<Value>> { Ok(this.advance(t)) }

    fn __length_hint__(t, this: Gc<StringIterator>) -> usize {
        this.progress(t).map_or(0, |(given, len)| len.saturating_sub(given))
    }

    fn __reduce__(t, this: Gc<StringIterator>) -> Result<Value> {
        let iter = ops::import_from(t, "builtins", "iter")?;
        match this.source.get().zip(this.progress(t)) {
            Some((source, (given, _))) => (iter, (source,), given).into_value(t),
            None if [&STR_ITERATOR, &ASCII_ITERATOR].iter().any(|class| this.class().derives_from(class)) => {
                (iter, ("",)).into_value(t)
            }
            None => (iter, (Tuple::empty(t),)).into_value(t),
        }
    }

    fn __setstate__(t, this: Gc<StringIterator>, index: i64, /) -> () {
        if let Some((source, (_, len))) = this.source.get().zip(this.progress(t)) {
            let index = (index.max(0) as usize).min(len);
            this.offset.set(source.cast::<Str>().map_or(index, |string| string.offset_of(t, index)));
        }
    }
}
