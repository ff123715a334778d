//! What a class adds to the body of its native base: slots, a `__dict__` pointer, and inline values.
//!
//! ```text
//! header | native body | __slots__ and __dict__, base by base | inline values (only if the native base is `object`)
//!                      ^ layout.body_words                    ^ layout.fixed_words            header.words ^
//! ```
//! `header.words` is 0 once the values have moved to an unsplit dict, or if they never were inline.

use super::dict::Storing;
use super::*;
use crate::heap::{Raw, barrier, cell_size_for, needs_barrier};
use crate::protocol::split::{self, Moved, Stored};
use crate::protocol::word::Word;
use crate::sync::{Acquire, Relaxed, Release};

/// The bits of `header.flags`.
pub(super) mod flags {
    use super::{Raw, Relaxed};

    pub const INTERNED: u8 = 1;
    pub const WATCHED: u8 = 2;
    /// The collector knows that it has a `__del__`.
    pub const FINALIZES: u8 = 4;
    /// That has been called.
    pub const FINALIZED: u8 = 0x80;

    #[inline(always)]
    pub fn has(cell: Raw, flag: u8) -> bool {
        cell.header().flags.load(Relaxed) & flag != 0
    }

    /// Tells whether it was clear.
    #[inline]
    pub fn set(cell: Raw, flag: u8) -> bool {
        !has(cell, flag) && cell.header().flags.fetch_or(flag, Relaxed) & flag == 0
    }
}

traced! {
    /// The body of a plain `object`.
    pub struct Instance {}
}

/// # Safety
/// The cell has those words, and each is 0, a mark of a split dict or a value.
#[inline(always)]
unsafe fn words<'a>(cell: Raw, range: std::ops::Range<usize>) -> &'a [Word] {
    // SAFETY: the caller's.
    unsafe { std::slice::from_raw_parts((cell.address() as *const Word).add(range.start), range.len()) }
}

/// The slots and inline values of an object.
#[inline(always)]
pub(super) fn added_words<'a>(cell: Raw, class: Gc<Type>) -> &'a [Word] {
    let end = class.layout.fixed_words.max(cell.header().words.load(Relaxed).into());
    // SAFETY: every instance of the class has them.
    unsafe { words(cell, class.layout.body_words..end) }
}

impl Thread {
    /// An object of the class that `T` declares.
    #[inline(always)]
    #[allow(clippy::new_ret_no_self, clippy::wrong_self_convention, reason = "`t.new(body)` reads as Python does")]
    pub fn new<T: Object>(&self, body: T) -> Gc<T> {
        let class = self.class_of::<T>();
        let size = if T::KIND == Kind::Native { class.layout.fixed_words * 8 } else { Gc::<T>::END };
        // SAFETY: the class is `T`'s own, and the cell has room for its fixed words.
        let object = unsafe { Gc::init(self.mutator.allocate(size, class.bits(), T::KIND as u8, 0), body) };
        self.drop_when_dead(object);
        object
    }

    /// An object of a native class that shares the body `T`, or inherits it.
    #[inline]
    pub fn new_of<T: Object>(&self, def: &'static ClassDef, body: T) -> Gc<T> {
        let class = def.get(self);
        assert!(class.has_layout::<T>());
        // SAFETY: just checked.
        unsafe { self.with_tail(class, body, 0) }
    }

    /// An object of `class`, as `__new__` was asked for. Fails unless its instances have the body `T`.
    #[inline]
    pub fn new_as<T: Object>(&self, class: Gc<Type>, body: T) -> Result<Gc<T>> {
        class.check_layout::<T>()?;
        // SAFETY: just checked.
        Ok(self.adopt(unsafe { self.with_tail(class, body, 0) }))
    }

    /// An object with `tail` more bytes after its body.
    ///
    /// # Safety
    /// The instances of `class` have the body `T`, and no slots if there is a tail.
    #[inline(always)]
    pub(super) unsafe fn with_tail<T: Object>(&self, class: Gc<Type>, body: T, tail: usize) -> Gc<T> {
        let cell = self.mutator.allocate(class.layout.fixed_words * 8 + tail, class.bits(), class.layout.kind_byte, 0);
        // SAFETY: the caller's.
        let object = unsafe { Gc::init(cell, body) };
        self.drop_when_dead(object);
        object
    }

    /// As `with_tail`, for the core class of `T` itself, whose size is known.
    #[inline(always)]
    pub(super) fn exact_with_tail<T: Object>(&self, body: T, tail: usize) -> Gc<T> {
        const { assert!(!matches!(T::KIND, Kind::Native) && !std::mem::needs_drop::<T>()) };
        let cell = self.mutator.allocate(Gc::<T>::END + tail, self.class_of::<T>().bits(), T::KIND as u8, 0);
        // SAFETY: the cell has that kind, class and room.
        unsafe { Gc::init(cell, body) }
    }

    /// Tells the collector of a new object if its class has a `__del__`.
    #[inline]
    pub(super) fn adopt<T: Object>(&self, object: Gc<T>) -> Gc<T> {
        if object.class().has(ClassFlags::FINALIZES) {
            self.finalize_when_dead(object.into());
        }
        object
    }
}

