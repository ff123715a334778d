//! `_contextvars`

mod trie;

use trie::Trie;

use crate::builtins::generic_alias;
use crate::object::exceptions::LookupError;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_contextvars",
    doc: "Context Variables",
    members: &[FUNCTIONS],
    classes: &[&CONTEXT, &CONTEXT_VAR, &TOKEN],
    init: None,
};

static CURRENT: PerThread<Gc<Context>> = PerThread::new();

traced! {
    struct Context {
        /// A `Trie`. Only the thread that has entered the context sets it.
        variables: Field<Value>,
        is_entered: Field<Value>,
    }

    pub struct ContextVar {
        name: Gc<Str>,
        default: Option<Value>,
    }

    struct Token {
        context: Gc<Context>,
        variable: Gc<ContextVar>,
        old_value: Option<Value>,
        is_used: Scalar<bool>,
    }

    struct Missing {}
}

class! {
    static CONTEXT = "_contextvars.Context" for Context, members [CONTEXT_METHODS], flags [WEAK];
    static CONTEXT_VAR = "_contextvars.ContextVar" for ContextVar, members [VARIABLE_METHODS];
    static TOKEN = "_contextvars.Token" for Token, members [TOKEN_METHODS];
    static MISSING = "Token.MISSING" for Missing, members [MISSING_METHODS];
}

fn missing(t: &Thread) -> Value {
    static ONLY: PerRuntime<Value> = PerRuntime::new();
    ONLY.get_or_init(t, || t.new(Missing {}).into())
}

impl Context {
    fn new(t: &Thread, variables: Trie) -> Gc<Context> {
        t.new(Context { variables: Field::new(variables.0), is_entered: Field::new(Value::FALSE) })
    }

    fn current(t: &Thread) -> Gc<Context> {
        CURRENT.get_or_init(t, || Context::new(t, Trie::EMPTY))
    }

    fn trie(&self) -> Trie {
        Trie(self.variables.get())
    }

    fn get(&self, t: &Thread, key: Value) -> Result<Option<Value>> {
        if key.cast::<ContextVar>().is_none() {
            raise!(TypeError, "a ContextVar key was expected, got {}", ops::repr(t, key)?);
        }
        Ok(self.trie().get(key))
    }

    fn assign(&self, t: &Thread, variable: Gc<ContextVar>, value: Option<Value>) {
        self.variables.set(self.trie().with(t, variable.into(), value).0);
    }

    fn to_dict(&self, t: &Thread) -> Result<Value> {
        ops::call(t, t.class_of::<Dict>().into(), &[self.trie().pairs(t).into_list().into()])
    }

    fn view(&self, t: &Thread, method: Name) -> Result<Value> {
        ops::call_method(t, self.to_dict(t)?, method, &[])
    }
}

pub fn copy_current(t: &Thread) -> Value {
    Context::new(t, Context::current(t).trie()).into()
}

/// For a native module that keeps state of its own in a variable.
impl ContextVar {
    pub fn new(t: &Thread, name: &str) -> Gc<ContextVar> {
        t.new(ContextVar { name: Str::new(t, name), default: None })
    }
}

impl Gc<ContextVar> {
    #[inline]
    pub fn current(self, t: &Thread) -> Option<Value> {
        CURRENT.get(t)?.trie().get(self.into())
    }

    pub fn assign(self, t: &Thread, value: Value) {
        Context::current(t).assign(t, self, Some(value));
    }
}

fn reset(t: &Thread, variable: Gc<ContextVar>, token: Gc<Token>) -> Result<()> {
    let shown = || ops::repr(t, token.into());
    if token.is_used.get() {
        raise!(RuntimeError, "{} has already been used once", shown()?);
    } else if token.variable != variable {
        raise!(ValueError, "{} was created by a different ContextVar", shown()?);
    } else if CURRENT.get(t) != Some(token.context) {
        raise!(ValueError, "{} was created in a different Context", shown()?);
    }
    token.is_used.set(true);
    token.context.assign(t, variable, token.old_value);
    Ok(())
}

functions! { FUNCTIONS:
    /// Return a copy of the current context.
    fn copy_context(t) -> Value { copy_current(t) }
}

