//! Host functions: binding their arguments, and the object that Python calls.

use super::prelude::*;
use super::to_python::for_tuples;
use crate::object::{Method, class, exceptions, traced};
use crate::ops::native::methods;

/// A closure or function whose `N` parameters are [`FromPython`].
pub trait HostFunction<Parameters, const N: usize>: Send + Sync + 'static {
    /// What it returns.
    type Output;

    #[doc(hidden)]
    fn invoke(&self, t: &Thread, bound: Bound<N>) -> Fallible<Self::Output>;
}

/// A closure or function that takes a `&T`, and then `N` parameters that are [`FromPython`].
pub trait HostMethod<T, Parameters, const N: usize>: Send + Sync + 'static {
    /// What it returns.
    type Output;

    #[doc(hidden)]
    fn invoke(&self, t: &Thread, this: &T, bound: Bound<N>) -> Fallible<Self::Output>;
}

/// What a host function may return: a [`ToPython`] value, or a `Result` of one, whose error is raised in Python.
pub trait HostResult {
    #[doc(hidden)]
    fn into_value(self, t: &Thread) -> Fallible<Value>;
}

impl<T: ToPython> HostResult for T {
    #[inline]
    fn into_value(self, t: &Thread) -> Fallible<Value> {
        self.to_value(t)
    }
}

impl<T: ToPython, E: Into<Error>> HostResult for Result<T, E> {
    #[inline]
    fn into_value(self, t: &Thread) -> Fallible<Value> {
        self.map_err(|error| t.in_host(|_| error.into()).raise(t))?.to_value(t)
    }
}

macro_rules! callbacks {
    ($len:literal: $($part:ident $at:tt),*) => {
        impl<Callback, R, $($part: FromPython),*> HostFunction<($($part,)*), $len> for Callback
        where
            Callback: Fn($($part),*) -> R + Send + Sync + 'static,
        {
            type Output = R;

            #[inline]
            fn invoke(&self, t: &Thread, _bound: Bound<$len>) -> Fallible<R> {
                let _arguments = ($(_bound.convert::<$part>(t, $at)?,)*);
                Ok(t.in_host(|_| self($(_arguments.$at),*)))
            }
        }

        impl<Callback, T, R, $($part: FromPython),*> HostMethod<T, ($($part,)*), $len> for Callback
        where
            Callback: Fn(&T, $($part),*) -> R + Send + Sync + 'static,
        {
            type Output = R;

            #[inline]
            fn invoke(&self, t: &Thread, this: &T, _bound: Bound<$len>) -> Fallible<R> {
                let _arguments = ($(_bound.convert::<$part>(t, $at)?,)*);
                Ok(t.in_host(|_| self(this, $(_arguments.$at),*)))
            }
        }
    };
}

callbacks!(0:);
for_tuples!(callbacks);

pub struct Signature<const N: usize> {
    name: String,
    parameters: [&'static str; N],
}

/// The argument of each parameter.
pub struct Bound<'a, const N: usize> {
    signature: &'a Signature<N>,
    values: [Option<Value>; N],
}

impl<const N: usize> Signature<N> {
    pub(super) fn new(name: &str, parameters: [&'static str; N]) -> Signature<N> {
        Signature { name: name.to_owned(), parameters }
    }

    pub(super) fn bind(&self, arguments: Arguments) -> Fallible<Bound<'_, N>> {
        let (name, positional) = (&self.name, arguments.positional());
        if positional.len() > N {
            let plural = if N == 1 { "" } else { "s" };
            raise!(TypeError, "{name}() takes at most {N} argument{plural} ({} given)", positional.len());
        }
        let mut values = std::array::from_fn(|at| positional.get(at).copied());
        for (keyword, value) in arguments.keywords() {
            let Some(at) = self.parameters.iter().position(|&parameter| keyword.text() == parameter) else {
                raise!(TypeError, "{name}() got an unexpected keyword argument '{keyword}'");
            };
            if Option::replace(&mut values[at], value).is_some() {
                raise!(TypeError, "{name}() got multiple values for argument '{keyword}'");
            }
        }
        Ok(Bound { signature: self, values })
    }

