//! The methods that `str`, `bytes` and `bytearray` all have, written once.

use std::cmp::Ordering;
use std::ops::Range;

use crate::bytecode::CompareOp;
use crate::ops::native::prelude::*;
use crate::text::case::Change;
use crate::text::{Buffer, StrLike, search, split};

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
    /// A new object for a part of its contents.
    fn cut(self, t: &Thread, part: &[u8]) -> Self;
    /// Whether it can stand for a result that equals it.
    fn is_reusable(self) -> bool;
    /// `None` if the two do not compare.
    fn order(self, t: &Thread, other: Value) -> Result<Option<Ordering>>;

    /// Lends `body`, which must reach no safepoint, the bytes in place.
    #[inline(always)]
    fn peek<R>(self, t: &Thread, body: impl FnOnce(&[u8]) -> R) -> R {
        body(self.contents(t))
    }

    /// The characters in `contents`, which it has given.
    #[inline(always)]
    fn count_of(self, contents: &[u8]) -> usize {
        if Self::IS_TEXT { self.count() } else { contents.len() }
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
        Self::filled(t, bytes.len(), count, |room| scratch::copy(room, bytes))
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
    #[inline(always)]
    fn part(self, t: &Thread, part: Self::Like<'_>) -> Self {
        if self.is_reusable() && part.raw().len() == self.contents(t).len() { self } else { self.cut(t, part.raw()) }
    }

    #[inline(always)]
    fn from_buffer(t: &Thread, buffer: &mut impl Buffer) -> Self {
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
    this.peek(
        t,
        #[inline(always)]
        |bytes| {
            let range = if let (None, None) = (start.0, end.0) {
                0..bytes.len()
            } else {
                let count = this.count();
                let place = |bound: i64| if bound < 0 { (bound + count as i64).max(0) } else { bound } as usize;
                let (start, end) = (start.0.map_or(0, place), end.0.map_or(count, place).min(count));
                (start <= end).then(|| this.offset(t, start)..this.offset(t, end))?
            };
            Some(body(StrLike::from_raw(&bytes[range.clone()]), range.start))
        },
    )
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
    Both,
}

#[inline(always)]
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
        let has = |bytes: &[u8]| {
            if side == Side::Left { search::starts_with(bytes, affix) } else { search::ends_with(bytes, affix) }
        };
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
    let rest = match side {
        Side::Left if search::starts_with(bytes, affix) => &bytes[affix.len()..],
        Side::Right if search::ends_with(bytes, affix) => &bytes[..bytes.len() - affix.len()],
        _ => bytes,
    };
    this.part(t, StrLike::from_raw(rest))
}

/// An argument that is a string or `None`. For text, any other type is refused by `refuse`.
#[inline(always)]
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

#[inline(always)]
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
    let mut values = match (separator, from) {
        (Some(separator), Side::Right) => parts(t, this, split::rsplit(whole, separator, max)?)?,
        (None, Side::Right) => parts(t, this, split::rsplit_whitespace(whole, max))?,
        (Some(separator), _) => parts(t, this, split::split(whole, separator, max)?)?,
        (None, _) => parts(t, this, split::split_whitespace(whole, max))?,
    };
    if from == Side::Right {
        values.reverse();
    }
    Ok(values.into_list())
}

pub fn partition<S: Stringy>(t: &Thread, this: S, separator: Value, from: Side) -> Result<Gc<Tuple>> {
    let (separator, whole) = (S::operand_like(S::Operand::require(t, separator)?), this.like(t));
    let cut = if from == Side::Left { split::partition(whole, separator) } else { split::rpartition(whole, separator) };
    let [before, middle, after] = cut?;
    Ok(Tuple::new(t, &[this.part(t, before).into(), this.part(t, middle).into(), this.part(t, after).into()]))
}

pub fn replace<S: Stringy>(t: &Thread, this: S, old: S::Operand, new: S::Operand, count: i64) -> Result<S> {
    let (whole, old, new) = (this.like(t), S::operand_like(old), S::operand_like(new));
    let bytes = whole.raw();
    if search::find(whole, old).is_none() || count == 0 {
        return Ok(this.part(t, whole));
    } else if let (&[old], &[new], ..0) = (old.raw(), new.raw(), count) {
        return Ok(S::filled(t, bytes.len(), this.count_of(bytes), |room| {
            room.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = if byte == old { new } else { byte });
        }));
    }
    let (mut replaced, times) = search::replace(whole, old, new, at_most(count));
    let count = this.count_of(bytes) + times * new.char_count() - times * old.char_count();
    Ok(S::make(t, replaced.raw_mut(), count))
}

pub fn expand_tabs<S: Stringy>(t: &Thread, this: S, tab_size: i32) -> Result<S> {
    match this.like(t) {
        whole if !whole.raw().contains(&b'\t') => Ok(this.part(t, whole)),
        whole => Ok(S::from_buffer(t, &mut search::expand_tabs(whole, tab_size.max(0) as usize))),
    }
}

#[inline(always)]
pub fn change_case<S: Stringy>(t: &Thread, this: S, change: Change) -> S {
    match this.contents(t) {
        bytes if this.is_narrow() => S::filled(t, bytes.len(), bytes.len(), |room| change.write_bytes(bytes, room)),
        text => S::from_buffer(t, &mut change.of_text(Text::from_encoded(text))),
    }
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
    if room.len() <= 4 * pattern.len() {
        return room.chunks_mut(pattern.len().max(1)).for_each(|piece| scratch::copy(piece, pattern));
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
            [byte] => room[at] = byte,
            _ => scratch::copy(&mut room[at..at + bytes.len()], bytes),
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
#[inline]
pub fn repetitions(t: &Thread, times: Value) -> Result<Option<usize>> {
    if let Some(times) = times.as_small() {
        return Ok(Some(times.max(0) as usize));
    }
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
    let count = this.count_of(bytes).saturating_mul(times);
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
    let spare = (width.max(0) as usize).saturating_sub(this.count_of(bytes));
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
    S::filled(t, picked.count, picked.count, |room| match picked.positions().next_back() {
        Some(lowest) if picked.step == -1 => {
            room.iter_mut().zip(bytes[lowest..][..picked.count].iter().rev()).for_each(|(to, &byte)| *to = byte);
        }
        _ => room.iter_mut().zip(picked.positions()).for_each(|(byte, at)| *byte = bytes[at]),
    })
}

pub fn compare<S: Stringy>(t: &Thread, this: S, operator: CompareOp, other: Value) -> Result<Value> {
    Ok(this.order(t, other)?.map_or(Value::NOT_IMPLEMENTED, |order| Value::bool(operator.holds(Some(order)))))
}
