//! `functools.partial`.

use super::{BINDS_AS_METHOD, call_repr};
use crate::builtins::class::INSTANCE_DICT;
use crate::builtins::container::{GENERIC, concatenated};
use crate::builtins::iteration::gather;
use crate::builtins::tuple;
use crate::ops::native::prelude::*;

traced! {
    pub struct Partial {
        function: Field<Value>,
        arguments: Field<Gc<Tuple>>,
        keywords: Field<Gc<Dict>>,
    }

    pub struct Placeholder {}
}

class! {
    /// A function with some of its arguments already given.
    pub static PARTIAL = "functools.partial" for Partial, members [METHODS, BINDS_AS_METHOD, INSTANCE_DICT, GENERIC],
        flags [BASE, DICT, WEAK];
    /// The type of `Placeholder`, which leaves a positional argument of a `partial` to be given later.
    pub static PLACEHOLDER = "functools._PlaceholderType" for Placeholder, members [PLACEHOLDER_METHODS];
}

#[inline]
pub fn placeholder(t: &Thread) -> Value {
    static THE_ONE: PerRuntime<Value> = PerRuntime::new();
    THE_ONE.get_or_init(t, || t.new(Placeholder {}).into())
}

methods! { PLACEHOLDER_METHODS:
    fn __new__(t, class: Value, /) -> Value { placeholder(t) }
    fn __repr__(t, this: Value) -> &'static str { "Placeholder" }
    fn __reduce__(t, this: Value) -> &'static str { "Placeholder" }
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, func: Value, /, *args, **keywords) -> Result<Gc<Partial>> {
        t.new_as(class, Partial::new(t, func, args, keywords)?)
    }

    fn __call__(t, this: Gc<Partial>, /, ..arguments) -> Result<Value> { this.call(t, arguments) }

    /// The function to call.
    get fn func(t, this: Gc<Partial>) -> Value { this.function.get() }

    /// The positional arguments that go first.
    get fn args(t, this: Gc<Partial>) -> Gc<Tuple> { this.arguments.get() }

    /// The keyword arguments that a call may add to or override.
    get fn keywords(t, this: Gc<Partial>) -> Gc<Dict> { this.keywords.get() }

    fn __repr__(t, this: Gc<Partial>) -> Result<Gc<Str>> {
        let module = ops::str(t, ops::get_attr(t, this.class().into(), name!(t, "__module__"))?)?;
        let name = format!("{module}.{}", this.class().qualified_name());
        let positional = [this.function.get()].into_iter().chain(this.arguments.get().iter());
        call_repr(t, this.into(), [&name, "..."], positional, this.keywords.get().iter())
    }

    fn __reduce__(t, this: Gc<Partial>) -> Result<Value> {
        let state = (this.function.get(), this.arguments.get(), this.keywords.get(), attributes_of(this));
        (this.class(), (this.function.get(),), state).into_value(t)
    }

    fn __setstate__(t, this: Gc<Partial>, state: Value, /) -> Result<()> { restore(t, this, state) }
}

fn attributes_of(partial: Gc<Partial>) -> Option<Gc<Dict>> {
    partial.value().dict_field(partial.class())?.get().filter(|dict| !dict.is_empty())
}

fn refuse_trailing_placeholder(t: &Thread, arguments: &[Value]) -> Result<()> {
    if arguments.last() == Some(&placeholder(t)) {
        raise!(TypeError, "trailing Placeholders are not allowed");
    }
    Ok(())
}

fn restore(t: &Thread, partial: Gc<Partial>, state: Value) -> Result<()> {
    let invalid = || error!(TypeError, "invalid partial state");
    let Some(&[function, arguments, keywords, attributes]) = state.cast::<Tuple>().map(|state| state.items()) else {
        return Err(invalid());
    };
    let to_dict = |value: Value| if value.is_none() { Ok(Dict::new(t)) } else { value.cast().ok_or_else(invalid) };
    let (keywords, attributes) = (to_dict(keywords)?, to_dict(attributes)?);
    let arguments = arguments.cast::<Tuple>().filter(|_| ops::is_callable(t, function)).ok_or_else(invalid)?;
    refuse_trailing_placeholder(t, arguments.items())?;
    partial.function.set(function);
    partial.arguments.set(tuple::to_exact(t, arguments));
    partial.keywords.set(keywords.value().exact().unwrap_or_else(|| keywords.copy(t)));
    partial.value().replace_dict(t, attributes);
    Ok(())
}

impl Partial {
    fn new(t: &Thread, mut function: Value, given: &[Value], keywords: Keywords) -> Result<Partial> {
        if !ops::is_callable(t, function) {
            raise!(TypeError, "the first argument must be callable");
        } else if keywords.iter().any(|(_, value)| value == placeholder(t)) {
            raise!(TypeError, "Placeholder cannot be passed as a keyword argument");
        }
        refuse_trailing_placeholder(t, given)?;
        let (mut arguments, mut all_keywords) = (Tuple::new(t, given), Dict::new(t));
        let call_of = |class: Gc<Type>| class.lookup(t, name!(t, "__call__"));
        if let Some(inner) = function.cast::<Partial>()
            && attributes_of(inner).is_none()
            && call_of(inner.class()) == call_of(PARTIAL.get(t))
        {
            let mut given = given.iter().copied();
            let fill = |held| if held == placeholder(t) { given.next().unwrap_or(held) } else { held };
            let filled = Values::collect(t, inner.arguments.get().iter().map(fill));
            arguments = concatenated(t, &filled, &Values::collect(t, given))?.into_tuple();
            (function, all_keywords) = (inner.function.get(), inner.keywords.get().copy(t));
        }
        keywords.iter().try_for_each(|(name, value)| all_keywords.set(t, name.into(), value))?;
        Ok(Partial {
            function: Field::new(function),
            arguments: Field::new(arguments),
            keywords: Field::new(all_keywords),
        })
    }

    #[inline]
    fn call(&self, t: &Thread, given: Arguments) -> Result<Value> {
        let (function, held, keywords, hole) =
            (self.function.get(), self.arguments.get(), self.keywords.get(), placeholder(t));
        let (holes, count) = (held.iter().filter(|&value| value == hole).count(), given.positional().len());
        if count < holes {
            raise!(TypeError, "missing positional arguments in 'partial' call; expected at least {holes}, got {count}");
        }
        let mut rest = given.values.iter().copied();
        let argument = |at| Ok(held.items().get(at).copied().filter(|&value| value != hole).or_else(|| rest.next()));
        let result = gather(t, held.len() - holes + given.values.len(), argument, |values| {
            let arguments = Arguments { values, names: given.names };
            if keywords.is_empty() {
                return ops::call_with(t, function, arguments);
            }
            let keywords = if given.names.is_empty() { keywords } else { keywords.copy(t) };
            given.keywords().try_for_each(|(name, value)| keywords.set(t, name.into(), value))?;
            ops::call_with_dict(t, function, arguments.positional(), Some(keywords))
        });
        result?.into_value(t)
    }
}
