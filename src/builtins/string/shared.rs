//! The methods that `str`, `bytes` and `bytearray` all have, written once.

use std::cmp::Ordering;
use std::ops::Range;

use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;
use crate::text::{self, Buffer, StrLike, search, split};

/// One of the three types. Lengths and offsets are in bytes; counts and indices are in characters.
pub trait Stringy: Copy + IntoValue + Into<Value> {
    /// How the algorithms of `text` see it.
    type Like<'a>: StrLike<'a>;
    /// What its methods take for a string.
    type Operand: FromValue + Copy;
    const NAME: &'static str;
    const IS_TEXT: bool = <Self::Like<'static>>::IS_TEXT;

    /// The bytes of one instant.
    fn contents<'a>(self, t: &Thread) -> &'a [u8];
    fn count(self) -> usize;
    fn operand(t: &Thread, value: Value) -> Result<Option<Self::Operand>>;
    fn operand_bytes<'a>(operand: Self::Operand) -> &'a [u8];
    fn filled(t: &Thread, len: usize, count: usize, fill: impl FnOnce(&mut [u8])) -> Self;
    /// Whether it can stand for a result that equals it.
    fn is_reusable(self) -> bool;
    /// `None` if the two do not compare.
    fn order(self, t: &Thread, other: Value) -> Result<Option<Ordering>>;

    /// Lends `body`, which must reach no safepoint, the bytes in place.
    #[inline(always)]
    fn peek<R>(self, t: &Thread, body: impl FnOnce(&[u8]) -> R) -> R {
        body(self.contents(t))
    }

    /// Whether each character is one byte.
    #[inline(always)]
    fn is_narrow(self) -> bool {
        true
    }

    #[inline(always)]
    fn offset(self, _: &Thread, index: usize) -> usize {
        index
    }

    #[inline(always)]
    fn index(self, _: &Thread, offset: usize) -> usize {
        offset
    }

    #[inline(always)]
    fn make(t: &Thread, bytes: &[u8], count: usize) -> Self {
        Self::filled(t, bytes.len(), count, |room| room.copy_from_slice(bytes))
    }

    #[inline(always)]
    fn like<'a>(self, t: &Thread) -> Self::Like<'a> {
        StrLike::from_raw(self.contents(t))
    }

    #[inline(always)]
    fn operand_like<'a>(operand: Self::Operand) -> Self::Like<'a> {
        StrLike::from_raw(Self::operand_bytes(operand))
    }

    /// A part of its contents, or all, as an object.
    #[inline]
    fn part(self, t: &Thread, part: Self::Like<'_>) -> Self {
        match part.raw() {
            bytes if self.is_reusable() && bytes.len() == self.contents(t).len() => self,
            bytes => Self::make(t, bytes, if self.is_narrow() { bytes.len() } else { part.char_count() }),
        }
    }

    #[inline]
    fn from_buffer(t: &Thread, mut buffer: impl Buffer) -> Self {
        let bytes = &buffer.raw_mut()[..];
        Self::make(t, bytes, <Self::Like<'_>>::from_raw(bytes).char_count())
    }
}

/// What `find` and its kin look for.
pub trait Sought: FromValue {
    fn bytes(&self) -> &[u8];
}

impl Sought for Gc<Str> {
    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.as_bytes()
    }
}

/// The `start` or `end` of a search.
#[derive(Clone, Copy)]
pub struct Bound(pub Option<i64>);

pub const OPEN: Bound = Bound(None);

impl FromValue for Bound {
    #[inline(always)]
    fn from_value(t: &Thread, value: Value) -> Result<Option<Bound>> {
        ops::slice_index(t, value).map(|bound| Some(Bound(bound)))
    }
}

