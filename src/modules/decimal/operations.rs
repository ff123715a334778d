//! Running an operation under a context, and the methods of `Context` that do so.
//!
//! An operation goes by the name of its method of `Context`. Under that name it is lent to the pure module when it is
//! seldom used, or when an operand is not finite.

use super::coefficient::Halt;
use super::context::Context;
use super::rounding::{MAX_EXPONENT, MIN_TINY_EXPONENT, Rounding, Rules};
use super::signals::{self, CONVERSION_SYNTAX, FLOAT_OPERATION, INVALID, Signals};
use super::text::{self, Notation};
use super::value::{Decimal, Form, Operand, at_either_width, unsupported};
use super::{arithmetic, call_rare};
use crate::ops::native::prelude::*;

/// An operation in progress. Its signals reach the context together, at its end.
pub struct Work<'t> {
    t: &'t Thread,
    context: Gc<Context>,
    rules: Rules,
}

#[inline(always)]
pub fn under<R>(t: &Thread, context: Gc<Context>, operation: impl FnOnce(&mut Work) -> Result<R>) -> Result<R> {
    let mut work = Work { t, context, rules: context.rules() };
    let result = operation(&mut work)?;
    if work.rules.signals != 0 {
        context.signal(t, work.rules.signals)?;
    }
    Ok(result)
}

/// The `Decimal` that a calculation gives, at whichever width it needs.
macro_rules! calculate {
    ($work:ident, $name:expr, [$($operand:ident),+] => $calculation:expr) => {
        at_either_width!($($operand),+ => Ok($work.t.new(Decimal::of($work.t, $calculation?)).into()))
            .or_else(|halt| $work.conclude(halt, $name, &[$($operand),+]))
    };
}

impl Work<'_> {
    #[inline(always)]
    pub fn rounding(&mut self, rounding: Option<Rounding>) -> &mut Self {
        self.rules.rounding = rounding.unwrap_or(self.rules.rounding);
        self
    }

    #[cold]
    fn conclude(&mut self, halt: Halt, name: &str, operands: &[Operand]) -> Result<Value> {
        let (result, signals) = match halt {
            Halt::Raised(error) => return Err(error),
            Halt::Rare | Halt::TooWide => return self.lend(name, operands),
            Halt::Infinite(is_negative) => (Decimal::infinity(is_negative), 0),
            Halt::Invalid(condition) => (Decimal::NAN, condition),
        };
        self.rules.signals |= signals;
        Ok(self.t.new(result).into())
    }

    pub fn lend(&mut self, name: &str, operands: &[Operand]) -> Result<Value> {
        let (t, signals) = (self.t, List::new(self.t));
        let mut arguments = Values::from_slice(t, &[Name::new(t, name).into(), self.context.into(), signals.into()]);
        operands.iter().for_each(|operand| arguments.push(t.new(operand.get()).into()));
        let result = call_rare(t, "calculate", &arguments)?;
        self.rules.signals |= signals::of_list(t, signals)?;
        Ok(result)
    }

    pub fn divmod(&mut self, a: Operand, b: Operand) -> Result<Value> {
        (self.divide_int(a, b)?, self.remainder(a, b)?).into_value(self.t)
    }

    pub fn power(&mut self, a: Operand, b: Operand, modulus: Option<Operand>) -> Result<Value> {
        match modulus {
            Some(modulus) => self.lend("power", &[a, b, modulus]),
            None => calculate!(self, "power", [a, b] => arithmetic::power(&mut self.rules, a, b)),
        }
    }

    /// `round(a, places)`
    #[inline]
    pub fn round(&mut self, a: Operand, places: i64) -> Result<Value> {
        if a.get().form != Form::Finite {
            return self.quantize(a, Operand::new(self.t, Decimal::of_word(1)));
        }
        calculate!(self, "quantize", [a] => arithmetic::quantize_at(&mut self.rules, a, places.saturating_neg()))
    }

    /// Rounds a number as `plus` does, but keeps the sign of a zero and lets a signaling NaN through.
    fn apply(&mut self, decimal: Decimal) -> Result<Value> {
        let has_payload = decimal.is_nan() && decimal.magnitude() != Ok(0);
        if has_payload && decimal.digits()? > self.rules.precision - i64::from(self.rules.clamps) {
            return self.conclude(Halt::Invalid(CONVERSION_SYNTAX), "", &[]);
        } else if decimal.form != Form::Finite {
            return Ok(self.t.new(decimal).into());
        }
        let a = Operand::new(self.t, decimal);
        calculate!(self, "plus", [a] => self.rules.fit(a))
    }
}

