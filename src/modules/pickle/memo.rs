//! The memos that let a pickle refer back to an object. A `Pickler` or an `Unpickler` keeps one between calls.

use crate::ops::native::prelude::*;

traced! {
    /// The index of each object that has been written.
    pub struct Written {
        /// A hash table by identity. A slot is an object and its index, or `None` twice.
        slots: Field<Gc<List>>,
        len: Scalar<usize>,
    }

    /// The object at each index that has been read.
    pub struct Loaded {
        /// Those whose indices count up from 0, as they do unless the pickle was made by hand.
        dense: Gc<List>,
        sparse: Field<Option<Gc<Dict>>>,
    }
}

class! {
    pub static WRITTEN = "_pickle.PicklerMemoProxy" for Written, members [WRITTEN_METHODS];
    pub static LOADED = "_pickle.UnpicklerMemoProxy" for Loaded, members [LOADED_METHODS];
}

methods! { WRITTEN_METHODS:
    fn __new__(t, class: Value) -> Gc<Written> { Written::new(t) }
    fn _put(t, this: Gc<Written>, index: usize, object: Value, /) -> () { this.insert(t, object, index) }

    /// Forget every object.
    fn clear(t, this: Gc<Written>) -> () {
        this.slots.set(List::new(t));
        this.len.set(0);
    }

    /// A dict from the `id` of each object to its index and itself.
    fn copy(t, this: Gc<Written>) -> Result<Gc<Dict>> {
        let copy = Dict::new(t);
        for (object, index) in entries(this.slots.get()) {
            copy.set(t, object.bits().into_value(t)?, (index, object).into_value(t)?)?;
        }
        Ok(copy)
    }
}

methods! { LOADED_METHODS:
    fn __new__(t, class: Value) -> Gc<Loaded> { Loaded::new(t) }
    fn _put(t, this: Gc<Loaded>, index: Value, object: Value, /) -> Result<()> { this.put(t, index, object) }

    /// Forget every object.
    fn clear(t, this: Gc<Loaded>) -> () {
        this.dense.write(t).replace_all(Values::new(t));
        this.sparse.set(None);
    }

    /// A dict from each index to its object.
    fn copy(t, this: Gc<Loaded>) -> Result<Gc<Dict>> {
        let copy = Dict::new(t);
        this.dense.iter().zip(0..).try_for_each(|(object, index)| copy.set(t, Value::small(index), object))?;
        this.sparse.get().map_or(Ok(()), |sparse| copy.update(t, sparse)).map(|()| copy)
    }
}

fn entries(slots: Gc<List>) -> impl Iterator<Item = (Value, Value)> {
    (0..slots.len()).step_by(2).filter_map(move |at| slots.get(at)?.not_none().zip(slots.get(at + 1)))
}

/// Where `object` is among the slots, or else where it would go.
#[inline(always)]
fn probe(object: Value, len: usize, occupant: impl Fn(usize) -> Option<Value>) -> Option<usize> {
    let first = (object.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
    let mut places = (0..len / 2).map(|step| first.wrapping_add(step).wrapping_mul(2) & (len - 1));
    places.find(|&at| occupant(at).is_none_or(|other| other == object || other.is_none()))
}

impl Written {
    pub fn new(t: &Thread) -> Gc<Written> {
        t.new(Written { slots: Field::new(List::new(t)), len: 0.into() })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    #[inline]
    pub fn index_of(&self, object: Value) -> Option<usize> {
        let slots = self.slots.get();
        Some(slots.get(probe(object, slots.len(), |at| slots.get(at))? + 1)?.as_small()? as usize)
    }

    #[inline]
    pub fn insert(&self, t: &Thread, object: Value, index: usize) {
        if self.len() * 4 >= self.slots.get().len() {
            self.grow(t);
        }
        let mut slots = self.slots.get().write(t);
        if let Some(at) = probe(object, slots.len(), |at| slots.get(at).copied()) {
            self.len.set(self.len() + usize::from(slots[at].is_none()));
            slots.set(at, object);
            slots.set(at + 1, Value::small(index as i64));
        }
    }

    #[cold]
    fn grow(&self, t: &Thread) {
        let old = self.slots.get();
        let len = (old.len() * if old.len() < 1 << 17 { 4 } else { 2 }).max(64);
        let mut grown = Values::from_fn(t, len, |_| Value::NONE);
        let slots = &mut *grown;
        for (object, index) in entries(old) {
            if let Some(at) = probe(object, len, |at| slots.get(at).copied()) {
                (slots[at], slots[at + 1]) = (object, index);
            }
        }
        self.slots.set(grown.into_list());
    }
}

impl Loaded {
    pub fn new(t: &Thread) -> Gc<Loaded> {
        t.new(Loaded { dense: Values::with_capacity(t, 16).into_list(), sparse: Field::default() })
    }

    #[inline]
    pub fn get(&self, t: &Thread, index: Value) -> Result<Option<Value>> {
        match index.as_small().and_then(|index| self.dense.get(index as usize)) {
            None => self.sparse.get().map_or(Ok(None), |sparse| sparse.get(t, index)),
            found => Ok(found),
        }
    }

    /// Puts `object` at the index that is the count of those before it.
    #[inline]
    pub fn push(&self, t: &Thread, object: Value) -> Result<()> {
        match self.sparse.get() {
            None => Ok(self.dense.push(t, object)),
            Some(sparse) => self.put(t, Value::small((self.dense.len() + sparse.len()) as i64), object),
        }
    }

    pub fn put(&self, t: &Thread, index: Value, object: Value) -> Result<()> {
        let mut dense = self.dense.write(t);
        match index.as_small().map(|index| index as usize) {
            Some(at) if at < dense.len() => Ok(dense.set(at, object)),
            Some(at) if at == dense.len() && self.sparse.get().is_none() => Ok(dense.push(object)),
            _ => {
                drop(dense);
                self.sparse.get_or_init(|| Dict::new(t)).set(t, index, object)
            }
        }
    }
}
