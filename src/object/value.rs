//! A Python value in one word.
//!
//! | Bits                     | Value                                        |
//! |--------------------------|----------------------------------------------|
//! | 0 to 3                   | none: unbound, and the marks of a split dict |
//! | 4 to 63                  | `None`, `False`, `True`, `...`, `NotImplemented` |
//! | up to 2^48               | the address of an object                     |
//! | from 2^49                | a float, its bits offset by 2^49             |
//! | top 15 bits set          | an int of 49 bits                            |
//!
//! Addresses are left as they are, so following one costs nothing and a conservative scan needs no decoding.

use std::marker::PhantomData;
use std::num::NonZeroU64;

use super::{Float, Gc, Kind, Object, Thread, Type};
use crate::bytecode::BinaryOp;
use crate::heap::{Raw, is_pointer};

const INT_SHIFT: u32 = 15;
const INT_TAG: u64 = !(u64::MAX >> INT_SHIFT);
const FLOAT_OFFSET: u64 = 1 << 49;

/// `==` is Python's `is`. It is not `Send`, which keeps it out of every container that the collector cannot see into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64, PhantomData<*const ()>);

impl Value {
    pub const NONE: Value = Value::immediate(8);
    pub const FALSE: Value = Value::immediate(16);
    pub const TRUE: Value = Value::immediate(17);
    pub const ELLIPSIS: Value = Value::immediate(24);
    pub const NOT_IMPLEMENTED: Value = Value::immediate(32);

    #[inline(always)]
    const fn immediate(bits: u64) -> Value {
        // SAFETY: every caller sets a bit, and makes no pointer.
        unsafe { Value::from_bits(bits) }
    }