methods! { CONTEXT_METHODS:
    fn __new__(t, class: Value, ..arguments) -> Result<Gc<Context>> {
        if !arguments.values.is_empty() {
            raise!(TypeError, "Context() does not accept any arguments");
        }
        Ok(Context::new(t, Trie::EMPTY))
    }

    /// Call a callable in this context, and return its result.
    fn run(t, this: Gc<Context>, ..arguments) -> Result<Value> {
        let Some((callable, arguments)) = arguments.split_first() else {
            raise!(TypeError, "run() missing 1 required positional argument");
        };
        if !this.is_entered.replace(Value::FALSE, Value::TRUE) {
            raise!(RuntimeError, "cannot enter context: {} is already entered", ops::repr(t, this.into())?);
        }
        let outer = CURRENT.replace(t, Some(this));
        let result = ops::call_with(t, callable, arguments);
        CURRENT.replace(t, outer);
        this.is_entered.set(Value::FALSE);
        result
    }

    /// Return a shallow copy of the context object.
    fn copy(t, this: Gc<Context>) -> Gc<Context> { Context::new(t, this.trie()) }

    /// Return the value of a variable in this context, or else the default.
    fn get(t, this: Gc<Context>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        Ok(this.get(t, key)?.unwrap_or(default))
    }

    fn keys(t, this: Gc<Context>) -> Result<Value> { this.view(t, name!(t, "keys")) }
    fn values(t, this: Gc<Context>) -> Result<Value> { this.view(t, name!(t, "values")) }
    fn items(t, this: Gc<Context>) -> Result<Value> { this.view(t, name!(t, "items")) }
    fn __iter__(t, this: Gc<Context>) -> Result<Value> { ops::iter(t, this.to_dict(t)?) }
    fn __len__(t, this: Gc<Context>) -> usize { this.trie().pairs(t).len() }
    fn __contains__(t, this: Gc<Context>, key: Value, /) -> Result<bool> { Ok(this.get(t, key)?.is_some()) }

    fn __getitem__(t, this: Gc<Context>, key: Value, /) -> Result<Value> {
        this.get(t, key)?.ok_or_else(|| Error::key(t, key))
    }

    fn __eq__(t, this: Gc<Context>, other: Value, /) -> Result<Value> {
        let Some(other) = other.cast::<Context>() else { return Ok(Value::NOT_IMPLEMENTED) };
        ops::equal(t, this.to_dict(t)?, other.to_dict(t)?).map(Value::bool)
    }
}

methods! { VARIABLE_METHODS:
    fn __new__(t, class: Value, name: Value, /, *, default: Option<Value> = None) -> Result<Gc<ContextVar>> {
        let text = name.cast().ok_or_else(|| error!(TypeError, "context variable name must be a str"))?;
        ops::hash(t, name).map(|_| t.new(ContextVar { name: text, default }))
    }

    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    get fn name(t, this: Gc<ContextVar>) -> Gc<Str> { this.name }

    /// Return the value in the current context, or else the given default, or else the variable's own.
    fn get(t, this: Gc<ContextVar>, default: Option<Value> = None, /) -> Result<Value> {
        this.current(t).or(default).or(this.default).ok_or_else(|| Error::with_args(t, &LookupError, &[this.into()]))
    }

    /// Set the value in the current context, and return a token that can restore the previous one.
    fn set(t, this: Gc<ContextVar>, value: Value, /) -> Gc<Token> {
        let context = Context::current(t);
        let old_value = context.trie().get(this.into());
        context.assign(t, this, Some(value));
        t.new(Token { context, variable: this, old_value, is_used: false.into() })
    }

    /// Restore the value from before the set() that made the token.
    fn reset(t, this: Gc<ContextVar>, token: Value, /) -> Result<()> {
        let Some(token) = token.cast() else {
            raise!(TypeError, "expected an instance of Token, got {}", ops::repr(t, token)?);
        };
        reset(t, this, token)
    }

    fn __repr__(t, this: Gc<ContextVar>) -> Result<String> {
        let default = this.default.map(|default| ops::repr(t, default)).transpose()?;
        let default = default.map(|default| format!(" default={default}")).unwrap_or_default();
        Ok(format!("<ContextVar name={}{default} at {:#x}>", ops::repr(t, this.name.into())?, this.bits()))
    }
}

methods! { TOKEN_METHODS:
    const fn MISSING(t) -> Value { missing(t) }
    const fn __hash__(t) -> () {}

    fn __new__(t, class: Value, ..arguments) -> Result<()> {
        raise!(RuntimeError, "Tokens can only be created by ContextVars")
    }

    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    get fn var(t, this: Gc<Token>) -> Gc<ContextVar> { this.variable }
    get fn old_value(t, this: Gc<Token>) -> Value { this.old_value.unwrap_or_else(|| missing(t)) }
    fn __enter__(t, this: Value) -> Value { this }

    fn __exit__(t, this: Gc<Token>, class: Value, exception: Value, traceback: Value, /) -> Result<()> {
        reset(t, this.variable, this)
    }

    fn __repr__(t, this: Gc<Token>) -> Result<String> {
        let used = if this.is_used.get() { " used" } else { "" };
        Ok(format!("<Token{used} var={} at {:#x}>", ops::repr(t, this.variable.into())?, this.bits()))
    }
}

methods! { MISSING_METHODS:
    fn __repr__(t, this: Value) -> &'static str { "<Token.MISSING>" }
}
