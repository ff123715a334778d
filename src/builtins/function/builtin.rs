//! Functions and methods written in Rust. Five classes share the one body.

use super::text_signature;
use crate::builtins::descriptor::reduce_to_attribute;
use crate::ops::native::prelude::*;

methods! { pub BUILTIN:
    fn __call__(t, this: Gc<Builtin>, /, ..arguments) -> Result<Value> {
        if this.member.kind == MemberKind::ClassMethod && arguments.positional().is_empty() && this.receiver.is_none() {
            let (name, owner) = (this.member.python_name(), owner_name(this));
            raise!(TypeError, "descriptor '{name}' of '{owner}' object needs an argument");
        }
        ops::call_with(t, this.into(), arguments)
    }

    fn __repr__(t, this: Gc<Builtin>) -> String { describe(this) }

    fn __reduce__(t, this: Gc<Builtin>) -> Result<Value> {
        match this.receiver.or(this.owner.cast::<Type>().map(Gc::value)) {
            Some(holder) => reduce_to_attribute(t, holder, this.member.python_name()),
            None => this.member.python_name().into_value(t),
        }
    }

    get fn __name__(t, this: Gc<Builtin>) -> &'static str { this.member.python_name() }
    get fn __qualname__(t, this: Gc<Builtin>) -> String { qualified_name(t, this) }
    get fn __doc__(t, this: Gc<Builtin>) -> Value { docstring(t, this.member.doc) }
    get fn __text_signature__(t, this: Gc<Builtin>) -> String { text_signature::of_member(this.member) }
}

methods! { pub BOUND:
    get fn __self__(t, this: Gc<Builtin>) -> Option<Value> { receiver_of(this) }

    fn __eq__(t, this: Gc<Builtin>, value: Value, /) -> Value {
        let identity = |it: Gc<Builtin>| (it.member.name, it.receiver, it.owner);
        let other = value.cast::<Builtin>().filter(|other| other.class() == this.class());
        other.map_or(Value::NOT_IMPLEMENTED, |other| Value::bool(identity(this) == identity(other)))
    }

    fn __hash__(t, this: Gc<Builtin>) -> i64 {
        ops::hash_identity(this.receiver.unwrap_or(this.owner)) ^ hash_bytes(this.member.name.as_bytes())
    }
}

methods! { pub BUILTIN_FUNCTION:
    get fn __module__(t, this: Gc<Builtin>) -> Option<Value> {
        this.owner.cast::<Module>().and_then(|module| module.dict.get_name(name!(t, "__name__")))
    }
}

methods! { pub OF_CLASS:
    get fn __objclass__(t, this: Gc<Builtin>) -> Value { this.owner }
}

/// What the three kinds of unbound method have.
pub const UNBOUND: &[&[Member]] = &[BUILTIN, OF_CLASS, crate::builtins::descriptor::GET];

/// `__self__`: that of a function is its module, that of `__new__` its class, and a static method has none.
fn receiver_of(builtin: Gc<Builtin>) -> Option<Value> {
    let is_static = builtin.member.kind == MemberKind::Function && builtin.owner.kind() == Kind::Type;
    builtin.receiver.or((!is_static).then_some(builtin.owner))
}

fn owner_name(builtin: Gc<Builtin>) -> String {
    builtin.owner.cast::<Type>().map(|owner| owner.display_name()).unwrap_or_default()
}

fn is_a(builtin: Gc<Builtin>, def: &ClassDef) -> bool {
    builtin.class().derives_from(def)
}

fn qualified_name(t: &Thread, builtin: Gc<Builtin>) -> String {
    let receiver = builtin.receiver.filter(|_| !is_a(builtin, &classes::METHOD_WRAPPER));
    let class = receiver.map(|receiver| receiver.cast().unwrap_or_else(|| receiver.class(t)));
    let name = builtin.member.python_name();
    class
        .or(builtin.owner.cast::<Type>())
        .map_or_else(|| name.to_owned(), |class| format!("{}.{name}", class.qualified_name()))
}

fn describe(builtin: Gc<Builtin>) -> String {
    let name = builtin.member.python_name();
    let holder = builtin.receiver.unwrap_or(builtin.owner);
    let place = format!("{} object at {:#x}", holder.type_name(), holder.bits());
    match () {
        () if is_a(builtin, &classes::METHOD_WRAPPER) => format!("<method-wrapper '{name}' of {place}>"),
        () if is_a(builtin, &classes::WRAPPER_DESCRIPTOR) => {
            format!("<slot wrapper '{name}' of '{}' objects>", owner_name(builtin))
        }
        () if !is_a(builtin, &classes::BUILTIN_FUNCTION) => {
            format!("<method '{name}' of '{}' objects>", owner_name(builtin))
        }
        () if builtin.owner.kind() == Kind::Type => format!("<built-in method {name} of {place}>"),
        () => format!("<built-in function {name}>"),
    }
}
