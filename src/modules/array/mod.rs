//! The `array` module.

mod element;
mod items;

use element::{Element, TYPE_CODES};
use items::{TypedArray, boundary};

use crate::builtins::buffer::{self, View};
use crate::builtins::container::{comparison_methods, or_not_implemented, refuse_keywords};
use crate::builtins::generic_alias;
use crate::bytecode::CompareOp;
use crate::ops::SliceBounds;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "array",
    doc: "Compact sequences of numbers or characters of one machine type.",
    members: &[FUNCTIONS],
    classes: &[&ARRAY],
    init: Some(register),
};

type This = Gc<TypedArray>;

traced! {
    pub struct ArrayIterator {
        array: Field<Option<This>>,
        index: Scalar<i64>,
    }
}

class! {
    /// array(typecode[, initializer]): a list whose items are all stored as the machine type that `typecode` names.
    static ARRAY = "array.array" for TypedArray, members [METHODS, COMPARISONS], flags [BASE, WEAK, SEQUENCE],
        length |array| Some(array.cast::<TypedArray>()?.len());
    static ITERATOR = "array.arrayiterator" for ArrayIterator, members [ITERATOR_METHODS];
}

fn register(t: &Thread, _: Gc<Module>) -> Result<()> {
    let sequences = ops::import_from(t, "_collections_abc", "MutableSequence")?;
    ops::call_method(t, sequences, name!(t, "register"), &[ARRAY.get(t).into()]).map(drop)
}

fn construct(t: &Thread, class: Gc<Type>, element: Element, source: Option<Value>) -> Result<This> {
    let array = t.new_as(class, TypedArray::filled(t, element, 0, |_| ()))?;
    source.map_or(Ok(()), |source| array.initialize(t, source)).map(|()| array)
}

enum Subscript {
    Index(i64),
    Slice(SliceBounds),
}

impl FromValue for Subscript {
    #[inline(always)]
    fn from_value(t: &Thread, key: Value) -> Result<Option<Subscript>> {
        if let Some(slice) = key.cast() {
            return Ok(Some(Subscript::Slice(SliceBounds::of(t, slice)?)));
        }
        let index = ops::optional_index(t, key)?.ok_or_else(|| error!(TypeError, "array indices must be integers"))?;
        Ok(Some(Subscript::Index(ops::to_clamped(t, index)?)))
    }
}

/// The bytes of an array that is to be joined to `this`. `complaint` words the error for anything else.
fn operand<'a>(t: &Thread, this: This, other: Value, complaint: fn(String) -> String) -> Result<&'a [u8]> {
    match other.cast::<TypedArray>() {
        Some(other) if other.element == this.element => Ok(other.contents(t)),
        Some(_) => raise!(TypeError, "bad argument type for built-in operation"),
        None => raise!(TypeError, "{}", complaint(other.type_name())),
    }
}

fn repeated(t: &Thread, this: This, count: Value) -> Result<Option<This>> {
    let count = ops::optional_index(t, count)?.map(|count| ops::to_i64(t, count)).transpose()?;
    count.map(|count| Ok(t.new(this.repeated(t, count)?))).transpose()
}

fn repeat(t: &Thread, this: This, count: Value) -> Result<Value> {
    Ok(or_not_implemented(repeated(t, this, count)?))
}

fn replace_all(t: &Thread, this: This, new: &[u8]) -> Result<()> {
    this.storage.bytes(t).splice(0..this.storage.len(), new)
}

fn compare(t: &Thread, operator: CompareOp, lhs: Value, rhs: Value) -> Result<Option<Value>> {
    let (Some(lhs), Some(rhs)) = (lhs.cast::<TypedArray>(), rhs.cast::<TypedArray>()) else { return Ok(None) };
    let mut at = lhs.common_len(t, &rhs) as i64;
    loop {
        match (lhs.get(t, at)?, rhs.get(t, at)?) {
            (Some(left), Some(right)) if ops::equal(t, left, right)? => at += 1,
            (left, right) => return ops::compare_sequences(t, operator, left.into_iter(), right.into_iter()).map(Some),
        }
        t.poll()?;
    }
}