    /// For a method or a constructor, whose first argument is not among the parameters.
    pub(super) fn bind_after_first(&self, arguments: Arguments) -> Fallible<(Value, Bound<'_, N>)> {
        let Some((first, rest)) = arguments.split_first() else {
            raise!(TypeError, "unbound method {}() needs an argument", self.name);
        };
        Ok((first, self.bind(rest)?))
    }
}

impl<const N: usize> Bound<'_, N> {
    #[inline]
    fn convert<T: FromPython>(&self, t: &Thread, at: usize) -> Fallible<T> {
        let Some(value) = self.values[at] else { return T::when_missing().ok_or_else(|| self.missing(at)) };
        T::from_value(t, value).map_err(|error| self.blame(t, error, at))
    }

    /// Every parameter is required.
    pub(super) fn into_locals(self, t: &Thread) -> Fallible<[Local<'_>; N]> {
        match self.values.iter().position(Option::is_none) {
            Some(at) => Err(self.missing(at)),
            None => Ok(self.values.map(|value| Local::new(t, value.unwrap_or(Value::NONE)))),
        }
    }

    #[cold]
    fn missing(&self, at: usize) -> Raised {
        let Signature { name, parameters } = self.signature;
        error!(TypeError, "{name}() missing required argument '{}'", parameters[at])
    }

    /// Names the parameter in an error of conversion.
    #[cold]
    fn blame(&self, t: &Thread, error: Raised, at: usize) -> Raised {
        let Signature { name, parameters } = self.signature;
        let classes = [&exceptions::TypeError, &exceptions::ValueError, &exceptions::OverflowError];
        let Some(class) = classes.into_iter().find(|class| class.get(t) == error.0.class()) else { return error };
        let reworded = |reason| Raised::new(class, format_args!("{name}() argument '{}': {reason}", parameters[at]));
        ops::str(t, error.value()).map_or(error, reworded)
    }
}

/// Makes an attribute of a host module or class, once for each runtime.
pub(super) type Maker = Arc<dyn Fn(&Thread) -> Fallible<Value> + Send + Sync>;

type Body = dyn Fn(&Thread, Arguments) -> Fallible<Value> + Send + Sync;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Function,
    /// It binds the object that it is read through.
    Method,
}

pub(super) fn callable(
    name: &str,
    role: Role,
    body: impl Fn(&Thread, Arguments) -> Fallible<Value> + Send + Sync + 'static,
) -> Maker {
    let (name, body): (String, Arc<Body>) = (name.to_owned(), Arc::new(body));
    let is_method = role == Role::Method;
    Arc::new(move |t| Ok(t.new(Callable { name: Str::new(t, &name), is_method, body: body.clone() }).into()))
}

traced! {
    struct Callable {
        name: Gc<Str>,
        is_method: bool,
        body: Arc<Body>,
    }
}

class! {
    /// A function that the embedding program supplies.
    static CALLABLE = "ophion.host_function" for Callable, members [METHODS], flags [WEAK];
}

methods! { METHODS:
    fn __call__(t, this: Gc<Callable>, /, ..arguments) -> Fallible<Value> { (this.body)(t, arguments) }

    fn __get__(t, this: Gc<Callable>, instance: Value, owner: Value = Value::NONE, /) -> Value {
        let receiver = instance.not_none().filter(|_| this.is_method);
        receiver.map_or(this.into(), |receiver| t.new(Method { function: this.into(), receiver }).into())
    }

    fn __repr__(t, this: Gc<Callable>) -> String { format!("<host function {}>", this.name) }
    get fn __name__(t, this: Gc<Callable>) -> Gc<Str> { this.name }
    get fn __qualname__(t, this: Gc<Callable>) -> Gc<Str> { this.name }
}
