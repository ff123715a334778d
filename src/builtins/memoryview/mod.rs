//! `memoryview`.
//!
//! Nothing tells when the last reference to a view goes, so a view keeps its buffer from changing length only inside
//! a `with` block. Otherwise it follows the buffer, and fails if its bytes are no longer there.

mod item;

use self::item::Format;
use super::buffer::{self, Extent, View};
use super::{bytes, generic_alias};
use crate::ops::native::prelude::*;

const MAX_DIMENSIONS: usize = 64;

traced! {
    struct ViewIterator {
        view: Gc<View>,
        index: Scalar<usize>,
    }
}

class! {
    /// A view of the bytes of another object, which copies none of them.
    pub static MEMORYVIEW = "memoryview" for View, members [METHODS], flags [WEAK, SEQUENCE];
    static ITERATOR = "memory_iterator" for ViewIterator, members [ITERATOR_METHODS];
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<ViewIterator>) -> Result<Option<Value>> {
        let index = this.index.get();
        if index >= this.view.extent.rows {
            return Ok(None);
        }
        this.index.set(index + 1);
        this.view.item_at(t, this.view.extent.row(index).start).map(Some)
    }
}

methods! { METHODS:
    fn __new__(t, class: Value, object: Value) -> Result<Gc<View>> { new(t, object, buffer::ANY_LAYOUT) }
    class fn _from_flags(t, class: Value, object: Value, flags: i32) -> Result<Gc<View>> {
        new(t, object, flags.into())?.granting(flags.into())
    }
    class fn __class_getitem__(t, class: Gc<Type>, key: Value, /) -> Result<Value> {
        generic_alias::new(t, class.into(), key)
    }

    fn __repr__(t, this: Gc<View>) -> String {
        format!("<{}memory at {:#x}>", if this.is_released.get() { "released " } else { "" }, this.bits())
    }

    fn __len__(t, this: Gc<View>) -> Result<usize> {
        let rows = this.live()?.inner_shape.map(|_| this.extent.rows);
        rows.ok_or_else(|| error!(TypeError, "0-dim memory has no length"))
    }

    fn __iter__(t, view: Gc<View>) -> Result<Gc<ViewIterator>> {
        view.live()?.check_one_dimension()?;
        Format::of(&view).map(|_| t.new(ViewIterator { view, index: 0.into() }))
    }

    fn __getitem__(t, this: Gc<View>, key: Value, /) -> Result<Value> {
        match this.live()?.select(t, key)? {
            Selected::Item(offset) => this.item_at(t, offset),
            Selected::Rows(extent) => Ok(t.new(View { extent, ..this.live()?.duplicate() }).into()),
        }
    }

    fn __setitem__(t, this: Gc<View>, key: Value, value: Value, /) -> Result<()> { this.assign(t, key, value) }
    fn __delitem__(t, this: Gc<View>, key: Value, /) -> Result<()> {
        this.check_writable()?;
        raise!(TypeError, "cannot delete memory")
    }

    fn __eq__(t, this: Gc<View>, other: Value, /) -> Result<Value> {
        Ok(equals(t, this, other)?.map_or(Value::NOT_IMPLEMENTED, Value::bool))
    }
    fn __ne__(t, this: Gc<View>, other: Value, /) -> Result<Value> {
        Ok(equals(t, this, other)?.map_or(Value::NOT_IMPLEMENTED, |is_equal| Value::bool(!is_equal)))
    }

    fn __hash__(t, this: Gc<View>) -> Result<i64> { this.hash(t) }
    fn __enter__(t, this: Gc<View>) -> Result<Gc<View>> {
        this.live()?;
        this.set_pinning(t, true);
        Ok(this)
    }
    fn __exit__(t, this: Gc<View>, *exc_info) -> () { this.release(t) }
    fn __release_buffer__(t, this: Gc<View>, buffer: Gc<View>, /) -> () { buffer.release(t) }
    fn __buffer__(t, this: Gc<View>, flags: i32, /) -> Result<Gc<View>> {
        t.new(this.live()?.duplicate()).granting(flags.into())
    }

    /// Lets go of the buffer. The view is then of no further use.
    fn release(t, this: Gc<View>) -> () { this.release(t) }
    /// A view of the same bytes that cannot write them.
    fn toreadonly(t, this: Gc<View>) -> Result<Gc<View>> {
        Ok(t.new(View { is_read_only: true, ..this.live()?.duplicate() }))
    }
    /// A copy of the bytes, with the last index ("C") or the first ("F") varying fastest.
    fn tobytes(t, this: Gc<View>, order: Option<&str> = None) -> Result<Gc<Bytes>> { this.in_order(t, order) }
    /// Two hexadecimal digits for each byte, with `sep` between groups counted from the right.
    ///
    /// >>> memoryview(b'abc').hex(':', 2)
    /// '61:6263'
    fn hex(t, this: Gc<View>, sep: Option<Value> = None, bytes_per_sep: i32 = 1) -> Result<Gc<Str>> {
        bytes::to_hex(t, this.contents(t)?, sep, bytes_per_sep)
    }
    /// The items, as a list for each dimension.
    fn tolist(t, this: Gc<View>) -> Result<Value> { nest(t, this.contents(t)?, &this.shape(), Format::of(&this)?) }
    /// A view of the same bytes as items of another format, or in another shape.
    fn cast(t, this: Gc<View>, format: Gc<Str>, shape: Option<Value> = None) -> Result<Gc<View>> {
        this.cast(t, format, shape)
    }

    /// How many items equal `value`.
    fn count(t, this: Gc<View>, value: Value, /) -> Result<usize> {
        let mut count = 0;
        ops::for_each(t, this.into(), |item| ops::equal(t, item, value).map(|found| count += usize::from(found)))?;
        Ok(count)
    }

    /// Where the first item from `start` to `stop` that equals `value` is.
    fn index(
        t, this: Gc<View>, value: Value, start: Clamped = Clamped(0), stop: Clamped = Clamped(i64::MAX), /
    ) -> Result<usize> {
        this.live()?.check_one_dimension()?;
        let bounds = ops::SliceBounds::new(t, Value::int(t, start.0), Value::int(t, stop.0), Value::NONE)?;
        for at in bounds.fit(this.extent.rows).positions() {
            if ops::equal(t, this.item_at(t, this.extent.row(at).start)?, value)? {
                return Ok(at);
            }
        }
        raise!(ValueError, "memoryview.index(x): x not found")
    }

    get fn obj(t, this: Gc<View>) -> Result<Value> { Ok(this.live()?.exporter) }
    get fn nbytes(t, this: Gc<View>) -> Result<usize> { Ok(this.live()?.extent.len()) }
    get fn readonly(t, this: Gc<View>) -> Result<bool> { Ok(this.live()?.is_read_only) }
    get fn itemsize(t, this: Gc<View>) -> Result<usize> { Ok(this.live()?.item_size) }
    get fn format(t, this: Gc<View>) -> Result<Gc<Str>> { Ok(this.live()?.format) }
    get fn ndim(t, this: Gc<View>) -> Result<usize> { Ok(this.live()?.dimensions()) }
    get fn shape(t, this: Gc<View>) -> Result<Gc<Tuple>> { Ok(integers(t, &this.live()?.shape())) }
    get fn strides(t, this: Gc<View>) -> Result<Gc<Tuple>> { Ok(integers(t, &this.live()?.strides())) }
    get fn suboffsets(t, this: Gc<View>) -> Result<Gc<Tuple>> { this.live().map(|_| Tuple::empty(t)) }
    get fn contiguous(t, this: Gc<View>) -> Result<bool> { Ok(this.live()?.extent.is_contiguous()) }
    get fn c_contiguous(t, this: Gc<View>) -> Result<bool> { Ok(this.live()?.extent.is_contiguous()) }
    get fn f_contiguous(t, this: Gc<View>) -> Result<bool> {
        Ok(this.live()?.extent.is_contiguous() && this.shape().iter().filter(|&&len| len > 1).count() <= 1)
    }
}