fn repr(t: &Thread, this: This) -> Result<String> {
    let (name, code) = (this.class().name(), this.element.name());
    let items = match this.len() {
        0 => return Ok(format!("{name}('{code}')")),
        _ if this.element.is_text() => this.to_text(t).into_value(t)?,
        _ => this.to_values(t)?.into_list().into(),
    };
    Ok(format!("{name}('{code}', {})", ops::repr(t, items)?))
}

fn reduce(t: &Thread, this: This, protocol: i64) -> Result<Value> {
    let (class, code) = (this.class(), this.element.name().to_string());
    let state = ops::get_optional_attr(t, this.into(), name!(t, "__dict__"))?;
    if protocol < 3 {
        return (class, (code, this.to_values(t)?.into_list()), state).into_value(t);
    }
    let rebuild = ops::import_from(t, "array", "_array_reconstructor")?;
    (rebuild, (class, code, this.element.machine_format(), this.contents(t)), state).into_value(t)
}

fn read_from(t: &Thread, this: This, file: Value, count: i64) -> Result<()> {
    if count < 0 {
        raise!(ValueError, "negative count");
    }
    let wanted = count.checked_mul(this.element.size as i64).ok_or_else(Error::out_of_memory)?;
    let read = ops::call_method(t, file, name!(t, "read"), &[Value::int(t, wanted)])?;
    let bytes = read.cast::<Bytes>().ok_or_else(|| error!(TypeError, "read() didn't return bytes"))?.as_slice();
    this.extend_from_bytes(t, bytes)?;
    if bytes.len() as i64 == wanted { Ok(()) } else { raise!(EOFError, "read() didn't return enough bytes") }
}

fn require_text(this: This, method: &str) -> Result<This> {
    if this.element.is_text() {
        return Ok(this);
    }
    raise!(ValueError, "{method}() may only be called on unicode type arrays ('u' or 'w')")
}

fn position_of(t: &Thread, this: This, item: Value, within: [usize; 2], method: &str) -> Result<usize> {
    this.find(t, item, within[0], within[1])?.ok_or_else(|| error!(ValueError, "array.{method}(x): x not in array"))
}

functions! { FUNCTIONS:
    const fn typecodes(t) -> &'static str { TYPE_CODES }
    const fn ArrayType(t) -> Gc<Type> { ARRAY.get(t) }

    /// Rebuilds a pickled array.
    fn _array_reconstructor(t, class: Gc<Type>, typecode: Value, format: i64, items: Gc<Bytes>, /) -> Result<This> {
        let element = Element::parse("_array_reconstructor", 2, typecode)?;
        if !class.derives_from(&ARRAY) {
            raise!(TypeError, "{} is not a subtype of array.array", class.display_name());
        }
        let element = element.ok_or_else(|| error!(ValueError, "second argument must be a valid type code"))?;
        let (element, source) = element.import(t, format, items)?;
        construct(t, class, element, Some(source))
    }
}

