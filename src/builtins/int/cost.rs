//! The one gate for arithmetic on big ints, which cannot be interrupted once it has begun.

use crate::object::{Result, Thread};

/// Anything quicker than this holds up a collection for less than leaving the runtime would cost.
const BRIEF_NANOSECONDS: usize = 20_000;

/// An estimate of what an operation takes.
#[derive(Clone, Copy)]
pub struct Cost {
    /// The size of the result.
    pub limbs: usize,
    pub nanoseconds: usize,
}

impl Cost {
    pub fn linear(limbs: usize) -> Cost {
        Cost { limbs, nanoseconds: limbs }
    }

    /// Multiplying is quadratic for short operands and tends to `n log n` for long ones.
    pub fn product(lhs_limbs: usize, rhs_limbs: usize) -> Cost {
        let (short, long) = (lhs_limbs.min(rhs_limbs).max(1), lhs_limbs.max(rhs_limbs));
        let per_limb = short.min(16 * (short.ilog2() as usize + 1));
        Cost { limbs: short.saturating_add(long), nanoseconds: long.saturating_mul(per_limb) }
    }

    pub fn quotient(dividend_limbs: usize, divisor_limbs: usize) -> Cost {
        Cost::product(dividend_limbs.saturating_sub(divisor_limbs), divisor_limbs).times(3)
    }

    /// Building a number of `bits` from ever larger products, as a power is built.
    pub fn growing_to(bits: usize) -> Cost {
        Cost::product(bits / 128, bits / 128).times(2)
    }

    pub fn times(self, count: usize) -> Cost {
        Cost { nanoseconds: self.nanoseconds.saturating_mul(count), ..self }
    }

    /// Runs `work`, which sees only copies of its operands. A safepoint.
    #[inline]
    pub fn spend<R>(self, t: &Thread, work: impl FnOnce() -> R + Send) -> Result<R> {
        if self.nanoseconds < BRIEF_NANOSECONDS {
            return Ok(work());
        }
        t.afford(self.nanoseconds)?;
        t.reserve(self.limbs, size_of::<u64>())?;
        t.poll()?;
        Ok(t.outside(work))
    }
}
