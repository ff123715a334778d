//! Immutable bytes.

use super::span::Span;
use super::*;
use crate::scratch::copy;

traced! {
    /// The bytes follow, unless they are borrowed.
    pub struct Bytes {
        pub(super) address: usize,
        len: usize,
        /// 0 until it is asked for.
        hash: Scalar<i64>,
        /// The `__dict__` of an instance of a subclass, or the cell of any kind that borrowed bytes lie in.
        pub(super) dict: Field<Option<Gc<Dict>>>,
    }
}

impl Bytes {
    #[inline]
    pub fn new(t: &Thread, bytes: &[u8]) -> Gc<Bytes> {
        static EMPTY: PerRuntime<Gc<Bytes>> = PerRuntime::new();
        let make = || Bytes::filled(t, bytes.len(), |room| copy(room, bytes));
        if bytes.is_empty() { EMPTY.get_or_init(t, make) } else { make() }
    }

    /// `len` zero bytes, as `fill` leaves them.
    #[inline(always)]
    pub fn filled(t: &Thread, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Bytes> {
        Bytes::make(t, t.class_of::<Bytes>(), len, fill)
    }

    /// `part`, borrowed from the `whole` if that is worth it.
    #[inline(always)]
    pub(super) fn borrowing<'a>(t: &Thread, whole: impl FnOnce() -> Option<Span<'a>>, part: &[u8]) -> Gc<Bytes> {
        let span = if part.len() < MIN_BORROWED { None } else { whole().and_then(|whole| whole.lend(part)) };
        let Some(Span { bytes, holder }) = span else { return Bytes::new(t, part) };
        // SAFETY: in an exact `bytes`, the field is only traced.
        let dict = Field::new(Some(unsafe { Gc::from_raw(holder) }));
        t.new(Bytes { address: bytes.as_ptr() as usize, len: bytes.len(), hash: Scalar::default(), dict })
    }

    /// An instance of `class`, which must be `bytes` or a subclass.
    pub fn new_as(t: &Thread, class: Gc<Type>, bytes: &[u8]) -> Result<Gc<Bytes>> {
        class.check_layout::<Bytes>()?;
        Ok(t.adopt(Bytes::make(t, class, bytes.len(), |room| room.copy_from_slice(bytes))))
    }

    #[inline(always)]
    fn make(t: &Thread, class: Gc<Type>, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Bytes> {
        t.admit(len, usize::MAX);
        let body = Bytes { address: 0, len, hash: Scalar::default(), dict: Field::default() };
        // SAFETY: the class has this layout, the tail has room, and the object is new.
        unsafe {
            let bytes = t.with_tail(class, body, len);
            let body = (bytes.raw().address() + size_of::<crate::heap::Header>()) as *mut Bytes;
            (*body).address = bytes.raw().address() + Gc::<Bytes>::END;
            fill(bytes.tail_mut(len));
            bytes
        }
    }
}

impl Gc<Bytes> {
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [u8] {
        // SAFETY: they are in this cell or in the one that it keeps alive.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.len) }
    }

    /// An instance of a subclass lends nothing, since its life can be observed.
    pub(super) fn span<'a>(self) -> Option<Span<'a>> {
        let holder = self.value().exact::<Bytes>()?.dict.get().map_or(self.raw(), Gc::raw);
        Some(Span { bytes: self.as_slice(), holder })
    }

    #[inline]
    pub fn hash(self) -> i64 {
        if self.hash.get() == 0 {
            self.hash.set(hash_bytes(self.as_slice()));
        }
        self.hash.get()
    }
}