comparison_methods!(COMPARISONS by compare);

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, typecode: Value, initializer: Option<Value> = None, /, **keywords) -> Result<This> {
        refuse_keywords(t, class, "array.array", keywords)?;
        let Some(element) = Element::parse("array", 1, typecode)? else {
            raise!(ValueError, "bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)");
        };
        if element.code == b'u' {
            let message = "The 'u' type code is deprecated and will be removed in Python 3.16";
            ops::warn(t, &exceptions::DeprecationWarning, message)?;
        }
        construct(t, class, element, initializer)
    }

    fn __getitem__(t, this: This, key: Subscript, /) -> Result<Value> {
        match key {
            Subscript::Index(at) => this.get(t, at)?.ok_or_else(|| error!(IndexError, "array index out of range")),
            Subscript::Slice(bounds) => Ok(t.new(this.slice(t, bounds)).into()),
        }
    }

    fn __setitem__(t, this: This, key: Subscript, value: Value, /) -> Result<()> {
        let complaint = |given| format!("can only assign array (not \"{given}\") to array slice");
        match key {
            Subscript::Index(index) => this.set(t, index, value),
            Subscript::Slice(bounds) => this.assign(t, bounds, operand(t, this, value, complaint)?),
        }
    }

    fn __delitem__(t, this: This, key: Subscript, /) -> Result<()> {
        match key {
            Subscript::Index(index) if this.take(t, index)?.is_some() => Ok(()),
            Subscript::Index(_) => raise!(IndexError, "array assignment index out of range"),
            Subscript::Slice(bounds) => this.assign(t, bounds, &[]),
        }
    }

    fn __add__(t, this: This, value: Value, /) -> Result<This> {
        let tail = operand(t, this, value, |given| format!("can only append array (not \"{given}\") to array"))?;
        Ok(t.new(this.joined(t, tail)?))
    }

    fn __iadd__(t, this: This, value: Value, /) -> Result<This> {
        let tail = operand(t, this, value, |given| format!("can only extend array with array (not \"{given}\")"))?;
        this.extend_from_bytes(t, tail).map(|()| this)
    }

    fn __imul__(t, this: This, value: Value, /) -> Result<Value> {
        let Some(repeated) = repeated(t, this, value)? else { return Ok(Value::NOT_IMPLEMENTED) };
        replace_all(t, this, repeated.contents(t)).map(|()| this.into())
    }

    fn __mul__(t, this: This, value: Value, /) -> Result<Value> { repeat(t, this, value) }
    fn __rmul__(t, this: This, value: Value, /) -> Result<Value> { repeat(t, this, value) }
    fn __len__(t, this: This) -> usize { this.len() }
    fn __repr__(t, this: This) -> Result<String> { repr(t, this) }
    fn __contains__(t, this: This, key: Value, /) -> Result<bool> { Ok(this.find(t, key, 0, usize::MAX)?.is_some()) }
    fn __copy__(t, this: This) -> Result<This> { Ok(t.new(this.joined(t, &[])?)) }
    fn __deepcopy__(t, this: This, memo: Value, /) -> Result<This> { Ok(t.new(this.joined(t, &[])?)) }
    fn __reduce_ex__(t, this: This, protocol: i64, /) -> Result<Value> { reduce(t, this, protocol) }
    fn __sizeof__(t, this: This) -> usize { This::END + this.storage.len() }
    fn __release_buffer__(t, this: This, buffer: Gc<View>, /) -> () { buffer.release(t) }

    fn __buffer__(t, this: This, flags: i64, /) -> Gc<View> {
        let format = if this.element.is_text() { 'w' } else { this.element.name() };
        buffer::export(t, this.into(), this.storage.into(), format.encode_utf8(&mut [0; 4]), this.element.size)
    }

    fn __iter__(t, this: This) -> Gc<ArrayIterator> {
        t.new(ArrayIterator { array: Field::new(Some(this)), index: Scalar::default() })
    }

    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> {
        generic_alias::new(t, class, key)
    }

    get fn typecode(t, this: This) -> String { this.element.name().to_string() }
    get fn itemsize(t, this: This) -> usize { this.element.size }

    /// Adds an item at the end.
    fn append(t, this: This, v: Value, /) -> Result<()> { this.insert(t, i64::MAX, v) }

    /// Adds an item before position i.
    fn insert(t, this: This, i: i64, v: Value, /) -> Result<()> { this.insert(t, i, v) }

    /// Adds the items of an iterable at the end.
    fn extend(t, this: This, bb: Value, /) -> Result<()> { this.extend(t, bb) }

    /// Removes every item.
    fn clear(t, this: This) -> Result<()> { replace_all(t, this, &[]) }

    /// Removes the item at position i and returns it; the last one by default.
    fn pop(t, this: This, i: i64 = -1, /) -> Result<Value> {
        let complaint = || if this.len() == 0 { "pop from empty array" } else { "pop index out of range" };
        this.take(t, i)?.ok_or_else(|| error!(IndexError, "{}", complaint()))
    }

    /// Removes the first item that equals v.
    fn remove(t, this: This, v: Value, /) -> Result<()> {
        this.take(t, position_of(t, this, v, [0, usize::MAX], "remove")? as i64).map(drop)
    }

    /// The position of the first item that equals v.
    fn index(
        t, this: This, v: Value, start: Clamped = Clamped(0), stop: Clamped = Clamped(i64::MAX), /
    ) -> Result<usize> {
        position_of(t, this, v, [start, stop].map(|bound| boundary(bound.0, this.len())), "index")
    }

    /// How many items equal v.
    fn count(t, this: This, v: Value, /) -> Result<usize> {
        let (mut count, mut start) = (0, 0);
        while let Some(at) = this.find(t, v, start, usize::MAX)? {
            (count, start) = (count + 1, at + 1);
        }
        Ok(count)
    }

    /// Reverses the order of the items.
    fn reverse(t, this: This) -> () { this.swap_bytes(t, true) }

    /// Reverses the bytes of each item.
    fn byteswap(t, this: This) -> () { this.swap_bytes(t, false) }

    /// The address of the items, which holds until the array changes, and how many there are.
    fn buffer_info(t, this: This) -> (usize, usize) {
        let bytes = this.storage.bytes(t);
        (if bytes.is_empty() { 0 } else { bytes.as_ptr().addr() }, this.len())
    }

    /// Adds the items whose machine form a bytes-like object holds.
    fn frombytes(t, this: This, buffer: Value, /) -> Result<()> {
        if buffer.cast::<TypedArray>().is_some_and(|other| other.element.size != 1) {
            raise!(TypeError, "a bytes-like object is required");
        }
        this.extend_from_bytes(t, &buffer::BytesLike::require(t, buffer)?)
    }

    /// Reads n items from a binary file and adds them.
    fn fromfile(t, this: This, f: Value, n: i64, /) -> Result<()> { read_from(t, this, f, n) }

    /// Adds all the items of a list, or none if one does not fit.
    fn fromlist(t, this: This, list: Gc<List>, /) -> Result<()> { this.extend_from_list(t, list) }

    /// Adds the characters of a string to an array of characters.
    fn fromunicode(t, this: This, ustr: Text, /) -> Result<()> {
        require_text(this, "fromunicode")?.extend_from_text(t, ustr)
    }

    /// The items in their machine form.
    fn tobytes(t, this: This) -> Gc<Bytes> { Bytes::new(t, &this.storage.bytes(t)) }

    /// Writes the items, in their machine form, to a binary file.
    fn tofile(t, this: This, f: Value, /) -> Result<()> {
        let write = |block| ops::call_method(t, f, name!(t, "write"), &[Bytes::new(t, block).into()]).map(drop);
        this.contents(t).chunks(1 << 16).try_for_each(write)
    }

    /// The items as a list.
    fn tolist(t, this: This) -> Result<Gc<List>> { Ok(this.to_values(t)?.into_list()) }

    /// An array of characters as a string.
    fn tounicode(t, this: This) -> Result<TextBuf> { require_text(this, "tounicode")?.to_text(t) }
}

methods! { ITERATOR_METHODS:
    next fn __next__(t, this: Gc<ArrayIterator>) -> Result<Option<Value>> {
        let (Some(array), index) = (this.array.get(), this.index.get()) else { return Ok(None) };
        let item = array.get(t, index)?;
        if item.is_some() { this.index.set(index + 1) } else { this.array.set(None) }
        Ok(item)
    }

    fn __reduce__(t, this: Gc<ArrayIterator>) -> Result<Value> {
        let iter = ops::import_from(t, "builtins", "iter")?;
        match this.array.get() {
            Some(array) => (iter, (array,), this.index.get()).into_value(t),
            None => (iter, (Tuple::empty(t),)).into_value(t),
        }
    }

    fn __setstate__(t, this: Gc<ArrayIterator>, state: i64, /) -> () {
        this.index.set(state.clamp(0, this.array.get().map_or(0, |array| array.len() as i64)));
    }
}