impl Instance {
    /// An instance of a class whose native base is `object`.
    pub fn new(t: &Thread, class: Gc<Type>) -> Result<Gc<Instance>> {
        class.check_layout::<Instance>()?;
        // SAFETY: just checked.
        Ok(unsafe { Instance::with_words(t, class, class.instance_words()) })
    }

    /// # Safety
    /// The class's native base is `object`, and `words` is what its `instance_words` gave.
    #[inline(always)]
    pub unsafe fn with_words(t: &Thread, class: Gc<Type>, words: u8) -> Gc<Instance> {
        let size = class.layout.fixed_words.max(words.into()) * 8;
        // SAFETY: the body is empty.
        t.adopt(unsafe { Gc::from_raw(t.mutator.allocate_apart(size, class.bits(), class.layout.kind_byte, words)) })
    }
}

impl Type {
    /// Where the inline values of the next instance end, or 0 if it will have none.
    pub fn instance_words(&self) -> u8 {
        /// A class whose keys have grown past this through a few odd instances does not make them all large.
        const MAX_LEARNED_KEYS: usize = 64;
        if !self.layout.is_split {
            return 0;
        }
        let wanted = self.expected_keys.get().max(self.keys.get().counts.used().min(MAX_LEARNED_KEYS));
        let words = self.layout.fixed_words + if wanted == 0 { 5 } else { wanted };
        (cell_size_for(words * 8) / 8).min(u8::MAX.into()) as u8
    }
}

/// An instance whose values were inline a moment ago.
#[derive(Clone, Copy)]
pub struct Shape {
    object: Gc<Instance>,
    class: Gc<Type>,
    inline_count: usize,
}

impl Shape {
    /// `class` is the object's, loaded before this call: an object given a new class has already stopped being split.
    #[inline]
    pub fn of(object: Value, class: Gc<Type>) -> Option<Shape> {
        let object = object.cast::<Instance>()?;
        let words = usize::from(object.raw().header().words.load(Acquire));
        (words != 0).then(|| Shape { object, class, inline_count: words - class.layout.fixed_words })
    }

    pub(super) fn with_count(object: Gc<Instance>, class: Gc<Type>, inline_count: usize) -> Shape {
        Shape { object, class, inline_count }
    }

    pub(super) fn object(self) -> Gc<Instance> {
        self.object
    }

    pub(super) fn class(self) -> Gc<Type> {
        self.class
    }

    #[inline]
    pub fn inline<'a>(self) -> &'a [Word] {
        let first = self.class.layout.fixed_words;
        // SAFETY: the object was allocated with that many.
        unsafe { words(self.object.raw(), first..first + self.inline_count) }
    }

    pub(super) fn close(self) {
        self.object.raw().header().words.store(0, Release);
    }

    #[inline]
    pub fn get(self, name: Name) -> std::result::Result<Option<Value>, Moved> {
        self.class.key_index(name).map_or(Ok(None), |index| self.at(index))
    }

    #[inline]
    pub fn at(self, index: usize) -> std::result::Result<Option<Value>, Moved> {
        if let Some(slot) = self.inline().get(index) {
            // SAFETY: the protocol hands out only what was stored as a value.
            return Ok(split::load(slot)?.map(|bits| unsafe { Value::from_bits(bits) }));
        }
        let Some(dict) = self.object.value().dict_field(self.class).and_then(Field::get) else { return Ok(None) };
        dict.split().filter(|split| split.shape().object == self.object).ok_or(Moved)?.overflowed(index)
    }

    /// The value that the key ends up with, or `None` if the store needs the dict's lock.
    #[inline]
    pub(super) fn try_store(
        self,
        index: usize,
        value: Value,
        storing: Storing,
    ) -> std::result::Result<Option<Value>, Moved> {
        let inline = self.inline();
        let Some(slot) = inline.get(index) else { return Ok(None) };
        Ok(match split::store(inline, index, value.bits(), storing == Storing::Overwrite)? {
            Stored::Done => {
                barrier(self.object.raw(), slot, value.bits());
                Some(value)
            }
            // SAFETY: as in `at`.
            Stored::Kept(bits) => Some(unsafe { Value::from_bits(bits) }),
            Stored::OutOfOrder => None,
        })
    }
}

/// The attributes that an object holds itself. In each method, `class` is the object's.
impl Value {
    #[inline(always)]
    pub fn dict_field<'a>(self, class: Gc<Type>) -> Option<&'a Field<Option<Gc<Dict>>>> {
        let (cell, word) = (self.as_raw()?, class.layout.dict_word);
        debug_assert_eq!(word, Type::of(cell).layout.dict_word);
        // SAFETY: every class that the object has ever had keeps a dict pointer there.
        (word != 0).then(|| unsafe { &*(cell.address() as *const Field<_>).add(word) })
    }

    /// The object's `__dict__`, made on first use.
    pub fn own_dict(self, t: &Thread, class: Gc<Type>) -> Option<Gc<Dict>> {
        let make = || Shape::of(self, class).map_or_else(|| Dict::new(t), |shape| Dict::viewing(t, shape));
        Some(self.dict_field(class)?.get_or_init(make))
    }