    /// # Safety
    /// `bits` came from a value that is still alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        // SAFETY: no value is 0.
        Value(unsafe { NonZeroU64::new_unchecked(bits) }, PhantomData)
    }

    /// # Safety
    /// `bits` is 0, or as for `from_bits`.
    #[inline(always)]
    pub unsafe fn from_word(bits: u64) -> Option<Value> {
        NonZeroU64::new(bits).map(|bits| Value(bits, PhantomData))
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn bool(truth: bool) -> Value {
        Value::immediate(Value::FALSE.bits() | truth as u64)
    }

    /// An int that is known to fit, such as a length. Only the low 49 bits are kept.
    #[inline(always)]
    pub const fn small(int: i64) -> Value {
        Value::immediate(int as u64 | INT_TAG)
    }

    #[inline(always)]
    pub fn try_small(int: i64) -> Option<Value> {
        (int << INT_SHIFT >> INT_SHIFT == int).then_some(Value::small(int))
    }

    /// A NaN is boxed: its payload might read as another value, and `x is x` must not hold between two of them.
    #[inline(always)]
    pub fn float(float: f64) -> Value {
        if float.is_nan() { Float::boxed_nan(float) } else { Value::immediate(float.to_bits() + FLOAT_OFFSET) }
    }

    /// The four operations on unboxed numbers, as floats. A NaN that they give has no payload, so it needs no box.
    #[inline(always)]
    pub fn float_arithmetic(lhs: Value, rhs: Value, operator: BinaryOp) -> Option<Value> {
        let (lhs, rhs) = (lhs.as_unboxed_number()?, rhs.as_unboxed_number()?);
        let result = match operator {
            BinaryOp::Add => lhs + rhs,
            BinaryOp::Subtract => lhs - rhs,
            BinaryOp::Multiply => lhs * rhs,
            BinaryOp::Divide if rhs != 0.0 => lhs / rhs,
            _ => return None,
        };
        Some(Value::immediate(result.to_bits().wrapping_add(FLOAT_OFFSET)))
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self == Value::NONE
    }

    /// `None` as Rust's own.
    #[inline(always)]
    pub fn not_none(self) -> Option<Value> {
        (!self.is_none()).then_some(self)
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.bits() | 1 == Value::TRUE.bits()).then_some(self == Value::TRUE)
    }

    /// An unboxed int. See `as_i64` for bools and the rest.
    #[inline(always)]
    pub fn as_small(self) -> Option<i64> {
        (self.bits() >= INT_TAG).then(|| self.scaled() >> INT_SHIFT)
    }

    /// Two unboxed ints, scaled to fill a word so that the processor's overflow is their overflow.
    #[inline(always)]
    pub fn both_scaled(lhs: Value, rhs: Value) -> Option<(i64, i64)> {
        (lhs.bits() & rhs.bits() >= INT_TAG).then(|| (lhs.scaled(), rhs.scaled()))
    }

    #[inline(always)]
    fn scaled(self) -> i64 {
        (self.bits() << INT_SHIFT) as i64
    }

    #[inline(always)]
    pub fn unscale(scaled: i64) -> i64 {
        scaled >> INT_SHIFT
    }

    #[inline(always)]
    pub fn from_scaled(scaled: i64) -> Value {
        Value::immediate(scaled as u64 >> INT_SHIFT | INT_TAG)
    }

    #[inline(always)]
    pub fn as_unboxed_float(self) -> Option<f64> {
        let bits = self.bits().wrapping_sub(FLOAT_OFFSET);
        (bits < INT_TAG - FLOAT_OFFSET).then_some(f64::from_bits(bits))
    }

    /// An unboxed float or int. Every unboxed int is exact as a float.
    #[inline(always)]
    pub fn as_unboxed_number(self) -> Option<f64> {
        let Some(float) = self.as_unboxed_float() else {
            std::hint::cold_path();
            return self.as_small().map(|int| int as f64);
        };
        Some(float)
    }

    /// An instance of `float` or of a subclass.
    #[inline]
    pub fn as_float(self) -> Option<f64> {
        self.as_unboxed_float().or_else(|| self.cast::<Float>().map(|boxed| boxed.value))
    }

    #[inline(always)]
    pub fn as_raw(self) -> Option<Raw> {
        // SAFETY: a value that is an address is that of a live cell.
        is_pointer(self.bits()).then(|| unsafe { Raw::new(self.bits() as usize) })
    }

    /// The object as a `T`, if it is one or an instance of a subclass.
    #[inline(always)]
    pub fn cast<T: Object>(self) -> Option<Gc<T>> {
        self.as_raw().filter(|&raw| Kind::of(raw) == T::KIND).and_then(Value::with_body)
    }

    /// For a cell of `T`'s kind.
    #[inline(always)]
    fn with_body<T: Object>(raw: Raw) -> Option<Gc<T>> {
        // SAFETY: the kind, or the class's native base, says that the cell holds a `T`.
        (T::KIND != Kind::Native || Type::of(raw).layout.def.is(T::def())).then(|| unsafe { Gc::from_raw(raw) })
    }

    /// The object as a `T`, unless its class was written in Python and so may override anything.
    #[inline(always)]
    pub fn exact<T: Object>(self) -> Option<Gc<T>> {
        self.as_raw().filter(|raw| raw.header().kind == T::KIND as u8).and_then(Value::with_body)
    }

    /// The layout of the value: `Kind::List` for a list, and for an instance of a subclass.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.as_raw().map_or_else(|| self.immediate_kind(), Kind::of)
    }

    /// As `kind`, but `Kind::Instance` for every instance of a class written in Python.
    #[inline(always)]
    pub fn exact_kind(self) -> Kind {
        self.as_raw().map_or_else(|| self.immediate_kind(), Kind::exactly_of)
    }

    #[inline(always)]
    fn immediate_kind(self) -> Kind {
        match self {
            _ if self.bits() >= INT_TAG => Kind::Int,
            _ if self.bits() >= FLOAT_OFFSET => Kind::Float,
            Value::NONE => Kind::None,
            Value::ELLIPSIS => Kind::Ellipsis,
            Value::NOT_IMPLEMENTED => Kind::NotImplemented,
            _ => Kind::Bool,
        }
    }

    #[inline(always)]
    pub fn class(self, t: &Thread) -> Gc<Type> {
        self.as_raw().map_or_else(|| t.core_class(self.immediate_kind()), Type::of)
    }

    /// The name of the value's class, as error messages give it.
    #[cold]
    pub fn type_name(self) -> String {
        self.class(Thread::current()).display_name()
    }
}

impl<T: Object> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(object: Gc<T>) -> Value {
        object.value()
    }
}
