//! The macros that turn a Rust signature into a `Member`.

/// Declares the members of a class, as a `const` slice.
///
/// ```text
/// methods! { pub LIST:
///     /// The docstring.
///     fn pop(t, this: Gc<List>, index: i64 = -1, /) -> Result<Value> { .. }
///     fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<List>> { .. }
///     class fn fromkeys(t, class: Gc<Type>, *keys, sorted: bool = false, **rest) -> Result<Value> { .. }
///     static fn maketrans(t, table: Gc<Dict>, *, strict: bool = true) -> Value { .. }
///     get fn size(t, this: Gc<List>) -> usize { .. }
///     field fn origin(t, this: Gc<List>) -> Value { .. }                               // "readonly attribute"
///     set fn size(t, this: Gc<List>, value: Option<Value> = None) -> Result<()> { .. } // no value for `del`
///     next fn __next__(t, this: Gc<Counter>) -> Result<Option<Value>> { .. }           // gives `__iter__` too
///     const fn limit(t) -> i64 { .. }
/// }
/// ```
/// Parameters are `FromValue`, converted before the body runs, and the result is `IntoValue`. `*keys` is a `&[Value]`,
/// `**rest` is `Keywords`, and `..arguments` is all the remaining `Arguments`. The receiver of a method is known to be an
/// instance of the class.
macro_rules! methods {
    ($vis:vis $table:ident: $($(#[doc = $doc:literal])* $($word:ident)+ ($($parameters:tt)*) -> $result:ty $body:block)*) => {
        $vis const $table: &[$crate::object::Member] =
            &[$($crate::ops::native::member!(@kind Method [$($word)+] [[$($doc)*] $result $body] $($parameters)*)),*];
    };
}

/// As `methods!`, for the functions and constants of a module.
macro_rules! functions {
    ($vis:vis $table:ident: $($(#[doc = $doc:literal])* $($word:ident)+ ($($parameters:tt)*) -> $result:ty $body:block)*) => {
        $vis const $table: &[$crate::object::Member] =
            &[$($crate::ops::native::member!(@kind Function [$($word)+] [[$($doc)*] $result $body] $($parameters)*)),*];
    };
}

macro_rules! member {
    (@kind Method [fn __new__] $($rest:tt)*) => { $crate::ops::native::member!(@start New __new__ $($rest)*) };
    (@kind $usual:ident [fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start $usual $name $($rest)*) };
    (@kind $usual:ident [class fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start ClassMethod $name $($rest)*) };
    (@kind $usual:ident [static fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start Function $name $($rest)*) };
    (@kind $usual:ident [get fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start Getter $name $($rest)*) };
    (@kind $usual:ident [field fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start Field $name $($rest)*) };
    (@kind $usual:ident [set fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start Setter $name $($rest)*) };
    (@kind $usual:ident [const fn $name:ident] $($rest:tt)*) => { $crate::ops::native::member!(@start Constant $name $($rest)*) };
    (@kind $usual:ident [next fn __next__] [[$($doc:literal)*] $result:ty $body:block] $t:ident, $this:ident: $kind:ty) => {{
        use $crate::object::{Error, Member, Result, Thread, Value};
        fn step($t: &Thread, this: Value) -> Result<Option<Value>> {
            let $this: $kind = $crate::ops::native::FromValue::require($t, this)?;
            $body
        }
        let next = $crate::ops::native::member!(@start Method __next__
            [[$($doc)*] Result<Value> { step(t, this)?.ok_or_else(|| Error::stop_iteration(t, Value::NONE)) }] t, this: Value);
        Member { step: Some(step), ..next }
    }};

    (@start $kind:ident $name:ident $item:tt $t:ident $(, $($parameters:tt)*)?) => {
        $crate::ops::native::member!(@parameter [$kind $name $t $item] Either [] $($($parameters)*)?)
    };

    (@parameter $head:tt $mode:ident [$(($name:ident $was:ident $($rest:tt)*))*] / $(, $($more:tt)*)?) => {
        $crate::ops::native::member!(@parameter $head $mode [$(($name PositionalOnly $($rest)*))*] $($($more)*)?)
    };
    (@parameter $head:tt $mode:ident [$($done:tt)*] ** $name:ident $(,)?) => {
        $crate::ops::native::member!(@parameter $head $mode [$($done)* ($name Keywords [$crate::ops::native::Keywords])])
    };
    (@parameter $head:tt $mode:ident [$($done:tt)*] .. $name:ident $(,)?) => {
        $crate::ops::native::member!(@parameter $head $mode [$($done)* ($name Forward [$crate::object::Arguments])])
    };
    (@parameter $head:tt $mode:ident [$($done:tt)*] * $name:ident $(, $($more:tt)*)?) => {
        $crate::ops::native::member!(@parameter $head KeywordOnly [$($done)* ($name Rest [&[$crate::object::Value]])] $($($more)*)?)
    };
    (@parameter $head:tt $mode:ident $done:tt *, $($more:tt)*) => {
        $crate::ops::native::member!(@parameter $head KeywordOnly $done $($more)*)
    };
    (@parameter $head:tt $mode:ident [$($done:tt)*] $name:ident: $kind:ty $(= $default:expr)? $(, $($more:tt)*)?) => {
        $crate::ops::native::member!(@parameter $head $mode [$($done)* ($name $mode [$kind] $($default)?)] $($($more)*)?)
    };
    (
        @parameter [$member_kind:ident $member:ident $t:ident [[$($doc:literal)*] $result:ty $body:block]] $last:ident
        [$(($name:ident $mode:ident [$kind:ty] $($default:expr)?))*]
    ) => {{
        const PARAMETERS: &[$crate::object::Parameter] = &[$($crate::object::Parameter {
            name: stringify!($name),
            mode: $crate::object::ParameterMode::$mode,
            default: [$(stringify!($default),)? ""].split_last().unwrap().1.first().copied(),
        }),*];
        const SIGNATURE: &$crate::ops::native::Signature =
            &$crate::ops::native::Signature::new(stringify!($member), $crate::object::MemberKind::$member_kind, PARAMETERS);

        #[allow(unused_variables, non_snake_case, clippy::too_many_arguments, reason = "Python fixes the signature")]
        #[inline(always)]
        fn body($t: &$crate::object::Thread $(, $name: $kind)*) -> $result $body

        fn wrapper(
            $t: &$crate::object::Thread,
            values: &[$crate::object::Value],
            names: &[$crate::object::Value],
        ) -> $crate::object::Result<$crate::object::Value> {
            let mut room = [None; PARAMETERS.len()];
            let mut _bound = SIGNATURE.bind($crate::object::Arguments { values, names }, &mut room)?;
            let result = body($t $(, $crate::ops::native::member!(@argument $t _bound $mode $($default)?))*);
            $crate::ops::native::IntoValue::into_value(result, $t)
        }

        $crate::object::Member {
            name: stringify!($member),
            doc: concat!($($doc, "\n"),*),
            kind: $crate::object::MemberKind::$member_kind,
            call: wrapper,
            step: None,
            parameters: PARAMETERS,
        }
    }};

    (@argument $t:ident $bound:ident Rest) => { $bound.rest().positional() };
    (@argument $t:ident $bound:ident Forward) => { $bound.rest() };
    (@argument $t:ident $bound:ident Keywords) => { $bound.keywords() };
    (@argument $t:ident $bound:ident $mode:ident) => { $bound.required($t)? };
    (@argument $t:ident $bound:ident $mode:ident $default:expr) => {
        match $bound.optional($t)? {
            Some(given) => given,
            None => $default,
        }
    };
}

pub(crate) use {functions, member, methods};
