//! Bounds, defaults and the values of aliases, which are evaluated when first asked for.

use crate::builtins::type_arguments::{write_joined, write_type};
use crate::ops::native::prelude::*;

/// `annotationlib.Format.STRING`
const STRING_FORMAT: i64 = 4;

traced! {
    /// A value, a function that gives it, or neither.
    #[derive(Default)]
    pub struct Lazy {
        value: Field<Option<Value>>,
        function: Field<Option<Value>>,
    }

    /// Stands for the function of a value that was given outright.
    struct ConstantEvaluator {
        value: Value,
    }
}

impl Lazy {
    pub fn known(value: Option<Value>) -> Lazy {
        Lazy { value: Field::new(value), function: Field::default() }
    }

    pub fn deferred(function: Option<Value>) -> Lazy {
        Lazy { value: Field::default(), function: Field::new(function) }
    }

    pub fn defer(&self, function: Value) {
        self.function.set(Some(function));
        self.value.set(None);
    }

    /// Whether it is `value`, and was so from the start.
    pub fn is_just(&self, value: Value) -> bool {
        self.function.get().is_none() && self.value.get() == Some(value)
    }

    pub fn get(&self, t: &Thread) -> Result<Option<Value>> {
        let (None, Some(function)) = (self.value.get(), self.function.get()) else { return Ok(self.value.get()) };
        ops::call(t, function, &[]).map(|value| Some(self.value.get_or_init(|| value)))
    }

    pub fn evaluator(&self, t: &Thread) -> Option<Value> {
        self.function.get().or_else(|| self.value.get().map(|value| t.new(ConstantEvaluator { value }).into()))
    }
}

class! {
    static CONSTANT_EVALUATOR = "_typing._ConstEvaluator" for ConstantEvaluator, members [METHODS];
}

methods! { METHODS:
    fn __repr__(t, this: Gc<ConstantEvaluator>) -> Result<String> {
        Ok(format!("<constevaluator {}>", ops::repr(t, this.value)?))
    }

    fn __call__(t, this: Gc<ConstantEvaluator>, format: i64, /) -> Result<Value> {
        let mut out = TextBuf::new();
        match this.value.cast::<Tuple>() {
            _ if format != STRING_FORMAT => return Ok(this.value),
            Some(items) => {
                out.push("(");
                write_joined(t, &mut out, items.items(), ", ", write_type)?;
                out.push(")");
            }
            None => write_type(t, &mut out, this.value)?,
        }
        out.into_value(t)
    }
}
