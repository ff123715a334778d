//! Tuples.

use super::array::copy_parts;
use super::list::from_either_end;
use super::*;
use crate::heap::Marker;

/// The items follow.
#[repr(C)]
pub struct Tuple {
    len: usize,
    /// The `__dict__` of an instance of a subclass. Under a class that has none, it may be a tuple of hidden items or,
    /// in an exact tuple, the hash.
    pub(super) dict: Field<Option<Value>>,
}

impl Tuple {
    #[inline(always)]
    pub fn new(t: &Thread, items: &[Value]) -> Gc<Tuple> {
        if items.is_empty() { Tuple::empty(t) } else { Tuple::joining(t, &[items]) }
    }

    /// The items of each of `parts`, which are not all empty.
    #[inline(always)]
    pub fn joining(t: &Thread, parts: &[&[Value]]) -> Gc<Tuple> {
        let len = parts.iter().map(|part| part.len()).sum();
        let tuple = t.exact_with_tail(Tuple { len, dict: Field::default() }, len * size_of::<Value>());
        // SAFETY: the tail has room, and the tuple is new.
        copy_parts(unsafe { tuple.tail_mut(len) }, parts);
        tuple
    }

    /// `make` reaches no safepoint.
    #[inline(always)]
    pub fn from_fn(t: &Thread, len: usize, make: impl Fn(usize) -> Value) -> Gc<Tuple> {
        if len == 0 {
            return Tuple::empty(t);
        }
        let tuple =
            t.exact_with_tail(Tuple { len, dict: Field::default() }, Thread::checked_size(len, size_of::<Value>()));
        // SAFETY: the tail has room, and the tuple is new.
        unsafe { tuple.tail_mut::<u64>(len) }.iter_mut().enumerate().for_each(|(at, cell)| *cell = make(at).bits());
        tuple
    }

    #[inline]
    pub fn empty(t: &Thread) -> Gc<Tuple> {
        static EMPTY: PerRuntime<Gc<Tuple>> = PerRuntime::new();
        EMPTY.get_or_init(t, || Tuple::make(t, t.class_of::<Tuple>(), &[]))
    }

    /// An instance of `class`, which must be `tuple` or a subclass.
    pub fn new_as(t: &Thread, class: Gc<Type>, items: &[Value]) -> Result<Gc<Tuple>> {
        class.check_layout::<Tuple>()?;
        Ok(if class == t.class_of::<Tuple>() { Tuple::new(t, items) } else { t.adopt(Tuple::make(t, class, items)) })
    }

    /// An instance of a native subclass with no `__dict__`, which has `hidden` items beside those of the sequence.
    pub fn with_hidden(t: &Thread, def: &'static ClassDef, items: &[Value], hidden: &[Value]) -> Gc<Tuple> {
        let class = def.get(t);
        assert!(class.has_layout::<Tuple>() && !class.has_dict());
        let tuple = Tuple::make(t, class, items);
        tuple.dict.set(Some(Tuple::new(t, hidden).into()));
        tuple
    }

    pub fn hidden<'a>(&self) -> &'a [Value] {
        self.dict.get().and_then(Value::cast::<Tuple>).map_or(&[], |hidden| hidden.items())
    }

    #[inline(always)]
    fn make(t: &Thread, class: Gc<Type>, items: &[Value]) -> Gc<Tuple> {
        let len = items.len();
        // SAFETY: the class has this layout, the tail has room, and the tuple is new.
        unsafe {
            let tuple = t.with_tail(class, Tuple { len, dict: Field::default() }, size_of_val(items));
            copy_parts(tuple.tail_mut(len), &[items]);
            tuple
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn items<'a>(&self) -> &'a [Value] {
        // SAFETY: a `Tuple` is only ever the body of a cell with `len` values after it.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).add(1).cast(), self.len) }
    }

    /// A negative index counts from the end.
    #[inline(always)]
    pub fn get_signed(&self, index: i64) -> Option<Value> {
        self.items().get(from_either_end(index, self.len)).copied()
    }

    #[inline]
    pub fn iter<'a>(&self) -> std::iter::Copied<std::slice::Iter<'a, Value>> {
        self.items().iter().copied()
    }
}

impl Gc<Tuple> {
    /// Where an exact tuple may keep its hash.
    #[inline(always)]
    pub fn kept_hash<'a>(self) -> Option<&'a Field<Option<Value>>> {
        self.value().exact::<Tuple>().map(|tuple| &tuple.get_ref().dict)
    }
}

impl Trace for Tuple {
    #[inline]
    fn trace(&self, marker: &mut Marker) {
        self.dict.trace(marker);
        // SAFETY: a value is a word, and the marker only reads.
        marker.visit_all(unsafe { std::slice::from_raw_parts(self.items().as_ptr().cast(), self.len) });
    }
}