/// Lends `body` the bytes between two bounds, and their offset. `None` if the bounds cross.
#[inline(always)]
fn within<S: Stringy, R>(
    t: &Thread,
    this: S,
    [start, end]: [Bound; 2],
    body: impl FnOnce(S::Like<'_>, usize) -> R,
) -> Option<R> {
    this.peek(t, |bytes| {
        let range = if let (None, None) = (start.0, end.0) {
            0..bytes.len()
        } else {
            let count = this.count();
            let place = |bound: i64| if bound < 0 { (bound + count as i64).max(0) } else { bound } as usize;
            let (start, end) = (start.0.map_or(0, place), end.0.map_or(count, place).min(count));
            (start <= end).then(|| this.offset(t, start)..this.offset(t, end))?
        };
        Some(body(StrLike::from_raw(&bytes[range.clone()]), range.start))
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
    Both,
}

#[inline]
pub fn find<S: Stringy>(t: &Thread, this: S, sought: &[u8], bounds: [Bound; 2], from: Side) -> Option<usize> {
    let found = within(t, this, bounds, |haystack, start| match from {
        Side::Right => search::rfind(haystack.raw(), sought).map(|at| start + at),
        _ => search::find(haystack.raw(), sought).map(|at| start + at),
    });
    found.flatten().map(|offset| this.index(t, offset))
}

#[inline]
pub fn require_found<S: Stringy>(found: Option<usize>) -> Result<usize> {
    found.ok_or_else(|| error!(ValueError, "{} not found", if S::IS_TEXT { "substring" } else { "subsection" }))
}

#[inline]
pub fn count<S: Stringy>(t: &Thread, this: S, sought: &[u8], bounds: [Bound; 2]) -> usize {
    within(t, this, bounds, |haystack, _| {
        search::count(<S::Like<'_>>::from_raw(haystack.raw()), StrLike::from_raw(sought))
    })
    .unwrap_or(0)
}

/// `startswith` and `endswith`
#[inline(always)]
pub fn has_affix<S: Stringy>(t: &Thread, this: S, affixes: Value, bounds: [Bound; 2], side: Side) -> Result<bool> {
    let choices = affixes.cast::<Tuple>();
    for &choice in choices.map_or(std::slice::from_ref(&affixes), |choices| choices.items()) {
        let Some(affix) = S::operand(t, choice)?.map(S::operand_bytes) else {
            return Err(wrong_affix(S::IS_TEXT, side, choices.is_some(), choice));
        };
        let has = |bytes: &[u8]| if side == Side::Left { bytes.starts_with(affix) } else { bytes.ends_with(affix) };
        if within(t, this, bounds, |part, _| has(part.raw())) == Some(true) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cold]
fn wrong_affix(is_text: bool, side: Side, is_in_tuple: bool, affix: Value) -> Error {
    let (method, given) = (if side == Side::Left { "startswith" } else { "endswith" }, affix.type_name());
    let kind = if is_text { "str" } else { "bytes" };
    match (is_in_tuple, is_text) {
        (true, true) => error!(TypeError, "tuple for {method} must only contain str, not {given}"),
        (true, false) => error!(TypeError, "a bytes-like object is required, not '{given}'"),
        _ => error!(TypeError, "{method} first arg must be {kind} or a tuple of {kind}, not {given}"),
    }
}

pub fn remove_affix<S: Stringy>(t: &Thread, this: S, affix: S::Operand, side: Side) -> S {
    let (bytes, affix) = (this.contents(t), S::operand_bytes(affix));
    let rest = if side == Side::Left { bytes.strip_prefix(affix) } else { bytes.strip_suffix(affix) };
    this.part(t, StrLike::from_raw(rest.unwrap_or(bytes)))
}

/// An argument that is a string or `None`. For text, any other type is refused by `refuse`.
#[inline]
fn optional_operand<'a, S: Stringy>(
    t: &Thread,
    value: Value,
    refuse: impl FnOnce() -> Error,
) -> Result<Option<S::Like<'a>>> {
    let convert = |value| S::Operand::from_value(t, value)?.ok_or_else(refuse);
    value.not_none().map(convert).transpose().map(|operand| operand.map(S::operand_like))
}

#[inline(always)]
pub fn strip<S: Stringy>(t: &Thread, this: S, chars: Value, side: Side) -> Result<S> {
    let refuse = || error!(TypeError, "{}strip arg must be None or str", ["l", "r", ""][side as usize]);
    let (chars, whole) = (optional_operand::<S>(t, chars, refuse)?, this.like(t));
    let stripped = match side {
        Side::Left => search::lstrip(whole, chars),
        Side::Right => search::rstrip(whole, chars),
        Side::Both => search::strip(whole, chars),
    };
    Ok(this.part(t, stripped))
}

#[inline]
pub fn parts<'a, 't, S: Stringy>(
    t: &'t Thread,
    this: S,
    pieces: impl Iterator<Item = S::Like<'a>>,
) -> Result<Values<'t>> {
    let mut values = Values::with_capacity(t, 8);
    for piece in pieces {
        values.push(this.part(t, piece).into());
        t.poll()?;
    }
    Ok(values)
}

/// A count for which a negative number means no limit.
#[inline]
fn at_most(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

#[inline(always)]
pub fn split<S: Stringy>(t: &Thread, this: S, separator: Value, max_splits: i64, from: Side) -> Result<Gc<List>> {
    let refuse = || error!(TypeError, "must be str or None, not {}", separator.type_name());
    let (separator, whole, max) = (optional_operand::<S>(t, separator, refuse)?, this.like(t), at_most(max_splits));
    let reversed = |values: Values| Values::collect(t, values.iter().rev().copied());
    let values = match (separator, from) {
        (Some(separator), Side::Right) => reversed(parts(t, this, split::rsplit(whole, separator, max)?)?),
        (None, Side::Right) => reversed(parts(t, this, split::rsplit_whitespace(whole, max))?),
        (Some(separator), _) => parts(t, this, split::split(whole, separator, max)?)?,
        (None, _) => parts(t, this, split::split_whitespace(whole, max))?,
    };
    Ok(values.into_list())
}

pub fn partition<S: Stringy>(t: &Thread, this: S, separator: Value, from: Side) -> Result<Gc<Tuple>> {
    let (separator, whole) = (S::operand_like(S::Operand::require(t, separator)?), this.like(t));
    let cut = if from == Side::Left { split::partition(whole, separator) } else { split::rpartition(whole, separator) };
    Ok(Tuple::new(t, &cut?.map(|piece| this.part(t, piece).into())))
}

pub fn replace<S: Stringy>(t: &Thread, this: S, old: S::Operand, new: S::Operand, count: i64) -> Result<S> {
    let (whole, old, new) = (this.like(t), S::operand_like(old), S::operand_like(new));
    let replaced = search::replace(whole, old, new, at_most(count));
    Ok(replaced.map_or_else(|| this.part(t, whole), |replaced| S::from_buffer(t, replaced)))
}

pub fn expand_tabs<S: Stringy>(t: &Thread, this: S, tab_size: i32) -> Result<S> {
    match this.like(t) {
        whole if !whole.raw().contains(&b'\t') => Ok(this.part(t, whole)),
        whole => Ok(S::from_buffer(t, search::expand_tabs(whole, tab_size.max(0) as usize))),
    }
}

/// `lower` or `upper`, which for ASCII and for bytes is done as the result is copied.
#[inline(always)]
pub fn change_case<S: Stringy>(t: &Thread, this: S, is_upper: bool) -> S {
    let whole = this.like(t);
    if !this.is_narrow() {
        return S::from_buffer(t, if is_upper { text::case::upper(whole) } else { text::case::lower(whole) });
    }
    let (bytes, change) =
        (whole.raw(), |byte: u8| if is_upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() });
    S::filled(t, bytes.len(), bytes.len(), |room| room.iter_mut().zip(bytes).for_each(|(to, &from)| *to = change(from)))
}

/// A new string of a size that the program chose. A safepoint.
#[inline]
pub fn sized<S: Stringy>(t: &Thread, len: usize, count: usize, fill: impl FnOnce(&mut [u8])) -> Result<S> {
    t.reserve(len, 1)?;
    if len == 0 {
        return Ok(S::make(t, b"", 0));
    } else if S::IS_TEXT && len > Str::MAX_BYTES {
        return Err(Error::out_of_memory());
    }
    Ok(S::filled(t, len, count, fill))
}

/// Fills `room`, whose length is a multiple of that of `pattern`, with copies of it.
pub fn write_repeated(room: &mut [u8], pattern: &[u8]) {
    if let [byte] = *pattern {
        return room.fill(byte);
    }
    let mut done = pattern.len().min(room.len());
    room[..done].copy_from_slice(&pattern[..done]);
    while done < room.len() {
        let more = done.min(room.len() - done);
        room.copy_within(..more, done);
        done += more;
    }
}

/// Fills `room` with `parts`, which with a separator between each two must just fit.
#[inline]
pub fn write_joined<'a>(room: &mut [u8], separator: &[u8], parts: impl Iterator<Item = &'a [u8]>) {
    let mut at = 0;
    let mut write = |bytes: &[u8]| {
        match *bytes {
            [] => {}
            [byte] => room[at] = byte,
            _ => room[at..at + bytes.len()].copy_from_slice(bytes),
        }
        at += bytes.len();
    };
    for (nth, part) in parts.enumerate() {
        if nth > 0 {
            write(separator);
        }
        write(part);
    }
}

pub fn items_to_join(t: &Thread, iterable: Value) -> Result<Values<'_>> {
    let explain =
        |error| if ops::is_iterable(t, iterable) { error } else { error!(TypeError, "can only join an iterable") };
    ops::collect(t, iterable).map_err(explain)
}

