//! Length, subscripts, slices and membership.

use super::*;
use crate::object::exceptions::TypeError;

/// The length of an exact builtin container.
#[inline(always)]
pub fn simple_len(value: Value) -> Option<usize> {
    len_as(value.exact_kind(), value)
}

#[inline(always)]
fn len_as(kind: Kind, value: Value) -> Option<usize> {
    match kind {
        Kind::List => Some(value.cast::<List>()?.len()),
        Kind::Str => Some(value.cast::<Str>()?.len()),
        Kind::Tuple => Some(value.cast::<Tuple>()?.len()),
        Kind::Dict => Some(value.cast::<Dict>()?.len()),
        Kind::Set => Some(value.cast::<Set>()?.len()),
        Kind::Bytes => Some(value.cast::<Bytes>()?.as_slice().len()),
        _ => None,
    }
}

/// The length of an instance of a native class itself, if that has a direct way to tell.
#[inline(always)]
pub fn native_len(value: Value) -> Option<usize> {
    match value.exact::<Range>() {
        Some(range) => range.len.as_small().map(|len| len as usize),
        None => Type::of(value.as_raw()?).native?.length?(value),
    }
}

/// `len(value)`
#[inline]
pub fn len(t: &Thread, value: Value) -> Result<usize> {
    let len = simple_len(value).map_or_else(|| optional_len(t, value), |len| Ok(Some(len)));
    len?.ok_or_else(|| error!(TypeError, "object of type '{}' has no len()", value.type_name()))
}

/// What `__len__` gives, if there is one.
pub fn optional_len(t: &Thread, value: Value) -> Result<Option<usize>> {
    let inherited = || len_as(value.kind(), value).filter(|_| value.class(t).is(t, Trait::CoreLen));
    if let Some(len) = native_len(value).or_else(inherited) {
        return Ok(Some(len));
    }
    let Some(result) = call_special(t, value, name!(t, "__len__"), &[])? else { return Ok(None) };
    let result = index(t, result)?;
    let len =
        usize::try_from(to_clamped(t, result)?).map_err(|_| error!(ValueError, "__len__() should return >= 0"))?;
    result
        .as_i64()
        .map(|_| Some(len))
        .ok_or_else(|| error!(OverflowError, "cannot fit 'int' into an index-sized integer"))
}

/// `operator.length_hint`
pub fn length_hint(t: &Thread, value: Value, default: usize) -> Result<usize> {
    let unless_type_error = |error: Error| if error.is(&TypeError) { Ok(()) } else { Err(error) };
    if let Some(len) = optional_len(t, value).or_else(|error| unless_type_error(error).map(|()| None))? {
        return Ok(len);
    }
    match call_special(t, value, name!(t, "__length_hint__"), &[])
        .or_else(|error| unless_type_error(error).map(|()| None))?
    {
        None | Some(Value::NOT_IMPLEMENTED) => Ok(default),
        Some(hint) if !hint.is_int() => {
            raise!(TypeError, "__length_hint__ must be an integer, not {}", hint.type_name())
        }
        Some(hint) => {
            to_i64(t, hint)?.try_into().map_err(|_| error!(ValueError, "__length_hint__() should return >= 0"))
        }
    }
}

/// An item that is there, of a builtin container, if finding it takes no Python code.
#[inline(always)]
pub fn simple_item(t: &Thread, container: Value, key: Value) -> Option<Value> {
    if let Some(dict) = container.cast_if::<Dict>(t, Trait::CoreGetItem) {
        dict.get_simple(key)
    } else if let Some(list) = container.cast_if::<List>(t, Trait::CoreGetItem) {
        list.get_signed(key.as_small()?)
    } else if let Some(tuple) = container.cast_if::<Tuple>(t, Trait::CoreGetItem) {
        tuple.get_signed(key.as_small()?)
    } else if let Some(string) = container.exact::<Str>() {
        string.get_signed(t, key.as_small()?).map(Gc::value)
    } else {
        let byte = |bytes: &[u8]| Some(Value::small((*bytes.get(usize::try_from(key.as_small()?).ok()?)?).into()));
        match container.exact::<Bytes>() {
            Some(bytes) => byte(bytes.as_slice()),
            None => byte(&container.exact::<ByteArray>()?.try_bytes(t)?),
        }
    }
}

/// A dict whose special `method` is that of `dict`, as it is for `defaultdict`, `Counter` and `OrderedDict`.
#[inline(always)]
pub fn dict_using_own(t: &Thread, container: Value, method: impl FnOnce() -> Name) -> Option<Gc<Dict>> {
    let is_inherited = || {
        let method = method();
        let is_same = |found: Gc<Builtin>| method.text() == found.member.name;
        let found = container.class(t).lookup(t, method).filter(|&found| is_native_of(t, found, Kind::Dict));
        found.and_then(Value::cast).is_some_and(is_same)
    };
    container.exact().or_else(|| container.cast().filter(|_| is_inherited()))
}

