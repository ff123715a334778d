//! The class `Decimal`.

use super::context::Context;
use super::operations::{self, PREDICATES, RARE_OPERATIONS, Work, normality, under};
use super::rounding::Rounding;
use super::text::{self, Notation};
use super::value::{self, Decimal, Operand};
use super::{call_rare, tuple_class};
use crate::builtins::numeric::{comparison_methods, convert_to};
use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;

class! {
    /// An exact decimal number, made from an int, a float, text, or a tuple of a sign, digits and an exponent.
    pub static DECIMAL = "decimal.Decimal" for Decimal,
        members [METHODS, OPERATORS, COMPARISONS, OPERATIONS, PREDICATES, RARE_OPERATIONS], flags [BASE],
        hasher value::hash;
}

impl IntoValue for Decimal {
    #[inline(always)]
    fn into_value(self, t: &Thread) -> Result<Value> {
        Ok(t.new(self).into())
    }
}

type Chosen = Option<Gc<Context>>;

#[inline(always)]
fn run(t: &Thread, context: Chosen, operation: impl FnOnce(&mut Work) -> Result<Value>) -> Result<Value> {
    under(t, Context::or_current(t, context), operation)
}

#[inline(always)]
fn operate(
    t: &Thread,
    a: Value,
    b: Value,
    operation: impl FnOnce(&mut Work, Operand, Operand) -> Result<Value>,
) -> Result<Value> {
    let (Some(a), Some(b)) = (Operand::of(t, a), Operand::of(t, b)) else { return Ok(Value::NOT_IMPLEMENTED) };
    run(t, None, |work| operation(work, a, b))
}

fn power(t: &Thread, base: Value, exponent: Value, modulus: Value) -> Result<Value> {
    match Operand::of(t, modulus) {
        None if !modulus.is_none() => Ok(Value::NOT_IMPLEMENTED),
        modulus => operate(t, base, exponent, |work, a, b| work.power(a, b, modulus)),
    }
}

fn format(t: &Thread, this: Gc<Decimal>, spec: Gc<Str>, locale: Option<Gc<Dict>>) -> Result<Value> {
    if spec.is_empty() {
        return to_str(t, &this).map(Value::from);
    }
    let lend = || call_rare(t, "format", &[this.into(), spec.into(), locale.into_value(t)?]);
    let text = if locale.is_none() { text::format(t, &this, spec.text())? } else { None };
    text.map_or_else(lend, |text| Ok(text.into()))
}

fn to_str(t: &Thread, this: &Decimal) -> Result<Gc<Str>> {
    text::print(t, this, Notation::Scientific, || Context::current(t))
}

macro_rules! operators {
    ($($name:ident $reflection:ident $operation:ident),+ $(,)?) => {
        methods! { OPERATORS: $(
            fn $name(t, this: Value, value: Value, /) -> Result<Value> {
                operate(t, this, value, |work, a, b| work.$operation(a, b))
            }

            fn $reflection(t, this: Value, value: Value, /) -> Result<Value> {
                operate(t, value, this, |work, a, b| work.$operation(a, b))
            }
        )+ }
    };
}

operators! {
    __add__ __radd__ add, __sub__ __rsub__ subtract, __mul__ __rmul__ multiply, __truediv__ __rtruediv__ divide,
    __floordiv__ __rfloordiv__ divide_int, __mod__ __rmod__ remainder, __divmod__ __rdivmod__ divmod,
}

comparison_methods!(COMPARISONS by value::compare);

