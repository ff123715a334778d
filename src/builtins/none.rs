//! `None`, `...` and `NotImplemented`.

use crate::ops::native::prelude::*;

methods! { pub NONE:
    fn __new__(t, class: Value, /) -> Value { Value::NONE }
    fn __repr__(t, this: Value) -> &'static str { "None" }
    fn __bool__(t, this: Value) -> bool { false }
}

methods! { pub ELLIPSIS:
    fn __new__(t, class: Value, /) -> Value { Value::ELLIPSIS }
    fn __repr__(t, this: Value) -> &'static str { "Ellipsis" }
    fn __reduce__(t, this: Value) -> &'static str { "Ellipsis" }
}

methods! { pub NOT_IMPLEMENTED:
    fn __new__(t, class: Value, /) -> Value { Value::NOT_IMPLEMENTED }
    fn __repr__(t, this: Value) -> &'static str { "NotImplemented" }
    fn __reduce__(t, this: Value) -> &'static str { "NotImplemented" }

    fn __bool__(t, this: Value) -> Result<bool> {
        raise!(TypeError, "NotImplemented should not be used in a boolean context")
    }
}
