//! The buffer protocol, for native code that reads or fills a bytes-like object.
//!
//! The bytes of every buffer lie in a `Bytes` or a `ByteArray`. A class takes part by keeping them in one and giving
//! [`export`] of it from its `__buffer__` method.

use std::ops::{Deref, Range};

use crate::ops::native::prelude::*;

/// `inspect.BufferFlags.WRITABLE`
pub const WRITABLE: i64 = 1;
/// `inspect.BufferFlags.STRIDES`
const STRIDES: i64 = 0x18;
/// `inspect.BufferFlags.FULL_RO`
pub const ANY_LAYOUT: i64 = 0x11c;

/// Where a view's bytes are in its storage: `rows` runs of `row_len` bytes, each `stride` after the one before.
#[derive(Clone, Copy)]
pub struct Extent {
    pub offset: usize,
    pub rows: usize,
    pub row_len: usize,
    pub stride: i64,
}

impl Extent {
    pub fn flat(offset: usize, len: usize, row_len: usize) -> Extent {
        Extent { offset, rows: if row_len == 1 { len } else { len / row_len }, row_len, stride: row_len as i64 }
    }

    pub fn len(self) -> usize {
        self.rows * self.row_len
    }

    pub fn is_contiguous(self) -> bool {
        self.rows == 1 || self.stride == self.row_len as i64
    }

    #[inline]
    pub fn row(self, index: usize) -> Range<usize> {
        let start = (self.offset as i64 + index as i64 * self.stride) as usize;
        start..start + self.row_len
    }

    /// From the lowest of its bytes to the highest.
    #[inline]
    pub fn span(self) -> Range<usize> {
        let Some(last) = self.rows.checked_sub(1).map(|last| self.row(last)) else { return 0..0 };
        self.offset.min(last.start)..self.row(0).end.max(last.end)
    }
}

impl Trace for Extent {
    fn trace(&self, _: &mut crate::heap::Marker) {}
}

traced! {
    /// The body of a `memoryview`.
    pub struct View {
        pub exporter: Value,
        /// A `Bytes` or a `ByteArray`.
        pub storage: Value,
        pub extent: Extent,
        pub format: Gc<Str>,
        pub item_size: usize,
        /// The dimensions after the first, or `None` for a view with no dimensions.
        pub inner_shape: Option<Gc<Tuple>>,
        pub is_read_only: bool,
        /// What the exporter's `__buffer__` gave, to be handed back on release.
        pub loan: Option<Gc<View>>,
        pub is_released: Scalar<bool>,
        /// Whether it keeps its storage from changing length.
        pub is_pinning: Scalar<bool>,
        pub hash: Scalar<i64>,
    }
}

/// A `memoryview` of all of `storage`, a `Bytes` or a `ByteArray`, as items of a `struct` format.
pub fn export(t: &Thread, exporter: Value, storage: Value, format: &str, item_size: usize) -> Gc<View> {
    let array = storage.cast::<ByteArray>();
    let len = storage.cast::<Bytes>().map(|bytes| bytes.as_slice().len()).or(array.map(|array| array.len()));
    t.new(View {
        exporter,
        storage,
        extent: Extent::flat(0, len.unwrap_or(0), item_size),
        format: Str::new(t, format),
        item_size,
        inner_shape: Some(Tuple::empty(t)),
        is_read_only: array.is_none(),
        loan: None,
        is_released: false.into(),
        is_pinning: false.into(),
        hash: 0.into(),
    })
}

/// A new view of any object that has the buffer protocol.
pub fn view_of(t: &Thread, value: Value, flags: i64) -> Result<Option<Gc<View>>> {
    if let Some(view) = value.cast::<View>() {
        return Ok(Some(t.new(view.live()?.duplicate())));
    } else if value.exact::<Bytes>().is_some() || value.exact::<ByteArray>().is_some() {
        return Ok(Some(export(t, value, value, "B", 1)));
    }
    let Some(lent) = ops::call_special(t, value, name!(t, "__buffer__"), &[Value::small(flags)])? else {
        return Ok(None);
    };
    let lent = lent.cast::<View>().ok_or_else(|| error!(TypeError, "__buffer__ returned non-memoryview object"))?;
    Ok(Some(t.new(View { exporter: value, loan: Some(lent), ..lent.live()?.duplicate() })))
}

