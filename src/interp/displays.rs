//! Building containers and strings.

use super::calls::describe;
use super::prelude::*;
use super::variables::always_fast;
use crate::bytecode::{Conversion, In};

always_fast! {
    build_tuple: BuildTuple => build_tuple_fast;
    build_list: BuildList => build_list_fast;
    build_slice: BuildSlice => build_slice_fast;
}

/// A container that an earlier instruction built.
#[inline(always)]
fn under_construction<T: Object>(c: Cursor, register: In) -> Gc<T> {
    c.get(register).cast().expect("the compiler built it")
}

#[inline(always)]
pub fn build_tuple_fast(c: &mut Cursor, op: &op::BuildTuple) -> Option<Flow> {
    c.save();
    c.put(op.dst, Tuple::new(c.t, c.window(op.first, 0, op.count.into())).into())
}

#[inline(always)]
pub fn build_list_fast(c: &mut Cursor, op: &op::BuildList) -> Option<Flow> {
    c.save();
    c.put(op.dst, List::from_slice(c.t, c.window(op.first, 0, op.count.into())).into())
}

pub fn build_set(c: Cursor, op: &op::BuildSet) -> Result<Step> {
    let set = Set::new(c.t);
    c.window(op.first, 0, op.count.into()).iter().try_for_each(|&key| set.add(c.t, key).map(drop))?;
    c.give(op.dst, set)
}

pub fn build_dict(c: Cursor, op: &op::BuildDict) -> Result<Step> {
    let dict = Dict::with_capacity(c.t, op.count.into());
    for &[key, value] in c.window(op.first, 0, usize::from(op.count) * 2).as_chunks().0 {
        dict.try_set(c.t, key, value).map_or_else(|| dict.set(c.t, key, value), Ok)?;
    }
    c.give(op.dst, dict)
}

#[inline(always)]
pub fn build_slice_fast(c: &mut Cursor, op: &op::BuildSlice) -> Option<Flow> {
    c.save();
    c.put(op.dst, c.t.new(Slice { start: c.get(op.start), stop: c.get(op.stop), step: c.get(op.step) }).into())
}

pub fn build_string(c: Cursor, op: &op::BuildString) -> Result<Step> {
    c.give(op.dst, Str::join(c.t, c.window(op.first, 0, op.count.into()).iter().filter_map(|part| part.cast())))
}

fn converted(c: Cursor, src: In, conversion: Conversion) -> Result<Value> {
    let convert = match conversion {
        Conversion::None => return Ok(c.get(src)),
        Conversion::Str => ops::str,
        Conversion::Repr => ops::repr,
        Conversion::Ascii => ops::ascii,
    };
    convert(c.t, c.get(src)).map(Gc::value)
}

pub fn format(c: Cursor, op: &op::Format) -> Result<Step> {
    c.give(op.dst, ops::format(c.t, converted(c, op.src, op.conversion)?, None)?)
}

pub fn format_with_spec(c: Cursor, op: &op::FormatWithSpec) -> Result<Step> {
    c.give(op.dst, ops::format(c.t, converted(c, op.src, op.conversion)?, c.get(op.spec).cast())?)
}

#[inline(always)]
pub fn list_append_fast(c: &mut Cursor, op: &op::ListAppend) -> Option<Flow> {
    c.save();
    c.get(op.list).exact::<List>()?.try_write(c.t)?.push(c.get(op.src));
    Some(Flow::Next)
}

pub fn list_append(c: Cursor, op: &op::ListAppend) -> Result<Step> {
    under_construction::<List>(c, op.list).push(c.t, c.get(op.src));
    Ok(Step::Next)
}

pub fn list_extend(c: Cursor, op: &op::ListExtend) -> Result<Step> {
    let source = c.get(op.src);
    if !ops::is_iterable(c.t, source) {
        raise!(TypeError, "Value after * must be an iterable, not {}", source.type_name());
    }
    let items = ops::collect(c.t, source)?;
    under_construction::<List>(c, op.list).write(c.t).extend(&items);
    Ok(Step::Next)
}

pub fn set_add(c: Cursor, op: &op::SetAdd) -> Result<Step> {
    under_construction::<Set>(c, op.set).add(c.t, c.get(op.src)).map(|_| Step::Next)
}

pub fn set_update(c: Cursor, op: &op::SetUpdate) -> Result<Step> {
    let (set, source) = (under_construction::<Set>(c, op.set), c.get(op.src));
    match source.exact::<Set>() {
        Some(other) => set.update(c.t, other)?,
        None => ops::for_each(c.t, source, |key| set.add(c.t, key).map(drop))?,
    }
    Ok(Step::Next)
}

fn is_mapping(t: &Thread, value: Value) -> Result<bool> {
    Ok(value.kind() == Kind::Dict || ops::get_optional_attr(t, value, name!(t, "keys"))?.is_some())
}

pub fn dict_update(c: Cursor, op: &op::DictUpdate) -> Result<Step> {
    let (t, dict, source) = (c.t, under_construction::<Dict>(c, op.dict), c.get(op.src));
    match ops::plain_dict(t, source) {
        Some(other) => dict.update(t, other)?,
        None if is_mapping(t, source)? => ops::for_each_mapped(t, source, |key, value| dict.set(t, key, value))?,
        None => raise!(TypeError, "'{}' object is not a mapping", source.type_name()),
    }
    Ok(Step::Next)
}

pub fn merge_keywords(c: Cursor, op: &op::MergeKeywords) -> Result<Step> {
    merge_keywords_into(c.t, under_construction(c, op.dict), c.get(op.src), c.get(op.callable)).map(|_| Step::Next)
}

/// Adds the keyword arguments `**source` for `callable` to `dict`.
pub fn merge_keywords_into(t: &Thread, dict: Gc<Dict>, source: Value, callable: Value) -> Result<Gc<Dict>> {
    let callee = || describe(t, callable);
    match source.exact::<Dict>().filter(|_| dict.is_empty()) {
        Some(other) => dict.update(t, other)?,
        None if is_mapping(t, source)? => ops::for_each_mapped(t, source, |key, value| {
            if dict.contains(t, key)? {
                raise!(TypeError, "{} got multiple values for keyword argument '{}'", callee(), ops::str(t, key)?);
            }
            dict.set(t, key, value)
        })?,
        None => raise!(TypeError, "{} argument after ** must be a mapping, not {}", callee(), source.type_name()),
    }
    Ok(dict)
}
