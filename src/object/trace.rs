//! What each cell points to.

use super::{Gc, Kind, Name, Type, Value};
use crate::heap::{Marker, Raw};
use crate::sync::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Mutex, OnceLock};

/// Shows the collector every reference in a struct. `traced!` implements it field by field.
pub trait Trace {
    fn trace(&self, marker: &mut Marker);
}

/// Declares a struct that can live in the heap. A field is immutable (a `Value`, a `Gc`, a number), a `Field` or a
/// `Scalar`, or Rust data that is `Send` and so holds no value: a `Mutex`, `OnceLock`, `Arc` or `Box`.
macro_rules! traced {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $field_vis:vis $field:ident: $kind:ty),* $(,)? })+) => {$(
        $(#[$meta])*
        #[repr(C)]
        $vis struct $name { $($(#[$doc])* $field_vis $field: $kind),* }

        impl $crate::object::Trace for $name {
            #[inline]
            fn trace(&self, _marker: &mut $crate::heap::Marker) {
                $($crate::object::Trace::trace(&self.$field, _marker);)*
            }
        }
    )+};
}
pub(crate) use traced;

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        marker.visit(self.bits());
    }
}

impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        marker.visit(self.bits());
    }
}

impl Trace for Name {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        marker.visit(self.bits());
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        self.iter().for_each(|inner| inner.trace(marker));
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    #[inline(always)]
    fn trace(&self, marker: &mut Marker) {
        self.iter().for_each(|inner| inner.trace(marker));
    }
}

macro_rules! leaves {
    ($([$($generics:tt)*] $kind:ty),* $(,)?) => {$(
        impl<$($generics)*> Trace for $kind {
            #[inline(always)]
            fn trace(&self, _: &mut Marker) {}
        }
    )*};
}

leaves! {
    [] bool, [] u8, [] u16, [] u32, [] i32, [] u64, [] i64, [] usize, [] f64,
    [] AtomicBool, [] AtomicU32, [] AtomicU64, [] AtomicUsize,
    [T: Send] Mutex<T>, [T: Send + Sync] OnceLock<T>, [T: Send + Sync + ?Sized] std::sync::Arc<T>,
    [T: Send + Sync + ?Sized] Box<T>, [T: Sync + ?Sized] &'static T,
}

/// Traces a cell whose whole body is a `T`.
pub fn trace_body<T: Trace>(cell: Raw, marker: &mut Marker) {
    // SAFETY: this is reached only through the kind or the class of a cell that holds a `T`.
    unsafe { Gc::<T>::from_raw(cell) }.trace_fields(marker);
}

impl<T: Trace> Gc<T> {
    #[inline(always)]
    fn trace_fields(self, marker: &mut Marker) {
        self.get_ref().trace(marker);
    }
}

/// The heap's view of every cell.
pub fn trace_cell(cell: Raw, marker: &mut Marker) {
    let kind = Kind::of(cell);
    kind.trace_body(cell, marker);
    if !kind.is_internal() {
        let class = Type::of(cell);
        class.trace(marker);
        marker.visit_all(super::instance::added_words(cell, class));
    }
}