/// The count of a `*`, or `None` if the operand is no integer.
pub fn repetitions(t: &Thread, times: Value) -> Result<Option<usize>> {
    let too_large = || error!(OverflowError, "cannot fit '{}' into an index-sized integer", times.type_name());
    let count = |times: Value| times.as_i64().map(|times| times.max(0) as usize).ok_or_else(too_large);
    ops::optional_index(t, times)?.map(count).transpose()
}

pub fn repeat<S: Stringy>(t: &Thread, this: S, times: Value) -> Result<Value> {
    let Some(times) = repetitions(t, times)? else {
        if times.exact_kind() != Kind::Str && ops::has_special(t, times, name!(t, "__rmul__")) {
            return Ok(Value::NOT_IMPLEMENTED);
        }
        raise!(TypeError, "can't multiply sequence by non-int of type '{}'", times.type_name());
    };
    if times == 1 && this.is_reusable() {
        return Ok(this.into());
    }
    let bytes = this.contents(t);
    let len = bytes.len().saturating_mul(times);
    if len > isize::MAX as usize && S::NAME != "bytearray" {
        raise!(OverflowError, "repeated {} too long", if S::IS_TEXT { "string is" } else { "bytes are" });
    }
    let count = this.index(t, bytes.len()).saturating_mul(times);
    sized::<S>(t, len, count, |room| write_repeated(room, bytes)).map(S::into)
}