impl View {
    pub fn duplicate(&self) -> View {
        View { loan: None, is_released: false.into(), is_pinning: false.into(), hash: 0.into(), ..*self }
    }

    #[inline]
    pub fn live(&self) -> Result<&View> {
        if self.is_released.get() {
            raise!(ValueError, "operation forbidden on released memoryview object");
        }
        Ok(self)
    }

    /// Lends `body`, which must reach no safepoint, the whole storage.
    #[inline(always)]
    pub fn read<R>(&self, t: &Thread, body: impl FnOnce(&[u8]) -> R) -> Result<R> {
        match self.live()?.storage.cast::<Bytes>() {
            Some(bytes) => Ok(body(bytes.as_slice())),
            None => Ok(body(&self.lock_storage(t)?)),
        }
    }

    /// The storage of a mutable buffer, checked to be still long enough.
    #[inline(always)]
    pub fn lock_storage<'t>(&self, t: &'t Thread) -> Result<ByteGuard<'t>> {
        let bytes = Gc::<ByteArray>::require(t, self.live()?.storage)?.bytes(t);
        if bytes.len() < self.extent.span().end {
            raise!(BufferError, "the underlying buffer has shrunk since the memoryview was made");
        }
        Ok(bytes)
    }

    /// As `contents`, as an object.
    pub fn to_bytes(&self, t: &Thread) -> Result<Gc<Bytes>> {
        match (self.live()?.extent.is_contiguous(), self.storage.cast::<Bytes>()) {
            (true, Some(bytes)) => Ok(bytes.excerpt(t, &bytes.as_slice()[self.extent.span()])),
            (true, None) => Ok(Bytes::new(t, &self.lock_storage(t)?[self.extent.span()])),
            (false, _) => Ok(Bytes::new(t, self.contents(t)?)),
        }
    }

    /// The bytes of one instant, in the order of the items.
    pub fn contents<'a>(&self, t: &Thread) -> Result<&'a [u8]> {
        let extent = self.live()?.extent;
        if extent.is_contiguous() {
            return Ok(match self.storage.cast::<Bytes>() {
                Some(bytes) => &bytes.as_slice()[extent.span()],
                None => self.lock_storage(t)?.snapshot(extent.span()),
            });
        }
        let gather = |storage: &[u8], room: &mut [u8]| {
            let rows = room.chunks_exact_mut(extent.row_len).enumerate();
            rows.for_each(|(index, row)| row.copy_from_slice(&storage[extent.row(index)]));
        };
        self.read(t, |storage| Bytes::filled(t, extent.len(), |room| gather(storage, room)).as_slice())
    }
}

impl Gc<View> {
    /// The view, if it is what the `flags` of a call of `__buffer__` ask for.
    pub fn granting(self, flags: i64) -> Result<Gc<View>> {
        if flags & WRITABLE != 0 && self.is_read_only {
            raise!(BufferError, "Object is not writable.");
        } else if flags & STRIDES != STRIDES && !self.extent.is_contiguous() {
            raise!(BufferError, "memoryview: underlying buffer is not C-contiguous");
        }
        Ok(self)
    }

    /// Keeps the storage from changing length until the view is released, or ends that.
    pub fn set_pinning(self, t: &Thread, is_pinning: bool) {
        if let Some(mut bytes) = self.storage.cast::<ByteArray>().map(|array| array.bytes(t))
            && self.is_pinning.get() != is_pinning
        {
            self.is_pinning.set(is_pinning);
            bytes.set_pinned(is_pinning);
        }
    }

    pub fn release(self, t: &Thread) {
        let lock = self.lock(t);
        let was_released = self.is_released.get();
        self.is_released.set(true);
        drop(lock);
        if self.is_pinning.get() {
            self.set_pinning(t, false);
        }
        if let Some(loan) = self.loan.filter(|_| !was_released)
            && let Err(error) = ops::call_special(t, self.exporter, name!(t, "__release_buffer__"), &[loan.into()])
        {
            let message = format!("Exception ignored in __release_buffer__ of {}", self.exporter.type_name());
            ops::report_unraisable(t, error, &message, None);
        }
    }
}

