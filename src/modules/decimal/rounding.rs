//! Finite numbers, and how a result is made to fit a context.

use super::coefficient::{Coefficient, Halt, Rest, Step};
use super::signals::{CLAMPED, INEXACT, OVERFLOW, ROUNDED, SUBNORMAL, Signals, UNDERFLOW};
use crate::ops::native::prelude::*;

pub const MAX_PRECISION: i64 = 999_999_999_999_999_999;
/// Small enough that an `i64` holds the sum of several exponents and precisions.
pub const MAX_EXPONENT: i64 = MAX_PRECISION;
pub const MIN_TINY_EXPONENT: i64 = -MAX_EXPONENT - (MAX_PRECISION - 1);

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    UpFromZeroOrFive,
}

impl Rounding {
    /// In the order of their numbers.
    pub const ALL: [(Rounding, &str); 8] = [
        (Rounding::Up, "ROUND_UP"),
        (Rounding::Down, "ROUND_DOWN"),
        (Rounding::Ceiling, "ROUND_CEILING"),
        (Rounding::Floor, "ROUND_FLOOR"),
        (Rounding::HalfUp, "ROUND_HALF_UP"),
        (Rounding::HalfDown, "ROUND_HALF_DOWN"),
        (Rounding::HalfEven, "ROUND_HALF_EVEN"),
        (Rounding::UpFromZeroOrFive, "ROUND_05UP"),
    ];

    pub fn name(self) -> &'static str {
        Rounding::ALL[self as usize].1
    }

    #[inline(always)]
    fn goes_up(self, is_negative: bool, kept: &impl Coefficient, rest: Rest) -> bool {
        match self {
            _ if rest == Rest::Nothing => false,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !is_negative,
            Rounding::Floor => is_negative,
            Rounding::HalfUp => rest >= Rest::Half,
            Rounding::HalfDown => rest > Rest::Half,
            Rounding::HalfEven => rest > Rest::Half || rest == Rest::Half && kept.twos() == 0,
            Rounding::UpFromZeroOrFive => kept.is_multiple_of_five(),
        }
    }
}

impl FromValue for Rounding {
    #[inline]
    fn from_value(_: &Thread, value: Value) -> Result<Option<Rounding>> {
        let given = value.cast::<Str>().map_or(&[][..], |name| name.as_bytes());
        match Rounding::ALL.iter().find(|(_, name)| name.as_bytes() == given) {
            Some(&(rounding, _)) => Ok(Some(rounding)),
            None => raise!(
                TypeError,
                "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n   \
                 ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]"
            ),
        }
    }
}

/// `coefficient * 10^exponent`, with a sign.
#[derive(Clone)]
pub struct Number<C> {
    pub coefficient: C,
    pub exponent: i64,
    pub is_negative: bool,
}

impl<C: Coefficient> Number<C> {
    #[inline(always)]
    pub fn whole(coefficient: C, is_negative: bool) -> Number<C> {
        Number { coefficient, exponent: 0, is_negative }
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.coefficient.is_zero()
    }

    /// The exponent of the first digit.
    #[inline(always)]
    pub fn adjusted(&self) -> i64 {
        self.exponent + self.coefficient.digits() - 1
    }

    /// The number with that exponent, and the signals for the digits that it loses. All rounding happens here.
    #[inline(always)]
    pub fn rescaled(self, exponent: i64, rounding: Rounding) -> Step<(Number<C>, Signals)> {
        if exponent == self.exponent || self.is_zero() {
            return Ok((Number { exponent, ..self }, 0));
        } else if exponent < self.exponent {
            return Ok((
                Number { coefficient: self.coefficient.scaled(self.exponent - exponent)?, exponent, ..self },
                0,
            ));
        }
        let (kept, rest) = self.coefficient.cut(exponent - self.exponent)?;
        let coefficient = if rounding.goes_up(self.is_negative, &kept, rest) { kept.plus(&C::of(1))? } else { kept };
        Ok((Number { coefficient, exponent, ..self }, if rest == Rest::Nothing { ROUNDED } else { ROUNDED | INEXACT }))
    }

