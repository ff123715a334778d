//! An array's storage, and the operations on its items. Each converts its arguments before it takes the lock.

use super::element::{self, Element};
use crate::builtins::buffer::BytesLike;
use crate::builtins::container::{bound_in, position_in};
use crate::modules::packing::number::{self, IS_BIG_ENDIAN};
use crate::ops::SliceBounds;
use crate::ops::native::prelude::*;

traced! {
    pub struct TypedArray {
        pub element: Element,
        /// Its length is always a multiple of the element's size.
        pub storage: Gc<ByteArray>,
    }
}

/// A place between items, which is never out of range. A negative index counts from the end.
pub fn boundary(index: i64, len: usize) -> usize {
    bound_in(index, len).min(len)
}

impl TypedArray {
    pub fn filled(t: &Thread, element: Element, byte_len: usize, fill: impl FnOnce(&mut [u8])) -> TypedArray {
        TypedArray { element, storage: t.new(ByteArray::filled(t, byte_len, fill)) }
    }

    #[inline(always)]
    fn count_in(&self, byte_len: usize) -> usize {
        byte_len >> self.element.size.trailing_zeros()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count_in(self.storage.len())
    }

    #[inline(always)]
    fn place(&self, at: usize) -> std::ops::Range<usize> {
        at * self.element.size..(at + 1) * self.element.size
    }

    /// All the bytes at one instant.
    pub fn contents<'a>(&self, t: &Thread) -> &'a [u8] {
        let bytes = self.storage.bytes(t);
        bytes.snapshot(0..bytes.len())
    }

    #[inline]
    pub fn get(&self, t: &Thread, index: i64) -> Result<Option<Value>> {
        let bytes = self.storage.bytes(t);
        position_in(index, self.len()).map(|at| self.element.read(t, &bytes[self.place(at)])).transpose()
    }

    #[inline]
    pub fn set(&self, t: &Thread, index: i64, item: Value) -> Result<()> {
        let locate =
            || position_in(index, self.len()).ok_or_else(|| error!(IndexError, "array assignment index out of range"));
        locate()?;
        let item = self.element.encode(t, item)?;
        let mut bytes = self.storage.bytes(t);
        number::store(bytes.edit(self.place(locate()?)), false, u64::from_le_bytes(item));
        Ok(())
    }

    #[inline]
    pub fn insert(&self, t: &Thread, index: i64, item: Value) -> Result<()> {
        let item = self.element.encode(t, item)?;
        let mut bytes = self.storage.bytes(t);
        let start = self.place(boundary(index, self.len())).start;
        bytes.splice(start..start, &item[..self.element.size])
    }

    /// Removes an item and returns it.
    pub fn take(&self, t: &Thread, index: i64) -> Result<Option<Value>> {
        let mut bytes = self.storage.bytes(t);
        let Some(place) = position_in(index, self.len()).map(|at| self.place(at)) else { return Ok(None) };
        let item = self.element.read(t, &bytes[place.clone()])?;
        bytes.splice(place, &[]).map(|()| Some(item))
    }

    /// At least so many leading items are equal in the two, going by their bytes.
    pub fn common_len(&self, t: &Thread, other: &TypedArray) -> usize {
        if self.element != other.element {
            return 0;
        }
        // A piece at a time, since only one may be locked at once.
        let (mut room, mut same) = ([0; 512], 0);
        loop {
            let own = self.storage.bytes(t);
            let piece = &mut room[..own.len().saturating_sub(same).min(512)];
            piece.copy_from_slice(own.get(same..same + piece.len()).unwrap_or_default());
            drop(own);
            let is_same = other.storage.bytes(t).get(same..same + piece.len()) == Some(piece);
            if piece.is_empty() || !is_same || self.element.has_nan(piece) {
                return self.count_in(same);
            }
            same += piece.len();
        }
    }

    /// A new array with these items, and then those in `tail`.
    pub fn joined(&self, t: &Thread, tail: &[u8]) -> Result<TypedArray> {
        t.reserve(self.storage.len() + tail.len(), 1)?;
        let head = self.storage.bytes(t);
        Ok(TypedArray::filled(t, self.element, head.len() + tail.len(), |room| {
            room[..head.len()].copy_from_slice(&head);
            room[head.len()..].copy_from_slice(tail);
        }))
    }

    /// The first position from `start` up to `stop` of an item that equals `wanted`.
    pub fn find(&self, t: &Thread, wanted: Value, start: usize, stop: usize) -> Result<Option<usize>> {
        for at in start..stop {
            let Some(item) = self.get(t, at as i64)? else { break };
            if ops::equal(t, item, wanted)? {
                return Ok(Some(at));
            }
            t.poll()?;
        }
        Ok(None)
    }

