//! Weak references and proxies.

use super::generic_alias;
use crate::bytecode::{BinaryOp, CompareOp, UnaryOp};
use crate::ops::native::prelude::*;

fn describe(t: &Thread, reference: Gc<WeakRef>, noun: &str, name: Option<Gc<Str>>) -> Result<String> {
    let Some(referent) = reference.referent() else { return Ok(format!("<{noun} at {:#x}; dead>", reference.bits())) };
    let class = referent.class(t);
    let module = ops::get_optional_attr(t, class.into(), name!(t, "__module__"))?.and_then(Value::cast::<Str>);
    let module = module.filter(|module| !matches!(module.as_bytes(), b"builtins" | b"__main__"));
    let class = format!("{}{}", module.map(|module| format!("{module}.")).unwrap_or_default(), class.qualified_name());
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    Ok(format!("<{noun} at {:#x}; to '{class}' at {:#x}{name}>", reference.bits(), referent.bits()))
}

fn compare(t: &Thread, operator: CompareOp, this: Gc<WeakRef>, other: Value) -> Result<Value> {
    let Some(other) = other.cast::<WeakRef>() else { return Ok(Value::NOT_IMPLEMENTED) };
    match (this.referent(), other.referent()) {
        (Some(lhs), Some(rhs)) => ops::compare(t, operator, lhs, rhs),
        _ => Ok(Value::bool((this == other) == (operator == CompareOp::Eq))),
    }
}

methods! { pub REFERENCE:
    fn __new__(t, class: Gc<Type>, object: Value, callback: Value = Value::NONE, /, **rest) -> Result<Gc<WeakRef>> {
        WeakRef::new(t, class, object, callback.not_none())
    }

    fn __init__(t, this: Value, object: Value, callback: Value = Value::NONE, /) -> () {}
    fn __call__(t, this: Gc<WeakRef>) -> Option<Value> { this.referent() }
    get fn __callback__(t, this: Gc<WeakRef>) -> Option<Value> { this.callback.get() }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    fn __eq__(t, this: Gc<WeakRef>, other: Value, /) -> Result<Value> { compare(t, CompareOp::Eq, this, other) }
    fn __ne__(t, this: Gc<WeakRef>, other: Value, /) -> Result<Value> { compare(t, CompareOp::Ne, this, other) }

    fn __hash__(t, this: Gc<WeakRef>) -> Result<Value> {
        if let Some(known) = this.hash.get() {
            return Ok(known);
        }
        let hash = ops::hash(t, this.referent().ok_or_else(|| error!(TypeError, "weak object has gone away"))?)?;
        Ok(this.hash.get_or_init(|| Value::int(t, hash)))
    }

    fn __repr__(t, this: Gc<WeakRef>) -> Result<String> {
        let name = this.referent().and_then(|referent| {
            let class = referent.class(t);
            ops::bind(t, class.lookup(t, name!(t, "__name__"))?, Some(referent), class).ok()?.cast()
        });
        describe(t, this, "weakref", name)
    }
}

fn is_proxy(reference: Gc<WeakRef>) -> bool {
    !reference.class().derives_from(&classes::WEAK_REF)
}

/// What a proxy stands for. Any other value stands for itself.
fn target(value: Value) -> Result<Value> {
    let Some(proxy) = value.cast::<WeakRef>().filter(|&reference| is_proxy(reference)) else { return Ok(value) };
    proxy.referent().ok_or_else(|| error!(ReferenceError, "weakly-referenced object no longer exists"))
}

/// Applies a builtin function to the targets of `operands`.
fn apply(t: &Thread, function: &str, operands: &[Value]) -> Result<Value> {
    let mut targets = Values::new(t);
    operands.iter().try_for_each(|&operand| target(operand).map(|target| targets.push(target)))?;
    ops::call(t, ops::import_from(t, "builtins", function)?, &targets)
}

macro_rules! forward_operators {
    (
        binary { $($binary:ident: $method:ident $reflected:ident $in_place:ident;)* }
        compare { $($comparison:ident: $compare:ident;)* }
        builtin { $($function:literal: $special:ident;)* }
    ) => {
        methods! { pub PROXY_OPERATORS:
            $(
                fn $method(t, this: Value, other: Value, /) -> Result<Value> {
                    ops::binary(t, BinaryOp::$binary, target(this)?, target(other)?)
                }
                fn $reflected(t, this: Value, other: Value, /) -> Result<Value> {
                    ops::binary(t, BinaryOp::$binary, target(other)?, target(this)?)
                }
                fn $in_place(t, this: Value, other: Value, /) -> Result<Value> {
                    ops::in_place(t, BinaryOp::$binary, target(this)?, target(other)?)
                }
            )*
            $(fn $compare(t, this: Value, other: Value, /) -> Result<Value> {
                ops::compare(t, CompareOp::$comparison, target(this)?, target(other)?)
            })*
            $(fn $special(t, this: Value) -> Result<Value> { apply(t, $function, &[this]) })*
        }
    };
}

