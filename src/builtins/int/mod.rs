//! `int` and `bool`.

use crate::ops::native::prelude::*;

const DEFAULT_MAX_STR_DIGITS: usize = 4300;

static MAX_STR_DIGITS: PerRuntime<Value> = PerRuntime::new();

/// `sys.get_int_max_str_digits()`: 0 means no limit.
#[inline]
pub fn max_str_digits(t: &Thread) -> usize {
    MAX_STR_DIGITS.get(t).and_then(Value::as_small).map_or(DEFAULT_MAX_STR_DIGITS, |digits| digits as usize)
}

/// The caller has checked that `digits` is 0 or at least 640.
pub fn set_max_str_digits(t: &Thread, digits: usize) {
    MAX_STR_DIGITS.set(t, Value::small(digits.min(i32::MAX as usize) as i64));
}

functions! { pub NUMERIC_FUNCTIONS: }