fn new(t: &Thread, object: Value, flags: i64) -> Result<Gc<View>> {
    let refuse = || error!(TypeError, "memoryview: a bytes-like object is required, not '{}'", object.type_name());
    buffer::view_of(t, object, flags)?.ok_or_else(refuse)
}

fn integers(t: &Thread, ints: &[i64]) -> Gc<Tuple> {
    Values::collect(t, ints.iter().map(|&int| Value::int(t, int))).into_tuple()
}

fn nest(t: &Thread, bytes: &[u8], shape: &[i64], format: Format) -> Result<Value> {
    let Some((&len, inner)) = shape.split_first() else { return format.unpack(t, format.load(bytes)) };
    t.reserve(len as usize, size_of::<Value>())?;
    let mut items = Values::with_capacity(t, len as usize);
    if inner.is_empty() {
        bytes
            .chunks_exact(format.size)
            .try_for_each(|item| format.unpack(t, format.load(item)).map(|item| items.push(item)))?;
        return Ok(items.into_list().into());
    }
    for part in bytes.chunks(bytes.len().checked_div(len as usize).unwrap_or(1)) {
        items.push(nest(t, part, inner, format)?);
    }
    Ok(items.into_list().into())
}

/// `None` if `other` is no buffer.
fn equals(t: &Thread, this: Gc<View>, other: Value) -> Result<Option<bool>> {
    if this.is_released.get() || other.cast::<View>().is_some_and(|other| other.is_released.get()) {
        return Ok(Some(this.value() == other));
    }
    let Ok(Some(other)) = buffer::view_of(t, other, buffer::ANY_LAYOUT) else { return Ok(None) };
    let (formats, contents) = ((Format::of(&this), Format::of(&other)), (this.contents(t), other.contents(t)));
    other.release(t);
    let (left, right) = (contents.0?, contents.1?);
    let ((Ok(mine), Ok(theirs)), true) = (formats, this.shape() == other.shape()) else { return Ok(Some(false)) };
    if mine == theirs && !matches!(mine.code, b'e' | b'f' | b'd' | b'?') {
        return Ok(Some(left == right));
    }
    for (left, right) in left.chunks(mine.size).zip(right.chunks(theirs.size)) {
        if !ops::equal(t, mine.unpack(t, mine.load(left))?, theirs.unpack(t, theirs.load(right))?)? {
            return Ok(Some(false));
        }
    }
    Ok(Some(true))
}

