//! `Context`, and the current one, which is the value of a context variable.

use std::ops::RangeInclusive;

use super::operations::{CONTEXT_OPERATIONS, CONTEXT_PREDICATES, CONTEXT_QUERIES, RARE_CONTEXT_OPERATIONS};
use super::rounding::{MAX_EXPONENT, MAX_PRECISION, Rounding, Rules};
use super::signals::{self, CLAMPED, DIVISION_BY_ZERO, EVERY_SIGNAL, INVALID, OVERFLOW, Signals, UNDERFLOW};
use crate::modules::contextvars::ContextVar;
use crate::ops::native::prelude::*;
use crate::sync::{AtomicU32, Relaxed};

const MAX_IEEE_BITS: i64 = 512;

traced! {
    pub struct Context {
        precision: Scalar<i64>,
        min_exponent: Scalar<i64>,
        max_exponent: Scalar<i64>,
        rounding: Scalar<usize>,
        clamps: Scalar<bool>,
        pub has_capitals: Scalar<bool>,
        pub flags: AtomicU32,
        pub traps: AtomicU32,
    }

    struct Manager {
        inner: Gc<Context>,
        outer: Gc<Context>,
    }
}

class! {
    /// The precision, rounding and limits of arithmetic, the signals that raise, and those that have occurred.
    pub static CONTEXT = "decimal.Context" for Context,
        members [METHODS, ATTRIBUTES, CONTEXT_OPERATIONS, RARE_CONTEXT_OPERATIONS, CONTEXT_QUERIES, CONTEXT_PREDICATES],
        flags [BASE];
    static MANAGER = "decimal.ContextManager" for Manager, members [MANAGER_METHODS];
}

#[inline(always)]
fn variable(t: &Thread) -> Gc<ContextVar> {
    static VARIABLE: PerRuntime<Gc<ContextVar>> = PerRuntime::new();
    VARIABLE.get_or_init(t, || ContextVar::new(t, "current_context"))
}

/// `DefaultContext`, `BasicContext` and `ExtendedContext`.
fn templates(t: &Thread) -> [Gc<Context>; 3] {
    static TEMPLATES: [PerRuntime<Gc<Context>>; 3] = [const { PerRuntime::new() }; 3];
    const ERRORS: Signals = INVALID | DIVISION_BY_ZERO | OVERFLOW;
    const SETTINGS: [(i64, Rounding, Signals); 3] = [
        (28, Rounding::HalfEven, ERRORS),
        (9, Rounding::HalfUp, ERRORS | UNDERFLOW | CLAMPED),
        (9, Rounding::HalfEven, 0),
    ];
    std::array::from_fn(|at| {
        let (precision, rounding, traps) = SETTINGS[at];
        let rules =
            Rules { precision, min_exponent: -999_999, max_exponent: 999_999, rounding, clamps: false, signals: 0 };
        TEMPLATES[at].get_or_init(t, || t.new(Context::new(rules, true, traps)))
    })
}

fn within(t: &Thread, value: Value, range: RangeInclusive<i64>, complaint: &str) -> Result<i64> {
    if !value.is_int() {
        raise!(TypeError, "an integer is required");
    }
    Some(ops::to_i64(t, value)?).filter(|int| range.contains(int)).ok_or_else(|| error!(ValueError, "{complaint}"))
}

impl Context {
    #[inline]
    fn new(rules: Rules, has_capitals: bool, traps: Signals) -> Context {
        Context {
            precision: rules.precision.into(),
            min_exponent: rules.min_exponent.into(),
            max_exponent: rules.max_exponent.into(),
            rounding: (rules.rounding as usize).into(),
            clamps: rules.clamps.into(),
            has_capitals: has_capitals.into(),
            flags: rules.signals.into(),
            traps: traps.into(),
        }
    }

    #[inline]
    fn with_flags(&self, signals: Signals) -> Context {
        Context::new(Rules { signals, ..self.rules() }, self.has_capitals.get(), self.traps.load(Relaxed))
    }

    fn copy(&self, t: &Thread) -> Gc<Context> {
        t.new(self.with_flags(self.flags.load(Relaxed)))
    }

    #[inline(always)]
    pub fn current(t: &Thread) -> Gc<Context> {
        variable(t).current(t).and_then(Value::cast).unwrap_or_else(|| Context::first(t))
    }

    #[inline(always)]
    pub fn or_current(t: &Thread, chosen: Option<Gc<Context>>) -> Gc<Context> {
        if let Some(context) = chosen { context } else { Context::current(t) }
    }

    #[cold]
    fn first(t: &Thread) -> Gc<Context> {
        install(t, templates(t)[0])
    }

