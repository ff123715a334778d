//! Functions and methods written in Rust. `native::methods!` declares them.

use super::*;

/// The arguments of a call: the positional ones, then one for each keyword.
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a> {
    pub values: &'a [Value],
    /// Strings.
    pub names: &'a [Value],
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn new(values: &'a [Value]) -> Arguments<'a> {
        Arguments { values, names: &[] }
    }

    #[inline(always)]
    pub fn positional(self) -> &'a [Value] {
        &self.values[..self.values.len() - self.names.len()]
    }

    #[inline]
    pub fn keywords(self) -> impl Iterator<Item = (Gc<Str>, Value)> + 'a {
        let values = &self.values[self.positional().len()..];
        self.names.iter().zip(values).filter_map(|(name, &value)| Some((name.cast()?, value)))
    }

    /// The positional arguments, in the form that binding gives.
    #[inline(always)]
    pub fn as_bound(self) -> &'a [Option<Value>] {
        // SAFETY: every value is a valid `Some`.
        unsafe { std::slice::from_raw_parts(self.values.as_ptr().cast(), self.positional().len()) }
    }

    /// The first positional argument, and the rest.
    #[inline(always)]
    pub fn split_first(self) -> Option<(Value, Arguments<'a>)> {
        Some((*self.positional().first()?, Arguments { values: &self.values[1..], names: self.names }))
    }

    /// Runs `body` with `first` put before the others.
    #[inline(always)]
    pub fn prepend<R>(self, t: &Thread, first: Value, body: impl FnOnce(Arguments) -> R) -> R {
        let (few, many);
        let values = match *self.values {
            // Word by word, since a wide copy of words that were just written stalls the processor.
            [] | [_] | [_, _] | [_, _, _] => {
                let nth = |at: usize| self.values.get(at).copied().unwrap_or(first);
                few = [first, nth(0), nth(1), nth(2)];
                &few[..=self.values.len()]
            }
            _ => {
                many = Values::from_exact(
                    t,
                    self.values.len() + 1,
                    [first].into_iter().chain(self.values.iter().copied()),
                );
                &*many
            }
        };
        body(Arguments { values, names: self.names })
    }
}

/// Takes the two parts of `Arguments`, which travel in registers where the whole would be copied through memory.
pub type NativeFn = fn(&Thread, &[Value], &[Value]) -> Result<Value>;
/// The next item of an iterator, or `None` at its end.
pub type NextFn = fn(&Thread, Value) -> Result<Option<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A function of a module, or a static method.
    Function,
    /// `__new__`
    New,
    Method,
    ClassMethod,
    Getter,
    /// A getter with no setter, which Python sees as a read-only slot.
    Field,
    Setter,
    /// `call` gives the value, once.
    Constant,
}

/// An attribute of a native class or module.
pub struct Member {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: MemberKind,
    pub call: NativeFn,
    /// For `__next__`: the same, without the `StopIteration`.
    pub step: Option<NextFn>,
    pub parameters: &'static [Parameter],
}