/// `dict.__getitem__`
#[inline]
pub fn get_dict_item(t: &Thread, dict: Gc<Dict>, key: Value) -> Result<Value> {
    match dict.get(t, key)? {
        Some(value) => Ok(value),
        None => call_special(t, dict.into(), name!(t, "__missing__"), &[key])?.ok_or_else(|| Error::key(t, key)),
    }
}

/// `container[key]`
pub fn get_item(t: &Thread, container: Value, key: Value) -> Result<Value> {
    if let Some(dict) = container.cast_if(t, Trait::CoreGetItem) {
        return get_dict_item(t, dict, key);
    } else if let Some(slice) = key.exact::<Slice>().filter(|slice| slice.step.is_none() && slices_by_kind(container)) {
        return get_slice(t, container, slice.start, slice.stop);
    } else if let Some(item) = simple_item(t, container, key) {
        return Ok(item);
    } else if let Some(item) = call_special(t, container, name!(t, "__getitem__"), &[key])? {
        return Ok(item);
    }
    let Some(class) = container.cast::<Type>() else {
        raise!(TypeError, "'{}' object is not subscriptable", container.type_name())
    };
    if class == t.class_of::<Type>() {
        return call(t, import_from(t, "_types", "GenericAlias")?, &[container, key]);
    }
    match get_optional_attr(t, container, name!(t, "__class_getitem__"))?.and_then(Value::not_none) {
        Some(subscript) => call(t, subscript, &[key]),
        None => raise!(TypeError, "type '{}' is not subscriptable", class.display_name()),
    }
}

/// `mapping[key]`, with a `KeyError` as `None`.
pub fn get_optional_item(t: &Thread, mapping: Value, key: Value) -> Result<Option<Value>> {
    match mapping.exact::<Dict>() {
        Some(dict) => dict.get(t, key),
        None => get_item(t, mapping, key)
            .map(Some)
            .or_else(|error| if error.is(&exceptions::KeyError) { Ok(None) } else { Err(error) }),
    }
}

/// `container[key] = value`
pub fn set_item(t: &Thread, container: Value, key: Value, value: Value) -> Result<()> {
    if let Some(dict) = container.cast_if::<Dict>(t, Trait::CoreSetItem) {
        return dict.set(t, key, value);
    } else if let (Some(list), Some(index)) = (container.cast_if::<List>(t, Trait::CoreSetItem), key.as_small())
        && list.write(t).set_signed(index, value)
    {
        return Ok(());
    }
    if let (Some(array), Some(at @ 0..), Some(byte @ 0..256)) =
        (container.exact::<ByteArray>(), key.as_small(), value.as_small())
        && let mut bytes = array.bytes(t)
        && let at = at as usize
        && at < bytes.len()
    {
        return Ok(bytes.edit(at..at + 1)[0] = byte as u8);
    }
    let result = call_special(t, container, name!(t, "__setitem__"), &[key, value])?;
    result
        .map(drop)
        .ok_or_else(|| error!(TypeError, "'{}' object does not support item assignment", container.type_name()))
}

/// `del container[key]`
pub fn delete_item(t: &Thread, container: Value, key: Value) -> Result<()> {
    if let Some(dict) = container.exact::<Dict>() {
        return dict.remove(t, key)?.map(drop).ok_or_else(|| Error::key(t, key));
    }
    let result = call_special(t, container, name!(t, "__delitem__"), &[key])?;
    let verb = if has_special(t, container, name!(t, "__len__")) && key.is_int() { "doesn't" } else { "does not" };
    result.map(drop).ok_or_else(|| error!(TypeError, "'{}' object {verb} support item deletion", container.type_name()))
}