forward_operators! {
    binary {
        Add: __add__ __radd__ __iadd__;
        Subtract: __sub__ __rsub__ __isub__;
        Multiply: __mul__ __rmul__ __imul__;
        MatrixMultiply: __matmul__ __rmatmul__ __imatmul__;
        Divide: __truediv__ __rtruediv__ __itruediv__;
        FloorDivide: __floordiv__ __rfloordiv__ __ifloordiv__;
        Remainder: __mod__ __rmod__ __imod__;
        Power: __pow__ __rpow__ __ipow__;
        ShiftLeft: __lshift__ __rlshift__ __ilshift__;
        ShiftRight: __rshift__ __rrshift__ __irshift__;
        And: __and__ __rand__ __iand__;
        Or: __or__ __ror__ __ior__;
        Xor: __xor__ __rxor__ __ixor__;
    }
    compare {
        Eq: __eq__; Ne: __ne__; Lt: __lt__; Le: __le__; Gt: __gt__; Ge: __ge__;
    }
    builtin {
        "abs": __abs__; "int": __int__; "float": __float__; "bytes": __bytes__; "reversed": __reversed__;
    }
}

methods! { pub PROXY:
    fn __repr__(t, this: Gc<WeakRef>) -> Result<String> { describe(t, this, "weakproxy", None) }
    fn __str__(t, this: Value) -> Result<Gc<Str>> { ops::str(t, target(this)?) }
    fn __bool__(t, this: Value) -> Result<bool> { ops::is_true(t, target(this)?) }
    fn __index__(t, this: Value) -> Result<Value> { ops::index(t, target(this)?) }
    fn __neg__(t, this: Value) -> Result<Value> { ops::unary(t, UnaryOp::Negative, target(this)?) }
    fn __pos__(t, this: Value) -> Result<Value> { ops::unary(t, UnaryOp::Positive, target(this)?) }
    fn __invert__(t, this: Value) -> Result<Value> { ops::unary(t, UnaryOp::Invert, target(this)?) }
    fn __divmod__(t, this: Value, other: Value, /) -> Result<Value> { apply(t, "divmod", &[this, other]) }
    fn __rdivmod__(t, this: Value, other: Value, /) -> Result<Value> { apply(t, "divmod", &[other, this]) }
    fn __len__(t, this: Value) -> Result<usize> { ops::len(t, target(this)?) }
    fn __iter__(t, this: Value) -> Result<Value> { ops::iter(t, target(this)?) }
    fn __contains__(t, this: Value, item: Value, /) -> Result<bool> { ops::contains(t, target(this)?, item) }
    fn __getitem__(t, this: Value, key: Value, /) -> Result<Value> { ops::get_item(t, target(this)?, key) }
    fn __delitem__(t, this: Value, key: Value, /) -> Result<()> { ops::delete_item(t, target(this)?, key) }
    fn __getattribute__(t, this: Value, name: Name, /) -> Result<Value> { ops::get_attr(t, target(this)?, name) }
    fn __delattr__(t, this: Value, name: Name, /) -> Result<()> { ops::delete_attr(t, target(this)?, name) }

    fn __setitem__(t, this: Value, key: Value, value: Value, /) -> Result<()> {
        ops::set_item(t, target(this)?, key, value)
    }

    fn __setattr__(t, this: Value, name: Name, value: Value, /) -> Result<()> {
        ops::set_attr(t, target(this)?, name, value)
    }

    fn __next__(t, this: Value) -> Result<Value> {
        let iterator = target(this)?;
        ops::call_special(t, iterator, name!(t, "__next__"), &[])?.ok_or_else(|| {
            error!(TypeError, "Weakref proxy referenced a non-iterator '{}' object", iterator.type_name())
        })
    }
}

methods! { pub CALLABLE_PROXY:
    fn __call__(t, this: Value, ..arguments) -> Result<Value> { ops::call_with(t, target(this)?, arguments) }
}