    #[inline(always)]
    pub fn own_attr(self, t: &Thread, class: Gc<Type>, name: Name) -> Result<Option<Value>> {
        let inline = |shape: Shape| class.cached_key_index(t, name).map_or(Ok(None), |index| shape.at(index));
        if let Some(Ok(found)) = Shape::of(self, class).map(inline) {
            return Ok(found);
        }
        self.dict_field(class).and_then(Field::get).map_or(Ok(None), |dict| dict.get(t, name.into()))
    }

    /// As `own_attr`. Fails if only Python code could tell.
    #[inline(never)]
    pub fn peek_own_attr(self, class: Gc<Type>, name: Name) -> Option<Option<Value>> {
        let inline = Shape::of(self, class).and_then(|shape| shape.get(name).ok());
        inline.or_else(|| self.dict_field(class).and_then(Field::get).map_or(Some(None), |dict| dict.peek_name(name)))
    }

    /// Tells whether the object has anywhere to put it.
    pub fn set_own_attr(self, t: &Thread, class: Gc<Type>, name: Name, value: Value) -> Result<bool> {
        if let Some(shape) = Shape::of(self, class)
            && let Some(index) = class.shared_key(t, name)
            && let Ok(Some(_)) = shape.try_store(index, value, Storing::Overwrite)
        {
            return Ok(true);
        }
        self.own_dict(t, class).map_or(Ok(false), |dict| dict.set_name(t, name, value).map(|()| true))
    }

    /// Tells whether it was there.
    pub fn delete_own_attr(self, t: &Thread, class: Gc<Type>, name: Name) -> Result<bool> {
        if let Some(shape) = Shape::of(self, class)
            && let Some(slot) = class.key_index(name).and_then(|index| shape.inline().get(index))
            && let Ok(taken) = split::take(slot)
        {
            return Ok(taken.is_some());
        }
        self.own_dict(t, class).map_or(Ok(false), |dict| Ok(dict.remove(t, name.into())?.is_some()))
    }

    /// Moves any inline values to the object's dict. A safepoint.
    fn unsplit(self, t: &Thread, class: Gc<Type>) {
        if let Some(field) = self.dict_field(class) {
            let dict = if Shape::of(self, class).is_some() { self.own_dict(t, class) } else { field.get() };
            dict.inspect(|dict| dict.unsplit(t));
        }
    }

    /// Assigns `__dict__`. The old dict keeps the old values. Not for a module, whose dict is fixed.
    pub fn replace_dict(self, t: &Thread, dict: Gc<Dict>) {
        let class = self.class(t);
        assert!(self.kind() != Kind::Module);
        self.unsplit(t, class);
        dict.unsplit(t);
        self.dict_field(class).inspect(|field| field.set(Some(dict)));
    }

    /// Assigns `__class__`. Fails if the layouts differ.
    pub fn replace_class(self, t: &Thread, new: Gc<Type>) -> bool {
        let class = self.class(t);
        let Some(cell) = self.as_raw().filter(|_| class.shares_layout_with(new)) else { return false };
        if class != new {
            self.unsplit(t, class);
            cell.header().class.store(new.bits());
            barrier(cell, &cell.header().class, new.bits());
            if new.has(ClassFlags::FINALIZES) {
                t.finalize_when_dead(self);
            }
        }
        true
    }

    /// The `__slots__` member at `word`, if the object has one there.
    #[inline]
    pub fn slot_at(self, word: usize) -> Option<Slot> {
        let cell = self.as_raw()?;
        let layout = &Type::of(cell).get_ref().layout;
        let is_slot = (layout.body_words..layout.fixed_words).contains(&word) && word != layout.dict_word;
        is_slot.then_some(Slot { cell, word })
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    cell: Raw,
    word: usize,
}

impl Slot {
    /// # Safety
    /// The object's class has a `__slots__` member at `word`.
    #[inline(always)]
    pub unsafe fn unchecked(cell: Raw, word: usize) -> Slot {
        Slot { cell, word }
    }

    #[inline(always)]
    fn word<'a>(self) -> &'a Word {
        // SAFETY: `slot_at` or the caller of `unchecked` has seen to it.
        &(unsafe { words(self.cell, self.word..self.word + 1) })[0]
    }

    #[inline(always)]
    pub fn get(self) -> Option<Value> {
        // SAFETY: a slot is 0 or a value.
        unsafe { Value::from_word(self.word().load()) }
    }

    #[inline(always)]
    pub fn set(self, value: Value) {
        self.word().store(value.bits());
        barrier(self.cell, self.word(), value.bits());
    }

    /// Sets it if the collector need not be told, and so calls nothing.
    #[inline(always)]
    pub fn set_plainly(self, value: Value) -> Option<()> {
        (!needs_barrier(self.cell, value.bits())).then(|| self.word().store(value.bits()))
    }

    /// Unsets it, and tells whether it was set.
    pub fn delete(self) -> bool {
        self.word().swap(0) != 0
    }
}