    /// The number with at most that many digits.
    #[inline(always)]
    pub fn shortened(self, digits: i64, rounding: Rounding) -> Step<(Number<C>, Signals)> {
        let exponent = self.exponent.max(self.adjusted() - digits + 1);
        let (mut short, signals) = self.rescaled(exponent, rounding)?;
        if short.coefficient.digits() > digits {
            (short.coefficient, short.exponent) = (short.coefficient.cut(1)?.0, exponent + 1);
        }
        Ok((short, signals))
    }

    /// The number, not zero, with as few zeros at its end as an exponent of at most `max_exponent` allows.
    #[inline(always)]
    pub fn stripped(mut self, max_exponent: i64) -> Step<Number<C>> {
        let mut room = (max_exponent - self.exponent).min(self.coefficient.twos()).min(self.coefficient.digits() - 1);
        let mut count = if room > 0 { 1 << room.ilog2() } else { 0 };
        while count > 0 {
            if count <= room
                && let (kept, Rest::Nothing) = self.coefficient.cut(count)?
            {
                (self.coefficient, self.exponent, room) = (kept, self.exponent + count, room - count);
            }
            count /= 2;
        }
        Ok(self)
    }
}

/// The settings of a context at one instant, and the signals of the operation that is using them.
#[derive(Clone, Copy)]
pub struct Rules {
    pub precision: i64,
    pub min_exponent: i64,
    pub max_exponent: i64,
    pub rounding: Rounding,
    pub clamps: bool,
    pub signals: Signals,
}

impl Rules {
    /// `Etiny()`
    #[inline(always)]
    pub fn tiny_exponent(&self) -> i64 {
        self.min_exponent - self.precision + 1
    }

    /// `Etop()`
    #[inline(always)]
    pub fn top_exponent(&self) -> i64 {
        self.max_exponent - self.precision + 1
    }

    /// The largest exponent that a result may have.
    pub fn last_exponent(&self) -> i64 {
        if self.clamps { self.top_exponent() } else { self.max_exponent }
    }

    /// Makes a result of a number that is exact, or `marked` and longer than the precision.
    #[inline(always)]
    pub fn fit<C: Coefficient>(&mut self, number: Number<C>) -> Step<Number<C>> {
        let digits = number.coefficient.digits();
        if number.exponent < self.min_exponent || number.exponent + digits > self.top_exponent() {
            self.fit_near_limits(number.coefficient, number.exponent, number.is_negative)
        } else if digits > self.precision {
            number.shortened(self.precision, self.rounding).map(|rounded| self.note(rounded))
        } else {
            Ok(number)
        }
    }

    #[inline(always)]
    pub fn note<C>(&mut self, (number, signals): (Number<C>, Signals)) -> Number<C> {
        self.signals |= signals;
        number
    }

    #[cold]
    fn fit_near_limits<C: Coefficient>(&mut self, coefficient: C, exponent: i64, is_negative: bool) -> Step<Number<C>> {
        let mut number = Number { coefficient, exponent, is_negative };
        if number.is_zero() {
            number.exponent = exponent.clamp(self.tiny_exponent(), self.last_exponent());
            return Ok(self.note((number.clone(), if number.exponent == exponent { 0 } else { CLAMPED })));
        } else if number.adjusted() < self.min_exponent {
            let (small, lost) = number.rescaled(exponent.max(self.tiny_exponent()), self.rounding)?;
            let underflow = if lost & INEXACT == 0 { 0 } else { UNDERFLOW };
            self.signals |= SUBNORMAL | lost | underflow | if small.is_zero() { CLAMPED } else { 0 };
            number = small;
        } else {
            number = number.shortened(self.precision, self.rounding).map(|rounded| self.note(rounded))?;
        }
        if number.adjusted() > self.max_exponent {
            self.signals |= OVERFLOW | INEXACT | ROUNDED;
            if self.rounding.goes_up(is_negative, &9, Rest::OverHalf) {
                return Err(Halt::Infinite(is_negative));
            }
            let nines = C::of(1).scaled(self.precision)?.minus(&C::of(1))?;
            Ok(Number { coefficient: nines, exponent: self.top_exponent(), is_negative })
        } else if number.exponent > self.last_exponent() {
            self.signals |= CLAMPED;
            Ok(number.rescaled(self.last_exponent(), self.rounding)?.0)
        } else {
            Ok(number)
        }
    }
}
