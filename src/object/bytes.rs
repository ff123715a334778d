//! Immutable bytes.

use super::*;

traced! {
    /// The bytes follow.
    pub struct Bytes {
        len: usize,
        /// 0 until it is asked for.
        hash: Scalar<i64>,
        /// The `__dict__` of an instance of a subclass.
        pub(super) dict: Field<Option<Gc<Dict>>>,
    }
}

impl Bytes {
    pub fn new(t: &Thread, bytes: &[u8]) -> Gc<Bytes> {
        static EMPTY: PerRuntime<Gc<Bytes>> = PerRuntime::new();
        let make = || Bytes::filled(t, bytes.len(), |room| room.copy_from_slice(bytes));
        if bytes.is_empty() { EMPTY.get_or_init(t, make) } else { make() }
    }

    /// `len` zero bytes, as `fill` leaves them.
    #[inline]
    pub fn filled(t: &Thread, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Bytes> {
        Bytes::make(t, t.class_of::<Bytes>(), len, fill)
    }

    /// An instance of `class`, which must be `bytes` or a subclass.
    pub fn new_as(t: &Thread, class: Gc<Type>, bytes: &[u8]) -> Result<Gc<Bytes>> {
        class.check_layout::<Bytes>()?;
        Ok(t.adopt(Bytes::make(t, class, bytes.len(), |room| room.copy_from_slice(bytes))))
    }

    #[inline]
    fn make(t: &Thread, class: Gc<Type>, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Bytes> {
        t.admit(len, usize::MAX);
        let body = Bytes { len, hash: Scalar::default(), dict: Field::default() };
        // SAFETY: the class has this layout, the tail has room, and the object is new.
        unsafe {
            let bytes = t.with_tail(class, body, len);
            fill(bytes.tail_mut(len));
            bytes
        }
    }
}

impl Gc<Bytes> {
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [u8] {
        // SAFETY: `make` wrote that many.
        unsafe { self.tail(self.len) }
    }

    #[inline]
    pub fn hash(self) -> i64 {
        if self.hash.get() == 0 {
            self.hash.set(hash_bytes(self.as_slice()));
        }
        self.hash.get()
    }
}
