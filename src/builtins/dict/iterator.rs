//! The iterators over a dict.

use crate::builtins::container::reduce_to_list;
use crate::builtins::iteration::hand_over;
use crate::heap::Marker;
use crate::ops::native::prelude::*;

/// What a view or an iterator shows of each item.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Keys,
    Values,
    Items,
}

impl Part {
    #[inline(always)]
    pub fn of(self, t: &Thread, key: Value, value: Value) -> Value {
        match self {
            Part::Keys => key,
            Part::Values => value,
            Part::Items => Tuple::new(t, &[key, value]).into(),
        }
    }
}

impl Trace for Part {
    fn trace(&self, _: &mut Marker) {}
}

traced! {
    pub struct DictIterator {
        /// `None` once it has ended.
        dict: Field<Option<Gc<Dict>>>,
        position: Scalar<usize>,
        /// The length that the dict must keep.
        len: Scalar<usize>,
        remaining: Scalar<usize>,
        pub part: Part,
        is_backward: bool,
    }
}

class! {
    static KEY_ITERATOR = "dict_keyiterator" for DictIterator, members [METHODS];
    static VALUE_ITERATOR = "dict_valueiterator", like DictIterator, members [METHODS];
    static ITEM_ITERATOR = "dict_itemiterator", like DictIterator, members [METHODS], pairs next_pair;
    static REVERSE_KEY_ITERATOR = "dict_reversekeyiterator", like DictIterator, members [METHODS];
    static REVERSE_VALUE_ITERATOR = "dict_reversevalueiterator", like DictIterator, members [METHODS];
    static REVERSE_ITEM_ITERATOR = "dict_reverseitemiterator", like DictIterator, members [METHODS];
}

methods! { METHODS:
    next fn __next__(t, this: Gc<DictIterator>) -> Result<Option<Value>> {
        Ok(this.next_item()?.map(|(key, value)| this.part.of(t, key, value)))
    }

    fn __length_hint__(t, this: Gc<DictIterator>) -> usize {
        this.dict.get().filter(|dict| dict.len() == this.len.get()).map_or(0, |_| this.remaining.get())
    }

    fn __reduce__(t, this: Gc<DictIterator>) -> Result<Value> { reduce_to_list(t, t.new(this.copy()).into()) }
}

fn next_pair(t: &Thread, this: Value, second: &std::cell::Cell<Value>) -> Result<Option<Value>> {
    Ok(Gc::<DictIterator>::require(t, this)?.next_item()?.map(|(key, value)| hand_over([key, value], second)))
}

impl DictIterator {
    #[inline]
    pub fn forward(t: &Thread, dict: Gc<Dict>, part: Part) -> Gc<DictIterator> {
        let class = [&KEY_ITERATOR, &VALUE_ITERATOR, &ITEM_ITERATOR][part as usize];
        t.new_of(class, DictIterator::start(dict, part, false))
    }

    pub fn backward(t: &Thread, dict: Gc<Dict>, part: Part) -> Gc<DictIterator> {
        let class = [&REVERSE_KEY_ITERATOR, &REVERSE_VALUE_ITERATOR, &REVERSE_ITEM_ITERATOR][part as usize];
        t.new_of(class, DictIterator::start(dict, part, true))
    }

    #[inline]
    fn start(dict: Gc<Dict>, part: Part, is_backward: bool) -> DictIterator {
        let (len, position) = (dict.len(), if is_backward { dict.end_position() } else { 0 }.into());
        DictIterator {
            dict: Field::new(Some(dict)),
            position,
            len: len.into(),
            remaining: len.into(),
            part,
            is_backward,
        }
    }

    pub fn remaining(&self) -> usize {
        self.remaining.get()
    }

    pub fn copy(&self) -> DictIterator {
        let [position, len, remaining] = [&self.position, &self.len, &self.remaining].map(|count| count.get().into());
        DictIterator { dict: Field::new(self.dict.get()), position, len, remaining, ..*self }
    }

    /// The next key and value, with no pair made of them.
    #[inline(always)]
    pub fn next_item(&self) -> Result<Option<(Value, Value)>> {
        self.adjacent_item().map_or_else(|| self.search(), |item| Ok(Some(item)))
    }

    /// The usual step: forward to the very next entry. The table of a split dict has none.
    #[inline(always)]
    fn adjacent_item(&self) -> Option<(Value, Value)> {
        let (table, position) = (self.dict.get()?.table(), self.position.get());
        let remaining = self.remaining.get().checked_sub(1)?;
        let item = table.item_at(position).filter(|_| !self.is_backward && table.counts.live() == self.len.get())?;
        self.position.set(position + 1);
        self.remaining.set(remaining);
        Some(item)
    }

    #[inline(never)]
    fn search(&self) -> Result<Option<(Value, Value)>> {
        let Some(dict) = self.dict.get() else { return Ok(None) };
        if dict.len() != self.len.get() {
            self.len.set(usize::MAX);
            raise!(RuntimeError, "dictionary changed size during iteration");
        }
        let (remaining, position) = (self.remaining.get(), self.position.get());
        let found = match self.is_backward {
            true => (position <= dict.end_position()).then(|| dict.previous_item(position)).flatten(),
            false => dict.next_item(position),
        };
        let Some((position, key, value)) = found.filter(|_| remaining > 0) else {
            self.dict.set(None);
            let is_changed = found.is_some() && position == self.position.get();
            return if is_changed {
                Err(error!(RuntimeError, "dictionary keys changed during iteration"))
            } else {
                Ok(None)
            };
        };
        self.position.set(position);
        self.remaining.set(remaining - 1);
        Ok(Some((key, value)))
    }
}