/// What a subscript picks.
enum Selected {
    /// The item at this offset of the storage.
    Item(usize),
    Rows(Extent),
}

impl View {
    fn dimensions(&self) -> usize {
        self.inner_shape.map_or(0, |inner| inner.len() + 1)
    }

    fn shape(&self) -> Vec<i64> {
        let whole =
            |inner: Gc<Tuple>| [self.extent.rows as i64].into_iter().chain(inner.iter().filter_map(Value::as_i64));
        self.inner_shape.into_iter().flat_map(whole).collect()
    }

    fn strides(&self) -> Vec<i64> {
        let shape = self.shape();
        let stride = |at| self.item_size as i64 * shape[at + 1..].iter().product::<i64>();
        (0..shape.len()).map(|at| if at == 0 { self.extent.stride } else { stride(at) }).collect()
    }

    #[inline]
    fn check_one_dimension(&self) -> Result<()> {
        match self.inner_shape {
            Some(inner) if inner.is_empty() => Ok(()),
            Some(_) => raise!(NotImplementedError, "multi-dimensional sub-views are not implemented"),
            None => raise!(TypeError, "invalid indexing of 0-dim memory"),
        }
    }

    fn check_writable(&self) -> Result<()> {
        if self.live()?.is_read_only {
            raise!(TypeError, "cannot modify read-only memory");
        }
        Ok(())
    }

    #[inline(always)]
    fn item_at(&self, t: &Thread, offset: usize) -> Result<Value> {
        if self.format.as_bytes() == b"B" {
            return self.read(t, |storage| Value::small(storage[offset].into()));
        }
        let format = Format::of(self)?;
        format.unpack(t, self.read(t, |storage| format.load(&storage[offset..]))?)
    }

    #[inline(always)]
    fn select(&self, t: &Thread, key: Value) -> Result<Selected> {
        let is_flat = self.inner_shape.is_some_and(|inner| inner.is_empty());
        match key.as_small().and_then(|index| bytes::position(index, self.extent.rows)) {
            Some(at) if is_flat => Ok(Selected::Item(self.extent.row(at).start)),
            _ => self.select_any(t, key),
        }
    }

