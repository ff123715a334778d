//! The signals: their exceptions, and the mappings that `Context.flags` and `Context.traps` are.

use super::context::Context;
use crate::object::exceptions::{ArithmeticError, TypeError, ZeroDivisionError};
use crate::ops::native::prelude::*;
use crate::sync::{AtomicU32, Relaxed};

/// A bit for each of `CLASSES`.
pub type Signals = u32;

pub const INVALID: Signals = 1;
pub const FLOAT_OPERATION: Signals = 1 << 1;
pub const DIVISION_BY_ZERO: Signals = 1 << 2;
pub const OVERFLOW: Signals = 1 << 3;
pub const UNDERFLOW: Signals = 1 << 4;
pub const SUBNORMAL: Signals = 1 << 5;
pub const INEXACT: Signals = 1 << 6;
pub const ROUNDED: Signals = 1 << 7;
pub const CLAMPED: Signals = 1 << 8;
pub const CONVERSION_SYNTAX: Signals = INVALID | 1 << 9;
pub const DIVISION_IMPOSSIBLE: Signals = INVALID | 1 << 10;
pub const DIVISION_UNDEFINED: Signals = INVALID | 1 << 11;

const SIGNAL_COUNT: usize = 9;
pub const EVERY_SIGNAL: Signals = (1 << SIGNAL_COUNT) - 1;

/// The signals, the one that a trap prefers first. Then the conditions that signal `InvalidOperation`, and the base.
pub static CLASSES: [&ClassDef; 14] = [
    &INVALID_ERROR,
    &FLOAT_ERROR,
    &ZERO_ERROR,
    &OVERFLOW_ERROR,
    &UNDERFLOW_ERROR,
    &SUBNORMAL_ERROR,
    &INEXACT_ERROR,
    &ROUNDED_ERROR,
    &CLAMPED_ERROR,
    &SYNTAX_ERROR,
    &IMPOSSIBLE_ERROR,
    &UNDEFINED_ERROR,
    &CONTEXT_ERROR,
    &ANY_ERROR,
];

class! {
    static ANY_ERROR = "decimal.DecimalException", bases [ArithmeticError], flags [BASE];
    static INVALID_ERROR = "decimal.InvalidOperation", bases [ANY_ERROR], flags [BASE];
    static FLOAT_ERROR = "decimal.FloatOperation", bases [ANY_ERROR, TypeError], flags [BASE];
    static ZERO_ERROR = "decimal.DivisionByZero", bases [ANY_ERROR, ZeroDivisionError], flags [BASE];
    static OVERFLOW_ERROR = "decimal.Overflow", bases [INEXACT_ERROR, ROUNDED_ERROR], flags [BASE];
    static UNDERFLOW_ERROR = "decimal.Underflow", bases [INEXACT_ERROR, ROUNDED_ERROR, SUBNORMAL_ERROR], flags [BASE];
    static SUBNORMAL_ERROR = "decimal.Subnormal", bases [ANY_ERROR], flags [BASE];
    static INEXACT_ERROR = "decimal.Inexact", bases [ANY_ERROR], flags [BASE];
    static ROUNDED_ERROR = "decimal.Rounded", bases [ANY_ERROR], flags [BASE];
    static CLAMPED_ERROR = "decimal.Clamped", bases [ANY_ERROR], flags [BASE];
    static SYNTAX_ERROR = "decimal.ConversionSyntax", bases [INVALID_ERROR], flags [BASE];
    static IMPOSSIBLE_ERROR = "decimal.DivisionImpossible", bases [INVALID_ERROR], flags [BASE];
    static UNDEFINED_ERROR = "decimal.DivisionUndefined", bases [INVALID_ERROR, ZeroDivisionError], flags [BASE];
    static CONTEXT_ERROR = "decimal.InvalidContext", bases [INVALID_ERROR], flags [BASE];

    static VIEW = "decimal.SignalDictMixin" for View, members [VIEW_METHODS], flags [BASE];
}

pub fn to_list(t: &Thread, signals: Signals) -> Gc<List> {
    let chosen = CLASSES.iter().enumerate().filter(|(bit, _)| signals >> bit & 1 == 1);
    Values::collect(t, chosen.map(|(_, class)| class.get(t).into())).into_list()
}

/// The exception for the `signals` of an operation, some of which are among the `traps`.
#[cold]
pub fn trap(t: &Thread, signals: Signals, traps: Signals) -> Error {
    let (trapped, conditions) = (signals & traps, signals & !EVERY_SIGNAL);
    let causes = if trapped & INVALID != 0 && conditions != 0 { trapped & !INVALID | conditions } else { trapped };
    Error::with_args(t, CLASSES[trapped.trailing_zeros() as usize], &[to_list(t, causes).into()])
}

fn bad_key() -> Error {
    error!(
        KeyError,
        "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n   \
         Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]"
    )
}