/// The contents of a contiguous buffer at one instant. Like a `Value`, it is a root only while on the stack.
#[derive(Clone, Copy, Default)]
pub struct BytesLike(&'static [u8]);

impl BytesLike {
    #[inline]
    pub fn as_slice<'a>(self) -> &'a [u8] {
        self.0
    }

    /// Lends `body`, which must reach no safepoint, the bytes in place. Use it to read little of a buffer that may be
    /// large and about to be written.
    #[inline]
    pub fn peek<R>(t: &Thread, value: Value, body: impl FnOnce(&[u8]) -> R) -> Result<R> {
        match (value.exact::<ByteArray>(), value.cast::<View>()) {
            (Some(array), _) => Ok(body(&array.bytes(t))),
            (_, Some(view)) if view.extent.is_contiguous() => view.read(t, |all| body(&all[view.extent.span()])),
            _ => Ok(body(&BytesLike::require(t, value)?)),
        }
    }

    /// `None` if the value is not a buffer.
    #[inline]
    pub fn of(t: &Thread, value: Value) -> Result<Option<BytesLike>> {
        value.exact::<Bytes>().map_or_else(|| BytesLike::of_other(t, value), |bytes| Ok(Some(bytes.into())))
    }

    fn of_other(t: &Thread, value: Value) -> Result<Option<BytesLike>> {
        if let Some(bytes) = value.exact::<ByteArray>().map(|array| array.bytes(t)) {
            return Ok(Some(BytesLike(bytes.snapshot(0..bytes.len()))));
        }
        let Some(view) = view_of(t, value, 0)? else { return Ok(None) };
        let contents = view.contents(t);
        view.release(t);
        view.granting(0)?;
        contents.map(|contents| Some(BytesLike(contents)))
    }
}

impl From<Gc<Bytes>> for BytesLike {
    #[inline]
    fn from(bytes: Gc<Bytes>) -> BytesLike {
        BytesLike(bytes.as_slice())
    }
}

impl Deref for BytesLike {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.0
    }
}

/// Any other type is an error in CPython's words: see [`BytesLike::of`] to test for a buffer.
impl FromValue for BytesLike {
    #[inline]
    fn from_value(t: &Thread, value: Value) -> Result<Option<BytesLike>> {
        let refuse = || error!(TypeError, "a bytes-like object is required, not '{}'", value.type_name());
        BytesLike::of(t, value)?.ok_or_else(refuse).map(Some)
    }
}

/// A contiguous buffer to be filled, as by `readinto`.
#[derive(Clone, Copy)]
pub struct WritableBuffer(Gc<View>);

impl WritableBuffer {
    pub fn len(self) -> usize {
        self.0.extent.len()
    }

    /// Copies `bytes` to offset `at`. A safepoint.
    pub fn write(self, t: &Thread, at: usize, bytes: &[u8]) -> Result<()> {
        if at.saturating_add(bytes.len()) > self.len() {
            raise!(ValueError, "{} bytes do not fit at offset {at} of a buffer of {}", bytes.len(), self.len());
        }
        let start = self.0.extent.span().start + at;
        self.0.lock_storage(t)?.edit(start..start + bytes.len()).copy_from_slice(bytes);
        Ok(())
    }
}

impl FromValue for WritableBuffer {
    fn from_value(t: &Thread, value: Value) -> Result<Option<WritableBuffer>> {
        let view = if value.kind() == Kind::Bytes { None } else { view_of(t, value, WRITABLE)? };
        let own = view.filter(|view| !view.is_read_only && view.extent.is_contiguous());
        let own = own.map(|view| WritableBuffer(t.new(view.duplicate())));
        view.inspect(|view| view.release(t));
        Ok(own)
    }

    fn expected() -> &'static str {
        "read-write bytes-like object"
    }
}