/// Declares operations that `arithmetic` has under the same names, as methods of `Work` and of `Context`.
macro_rules! operations {
    ($($(#[doc = $doc:literal])+ $name:ident($($operand:ident),+);)+) => {
        #[allow(clippy::wrong_self_convention, reason = "Python fixes the names")]
        impl Work<'_> {$(
            #[inline]
            pub fn $name(&mut self, $($operand: Operand),+) -> Result<Value> {
                let name = stringify!($name);
                calculate!(self, name, [$($operand),+] => arithmetic::$name(&mut self.rules, $($operand),+))
            }
        )+}

        methods! { pub CONTEXT_OPERATIONS: $(
            $(#[doc = $doc])+
            fn $name(t, this: Gc<Context>, $($operand: Operand,)+ /) -> Result<Value> {
                under(t, this, |work| work.$name($($operand),+))
            }
        )+ }
    };
}

operations! {
    /// The magnitude of a, rounded.
    abs(a);
    /// a + b
    add(a, b);
    /// -1, 0 or 1 as a is less than b, equal or greater. NaN if either is one.
    compare(a, b);
    /// a / b
    divide(a, b);
    /// a // b
    divide_int(a, b);
    /// a * b + c, rounded once.
    fma(a, b, c);
    /// The greater of a and b, rounded. A number wins over a quiet NaN.
    max(a, b);
    /// The lesser of a and b, rounded. A number wins over a quiet NaN.
    min(a, b);
    /// -a
    minus(a);
    /// a * b
    multiply(a, b);
    /// a, rounded and with no zeros at the end of its coefficient.
    normalize(a);
    /// +a
    plus(a);
    /// a, rounded to the exponent of b.
    quantize(a, b);
    /// a % b
    remainder(a, b);
    /// a, with b added to its exponent.
    scaleb(a, b);
    /// The square root of a.
    sqrt(a);
    /// a - b
    subtract(a, b);
    /// a, rounded to a whole number, with the signals of that.
    to_integral_exact(a);
    /// a, rounded to a whole number, with no signal.
    to_integral_value(a);
}

/// Declares operations that are always lent, as methods of `Context` and of `Decimal`.
macro_rules! rare_operations {
    ($($(#[doc = $doc:literal])+ $name:ident($($other:ident as $b:ident)?);)+) => {
        methods! { pub RARE_CONTEXT_OPERATIONS: $(
            $(#[doc = $doc])+
            fn $name(t, this: Gc<Context>, a: Operand, $($b: Operand,)? /) -> Result<Value> {
                under(t, this, |work| work.lend(stringify!($name), &[a, $($b)?]))
            }
        )+ }

        methods! { pub RARE_OPERATIONS: $(
            $(#[doc = $doc])+
            fn $name(t, this: Operand, $($other: Operand,)? context: Option<Gc<Context>> = None) -> Result<Value> {
                under(t, Context::or_current(t, context), |work| work.lend(stringify!($name), &[this, $($other)?]))
            }
        )+ }
    };
}

rare_operations! {
    /// As compare(), but any NaN signals.
    compare_signal(other as b);
    /// As compare(), in an order that tells all representations apart.
    compare_total(other as b);
    /// As compare_total(), without the signs.
    compare_total_mag(other as b);
    /// e to the power of the number.
    exp();
    /// The natural logarithm.
    ln();
    /// The logarithm in base ten.
    log10();
    /// The exponent of the first digit.
    logb();
    /// The digits that are 1 in both numbers.
    logical_and(other as b);
    /// Each 0 as 1, and each 1 as 0.
    logical_invert();
    /// The digits that are 1 in either number.
    logical_or(other as b);
    /// The digits that are 1 in just one number.
    logical_xor(other as b);
    /// The number of greater magnitude.
    max_mag(other as b);
    /// The number of lesser magnitude.
    min_mag(other as b);
    /// The next smaller number that the context can hold.
    next_minus();
    /// The next larger number that the context can hold.
    next_plus();
    /// The next number in the direction of the other.
    next_toward(other as b);
    /// The sign and the class of the number, such as '+Normal'.
    number_class();
    /// What is left after taking away the nearest multiple of the other.
    remainder_near(other as b);
    /// The digits, rotated to the left by the other.
    rotate(other as b);
    /// The digits, shifted to the left by the other.
    shift(other as b);
}

/// `value` as it is written, with the signals of reading it. If `is_lenient`, text may have spaces and underscores.
#[inline(always)]
fn read(t: &Thread, value: Value, is_lenient: bool) -> Result<(Decimal, Signals)> {
    Ok(match value.kind() {
        Kind::Str if let Some(string) = value.cast::<Str>() => {
            text::parse(t, string.text(), is_lenient)?.map_or((Decimal::NAN, CONVERSION_SYNTAX), |parsed| (parsed, 0))
        }
        Kind::Int | Kind::Bool => (Decimal::of_int(t, value), 0),
        Kind::Tuple | Kind::List => (text::of_parts(t, value)?, 0),
        _ if let Some(float) = value.as_float() => (Decimal::of_float(t, float), FLOAT_OPERATION),
        _ => (*value.cast::<Decimal>().ok_or_else(|| unsupported(value))?, 0),
    })
}

/// What `Decimal(value)` holds. The context only takes the signals.
#[inline(always)]
pub fn exactly(t: &Thread, value: Value, context: Option<Gc<Context>>) -> Result<Decimal> {
    let (mut decimal, mut signals) = read(t, value, true)?;
    if decimal.exponent < MIN_TINY_EXPONENT || decimal.exponent > 0 && decimal.adjusted()? > MAX_EXPONENT {
        (decimal, signals) = (Decimal::NAN, INVALID);
    }
    if signals != 0 {
        Context::or_current(t, context).signal(t, signals)?;
    }
    Ok(decimal)
}

pub fn of_int_or_float(t: &Thread, number: Value) -> Result<Decimal> {
    let of_int = || number.is_int().then(|| Decimal::of_int(t, number));
    let decimal = number.as_float().map(|float| Decimal::of_float(t, float)).or_else(of_int);
    decimal.ok_or_else(|| error!(TypeError, "argument must be int or float"))
}

/// Whether a number is at least as large as `Emin` allows, if it is finite and not zero.
pub fn normality(decimal: Decimal, context: Gc<Context>) -> Result<Option<bool>> {
    let has_size = decimal.form == Form::Finite && !decimal.is_zero();
    Ok(has_size.then_some(decimal.adjusted()? >= context.rules().min_exponent))
}

pub fn same_quantum(a: Decimal, b: Decimal) -> bool {
    a.is_nan() && b.is_nan() || a.form == b.form && a.exponent == b.exponent
}

fn only_decimal(value: Value) -> Result<Gc<Decimal>> {
    value.cast().ok_or_else(|| error!(TypeError, "argument must be a Decimal"))
}

methods! { pub CONTEXT_QUERIES:
    /// A Decimal of the number or text, rounded to this context.
    fn create_decimal(t, this: Gc<Context>, num: Value = Value::small(0), /) -> Result<Value> {
        let (decimal, signals) = read(t, num, false)?;
        this.signal(t, signals)?;
        under(t, this, |work| work.apply(decimal))
    }

    /// A Decimal of a float or an int, rounded to this context, with no FloatOperation.
    fn create_decimal_from_float(t, this: Gc<Context>, f: Value, /) -> Result<Value> {
        under(t, this, |work| work.apply(of_int_or_float(t, f)?))
    }

    /// a ** b, reduced by modulo if there is one.
    fn power(t, this: Gc<Context>, a: Operand, b: Operand, modulo: Option<Operand> = None) -> Result<Value> {
        under(t, this, |work| work.power(a, b, modulo))
    }

    fn _apply(t, this: Gc<Context>, a: Operand, /) -> Result<Value> {
        under(t, this, |work| if a.get().is_nan() { work.lend("_apply", &[a]) } else { work.apply(a.get()) })
    }

    /// (a // b, a % b)
    fn divmod(t, this: Gc<Context>, a: Operand, b: Operand, /) -> Result<Value> {
        under(t, this, |work| work.divmod(a, b))
    }
    /// The same as to_integral_value().
    fn to_integral(t, this: Gc<Context>, a: Operand, /) -> Result<Value> {
        under(t, this, |work| work.to_integral_value(a))
    }
    /// a as text, in scientific notation if it needs an exponent.
    fn to_sci_string(t, this: Gc<Context>, a: Operand, /) -> Result<Gc<Str>> {
        text::print(t, &a.get(), Notation::Scientific, || this)
    }
    /// a as text, in engineering notation if it needs an exponent.
    fn to_eng_string(t, this: Gc<Context>, a: Operand, /) -> Result<Gc<Str>> {
        text::print(t, &a.get(), Notation::Engineering, || this)
    }
    /// a as a Decimal, not rounded.
    fn copy_decimal(t, this: Value, a: Operand, /) -> Decimal { a.get() }
    /// a without its sign, not rounded.
    fn copy_abs(t, this: Value, a: Operand, /) -> Decimal { a.get().with_sign(false) }
    /// a with the other sign, not rounded.
    fn copy_negate(t, this: Value, a: Operand, /) -> Decimal { a.get().with_sign(!a.get().is_negative) }
    /// a with the sign of b, not rounded.
    fn copy_sign(t, this: Value, a: Operand, b: Operand, /) -> Decimal { a.get().with_sign(b.get().is_negative) }
    /// Whether a and b have the same exponent.
    fn same_quantum(t, this: Value, a: Operand, b: Operand, /) -> bool { same_quantum(a.get(), b.get()) }
    /// a itself, since a Decimal has only one encoding.
    fn canonical(t, this: Value, a: Value, /) -> Result<Gc<Decimal>> { only_decimal(a) }
    /// True, since a Decimal has only one encoding.
    fn is_canonical(t, this: Value, a: Value, /) -> Result<bool> { only_decimal(a).map(|_| true) }
    /// Decimal(10)
    fn radix(t, this: Value) -> Decimal { Decimal::of_word(10) }
    /// Whether a is finite, not zero and not subnormal.
    fn is_normal(t, this: Gc<Context>, a: Operand, /) -> Result<bool> { Ok(normality(a.get(), this)? == Some(true)) }
    /// Whether a is not zero, but its first digit is below Emin.
    fn is_subnormal(t, this: Gc<Context>, a: Operand, /) -> Result<bool> {
        Ok(normality(a.get(), this)? == Some(false))
    }
}

/// Declares tests of a number, as methods of `Context` and of `Decimal`.
macro_rules! predicates {
    ($($(#[doc = $doc:literal])+ $name:ident = |$number:ident| $test:expr;)+) => {
        methods! { pub CONTEXT_PREDICATES: $(
            $(#[doc = $doc])+
            fn $name(t, this: Value, a: Operand, /) -> bool { let $number = a.get(); $test }
        )+ }
        methods! { pub PREDICATES: $($(#[doc = $doc])+ fn $name(t, $number: Gc<Decimal>) -> bool { $test })+ }
    };
}

predicates! {
    /// Whether the number is neither an infinity nor a NaN.
    is_finite = |this| this.form == Form::Finite;
    /// Whether the number is an infinity.
    is_infinite = |this| this.form == Form::Infinite;
    /// Whether the number is a NaN of either kind.
    is_nan = |this| this.is_nan();
    /// Whether the number is a quiet NaN.
    is_qnan = |this| this.form == Form::Quiet;
    /// Whether the number is a signaling NaN.
    is_snan = |this| this.form == Form::Signaling;
    /// Whether the number has a minus sign, as a zero or a NaN may.
    is_signed = |this| this.is_negative;
    /// Whether the number is a zero.
    is_zero = |this| this.is_zero();
}