fn fill_character<'a, S: Stringy>(t: &Thread, fill: Option<Value>, method: &str) -> Result<&'a [u8]> {
    let Some(fill) = fill else { return Ok(b" ") };
    let operand = S::operand(t, fill)?.map(S::operand_like);
    match (operand.map(|operand| (operand.raw(), operand.char_count())), S::IS_TEXT) {
        (Some((bytes, 1)), _) => Ok(bytes),
        (Some(_), true) => raise!(TypeError, "The fill character must be exactly one character long"),
        (None, true) => raise!(TypeError, "The fill character must be a unicode character, not {}", fill.type_name()),
        (Some((_, len)), false) => {
            let given = format!("a {} object of length {len}", fill.type_name());
            raise!(TypeError, "{method}(): argument 2 must be a byte string of length 1, not {given}")
        }
        (None, false) => {
            raise!(TypeError, "{method}() argument 2 must be a byte string of length 1, not {}", fill.type_name())
        }
    }
}

/// `ljust`, `rjust` and `center`: the string goes to `side` of the field.
pub fn justify<S: Stringy>(t: &Thread, this: S, width: i64, fill: Option<Value>, side: Side) -> Result<S> {
    let fill = fill_character::<S>(t, fill, ["ljust", "rjust", "center"][side as usize])?;
    pad(t, this, this.contents(t), width, fill, |spare| match side {
        Side::Left => (0, 0),
        Side::Right => (0, spare),
        Side::Both => (0, spare / 2 + (spare & width as usize & 1)),
    })
}

