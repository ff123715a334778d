//! Operations too rare to deserve an opcode. Each lists its arguments.

use super::operand::{Operand, Role, choices};

choices! {
    Intrinsic {
        /// `(value)`: `iter(value)`, or the value if a loop can run over it in place
        Iter,
        /// `(list)`: `tuple(list)`
        ListToTuple,
        /// `(value)`: pass it to `sys.displayhook`
        Display,
        /// `()`: `builtins.__build_class__`
        BuildClass,
        /// `()` or `(message)`: a new `AssertionError`
        AssertionError,
        /// `()`: a new `NotImplementedError`, for a format that `__annotate__` does not support
        NotImplementedError,
        /// `(namespace)`: give it an empty `__annotations__` unless it has one
        SetUpAnnotations,

        /// `(name, fromlist, level, namespace or None)`: call `__import__`
        Import,
        /// `(module, name)`: the name of `from module import name`
        ImportFrom,
        /// `(module, namespace)`: `from module import *`
        ImportStar,

        /// `(value)`: the iterator of `yield from value`
        YieldFromIter,
        /// `(value)`: the iterator of `await value`
        Awaitable,
        /// `(value)`: as `Awaitable`, for the result of `__aenter__`
        AwaitableEnter,
        /// `(value)`: as `Awaitable`, for the result of `__aexit__`
        AwaitableExit,
        /// `(value)`: `aiter(value)`, for `async for`
        AsyncIter,
        /// `(iterator)`: the iterator of `await anext(iterator)`
        AsyncNext,
        /// `(exception)`: whether it is a `StopAsyncIteration`
        EndsAsyncLoop,

        /// `(exception)`: the three arguments of `__exit__`, as a tuple
        ExceptionInfo,
        /// `(exception or None, classes)`: the pair `(matched, rest)` for `except* classes`; either may be `None`
        SplitGroup,
        /// `(original, list)`: what a `try*` raises in the end, or `None`. The list holds what each clause raised,
        /// then the unmatched rest or `None`.
        MergeGroups,

        /// `(subject, length, at_least)`: whether it is a sequence of that length, or a longer one if `at_least`
        MatchSequence,
        /// `(subject, keys)`: a tuple of the values of the tuple `keys`, or `None` if it is no mapping or lacks one
        MatchMapping,
        /// `(subject, keys)`: a dict of the other items, for `**rest`
        MappingRest,
        /// `(subject, class, positional count, names)`: a tuple of the attributes, or `None` if it does not match
        MatchClass,

        /// `(value, source text, conversion letter or None, format spec)`: an `Interpolation`
        Interpolation,
        /// `(strings, interpolations)`, both tuples: a `Template`
        Template,

        /// `(name, evaluate_bound or None, evaluate_constraints or None)`
        TypeVar,
        /// `(name)`
        ParamSpec,
        /// `(name)`
        TypeVarTuple,
        /// `(parameter, evaluate_default)`: the parameter, given that default
        SetTypeDefault,
        /// `(parameters)`: `Generic[*parameters]`
        GenericBase,
        /// `(name, parameters or None, evaluate_value)`: a `TypeAliasType`
        TypeAlias,
        /// `(function, parameters)`: the function, given those `__type_params__`
        SetTypeParameters,
    }
}