    #[inline(always)]
    pub fn rules(&self) -> Rules {
        Rules {
            precision: self.precision.get(),
            min_exponent: self.min_exponent.get(),
            max_exponent: self.max_exponent.get(),
            rounding: Rounding::ALL[self.rounding.get() % Rounding::ALL.len()].0,
            clamps: self.clamps.get(),
            signals: 0,
        }
    }

    /// Sets flags. Threads may share a context, so this writes only if one is new.
    #[inline(always)]
    pub fn flag(&self, signals: Signals) {
        if signals & EVERY_SIGNAL & !self.flags.load(Relaxed) != 0 {
            self.flags.fetch_or(signals & EVERY_SIGNAL, Relaxed);
        }
    }

    /// Sets flags, and raises if one is trapped.
    #[inline(always)]
    pub fn signal(&self, t: &Thread, signals: Signals) -> Result<()> {
        self.flag(signals);
        let traps = self.traps.load(Relaxed);
        if signals & traps == 0 { Ok(()) } else { Err(signals::trap(t, signals, traps)) }
    }

    #[inline]
    fn set(&self, t: &Thread, name: &[u8], value: Value) -> Result<()> {
        let int = |range, complaint| within(t, value, range, complaint);
        match name {
            b"prec" => self.precision.set(int(1..=MAX_PRECISION, "valid range for prec is [1, MAX_PREC]")?),
            b"Emin" => self.min_exponent.set(int(-MAX_EXPONENT..=0, "valid range for Emin is [MIN_EMIN, 0]")?),
            b"Emax" => self.max_exponent.set(int(0..=MAX_EXPONENT, "valid range for Emax is [0, MAX_EMAX]")?),
            b"capitals" => self.has_capitals.set(int(0..=1, "valid values for capitals are 0 or 1")? == 1),
            b"clamp" => self.clamps.set(int(0..=1, "valid values for clamp are 0 or 1")? == 1),
            b"rounding" => self.rounding.set(Rounding::require(t, value)? as usize),
            b"flags" => self.flags.store(signals::of_mapping(t, value)?, Relaxed),
            b"traps" => self.traps.store(signals::of_mapping(t, value)?, Relaxed),
            _ => raise!(TypeError, "localcontext() got an unexpected keyword argument '{}'", name.escape_ascii()),
        }
        Ok(())
    }

    /// As `set`, for an argument: `None` changes nothing, and signals may come as a list.
    fn configure(&self, t: &Thread, name: &[u8], value: Value) -> Result<()> {
        match (name, value.cast::<List>()) {
            (b"flags", Some(list)) => Ok(self.flags.store(signals::of_list(t, list)?, Relaxed)),
            (b"traps", Some(list)) => Ok(self.traps.store(signals::of_list(t, list)?, Relaxed)),
            _ => value.not_none().map_or(Ok(()), |value| self.set(t, name, value)),
        }
    }
}

/// Makes `context` the current one, or a clean copy of it if it is a template.
fn install(t: &Thread, context: Gc<Context>) -> Gc<Context> {
    let context = if templates(t).contains(&context) { t.new(context.with_flags(0)) } else { context };
    variable(t).assign(t, context.into());
    context
}

fn interchange_context(bits: i64) -> Result<Context> {
    if !(1..=MAX_IEEE_BITS).contains(&bits) || bits % 32 != 0 {
        raise!(ValueError, "argument must be a multiple of 32, with a maximum of {MAX_IEEE_BITS}");
    }
    let (precision, max_exponent, rounding) = (9 * (bits / 32) - 2, 3 << (bits / 16 + 3), Rounding::HalfEven);
    let rules = Rules { precision, min_exponent: 1 - max_exponent, max_exponent, rounding, clamps: true, signals: 0 };
    Ok(Context::new(rules, true, 0))
}

fn describe(context: &Context) -> String {
    let Rules { precision, min_exponent, max_exponent, rounding, clamps, .. } = context.rules();
    let [flags, traps] = [&context.flags, &context.traps].map(|word| signals::names(word.load(Relaxed)));
    let (rounding, capitals, clamp) = (rounding.name(), u8::from(context.has_capitals.get()), u8::from(clamps));
    format!(
        "Context(prec={precision}, rounding={rounding}, Emin={min_exponent}, Emax={max_exponent}, \
         capitals={capitals}, clamp={clamp}, flags=[{flags}], traps=[{traps}])"
    )
}

/// The arguments of the constructor that would make its like.
fn arguments_of(t: &Thread, context: &Context) -> Gc<Tuple> {
    let Rules { precision, min_exponent, max_exponent, rounding, clamps, .. } = context.rules();
    let [flags, traps] = [&context.flags, &context.traps].map(|word| signals::to_list(t, word.load(Relaxed)).into());
    let ints = [precision, min_exponent, max_exponent, context.has_capitals.get().into(), clamps.into()];
    let [precision, min, max, capitals, clamp] = ints.map(|int| Value::int(t, int));
    Tuple::new(t, &[precision, Name::new(t, rounding.name()).into(), min, max, capitals, clamp, flags, traps])
}