methods! { OPERATIONS:
    fn __neg__(t, this: Operand) -> Result<Value> { run(t, None, |work| work.minus(this)) }
    fn __pos__(t, this: Operand) -> Result<Value> { run(t, None, |work| work.plus(this)) }
    fn __abs__(t, this: Operand) -> Result<Value> { run(t, None, |work| work.abs(this)) }
    fn __pow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power(t, this, value, r#mod)
    }
    fn __rpow__(t, this: Value, value: Value, r#mod: Value = Value::NONE, /) -> Result<Value> {
        power(t, value, this, r#mod)
    }

    fn __round__(t, this: Operand, ndigits: Option<Value> = None, /) -> Result<Value> {
        let Some(places) = ndigits else { return this.get().to_int(t, Rounding::HalfEven) };
        if !places.is_int() {
            raise!(TypeError, "optional arg must be an integer");
        }
        run(t, None, |work| work.round(this, ops::to_i64(t, places)?))
    }

    /// The number, rounded to the exponent of exp.
    fn quantize(
        t, this: Operand, exp: Operand, rounding: Option<Rounding> = None, context: Chosen = None
    ) -> Result<Value> {
        run(t, context, |work| work.rounding(rounding).quantize(this, exp))
    }
    /// The number, rounded to a whole one, with the signals of that.
    fn to_integral_exact(t, this: Operand, rounding: Option<Rounding> = None, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.rounding(rounding).to_integral_exact(this))
    }
    /// The number, rounded to a whole one, with no signal.
    fn to_integral_value(t, this: Operand, rounding: Option<Rounding> = None, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.rounding(rounding).to_integral_value(this))
    }
    /// The same as to_integral_value().
    fn to_integral(t, this: Operand, rounding: Option<Rounding> = None, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.rounding(rounding).to_integral_value(this))
    }
    /// The number, rounded and with no zeros at the end of its coefficient.
    fn normalize(t, this: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.normalize(this))
    }
    /// The square root.
    fn sqrt(t, this: Operand, context: Chosen = None) -> Result<Value> { run(t, context, |work| work.sqrt(this)) }
    /// -1, 0 or 1 as the number is less than the other, equal or greater. NaN if either is one.
    fn compare(t, this: Operand, other: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.compare(this, other))
    }
    /// The greater number, rounded. A number wins over a quiet NaN.
    fn max(t, this: Operand, other: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.max(this, other))
    }
    /// The lesser number, rounded. A number wins over a quiet NaN.
    fn min(t, this: Operand, other: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.min(this, other))
    }
    /// The number, with the other added to its exponent.
    fn scaleb(t, this: Operand, other: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.scaleb(this, other))
    }
    /// self * other + third, rounded once.
    fn fma(t, this: Operand, other: Operand, third: Operand, context: Chosen = None) -> Result<Value> {
        run(t, context, |work| work.fma(this, other, third))
    }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, value: Value = Value::small(0), context: Chosen = None) -> Result<Gc<Decimal>> {
        match value.exact::<Decimal>() {
            _ if class != t.class_of::<Decimal>() => t.new_as(class, operations::exactly(t, value, context)?),
            Some(same) => Ok(same),
            None => Ok(t.new(operations::exactly(t, value, context)?)),
        }
    }

    /// The exact value of a float or an int, with no FloatOperation.
    class fn from_float(t, class: Gc<Type>, f: Value, /) -> Result<Value> {
        convert_to(t, class, operations::of_int_or_float(t, f)?.into_value(t)?)
    }

    /// The exact value of a float, an int or a Decimal, with no FloatOperation.
    class fn from_number(t, class: Gc<Type>, number: Value, /) -> Result<Value> {
        match number.as_float() {
            Some(float) => convert_to(t, class, Decimal::of_float(t, float).into_value(t)?),
            None if number.exact::<Decimal>().is_some() => convert_to(t, class, number),
            None => convert_to(t, class, Operand::require(t, number)?.get().into_value(t)?),
        }
    }

    fn __str__(t, this: Gc<Decimal>) -> Result<Gc<Str>> { to_str(t, &this) }
    fn __repr__(t, this: Gc<Decimal>) -> Result<Gc<Str>> { text::repr(t, &this) }
    fn __format__(t, this: Gc<Decimal>, spec: Gc<Str>, locale: Option<Gc<Dict>> = None, /) -> Result<Value> {
        format(t, this, spec, locale)
    }
    fn __hash__(t, this: Value) -> Result<i64> {
        value::hash(this).ok_or_else(|| error!(TypeError, "Cannot hash a signaling NaN value"))
    }
    fn __bool__(t, this: Gc<Decimal>) -> bool { !this.is_zero() }
    fn __float__(t, this: Gc<Decimal>) -> Result<f64> { this.to_float(t) }
    fn __complex__(t, this: Gc<Decimal>) -> Result<Gc<Complex>> {
        Ok(t.new(Complex { real: this.to_float(t)?, imaginary: 0.0 }))
    }
    fn __int__(t, this: Gc<Decimal>) -> Result<Value> { this.to_int(t, Rounding::Down) }
    fn __trunc__(t, this: Gc<Decimal>) -> Result<Value> { this.to_int(t, Rounding::Down) }
    fn __floor__(t, this: Gc<Decimal>) -> Result<Value> { this.to_int(t, Rounding::Floor) }
    fn __ceil__(t, this: Gc<Decimal>) -> Result<Value> { this.to_int(t, Rounding::Ceiling) }
    fn __copy__(t, this: Value) -> Value { this }
    fn __deepcopy__(t, this: Value, memo: Value, /) -> Value { this }
    fn __reduce__(t, this: Gc<Decimal>) -> Result<(Gc<Type>, (Gc<Str>,))> { Ok((this.class(), (to_str(t, &this)?,))) }
    fn __sizeof__(t, this: Gc<Decimal>) -> usize { Gc::<Decimal>::END + this.magnitude().err().map_or(0, size_of_val) }
    get fn real(t, this: Value) -> Value { this }
    get fn imag(t, this: Value) -> Decimal { Decimal::of_word(0) }

    /// The number itself, since it is real.
    fn conjugate(t, this: Value) -> Value { this }
    /// The number itself, since it has only one encoding.
    fn canonical(t, this: Value) -> Value { this }
    /// True, since the number has only one encoding.
    fn is_canonical(t, this: Value) -> bool { true }
    /// Decimal(10)
    fn radix(t, this: Value) -> Decimal { Decimal::of_word(10) }
    /// The exponent of the first digit.
    fn adjusted(t, this: Gc<Decimal>) -> Result<i64> { this.adjusted() }
    /// The numerator and the positive denominator, in lowest terms.
    fn as_integer_ratio(t, this: Gc<Decimal>) -> Result<(Value, Value)> { this.to_ratio(t) }
    /// The sign, the digits and the exponent.
    fn as_tuple(t, this: Gc<Decimal>) -> Result<Gc<Tuple>> {
        Tuple::new_as(t, tuple_class(t)?, &text::to_parts(t, &this)?)
    }
    /// The number without its sign, not rounded.
    fn copy_abs(t, this: Gc<Decimal>) -> Decimal { this.with_sign(false) }
    /// The number with the other sign, not rounded.
    fn copy_negate(t, this: Gc<Decimal>) -> Decimal { this.with_sign(!this.is_negative) }
    /// The number with the sign of the other, not rounded.
    fn copy_sign(t, this: Gc<Decimal>, other: Operand, context: Chosen = None) -> Decimal {
        this.with_sign(other.get().is_negative)
    }
    /// Whether the two numbers have the same exponent.
    fn same_quantum(t, this: Gc<Decimal>, other: Operand, context: Chosen = None) -> bool {
        operations::same_quantum(*this, other.get())
    }
    /// Whether the number is finite, not zero and not subnormal.
    fn is_normal(t, this: Gc<Decimal>, context: Chosen = None) -> Result<bool> {
        Ok(normality(*this, Context::or_current(t, context))? == Some(true))
    }
    /// Whether the number is not zero, but its first digit is below Emin.
    fn is_subnormal(t, this: Gc<Decimal>, context: Chosen = None) -> Result<bool> {
        Ok(normality(*this, Context::or_current(t, context))? == Some(false))
    }
    /// The number as text, in engineering notation if it needs an exponent.
    fn to_eng_string(t, this: Gc<Decimal>, context: Chosen = None) -> Result<Gc<Str>> {
        text::print(t, &this, Notation::Engineering, || Context::or_current(t, context))
    }
}
