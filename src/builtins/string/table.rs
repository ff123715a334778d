//! The declarations of the methods that `str`, `bytes` and `bytearray` all have. Their logic is in `shared`.

/// Declares the table of these methods for one of the types.
macro_rules! shared_methods {
    ($vis:vis $table:ident for $S:ty, sought $Sought:ty) => {
        $vis const $table: &[$crate::object::Member] = {
            use $crate::builtins::string::percent;
            use $crate::builtins::string::shared::*;
            use $crate::bytecode::CompareOp;
            use $crate::text::{case::Change, predicate, split::split_lines};
            type Operand = <$S as Stringy>::Operand;

            methods! { TABLE:
                fn __len__(t, this: $S) -> usize { this.count() }
                fn __eq__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Eq, other) }
                fn __ne__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Ne, other) }
                fn __lt__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Lt, other) }
                fn __le__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Le, other) }
                fn __gt__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Gt, other) }
                fn __ge__(t, this: $S, other: Value, /) -> Result<Value> { compare(t, this, CompareOp::Ge, other) }
                fn __mul__(t, this: $S, times: Value, /) -> Result<Value> { repeat(t, this, times) }
                fn __rmul__(t, this: $S, times: Value, /) -> Result<Value> { repeat(t, this, times) }
                fn __mod__(t, this: $S, values: Value, /) -> Result<Value> { percent::format(t, this, values) }
                fn __rmod__(t, this: $S, template: Value, /) -> Result<Value> {
                    let format = |template: $S| percent::format(t, template, this.into());
                    template.cast().map_or(Ok(Value::NOT_IMPLEMENTED), format)
                }

                /// Where the first `sub` between `start` and `end` is, or -1.
                fn find(t, this: $S, sub: $Sought, start: Bound = OPEN, end: Bound = OPEN, /) -> i64 {
                    find(t, this, sub.bytes(), [start, end], Side::Left).map_or(-1, |at| at as i64)
                }
                /// Where the last `sub` between `start` and `end` is, or -1.
                fn rfind(t, this: $S, sub: $Sought, start: Bound = OPEN, end: Bound = OPEN, /) -> i64 {
                    find(t, this, sub.bytes(), [start, end], Side::Right).map_or(-1, |at| at as i64)
                }
                /// As `find`, but raises `ValueError` if there is none.
                fn index(t, this: $S, sub: $Sought, start: Bound = OPEN, end: Bound = OPEN, /) -> Result<usize> {
                    require_found::<$S>(find(t, this, sub.bytes(), [start, end], Side::Left))
                }
                /// As `rfind`, but raises `ValueError` if there is none.
                fn rindex(t, this: $S, sub: $Sought, start: Bound = OPEN, end: Bound = OPEN, /) -> Result<usize> {
                    require_found::<$S>(find(t, this, sub.bytes(), [start, end], Side::Right))
                }
                /// How many times `sub` occurs between `start` and `end`, without overlap.
                fn count(t, this: $S, sub: $Sought, start: Bound = OPEN, end: Bound = OPEN, /) -> usize {
                    count(t, this, sub.bytes(), [start, end])
                }
                /// Whether the part from `start` to `end` begins with `prefix`, or with one of a tuple of them.
                fn startswith(t, this: $S, prefix: Value, start: Bound = OPEN, end: Bound = OPEN, /) -> Result<bool> {
                    has_affix(t, this, prefix, [start, end], Side::Left)
                }
                /// Whether the part from `start` to `end` ends with `suffix`, or with one of a tuple of them.
                fn endswith(t, this: $S, suffix: Value, start: Bound = OPEN, end: Bound = OPEN, /) -> Result<bool> {
                    has_affix(t, this, suffix, [start, end], Side::Right)
                }

                /// A copy without `prefix`, if it begins with that.
                fn removeprefix(t, this: $S, prefix: Operand, /) -> $S { remove_affix(t, this, prefix, Side::Left) }
                /// A copy without `suffix`, if it ends with that.
                fn removesuffix(t, this: $S, suffix: Operand, /) -> $S { remove_affix(t, this, suffix, Side::Right) }
                /// A copy without any of `chars`, or whitespace, at either end.
                fn strip(t, this: $S, chars: Value = Value::NONE, /) -> Result<$S> { strip(t, this, chars, Side::Both) }
                /// A copy without any of `chars`, or whitespace, at its start.
                fn lstrip(t, this: $S, chars: Value = Value::NONE, /) -> Result<$S> {
                    strip(t, this, chars, Side::Left)
                }
                /// A copy without any of `chars`, or whitespace, at its end.
                fn rstrip(t, this: $S, chars: Value = Value::NONE, /) -> Result<$S> {
                    strip(t, this, chars, Side::Right)
                }

                /// The parts between each `sep`, or the words, making at most `maxsplit` cuts from the left.
                fn split(t, this: $S, sep: Value = Value::NONE, maxsplit: i64 = -1) -> Result<Gc<List>> {
                    split(t, this, sep, maxsplit, Side::Left)
                }
                /// The parts between each `sep`, or the words, making at most `maxsplit` cuts from the right.
                fn rsplit(t, this: $S, sep: Value = Value::NONE, maxsplit: i64 = -1) -> Result<Gc<List>> {
                    split(t, this, sep, maxsplit, Side::Right)
                }
                /// The lines, with their line breaks if `keepends`.
                fn splitlines(t, this: $S, keepends: bool = false) -> Result<Gc<List>> {
                    parts(t, this, split_lines(this.like(t), keepends)).map(Values::into_list)
                }
                /// What is before the first `sep`, `sep` itself, and what is after it.
                fn partition(t, this: $S, sep: Value, /) -> Result<Gc<Tuple>> { partition(t, this, sep, Side::Left) }
                /// What is before the last `sep`, `sep` itself, and what is after it.
                fn rpartition(t, this: $S, sep: Value, /) -> Result<Gc<Tuple>> { partition(t, this, sep, Side::Right) }

                /// A copy at the left of a field of `width`.
                fn ljust(t, this: $S, width: i64, fillchar: Option<Value> = None, /) -> Result<$S> {
                    justify(t, this, width, fillchar, Side::Left)
                }
                /// A copy at the right of a field of `width`.
                fn rjust(t, this: $S, width: i64, fillchar: Option<Value> = None, /) -> Result<$S> {
                    justify(t, this, width, fillchar, Side::Right)
                }
                /// A copy in the middle of a field of `width`.
                fn center(t, this: $S, width: i64, fillchar: Option<Value> = None, /) -> Result<$S> {
                    justify(t, this, width, fillchar, Side::Both)
                }
                /// A copy that zeros after any sign make `width` long.
                fn zfill(t, this: $S, width: i64, /) -> Result<$S> { zero_fill(t, this, width) }
                /// A copy with spaces for tabs.
                fn expandtabs(t, this: $S, tabsize: i32 = 8) -> Result<$S> { expand_tabs(t, this, tabsize) }

                /// A copy in lower case.
                fn lower(t, this: $S) -> $S { change_case(t, this, Change::Lower) }
                /// A copy in upper case.
                fn upper(t, this: $S) -> $S { change_case(t, this, Change::Upper) }
                /// A copy in lower case but for its first character.
                fn capitalize(t, this: $S) -> $S { change_case(t, this, Change::Capitalize) }
                /// A copy in lower case but for the first letter of each word.
                fn title(t, this: $S) -> $S { change_case(t, this, Change::Title) }
                /// A copy with each letter in the other case.
                fn swapcase(t, this: $S) -> $S { change_case(t, this, Change::Swap) }

                /// Whether it is not empty and has only letters.
                fn isalpha(t, this: $S) -> bool { predicate::is_alpha(this.like(t)) }
                /// Whether it is not empty and has only letters and numbers.
                fn isalnum(t, this: $S) -> bool { predicate::is_alnum(this.like(t)) }
                /// Whether it is not empty and has only digits.
                fn isdigit(t, this: $S) -> bool { predicate::is_digit(this.like(t)) }
                /// Whether it is not empty and has only whitespace.
                fn isspace(t, this: $S) -> bool { predicate::is_space(this.like(t)) }
                /// Whether it has letters with case, and all are in lower case.
                fn islower(t, this: $S) -> bool { predicate::is_lower(this.like(t)) }
                /// Whether it has letters with case, and all are in upper case.
                fn isupper(t, this: $S) -> bool { predicate::is_upper(this.like(t)) }
                /// Whether it has words, and each has a capital first and nowhere else.
                fn istitle(t, this: $S) -> bool { predicate::is_title(this.like(t)) }
                /// Whether it has only ASCII.
                fn isascii(t, this: $S) -> bool {
                    if <$S>::IS_TEXT { this.is_narrow() } else { this.peek(t, $crate::text::scan::is_ascii) }
                }
            }
            TABLE
        };
    };
}
pub(crate) use shared_methods;