fn bit_of(t: &Thread, key: Value) -> Result<Signals> {
    let position = CLASSES[..SIGNAL_COUNT].iter().position(|class| key == class.get(t).into());
    position.map(|bit| 1 << bit).ok_or_else(bad_key)
}

pub fn of_list(t: &Thread, list: Gc<List>) -> Result<Signals> {
    list.iter().try_fold(0, |signals, key| Ok(signals | bit_of(t, key)?))
}

/// The signals that are true in a mapping of all of them.
pub fn of_mapping(t: &Thread, mapping: Value) -> Result<Signals> {
    if let Some(view) = mapping.cast::<View>() {
        return Ok(view.word()?.load(Relaxed));
    }
    let dict = mapping.cast::<Dict>().ok_or_else(|| error!(TypeError, "argument must be a signal dict"))?;
    (0..SIGNAL_COUNT).try_fold(0, |signals, bit| {
        let value = dict.get(t, CLASSES[bit].get(t).into())?.filter(|_| dict.len() == SIGNAL_COUNT);
        let value = value.ok_or_else(|| error!(KeyError, "invalid signal dict"))?;
        Ok(signals | Signals::from(ops::is_true(t, value)?) << bit)
    })
}

/// The names of the signals, as the `repr` of a context lists them.
pub fn names(signals: Signals) -> String {
    let order = [CLAMPED, INVALID, DIVISION_BY_ZERO, INEXACT, FLOAT_OPERATION, OVERFLOW, ROUNDED, SUBNORMAL, UNDERFLOW];
    let present = order.into_iter().filter(|signal| signals & signal != 0);
    present.map(|signal| CLASSES[signal.ilog2() as usize].split_name().1).collect::<Vec<_>>().join(", ")
}

traced! {
    /// The flags or the traps of a context, as a mapping.
    struct View {
        context: Option<Gc<Context>>,
        shows_traps: bool,
    }
}

pub fn view(t: &Thread, context: Gc<Context>, shows_traps: bool) -> Result<Value> {
    static SIGNAL_DICT: PerRuntime<Gc<Type>> = PerRuntime::new();
    let class = SIGNAL_DICT.get_or_try_init(t, || {
        let (mapping, members) = (ops::import_from(t, "_collections_abc", "MutableMapping")?, Dict::new(t));
        members.set_str(t, "__module__", Str::new(t, "decimal").into())?;
        let parts = [Str::new(t, "SignalDict").into(), (VIEW.get(t), mapping).into_value(t)?, members.into()];
        Gc::require(t, ops::call(t, mapping.class(t).into(), &parts)?)
    })?;
    Ok(t.new_as(class, View { context: Some(context), shows_traps })?.into())
}

impl View {
    fn word(&self) -> Result<&AtomicU32> {
        let context = self.context.ok_or_else(|| error!(ValueError, "invalid signal dict"))?.get_ref();
        Ok(if self.shows_traps { &context.traps } else { &context.flags })
    }

    fn to_dict(&self, t: &Thread) -> Result<Value> {
        let (signals, dict) = (self.word()?.load(Relaxed), Dict::new(t));
        for (bit, class) in CLASSES[..SIGNAL_COUNT].iter().enumerate() {
            dict.set(t, class.get(t).into(), Value::bool(signals >> bit & 1 == 1))?;
        }
        Ok(dict.into())
    }
}

methods! { VIEW_METHODS:
    fn __new__(t, class: Gc<Type>) -> Result<Gc<View>> { t.new_as(class, View { context: None, shows_traps: false }) }
    fn __len__(t, this: Gc<View>) -> Result<usize> { this.word().map(|_| SIGNAL_COUNT) }
    fn __iter__(t, this: Gc<View>) -> Result<Value> { ops::iter(t, this.to_dict(t)?) }
    fn __delitem__(t, this: Value, key: Value, /) -> Result<()> { raise!(ValueError, "signal keys cannot be deleted") }

    fn __getitem__(t, this: Gc<View>, key: Value, /) -> Result<bool> {
        Ok(this.word()?.load(Relaxed) & bit_of(t, key)? != 0)
    }

    fn __setitem__(t, this: Gc<View>, key: Value, value: bool, /) -> Result<()> {
        let (bits, bit) = (this.word()?, bit_of(t, key)?);
        if value { bits.fetch_or(bit, Relaxed) } else { bits.fetch_and(!bit, Relaxed) };
        Ok(())
    }

    fn __eq__(t, this: Gc<View>, other: Value, /) -> Result<Value> {
        let other = other.cast::<View>().map_or(Ok(other), |view| view.to_dict(t))?;
        ops::call_method(t, this.to_dict(t)?, name!(t, "__eq__"), &[other])
    }

    fn __repr__(t, this: Gc<View>) -> Result<String> {
        Ok(ops::repr(t, this.to_dict(t)?)?.to_string().replace(": ", ":"))
    }

    /// The signals and their states, as a dict.
    fn copy(t, this: Gc<View>) -> Result<Value> { this.to_dict(t) }
}