pub struct Parameter {
    pub name: &'static str,
    pub mode: ParameterMode,
    /// Its default, as Rust source.
    pub default: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterMode {
    PositionalOnly,
    Either,
    KeywordOnly,
    /// `*args`
    Rest,
    /// `**kwargs`
    Keywords,
    /// All the remaining arguments, to be passed on.
    Forward,
}

pub(super) static ITER_SELF: Member = Member {
    name: "__iter__",
    doc: "",
    kind: MemberKind::Method,
    call: |_, values, _| match *values {
        [this] => Ok(this),
        _ => Err(error!(TypeError, "expected 0 arguments, got {}", values.len() - 1)),
    },
    step: None,
    parameters: &[],
};

traced! {
    /// A native function, an unbound native method, or either with a receiver bound to it.
    pub struct Builtin {
        pub member: &'static Member,
        pub receiver: Option<Value>,
        /// The class that a method belongs to, or the module of a function.
        pub owner: Value,
    }
}

/// A Rust doc comment as a docstring.
pub fn docstring(t: &Thread, doc: &str) -> Value {
    if doc.is_empty() { Value::NONE } else { Str::new(t, &doc.trim().replace("\n ", "\n")).into() }
}

/// Whether CPython has a slot for the method of this name, and so shows it as a wrapper.
#[rustfmt::skip]
pub fn is_slot_name(name: &str) -> bool {
    let is_operator = |word| matches!(word,
        "add" | "sub" | "mul" | "matmul" | "truediv" | "floordiv" | "mod" | "divmod" | "pow" | "lshift" | "rshift" | "and"
        | "or" | "xor");
    let Some(word) = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")) else { return false };
    is_operator(word) || word.strip_prefix(['r', 'i']).is_some_and(is_operator) || matches!(word,
        "lt" | "le" | "eq" | "ne" | "gt" | "ge" | "neg" | "pos" | "abs" | "invert" | "bool" | "int" | "float" | "index"
        | "hash" | "repr" | "str" | "call" | "init" | "del" | "len" | "iter" | "next" | "await" | "aiter" | "anext"
        | "getitem" | "setitem" | "delitem" | "contains" | "getattribute" | "setattr" | "delattr" | "get" | "set"
        | "delete" | "buffer" | "release_buffer")
}

impl Member {
    #[inline(always)]
    pub fn invoke(&self, t: &Thread, arguments: Arguments) -> Result<Value> {
        (self.call)(t, arguments.values, arguments.names)
    }

    pub fn python_name(&self) -> &'static str {
        self.name.strip_prefix("r#").unwrap_or(self.name)
    }

    /// The value of a function or a constant.
    pub fn unbound(&'static self, t: &Thread, owner: Value) -> Result<Value> {
        match self.kind {
            MemberKind::Constant => self.invoke(t, Arguments::default()),
            _ => Ok(t.new(Builtin { member: self, receiver: None, owner }).into()),
        }
    }

    /// What goes in the dict of `class`. A setter goes there with its getter.
    pub(super) fn attribute(
        &'static self,
        t: &Thread,
        class: Gc<Type>,
        mut siblings: impl Iterator<Item = &'static Member>,
    ) -> Option<Value> {
        let descriptor = |def| t.new_of(def, Builtin { member: self, receiver: None, owner: class.into() }).into();
        match self.kind {
            MemberKind::Function | MemberKind::New | MemberKind::Constant => self.unbound(t, class.into()).ok(),
            MemberKind::Method if is_slot_name(self.name) => Some(descriptor(&classes::WRAPPER_DESCRIPTOR)),
            MemberKind::Method => Some(descriptor(&classes::METHOD_DESCRIPTOR)),
            MemberKind::ClassMethod => Some(descriptor(&classes::CLASS_METHOD_DESCRIPTOR)),
            MemberKind::Field => {
                let name = Name::new(t, self.python_name());
                Some(t.new(SlotDescriptor { owner: class, name, word: 0, field: Some(self) }).into())
            }
            MemberKind::Getter => {
                let setter = siblings.find(|other| other.kind == MemberKind::Setter && other.name == self.name);
                Some(t.new(Accessor { owner: class, getter: self, setter }).into())
            }
            MemberKind::Setter => None,
        }
    }
}

impl Builtin {
    /// Whether one with no receiver can plainly be called with these positional arguments. If not, `ops` has to check.
    #[inline(always)]
    pub fn accepts(&self, t: &Thread, positional: &[Value]) -> bool {
        let is_instance = |this: &Value| {
            let class = this.class(t);
            self.owner == class.into() || class.mro().iter().any(|&base| self.owner == base.into())
        };
        self.member.kind == MemberKind::Function
            || (self.member.kind == MemberKind::Method && positional.first().is_some_and(is_instance))
    }

    /// Whether looking it up on an instance binds that instance.
    #[inline(always)]
    pub fn is_unbound_method(&self) -> bool {
        self.member.kind == MemberKind::Method && self.receiver.is_none()
    }

    pub fn bind(&self, t: &Thread, receiver: Value) -> Value {
        let is_wrapper = self.member.kind == MemberKind::Method && is_slot_name(self.member.name);
        let def = if is_wrapper { &classes::METHOD_WRAPPER } else { &classes::BUILTIN_FUNCTION };
        t.new_of(def, Builtin { member: self.member, receiver: Some(receiver), owner: self.owner }).into()
    }
}