functions! { pub FUNCTIONS:
    const fn IEEE_CONTEXT_MAX_BITS(t) -> i64 { MAX_IEEE_BITS }
    const fn DefaultContext(t) -> Gc<Context> { templates(t)[0] }
    const fn BasicContext(t) -> Gc<Context> { templates(t)[1] }
    const fn ExtendedContext(t) -> Gc<Context> { templates(t)[2] }

    /// The context of the IEEE 754 interchange format of that many bits.
    fn IEEEContext(t, bits: i64, /) -> Result<Gc<Context>> { Ok(t.new(interchange_context(bits)?)) }

    /// The current context.
    fn getcontext(t) -> Gc<Context> { Context::current(t) }

    /// Make a context the current one.
    fn setcontext(t, context: Value, /) -> Result<()> {
        install(t, context.cast().ok_or_else(|| error!(TypeError, "argument must be a context"))?);
        Ok(())
    }

    /// A context manager under which a copy of ctx, with the given attributes, is the current context.
    fn localcontext(t, ctx: Option<Gc<Context>> = None, **kwargs) -> Result<Gc<Manager>> {
        let inner = Context::or_current(t, ctx).copy(t);
        kwargs.iter().try_for_each(|(name, value)| inner.configure(t, name.as_bytes(), value))?;
        Ok(t.new(Manager { inner, outer: Context::current(t) }))
    }
}

methods! { MANAGER_METHODS:
    fn __enter__(t, this: Gc<Manager>) -> Gc<Context> { install(t, this.inner) }
    fn __exit__(t, this: Gc<Manager>, *exception) -> () { install(t, this.outer); }
}

macro_rules! attributes {
    ($($name:ident: $kind:ty = |$t:ident, $this:ident| $read:expr;)+) => {
        methods! { ATTRIBUTES: $(
            get fn $name($t, $this: Gc<Context>) -> $kind { $read }

            set fn $name(t, this: Gc<Context>, value: Option<Value> = None) -> Result<()> {
                let value = value.ok_or_else(|| error!(AttributeError, "context attributes cannot be deleted"))?;
                this.set(t, stringify!($name).as_bytes(), value)
            }
        )+ }
    };
}

attributes! {
    prec: i64 = |t, this| this.precision.get();
    Emin: i64 = |t, this| this.min_exponent.get();
    Emax: i64 = |t, this| this.max_exponent.get();
    capitals: u8 = |t, this| this.has_capitals.get().into();
    clamp: u8 = |t, this| this.clamps.get().into();
    rounding: Name = |t, this| Name::new(t, this.rules().rounding.name());
    flags: Result<Value> = |t, this| signals::view(t, this, false);
    traps: Result<Value> = |t, this| signals::view(t, this, true);
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Context>> {
        t.new_as(class, templates(t)[0].with_flags(0))
    }

    fn __init__(
        t, this: Gc<Context>, prec: Value = Value::NONE, rounding: Value = Value::NONE, Emin: Value = Value::NONE,
        Emax: Value = Value::NONE, capitals: Value = Value::NONE, clamp: Value = Value::NONE,
        flags: Value = Value::NONE, traps: Value = Value::NONE
    ) -> Result<()> {
        let names = ["prec", "rounding", "Emin", "Emax", "capitals", "clamp", "flags", "traps"];
        let mut settings = names.into_iter().zip([prec, rounding, Emin, Emax, capitals, clamp, flags, traps]);
        settings.try_for_each(|(name, value)| this.configure(t, name.as_bytes(), value))
    }

    fn __repr__(t, this: Gc<Context>) -> String { describe(&this) }
    fn __reduce__(t, this: Gc<Context>) -> (Gc<Type>, Gc<Tuple>) { (this.class(), arguments_of(t, &this)) }
    fn __copy__(t, this: Gc<Context>) -> Gc<Context> { this.copy(t) }

    /// A context with the same settings, traps and flags.
    fn copy(t, this: Gc<Context>) -> Gc<Context> { this.copy(t) }
    /// Forget the signals that have occurred.
    fn clear_flags(t, this: Gc<Context>) -> () { this.flags.store(0, Relaxed) }
    /// Let no signal raise.
    fn clear_traps(t, this: Gc<Context>) -> () { this.traps.store(0, Relaxed) }
    /// The least exponent of a subnormal number.
    fn Etiny(t, this: Gc<Context>) -> i64 { this.rules().tiny_exponent() }
    /// The greatest exponent of a number of full precision.
    fn Etop(t, this: Gc<Context>) -> i64 { this.rules().top_exponent() }
}
