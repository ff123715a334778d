//! The numbers that do not fit a value word.

use dashu_int::{IBig, Sign, UBig};

use super::*;

traced! {
    /// An int past 49 bits, or an instance of a subclass. The limbs follow, least significant first, with no leading zero.
    pub struct Int {
        limb_count: u32,
        is_negative: bool,
        /// The `__dict__` of an instance of a subclass.
        pub(super) dict: Field<Option<Gc<Dict>>>,
    }

    /// A NaN, or an instance of a subclass.
    pub struct Float {
        pub value: f64,
    }

    pub struct Complex {
        pub real: f64,
        pub imaginary: f64,
    }
}

/// Any int, copied out of the heap.
#[derive(Clone, Debug, PartialEq)]
pub enum Integer {
    Word(i64),
    /// Never one that fits an `i64`.
    Big(IBig),
}

impl Integer {
    pub fn into_big(self) -> IBig {
        match self {
            Integer::Word(int) => int.into(),
            Integer::Big(big) => big,
        }
    }
}

impl Float {
    #[cold]
    pub(super) fn boxed_nan(value: f64) -> Value {
        Thread::current().new(Float { value }).into()
    }
}

impl Int {
    /// An instance of `class`, a subclass of `int`.
    pub fn new_as(t: &Thread, class: Gc<Type>, int: &IBig) -> Result<Gc<Int>> {
        class.check_layout::<Int>()?;
        let (sign, limbs) = int.as_sign_words();
        Ok(t.adopt(Int::make(t, class, sign == Sign::Negative, limbs)))
    }

    #[inline]
    fn make(t: &Thread, class: Gc<Type>, is_negative: bool, limbs: &[u64]) -> Gc<Int> {
        let limb_count = u32::try_from(limbs.len()).unwrap_or_else(|_| crate::scratch::OutOfMemory::raise());
        // SAFETY: the class has this layout, the tail has room, and the int is new.
        unsafe {
            let int = t.with_tail(class, Int { limb_count, is_negative, dict: Field::default() }, size_of_val(limbs));
            int.tail_mut(limbs.len()).copy_from_slice(limbs);
            int
        }
    }

    #[inline(always)]
    fn of_limbs<const N: usize>(t: &Thread, is_negative: bool, limbs: [u64; N]) -> Value {
        let int =
            t.exact_with_tail(Int { limb_count: N as u32, is_negative, dict: Field::default() }, size_of_val(&limbs));
        // SAFETY: the tail has room, and the int is new.
        unsafe { int.tail_mut(N) }.copy_from_slice(&limbs);
        int.into()
    }

    /// The int whose magnitude `fill` writes into `room` zeroed limbs.
    #[inline(always)]
    pub fn filled(t: &Thread, is_negative: bool, room: u32, fill: impl FnOnce(&mut [u64])) -> Value {
        let body = |limb_count| Int { limb_count, is_negative, dict: Field::default() };
        let int = t.exact_with_tail(body(room), room as usize * size_of::<u64>());
        // SAFETY: the tail has room, and the int is new.
        let limbs = unsafe { int.tail_mut::<u64>(room as usize) };
        fill(limbs);
        let count = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1);
        // SAFETY: the int is still new, and has no fewer limbs.
        let int = unsafe { Gc::init(int.raw(), body(count as u32)) };
        int.to_i128().and_then(|int| Value::try_small(int.try_into().ok()?)).unwrap_or(int.into())
    }

    pub fn is_negative(&self) -> bool {
        self.is_negative
    }
}

impl Gc<Int> {
    #[inline]
    pub fn limbs<'a>(self) -> &'a [u64] {
        // SAFETY: `make` wrote that many.
        unsafe { self.tail(self.limb_count as usize) }
    }

    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        let magnitude = match *self.limbs() {
            [] => 0,
            [low] => i128::from(low),
            [low, high] => i128::try_from(u128::from(high) << 64 | u128::from(low)).ok()?,
            _ => return None,
        };
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    pub fn to_big(self) -> IBig {
        IBig::from_parts(if self.is_negative { Sign::Negative } else { Sign::Positive }, UBig::from_words(self.limbs()))
    }
}

impl Value {
    #[inline(always)]
    pub fn int(t: &Thread, int: i64) -> Value {
        Value::try_small(int).unwrap_or_else(|| Value::from_i128(t, int.into()))
    }

    #[inline(never)]
    pub fn from_i128(t: &Thread, int: i128) -> Value {
        let magnitude = int.unsigned_abs();
        match (i64::try_from(int).ok().and_then(Value::try_small), [magnitude as u64, (magnitude >> 64) as u64]) {
            (Some(small), _) => small,
            (None, [low, 0]) => Int::of_limbs(t, int < 0, [low]),
            (None, limbs) => Int::of_limbs(t, int < 0, limbs),
        }
    }

    pub fn from_big(t: &Thread, int: &IBig) -> Value {
        let (sign, limbs) = int.as_sign_words();
        let boxed = || Int::make(t, t.class_of::<Int>(), sign == Sign::Negative, limbs).into();
        i64::try_from(int).ok().and_then(Value::try_small).unwrap_or_else(boxed)
    }

    /// Whether it is an instance of `int`, `bool` included.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self.kind(), Kind::Int | Kind::Bool)
    }

    /// An instance of `int` that fits. It does not call `__index__`.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.as_small().or_else(|| self.as_i128()?.try_into().ok())
    }

    #[inline(always)]
    pub fn as_i128(self) -> Option<i128> {
        let unboxed = self.as_small().or_else(|| self.as_bool().map(i64::from));
        unboxed.map(i128::from).or_else(|| self.cast::<Int>()?.to_i128())
    }

    /// Any instance of `int`.
    #[inline]
    pub fn as_integer(self) -> Option<Integer> {
        self.as_i64().map(Integer::Word).or_else(|| Some(Integer::Big(self.cast::<Int>()?.to_big())))
    }
}