    fn select_any(&self, t: &Thread, key: Value) -> Result<Selected> {
        let out_of_bounds = |dimension: usize| error!(IndexError, "index out of bounds on dimension {}", dimension + 1);
        if let Some(indices) = key.cast::<Tuple>() {
            let (shape, count) = (self.shape(), indices.len());
            if count > 0 && indices.iter().all(|index| index.kind() == Kind::Slice) {
                raise!(NotImplementedError, "multi-dimensional slicing is not implemented");
            } else if !indices.iter().all(|index| ops::has_special(t, index, name!(t, "__index__"))) {
                raise!(TypeError, "memoryview: invalid slice key");
            } else if count < shape.len() {
                raise!(NotImplementedError, "sub-views are not implemented");
            } else if count > shape.len() {
                raise!(TypeError, "cannot index {}-dimension view with {count}-element tuple", shape.len());
            }
            let mut offset = self.extent.offset as i64;
            for (dimension, (index, stride)) in indices.iter().zip(self.strides()).enumerate() {
                let at = bytes::position(ops::to_clamped(t, index)?, shape[dimension] as usize);
                offset += at.ok_or_else(|| out_of_bounds(dimension))? as i64 * stride;
            }
            return Ok(Selected::Item(offset as usize));
        } else if key == Value::ELLIPSIS && self.inner_shape.is_none() {
            return Ok(Selected::Rows(self.extent));
        } else if let Some(slice) = key.cast::<Slice>().filter(|_| self.inner_shape.is_some()) {
            let (picked, whole) = (ops::SliceBounds::of(t, slice)?.fit(self.extent.rows), self.extent);
            let offset = picked.positions().next().map_or(whole.offset, |first| whole.row(first).start);
            let stride = whole.stride.saturating_mul(picked.step);
            return Ok(Selected::Rows(Extent { offset, rows: picked.count, stride, ..whole }));
        }
        let index = ops::optional_index(t, key)?.ok_or_else(|| error!(TypeError, "memoryview: invalid slice key"))?;
        self.check_one_dimension()?;
        let at = bytes::position(ops::to_clamped(t, index)?, self.extent.rows).ok_or_else(|| out_of_bounds(0))?;
        Ok(Selected::Item(self.extent.row(at).start))
    }

    fn assign(&self, t: &Thread, key: Value, value: Value) -> Result<()> {
        self.check_writable()?;
        let offset = match self.select(t, key)? {
            Selected::Rows(extent) if self.inner_shape.is_some() => return self.assign_rows(t, extent, value),
            Selected::Rows(extent) => extent.offset,
            Selected::Item(offset) => offset,
        };
        let packed = Format::of(self)?.pack(t, value)?;
        scratch::copy(self.lock_storage(t)?.edit(offset..offset + self.item_size), &packed[..self.item_size]);
        Ok(())
    }

    fn assign_rows(&self, t: &Thread, extent: Extent, source: Value) -> Result<()> {
        self.check_one_dimension()?;
        let refuse = || error!(TypeError, "a bytes-like object is required, not '{}'", source.type_name());
        let source = buffer::view_of(t, source, buffer::ANY_LAYOUT)?.ok_or_else(refuse)?;
        let contents = source.contents(t);
        source.release(t);
        if Format::of(&source).ok() != Some(Format::of(self)?)
            || source.check_one_dimension().is_err()
            || source.extent.rows != extent.rows
        {
            raise!(ValueError, "memoryview assignment: lvalue and rvalue have different structures");
        }
        let (contents, mut storage) = (contents?, self.lock_storage(t)?);
        if extent.is_contiguous() {
            storage.edit(extent.span()).copy_from_slice(contents);
        } else {
            let rows = contents.chunks(extent.row_len).enumerate();
            rows.for_each(|(index, row)| storage.edit(extent.row(index)).copy_from_slice(row));
        }
        Ok(())
    }