pub fn zero_fill<S: Stringy>(t: &Thread, this: S, width: i64) -> Result<S> {
    let bytes = this.contents(t);
    pad(t, this, bytes, width, b"0", |spare| (usize::from(matches!(bytes, [b'+' | b'-', ..])), spare))
}

/// Given the spare characters, `place` tells after which byte some go, and how many. The rest go at the end.
fn pad<S: Stringy>(
    t: &Thread,
    this: S,
    bytes: &[u8],
    width: i64,
    fill: &[u8],
    place: impl FnOnce(usize) -> (usize, usize),
) -> Result<S> {
    let spare = (width.max(0) as usize).saturating_sub(this.index(t, bytes.len()));
    if spare == 0 {
        return Ok(this.part(t, StrLike::from_raw(bytes)));
    }
    sized(t, spare.saturating_mul(fill.len()).saturating_add(bytes.len()), width as usize, |room| {
        let (cut, leading) = place(spare);
        let rest: Range<usize> = cut + leading * fill.len()..bytes.len() + leading * fill.len();
        room[..cut].copy_from_slice(&bytes[..cut]);
        write_repeated(&mut room[cut..rest.start], fill);
        room[rest.clone()].copy_from_slice(&bytes[cut..]);
        write_repeated(&mut room[rest.end..], fill);
    })
}

/// The bytes that a slice picks, each a character.
pub fn pick<S: Stringy>(t: &Thread, bytes: &[u8], picked: ops::Picked) -> S {
    if let Some(range) = picked.contiguous() {
        return S::make(t, &bytes[range], picked.count);
    }
    S::filled(t, picked.count, picked.count, |room| {
        room.iter_mut().zip(picked.positions()).for_each(|(byte, at)| *byte = bytes[at]);
    })
}

pub fn compare<S: Stringy>(t: &Thread, this: S, operator: CompareOp, other: Value) -> Result<Value> {
    Ok(this.order(t, other)?.map_or(Value::NOT_IMPLEMENTED, |order| Value::bool(operator.holds(Some(order)))))
}

/// Declares the table of these methods for one of the types.
macro_rules! shared_methods {
    ($vis:vis $table:ident for $S:ty, sought $Sought:ty) => {
        $vis const $table: &[$crate::object::Member] = {
            use $crate::builtins::string::percent;
            use $crate::builtins::string::shared::*;
            use $crate::bytecode::CompareOp;
            use $crate::text::{case, predicate, split::split_lines};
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
                fn lower(t, this: $S) -> $S { change_case(t, this, false) }
                /// A copy in upper case.
                fn upper(t, this: $S) -> $S { change_case(t, this, true) }
                /// A copy in lower case but for its first character.
                fn capitalize(t, this: $S) -> $S { <$S>::from_buffer(t, case::capitalize(this.like(t))) }
                /// A copy in lower case but for the first letter of each word.
                fn title(t, this: $S) -> $S { <$S>::from_buffer(t, case::title(this.like(t))) }
                /// A copy with each letter in the other case.
                fn swapcase(t, this: $S) -> $S { <$S>::from_buffer(t, case::swapcase(this.like(t))) }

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
                    if <$S>::IS_TEXT { this.is_narrow() } else { this.peek(t, <[u8]>::is_ascii) }
                }
            }
            TABLE
        };
    };
}
pub(crate) use shared_methods;
