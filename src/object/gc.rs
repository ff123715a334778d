//! Typed pointers into the heap, and the fields of the structs that they point to.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{ClassDef, Kind, Name, Thread, Trace, Type, Value};
use crate::heap::{Header, Locked, Marker, Raw, barrier, barrier_at};
use crate::protocol::word::Word;
use crate::sync::{Acquire, AtomicU64, Relaxed, Release};

/// A struct that is the body of a Python object. `class!` implements it.
pub trait Object: Trace + Sized + 'static {
    const KIND: Kind;
    fn def() -> &'static ClassDef;
}

/// A pointer to a cell that holds a header, then a `T`.
#[repr(transparent)]
pub struct Gc<T>(Raw, PhantomData<*const T>);

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get_ref()
    }
}

impl<T> Gc<T> {
    /// The offset of the end of the `T`, where a variable part or a subclass's slots start.
    pub const END: usize = (size_of::<Header>() + size_of::<T>()).next_multiple_of(8);

    /// # Safety
    /// The cell holds a `T`.
    #[inline(always)]
    pub unsafe fn from_raw(raw: Raw) -> Gc<T> {
        Gc(raw, PhantomData)
    }

    #[inline(always)]
    pub fn raw(self) -> Raw {
        self.0
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.address() as u64
    }

    /// The body, for any lifetime: the reference keeps the cell alive as the pointer would.
    #[inline(always)]
    pub fn get_ref<'a>(self) -> &'a T {
        // SAFETY: the contract of `from_raw`.
        unsafe { &*((self.0.address() + size_of::<Header>()) as *const T) }
    }

    /// May be a safepoint, so read the object after it. Hold the lock across no other safepoint: no Python code, no poll.
    #[inline(always)]
    pub fn lock(self, t: &Thread) -> Locked<'_> {
        t.mutator.lock(self.0)
    }

    /// The variable part.
    ///
    /// # Safety
    /// The cell was allocated with room for `len` elements after the `T`, and they are valid.
    #[inline(always)]
    pub(super) unsafe fn tail<'a, E>(self, len: usize) -> &'a [E] {
        // SAFETY: the caller's.
        unsafe { std::slice::from_raw_parts((self.0.address() + Self::END) as *const E, len) }
    }

    /// # Safety
    /// As for `tail`, and the cell is not yet shared.
    #[inline(always)]
    pub(super) unsafe fn tail_mut<'a, E>(self, len: usize) -> &'a mut [E] {
        // SAFETY: the caller's.
        unsafe { std::slice::from_raw_parts_mut((self.0.address() + Self::END) as *mut E, len) }
    }

    /// # Safety
    /// The cell is new, has room for a `T`, and its kind and class say that it holds one.
    #[inline(always)]
    pub(super) unsafe fn init(raw: Raw, body: T) -> Gc<T> {
        const { assert!(align_of::<T>() <= size_of::<Header>()) };
        // SAFETY: the caller's.
        unsafe {
            ((raw.address() + size_of::<Header>()) as *mut T).write(body);
            Gc::from_raw(raw)
        }
    }
}

impl<T: Object> Gc<T> {
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the cell is a live object.
        unsafe { Value::from_bits(self.bits()) }
    }

    #[inline(always)]
    pub fn class(self) -> Gc<Type> {
        Type::of(self.0)
    }
}

/// What a [`Field`] can hold.
///
/// # Safety
/// The type is one word, which is 0 or a valid traced word.
pub unsafe trait Pointer: Copy {
    #[inline(always)]
    fn to_word(self) -> u64 {
        // SAFETY: the trait's.
        unsafe { std::mem::transmute_copy(&self) }
    }

    /// # Safety
    /// `word` came from `to_word`.
    #[inline(always)]
    unsafe fn of_word(word: u64) -> Self {
        // SAFETY: the caller's.
        unsafe { std::mem::transmute_copy(&word) }
    }
}

// SAFETY: each is a transparent non-zero word, and an `Option` of such a one uses 0 for `None`.
unsafe impl Pointer for Value {}
// SAFETY: as above.
unsafe impl Pointer for Option<Value> {}
// SAFETY: as above.
unsafe impl<T> Pointer for Gc<T> {}
// SAFETY: as above.
unsafe impl<T> Pointer for Option<Gc<T>> {}
// SAFETY: as above.
unsafe impl Pointer for Name {}

/// A mutable reference from one object to another: an atomic word with a write barrier.
///
/// The barrier finds the holder from the field's address, so a field is set only once its struct is in the heap.
#[repr(transparent)]
pub struct Field<T>(Word, PhantomData<T>);

impl<T: Pointer> Field<T> {
    #[inline(always)]
    pub fn new(value: T) -> Field<T> {
        Field(Word::new(value.to_word()), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: only a `T` is ever stored.
        unsafe { T::of_word(self.0.load()) }
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        self.0.store(value.to_word());
        self.barrier(value);
    }

    /// As `set`, sparing the barrier its search for the object that the field is a part of.
    #[inline(always)]
    pub(super) fn set_in<H>(&self, holder: Gc<H>, value: T) {
        self.0.store(value.to_word());
        barrier(holder.raw(), &self.0, value.to_word());
    }

    pub fn swap(&self, value: T) -> T {
        let before = self.0.swap(value.to_word());
        self.barrier(value);
        // SAFETY: as in `get`.
        unsafe { T::of_word(before) }
    }

    /// Stores `value` if the field is still `expected`.
    pub fn replace(&self, expected: T, value: T) -> bool {
        self.0.replace(expected.to_word(), value.to_word()).inspect(|()| self.barrier(value)).is_ok()
    }

    #[inline(always)]
    fn barrier(&self, value: T) {
        // SAFETY: a field that is set lies in the fixed part of a cell.
        unsafe { barrier_at(&self.0, value.to_word()) };
    }
}

impl<T> Field<Option<T>>
where
    Option<T>: Pointer,
    T: Copy,
{
    /// The value, made on first use. Racing callers all get the one winner.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> T {
        self.get().unwrap_or_else(|| {
            let made = make();
            if self.replace(None, Some(made)) { made } else { self.get().unwrap_or(made) }
        })
    }
}

impl<T> Default for Field<Option<T>> {
    #[inline(always)]
    fn default() -> Self {
        Field(Word::new(0), PhantomData)
    }
}

impl<T> Trace for Field<T> {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        marker.visit(self.0.load());
    }
}

/// A mutable number or flag of a shared object. Each read and write is atomic; to update one, hold the object's lock.
#[derive(Default)]
#[repr(transparent)]
pub struct Scalar<T>(AtomicU64, PhantomData<T>);

macro_rules! scalars {
    ($($kind:ty: $to_bits:expr, $from_bits:expr;)*) => {$(
        impl From<$kind> for Scalar<$kind> {
            #[inline(always)]
            fn from(value: $kind) -> Self {
                Scalar(AtomicU64::new($to_bits(value)), PhantomData)
            }
        }

        impl Scalar<$kind> {
            #[inline(always)]
            pub fn get(&self) -> $kind {
                $from_bits(self.0.load(Acquire))
            }

            #[inline(always)]
            pub fn set(&self, value: $kind) {
                self.0.store($to_bits(value), Release);
            }
        }
    )*};
}

scalars! {
    usize: |value| value as u64, |bits| bits as usize;
    i64: |value| value as u64, |bits| bits as i64;
    bool: u64::from, |bits| bits != 0;
}

impl Scalar<usize> {
    /// Adds one, atomically.
    pub fn increment(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}

impl<T> Trace for Scalar<T> {
    fn trace(&self, _: &mut Marker) {}
}