    fn hash(&self, t: &Thread) -> Result<i64> {
        if self.hash.get() == 0 {
            if !self.live()?.is_read_only {
                raise!(ValueError, "cannot hash writable memoryview object");
            } else if !Format::of(self).is_ok_and(Format::is_byte) {
                raise!(ValueError, "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
            }
            ops::hash(t, self.exporter)?;
            self.hash.set(hash_bytes(self.contents(t)?));
        }
        Ok(self.hash.get())
    }

    fn in_order(&self, t: &Thread, order: Option<&str>) -> Result<Gc<Bytes>> {
        match order {
            None | Some("C" | "A") => self.to_bytes(t),
            Some("F") => {
                let (contents, shape, size) = (self.contents(t)?, self.shape(), self.item_size);
                let transpose = |(place, rest): (usize, usize), &len: &i64| {
                    (place * len as usize + rest % len as usize, rest / len as usize)
                };
                let places = (0..contents.len() / size).map(|nth| shape.iter().fold((0, nth), transpose).0);
                Ok(Bytes::new(t, &places.flat_map(|at| &contents[at * size..][..size]).copied().collect::<ByteBuf>()))
            }
            Some(_) => raise!(ValueError, "order must be 'C', 'F' or 'A'"),
        }
    }

    fn cast(&self, t: &Thread, name: Gc<Str>, shape: Option<Value>) -> Result<Gc<View>> {
        let (len, dimensions) = (self.live()?.extent.len(), self.dimensions());
        if !self.extent.is_contiguous() {
            raise!(TypeError, "memoryview: casts are restricted to C-contiguous views");
        } else if len == 0 && (shape.is_some() || dimensions != 1) {
            raise!(TypeError, "memoryview: cannot cast view with zeros in shape or strides");
        }
        let shape = shape.map(|shape| read_shape(t, shape)).transpose()?;
        if dimensions != 1 && shape.as_ref().is_some_and(|shape| shape.len() != 1) {
            raise!(TypeError, "memoryview: cast must be 1D -> ND or ND -> 1D");
        }
        let demand = "must be a native single character format prefixed with an optional '@'";
        let format = Format::parse(name.as_bytes());
        let format = format.ok_or_else(|| error!(ValueError, "memoryview: destination format {demand}"))?;
        if !format.is_byte() && !Format::of(self).is_ok_and(Format::is_byte) {
            raise!(TypeError, "memoryview: cannot cast between two non-byte formats");
        } else if !len.is_multiple_of(format.size) {
            raise!(TypeError, "memoryview: length is not a multiple of itemsize");
        }
        let shape = shape.unwrap_or_else(|| vec![(len / format.size) as i64]);
        let size_of = |shape: &[i64]| shape.iter().try_fold(format.size as i64, |size, &len| size.checked_mul(len));
        match size_of(&shape) {
            Some(size) if size as usize == len => {}
            Some(_) => raise!(TypeError, "memoryview: product(shape) * itemsize != buffer size"),
            None => raise!(ValueError, "memoryview.cast(): product(shape) > SSIZE_MAX"),
        }
        let inner = shape.get(1..);
        let row_len = inner.and_then(size_of).map_or(format.size, |size| size as usize);
        let (extent, inner_shape) =
            (Extent::flat(self.extent.offset, len, row_len), inner.map(|inner| integers(t, inner)));
        Ok(t.new(View { extent, inner_shape, format: name.to_exact(t), item_size: format.size, ..self.duplicate() }))
    }
}

fn read_shape(t: &Thread, shape: Value) -> Result<Vec<i64>> {
    if !matches!(shape.kind(), Kind::List | Kind::Tuple) {
        raise!(TypeError, "shape must be a list or a tuple");
    }
    let lens = ops::collect(t, shape)?;
    if lens.len() > MAX_DIMENSIONS {
        raise!(ValueError, "memoryview: number of dimensions must not exceed {MAX_DIMENSIONS}");
    }
    let read = |&len: &Value| match len.is_int().then(|| ops::to_i64(t, len)).transpose()? {
        Some(len @ 1..) => Ok(len),
        Some(_) => raise!(ValueError, "memoryview.cast(): elements of shape must be integers > 0"),
        None => raise!(TypeError, "memoryview.cast(): elements of shape must be integers"),
    };
    lens.iter().map(read).collect()
}