/// `item in container`
pub fn contains(t: &Thread, container: Value, item: Value) -> Result<bool> {
    if let Some(dict) = container.cast_if::<Dict>(t, Trait::CoreContains) {
        return dict.contains(t, item);
    } else if let Some(list) = container.exact::<List>() {
        return Ok(position_of(t, list.iter(), item)?.is_some());
    } else if let Some(set) = container.exact::<Set>().filter(|_| item.kind() != Kind::Set) {
        return set.contains(t, item);
    } else if let Some(tuple) = container.exact::<Tuple>() {
        return Ok(position_of(t, tuple.iter(), item)?.is_some());
    }
    if let (Some(string), Some(part)) = (container.exact::<Str>(), item.cast::<Str>()) {
        return Ok(crate::text::search::find(string.text(), part.text()).is_some());
    }
    let not_a_container =
        || error!(TypeError, "argument of type '{}' is not a container or iterable", container.type_name());
    match container.class(t).lookup(t, name!(t, "__contains__")) {
        Some(Value::NONE) => raise!(TypeError, "'{}' object is not a container", container.type_name()),
        Some(method) => is_true(t, call_bound(t, method, container, Arguments::new(&[item]))?),
        None => {
            let mut items = Items::new(t, container)
                .map_err(|error| if error.is(&TypeError) { not_a_container() } else { error })?;
            while let Some(candidate) = items.next(t)? {
                if equal(t, candidate, item)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
    }
}

/// Where the first of `items` that equals `wanted` is.
#[inline]
pub fn position_of(t: &Thread, items: impl Iterator<Item = Value>, wanted: Value) -> Result<Option<usize>> {
    for (position, item) in items.enumerate() {
        if equal(t, item, wanted)? {
            return Ok(Some(position));
        }
        t.poll()?;
    }
    Ok(None)
}

/// Adds the items of `source`, a dict or anything with `keys()`, to `target`. `add` may refuse one.
pub fn for_each_mapped(t: &Thread, source: Value, mut add: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    if let Some(dict) = plain_dict(t, source) {
        return dict.copy(t).iter().try_for_each(|(key, value)| add(key, value));
    }
    let keys = collect(t, call_method(t, source, name!(t, "keys"), &[])?)?;
    keys.iter().try_for_each(|&key| add(key, get_item(t, source, key)?))
}

/// A dict whose items are what it seems to hold: exact, or of a subclass that leaves `__iter__` alone.
pub fn plain_dict(t: &Thread, value: Value) -> Option<Gc<Dict>> {
    value.cast_if(t, Trait::CoreIter)
}

/// A slice with its `__index__` methods called, ready to be fitted to a length without running Python code.
#[derive(Clone, Copy)]
pub struct SliceBounds {
    start: Option<i64>,
    stop: Option<i64>,
    pub step: i64,
}

/// The positions that a slice picks: `count` of them, from `start` by `step`.
#[derive(Clone, Copy)]
pub struct Picked {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

impl SliceBounds {
    #[inline(always)]
    pub fn new(t: &Thread, start: Value, stop: Value, step: Value) -> Result<SliceBounds> {
        let step = slice_index(t, step)?.unwrap_or(1).max(-i64::MAX);
        if step == 0 {
            raise!(ValueError, "slice step cannot be zero");
        }
        Ok(SliceBounds { start: slice_index(t, start)?, stop: slice_index(t, stop)?, step })
    }

    #[inline(always)]
    pub fn of(t: &Thread, slice: Gc<Slice>) -> Result<SliceBounds> {
        SliceBounds::new(t, slice.start, slice.stop, slice.step)
    }

    #[inline(always)]
    pub fn fit(self, len: usize) -> Picked {
        let (len, step) = (len as i64, self.step);
        let (lowest, highest) = if step < 0 { (-1, len - 1) } else { (0, len) };
        let clamp = |bound: i64| if bound < 0 { (bound + len).max(lowest) } else { bound.min(highest) };
        let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
        let (start, stop) = (self.start.map_or(first, clamp), self.stop.map_or(last, clamp));
        let distance = ((stop - start) * step.signum()).max(0) as usize;
        Picked {
            start,
            step,
            count: if step.abs() == 1 { distance } else { distance.div_ceil(step.unsigned_abs() as usize) },
        }
    }
}

impl Picked {
    /// The positions as a range, when the step is 1.
    #[inline]
    pub fn contiguous(self) -> Option<std::ops::Range<usize>> {
        (self.step == 1).then(|| self.start as usize..self.start as usize + self.count)
    }

    #[inline]
    pub fn positions(self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        (0..self.count).map(move |nth| (self.start + nth as i64 * self.step) as usize)
    }
}

/// A bound of a slice, or of a method such as `find`.
#[inline(always)]
pub fn slice_index(t: &Thread, bound: Value) -> Result<Option<i64>> {
    #[cold]
    fn convert(t: &Thread, bound: Value) -> Result<i64> {
        let wrong = || error!(TypeError, "slice indices must be integers or None or have an __index__ method");
        to_clamped(t, optional_index(t, bound)?.ok_or_else(wrong)?)
    }
    if bound.is_none() || bound.as_small().is_some() { Ok(bound.as_small()) } else { convert(t, bound).map(Some) }
}

fn slices_by_kind(container: Value) -> bool {
    matches!(container.exact_kind(), Kind::Str | Kind::Bytes | Kind::List | Kind::Tuple)
}

/// `container[start:stop]`
pub fn get_slice(t: &Thread, container: Value, start: Value, stop: Value) -> Result<Value> {
    if !slices_by_kind(container) {
        return get_item(t, container, t.new(Slice { start, stop, step: Value::NONE }).into());
    }
    let bounds = SliceBounds::new(t, start, stop, Value::NONE)?;
    let range = |len| bounds.fit(len).contiguous().unwrap_or_default();
    if let Some(list) = container.cast::<List>() {
        return Ok(list.slice_to_values(t, range).into_list().into());
    }
    let len = simple_len(container).unwrap_or_default();
    if let Some(bytes) = container.cast::<Bytes>().filter(|_| range(len).len() < len) {
        return Ok(bytes.excerpt(t, &bytes.as_slice()[range(len)]).into());
    }
    Ok(match (range(len), container.cast::<Str>(), container.cast::<Tuple>()) {
        (part, Some(string), _) if part.len() < len => string.slice(t, part.start, part.end).into(),
        (part, _, Some(tuple)) if part.len() < len => Tuple::new(t, &tuple.items()[part]).into(),
        _ => container,
    })
}