    pub fn to_values<'t>(&self, t: &'t Thread) -> Result<Values<'t>> {
        t.reserve(self.len(), size_of::<Value>())?;
        let (bytes, mut items) = (self.storage.bytes(t), Values::with_capacity(t, self.len()));
        for item in bytes.chunks(self.element.size) {
            items.push(self.element.read(t, item)?);
        }
        Ok(items)
    }

    pub fn to_text(&self, t: &Thread) -> Result<TextBuf> {
        let mut text = TextBuf::with_capacity(self.len());
        for item in self.storage.bytes(t).chunks(self.element.size) {
            text.push_code_point(element::code_point(number::load(item, IS_BIG_ENDIAN))?);
        }
        Ok(text)
    }

    pub fn slice(&self, t: &Thread, bounds: SliceBounds) -> TypedArray {
        let bytes = self.storage.bytes(t);
        let (picked, size) = (bounds.fit(self.len()), self.element.size);
        TypedArray::filled(t, self.element, picked.count * size, |room| match picked.contiguous() {
            Some(part) => room.copy_from_slice(&bytes[part.start * size..part.end * size]),
            None => {
                let slots = room.chunks_mut(size).zip(picked.positions());
                slots.for_each(|(slot, at)| slot.copy_from_slice(&bytes[self.place(at)]));
            }
        })
    }

    /// Replaces a slice by the items in `new`. With none, it deletes the slice whatever its step.
    pub fn assign(&self, t: &Thread, bounds: SliceBounds, new: &[u8]) -> Result<()> {
        let mut bytes = self.storage.bytes(t);
        let (picked, size, len) = (bounds.fit(self.len()), self.element.size, bytes.len());
        if let Some(part) = picked.contiguous() {
            return bytes.splice(part.start * size..part.end * size, new);
        } else if new.is_empty() && picked.count > 0 {
            bytes.check_resizable()?;
            let stride = picked.step.unsigned_abs() as usize;
            let (first, all) = (picked.positions().min().unwrap_or(0), bytes.edit(0..len));
            for nth in 0..picked.count {
                let at = first + nth * stride;
                let end = if nth + 1 == picked.count { len } else { (at + stride) * size };
                all.copy_within((at + 1) * size..end, (at - nth) * size);
            }
            return bytes.resize(len - picked.count * size);
        } else if self.count_in(new.len()) != picked.count {
            let (given, count) = (self.count_in(new.len()), picked.count);
            raise!(ValueError, "attempt to assign array of size {given} to extended slice of size {count}");
        }
        picked
            .positions()
            .zip(new.chunks(size))
            .for_each(|(at, item)| bytes.edit(self.place(at)).copy_from_slice(item));
        Ok(())
    }

    pub fn extend_from_bytes(&self, t: &Thread, new: &[u8]) -> Result<()> {
        if !new.len().is_multiple_of(self.element.size) {
            raise!(ValueError, "bytes length not a multiple of item size");
        }
        self.storage.bytes(t).extend(new)
    }

    pub fn extend_from_text(&self, t: &Thread, text: Text) -> Result<()> {
        self.extend_from_bytes(t, &text.code_points().flat_map(u32::to_ne_bytes).collect::<ByteBuf>())
    }

    /// Adds all the items of the list, or none.
    pub fn extend_from_list(&self, t: &Thread, list: Gc<List>) -> Result<()> {
        let (len, mut new) = (list.len(), ByteBuf::with_capacity(list.len() * self.element.size));
        for item in list.iter() {
            new.extend_from_slice(&self.element.encode(t, item)?[..self.element.size]);
            if list.len() != len {
                raise!(RuntimeError, "list changed size during iteration");
            }
        }
        self.extend_from_bytes(t, &new)
    }

    pub fn extend(&self, t: &Thread, iterable: Value) -> Result<()> {
        match iterable.cast::<TypedArray>() {
            Some(other) if other.element == self.element => self.extend_from_bytes(t, other.contents(t)),
            Some(_) => raise!(TypeError, "can only extend with array of same kind"),
            None => ops::for_each(t, iterable, |item| self.insert(t, i64::MAX, item)),
        }
    }

    /// Fills a new array from the second argument of `array()`.
    pub fn initialize(&self, t: &Thread, source: Value) -> Result<()> {
        let (other, code) = (source.cast::<TypedArray>(), self.element.name());
        match (source.cast::<Str>(), other.map(|other| other.element)) {
            (Some(string), _) if self.element.is_text() => self.extend_from_text(t, string.text()),
            (Some(_), _) => raise!(TypeError, "cannot use a str to initialize an array with typecode '{code}'"),
            (_, Some(element)) if element.is_text() && !self.element.is_text() => {
                raise!(TypeError, "cannot use a unicode array to initialize an array with typecode '{code}'")
            }
            (_, Some(element)) if element != self.element => self.extend(t, ops::iter(t, source)?),
            _ if source.kind() == Kind::Bytes || source.cast::<ByteArray>().is_some() => {
                self.extend_from_bytes(t, &BytesLike::require(t, source)?)
            }
            _ => source.exact().map_or_else(|| self.extend(t, source), |list| self.extend_from_list(t, list)),
        }
    }

    pub fn repeated(&self, t: &Thread, count: i64) -> Result<TypedArray> {
        let (unit, count) = (self.contents(t), count.max(0) as usize);
        t.reserve(count, unit.len())?;
        Ok(TypedArray::filled(t, self.element, unit.len() * count, |room| {
            room[..unit.len()].copy_from_slice(unit);
            let mut done = unit.len();
            while done < room.len() {
                room.copy_within(..done.min(room.len() - done), done);
                done *= 2;
            }
        }))
    }

    /// Reverses the bytes of each item. Doing so to all the bytes too reverses the items instead.
    pub fn swap_bytes(&self, t: &Thread, is_whole_reversed: bool) {
        let mut bytes = self.storage.bytes(t);
        let all = bytes.edit(0..self.storage.len());
        all.chunks_mut(self.element.size).for_each(<[u8]>::reverse);
        if is_whole_reversed {
            all.reverse();
        }
    }
}
